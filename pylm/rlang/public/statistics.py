"""R's summary statistics, for use from Python. Formulas call the same code."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal, TypeAlias, overload

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from pylm.arguments import checked_whole
from pylm.errors import DataError
from pylm.floats import Floats, as_floats
from pylm.printing.labels import matrix_frame, named_vector
from pylm.results.named import in_step
from pylm.rlang.functions import summaries
from pylm.rlang.public.calling import settings_of
from pylm.rlang.python_data.columns import to_python, to_value
from pylm.rlang.python_data.tables import check_aligned
from pylm.rlang.registry import FUNCTIONS
from pylm.rlang.values.coercion import as_numbers
from pylm.rlang.values.kinds import Factor, Matrix, Named, Text, Times, Value, kind_of
from pylm.rlang.values.moments import mean_of
from pylm.rlang.values.times import to_pandas
from pylm.rlang.values.whole import Column

_Vector: TypeAlias = "Sequence[float] | NDArray[Any] | pd.Series[Any]"


def mean(x: ArrayLike, trim: float = 0, na_rm: bool = False) -> float:
    """The arithmetic mean.

    Parameters
    ----------
    x : array_like
        The numbers.
    trim : float
        The share of the values to drop at each end, from 0 to 0.5.
    na_rm : bool
        Whether to leave out missing values. Otherwise one makes the result NaN.

    Returns
    -------
    float
        The mean; of dates, a date.

    Examples
    --------
    >>> mean(c(1, 2, 6)), mean(c(1, None)), mean(c(1, None), na_rm=True)
    (3.0, nan, 1.0)
    """
    column = _variable(x)
    with np.errstate(all="ignore"):
        if np.isscalar(trim) and not (trim or na_rm) and isinstance(column.example, np.ndarray):
            return float(mean_of(column.example))
        return _scalar(summaries.mean(column, na_rm=na_rm, **settings_of("mean", trim=trim)))


def median(x: ArrayLike, na_rm: bool = False) -> float:
    """The middle value.

    Parameters
    ----------
    x : array_like
        The numbers.
    na_rm : bool
        Whether to leave out missing values. Otherwise one makes the result NaN.

    Returns
    -------
    float
        The median; of dates, a date.

    Examples
    --------
    >>> median(c(1, 2, 6, 9))
    4.0
    """
    return _scalar(summaries.median(_variable(x), na_rm))


def sd(x: ArrayLike, na_rm: bool = False) -> float:
    """The standard deviation, with the divisor n - 1.

    Parameters
    ----------
    x : array_like
        The numbers.
    na_rm : bool
        Whether to leave out missing values. Otherwise one makes the result NaN.

    Returns
    -------
    float
        The standard deviation.

    Examples
    --------
    >>> sd(c(1, 3, 5))
    2.0
    """
    with np.errstate(all="ignore"):
        return _scalar(summaries.sd(_variable(x), na_rm))


@overload
def var(
    x: pd.DataFrame, y: ArrayLike | None = None, na_rm: bool = False, use: str | None = None
) -> pd.DataFrame: ...
@overload
def var(
    x: _Vector, y: _Vector | None = None, na_rm: bool = False, use: str | None = None
) -> float: ...
@overload
def var(
    x: _Vector, y: pd.DataFrame, na_rm: bool = False, use: str | None = None
) -> pd.DataFrame: ...
def var(x: Any, y: Any = None, na_rm: bool = False, use: str | None = None) -> Any:
    """The variance, with the divisor n - 1, or the covariances of columns.

    Parameters
    ----------
    x, y : array_like or DataFrame
        Vectors or matrices with the same number of rows. Without `y`, the columns of `x` are paired
        with one another.
    na_rm : bool
        Whether to leave out missing values. Otherwise one makes the result NaN.
    use : str, optional
        What to do with missing values: "everything" gives NaN, "all.obs" an error, "complete.obs"
        and "na.or.complete" drop incomplete rows, and "pairwise.complete.obs" drops them for each
        pair of columns.

    Returns
    -------
    float or DataFrame
        A number for two vectors. Otherwise a matrix, with a row for each column of `x` and a column
        for each column of `y`.

    Examples
    --------
    >>> var(c(1, 3, 5))
    4.0
    """
    return _association("var", x, y, na_rm=na_rm, use=use)


def cov(x: Any, y: Any = None, use: str = "everything", method: str = "pearson") -> Any:
    """The covariance of two vectors, or those of the columns of `x` with the columns of `y`.

    Parameters
    ----------
    x, y : array_like or DataFrame
        Vectors or matrices with the same number of rows. Without `y`, the columns of `x` are paired
        with one another.
    use : str
        What to do with missing values: "everything" gives NaN, "all.obs" an error, "complete.obs"
        and "na.or.complete" drop incomplete rows, and "pairwise.complete.obs" drops them for each
        pair of columns.
    method : {"pearson", "kendall", "spearman"}
        Whether to use the values, the signs of their differences, or their ranks.

    Returns
    -------
    float or DataFrame
        A number for two vectors. Otherwise a matrix, with a row for each column of `x` and a column
        for each column of `y`.

    Examples
    --------
    >>> cov(c(1, 2, 3), c(2, 4, 9))
    3.5
    """
    return _association("cov", x, y, use=use, method=method)


@overload
def cor(
    x: pd.DataFrame, y: ArrayLike | None = None, use: str = ..., method: str = ...
) -> pd.DataFrame: ...
@overload
def cor(x: _Vector, y: _Vector, use: str = ..., method: str = ...) -> float: ...
@overload
def cor(
    x: _Vector, y: pd.DataFrame | None = None, use: str = ..., method: str = ...
) -> pd.DataFrame: ...
def cor(x: Any, y: Any = None, use: str = "everything", method: str = "pearson") -> Any:
    """Pearson's, Kendall's or Spearman's correlation, of two vectors or of a frame's columns.

    Parameters
    ----------
    x, y : array_like or DataFrame
        Vectors or matrices with the same number of rows. Without `y`, the columns of `x` are paired
        with one another.
    use : str
        What to do with missing values: "everything" gives NaN, "all.obs" an error, "complete.obs"
        and "na.or.complete" drop incomplete rows, and "pairwise.complete.obs" drops them for each
        pair of columns.
    method : {"pearson", "kendall", "spearman"}
        Whether to use the values, the signs of their differences, or their ranks.

    Returns
    -------
    float or DataFrame
        A number for two vectors. Otherwise a matrix, with a row for each column of `x` and a column
        for each column of `y`.

    Examples
    --------
    >>> round(cor(mtcars["mpg"], mtcars["wt"]), 4)
    -0.8677
    """
    return _association("cor", x, y, use=use, method=method)


def _association(function: str, x: object, y: object, **settings: object) -> float | pd.DataFrame:
    labelled = pd.Series | pd.DataFrame
    if isinstance(x, labelled) and isinstance(y, labelled) and len(x) == len(y):
        check_aligned(in_step(y, x).index, x.index, "y")
    left, right = _column(x, "x"), None if y is None else _column(y, "y")
    result = FUNCTIONS[function].apply([left, right], settings)
    if not isinstance(result, Matrix):
        return _scalar(result)
    rows = left.example.column_names if isinstance(left.example, Matrix) else None
    return matrix_frame(result.values, rows, result.column_names)


def _variable(x: object) -> Column:
    if isinstance(x, pd.DataFrame) and x.shape[1] != 1:
        raise DataError("'x' is a data frame; pick one column")
    return _column(x, "x")


@overload
def quantile(
    x: ArrayLike,
    probs: ArrayLike = ...,
    na_rm: bool = False,
    names: Literal[True] = True,
    type: int = 7,
) -> pd.Series[float]: ...
@overload
def quantile(
    x: ArrayLike,
    probs: ArrayLike = ...,
    na_rm: bool = False,
    *,
    names: Literal[False],
    type: int = 7,
) -> Floats: ...
def quantile(
    x: ArrayLike,
    probs: ArrayLike = (0, 0.25, 0.5, 0.75, 1),
    na_rm: bool = False,
    names: bool = True,
    type: int = 7,
) -> Any:
    """Sample quantiles.

    Parameters
    ----------
    x : array_like
        The numbers.
    probs : array_like
        Probabilities, from 0 to 1.
    na_rm : bool
        Whether to leave out missing values. Otherwise one is an error.
    names : bool
        Whether to label the result with percentages.
    type : int
        Which of the nine definitions to use, from 1 to 9.

    Returns
    -------
    Series or ndarray
        A quantile for each probability.

    References
    ----------
    Hyndman, R. J. and Fan, Y. (1996). Sample quantiles in statistical packages. *The American
    Statistician* 50, 361-365.

    Examples
    --------
    >>> quantile(c(1, 2, 3, 10), c(0.5, 0.9)).round(2).to_dict()
    {'50%': 2.5, '90%': 7.9}
    """
    kind = checked_whole("type", type, 1, 9)
    found = summaries.quantile(_variable(x), as_floats("probs", probs), na_rm, names, kind)
    if isinstance(found, Named):
        return named_vector(to_python(found.value), found.names)
    return to_python(found)


def _column(x: object, name: str) -> Column:
    value = to_value(x, name)
    if isinstance(value, Text | Factor):
        raise DataError(f"'{name}' is {kind_of(value)}, where numbers are needed")
    return Column(value)


def _scalar(value: Value) -> float:
    """One number; of dates, one date."""
    first: float = to_pandas(value)[0] if isinstance(value, Times) else float(as_numbers(value)[0])  # type: ignore[assignment]
    return first
