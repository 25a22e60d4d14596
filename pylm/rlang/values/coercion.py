"""R's conversions between kinds of value."""

import re
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from pylm.errors import DataError
from pylm.floats import Floats
from pylm.printing.labels import label_text
from pylm.printing.numbers import number_text
from pylm.rlang.values.collation import sort_text
from pylm.rlang.values.kinds import (
    Codes,
    Factor,
    Logical,
    Matrix,
    Text,
    Times,
    Value,
    is_date,
    is_missing,
    kind_of,
    logical,
    pick_rows,
    text,
)
from pylm.rlang.values.times import parse_times, time_texts

NUMBER_LABEL = re.compile(r"-?(\d+(\.\d+)?(e[+-]\d+)?|Inf)")
_DECIMAL = re.compile(r"[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf|infinity|nan)", re.I | re.A)
_HEXADECIMAL = re.compile(r"[+-]?0x[0-9a-f]{1,200}", re.I)


class WrongKind(DataError):
    """A value is of a kind that cannot stand where it does. The evaluator adds its name."""

    def __init__(self, value: object, needed: str = "numbers") -> None:
        super().__init__(f"a {kind_of(value)} value stands where {needed} are needed")
        self.value, self.needed = value, needed

    def __reduce__(self) -> tuple[type[DataError], tuple[str]]:
        return DataError, (str(self),)


def as_numbers(value: Value) -> Floats:
    """A value that arithmetic may be done on, as float64."""
    match value:
        case np.ndarray():
            return value
        case Times():
            return value.values
        case Matrix() if value.values.shape[1] == 1:
            return value.values[:, 0]
        case Logical():
            return value.to_numpy(np.float64, na_value=np.nan)
    raise WrongKind(value)


def as_logical(value: Value) -> Logical:
    if isinstance(value, Logical):
        return value
    numbers = as_numbers(value)
    return logical(numbers != 0, np.isnan(numbers))


def as_vector(value: Value) -> Value:
    """A matrix's cells, column after column; any other value as it is."""
    if not isinstance(value, Matrix):
        return value
    cells = value.values.ravel(order="F")
    return as_logical(cells) if value.is_logical else cells


def as_matrix(value: Value) -> Matrix:
    """A matrix as it is, and a vector as a matrix of one column."""
    if isinstance(value, Matrix):
        return value
    return Matrix(as_numbers(value)[:, None], is_logical=isinstance(value, Logical))


def join_columns(columns: Sequence[Value], rows: int, names: tuple[str, ...] | None) -> Matrix:
    """Vectors of numbers or truth values, side by side."""
    cells = np.array(list(map(as_numbers, columns))).reshape(len(columns), rows)
    return Matrix(cells.T, names, all(isinstance(column, Logical) for column in columns))


def as_text(value: Value) -> Text:
    """R's ``as.character``."""
    if isinstance(value, Text):
        return value
    factor = as_factor(as_vector(value))
    return Text(factor.codes, factor.levels)


def as_factor(value: Value) -> Factor:
    """The factor that R makes of a value: its distinct values, sorted, are the levels."""
    match value:
        case Factor():
            return value
        case Text():
            return factor_of(value.codes, value.labels, sort_text(value.labels))
        case Logical():
            return Factor(value.to_numpy(np.int8, na_value=-1), ("FALSE", "TRUE"))
    codes, distinct = pd.factorize(as_numbers(value), sort=True)
    if is_date(value):
        labels = time_texts(replace(value, values=distinct))
    else:
        labels = tuple(map(_number_label, distinct.tolist()))
    # Numbers that agree to 15 digits have one label, and so are one level.
    return factor_of(codes, labels)


def factor_of(codes: Codes, labels: Sequence[str], levels: Iterable[str] | None = None) -> Factor:
    """The factor of the rows ``labels[codes]``. Its `levels` default to the distinct labels."""
    levels = tuple(dict.fromkeys(labels) if levels is None else levels)
    return Factor(recode(codes, labels, levels), levels)


def read_number(label: str) -> float:
    """Read a number as R does; NaN if the text is not one."""
    label = label.strip()
    if _DECIMAL.fullmatch(label):
        return float(label)
    return float.fromhex(label) if _HEXADECIMAL.fullmatch(label) else np.nan


def _number_label(number: float) -> str:
    # Most identifiers and years need no choice of notation.
    is_plain = number.is_integer() and number % 1000 and abs(number) < 1e15
    return str(int(number)) if is_plain else number_text(number)


