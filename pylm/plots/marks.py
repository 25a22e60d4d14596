"""Drawing points, lines and text on axes whose limits are already set."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pylm.errors import match_choice
from pylm.plots.colours import CLEAR, colours_of
from pylm.plots.options import Options, sizes_of
from pylm.plots.symbols import dashes_of, symbols_of
from pylm.rlang.values.kinds import Codes, Numbers

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Sizes are in points.
FONT, LINE_WIDTH, _RADIUS = 11.0, 0.75, 2.5
# Users' text is never read as mathematics or as LaTeX.
PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False, "color": "black"}
_TYPES = ("p", "l", "b", "c", "o", "h", "s", "S", "n")
_CROWD, _CELLS = 50_000, 1000
_GAP_AT_POINT = 0.02
_LONGEST_PATH = 10_000


def draw(ax: Axes, x: Numbers, y: Numbers, options: Options) -> None:
    """Points or lines, as the option `type` asks."""
    kind = match_choice("type", options.get("type", "p"), _TYPES)
    if kind in "losS":
        steps = {"s": "steps-post", "S": "steps-pre"}.get(kind, "default")
        draw_line(ax, x, y, options, drawstyle=steps)
    elif kind in "bc":
        _draw_broken_line(ax, x, y, options)
    elif kind == "h":
        _draw_spikes(ax, x, y, options)
    if kind in "pbo":
        draw_points(ax, x, y, options)


def draw_points(ax: Axes, x: Numbers, y: Numbers, options: Options) -> None:
    from matplotlib.collections import PathCollection
    from matplotlib.transforms import IdentityTransform

    codes, symbols = symbols_of(options.get("pch", 1))
    col, bg = colours_of("col", options.get("col", 1)), colours_of("bg", options.get("bg", CLEAR))
    cex, lwd = sizes_of("cex", options), sizes_of("lwd", options)
    places = _on_panel(ax, x, y)
    rows = np.flatnonzero(np.isfinite(places).all(axis=1) & (np.resize(codes, len(x)) >= 0))
    if not len(rows):
        return
    hides = len(symbols) == len(cex) == 1 and (col[:, 3] == 1).all()
    if len(rows) > _CROWD and hides and len(col) > 1:
        # matplotlib is slow to draw points of several colours.
        rows = rows[_uppermost(places[rows])]
    codes, col, bg, cex, lwd = (_recycled(each, rows) for each in (codes, col, bg, cex, lwd))
    outlined, solid, backed = np.array([symbol[1:] for symbol in symbols])[codes].T[:, :, None]
    points = PathCollection(
        [symbols[code].path for code in codes],
        sizes=(_RADIUS * cex) ** 2,
        offsets=np.column_stack([x[rows], y[rows]]),
        offset_transform=ax.transData,
        transform=IdentityTransform(),
        facecolors=np.where(solid, col, bg * backed),
        edgecolors=col * outlined,
        linewidths=LINE_WIDTH * lwd,
        rasterized=len(x) > _CROWD,
        zorder=2,
    )
    ax.add_collection(points, autolim=False)


def line_styles(options: Options, count: int) -> list[dict[str, Any]]:
    """matplotlib's arguments for `count` lines, among which `col`, `lty` and `lwd` are recycled."""
    col, lwd = colours_of("col", options.get("col", 1)), sizes_of("lwd", options)
    lty = dashes_of(options.get("lty", 1))
    return [
        {
            "color": tuple(col[k % len(col)]),
            "linestyle": lty[k % len(lty)],
            "linewidth": LINE_WIDTH * lwd[k % len(lwd)],
            "dash_capstyle": "round",
            "solid_capstyle": "round",
        }
        for k in range(count)
    ]


def draw_line(ax: Axes, x: ArrayLike, y: ArrayLike, options: Options, **extra: Any) -> None:
    """One line, which breaks at each NaN."""
    across, up, style = np.asarray(x), np.asarray(y), line_styles(options, 1)[0] | extra
    # matplotlib cannot draw a very long path that doubles back, so it gets one in pieces.
    piece = _LONGEST_PATH if (np.diff(across) < 0).any() else len(across)
    for start in range(0, max(len(across) - 1, 1), max(piece, 1)):
        rows = slice(start, start + piece + 1)
        ax.plot(across[rows], up[rows], scalex=False, scaley=False, **style)


