"""R's arithmetic operators."""

from collections.abc import Callable
from functools import partial

import numpy as np

from pylm.errors import DataError
from pylm.floats import Floats
from pylm.rlang.registry import rowwise
from pylm.rlang.values.coercion import as_matrix, as_numbers, in_units_of, refuse_dates
from pylm.rlang.values.kinds import Matrix, Times, Value, is_date
from pylm.rlang.values.recycling import cell_by_cell, checked_length, recycle


@rowwise("I", "offset", "identity", "unname", "invisible", "suppressWarnings")
def identity(x: Value, /) -> Value:
    return x


@rowwise("unary +")
def positive(x: Value, /) -> Value:
    return multiply(x, np.ones(1))


@rowwise("unary -")
def negative(x: Value, /) -> Value:
    return multiply(x, -np.ones(1))


@rowwise("+")
def add(e1: Value, e2: Value, /) -> Value:
    if isinstance(e2, Times) and not is_date(e1):
        e1, e2 = e2, e1
    if is_date(e2):
        raise DataError("two dates cannot be added")
    return _add_or_subtract(np.add, e1, e2)


@rowwise("-")
def subtract(e1: Value, e2: Value, /) -> Value:
    if is_date(e2) and not is_date(e1):
        raise DataError("a date can be subtracted only from a date")
    return _add_or_subtract(np.subtract, e1, e2)


def _add_or_subtract(compute: Callable[..., Floats], e1: Value, e2: Value) -> Value:
    """Two dates or two durations give a duration. A date and a duration give a date."""
    if isinstance(e1, Times) and isinstance(e2, Times):
        if e1.elapsed == e2.elapsed:
            unit = e1.unit if e1.unit == e2.unit else "secs"
            spans = compute(*recycle(e1.counted_in(unit), e2.counted_in(unit)))
            return Times(spans, unit, elapsed=True)
        steps = e2.counted_in(e1.unit)
        e2 = np.rint(steps) if e1.unit == "days" else steps
    return in_units_of(e1 if isinstance(e1, Times) else e2, cell_by_cell(compute, e1, e2))


@rowwise("*")
def multiply(e1: Value, e2: Value, /) -> Value:
    return in_units_of(e1 if isinstance(e1, Times) else e2, _operate(np.multiply, e1, e2))


@rowwise("/")
def divide(e1: Value, e2: Value, /) -> Value:
    refuse_dates(e1, e2)
    if isinstance(e1, Times) and isinstance(e2, Times):
        return cell_by_cell(np.divide, e1.counted_in("secs"), e2.counted_in("secs"))
    return in_units_of(e1, cell_by_cell(np.divide, e1, e2))


def _power(base: Floats, exponent: Floats) -> Floats:
    if exponent.size == 1 and exponent.item() == 2:
        return base * base
    # Unlike `np.power`, this uses C's `pow` on every processor. Adding 0 turns -0 into 0.
    result: Floats = np.float_power(base + 0.0, exponent)
    if exponent.size == 1 and exponent.item().is_integer():
        return result
    undefined = (base < 0) & (np.isinf(exponent) | (exponent != np.floor(exponent)))
    return np.where(undefined, np.nan, np.where(exponent == 2, base * base, result))


def _quotient(x: Floats, y: Floats) -> Floats:
    ratio = x / y
    return np.where(np.abs(ratio) < 2.0**52, np.floor_divide(x, y), ratio)


def _operate(compute: Callable[..., Floats], e1: Value, e2: Value, /) -> Value:
    refuse_dates(e1, e2)
    return cell_by_cell(compute, e1, e2)


rowwise("^", "**")(partial(_operate, _power))
rowwise("%%")(partial(_operate, np.remainder))
rowwise("%/%")(partial(_operate, _quotient))


@rowwise("%*%")
def matrix_product(x: Value, /, y: Value) -> Matrix:
    """As in R, a vector is a row or a column, whichever makes the product possible."""
    right = as_matrix(y).values
    if isinstance(x, Matrix):
        left = x.values
        right = right.T if left.shape[1] == 1 and not isinstance(y, Matrix) else right
    else:
        left = as_numbers(x)[None, :] if len(x) == len(right) else as_numbers(x)[:, None]
    if left.shape[1] != len(right):
        raise DataError("non-conformable arguments")
    if right.shape[1] > left.shape[1]:
        checked_length(len(left) * right.shape[1])
    return Matrix(left @ right, y.column_names if isinstance(y, Matrix) else None)
