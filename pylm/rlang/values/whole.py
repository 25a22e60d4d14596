"""All rows of a variable, as a function that learns from them sees them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from pylm.floats import Floats
from pylm.rlang.values.coercion import as_numbers, as_vector, join_rows
from pylm.rlang.values.kinds import Value
from pylm.rlang.values.moments import deviations, mean_of, sum_of_products, total

T = TypeVar("T")


class Moments(NamedTuple):
    """Counts, and the mean and centred sum of squares of the numbers that are not NA."""

    present: int
    missing: int
    mean: float
    squares: np.longdouble


class Extent(NamedTuple):
    """Counts, and the range of the numbers that are not NA: Inf to -Inf if there are none."""

    present: int
    missing: int
    low: float
    high: float


class Column:
    """A variable that may lie in many partitions, and so is read only through these methods.

    `example` is some of its rows, which tell its kind. In memory there is one partition. A
    subclass for many overrides `gather`, `order_statistics`, `collect` and `derive`. The
    statistics skip NA, and take a matrix's cells as one vector.
    """

    def __init__(self, example: Value) -> None:
        self.example = example

    def gather(self, summarise: Callable[[Value], T]) -> list[T]:
        """One pass over the rows: a small summary of each partition, some of which may be empty."""
        return [summarise(self.example)]

    def order_statistics(self, ranks: Sequence[int]) -> Floats:
        """The values at the given ranks, counted from 0, among those that are not NA."""
        return np.partition(as_numbers(as_vector(self.example)), ranks)[list(ranks)]

    def collect(self) -> Value:
        """Every row at once, for what cannot be put together from summaries."""
        return join_rows(self.gather(lambda part: part))

    def derive(self, compute: Callable[..., Value], columns: Sequence[Column]) -> Column:
        """The column that `compute` makes of the `columns`, of which this is one."""
        return Column(compute(*(column.collect() for column in columns)))

    def sum(self) -> tuple[float, int]:
        """The sum, and how many values are NA."""
        parts = self._gather_present(total)
        return float(sum(part[2] for part in parts)), sum(part[1] for part in parts)

    def mean(self) -> tuple[float, int]:
        """The mean, and how many values are NA."""
        parts = self._gather_present(mean_of)
        return float(_pooled_mean(parts)), sum(part[1] for part in parts)

    def moments(self) -> Moments:
        parts = self._gather_present(_mean_and_squares)
        mean = _pooled_mean([(count, missing, found[0]) for count, missing, found in parts])
        squares = (own + count * (centre - mean) ** 2 for count, _, (centre, own) in parts if count)
        present, missing = (sum(part[0] for part in parts), sum(part[1] for part in parts))
        return Moments(present, missing, float(mean), sum(squares, np.longdouble(0)))

    def extent(self) -> Extent:
        parts = self._gather_present(lambda x: (x.min(initial=np.inf), x.max(initial=-np.inf)))
        counts, missing, ends = zip(*parts, strict=True)
        lows, highs = zip(*ends, strict=True)
        return Extent(sum(counts), sum(missing), float(min(lows)), float(max(highs)))

    def quantiles(self, probabilities: Floats, present: int | None = None) -> Floats:
        """R's default quantiles (type 7). Giving the count of values `present` saves a pass."""
        present = self.extent().present if present is None else present
        return self.interpolate(1 + (present - 1) * probabilities, present)

    def interpolate(self, positions: Floats, present: int) -> Floats:
        """The values at fractional ranks, counted from 1."""
        if not present or not len(positions):
            return np.full(len(positions), np.nan)
        positions = np.minimum(np.maximum(positions, 1), present)
        # Any rank will do for a position that is NaN, and `fmax` gives it the first.
        ranks = np.fmax([np.floor(positions), np.ceil(positions)], 1).astype(int) - 1
        below, above = self.order_statistics(ranks.ravel().tolist()).reshape(2, -1)
        share = positions - np.floor(positions)
        with np.errstate(invalid="ignore"):
            between = (1 - share) * below + share * above
        return np.where((below == above) & ~np.isnan(share), below, between)

    def _gather_present(self, summarise: Callable[[Floats], T]) -> list[tuple[int, int, T]]:
        def of_part(part: Value) -> tuple[int, int, T]:
            numbers = as_numbers(as_vector(part))
            absent = np.isnan(numbers)
            missing = int(np.count_nonzero(absent))
            present = numbers[~absent] if missing else numbers
            return len(present), missing, summarise(present)

        return self.gather(of_part)


def derived(compute: Callable[..., Value], *columns: Column) -> Column:
    """The column that `compute` makes of each partition of some others, side by side."""
    return max(columns, key=lambda column: type(column) is not Column).derive(compute, columns)


def _mean_and_squares(numbers: Floats) -> tuple[np.longdouble, np.longdouble]:
    centre = mean_of(numbers)
    centred = deviations(numbers, centre)
    return centre, sum_of_products(centred, centred)


def _pooled_mean(parts: Sequence[tuple[int, int, np.longdouble]]) -> np.longdouble:
    present = sum(count for count, _, _ in parts)
    shares = [mean * (np.longdouble(count) / present) for count, _, mean in parts if count]
    return sum(shares[1:], shares[0]) if shares else np.longdouble(np.nan)
