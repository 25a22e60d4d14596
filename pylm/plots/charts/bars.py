"""Laying out and drawing the bars of a bar plot."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pylm.errors import ArgumentError, DataError
from pylm.floats import Floats
from pylm.plots.base.devices import setting
from pylm.plots.base.options import Options, numbers_of, sizes_of
from pylm.plots.base.pages import Axes
from pylm.plots.base.panels import finite_range, name_ticks, set_up
from pylm.plots.base.symbols import dashes_of
from pylm.plots.charts.samples import of_group
from pylm.plots.charts.shapes import draw_shapes, rectangles


class Bars(NamedTuple):
    """The sides of each bar, and its `levels`: a row for its base and one for each part's top.

    `group` consecutive bars come from one column of a matrix.
    """

    left: Floats
    right: Floats
    levels: Floats
    offset: Floats
    group: int
    is_stacked: bool

    @property
    def middles(self) -> Floats:
        return self.left / 2 + self.right / 2

    @classmethod
    def laid_out(
        cls,
        heights: Floats,
        width: ArrayLike | None = None,
        space: ArrayLike | None = None,
        offset: ArrayLike = 0,
        beside: bool = False,
    ) -> Bars:
        is_grouped = beside and heights.ndim == 2
        group = len(heights) if is_grouped else 1
        parts = heights.ravel("F")[None] if is_grouped else np.atleast_2d(heights)
        count = parts.shape[1]
        widths = sizes_of("width", {}, 1 if width is None else width)
        gaps = numbers_of("space", ([0, 1] if is_grouped else 0.2) if space is None else space)
        if is_grouped and len(gaps) == 2:
            gaps = np.where(np.arange(group), gaps[0], gaps[1])
        if not np.isfinite(gaps).all():
            raise ArgumentError("'space' must be finite numbers")
        right = np.cumsum(np.resize(gaps, count) * widths.mean() + np.resize(widths, count))
        levels = np.vstack([np.zeros(count), parts]).cumsum(axis=0)
        offsets = np.resize(numbers_of("offset", offset), count)
        return cls(
            right - np.resize(widths, count),
            right,
            levels,
            offsets,
            group,
            heights.ndim == 2 and not beside,
        )


def draw_bar_plot(
    ax: Axes, bars: Bars, names: Sequence[str], options: Options, horizontal: bool = False
) -> None:
    """Set up the panel, and draw the bars with a name under each bar or group."""
    across, along = "yx" if horizontal else "xy"
    places, levels = bars.middles, bars.levels + bars.offset
    if len(names) != len(places):
        places = places.reshape(-1, bars.group).mean(axis=1)
    if len(names) not in (0, len(places)):
        raise ArgumentError(f"'names_arg' has {len(names)} names for {len(places)} bars")
    if along in str(options.get("log", "")):
        if (levels[1:] <= 0).any():
            raise DataError("a log axis needs every height above zero")
        given = options.get(f"{along}lim")
        levels[0] = (
            0.9 * finite_range(levels[1:])[0] if given is None else numbers_of("ylim", given)[0]
        )
        reach = levels.ravel()
    else:
        reach = np.append(levels[1:], bars.offset - 0.01 * bars.levels[1:])
    span = np.append(bars.left, bars.right)
    panel = {f"{along}axs": "i", "frame_plot": False, **options}
    set_up(ax, *((reach, span) if horizontal else (span, reach)), panel)
    if not options.get("add"):
        sized = {**options, "cex_axis": options.get("cex_names", setting("cex_axis", {}))}
        name_ticks(ax, places[: len(names)], names, sized, across)
        has_line = bool(names) and dashes_of(options.get("axis_lty", 0))[0] != "none"
        is_named = options.get(f"{across}axt") != "n"
        getattr(ax, f"{across}axis").set_tick_params(tick1On=has_line, label1On=is_named)
        ax.spines["left" if horizontal else "bottom"].set_visible(has_line)
    style = {"xpd": True, "border": setting("fg", options), **options}
    for number, (low, high) in enumerate(pairwise(levels)):
        corners = rectangles(bars.left, bars.right, low, high, horizontal)
        draw_shapes(ax, corners, of_group(style, number) if bars.is_stacked else style)
