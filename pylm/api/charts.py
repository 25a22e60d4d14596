"""Pictures of samples and of groups."""

from pylm.plots.boxplot import boxplot
from pylm.plots.hinges import boxplot_stats, fivenum
from pylm.plots.histogram import hist
from pylm.plots.stripchart import stripchart

__all__ = [
    "boxplot",
    "boxplot_stats",
    "fivenum",
    "hist",
    "stripchart",
]
