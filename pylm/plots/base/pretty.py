"""Round numbers for scales, as R picks them.

References
----------
Becker, R. A., Chambers, J. M. and Wilks, A. R. (1988). The New S Language. Wadsworth & Brooks/Cole.
"""

import math

import numpy as np

from pylm.floats import Floats

# How strongly a step that starts with 2, 5 and 10 is favoured over the next smaller one.
_FOR_AXES, _FOR_DATA = (0.8, 1.7, 0.8), (1.5, 2.75, 1.5)
_TOLERANCE = 1e-10


def pretty(low: float, high: float) -> Floats:
    """Round numbers that cover a range."""
    if low == high:
        return np.array([low])
    step = round_step((high - low) / 5)
    first, last = math.floor(low / step + _TOLERANCE), math.ceil(high / step - _TOLERANCE)
    return step * np.arange(first, last + 1.0)


def axis_ticks(low: float, high: float) -> Floats:
    """Round numbers within a range."""
    step = round_step((high - low) / 5, _FOR_AXES)
    first, last = math.ceil(low / step - _TOLERANCE), math.floor(high / step + _TOLERANCE)
    return step * np.arange(first, last + 1.0)


def log_axis_ticks(low: float, high: float) -> Floats:
    """Round numbers within a range, for a log axis."""
    first, last = math.ceil(math.log10(low)), math.floor(math.log10(high))
    if last <= first and high / low <= 10:
        return axis_ticks(low, high)
    if last - first > 3:
        return np.asarray(10.0 ** np.arange(first, last + 1, (last - first) // 10 + 1))
    multiples = (1, 5) if last - first == 3 else (1, 2, 5)
    ticks = np.outer(10.0 ** np.arange(first - 1, last + 1), multiples).ravel()
    return np.asarray(ticks[(low <= ticks) & (ticks <= high)])


def round_step(width: float, biases: tuple[float, ...] = _FOR_DATA) -> float:
    """1, 2 or 5 times a power of ten, near `width`. The biases are in R's help on ``pretty``."""
    step = power = 10.0 ** math.floor(math.log10(width))
    for multiple, bias in zip((2, 5, 10), biases, strict=True):
        if multiple * power - width < bias * (width - step):
            step = multiple * power
    return step
