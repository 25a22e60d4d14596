"""`axis`, `box`, `grid` and `rug`, which guide the eye, and the blank panel of `plot_new`."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pylm.arguments import checked_whole
from pylm.errors import ArgumentError, match_choice, warn
from pylm.floats import Floats
from pylm.plots.base.devices import line_height, setting
from pylm.plots.base.lettering import text_style, texts_of
from pylm.plots.base.marks import draw_rug, line_style
from pylm.plots.base.options import (
    MARK,
    checked_options,
    is_absent,
    number_of,
    present,
    sides_of,
    within_reach,
)
from pylm.plots.base.pages import Axes, Axis, current_panel, new_panels, panel_over_current, pyplot
from pylm.plots.base.panels import draw_box, positions, set_up, span_ticks, style_ticks
from pylm.plots.base.parameters import Settings, Unprinted

_SIDES: dict[int, Any] = {1: "bottom", 2: "left", 3: "top", 4: "right"}
_BLANK = {"axes": False, "ann": False}
_MOST_CELLS = 1000


def axis(
    side: int,
    at: object = None,
    labels: object = True,
    tick: bool = True,
    line: float | None = None,
    pos: object = None,
    outer: bool = False,
    font: int | None = None,
    lty: object = "solid",
    lwd: float = 1,
    lwd_ticks: float | None = None,
    col: object = None,
    col_ticks: object = None,
    **options: Any,
) -> Floats:
    """Add an axis to the current picture, as after ``plot(..., xaxt="n")`` or ``axes=False``.

    Parameters
    ----------
    side : int
        The bottom (1), left (2), top (3) or right (4).
    at : array_like, optional
        The places of the ticks. By default, those that `plot` would choose.
    labels : bool or array_like, default True
        Whether to write the values of the ticks, or the text for each of `at`. As in R, a label
        that would run into the one before it is left out.
    tick : bool, default True
        Whether to draw the line and its ticks.
    line : float, optional
        The distance out from the panel, in lines of text.
    pos : float, optional
        The coordinate at which the axis crosses the other, in place of `line`.
    outer : bool, default False
        Has no effect.
    font : int, optional
        The font of the labels, as for `text`.
    lty, lwd, col : optional
        The type, width and colour of the line.
    lwd_ticks, col_ticks : optional
        The width and the colour of the ticks. By default, those of the line.
    **options
        `las`, `cex_axis`, `col_axis`, `tck`, `tcl`, `mgp` and `ax`, as for `plot`. R's `hadj`,
        `padj` and `gap_axis` have no effect.

    Returns
    -------
    numpy.ndarray
        The places of the ticks, in ascending order.

    Examples
    --------
    >>> ax = plot(c(3, 5, 4), xaxt="n")
    >>> rprint(axis(1, at=c(1, 2, 3), labels=c("low", "medium", "high")))
    [1] 1 2 3
    >>> rprint(axis(4))
    [1] 3.0 3.5 4.0 4.5 5.0
    """
    style = checked_options("axis", options, "ax", "hadj", "padj", "gap_axis")
    from pylm.plots.base.ticks import GivenTicks, use_ticks

    style |= present(font_axis=font)
    number = sides_of(side)[0]
    stroke = {"col": setting("fg", style), "lty": lty} | present(col=col)
    stroke["lwd"] = max(number_of("lwd", lwd), 0)
    spine, ticks = line_style(stroke), line_style(stroke | present(col=col_ticks, lwd=lwd_ticks))
    with current_panel("axis", style.get("ax")) as ax:
        along, across = (ax.xaxis, ax.yaxis) if number % 2 else (ax.yaxis, ax.xaxis)
        places, names = _ticks_and_labels(along, at, labels)
        if setting("xaxt" if number % 2 else "yaxt", style) == "n":
            return places
        added: Any = (ax.secondary_xaxis if number % 2 else ax.secondary_yaxis)(_SIDES[number])
        own, edge = added.xaxis if number % 2 else added.yaxis, added.spines[_SIDES[number]]
        if not is_absent(pos):
            crossing = across.get_transform().transform(positions(across, "pos", pos)[:1])
            low, high = across.get_transform().transform(across.get_view_interval())
            added.set_location(within_reach(number_of("pos", (crossing - low) / (high - low))))
        elif not is_absent(line):
            edge.set_position(("outward", within_reach(number_of("line", line)) * line_height()))
        added.apply_aspect()
        shown = np.isfinite(places)
        use_ticks(own, GivenTicks(places[shown], np.array(names, dtype=object)[shown].tolist()))
        style_ticks(own, style)
        own.set_tick_params(color=ticks["color"], width=ticks["linewidth"] * tick)
        lettering = text_style(style, "axis")
        for each in own.get_major_ticks():
            each.label1.set(**lettering), each.label2.set(**lettering)
        span_ticks(added, _SIDES[number], places[shown])
        edge.set(color=spine["color"], linestyle=spine["linestyle"])
        edge.set_linewidth(spine["linewidth"] * tick)
    return places


def box(which: str = "plot", lty: object = "solid", **options: Any) -> Axes:
    """Draw a box around the current panel.

    Parameters
    ----------
    which : str, default "plot"
        R's "figure", "inner" and "outer" draw nothing.
    lty : int or str, default "solid"
        The line type.
    **options
        `bty`, `col`, `lwd` and `ax`, as for `plot`.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> ax = plot(cars, axes=False)
    >>> box(bty="l").spines["left"].get_visible()
    True
    """
    style = checked_options("box", {"lty": lty} | options, *MARK)
    with current_panel("box", style.get("ax")) as ax:
        if match_choice("which", which, ("plot", "figure", "inner", "outer")) == "plot":
            draw_box(ax, style)
    return ax


def grid(
    nx: float | None = None,
    ny: float | str | None = "nx",
    col: object = "lightgray",
    lty: object = "dotted",
    lwd: float | None = None,
    equilogs: bool = True,
    **options: Any,
) -> Settings:
    """Add a grid to the current picture.

    Parameters
    ----------
    nx, ny : int, optional
        The numbers of cells across and up. None puts a line at each default tick, and NA draws no
        lines in that direction. By default, `ny` is `nx`.
    col, lty, lwd : optional
        The colour, type and width of the lines.
    equilogs : bool, default True
        Whether lines on a log axis are only at the powers of ten, if it has two or more.
    **options
        `ax`, as for `plot`.

    Returns
    -------
    dict
        The places of the lines, `atx` and `aty`.

    Examples
    --------
    >>> ax = plot(cars)
    >>> rprint(grid(np.nan, None).aty)
    [1]   0  20  40  60  80 100 120
    """
    style = checked_options("grid", {"col": col, "lty": lty, "lwd": lwd} | options, *MARK)
    with current_panel("grid", style.get("ax")) as ax:
        atx = _grid_lines(ax.xaxis, "nx", nx, equilogs)
        aty = _grid_lines(
            ax.yaxis, "ny", nx if isinstance(ny, str) and ny == "nx" else ny, equilogs
        )
        for places, add_line in ((atx, ax.axvline), (aty, ax.axhline)):
            for number, place in enumerate(places):
                add_line(place, **line_style(style, number))
    return Unprinted(atx=atx, aty=aty)


def rug(
    x: object,
    ticksize: float = 0.03,
    side: int = 1,
    lwd: float = 0.5,
    col: object = None,
    quiet: bool = False,
    **options: Any,
) -> Axes:
    """Mark values by ticks along a side of the current picture.

    Parameters
    ----------
    x : array_like
        The values.
    ticksize : float, default 0.03
        The length of the ticks, as a fraction of the panel. Negative ones point outwards.
    side : int, default 1
        The bottom (1), left (2), top (3) or right (4).
    lwd, col : optional
        The width and the colour of the ticks.
    quiet : bool, default False
        Whether to leave out the warning about values beyond the axis.
    **options
        `lty` and `ax`, as for `plot`.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> ax = plot(density(cars["dist"]))
    >>> ax = rug(cars["dist"])
    """
    given = {"lwd": lwd, "col": col, "xpd": True} | options
    style, number = checked_options("rug", given, *MARK), sides_of(side)[0]
    size = number_of("ticksize", ticksize)
    with current_panel("rug", style.get("ax")) as ax:
        along = ax.xaxis if number % 2 else ax.yaxis
        values, (low, high) = positions(along, "x", x), sorted(along.get_view_interval())
        if not quiet and (np.isfinite(values) & ((values < low) | (values > high))).any():
            warn("some values will be clipped")
        draw_rug(ax, values, number, size, {"lty": "solid"} | style)
    return ax


def plot_new() -> Axes:
    """Start a blank picture, whose coordinates run from 0 to 1, or skip a panel of the page.

    Returns
    -------
    matplotlib.axes.Axes
        The blank axes.

    Examples
    --------
    >>> ax = plot_new()
    >>> ax = legend("center", c("observed", "fitted"), lty=c(1, 2))
    """
    pyplot()
    with new_panels(1, None) as (ax,):
        set_up(ax, np.arange(2.0), np.arange(2.0), _BLANK)
    return ax


def plot_window(
    xlim: ArrayLike, ylim: ArrayLike, log: str = "", asp: float | None = None, **options: Any
) -> Axes:
    """Set the coordinates of the blank picture that `plot_new` started.

    Parameters
    ----------
    xlim, ylim, log, asp
        The limits, the logarithmic axes and the aspect ratio, as for `plot`.
    **options
        `xaxs` and `yaxs`, as for `plot`.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that have these coordinates.

    Examples
    --------
    >>> ax = plot_new()
    >>> ax = plot_window(c(0, 10), c(0, 1), xaxs="i")
    >>> rprint(par("usr"))
    [1]  0.00 10.00 -0.04  1.04
    """
    style = checked_options("plot_window", options) | present(log=log, asp=asp)
    with panel_over_current("plot_window") as ax:
        set_up(ax, np.empty(0), np.empty(0), style | _BLANK | {"xlim": xlim, "ylim": ylim})
    return ax


def _default_ticks(along: Axis) -> Floats:
    from pylm.plots.base.ticks import ticks_of

    return np.asarray(ticks_of(along).tick_values(*sorted(along.get_view_interval())))


def _ticks_and_labels(along: Axis, at: object, labels: object) -> tuple[Floats, list[str]]:
    from pylm.plots.base.ticks import ticks_of

    places = _default_ticks(along) if at is None else positions(along, "at", at)
    order = np.argsort(places, kind="stable")
    places, names = places[order], [""] * len(places)
    if not (is_absent(labels) or isinstance(labels, bool | np.bool_)):
        if at is None:
            raise ArgumentError("'labels' is supplied and not 'at'")
        if len(texts := texts_of(labels)) != len(places):
            raise ArgumentError(f"'at' and 'labels' lengths differ, {len(places)} != {len(texts)}")
        names = [texts[k] or "" for k in order]
    elif (labels is None or (not is_absent(labels) and labels)) and np.isfinite(places).any():
        values = iter(ticks_of(along).labels(places[np.isfinite(places)].tolist()))
        names = [next(values) if np.isfinite(place) else "" for place in places]
    return places, names


def _grid_lines(along: Axis, name: str, cells: object, is_even: bool) -> Floats:
    if cells is None:
        ticks = _default_ticks(along)
        if along.get_scale() == "log" and is_even:
            powers = ticks[np.isclose(np.log10(ticks), np.round(np.log10(ticks)))]
            return powers if len(powers) > 1 else ticks
        return ticks
    count = 0 if is_absent(cells) else checked_whole(name, cells, 0, _MOST_CELLS)
    spaced = np.geomspace if along.get_scale() == "log" else np.linspace
    low, high = along.get_view_interval()
    return np.asarray(spaced(low, high, count + 1)[1:-1])
