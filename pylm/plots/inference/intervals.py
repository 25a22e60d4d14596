"""Confidence intervals side by side: those of `TukeyHSD`, `glht` and `emmeans`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from pylm.errors import LimitError
from pylm.floats import Floats
from pylm.inference.means.results import MeansList, MeansTable
from pylm.inference.means.simultaneous import HypothesisTable
from pylm.models.aov.tukey import TukeyComparisons
from pylm.plots.base.marks import draw_line, draw_points, draw_segments
from pylm.plots.base.options import PLOT, Options, checked_options, leave_out
from pylm.plots.base.pages import Axes, Figure, new_panels, picture_of
from pylm.plots.base.panels import finite_range, name_ticks, set_caption, set_up
from pylm.printing.labels import label_text, label_texts
from pylm.printing.numbers import number_text

_TICK = 0.1
_GUIDE = {"col": "lightgray", "lty": 1, "lwd": 0.75}
_BAR = {"col": "#B9E0E8", "lty": 1, "lwd": 9, "lend": "butt"}
_LIMITS = ("lower.CL", "upper.CL", "asymp.LCL", "asymp.UCL")
_OF_THE_SUMMARY = ("type", "level", "by", "df", "side", "int_adjust")
_MOST_PANELS = 25


def plot_tukey(comparisons: TukeyComparisons, **given: Any) -> Axes | Figure:
    """Draw a panel for each term, with its first comparison at the top."""
    options = checked_options("plot", given, *PLOT)
    main = f"{number_text(100 * comparisons.conf_level)}% family-wise confidence level"
    with new_panels(len(comparisons), options.get("ax")) as panels:
        for ax, (term, table) in zip(panels, comparisons.items(), strict=True):
            values, y = table.to_numpy()[:, :3].T, np.arange(len(table), 0.0, -1)
            own = {"main": main, "xlab": f"Differences in mean levels of {term}"}
            _set_up_rows(ax, values, y, label_texts(table.index), own | options)
            draw_line(ax, (0, 0), ax.get_ylim(), {**options, "lty": 2, "lwd": 0.5})
            _draw_spans(ax, values[1:], y, options)
            marks = np.column_stack([values.ravel(), np.tile(y, 3)])
            draw_segments(ax, marks - (0, _TICK), marks + (0, _TICK), options)  # noqa: RUF005
    return picture_of(panels)


def plot_hypotheses(table: HypothesisTable, **given: Any) -> Axes:
    """Draw the intervals of a `glht`, which by default are simultaneous at 95%."""
    options = checked_options("plot", given, *PLOT)
    table = table.with_intervals()
    values, y = table.confint.to_numpy().T, np.arange(len(table.confint), 0.0, -1)
    own = {"main": table.level_text(), "xlab": "Linear Function", "ylim": (0.5, len(y) + 0.5)}
    with new_panels(1, options.get("ax")) as (ax,):
        _set_up_rows(ax, values, y, label_texts(table.confint.index), {"las": 1} | own | options)
        draw_line(ax, (0, 0), ax.get_ylim(), {**options, "lty": 2})
        _draw_spans(ax, values[1:], y, options)
        for x, pch in zip(values, (options.get("pch", 20), "(", ")"), strict=True):
            draw_points(ax, x, y, {**options, "pch": pch})
    return ax


def plot_means(
    means: MeansTable | MeansList,
    *,
    horizontal: bool = True,
    CIs: bool = True,
    comparisons: bool = False,
    PIs: bool = False,
    **given: Any,
) -> Axes | Figure:
    """Draw marginal means or contrasts, with a panel for each group of `by`."""
    leave_out(comparisons=comparisons, PIs=PIs)
    options = checked_options("plot", given, *PLOT, *_OF_THE_SUMMARY, "colors")
    table = _with_limits(means, options)
    heading, by = table.layout_columns()
    values = table[[heading, *(name for name in _LIMITS if name in table)]].to_numpy().T
    values = values if CIs else values[:1]
    variables = table.columns[: list(table).index(heading)]
    shown = [name for name in variables if name not in by] or by
    codes, names = pd.factorize(_joined(table, shown, "{1}", " "))
    groups, captions = pd.factorize(_joined(table, by, "{0}: {1}", ", "))
    if len(captions) > _MOST_PANELS:
        raise LimitError(f"a plot takes up to {_MOST_PANELS} groups, not {len(captions)}")
    flipped, places = not horizontal, np.arange(1.0, len(names) + 1)
    along, across = "yx" if flipped else "xy"
    own = {f"{along}lab": heading, f"{across}lab": ":".join(shown), "las": 1}
    own[f"{across}lim"] = (0.5, len(names) + 0.5)
    with new_panels(len(captions), options.get("ax")) as panels:
        for number, (ax, caption) in enumerate(zip(panels, captions, strict=True)):
            _set_up_rows(ax, values, places, list(names), own | options, flipped)
            estimates, y = values[:, groups == number], places[codes[groups == number]]
            if len(estimates) > 1:
                _draw_spans(ax, estimates[1:], y, _BAR, flipped)
            points = (y, estimates[0]) if flipped else (estimates[0], y)
            draw_points(ax, *points, {"pch": 18, "cex": 1.5} | options)
            if caption:
                set_caption(ax, caption, options)
    return picture_of(panels)


def _with_limits(means: MeansTable | MeansList, options: Options) -> MeansTable:
    """As in R, a list stands for its first table, and one that has limits keeps them."""
    table = next(iter(means.values())) if isinstance(means, MeansList) else means
    asked = {
        name.removeprefix("int_"): options[name] for name in _OF_THE_SUMMARY if name in options
    }
    if not asked and any(name in table for name in _LIMITS):
        return table
    return table.own_summary((True, False), **asked)


def _joined(table: pd.DataFrame, columns: Sequence[str], form: str, separator: str) -> Any:
    """For each row, the `columns` and their values, each pair put in `form`."""
    rows = table[list(columns)].to_numpy(object)
    pairs = (zip(columns, map(label_text, row), strict=True) for row in rows)
    return np.array([separator.join(form.format(*pair) for pair in each) for each in pairs], object)


def _set_up_rows(
    ax: Axes, values: Floats, y: Floats, names: list[str], options: Options, flipped: bool = False
) -> None:
    """Set up a panel with a named line at each `y`, along which the `values` fit."""
    ends = finite_range(values)
    set_up(ax, *((y, ends) if flipped else (ends, y)), options)
    order = np.argsort(y)
    name_ticks(ax, y[order], [names[k] for k in order], options, "x" if flipped else "y")
    _draw_spans(ax, np.outer([-np.inf, np.inf], np.ones(len(y))), y, _GUIDE, flipped)


def _draw_spans(
    ax: Axes, limits: Floats, y: Floats, options: Options, flipped: bool = False
) -> None:
    """Draw from each lower limit to its upper one. An infinite limit is at the panel's edge."""
    low, high = sorted(ax.get_ylim() if flipped else ax.get_xlim())
    lower, upper = np.clip(limits, low, high)
    starts, ends = (np.column_stack((y, x) if flipped else (x, y)) for x in (lower, upper))
    draw_segments(ax, starts, ends, options)
