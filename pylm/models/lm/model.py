"""Linear models by least squares (Chambers 1992)."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from numbers import Real
from typing import Self, cast

import numpy as np
import pandas as pd

from pylm.design.designs import Design
from pylm.design.frames import Frame, ModelFrame
from pylm.errors import ArgumentError, match_choice
from pylm.fits.fit import Fit
from pylm.fits.front_end import fit_model
from pylm.fits.request import Request
from pylm.fits.responses import check_numeric_response, numeric_block, numeric_response
from pylm.floats import QUARTILES, Floats
from pylm.inference.comparison.submodels import Selectable, Submodels, linear_submodels
from pylm.inference.likelihood import LogLikelihood, minus_two_log_likelihood, normal_log_likelihood
from pylm.inference.predictor import partial_residuals
from pylm.inference.tables.augment import (
    AugmentOptions,
    augmented,
    influence_columns,
    prediction_columns,
)
from pylm.inference.tables.glance import glance_row
from pylm.linalg.effects import rotated_response
from pylm.linalg.least_squares import least_squares
from pylm.linalg.panels import linear_predictor
from pylm.linalg.reduction import reduce_rows
from pylm.models.lm.anova import anova_of_lm
from pylm.models.lm.responses import MultipleResponses
from pylm.models.lm.summary import summarise_lm
from pylm.models.reports import with_call
from pylm.printing.labels import named_vector
from pylm.printing.report import report_digits
from pylm.rlang.evaluator import replay
from pylm.rlang.values.coercion import as_numbers
from pylm.syntax.formulas import Formula
from pylm.syntax.terms import Terms, variable_names

# If regression on the earlier columns leaves less than this share of a column, that is rounding.
_EXACTLY_ALIASED = 1e-11


def lm(
    formula: str | Formula | Terms | Fit,
    data: object = None,
    subset: object = None,
    weights: object = None,
    na_action: object = None,
    *,
    model: bool = True,
    x: bool = False,
    y: bool = False,
    singular_ok: bool = True,
    contrasts: Mapping[str, object] | None = None,
    offset: object = None,
    tol: float = 1e-7,
    scope: Mapping[str, object] | None = None,
) -> LinearModel:
    """Fit a linear model by least squares.

    Parameters
    ----------
    formula : str, Formula, Terms or fit
        The model, such as ``"y ~ x + group"``. ``cbind(y1, y2) ~ x`` fits several responses. An
        earlier fit stands for its formula and its rows.
    data : DataFrame, dict or Dask DataFrame, optional
        The variables. Those that are not here are taken from the caller. With a Dask frame, the
        results that have a value for each row are Dask's too.
    subset : str or array_like, optional
        The rows to use: a quoted condition such as ``"Month > 5"``, quoted row numbers from 1, row
        names, or a boolean mask.
    weights : str or array_like, optional
        A quoted expression or an array. The fit minimises the sum of weight × residual².
    na_action : function or str, optional
        `na_omit`, the default, drops incomplete rows. `na_exclude` does too, but gives them NaN in
        the residuals and fitted values. `na_fail` refuses them.
    model, x, y : bool
        These have no effect, because the fields of the same names are always there.
    singular_ok : bool, default True
        Whether an aliased coefficient is NaN. If False, it is an error.
    contrasts : dict, optional
        The contrasts of some factors, by name, as in ``{"group": contr_sum}``.
    offset : str or array_like, optional
        A term whose coefficient is fixed at 1. Only a quoted one can be used on new data.
    tol : float, default 1e-7
        A column is aliased if regression on the earlier ones leaves less than this share of its
        norm.
    scope : dict, optional
        Variables to use in place of the caller's.

    Returns
    -------
    LinearModel
        coefficients
            The estimates, by name.
        residuals, fitted_values
            A value for each row, with the index of the data. The residuals are not weighted.
        deviance, df_residual, rank
            The weighted residual sum of squares, its degrees of freedom, and the number of
            coefficients that are not aliased.
        effects
            Qᵀy, where Q is from the QR decomposition of the design matrix.
        model, x, y
            The model frame, the design matrix and the response.
        weights, offset
            Their values in each row, or None.
        assign
            The number of the term that each column of `x` belongs to; 0 is the intercept.
        contrasts, xlevels
            The contrasts and the levels of each factor.
        call, formula, terms
            How the model was specified.
        na_action
            The numbers, from 1, of the incomplete rows that were dropped, or None.
        anova
            The steps that `step` took to reach this fit, or None.

        With several responses, `coefficients`, `residuals` and `fitted_values` have a column for
        each, and `fits` holds a `LinearModel` for each.

    References
    ----------
    Chambers, J. M. (1992). Linear models. Chapter 4 of Statistical Models in S. Wadsworth.

    Wilkinson, G. N. and Rogers, C. E. (1973). Symbolic description of factorial models for analysis
    of variance. Applied Statistics 22, 392-399.

    Examples
    --------
    >>> lm("mpg ~ wt", data=mtcars)
    <BLANKLINE>
    Call:
    lm(formula = mpg ~ wt, data = mtcars)
    <BLANKLINE>
    Coefficients:
    (Intercept)           wt
         37.285       -5.344
    <BLANKLINE>
    """
    return fit_model(LinearModel, lm, locals())


@dataclass(frozen=True, eq=False, repr=False)
class LinearModel(Selectable):
    """The result of `lm`. `solver_residuals` are the raw residuals, if the solver computed them."""

    function = "lm"
    field_names = "effects"
    stored = {"residuals": "solver_residuals", "quartiles": "residual_quartiles"}
    cluster_type = "HC1"
    has_simultaneous_t_tests = True
    standardisations = ("sd.1", "predictive")
    solver_residuals: Floats | None

    @classmethod
    def estimate(cls, request: Request) -> Self:
        checked_tolerance(request["tol"])
        return request.fit(cls._estimate)

    @classmethod
    def _estimate(cls, request: Request, frame: Frame) -> Self:
        check_numeric_response(frame)
        design = request.design(frame)
        rows = frame.rows(partial(numeric_block, design))
        solution = least_squares(design.layout, rows, float(request["tol"]))
        triangle, residuals = solution.triangle, solution.residuals
        if triangle.rank == frame.observations:
            # The model is saturated, so any residuals are rounding error.
            zeros = np.zeros_like(triangle.residual_norms)
            triangle, residuals = triangle.with_response(triangle.effects, zeros), None
        origin, fits = request.origin(), []
        for k, norm in enumerate(triangle.residual_norms.tolist()):
            estimates, qr = solution.coefficients[:, k], triangle.of_response(k)
            raw = None if residuals is None else residuals[k]
            fits.append(cls(origin, frame, estimates, design, qr, norm * norm, raw))
        if solution.residual_summary is not None and fits[0].df_residual:
            vars(fits[0])["residual_quartiles"] = solution.residual_summary
        fits[0].check_rank(request["singular_ok"])
        return fits[0] if len(fits) == 1 else cast(Self, MultipleResponses.of(fits))

    def residuals_on(self, weighted: bool = False) -> Callable[[ModelFrame], Floats]:
        """A function that gives the residuals of the fit's frame, or of one partition of it."""
        known = self.raw_residuals if isinstance(self.frame, ModelFrame) else None
        design, estimates, saturated = self.design, self.estimates, not self.df_residual

        def residuals(part: ModelFrame) -> Floats:
            raw = _residuals(design, estimates, saturated, part) if known is None else known.copy()
            weights = part.weights if weighted else None
            return raw if weights is None else raw * np.sqrt(weights)

        return residuals

    @cached_property
    def raw_residuals(self) -> Floats:
        if self.solver_residuals is not None:
            return self.solver_residuals
        return _residuals(self.design, self.estimates, not self.df_residual, self.frame.in_memory())

    def residual_values(self, kind: str) -> Floats:
        if self.frame.is_weighted and kind in ("deviance", "pearson"):
            return self.residuals_on(weighted=True)(self.frame.in_memory())
        return self.raw_residuals

    @property
    def residuals(self) -> pd.Series[float]:
        return self.frame.each_row(self.residuals_on())

    @property
    def fitted_values(self) -> pd.Series[float]:
        residuals = self.residuals_on()
        return self.frame.each_row(lambda part: numeric_response(part) - residuals(part))

    @property
    def effects(self) -> pd.Series[float]:
        """Qᵀy, where X = QR. The first `rank` values are named after the coefficients."""
        layout = self.design.layout.select(self.triangle.kept.tolist())
        effects = rotated_response(layout, self.response_block())
        return named_vector(effects, [*self.kept_names, *[""] * (len(effects) - self.rank)])

    @cached_property
    def residual_quartiles(self) -> Floats:
        """The extremes and the quartiles of the weighted residuals."""
        residuals = self.frame.column(self.residuals_on(weighted=True))
        return residuals.quantiles(QUARTILES, self.frame.size)

    @property
    def residual_scale(self) -> float:
        df = self.df_residual
        return float(self.triangle.residual_norms[0]) / math.sqrt(df) if df else math.nan

    @property
    def tol(self) -> float:
        return float(self.origin.arguments["tol"])

    def submodels(self) -> Submodels:
        source = self.triangle
        if self.rank < source.width and self.tol > _EXACTLY_ALIASED:
            # A column that is only nearly aliased may be estimable in a submodel, so keep it.
            rows = self.frame.rows(partial(numeric_block, self.design))
            finer = reduce_rows(self.design.layout, rows, _EXACTLY_ALIASED).unshifted()
            source = finer if finer.rank > source.rank else source
        return linear_submodels(self, source)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        table = self.coefficients_text(report_digits(digits)) if len(self.estimates) else ""
        return with_call(self, table)

    own_summary = summarise_lm
    own_anova = anova_of_lm

    def own_residuals(self, type: str = "working") -> pd.Series[float] | pd.DataFrame:
        kind = match_choice("type", type, ("working", "response", "deviance", "pearson", "partial"))
        if kind == "partial":
            return partial_residuals(self)
        return self.frame.each_row(self.residuals_on(weighted=kind in ("deviance", "pearson")))

    def own_logLik(self, REML: bool = False) -> LogLikelihood:
        count = self.df_residual if REML else self.nobs
        value = normal_log_likelihood(self, self.deviance, count)
        if REML:
            value -= np.log(np.abs(self.triangle.square.diagonal())).sum()
        return LogLikelihood(value, self.rank + 1, count)

    def own_extractAIC(self, scale: float, k: float) -> Floats:
        # As in R, each row of weight zero counts as a coefficient.
        df = self.frame.size - self.df_residual
        return np.array(
            [df, minus_two_log_likelihood(self.deviance, self.frame.size, scale) + k * df]
        )

    def own_glance(self) -> pd.DataFrame:
        return glance_row(self, summarise_lm(self).overall())

    def own_augment(self, common: AugmentOptions) -> pd.DataFrame:
        return augmented(self, common, lambda fit: _augment_columns(fit, common))


def checked_tolerance(tol: object) -> float:
    """The `tol` that decides whether a column is aliased."""
    if not (isinstance(tol, float | Real) and 0 <= float(tol) < 1):
        raise ArgumentError(f"'tol' must be a number from 0 up to 1, not {tol!r}")
    return float(tol)


def _augment_columns(fit: LinearModel, common: AugmentOptions) -> dict[str, Floats]:
    columns = prediction_columns(fit, common)
    if common.newdata is None:
        return columns | {".resid": fit.raw_residuals} | influence_columns(fit, "deviance")
    needed = set(variable_names(fit.terms.variables[0])) & fit.origin.columns
    if needed and needed <= set(common.newdata.names):
        response = replay(fit.frame.variables[fit.frame.response_label].plan, common.newdata)
        columns[".resid"] = as_numbers(response) - columns[".fitted"]
    return columns


def _residuals(design: Design, estimates: Floats, saturated: bool, part: ModelFrame) -> Floats:
    raw = numeric_response(part) - linear_predictor(design.layout, design.block(part), estimates)
    if not saturated:
        return raw
    # Whatever is left in the rows that have some weight is rounding error.
    return np.where(True if part.weights is None else part.weights > 0, 0.0, raw)
