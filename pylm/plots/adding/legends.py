"""`legend`, which explains the colours, lines and symbols of the current picture."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pylm.errors import ArgumentError, match_choice
from pylm.plots.adding.areas import area_marks
from pylm.plots.base.colours import colours_of
from pylm.plots.base.devices import device, setting
from pylm.plots.base.lettering import alignment, text_of, text_style, text_styles, texts_of
from pylm.plots.base.marks import PointStyle, layer, line_style
from pylm.plots.base.options import (
    Options,
    checked_options,
    number_of,
    numbers_of,
    present,
    sizes_of,
    within_reach,
)
from pylm.plots.base.pages import Axes, current_panel
from pylm.plots.base.panels import positions
from pylm.rlang.python_data.columns import to_value
from pylm.rlang.values.kinds import Text

# Where each keyword puts a legend, across and up the panel.
# fmt: off
_PLACES = {
    "bottomright": (1, 0), "bottom": (0.5, 0), "bottomleft": (0, 0), "left": (0, 0.5),
    "topleft": (0, 1), "top": (0.5, 1), "topright": (1, 1), "right": (1, 0.5), "center": (0.5, 0.5),
}
# fmt: on
_WITHOUT_EFFECT = ("text_width", "merge", "trace")
# In sizes of the font: the side of a filled square, and the width of a letter.
_SQUARE, _LETTER = 0.75, 0.9


def legend(
    x: object,
    y: object = None,
    legend: object = None,
    fill: object = None,
    col: object = None,
    border: object = "black",
    lty: object = None,
    lwd: ArrayLike | None = None,
    pch: object = None,
    angle: ArrayLike = 45,
    density: ArrayLike | None = None,
    bty: str = "o",
    bg: object = None,
    box_lwd: float | None = None,
    box_lty: object = None,
    box_col: object = None,
    pt_bg: object = None,
    cex: ArrayLike = 1,
    pt_cex: ArrayLike | None = None,
    pt_lwd: ArrayLike | None = None,
    xjust: float = 0,
    yjust: float = 1,
    x_intersp: float = 1,
    y_intersp: float = 1,
    *,
    text_col: object = None,
    text_font: ArrayLike | None = None,
    ncol: int = 1,
    horiz: bool = False,
    title: object = None,
    inset: ArrayLike = 0,
    title_col: object = None,
    title_adj: float = 0.5,
    title_cex: float | None = None,
    title_font: int | None = None,
    seg_len: float = 2,
    **options: Any,
) -> Axes:
    """Add a legend to the current picture, beside any that it has.

    Parameters
    ----------
    x, y : str, or two floats
        A keyword, such as "topright", "bottom", "left" or "center", or the legend's coordinates.
    legend : str or array_like
        The text of each entry. After a keyword it may come second.
    fill, border, angle, density : optional
        Give each entry a square of this colour, with an outline and shading as for `polygon`.
    col : colour or array_like, optional
        The colours of the lines and symbols.
    lty, lwd : optional
        Give each entry a line. NA leaves one out.
    pch, pt_bg, pt_cex, pt_lwd : optional
        Give each entry a symbol, with this fill, size and line width. NA leaves one out.
    bty : {"o", "n"}, default "o"
        Whether the legend has a box.
    bg, box_lwd, box_lty, box_col : optional
        The fill and the outline of the box.
    cex : float, default 1
        The size of the text and the symbols.
    xjust, yjust : float, default 0 and 1
        The point of the legend that is at `x` and `y`: 0 for its left or bottom, 0.5 for its middle
        and 1 for its right or top.
    x_intersp, y_intersp : float, default 1
        The spacing before the text, and between the rows.
    text_col, text_font : optional
        The colours and the fonts of the text.
    ncol : int, default 1
        The number of columns.
    horiz : bool, default False
        Whether the entries are in one row.
    title, title_col, title_adj, title_cex, title_font : optional
        A title, with its colour, alignment, size and font.
    inset : float or pair of floats, default 0
        After a keyword, the distance from the sides of the panel, as fractions of it.
    seg_len : float, default 2
        The length of the lines, in letters.
    **options
        `xpd` and `ax`, as for `plot`. R's `adj`, `text_width`, `merge` and `trace` have no effect.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> ax = plot("mpg ~ wt", data=mtcars, col="am + 1", pch=19)
    >>> ax = legend("topright", c("automatic", "manual"), col=c(1, 2), pch=19, bty="n")
    """
    options = checked_options("legend", options, "ax", *_WITHOUT_EFFECT)
    from matplotlib.legend import Legend

    if legend is None and isinstance(x, str):
        legend, y = y, None
    if legend is None or not (labels := texts_of(legend)):
        raise ArgumentError("legend() needs 'legend', the text of one or more entries")
    line = present(col=col, lty=_without_negatives("lty", lty), lwd=lwd)
    point = present(col=col, bg=pt_bg, cex=cex, lwd=lwd) | present(cex=pt_cex, lwd=pt_lwd)
    pch = list(pch) if isinstance(pch, str) else _without_negatives("pch", pch)
    square = {"col": fill, "border": border, "angle": angle, "density": density}
    keys = _Keys(
        None if fill is None and density is None else checked_options("legend", square, *square),
        line if "lty" in line or "lwd" in line else None,
        PointStyle.of(point | {"pch": pch}) if present(pch=pch) else None,
        _LETTER * within_reach(sizes_of("seg_len", {}, seg_len)[0]),
    )
    lettering = options | present(cex=cex, col=text_col, font=text_font)
    styles = text_styles(lettering)
    heading = text_style(lettering | present(cex=title_cex, col=title_col, font=title_font))
    if (columns := len(labels) if horiz else number_of("ncol", ncol)) < 1:
        raise ArgumentError(f"'ncol' must be 1 or more, not {ncol!r}")
    box = {"col": setting("fg", options)} | present(col=box_col, lty=box_lty, lwd=box_lwd)
    outline = line_style(box)
    with current_panel("legend", options.get("ax")) as ax:
        made = Legend(
            ax,
            list(range(len(labels))),  # type: ignore[arg-type]
            # matplotlib would pass over a label that starts with an underscore.
            [""] * len(labels),
            handler_map={int: keys},  # type: ignore[dict-item]
            ncols=min(int(columns), len(labels)),
            fontsize=styles[0]["fontsize"],
            title=text_of(title),
            alignment=alignment(number_of("title_adj", title_adj), "left", "right"),  # type: ignore[arg-type]
            frameon=match_choice("bty", bty, ("o", "n")) == "o",
            fancybox=False,
            shadow=False,
            framealpha=None,
            borderaxespad=0,
            borderpad=0.55,
            columnspacing=1,
            handlelength=keys.width,
            handletextpad=0.6 * within_reach(number_of("x_intersp", x_intersp)) * bool(keys.width),
            labelspacing=1.2 * within_reach(number_of("y_intersp", y_intersp)) - 0.95,
            **_place(ax, x, y, (xjust, yjust), inset),
        )
        for k, (text, label) in enumerate(zip(made.get_texts(), labels, strict=True)):
            text.set(text=label or "", **styles[k % len(styles)])
        made.get_title().set(**heading)
        made.get_frame().set(
            alpha=None,
            facecolor=device().background if bg is None else colours_of("bg", bg)[0],
            edgecolor=outline["color"],
            linewidth=outline["linewidth"],
            linestyle=outline["linestyle"],
        )
        # With `xpd`, the page makes room for a legend outside its panel.
        clipped = layer(options)["clip_on"]
        ax.add_artist(made).set(zorder=2, clip_on=clipped, in_layout=not clipped)
    return ax


@dataclass(frozen=True)
class _Keys:
    """Draws for matplotlib what stands before each entry's text: a square, a line, a symbol."""

    square: Options | None
    line: Options | None
    point: PointStyle | None
    line_length: float

    @property
    def start(self) -> float:
        """Where the line starts, in sizes of the font."""
        return 0 if self.square is None else _SQUARE + 0.4 * bool(self.line or self.point)

    @property
    def width(self) -> float:
        return self.start + (self.line_length if self.line else _LETTER * bool(self.point))

    def legend_artist(self, legend: object, entry: int, size: float, box: Any) -> Any:
        from matplotlib.lines import Line2D

        ends, middle = size * np.array([self.start, self.width]), box.height / 2 - box.ydescent
        style = line_style(self.line or {"lty": "blank"}, entry)
        marks = [Line2D(ends, [middle, middle], **style)]
        if self.square is not None:
            square = size * _SQUARE * np.array([[0, -0.5], [1, -0.5], [1, 0.5], [0, 0.5]])
            marks += area_marks([square + np.array([0, middle])], {"lty": 1, **self.square}, entry)
        if self.point and self.point.codes[entry % len(self.point.codes)] >= 0:
            centre = [[ends.mean(), middle]]
            marks.append(self.point.marks(np.array([entry]), centre, box.get_transform()))
        for mark in marks:
            box.add_artist(mark)
        return marks[-1]