def integer_label(label: str) -> str:
    """R writes the double 100000 as 1e+05, but an integer in full."""
    return f"{float(label):.0f}" if "e+" in label and abs(float(label)) < 2**31 else label


@lru_cache(maxsize=1024, typed=True)
def spellings(number: Any) -> tuple[str, ...]:
    """The labels that a number may have as a level: that of a double, and that of an integer."""
    if isinstance(number, bool | np.bool_):
        return (label_text(number),)
    if not float(number).is_integer():
        return (label_text(float(number)),)
    # A double's label has 15 digits, which would run longer identifiers together.
    return (str(int(number)), *([label_text(float(number))] if abs(number) < 1e15 else []))


def respelled(label: str, known: Container[str | None]) -> str:
    """`label`, or else the `known` label of the same number, as 1e+05 is of 100000."""
    if label in known or not NUMBER_LABEL.fullmatch(label):
        return label
    same = spellings(float(label))
    return next((other for other in same if other in known), label) if label in same else label


def strings_of(value: Text) -> list[str | None]:
    labels = (*value.labels, None)
    return [labels[code] for code in value.codes.tolist()]


def relabel(value: Text, change: Callable[[str], str | None]) -> Text:
    """Change each string, at the cost of one call for each distinct one."""
    return pick_rows(text(map(change, value.labels)), value.codes)


def recode(codes: Codes, labels: Sequence[str], levels: Sequence[str]) -> Codes:
    """Turn places among `labels` into places among `levels`. Any other label becomes NA."""
    if labels == levels:
        return codes
    position = {level: code for code, level in enumerate(levels)}
    return np.array([*(position.get(label, -1) for label in labels), -1], np.int32)[codes]


def drop_unused_levels(factor: Factor) -> Factor:
    """The factor without its unused levels and its contrasts; or itself, if all are used."""
    occurs = np.zeros(len(factor.levels) + 1, bool)
    # Most factors show all their levels early, which saves a pass over a long column.
    for codes in (factor.codes[: 20 * len(occurs) + 1000], factor.codes):
        occurs[codes] = True
        if occurs[:-1].all():
            return factor
    levels = tuple(level for level, used in zip(factor.levels, occurs, strict=False) if used)
    return Factor(recode(factor.codes, factor.levels, levels), levels, factor.ordered)


def without_contrasts(value: Value) -> Value:
    return replace(value, contrasts=None) if isinstance(value, Factor) else value


def in_units_of(like: Value, result: Value) -> Value:
    """`result` as dates or durations if `like` holds those, and otherwise as it is."""
    return replace(like, values=as_numbers(result)) if isinstance(like, Times) else result


def refuse_dates(*values: Value) -> None:
    """Dates and times are not numbers, though durations are."""
    for value in filter(is_date, values):
        raise WrongKind(value)


def as_times(value: Value, like: Times) -> Times:
    """Dates, text or numbers as times that have the unit and the time zone of `like`."""
    if isinstance(value, Times):
        if value.elapsed != like.elapsed:
            raise WrongKind(value, f"{kind_of(like)}s")
        return replace(like, values=value.counted_in(like.unit))
    if isinstance(value, Text | Factor) and not like.elapsed:
        return parse_times(as_text(value), like)
    return replace(like, values=as_numbers(value))


def concatenate(values: Sequence[Value]) -> Value:
    """R's ``c``: the values end to end, as the most general kind among them."""
    parts = [as_vector(value) for value in values]
    first = parts[0]
    if len(parts) == 1:
        return without_contrasts(first)
    if isinstance(first, Times):
        if any(isinstance(part, Times) and part.unit != first.unit for part in parts):
            first = replace(first, unit="secs") if first.elapsed else first
        return replace(first, values=np.concatenate([as_times(p, first).values for p in parts]))
    factors = [part for part in parts if isinstance(part, Factor)]
    if len(factors) == len(parts):
        ordered = all(factor.ordered and factor.levels == factors[0].levels for factor in factors)
        joined = _join_text([as_text(factor) for factor in factors])
        return Factor(joined.codes, joined.labels, ordered)
    parts = [codes_of(part) if isinstance(part, Factor) else part for part in parts]
    if any(isinstance(part, Text) for part in parts):
        return _join_text([as_text(part) for part in parts])
    numbers = np.concatenate([as_numbers(part) for part in parts])
    return as_logical(numbers) if all(isinstance(p, Logical) for p in parts) else numbers


