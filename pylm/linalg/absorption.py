"""Least squares on the dummies of factors that have very many levels, without the dummies.

The factor with most levels is eliminated exactly, since its cross-product is diagonal. That
leaves a system for the levels of the others, the Schur complement, for conjugate gradients.

References
----------
Abowd, J. M., Creecy, R. H. and Kramarz, F. (2002). Computing person and firm effects using linked
    longitudinal employer-employee data. Technical paper 2002-06, U.S. Census Bureau.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, combinations, pairwise, product
from typing import Any, NamedTuple

import numpy as np

from pylm.errors import FitError, LimitError
from pylm.floats import Floats
from pylm.linalg.blocks import Integers
from pylm.linalg.conjugate_gradients import System, conjugate_gradients, preconditioned
from pylm.linalg.products import matmul, runs
from pylm.linalg.triangle import RANK_TOLERANCE

# A table of two factors is dense if it has no more cells than this, or than twice the rows.
_SMALL_TABLE = 20_000
# Factors that are well linked need fewer steps than this, and nothing more is prepared for them.
_FIRST_STEPS = 15
# The Schur complement is formed only if it can have no more entries than this for each row.
_MOST_ENTRIES = 50
_MOST_DUMMY_CELLS = 50_000_000
# Totals by level are looked up at random, which is slow once they pass this many cells.
_CACHED_CELLS = 2**19


def _product(table: Any, right: Floats) -> Floats:
    return matmul(table, right) if isinstance(table, np.ndarray) else np.asarray(table @ right)


class Grouping(NamedTuple):
    """Each row's level of a factor, from 0, and the number of rows in each level."""

    codes: Integers
    counts: Integers

    @property
    def levels(self) -> int:
        return len(self.counts)

    def totals(self, values: Floats | None) -> Floats:
        """The sum of `values` in each level. None stands for ones."""
        if values is None:
            return self.counts.astype(float)
        totals = np.zeros(self.levels)
        np.add.at(totals, self.codes, values)
        return totals


class Crossing:
    """The cells of the table of two factors."""

    def __init__(self, rows: Grouping, columns: Grouping) -> None:
        self.shape = height, width = rows.levels, columns.levels
        self.cells = rows.codes * width
        self.cells += columns.codes
        self.is_dense = height * width <= max(_SMALL_TABLE, 2 * len(self.cells))
        if not self.is_dense:
            occupied, self.cells = np.unique(self.cells, return_inverse=True)
            self.starts = occupied.searchsorted(np.arange(height + 1) * width)
            self.columns = occupied % width

    def table(self, weights: Floats | None) -> Any:
        """The total weight in each cell, as a dense or a sparse array."""
        totals = np.zeros(self.shape[0] * self.shape[1] if self.is_dense else len(self.columns))
        np.add.at(totals, self.cells, 1.0 if weights is None else weights)
        if self.is_dense:
            return totals.reshape(self.shape)
        from scipy.sparse import csr_array

        return csr_array((totals, self.columns, self.starts), self.shape)


class Factors:
    """The factors to absorb, with what does not depend on the weights. `order` is by size."""

    def __init__(self, groupings: Sequence[Grouping], most_steps: int) -> None:
        self.order = sorted(range(len(groupings)), key=lambda k: -groupings[k].levels)
        self.groupings, self.most_steps = [groupings[k] for k in self.order], most_steps
        self.crossings = {
            (j, k): Crossing(self.groupings[j], self.groupings[k])
            for j, k in combinations(range(len(groupings)), 2)
        }
        self.are_weakly_linked = False


