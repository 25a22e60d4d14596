"""Generalised linear models (McCullagh and Nelder 1989)."""

from __future__ import annotations

import math
import pickle
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from operator import add, attrgetter
from typing import Any, Self, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pylm.design.frames import ETASTART, Frame, ModelFrame
from pylm.errors import DataError, FitError, match_choice, warn
from pylm.fits.fit import Fit
from pylm.fits.front_end import fit_model
from pylm.fits.request import Request, checked_frame
from pylm.floats import Floats
from pylm.inference.comparison.submodels import Selectable, Submodels, column_groups
from pylm.inference.likelihood import LogLikelihood
from pylm.inference.predictor import partial_residuals
from pylm.inference.tables.augment import (
    AugmentOptions,
    augmented,
    influence_columns,
    prediction_columns,
)
from pylm.inference.tables.glance import glance_row
from pylm.inference.uncertainty.confint import Parm, as_profiled, interval_table
from pylm.linalg.blocks import Block, MappableRows, Rows
from pylm.linalg.layout import Layout
from pylm.models.glm.anova import anova_of_glm
from pylm.models.glm.control import checked_start, read_control
from pylm.models.glm.families import as_family, gaussian
from pylm.models.glm.family import Family, Observed
from pylm.models.glm.fitted_rows import FittedRows
from pylm.models.glm.irls import Control, IrlsResult, irls
from pylm.models.glm.profile import profile_interval
from pylm.models.glm.response import ResponseTotals, failure_level, glm_rows
from pylm.models.glm.submodels import GeneralisedSubmodels
from pylm.models.glm.summary import summarise_glm
from pylm.models.reports import omission_line
from pylm.printing.numbers import format_numbers, signif
from pylm.printing.record import costly_field
from pylm.printing.report import report_digits
from pylm.syntax.formulas import Formula
from pylm.syntax.terms import Terms

Iteration = Callable[[Layout, Rows, Family, Control, Floats | None], dict[str, Any]]


def glm(
    formula: str | Formula | Terms | Fit,
    family: Family | Callable[[], Family] | str = gaussian,
    data: object = None,
    weights: object = None,
    subset: object = None,
    na_action: object = None,
    start: ArrayLike | None = None,
    etastart: object = None,
    mustart: object = None,
    offset: object = None,
    control: Mapping[str, float] | None = None,
    *,
    model: bool = True,
    method: str = "glm.fit",
    x: bool = False,
    y: bool = True,
    singular_ok: bool = True,
    contrasts: Mapping[str, object] | None = None,
    epsilon: float | None = None,
    maxit: int | None = None,
    trace: bool | None = None,
    scope: Mapping[str, object] | None = None,
) -> GeneralisedModel:
    """Fit a generalised linear model by iteratively reweighted least squares.

    Parameters
    ----------
    formula : str, Formula, Terms or fit
        The model, as for `lm`. `binomial` describes the forms that a binomial response may take.
    family : Family, function or str, default gaussian
        The distribution and the link, as in ``binomial(link="probit")``, ``binomial`` or
        ``"binomial"``.
    data : DataFrame, dict or Dask DataFrame, optional
        The variables. Those that are not here are taken from the caller.
    weights : str or array_like, optional
        The prior weights. For a binomial proportion, they are the numbers of trials.
    subset : str or array_like, optional
        The rows to use, as for `lm`.
    na_action : function or str, optional
        What to do with incomplete rows, as for `lm`.
    start : array_like, optional
        A starting value for each coefficient. By default, the iteration starts from the response.
    etastart, mustart : str or array_like, optional
        A starting value for each row's linear predictor, or for its mean. `etastart` comes before
        `start`, and `start` before `mustart`.
    offset : str or array_like, optional
        A term of the linear predictor whose coefficient is fixed at 1, such as ``"log(exposure)"``.
    control : dict, optional
        ``epsilon``, ``maxit``, and ``trace``, which prints the deviance at each iteration.
    model, x, y : bool
        These have no effect, because the fields of the same names are always there.
    method : {"glm.fit"}, default "glm.fit"
        The fitter, of which there is one.
    singular_ok : bool, default True
        Whether an aliased coefficient is NaN. If False, it is an error.
    contrasts : dict, optional
        The contrasts of some factors, by name, as in ``{"group": contr_sum}``.
    epsilon : float, default 1e-8
        The iteration stops when the deviance changes by less than epsilon × (deviance + 0.1).
    maxit : int, default 25
        The greatest number of iterations.
    trace : bool, default False
        As in `control`. If that is given, this, `epsilon` and `maxit` belong in it.
    scope : dict, optional
        Variables to use in place of the caller's.

    Returns
    -------
    GeneralisedModel
        coefficients
            The estimates, by name.
        fitted_values, linear_predictors
            The fitted means, and the same on the scale of the link.
        residuals, weights
            The working residuals and the working weights. The function `residuals` gives the other
            kinds.
        y, prior_weights
            The response and its weights. For ``cbind``, they are proportions and numbers of trials.
        deviance, df_residual
            The residual deviance and its degrees of freedom.
        null_deviance, df_null
            The same for the model that has only the intercept and the offset.
        aic
            Akaike's criterion; NaN for a quasi family.
        family, control
            The family and the settings that were used.
        iter, converged, boundary
            The number of iterations, whether they converged, and whether the last step was cut
            short to keep the means in range.
        rank, model, x, offset, assign, contrasts, xlevels, call, formula, terms, na_action, anova
            As for `lm`.

    References
    ----------
    McCullagh, P. and Nelder, J. A. (1989). Generalized Linear Models. Chapman and Hall.

    Hastie, T. J. and Pregibon, D. (1992). Generalized linear models. Chapter 6 of Statistical
    Models in S. Wadsworth.

    Examples
    --------
    >>> rprint(coef(glm("am ~ wt", family=binomial, data=mtcars)))
    (Intercept)          wt
       12.04037    -4.02397
    """
    return fit_model(GeneralisedModel, glm, locals())


