"""The noncentral t: (z + ncp) / s, for a standard normal z and an estimate s of its deviation.

Its density and its tails are integrals over log s, in which each integrand is one smooth peak. The
trapezoidal rule sums that, on nodes that are spread out by sinh to reach its long left tail. No
term is negative, so no digits cancel. SciPy is quicker, and serves away from the extremes.

Johnson, N. L., Kotz, S. and Balakrishnan, N. (1995). Continuous Univariate Distributions, volume 2,
chapter 31. Wiley.
"""

import numpy as np
from scipy import special

from pylm.distributions import ratio
from pylm.distributions.log_densities import log_poisson
from pylm.distributions.masks import Reals, override, recompute
from pylm.distributions.normal import LOG_ROOT_TWO_PI
from pylm.distributions.tails import log_complement, search_quantile

# With more degrees of freedom than this, the normal is nearer than the integrals are.
_NORMAL_DF = 1e13
# SciPy's series has only absolute accuracy, and fails for a large noncentrality.
_SMALL_TAIL, _LARGE_NCP = 1e-5, 1e3
_STEP = 0.05
_DENSITY_NODES = _STEP * np.arange(-100, 61)[:, None]
# A tail's integrand lacks a factor of s, so with few degrees of freedom it reaches further left.
_TAIL_NODES = _STEP * np.arange(-240, 71)[:, None]
# Below this, the square of s underflows.
_LOG_TINY = -300.0


def log_density(x: Reals, df: Reals, ncp: Reals) -> Reals:
    """The density is the mean of s·φ(x·s − ncp)."""
    log_s, log_weights = _rule(_DENSITY_NODES, *_peak(x, df, ncp))
    terms = log_s + _log_normal(x * np.exp(log_s) - ncp) + _log_density_of_log_s(log_s, df)
    is_normal = (df > _NORMAL_DF) | np.isinf(x - ncp)
    return np.where(is_normal, _log_normal(x - ncp), special.logsumexp(terms + log_weights, axis=0))


def below(t: Reals, df: Reals, ncp: Reals, *, log: bool) -> Reals:
    """The lower tail, or its logarithm. The upper tail is the lower one of −t, with −ncp."""
    p = special.nctdtr(df, override(ncp, np.abs(ncp) > _LARGE_NCP, np.nan), t)
    # The logarithm of a large tail depends on the digits of the small one.
    is_accurate = (np.minimum(p, 1 - p) if log else p) >= _SMALL_TAIL
    if log:
        return recompute(np.log(p), ~is_accurate, _log_below, t, df, ncp)
    return recompute(p, ~is_accurate, lambda *at: np.exp(_log_below(*at)), t, df, ncp)


def lower_quantile(tail: Reals, logged: Reals, df: Reals, ncp: Reals) -> Reals:
    """The point that has `tail`, whose logarithm is `logged`, below it."""
    is_extreme = (tail < _SMALL_TAIL) | (np.abs(ncp) > _LARGE_NCP)
    t = special.nctdtrit(df, ncp, override(tail, is_extreme, np.nan))
    t = override(t, df > _NORMAL_DF, ncp + special.ndtri_exp(logged))
    is_valid = np.isfinite(logged + ncp) & (df > 0)
    return recompute(t, is_valid & ~np.isfinite(t), _searched_quantile, logged, df, ncp)


def _searched_quantile(logged: Reals, df: Reals, ncp: Reals) -> Reals:
    def log_tail(t: Reals, df: Reals, ncp: Reals, *, lower: bool) -> Reals:
        return _log_below(t if lower else -t, df, ncp)

    is_positive = logged > special.log_ndtr(-ncp)
    return np.where(is_positive, 1, -1) * search_quantile(log_tail, logged, is_positive, df, ncp)


def _log_below(t: Reals, df: Reals, ncp: Reals) -> Reals:
    # Only the tail away from the centre peaks where the density does.
    sign = np.where(t <= ncp, 1.0, -1.0)
    outer = special.log_ndtr(-np.abs(t - ncp))
    is_regular = (df > 0) & (df <= _NORMAL_DF) & np.isfinite(t - ncp)
    outer = recompute(outer, is_regular, _log_outer_tail, sign * t, df, sign * ncp)
    return np.where(sign > 0, outer, log_complement(outer))


def _log_outer_tail(t: Reals, df: Reals, ncp: Reals) -> Reals:
    """Average over whichever of s and z has the narrower peak, so that no node misses a step."""
    peak, width = _peak(t, df, ncp)
    over_z = np.abs(t) * np.exp(peak) > np.sqrt(2 * (df + 1))
    logged = recompute(np.nan, ~over_z, _mean_over_s, t, df, ncp, peak, width)
    return recompute(logged, over_z, _mean_over_z, t, df, ncp, peak, width)


def _mean_over_s(t: Reals, df: Reals, ncp: Reals, peak: Reals, width: Reals) -> Reals:
    log_s, log_weights = _rule(_TAIL_NODES, peak, width)
    terms = special.log_ndtr(t * np.exp(log_s) - ncp) + _log_density_of_log_s(log_s, df)
    return special.logsumexp(terms + log_weights, axis=0)


def _mean_over_z(t: Reals, df: Reals, ncp: Reals, peak: Reals, width: Reals) -> Reals:
    """Where z + ncp = t·s, the estimate must be above that s if t is positive, or else below it."""
    log_s, log_weights = _rule(_TAIL_NODES, peak, width)
    half, squares = df / 2, df * np.exp(2 * log_s)
    above, under = (
        ratio.probability(squares, df, np.inf, 0, lower=lower, log=True) for lower in (False, True)
    )
    power_law = half * (np.log(half) + 2 * log_s) - special.gammaln(half + 1)
    beyond = np.where(t > 0, above, np.where(log_s < _LOG_TINY, power_law, under))
    terms = np.log(np.abs(t)) + log_s + _log_normal(t * np.exp(log_s) - ncp) + beyond
    logged = special.logsumexp(terms + log_weights, axis=0)
    return np.where(t > 0, np.logaddexp(logged, special.log_ndtr(-ncp)), logged)


def _peak(x: Reals, df: Reals, ncp: Reals) -> tuple[Reals, Reals]:
    """The log s at which the integrand of the density is greatest, and the width of its peak."""
    radius, root = np.hypot(x, np.sqrt(df)), np.sqrt(df + 1)
    tilt = np.arcsinh(ncp * (x / radius) / (2 * root))
    return np.log(root / radius) + tilt, 1 / (root * np.hypot(1, np.exp(tilt)))


def _rule(nodes: Reals, peak: Reals, width: Reals) -> tuple[Reals, Reals]:
    """The values of log s, and the logarithms of their weights."""
    return peak + width * np.sinh(nodes), np.log(_STEP * width * np.cosh(nodes))


def _log_density_of_log_s(log_s: Reals, df: Reals) -> Reals:
    half = df / 2
    return np.log(df) + log_poisson(half, half) - half * (np.expm1(2 * log_s) - 2 * log_s)


def _log_normal(z: Reals) -> Reals:
    return -0.5 * z * z - LOG_ROOT_TWO_PI
