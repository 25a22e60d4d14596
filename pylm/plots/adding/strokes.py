"""`segments` and `arrows`, which join pairs of points on the current picture."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pylm.errors import ArgumentError, warn
from pylm.floats import Floats
from pylm.plots.base.marks import draw_strokes, is_opaque_crowd, line_styles, shown_segments
from pylm.plots.base.options import (
    MARK,
    Options,
    checked_options,
    number_of,
    sizes_of,
    within_reach,
)
from pylm.plots.base.pages import Axes, current_panel
from pylm.plots.base.panels import corners


def segments(
    x0: object,
    y0: object,
    x1: object = None,
    y1: object = None,
    col: object = None,
    lty: object = None,
    lwd: ArrayLike | None = None,
    **options: Any,
) -> Axes:
    """Add line segments to the current picture. One with a missing end is left out.

    Parameters
    ----------
    x0, y0 : float or array_like
        Where the segments start. All the coordinates are recycled.
    x1, y1 : float or array_like, optional
        Where they end. One of the two may be left out, and is then `x0` or `y0`.
    col, lty, lwd : optional
        The colours, line types and widths, as for `plot`, which are recycled over the segments.
    **options
        `lend`, `xpd` and `ax`, as for `plot`.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> ax = plot(cars)
    >>> ax = segments(cars["speed"], cars["dist"], y1=fitted(lm("dist ~ speed", cars)), col=2)
    """
    style = checked_options("segments", {"col": col, "lty": lty, "lwd": lwd} | options, *MARK)
    with current_panel("segments", style.get("ax")) as ax:
        draw_strokes(ax, *_ends(ax, x0, y0, x1, y1), style)
    return ax


def arrows(
    x0: object,
    y0: object,
    x1: object = None,
    y1: object = None,
    length: float = 0.25,
    angle: float = 30,
    code: int = 2,
    col: object = None,
    lty: object = None,
    lwd: ArrayLike | None = None,
    **options: Any,
) -> Axes:
    """Add arrows, or error bars, to the current picture.

    Parameters
    ----------
    x0, y0, x1, y1 : float or array_like
        Where the arrows start and end, as for `segments`.
    length : float, default 0.25
        The length of the edges of a head, in inches.
    angle : float, default 30
        The angle between the shaft and those edges, in degrees. 90 makes error bars.
    code : int, default 2
        Where the heads are: at the start (1), at the end (2), at both (3) or at neither (0).
    col, lty, lwd : optional
        The colours, line types and widths, as for `plot`, which are recycled over the arrows.
    **options
        `lend`, `xpd` and `ax`, as for `plot`.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> ax = plot(c(3, 5, 4), ylim=c(0, 8))
    >>> ax = arrows(c(1, 2, 3), c(2, 3, 3), y1=c(4, 7, 5), length=0.05, angle=90, code=3)
    """
    style = checked_options("arrows", {"col": col, "lty": lty, "lwd": lwd} | options, *MARK)
    from pylm.plots.base.artists import ArrowHeads

    head = within_reach(sizes_of("length", {}, length)[0]), number_of("angle", angle)
    if (heads := number_of("code", code)) not in range(4):
        raise ArgumentError(f"'code' must be 0, 1, 2 or 3, not {code!r}")
    with current_panel("arrows", style.get("ax")) as ax:
        starts, ends = _ends(ax, x0, y0, x1, y1)
        draw_strokes(ax, starts, ends, style)
        if heads and head[0] and (starts == ends).all(axis=1).any():
            warn("zero-length arrow is of indeterminate angle and so skipped")
        for rows, look in line_styles(style, len(starts)):
            for end, tails, tips in ((1, ends, starts), (2, starts, ends)):
                if heads in (end, 3):
                    drawn = ax.add_artist(ArrowHeads(tails[rows], tips[rows], *head, **look))
                    if is_opaque_crowd(len(rows), look):
                        _drop_hidden(ax, drawn, look)
    return ax


def _drop_hidden(ax: Axes, heads: Any, look: Options) -> None:
    """Keep the arrowheads of which either edge shows."""
    to_panel = ax.transAxes.inverted().transform
    left, tips, right = (to_panel(np.column_stack([k.real, k.imag])) for k in heads.corners().T)
    edges = shown_segments(ax, np.vstack([left, right]), np.vstack([tips, tips]), look)
    heads.keep(np.unique(edges % len(tips)))


def _ends(ax: Axes, x0: object, y0: object, x1: object, y1: object) -> tuple[Floats, Floats]:
    if x1 is None and y1 is None:
        raise ArgumentError("one of 'x1' and 'y1' must be given")
    ends = corners(ax, x0=x0, y0=y0, x1=x0 if x1 is None else x1, y1=y0 if y1 is None else y1)
    starts, stops = np.hsplit(ends, 2)
    return starts, stops