class Absorption:
    """The weighted regression on the dummies of `factors`."""

    def __init__(self, factors: Factors, weights: Floats | None = None) -> None:
        self.factors, self.weights = factors, weights
        self.totals = [grouping.totals(weights)[:, None] for grouping in factors.groupings]
        self.tables = {pair: each.table(weights) for pair, each in factors.crossings.items()}
        ends = accumulate((len(total) for total in self.totals[1:]), initial=0)
        #: Where each factor after the first has its levels in the Schur complement.
        self.spans = {k: slice(*span) for k, span in enumerate(pairwise(ends), 1)}

    def sweep(self, columns: Floats, tol: float) -> list[Floats]:
        """Replace each row of `columns` by its residuals, and return each factor's effects.

        The residuals' means within levels end up smaller than `tol` of the column's length.
        """
        if not self.totals:
            return []
        sums, squares = self._sums(columns)
        effects = self.solve(sums, tol**2 * squares)
        by_column = [np.ascontiguousarray(each.T) for each in effects]
        for some, rows in self._tiles(columns):
            for grouping, of_factor in zip(self.factors.groupings, by_column, strict=True):
                columns[some, rows] -= of_factor[some].take(grouping.codes[rows], axis=1)
        return effects

    def _tiles(self, columns: Floats) -> Iterator[tuple[slice, slice]]:
        """Runs of rows, in as many columns at a time as keep their levels' cells in the cache."""
        first = self.factors.groupings[0].codes[next(runs(columns.shape[1]))]
        at_once = max(_CACHED_CELLS // (int(np.ptp(first)) + 1), 1)
        return product(runs(len(columns), at_once), runs(columns.shape[1]))

    def _sums(self, columns: Floats) -> tuple[list[Floats], Floats]:
        """The weighted sums within the levels of each factor, and the sums of squares."""
        sums = [np.zeros((len(columns), len(total))) for total in self.totals]
        squares = np.zeros(len(columns))
        for some, rows in self._tiles(columns):
            run = columns[some, rows]
            weighted = run if self.weights is None else run * self.weights[rows]
            squares[some] += np.vecdot(weighted, run)
            for of_factor, grouping in zip(sums, self.factors.groupings, strict=True):
                for by_level, column in zip(of_factor[some], weighted, strict=True):
                    np.add.at(by_level, grouping.codes[rows], column)
        return [each.T for each in sums], squares

    def solve(self, sums: Sequence[Floats], negligible: Floats) -> list[Floats]:
        """Each factor's effects, given the weighted `sums` within its levels."""
        means = sums[0] / self.totals[0]
        if not self.spans:
            return [means]
        right = np.vstack([sums[k] - _product(self.tables[0, k].T, means) for k in self.spans])
        factors, others, is_solved = self.factors, None, False
        if not factors.are_weakly_linked:
            steps = min(_FIRST_STEPS, factors.most_steps)
            others, is_solved = conjugate_gradients(self._implicit, right, negligible, steps)
        if others is None or not is_solved:
            factors.are_weakly_linked = True
            steps = factors.most_steps
            others, is_solved = conjugate_gradients(self._formed, right, negligible, steps, others)
        if not is_solved:
            raise FitError(
                f"the fixed effects did not converge in {factors.most_steps:,} iterations, as their"
                " levels are very weakly linked; raise 'fixef_iter'"
            )
        means -= self._first_means(others)
        return [means, *(others[span] for span in self.spans.values())]

    def _first_means(self, others: Floats) -> Floats:
        """The mean of the other factors' effects within each level of the first."""
        total, *rest = (_product(self.tables[0, k], others[span]) for k, span in self.spans.items())
        for each in rest:
            total += each
        total /= self.totals[0]
        return np.asarray(total)

    def _times(self, others: Floats) -> Floats:
        """The Schur complement times `others`."""
        means, by_factor = self._first_means(others), {k: others[s] for k, s in self.spans.items()}
        sums = {
            k: self.totals[k] * by_factor[k] - _product(self.tables[0, k].T, means)
            for k in self.spans
        }
        for j, k in combinations(self.spans, 2):
            sums[j] += self.tables[j, k] @ by_factor[k]
            sums[k] += self.tables[j, k].T @ by_factor[j]
        return np.vstack(list(sums.values()))

    @property
    def _implicit(self) -> System:
        totals = np.vstack(self.totals[1:])
        return System(self._times, lambda residuals: residuals / totals)

    @cached_property
    def _formed(self) -> System:
        """The Schur complement as a sparse matrix, whose products are quicker, if it is small."""
        from scipy import sparse

        tables: dict[tuple[int, int], Any] = {
            pair: sparse.csr_array(table) for pair, table in self.tables.items()
        }
        links = sparse.hstack([tables[0, k] for k in self.spans], format="csr")
        entries = min(np.square(np.diff(links.indptr), dtype=float).sum(), links.shape[1] ** 2)
        if entries > _MOST_ENTRIES * len(self.factors.groupings[0].codes):
            return self._implicit
        tables |= {(k, j): table.T for (j, k), table in tables.items()}
        tables |= {(k, k): sparse.diags_array(self.totals[k][:, 0]) for k in self.spans}
        products = sparse.block_array([[tables[j, k] for k in self.spans] for j in self.spans])
        explained = links.T @ (sparse.diags_array(1 / self.totals[0][:, 0]) @ links)
        return preconditioned(sparse.csr_array(products - explained), products.diagonal())

    def leverages(self) -> Floats:
        """The hat values of the regression on the dummies alone."""
        if not self.totals:
            return np.zeros(1)
        first, *others = self.factors.groupings
        size, width = len(first.codes), sum(each.levels for each in others)
        if size * width > _MOST_DUMMY_CELLS:
            raise LimitError(
                f"hat values need the dummies of all the effects but the largest, which have"
                f" {size * width:,} cells; the limit is {_MOST_DUMMY_CELLS:,}"
            )
        weights = np.ones(size) if self.weights is None else self.weights
        dummies = np.zeros((width, size))
        for span, each in zip(self.spans.values(), others, strict=True):
            dummies[span.start + each.codes, np.arange(size)] = 1
        lengths = np.sqrt(dummies @ weights)
        Absorption(Factors([first], 1), self.weights).sweep(dummies, 0)
        dummies *= np.sqrt(weights) / lengths[:, None]
        _, sizes, basis = np.linalg.svd(dummies, full_matrices=False)
        rest = np.square(basis[sizes > RANK_TOLERANCE]).sum(axis=0)
        return np.asarray(weights / self.totals[0][first.codes, 0] + rest)


def linked_groups(first: Grouping, second: Grouping) -> tuple[Integers, Integers]:
    """A group for each level of two factors. Levels share one if a chain of rows joins them."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    size = first.levels + second.levels
    rows = np.ones(len(first.codes), bool), (first.codes, second.codes + first.levels)
    groups = connected_components(coo_array(rows, (size, size)).tocsr(), directed=False)[1]
    return groups[: first.levels], groups[first.levels :]
