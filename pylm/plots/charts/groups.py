"""What `plot` draws of a factor: a box for each level, or a bar for each level's count."""

from __future__ import annotations

import numpy as np

from pylm.arguments import checked_flag
from pylm.plots.base.options import Options
from pylm.plots.base.pages import Axes
from pylm.plots.charts.bars import Bars, draw_bar_plot
from pylm.plots.charts.boxes import BOX_OPTIONS, draw_box_plot
from pylm.plots.charts.hinges import box_of
from pylm.plots.charts.samples import crossed, split
from pylm.rlang.values.kinds import Factor, Value

GROUP_OPTIONS = (*BOX_OPTIONS, "horizontal", "names", "horiz", "cex_names")


def draw_boxes(ax: Axes, groups: Factor, y: Value, options: Options) -> None:
    """Draw a box plot of `y` for each level. `col` fills the boxes, and `border` outlines them."""
    samples = split(y, crossed([groups]), "y").renamed("names", options.get("names"))
    boxes = [box_of(values, 1.5) for values in samples.values]
    horizontal = checked_flag("horizontal", options.get("horizontal", False))
    draw_box_plot(ax, samples, boxes, {"col": "lightgray", **options}, horizontal)


def draw_counts(ax: Axes, groups: Factor, options: Options) -> None:
    """Draw a bar for the number of rows at each level."""
    codes = crossed([groups]).codes
    counts = np.bincount(codes[codes >= 0], minlength=len(groups.levels)).astype(float)
    horizontal = checked_flag("horiz", options.get("horiz", False))
    draw_bar_plot(ax, Bars.laid_out(counts), groups.levels, {"col": "gray", **options}, horizontal)
