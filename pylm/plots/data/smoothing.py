"""Cleveland's (1979) robust locally weighted regression."""

from __future__ import annotations

from functools import reduce

import numpy as np
import pandas as pd

from pylm.arguments import checked_number, checked_positive, one_number
from pylm.errors import ArgumentError, DataError, LimitError
from pylm.floats import Floats
from pylm.plots.base.options import numbers_of
from pylm.plots.data.sources import read_source
from pylm.rlang.values.coercion import as_numbers
from pylm.rlang.values.kinds import Codes

# A curve that is only drawn need not be exact. Past this many points, runs of close neighbours
# share one weight from the kernel, which moves the curve by far less than a pixel.
_MOST_RUNS = 10_000
_CELLS_AT_ONCE, _MOST_REFITS = 50_000, 1000
# Cleveland's program rounds a weight to one or zero within this fraction of its window's ends.
_EDGE = 0.001


def lowess(
    x: object, y: object = None, f: float = 2 / 3, iter: int = 3, delta: float | None = None
) -> pd.DataFrame:
    """Smooth a scatter plot by robust locally weighted regression.

    Parameters
    ----------
    x, y : array_like
        The coordinates of the points, none of them missing. `x` alone may be a frame of two
        columns.
    f : float, default 2/3
        The fraction of the points to which each local line is fitted. More is smoother.
    iter : int, default 3
        How many times the lines are refitted with less weight on outliers, up to 1,000.
    delta : float, optional
        Lines are fitted at points up to this far apart, and the curve is interpolated between
        them. The default is 1% of the range of `x`.

    Returns
    -------
    pandas.DataFrame
        The columns `x`, in increasing order, and `y`, the smoothed values. `lines` draws it.

    References
    ----------
    Cleveland, W. S. (1979). Robust locally weighted regression and smoothing scatterplots.
    Journal of the American Statistical Association 74, 829-836.

    Examples
    --------
    >>> rprint(lowess(cars).head(1))
      x        y
    1 4 4.965459
    """
    xs, ys = (as_numbers(variable.value) for variable in read_source(x, y, {}).pairs()[0])
    if not (len(xs) and np.isfinite(xs).all() and np.isfinite(ys).all()):
        raise DataError("lowess() needs some points, and none that is missing or infinite")
    span = checked_positive("f", checked_number("f", f))
    refits = int(checked_number("iter", one_number("iter", iter)))
    if delta is not None and not numbers_of("delta", delta)[0] >= 0:
        raise ArgumentError(f"'delta' must not be negative, but is {delta!r}")
    xs, ys = smooth(xs, ys, span, refits, delta, exact=True)
    return pd.DataFrame({"x": xs, "y": ys})


def smooth(
    x: Floats,
    y: Floats,
    span: float = 2 / 3,
    refits: int = 3,
    delta: float | None = None,
    exact: bool = False,
) -> tuple[Floats, Floats]:
    """The sorted `x`, and the smoothed value at each. All values must be finite."""
    if refits > _MOST_REFITS:
        raise LimitError(f"a lowess curve takes up to {_MOST_REFITS:,} refits, not {refits:.3g}")
    order = np.argsort(x)
    x, y = x[order], y[order]
    anchors = _anchors(x, 0.01 * (x[-1] - x[0]) if delta is None else delta)
    # Where no neighbour has weight, the curve takes the y of the first point at that x.
    fallback = y[[start + order[start:end].argmin() for start, end in _ties(x, anchors)]]
    lines = _LocalLines(x, x[anchors], span, exact)
    weights = np.ones(len(x))
    for remaining in range(refits, -1, -1):
        fitted = lines.fitted(y, weights)
        curve = np.interp(x, x[anchors], np.where(np.isnan(fitted), fallback, fitted))
        if not remaining:
            break
        residuals = np.abs(y - curve)
        cutoff = 6 * np.median(residuals)
        # Weights would be arbitrary when most residuals are zero, apart from rounding.
        if cutoff <= max(1e-7 * residuals.mean(), 1e-14 * np.abs(y).max()):
            break
        weights = _kernel(residuals, cutoff, power=2)
    return x, curve


