"""Drawing boxes, whiskers and outliers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from pylm.arguments import checked_flag
from pylm.errors import ArgumentError, warn
from pylm.floats import Floats
from pylm.plots.base.colours import CLEAR
from pylm.plots.base.devices import setting
from pylm.plots.base.marks import draw_points, draw_strokes
from pylm.plots.base.options import Options, number_of, sizes_of
from pylm.plots.base.pages import Axes
from pylm.plots.base.panels import name_ticks, set_up
from pylm.plots.charts.hinges import Box
from pylm.plots.charts.samples import Samples, of_group
from pylm.plots.charts.shapes import draw_shapes, points_at, rectangles

_LINE, _SYMBOL = ("col", "lty", "lwd"), ("pch", "cex", "bg")
BOX_OPTIONS = (
    *("border", "at", "notch", "notch_frac", "width", "varwidth", "outline", "show_names"),
    *("boxwex", "staplewex", "outwex", "boxfill"),
    *(part + style for part in ("box", "med", "whisk", "staple", "out") for style in _LINE),
    *(part + style for part in ("med", "out") for style in _SYMBOL),
)


def draw_box_plot(
    ax: Axes, samples: Samples, boxes: Sequence[Box], options: Options, horizontal: bool = False
) -> None:
    """Set up the panel, and draw a box for each sample."""
    at, half = samples.positions(options.get("at")), _widths(boxes, options) / 2
    stats, conf = np.array([box.stats for box in boxes]), np.array([box.conf for box in boxes])
    notched = checked_flag("notch", options.get("notch", False))
    outliers = [values[box.outliers] for values, box in zip(samples.values, boxes, strict=True)]
    outliers *= checked_flag("outline", options.get("outline", True))
    shown = samples.on_scale(np.concatenate([*stats, *outliers, *(conf if notched else ())]))
    span = np.array([at.min() - 0.5, at.max() + 0.5])
    if horizontal:
        other = {"xlim": "ylim", "ylim": "xlim"}
        set_up(ax, shown, span, {other.get(name, name): each for name, each in options.items()})
    else:
        set_up(ax, span, shown, options)
    is_named = checked_flag("show_names", options.get("show_names", len(boxes) > 1))
    names = samples.names if is_named else []
    name_ticks(ax, at[: len(names)], names, options, "y" if horizontal else "x")

    def stroke(reach: Floats | float, start: Floats, end: Floats, style: Options) -> None:
        starts = points_at(at - reach, start, horizontal)
        draw_strokes(ax, starts, points_at(at + reach, end, horizontal), style)

    low, lower, median, upper, high = stats.T
    waist = half * number_of("notch_frac", options.get("notch_frac", 0.5)) if notched else half
    if notched:
        if ((conf[:, 0] < lower) | (conf[:, 1] > upper)).any():
            warn("some notches went outside hinges ('box'): maybe set notch=FALSE")
        reach = np.transpose([half, half, waist, half, half])
        side = np.transpose([lower, conf[:, 0], median, conf[:, 1], upper])
        across = at[:, None] + np.hstack([reach, -reach])
        corners = points_at(across, np.hstack([side, side[:, ::-1]]), horizontal)
    else:
        corners = rectangles(at - half, at + half, lower, upper, horizontal)
    outline, fill = _style("box", options), options.get("boxfill", options.get("col", CLEAR))
    draw_shapes(ax, corners, outline | {"border": outline["col"], "col": fill})
    thick = 3 * sizes_of("lwd", options, setting("lwd", options))
    middle = _style("med", options, lwd=thick, lend="butt")
    stroke(waist, median, median, middle)
    if "medpch" in options:
        x, y = points_at(at, median, horizontal).T
        draw_points(ax, x, y, middle)
    staple = half * number_of("staplewex", options.get("staplewex", 0.5))
    for hinge, end in ((lower, low), (upper, high)):
        stroke(0, end, hinge, _style("whisk", {"lty": "dashed", **options}))
        stroke(staple, end, end, _style("staple", options))
    for number, values in enumerate(outliers):
        if len(values):
            x, y = points_at(at[number], values, horizontal).T
            draw_points(ax, x, y, of_group(_style("out", options), number))


def _widths(boxes: Sequence[Box], options: Options) -> Floats:
    widest = sizes_of("boxwex", options, 0.8)
    if "width" in options:
        shares = sizes_of("width", options)
        if len(shares) != len(boxes) or not shares.all():
            raise ArgumentError("'width' must have a number above zero for each box")
    elif checked_flag("varwidth", options.get("varwidth", False)):
        shares = np.sqrt([box.n for box in boxes])
    else:
        return np.resize(widest / (2 if len(boxes) == 1 else 1), len(boxes))
    return np.asarray(np.resize(widest, len(boxes)) * shares / (shares.max() or 1))


def _style(part: str, options: Options, **defaults: Any) -> dict[str, Any]:
    """The options for one part of the boxes, such as "med", where `medcol` stands for `col`."""
    own = {name: options[part + name] for name in (*_LINE, *_SYMBOL) if part + name in options}
    return {**options, "col": options.get("border", setting("fg", options)), **defaults, **own}
