"""A user's `data`, whatever its library, as named R columns."""

from __future__ import annotations

import importlib
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from typing import Any, Protocol, TypeGuard

import numpy as np
import pandas as pd

from pylm.errors import ArgumentError, DataError, needs_memory
from pylm.printing.labels import label_text, label_texts
from pylm.results.pairing import Unlabelled
from pylm.rlang.python_data.arrays import (
    is_data,
    is_partitioned,
    library_of,
    plain_column,
    snapshot,
    to_array,
)
from pylm.rlang.python_data.columns import to_value
from pylm.rlang.values.coercion import same_values
from pylm.rlang.values.kinds import Value
from pylm.rlang.values.recycling import stretch

#: The key in the ``attrs`` of a frame that `model_frame` made.
MODEL_FRAME = "is_model_frame"


class Data(Protocol):
    """A user's `data`: a `Table` in memory, or the partitions of a Dask frame."""

    @property
    def header(self) -> Table:
        """A table with these columns. It need not have their rows."""

    def only(self, names: Iterable[str]) -> Data: ...

    def change_in(self, new: Data, names: Collection[str]) -> str | None:
        """Words for what differs in `new`: its rows, or one of these columns among `names`."""

    def in_memory(self) -> Table:
        """The table with all its rows. For a Dask frame this is an error."""


class Table:
    """Named columns that later edits by the user cannot reach. Each is converted on first use.

    This class holds a pandas frame; `ColumnTable` holds anything else. The named levels of an
    index can be read as columns too, but are not among the `names`.
    """

    #: Whether the rows have labels of the user's, which a Series must then share.
    is_labelled = True
    #: Whether these are only the columns that a stored fit kept.
    is_excerpt = False
    #: Whether pickling left out columns that the user's table had.
    is_trimmed = False
    #: Whether its columns are a formula's variables, with names such as ``log(x)``.
    is_model_frame = False

    def __init__(self, frame: pd.DataFrame) -> None:
        self._frame = frame
        labels: Any = frame.columns.values
        # Arrow lists text several times sooner than pandas does, which a small fit notices.
        is_arrow = isinstance(labels, pd.arrays.ArrowStringArray)
        self._keys = labels.__arrow_array__().to_pylist() if is_arrow else frame.columns.tolist()
        plain = {str}.issuperset(map(type, self._keys))
        self._name_columns(self._keys if plain else label_texts(frame.columns))
        self.is_model_frame = MODEL_FRAME in frame.attrs
        index = frame.index
        for level, name in enumerate(index.names if index.nlevels > 1 else [index.name]):
            if isinstance(name, str):
                self._positions.setdefault(name, len(self.names) + level)

    def _name_columns(self, names: Iterable[str]) -> None:
        self.names: tuple[str, ...] = tuple(names)
        self._positions = dict(zip(self.names, range(len(self.names)), strict=True))
        self._is_unique = len(self._positions) == len(self.names)
        self._values: dict[int, Value] = {}
        self.positions_read: set[int] = set()

    def __contains__(self, name: str) -> bool:
        return name in self._positions

    def __len__(self) -> int:
        return len(self.index)

    def __reduce__(self) -> tuple[Any, ...]:
        return Table, (self._frame,)

    @property
    def header(self) -> Table:
        return self

    def in_memory(self) -> Table:
        return self

    def change_in(self, new: Data, names: Collection[str]) -> str | None:
        if not (isinstance(new, Table) and self.index.equals(new.index)):
            return "its rows"
        for name in filter(self.__contains__, sorted(names)):
            if name not in new or not same_data(*(t._array(t.position(name)) for t in (self, new))):
                return f"its column '{name}'"
        return None

    @property
    def index(self) -> pd.Index[Any]:
        return self._frame.index

    @property
    def frame(self) -> pd.DataFrame:
        return self._frame

    def raw(self, position: int) -> object:
        """A column as the user gave it."""
        if position >= len(self.names):
            return self.index.get_level_values(position - len(self.names))
        key = self._keys[position]
        if self._is_unique and type(key) is str:
            return self._frame[key]
        return self._frame.iloc[:, position]

    def _array(self, position: int) -> object:
        # To wrap a column in a Series takes pandas longer than it takes to fit 32 rows of it.
        unwrapped = getattr(self._frame, "_get_column_array", self.raw)
        return unwrapped(position) if position < len(self.names) else self.raw(position)

    def position(self, name: str) -> int:
        """Where a column is. A name that two different columns share is an error."""
        last = self._positions[name]
        for other in () if self._is_unique else self._earlier_copies.get(name, ()):
            if not same_values(self.at(other), self.at(last)):
                raise DataError(f"the data have several different columns named '{name}'")
        return last

    @cached_property
    def _earlier_copies(self) -> dict[str, list[int]]:
        copies: dict[str, list[int]] = {}
        for position, name in enumerate(self.names):
            if position != self._positions[name]:
                copies.setdefault(name, []).append(position)
        return copies

    def at(self, position: int) -> Value:
        """A column by its place. A dict's entry keeps its own length."""
        if position not in self._values:
            self.positions_read.add(position)
            names = self.names if position < len(self.names) else (*self.names, *self.index.names)
            self._values[position] = to_value(self._array(position), str(names[position]))
        return self._values[position]

    def column(self, name: str) -> Value:
        """A column with a value for each row."""
        value = self.at(self.position(name))
        if len(value) not in (1, len(self)):
            raise DataError(
                f"variable lengths differ: '{name}' has {len(value)} values for {len(self)} rows"
            )
        return stretch(value, len(self))

    def nested(self, position: int) -> Table | None:
        """The frame or dict that a dict holds in this place, if it holds one."""
        return None

    def _positions_of(self, names: Iterable[str]) -> list[int]:
        wanted = set(names)
        return [position for position, name in enumerate(self.names) if name in wanted]

    def only(self, names: Iterable[str]) -> Table:
        """The table without its other columns, as a pickled fit keeps it."""
        kept = self._positions_of(names)
        frame = self._frame.iloc[:, kept].set_axis([self.names[i] for i in kept], axis=1)
        frame.attrs = {}
        return Table(frame)


