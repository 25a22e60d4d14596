"""Functions that reduce whole columns to constants, which `predict` reuses.

The types of quantile are those of Hyndman and Fan (1996), "Sample quantiles in statistical
packages", The American Statistician 50, 361-365.
"""

import math
from functools import partial

import numpy as np

from pylm.errors import ArgumentError, DataError, warn
from pylm.floats import QUARTILES, Floats
from pylm.printing.numbers import format_c
from pylm.rlang.registry import summary
from pylm.rlang.values.coercion import as_logical, as_numbers, as_vector, concatenate, in_units_of
from pylm.rlang.values.kinds import Logical, Matrix, Named, Value, logical, take_rows
from pylm.rlang.values.moments import mean_of, total
from pylm.rlang.values.recycling import recycle
from pylm.rlang.values.subscripts import counted_from_one
from pylm.rlang.values.whole import Column, derived

# The two constants of the plotting position, for each continuous type of quantile.
_PLOTTING_POSITIONS = {4: (0, 1), 5: (0.5, 0.5), 6: (0, 0), 8: (1 / 3, 1 / 3), 9: (3 / 8, 3 / 8)}
_TOLERANCE = 4 * np.finfo(float).eps


def _result(x: Column, numbers: Floats | list[float], unknown: object = False) -> Value:
    """The numbers, as dates if `x` holds dates. If `unknown` is true, they are all NA."""
    values = np.full(len(numbers), np.nan) if unknown else np.asarray(numbers, np.float64)
    return in_units_of(x.example, values)


@summary("mean")
def mean(x: Column, /, trim: Value | None = None, na_rm: bool = False) -> Value:
    share = 0 if trim is None else _share_to_trim(trim)
    if share >= 0.5:
        return median(x, na_rm)
    centre, missing = x.mean()
    if share > 0 and not math.isnan(centre):
        numbers = np.sort(_numbers(x, na_rm=True))
        dropped = math.floor(len(numbers) * share)
        centre = float(mean_of(numbers[dropped : len(numbers) - dropped]))
    return _result(x, [centre], missing and not na_rm)


def _share_to_trim(trim: Value) -> float:
    # The TRUE in mean(x, TRUE) is meant for na.rm. As a share, it would give the median.
    if not isinstance(trim, np.ndarray) or len(trim) != 1 or np.isnan(trim[0]):
        raise ArgumentError("'trim' must be numeric of length one")
    return float(trim[0])


@summary("median")
def median(x: Column, /, na_rm: bool = False) -> Value:
    present, missing, _, _ = x.extent()
    return _result(x, x.quantiles(np.array([0.5]), present), missing and not na_rm)


@summary("sd")
def sd(x: Column, /, na_rm: bool = False) -> Floats:
    return np.sqrt(variance(x, na_rm))


def variance(x: Column, na_rm: bool) -> Floats:
    """The sample variance, with the divisor n - 1."""
    present, missing, _, squares = x.moments()
    known = present > 1 and (na_rm or not missing)
    return np.array([squares / (present - 1) if known else np.nan], np.float64)


@summary("sum")
def sum_(*columns: Column, na_rm: bool = False) -> Floats:
    sums = (column.sum() for column in columns)
    parts = (np.nan if missing and not na_rm else part for part, missing in sums)
    return np.array([sum(parts)], np.float64)


@summary("prod")
def prod(*columns: Column, na_rm: bool = False) -> Floats:
    def of_part(part: Value) -> np.longdouble:
        return np.prod(_numbers(Column(part), na_rm), dtype=np.longdouble)

    parts = (part for column in columns for part in column.gather(of_part))
    return np.array([math.prod(parts)], np.float64)


@summary("range")
def range_(*columns: Column, na_rm: bool = False) -> Value:
    if not columns:
        raise DataError("no arguments")
    extents = [column.extent() for column in columns]
    unknown = not na_rm and any(extent.missing for extent in extents)
    if not unknown and not any(extent.present for extent in extents):
        warn("no non-missing arguments to min or max; returning Inf or -Inf")
    ends = [_result(x, [each.low, each.high]) for x, each in zip(columns, extents, strict=True)]
    # Joining puts dates and durations into one unit.
    joined = concatenate(ends)
    lows, highs = as_numbers(joined).reshape(-1, 2).T
    return _result(Column(joined), [lows.min(), highs.max()], unknown)


@summary("min")
def min_(*columns: Column, na_rm: bool = False) -> Value:
    return take_rows(range_(*columns, na_rm=na_rm), slice(1))


@summary("max")
def max_(*columns: Column, na_rm: bool = False) -> Value:
    return take_rows(range_(*columns, na_rm=na_rm), slice(1, 2))


