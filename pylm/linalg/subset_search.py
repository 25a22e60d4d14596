"""Searches for the subsets of columns that leave the least residual sum of squares.

All work on the triangular factor of [X y], so they take no longer for more rows.

References
----------
Miller, A. J. (2002). Subset Selection in Regression, 2nd edition, chapter 3. Chapman and Hall.
"""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from pylm.floats import Floats
from pylm.linalg.triangle import column_norms, reveal_rank, upper_triangle

Subset = tuple[int, ...]

#: Sums of squares that differ by less than this share are tied, and the first to be found wins.
TIE = 1e-10


class BestSubsets:
    """The `count` best subsets that have been offered, of each size up to `largest`."""

    def __init__(self, count: int, largest: int) -> None:
        self.count, self.largest = count, largest
        self.by_size: list[dict[Subset, float]] = [{} for _ in range(largest + 1)]
        #: For each size, the sum of squares that a subset must beat.
        self.to_beat = np.full(largest + 1, np.inf)

    def offer(self, columns: Iterable[int], squares: float) -> None:
        subset = tuple(sorted(map(int, columns)))
        if len(subset) > self.largest or not squares < self.to_beat[len(subset)]:
            return
        kept = self.by_size[len(subset)]
        kept.setdefault(subset, float(squares))
        if len(kept) > self.count:
            del kept[max(kept, key=kept.__getitem__)]
        if len(kept) == self.count:
            self.to_beat[len(subset)] = max(kept.values()) * (1 - TIE)

    def ranked(self) -> list[Subset]:
        """The smallest subsets first, and within a size the best first."""
        return [subset for kept in self.by_size for subset in sorted(kept, key=kept.__getitem__)]


class Ordering:
    """The columns in some `order`, with the square triangle `upper` of those columns and y.

    A column adds nothing to others if they leave no more of it than its entry in `negligible`.
    At first such columns come last, after the `rank` others. Every column is scaled to length 1,
    so that no square overflows; sums of squares are then shares of y's.
    """

    def __init__(self, columns_and_y: Floats, negligible: Floats) -> None:
        width = len(negligible)
        self.upper = np.zeros((max(width + 1, len(columns_and_y)), width + 1))
        lengths = column_norms(columns_and_y)
        lengths[lengths == 0] = 1
        self.upper[: len(columns_and_y)] = columns_and_y / lengths
        self.order, self.negligible = np.arange(width), np.minimum(negligible / lengths[:-1], 2)
        kept = reveal_rank(upper_triangle(self.upper.copy()), self.negligible).kept
        self.rank = len(kept)
        self.arrange([*kept, *np.delete(self.order, kept)])

    def arrange(self, places: Iterable[int]) -> None:
        """Put the columns that are now at `places` in that order."""
        places = list(places)
        self.order = self.order[places]
        self.upper = upper_triangle(self.upper[:, [*places, -1]])

    def move(self, source: int, target: int) -> None:
        if source != target:
            places = list(range(len(self.order)))
            places.insert(target, places.pop(source))
            self.arrange(places)

    def offer_leading(self, best: BestSubsets, sizes: Iterable[int]) -> None:
        """Offer the first columns, for each of these numbers of them."""
        is_needed = np.abs(self.upper.diagonal()[:-1]) > self.negligible[self.order]
        squares = np.cumsum(np.square(self.upper[::-1, -1]))[::-1]
        for size in sizes:
            if is_needed[:size].all():
                best.offer(self.order[:size], squares[size])

    def additions(self, size: int) -> Floats:
        """The sum of squares of the first `size` columns with each of the others in turn."""
        return with_each_added(self.upper[size:, size:], self.negligible[self.order[size:]])

    def offer_additions(self, best: BestSubsets, size: int, squares: Floats) -> None:
        for place in np.argsort(squares, kind="stable")[: best.count]:
            best.offer([*self.order[:size], self.order[size + place]], squares[place])

    def least_useful(self, size: int) -> int:
        """The place of the one of the first `size` columns that can best be spared."""
        inverse = np.asarray(np.linalg.inv(self.upper[:size, :size]), np.float64)
        return int(np.argmin(np.abs(inverse @ self.upper[:size, -1]) / column_norms(inverse.T)))


def with_each_added(matrix: Floats, negligible: Floats) -> Floats:
    """The sum of squares that each column of [X y] alone leaves of y. A third axis is a stack."""
    x, y = matrix[:, :-1], matrix[:, -1:]
    squares = np.square(x).sum(axis=0)
    slopes = (x * y).sum(axis=0) / np.where(squares > 0, squares, 1)
    return np.where(squares > negligible**2, np.square(y - slopes * x).sum(axis=0), np.inf)


def _first_least(squares: Floats) -> int:
    return int(np.argmax(squares <= squares.min() * (1 + TIE)))


def forward(columns: Ordering, best: BestSubsets) -> None:
    for size in range(best.largest):
        squares = columns.additions(size)
        columns.offer_additions(best, size, squares)
        columns.move(size + _first_least(squares), size)


def backward(columns: Ordering, best: BestSubsets, nested: bool) -> None:
    """Unless `nested`, the leading columns of each model on the way are candidates too."""
    for size in range(columns.rank, 0, -1):
        columns.offer_leading(best, [size] if nested else range(1, size + 1))
        columns.move(columns.least_useful(size), size - 1)


def sequential_replacement(columns: Ordering, best: BestSubsets) -> None:
    """Add the next column, then exchange one column for another while any exchange helps.

    As in leaps, the exchange that is made is the one whose new column explains most.
    """
    for size in range(1, best.largest + 1):
        seen = set()  # In a perfect fit, rounding error could lead round in a circle.
        while exchanges := _helpful_exchanges(columns, best, size):
            if (subset := frozenset(columns.order[:size])) in seen:
                break
            seen.add(subset)
            _, leaving, joining = max(exchanges)
            columns.move(columns.order.tolist().index(leaving), size - 1)
            columns.move(columns.order.tolist().index(joining), 0)
        # leaps omits this, and so reports the design's first columns where no exchange helped.
        best.offer(columns.order[:size], columns.additions(size - 1)[0])


def _helpful_exchanges(
    columns: Ordering, best: BestSubsets, size: int
) -> list[tuple[float, int, int]]:
    """For each column that has a better substitute: what that explains, the column, and that."""
    found = []
    for _ in range(size):
        columns.move(0, size - 1)
        squares = columns.additions(size - 1)
        if place := _first_least(squares):
            columns.offer_additions(best, size - 1, squares)
            explained = np.square(columns.upper[size - 1 :, -1]).sum() - squares[place]
            found.append((explained, columns.order[size - 1], columns.order[size - 1 + place]))
    return found
