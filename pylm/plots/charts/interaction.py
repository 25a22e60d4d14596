"""Interaction plots, after Chambers and Hastie (1992), Statistical Models in S, chapter 5."""

from __future__ import annotations

from collections.abc import Callable
from string import ascii_lowercase
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pylm.arguments import one_number
from pylm.errors import ArgumentError, match_choice
from pylm.floats import Floats
from pylm.htests.data_names import written
from pylm.htests.inputs import check_lengths, read_numbers, read_value
from pylm.plots.adding import legends
from pylm.plots.base.marks import draw
from pylm.plots.base.options import PLOT, checked_options
from pylm.plots.base.pages import Axes, new_panels
from pylm.plots.base.panels import name_ticks, set_up
from pylm.plots.charts.samples import crossed, groups_of, in_order, of_group, split
from pylm.results.named import check_paired
from pylm.rlang.values.coercion import read_number
from pylm.rlang.values.kinds import Factor


def interaction_plot(
    x_factor: ArrayLike,
    trace_factor: ArrayLike,
    response: ArrayLike,
    fun: Callable[[Floats], Any] = np.mean,
    type: str = "l",
    legend: bool = True,
    trace_label: str | None = None,
    fixed: bool = False,
    *,
    leg_bg: object = None,
    leg_bty: str = "n",
    xtick: bool = False,
    **options: Any,
) -> Axes:
    """Draw the mean response at each level of a factor, with a line for each level of another.

    Parameters
    ----------
    x_factor : array_like
        The factor along the x axis. Its levels stand at 1, 2, ..., or at their own values if it
        is ordered and they are numbers.
    trace_factor : array_like
        The factor whose levels get a line each.
    response : array_like
        The numbers to summarise. A missing one leaves a gap in its line.
    fun : function, default mean
        The summary of each cell.
    type : str, default "l"
        "l", "p", "b", "o" or "c", as for `plot`.
    legend : bool, default True
        Whether to add a legend.
    trace_label : str, optional
        The legend's title.
    fixed : bool, default False
        Whether the legend keeps the order of the levels, and not that of the lines' right ends.
    leg_bg, leg_bty
        The legend's `bg` and `bty`.
    xtick : bool, default False
        Whether the x axis has tick marks.
    **options
        The graphical arguments of `plot`. `lty`, `col` and `pch` are recycled over the lines.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> dose, supp, length = (ToothGrowth[name] for name in ("dose", "supp", "len"))
    >>> interaction_plot(dose, supp, length).get_ylabel()
    'mean of  length'
    """
    verb = "interaction_plot"
    check_paired(x_factor=x_factor, response=response)
    check_paired(trace_factor=trace_factor, response=response)
    along = groups_of(read_value(verb, x_factor, "x_factor"))
    traces = groups_of(read_value(verb, trace_factor, "trace_factor"))
    values = read_numbers(verb, response, "response")
    check_lengths(x_factor=along, response=values)
    check_lengths(trace_factor=traces, response=values)
    if not callable(fun):
        raise ArgumentError("'fun' must be a function, such as median")
    cells = split(values, crossed([along, traces]), "response").values
    summaries = [one_number("fun", fun(cell)) if len(cell) else np.nan for cell in cells]
    table, x = np.reshape(summaries, (len(traces.levels), -1)), _positions(along)
    xlab, title, name = written(
        verb, x_factor=x_factor, trace_factor=trace_factor, response=response
    )
    count, width = len(table), np.ptp(x)
    defaults = {
        "xlab": xlab,
        "ylab": f"{getattr(fun, '__name__', 'summary')} of  {name}",
        "lty": np.arange(count)[::-1] % 6 + 1,
        "pch": [*"1234567890", *ascii_lowercase],
        "col": 1,
    }
    options = defaults | checked_options(verb, options, *PLOT)
    options["type"] = kind = match_choice("type", type, ("l", "p", "b", "o", "c"))
    margin = 0.2 * width / len(x)
    room = (0.2 + 0.02 * max(map(len, traces.levels))) * width
    span = np.array([x.min() - margin, x.max() + (room if legend else margin)])
    with new_panels(1, options.get("ax")) as (ax,):
        _, y = set_up(ax, span, table.ravel(), options)
        name_ticks(ax, x, along.levels, options)
        ax.xaxis.set_tick_params(tick1On=xtick)
        for number, line in enumerate(y.reshape(table.shape)):
            draw(ax, x, line, of_group(options, number))
        if legend:
            order = np.arange(count) if fixed else table[:, -1].argsort()[::-1]
            styles = ["col", *["lty", "lwd"] * (kind != "p"), *["pch"] * (kind in "pbo")]
            legends.legend(
                "topright",
                legend=[traces.levels[k] for k in order],
                title=title if trace_label is None else trace_label,
                bg=leg_bg,
                bty=leg_bty,
                inset=(0.01, 0.06),
                ax=ax,
                **{
                    each: in_order(each, options[each], order) for each in styles if each in options
                },
            )
    return ax


def _positions(factor: Factor) -> Floats:
    numbers = np.array([read_number(level) for level in factor.levels])
    is_numeric = factor.ordered and np.isfinite(numbers).all()
    return numbers if is_numeric else np.arange(1.0, len(numbers) + 1)
