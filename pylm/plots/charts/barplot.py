"""Bar plots."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pylm.errors import ArgumentError
from pylm.matching import call_matched
from pylm.plots.adding.legends import legend
from pylm.plots.base.options import PLOT, Options, checked_options
from pylm.plots.base.pages import Axes, new_panels
from pylm.plots.base.palettes import gray
from pylm.plots.base.results import Midpoints
from pylm.plots.charts.bars import Bars, draw_bar_plot
from pylm.plots.charts.heights import formula_heights, given_heights
from pylm.plots.charts.samples import data_after_formula, grouping_frame, in_order, names_of

_BARS = ("density", "angle", "border", "cex_names", "axis_lty", "inside")
_GAMMA = 2.2


@data_after_formula
def barplot(
    height: object = None,
    width: ArrayLike | None = None,
    space: ArrayLike | None = None,
    names_arg: ArrayLike | None = None,
    legend_text: ArrayLike | bool | None = None,
    beside: bool = False,
    horiz: bool = False,
    *,
    axisnames: bool = True,
    plot: bool = True,
    offset: ArrayLike = 0,
    args_legend: dict[str, Any] | None = None,
    formula: object = None,
    data: object = None,
    subset: object = None,
    na_action: object = None,
    scope: object = None,
    sub: str | None = None,
    ax: Axes | None = None,
    **options: Any,
) -> Midpoints:
    """Draw a bar for each number, or a stack or a group of bars for each column of a matrix.

    Parameters
    ----------
    height, formula : array_like, DataFrame or formula
        The heights, such as a Series of counts or a crosstab. A formula is "y ~ g", "y ~ a + b" or
        "cbind(y, z) ~ g", with at most one row of data for each bar. The `data` may follow it.
    width : float or array_like, default 1
        The widths of the bars.
    space : float or array_like, optional
        The gap before each bar, in mean widths: 0.2 by default. For a matrix with `beside`, two
        numbers are the gaps within and between groups, by default 0 and 1.
    names_arg : array_like, optional
        A label for each bar or group, in place of the names in `height`.
    legend_text : array_like or bool, optional
        The text of a legend, or True for the row names.
    beside : bool, default False
        Whether the bars of a column stand side by side, and are not stacked.
    horiz : bool, default False
        Whether the bars lie on their sides.
    axisnames : bool, default True
        Whether to write the labels.
    plot : bool, default True
        Whether to draw.
    offset : float or array_like, default 0
        Where each bar starts.
    args_legend : dict, optional
        Further arguments for `legend`, such as ``{"x": "topleft"}``.
    data, subset, na_action, scope
        With a formula, as for `lm`.
    sub, ax, **options
        The graphical arguments of `plot`, with ``add=True`` to draw on the current picture. `col`
        fills the bars and `border` outlines them, or `density` lines to the inch shade them at
        `angle`. `cex_names` sizes the labels, and ``axis_lty=1`` draws their axis.

    Returns
    -------
    numpy.ndarray
        The midpoints of the bars, in the shape of the matrix if `beside`. Its `ax` and `figure`
        are matplotlib's.

    Examples
    --------
    >>> rprint(barplot(mtcars["cyl"].value_counts().sort_index()))
    [1] 0.7 1.9 3.1
    >>> rprint(barplot(pd.crosstab(mtcars["am"], mtcars["cyl"]), beside=True, legend=True))
         [,1] [,2] [,3]
    [1,]  1.5  4.5  7.5
    [2,]  2.5  5.5  8.5
    """
    frame = grouping_frame(locals(), "height")
    heights = given_heights(height) if frame is None else formula_heights(frame)
    bars = Bars.laid_out(heights.values, width, space, offset, beside)
    middles = bars.middles
    if heights.values.ndim == 2 and beside:
        middles = middles.reshape(heights.values.shape, order="F")
    result = middles.view(Midpoints)
    if not plot:
        return result
    colours = "gray" if heights.values.ndim == 1 else _greys(len(heights.values))
    labels = dict(zip(("ylab", "xlab") if horiz else ("xlab", "ylab"), heights.labels, strict=True))
    if options.get("col") is None:
        options["col"] = colours
    options = checked_options("barplot", labels | options | {"sub": sub, "ax": ax}, *PLOT, *_BARS)
    names = heights.columns if names_arg is None else names_of(names_arg)
    with new_panels(1, options.get("ax")) as (result.ax,):
        shown = names if axisnames else []
        draw_bar_plot(result.ax, bars, shown, options, horiz)
        if isinstance(legend_text, bool | np.bool_):
            legend_text = heights.rows if legend_text else None
        if legend_text is not None and (texts := names_of(legend_text)):
            # The legend runs in the order in which the bars are seen.
            _add_legend(result.ax, texts, options, beside == horiz, args_legend)
    return result


def _greys(count: int) -> Any:
    """Greys from dark to light, evenly spaced to the eye."""
    return gray(np.linspace(0.3**_GAMMA, 0.9**_GAMMA, count) ** (1 / _GAMMA))


def _add_legend(
    ax: Axes, texts: list[str], options: Options, reverse: bool, further: object
) -> None:
    if not isinstance(further, dict | None):
        raise ArgumentError('\'args_legend\' must be a dict, such as {"x": "topleft"}')
    order = np.arange(len(texts))[:: -1 if reverse else 1]
    keys = {
        key: in_order(name, options[name], order)
        for key, name in (("fill", "col"), ("density", "density"), ("angle", "angle"))
        if name in options
    }
    arguments = {"x": "topright", "legend": [texts[k] for k in order], "inset": 0.02, **keys}
    arguments |= {str(name): value for name, value in (further or {}).items()}
    call_matched(legend, (), arguments | {"ax": ax}, "legend()")
