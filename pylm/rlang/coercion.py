"""R's conversions between kinds of value."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from pylm.errors import DataError
from pylm.printing.numbers import number_text
from pylm.rlang.values import (
    Codes,
    Factor,
    Logical,
    Matrix,
    Numbers,
    Text,
    Times,
    Value,
    kind_of,
    logical,
)


def as_numbers(value: Value) -> Numbers:
    """A value that arithmetic may be done on, as float64."""
    match value:
        case np.ndarray():
            return value
        case Times():
            return value.values
        case Matrix() if value.values.shape[1] == 1:
            return value.values[:, 0]
        case Text() | Factor() | Matrix():
            raise DataError(f"a {kind_of(value)} value stands where numbers are needed")
    return value.to_numpy(np.float64, na_value=np.nan)


def as_logical(value: Value) -> Logical:
    if isinstance(value, Logical):
        return value
    numbers = as_numbers(value)
    return logical(numbers != 0, np.isnan(numbers))


def as_factor(value: Value) -> Factor:
    """The factor that R makes of a value: its distinct values, sorted, are the levels."""
    match value:
        case Factor():
            return value
        case Text():
            levels = sort_text(value.labels)
            return Factor(recode(value.codes, value.labels, levels), levels)
        case Logical():
            return Factor(value.to_numpy(np.int8, na_value=-1), ("FALSE", "TRUE"))
    numbers = as_numbers(value)
    distinct = np.unique(numbers[~np.isnan(numbers)])
    codes = np.where(np.isnan(numbers), -1, np.searchsorted(distinct, numbers))
    return Factor(codes, tuple(number_text(number) for number in distinct))


def sort_text(labels: Iterable[str]) -> tuple[str, ...]:
    """Sort as on an R user's desktop: ``a A b B``, accents beside their letters."""

    def key(label: str) -> tuple[str, str, str]:
        decomposed = unicodedata.normalize("NFD", label)
        letters = "".join(c for c in decomposed if not unicodedata.combining(c))
        return letters.casefold(), decomposed.casefold(), decomposed.swapcase()

    return tuple(sorted(labels, key=key))


def recode(codes: Codes, labels: Sequence[str], levels: Sequence[str]) -> Codes:
    """Turn codes into `labels` into codes into `levels`; a label that is no level becomes NA."""
    if labels == levels:
        return codes
    position = {level: code for code, level in enumerate(levels)}
    return np.array([*(position.get(label, -1) for label in labels), -1], np.int32)[codes]


def drop_unused_levels(factor: Factor) -> Factor:
    """The factor itself when every level occurs."""
    occurs = np.zeros(len(factor.levels) + 1, bool)
    # Most factors show all their levels early, which saves a pass over a long column.
    for codes in (factor.codes[: 20 * len(occurs) + 1000], factor.codes):
        occurs[codes] = True
        if occurs[:-1].all():
            return factor
    levels = tuple(level for level, used in zip(factor.levels, occurs, strict=False) if used)
    return replace(factor, codes=recode(factor.codes, factor.levels, levels), levels=levels)


def conform(value: Value, like: Value, name: str) -> Value:
    """Read new rows of a variable as it was read when the model was fitted.

    A factor's levels are matched by label; any that are new follow the known ones.
    """
    if isinstance(like, Factor):
        new = as_factor(value)
        known = set(like.levels)
        levels = (*like.levels, *(level for level in new.levels if level not in known))
        return replace(like, codes=recode(new.codes, new.levels, levels), levels=levels)
    if isinstance(like, Text) and isinstance(value, Factor):
        return Text(value.codes, value.levels)
    if isinstance(like, Times) and isinstance(value, Times) and like.unit != value.unit:
        seconds = 86400.0
        converted = value.values * seconds if like.unit == "secs" else value.values / seconds
        return Times(converted, like.unit)
    if type(value) is not type(like):
        raise DataError(
            f"variable '{name}' was fitted as {kind_of(like)} but is {kind_of(value)} here"
        )
    return value