class ColumnTable(Table):
    """Separate columns: a dict's, a Polars frame's or an Arrow table's."""

    def __init__(self, names: Iterable[str], columns: list[Any], rows: int | None = None) -> None:
        self._name_columns(names)
        self._columns = columns
        rows = max(map(_length, columns), default=0) if rows is None else rows
        labels = (c.index for c in columns if isinstance(c, pd.Series | pd.DataFrame))
        index = next((index for index in labels if len(index) == rows), None)
        self.is_labelled = index is not None
        self._index = Unlabelled(rows) if index is None else index

    def __reduce__(self) -> tuple[Any, ...]:
        columns = list(map(plain_column, self._columns, self.names))
        return ColumnTable, (self.names, columns, len(self))

    @property
    def index(self) -> pd.Index[Any]:
        return self._index

    @property
    def frame(self) -> pd.DataFrame:
        """The entries that are columns or single values, as a pandas frame."""
        columns = {}
        for name, column in zip(self.names, self._columns, strict=True):
            if _length(column) in (1, len(self)) and not is_table(column):
                array = to_array(plain_column(column, name), name)
                array = array if len(array) == len(self) else array.repeat(len(self), axis=0)
                columns[name] = list(array) if array.ndim == 2 else array
        return pd.DataFrame(columns, index=self._index).infer_objects()

    def raw(self, position: int) -> object:
        column = self._columns[position]
        if isinstance(column, pd.Series | pd.DataFrame) and len(column) == len(self):
            check_aligned(column.index, self._index, self.names[position])
        return column

    def _array(self, position: int) -> object:
        # What was read is also what a pickle keeps.
        self._columns[position] = plain_column(self.raw(position), self.names[position])
        return self._columns[position]

    def nested(self, position: int) -> Table | None:
        if not is_table(self._columns[position]):
            return None
        self.positions_read.add(position)
        return as_table(self.raw(position))

    def only(self, names: Iterable[str]) -> Table:
        kept = self._positions_of(names)
        columns = [self._columns[position] for position in kept]
        return ColumnTable((self.names[position] for position in kept), columns, len(self))


def _length(column: Any) -> int:
    """A dict may hold anything; what is no column counts as a single value until it is used."""
    is_single = isinstance(column, str | bytes | Mapping) or getattr(column, "ndim", 1) == 0
    return len(column) if hasattr(column, "__len__") and not is_single else 1


def check_aligned(index: pd.Index[Any], expected: pd.Index[Any], name: str) -> None:
    if len(index) > 1 and not index.equals(expected):
        raise DataError(
            f"the index of '{name}' differs from that of the other variables; reindex it to"
            " match by label, or use .to_numpy() to match by position"
        )


