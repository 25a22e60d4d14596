"""R's plots, drawn by matplotlib, which loads on first use."""

from pylm.plots.additions import abline, lines, points
from pylm.plots.generic import plot
from pylm.plots.quantiles import qqline, qqnorm
from pylm.plots.smoothing import lowess
from pylm.plots.terms import termplot

__all__ = ["abline", "lines", "lowess", "plot", "points", "qqline", "qqnorm", "termplot"]
