"""Large matrix products through SciPy's BLAS.

NumPy and SciPy each bring a BLAS, whose idle threads spin. The factorisations are SciPy's, and
a large product by NumPy beside them would have the two sets of threads fight for the cores.
A long, thin product gains nothing from threads, and their spinning slows what follows by a quarter,
so it is taken in runs that are too short to wake them.
"""

import math
from collections.abc import Iterator

import numpy as np
from scipy.linalg import blas

from pylm.floats import Floats

_UNTHREADED, _FEW_OPERATIONS = 4096, 2**18
_WORTH_BLOCKING = 32
# A product is long and thin if one side passes the first, and the other two multiply to less.
_LONG, _THIN = 32_768, 128


def runs(size: int, length: int = 8192) -> Iterator[slice]:
    """Slices of `size` rows. By default they stay in the cache, and wake no threads."""
    return (slice(start, start + length) for start in range(0, size, length))


def matmul(left: Floats, right: Floats) -> Floats:
    """``left @ right`` for a matrix `right`, and a matrix or vector `left`."""
    operations = left.size * right.shape[1]
    if not operations or (
        max(left.size, right.size) < _UNTHREADED and operations < _FEW_OPERATIONS
    ):
        return left @ right
    long = max(*left.shape, right.shape[1])
    if left.ndim == 2 and long > _LONG and (thickness := operations // long) < _THIN:
        return _in_runs(left, right, runs(long, 2048 * (_THIN // thickness)))
    (a, a_flipped), (b, b_flipped) = _by_columns(np.atleast_2d(left)), _by_columns(right)
    if left.size == len(right):
        row = blas.dgemv(1.0, b, left.ravel(), trans=not b_flipped)
        return np.reshape(row, (*left.shape[:-1], -1))
    if right.shape[1] == 1:
        return np.reshape(blas.dgemv(1.0, a, right.ravel(), trans=a_flipped), (-1, 1))
    return np.asarray(blas.dgemm(1.0, b, a, trans_a=not b_flipped, trans_b=not a_flipped).T)


def _in_runs(left: Floats, right: Floats, slices: Iterator[slice]) -> Floats:
    if len(right) > _LONG:
        return np.asarray(np.sum([left[:, run] @ right[run] for run in slices], axis=0))
    product = np.empty((len(left), right.shape[1]))
    for run in slices:
        if len(left) > _LONG:
            np.matmul(left[run], right, out=product[run])
        else:
            np.matmul(left, right[:, run], out=product[:, run])
    return product


def gram(rows: Floats) -> Floats:
    """``rows @ rows.T``."""
    if rows.size < _UNTHREADED:
        return rows @ rows.T
    lower = lower_gram(rows)
    return lower + np.tril(lower, -1).T


def lower_gram(rows: Floats) -> Floats:
    """The lower triangle of ``rows @ rows.T``, with zeros above it."""
    if len(rows) >= _WORTH_BLOCKING:
        return np.asarray(blas.dsyrk(1.0, rows.T, trans=1, lower=1))
    if rows.shape[1] > _LONG and len(rows) ** 2 < _THIN:
        return np.asfortranarray(np.tril(matmul(rows, rows.T)))
    # A few rows stay in one core's cache, where plain dot products beat packing and threads.
    lower = np.zeros((len(rows), len(rows)), order="F")
    for k, row in enumerate(rows):
        lower[k:, k] = blas.dgemv(1.0, rows[k:].T, row, trans=1)
    return lower


def surely_finite(numbers: Floats) -> bool:
    """Whether the absolute values have a finite sum, which is quicker than a test of each."""
    flat = numbers.ravel("K")
    if 0 < flat.size <= 2 * _LONG:
        return math.isfinite(blas.dasum(flat))
    return math.isfinite(sum(blas.dasum(flat[run]) for run in runs(flat.size, 2 * _LONG)))


def _by_columns(matrix: Floats) -> tuple[Floats, bool]:
    """The matrix or its transpose, whichever BLAS can read without a copy."""
    return (matrix, False) if matrix.flags.f_contiguous else (matrix.T, True)
