"""Finding where values are: ``which``, ``which.max`` and ``which.min``."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from pylm.printing.labels import has_unnamed_rows, matrix_frame, named_vector
from pylm.results.row_numbers import rows_index
from pylm.rlang.functions import orderings
from pylm.rlang.public.calling import is_named_in_r
from pylm.rlang.python_data.columns import to_value
from pylm.rlang.values.coercion import as_numbers, as_vector
from pylm.rlang.values.kinds import Matrix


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


def _first_extreme(x: ArrayLike, extreme: np.ufunc) -> Any:
    numbers = as_numbers(as_vector(to_value(x, "x")))
    places = np.flatnonzero(numbers == extreme.reduce(numbers, initial=np.nan))[:1]
    return int(places[0]) + 1 if len(places) and not is_named_in_r(x) else _numbered(places, x)


def _numbered(places: NDArray[np.intp], x: Any) -> Any:
    return named_vector(places + 1, rows_index(x.index, places)) if is_named_in_r(x) else places + 1
