"""Calling the user's own functions from an expression.

Such a function may use a whole column, as ``x - x.mean()`` does, or a global that later changes.
So a few fitted rows are kept as witnesses, and a replay is refused unless they come out as before.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pylm.errors import FormulaError, PylmError
from pylm.printing.labels import is_default_index
from pylm.rlang.operands import Operand, Site, constant, replays, within
from pylm.rlang.plans import Apply, Known
from pylm.rlang.python_data.arrays import snapshot
from pylm.rlang.python_data.columns import to_python, to_value
from pylm.rlang.registry import rowwise
from pylm.rlang.values.coercion import as_numbers, conform, join_rows, same_values, strings_of
from pylm.rlang.values.kinds import Codes, Factor, Matrix, Text, Value, is_missing, take_rows, text

_WITNESSES = 6
# Vectorised arithmetic may round differently on arrays of other lengths.
_TOLERANCE = 1e-9


@dataclass(frozen=True)
class PythonCall:
    """A function and its arguments. Those at the places `varying` are given with each call."""

    function: Callable[..., object]
    keywords: tuple[str | None, ...]
    arguments: tuple[object, ...]
    varying: tuple[int, ...]

    def __call__(self, inputs: Sequence[Value]) -> object:
        arguments = list(map(snapshot, self.arguments))
        for place, value in zip(self.varying, inputs, strict=True):
            arguments[place] = to_python(value)
        pairs = list(zip(self.keywords, arguments, strict=True))
        try:
            return self.function(
                *(argument for keyword, argument in pairs if not keyword),
                **{keyword.replace(".", "_"): argument for keyword, argument in pairs if keyword},
            )
        except Exception as error:
            raise FormulaError(f"the function raised {type(error).__name__}: {error}") from error


def call_python(
    site: Site,
    function: Callable[..., object],
    keywords: Sequence[str | None],
    arguments: Sequence[object],
) -> Operand:
    """Each argument is an `Operand`, or else an object of the caller's to pass as it is."""
    varying = {
        place: argument
        for place, argument in enumerate(arguments)
        if isinstance(argument, Operand) and not isinstance(argument.plan, Known)
    }
    fixed = tuple(None if i in varying else _plain(a) for i, a in enumerate(arguments))
    call = PythonCall(function, tuple(keywords), fixed, tuple(varying))
    parts = list(varying.values())
    inputs: list[Any] = [part.value for part in parts]
    try:
        value = _result(site, call(inputs))
        if replays(parts, len(value)):
            rows = _witness_rows(value)
            settings = {
                "call": call,
                "witnesses": [_few(column, rows) for column in inputs],
                "expected": _few(value, rows),
            }
            return Operand(
                value, Apply("<python>", tuple(p.plan for p in parts), settings, site.text)
            )
        in_full = [site.all_rows(part) for part in parts]
        if any(full is not seen for full, seen in zip(in_full, inputs, strict=True)):
            value = _result(site, call(in_full))
    except PylmError as error:
        raise within(site.text, error) from error.__cause__
    return constant(value) if len(value) == 1 else site.frozen(value, parts)


def _plain(argument: object) -> object:
    """A constant as Python would write it: a scalar as a scalar, a whole number as an int."""
    if not isinstance(argument, Operand):
        return argument
    value = argument.value
    if value is None:
        return None
    if len(value) != 1 or isinstance(value, Matrix):
        return to_python(value)
    if not isinstance(value, np.ndarray):
        return pd.Series(to_python(value)).tolist()[0]
    number = float(value[0])
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def _result(site: Site, returned: object) -> Value:
    if returned is None:
        raise FormulaError("the function returned None")
    if isinstance(returned, pd.Series) and not is_default_index(returned.index):
        site.environment.adopt(returned, site.text)  # Its labels must be the data's.
    return to_value(snapshot(returned), "its result")


def _witness_rows(value: Value) -> Codes:
    """Rows from all over, and those with the extreme results, so that not all are alike."""
    usable = np.flatnonzero(~is_missing(value))
    if not len(usable):
        return np.arange(min(len(value), _WITNESSES))
    if isinstance(value, Text | Factor):
        outcomes: np.ndarray = value.codes[usable]
    else:
        outcomes = (value.values.sum(axis=1) if isinstance(value, Matrix) else as_numbers(value))[
            usable
        ]
    spread = np.linspace(0, len(usable) - 1, _WITNESSES).astype(np.intp)
    return usable.take(np.unique([*spread, outcomes.argmin(), outcomes.argmax()]))


def _few(value: Value, rows: Codes) -> Value:
    few = take_rows(value, rows)
    return text(strings_of(few)) if isinstance(few, Text) else few


@rowwise("<python>")
def _replay(*inputs: Value, call: PythonCall, witnesses: list[Value], expected: Value) -> Value:
    count = len(expected)
    joined = [join_rows(pair) for pair in zip(witnesses, inputs, strict=True)]
    result = to_value(call(joined), "its result")
    faithful = (
        len(result) == len(joined[0])
        and same_values(take_rows(result, slice(count)), expected, _TOLERANCE)
        and all(_alone(call, witnesses, expected, slice(row, row + 1)) for row in range(count))
    )
    if not faithful:
        raise FormulaError(
            "the function no longer gives the fitted rows their values, so it cannot be applied"
            " to new rows; it uses a whole column, or something that has changed since the fit"
        )
    return conform(take_rows(result, slice(count, None)), expected, "its result")


def _alone(call: PythonCall, witnesses: list[Value], expected: Value, row: slice) -> bool:
    try:
        result = to_value(call([take_rows(witness, row) for witness in witnesses]), "its result")
    except PylmError:
        return False
    return same_values(result, take_rows(expected, row), _TOLERANCE)