def _row_field(compute: Callable[[FittedRows], Floats]) -> pd.Series[float]:
    """A field with a value for each row. It is a copy, so a user's edits cannot change the fit."""
    field = property(lambda fit: fit.by_row(lambda rows: compute(rows).copy()))
    return cast("pd.Series[float]", field)


@dataclass(frozen=True, eq=False, repr=False)
class GeneralisedModel(Selectable):
    """The result of `glm`. As in R, the working weights are those at the `previous` estimates.

    If the response is a factor, `failure` is the level that counts as a failure.
    """

    function = "glm"
    dots = ("epsilon", "maxit", "trace")
    field_names = (
        "aic boundary control converged df_null family iter linear_predictors null_deviance"
        " prior_weights"
    )
    stored = {
        **{name: name for name in ("family", "control", "failure", "nobs", "aic")},
        **{name: name for name in ("iter", "converged", "boundary")},
        "previous coefficients": "previous",
        "null deviance": "null_deviance",
        "dispersion": "pearson_dispersion",
    }
    standardisations = ("deviance", "pearson")
    selection_tests = ("F", "Chisq", "Rao")
    family: Family
    control: Control
    failure: str | None
    previous: Floats | None
    iter: int
    converged: bool
    boundary: bool

    link = property(attrgetter("family.link_functions"))
    has_fixed_dispersion = property(attrgetter("family.has_fixed_dispersion"))
    tol = property(attrgetter("control.tol"))
    row_weights = property(attrgetter("_in_memory.block.weights"))
    working_weights = property(attrgetter("_in_memory.working_weights"))
    coeftest_df = math.inf

    fitted_values = _row_field(lambda rows: rows.mu)
    linear_predictors = _row_field(lambda rows: rows.eta)
    y = _row_field(lambda rows: rows.block.responses[0])
    prior_weights = _row_field(lambda rows: Observed.of(rows.block).weights)
    # As in R, these two fields are the working residuals and the working weights.
    residuals = _row_field(lambda rows: rows.residuals("working"))
    weights = _row_field(lambda rows: rows.working_weights)

    @classmethod
    def estimate(cls, request: Request) -> Self:
        family, control = as_family(request["family"]), read_control(request)
        return request.fit(partial(cls.with_family, family, control))

    @classmethod
    def with_family(
        cls,
        family: Family,
        control: Control,
        request: Request,
        frame: Frame,
        iterate: Iteration | None = None,
    ) -> Self:
        """`iterate` takes the arguments of `irls`, and gives the fields that come from it."""
        design, failure = request.design(frame), failure_level(frame, family)
        rows = glm_rows(design, frame, family, failure)
        totals = rows.reduce(partial(ResponseTotals.of, family), ResponseTotals.merge)
        totals.check(family, frame.response_label)
        start = checked_start(request["start"], design.column_names)
        start = None if ETASTART in frame.variables else start
        result = (iterate or _iterate)(design.layout, rows, family, control, start)
        fit = cls(
            request.origin(), frame, design=design, control=control, failure=failure, **result
        )
        vars(fit)["totals"] = totals
        fit.check_rank(request.arguments.get("singular_ok", True))
        return fit

    def __reduce__(self) -> tuple[Any, ...]:
        if self.link.is_users:
            try:
                pickle.dumps(self.family)
            except (pickle.PicklingError, AttributeError) as error:
                raise DataError(
                    "this fit cannot be pickled, because its link has a lambda or a local function;"
                    " define the link's functions with def, at the top level of a module"
                ) from error
        return super().__reduce__()

    @cached_property
    def totals(self) -> ResponseTotals:
        rows = glm_rows(self.design, self.frame, self.family, self.failure)
        return rows.reduce(partial(ResponseTotals.of, self.family), ResponseTotals.merge)

    @cached_property
    def _in_memory(self) -> FittedRows:
        return self._on_part(self.frame.in_memory())

    @property
    def _on_part(self) -> Callable[[ModelFrame], FittedRows]:
        model = self.design, self.family, self.failure, self.estimates, self.previous
        return partial(FittedRows, *model, not self.df_residual)

    def of_rows(self, compute: Callable[[FittedRows], Any]) -> Callable[[ModelFrame], Any]:
        """`compute` as a function of the fit's frame, or of one partition of it.

        For partitions it holds no reference to the fit, so it is cheap to send to Dask's workers.
        """
        on = (lambda _: self._in_memory) if isinstance(self.frame, ModelFrame) else self._on_part
        return lambda part: compute(on(part))

    def total(self, compute: Callable[[FittedRows], Any]) -> float:
        """The sum of a number that is worked out on each part of the rows."""
        on = self.of_rows(compute)
        return float(self.frame.reduce(lambda part: on(part) if part.size else 0.0, add))

    def by_row(self, compute: Callable[[FittedRows], Floats]) -> pd.Series[float]:
        """A number for each row, with the index of the data."""
        return self.frame.each_row(self.of_rows(compute))

    def response_block(self) -> Block:
        return replace(self._in_memory.block, responses=self._in_memory.block.responses[:1])

    def response_and_weights(self) -> Callable[[ModelFrame], tuple[Floats, Floats | None]]:
        return self.of_rows(lambda rows: (rows.block.responses[0], rows.block.weights))

    @cached_property
    def all_rows(self) -> MappableRows:
        """The fitted rows, with the response and the prior weights, in memory or in partitions."""
        if isinstance(self.frame, ModelFrame):
            return self._in_memory.block
        return glm_rows(self.design, self.frame, self.family, self.failure)

    def refit_columns(self, columns: Sequence[int]) -> IrlsResult:
        """The fit of only some of the design's columns, in ascending order."""
        layout, quiet = self.design.layout.select(columns), self.control._replace(trace=False)
        if not len(columns):
            # Nothing is estimated, and the means at the offset alone may be out of range.
            deviance = self.total(lambda rows: rows.null_deviance(None))
            nothing, triangle = np.empty(0), self.triangle.select([], quiet.tol)
            return IrlsResult(nothing, nothing, triangle, deviance, 0, True, False)
        try:
            return irls(layout, self.all_rows, self.family, quiet)
        except FitError:
            # The family's starting means can fail, so try again from near this fit's means.
            start = self.triangle.select(columns, quiet.tol).coefficients(fill=0.0)[:, 0]
            return irls(layout, self.all_rows, self.family, quiet, start)

    @cached_property
    def nobs(self) -> int:
        return self.totals.nobs

    @property
    def deviance_family(self) -> str:
        name, varfun = self.family.family, self.family.varfun
        return f"{name} with variance {varfun}" if varfun else name.removeprefix("quasi")

    @property
    def df_null(self) -> int:
        return self.nobs - self.terms.intercept

    @costly_field
    def null_deviance(self) -> float:
        totals = self.totals
        if not self.terms.intercept or self.design.offset_labels(self.frame):
            try:
                return self.refit_columns(range(self.terms.intercept)).deviance
            except FitError as error:
                warn(f"the null deviance is NaN, as the intercept alone cannot be fitted: {error}")
                return math.nan
        if totals.low == totals.high:
            return 0.0
        mean = min(max(totals.weighted_sum / totals.weight, totals.low), totals.high)
        return self.total(lambda rows: rows.null_deviance(mean))

    @property
    def parameter_count(self) -> int:
        return self.rank + self.family.extra_parameters

    @costly_field
    def aic(self) -> float:
        family, totals = self.family, self.totals
        if not family.log_likelihood:
            return math.nan
        # Weights are precisions for the normal family, and counts of rows for the others.
        count = self.frame.size if family.is_normal else totals.weight
        dispersion = self.deviance / count
        value = self.total(lambda rows: rows.log_likelihood(dispersion, totals.most_trials > 1))
        return 2 * (self.parameter_count - value)

    @cached_property
    def pearson_dispersion(self) -> float:
        """One for binomial and Poisson models; else Pearson's statistic over its df."""
        if self.has_fixed_dispersion:
            return 1.0
        df = self.df_residual
        return self.total(FittedRows.working_squares) / df if df else math.nan

    @property
    def dispersion(self) -> float:
        """`pearson_dispersion`, with R's warning when that leaves some rows out."""
        is_estimated = self.df_residual and not self.has_fixed_dispersion
        if is_estimated and self.nobs < self.frame.size:
            warn("observations with zero weight not used for calculating dispersion")
        return self.pearson_dispersion

    @property
    def residual_scale(self) -> float:
        return math.sqrt(self.dispersion)

    @property
    def test_df(self) -> float:
        return math.inf if self.has_fixed_dispersion else self.df_residual

    def residual_values(self, kind: str) -> Floats:
        return self._in_memory.residuals(kind)

    def pearson_squares(self) -> float:
        return self.total(lambda rows: np.square(rows.residuals("pearson")).sum())

    def submodels(self) -> Submodels:
        counts, design = (self.frame.size, self.nobs), self.design
        return GeneralisedSubmodels(*column_groups(design), *counts, self, design, self.all_rows)

    def submodels_for(self, request: Request) -> Submodels:
        design = request.design(frame := checked_frame(request.any_frame()))
        rows = glm_rows(design, frame, self.family, self.failure)
        counts = frame.size, frame.observations
        return GeneralisedSubmodels(*column_groups(design), *counts, self, design, rows)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        digits = report_digits(digits)

        def text(number: float, na: str = "NaN") -> str:
            return format_numbers(signif([number], digits), na=na)[0]

        table = "No coefficients\n\n"
        if len(self.estimates):
            table = f"Coefficients:\n{self.coefficients_text(digits)}"
        return (
            f"\nCall:  {self.call_text()}\n\n{table}\n"
            f"Degrees of Freedom: {self.df_null} Total (i.e. Null);  {self.df_residual} Residual\n"
            f"{omission_line(self)}Null Deviance:\t    {text(self.null_deviance)} \n"
            f"Residual Deviance: {text(self.deviance)} \tAIC: {text(self.aic, 'NA')}\n"
        )

    own_summary = summarise_glm
    own_anova = anova_of_glm

    def own_residuals(self, type: str = "deviance") -> pd.Series[float] | pd.DataFrame:
        kind = match_choice("type", type, ("deviance", "pearson", "working", "response", "partial"))
        if kind == "partial":
            return partial_residuals(self)
        return self.by_row(lambda rows: rows.residuals(kind))

    def own_confint(self, parm: Parm, level: float) -> pd.DataFrame | pd.Series[float]:
        bounds = partial(profile_interval, self, self.dispersion, level)
        return as_profiled(interval_table(self.coefficient_names, parm, level, bounds), level, " %")

    def own_logLik(self) -> LogLikelihood:
        df = self.parameter_count
        return LogLikelihood(df - self.aic / 2, df, self.frame.size)

    def own_extractAIC(self, scale: float, k: float) -> Floats:
        df = self.frame.size - self.df_residual
        return np.array([df, self.aic + (k - 2) * df])

    def own_glance(self) -> pd.DataFrame:
        return glance_row(self, {"null.deviance": self.null_deviance, "df.null": self.df_null})

    def own_augment(
        self, common: AugmentOptions, type_predict: str = "link", type_residuals: str = "deviance"
    ) -> pd.DataFrame:
        scale = match_choice("type_predict", type_predict, ("link", "response"))
        kind = match_choice("type_residuals", type_residuals, ("deviance", "pearson"))

        def columns_of(fit: GeneralisedModel) -> dict[str, Floats]:
            columns = prediction_columns(fit, common, type=scale)
            if common.newdata is not None:
                return columns
            return columns | {".resid": fit.residual_values(kind)} | influence_columns(fit, kind)

        return augmented(self, common, columns_of)


def _iterate(
    layout: Layout, rows: Rows, family: Family, control: Control, start: Floats | None
) -> dict[str, Any]:
    return irls(layout, rows, family, control, start)._asdict() | {"family": family}
