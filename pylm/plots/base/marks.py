"""Drawing points, lines and text on axes whose limits are already set."""

from __future__ import annotations

from collections.abc import Iterator
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pylm.arguments import checked_flag
from pylm.errors import match_choice, warn
from pylm.floats import Floats, recycled
from pylm.plots.base.colours import CLEAR, colours_of
from pylm.plots.base.crowds import batches, unhidden
from pylm.plots.base.devices import FONT, magnification, setting
from pylm.plots.base.lettering import PLAIN, legible
from pylm.plots.base.options import Options, is_absent, sizes_of, within_reach
from pylm.plots.base.pages import Axes
from pylm.plots.base.symbols import Symbol, dashes_of, symbols_of
from pylm.rlang.values.kinds import Codes

# Sizes are in points.
LINE_WIDTH, _RADIUS = 0.75, 2.5
_LINE_ENDS = {"round": "round", "butt": "butt", "square": "projecting"}
_TYPES = ("p", "l", "b", "c", "o", "h", "s", "S", "n")
# Among many points, only the last in each cell of a fine grid is drawn, since it hides the others.
_MANY_POINTS, _GRID_CELLS, _STEPS_OF_SIZE = 50_000, 1000, 10
_GAP_AT_POINT, _RUG_FINENESS = 0.02, 5
_LONGEST_PATH, _TRANSLUCENT_PATHS = 10_000, 300


def draw(ax: Axes, x: Floats, y: Floats, options: Options) -> None:
    """Draw points, lines or both, as the option `type` asks."""
    if isinstance(kind := options.get("type", "p"), str) and len(kind) > 1 and kind[0] in _TYPES:
        warn(f"plot type '{kind}' will be truncated to first character")
        kind = kind[0]
    kind = match_choice("type", kind, _TYPES)
    if kind in "losS":
        steps = {"s": "steps-post", "S": "steps-pre"}.get(kind, "default")
        draw_line(ax, x, y, options, drawstyle=steps)
    elif kind in "bc":
        _draw_broken_line(ax, x, y, options)
    elif kind == "h":
        _draw_spikes(ax, x, y, options)
    if kind in "pbo":
        draw_points(ax, x, y, options)


def draw_points(ax: Axes, x: Floats, y: Floats, options: Options) -> None:
    """Draw points, recycling `pch`, `col`, `bg`, `cex` and `lwd` over them."""
    style, positions = PointStyle.of(options), panel_positions(ax, x, y)
    rows = np.flatnonzero(np.isfinite(positions).all(axis=1) & (recycled(style.codes, len(x)) >= 0))
    if not len(rows):
        return
    # matplotlib is slower to draw points that differ in their look.
    is_uniform = all(len(each) == 1 for each in style)
    if style.is_opaque and len(rows) > _MANY_POINTS * (10 if is_uniform else 1):
        rows = rows[_uppermost(_cells(positions[rows]), *style.shapes(rows))]
    points = style.marks(rows, np.column_stack([x[rows], y[rows]]), ax.transData)
    points.set(rasterized=len(x) > _MANY_POINTS, **layer(options))
    ax.add_collection(points, autolim=False)


