"""Polynomials, splines and scaling, for use from Python. Formulas call the same code."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pylm.errors import ArgumentError
from pylm.floats import as_floats
from pylm.printing.labels import hide_row_labels, matrix_frame, set_attributes
from pylm.results.row_numbers import is_default_index, rows_index
from pylm.rlang.functions.orthogonal import Recurrence
from pylm.rlang.public.calling import apply, is_named_in_r, learn, settings_of
from pylm.rlang.python_data.columns import to_value
from pylm.rlang.values.coercion import as_matrix
from pylm.rlang.values.kinds import Matrix

_Coefs = Mapping[str, Sequence[float]]


def poly(
    x: ArrayLike,
    *more: ArrayLike,
    degree: int = 1,
    coefs: _Coefs | Sequence[_Coefs] | None = None,
    raw: bool = False,
    simple: bool = False,
) -> pd.DataFrame:
    """Orthogonal polynomials of one or more variables.

    Write ``poly(x, 2)`` inside the formula to have `predict` use the same polynomials.

    Parameters
    ----------
    x : array_like
        The values, none of them missing. A matrix holds several variables.
    *more : array_like
        Further variables. A single number here is the degree.
    degree : int
        The highest degree. It must be less than the number of distinct values.
    coefs : dict or list of dict, optional
        ``attrs["coefs"]`` of an earlier result, to evaluate its polynomials at new values.
    raw : bool
        Whether to give plain powers instead.
    simple : bool
        Whether to leave out the attributes.

    Returns
    -------
    DataFrame
        A column for each polynomial. Its ``attrs`` has R's attributes ``degree`` and ``coefs``,
        which holds the constants ``alpha`` and ``norm2`` of the three-term recurrence.

    References
    ----------
    Kennedy, W. J. and Gentle, J. E. (1980). *Statistical Computing*. Marcel Dekker.

    Examples
    --------
    >>> rprint(poly(c(1, 2, 4), 2, simple=True))
                  1          2
    [1,] -0.6172134  0.5345225
    [2,] -0.1543033 -0.8017837
    [3,]  0.7715167  0.2672612
    """
    values = [to_value(variable, "x") for variable in (x, *more)]
    step = learn("poly", values, settings_of("poly", degree=degree, raw=raw or coefs is not None))
    if coefs is not None and not raw:
        given = coefs if isinstance(coefs, list | tuple) else [coefs]
        inputs = values[: step.learned["inputs"]]
        variables = sum(as_matrix(each).values.shape[1] for each in inputs)
        if len(given) != variables or not all(isinstance(each, Mapping) for each in given):
            raise ArgumentError("'coefs' must be a dict for each variable, as in attrs['coefs']")
        step.learned["recurrences"] = [_recurrence(each, step.learned["degree"]) for each in given]
    basis = apply(step, values)
    degrees = [sum(map(int, name.split("."))) for name in basis.column_names]
    recurrences = step.learned["recurrences"]
    attributes: dict[str, Any] = {"degree": degrees}
    if recurrences and len(recurrences) == 1:
        attributes = {"coefs": _coefs(recurrences[0]), **attributes}
    elif recurrences:
        attributes["coefs"] = list(map(_coefs, recurrences))
    return _framed(basis, x, {} if simple else attributes | {"class": ["poly", "matrix"]})


def _coefs(recurrence: Recurrence) -> _Coefs:
    centre, constant, steps = recurrence
    shifts, lengths = np.transpose(steps)
    squares = np.cumprod([1, constant**-2, *lengths**2])
    return {"alpha": (centre + shifts).tolist(), "norm2": squares.tolist()}


def _recurrence(coefs: Any, degree: int) -> Recurrence:
    alpha, squares = (as_floats("coefs", coefs.get(key, ())) for key in ("alpha", "norm2"))
    if len(alpha) < degree or len(squares) < degree + 2:
        raise ArgumentError(
            f"'coefs' needs the 'alpha' and 'norm2' of a degree of {degree} or more"
        )
    lengths = np.sqrt(squares[2:] / squares[1:-1])
    return 0.0, squares[1] ** -0.5, tuple(zip(alpha[:degree], lengths[:degree], strict=True))


def ns(
    x: ArrayLike,
    df: int | None = None,
    knots: ArrayLike | None = None,
    intercept: bool = False,
    Boundary_knots: ArrayLike | None = None,
) -> pd.DataFrame:
    """A basis for natural cubic splines, which are straight beyond the boundary knots.

    Parameters
    ----------
    x : array_like
        The values. A missing one gives a row of NaN.
    df : int, optional
        The number of columns. The knots are then put at quantiles of `x`.
    knots : array_like, optional
        The interior knots, in place of `df`.
    intercept : bool
        Whether the basis spans a constant.
    Boundary_knots : array_like, optional
        The two ends; by default, the range of `x`.

    Returns
    -------
    DataFrame
        A column for each basis function. Its ``attrs`` has R's attributes ``degree``, ``knots``,
        ``Boundary.knots`` and ``intercept``, which give the same basis at new values.

    References
    ----------
    Hastie, T. J. (1992). Generalized additive models. In *Statistical Models in S*, chapter 7.

    Examples
    --------
    >>> ns(cars["speed"], df=3).attrs["knots"]
    [13.0, 18.0]
    """
    return _spline("ns", x, df=df, knots=knots, intercept=intercept, Boundary_knots=Boundary_knots)


def bs(
    x: ArrayLike,
    df: int | None = None,
    knots: ArrayLike | None = None,
    degree: int = 3,
    intercept: bool = False,
    Boundary_knots: ArrayLike | None = None,
    warn_outside: bool = True,
) -> pd.DataFrame:
    """A basis of B-splines.

    Parameters
    ----------
    x : array_like
        The values. A missing one gives a row of NaN.
    df : int, optional
        The number of columns. The knots are then put at quantiles of `x`.
    knots : array_like, optional
        The interior knots, in place of `df`.
    degree : int
        The degree of each piece.
    intercept : bool
        Whether the basis spans a constant.
    Boundary_knots : array_like, optional
        The two ends; by default, the range of `x`.
    warn_outside : bool
        Whether to warn of values beyond the ends.

    Returns
    -------
    DataFrame
        A column for each basis function. Its ``attrs`` has R's attributes ``degree``, ``knots``,
        ``Boundary.knots`` and ``intercept``, which give the same basis at new values.

    References
    ----------
    de Boor, C. (1978). *A Practical Guide to Splines*. Springer.

    Examples
    --------
    >>> bs(cars["speed"], df=5).shape
    (50, 5)
    """
    ends = {"Boundary_knots": Boundary_knots, "warn_outside": warn_outside}
    return _spline("bs", x, df=df, knots=knots, degree=degree, intercept=intercept, **ends)


def _spline(function: str, x: ArrayLike, **given: object) -> pd.DataFrame:
    values, settings = [to_value(x, "x")], settings_of(function, **given)
    step = learn(function, values, settings)
    knots, order = step.learned["knots"], step.learned["degree"] + 1
    attributes = {
        "degree": order - 1,
        "knots": settings.get("knots", knots[order:-order]).tolist(),
        "Boundary.knots": knots[[0, -1]].tolist(),
        "intercept": settings.get("intercept", False),
        "class": [function, "basis", "matrix"],
    }
    return _framed(apply(step, values), x, attributes)


def scale(x: ArrayLike, center: ArrayLike = True, scale: ArrayLike = True) -> pd.DataFrame:
    """Centre each column and divide it by its standard deviation.

    Parameters
    ----------
    x : array_like
        A vector, a matrix or a frame of numbers. Missing values are left out of the statistics.
    center : bool or array_like
        Whether to subtract the means, or else a number to subtract from each column.
    scale : bool or array_like
        Whether to divide by the root mean square after centring (with the divisor n - 1), or else
        a number to divide each column by.

    Returns
    -------
    DataFrame
        A matrix, of one column if `x` is a vector; ``d["z"] = scale(d["x"])`` makes it a column.
        Its ``attrs`` has the numbers that were used, as ``scaled:center`` and ``scaled:scale``.

    Examples
    --------
    >>> rprint(scale(c(1, 3, 5)))
         [,1]
    [1,]   -1
    [2,]    0
    [3,]    1
    attr(,"scaled:center")
    [1] 3
    attr(,"scaled:scale")
    [1] 2
    """
    values = [to_value(x, "x")]
    step = learn("scale", values, settings_of("scale", center=center, scale=scale))
    used = {"scaled:center": (center, "shift"), "scaled:scale": (scale, "spread")}
    attributes = {
        name: np.squeeze(np.asarray(step.learned[key])).tolist()
        for name, (asked, key) in used.items()
        if asked is not False
    }
    return _framed(apply(step, values), x, attributes)


def _framed(matrix: Matrix, x: object, attributes: dict[str, Any]) -> pd.DataFrame:
    """The matrix on the rows of `x`, which print only where R would have named them."""
    rows = rows_index(x.index) if isinstance(x, pd.Series | pd.DataFrame) else None
    frame = matrix_frame(matrix.values, rows, matrix.column_names)
    is_named = not is_default_index(x.index) if isinstance(x, pd.DataFrame) else is_named_in_r(x)
    if rows is not None and not is_named:
        hide_row_labels(frame)
    set_attributes(frame, **attributes)
    return frame
