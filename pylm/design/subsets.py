"""R's rules for the rows that a `subset` picks."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pylm.errors import ArgumentError
from pylm.floats import Floats
from pylm.printing.labels import row_labels
from pylm.rlang.values import subscripts
from pylm.rlang.values.coercion import recode
from pylm.rlang.values.kinds import Codes, Logical, Mask, Text, Value, is_missing, kind_of


class Selection(NamedTuple):
    """Row `positions`, from 0. Where the condition was NA, the row is picked but `unknown`."""

    positions: Codes
    unknown: Mask | None = None


def select_rows(subset: Value, index: "pd.Index[Any]", quoted: bool) -> Selection:
    if isinstance(subset, Logical):
        return _by_condition(subset, len(index), quoted)
    if isinstance(subset, Text):
        return _by_name(subset, index)
    if not isinstance(subset, np.ndarray):
        raise ArgumentError(f"'subset' must be logical or row numbers, not a {kind_of(subset)}")
    if not quoted:
        raise ArgumentError(
            "'subset' is an array of numbers, which could count rows from 0 or from 1; pass a"
            ' boolean mask, or quote an expression, such as subset="rows", whose rows count from 1'
        )
    return _by_number(subset, len(index))


def _by_condition(condition: Logical, size: int, quoted: bool) -> Selection:
    picked, unknown = condition.to_numpy(bool, na_value=True), is_missing(condition)
    if len(condition) != size:
        if not quoted or not len(condition) or size % len(condition):
            raise ArgumentError(f"'subset' has length {len(condition)}, but there are {size} rows")
        picked, unknown = np.resize(picked, size), np.resize(unknown, size)
    positions = np.flatnonzero(picked)
    return Selection(positions, unknown[positions] if unknown.any() else None)


def _by_name(names: Text, index: "pd.Index[Any]") -> Selection:
    if not index.is_unique:
        raise ArgumentError("'subset' picks rows by name, but the rows' names are not unique")
    positions = recode(names.codes, names.labels, tuple(row_labels(index)))
    if (positions < 0).any():
        stray = (*names.labels, "NA")[names.codes[positions.argmin()]]
        raise ArgumentError(f"'subset' names the row '{stray}', which is not in the data")
    return Selection(positions)


def _by_number(numbers: Floats, size: int) -> Selection:
    numbers = np.trunc(numbers)
    if (numbers == 0).any():
        raise ArgumentError(
            "'subset' holds a 0, but quoted row numbers count from 1, as in R; add 1 to Python's"
            " positions, or pass a boolean mask"
        )
    if (numbers < 0).any() and not (numbers < 0).all():
        raise ArgumentError("'subset' mixes positive and negative row numbers")
    if not (numbers <= size).all():
        stray = numbers[~(numbers <= size)][0]
        raise ArgumentError(f"'subset' asks for row {stray:.0f}, but there are {size} rows")
    return Selection(subscripts.positions(numbers, size))
