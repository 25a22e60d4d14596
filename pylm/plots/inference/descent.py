"""The path that `optim` took."""

from __future__ import annotations

from typing import Any

import numpy as np

from pylm.errors import ArgumentError
from pylm.floats import Floats
from pylm.optimizers.result import OptimResult
from pylm.plots.base.devices import FONT
from pylm.plots.base.lettering import PLAIN, legible, text_of
from pylm.plots.base.marks import draw, draw_label, draw_line, draw_points
from pylm.plots.base.options import PLOT, Options, checked_options
from pylm.plots.base.pages import Axes, Figure, new_panels, picture_of
from pylm.plots.base.panels import finite_range, set_heading, set_up

_PATH_STYLE = {"type": "o", "pch": 20, "cex": 0.8}
# An objective that falls by more than this factor gets a log axis.
_LOG_AXIS_RATIO = 1000
_MOST_IN_LEGEND = 8


def plot_descent(result: OptimResult[Any], **given: Any) -> Axes | Figure:
    """Plot the path of the parameters on the left, and the objective on the right.

    The user's limits and axis labels apply to the left panel.
    """
    options = checked_options("plot", given, *PLOT, "type")
    if result.path is None:
        raise ArgumentError('to plot the descent, call optim() with control={"path": True}')
    names, columns = [legible(str(k)) for k in result.path.columns], result.path.to_numpy(float).T
    steps, values = np.arange(float(len(result.path))), columns[-1]
    style = _PATH_STYLE | options | {"main": ""}
    with new_panels(2, options.get("ax")) as panels:
        left, right = panels
        if len(names) <= 3:
            _draw_path(left, columns[0], columns[1], {"xlab": names[0], "ylab": names[1]} | style)
        else:
            _draw_traces(left, steps, columns[:-1], names[:-1], style)
        low, high = finite_range(values)
        log = "y" if low > 0 and high > _LOG_AXIS_RATIO * low else ""
        labels = {"xlab": "Iteration", "ylab": names[-1], "log": log}
        draw(right, *set_up(right, steps, values, labels), style)
        if main := text_of(options.get("main")):
            set_heading(left, main)
    return picture_of(panels)


def _draw_path(ax: Axes, x: Floats, y: Floats, options: Options) -> None:
    x, y = set_up(ax, x, y, options)
    draw(ax, x, y, options)
    middle = finite_range(x).mean()
    for name, row, bg in (("start", 0, "white"), ("end", -1, 2)):
        draw_points(ax, x[[row]], y[[row]], {"pch": 21, "bg": bg, "cex": 1.6})
        side = "left" if x[row] > middle else "right"
        draw_label(ax, f" {name} ", (x[row], y[row]), side, 0.9, color="#DF536B", in_layout=False)


def _draw_traces(
    ax: Axes, steps: Floats, traces: Floats, names: list[str], options: Options
) -> None:
    """Draw each parameter against the iteration."""
    set_up(ax, steps, traces.ravel(), {"xlab": "Iteration", "ylab": "Parameter", **options})
    for number, trace in enumerate(traces):
        draw_line(ax, steps, trace, {"col": number + 1, "lty": number // 8 + 1, **options})
    if len(names) <= _MOST_IN_LEGEND:
        legend = ax.legend(ax.lines[-len(names) :], names, fontsize=0.8 * FONT, loc="best")
        for text in legend.get_texts():
            text.set(**PLAIN)