def draw_segments(ax: Axes, starts: Numbers, ends: Numbers, options: Options) -> None:
    """Separate strokes in one style; `starts` and `ends` have a row of x and y for each."""
    x, y = np.stack([starts, ends, np.full_like(ends, np.nan)], axis=1).reshape(-1, 2).T
    draw_line(ax, x, y, options)


def draw_levels(ax: Axes, x: ArrayLike, y: ArrayLike, reach: float, options: Options) -> None:
    """Level strokes that reach to each side of their points."""
    centres = np.column_stack([x, y]).astype(float)
    draw_segments(ax, centres - np.array([reach, 0]), centres + np.array([reach, 0]), options)


def draw_straight(ax: Axes, intercept: float, slope: float, options: Options) -> None:
    """A line across the panel. As in R, on a log axis it is straight in the logarithms."""
    x = np.array(ax.get_xlim())
    y = intercept + slope * ax.xaxis.get_transform().transform(x)
    draw_line(ax, x, ax.yaxis.get_transform().inverted().transform(y), options)


def draw_label(ax: Axes, text: str, at: Any, side: str, size: float = 0.75, **extra: Any) -> None:
    """Text to the "left", "right", "top" or "bottom" of a place."""
    offset, across, up = {
        "left": ((-4, 0), "right", "center"),
        "right": ((4, 0), "left", "center"),
        "top": ((0, 3), "center", "bottom"),
        "bottom": ((0, -3), "center", "top"),
    }[side]
    style: dict[str, Any] = PLAIN | {"ha": across, "va": up, "fontsize": FONT * size} | extra
    ax.annotate(text, at, offset, textcoords="offset points", **style)


def _draw_broken_line(ax: Axes, x: Numbers, y: Numbers, options: Options) -> None:
    """Strokes from point to point that stop short of each."""
    places = _on_panel(ax, x, y)
    with np.errstate(all="ignore"):
        steps = np.diff(places, axis=0)
        share = _GAP_AT_POINT / np.hypot(*steps.T)[:, None]
        gaps, long = steps * share, share[:, 0] < 0.5
        to_data = (ax.transScale + ax.transLimits).inverted().transform
        starts, ends = to_data((places[:-1] + gaps)[long]), to_data((places[1:] - gaps)[long])
    draw_segments(ax, starts, ends, options)


def _draw_spikes(ax: Axes, x: Numbers, y: Numbers, options: Options) -> None:
    from matplotlib.collections import LineCollection

    places = _on_panel(ax, x, y)
    rows = np.flatnonzero(np.isfinite(places).all(axis=1))
    col = colours_of("col", options.get("col", 1))
    if len(rows) > _CROWD and len(col) == 1:
        # The longest spike each way hides the others in its column.
        rows = rows[np.argsort(np.abs(y[rows]))]
        rows = rows[_uppermost(np.column_stack([places[rows, 0], y[rows] > 0]))]
    base = np.full(len(rows), min(ax.get_ylim()) if ax.get_yscale() == "log" else 0.0)
    strokes = np.column_stack([x[rows], base, x[rows], y[rows]]).reshape(-1, 2, 2)
    style = line_styles(options, 1)[0]
    spikes = LineCollection(
        list(strokes),
        colors=_recycled(col, rows),
        linewidths=style["linewidth"],
        linestyles=[style["linestyle"]],
    )
    ax.add_collection(spikes, autolim=False)


def _on_panel(ax: Axes, x: Numbers, y: Numbers) -> Numbers:
    """Each point's place, from 0 to 1 across the panel and up it."""
    with np.errstate(all="ignore"):
        return np.asarray((ax.transScale + ax.transLimits).transform(np.column_stack([x, y])))


def _uppermost(places: Numbers) -> Codes:
    """The points that no later one covers, on a grid that is finer than the pixels."""
    cells = pd.DataFrame(np.floor(places * _CELLS))
    return np.flatnonzero(~cells.duplicated(keep="last"))


def _recycled(values: Any, rows: Codes) -> Any:
    """One value stays one, for which matplotlib draws much faster."""
    return values if len(values) == 1 else values[rows % len(values)]