def same_data(first: Any, second: Any) -> bool:
    """Whether two of the user's values, columns or dicts are equal. Shared memory is not read."""
    if first is second:
        return True
    x, y = first, second
    if type(x) is not np.ndarray or type(y) is not np.ndarray:
        if is_table(x) and is_table(y):
            x, y = as_table(x), as_table(y)
            return x.names == y.names and not x.change_in(y, x.names)
        if not (is_data(x) and is_data(y)) or is_table(x) or is_table(y):
            return False
        x, y = to_array(x, ""), to_array(y, "")
    if x.shape != y.shape or isinstance(x, np.ndarray) != isinstance(y, np.ndarray):
        return False
    if isinstance(x, np.ndarray):
        if x.__array_interface__ == y.__array_interface__:
            return True
        x, y = x.ravel(), y.ravel()
        kind = x.dtype if x.dtype == y.dtype and x.dtype.kind in "fiub" else object
        return pd.Series(x, dtype=kind, copy=False).equals(pd.Series(y, dtype=kind, copy=False))
    if not (isinstance(x, pd.Categorical) and isinstance(y, pd.Categorical)):
        return bool(x.equals(y))
    # To pandas, neither the order of the levels nor the contrasts in their name count.
    old, new = x.categories, y.categories
    return old.name == new.name and old.equals(new) and bool(x.equals(y))


def is_table(thing: object) -> bool:
    if isinstance(thing, np.ndarray):
        return thing.dtype.names is not None
    return isinstance(thing, pd.DataFrame | Mapping | Table) or is_arrow_table(thing)


def is_arrow_table(thing: object) -> bool:
    """Whether `thing` is a frame of Polars or PyArrow."""
    return library_of(thing) in ("polars", "pyarrow") and hasattr(type(thing), "schema")


def partitions() -> Any:
    """The package for Dask frames, which lies above this one and is loaded only for them."""
    return importlib.import_module("pylm.partitions")


def as_data(data: Any, argument: str = "data") -> Data:
    """As `as_table`, for those who can also work on a Dask frame."""
    if is_partitioned(data):
        # Dask assigns a column in place, but not in a copy.
        data = partitions().PartitionedTable(data._meta, data.copy())
    return data if is_converted(data) else as_table(data, argument)


def is_converted(thing: object) -> TypeGuard[Data]:
    """Whether this is `Data` already, of either kind."""
    return hasattr(type(thing), "change_in")


def as_table(data: Any, argument: str = "data") -> Table:
    if isinstance(data, pd.DataFrame):
        # A shallow copy is copy-on-write: the user's next edit goes to a copy of their own.
        return Table(data.copy(deep=False))
    if isinstance(data, Table):
        return data
    if isinstance(data, Mapping):
        return ColumnTable(map(label_text, data), [snapshot(column) for column in data.values()])
    if isinstance(data, np.ndarray) and data.dtype.names:
        return as_table({name: data[name] for name in data.dtype.names})
    library = library_of(data)
    if library == "polars" and hasattr(type(data), "get_columns"):
        return ColumnTable(data.columns, data.clone().get_columns(), data.height)
    if library == "pyarrow" and hasattr(data, "column_names"):
        return ColumnTable(data.column_names, data.columns, data.num_rows)
    if is_partitioned(data):
        raise needs_memory()
    hint = "; call .collect() on it" if type(data).__name__ == "LazyFrame" else ""
    if isinstance(data, pd.Series):
        hint = "; for one row of a frame, write d.iloc[[i]]"
    elif callable(data) and getattr(data, "__name__", "") == "df":
        hint = "; `from pylm import *` sets df to the F density, so assign your frame after it"
    raise ArgumentError(
        f"'{argument}' must be a data frame or a dict of columns, not {type(data).__name__}{hint}"
    )


class CapturedTable:
    """A frame or dict of the caller's. It pickles with only the columns that were read."""

    def __init__(self, table: Table) -> None:
        self.table = table

    def __reduce__(self) -> tuple[Any, ...]:
        # The other columns leave a gap, so that ``d[, 3]`` still means the same one.
        table, read = self.table, self.table.positions_read
        places = range(max(read, default=-1) + 1)
        names = [table.names[place] if place in read else "" for place in places]
        columns = [table.raw(place) if place in read else Ellipsis for place in places]
        return restore_captured, (ColumnTable(names, columns, len(table)), sorted(read))


def restore_captured(table: Table, read: list[int]) -> CapturedTable:
    table.positions_read.update(read)
    table.is_trimmed = True
    return CapturedTable(table)
