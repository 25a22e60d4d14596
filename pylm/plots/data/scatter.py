"""Plots of data: one variable against another, or every pair of a frame's columns."""

from __future__ import annotations

from pylm.arguments import checked_flag
from pylm.errors import DataError, LimitError
from pylm.plots.base.marks import draw
from pylm.plots.base.options import PLOT, Options, checked_options
from pylm.plots.base.pages import Axes, Figure, new_panels, picture_of
from pylm.plots.base.panels import set_up
from pylm.plots.charts.groups import GROUP_OPTIONS, draw_boxes, draw_counts
from pylm.plots.data.pairs import MOST_VARIABLES, draw_pairs
from pylm.plots.data.sources import FORMULA_OPTIONS, is_grouping, read_source
from pylm.rlang.values.coercion import as_factor


def plot_data(x: object, y: object, options: Options) -> Axes | Figure:
    """Draw a scatter plot, box plots or bars, according to which variables are factors."""
    options = checked_options("plot", options, *PLOT, *FORMULA_OPTIONS, "type", *GROUP_OPTIONS)
    source = read_source(x, y, options)
    variables, options, response = source
    if len(variables) > MOST_VARIABLES:
        raise LimitError(f"a plot takes up to {MOST_VARIABLES} variables, not {len(variables)}")
    if response is None and len(variables) > 2:
        return draw_pairs(variables, options)
    if response is not None and variables and is_grouping(response):
        raise DataError(
            f"the response '{response.label}' is not a number; plot as.numeric(factor(...)) of it"
        )
    pairs = source.pairs()
    with new_panels(len(pairs), options.get("ax")) as panels:
        for ax, (horizontal, vertical) in zip(panels, pairs, strict=True):
            labelled = {"xlab": horizontal.label, "ylab": vertical.label, **options}
            if is_grouping(vertical) and len(variables) + (response is not None) == 1:
                draw_counts(ax, as_factor(vertical.value), options)
            elif is_grouping(horizontal) and not is_grouping(vertical):
                if checked_flag("horizontal", options.get("horizontal", False)):
                    labelled = {"xlab": vertical.label, "ylab": horizontal.label, **options}
                draw_boxes(ax, as_factor(horizontal.value), vertical.value, labelled)
            else:
                draw(ax, *set_up(ax, horizontal.value, vertical.value, labelled), options)
    return picture_of(panels)
