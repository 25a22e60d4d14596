"""The asymptotic covariance of regression quantiles, which needs the density of the response.

References
----------
Koenker, R. (2005). Quantile Regression, section 3.4. Cambridge University Press.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from pylm.distributions.normal import dnorm, qnorm
from pylm.errors import FitError, warn
from pylm.floats import Floats
from pylm.linalg.quantile import solve_quantile
from pylm.linalg.triangle import triangle_of, upper_triangle
from pylm.printing.numbers import format_number

if TYPE_CHECKING:
    from pylm.models.rq.model import QuantileModel

_EPSILON = float(np.finfo(float).eps)


class Sandwich(NamedTuple):
    """The covariance is τ(1 − τ) H⁻¹ J H⁻¹, where J is RᵀR. `density` is the mean of the rows'."""

    tau: float
    inverse_hessian: Floats
    r: Floats
    density: float

    @property
    def unscaled_root(self) -> Floats:
        return self.inverse_hessian @ self.r.T

    @property
    def root(self) -> Floats:
        return self.unscaled_root * math.sqrt(self.tau * (1 - self.tau))


def sandwich(fit: QuantileModel, kind: str = "nid", hall_sheather: bool = True) -> Sandwich:
    """`kind` is "nid", "ker" or "iid"."""
    x, y = fit.weighted_arrays()
    values = densities(fit, x, y, kind, hall_sheather)
    inverse = inverse_root(fit, x, values)
    r = upper_triangle(x.copy(order="F"))
    return Sandwich(fit.tau, inverse @ inverse.T, r, float(values.mean()))


def inverse_root(fit: QuantileModel, x: Floats, densities: Floats) -> Floats:
    """A matrix L for which LLᵀ is the inverse of XᵀFX, where F has the `densities`."""
    triangle = triangle_of(x * np.sqrt(densities)[:, None])
    if triangle.rank < x.shape[1]:
        raise _no_density(fit)
    return triangle.inverse


def check_inference(fit: QuantileModel) -> None:
    if not (0 < fit.tau < 1 and fit.df_residual):
        raise FitError("standard errors need 0 < tau < 1, and more rows than coefficients")


def densities(fit: QuantileModel, x: Floats, y: Floats, kind: str, hall_sheather: bool) -> Floats:
    """The density of each row's response at its quantile, for the fit's weighted arrays."""
    check_inference(fit)
    width = _bandwidth(fit.tau, len(y), hall_sheather)
    if kind == "iid":
        return np.full(len(y), _common_density(fit, width))
    while width > min(fit.tau, 1 - fit.tau):
        width /= 2
    return _kernel_densities(fit, width) if kind == "ker" else _quotients(x, y, fit.tau, width)


def _bandwidth(tau: float, n: int, hall_sheather: bool) -> float:
    """Hall and Sheather's (1988) rule, or Bofinger's (1975)."""
    z = qnorm(tau)
    shape = dnorm(z) ** 2 / (2 * z**2 + 1)
    if hall_sheather:
        return math.cbrt(1.5 * shape * qnorm(0.975) ** 2 / n)
    return float((4.5 * shape**2 / n) ** 0.2)


def _quotients(x: Floats, y: Floats, tau: float, width: float) -> Floats:
    """Hendricks and Koenker's, from the gap between the fits at tau ± `width`; 0 if they cross."""
    above, below = (solve_quantile(x, y, tau + step).coefficients for step in (width, -width))
    gaps = x @ (above - below)
    # Two fits that share a row have a gap there of pure rounding error.
    gaps[np.abs(gaps) <= 64 * _EPSILON * (np.abs(x) @ (np.abs(above) + np.abs(below)))] = 0.0
    if crossed := np.count_nonzero(gaps <= 0):
        warn(f"{crossed} non-positive fis")
    # quantreg takes √ε off each gap. That would bias a response in small units, so it is scaled.
    gaps -= math.sqrt(_EPSILON) * min(1.0, 100 * np.abs(gaps).mean())
    return np.divide(2 * width, gaps, out=np.zeros_like(gaps), where=gaps > 0)


def _kernel_densities(fit: QuantileModel, width: float) -> Floats:
    """Powell's, with a normal kernel whose width is carried over to the scale of the residuals."""
    residuals = fit.weighted_residuals()
    lower, upper = np.quantile(residuals, [0.25, 0.75])
    spread = min(residuals.std(ddof=1), (upper - lower) / 1.34)
    if not (window := spread * (qnorm(fit.tau + width) - qnorm(fit.tau - width))) > 0:
        raise _no_density(fit)
    return np.asarray(dnorm(residuals / window) / window)


def _common_density(fit: QuantileModel, width: float) -> float:
    """One over the slope of the residuals' quantile function, from those nearest the plane."""
    residuals = fit.weighted_residuals()
    sizes = np.abs(residuals)
    off_plane = residuals[sizes > math.sqrt(_EPSILON) * min(1.0, 100 * sizes.mean())]
    count = max(len(fit.estimates) + 1, math.ceil(len(residuals) * width)) + 1
    if count > len(off_plane):
        raise _no_density(fit)
    nearest = np.sort(off_plane[np.argsort(np.abs(off_plane), kind="stable")[:count]])
    ranks = len(residuals) - len(off_plane) + np.arange(1, count + 1)
    line = solve_quantile(np.column_stack([np.ones(count), ranks / fit.df_residual]), nearest, 0.5)
    if line.may_be_nonunique:
        warn("Solution may be nonunique")
    if not line.coefficients[1] > _EPSILON**0.5 * np.abs(nearest).max():
        raise _no_density(fit)
    return float(1 / line.coefficients[1])


def _no_density(fit: QuantileModel) -> FitError:
    return FitError(
        f"there are no standard errors at tau = {format_number(fit.tau)}: the density cannot be"
        " estimated, because the response has too many ties or too few rows"
    )
