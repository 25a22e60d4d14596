"""Plots of a factor: a box for each level's values, or a bar for its count."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from pylm.plots.colours import colours_of
from pylm.plots.marks import LINE_WIDTH, draw_levels, draw_points, draw_segments
from pylm.plots.options import Options, sizes_of
from pylm.plots.panels import name_ticks, set_up
from pylm.rlang.values.kinds import Factor, Numbers, Value

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_HALF_WIDTH = 0.4
_WHISKER_REACH = 1.5


def box_statistics(values: Numbers) -> tuple[Numbers, Numbers]:
    """The whiskers' ends, Tukey's hinges and the median, from the lowest; and the outliers."""
    ordered = np.sort(values[~np.isnan(values)])
    if not (count := len(ordered)):
        return np.full(5, np.nan), ordered
    depth = (count + 3) // 2 / 2 - 1
    ranks = np.array([depth, (count - 1) / 2, count - 1 - depth])
    lower, median, upper = (ordered[ranks.astype(int)] + ordered[np.ceil(ranks).astype(int)]) / 2
    reach = _WHISKER_REACH * (upper - lower)
    outside = (ordered < lower - reach) | (ordered > upper + reach)
    inside = ordered[~outside]
    return np.array([inside[0], lower, median, upper, inside[-1]]), ordered[outside]


def draw_boxes(ax: Axes, groups: Factor, y: Value, options: Options) -> None:
    """`col` fills the boxes, and `border` draws them."""
    count = len(groups.levels)
    _, values = set_up(ax, np.array([0.5, count + 0.5]), y, options)
    places = np.arange(1.0, count + 1)
    name_ticks(ax, places, groups.levels, options)
    order = np.argsort(groups.codes, kind="stable")
    bounds = np.searchsorted(groups.codes[order], np.arange(count + 1))
    boxes = [box_statistics(values[order[start:end]]) for start, end in pairwise(bounds)]
    low, lower, median, upper, high = np.transpose([five for five, _ in boxes])
    _draw_bars(ax, places, lower, upper, {"col": "lightgray", **options})
    pen = {"col": options.get("border", 1), "lwd": sizes_of("lwd", options)[0]}
    draw_levels(ax, places, median, _HALF_WIDTH, pen | {"lwd": 3 * pen["lwd"]})
    ax.lines[-1].set_solid_capstyle("butt")
    for hinge, end in ((lower, low), (upper, high)):
        whiskers = np.column_stack([places, hinge]), np.column_stack([places, end])
        draw_segments(ax, *whiskers, pen | {"lty": options.get("lty", "dashed")})
        draw_levels(ax, places, end, _HALF_WIDTH / 2, pen)
    outliers = [each for _, each in boxes]
    across = np.repeat(places, [len(each) for each in outliers])
    draw_points(ax, across, np.concatenate(outliers), {**options, **pen})


def draw_counts(ax: Axes, groups: Factor, options: Options) -> None:
    count = len(groups.levels)
    heights = np.bincount(groups.codes[groups.codes >= 0], minlength=count).astype(float)
    floor = 0.5 if "y" in options.get("log", "") else 0.0
    set_up(ax, np.array([0.5, count + 0.5]), np.append(heights, floor), {"bty": "l", **options})
    if "ylim" not in options:
        ax.set_ylim(bottom=floor)
    places = np.arange(1.0, count + 1)
    name_ticks(ax, places, groups.levels, options)
    _draw_bars(ax, places, np.full(count, floor), heights, {"col": "gray", **options})


def _draw_bars(ax: Axes, places: Numbers, low: Numbers, high: Numbers, options: Options) -> None:
    ax.bar(
        places,
        high - low,
        2 * _HALF_WIDTH,
        low,
        color=colours_of("col", options["col"]),
        edgecolor=colours_of("border", options.get("border", 1))[0],
        linewidth=LINE_WIDTH * sizes_of("lwd", options)[0],
    )
