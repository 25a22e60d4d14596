"""Calling the user's own functions from an expression.

New rows, and the partitions of a Dask frame, are given to such a function without the other rows.
That is right only if the function is row-wise, which ``x - x.mean()`` and mean imputation are not.
So it is tested each time: a few fitted rows, the *witnesses*, must get the values that they had,
and no row's value may change with the rows around it.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from pylm.errors import FormulaError, PylmError
from pylm.results.row_numbers import is_default_index
from pylm.rlang.operands import Operand, Site, constant, is_row_for_row, within
from pylm.rlang.plans import Apply, Known
from pylm.rlang.python_data.arrays import snapshot
from pylm.rlang.python_data.columns import to_python, to_value
from pylm.rlang.registry import rowwise
from pylm.rlang.values.coercion import as_numbers, as_vector, conform, join_rows, same_values
from pylm.rlang.values.kinds import Codes, Factor, Matrix, Text, Value, is_missing, take_rows

_EVENLY_SPACED = 6
# Beside so many copies of one row, any other value is an outlier and any other level is rare.
_COPIES = 1000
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
    """Call the user's function. An argument that is no `Operand` is passed as it is."""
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
        if is_row_for_row(parts, len(value)):
            plan = Apply("<python>", tuple(part.plan for part in parts), {"call": call}, site.text)
            return Operand(value, with_witnesses(plan, [*inputs, value]))
        value = site.redone(value, parts, lambda rows: _result(site, call(rows)))
    except PylmError as error:
        raise within(site.text, error) from error.__cause__
    return constant(value) if len(value) == 1 else site.by_position(value, parts)


def with_witnesses(plan: Apply, columns: Sequence[Value]) -> Apply:
    """`plan` with its witnesses. `columns` are the function's inputs, and then its result."""
    rows = _witness_rows(columns[:-1], columns[-1])
    *witnesses, expected = (_few(column, rows) for column in columns)
    return replace(plan, settings={**plan.settings, "witnesses": witnesses, "expected": expected})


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


def _witness_rows(inputs: Sequence[Value], result: Value) -> Codes:
    """Complete rows from all over the data, and those with the least and the greatest result."""
    rows = np.flatnonzero(~np.logical_or.reduce([is_missing(v) for v in (*inputs, result)]))
    rows = rows if len(rows) else np.arange(len(result))
    if not len(rows):
        return rows
    spaced = np.linspace(0, len(rows) - 1, _EVENLY_SPACED).astype(np.intp)
    return rows.take(np.unique([*spaced, *_extremes(_scores(result)[rows])]))


def _scores(value: Value) -> np.ndarray:
    """A number for each row, by which to find rows that differ."""
    if isinstance(value, Text | Factor):
        return value.codes
    return value.values.sum(axis=1) if isinstance(value, Matrix) else as_numbers(value)


def _extremes(scores: np.ndarray) -> list[int]:
    """The rows of the least and the greatest score that is not NaN."""
    least = int(scores.argmin())  # If there is a NaN, this finds it.
    if not np.isnan(scores[least]):
        return [least, int(scores.argmax())]
    return [int((scores == end.reduce(scores)).argmax()) for end in (np.fmin, np.fmax)]


def _few(value: Value, rows: Codes) -> Value:
    """Some rows, without the strings of the others."""
    few = take_rows(value, rows)
    if not isinstance(few, Text):
        return few
    used = np.unique(few.codes[few.codes >= 0])
    codes = np.where(few.codes < 0, -1, used.searchsorted(few.codes))
    return Text(codes, tuple(few.labels[code] for code in used))


@rowwise("<python>")
def _replay(*inputs: Value, call: PythonCall, witnesses: list[Value], expected: Value) -> Value:
    count = len(expected)
    joined = [join_rows(pair) for pair in zip(witnesses, inputs, strict=True)]
    result = to_value(call(joined), "its result")
    if not (
        len(result) == len(joined[0])
        and _agree(take_rows(result, slice(count)), expected)
        and all(_trials(call, joined, result, expected))
    ):
        raise FormulaError(
            "the function's value for a row depends on the whole column, or on something that has"
            " changed since the fit, so it cannot be applied to new rows or to the partitions of a"
            " Dask frame; make its result a column of the data"
        )
    return conform(take_rows(result, slice(count, None)), expected, "its result")


def _trials(
    call: PythonCall, inputs: Sequence[Value], result: Value, expected: Value
) -> Iterator[bool]:
    """Whether rows keep their `result` in each of several rearrangements. Witnesses come first."""

    def unchanged(rows: Codes, if_it_fails: bool = False) -> bool:
        try:
            found = to_value(call([take_rows(column, rows) for column in inputs]), "its result")
        except PylmError:
            return if_it_fails
        return _agree(found, take_rows(result, rows))

    if not len(result):
        return
    chosen = np.unique([*range(len(expected)), *_unusual_rows(inputs, result)])
    # The first row stays first, because np.vectorize takes the type of its result from that.
    yield unchanged(np.concatenate([[0], np.arange(len(result) - 1, -1, -1), chosen]))
    inputs, result = [_few(column, chosen) for column in inputs], _few(result, chosen)
    each = np.arange(len(chosen))
    for witness in _extremes(_scores(expected)) if len(expected) else ():
        yield unchanged(np.append(each, np.full(_COPIES, witness)))
    # Row-wise code may fail on nothing but NA, as pandas' string methods do.
    incomplete = np.logical_or.reduce([is_missing(column) for column in inputs])
    for row in each:
        yield unchanged(each[row : row + 1], if_it_fails=bool(incomplete[row]))


def _unusual_rows(inputs: Sequence[Value], result: Value) -> Iterator[int]:
    """Rows that a function may single out: missing, extreme, of a rare level, or much changed."""
    for column in (*inputs, result):
        yield int(is_missing(column).argmax())
        if isinstance(column, Text | Factor):
            yield from _extremes(np.bincount(codes := column.codes.astype(np.intp) + 1)[codes])
        else:
            yield from _extremes(scores := _scores(column))
            if column is not result:
                yield from _extremes(_scores(result) - scores)


def _agree(found: Value, wanted: Value) -> bool:
    """Whether two results are the same but for rounding, or for the order of their levels."""
    found, wanted = as_vector(found), as_vector(wanted)
    if len(found) != len(wanted):
        return False
    if isinstance(found, Text | Factor) or isinstance(wanted, Text | Factor):
        return same_values(found, wanted)
    x, y = as_numbers(found), as_numbers(wanted)
    if (x == y).all() or ((x == y) | (np.isnan(x) & np.isnan(y))).all():
        return True
    # A result that is near zero by cancellation has the rounding error of a typical one.
    typical = np.median(sizes) if len(sizes := np.abs(y[np.isfinite(y)][:_COPIES])) else 0.0
    return np.allclose(x, y, _TOLERANCE, _TOLERANCE * typical, equal_nan=True)
