"""Student's t distribution.

Johnson, N. L., Kotz, S. and Balakrishnan, N. (1995). Continuous Univariate Distributions. Wiley.
"""

import functools

import numpy as np
from scipy import special

from pylm.distributions import noncentral_t
from pylm.distributions.elementwise import elementwise
from pylm.distributions.log_densities import log_poisson
from pylm.distributions.masks import Reals, least, nan_unless, override, recompute
from pylm.distributions.normal import LOG_ROOT_TWO_PI
from pylm.distributions.tails import LOG_FAR_TAIL, log_tail, search_quantile, smaller_tail

# Beyond this the square of t overflows.
_HUGE = 1e150
# With more degrees of freedom than this, the quantiles are the normal's to the last digit.
_NORMAL_DF = 1e20


@elementwise
def dt(x: Reals, df: Reals, ncp: Reals = None, log: bool = False) -> Reals:
    """The density of Student's t.

    >>> round(dt(1, df=5), 7)
    0.2196798
    """
    logged = _log_density(x, df)
    if ncp is not None:
        logged = recompute(logged, ncp != 0, noncentral_t.log_density, x, df, ncp)
    return nan_unless(df > 0, logged if log else np.exp(logged))


@elementwise
def pt(
    q: Reals, df: Reals, ncp: Reals = None, lower_tail: bool = True, log_p: bool = False
) -> Reals:
    """The distribution function of Student's t.

    >>> round(pt(2.1, 10), 7)
    0.9689614
    """
    p = (_log_tail if log_p else _tail)(q, df, lower=lower_tail)
    if ncp is not None:
        sign = 1 if lower_tail else -1
        p = np.where(ncp == 0, p, noncentral_t.below(sign * q, df, sign * ncp, log=log_p))
    return nan_unless(df > 0, p)


@elementwise
def qt(
    p: Reals, df: Reals, ncp: Reals = None, lower_tail: bool = True, log_p: bool = False
) -> Reals:
    """The quantile function of Student's t.

    >>> round(qt(0.975, df=7), 6)
    2.364624
    """
    tail, logged, lower = smaller_tail(p, lower_tail, log_p)
    distance = _upper_quantile(tail, df)
    far_out = (logged < LOG_FAR_TAIL) | (distance > _HUGE)
    distance = recompute(
        distance, far_out, functools.partial(search_quantile, _log_tail), logged, False, df
    )
    sign = np.where(lower, -1.0, 1.0)
    quantile = sign * distance + 0.0  # Adding 0 keeps the median from being −0.
    if ncp is not None:
        # An upper tail is the lower tail of −t, whose noncentrality is −ncp.
        noncentral = -sign * noncentral_t.lower_quantile(tail, logged, df, -sign * ncp)
        quantile = np.where(ncp == 0, quantile, noncentral)
    return nan_unless(df > 0, override(quantile, logged == -np.inf, sign * np.inf))


def _upper_quantile(tail: Reals, df: Reals) -> Reals:
    # In SciPy 1.14 stdtrit keeps only 11 digits, fewer than confint() can print.
    odds = special.betainccinv(0.5, df / 2, 2 * tail) / special.betaincinv(df / 2, 0.5, 2 * tail)
    return override(np.sqrt(df * odds), df > _NORMAL_DF, np.abs(special.ndtri(tail)))


def _log_density(x: Reals, df: Reals) -> Reals:
    half = df / 2
    log_gamma_ratio = log_poisson(half, half) - log_poisson(half - 0.5, half)
    logged = (log_gamma_ratio - LOG_ROOT_TWO_PI) - (half + 0.5) * np.log1p(x * x / df)
    if least(logged) > -np.inf:
        return logged
    power_law = log_gamma_ratio - (half + 0.5) * (2 * np.log(np.abs(x)) - np.log(df))
    logged = np.where(logged == -np.inf, power_law - LOG_ROOT_TWO_PI, logged)
    return override(logged, df == np.inf, -0.5 * x * x - LOG_ROOT_TWO_PI)


def two_sided_tail(t: Reals, df: float) -> Reals:
    """The p-value of a t test, or of a z test where `df` is infinite, without `pt`'s checks."""
    return 2 * _tail(-np.abs(t), df, lower=True)


def _tail(q: Reals, df: Reals, *, lower: bool) -> Reals:
    t = q if lower else -q
    # On one degree of freedom, SciPy keeps only half the digits near the median.
    p = recompute(special.stdtr(df, t), df == 1, lambda t: np.arctan2(1, -t) / np.pi, t)
    return recompute(p, np.abs(t) > _HUGE, _power_law_below, t, df)


def _power_law_below(t: Reals, df: Reals) -> Reals:
    beyond = np.exp(_log_density(t, df) + np.log(np.abs(t) / df))
    beyond = np.where(np.isinf(t) | (df == np.inf), 0.0, beyond)
    return np.where(t < 0, beyond, 1 - beyond)


_log_tail = functools.partial(log_tail, _tail, _log_density)
