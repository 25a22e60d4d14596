"""Row labels that count from 0 in pandas and print from 1, as R's row numbers do.

A user's own integer labels print as they are, so positions carry a mark. For a range of rows it
is the class `RowNumbers`. For any other rows it is in the dtype, which still equals int64 and
follows the labels through masks, sorting and pickling; the class `Rows` takes it through joins.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

_MARK = "pylm_positions"
_MARKED_INTEGERS = np.dtype(np.int64, metadata={_MARK: True})


class PassesForPlain(type):
    """``pandas.testing`` compares classes, and must find ours equal to the plain one."""

    __hash__ = type.__hash__

    def __eq__(cls, other: object) -> bool:
        plain = cls.__bases__[-1]
        is_range = isinstance(other, type) and issubclass(other, pd.RangeIndex)
        return other is cls or other is plain or (plain is pd.Index and is_range)


class _Numbered:
    """An index of positions, which marks the indexes that are made from it."""

    def __neg__(self: Any) -> Any:
        return -self._unmarked()

    def _arith_method(self: Any, other: Any, op: Any) -> Any:
        # After ``d.index += 1``, the labels are the user's own.
        return op(self._unmarked(), other)

    def __reduce__(self: Any) -> Any:
        # A plain index opens without pylm, and its dtype keeps the mark.
        labels = as_row_numbers(pd.Index(self.to_numpy())).to_numpy()
        return pd.Index, (labels, None, False, self.name)


class RowNumbers(_Numbered, pd.RangeIndex):
    """A range of positions."""

    def __new__(cls, start: Any = None, *args: Any, **kwargs: Any) -> Any:
        # Dask calls the class of an index with a list, to make an example of it.
        if isinstance(start, list):
            return pd.Index(start, *args, **kwargs)
        return super().__new__(cls, start, *args, **kwargs)

    def __getitem__(self, key: Any) -> Any:
        picked = super().__getitem__(key)
        return as_row_numbers(picked) if isinstance(picked, pd.Index) else picked

    def _unmarked(self) -> pd.RangeIndex:
        return pd.RangeIndex(self.start, self.stop, self.step, name=self.name)


class Rows(_Numbered, pd.Index, metaclass=PassesForPlain):
    """Any other positions."""

    def _unmarked(self) -> Any:
        return pd.Index(self.to_numpy().view(self.dtype.str), name=self.name)  # type: ignore[union-attr]


def _marking(name: str) -> Callable[..., Any]:
    """A method of an index whose result is marked, unless the user's own labels went into it."""

    def method(self: Any, *args: Any, **kwargs: Any) -> Any:
        made = getattr(super(_Numbered, self), name)(*args, **kwargs)
        others = args[0] if name == "append" and isinstance(args[0], list | tuple) else args
        # ``d.loc[label] = row`` appends an index of one label, which counts as the others do.
        indexes = (other for other in others if isinstance(other, pd.Index) and len(other) > 1)
        if name != "reindex" and not all(map(is_numbered, indexes)):
            return made
        if isinstance(made, tuple):
            return as_row_numbers(made[0]), *made[1:]
        return as_row_numbers(made)

    return method


for _name in ("append", "insert", "union", "intersection", "join", "reindex"):
    setattr(_Numbered, _name, _marking(_name))
for _name in ("take", "delete", "repeat"):
    setattr(RowNumbers, _name, _marking(_name))


def as_row_numbers(positions: pd.Index[Any]) -> Any:
    """The same labels, marked as positions."""
    if isinstance(positions, pd.RangeIndex):
        return RowNumbers(positions.start, positions.stop, positions.step, name=positions.name)
    if positions.dtype != np.int64:
        return positions
    return _marked(positions.to_numpy(), positions.name)


def _marked(positions: NDArray[np.integer[Any]], name: Any = None) -> Any:
    labels = positions.astype(np.int64, copy=False).view(_MARKED_INTEGERS)
    return Rows._simple_new(labels, name)  # type: ignore[attr-defined]


def rows_index(
    data_index: pd.Index[Any], positions: NDArray[np.integer[Any]] | None = None
) -> pd.Index[Any]:
    """``data_index[positions]``, or all of it for None. A default index gives row numbers."""
    index: pd.Index[Any]
    if positions is not None:
        index = _marked(positions) if is_default_index(data_index) else data_index[positions]
    elif is_default_index(data_index) and not isinstance(data_index, RowNumbers):
        index = RowNumbers(len(data_index))
    else:
        index = data_index.view()
    return index


def is_default_index(index: pd.Index[Any]) -> bool:
    """Whether `index` is the nameless 0..n-1 that pandas gives when there are no labels."""
    if index.name is not None or index.dtype != np.int64:
        return False
    if isinstance(index, pd.RangeIndex):
        return range(index.start, index.stop, index.step) == range(len(index))
    if len(index) and (index[0], index[-1]) != (0, len(index) - 1):
        return False
    return np.array_equal(index.to_numpy(), np.arange(len(index)))


def is_numbered(index: pd.Index[Any]) -> bool:
    """Whether the labels are positions from 0, which R would show as row numbers from 1."""
    marks = getattr(index.dtype, "metadata", None) or ()
    is_marked = isinstance(index, RowNumbers) or _MARK in marks
    return (is_marked and index.name is None) or is_default_index(index)
