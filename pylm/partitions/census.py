"""The census of a partitioned model frame: its counts, its levels and a sample of its rows."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import NamedTuple

import numpy as np

from pylm.design.frames import ModelFrame
from pylm.design.limits import MOST_COLUMNS
from pylm.partitions.order_statistics import Sample, picked, stride_for
from pylm.rlang.values.kinds import Factor, Matrix, Text, Value, take_rows

_SAMPLE_CELLS, _FEWEST_SAMPLED = 2**19, 256


class Census(NamedTuple):
    """What a fit must know of all the rows before it can check them and lay out its design.

    `levels` has the levels that occur in each factor, and `infinite` names the variables that hold
    Inf. `sample` has a column for each of the frame's `labels_in_use`.
    """

    size: int
    omitted: int
    observations: int
    weight_range: tuple[float, float]
    infinite: tuple[str, ...]
    levels: Mapping[str, tuple[str, ...]]
    sample: Sample

    @classmethod
    def of(cls, part: ModelFrame, partitions: int = 1) -> Census:
        values = {label: part.variables[label].value for label in part.labels_in_use}
        factors = {k: part.occurring(k) for k, v in values.items() if isinstance(v, Factor | Text)}
        # Twice the partition's share, so that thinning by halves still fills the whole sample.
        most = max(2 * _most_sampled(values.values()) // partitions, _FEWEST_SAMPLED)
        stride = stride_for(part.size, most)
        kept = np.arange(0, part.size, stride)
        positions = kept if part.positions is None else part.positions[kept]
        sampled = [
            picked(factors[label], kept) if label in factors else take_rows(value, positions)
            for label, value in values.items()
        ]
        return cls(
            part.size,
            part.omitted,
            part.observations,
            part.weight_range,
            tuple(part.infinite),
            {label: _union(factor.levels) for label, factor in factors.items()},
            Sample(sampled, stride),
        )

    def merge(self, other: Census) -> Census:
        lows, highs = zip(self.weight_range, other.weight_range, strict=True)
        return Census(
            self.size + other.size,
            self.omitted + other.omitted,
            self.observations + other.observations,
            (min(lows), max(highs)),
            _union(self.infinite + other.infinite),
            {label: _union(seen + other.levels[label]) for label, seen in self.levels.items()},
            self.sample.merge(other.sample, _most_sampled(self.sample.columns)),
        )

    def covers(self, other: Census) -> bool:
        """Whether `other` has no negative weight, and no level or infinity that this lacks."""
        return (
            other.weight_range[0] >= 0
            and set(other.infinite) <= set(self.infinite)
            and all(set(other.levels[label]) <= set(seen) for label, seen in self.levels.items())
        )


def _union(labels: tuple[str, ...]) -> tuple[str, ...]:
    """The distinct labels, up to one more than a design may have, which is enough to refuse it."""
    return tuple(islice(dict.fromkeys(labels), MOST_COLUMNS + 1))


def _most_sampled(columns: Iterable[Value]) -> int:
    width = sum(value.values.shape[1] if isinstance(value, Matrix) else 1 for value in columns)
    return max(_SAMPLE_CELLS // width, _FEWEST_SAMPLED)
