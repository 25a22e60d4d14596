"""The picture of a bootstrap: a histogram of its replicates, and their quantile plot.

References
----------
Davison, A. C. and Hinkley, D. V. (1997). Bootstrap Methods and their Application, chapter 11.
    Cambridge University Press.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pylm.arguments import checked_positive, checked_whole, one_number, positions_of
from pylm.errors import ArgumentError, DataError, match_choice
from pylm.floats import Floats, as_floats
from pylm.inference.resampling.replicates import Bootstrap
from pylm.plots.base.marks import draw_line, draw_points, draw_straight
from pylm.plots.base.options import PLOT, checked_options, leave_out
from pylm.plots.base.pages import Axes, Figure, new_panels, picture_of
from pylm.plots.base.panels import set_up
from pylm.plots.charts.histogram import hist
from pylm.plots.fits.envelopes import Distribution
from pylm.printing.numbers import number_text

_DASHED = {"lty": 2}
_MOST_CELLS = 10_000


def plot_replicates(
    x: Bootstrap,
    index: object = 1,
    t0: float | None = None,
    t: ArrayLike | None = None,
    jack: bool = False,
    qdist: str = "norm",
    nclass: int | None = None,
    df: float | None = None,
    **given: Any,
) -> Axes | Figure:
    options = checked_options("plot", given, *PLOT)
    leave_out(jack=jack)
    if t is None:
        columns = positions_of("index", index, x.names or [""] * x.t.shape[1])
        if not columns:
            raise ArgumentError("'index' must choose one value of the statistic")
        t, t0 = x.t[:, columns[0]], np.ravel(x.t0)[columns[0]] if t0 is None else t0
    values = np.sort((numbers := as_floats("t", t))[np.isfinite(numbers)])
    if not len(values) or not np.ptp(values):
        raise DataError("there is nothing to plot: all values of t* are equal or missing")
    if nclass is None:
        nclass = min(max(math.ceil(len(values) / 25), 10), 100)
    count = checked_whole("nclass", nclass, 3, _MOST_CELLS)
    observed = np.nan if t0 is None else one_number("t0", t0)
    breaks = _breaks_at(observed, values, count) if np.isfinite(observed) else count
    distribution, xlab, line = _reference(qdist, df, values)
    quantiles = distribution.quantiles(np.arange(1, len(values) + 1) / (len(values) + 1))
    with new_panels(2, options.get("ax")) as panels:
        left, right = panels
        titles: dict[str, Any] = {"main": options.get("main", "Histogram of t"), "xlab": "t*"}
        hist(values, breaks, freq=False, ax=left, **titles)
        if np.isfinite(observed):
            draw_line(left, (observed, observed), left.get_ylim(), _DASHED)
        labels = {"xlab": xlab, "ylab": "t*", **options, "main": ""}
        draw_points(right, *set_up(right, quantiles, values, labels), options)
        draw_straight(right, *line, _DASHED)
    return picture_of(panels)


def _breaks_at(observed: float, values: Floats, count: int) -> Floats:
    """Even breaks, one of them at the observed value, that cover the range and 5% at each end."""
    low, high = min(values[0], observed), max(values[-1], observed)
    margin, width = 0.05 * (high - low), 1.1 * (high - low) / (count - 2)
    below, above = np.ceil(np.array([observed - low + margin, high + margin - observed]) / width)
    return np.asarray(observed + width * np.arange(-below, above + 1))


def _reference(
    qdist: str, df: object, values: Floats
) -> tuple[Distribution, str, tuple[float, float]]:
    """The distribution to compare with, its axis label, and the line that it would give."""
    if match_choice("qdist", qdist, ("norm", "chisq")) == "norm":
        line = values.mean(), values.std(ddof=1)
        return Distribution("norm", {}), "Quantiles of Standard Normal", line
    df = checked_positive("df", df)
    return Distribution("chisq", {"df": df}), f"Quantiles of Chi-squared({number_text(df)})", (0, 1)
