"""`pairs`: a scatter plot of every pair of variables, or comparisons of marginal means."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pylm.arguments import checked_flag, checked_positive, checked_whole
from pylm.errors import ArgumentError, DataError, LimitError, warn
from pylm.floats import as_floats
from pylm.inference.means import contrasts
from pylm.matching import call_matched
from pylm.plots.adding.additions import lines, points
from pylm.plots.base.devices import magnification
from pylm.plots.base.lettering import text_of, text_style, texts_of
from pylm.plots.base.marks import draw
from pylm.plots.base.options import MARK, PLOT, Options, checked_options, sizes_of
from pylm.plots.base.pages import Axes, Figure, make_current, new_figure
from pylm.plots.base.panels import set_heading, set_up
from pylm.plots.data.smoothing import smooth
from pylm.plots.data.sources import FORMULA_OPTIONS, Variable, read_source
from pylm.printing.report import Report
from pylm.rlang.python_data.columns import to_value
from pylm.rlang.python_data.tables import is_table
from pylm.rlang.values.kinds import Matrix
from pylm.syntax.formulas import Formula

Panel = Callable[..., object]

MOST_VARIABLES = 25
# The letters of the usual size that fit on the diagonal, for each inch of the page.
_LETTERS_PER_INCH = 7
_PANELS = ("panel", "lower_panel", "upper_panel", "diag_panel")
_WITHOUT_EFFECT = ("label_pos", "line_main", "horOdd", "verOdd", "text_panel", "horInd", "verInd")


def pairs(x: Any, *arguments: Any, **options: Any) -> Any:
    """Plot every pair of variables, or compare every pair of marginal means.

    Parameters
    ----------
    x : DataFrame, matrix, formula, or result of `emmeans`, `emtrends` or `contrast`
        From 2 to 25 variables to plot, as in "~ a + b + c", or the estimates to compare.
    *arguments, **options
        For variables, R's graphical arguments, as for `plot`, and these:

        - `data`, `subset`, `scope`: for a formula, as for `lm`. The data may come second.
        - `labels`, `cex_labels`, `font_labels`: the names on the diagonal, and their size and font.
        - `panel`: a function of `x` and `y` that adds to each panel, such as `panel_smooth`. It is
          also given any `col`, `bg`, `pch`, `cex`, `lty` and `lwd`.
        - `lower_panel`, `upper_panel`: the same for one side of the diagonal. None leaves it empty.
        - `diag_panel`: a function of `x`, for the diagonal.
        - ``gap=1``, ``row1attop=True``: the space between panels, and the order of their rows.

        For estimates, ``reverse=False``, whether to take the earlier from the later; and the
        arguments of `contrast`, such as `by`, `simple` and `adjust`. The default adjustment is
        Tukey's.

    Returns
    -------
    matplotlib.figure.Figure or MeansTable
        The picture; or the differences, which under ``type="response"`` are ratios or odds ratios,
        with their tests.

    Examples
    --------
    >>> len(pairs("~ mpg + wt + hp", mtcars, panel=panel_smooth).axes)
    9
    >>> pairs(emmeans(lm("weight ~ group", data=PlantGrowth), "group"))
     contrast    estimate    SE df t.ratio p.value
     ctrl - trt1    0.371 0.279 27   1.331  0.3909
     ctrl - trt2   -0.494 0.279 27  -1.772  0.1980
     trt1 - trt2   -0.865 0.279 27  -3.103  0.0120
    <BLANKLINE>
    P value adjustment: tukey method for comparing a family of 3 estimates
    """
    if isinstance(x, str | Formula):
        return call_matched(_of_formula, (x, *arguments), options, "pairs()")
    if isinstance(x, Report):
        return contrasts.pairs(x, *arguments, **options)
    return call_matched(_of_columns, (x, *arguments), options, "pairs()")


def panel_smooth(
    x: ArrayLike,
    y: ArrayLike,
    *,
    col: object = None,
    col_smooth: object = 2,
    span: float = 2 / 3,
    iter: int = 3,
    **options: Any,
) -> Axes:
    """Add points, and a `lowess` curve through them, to the current panel.

    Parameters
    ----------
    x, y : array_like
        The points.
    col, col_smooth : optional
        The colours of the points and of the curve.
    span : float, default 2/3
        The part of the points that shapes the curve at each place.
    iter : int, default 3
        The number of refits that discount outliers.
    **options
        The graphical arguments of `points` and `lines`.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> figure = pairs(trees, panel=panel_smooth)
    """
    ax = points(x, y, col=col, **options)
    across, up = as_floats("x", x), as_floats("y", y)
    if (known := np.isfinite(across) & np.isfinite(up)).any():
        refits = checked_whole("iter", iter)
        curve = smooth(across[known], up[known], checked_positive("span", span), refits)
        lines(*curve, col=col_smooth, **options)
    return ax


def _of_formula(formula: str | Formula, data: object = None, **given: Any) -> Figure:
    variables, options, response = read_source(formula, data, _checked(given, *FORMULA_OPTIONS))
    return draw_pairs(variables if response is None else [response, *variables], options)


def _of_columns(
    x: object, labels: object = None, panel: Panel | None = None, **given: Any
) -> Figure:
    options = _checked({"labels": labels} | ({} if panel is None else {"panel": panel}) | given)
    if is_table(x):
        return draw_pairs(read_source(x, None, options).variables, options)
    columns = matrix.values.T if isinstance(matrix := to_value(x, "x"), Matrix) else np.empty(0)
    return draw_pairs([Variable(f"var {k + 1}", each) for k, each in enumerate(columns)], options)


def _checked(given: Options, *known: str) -> dict[str, Any]:
    """A panel that is None stays, since it is to be empty."""
    panels = {name: given[name] for name in _PANELS if name in given}
    for name, panel in panels.items():
        if panel is not None and not callable(panel):
            raise ArgumentError(f"'{name}' must be a function, such as panel_smooth, or None")
    own = ("type", "labels", "cex_labels", "font_labels", "gap", "row1attop", *_PANELS)
    for name in sorted(given.keys() & {"horInd", "verInd"}):
        warn(f"'{name}' is passed over, so the picture has every pair")
    return checked_options("pairs", given, *PLOT, *own, *_WITHOUT_EFFECT, *known) | panels


def draw_pairs(variables: Sequence[Variable], options: Options) -> Figure:
    """Draw a scatter plot matrix, with names on its diagonal and ticks on alternate sides."""
    if "ax" in options:
        raise ArgumentError("a grid of every pair needs a figure of its own, so it takes no 'ax'")
    if (count := len(variables)) < 2:
        raise DataError("pairs() needs a frame, a matrix or a formula with two variables or more")
    if count > MOST_VARIABLES:
        raise LimitError(f"a plot takes up to {MOST_VARIABLES} variables, not {count}")
    names = texts_of(options.get("labels", [variable.label for variable in variables]))
    if len(names) != count:
        raise ArgumentError(f"'labels' has {len(names)} names for {count} variables")
    side, main = min(max(7.0, 1.1 * count), 14.0), text_of(options.get("main"))
    gap = 0.12 * sizes_of("gap", options)[0]
    is_downward = checked_flag("row1attop", options.get("row1attop", True))
    with new_figure((side, side), layout="none") as figure:
        grid = figure.add_gridspec(count, count, wspace=gap, hspace=gap)
        grid.update(left=0.06, right=0.94, bottom=0.06, top=0.89 if main else 0.94)
        # As in R, the names are as large as the longest one allows.
        letters = _LETTERS_PER_INCH * figure.get_figwidth() / count / magnification()
        fitting = np.clip(letters / max(len(name or " ") for name in names), 0.8, 2)
        look = {"cex": options.get("cex_labels", fitting), "font": options.get("font_labels", 1)}
        for row, column in np.ndindex(count, count):
            level = row if is_downward else count - 1 - row
            ax = figure.add_subplot(grid[level, column], facecolor="none")
            _draw_panel(ax, variables[column], variables[row], np.sign(row - column), options)
            _place_ticks(ax, level, column, count - 1)
            if row == column:
                height = 0.85 if options.get("diag_panel") else 0.5
                name = ax.text(0.5, height, names[row] or "", transform=ax.transAxes)
                name.set(ha="center", va="center", **text_style(look))
        set_heading(figure.axes[0], main)
    return figure


def _draw_panel(ax: Axes, across: Variable, up: Variable, side: int, options: Options) -> None:
    """`side` is 1 below the diagonal, 0 on it and -1 above it."""
    inner = {"cex": 0.7, "cex_axis": 0.75, **options, "ann": False}
    x, y = set_up(ax, across.value, up.value, inner)
    name = ("diag_panel", "lower_panel", "upper_panel")[side]
    if side and name not in options:
        name = "panel"
    if panel := options.get(name):
        make_current(ax)
        marks = {mark: options[mark] for mark in MARK if mark in options}
        panel(*((x.copy(), y.copy()) if side else (x.copy(),)), **marks)
    elif side and name in options:
        ax.set_axis_off()
    elif side:
        draw(ax, x, y, inner)


def _place_ticks(ax: Axes, row: int, column: int, last: int) -> None:
    for axis, place, edge, far in (
        (ax.xaxis, row, 0 if column % 2 else last, "top"),
        (ax.yaxis, column, 0 if row % 2 else last, "right"),
    ):
        axis.set_visible(place == edge)
        if (edge == 0) == (far == "top"):
            axis.set_ticks_position(far)  # type: ignore[arg-type]
