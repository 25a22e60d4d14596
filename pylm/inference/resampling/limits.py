"""The ends of each kind of bootstrap interval, from an estimate and its replicates.

References
----------
Davison, A. C. and Hinkley, D. V. (1997). Bootstrap Methods and Their Application, chapter 5.
    Cambridge University Press.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from scipy.special import ndtr, ndtri

from pylm.errors import ArgumentError, DataError, warn
from pylm.floats import Floats, as_floats
from pylm.printing.numbers import number_text, r_round

Transform: TypeAlias = Callable[[Any], Any]

_ROUNDING = 1e-13


class Limits(NamedTuple):
    """The two `ends` at each level, and the `ranks` of the replicates that they come from."""

    ends: Floats
    ranks: Floats | None = None


def tails_of(levels: Floats) -> Floats:
    """For each confidence level, a row with the probabilities below its two ends."""
    return np.column_stack([1 - levels, 1 + levels]) / 2


def applied(function: Transform | None, values: Floats) -> Floats:
    if function is None:
        return values
    with np.errstate(all="ignore"):
        found = as_floats("h, hdot or hinv", function(values.flatten()))
    if len(found) not in (1, values.size):
        raise ArgumentError("'h', 'hdot' and 'hinv' must each give a number for each number")
    return np.broadcast_to(found, values.size).reshape(values.shape)


class Estimate(NamedTuple):
    """An estimate and its replicates, each with its variance if that is known."""

    value: float
    replicates: Floats
    variance: float | None
    variances: Floats | None

    def transformed(self, h: Transform | None, hdot: Transform | None) -> Estimate:
        """On the scale of `h`, with variances by the delta method."""
        values = np.append(self.value, self.replicates)
        moved = applied(h, values)
        squares = applied(hdot or np.ones_like, values) ** 2
        return Estimate(
            moved[0],
            moved[1:],
            None if self.variance is None else self.variance * squares[0],
            None if self.variances is None else self.variances * squares[1:],
        )

    def finite(self) -> Estimate:
        keep = np.isfinite(self.replicates)
        if not (keep.any() and np.isfinite(self.value)):
            raise DataError(
                "cannot calculate confidence intervals: 't0' or all of 't' is not finite"
            )
        kept = self.replicates[keep]
        if np.ptp(kept) <= _ROUNDING * abs(kept[0]):
            raise DataError(
                f"all values of t are equal to {number_text(kept[0])}, so confidence intervals"
                " cannot be calculated; does the statistic use its indices?"
            )
        variances = None if self.variances is None else self.variances[keep]
        return self._replace(replicates=kept, variances=variances)


def _quantiles(values: Floats, tails: Floats) -> Limits:
    """Order statistics, interpolated on the normal scale (Davison and Hinkley's equation 5.8)."""
    ordered = np.sort(values[np.isfinite(values)])
    count = len(ordered)
    ranks = (count + 1) * tails
    if not ((ranks > 1) & (ranks < count)).all():
        warn("extreme order statistics used as endpoints")
    scores = ndtri(np.arange(1, count + 1) / (count + 1))
    return Limits(np.interp(ndtri(tails), scores, ordered), r_round(ranks, 2))


def _standard_error(estimate: Estimate) -> float:
    if estimate.variance is None:
        return float(estimate.replicates.std(ddof=1))
    if not estimate.variance >= 0:
        raise DataError(
            f"the variance of the estimate is {number_text(estimate.variance)}; by default it is"
            " the statistic's second value, so give index=1 if that is no variance"
        )
    return float(np.sqrt(estimate.variance))


def _normal(estimate: Estimate, tails: Floats) -> Limits:
    corrected = 2 * estimate.value - estimate.replicates.mean()
    return Limits(corrected + _standard_error(estimate) * ndtri(tails))


def _basic(estimate: Estimate, tails: Floats) -> Limits:
    ends, ranks = _quantiles(estimate.replicates, tails[:, ::-1])
    return Limits(2 * estimate.value - ends, ranks)


def _studentised(estimate: Estimate, tails: Floats) -> Limits:
    assert estimate.variances is not None
    standard_error = _standard_error(estimate)
    with np.errstate(all="ignore"):
        pivots = (estimate.replicates - estimate.value) / np.sqrt(estimate.variances)
    if not np.isfinite(pivots).any():
        raise DataError("no replicate has a positive variance, as a studentized interval needs")
    ends, ranks = _quantiles(pivots, tails[:, ::-1])
    return Limits(estimate.value - standard_error * ends, ranks)


def _percentile(estimate: Estimate, tails: Floats) -> Limits:
    return _quantiles(estimate.replicates, tails)


def bca_limits(estimate: Estimate, tails: Floats, influence: Floats) -> Limits:
    bias = ndtri(np.mean(estimate.replicates < estimate.value))
    if not np.isfinite(bias):
        raise DataError(
            "estimated adjustment 'w' is infinite: all the replicates are on one side of 't0'"
        )
    with np.errstate(all="ignore"):
        acceleration = np.sum(influence**3) / (6 * np.sum(influence**2) ** 1.5)
    if not np.isfinite(acceleration):
        raise DataError(
            "estimated adjustment 'a' is NA: the influence values are missing or all zero; use more"
            " resamples, or give 'L'"
        )
    shifted = bias + ndtri(tails)
    return _quantiles(estimate.replicates, ndtr(bias + shifted / (1 - acceleration * shifted)))


METHODS = {"norm": _normal, "basic": _basic, "stud": _studentised, "perc": _percentile}
