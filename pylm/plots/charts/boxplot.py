"""Box plots, after Tukey (1977), Exploratory Data Analysis."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pylm.arguments import checked_number
from pylm.errors import ArgumentError
from pylm.floats import Floats
from pylm.plots.base.options import PLOT, checked_options
from pylm.plots.base.pages import new_panels
from pylm.plots.base.results import Chart
from pylm.plots.charts.boxes import BOX_OPTIONS, draw_box_plot
from pylm.plots.charts.hinges import box_of, names_at, with_names
from pylm.plots.charts.samples import (
    data_after_formula,
    formula_samples,
    grouping_frame,
    listed_samples,
)
from pylm.printing.lists import format_list
from pylm.printing.text import counted
from pylm.rlang.values.kinds import Codes


@data_after_formula
def boxplot(
    x: object = None,
    *more: object,
    formula: object = None,
    data: object = None,
    subset: object = None,
    na_action: object = None,
    drop: bool = False,
    sep: str = ".",
    lex_order: bool = False,
    range: float = 1.5,
    names: ArrayLike | None = None,
    plot: bool = True,
    horizontal: bool = False,
    pars: dict[str, Any] | None = None,
    sub: str | None = None,
    scope: object = None,
    **options: Any,
) -> Boxes:
    """Draw a box and whiskers for each of several samples.

    Parameters
    ----------
    x, formula : array_like, list, dict, DataFrame or formula
        A sample; a list, dict, frame or matrix of them; or a formula such as "y ~ g" or
        "y ~ a * b", which gives a box for each combination of levels.
    *more : array_like
        Further samples, or the `data` after a formula.
    data, subset, na_action, scope
        With a formula, as for `lm`. By default missing values are passed over.
    drop : bool, default False
        Whether to leave out the combinations of levels that have no rows.
    sep : str, default "."
        What joins the levels in the name of a combination.
    lex_order : bool, default False
        Whether the last factor varies fastest, and not the first.
    range : float, default 1.5
        The whiskers reach the furthest values within this many box lengths of the box. With 0 they
        reach the extremes.
    names : array_like, optional
        A label for each box.
    plot : bool, default True
        Whether to draw.
    horizontal : bool, default False
        Whether the boxes lie on their sides. `ylim` is still for the data, as in R.
    pars : dict, optional
        More of the `options`.
    sub, **options
        The graphical arguments of `plot`, with ``add=True`` to draw on the current picture, and:

        - `col`, `border`: the fill and the outline of each box.
        - `at`: where the boxes stand, by default at 1, 2, ...
        - ``notch=False``, ``notch_frac=0.5``: whether to cut notches of 1.58 box lengths over the
          root of the count, and how wide the waist is.
        - ``varwidth=False``, `width`: widths that follow the roots of the counts, or these numbers.
        - ``outline=True``: whether to draw the outliers.
        - ``boxwex=0.8``, ``staplewex=0.5``: the width of a box, and of the ends of its whiskers.
        - `show_names`: whether to label the boxes, by default if there are several.
        - R's styles of the parts, such as `boxfill`, `medcol`, `whisklty` and `outpch`.

    Returns
    -------
    Boxes
        `stats` and `conf` have a column for each box, and `n` a count, as from `boxplot_stats`.
        `out` has the outliers, `group` their boxes from 1, and `names` the labels. `ax` and
        `figure` are matplotlib's. Once drawn, it shows as one line unless printed.

    Examples
    --------
    >>> b = boxplot("count ~ spray", data=InsectSprays, col="bisque")
    >>> rprint(b.stats[2])
    [1] 14.0 16.5  1.5  5.0  3.0 15.0
    >>> rprint(b.out)
    [1]  7 12
    """
    frame = grouping_frame(locals())
    labels = {}
    if frame is None:
        samples = listed_samples("boxplot", x, more)
    elif more:
        raise ArgumentError("give either a formula and its data or vectors, but not both")
    else:
        samples = formula_samples(frame, drop, str(sep), lex_order)
        axes = ("ylab", "xlab") if horizontal else ("xlab", "ylab")
        labels = dict(zip(axes, (samples.group_label, samples.data_label), strict=True))
    samples = samples.renamed("names", names)
    boxes = [box_of(values, checked_number("range", range)) for values in samples.values]
    stats, counts, conf, rows = zip(*boxes, strict=True)
    outliers = np.concatenate(list(map(np.take, samples.values, rows)))
    outlier_names = [name for each in map(names_at, samples.vectors, rows) for name in each]
    result = Boxes(
        np.transpose(stats),
        np.array(counts),
        np.transpose(conf),
        with_names(outliers, outlier_names),
        np.repeat(np.arange(1.0, len(boxes) + 1), list(map(len, rows))),
        samples.names,
    )
    if not plot:
        return result
    if not isinstance(pars, dict | None):
        raise ArgumentError(f"'pars' must be a dict, not {type(pars).__name__}")
    options = labels | {str(name): value for name, value in (pars or {}).items()} | options
    options = checked_options(
        "boxplot", {"col": "lightgray", "sub": sub} | options, *PLOT, *BOX_OPTIONS
    )
    with new_panels(1, options.get("ax")) as (result.ax,):
        draw_box_plot(result.ax, samples, boxes, options, horizontal)
    return result


@dataclass(eq=False, repr=False)
class Boxes(Chart):
    """The result of `boxplot`."""

    field_names = "stats n conf out group names"
    stats: Floats
    n: Codes
    conf: Floats
    out: Floats | pd.Series[float]
    group: Floats
    names: list[str]

    def _outline(self) -> str:
        return f"box plot of {counted(len(self.n), 'sample')}"

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        names = ("stats", "n", "conf", "out", "group", "names")
        return format_list({name: getattr(self, name) for name in names}, digits)
