"""Finding where values are: ``which``, ``which.max``, ``which.min`` and ``order``."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from pylm.arguments import one_number
from pylm.errors import DataError
from pylm.printing.labels import has_unnamed_rows, matrix_frame, named_vector
from pylm.results.named import Places, new_result
from pylm.results.row_numbers import rows_index
from pylm.rlang.functions import orderings
from pylm.rlang.public.calling import is_named_in_r
from pylm.rlang.public.names import check_same_order
from pylm.rlang.python_data.columns import to_value
from pylm.rlang.values.coercion import as_numbers, as_vector
from pylm.rlang.values.kinds import Matrix, is_missing


def which(x: ArrayLike, arr_ind: bool = False, useNames: bool = True) -> Any:
    """The places of the true values, counted from 1.

    Parameters
    ----------
    x : array_like
        Truth values. A missing one counts as false, and a matrix is read column by column.
    arr_ind : bool
        For a matrix, whether to give the row and the column of each place.
    useNames : bool
        Whether the result keeps the names of `x`.

    Returns
    -------
    ndarray, Series or DataFrame
        The places, which are a Series if `x` has names in R: residuals do, and a column of a
        frame does not. With `arr_ind`, a matrix with the columns ``row`` and ``col``.
        ``d.iloc[places - 1]`` picks the rows.

    Examples
    --------
    >>> rprint(which(cars["dist"] > 90))
    [1] 47 48 49
    """
    value = to_value(x, "x")
    places = (orderings.which(value) - 1 if len(value) else np.empty(0)).astype(np.intp)
    if not (arr_ind and isinstance(value, Matrix)):
        return _numbered(places, x if useNames else None)
    columns, rows = np.divmod(places, len(value))
    names = None
    if useNames and isinstance(x, pd.DataFrame) and not has_unnamed_rows(x):
        names = rows_index(x.index, rows)
    return matrix_frame(np.column_stack([rows, columns]) + 1, names, ("row", "col"))


def which_max(x: ArrayLike) -> Any:
    """The place of the first greatest value, counted from 1.

    Parameters
    ----------
    x : array_like
        Numbers. Missing ones are passed over.

    Returns
    -------
    int or Series
        The place. If `x` has names in R, it is a Series of one value, whose label is the name;
        ``int()`` gives the number. It is empty if every value is missing.

    Examples
    --------
    >>> rprint(which_max(cooks_distance(lm("mpg ~ wt", mtcars))))
    Chrysler Imperial
                   17
    """
    return _first_extreme(x, np.fmax)


def which_min(x: ArrayLike) -> Any:
    """The place of the first least value, counted from 1.

    Parameters
    ----------
    x : array_like
        Numbers. Missing ones are passed over.

    Returns
    -------
    int or Series
        The place. If `x` has names in R, it is a Series of one value, whose label is the name;
        ``int()`` gives the number. It is empty if every value is missing.

    Examples
    --------
    >>> which_min(c(4, None, 2, 2))
    3
    """
    return _first_extreme(x, np.fmin)


def order(*keys: ArrayLike, na_last: bool | float = True, decreasing: bool = False) -> Any:
    """The places, counted from 1, that put values in order. Ties keep the order that they had.

    Parameters
    ----------
    *keys : array_like
        Vectors of one length. Each breaks the ties of those before it.
    na_last : bool or NaN
        Whether missing values come last or first. NaN leaves them out.
    decreasing : bool
        Whether the greatest comes first.

    Returns
    -------
    ndarray
        The places, as integers. ``d.iloc[places - 1]`` sorts the rows.

    Examples
    --------
    >>> order(c(30, 10, 20))
    array([2, 3, 1])
    """
    if any(isinstance(key, pd.DataFrame) for key in keys):
        raise DataError("cannot order a frame; give its columns, as in order(d['a'], d['b'])")
    named = [(f"key {place}", key) for place, key in enumerate(keys, 1)]
    check_same_order(named)
    values = [as_vector(to_value(key, name)) for name, key in named]
    if not values:
        return np.empty(0, np.intp)
    last = one_number("na_last", na_last)
    gaps = [is_missing(value) for value in values]
    if not last:
        # A key of its own, before each, brings the missing values to the front.
        flags = [(gap == decreasing).astype(float) for gap in gaps]
        values = [key for pair in zip(flags, values, strict=True) for key in pair]
    places = orderings.order(*values, decreasing=decreasing).astype(np.intp)
    return places[~np.any(gaps, axis=0)[places - 1]] if np.isnan(last) else places


def _first_extreme(x: ArrayLike, extreme: np.ufunc) -> Any:
    numbers = as_numbers(as_vector(to_value(x, "x")))
    places = np.flatnonzero(numbers == extreme.reduce(numbers, initial=np.nan))[:1]
    return int(places[0]) + 1 if len(places) and not is_named_in_r(x) else _numbered(places, x)


def _numbered(places: NDArray[np.intp], x: Any) -> Any:
    if not is_named_in_r(x):
        return places + 1
    named = named_vector(places + 1, rows_index(x.index, places))
    return new_result(named, Places, named.index)
