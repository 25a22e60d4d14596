"""Roots as R's ``uniroot`` finds them, except where its tolerance would swamp them."""

from collections.abc import Callable

from pylm.optimizers.roots import DEFAULT_TOLERANCE, find_root

_LARGEST_ERROR = 0.05


def checked_root(
    function: Callable[[float], float], lower: float, upper: float, tol: float = DEFAULT_TOLERANCE
) -> float:
    """R's root of a function of positive numbers, or the exact one if R's is over 5% off.

    `tol` is absolute, so R's search can stop before it has one digit of a small root.
    """
    root = find_root(function, lower, upper, tol)
    if _LARGEST_ERROR * root > 2 * tol:
        return root
    exact = find_root(function, lower, upper, 0)
    return root if abs(root - exact) <= _LARGEST_ERROR * exact else exact
