"""R's matrix algebra, which keeps the names that NumPy's would drop.

Anderson, E. et al. (1999). LAPACK Users' Guide, 3rd edition. SIAM.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import lapack

from pylm.arguments import checked_whole, one_number
from pylm.errors import ArgumentError, DataError, match_choice, warn
from pylm.floats import Floats, recycled
from pylm.printing.labels import named_vector, row_labels
from pylm.printing.report import Report
from pylm.rlang.public.names import (
    as_header,
    check_same_order,
    column_index,
    labelled_matrix,
    row_index,
)
from pylm.rlang.public.vectors import rep
from pylm.rlang.python_data.columns import to_python, to_value
from pylm.rlang.registry import FUNCTIONS
from pylm.rlang.values.coercion import as_matrix, as_numbers
from pylm.rlang.values.kinds import Matrix
from pylm.rlang.values.recycling import checked_length

_OPERATORS = ("*", "+", "-", "/", "^", "%%", "%/%", "==", "!=", "<", "<=", ">", ">=", "&", "|")


def diag(
    x: ArrayLike = 1, nrow: int | None = None, ncol: int | None = None, names: bool = True
) -> Any:
    """The diagonal of a matrix, or a matrix with the given diagonal.

    Parameters
    ----------
    x : array_like
        A matrix, or the values for a diagonal. One number n alone gives the n by n identity.
    nrow, ncol : int, optional
        The size of the matrix to make.
    names : bool
        Whether the diagonal of a matrix keeps its names.

    Returns
    -------
    Series or ndarray
        The diagonal, which has names if the rows and columns have the same ones; or the matrix.

    Examples
    --------
    >>> rprint(np.sqrt(diag(vcov(lm("dist ~ speed", cars)))))
    (Intercept)       speed
      6.7584402   0.4155128
    """
    value = to_value(x, "x")
    if isinstance(value, Matrix):
        if nrow is not None or ncol is not None:
            raise ArgumentError("'nrow' or 'ncol' cannot be specified when 'x' is a matrix")
        diagonal = to_python(value).diagonal().copy()
        rows, columns = row_index(x), column_index(x)
        if not names or rows is None or columns is None:
            return diagonal
        rows = rows[: len(diagonal)]
        is_named = row_labels(rows) == row_labels(columns, len(diagonal))
        return named_vector(diagonal, rows) if is_named else diagonal
    numbers = as_numbers(value)
    if len(numbers) == 1 and nrow is None and ncol is None:
        nrow, numbers = checked_whole("x", np.trunc(numbers[0]).item()), np.ones(1)
    height = len(numbers) if nrow is None else checked_whole("nrow", nrow)
    width = height if ncol is None else checked_whole("ncol", ncol)
    checked_length(height * width)
    cells = np.zeros((height, width))
    np.fill_diagonal(cells, recycled(numbers, min(height, width)))
    return cells


def solve(a: ArrayLike, b: ArrayLike | None = None, tol: float = sys.float_info.epsilon) -> Any:
    """The inverse of a matrix, or the x for which ``a @ x`` is `b`.

    Parameters
    ----------
    a : array_like
        A square matrix.
    b : array_like, optional
        A vector, or a matrix with a column for each system.
    tol : float
        `a` is refused as singular if the reciprocal of its condition number is less than this.

    Returns
    -------
    DataFrame, Series or ndarray
        The solution. Its rows are named as the columns of `a`, and its columns as those of `b`
        or, in an inverse, as the rows of `a`.

    Examples
    --------
    >>> rprint(solve(cor(cars)))
              speed      dist
    speed  2.865981 -2.312546
    dist  -2.312546  2.865981
    """
    square, tol = _square("a", a), one_number("tol", tol)
    given = Matrix(np.eye(len(square))) if b is None else to_value(b, "b")
    right = as_matrix(given).values
    if len(right) != len(square) or not right.size:
        raise DataError(f"'b' {right.shape} must be compatible with 'a' {square.shape}")
    check_same_order([("a", a), ("b", b)])
    factors, _, solution, zero_pivot = lapack.dgesv(square, right)
    if zero_pivot:
        raise DataError("system is exactly singular")
    if np.isfinite(square).all():
        reciprocal = lapack.dgecon(factors, np.linalg.norm(square, 1))[0]
        if reciprocal < tol:
            raise DataError(
                f"system is computationally singular: reciprocal condition number = {reciprocal:g}"
            )
    rows = column_index(a)
    if not isinstance(given, Matrix):
        return solution[:, 0] if rows is None else named_vector(solution[:, 0], rows)
    return labelled_matrix(
        solution, rows, as_header(row_index(a)) if b is None else column_index(b)
    )


def cov2cor(V: ArrayLike) -> Any:
    """The correlations that a covariance matrix implies.

    Parameters
    ----------
    V : array_like
        A square matrix of covariances.

    Returns
    -------
    DataFrame or ndarray
        The correlations, with the names of `V`.

    Examples
    --------
    >>> rprint(cov2cor(vcov(lm("dist ~ speed", cars))))
                (Intercept)      speed
    (Intercept)   1.0000000 -0.9468008
    speed        -0.9468008  1.0000000
    """
    covariance = _square("V", V)
    if not (covariance.diagonal() > 0).all():
        warn("diag(V) had non-positive or NA entries; the non-finite result may be dubious")
    with np.errstate(all="ignore"):
        scales = np.sqrt(1 / covariance.diagonal())
        correlation = scales[:, None] * covariance * scales
    np.fill_diagonal(correlation, 1)
    return labelled_matrix(correlation, row_index(V), column_index(V))


def outer(X: ArrayLike, Y: ArrayLike, FUN: str | Callable[..., Any] = "*", **extra: Any) -> Any:
    """A function of every pair of values from two vectors.

    Parameters
    ----------
    X, Y : array_like
        The vectors for the rows and for the columns.
    FUN : str or callable
        One of R's operators, such as "+" or "^", or a function. That is called once, with two
        arrays that hold all the pairs, and must give a value for each.
    **extra
        Further arguments for the function.

    Returns
    -------
    ndarray or DataFrame
        The matrix of results, with any names of `X` and `Y`.

    Examples
    --------
    >>> rprint(outer(c(a=2, b=3), c(square=2, cube=3), "^"))
      square cube
    a      4    8
    b      9   27
    """
    first, second = to_value(X, "X"), to_value(Y, "Y")
    if isinstance(first, Matrix) or isinstance(second, Matrix):
        raise DataError("'X' and 'Y' must be vectors; for matrices, use np.multiply.outer")
    shape = len(first), len(second)
    pairs = [getattr(v, "values", v) for v in (rep(X, shape[1]), rep(Y, each=shape[0]))]
    if callable(FUN):
        cells = np.asarray(FUN(*pairs, **extra))
    elif extra:
        raise ArgumentError(f"an operator takes no argument '{next(iter(extra))}'")
    else:
        operator = FUNCTIONS[match_choice("FUN", FUN, _OPERATORS)]
        with np.errstate(all="ignore"):
            cells = np.asarray(to_python(operator.apply([to_value(v, "X") for v in pairs], {})))
    if cells.shape != (len(pairs[0]),):
        raise DataError(f"'FUN' must give a value for each of the {len(pairs[0])} pairs at once")
    return labelled_matrix(cells.reshape(shape, order="F"), row_index(X), as_header(row_index(Y)))


def kappa(z: ArrayLike, exact: bool = False) -> float:
    """The condition number of a matrix: its largest singular value over its smallest.

    Parameters
    ----------
    z : array_like
        A matrix, such as ``model_matrix(fit)``.
    exact : bool
        It must be True. R's default is a rough estimate of another norm, which pylm lacks.

    Returns
    -------
    float
        The condition number in the 2-norm.

    Examples
    --------
    >>> rprint(kappa(model_matrix(lm("dist ~ speed", cars)), exact=True))
    [1] 50.71291
    """
    if isinstance(z, Report) and not hasattr(type(z), "__array__"):
        raise ArgumentError("'z' must be a matrix; write kappa(model_matrix(fit), exact=True)")
    if not exact:
        raise ArgumentError(
            "pylm lacks the rough estimate that R's kappa gives by default; exact=True gives the"
            " condition number itself, as in R"
        )
    cells = as_matrix(to_value(z, "z")).values
    if not (cells.size and np.isfinite(cells).all()):
        raise DataError("'z' must have values, none of them infinite or missing")
    singular = np.linalg.svd(cells, compute_uv=False)
    return float(singular[0] / singular[-1]) if singular[-1] else np.inf


def _square(name: str, matrix: object) -> Floats:
    cells = as_matrix(to_value(matrix, name)).values
    if cells.shape[0] != cells.shape[1] or not cells.size:
        raise DataError(f"'{name}' must be a square matrix, but has the shape {cells.shape}")
    return cells
