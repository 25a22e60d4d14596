"""The columns of other libraries, and Python's sequences, as arrays of NumPy's or pandas'."""

import datetime
import numbers
from collections.abc import Mapping, Set
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from pylm.errors import DataError
from pylm.rlang.values.coercion import recode
from pylm.rlang.values.collation import sort_text
from pylm.rlang.values.kinds import logical
from pylm.rlang.values.recycling import checked_length

#: Floats that a file held as integers. Unlike ``Int64``, they take fractions and suit NumPy.
INTEGERS_WITH_GAPS = np.dtype(float, metadata={"integers": True})
_SCALARS = (numbers.Number, str, np.generic, datetime.date, datetime.timedelta)


def is_data(thing: object) -> bool:
    """Whether an object is a scalar or a column, rather than, say, a fit."""
    return isinstance(thing, (*_SCALARS, list, tuple, range)) or hasattr(type(thing), "__array__")


def snapshot(thing: Any, depth: int = 3) -> Any:
    """The same values, out of reach of the user's later edits.

    Containers are followed only to `depth`, since one such as ``locals()`` may hold itself.
    """
    if isinstance(thing, pd.Series | pd.DataFrame):
        return thing.copy(deep=False)
    if isinstance(thing, np.ndarray):
        return thing.copy(order="K")
    if isinstance(thing, pd.api.extensions.ExtensionArray):
        return thing.copy()
    if isinstance(thing, list | tuple):
        is_nested = depth and thing and not isinstance(thing[0], _SCALARS)
        return [snapshot(entry, depth - 1) for entry in thing] if is_nested else list(thing)
    if isinstance(thing, Mapping) and depth:
        return {key: snapshot(entry, depth - 1) for key, entry in thing.items()}
    return thing.clone() if library_of(thing) == "polars" and hasattr(thing, "clone") else thing


def plain_column(column: Any, name: str) -> Any:
    """A Polars or Arrow column as pandas would hold it; anything else as it is."""
    if library_of(column) not in ("polars", "pyarrow") or hasattr(type(column), "schema"):
        return column
    return to_array(column, name)


def to_array(column: Any, name: str) -> Any:
    """Any library's column, a sequence or a scalar, as an array of NumPy's or pandas'.

    Polars' and Arrow's floats are copied, as they may lie in a NumPy array that the user edits.
    """
    if isinstance(column, pd.Series | pd.Index) and not isinstance(column, pd.MultiIndex):
        return column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array
    if isinstance(column, pd.api.extensions.ExtensionArray):
        return column.to_numpy() if type(column) is pd.arrays.NumpyExtensionArray else column
    if column is None or column is pd.NA or isinstance(column, _SCALARS):
        column = [column]
    library = library_of(column)
    if library == "polars" and hasattr(column, "dtype"):
        return _from_polars(column)
    if library == "pyarrow" and hasattr(column, "type"):
        return _from_arrow(column)
    if is_partitioned(column):
        raise DataError(f"'{name}' is a Dask frame; give it as data=, and name its columns alone")
    if isinstance(column, range):
        checked_length((column.stop - column.start) // column.step if column else 0)
        return np.arange(column.start, column.stop, column.step)
    if isinstance(column, list | tuple):
        # Without `object`, NumPy would turn a NaN among strings into "nan".
        return _checked_shape(np.array(column, dtype=object), name)
    if isinstance(column, np.ma.MaskedArray):
        plain, numeric = np.asarray(column), column.dtype.kind in "fiu"
        filled = (np.nan, plain) if numeric else (None, plain.astype(object))
        return _checked_shape(np.where(np.ma.getmaskarray(column), *filled), name)
    if hasattr(column, "__array__") and not isinstance(column, type):
        return _checked_shape(np.atleast_1d(np.asarray(column)), name)
    hint = "; a set has no order, so make it a list" if isinstance(column, Set) else ""
    kind = "dict" if isinstance(column, Mapping) else type(column).__name__
    raise DataError(f"'{name}' is a Python {kind}, not a column of data{hint}")


def library_of(thing: object) -> str:
    """The package that defines an object's class, found without importing it."""
    return type(thing).__module__.partition(".")[0]


def is_partitioned(thing: object) -> bool:
    return library_of(thing) == "dask" and type(thing).__name__ == "DataFrame"


def _checked_shape(array: np.ndarray, name: str) -> np.ndarray:
    if array.ndim > 2:
        raise DataError(f"'{name}' has {array.ndim} dimensions, but a variable has one or two")
    return array


def _from_arrow(column: Any) -> Any:
    # Polars hands its text to Arrow as views, for which pandas has no type.
    if str(column.type) == "string_view":
        try:
            column = column.cast("large_string")
        except NotImplementedError:  # Before version 18, pyarrow cannot cast them.
            return np.array(column.to_pylist(), object)
    array = pd.arrays.ArrowExtensionArray(column)
    return array.to_numpy(float, copy=True, na_value=np.nan) if array.dtype.kind == "f" else array


def _from_polars(series: Any) -> Any:
    kind = series.dtype.base_type().__name__
    if kind == "String":
        return pd.arrays.ArrowExtensionArray(series.to_arrow())
    if kind in ("Categorical", "Enum"):
        codes, found = _from_polars(series.cast(str)).factorize()
        labels = tuple(found.tolist())
        # A Categorical's categories have no order of their own.
        levels = tuple(series.dtype.categories) if kind == "Enum" else sort_text(labels)
        return pd.Categorical.from_codes(recode(codes, labels, levels), pd.Index(levels))
    if kind == "Boolean":
        return logical(series.fill_null(False).to_numpy(), series.is_null().to_numpy())
    if kind == "Datetime" and series.dtype.time_zone:
        stamps = pd.DatetimeIndex(series.to_numpy(), tz="UTC")
        return stamps.tz_convert(series.dtype.time_zone).array
    return (series.cast(float) if series.dtype.is_numeric() else series).to_numpy(writable=True)


def holds_integers(array: Any) -> bool:
    """Whether R would call these numbers integers, and so label one 100000 and not 1e+05."""
    is_marked = getattr(array.dtype, "metadata", None) == INTEGERS_WITH_GAPS.metadata
    return is_marked or infer_dtype(array) == "integer"
