"""Sums, means and products about the mean, added up in extended precision as R does."""

import numpy as np

from pylm.floats import Floats

# Up to this length, sums run in R's order and so end in R's last bit. Longer ones go pairwise,
# which is faster and at least as accurate.
_SHORT = 4096
_Long = np.longdouble


def total(numbers: np.ndarray) -> np.longdouble:
    if 0 < len(numbers) <= _SHORT:
        return _Long(np.add.accumulate(numbers, dtype=_Long)[-1])
    return _Long(np.add.reduce(numbers, dtype=_Long))


def mean_of(numbers: Floats) -> np.longdouble:
    count = len(numbers)
    if not count:
        return _Long(np.nan)
    summed = total(numbers)
    rough = summed / count
    if count > _SHORT or not np.isfinite(rough):
        return rough
    # A sum of counts is exact, and without extended precision a correction would only add noise.
    if (
        summed.is_integer()
        and (numbers == np.rint(numbers)).all()
        and np.abs(numbers).max() < 2**40
    ):
        return rough
    return rough + total(numbers - rough) / count


def deviations(numbers: Floats, mean: np.longdouble) -> np.ndarray:
    centre = float(mean)
    return numbers - (centre if len(numbers) > _SHORT else _Long(centre))


def sum_of_products(x: np.ndarray, y: np.ndarray) -> np.longdouble:
    return total(x * y) if len(x) <= _SHORT else _Long(np.add.reduce(x * y))
