"""Pictures of samples and of groups."""

from pylm.plots.barplot import barplot
from pylm.plots.boxplot import boxplot
from pylm.plots.hinges import boxplot_stats, fivenum
from pylm.plots.histogram import hist
from pylm.plots.interaction import interaction_plot
from pylm.plots.stripchart import stripchart

__all__ = [
    "barplot",
    "boxplot",
    "boxplot_stats",
    "fivenum",
    "hist",
    "interaction_plot",
    "stripchart",
]
