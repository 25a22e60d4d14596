"""Ordinal regression: the proportional-odds model and its relatives."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pylm.arguments import checked_flag, checked_settings, checked_whole
from pylm.design.designs import Design
from pylm.design.frames import ModelFrame
from pylm.distributions.normal import qnorm
from pylm.errors import ArgumentError, DataError, FitError, match_choice, warn
from pylm.fits.covariance import Covariance
from pylm.fits.fit import Fit
from pylm.fits.front_end import fit_model
from pylm.fits.grid_basis import GridBasis
from pylm.fits.request import Request
from pylm.floats import Floats
from pylm.inference.selection.single_terms import drop1
from pylm.inference.tables.glance import glance_row
from pylm.inference.tables.tidy import TidyOptions, tidy_estimates
from pylm.inference.uncertainty.confint import Parm, as_profiled, interval_table, tails
from pylm.inference.uncertainty.profile import crossings, profile_limit_level, walk_profile
from pylm.linalg.blocks import Integers
from pylm.linalg.panels import design_matrix
from pylm.linalg.scores import Scores
from pylm.models.categorical.fit import (
    MAXIT,
    CategoricalFit,
    checked_classes,
    response_classes,
    row_weights,
)
from pylm.models.categorical.grids import ordinal_basis
from pylm.models.categorical.newton import Optimum, check_size
from pylm.models.categorical.ordinal_likelihood import (
    METHODS,
    Latent,
    class_probabilities,
    class_slopes,
    fit_ordinal,
)
from pylm.models.categorical.summaries import OrdinalSummary
from pylm.models.glm.control import checked_start
from pylm.printing.labels import named_vector
from pylm.printing.vectors import format_vector
from pylm.rlang.values.kinds import Factor, Matrix, kind_of
from pylm.rng.generators import runif
from pylm.syntax.formulas import Formula
from pylm.syntax.terms import Terms


def polr(
    formula: str | Formula | Terms | Fit,
    data: object = None,
    weights: object = None,
    start: ArrayLike | None = None,
    *,
    control: Mapping[str, float] | None = None,
    subset: object = None,
    na_action: object = None,
    contrasts: Mapping[str, object] | None = None,
    Hess: bool = False,
    model: bool = True,
    method: str = "logistic",
    scope: Mapping[str, object] | None = None,
) -> OrdinalModel:
    """Fit an ordered response by maximum likelihood: P(Y ≤ k) = F(ζₖ − η), as in MASS.

    If the predictors separate the classes, there is a warning, and the printed fit says so.

    These verbs have options of their own:

    - `predict`: `type` is "class" for the likeliest class, or "probs".
    - `summary`: `digits`, and `correlation` to show that of the estimates.
    - `anova`, of two or more fits: `test` is "Chisq", or False for none.
    - `tidy`: `p_values` adds the likelihood-ratio tests of `drop1`, if each term has one column.
    - `augment`: `type_predict` is "class".
    - `emmeans`: `mode` is "latent", "linear.predictor", "cum.prob", "exc.prob", "prob" or
      "mean.class".

    Parameters
    ----------
    formula : str, Formula, Terms or fit
        The model, which may have an ``offset()``. The response is a factor whose levels, three or
        more, are in order. The thresholds ζ take the place of the intercept.
    data, subset, na_action, contrasts, scope
        As for `lm`.
    weights : str or array_like, optional
        The number of cases that each row stands for.
    start : array_like, optional
        The coefficients and then the thresholds. They are used if they beat the default start.
    control : dict, optional
        ``maxit``, the most Newton steps, by default 100. ``reltol`` and ``abstol`` have no effect.
    Hess, model : bool
        These have no effect, because the fields `Hessian` and `model` are always there.
    method : {"logistic", "probit", "loglog", "cloglog", "cauchit"}, default "logistic"
        The distribution F.

    Returns
    -------
    OrdinalModel
        coefficients, zeta
            The coefficients of η, and the thresholds. `vcov` covers both.
        lev, fitted_values, lp
            The classes, each row's probabilities of them, and its η.
        deviance, edf
            Minus twice the log-likelihood, and the number of parameters.
        n, nobs, df_residual
            `n` and `nobs` are the sum of the weights, and `df_residual` is that less `edf`.
        convergence, separated, niter
            0 at a maximum and else 1, whether the classes are separated, and the number of steps.
        Hessian
            The observed information, which is the inverse of `vcov`.
        method, model, contrasts, xlevels, call, formula, terms, na_action, anova
            The method, and the rest as for `lm`.

    References
    ----------
    McCullagh, P. (1980). Regression models for ordinal data. Journal of the Royal Statistical
    Society B 42, 109-142.

    Venables, W. N. and Ripley, B. D. (2002). Modern Applied Statistics with S. Springer.

    Examples
    --------
    >>> rprint(polr("tension ~ breaks", data=warpbreaks).zeta, digits=4)
       L|M    M|H
    -3.171 -1.495
    """
    return fit_model(OrdinalModel, polr, locals())


def _predictors(design: Design, frame: ModelFrame) -> tuple[Floats, Floats]:
    """The design matrix without its intercept, and the offset."""
    block = design.block(frame)
    x = design_matrix(design.layout, block)[:, int(design.terms.intercept) :]
    return x, np.zeros(frame.size) if block.offset is None else block.offset


class _SortedRows(NamedTuple):
    """The rows of positive weight, sorted by class, in the order of `fit_ordinal`'s arguments."""

    x: Floats
    classes: Integers
    weights: Floats
    offset: Floats

    @classmethod
    def of(cls, design: Design, frame: ModelFrame, classes: Factor) -> _SortedRows:
        (x, offset), weights = _predictors(design, frame), row_weights(frame)
        # NumPy sorts short integers by counting them.
        order = np.argsort(classes.codes.astype(np.int16), kind="stable")
        order = order[weights[order] > 0]
        codes = classes.codes[order].astype(np.intp)
        return cls(x.T.take(order, axis=1).T, codes, weights[order], offset[order])