def _join_text(parts: Sequence[Text]) -> Text:
    position: dict[str, int] = {}
    codes = []
    for part in parts:
        places = [position.setdefault(label, len(position)) for label in part.labels]
        codes.append(np.array([*places, -1], np.intp)[part.codes])
    return Text(np.concatenate(codes), tuple(position))


def unclassed(value: Value) -> Value:
    """R's ``unclass``: a factor's codes, a date's number of days, and any other value as it is."""
    if isinstance(value, Factor):
        return codes_of(value)
    return value.values if isinstance(value, Times) else value


def codes_of(factor: Factor) -> Floats:
    """A factor's codes as R counts them, from 1."""
    return np.where(factor.codes < 0, np.nan, factor.codes + 1.0)


def fitted_codes(factor: Factor, levels: tuple[str, ...]) -> Floats:
    """Each row's place, from 1, among the `levels` that the factor had when it was fitted."""
    used = drop_unused_levels(factor)
    if new := set(used.levels).difference(levels):
        raise DataError(f"factor has new level {min(new)}")
    return codes_of(factor_of(used.codes, used.levels, levels))


def same_values(x: Value, y: Value, tolerance: float = 0) -> bool:
    x, y = as_vector(x), as_vector(y)
    if isinstance(x, Text | Factor) or isinstance(y, Text | Factor):
        codes = _join_text([as_text(x), as_text(y)]).codes
        return np.array_equal(codes[: len(x)], codes[len(x) :])
    return len(x) == len(y) and np.allclose(as_numbers(x), as_numbers(y), tolerance, 0, True)


def join_rows(parts: Sequence[Value]) -> Value:
    """Values of one kind, one below the other."""
    first = parts[0]
    if len(parts) == 1:
        return first
    if isinstance(first, Matrix):
        blocks = [part.values for part in parts if isinstance(part, Matrix)]
        return replace(first, values=np.concatenate(blocks))
    return concatenate(parts)


def conform(value: Value, like: Value, name: str) -> Value:
    """Read new rows of a variable as it was read when the model was fitted.

    A factor's levels are matched by label; any that are new follow the known ones, unless
    they would need a place in an order.
    """
    if type(value) is not type(like) and is_missing(value).all():
        return pick_rows(like, np.full(len(value), -1))
    match like, value:
        case Factor(), _ if not isinstance(value, Matrix):
            new = drop_unused_levels(as_factor(value))
            known = set(like.levels)
            new = replace(new, levels=tuple(respelled(level, known) for level in new.levels))
            levels = (*like.levels, *(level for level in new.levels if level not in known))
            if like.ordered and len(levels) > len(known):
                raise DataError(f"ordered factor '{name}' has new level {levels[len(known)]}")
            contrasts = like.contrasts if levels == like.levels else None
            return Factor(recode(new.codes, new.levels, levels), levels, like.ordered, contrasts)
        case Text(), Factor():
            return as_text(value)
        case Text(), np.ndarray():
            return relabel(as_text(value), integer_label)
        case Times(), Times() if like.elapsed == value.elapsed:
            return _conform_times(value, like, name)
        case Matrix(), Matrix() | np.ndarray():
            return _conform_matrix(as_matrix(value), like, name)
        case np.ndarray(), Matrix() if value.values.shape[1] == 1:
            return as_numbers(value)
    if kind_of(value) != kind_of(like):
        raise DataError(
            f"variable '{name}' was fitted as {kind_of(like)} but is {kind_of(value)} here"
        )
    return value


def _conform_times(value: Times, like: Times, name: str) -> Times:
    if (value.zone is None) != (like.zone is None):
        fitted, here = ("without", "one") if like.zone is None else ("with", "none")
        raise DataError(f"variable '{name}' was fitted {fitted} a time zone but has {here} here")
    return as_times(value, like)


def _conform_matrix(matrix: Matrix, like: Matrix, name: str) -> Matrix:
    fitted, given = like.values.shape[1], matrix.values.shape[1]
    if fitted != given:
        raise DataError(f"variable '{name}' was fitted with {fitted} columns but has {given} here")
    old, new = like.column_names, matrix.column_names
    if old and new and old != new and len(set(old)) == fitted and set(old) == set(new):
        return replace(like, values=matrix.values[:, [new.index(column) for column in old]])
    return replace(like, values=matrix.values)
