"""The cubic spline with which R interpolates a profile.

References
----------
Forsythe, G. E., Malcolm, M. A. and Moler, C. B. (1977). Computer Methods for Mathematical
    Computations, chapter 4. Prentice-Hall.
"""

import numpy as np
from scipy.linalg import solve_banded

from pylm.floats import Floats


def cubic_spline(x: Floats, y: Floats, at: Floats) -> Floats:
    """The cubic spline whose third derivative at each end is that of the cubic through four points.

    SciPy has no such end condition. The unknowns are the second derivatives at the knots.
    """
    at, x = (at - x[0]) / np.ptp(x), (x - x[0]) / np.ptp(x)  # No power of a gap then overflows.
    gaps = np.diff(x)
    slopes = np.diff(y) / gaps
    curvatures = np.zeros(len(x))
    if len(x) > 2:
        second = np.diff(slopes) / (x[2:] - x[:-2])
        third = np.diff(second) / (x[3:] - x[:-3]) if len(x) > 3 else np.zeros(1)
        bands = np.zeros((3, len(x)))
        bands[0, 1:], bands[2, :-1] = gaps, gaps
        bands[1] = -gaps[0], *(2 * (x[2:] - x[:-2])), -gaps[-1]
        right = [third[0] * gaps[0] ** 2, *np.diff(slopes), -third[-1] * gaps[-1] ** 2]
        curvatures = 6 * solve_banded((1, 1), bands, right, check_finite=False)
    piece = np.clip(np.searchsorted(x, at, side="right") - 1, 0, len(gaps) - 1)
    after, before, gap = at - x[piece], x[piece + 1] - at, gaps[piece]
    bend = (gap + before) * curvatures[piece] + (gap + after) * curvatures[piece + 1]
    return np.asarray(y[piece] + slopes[piece] * after - after * before * bend / (6 * gap))
