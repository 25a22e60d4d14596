"""Where the names in an expression are found: the data, then the caller's variables."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from types import FrameType
from typing import Any

import numpy as np
import pandas as pd

from pylm.errors import DataError, FormulaError, did_you_mean
from pylm.rlang.columns import to_value
from pylm.rlang.plans import Plan
from pylm.rlang.tables import Table, as_table
from pylm.rlang.values import Value, logical
from pylm.rlang.whole import Column

_CONSTANTS: dict[str, Value] = {
    "pi": np.array([np.pi]),
    "T": logical(np.array([True])),
    "F": logical(np.array([False])),
}


class Environment:
    """One evaluation's view of the data and the caller. It notes what was used.

    `caller` is the user's frame, or the mapping that they passed as ``scope=``. `captured` holds
    the caller's values that an earlier fit took, which come before the caller's present ones.
    """

    def __init__(
        self,
        table: Table | None,
        caller: FrameType | Mapping[str, object] | None = None,
        captured: Mapping[str, object] | None = None,
    ) -> None:
        self.table = table
        self._caller = caller
        self._earlier = captured or {}
        self.captured: dict[str, object] = {}
        self.columns_used: set[str] = set()
        self._indexes: dict[int, pd.Index[Any]] = {} if table is None else {len(table): table.index}

    def index_for(self, rows: int) -> pd.Index[Any]:
        """The labels of `rows` rows: the data's, or those of the caller's Series."""
        return self._indexes[rows] if rows in self._indexes else pd.RangeIndex(rows)

    def whole(self, value: Value, plan: Plan) -> Column:
        """All rows of a value, for a function that learns from them."""
        return Column(value)

    def has(self, name: str) -> bool:
        in_table = self.table is not None and name in self.table
        return in_table or name in _CONSTANTS or any(name in scope for scope in self._scopes())

    def variable(self, name: str) -> Value | Table:
        if self.table is not None and name in self.table:
            self.columns_used.add(name)
            return self.table.column(name)
        for scope in self._scopes():
            if name in scope and not callable(scope[name]):
                return self._capture(name, scope[name])
        if name in _CONSTANTS:
            return _CONSTANTS[name]
        known = self.table.names if self.table is not None else ()
        raise FormulaError(f"object '{name}' not found{did_you_mean(name, known)}")

    def adopt(self, python_value: object, name: str) -> Value | Table:
        """Take in a value of the user's, safe from their later edits and in line with the data."""
        if isinstance(python_value, pd.Series | pd.DataFrame):
            index = self._indexes.setdefault(len(python_value), python_value.index)
            if not index.equals(python_value.index):
                raise DataError(f"the index of '{name}' differs from that of the other variables")
        if isinstance(python_value, pd.DataFrame | Mapping):
            return as_table(python_value, name)
        return to_value(python_value, name)

    def _capture(self, name: str, python_value: object) -> Value | Table:
        if isinstance(python_value, np.ndarray | list | pd.Series | pd.DataFrame):
            python_value = python_value.copy()
        self.captured[name] = python_value
        return self.adopt(python_value, name)

    def _scopes(self) -> Iterator[Mapping[str, object]]:
        yield self._earlier
        if isinstance(self._caller, FrameType):
            yield self._caller.f_locals
            yield self._caller.f_globals
        elif self._caller is not None:
            yield self._caller
