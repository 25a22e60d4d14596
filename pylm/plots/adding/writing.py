"""`text`, `mtext` and `title`, which write on the current picture and in its margins."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pylm.errors import ArgumentError, LimitError
from pylm.floats import Floats, recycled
from pylm.plots.base.devices import MOST_TIMES, device, line_height, setting
from pylm.plots.base.lettering import alignment, text_of, text_style, text_styles, texts_of
from pylm.plots.base.marks import layer, panel_positions
from pylm.plots.base.options import (
    BY_POINT,
    Options,
    checked_options,
    is_absent,
    number_of,
    numbers_of,
    present,
    sides_of,
    within_reach,
)
from pylm.plots.base.pages import Axes, current_panel, inner_region
from pylm.plots.base.panels import coordinates, corners, margin_lines, positions, set_titles
from pylm.plots.data.sources import FORMULA_OPTIONS, read_points
from pylm.rlang.python_data.columns import to_value
from pylm.rlang.values.kinds import Text
from pylm.syntax.formulas import Formula

# The way out of a panel through each side, which is also the way from a point to its label's `pos`.
_OUTWARDS = {1: (0, -1), 2: (-1, 0), 3: (0, 1), 4: (1, 0)}
# In sizes of the font: the height of a capital, and the distance from one line to the next.
_CAPITAL, _LEADING = 0.73, 1.2
_MOST_LABELS = 100_000


def text(
    x: object,
    y: object = None,
    labels: object = None,
    adj: ArrayLike | None = None,
    pos: ArrayLike | None = None,
    offset: float = 0.5,
    vfont: object = None,
    cex: ArrayLike | str = 1,
    col: object = None,
    font: ArrayLike | None = None,
    **options: Any,
) -> Axes:
    """Write labels at points of the current picture.

    Parameters
    ----------
    x, y : array_like, DataFrame or formula
        The points, in any form that `points` takes. The shorter of two vectors is recycled.
    labels : str or array_like, optional
        The text, which is recycled; NA is left out. By default, 1, 2, ... After a formula it may be
        a quoted expression of the data, such as the name of a column.
    adj : float or pair of floats, default 0.5
        The point of a label that is at `x` and `y`, from 0 (left, bottom) to 1 (right, top).
    pos : int or array_like, optional
        Puts labels below (1), left of (2), above (3) or right of (4) their points.
    offset : float, default 0.5
        With `pos`, the distance from the point, in lines of text.
    vfont : optional
        Has no effect.
    cex, col, font : optional
        The sizes, colours and fonts (1 plain, 2 bold, 3 italic, 4 both), which are recycled.
    **options
        `srt`, the rotation in degrees; `family`, `xpd` and `ax`, as for `plot`; and a formula's
        `data`, `subset` and `scope`.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> ax = plot("mpg ~ wt", data=mtcars)
    >>> ax = text("mpg ~ wt", data=mtcars, labels=mtcars.index, subset="mpg > 32", pos=4)
    >>> [label.get_text() for label in ax.texts]
    ['Fiat 128', 'Toyota Corolla']
    """
    is_formula = isinstance(x, str | Formula)
    if labels is None and y is not None and not is_formula and isinstance(to_value(y, "y"), Text):
        labels, y = y, None
    own = {"labels": labels, "pos": pos, "cex": cex, "col": col, "font": font}
    style: Options = checked_options("text", own | options, *own, *FORMULA_OPTIONS, "ax")
    with current_panel("text", style.get("ax")) as ax:
        if y is None or is_formula or not style.keys().isdisjoint(FORMULA_OPTIONS):
            across, up, style = read_points("text", x, y, style, (*BY_POINT, *own))
            points = np.column_stack([coordinates(ax.xaxis, across), coordinates(ax.yaxis, up)])
        else:
            points = corners(ax, x=x, y=y)
        _write_labels(ax, points, adj, within_reach(number_of("offset", offset)), style)
    return ax


def mtext(
    text: object,
    side: ArrayLike = 3,
    line: ArrayLike = 0,
    outer: bool = False,
    at: object = None,
    adj: ArrayLike | None = None,
    padj: ArrayLike | None = None,
    cex: ArrayLike | None = None,
    col: object = None,
    font: ArrayLike | None = None,
    **options: Any,
) -> Axes:
    """Write in a margin of the current panel, or of the page. Vectors are recycled.

    Parameters
    ----------
    text : str or array_like
        What to write.
    side : int, default 3
        The bottom (1), left (2), top (3) or right (4).
    line : float, default 0
        The distance out from the panel, in lines of text.
    outer : bool, default False
        Whether to write in the margin of the page, for which ``par(oma=...)`` makes room.
    at : float, optional
        The place along the side, in the panel's coordinates, or from 0 to 1 with `outer`.
    adj, padj : float, optional
        The alignment in the direction of reading, and across it, from 0 to 1. Without `at`, `adj`
        is also the place along the side.
    cex, col, font : optional
        The size, colour and font, as for `text`. As in R, `par` does not scale this `cex`.
    **options
        `las`, `family` and `ax`, as for `plot`.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> ax = plot(cars, main="Stopping distance")
    >>> ax = mtext("Cars of the 1920s", side=3, line=0.2)
    """
    style = checked_options("mtext", options, "ax") | present(col=col, font=font)
    sizes = numbers_of("cex", 1 if is_absent(cex) else cex) / device().settings["cex"]
    styles, labels = text_styles(style | {"cex": sizes}), texts_of(text)
    if not labels:
        raise ArgumentError("zero-length 'text' specified")
    given = {"line": line, "adj": adj, "padj": padj}
    numbers = [numbers_of(name, np.nan if each is None else each) for name, each in given.items()]
    sides = sides_of(side)
    las = number_of("las", setting("las", style))
    with current_panel("mtext", style.get("ax")) as ax:
        axis, at = ax.xaxis if sides[0] % 2 else ax.yaxis, np.nan if at is None else at
        numbers.append(numbers_of("at", at) if outer else positions(axis, "at", at))
        count = max(len(labels), len(sides), *map(len, numbers))
        places = np.column_stack([recycled(each, count) for each in numbers])
        for k, place in enumerate(places):
            if (label := labels[k % len(labels)]) is not None and not np.isinf(place).any():
                own = sides[k % len(sides)], outer, las, styles[k % len(styles)]
                _write_in_margin(ax, label, *own, *place)
    return ax


def title(
    main: object = None,
    sub: object = None,
    xlab: object = None,
    ylab: object = None,
    line: float | None = None,
    outer: bool = False,
    **options: Any,
) -> Axes:
    """Give the current picture a title, a subtitle or axis labels.

    Parameters
    ----------
    main, sub, xlab, ylab : str, optional
        The title, the subtitle and the labels of the axes.
    line : float, optional
        Their distance out from the panel, in lines of text.
    outer : bool, default False
        Whether they go in the margins of the page, for which ``par(oma=...)`` makes room.
    **options
        `adj`, `cex_main`, `col_main`, `font_main` and their like, and `ax`, as for `plot`.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> ax = plot(cars, ann=False)
    >>> title("Stopping distance", xlab="mph", ylab="feet").get_xlabel()
    'mph'
    """
    style = checked_options("title", options, "ax")
    titles = present(main=main, sub=sub, xlab=xlab, ylab=ylab)
    label_line, adj = margin_lines(style)[0], number_of("adj", setting("adj", style))
    usual = {
        "main": (3, "main", device().settings["oma"][2] / 2 - 0.5 if outer else 1.5),
        "sub": (1, "sub", label_line + 1),
        "xlab": (1, "lab", label_line),
        "ylab": (2, "lab", label_line),
    }
    looks = {name: text_style(style, usual[name][1]) for name in titles}
    with current_panel("title", style.get("ax")) as ax:
        for name, label in titles.items():
            side, _, distance = usual[name]
            is_taken = name == "main" and ax.title.get_gid() == "caption"
            if is_absent(line) and not outer and not is_taken:
                set_titles(ax, style | {name: label})
            else:
                distance = distance if is_absent(line) else number_of("line", line)
                _write_in_margin(ax, text_of(label), side, outer, 0, looks[name], distance, adj)
    return ax


def _write_labels(ax: Axes, points: Floats, adj: object, offset: float, options: Options) -> None:
    if len(points) > _MOST_LABELS:
        raise LimitError(f"text() writes up to {_MOST_LABELS:,} labels, not {len(points):,}")
    labels = texts_of(options.get("labels", range(1, len(points) + 1)))
    if len(points) and not labels:
        raise ArgumentError("zero-length 'labels' specified")
    given = numbers_of("adj", setting("adj", {}) if adj is None else adj)
    anchor = within_reach(np.nan_to_num(np.append(given, 0.5)[:2], nan=0.5))
    sides = numbers_of("pos", options.get("pos", np.nan))
    if "pos" in options and not np.isin(sides, tuple(_OUTWARDS)).all():
        raise ArgumentError("'pos' must be 1 (below), 2 (left), 3 (above) or 4 (right)")
    shared = layer(options) | {"rotation": number_of("srt", setting("srt", options))}
    styles, places = text_styles(options), panel_positions(ax, *points.T)
    for k in range(max(len(points), len(labels)) if len(points) else 0):
        point, label, shift = k % len(points), labels[k % len(labels)], np.zeros(2)
        # matplotlib fails on text that is very far off the page.
        if label is None or not np.abs(places[point]).max() < MOST_TIMES:
            continue
        if "pos" in options:
            outwards = np.array(_OUTWARDS[sides[k % len(sides)]])
            anchor, shift = (1 - outwards) / 2, outwards * offset * line_height()
        # With `xpd`, the page makes room for a label in a margin.
        in_margin = not shared["clip_on"] and bool(np.abs(places[point] - 0.5).max() < 1)
        style = styles[k % len(styles)] | shared | {"in_layout": in_margin}
        _write(ax, label, points[point], ax.transData, anchor, shift, style)


def _write_in_margin(
    ax: Axes,
    label: str,
    side: int,
    is_outer: bool,
    las: float,
    style: dict[str, Any],
    line: float,
    adj: float,
    padj: float = np.nan,
    at: float = np.nan,
) -> None:
    from matplotlib.transforms import Bbox, BboxTransformTo

    is_upright = las in ((2, 3) if side % 2 else (0, 3))
    is_parallel = is_upright != side % 2
    line, adj, padj = within_reach([line, adj, padj])
    adj = (0.5 if is_parallel else float(side < 3)) if np.isnan(adj) else adj
    padj = 0.5 * (not is_parallel) if np.isnan(padj) else padj
    transform: Any = ax.transAxes
    if is_outer:
        page = ax.figure.figure
        transform = BboxTransformTo(Bbox.from_bounds(*inner_region(page))) + page.transFigure
    elif not np.isnan(at):
        transform = ax.get_xaxis_transform() if side % 2 else ax.get_yaxis_transform()
    along = (adj if is_parallel else 0.5) if np.isnan(at) else at
    point = (along, side > 2) if side % 2 else (side > 2, along)
    on_page = (transform - ax.figure.figure.transFigure).transform(np.array(point, float))
    if not np.abs(on_page).max() < MOST_TIMES:
        return
    # Text along a side stands a fifth of the way up its line, whichever way it faces.
    distance = np.nan_to_num(line) + is_parallel * (0.2 if side in (2, 3) else 0.8)
    shift = np.multiply(_OUTWARDS[side], distance * line_height())
    own = {"rotation": 90 * is_upright, "clip_on": False, "in_layout": not is_outer}
    _write(ax, label, np.array(point, float), transform, np.array([adj, padj]), shift, style | own)


def _write(
    ax: Axes, label: str, at: Floats, transform: Any, adj: Floats, shift: Floats, style: Options
) -> None:
    """Write a label so that its point `adj` is `shift` points away from `at`."""
    from matplotlib.textpath import text_to_path
    from matplotlib.transforms import offset_copy

    side = alignment(adj[0], "left", "right")
    written = ax.text(at[0], at[1], label, ha=side, va="baseline", rotation_mode="anchor", **style)
    lines, font = label.split("\n"), written.get_fontproperties()
    height = font.get_size() * (_CAPITAL + _LEADING * (len(lines) - 1))
    # matplotlib aligns only by the ends and the middle, so the rest of `adj` is measured.
    if rest := adj[0] - {"left": 0, "center": 0.5, "right": 1}[side]:
        rest *= max(text_to_path.get_text_width_height_descent(k, font, False)[0] for k in lines)
    turned = complex(rest, adj[1] * height) * np.exp(1j * np.radians(style["rotation"]))
    x, y = shift[0] - turned.real, shift[1] - turned.imag
    written.set_transform(offset_copy(transform, ax.figure.figure, x, y, "points"))
