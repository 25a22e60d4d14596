"""Exact order statistics of numbers that lie in many partitions, in bounded memory.

A sample suggests two values that bracket a rank. One pass counts the numbers below the bracket
and fetches those within it. If they are too many, they are thinned into the next, finer sample.

References
----------
Floyd, R. W. and Rivest, R. L. (1975). Expected time bounds for selection. Communications of the ACM
    18, 165-172.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

from pylm.errors import DataError
from pylm.floats import Floats
from pylm.rlang.values.coercion import as_numbers, drop_unused_levels, join_rows
from pylm.rlang.values.kinds import Codes, Factor, Value, take_rows
from pylm.rlang.values.whole import Column

T = TypeVar("T")

MOST_FETCHED = 2**21
FIRST_SAMPLE = 2**17
# A bracket extends this many standard errors to each side, so it seldom misses.
_STANDARD_ERRORS = 3.5


class Sample(NamedTuple):
    """Every `stride`-th row of some columns. The stride is a power of two."""

    columns: Sequence[Value]
    stride: int = 1

    def thinned(self, most: int, stride: int = 1) -> Sample:
        """At most `most` of the rows, no closer together than `stride`."""
        rows = len(self.columns[0])
        step = max(stride // self.stride, stride_for(rows, most))
        kept = np.arange(0, rows, step)
        return Sample([picked(column, kept) for column in self.columns], self.stride * step)

    def merge(self, other: Sample, most: int) -> Sample:
        stride = max(self.stride, other.stride)
        pairs = zip(*(part.thinned(most, stride).columns for part in (self, other)), strict=True)
        return Sample([join_rows(pair) for pair in pairs], stride).thinned(most)


def stride_for(rows: int, most: int) -> int:
    """The least power of two that thins this number of `rows` to `most`."""
    return 1 << (max(rows - 1, 0) // most).bit_length()


def picked(column: Value, rows: Codes) -> Value:
    few = take_rows(column, rows)
    return drop_unused_levels(few) if isinstance(few, Factor) else few


class Pass(Protocol):
    """Reads all the numbers once: it summarises each partition, and merges the summaries."""

    def __call__(self, summarise: Callable[[Floats], T], merge: Callable[[T, T], T], /) -> T: ...


class _Bracket(NamedTuple):
    low: float = -math.inf
    high: float = math.inf


class _Counted(NamedTuple):
    """The counts below and up to each end of a bracket, and the numbers strictly within it."""

    counts: Codes
    within: Sample


class _Search(NamedTuple):
    """The number sought is among the `size` within `bounds`; `below` others are smaller."""

    bounds: _Bracket
    below: int
    size: int
    sample: Floats

    def bracket(self, rank: int) -> _Bracket:
        count = len(self.sample)
        if not count or self.size <= FIRST_SAMPLE:
            return self.bounds
        share = (rank - self.below) / self.size
        half_width = _STANDARD_ERRORS * math.sqrt(count * share * (1 - share)) + 2
        low, high = round(share * count - half_width), round(share * count + half_width)
        return _Bracket(
            self.sample[low] if low >= 0 else self.bounds.low,
            self.sample[high] if high < count else self.bounds.high,
        )


def _narrow_each(run: Pass, searches: Mapping[int, _Search]) -> dict[int, _Search | float]:
    """Make one pass. For each rank, it gives the number itself or a search with narrower bounds."""
    brackets = sorted({search.bracket(rank) for rank, search in searches.items()})
    counted = run(partial(_count_each, brackets), partial(_merge_each, brackets))
    within = [np.sort(as_numbers(each.within.columns[0])) for each in counted]
    outcomes = {}
    for rank, search in searches.items():
        k = brackets.index(search.bracket(rank))
        outcomes[rank] = _narrowed(search, rank, brackets[k], counted[k].counts, within[k])
    return outcomes


def order_statistics(
    run: Pass, ranks: Sequence[int], sample: Floats | None = None, size: int = 0
) -> Floats:
    """The numbers at the `ranks`, from 0, among those that are not NaN.

    A `sample` of them, with their whole number `size`, saves a pass.
    """
    first = _Search(_Bracket(), 0, size, np.empty(0) if sample is None else np.sort(sample))
    found: dict[int, _Search | float] = dict.fromkeys(ranks, first)
    while unfinished := {rank: each for rank, each in found.items() if isinstance(each, _Search)}:
        found |= _narrow_each(run, unfinished)
    return np.array([found[rank] for rank in ranks])


def quantiles_in_one_pass(
    run: Pass, probabilities: Floats, sample: Floats, size: int
) -> Floats | None:
    """R's default quantiles of `size` numbers, or None if one pass does not find them all."""
    places = (size - 1) * probabilities
    ranks = np.unique([np.floor(places), np.ceil(places)]).astype(int)
    first = _Search(_Bracket(), 0, size, np.sort(sample))
    outcomes = list(_narrow_each(run, dict.fromkeys(ranks.tolist(), first)).values())
    if any(isinstance(each, _Search) for each in outcomes):
        return None
    found = Column(np.array(outcomes))
    fraction, whole = np.modf(places)
    return found.interpolate(fraction + 1 + ranks.searchsorted(whole).astype(float), len(ranks))


def _narrowed(
    search: _Search, rank: int, bracket: _Bracket, counts: Codes, within: Floats
) -> _Search | float:
    below_low, to_low, below_high, to_high = counts.tolist()
    if rank < below_low or rank >= to_high:
        if rank >= to_high and bracket.high == math.inf:
            raise DataError("the Dask frame has fewer rows than it had in an earlier pass")
        # The bracket missed, so the next pass takes a fresh sample from the side that is left.
        low, high = _Bracket() if bracket == search.bounds else search.bounds
        side = _Bracket(low, bracket.low) if rank < below_low else _Bracket(bracket.high, high)
        return _Search(side, 0, 0, np.empty(0))
    if rank < to_low:
        return bracket.low
    if rank >= below_high:
        return bracket.high
    if len(within) == below_high - to_low:
        return float(within[rank - to_low])
    return _Search(bracket, to_low, below_high - to_low, within)


def _most_kept(bracket: _Bracket) -> int:
    return FIRST_SAMPLE if bracket == _Bracket() else MOST_FETCHED


def _count_each(brackets: Sequence[_Bracket], numbers: Floats) -> list[_Counted]:
    counted = []
    for low, high in brackets:
        sides: list[Any] = [numbers < low, numbers <= low, numbers < high, numbers <= high]
        within = Sample([numbers[sides[2] > sides[1]]]).thinned(_most_kept(_Bracket(low, high)))
        counted.append(_Counted(np.array([np.count_nonzero(side) for side in sides]), within))
    return counted


def _merge_each(
    brackets: Sequence[_Bracket], first: list[_Counted], second: list[_Counted]
) -> list[_Counted]:
    return [
        _Counted(a.counts + b.counts, a.within.merge(b.within, _most_kept(bracket)))
        for bracket, a, b in zip(brackets, first, second, strict=True)
    ]
