"""Rules for the bandwidth of a kernel estimate of a density.

References
----------
Scott, D. W. (1992). Multivariate Density Estimation, chapter 6. Wiley.
Sheather, S. J. and Jones, M. C. (1991). A reliable data-based bandwidth selection method for kernel
density estimation. Journal of the Royal Statistical Society B, 53, 683-690.
Venables, W. N. and Ripley, B. D. (2002). Modern Applied Statistics with S, section 5.6. Springer.
"""

import math

import numpy as np
from numpy.polynomial.hermite_e import hermeval

from pylm.errors import DataError, match_choice, warn
from pylm.floats import Floats
from pylm.optimizers.brent import brent
from pylm.optimizers.roots import find_root

_RULES = ("nrd0", "nrd", "ucv", "bcv", "sj", "sj-ste", "sj-dpi")
_BINS, _MOST_WIDENINGS = 1000, 100
# The roughness of the normal kernel, which is the integral of its square.
_NORMAL_ROUGHNESS = 1 / (2 * math.sqrt(math.pi))


def bandwidth(values: Floats, rule: str) -> float:
    """The standard deviation of the kernel, by one of R's rules."""
    rule = match_choice("bw", rule.lower(), _RULES)
    if len(values) < 2:
        raise DataError("need at least 2 points to select a bandwidth automatically")
    # A power of two changes no digit, and keeps the squares of huge or tiny values in range.
    unit = math.ldexp(1, math.frexp(np.abs(values).max())[1] - 1) if values.any() else 1.0
    return unit * _by_rule(values / unit, rule)


def _by_rule(values: Floats, rule: str) -> float:
    deviation, (lower, upper) = float(values.std(ddof=1)), np.quantile(values, [0.25, 0.75])
    shrinkage, spread = len(values) ** -0.2, min(deviation, (upper - lower) / 1.34)
    if rule == "nrd0":
        return float(0.9 * (spread or deviation or abs(values[0]) or 1) * shrinkage)
    if not (deviation if rule in ("ucv", "bcv") else spread):
        raise DataError(f"too many values are equal for the bandwidth rule '{rule}'")
    if rule == "nrd":
        return float(1.06 * spread * shrinkage)
    if rule in ("ucv", "bcv"):
        return deviation * _cross_validated(_Pairs(values, deviation), rule == "ucv")
    scale = min(deviation, float(upper - lower) / 1.349)
    return scale * _plugged_in(_Pairs(values, scale), rule == "sj-dpi")


class _Pairs:
    """The distances between all pairs of values, binned, in units of `scale`."""

    def __init__(self, values: Floats, scale: float) -> None:
        width = 1.01 * np.ptp(values) / _BINS
        bins = np.trunc(values / width)
        counts = np.bincount((bins - bins.min()).astype(np.intp)).astype(float)
        self.size = len(values)
        self.counts = np.correlate(counts, counts, "full")[len(counts) - 1 :]
        self.counts[0] = (self.counts[0] - self.size) / 2
        self.distances = np.arange(len(counts)) * (width / scale)
        # No density calls for more than this, the oversmoothed bandwidth.
        self.widest = 1.144 * self.size**-0.2

    def roughness(self, order: int, h: float, with_diagonal: bool = True) -> float:
        """The integral of the squared density's derivative of this order, by a kernel of `h`."""
        z, polynomial = self.distances / h, [0] * 2 * order + [(-1) ** order]
        total = 2 * self.counts @ (hermeval(z, polynomial) * np.exp(-z * z / 2))
        total += with_diagonal * self.size * hermeval(0, polynomial)
        pairs = self.size * (self.size - with_diagonal)
        return float(total / (pairs * h ** (2 * order + 1) * math.sqrt(2 * math.pi)))


def _cross_validated(pairs: _Pairs, unbiased: bool) -> float:
    def error(h: float) -> float:
        variance, convolved = _NORMAL_ROUGHNESS / (pairs.size * h), math.sqrt(2) * h
        if unbiased:
            return (
                variance + pairs.roughness(0, convolved, False) - 2 * pairs.roughness(0, h, False)
            )
        return variance + h**4 / 4 * pairs.roughness(2, convolved, False)

    lower, upper, tolerance = pairs.widest / 10, pairs.widest, pairs.widest / 100
    best = brent(error, lower, upper, tolerance)
    if not lower + tolerance <= best <= upper - tolerance:
        warn("minimum occurred at one end of the range")
    return best


def _plugged_in(pairs: _Pairs, direct: bool) -> float:
    size = pairs.size

    def best_for(pilot: float) -> float:
        return math.pow(_NORMAL_ROUGHNESS / (size * pairs.roughness(2, pilot)), 0.2)

    third = pairs.roughness(3, 1.23 * size ** (-1 / 9))
    if direct:
        return best_for((2.394 / (size * third)) ** (1 / 7))
    ratio = 1.357 * (pairs.roughness(2, 1.24 * size ** (-1 / 7)) / third) ** (1 / 7)

    def excess(h: float) -> float:
        return best_for(ratio * h ** (5 / 7)) - h

    lower, upper = pairs.widest / 10, pairs.widest
    for attempt in range(_MOST_WIDENINGS):
        if excess(lower) * excess(upper) <= 0:
            return find_root(excess, lower, upper, lower / 10)
        lower, upper = (lower / 1.2, upper) if attempt % 2 else (lower, upper * 1.2)
    raise DataError("the sample is too sparse for the bandwidth rule 'SJ'")