class _LocalLines:
    """The weighted least-squares line around each of `centres`.

    The sorted `x` is divided into runs of neighbours, and the lines are found from their sums.
    """

    def __init__(self, x: Floats, centres: Floats, span: float, exact: bool) -> None:
        count, self._range = len(x), x[-1] - x[0]
        neighbours = min(count, max(2, int(span * count + 1e-7)))
        first = np.searchsorted(x[: count - neighbours] + x[neighbours:], 2 * centres)
        self._centres = centres
        self._half_widths = np.maximum(centres - x[first], x[first + neighbours - 1] - centres)
        self._starts = np.arange(count)
        if count > _MOST_RUNS and not exact:
            # A run is short both in its number of points and in its width.
            steps = np.linspace(0, 1, min(count, int(_MOST_RUNS / 3 / min(span, 1))), False)
            cuts = np.append(x[(steps * count).astype(int)], x[0] + steps * self._range)
            edges = [np.searchsorted(x, cuts, side) for side in ("left", "right")]
            self._starts = np.unique(np.minimum(edges, count - 1))
        sizes = np.diff(self._starts, append=count)
        from_first = x - np.repeat(x[self._starts], sizes)
        shifts = np.add.reduceat(from_first, self._starts) / sizes
        self._means, self._offsets = x[self._starts] + shifts, from_first - np.repeat(shifts, sizes)

    def fitted(self, y: Floats, weights: Floats) -> Floats:
        """Each line's value at its centre, or NaN where no point has weight."""
        moment = weights * self._offsets
        parts = (weights, weights * y, moment, moment * y, moment * self._offsets)
        sums = np.column_stack([np.add.reduceat(part, self._starts) for part in parts])
        step = max(1, _CELLS_AT_ONCE // len(sums))
        batches = (slice(start, start + step) for start in range(0, len(self._centres), step))
        return np.concatenate([self._fit(batch, sums) for batch in batches])

    def _fit(self, batch: slice, sums: Floats) -> Floats:
        centres, half_width = self._centres[batch, None], self._half_widths[batch, None]
        start = self._means.searchsorted((centres - half_width).min())
        end = self._means.searchsorted((centres + half_width).max(), "right")
        distances, sums = self._means[start:end] - centres, sums[start:end]
        kernel = _kernel(np.abs(distances), half_width, power=3)
        total, sum_y, sum_x, sum_xy, sum_xx = (kernel @ sums).T
        kernel *= distances
        shift_x, shift_xy, cross = (kernel @ sums[:, :3]).T
        shift_xx = (kernel * distances) @ sums[:, 0]
        with np.errstate(all="ignore"):
            mean_x, mean_y = (sum_x + shift_x) / total, sum_y / total
            variance = (sum_xx + 2 * cross + shift_xx) / total - mean_x**2
            slope = ((sum_xy + shift_xy) / total - mean_x * mean_y) / variance
            slope[~(variance > (_EDGE * self._range) ** 2)] = 0.0
        return np.asarray(mean_y - slope * mean_x)


def _kernel(distances: Floats, half_width: Floats | float, power: int) -> Floats:
    """The bisquare weights for a `power` of 2, and the tricube weights for 3."""
    with np.errstate(all="ignore"):
        ratios = distances / half_width
        # Products are several times faster than a power.
        rest = 1 - reduce(np.multiply, [ratios] * power)
        weights = reduce(np.multiply, [rest] * power)
    weights[distances > (1 - _EDGE) * half_width] = 0.0
    weights[distances <= _EDGE * half_width] = 1.0
    return weights


def _anchors(x: Floats, delta: float) -> Codes:
    """Where to fit: at the last point within `delta` of the previous fit, or else the next."""
    anchors = [0]
    while (here := x[anchors[-1]]) < x[-1]:
        following, beyond = np.searchsorted(x, [here, here + delta], "right")
        anchors.append(max(following, beyond - 1))
    return np.array(anchors)


def _ties(x: Floats, anchors: Codes) -> Codes:
    """The start and end of the run of equal values at each anchor."""
    return np.column_stack([x.searchsorted(x[anchors]), x.searchsorted(x[anchors], "right")])
