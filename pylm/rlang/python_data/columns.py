"""Python's columns and scalars as R values, and back."""

import datetime
import numbers
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from pylm.errors import ArgumentError, DataError
from pylm.printing.labels import label_text, label_texts
from pylm.results.row_numbers import is_default_index
from pylm.rlang.python_data.arrays import to_array
from pylm.rlang.python_data.contrasts import carried_contrasts
from pylm.rlang.python_data.levels import to_categorical
from pylm.rlang.values.coercion import (
    as_factor,
    as_logical,
    as_numbers,
    as_text,
    factor_of,
    join_columns,
)
from pylm.rlang.values.kinds import Factor, Logical, Matrix, Text, Times, Value, logical, pick_rows
from pylm.rlang.values.times import from_pandas, to_pandas

_FLOAT = np.dtype(np.float64)
_NUMBERS = (numbers.Real, Decimal, np.bool_)


def to_value(column: Any, name: str) -> Value:
    """What a Python column or scalar means in R. The result may share memory with `column`."""
    if type(column) is np.ndarray and column.ndim == 1 and column.dtype.kind in "fiu":
        return column.astype(_FLOAT, copy=False)
    if isinstance(column, pd.Series) and column.dtype is _FLOAT:
        return np.asarray(column.values)
    if type(column) in (float, int, np.float64):
        return np.array([_to_float(column)])
    if isinstance(column, pd.DataFrame):
        return frame_matrix(column, name)
    array = to_array(column, name)
    if array.ndim == 2:
        return _matrix(array, name)
    return _vector(array, name)


def _vector(array: Any, name: str) -> Value:
    dtype = array.dtype
    if isinstance(array, pd.Categorical):
        return _factor(array, name)
    if isinstance(dtype, pd.ArrowDtype) and hasattr(dtype.pyarrow_dtype, "index_type"):
        return _factor(array.__arrow_array__().to_pandas().array, name)
    if isinstance(dtype, pd.ArrowDtype) and dtype.kind in "mM":
        array = array.__arrow_array__().to_pandas(date_as_object=False).array
    if isinstance(dtype, pd.PeriodDtype | pd.IntervalDtype):
        return _factor(pd.Categorical(array), name)
    if isinstance(dtype, pd.SparseDtype):
        return _vector(np.asarray(array), name)
    is_numpy = isinstance(array, np.ndarray)
    match dtype.kind:
        case "f" | "i" | "u":
            floats = array if is_numpy else array.to_numpy(_FLOAT, na_value=np.nan)
            return np.asarray(floats, _FLOAT)
        case "b" if is_numpy:
            return logical(array)
        case "b":
            return logical(array.to_numpy(bool, na_value=False), np.asarray(array.isna()))
        case "M":
            return from_pandas(pd.DatetimeIndex(array))
        case "m":
            return from_pandas(pd.TimedeltaIndex(array))
        case "O" | "U" | "T" | "S":
            return _objects(array, name)
    raise DataError(f"variable '{name}' has the type {dtype}, which has no meaning in a model")


def _factor(categorical: Any, name: str) -> Factor:
    categories = categorical.categories
    ordered = bool(categorical.ordered)
    if isinstance(categories, pd.IntervalIndex):
        # pandas orders the intervals of its `cut` unasked, and R does not.
        labels, ordered = tuple(map(_interval_label, categories)), False
    elif categories.dtype.kind in "mM":
        factor = as_factor(to_value(categories, name))
        labels = tuple(factor.levels[code] for code in factor.codes)
    else:
        labels = tuple(label_texts(categories))
    factor = factor_of(categorical.codes, labels)
    return Factor(factor.codes, factor.levels, ordered, carried_contrasts(categorical))


def _interval_label(interval: Any) -> str:
    opening, closing = "(["[interval.closed_left], ")]"[interval.closed_right]
    return f"{opening}{label_text(interval.left)},{label_text(interval.right)}{closing}"


