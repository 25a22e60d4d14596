"""The values of the absorbed effects, and their part in a prediction."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from pylm.design.frames import ModelFrame
from pylm.design.groupings import first_rows, numbered
from pylm.errors import message
from pylm.floats import Floats
from pylm.linalg.absorption import Absorption, Factors, Grouping, linked_groups
from pylm.linalg.blocks import Integers
from pylm.models.fixest.fixef import FixedEffects
from pylm.models.fixest.within import FINE, FINEST
from pylm.printing.labels import named_vector
from pylm.rlang.values.coercion import as_factor, as_numbers, read_number, respelled
from pylm.rlang.values.collation import sort_text
from pylm.rlang.values.kinds import Factor, Text, Value, take_rows

# Arbitrary effects of about 1 add up to less than this wherever the fitted rows determine the sum.
_DETERMINED = 1e-7


class SolvedEffects:
    """The effect of each level, found from `total`, the sum of the effects in each fitted row.

    `labels` are those of the variables that each effect combines.
    """

    def __init__(
        self,
        frame: ModelFrame,
        groupings: Mapping[str, Grouping],
        labels: Mapping[str, Sequence[str]],
        factors: Factors,
        total: Floats,
    ) -> None:
        self.frame, self.labels, self.groupings, self.factors = frame, labels, groupings, factors
        self.first_rows = {name: first_rows(each) for name, each in groupings.items()}
        self.values, names = self._solved(total), list(groupings)
        self.references = dict.fromkeys(names, 0)
        # Each effect passes constants to earlier ones, so the last goes first.
        for k in range(len(names) - 1, 0, -1):
            self.references[names[k]] = self._set_references(names[k], names[:k])

    def _solved(self, total: Floats) -> dict[str, Floats]:
        """Some effects that add up to `total` in each fitted row."""
        solved = _effects_that_sum_to(total, self.factors)
        return dict(zip(self.groupings, solved, strict=True))

    @cached_property
    def links(self) -> dict[tuple[str, str], tuple[Integers, Integers]]:
        """For each pair of effects, the `linked_groups` of their levels."""
        pairs = combinations(self.groupings, 2)
        return {(a, b): linked_groups(self.groupings[a], self.groupings[b]) for a, b in pairs}

    def _set_references(self, name: str, earlier: Sequence[str]) -> int:
        """Make as many levels zero as the `earlier` effects can make up for, and count them.

        A constant can move to another effect within each group of levels that the two link. Only
        the two earlier effects with the most such groups are tried.
        """
        partners = sorted(earlier, key=lambda other: -self.links[other, name][1].max())[:2]
        groups = [self.links[other, name][1] for other in partners]
        references = _spanning_levels(groups[0], groups[-1], self.first_rows[name])
        factors = Factors([numbered(each[references]) for each in groups], self.factors.most_steps)
        shifts = _effects_that_sum_to(self.values[name][references], factors)
        for other, shift in zip(partners, shifts, strict=True):
            of_other, of_this = self.links[other, name]
            self.values[name] -= shift[of_this]
            self.values[other] += shift[of_other]
        self.values[name][references] = 0
        return len(references)

    @cached_property
    def _cancelling(self) -> dict[str, Floats]:
        """Arbitrary effects that add up to zero in each fitted row, so no data can tell them."""
        random = np.random.default_rng(0)
        drawn = {name: random.normal(size=each.levels) for name, each in self.groupings.items()}
        solved = self._solved(_sums(drawn, {k: each.codes for k, each in self.groupings.items()}))
        return {name: drawn[name] - solved[name] for name in drawn}

    @property
    def has_an_average(self) -> bool:
        """Whether the fitted rows determine the sum of each effect's mean over its levels."""
        return bool(abs(sum(each.mean() for each in self._cancelling.values())) < _DETERMINED)

    def _level_values(self, name: str) -> list[Value]:
        return [take_rows(self.frame.value(k), self.first_rows[name]) for k in self.labels[name]]

    def report(self, notes: bool, by_name: bool, exponential: bool) -> FixedEffects:
        effects = FixedEffects()
        effects.references, effects.exponential = dict(self.references), exponential
        for name, values in self.values.items():
            texts = [
                "_".join(row) for row in zip(*map(_texts, self._level_values(name)), strict=True)
            ]
            order = _by_name(texts) if by_name else np.argsort(self.first_rows[name])
            effects[name] = named_vector(values[order], pd.Index(texts, dtype=object)[order])
        if notes and any(of_first.any() for of_first, _ in self.links.values()):
            message(
                "NOTE: The fixed-effects are not regular, they cannot be straightforwardly"
                " interpreted."
            )
        return effects

    def on_new_rows(self, frame: ModelFrame) -> Floats:
        """The sum of the effects. It is NaN for a level, or a combination, that was not fitted."""
        codes = {name: self._codes(name, frame) for name in self.values}
        total = _sums(self.values, codes)
        # Levels that no chain of rows links have no common baseline.
        for (a, b), (of_a, of_b) in self.links.items():
            total[of_a[codes[a]] != of_b[codes[b]]] = np.nan
        if len(codes) > 2:  # Each pair may be linked, and the sum still be undetermined.
            total[abs(_sums(self._cancelling, codes)) > _DETERMINED] = np.nan
        return total

    def _codes(self, name: str, frame: ModelFrame) -> Integers:
        pairs = zip(self._level_values(name), map(frame.value, self.labels[name]), strict=True)
        fitted, new = zip(*(_comparable(*pair) for pair in pairs), strict=True)
        levels, rows = pd.MultiIndex.from_arrays(fitted), pd.MultiIndex.from_arrays(new)
        return np.asarray(levels.get_indexer(rows))


