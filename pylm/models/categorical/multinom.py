"""Multinomial logistic regression."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from pylm.arguments import checked_flag, checked_whole, positions_of
from pylm.design.designs import Design
from pylm.design.frames import ModelFrame
from pylm.errors import DataError
from pylm.fits.covariance import Covariance
from pylm.fits.fit import Fit
from pylm.fits.front_end import fit_model
from pylm.fits.grid_basis import GridBasis
from pylm.fits.request import Request
from pylm.floats import Floats
from pylm.inference.tables.tidy import TidyOptions, led_by, tidy_estimates
from pylm.inference.uncertainty.confint import Parm, wald_intervals
from pylm.linalg.blocks import Block
from pylm.linalg.panels import design_matrix
from pylm.linalg.scores import Scores
from pylm.models.categorical.fit import (
    MAXIT,
    CategoricalFit,
    as_count,
    checked_classes,
    response_classes,
    row_weights,
)
from pylm.models.categorical.grids import multinomial_basis
from pylm.models.categorical.multinomial_likelihood import fit_multinomial, log_probabilities
from pylm.models.categorical.newton import Optimum, check_size
from pylm.models.categorical.summaries import ClassIntervals, MultinomialSummary
from pylm.printing.labels import matrix_frame, named_vector
from pylm.printing.lists import Style, format_value
from pylm.rlang.values.kinds import Matrix
from pylm.syntax.formulas import Formula
from pylm.syntax.terms import Terms


def multinom(
    formula: str | Formula | Terms | Fit,
    data: object = None,
    weights: object = None,
    subset: object = None,
    na_action: object = None,
    contrasts: Mapping[str, object] | None = None,
    Hess: bool = False,
    *,
    model: bool = False,
    trace: bool = False,
    maxit: int = MAXIT,
    reltol: float | None = None,
    abstol: float | None = None,
    MaxNWts: int | None = None,
    scope: Mapping[str, object] | None = None,
) -> MultinomialModel:
    """Fit the log odds of each class against the first, by maximum likelihood, as in nnet.

    If the predictors separate the classes, there is a warning, and the printed fit says so.

    These verbs have options of their own:

    - `predict`: `type` is "class" for the likeliest class, or "probs".
    - `summary`: `digits`; `Wald_ratios` and `correlation` show those too.
    - `anova`, of two or more fits: `test` is "Chisq", or False for none.
    - `augment`: `type_predict` is "class".
    - `emmeans`: `mode` is "prob" or "latent".

    Parameters
    ----------
    formula : str, Formula, Terms or fit
        The model. The response holds classes, or is a matrix of counts with a column for each
        class. An ``offset()`` has a column for each class, or for two classes may be a vector.
    data, subset, na_action, contrasts, scope
        As for `lm`.
    weights : str or array_like, optional
        The number of cases that each row stands for.
    Hess, model : bool
        These have no effect, because the fields `Hessian` and `model` are always there.
    trace : bool, default False
        Whether to print minus the log-likelihood after each of Newton's steps.
    maxit : int, default 100
        The most steps.
    reltol, abstol, MaxNWts : optional
        These tune nnet's optimiser, and have no effect.

    Returns
    -------
    MultinomialModel
        coefficients
            A row for each class but the first. For a factor with two levels, it is a vector.
        lev, lab
            The classes, under both of R's names.
        fitted_values, residuals
            Each row's probabilities, and its observed shares less those. For a factor with two
            levels, they have only the second's column.
        deviance, edf, AIC, rank
            Minus twice the log-likelihood, the number of parameters, Akaike's criterion, and the
            rank of the design.
        convergence, separated, niter
            0 at a maximum and else 1, whether the classes are separated, and the number of steps.
        Hessian
            The information.
        df_residual, model, contrasts, xlevels, call, formula, terms, na_action, anova
            As for `lm`.

    References
    ----------
    Agresti, A. (2002). Categorical Data Analysis, 2nd edition, chapter 7. Wiley.

    Venables, W. N. and Ripley, B. D. (2002). Modern Applied Statistics with S. Springer.

    Examples
    --------
    >>> rprint(coef(multinom("tension ~ breaks", data=warpbreaks)), digits=4)
      (Intercept)   breaks
    M       1.874 -0.06093
    H       3.280 -0.12005
    """
    return fit_model(MultinomialModel, multinom, locals())


def _count_matrix(frame: ModelFrame) -> Matrix | None:
    """The response, if it has a column for each class."""
    value = frame.variables[frame.response_label].value
    return value if isinstance(value, Matrix) and value.values.shape[1] > 1 else None


def _counts(frame: ModelFrame) -> Floats:
    """The count of each class (down) in each row in use (across), before any weights."""
    if _count_matrix(frame):
        return np.array([column[:] for column in frame.columns(frame.response_label)])
    classes = response_classes(frame)[0]
    return np.asarray(classes.codes == np.arange(len(classes.levels))[:, None], dtype=float)


def _checked_levels(frame: ModelFrame) -> list[str]:
    if not (matrix := _count_matrix(frame)):
        return list(checked_classes(frame, fewest=2).levels)
    counts = _counts(frame)
    if counts.min() < 0:
        raise DataError(f"the counts in '{frame.response_label}' must not be negative")
    if not counts.sum(axis=0).all():
        raise DataError(
            f"some case has no observations: a row of '{frame.response_label}' is all 0"
        )
    names = matrix.column_names or [""] * len(counts)
    return [name or str(number) for number, name in enumerate(names, 1)]


class _Predictors(NamedTuple):
    """The design's rows, and an offset with a row for each class."""

    block: Block
    x: Floats
    offset: Floats | None

    @classmethod
    def of(cls, design: Design, frame: ModelFrame, classes: int) -> _Predictors:
        offset = None
        for label in design.offset_labels(frame):
            columns = [column[:] for column in frame.columns(label)]
            if len(columns) == 1 and classes == 2:
                columns.insert(0, np.zeros(frame.size))
            if len(columns) != classes:
                raise DataError(f"'{label}' must have a column for each of the {classes} classes")
            offset = np.array(columns) + (0.0 if offset is None else offset)
        block = replace(design, terms=replace(design.terms, offsets=())).block(frame)
        return cls(block, design_matrix(design.layout, block), offset)

    def fit(self, counts: Floats, maxit: int, trace: bool = False) -> Optimum:
        return fit_multinomial(self.x, counts, self.offset, maxit, trace)