@summary("quantile")
def quantile(
    x: Column,
    /,
    probs: Floats = QUARTILES,
    na_rm: bool = False,
    names: bool = True,
    type: int = 7,
) -> Value | Named:
    present, missing, _, _ = x.extent()
    if missing and not na_rm:
        raise DataError("missing values and NaN's not allowed if 'na.rm' is FALSE")
    if np.any((probs < -25 * _TOLERANCE) | (probs > 1 + 25 * _TOLERANCE)):
        raise DataError("'probs' outside [0,1]")
    probabilities = np.clip(probs, 0, 1)
    if type == 7:
        found = x.quantiles(probabilities, present)
    else:
        found = x.interpolate(_quantile_ranks(probabilities, present, type), present)
    percents = (100 * probabilities).tolist()
    labels = ("" if math.isnan(p) else f"{format_c(p, 7, width=1)}%" for p in percents)
    return Named(_result(x, found), tuple(labels)) if names else _result(x, found)


def _quantile_ranks(probabilities: Floats, count: int, kind: int) -> Floats:
    """The rank of each quantile among `count` values; a fraction means interpolation."""
    if kind in _PLOTTING_POSITIONS:
        a, b = _PLOTTING_POSITIONS[kind]
        ranks = a + probabilities * (count + 1 - a - b)
        return np.where(np.abs(ranks - np.rint(ranks)) < _TOLERANCE, np.rint(ranks), ranks)
    if kind not in (1, 2, 3):
        raise DataError("'type' must be a whole number from 1 to 9")
    position = count * probabilities - (0.5 if kind == 3 else 0)
    below = np.floor(position * (1 + _TOLERANCE))
    at_jump = below % 2 if kind == 3 else (kind - 1) / 2
    return np.asarray(below + np.where(position > below, 1, at_jump))


@summary("IQR")
def iqr(x: Column, /, na_rm: bool = False, type: int = 7) -> Floats:
    quartiles = quantile(x, np.array([0.25, 0.75]), na_rm, names=False, type=type)
    assert not isinstance(quartiles, Named)
    return np.diff(as_numbers(quartiles))


@summary("mad")
def mad(
    x: Column, /, center: Floats | None = None, constant: float = 1.4826, na_rm: bool = False
) -> Floats:
    centre = as_numbers(median(x, na_rm)) if center is None else center

    def distances(part: Value, centres: Floats) -> Floats:
        numbers, centres = recycle(_numbers(Column(part), na_rm), centres)
        return np.abs(numbers - centres)

    return constant * as_numbers(median(derived(distances, x, Column(centre))))


@summary("weighted.mean")
def weighted_mean(x: Column, w: Column | None = None, /, na_rm: bool = False) -> Value:
    if w is None:
        return mean(x, na_rm=na_rm)

    def sums(*pair: Value) -> Floats:
        numbers, weights = (as_numbers(as_vector(part)) for part in pair)
        if len(numbers) != len(weights):
            raise DataError("'x' and 'w' must have the same length")
        kept = (weights != 0) & ~(np.isnan(numbers) & na_rm)
        return np.array([total((numbers * weights)[kept]), total(weights[kept])], np.float64)

    weighted, weight = np.sum(derived(sums, x, w).gather(as_numbers), axis=0)
    return _result(x, [weighted / weight])


@summary("length")
def length(x: Column, /) -> Floats:
    return np.array([sum(x.gather(lambda part: len(as_vector(part))))], np.float64)


@summary("nrow", "NROW")
def nrow(x: Column, /) -> Floats:
    return np.array([sum(x.gather(len))], np.float64)


@summary("ncol", "NCOL")
def ncol(x: Column, /) -> Floats:
    return np.array([x.example.values.shape[1] if isinstance(x.example, Matrix) else 1.0], float)


def _any_or_all(decisive: bool, *columns: Column, na_rm: bool = False) -> Logical:
    """One `decisive` value decides the result: TRUE for ``any``, and FALSE for ``all``."""

    def scan(part: Value) -> tuple[bool, bool]:
        truth = as_numbers(as_logical(as_vector(part)))
        return bool(np.any(truth == decisive)), bool(np.isnan(truth).any())

    seen = [found for column in columns for found in column.gather(scan)]
    decided, missing = np.any([(False, False), *seen], axis=0)
    return logical(np.array([decided == decisive]), np.array([missing and not (decided or na_rm)]))


summary("any")(partial(_any_or_all, True))
summary("all")(partial(_any_or_all, False))


@summary("which.min")
def which_min(x: Column, /) -> Floats:
    return counted_from_one(np.flatnonzero(_numbers(x, na_rm=False) == x.extent().low)[:1])


@summary("which.max")
def which_max(x: Column, /) -> Floats:
    return counted_from_one(np.flatnonzero(_numbers(x, na_rm=False) == x.extent().high)[:1])


def _numbers(x: Column, na_rm: bool) -> Floats:
    """All the numbers of a column, in memory."""
    numbers = as_numbers(as_vector(x.collect()))
    return numbers[~np.isnan(numbers)] if na_rm else numbers
