"""`plot`, which chooses its picture by what it is given."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from pylm.errors import ArgumentError
from pylm.fits.dispatch import dispatch, has_own
from pylm.fits.linear import LeastSquaresFit
from pylm.inference.diagnostics.box_cox import PowerProfile
from pylm.inference.means.results import MeansList, MeansTable
from pylm.inference.means.simultaneous import HypothesisTable
from pylm.inference.resampling.replicates import Bootstrap
from pylm.inference.selection.subset_reports import Subsets
from pylm.matching import call_matched, other_form
from pylm.models.aov.tukey import TukeyComparisons
from pylm.optimizers.result import OptimResult
from pylm.plots.data.curves import plot_function
from pylm.plots.data.density import Density
from pylm.plots.data.scatter import plot_data
from pylm.plots.fits.diagnostics import plot_diagnostics
from pylm.plots.inference.box_cox import plot_profile
from pylm.plots.inference.descent import plot_descent
from pylm.plots.inference.intervals import plot_hypotheses, plot_means, plot_tukey
from pylm.plots.inference.replicates import plot_replicates
from pylm.plots.inference.subsets import plot_subsets
from pylm.printing.report import Report
from pylm.syntax.formulas import Formula

# Results lie in lower layers, so their pictures cannot be methods of theirs.
_PICTURES: dict[type, Callable[..., Any]] = {
    LeastSquaresFit: plot_diagnostics,
    OptimResult: plot_descent,
    TukeyComparisons: plot_tukey,
    HypothesisTable: plot_hypotheses,
    MeansTable: plot_means,
    MeansList: plot_means,
    Bootstrap: plot_replicates,
    Subsets: plot_subsets,
    PowerProfile: plot_profile,
}


def _plot_result(x: object, /, *arguments: object, **given: object) -> Any:
    if callable(x):
        return call_matched(plot_function, (x, *arguments), given, "plot() for a function")
    general = next((draw for kind, draw in _PICTURES.items() if isinstance(x, kind)), None)
    return dispatch("plot", general, x, *arguments, **given)


def _has_other_arguments(arguments: Sequence[object], _: Mapping[str, object]) -> bool:
    """In ``plot(f, 0, 1)`` the third is not `type`, and nor is a bootstrap's `t` short for it."""
    return any(callable(x) or isinstance(x, Bootstrap) for x in arguments[:1])


