"""Solve a large system that is positive semidefinite and consistent, for several right sides.

References
----------
Hestenes, M. R. and Stiefel, E. (1952). Methods of conjugate gradients for solving linear systems.
    Journal of Research of the National Bureau of Standards 49, 409-436.
George, A. and Liu, J. W. H. (1981). Computer Solution of Large Sparse Positive Definite Systems,
    chapter 4. Prentice-Hall.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from pylm.floats import Floats

# This share of the scale is added to the diagonal, so that a singular matrix can be factorised.
_RIDGE = 1e-8
# A matrix is factorised if that takes no more operations than this many products with it.
_MOST_PRODUCTS = 5_000


class System(NamedTuple):
    """A matrix, as the function that multiplies by it, and a rough inverse of it."""

    times: Callable[[Floats], Floats]
    roughly_solve: Callable[[Floats], Floats]


def conjugate_gradients(
    system: System, right: Floats, negligible: Floats, steps: int, start: Floats | None = None
) -> tuple[Floats, bool]:
    """The solution for each column of `right`, and whether all of them converged.

    One has converged when its residual r has r′M⁻¹r under its entry of `negligible`, for the rough
    inverse M⁻¹. SciPy's `cg` takes one column at a time, which is three times as slow.
    """
    solution = np.zeros_like(right) if start is None else start
    residuals = right if start is None else right - system.times(start)
    directions = system.roughly_solve(residuals)
    sizes = np.einsum("ij,ij->j", residuals, directions)
    for _ in range(steps):
        if not (unsolved := sizes > negligible).any():
            break
        changes = system.times(directions)
        curvatures = np.einsum("ij,ij->j", directions, changes)
        if (curvatures[unsolved] <= 0).any():
            break
        lengths = np.divide(sizes, curvatures, out=np.zeros_like(sizes), where=unsolved)
        solution += directions * lengths
        residuals = residuals - changes * lengths
        descents = system.roughly_solve(residuals)
        before, sizes = sizes, np.einsum("ij,ij->j", residuals, descents)
        directions *= np.divide(sizes, before, out=np.zeros_like(sizes), where=unsolved)
        directions += descents
    return solution, bool((sizes <= negligible).all())


def preconditioned(matrix: Any, scale: Floats) -> System:
    """The system of a sparse `matrix`, whose diagonal has rounding errors relative to `scale`.

    Long thin chains of links are the hardest for conjugate gradients, and the cheapest to
    factorise. For any other matrix, the rough inverse is that of the diagonal.
    """
    from scipy.sparse import diags_array
    from scipy.sparse.linalg import splu

    ridged = matrix + diags_array(_RIDGE * scale)
    order = _banded_order(ridged)
    banded = ridged[order][:, order].tocsc()
    if _operations(banded) > _MOST_PRODUCTS * banded.nnz:
        diagonal = matrix.diagonal()
        divisors = np.where(diagonal > _RIDGE * scale, diagonal, scale)[:, None]
        return System(matrix.dot, lambda residuals: residuals / divisors)
    factor = splu(banded, "NATURAL", diag_pivot_thresh=0, options={"SymmetricMode": True})
    back = np.argsort(order)

    def solve(right: Floats) -> Floats:
        return np.asarray(factor.solve(right[order])[back])

    # One solve would magnify the rounding errors in the null space, which the product removes.
    return System(matrix.dot, lambda residuals: solve(matrix @ solve(residuals)))


def _banded_order(matrix: Any) -> Any:
    """An order that keeps entries near the diagonal. Rows that are nearly full come last."""
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    is_full = np.diff(matrix.indptr) > 10 * np.sqrt(matrix.shape[0])
    if len(thin := np.flatnonzero(~is_full)):
        thin = thin[reverse_cuthill_mckee(matrix[thin][:, thin], symmetric_mode=True)]
    return np.concatenate([thin, np.flatnonzero(is_full)])


def _operations(matrix: Any) -> float:
    """A bound on the cost of Cholesky's method, which fills each row from its first entry on."""
    size = matrix.shape[0]
    first = np.minimum.reduceat(matrix.indices, matrix.indptr[:-1])
    heights = np.bincount(first, minlength=size).cumsum() - np.arange(size)
    return float(np.square(heights, dtype=float).sum())
