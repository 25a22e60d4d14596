"""Where the names in an expression are found: the data, then the caller's variables."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from string import ascii_lowercase, ascii_uppercase
from types import FrameType
from typing import Any, cast

import numpy as np
import pandas as pd

from pylm.errors import FormulaError
from pylm.printing.labels import label_texts
from pylm.printing.record import Record
from pylm.results.named import in_step
from pylm.results.pairing import Unlabelled
from pylm.rlang.hints import function_hint, variable_hint
from pylm.rlang.plans import Plan
from pylm.rlang.python_data.arrays import holds_integers, is_data, snapshot, to_array
from pylm.rlang.python_data.columns import to_value
from pylm.rlang.python_data.tables import CapturedTable, Table, as_table, check_aligned, is_table
from pylm.rlang.registry import FUNCTIONS
from pylm.rlang.scopes import Scope, is_own_code, is_variable, may_be_called
from pylm.rlang.values.kinds import Value, logical, text
from pylm.rlang.values.strptime import MONTHS
from pylm.rlang.values.whole import Column
from pylm.syntax.namespaces import ABSENT, Namespace, Unreadable, lasting
from pylm.syntax.tree import Expr

CONSTANTS: dict[str, Value] = {
    "pi": np.array([np.pi]),
    "T": logical(np.array([True])),
    "F": logical(np.array([False])),
    "letters": text(ascii_lowercase),
    "LETTERS": text(ascii_uppercase),
    "month.name": text(MONTHS),
    "month.abb": text(month[:3] for month in MONTHS),
}


class Environment:
    """The data and the caller's variables, with a record of which of them have been used.

    `caller` is a `Scope`, or the frame or mapping from which to make one. The argument `captured`
    has the values that an earlier fit took from its caller. They come before the present ones.

    The attribute `captured` collects copies of the caller's values that are used, `homes` says
    where each was found, and `columns_used` names the columns of the data that were read.
    """

    def __init__(
        self,
        table: Table | None,
        caller: Scope | FrameType | Mapping[str, object] | None = None,
        captured: Mapping[str, object] | None = None,
    ) -> None:
        self.table = table
        self._caller = caller if isinstance(caller, Scope) else Scope(caller)
        self._earlier = captured or {}
        self.captured: dict[str, object] = {}
        self.homes: dict[str, Namespace] = {}
        self.columns_used: set[str] = set()
        #: The response of the formula, if it is known. It is never offered for another name.
        self.response: Expr | None = None
        self._indexes: dict[int, pd.Index[Any]] = {}
        self._first_vectors: dict[int, pd.Series[Any]] = {}
        if table is not None and table.is_labelled:
            self._indexes[len(table)] = table.index

    def index_for(self, rows: int) -> pd.Index[Any]:
        """The labels of `rows` rows: the data's, or those of the caller's Series."""
        return self._indexes[rows] if rows in self._indexes else Unlabelled(rows)

    def whole(self, value: Value, plan: Plan) -> Column:
        """All rows of a value, to learn from. A Dask fit overrides this to read its partitions."""
        return Column(value)

    def is_column(self, name: str) -> bool:
        return self.table is not None and name in self.table

    def has(self, name: str) -> bool:
        return self.is_column(name) or name in CONSTANTS or self._find(name) is not ABSENT

    def variable(self, name: str, *, by_row: bool = True) -> Value | Table | None:
        """A name's value; None is NULL. With `by_row`, a Series must have the data's index."""
        if self.table is not None and name in self.table:
            self.columns_used.add(name)
            position = self.table.position(name)
            nested = self.table.nested(position)
            return self.table.at(position) if nested is None else nested
        thing = self._capture(name)
        if thing is ABSENT:
            if name in CONSTANTS:
                return CONSTANTS[name]
            raise FormulaError(f"object '{name}' not found{self._advice(name)}")
        return None if thing is None else self._convert(thing, name, by_row)

    def element_names(self, name: str) -> tuple[str, ...] | None:
        """The names of a variable's elements, if it is one of the caller's Series."""
        series = self.captured.get(name)
        return tuple(label_texts(series.index)) if isinstance(series, pd.Series) else None

    def holds_integers(self, name: str) -> bool:
        """Whether a variable that has been read is of an integer type."""
        if self.table is not None and name in self.table:
            column = self.table.raw(self.table.position(name))
        else:
            column = self.captured.get(name)
        return holds_integers(to_array(column, name))

    def frame_named(self, name: str) -> Table | None:
        """The caller's frame or dict of that name, if it has been read."""
        thing = None if self.is_column(name) else self.captured.get(name)
        return thing.table if isinstance(thing, CapturedTable) else None

    def python_object(self, name: str) -> object | None:
        """The caller's variable if it is not data, such as the fit in ``residuals(fit)``."""
        thing = ABSENT if self.is_column(name) else self._find(name)
        is_special = thing is ABSENT or isinstance(thing, CapturedTable)
        return None if is_special or is_data(thing) or is_table(thing) else self._capture(name)

    def has_field(self, owner: str, field: str) -> bool:
        """Whether `owner` is a result, such as a fit, so that ``owner$field`` is a variable."""
        if f"{owner}${field}" in self._earlier:
            return True
        return not self.is_column(owner) and isinstance(self._find(owner), Record)

    def function(self, name: str) -> Callable[..., object] | None:
        """The caller's function of that name, or None if R's function is meant."""
        key = f"{name}()"
        found: Any = self._earlier.get(key)
        if found is None:
            # R's cooks.distance is pylm's cooks_distance.
            spelled = name if name in FUNCTIONS else name.replace(".", "_")
            if name in FUNCTIONS:
                found = self._caller.find(name, _replaces_r_function).value
                if not is_own_code(found, self._caller.caller):
                    return None
            elif not callable(found := self._caller.find(name, _may_be_function).value):
                found = self._caller.find(spelled, _may_be_function).value
            if not may_be_called(spelled, found):
                hint = function_hint(name, self._caller)
                raise FormulaError(f"could not find function '{name}'{hint}")
        self.captured[key] = found
        return cast("Callable[..., object]", found)

    def adopt(self, python_value: object, name: str) -> Value | Table:
        """An R value that is a copy of the user's. A Series must have the data's index."""
        return self._convert(snapshot(python_value), name, by_row=True)

    def _convert(self, thing: object, name: str, by_row: bool) -> Value | Table:
        if isinstance(thing, CapturedTable) or is_table(thing):
            table = thing.table if isinstance(thing, CapturedTable) else as_table(thing, name)
            if table.is_labelled:
                self._align(table.index, name)
            return table
        if by_row and isinstance(thing, pd.Series):
            first = self._first_vectors.setdefault(len(thing), thing)
            self._align(in_step(thing, first).index, name)
        return to_value(thing, name)

    def _align(self, index: pd.Index[Any], name: str) -> None:
        check_aligned(index, self._indexes.setdefault(len(index), index), name)

    def _capture(self, name: str) -> object:
        if name not in self.captured:
            thing = self._find(name)
            if thing is ABSENT:
                return thing
            if name not in self._earlier:
                thing = CapturedTable(as_table(thing, name)) if is_table(thing) else snapshot(thing)
            self.captured[name] = thing
        return self.captured[name]

    def _find(self, name: str) -> object:
        if name in self._earlier:
            return self._earlier[name]
        owner, _, field = name.rpartition("$")
        if owner and isinstance(record := self._find(owner), Record):
            return getattr(record, field.replace(".", "_"))
        value, namespace = self._caller.find(name, partial(is_variable, name))
        if value is not ABSENT:
            self.homes[name] = lasting(namespace, name)
        return value

    def _advice(self, name: str) -> str:
        return variable_hint(name, self.table, self._caller, self.response)


def _may_be_function(thing: object) -> bool:
    return callable(thing) or isinstance(thing, Unreadable)


def _replaces_r_function(thing: object) -> bool:
    # An unreadable variable called c, df or scale is taken for a function only if def made it.
    return callable(thing) or (isinstance(thing, Unreadable) and thing.defines_function)