@other_form(_plot_result, _has_other_arguments)
def plot(x: object, y: object = None, type: str | None = None, **options: Any) -> Any:
    """Start a new picture of data, of a function, of a fit's diagnostics or of another result.

    Parameters
    ----------
    x : array_like, DataFrame, formula, function, fitted model or other result
        What to plot.

        - ``plot(x, y)`` draws points, or box plots if `x` is a factor.
        - ``plot(y)`` draws the values against 1, 2, ..., or a bar for each level of a factor.
        - ``plot(frame)`` draws two columns as `x` and `y`, and more as a grid of every pair.
        - ``plot("y ~ x", data)`` draws a panel for each variable on the right of the formula.
        - ``plot(f, from_, to)`` draws a function, as `curve` does.
        - ``plot(fit)`` draws the diagnostic plots of an `lm`, `aov` or `glm`.
        - ``plot(result)`` draws the path of `optim`, run with ``control={"path": True}``.
        - The results of `density`, `hist` and `boxcox` give their curve or bars.
        - Those of `TukeyHSD`, `glht`, `emmeans` and `contrast` give their confidence intervals.
        - That of `boot` gives a histogram and a quantile plot of the replicates.
        - That of `regsubsets` gives the columns of each model, with the best model at the top.
    y : array_like, DataFrame or int, optional
        The y coordinates. After a formula it stands for `data`, and after a fit for `which`.
    type : str, default "p"
        "p" for points, "l" for lines, "b" for both, "c" for the lines of "b" alone, "o" for lines
        through the points, "h" for vertical lines, "s" or "S" for steps, and "n" for nothing.
    **options
        R's graphical arguments. Every plot takes these:

        - `col`, `bg`: the colour, and the fill of the symbols 21 to 25. Each is a name, a code such
          as "#FF000080", a palette number or a factor.
        - `pch`: the symbol, a number from 0 to 25 or a character.
        - `lty`: the line type, a number from 0 to 6, a name such as "dashed", or hexadecimal
          lengths.
        - `lwd`, `cex`, `cex_main`, `cex_lab`, `cex_axis`: multiples of the usual width of lines,
          and of the usual size of symbols, the title, axis labels and tick labels.
        - `main`, `sub`, `xlab`, `ylab`: the title, the subtitle and the axis labels.
        - `xlim`, `ylim`: the two ends of each axis.
        - `log`: "x", "y" or "xy", for logarithmic axes.
        - `las`: tick labels along their axis (0), horizontal (1), across their axis (2) or vertical
          (3).
        - `asp`: the length of a unit of y over that of a unit of x. One axis is widened to fit.
        - `bty`: the box around the panel, "o", "l", "7", "c", "u" or "n".
        - `xaxt`, `yaxt`: "n" leaves out the ticks of an axis.
        - `xaxs`, `yaxs`: "i" leaves out the 4% that is added at each end of an axis.
        - `axes`, `frame_plot`, `ann`: False leaves out the axes, the box, or the titles and labels.
        - `add`: True draws on the current panel, and leaves its limits alone.
        - `panel_first`, `panel_last`: functions that draw behind the data, and in front of them.
        - The other settings of `par`, such as `mgp` and `col_main`, for this plot alone.
        - `ax`: matplotlib axes to draw on, one for each panel. By default, panels take the next
          cells of the page that ``par(mfrow=...)`` or `layout` has divided, or else a new page.

        Box plots take `boxplot`'s options for their look, such as `border`, `names`, `notch` and
        `horizontal`, and bars take `border`, `horiz` and `cex_names`. A formula takes `data`,
        `subset` and `scope`, as for `lm`; its `col`, `bg`, `pch` and `cex` may be quoted
        expressions of the data. A fit takes these:

        - ``which=(1, 2, 3, 5)``: the plots to draw. They are residuals against fitted values (1), a
          Q-Q plot (2), scale against location (3), Cook's distances (4), residuals against leverage
          (5), and Cook's distances against leverage (6).
        - ``id_n=3``, `labels_id`, ``cex_id=0.75``: how many extreme points to label, a label for
          each row, and the size of the labels.
        - `caption`, `sub_caption`: a list of captions for the six plots, and the text that they
          share, which by default is the call.
        - ``add_smooth=True``, `iter_smooth`: whether to add a `lowess` curve, and its `iter`, which
          by default is 3, or 0 for `glm`.
        - ``qqline=True``: whether to add a line to the Q-Q plot.
        - ``cook_levels=(0.5, 1)``, ``cook_col=8``, ``cook_lty=2``: the contours of Cook's distance
          in plot 5, and their colour and line type.
        - `ask`, `panel`: have no effect.

        Other results take these:

        - `emmeans` and `contrast`: ``horizontal=True``; ``CIs=True``; `type`, `level`, `by`, `df`
          and `side`, as for `summary`; and `int_adjust`, the adjustment of the intervals.
        - `boot`: ``index=1``, which of the statistic's values; or other replicates `t` and their
          observed value `t0`; `nclass`, the number of bars; and ``qdist="norm"``, or "chisq" with
          its `df`.
        - `regsubsets`: ``scale="bic"``, or "Cp", "adjr2" or "r2"; `labels` for the columns; and
          `col`, the shades from the best model to the worst.

    Returns
    -------
    matplotlib.axes.Axes or matplotlib.figure.Figure
        The axes, or the figure if there are several panels. ``.figure.savefig(path)`` saves either.
        A function gives the result of `curve`.

    References
    ----------
    Cook, R. D. and Weisberg, S. (1982). Residuals and Influence in Regression. Chapman and Hall.

    Examples
    --------
    >>> ax = plot("mpg ~ wt", data=mtcars, col="factor(cyl)", pch=19)
    >>> ax.get_xlabel(), ax.get_ylabel()
    ('wt', 'mpg')
    >>> [ax.get_title() for ax in plot(lm("mpg ~ wt", data=mtcars)).axes]
    ['Residuals vs Fitted', 'Q-Q Residuals', 'Scale-Location', 'Residuals vs Leverage']
    """
    if type is not None:
        options["type"] = type
    if isinstance(x, Density):
        return plot_data(x, y, x.plot_options() | options)
    if isinstance(x, Formula) or not (isinstance(x, Report) or callable(x) or has_own("plot", x)):
        return plot_data(x, y, options)
    if y is not None and "which" in options:
        raise ArgumentError("after a fit comes 'which', and it was given twice")
    return _plot_result(x, *([] if y is None else [y]), **options)
