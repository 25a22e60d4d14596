"""What histograms, bar plots and box plots share: bars that may lie on their sides."""

from __future__ import annotations

from typing import Any

import numpy as np

from pylm.floats import Floats
from pylm.plots.colours import CLEAR, colours_of
from pylm.plots.devices import setting
from pylm.plots.marks import layer, line_end, widths_of
from pylm.plots.options import Options, numbers_of
from pylm.plots.pages import Axes
from pylm.plots.symbols import dashes_of

# Each of matplotlib's hatches stands for this many lines to the inch.
_HATCHES, _LINES_PER_HATCH = "-/|\\", 7


def points_at(across: Any, along: Any, horizontal: bool) -> Floats:
    """The x and y of points, from their places across the groups and along the data."""
    pair = np.broadcast_arrays(across, along)
    return np.stack(pair[::-1] if horizontal else pair, axis=-1).astype(float)


def rectangles(left: Any, right: Any, low: Any, high: Any, horizontal: bool = False) -> Floats:
    """The four corners of each bar."""
    left, right, low, high = np.broadcast_arrays(left, right, low, high)
    across, along = np.transpose([left, right, right, left]), np.transpose([low, low, high, high])
    return points_at(across, along, horizontal)


def draw_shapes(ax: Axes, corners: Floats, options: Options) -> None:
    """Draw polygons, recycling `col`, `border`, `density` and `angle`. Skip any with a NaN."""
    from matplotlib.collections import PolyCollection

    def each(values: Any) -> Any:
        return values[np.arange(len(corners)) % len(values)]

    fill, border = colours_of("col", options.get("col", CLEAR)), options.get("border")
    hatches = each(_hatches(options))
    if border is True or border is None:
        border = options.get("col") if any(hatches) else None
    edge = colours_of("border", setting("fg", options) if border is None else border)
    style, whole = _strokes(options), np.isfinite(corners).all(axis=(1, 2))
    for hatch in np.unique(hatches):
        rows = np.flatnonzero(whole & (hatches == hatch))
        shapes: Any = corners[rows]
        colours = each(fill)[rows]
        if hatch:
            lines = PolyCollection(shapes, facecolors=CLEAR, edgecolors=colours, **layer(options))
            lines.set(hatch=hatch, linewidth=0)
            ax.add_collection(lines, autolim=False)
        faces = CLEAR if hatch else colours
        outlines = PolyCollection(shapes, facecolors=faces, edgecolors=each(edge)[rows], **style)
        ax.add_collection(outlines, autolim=False)


def draw_strokes(ax: Axes, ends: Floats, options: Options) -> None:
    """Draw segments, each given by its two ends, recycling `col`, `lty` and `lwd`."""
    from matplotlib.collections import LineCollection

    colours, style = colours_of("col", options["col"]), _strokes(options)
    strokes = LineCollection(list(ends), colors=colours, capstyle=line_end(options), **style)
    ax.add_collection(strokes, autolim=False)


def _strokes(options: Options) -> dict[str, Any]:
    dashes, widths = dashes_of(setting("lty", options)), widths_of(options)
    # matplotlib has no blank line among others, so that is one without width.
    count = np.lcm(len(dashes), len(widths))
    kinds = [dashes[k % len(dashes)] for k in range(count)]
    blank = [isinstance(kind, str) and kind.lower() == "none" for kind in kinds]
    return {
        "linestyles": ["solid" if none else kind for kind, none in zip(kinds, blank, strict=True)],
        "linewidths": np.where(blank, 0, np.resize(widths, count)),
        **layer(options),
    }


def _hatches(options: Options) -> Any:
    """matplotlib's nearest hatch to each `density` and `angle`, or "" for a solid fill."""
    densities = np.nan_to_num(numbers_of("density", options.get("density", 0))).clip(0, 100)
    angles = np.nan_to_num(numbers_of("angle", options.get("angle", 45)), posinf=0, neginf=0)
    count = np.lcm(len(densities), len(angles))
    repeats = np.ceil(np.resize(densities, count) / _LINES_PER_HATCH).astype(int)
    slopes = (np.round(np.resize(angles, count) / 45) % 4).astype(int)
    return np.array([_HATCHES[slope] * n for slope, n in zip(slopes, repeats, strict=True)])
