"""R's everyday functions on vectors, for use from Python. Formulas call the same code."""

import math
from collections.abc import Sequence
from typing import Any, Literal, TypeAlias, overload

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from pylm.errors import ArgumentError, DataError
from pylm.printing.labels import label_texts, matrix_frame, named_vector
from pylm.rlang.functions import correlation, sequences, summaries
from pylm.rlang.python_data.columns import to_python, to_value
from pylm.rlang.python_data.tables import check_aligned
from pylm.rlang.values.coercion import as_numbers, as_vector, concatenate
from pylm.rlang.values.kinds import (
    Factor,
    Matrix,
    Named,
    Numbers,
    Text,
    Times,
    Value,
    kind_of,
    take_rows,
)
from pylm.rlang.values.moments import mean_of
from pylm.rlang.values.times import to_pandas
from pylm.rlang.values.whole import Column

_Plain: TypeAlias = float | Sequence[float] | NDArray[Any] | None
_Vector: TypeAlias = "Sequence[float] | NDArray[Any] | pd.Series[Any]"
_PLAIN_NUMBERS = frozenset({float, int, np.float64})


@overload
def c(*values: _Plain) -> NDArray[np.float64]: ...  # type: ignore[overload-overlap]
@overload
def c(*values: str | Sequence[str] | _Plain) -> NDArray[Any]: ...  # type: ignore[overload-overlap]
@overload
def c(*values: _Plain, **named: float) -> "pd.Series[float]": ...
@overload
def c(*values: object, **named: object) -> "pd.Series[Any]": ...
def c(*values: object, **named: object) -> Any:
    """Join values into one vector, which is a Series if any has a name. None is NA.

    >>> c(1, c(2, 3))
    array([1., 2., 3.])
    >>> c(mu=0, sigma=1).to_dict()
    {'mu': 0.0, 'sigma': 1.0}
    """
    if not named and _PLAIN_NUMBERS.issuperset(map(type, values)):
        return np.array(values, np.float64)
    given = [*(("", value) for value in values), *named.items()]
    parts = [as_vector(to_value(value, name or "c()")) for name, value in given]
    joined = to_python(concatenate(parts))
    if not named and not any(map(_has_names, values)):
        return joined
    names: list[str] = []
    for (name, value), part in zip(given, parts, strict=True):
        if isinstance(value, pd.Series) and _has_names(value):
            names += [f"{name}.{own}" if name else own for own in label_texts(value.index)]
        else:
            names += sequences.element_names(name, len(part))
    return _with_names(joined, names)


def _has_names(value: object) -> bool:
    return isinstance(value, pd.Series) and value.index.dtype.kind not in "iu"


def _with_names(values: Any, names: Sequence[str]) -> "pd.Series[Any]":
    if isinstance(values, np.ndarray):
        return named_vector(values, names)
    return pd.Series(values, index=list(names))


def seq(
    from_: ArrayLike | None = None,
    to: float | None = None,
    by: float | None = None,
    length_out: float | None = None,
    along_with: ArrayLike | None = None,
) -> NDArray[np.float64]:
    """A regular sequence, with both ends included.

    >>> seq(1, 4), seq(0, 1, by=0.5), seq(0, 10, length_out=3)
    (array([1., 2., 3., 4.]), array([0. , 0.5, 1. ]), array([ 0.,  5., 10.]))
    """
    return sequences.seq(
        None if from_ is None else to_value(from_, "from_"),
        None if to is None else _number(to, "to"),
        None if by is None else _number(by, "by"),
        None if length_out is None else _number(length_out, "length_out"),
        None if along_with is None else to_value(along_with, "along_with"),
    )


@overload
def rep(
    x: pd.Categorical, times: ArrayLike = 1, length_out: int | None = None, each: int = 1
) -> pd.Categorical: ...
@overload
def rep(
    x: ArrayLike, times: ArrayLike = 1, length_out: int | None = None, each: int = 1
) -> NDArray[Any]: ...
def rep(x: Any, times: ArrayLike = 1, length_out: int | None = None, each: int = 1) -> Any:
    """Repeat each value `each` times, and the whole `times` times or up to `length_out` values.

    >>> rep(c(1, 2), 2), rep(c(1, 2), each=2), rep(c(1, 2), c(3, 1))
    (array([1., 2., 1., 2.]), array([1., 1., 2., 2.]), array([1., 1., 1., 2.]))
    """
    value = as_vector(to_value(x, "x"))
    rows = sequences.repeated_rows(
        len(value),
        _numbers(times, "times"),
        None if length_out is None else int(_number(length_out, "length_out")),
        int(_number(each, "each")),
    )
    repeated = to_python(take_rows(value, rows))
    return _with_names(repeated, label_texts(x.index[rows])) if _has_names(x) else repeated


