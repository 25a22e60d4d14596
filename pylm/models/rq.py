"""Quantile regression, and least absolute deviations at the median."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self, cast, overload

import numpy as np
import pandas as pd

from pylm.errors import ArgumentError, FitError, match_choice, warn
from pylm.linalg.blocks import Array
from pylm.linalg.quantile import solve_quantile
from pylm.linalg.triangle import column_norms, reveal_rank, upper_triangle
from pylm.models.fit import LinearFit, fit_model
from pylm.models.request import Request, numeric_arrays, numeric_response
from pylm.models.several import SeveralFits
from pylm.printing.matrices import format_matrix
from pylm.printing.numbers import format_numbers, r_round
from pylm.printing.vectors import format_vector
from pylm.syntax.formulas import Formula

_METHODS = ("br", "fn", "pfn", "sfn")
RANK_TOLERANCE = 1e-7


@overload
def rq(
    formula: str | Formula,
    tau: float = ...,
    data: object = ...,
    subset: object = ...,
    weights: object = ...,
    na_action: object = ...,
    method: str = ...,
    *,
    contrasts: Mapping[str, object] | None = ...,
    scope: Mapping[str, object] | None = ...,
) -> QuantileModel: ...
@overload
def rq(
    formula: str | Formula,
    tau: Sequence[float] | Array,
    data: object = ...,
    subset: object = ...,
    weights: object = ...,
    na_action: object = ...,
    method: str = ...,
    *,
    contrasts: Mapping[str, object] | None = ...,
    scope: Mapping[str, object] | None = ...,
) -> MultipleQuantiles: ...
def rq(
    formula: str | Formula,
    tau: float | Sequence[float] | Array = 0.5,
    data: object = None,
    subset: object = None,
    weights: object = None,
    na_action: object = None,
    method: str = "br",
    *,
    contrasts: Mapping[str, object] | None = None,
    scope: Mapping[str, object] | None = None,
) -> QuantileModel | MultipleQuantiles:
    """Fit the `tau` quantile of the response, or several quantiles, exactly.

    `weights` multiply the absolute residuals. `method` takes quantreg's names "br", "fn", "pfn"
    and "sfn", which all give the same exact solution.

    >>> rq("mpg ~ wt", tau=0.25, data=mtcars)
    Call:
    rq(formula = mpg ~ wt, tau = 0.25, data = mtcars)
    <BLANKLINE>
    Coefficients:
    (Intercept)          wt
      36.913333   -6.083333
    <BLANKLINE>
    Degrees of freedom: 32 total; 30 residual
    """
    return fit_model(QuantileModel, rq, locals())


@dataclass(frozen=True, eq=False, repr=False)
class QuantileModel(LinearFit):
    """The result of `rq`. `errors` are the raw residuals of the rows in use."""

    function = "rq"
    tau: float
    errors: Array

    @classmethod
    def estimate(cls, request: Request) -> Self:
        taus = _read_quantiles(request["tau"])
        match_choice("method", request["method"], _METHODS)
        frame = request.frame()
        design = request.design(frame)
        x, y = numeric_arrays(design, frame)
        weighted_x, weighted_y = _weighted(x, y, frame.weights)
        _check_rank(weighted_x, design.column_names)
        fits = []
        for tau in taus:
            solution = solve_quantile(weighted_x, weighted_y, tau)
            if solution.may_be_nonunique:
                warn("Solution may be nonunique")
            errors = y - x @ solution.coefficients
            errors[solution.rows] = 0.0
            fits.append(cls(request.origin(), frame, design, solution.coefficients, tau, errors))
        if len(fits) == 1:
            return fits[0]
        names = tuple(f"tau= {text}" for text in format_numbers(r_round(np.array(taus), 3)))
        return cast(Self, MultipleQuantiles(request.origin(), frame, names, tuple(fits)))

    def weighted_arrays(self) -> tuple[Array, Array]:
        """The design matrix and the response, each row multiplied by its weight."""
        return _weighted(*numeric_arrays(self.design, self.frame), self.frame.weights)

    @property
    def residuals(self) -> pd.Series[float]:
        return self.frame.by_row(self.errors.copy())

    @property
    def fitted_values(self) -> pd.Series[float]:
        return self.frame.by_row(numeric_response(self.frame) - self.errors)

    @property
    def df_residual(self) -> int:
        """As in quantreg, this counts rows of weight zero too."""
        return self.frame.size - len(self.estimates)

    @property
    def rho(self) -> float:
        """The sum of tilted absolute residuals; as in quantreg, without the weights."""
        return float(self.errors @ (self.tau - (self.errors < 0)))

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return _with_call(self, format_vector(self.coefficients, digits))


@dataclass(frozen=True, eq=False, repr=False)
class MultipleQuantiles(SeveralFits[QuantileModel]):
    """The result of `rq` with several `tau`: a `QuantileModel` for each, in `fits`."""

    function = "rq"

    @classmethod
    def estimate(cls, request: Request) -> Self:
        return cast(Self, QuantileModel.estimate(request))

    @property
    def tau(self) -> Array:
        return np.array([fit.tau for fit in self.fits])

    @property
    def rho(self) -> Array:
        return np.array([fit.rho for fit in self.fits])

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        table = self.coefficients
        text = format_matrix(table.to_numpy(), list(table.index), list(table.columns), digits)
        return _with_call(self, text)


def _with_call(fit: QuantileModel | MultipleQuantiles, coefficients: str) -> str:
    return (
        f"Call:\n{fit.call_text()}\n\nCoefficients:\n{coefficients}\n"
        f"Degrees of freedom: {fit.frame.size} total; {fit.df_residual} residual\n"
    )


def _read_quantiles(tau: Any) -> list[float]:
    """The distinct quantiles, in order."""
    taus = np.asarray(tau)
    if taus.ndim > 1 or taus.dtype.kind not in "iuf" or not taus.size:
        raise ArgumentError(
            f"'tau' must be one or more numbers from 0 to 1, not a {type(tau).__name__}; it is"
            " rq()'s second argument, so pass the data as data="
        )
    if not np.all((taus >= 0) & (taus <= 1)):
        raise ArgumentError(f"'tau' must be from 0 to 1, not {tau}")
    return [float(value) for value in np.unique(taus)]


def _weighted(x: Array, y: Array, weights: Array | None) -> tuple[Array, Array]:
    return (x, y) if weights is None else (x * weights[:, None], y * weights)


def _check_rank(x: Array, names: Sequence[str]) -> None:
    if not names:
        raise FitError("rq() needs an intercept or a predictor")
    upper = upper_triangle(x.copy(order="F"))
    kept = reveal_rank(upper, RANK_TOLERANCE * column_norms(upper)).kept
    if len(kept) < len(names):
        aliased = ", ".join(np.delete(names, kept))
        raise FitError(f"singular design matrix: the earlier columns already determine {aliased}")
