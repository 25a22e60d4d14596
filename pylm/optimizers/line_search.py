"""The backtracking search that BFGS, CG and gradient descent share."""

import math
from typing import NamedTuple

import numpy as np

from pylm.optimizers.arguments import Vector
from pylm.optimizers.objective import Objective

SHRINKAGE = 0.2
# Two points are the same when adding this to them hides their difference.
_BLUR = np.array(10.0)


class Step(NamedTuple):
    """The end of a search. If none was `accepted`, `value` is the last that was turned down."""

    accepted: bool
    point: Vector
    value: float
    length: float
    rejections: int


def backtrack(
    objective: Objective,
    point: Vector,
    value: float,
    direction: Vector,
    slope: float,
    length: float = 1.0,
    sufficient: float = 1e-4,
) -> Step:
    """Shorten the step until the value falls by a `sufficient` share of what `slope` promises."""
    here, trial_value, rejections = (point + _BLUR).tobytes(), value, 0
    while length > 0:
        trial = point + length * direction
        if (trial + _BLUR).tobytes() == here:
            return Step(False, trial, trial_value, length, rejections)
        trial_value = objective.value(trial)
        if -math.inf < trial_value <= value + slope * length * sufficient:
            return Step(True, trial, trial_value, length, rejections)
        length *= SHRINKAGE
        rejections += 1
    return Step(False, point, value, length, rejections)
