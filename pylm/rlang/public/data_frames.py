"""R's ``data.frame`` and ``expand.grid``, for use from Python."""

import math
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_list_like

from pylm.errors import ArgumentError, DataError, user_frame
from pylm.printing.labels import label_texts
from pylm.results.named import NamedVector
from pylm.results.row_numbers import is_default_index, is_numbered, rows_index
from pylm.rlang.public.factors import factor
from pylm.rlang.public.names import check_same_order
from pylm.rlang.python_data.arrays import plain_column, to_array
from pylm.rlang.python_data.columns import to_python, to_value
from pylm.rlang.values.recycling import checked_length
from pylm.syntax.calls import argument_texts
from pylm.syntax.names import column_names, make_name


def data_frame(
    *unnamed: Any,
    row_names: Any = None,
    check_names: bool = True,
    stringsAsFactors: bool = False,
    **columns: Any,
) -> pd.DataFrame:
    """A frame of the given columns, which are joined by position. Shorter ones are recycled.

    Two columns that have the same names in different orders are refused.

    Parameters
    ----------
    *unnamed : array_like, DataFrame or dict
        A frame or a dict gives all its columns. A vector is named as it is written in the call.
    row_names : array_like or str, optional
        The labels of the rows, or the name of the column that holds them.
    check_names : bool
        Whether a name that comes from the call is made a valid R name: ``d["x"]`` gives ``d.x``.
        Also whether repeated names are made distinct.
    stringsAsFactors : bool
        Whether text becomes a factor.
    **columns : array_like
        Columns by name.

    Returns
    -------
    DataFrame
        Its rows have the labels of the first Series or frame that is given. Without any, they are
        labelled from 0 and print from 1, also after filtering and sorting.

    Examples
    --------
    >>> x = c(1, 2)
    >>> rprint(data_frame(x, group="a"))
      x group
    1 1     a
    2 2     a
    """
    given = [*_named_from_call(unnamed, check_names), *columns.items()]
    pairs = [pair for name, column in given for pair in _split(name, column)]
    rows = max((len(value) for _, value in pairs), default=0)
    if any(len(value) != rows and (not len(value) or rows % len(value)) for _, value in pairs):
        lengths = ", ".join(f"{name} {len(value)}" for name, value in pairs)
        raise DataError(f"arguments imply differing number of rows: {lengths}")
    check_same_order(given)
    names = [name for name, _ in pairs]
    names = column_names(names, check=False) if check_names else names
    arrays = []
    for _, array in pairs:
        full = array.copy() if len(array) == rows else array.take(np.arange(rows) % len(array))
        arrays.append(factor(full) if stringsAsFactors and _is_text(array) else full)
    indexes = (column.index for _, column in given if _labels_rows(column))
    index = rows_index(next((each for each in indexes if len(each) == rows), pd.RangeIndex(rows)))
    if row_names is not None:
        labels = [row_names] if isinstance(row_names, str) else row_names
        if isinstance(row_names, str) and row_names in names:
            labels = arrays.pop(names.index(row_names))
            names.remove(row_names)
        if not is_list_like(labels) or getattr(labels, "ndim", 1) != 1:
            raise ArgumentError("'row_names' must be a label for each row, or a column's name")
        index = pd.Index(label_texts(pd.Index(labels)))
        if arrays and len(index) != rows:
            raise DataError(f"there are {len(index)} 'row_names' for {rows} rows")
    frame = pd.DataFrame(dict(enumerate(arrays)), index=index, copy=False)
    frame.columns = pd.Index(names)
    return frame


def expand_grid(
    *unnamed: Any, KEEP_OUT_ATTRS: bool = True, stringsAsFactors: bool = True, **columns: Any
) -> pd.DataFrame:
    """A frame of every combination of the given values. The first column varies fastest.

    Parameters
    ----------
    *unnamed : array_like or dict
        Vectors, which are named ``Var1``, ``Var2`` and so on, or a dict of vectors by name.
    KEEP_OUT_ATTRS : bool
        Taken for R's sake. The result never has R's ``out.attrs``.
    stringsAsFactors : bool
        Whether text becomes a factor, with its levels in the order given.
    **columns : array_like
        Vectors by name.

    Returns
    -------
    DataFrame
        A row for each combination.

    Examples
    --------
    >>> rprint(expand_grid(dose=c(1, 2), supp=c("VC", "OJ")))
      dose supp
    1    1   VC
    2    2   VC
    3    1   OJ
    4    2   OJ
    """
    given: dict[str, Any] = {}
    for place, each in enumerate(unnamed, 1):
        given.update(each.items() if _has_columns(each) else {f"Var{place}": each})
    pairs = [pair for name, each in (given | columns).items() for pair in _split(str(name), each)]
    rows, run, grid = checked_length(math.prod(len(array) for _, array in pairs)), 1, {}
    for name, array in pairs:
        if stringsAsFactors and _is_text(array):
            array = factor(array, levels=pd.unique(array))
        grid[name] = array.take(np.arange(rows) // run % len(array))
        run *= len(array)
    return data_frame(grid)


def _labels_rows(column: object) -> bool:
    """Whether `column` can label a frame. As in R, names that repeat are passed over."""
    if isinstance(column, NamedVector) and not is_numbered(column.index):
        return column.index.is_unique
    return isinstance(column, pd.Series | pd.DataFrame)


def _has_columns(thing: object) -> bool:
    return isinstance(thing, pd.DataFrame | Mapping)


def _is_text(array: Any) -> bool:
    return infer_dtype(array) == "string"


def _named_from_call(unnamed: tuple[Any, ...], check: bool) -> list[tuple[str, Any]]:
    """Each column of the arguments that were given by position, with the name that R gives it."""
    given: list[tuple[str, Any]] = []
    for place, each in enumerate(unnamed):
        if isinstance(each, np.ndarray) and each.ndim == 2:
            given += [(f"X{number}", column) for number, column in enumerate(each.T, 1)]
        elif isinstance(each, pd.DataFrame) and is_default_index(each.columns):
            given += [(f"X{number + 1}", each[number]) for number in range(each.shape[1])]
        elif _has_columns(each):
            given += [(str(name), column) for name, column in each.items()]
        elif text := argument_texts(user_frame()[0], len(unnamed), unnamed)[place]:
            text = written_name(text)
            given.append((make_name(text) if check else text, each))
        else:
            raise ArgumentError("name each column, as in data_frame(x=x, y=y)")
    return given


def written_name(text: str) -> str:
    """R's name for a column that was written as `text`."""
    # The porting guide writes R's d$x as d["x"], and log(x) as np.log(x).
    return re.sub(r"""\[["']([\w.]+)["']\]""", r"$\1", re.sub(r"\bnp\.", "", text))


def _split(name: str, column: object) -> list[tuple[str, Any]]:
    """One argument's columns, each keeping its type."""
    if isinstance(column, pd.DataFrame):
        parts = [(str(label), to_array(series, name)) for label, series in column.items()]
    elif (array := to_array(plain_column(column, name), name)).ndim == 2:
        parts = [(str(place + 1), cells) for place, cells in enumerate(array.T)]
    else:
        parts = [("", array)]
    return [(f"{name}.{s}" if len(parts) > 1 else name, _typed(cells, name)) for s, cells in parts]


def _typed(array: Any, name: str) -> Any:
    if array.dtype != object:
        return array
    is_integer = infer_dtype(array, skipna=False) == "integer"
    return np.array(array.tolist()) if is_integer else to_python(to_value(array, name))
