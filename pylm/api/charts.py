"""Pictures of samples and of groups."""

from pylm.plots.charts.barplot import barplot
from pylm.plots.charts.boxplot import boxplot
from pylm.plots.charts.hinges import boxplot_stats, fivenum
from pylm.plots.charts.histogram import hist
from pylm.plots.charts.interaction import interaction_plot
from pylm.plots.charts.stripchart import stripchart

__all__ = [
    "barplot",
    "boxplot",
    "boxplot_stats",
    "fivenum",
    "hist",
    "interaction_plot",
    "stripchart",
]