def _place(ax: Axes, x: object, y: object, just: tuple[float, float], inset: object) -> Any:
    """matplotlib's arguments for the point of the legend that is fixed, and for where it is."""
    at: Any
    if isinstance(x, str):
        just, transform = _PLACES[match_choice("x", x, tuple(_PLACES))], ax.transAxes
        at = just + (1 - 2 * np.array(just)) * np.resize(
            within_reach(numbers_of("inset", inset)), 2
        )
    elif y is None:
        raise ArgumentError("legend() needs a keyword such as \"topright\", or 'x' and 'y'")
    else:
        across, up = positions(ax.xaxis, "x", x), positions(ax.yaxis, "y", y)
        # Two opposite corners stand for the top left one.
        at = (across.min(), up.max()) if len(across) and len(up) else np.nan
        transform = ax.transData
    if not np.isfinite(at).all():
        raise ArgumentError("the place of a legend must be finite numbers")
    side = alignment(number_of("xjust", just[0]), "left", "right")
    level = alignment(number_of("yjust", just[1]), "lower", "upper")
    corner = "center" if side == level else f"{level} {side}"
    return {"loc": corner, "bbox_to_anchor": tuple(at), "bbox_transform": transform}


def _without_negatives(name: str, given: object) -> object:
    """In a legend, a negative `lty` or `pch` stands for none."""
    if given is None or isinstance(to_value(given, name), Text):
        return given
    numbers = numbers_of(name, given)
    return np.where(numbers < 0, np.nan, numbers)