def _objects(array: Any, name: str) -> Value:
    """A column of strings or other Python objects. Its distinct values decide its kind."""
    if isinstance(array, np.ndarray):
        array = array.astype(object, copy=False)
        if infer_dtype(array, skipna=False) in ("floating", "mixed-integer-float"):
            return np.asarray(array, _FLOAT)
    try:
        codes, distinct = pd.factorize(array)
    except (TypeError, NotImplementedError):
        return _stacked(array, name)
    items = distinct.tolist()
    kinds = set(map(type, items))

    def all_are(*classes: Any) -> bool:
        return all(issubclass(kind, classes) for kind in kinds)

    if not items:
        return as_logical(np.full(len(codes), np.nan)) if len(codes) else np.empty(0)
    if kinds == {str}:
        return Text(codes, tuple(items))
    if all_are(datetime.timedelta, np.timedelta64):
        return pick_rows(from_pandas(pd.TimedeltaIndex(items)), codes)
    if all_are(*_NUMBERS):
        found = pick_rows(np.array(list(map(_to_float, items))), codes)
        # True and 1 hash alike, so the distinct values alone cannot tell that all are truths.
        truths = all_are(bool, np.bool_) and infer_dtype(array[codes >= 0]) == "boolean"
        return as_logical(found) if truths else found
    if all_are(datetime.date, np.datetime64):
        return pick_rows(_dates(items, name), codes)
    if any(issubclass(k, tuple | complex | bytes) or k.__repr__ is object.__repr__ for k in kinds):
        return _stacked(array, name)
    return as_text(factor_of(codes, tuple(map(label_text, items))))


def _to_float(number: Any) -> float:
    try:
        return float(number)
    except OverflowError:
        return np.inf if number > 0 else -np.inf


def _dates(items: list[Any], name: str) -> Times:
    zones = {getattr(item, "tzinfo", None) for item in items}
    if None in zones and len(zones) > 1:
        raise DataError(f"variable '{name}' mixes times with and without a time zone")
    return from_pandas(pd.DatetimeIndex(pd.to_datetime(items, utc=len(zones) > 1)))


def _stacked(array: Any, name: str) -> Matrix:
    """A column that holds a list of numbers in each row is a matrix."""
    try:
        rows = np.array(array.tolist())
    except ValueError:
        rows = np.empty(0)
    if rows.ndim != 2 or rows.dtype.kind not in "fiub":
        raise DataError(f"variable '{name}' holds objects that are not numbers, text or dates")
    return _matrix(rows, name)


def _matrix(array: np.ndarray, name: str) -> Matrix:
    if array.dtype.kind in "fiub":
        return Matrix(array.astype(_FLOAT, copy=False), is_logical=array.dtype.kind == "b")
    cells = _vector(array.ravel(), name)
    if not isinstance(cells, np.ndarray | Logical):
        raise DataError(f"the matrix '{name}' is not numeric")
    return Matrix(as_numbers(cells).reshape(array.shape), is_logical=isinstance(cells, Logical))


def frame_matrix(frame: pd.DataFrame, name: str) -> Matrix:
    """A frame of numbers as a matrix. Default column numbers are not names."""
    names = None if is_default_index(frame.columns) else tuple(label_texts(frame.columns))
    if all(isinstance(dtype, np.dtype) and dtype.kind in "fiu" for dtype in set(frame.dtypes)):
        return Matrix(frame.to_numpy(_FLOAT), names)
    columns = []
    for label, series in frame.items():
        columns.append(to_value(series, f"{name}${label}"))
        if not isinstance(columns[-1], np.ndarray | Logical):
            raise DataError(f"'{name}' cannot be a matrix: its column '{label}' is not numeric")
    return join_columns(columns, len(frame), names)


def to_python(value: Value) -> Any:
    """An R value as an ordinary array of its own, for the user to keep or change.

    Truth values among which is an NA come as pandas' nullable booleans, and strings as objects.
    """
    match value:
        case np.ndarray():
            return value.copy()
        case Matrix():
            complete = value.is_logical and not np.isnan(value.values).any()
            return value.values.astype(bool if complete else _FLOAT)
        case Text():
            return np.array([*value.labels, np.nan], dtype=object)[value.codes]
        case Factor():
            return to_categorical(value)
        case Times():
            stamps = to_pandas(value)
            return stamps.to_numpy(copy=True) if value.zone is None else stamps.array
    return value.copy() if value.isna().any() else value.to_numpy(bool, copy=True)


def contrast_spec(spec: Any, name: str) -> Any:
    """The contrasts that a user gives the factor `name`, as R's name for them or as a value."""
    # Contrasts are looked up by name, so a user's own contr_sum would be taken for pylm's.
    if callable(spec) and not str(getattr(spec, "__module__", "")).startswith("pylm."):
        raise ArgumentError(
            f"the contrasts of '{name}' are a function of your own; give the matrix that it makes"
        )
    if isinstance(spec, str) or callable(spec):
        return str(getattr(spec, "__name__", spec)).replace("_", ".")
    return to_value(spec, name)
