"""The beta distribution.

Johnson, N. L., Kotz, S. and Balakrishnan, N. (1995). Continuous Univariate Distributions. Wiley.
"""

import numpy as np
from scipy import special

from pylm.distributions import ratio
from pylm.distributions.elementwise import elementwise
from pylm.distributions.log_densities import LARGE
from pylm.distributions.masks import (
    Reals,
    greatest,
    has_nan,
    least,
    nan_unless,
    override,
    recompute,
)
from pylm.distributions.tails import smaller_tail


@elementwise
def dbeta(x: Reals, shape1: Reals, shape2: Reals, ncp: Reals = 0, log: bool = False) -> Reals:
    """The beta density.

    >>> round(dbeta(0.3, 2, 5), 7)
    2.1609
    """
    if greatest(shape1 + shape2) <= LARGE and greatest(ncp) == 0:
        powers = (shape1 - 1.0) * np.log(x) + (shape2 - 1.0) * np.log1p(-x)
        logged = powers - special.betaln(shape1, shape2)
    else:
        stretch = np.log(2 * shape2) - 2 * np.log1p(-x)
        logged = ratio.log_density(_as_ratio(x, shape2), 2 * shape1, 2 * shape2, ncp) + stretch
    if has_nan(logged):
        # At 1 the density is a power of 1 - x, or for a shape2 of 1 the mean of the mixed shape1.
        at_one = special.xlogy(shape2 - 1, 0) + np.log(shape1 + ncp / 2)
        logged = np.where(x == 1, at_one, np.where((x < 0) | (x > 1), -np.inf, logged))
        logged = override(logged, (x == 0) & (shape1 == 1), np.log(shape2) - ncp / 2)
    if not 0 < least(shape1 * shape2) <= greatest(shape1 * shape2) < np.inf:
        low, high = _atoms(shape1, shape2)
        spikes = np.where((x == low) | (x == high), np.inf, -np.inf)
        logged = override(logged, ~np.isnan(low) & ~np.isnan(x), spikes)
    return nan_unless(_is_beta(shape1, shape2, ncp), logged if log else np.exp(logged))


@elementwise
def pbeta(
    q: Reals,
    shape1: Reals,
    shape2: Reals,
    ncp: Reals = 0,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Reals:
    """The beta distribution function.

    >>> round(pbeta(0.3, 2, 5), 7)
    0.579825
    """
    at = _as_ratio(np.clip(q, 0, 1), shape2)
    p = ratio.probability(at, 2 * shape1, 2 * shape2, ncp, lower=lower_tail, log=log_p)
    low, high = _atoms(shape1, shape2)
    if not np.isnan(low).all():
        below = (np.heaviside(q - low, 1) + np.heaviside(q - high, 1)) / 2
        steps = below if lower_tail else 1 - below
        p = np.where(np.isnan(low), p, np.log(steps) if log_p else steps)
    return nan_unless(_is_beta(shape1, shape2, ncp), p)


@elementwise
def qbeta(
    p: Reals,
    shape1: Reals,
    shape2: Reals,
    ncp: Reals = 0,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Reals:
    """The beta quantile function.

    >>> round(qbeta(0.3, 2, 5), 7)
    0.1818035
    """
    tail, logged, lower = smaller_tail(p, lower_tail, log_p)
    low, high = _atoms(shape1, shape2)
    regular = np.isnan(low) & _is_beta(shape1, shape2, ncp)
    at = recompute(
        np.nan, regular, ratio.quantile, tail, logged, lower, 2 * shape1, 2 * shape2, ncp
    )
    x = np.where(at == np.inf, 1.0, at / (at + 2 * shape2))
    x = np.where(regular, x, np.where(tail == 0.5, (low + high) / 2, np.where(lower, low, high)))
    x = override(x, logged == -np.inf, ~lower)
    return nan_unless(_is_beta(shape1, shape2, ncp) & ~np.isnan(tail), x)


def _as_ratio(x: Reals, shape2: Reals) -> Reals:
    return 2 * shape2 * (x / (1 - x))


def _atoms(shape1: Reals, shape2: Reals) -> tuple[Reals, Reals]:
    """The points that share all the mass where a shape is 0 or infinite, and elsewhere NaN."""
    odds = shape1 / shape2
    point = np.where(np.isnan(odds), 0.5, odds > 1)
    point = np.where((shape1 > 0) & (shape2 > 0) & (shape1 + shape2 < np.inf), np.nan, point)
    half_gap = 0.5 * ((shape1 == 0) & (shape2 == 0))
    return point - half_gap, point + half_gap


def _is_beta(shape1: Reals, shape2: Reals, ncp: Reals) -> Reals:
    return (shape1 >= 0) & (shape2 >= 0) & ratio.is_noncentrality(ncp)