def _effects_that_sum_to(total: Floats, factors: Factors) -> list[Floats]:
    """The effects of each factor, in the order in which the factors were given."""
    absorption, left = Absorption(factors), (total - (mean := total.mean()))[None]
    sweeps = zip(absorption.sweep(left, FINE), absorption.sweep(left, FINEST), strict=True)
    by_size = [rough[:, 0] + correction[:, 0] for rough, correction in sweeps]
    by_size[0] += mean
    return [by_size[k] for k in np.argsort(factors.order)]


def _sums(effects: Mapping[str, Floats], codes: Mapping[str, Integers]) -> Floats:
    """The sum of the effects in each row. A code of -1 gives NaN."""
    return np.asarray(sum(np.append(each, np.nan)[codes[name]] for name, each in effects.items()))


def _spanning_levels(first: Integers, second: Integers, first_rows: Integers) -> Integers:
    """A spanning forest of the levels, each of which joins a `first` group to a `second` one.

    Levels with earlier rows are preferred (Kruskal 1956).
    """
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import minimum_spanning_tree

    order, start = first_rows.argsort(), first.max() + 1
    size = start + second.max() + 1
    ends = first[order].astype(np.intp), second[order] + start
    ranks = np.unique(ends[0] * size + ends[1], return_index=True)[1]
    # Older SciPy spans only graphs with 32-bit indices.
    edges = ends[0][ranks].astype(np.int32), ends[1][ranks].astype(np.int32)
    graph = csr_array((ranks + 1, edges), (size, size))
    return np.asarray(order[minimum_spanning_tree(graph).data.astype(np.intp) - 1])


def _texts(value: Value) -> list[str]:
    if isinstance(value, np.ndarray) and (value == value.round()).all():
        return [f"{number:.0f}" for number in value.tolist()]
    factor = as_factor(value)
    return [factor.levels[code] for code in factor.codes.tolist()]


def _by_name(texts: Sequence[str]) -> Integers:
    if not np.isnan(numbers := np.array([read_number(text) for text in texts])).any():
        return numbers.argsort(kind="stable")
    rank = {text: k for k, text in enumerate(sort_text(set(texts)))}
    return np.argsort([rank[text] for text in texts], kind="stable")


def _comparable(fitted: Value, new: Value) -> tuple[Any, Any]:
    """Two arrays that are equal where the values are. Factors are compared by their labels."""
    if not isinstance(fitted, Factor | Text):
        return as_numbers(fitted), as_numbers(new)
    fitted, new = as_factor(fitted), as_factor(new)
    place = {level: k for k, level in enumerate(fitted.levels)}
    places = np.array([place.get(respelled(level, place), -1) for level in new.levels], int)
    return fitted.codes, places[new.codes]
