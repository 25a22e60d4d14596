"""Profile-likelihood intervals for any model.

References
----------
Venables, W. N. and Ripley, B. D. (2002). Modern Applied Statistics with S, 4th edition. Springer.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import numpy as np

from pylm.errors import FitError
from pylm.floats import Floats
from pylm.inference.spline import cubic_spline

_STEPS_TO_LIMIT = 5
_MOST_STEPS = 9
_ROUNDING = 1e-3


def profile_limit_level(level: float) -> float:
    """The level to which a profile is followed, so that it passes both ends of the interval."""
    return 1 - (1 - level) / 4


def walk_profile(
    deviance_increase: Callable[[float], float], estimate: float, se: float, limit: float
) -> tuple[Floats, Floats]:
    """Values of one parameter around `estimate`, and the signed root of the deviance at each.

    `deviance_increase` refits with the parameter held at a value, and gives the increase in the
    scaled deviance. The values move away from `estimate` on each side, in steps proportional to
    its standard error `se`, until the root passes `limit`.
    """
    points = [(estimate, 0.0)]
    for side in (-1, 1):
        for step in range(1, _MOST_STEPS + 1):
            value = estimate + side * step * se * limit / _STEPS_TO_LIMIT
            if (increase := deviance_increase(value)) < -_ROUNDING:
                raise FitError(
                    "profiling has found a better solution, so the fit had not converged"
                )
            root = math.sqrt(max(increase, 0.0))
            points.append((value, side * root))
            if root >= limit:
                break
    values, roots = np.array(sorted(points)).T
    return values, roots


def crossings(values: Floats, roots: Floats, cutoffs: Sequence[float] | Floats) -> Floats:
    """The values at which a profile reaches `cutoffs`; NaN where it never does."""
    grid = np.linspace(values[0], values[-1], 3 * len(values))
    distinct_roots, ties = np.unique(cubic_spline(values, roots, grid), return_inverse=True)
    mean_values = np.bincount(ties, grid) / np.bincount(ties)
    return np.asarray(np.interp(cutoffs, distinct_roots, mean_values, left=np.nan, right=np.nan))