class PointStyle(NamedTuple):
    """The look of points. Each field but `symbols`, to which the `codes` refer, is recycled."""

    symbols: list[Symbol]
    codes: Codes
    col: Floats
    bg: Floats
    cex: Floats
    lwd: Floats

    @classmethod
    def of(cls, options: Options) -> PointStyle:
        codes, symbols = symbols_of(setting("pch", options))
        col = colours_of("col", setting("col", options))
        bg = colours_of("bg", options.get("bg", CLEAR))
        cex = within_reach(within_reach(sizes_of("cex", options)) * magnification())
        return cls(symbols, codes, col, bg, cex, widths_of(options))

    @property
    def is_opaque(self) -> bool:
        """Whether a point hides an earlier one of its shape, whatever their colours."""
        return bool((self.col[:, 3] == 1).all() and (self.bg[:, 3] == self.bg[0, 3] // 1).all())

    def shapes(self, rows: Codes) -> list[Any]:
        """What tells apart the shapes of the points numbered `rows`, to a fraction of a pixel."""
        parts = self.codes, np.ceil(_STEPS_OF_SIZE * self.cex), self.lwd
        return [_recycled(each, rows) for each in parts if len(each) > 1]

    def batches(self, rows: Codes) -> list[Codes]:
        """Which of `rows` to draw together. There are none unless many points share a few looks."""
        if len(rows) <= _MANY_POINTS:
            return []
        colours = [_recycled(_packed(each), rows) for each in (self.col, self.bg) if len(each) > 1]
        if not (looks := [*colours, *self.shapes(rows)]):
            return []
        # Where `bg` shows, order matters even among points of the same colours.
        return batches(len(rows), looks, is_layered=bool(colours or self.bg[0, 3]))

    def marks(self, rows: Codes, places: ArrayLike, transform: Any) -> Any:
        """matplotlib's collection of the points numbered `rows`, which are at `places`."""
        from matplotlib.collections import PathCollection
        from matplotlib.transforms import IdentityTransform

        from pylm.plots.base.artists import StampedPoints

        codes, col, bg, cex, lwd = (_recycled(each, rows) for each in self[1:])
        kinds = np.array([symbol[1:] for symbol in self.symbols])
        outlined, solid, uses_bg = kinds[codes].T[:, :, None]
        together = self.batches(rows)
        points = (StampedPoints if together else PathCollection)(
            [self.symbols[code].path for code in codes],
            sizes=(_RADIUS * cex) ** 2,
            offsets=places,
            offset_transform=transform,
            transform=IdentityTransform(),
            facecolors=np.where(solid, col, bg * uses_bg),
            edgecolors=col * outlined,
            linewidths=lwd,
        )
        if isinstance(points, StampedPoints):
            points.batches = together
        return points


def line_style(options: Options, number: int = 0) -> dict[str, Any]:
    """matplotlib's arguments for a line. Over several, `col`, `lty` and `lwd` are recycled."""
    col, lwd = colours_of("col", setting("col", options)), widths_of(options)
    lty = dashes_of(setting("lty", options))
    return {
        "color": tuple(col[number % len(col)]),
        "linestyle": lty[number % len(lty)],
        "linewidth": lwd[number % len(lwd)],
        "dash_capstyle": (end := line_end(options)),
        "solid_capstyle": end,
    } | layer(options)


def widths_of(options: Options) -> Floats:
    """The widths of lines, in points."""
    widths: Floats = within_reach(sizes_of("lwd", options, setting("lwd", options)))
    return LINE_WIDTH * widths


def line_end(options: Options) -> str:
    names, given = tuple(_LINE_ENDS), setting("lend", options)
    if isinstance(given, Real) and given in range(3):
        given = names[int(float(given))]
    return _LINE_ENDS[match_choice("lend", given, names)]


def layer(options: Options) -> dict[str, Any]:
    """matplotlib's arguments that put a mark over the earlier ones, and clip it as `xpd` says."""
    clipped = not (is_absent(xpd := setting("xpd", options)) or checked_flag("xpd", xpd))
    return {"zorder": 2, "clip_on": clipped, "in_layout": False}


def draw_line(ax: Axes, x: ArrayLike, y: ArrayLike, options: Options, **extra: Any) -> None:
    """Draw one line, which breaks at each NaN. `extra` goes to matplotlib."""
    across, up, style = np.asarray(x), np.asarray(y), line_style(options) | extra
    has_steps = style.get("drawstyle", "default") != "default"
    if is_opaque_crowd(len(across), style) and not (has_steps or (np.diff(across) >= 0).all()):
        across, up = _without_hidden(ax, across, up, style)
    # matplotlib cannot draw a very long path that doubles back, so such a path is cut up.
    piece = len(across) if (np.diff(across) >= 0).all() else _LONGEST_PATH
    for start in range(0, max(len(across) - 1, 1), max(piece, 1)):
        rows = slice(start, start + piece + 1)
        ax.plot(across[rows], up[rows], scalex=False, scaley=False, **style)


def draw_segments(ax: Axes, starts: Floats, ends: Floats, options: Options, **extra: Any) -> None:
    """Draw segments in one style. `starts` and `ends` have a row of x and y for each."""
    paths = np.stack([starts, ends, np.full_like(ends, np.nan)], axis=1)
    # Translucent segments darken where they cross only if they are in different paths.
    is_opaque = (line_style(options) | extra)["color"][3] == 1
    count = 1 if is_opaque else min(max(len(paths), 1), _TRANSLUCENT_PATHS)
    for part in np.array_split(paths, count):
        x, y = part.reshape(-1, 2).T
        draw_line(ax, x, y, options, **extra)


def draw_strokes(ax: Axes, starts: Floats, ends: Floats, options: Options) -> None:
    """Draw segments, recycling `col`, `lty` and `lwd` over them."""
    for rows, style in line_styles(options, len(starts)):
        draw_segments(ax, starts[rows], ends[rows], {}, **style)


def line_styles(options: Options, count: int) -> Iterator[tuple[Codes, dict[str, Any]]]:
    """The lines, of `count`, that have each distinct style, and matplotlib's arguments for it."""
    col, lwd = colours_of("col", setting("col", options)), widths_of(options)
    lty, shared = dashes_of(setting("lty", options)), line_style(options)
    keys = (_packed(col), lwd, pd.Series(lty).factorize()[0])
    styles = pd.DataFrame({k: recycled(key, count) for k, key in enumerate(keys)})
    for rows in styles.groupby([0, 1, 2], sort=False).indices.values():
        colour, width, dashes = (each[rows[0] % len(each)] for each in (col, lwd, lty))
        own = {"color": tuple(colour), "linewidth": width, "linestyle": dashes}
        yield np.asarray(rows), shared | own


def draw_rug(ax: Axes, values: Floats, side: int, size: float, options: Options) -> None:
    """Mark values along a side, by ticks whose `size` is a fraction of the panel."""
    along = 1 - side % 2
    places = panel_positions(ax, values, values)[:, along]
    # Ticks that would be drawn on top of each other are drawn once.
    rows = np.flatnonzero(np.abs(places - 0.5) <= 0.5 + 1e-9)
    rows = rows[_uppermost(_cells(_RUG_FINENESS * places[rows]))]
    to_data = (ax.transScale + ax.transLimits).inverted().transform
    starts, ends = np.column_stack([values[rows]] * 2), np.column_stack([values[rows]] * 2)
    for points, depth in ((starts, 0), (ends, size)):
        points[:, 1 - along] = to_data([depth if side < 3 else 1 - depth] * 2)[1 - along]
    draw_segments(ax, starts, ends, options)


def draw_levels(ax: Axes, x: ArrayLike, y: ArrayLike, half_width: float, options: Options) -> None:
    """Draw a horizontal segment centred on each point."""
    centres = np.column_stack([x, y]).astype(float)
    shift = np.array([half_width, 0])
    draw_segments(ax, centres - shift, centres + shift, options)


def draw_straight(ax: Axes, intercept: float, slope: float, options: Options) -> None:
    """Draw a line across the panel. On a log axis it is straight in the logarithms, as in R."""
    x = np.array(ax.get_xlim())
    y = intercept + slope * ax.xaxis.get_transform().transform(x)
    draw_line(ax, x, ax.yaxis.get_transform().inverted().transform(y), options)


def draw_label(ax: Axes, text: str, at: Any, side: str, size: float = 0.75, **extra: Any) -> None:
    """Write text to the "left", "right", "top" or "bottom" of the point `at`."""
    offset, across, up = {
        "left": ((-4, 0), "right", "center"),
        "right": ((4, 0), "left", "center"),
        "top": ((0, 3), "center", "bottom"),
        "bottom": ((0, -3), "center", "top"),
    }[side]
    points = FONT * within_reach(size * magnification())
    style: dict[str, Any] = {"ha": across, "va": up, "fontsize": points}
    ax.annotate(legible(text), at, offset, textcoords="offset points", **PLAIN | style | extra)


def is_opaque_crowd(count: int, style: Options) -> bool:
    """Whether, of so many segments in matplotlib's `style`, it pays to find those that show."""
    return bool(count > _MANY_POINTS and style["color"][3] == 1 and style["clip_on"])


def shown_segments(ax: Axes, starts: Floats, ends: Floats, style: Options) -> Codes:
    """The segments, between positions on the panel, that the others do not paint over."""
    pen = {name: style[name] for name in ("linestyle", "dash_capstyle")}
    pen["linewidth"] = style["linewidth"] * ax.figure.dpi / 72
    return unhidden(starts, ends, int(np.clip(max(ax.bbox.size), 100, 2000)), pen)


def _without_hidden(ax: Axes, x: Floats, y: Floats, style: Options) -> tuple[Floats, Floats]:
    """A line less the steps that its other steps paint over."""
    places = panel_positions(ax, x, y)
    steps = shown_segments(ax, places[:-1], places[1:], style)
    if len(steps) > len(x) // 2:
        return x, y
    across, up = (np.column_stack([k[steps], k[steps + 1], np.nan * steps]).ravel() for k in (x, y))
    return across, up


def _draw_broken_line(ax: Axes, x: Floats, y: Floats, options: Options) -> None:
    """Join the points by segments that leave a gap around each point."""
    positions = panel_positions(ax, x, y)
    with np.errstate(all="ignore"):
        steps = np.diff(positions, axis=0)
        fraction = _GAP_AT_POINT / np.hypot(*steps.T)[:, None]
        gaps, long = steps * fraction, fraction[:, 0] < 0.5
        to_data = (ax.transScale + ax.transLimits).inverted().transform
        starts, ends = to_data((positions[:-1] + gaps)[long]), to_data((positions[1:] - gaps)[long])
    draw_segments(ax, starts, ends, options)


def _draw_spikes(ax: Axes, x: Floats, y: Floats, options: Options) -> None:
    """Draw a vertical line from zero to each point, for ``type="h"``."""
    from matplotlib.collections import LineCollection

    positions = panel_positions(ax, x, y)
    rows = np.flatnonzero(np.isfinite(positions).all(axis=1))
    col = colours_of("col", setting("col", options))
    if len(rows) > _MANY_POINTS and (col[:, 3] == 1).all():
        # In each column of the grid, a spike is hidden by a later one that is as long.
        rows = (rows[np.argsort(np.abs(y[rows]))] if len(col) == 1 else rows)[::-1]
        columns, lengths = 2 * _cells(positions[rows, 0]) + (y[rows] > 0), np.abs(y[rows])
        longest = pd.Series(lengths).groupby(columns).cummax().to_numpy()
        shown = np.flatnonzero(lengths == longest)[::-1]
        rows = rows[shown[_uppermost(columns[shown], lengths[shown])]]
    base = np.full(len(rows), min(ax.get_ylim()) if ax.get_yscale() == "log" else 0.0)
    strokes = np.column_stack([x[rows], base, x[rows], y[rows]]).reshape(-1, 2, 2)
    style = line_style(options)
    spikes = LineCollection(
        list(strokes),
        colors=_recycled(col, rows),
        linewidths=style["linewidth"],
        linestyles=[style["linestyle"]],
        **layer(options),
    )
    ax.add_collection(spikes, autolim=False)


def panel_positions(ax: Axes, x: Floats, y: Floats) -> Floats:
    """Each point's position, with the panel running from 0 to 1 in both directions."""
    with np.errstate(all="ignore"):
        return np.asarray((ax.transScale + ax.transLimits).transform(np.column_stack([x, y])))


def _cells(positions: Floats) -> Codes:
    """The number of the cell of each position, on a grid finer than the pixels."""
    cells = np.clip(np.floor(positions * _GRID_CELLS), -(2**24), 2**24)
    return np.asarray(cells @ [2**26, 1] if cells.ndim == 2 else cells).astype(np.int64)


def _packed(colours: Floats) -> Floats:
    """One number for each colour."""
    return np.asarray(np.rint(255 * colours) @ 256.0 ** np.arange(4))


def _uppermost(*keys: ArrayLike) -> Codes:
    """The indices of the marks that no later mark matches in every key."""
    return np.flatnonzero(~pd.DataFrame(dict(enumerate(keys))).duplicated(keep="last"))


def _recycled(values: Any, rows: Codes) -> Any:
    """The value for each of `rows`. A single value stays single, which matplotlib draws faster."""
    return values if len(values) == 1 else values[rows % len(values)]
