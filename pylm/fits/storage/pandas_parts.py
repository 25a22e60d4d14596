"""Pandas objects as NumPy arrays and names, since pandas' own pickles follow its internals."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from pylm.results.pairing import Unlabelled
from pylm.results.row_numbers import RowNumbers, as_row_numbers, is_default_index

BUILDERS: dict[str, Callable[..., Any]] = {
    "range index": lambda start, stop, step, name: pd.RangeIndex(start, stop, step, name=name),
    "unlabelled rows": Unlabelled,
    "multi-index": lambda levels, codes, names: pd.MultiIndex(levels, codes, names=names),
    "flat index": lambda values, name: pd.Index(
        values, values.dtype, copy=False, name=name, tupleize_cols=False
    ),
    "series": lambda values, index, name: pd.Series(values, index, values.dtype, name, copy=False),
    "data frame": lambda columns, index, names: (
        pd.DataFrame(
            {
                k: pd.Series(column, dtype=column.dtype, copy=False)
                for k, column in enumerate(columns)
            },
            pd.RangeIndex(len(index)),
            copy=False,
        )
        .set_axis(index)
        .set_axis(names, axis=1)
    ),
    "categorical": pd.Categorical.from_codes,
    "intervals": pd.arrays.IntervalArray.from_arrays,
    "zoned times": lambda utc, zone: pd.DatetimeIndex(utc, tz="UTC").tz_convert(zone).array,
    "extension array": lambda values, gaps, dtype: pd.Series(values, dtype=dtype).mask(gaps).array,
}


def take_apart(thing: object) -> tuple[str, tuple[Any, ...]] | None:
    """The builder and its arguments; None for what is not pandas', or has no plain form."""
    match thing:
        case Unlabelled():
            return "unlabelled rows", (len(thing),)
        case RowNumbers() if not is_default_index(thing):
            return take_apart(as_row_numbers(pd.Index(thing.to_numpy(), name=thing.name)))
        case pd.RangeIndex():
            return "range index", (thing.start, thing.stop, thing.step, thing.name)
        case pd.MultiIndex():
            used = thing.remove_unused_levels()
            return "multi-index", (list(used.levels), list(used.codes), list(used.names))
        case pd.Index():
            return "flat index", (_values(thing), thing.name)
        case pd.Series():
            return "series", (_values(thing), thing.index, thing.name)
        case pd.DataFrame():
            columns = [_values(column) for _, column in thing.items()]
            return "data frame", (columns, thing.index, thing.columns)
        case pd.Categorical():
            return "categorical", (thing.codes, thing.categories, thing.ordered)
        case pd.arrays.IntervalArray():
            return "intervals", (thing.left, thing.right, thing.closed)
        case pd.arrays.DatetimeArray() if thing.tz is not None:
            return "zoned times", (np.asarray(pd.DatetimeIndex(thing).tz_convert(None)), thing.tz)
        case pd.api.extensions.ExtensionArray() if thing.dtype.kind in "biuf":
            zero = False if thing.dtype.kind == "b" else 0
            filled = thing.to_numpy(thing.dtype.type, na_value=zero)
            return "extension array", (filled, np.asarray(thing.isna()), str(thing.dtype))
        case pd.api.extensions.ExtensionArray() if thing.dtype.type is str:
            # `str` makes plain text of a factor's `Level`, whose class must not be stored.
            strings = np.array(list(map(str, thing.to_numpy(object, na_value=""))), object)
            return "extension array", (strings, np.asarray(thing.isna()), str(thing.dtype))
    return None


def _values(column: "pd.Series[Any] | pd.Index[Any]") -> Any:
    return column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array