@dataclass(frozen=True, eq=False, repr=False)
class MultinomialModel(CategoricalFit):
    """The result of `multinom`. `estimates` has the coefficients of one class after another."""

    function = "multinom"
    plural = "Multinomial Models"
    dots = ("trace", "maxit", "reltol", "abstol", "MaxNWts")
    field_names = "AIC lab rank residuals"
    stored = {}

    @classmethod
    def estimate(cls, request: Request) -> Self:
        maxit = checked_whole("maxit", request["maxit"])
        trace, frame = checked_flag("trace", request["trace"]), request.frame()
        design, levels = request.design(frame), _checked_levels(frame)
        check_size(design.layout.width * (len(levels) - 1), len(levels))
        counts = _counts(frame) * row_weights(frame)
        optimum = _Predictors.of(design, frame, len(levels)).fit(counts, maxit, trace)
        return cls(request.origin(), frame, design=design, lev=levels, **cls.fields_of(optimum))

    @property
    def is_binomial(self) -> bool:
        """Whether R treats it as a logistic regression, with a vector of coefficients."""
        return len(self.lev) == 2 and not _count_matrix(self.frame)

    @property
    def lab(self) -> list[str]:
        return self.lev

    @property
    def rank(self) -> int:
        return self.edf // (len(self.lev) - 1)

    @property
    def AIC(self) -> float:
        return self.deviance + 2 * self.edf

    @property
    def df_residual(self) -> int:
        return self.nobs * (len(self.lev) - 1) - self.edf

    @property
    def total_weight(self) -> float:
        return as_count(float(_counts(self.frame).sum(axis=0) @ row_weights(self.frame)))

    @property
    def coefficient_names(self) -> Sequence[str]:
        columns = self.design.column_names
        if self.is_binomial:
            return columns
        return [f"{level}:{column}" for level in self.lev[1:] for column in columns]

    @property
    def coefficients(self) -> Any:
        return self.by_class(self.estimates.copy())

    def by_class(self, values: Floats) -> pd.Series[float] | pd.DataFrame:
        """A value for each coefficient, laid out as they are."""
        columns = self.design.column_names
        if self.is_binomial:
            return named_vector(values, columns)
        return matrix_frame(values.reshape(len(self.lev) - 1, len(columns)), self.lev[1:], columns)

    @property
    def fitted_values(self) -> pd.DataFrame:
        return self._by_row(self.probabilities(self.frame))

    @property
    def residuals(self) -> pd.DataFrame:
        counts = _counts(self.frame)
        shares = counts / np.where(totals := counts.sum(axis=0), totals, 1.0)
        return self._by_row(shares.T - self.probabilities(self.frame))

    def _by_row(self, values: Floats) -> pd.DataFrame:
        table = self.frame.by_row(values, self.lev)
        return (
            matrix_frame(table.to_numpy()[:, 1:], table.index, None) if self.is_binomial else table
        )

    def predictors(self, frame: ModelFrame) -> _Predictors:
        return _Predictors.of(self.design, frame, len(self.lev))

    def probabilities(self, frame: ModelFrame) -> Floats:
        _, x, offset = self.predictors(frame)
        known = np.nan_to_num(self.estimates).reshape(len(self.lev) - 1, x.shape[1])
        return np.exp(log_probabilities(known, x.T, offset)).T

    def as_predicted(self, table: pd.DataFrame) -> pd.Series[float] | pd.DataFrame:
        if self.is_binomial:
            return named_vector(table.to_numpy(copy=True)[:, 1], table.index)
        return super().as_predicted(table)

    def places(self, columns: Sequence[int]) -> list[int]:
        width = self.design.layout.width
        return [width * other + column for other in range(len(self.lev) - 1) for column in columns]

    def with_columns(self, columns: Sequence[int]) -> Optimum:
        whole, counts = self.predictors(self.frame), _counts(self.frame) * row_weights(self.frame)
        return whole._replace(x=whole.x[:, columns]).fit(counts, MAXIT)

    def response_and_weights(self) -> Callable[[ModelFrame], tuple[Floats, Floats | None]]:
        if not _count_matrix(self.frame):
            return super().response_and_weights()
        # Any mixture that tells one row of counts from another will serve to compare fits.
        mixture = np.sqrt(np.arange(len(self.lev)) + np.pi)
        return lambda part: (mixture @ _counts(part), part.weights)

    def scores_and_bread(self) -> Scores:
        counts = _counts(self.frame) * row_weights(self.frame)
        residuals = counts - self.probabilities(self.frame).T * counts.sum(axis=0)
        block, weights = self.predictors(self.frame).block, self.frame.weights
        return Scores(self.design.layout, block, residuals[1:], self.root, weights)

    def own_grid_basis(
        self, grid: ModelFrame, covariance: Covariance | None, mode: str = "prob"
    ) -> GridBasis:
        return multinomial_basis(self, *self.predictors(grid)[1:], covariance, mode)

    def report(self, body: str) -> str:
        return f"Call:\n{self.call_text()}\n\nCoefficients:\n{body}{self.closing_text(decimals=0)}"

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return self.report(format_value(self.coefficients, Style(digits)))

    def own_summary(
        self, correlation: bool = False, digits: int | None = None, Wald_ratios: bool = False
    ) -> MultinomialSummary:
        return MultinomialSummary(
            self,
            None if digits is None else checked_whole("digits", digits, 1, 22),
            checked_flag("Wald_ratios", Wald_ratios),
            checked_flag("correlation", correlation),
        )

    def own_confint(self, parm: Parm, level: float) -> pd.DataFrame:
        table, columns = self.coefficient_table(), self.design.column_names
        if self.is_binomial:
            return wald_intervals(table, self.test_df, parm, level)
        chosen = positions_of("parm", parm, columns)
        ends = wald_intervals(table.iloc[self.places(chosen)], self.test_df, None, level)
        index = pd.MultiIndex.from_product([self.lev[1:], [columns[at] for at in chosen]])
        return ClassIntervals(ends.to_numpy(), index, ends.columns)

    def own_tidy(self, common: TidyOptions) -> pd.DataFrame:
        table, columns = self.coefficient_table(), self.design.column_names
        table.index = pd.Index(columns * (len(self.lev) - 1))
        tidied = tidy_estimates(table, partial(wald_intervals, table, self.test_df, None), common)
        return led_by(tidied, {"y.level": np.repeat(self.lev[1:], len(columns))})

    def own_glance(self) -> pd.DataFrame:
        row = {"edf": self.edf, "deviance": self.deviance, "AIC": self.AIC, "nobs": self.nobs}
        return pd.DataFrame([row])
