"""A user's `data`, whatever its library, as named R columns."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import pandas as pd

from pylm.rlang.columns import to_value
from pylm.rlang.values import Value


class Table:
    """Named columns that later edits by the user cannot reach. Each is converted on first use."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self.frame = frame
        self.names: tuple[str, ...] = tuple(map(str, frame.columns.tolist()))
        self._values: dict[str, Value] = {}

    def __contains__(self, name: str) -> bool:
        return name in self.names

    def __len__(self) -> int:
        return len(self.frame)

    @property
    def index(self) -> pd.Index[Any]:
        return self.frame.index

    def column(self, name: str) -> Value:
        if name not in self._values:
            self._values[name] = to_value(self.frame[name], name)
        return self._values[name]

    def only(self, names: Iterable[str]) -> Table:
        """The table without its other columns, as a pickled fit keeps it."""
        wanted = set(names)
        return Table(self.frame[[name for name in self.names if name in wanted]])


def as_table(data: object, argument: str = "data") -> Table:
    if isinstance(data, Table):
        return data
    if isinstance(data, pd.DataFrame):
        # A shallow copy is copy-on-write: the user's next edit goes to a copy of their own.
        return Table(data.copy(deep=False))
    return Table(pd.DataFrame(data))  # type: ignore[call-overload]
