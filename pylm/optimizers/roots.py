"""Bisection with inverse quadratic interpolation: `zero` in Brent's chapter 4.

R's ``uniroot`` stops at a loose tolerance, so its printed digits depend on these very steps.
SciPy's ``brentq`` takes others.

Brent, R. (1973). Algorithms for Minimization without Derivatives. Prentice-Hall.
"""

import math
import sys
from collections.abc import Callable
from typing import NamedTuple

from pylm.errors import FitError

_EPSILON = sys.float_info.epsilon
DEFAULT_TOLERANCE = math.sqrt(math.sqrt(_EPSILON))


class Bracket(NamedTuple):
    """The best point, its distance from the other side of the root, and the steps taken."""

    root: float
    width: float
    steps: int


def find_root(
    function: Callable[[float], float], lower: float, upper: float, tol: float = DEFAULT_TOLERANCE
) -> float:
    """Where `function` changes sign between `lower` and `upper`, to within `tol`."""
    at_lower, at_upper = function(lower), function(upper)
    if not (at_lower <= 0 <= at_upper or at_upper <= 0 <= at_lower):
        raise FitError(f"there is no solution between {lower:g} and {upper:g}")
    return narrow(function, lower, upper, at_lower, at_upper, tol).root


def narrow(
    function: Callable[[float], float],
    lower: float,
    upper: float,
    at_lower: float,
    at_upper: float,
    tol: float,
    most_steps: float = math.inf,
) -> Bracket:
    """Close in on a change of sign, given the values at the two ends."""
    if at_lower == 0 or at_upper == 0:
        return Bracket(lower if at_lower == 0 else upper, 0.0, 0)
    previous, at_previous, best, at_best, steps = lower, at_lower, upper, at_upper, 0
    # The root always lies between `best` and `opposite`.
    opposite, at_opposite = previous, at_previous
    while steps <= most_steps:
        last_step = best - previous
        if abs(at_opposite) < abs(at_best):
            previous, best, opposite = best, opposite, best
            at_previous, at_best, at_opposite = at_best, at_opposite, at_best
        least_step = 2 * _EPSILON * abs(best) + tol / 2
        step = (opposite - best) / 2
        if abs(step) <= least_step or at_best == 0:
            break

        if abs(last_step) >= least_step and abs(at_previous) > abs(at_best):
            # The interpolated root lies p / q from the best point.
            s = at_best / at_previous
            if previous == opposite:
                p, q = 2 * step * s, 1 - s
            else:
                q, r = at_previous / at_opposite, at_best / at_opposite
                p = s * (2 * step * q * (q - r) - (best - previous) * (r - 1))
                q = (q - 1) * (r - 1) * (s - 1)
            p, q = (p, -q) if p > 0 else (-p, q)
            if 2 * p < min(3 * step * q - abs(least_step * q), abs(last_step * q)):
                step = p / q

        previous, at_previous = best, at_best
        best += step if abs(step) >= least_step else math.copysign(least_step, step)
        at_best, steps = function(best), steps + 1
        if (at_best > 0) == (at_opposite > 0):
            opposite, at_opposite = previous, at_previous
    return Bracket(best, abs(opposite - best), steps)