def mean(x: ArrayLike, trim: float = 0, na_rm: bool = False) -> float:
    """The mean, after dropping the share `trim` of the values at each end.

    >>> mean(c(1, 2, 6)), mean(c(1, None)), mean(c(1, None), na_rm=True)
    (3.0, nan, 1.0)
    """
    column = _variable(x)
    with np.errstate(all="ignore"):
        if not trim and not na_rm and isinstance(column.example, np.ndarray):
            return float(mean_of(column.example))
        return _scalar(summaries.mean(column, _number(trim, "trim"), na_rm))


def median(x: ArrayLike, na_rm: bool = False) -> float:
    """The middle value.

    >>> median(c(1, 2, 6, 9))
    4.0
    """
    return _scalar(summaries.median(_variable(x), na_rm))


def sd(x: ArrayLike, na_rm: bool = False) -> float:
    """The standard deviation, with the divisor n - 1.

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
    x: _Vector, y: "_Vector | None" = None, na_rm: bool = False, use: str | None = None
) -> float: ...
@overload
def var(
    x: _Vector, y: pd.DataFrame, na_rm: bool = False, use: str | None = None
) -> pd.DataFrame: ...
def var(x: Any, y: Any = None, na_rm: bool = False, use: str | None = None) -> Any:
    """The variance, or the covariances of the columns of `x` with those of `y`.

    >>> var(c(1, 3, 5))
    4.0
    """
    left, right = _pair(x, y)
    with np.errstate(all="ignore"):
        return _association(correlation.var(left, right, na_rm, use), left)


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

    `use` may be "complete.obs" or "pairwise.complete.obs", to leave out missing values.

    >>> round(cor(mtcars["mpg"], mtcars["wt"]), 4)
    -0.8677
    """
    left, right = _pair(x, y)
    with np.errstate(all="ignore"):
        return _association(correlation.cor(left, right, use, method), left)


def _pair(x: object, y: object) -> tuple[Column, Column | None]:
    labelled = pd.Series | pd.DataFrame
    if isinstance(x, labelled) and isinstance(y, labelled) and len(x) == len(y):
        check_aligned(y.index, x.index, "y")
    return _column(x, "x"), None if y is None else _column(y, "y")


def _variable(x: object) -> Column:
    if isinstance(x, pd.DataFrame) and x.shape[1] != 1:
        raise DataError("'x' is a data frame; pick one column")
    return _column(x, "x")


def _association(result: Value, left: Column) -> float | pd.DataFrame:
    if not isinstance(result, Matrix):
        return _scalar(result)
    rows = left.example.column_names if isinstance(left.example, Matrix) else None
    return matrix_frame(result.values, rows, result.column_names)


@overload
def quantile(
    x: ArrayLike,
    probs: ArrayLike = ...,
    na_rm: bool = False,
    names: Literal[True] = True,
    type: int = 7,
) -> "pd.Series[float]": ...
@overload
def quantile(
    x: ArrayLike,
    probs: ArrayLike = ...,
    na_rm: bool = False,
    *,
    names: Literal[False],
    type: int = 7,
) -> NDArray[np.float64]: ...
def quantile(
    x: ArrayLike,
    probs: ArrayLike = (0, 0.25, 0.5, 0.75, 1),
    na_rm: bool = False,
    names: bool = True,
    type: int = 7,
) -> Any:
    """Sample quantiles, by any of R's nine types.

    >>> quantile(c(1, 2, 3, 10), c(0.5, 0.9)).round(2).to_dict()
    {'50%': 2.5, '90%': 7.9}
    """
    found = summaries.quantile(_variable(x), _numbers(probs, "probs"), na_rm, names, type)
    if isinstance(found, Named):
        return _with_names(to_python(found.value), found.names)
    return to_python(found)


def _column(x: object, name: str) -> Column:
    value = to_value(x, name)
    if isinstance(value, Text | Factor):
        raise DataError(f"'{name}' is {kind_of(value)}, where numbers are needed")
    return Column(value)


def _numbers(x: object, name: str) -> Numbers:
    return as_numbers(as_vector(_column(x, name).example))


def _number(x: object, name: str) -> float:
    numbers = _numbers(x, name)
    if len(numbers) != 1 or not math.isfinite(numbers[0]):
        raise ArgumentError(f"'{name}' must be a single finite number")
    return float(numbers[0])


def _scalar(value: Value) -> float:
    """One number; of dates, one date."""
    first: float = to_pandas(value)[0] if isinstance(value, Times) else float(as_numbers(value)[0])  # type: ignore[assignment]
    return first
