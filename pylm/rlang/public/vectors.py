"""`c`, `seq`, `rep` and `diff`, for use from Python. Formulas call the same code."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeAlias, overload

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from pylm.arguments import checked_whole
from pylm.floats import Floats, as_floats
from pylm.printing.labels import named_vector, row_labels
from pylm.results.row_numbers import rows_index
from pylm.rlang.functions import orderings, sequences
from pylm.rlang.public.calling import as_labels, is_named_in_r, settings_of
from pylm.rlang.public.names import column_index, labelled_matrix, row_index
from pylm.rlang.python_data.columns import to_python, to_value
from pylm.rlang.values.coercion import as_vector, concatenate, without_contrasts
from pylm.rlang.values.kinds import Text, take_rows

_Plain: TypeAlias = float | Sequence[float] | NDArray[Any] | None
_PLAIN_NUMBERS = frozenset({float, int, np.float64})


@overload
def c(*values: _Plain) -> Floats: ...  # type: ignore[overload-overlap]
@overload
def c(*values: str | Sequence[str] | _Plain) -> NDArray[Any]: ...  # type: ignore[overload-overlap]
@overload
def c(*values: _Plain, **named: float) -> pd.Series[float]: ...
@overload
def c(*values: object, **named: object) -> pd.Series[Any]: ...
def c(*values: object, **named: object) -> Any:
    """Join values into one vector.

    Parameters
    ----------
    *values : scalar or array_like
        Values and vectors without a name. None is NA.
    **named : scalar or array_like
        Values and vectors by name.

    Returns
    -------
    ndarray, Categorical or Series
        The values end to end, as the most general kind among them. Numbers are floats, so that
        powers do not overflow and fractions can be assigned. It is a Series if any has names in R:
        residuals do, and a column of a frame does not.

    Examples
    --------
    >>> c(1, c(2, 3))
    array([1., 2., 3.])
    >>> c(mu=0, sigma=1).to_dict()
    {'mu': 0.0, 'sigma': 1.0}
    """
    if not named and _PLAIN_NUMBERS.issuperset(map(type, values)):
        try:
            return np.array(values, np.float64)
        except OverflowError:
            pass  # An integer past the range of floats becomes Inf below.
    given = [*(("", value) for value in values), *named.items()]
    parts = [as_vector(to_value(value, name or "c()")) for name, value in given]
    if any(isinstance(part, Text) for part in parts):
        parts = [
            as_labels(value, "c()") if isinstance(part, np.ndarray) else part
            for (_, value), part in zip(given, parts, strict=True)
        ]
    joined = to_python(concatenate(parts))
    if not named and not any(map(is_named_in_r, values)):
        return joined
    names: list[str] = []
    for (name, value), part in zip(given, parts, strict=True):
        if isinstance(value, pd.Series) and is_named_in_r(value):
            names += [f"{name}.{own}" if name else own for own in row_labels(value.index)]
        else:
            names += sequences.element_names(name, len(part))
    return named_vector(joined, names)


def seq(
    from_: ArrayLike | None = None,
    to: float | None = None,
    by: float | None = None,
    length_out: float | None = None,
    along_with: ArrayLike | None = None,
) -> Floats:
    """A regular sequence, with both ends included.

    Parameters
    ----------
    from_, to : float, optional
        The first value and the limit. One number n alone gives 1 to n.
    by : float, optional
        The step.
    length_out : int, optional
        The number of values.
    along_with : array_like, optional
        A vector whose length the result takes.

    Returns
    -------
    ndarray
        The sequence, as floats.

    Examples
    --------
    >>> seq(1, 4), seq(0, 1, by=0.5), seq(0, 10, length_out=3)
    (array([1., 2., 3., 4.]), array([0. , 0.5, 1. ]), array([ 0.,  5., 10.]))
    """
    start = None if from_ is None else to_value(from_, "from_")
    settings = settings_of("seq", to=to, by=by, length_out=length_out, along_with=along_with)
    return sequences.seq(start, **settings)


@overload
def rep(
    x: pd.Categorical, times: ArrayLike = 1, length_out: int | None = None, each: int = 1
) -> pd.Categorical: ...
@overload
def rep(
    x: ArrayLike, times: ArrayLike = 1, length_out: int | None = None, each: int = 1
) -> NDArray[Any]: ...
def rep(x: Any, times: ArrayLike = 1, length_out: int | None = None, each: int = 1) -> Any:
    """Repeat values.

    Parameters
    ----------
    x : array_like
        The values.
    times : int or array_like
        How often to repeat the whole vector, or a count for each value.
    length_out : int, optional
        The length of the result, in place of `times`.
    each : int
        How often to repeat each value first.

    Returns
    -------
    ndarray, Categorical or Series
        The repeated values, of the same kind as `x` and with any names that it has in R. Numbers
        are floats.

    Examples
    --------
    >>> rep(c(1, 2), 2), rep(c(1, 2), each=2), rep(c(1, 2), c(3, 1))
    (array([1., 2., 1., 2.]), array([1., 1., 2., 2.]), array([1., 1., 1., 2.]))
    """
    value = as_vector(to_value(x, "x"))
    settings = settings_of("rep", length_out=length_out, each=each)
    rows = sequences.repeated_rows(len(value), as_floats("times", times), **settings)
    repeated = to_python(take_rows(without_contrasts(value), rows))
    if not is_named_in_r(x):
        return repeated
    return named_vector(repeated, row_labels(rows_index(x.index, rows)))


def diff(x: ArrayLike, lag: int = 1, differences: int = 1) -> Any:
    """The differences between values and earlier ones. Unlike pandas', they start with no NaN.

    Parameters
    ----------
    x : array_like
        Numbers or dates. In a matrix or a frame, the differences are between rows.
    lag : int
        How many places back the earlier value is.
    differences : int
        How often to take differences.

    Returns
    -------
    ndarray, Series or DataFrame
        The differences, under the names that the later values have in R.

    Examples
    --------
    >>> diff(c(1, 4, 9, 16))
    array([3., 5., 7.])
    """
    steps = checked_whole("lag", lag, 1), checked_whole("differences", differences, 1)
    changes = to_python(orderings.diff(to_value(x, "x"), *steps))
    rows = row_index(x)
    if rows is not None:
        rows = rows[len(rows) - len(changes) :]
    if changes.ndim == 2:
        return labelled_matrix(changes, rows, column_index(x))
    return changes if rows is None else named_vector(changes, rows)
