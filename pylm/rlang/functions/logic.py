"""Comparisons, logic with R's rules for NA, and choosing between values."""

from collections.abc import Callable
from functools import partial, reduce
from operator import and_, invert, or_, xor

import numpy as np
import pandas as pd

from pylm.errors import DataError
from pylm.floats import Floats, recycled
from pylm.rlang.registry import rowwise
from pylm.rlang.values.coercion import (
    WrongKind,
    as_logical,
    as_numbers,
    as_text,
    as_times,
    as_vector,
    codes_of,
    concatenate,
    factor_of,
    in_units_of,
    relabel,
    respelled,
    unclassed,
)
from pylm.rlang.values.collation import sort_text
from pylm.rlang.values.kinds import (
    Codes,
    Factor,
    Logical,
    Mask,
    Matrix,
    Text,
    Times,
    Value,
    logical,
    pick_rows,
)
from pylm.rlang.values.recycling import cell_by_cell, common_length, recycle, stretch

_COMPARISONS = {
    "==": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
}
_CONNECTIVES = {"&": and_, "&&": and_, "|": or_, "||": or_, "xor": xor}


def _compare(test: np.ufunc, e1: Value, e2: Value, /) -> Value:
    e1, e2 = _comparable(e1, e2, by_order=test not in (np.equal, np.not_equal))
    if isinstance(e1, Matrix) or isinstance(e2, Matrix):
        return cell_by_cell(
            lambda x, y: np.where(_either_missing(x, y), np.nan, test(x, y)), e1, e2, truth=True
        )
    x, y = recycle(as_numbers(e1), as_numbers(e2))
    return logical(test(x, y), _either_missing(x, y))


for _symbol, _test in _COMPARISONS.items():
    rowwise(_symbol)(partial(_compare, _test))


def _either_missing(x: Floats, y: Floats) -> Mask:
    return np.isnan(x) | np.isnan(y)


def _comparable(x: Value, y: Value, by_order: bool) -> tuple[Value, Value]:
    """Turn two values into numbers that compare as the values do in R."""
    if isinstance(x, Times) and isinstance(y, Times):
        return x.counted_in("secs"), y.counted_in("secs")
    if isinstance(like := x if isinstance(x, Times) else y, Times):
        return as_times(x, like), as_times(y, like)
    if not isinstance(x, Text | Factor) and not isinstance(y, Text | Factor):
        return x, y
    left, right = _labels_like(x, y), _labels_like(y, x)
    scale = tuple(dict.fromkeys(left.labels + right.labels))
    factors = [value for value in (x, y) if isinstance(value, Factor)]
    if by_order:
        for factor in factors:
            if not factor.ordered:
                raise WrongKind(factor, "ordered values")
        if len({factor.levels for factor in factors}) > 1:
            raise DataError("level sets of factors are different")
        scale = factors[0].levels if factors else sort_text(scale)
    first, second = (codes_of(factor_of(each.codes, each.labels, scale)) for each in (left, right))
    return first, second


def _labels_like(value: Value, other: Value) -> Text:
    """`value` as text. A number is spelled as `other` spells it, if that has it as 100000.

    R writes an integer so, and the same double as 1e+05. Here both are float64.
    """
    labels = as_text(value)
    if isinstance(value, Text | Factor) or not any("e+" in label for label in labels.labels):
        return labels
    return relabel(labels, partial(respelled, known=set(as_text(other).labels)))


@rowwise("unary !")
def negate(x: Value, /) -> Value:
    return ~x if isinstance(x, Logical) else _logic(invert, x)


def _connect(symbol: str, x: Value, y: Value, /) -> Value:
    if symbol in ("&&", "||") and (len(x) != 1 or len(y) != 1):
        raise DataError(f"'{symbol}' takes single values; use '{symbol[0]}' for columns")
    return _logic(_CONNECTIVES[symbol], x, y)


for _symbol in _CONNECTIVES:
    rowwise(_symbol)(partial(_connect, _symbol))


def _logic(combine: Callable[..., Logical], *operands: Value) -> Value:
    """Combine truth values. pandas' nullable booleans treat NA as R does."""
    if not any(isinstance(operand, Matrix) for operand in operands):
        length = common_length([len(operand) for operand in operands])
        return combine(*(stretch(as_logical(operand), length) for operand in operands))

    def on_cells(*cells: Floats) -> Floats:
        spread = np.broadcast_arrays(*cells)
        truth = combine(*(as_logical(part.ravel()) for part in spread))
        return as_numbers(truth).reshape(spread[0].shape)

    return cell_by_cell(on_cells, *operands, truth=True)


@rowwise("isTRUE")
def is_true(x: Value, /) -> Logical:
    return logical(np.array([isinstance(x, Logical) and as_numbers(x).tolist() == [1]]))


@rowwise("%in%", "is.element")
def is_among(x: Value, /, table: Value | None) -> Logical:
    return logical(_first_positions(x, table) >= 0)


@rowwise("match")
def match(x: Value, /, table: Value | None, nomatch: Floats | None = None) -> Floats:
    positions = _first_positions(x, table)
    return np.where(
        positions >= 0, positions + 1.0, np.nan if nomatch is None else nomatch[:1].sum()
    )


def _first_positions(x: Value, table: Value | None) -> Codes:
    """The first position of each value in `table`, from 0, or -1 if absent. NA matches NA."""
    if table is None:
        return np.full(len(x), -1)
    x, table = as_vector(x), as_vector(table)
    sought, known = map(as_numbers, _comparable(x, table, by_order=False))
    index = pd.Index(known + 0.0)
    firsts = np.flatnonzero(~index.duplicated())
    return np.append(firsts, -1)[index[firsts].get_indexer(pd.Index(sought + 0.0))]


@rowwise("ifelse")
def ifelse(test: Value, yes: Value, no: Value, /) -> Value:
    """As in R, a factor gives its codes, and a date gives its number of days."""
    truth = as_logical(as_vector(test))
    length, chosen = len(truth), truth.to_numpy(bool, na_value=False)
    choices = [as_vector(unclassed(yes)), as_vector(unclassed(no))]
    if not any(isinstance(choice, Text) for choice in choices):
        first, second = (as_numbers(c if len(c) == 1 else stretch(c, length)) for c in choices)
        numbers = np.where(chosen, first, second)
        numbers[truth.isna()] = np.nan
        is_logical = all(isinstance(choice, Logical) for choice in choices)
        if isinstance(test, Matrix) and not is_logical:
            return Matrix(numbers.reshape(test.values.shape, order="F"), test.column_names)
        return as_logical(numbers) if is_logical else numbers
    rows = [recycled(np.arange(len(choice)), length) for choice in choices]
    positions = np.where(truth.isna(), -1, np.where(chosen, rows[0], rows[1] + len(choices[0])))
    return pick_rows(concatenate(choices), positions)


def _row_extreme(choose: np.ufunc, skip_na: np.ufunc, *values: Value, na_rm: bool = False) -> Value:
    """The least or the greatest of the values in each row."""
    if not values:
        raise DataError("no arguments")
    first = values[0]
    if isinstance(first, Times):
        values = tuple(as_times(value, first).values for value in values)
    return in_units_of(first, reduce(partial(cell_by_cell, skip_na if na_rm else choose), values))


rowwise("pmin")(partial(_row_extreme, np.minimum, np.fmin))
rowwise("pmax")(partial(_row_extreme, np.maximum, np.fmax))
