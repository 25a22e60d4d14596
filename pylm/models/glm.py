"""Generalised linear models."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pylm.errors import ArgumentError, did_you_mean
from pylm.linalg.blocks import Array, Block
from pylm.linalg.panels import Panel, map_panels, sum_panels
from pylm.models.exponential import GAUSSIAN
from pylm.models.families import Family, as_family, gaussian
from pylm.models.fit import LeastSquaresFit, fit_model
from pylm.models.glm_response import check_response, failure_level, glm_block
from pylm.models.irls import Control, Iterate, Iterated, irls, observed
from pylm.models.request import Request
from pylm.printing.numbers import format_number, signif
from pylm.printing.report import report_digits
from pylm.syntax.formulas import Formula


def glm(
    formula: str | Formula,
    family: Family | Callable[[], Family] | str = gaussian,
    data: object = None,
    weights: object = None,
    subset: object = None,
    na_action: object = None,
    start: ArrayLike | None = None,
    *,
    offset: object = None,
    control: Mapping[str, float] | None = None,
    singular_ok: bool = True,
    contrasts: Mapping[str, object] | None = None,
    epsilon: float | None = None,
    maxit: int | None = None,
    scope: Mapping[str, object] | None = None,
) -> GeneralisedModel:
    """Fit a generalised linear model by iteratively reweighted least squares.

    `control` holds `epsilon`, `maxit` and `trace`. The other arguments are those of `lm`.

    >>> rprint(coef(glm("am ~ wt", family=binomial, data=mtcars)))
    (Intercept)          wt
       12.04037    -4.02397
    """
    return fit_model(GeneralisedModel, glm, locals())


@dataclass(frozen=True, eq=False, repr=False)
class GeneralisedModel(LeastSquaresFit):
    """The result of `glm`. As in R, the working weights are those at the `previous` estimates."""

    function = "glm"
    family: Family
    control: Control
    failure: str | None
    previous: Array | None
    deviance: float
    iter: int
    converged: bool
    boundary: bool

    @classmethod
    def estimate(cls, request: Request) -> Self:
        family, control = as_family(request["family"]), _control(request)
        frame = request.frame()
        design, failure = request.design(frame), failure_level(frame, family)
        rows = glm_block(design, frame, family, failure)
        check_response(rows, family, frame.response_label)
        start = _start(request["start"], design.column_names)
        outcome = irls(design.layout, rows, family, control, start)._asdict()
        fit = cls(
            request.origin(),
            frame,
            design,
            family=family,
            control=control,
            failure=failure,
            **outcome,
        )
        vars(fit)["rows"] = rows
        fit.check_rank(request["singular_ok"])
        return fit

    @cached_property
    def rows(self) -> Block:
        """The fitted rows, with the response and the prior weights."""
        return glm_block(self.design, self.frame, self.family, self.failure)

    def refit_columns(self, columns: Sequence[int]) -> Iterated:
        """The fit of only some of the design's columns, in ascending order."""
        quiet = self.control._replace(trace=False)
        return irls(self.design.layout.select(columns), self.rows, self.family, quiet)

    @cached_property
    def nobs(self) -> int:
        weights = self.rows.weights
        return self.frame.size if weights is None else int(np.count_nonzero(weights))

    @property
    def df_null(self) -> int:
        return self.nobs - self.terms.intercept

    @cached_property
    def null_deviance(self) -> float:
        rows, intercept = self.rows, self.terms.intercept
        if not intercept or rows.offset is not None:
            return self.refit_columns(range(intercept)).deviance
        y, weights, _ = observed(rows)
        mean = np.clip(y @ weights / weights.sum(), y.min(), y.max())
        if y.min() == y.max():
            return 0.0
        return float(self.family.distribution.unit_deviance(y, mean) @ weights)

    @cached_property
    def aic(self) -> float:
        family = self.family
        if not family.has_likelihood:
            return math.nan
        data, distribution = observed(self.rows), family.distribution
        # Weights are precisions for the normal family, and counts of rows for the others.
        count = self.frame.size if distribution is GAUSSIAN else data.weights.sum()
        with np.errstate(all="ignore"):
            shares = distribution.log_likelihood(data, self.mu, self.deviance / count)
        return float(2 * (self.rank + (not family.has_fixed_dispersion) - shares.sum()))

    @cached_property
    def dispersion(self) -> float:
        """One for binomial and Poisson models; else Pearson's statistic over its df."""
        if self.family.has_fixed_dispersion:
            return 1.0
        total = sum_panels(self.design.layout, self.rows, self._weighted_squares)
        return float(total / self.df_residual) if self.df_residual else math.nan

    def _weighted_squares(self, panel: Panel) -> Array:
        return np.asarray(self._working_weights(panel) @ self._working_residuals(panel) ** 2)

    @property
    def scale(self) -> float:
        return math.sqrt(self.dispersion)

    @property
    def scale_df(self) -> float:
        return math.inf if self.family.has_fixed_dispersion else self.df_residual

    @cached_property
    def eta(self) -> Array:
        """The linear predictor of the rows in use."""
        return self.linear_predictor(self.frame)

    @property
    def mu(self) -> Array:
        return self.family.link_functions.mean(self.eta)

    @cached_property
    def working_weights(self) -> Array:
        return map_panels(self.design.layout, self.rows, self._working_weights)

    def _working_weights(self, panel: Panel) -> Array:
        weights = Iterate(self.family, self.previous).target(panel).weights
        assert weights is not None
        return weights

    def _working_residuals(self, panel: Panel) -> Array:
        eta, mu = Iterate(self.family, np.nan_to_num(self.estimates)).predictor_and_mean(panel)
        return (panel.block.responses[0] - mu) / self.family.link_functions.slope(eta, mu)

    def residual_values(self, kind: str) -> Array:
        """The "deviance", "pearson", "working" or "response" residuals of the rows in use."""
        if kind == "working":
            return map_panels(self.design.layout, self.rows, self._working_residuals)
        (y, weights, _), mu, distribution = observed(self.rows), self.mu, self.family.distribution
        if kind == "response":
            return y - mu
        if kind == "pearson":
            return (y - mu) * np.sqrt(weights / distribution.variance(mu))
        squares = weights * distribution.unit_deviance(y, mu) * bool(self.df_residual)
        return np.copysign(np.sqrt(np.maximum(squares, 0.0)), y - mu)

    @property
    def residuals(self) -> pd.Series[float]:
        """The working residuals, as R's field has them."""
        return self.frame.by_row(self.residual_values("working"))

    @property
    def fitted_values(self) -> pd.Series[float]:
        return self.frame.by_row(self.mu.copy())

    @property
    def linear_predictors(self) -> pd.Series[float]:
        return self.frame.by_row(self.eta.copy())

    @property
    def y(self) -> pd.Series[float]:
        return self.frame.by_row(self.rows.responses[0].copy())

    @property
    def prior_weights(self) -> pd.Series[float]:
        return self.frame.by_row(observed(self.rows).weights.copy())

    @property
    def weights(self) -> pd.Series[float]:
        """The working weights of the last iteration."""
        return self.frame.by_row(self.working_weights.copy())

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        digits, omission = report_digits(digits), self.omission_text()
        null, residual, aic = (
            format_number(float(signif(number, digits)))
            for number in (self.null_deviance, self.deviance, self.aic)
        )
        table = "No coefficients\n\n"
        if len(self.estimates):
            table = f"Coefficients:\n{self.coefficients_text(digits)}"
        return (
            f"\nCall:  {self.call_text()}\n\n{table}\n"
            f"Degrees of Freedom: {self.df_null} Total (i.e. Null);  {self.df_residual} Residual\n"
            + (f"  ({omission})\n" if omission else "")
            + f"Null Deviance:\t    {null} \nResidual Deviance: {residual} \tAIC: {aic}\n"
        )


def _control(request: Request) -> Control:
    if not isinstance(asked := request["control"] or {}, Mapping):
        raise ArgumentError("'control' must be a dict, such as {\"maxit\": 50}")
    direct = {name: request[name] for name in ("epsilon", "maxit") if request[name] is not None}
    settings: dict[str, Any] = {**asked, **direct}
    for name, value in settings.items():
        if name not in Control._fields:
            raise ArgumentError(f"'control' has no '{name}'{did_you_mean(name, Control._fields)}")
        if name != "trace" and not (isinstance(value, Real) and 0 < float(value) < math.inf):
            raise ArgumentError(f"'{name}' must be a number above zero, not {value!r}")
    control = Control(**settings)
    return control._replace(maxit=math.ceil(control.maxit))


def _start(given: ArrayLike | None, names: Sequence[str]) -> Array | None:
    if given is None:
        return None
    start = np.atleast_1d(given)
    if start.shape != (len(names),) or start.dtype.kind not in "fiu":
        raise ArgumentError(f"'start' must be {len(names)} numbers, for {', '.join(names)}")
    return start.astype(np.float64)
