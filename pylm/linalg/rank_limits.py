"""Confidence limits for regression quantiles, by inverting the rank-score test.

The test that a coefficient is b fits the other columns to y − b·x, and sums what is left of x on
each side of that plane. As b moves away from the estimate, the sum changes in steps, each time a
row crosses the plane. The simplex method follows them until the sum passes its critical value.

References
----------
Koenker, R. (1994). Confidence intervals for regression quantiles. In Asymptotic Statistics, edited
    by P. Mandl and M. Huskova, 349-359. Springer.
"""

import numpy as np

from pylm.floats import Floats
from pylm.linalg.blocks import Integers
from pylm.linalg.simplex import TOLERANCE
from pylm.linalg.simplex_batch import Tableaux

# The response is kept this far past each step, where the plane is on one side of the step.
_NUDGE = 1e-9
_ROUNDING = 1e-13
_BATCH_CELLS = 1_000_000


def rank_limits(
    x: Floats, y: Floats, tau: float, estimates: Floats, critical: Floats
) -> tuple[Floats, Floats, Floats]:
    """The last step at which each sum is within `critical`, the next, and the point between.

    Each result has a row of lower limits and a row of upper ones, which are infinite where no value
    is rejected. `x` has at least two columns.
    """
    width, unit = x.shape[1], _typical_residual(x, y, estimates)
    sizes = np.abs(x).max(axis=0)

    def limits_of(tested: Integers) -> Floats:
        tested, direction = np.tile(tested, 2), np.repeat([-1.0, 1.0], len(tested))
        others = np.arange(width - 1) + (np.arange(width - 1) >= tested[:, None])
        # In these units, b moves up from zero, and the residuals and the columns are near 1.
        moved = x.T[tested] * (direction / sizes[tested])[:, None]
        response = (y - estimates[tested, None] * x.T[tested]) / unit - _NUDGE * moved
        lines = np.concatenate([x.T[others], response[:, None], moved[:, None]], axis=1)
        limits = _follow(Tableaux(lines, width - 1, tau), (critical / sizes)[tested])
        return np.reshape(estimates[tested] + limits * direction * unit / sizes[tested], (3, 2, -1))

    # Each limit has a tableau as large as x, so only a few are followed at once.
    batches = np.array_split(np.arange(width), min(width, 1 + 2 * width * x.size // _BATCH_CELLS))
    inside, outside, between = np.concatenate([limits_of(each) for each in batches], axis=2)
    return inside, outside, between


def _typical_residual(x: Floats, y: Floats, estimates: Floats) -> float:
    """The median size of the residuals that are not rounding error. An outlier cannot move it."""
    sizes = np.abs(y - x @ estimates)
    sizes = np.sort(sizes[sizes > _ROUNDING * (np.abs(x) @ np.abs(estimates))])
    return float(sizes[len(sizes) // 2]) if len(sizes) else 1.0


def _follow(tableaux: Tableaux, critical: Floats) -> Floats:
    """As `rank_limits`, for tableaux whose last line is the rate at which the response falls."""
    residuals, rates = tableaux.lines[:, -2], tableaux.lines[:, -1]
    before, now, sum_before = np.zeros((3, len(critical)))
    while True:
        sums = np.abs(tableaux.optimise()[:, -1])
        going = ((sums <= critical) & (now < np.inf)).nonzero()[0]
        if not going.size:
            break
        with np.errstate(all="ignore"):
            distances = residuals[going] / rates[going] + _NUDGE
        # As in quantreg, of the rows that reach the plane together only the first crosses it.
        ignored = (distances <= _NUDGE) | (np.abs(rates[going]) <= TOLERANCE)
        distances[ignored] = distances[:, : tableaux.width] = np.inf
        steps = distances.min(axis=1)
        before[going], sum_before[going] = now[going], sums[going]
        now[going] += steps
        rows = (distances <= steps[:, None] + TOLERANCE).argmax(axis=1)
        going, rows, steps = (each[steps < np.inf] for each in (going, rows, steps))
        tableaux.sides[going, rows] *= -1
        residuals[going] -= steps[:, None] * rates[going]
    with np.errstate(all="ignore"):
        between = before + (now - before) * (critical - sum_before) / (sums - sum_before)
    return np.where(now < np.inf, [before, now, between], np.inf)
