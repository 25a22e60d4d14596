"""Plots."""

from pylm.plots.adding.additions import abline, lines, points
from pylm.plots.data.columns import matlines, matplot, matpoints
from pylm.plots.data.curves import curve
from pylm.plots.data.density import density
from pylm.plots.data.pairs import pairs, panel_smooth
from pylm.plots.data.quantiles import ppoints, qqline, qqnorm, qqplot
from pylm.plots.data.smoothing import lowess
from pylm.plots.data.surfaces import contour, image
from pylm.plots.fits.added_variables import avPlot, avPlots
from pylm.plots.fits.partial_residuals import crPlot, crPlots
from pylm.plots.fits.quantile_comparison import qqPlot
from pylm.plots.fits.terms import termplot
from pylm.plots.generic import plot

__all__ = [
    "abline",
    "avPlot",
    "avPlots",
    "contour",
    "crPlot",
    "crPlots",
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
    "ppoints",
    "qqPlot",
    "qqline",
    "qqnorm",
    "qqplot",
    "termplot",
]
