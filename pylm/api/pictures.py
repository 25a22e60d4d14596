"""Plots."""

from pylm.plots.added_variables import avPlot, avPlots
from pylm.plots.additions import abline, lines, points
from pylm.plots.columns import matlines, matplot, matpoints
from pylm.plots.curves import curve
from pylm.plots.density import density
from pylm.plots.generic import plot
from pylm.plots.pairs import pairs, panel_smooth
from pylm.plots.quantile_comparison import qqPlot
from pylm.plots.quantiles import qqline, qqnorm
from pylm.plots.smoothing import lowess
from pylm.plots.surfaces import contour, image
from pylm.plots.terms import termplot

__all__ = [
    "abline",
    "avPlot",
    "avPlots",
    "contour",
    "curve",
    "density",
    "image",
    "lines",
    "lowess",
    "matlines",
    "matplot",
    "matpoints",
    "pairs",
    "panel_smooth",
    "plot",
    "points",
    "qqPlot",
    "qqline",
    "qqnorm",
    "termplot",
]
