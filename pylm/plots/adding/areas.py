"""`polygon` and `rect`, which add filled shapes to the current picture."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pylm.floats import Floats, recycled
from pylm.plots.base.colours import CLEAR, colours_of
from pylm.plots.base.devices import setting
from pylm.plots.base.marks import layer, widths_of
from pylm.plots.base.options import MARK, Options, checked_options, is_absent, numbers_of
from pylm.plots.base.pages import Axes, current_panel
from pylm.plots.base.panels import coordinates, corners
from pylm.plots.base.symbols import dashes_of
from pylm.plots.data.sources import read_points

# matplotlib shades at four angles, and each repeat of a sign adds this many lines to the inch.
_HATCHES, _LINES_PER_SIGN, _MOST_SIGNS = "-/|\\", 5, 20
_OPTIONS = (*MARK, "density", "angle", "border", "fillOddEven")


def polygon(
    x: object,
    y: object = None,
    density: ArrayLike | None = None,
    angle: ArrayLike = 45,
    border: object = None,
    col: object = None,
    lty: object = None,
    **options: Any,
) -> Axes:
    """Add polygons, such as a confidence band, to the current picture.

    Parameters
    ----------
    x, y : array_like
        The vertices, in any form that `lines` takes. A missing value starts another polygon.
    density : float or array_like, optional
        Shades the polygons with about so many lines to the inch, in place of a fill.
    angle : float or array_like, default 45
        The slope of those lines in degrees, taken to the nearest multiple of 45.
    border : colour or bool, optional
        The colour of the outline. NA or False leaves it out.
    col : colour, optional
        The colour of the fill or of the shading. By default there is no fill.
    lty : int or str, optional
        The line type of the outline.
    **options
        `lwd`, `xpd` and `ax`, as for `plot`.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> ax = plot(cars)
    >>> ax = polygon(c(10, 20, 20, 10), c(0, 40, 80, 40), col=rgb(0, 0, 1, 0.2), border=False)
    """
    own = {"density": density, "angle": angle, "border": border, "col": col, "lty": lty}
    style = checked_options("polygon", own | options, *_OPTIONS)
    across, up, _ = read_points("polygon", x, y, style)
    with current_panel("polygon", style.get("ax")) as ax:
        vertices = np.column_stack([coordinates(ax.xaxis, across), coordinates(ax.yaxis, up)])
        pieces = np.split(vertices, np.flatnonzero(~np.isfinite(vertices).all(axis=1)))
        shapes = [piece[np.isfinite(piece).all(axis=1)] for piece in pieces]
        draw_areas(ax, [shape for shape in shapes if len(shape) > 1], style)
    return ax


def rect(
    xleft: object,
    ybottom: object,
    xright: object,
    ytop: object,
    density: ArrayLike | None = None,
    angle: ArrayLike = 45,
    col: object = None,
    border: object = None,
    lty: object = None,
    lwd: ArrayLike | None = None,
    **options: Any,
) -> Axes:
    """Add rectangles to the current picture.

    Parameters
    ----------
    xleft, ybottom, xright, ytop : float or array_like
        The sides, which are recycled.
    density, angle, col, border, lty, lwd : optional
        The shading, the fill and the outline, as for `polygon`.
    **options
        `xpd` and `ax`, as for `plot`.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> ax = plot(cars)
    >>> ax = rect(10, 20, 15, 60, border="red")
    """
    own = {"density": density, "angle": angle, "border": border, "col": col}
    style = checked_options("rect", own | {"lty": lty, "lwd": lwd} | options, *_OPTIONS)
    with current_panel("rect", style.get("ax")) as ax:
        sides = corners(ax, xleft=xleft, ybottom=ybottom, xright=xright, ytop=ytop)
        draw_areas(ax, sides[:, [[0, 1], [2, 1], [2, 3], [0, 3]]], style)
    return ax


def draw_areas(ax: Axes, shapes: Sequence[Floats] | Floats, options: Options) -> None:
    """Draw polygons, recycling `col`, `border`, `lty`, `lwd`, `density` and `angle` over them."""
    for collection in area_marks(shapes, options):
        collection.set(**layer(options))
        ax.add_collection(collection, autolim=False)


def area_marks(shapes: Sequence[Floats] | Floats, options: Options, first: int = 0) -> list[Any]:
    """matplotlib's collections for polygons, which take the styles from number `first` on."""
    from matplotlib.collections import PolyCollection

    def each(values: Any) -> Any:
        return recycled(np.arange(len(values)), first + len(shapes))[first:]

    density = numbers_of("density", options.get("density", np.nan))
    angle = np.nan_to_num(numbers_of("angle", options.get("angle", 45)), posinf=0, neginf=0)
    density, angle = density[each(density)], angle[each(angle)]
    foreground, given = setting("fg", options), options.get("col")
    fill = colours_of("col", CLEAR if given is None else given)
    shading = colours_of("col", foreground if is_absent(given) else given)
    border = options.get("border", shading if (density > 0).any() else foreground)
    if border is True:
        border = shading if (density > 0).any() else foreground
    outline = border if border is shading else colours_of("border", border)
    dashes, widths = dashes_of(setting("lty", options)), widths_of(options)
    is_blank = np.array([dash == "none" for dash in dashes])
    styles = ["solid" if dash == "none" else dash for dash in dashes]
    marks = [
        PolyCollection(
            shapes,  # type: ignore[arg-type]
            facecolors=fill[each(fill)] * ~(density >= 0)[:, None],
            edgecolors=outline[each(outline)] * ~is_blank[each(dashes), None],
            # matplotlib recycles these itself, which is much faster than a style for each shape.
            linewidths=np.roll(widths, -first),
            linestyles=[styles[(first + k) % len(styles)] for k in range(len(styles))],
        )
    ]
    for k in np.flatnonzero(density > 0).tolist():
        repeats = int(np.clip(np.round(density[k] / _LINES_PER_SIGN), 1, _MOST_SIGNS))
        hatch = _HATCHES[round(angle[k] / 45) % 4] * repeats
        style = {"facecolors": "none", "edgecolors": shading[(first + k) % len(shading)]}
        marks.insert(-1, PolyCollection([shapes[k]], hatch=hatch, linewidths=0, **style))
    return marks
