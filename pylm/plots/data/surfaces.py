"""`contour` and `image`, which show a matrix of heights: z[i, j] lies at x[i] and y[j]."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pylm.arguments import checked_positive, checked_whole
from pylm.errors import ArgumentError, DataError, match_choice, warn
from pylm.floats import Floats, as_floats, numeric_argument
from pylm.htests.data_names import written
from pylm.plots.base.colours import colours_of
from pylm.plots.base.lettering import text_style, texts_of
from pylm.plots.base.marks import line_style
from pylm.plots.base.options import PLOT, checked_options
from pylm.plots.base.pages import Axes, new_panels, pyplot
from pylm.plots.base.panels import finite_range, set_up
from pylm.plots.charts.breaks import round_breaks

# R's hcl.colors(12, "YlOrRd", rev = TRUE).
_YELLOW_TO_RED = (
    *("#FFFFC8", "#FFF4B7", "#FBE49A", "#F8D074", "#F7BA3C", "#F5A100"),
    *("#F28400", "#ED6200", "#E13C00", "#C32200", "#A20706", "#7D0025"),
)
_MOST_LEVELS = 1000
# More pieces of contour than this leave no room for labels, which are slow to place.
_MOST_LABELLED = 500
_MANY_CELLS = 10_000
# A height this near a break, as a part of the whole range, is on it.
_TOLERANCE = 1e-9


def contour(
    x: object = None,
    y: ArrayLike | None = None,
    z: ArrayLike | None = None,
    nlevels: int = 10,
    levels: ArrayLike | None = None,
    labels: ArrayLike | None = None,
    xlim: ArrayLike | None = None,
    ylim: ArrayLike | None = None,
    zlim: ArrayLike | None = None,
    labcex: float = 0.6,
    drawlabels: bool = True,
    method: str = "flattest",
    *,
    add: bool = False,
    **options: Any,
) -> Axes:
    """Draw the contour lines of a surface.

    Parameters
    ----------
    x, y : array_like, optional
        The grid, in ascending order; by default, from 0 to 1. `x` may also be the matrix `z`, or a
        dict of `x`, `y` and `z`.
    z : array_like
        The heights, with a row for each `x` and a column for each `y`. This is the transpose of
        what matplotlib takes. Lines break at missing values.
    nlevels : int, default 10
        About how many round levels to draw.
    levels : array_like, optional
        The heights of the lines.
    labels : array_like, optional
        A label for each level, in place of its height.
    xlim, ylim, zlim : pair of floats, optional
        The ends of the axes, and the range that the default levels cover.
    labcex : float, default 0.6
        The size of the labels.
    drawlabels : bool, default True
        Whether to label the lines.
    method : {"flattest", "edge", "simple"}
        With "simple", labels lie over the lines, and otherwise in gaps.
    add : bool, default False
        Whether to add to the current panel.
    **options
        R's graphical arguments, as for `plot`. `col`, `lty` and `lwd` are recycled over the levels.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> x, y = seq(1, 3), seq(1, 8)
    >>> ax = contour(x, y, np.outer(x, y), nlevels=5)
    >>> rprint(ax.collections[0].levels)
    [1]  0  5 10 15 20 25
    """
    style = checked_options("contour", {"xlim": xlim, "ylim": ylim, "add": add, **options}, *PLOT)
    across, up, heights = _surface(x, y, z)
    if heights.shape != (len(across), len(up)):
        raise _mismatch(across, up, heights)
    if min(heights.shape) < 2:
        raise DataError("contours need at least two rows and two columns in 'z'")
    if levels is None:
        levels = round_breaks(
            _range(heights, zlim), checked_whole("nlevels", nlevels, 1, _MOST_LEVELS)
        )
    levels = as_floats("levels", levels)
    if not (len(levels) and np.isfinite(levels).all()):
        raise ArgumentError("'levels' must be one or more finite numbers")
    names = texts_of(levels if labels is None else labels)
    size = text_style({"cex": checked_positive("labcex", labcex)})["fontsize"]
    in_gaps = match_choice("method", method, ("simple", "edge", "flattest")) != "simple"
    with new_panels(1, style.get("ax")) as (ax,):
        set_up(ax, across, up, style)
        if not np.ptp(finite_range(heights)):
            warn("all z values are equal")
            return ax
        distinct, places = np.unique(levels, return_index=True)
        styles = [line_style(style, place) for place in places]
        drawn = ax.contour(across, up, heights.T, distinct, colors=[s["color"] for s in styles])
        drawn.set_zorder(2)
        drawn.set_linewidth([each["linewidth"] * (each["linestyle"] != "none") for each in styles])
        drawn.set_linestyle([each["linestyle"] for each in styles])
        if drawlabels and len(names):
            texts = (names[place % len(names)] or "" for place in places)
            _label(drawn, dict(zip(distinct, texts, strict=True)), size, in_gaps)
    return ax


def image(
    x: object = None,
    y: ArrayLike | None = None,
    z: ArrayLike | None = None,
    zlim: ArrayLike | None = None,
    xlim: ArrayLike | None = None,
    ylim: ArrayLike | None = None,
    col: object = None,
    add: bool = False,
    *,
    breaks: ArrayLike | None = None,
    useRaster: bool | None = None,
    **options: Any,
) -> Axes:
    """Draw a matrix as a grid of coloured cells.

    Parameters
    ----------
    x, y : array_like, optional
        The cells' centres, or with one value more their edges, in ascending order; by default, from
        0 to 1. `x` may also be the matrix `z`, or a dict of `x`, `y` and `z`.
    z : array_like
        The heights, with a row for each `x` and a column for each `y`. Missing ones stay clear.
    zlim : pair of floats, optional
        The range that the colours share equally. Heights outside it stay clear.
    xlim, ylim : pair of floats, optional
        The ends of the axes, which get no margin.
    col : list of colours, optional
        From low to high. By default, R's twelve from yellow to dark red.
    add : bool, default False
        Whether to add to the current panel.
    breaks : array_like, optional
        The heights between which the colours lie. A height on a break gets the lower colour.
    useRaster : bool, optional
        Whether the cells are one bitmap in a PDF or SVG. By default they are, past 10,000.
    **options
        R's graphical arguments, as for `plot`.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> x, y = seq(1, 3), seq(1, 8)
    >>> rprint(image(x, y, np.outer(x, y)).get_xlim()[1])
    [1] 3.5
    """
    style = checked_options("image", {"xlim": xlim, "ylim": ylim, "add": add, **options}, *PLOT)
    across, up, heights = _surface(x, y, z)
    if {len(across) - heights.shape[0], len(up) - heights.shape[1]} - {0, 1}:
        raise _mismatch(across, up, heights)
    across, up = _edges(across, heights.shape[0]), _edges(up, heights.shape[1])
    colours = colours_of("col", _YELLOW_TO_RED if col is None else col)
    codes = _colour_codes(heights, len(colours), zlim, breaks)
    given = {name: grid for name, grid in (("x", x), ("y", y)) if np.ndim(grid) == 1}  # type: ignore[arg-type]
    labels = dict(zip((f"{name}lab" for name in given), written("image", **given), strict=True))
    is_bitmap = codes.size > _MANY_CELLS if useRaster is None else useRaster
    with new_panels(1, style.get("ax")) as (ax,):
        set_up(ax, across, up, {"xaxs": "i", "yaxs": "i"} | labels | style)
        cells = np.vstack([colours, np.zeros(4)])[codes.T]
        ax.pcolormesh(across, up, cells, rasterized=is_bitmap, zorder=2)
    return ax


def _surface(x: Any, y: object, z: object) -> tuple[Floats, Floats, Floats]:
    if isinstance(x, Mapping):
        x, y, z = x.get("x"), x.get("y"), x.get("z", z)
    elif z is None and y is None:
        x, z = None, x
    if z is None or (heights := numeric_argument("z", z)).ndim != 2:
        raise ArgumentError("'z' must be a matrix, with a row for each x and a column for each y")
    if not np.isfinite(heights).any():
        raise DataError("there is nothing to plot: no z value is finite")
    return _grid("x", x, heights.shape[0]), _grid("y", y, heights.shape[1]), heights


def _grid(name: str, given: object, count: int) -> Floats:
    grid = np.linspace(0, 1, count) if given is None else as_floats(name, given)
    if not (np.isfinite(grid).all() and (np.diff(grid) > 0).all()):
        raise DataError(f"'{name}' must be finite and increasing")
    return grid


def _mismatch(x: Floats, y: Floats, z: Floats) -> DataError:
    rows, columns = z.shape
    return DataError(
        f"'z' needs a row for each of the {len(x)} x values and a column for each of the {len(y)}"
        f" y values, but it is {rows} by {columns}"
    )


def _range(heights: Floats, zlim: object) -> Floats:
    ends = finite_range(heights) if zlim is None else as_floats("zlim", zlim)
    if len(ends) != 2 or not (np.isfinite(ends).all() and ends[0] <= ends[1]):
        raise ArgumentError("'zlim' must be two finite numbers, the lower first")
    return ends


def _label(drawn: Any, names: Mapping[float, str], size: float, in_gaps: bool) -> None:
    paths = (path for path in drawn.get_paths() if path.codes is not None)
    if sum(np.count_nonzero(path.codes == path.MOVETO) for path in paths) <= _MOST_LABELLED:
        # matplotlib measures the labels as it makes them, so they must be plain from the start.
        with pyplot().rc_context({"text.parse_math": False, "text.usetex": False}):
            drawn.clabel(fmt=names, fontsize=size, inline=in_gaps, inline_spacing=3)


def _edges(grid: Floats, count: int) -> Floats:
    if len(grid) > count:
        return grid
    if count == 1:
        return _widened(grid[0])
    half = np.diff(grid) / 2
    return np.concatenate([grid[:1] - half[0], grid[:-1] + half, grid[-1:] + half[-1]])


def _widened(value: float) -> Floats:
    half = 0.4 * abs(value) or 1.0
    return np.array([value - half, value + half])


def _colour_codes(heights: Floats, count: int, zlim: object, breaks: object) -> Any:
    """The number of each cell's colour, from 0; or `count`, if it has none."""
    if breaks is None:
        low, high = _range(heights, zlim)
        low, high = _widened(low) if low == high else (low, high)
        cuts = np.linspace(low, high, count + 1)
        cuts += _TOLERANCE * (high - low) * np.append(-1, np.ones(count))
    else:
        cuts = as_floats("breaks", breaks)
        if len(cuts) != count + 1 or not np.isfinite(cuts).all():
            raise ArgumentError(f"{count} colours need {count + 1} finite 'breaks'")
        if (np.diff(cuts) < 0).any():
            warn("unsorted 'breaks' will be sorted before use")
            cuts = np.sort(cuts)
    return np.where(heights >= cuts[0], np.searchsorted(cuts[1:], heights), count)
