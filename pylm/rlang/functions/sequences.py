"""Making vectors: ``c``, ``:``, ``seq`` and ``rep``."""

import math
from collections.abc import Sequence

import numpy as np

from pylm.errors import DataError, warn
from pylm.floats import Floats, recycled
from pylm.rlang.registry import ArgumentNames, whole
from pylm.rlang.values.coercion import as_numbers, as_vector, concatenate, without_contrasts
from pylm.rlang.values.kinds import Named, Value, take_rows
from pylm.rlang.values.recycling import checked_length

# A count of steps that is this close to the next whole number is rounded up.
_STEP_TOLERANCE = 1e-10
_COLON_TOLERANCE = float(np.finfo(np.float32).eps)


@whole("c")
def c(*values: Value | None, names: ArgumentNames) -> Value | Named | None:
    given = [
        (name, as_vector(value))
        for name, value in zip(names.given, values, strict=True)
        if value is not None
    ]
    if not given:
        return None
    joined = concatenate([value for _, value in given])
    if not any(name for name, _ in given):
        return joined
    labels = [label for name, value in given for label in element_names(name or "", len(value))]
    return Named(joined, tuple(labels))


def element_names(name: str, length: int) -> Sequence[str]:
    """The names that ``c`` gives the elements of one argument."""
    if length == 1 or not name:
        return [name] * length
    return [f"{name}{index}" for index in range(1, length + 1)]


@whole(":")
def colon(from_: Floats, to: Floats, /) -> Floats:
    for end in (from_, to):
        if not len(end) or np.isnan(end[0]):
            raise DataError("the ends of ':' must be numbers")
        if len(end) > 1:
            warn(f"numerical expression has {len(end)} elements: only the first used")
    return _unit_steps(float(from_[0]), float(to[0]))


def _unit_steps(start: float, end: float) -> Floats:
    steps = np.arange(checked_length(abs(end - start) + 1 + _COLON_TOLERANCE), dtype=np.float64)
    return start + steps if start <= end else start - steps


@whole("seq", "seq.int")
def seq(
    from_: Value | None = None,
    /,
    to: float | None = None,
    by: float | None = None,
    length_out: float | None = None,
    along_with: Value | None = None,
) -> Floats:
    if along_with is not None:
        length_out = len(along_with)
    if from_ is not None and to is None and by is None and length_out is None:
        return colon(np.ones(1), as_numbers(from_)) if len(from_) == 1 else seq_along(from_)
    if from_ is not None and len(from_) != 1:
        raise DataError("'from' must be of length 1")
    start = None if from_ is None else float(as_numbers(from_)[0])
    for name, number in (("from", start), ("to", to), ("by", by), ("length.out", length_out)):
        if number is not None and not math.isfinite(number):
            raise DataError(f"'{name}' must be a finite number")
    if length_out is not None:
        return _of_length(start, to, by, checked_length(math.ceil(length_out)))
    start, end = 1.0 if start is None else start, 1.0 if to is None else to
    return _unit_steps(start, end) if by is None else _by_steps(start, end, by)


def _by_steps(start: float, end: float, by: float) -> Floats:
    if start == end:
        return np.array([start], np.float64)
    if by == 0 or (end - start) / by < 0:
        raise DataError("wrong sign in 'by' argument" if by else "'by' must not be zero")
    count = checked_length((end - start) / by + _STEP_TOLERANCE + 1)
    values = start + np.arange(count, dtype=np.float64) * by
    return np.minimum(values, end) if by > 0 else np.maximum(values, end)


def _of_length(start: float | None, end: float | None, by: float | None, count: int) -> Floats:
    if start is not None and end is not None:
        if by is not None:
            raise DataError("too many arguments: give three of 'from', 'to', 'by' and 'length.out'")
        return np.linspace(start, end, count)
    steps = np.arange(count, dtype=np.float64)
    if end is not None and by is None:
        return end - (count - 1) + steps
    steps *= 1 if by is None else by
    return end - steps[::-1] if end is not None else (1 if start is None else start) + steps


@whole("seq_along")
def seq_along(along_with: Value, /) -> Floats:
    return np.arange(1.0, len(as_vector(along_with)) + 1)


@whole("seq_len")
def seq_len(length_out: int) -> Floats:
    return np.arange(1.0, checked_length(length_out) + 1)


@whole("rep", "rep.int")
def rep(
    x: Value, /, times: Floats | None = None, length_out: int | None = None, each: int = 1
) -> Value:
    x = as_vector(x)
    return take_rows(without_contrasts(x), repeated_rows(len(x), times, length_out, each))


def repeated_rows(
    length: int, times: Floats | None, length_out: int | None = None, each: int = 1
) -> np.ndarray:
    """The positions, from 0, that ``rep`` takes from a vector of the given `length`."""
    checked_length(length * checked_length(each))
    rows = np.arange(length).repeat(each)
    if length_out is not None:
        return recycled(rows, checked_length(length_out))
    if times is None:
        return rows
    if len(times) not in (1, len(rows)) or not np.all(times >= 0):
        raise DataError("invalid 'times' argument")
    counts = np.floor(times)
    if len(times) == 1:
        return recycled(rows, checked_length(len(rows) * counts[0]))
    checked_length(counts.sum())
    return rows.repeat(counts.astype(np.intp))


@whole("rep_len")
def rep_len(x: Value, /, length_out: int) -> Value:
    return rep(x, length_out=length_out)