def _parameter_names(design: Design, levels: Sequence[str]) -> list[str]:
    thresholds = (f"{lower}|{upper}" for lower, upper in pairwise(levels))
    return [*design.column_names[design.terms.intercept :], *thresholds]


@dataclass(frozen=True, eq=False, repr=False)
class OrdinalModel(CategoricalFit):
    """The result of `polr`. `estimates` has the coefficients, and then the thresholds."""

    function = "polr"
    plural = "ordinal regression models"
    field_names = "lp method n nobs zeta"
    stored = {"method": "method"}
    shows_aliased = False
    method: str

    @classmethod
    def estimate(cls, request: Request) -> Self:
        method = match_choice("method", request["method"], tuple(METHODS))
        control = checked_settings("control", request["control"], ("maxit", "reltol", "abstol"))
        maxit = checked_whole("maxit", control.get("maxit", MAXIT))
        frame = request.frame()
        label = frame.response_label
        if not isinstance(response := frame.variables[label].value, Factor):
            advice = f"give the order of its classes, as in factor({label}, levels = c(...))"
            if isinstance(response, Matrix):
                advice = "give each class a row of its own, with its count in 'weights'"
            raise DataError(
                f"the response must be a factor, but '{label}' is a {kind_of(response)} variable;"
                f" {advice}"
            )
        design, classes = request.design(frame), checked_classes(frame, fewest=3)
        if not frame.terms.intercept:
            warn("an intercept is needed and assumed")
        check_size(design.layout.width + len(classes.levels) - 2, len(classes.levels))
        start = checked_start(request["start"], _parameter_names(design, classes.levels))
        rows = _SortedRows.of(design, frame, classes)
        optimum = fit_ordinal(METHODS[method], *rows, maxit, start)
        if np.isnan(optimum.parameters).any():
            warn("design appears to be rank-deficient, so dropping some coefs")
        fields, levels = cls.fields_of(optimum), list(classes.levels)
        return cls(request.origin(), frame, design=design, lev=levels, method=method, **fields)

    @property
    def latent(self) -> Latent:
        return METHODS[self.method]

    @property
    def width(self) -> int:
        """The number of coefficients, which come before the thresholds."""
        return len(self.estimates) - len(self.lev) + 1

    @property
    def coefficient_names(self) -> Sequence[str]:
        return _parameter_names(self.design, self.lev)

    @property
    def coefficients(self) -> pd.Series[float]:
        kept = np.flatnonzero(~np.isnan(self.estimates[: self.width]))
        return named_vector(self.estimates[kept], self.kept_names[: len(kept)])

    @property
    def zeta(self) -> pd.Series[float]:
        first = self.width
        return named_vector(self.estimates[first:].copy(), self.coefficient_names[first:])

    @property
    def lp(self) -> pd.Series[float]:
        return self.frame.by_row(self._eta(self.frame))

    @property
    def nobs(self) -> Any:
        return self.total_weight

    n = nobs

    @property
    def coeftest_df(self) -> float:
        return self.df_residual

    def _eta(self, frame: ModelFrame) -> Floats:
        x, offset = _predictors(self.design, frame)
        return x @ np.nan_to_num(self.estimates[: self.width]) + offset

    def _rows(self) -> _SortedRows:
        return _SortedRows.of(self.design, self.frame, response_classes(self.frame)[0])

    def probabilities(self, frame: ModelFrame) -> Floats:
        return class_probabilities(self.latent, self.estimates[self.width :], self._eta(frame))

    def places(self, columns: Sequence[int]) -> list[int]:
        first = int(self.terms.intercept)
        return [column - first for column in columns if column >= first]

    def with_columns(self, columns: Sequence[int]) -> Optimum:
        rows = self._rows()
        return fit_ordinal(self.latent, *rows._replace(x=rows.x[:, self.places(columns)]), MAXIT)

    def scores_and_bread(self) -> Scores:
        weights, classes = row_weights(self.frame), response_classes(self.frame)[0].codes
        zeta, classes = self.estimates[self.width :], np.maximum(classes, 0).astype(np.intp)
        with np.errstate(all="ignore"):
            slopes = class_slopes(self.latent, zeta, self._eta(self.frame), classes)[2]
            lower, upper = np.where(weights > 0, slopes * weights, 0.0)
        cuts = np.arange(len(zeta))[:, None]
        of_thresholds = upper * (classes == cuts) + lower * (classes == cuts + 1)
        of_coefficients = _predictors(self.design, self.frame)[0].T * -(lower + upper)
        columns = np.vstack([of_coefficients, of_thresholds])
        return Scores.of_columns(columns, self.root, self.frame.weights)

    def own_grid_basis(
        self, grid: ModelFrame, covariance: Covariance | None, mode: str = "latent"
    ) -> GridBasis:
        return ordinal_basis(self, *_predictors(self.design, grid), covariance, mode)

    def report(self, coefficients: str, thresholds: str) -> str:
        body = f"Coefficients:\n{coefficients}" if len(self.coefficients) else "No coefficients\n"
        omitted = f"({self.omission_text()})\n" if self.frame.omitted else ""
        return (
            f"Call:\n{self.call_text()}\n\n{body}\nIntercepts:\n{thresholds}"
            f"{self.closing_text(decimals=2)}{omitted}"
        )

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return self.report(
            *(format_vector(part, digits) for part in (self.coefficients, self.zeta))
        )

    def own_summary(self, digits: int | None = None, correlation: bool = False) -> OrdinalSummary:
        table = self.coefficient_table().iloc[~np.isnan(self.estimates), :3]
        table.columns = pd.Index(["Value", "Std. Error", "t value"], dtype=object)
        digits = None if digits is None else checked_whole("digits", digits, 1, 22)
        return OrdinalSummary(self, table, digits, checked_flag("correlation", correlation))

    def own_confint(self, parm: Parm, level: float) -> pd.DataFrame | pd.Series[float]:
        return as_profiled(self._profiled(parm, level), level, " %")

    def _profiled(self, parm: Parm, level: float) -> pd.DataFrame:
        kept, rows = np.flatnonzero(~np.isnan(self.estimates)), self._rows()
        names = self.kept_names[: len(self.coefficients)]
        return interval_table(names, parm, level, lambda at: self._profile(rows, level, kept[at]))

    def _profile(self, rows: _SortedRows, level: float, column: int) -> Floats:
        """The interval of one coefficient, from its profile likelihood."""
        if not self.converged:
            raise FitError("confint() needs a maximum, and this fit has not converged to one")
        estimate, free = self.estimates[column], ~np.isnan(self.estimates)
        free[column] = False
        others = rows._replace(x=rows.x[:, free[: self.width]])
        # Near the estimates, the other parameters follow the held one along its regression line.
        slopes = self.root[free] @ self.root[column] / (self.root[column] @ self.root[column])

        def excess(value: float) -> float:
            held = others._replace(offset=rows.offset + value * rows.x[:, column])
            start = self.estimates[free] + slopes * (value - estimate)
            return fit_ordinal(self.latent, *held, MAXIT, start).deviance - self.deviance

        limit = float(qnorm(tails(profile_limit_level(level))[1]))
        profile = walk_profile(excess, estimate, self.standard_errors[column], limit)
        return crossings(*profile, qnorm(tails(level)))

    def own_tidy(self, common: TidyOptions, p_values: bool = False) -> pd.DataFrame:
        table, count = self.own_summary().coefficients, len(self.coefficients)

        def intervals(level: float) -> pd.DataFrame:
            ends = np.full((len(table), 2), np.nan)
            ends[:count] = self._profiled(None, level)
            return pd.DataFrame(ends)

        kinds = np.where(np.arange(len(table)) < count, "coefficient", "scale")
        tidied = tidy_estimates(table, intervals, common)
        if checked_flag("p_values", p_values):
            tidied["p.value"] = self._p_values()
        return tidied.assign(**{"coef.type": kinds})

    def _p_values(self) -> Floats:
        """The tests of `drop1`. As in broom, there are none if any term has several columns."""
        labels, p_values = self.terms.term_labels, np.full(len(self.estimates), np.nan)
        if self.width == len(labels):
            p_values[: self.width] = drop1(self, test="Chisq")["Pr(>Chi)"].reindex(labels)
        return p_values[~np.isnan(self.estimates)]

    def own_simulate(self, names: list[str]) -> pd.DataFrame:
        if (row_weights(self.frame) != 1).any():
            raise ArgumentError("simulate() needs a row for each case, but this fit has weights")
        below = self.probabilities(self.frame).cumsum(axis=1)[:, :-1]
        columns = {}
        for name in names:
            passed = np.reshape(runif(len(below)), (-1, 1)) > below
            codes = self.frame.by_row(passed.sum(axis=1, dtype=float))
            columns[name] = self.as_classes(codes, ordered=True)
        return pd.DataFrame(columns, codes.index)

    def own_glance(self) -> pd.DataFrame:
        return glance_row(self, {"edf": self.edf})
