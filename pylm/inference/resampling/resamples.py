"""Which observations go into each resample, drawn from R's stream in R's order.

References
----------
Davison, A. C., Hinkley, D. V. and Schechtman, E. (1986). Efficient bootstrap simulation.
    Biometrika 73, 555-566.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pylm.errors import DataError, LimitError
from pylm.floats import Floats
from pylm.printing.progress import progress
from pylm.rlang.values.coercion import as_factor, drop_unused_levels
from pylm.rlang.values.kinds import Value, is_missing
from pylm.rng.indices import with_replacement, without_replacement
from pylm.rng.stream import BLOCK, Integers, current

#: A row for each resample, which lists the positions of its observations, from 0.
Resamples: TypeAlias = NDArray[np.integer[Any]]

MOST_POSITIONS = 10**9


class Strata:
    """Groups of observations that are resampled apart. `codes` count from 0, with no gaps."""

    def __init__(self, codes: Integers) -> None:
        self.codes, self.sizes = codes, np.bincount(codes)
        self.members = np.split(np.argsort(codes, kind="stable"), self.sizes.cumsum()[:-1])

    @classmethod
    def of(cls, labels: Value | None, size: int) -> Strata:
        """The strata of `size` observations, in the order of their sorted labels."""
        if labels is None:
            return cls(np.zeros(size, np.int64))
        if len(labels) != size:
            raise DataError(f"'strata' has {len(labels)} values, but the data have {size} rows")
        if is_missing(labels).any():
            raise DataError("'strata' has missing values")
        return cls(group_codes(labels))

    @property
    def size_of_each(self) -> Floats:
        """The size of each observation's stratum."""
        return self.sizes[self.codes].astype(float)

    def draw(self, sim: str, count: int) -> Resamples:
        """`count` resamples. Each keeps a stratum's observations in that stratum's places."""
        size = len(self.codes)
        if count * size > MOST_POSITIONS:
            raise LimitError(
                f"{count:,} resamples of {size:,} rows are more than the {MOST_POSITIONS:,}"
                " indices that can be held; simple=True draws them one resample at a time"
            )
        by_place = np.empty((size, count), np.min_scalar_type(size))
        with current().lock, progress("resampling", size) as advance:
            for members in self.members:
                if len(members) == 1:
                    by_place[members] = members
                elif sim == "ordinary":
                    _fill_independently(by_place, members, advance)
                else:
                    by_place[members] = members[_shuffled(sim, len(members), count)].T
        return by_place.T


def _fill_independently(
    by_place: Resamples, members: Integers, advance: Callable[[float], object]
) -> None:
    """As in R, the first place of every resample is drawn before any second place."""
    count, is_everyone = by_place.shape[1], len(members) == len(by_place)
    step = max(1, 4 * BLOCK // count)
    for start in range(0, len(members), step):
        places = members[start : start + step]
        drawn = with_replacement(current(), len(members), len(places) * count)
        by_place[places] = (drawn if is_everyone else members[drawn]).reshape(-1, count)
        advance(len(places))


def _shuffled(sim: str, size: int, count: int) -> Integers:
    """A permutation for each resample or, for balance, one of `count` copies of all the rows."""
    if sim == "balanced":
        return without_replacement(current(), size * count, size * count).reshape(count, -1) % size
    return np.array([without_replacement(current(), size, size) for _ in range(count)])


def group_codes(labels: Value) -> Integers:
    return drop_unused_levels(as_factor(labels)).codes.astype(np.int64)


def frequencies(resamples: Resamples, size: int) -> Integers:
    """How often each of `size` observations occurs in each resample."""
    cells = resamples + size * np.arange(len(resamples))[:, None]
    return np.bincount(cells.ravel("K"), minlength=size * len(resamples)).reshape(-1, size)
