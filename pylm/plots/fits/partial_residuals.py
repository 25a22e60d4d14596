"""car's component-plus-residual plots, which show whether a term's effect is linear.

References
----------
Larsen, W. A. and McCleary, S. J. (1972). The use of partial residual plots in regression analysis.
    Technometrics 14, 781-790.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from pylm.arguments import checked_flag, checked_settings, positions_of
from pylm.design.encodings import Categorical
from pylm.errors import ArgumentError
from pylm.fits.fit import Fit
from pylm.fits.linear import LeastSquaresFit
from pylm.floats import Floats
from pylm.inference.predictor import PredictionOptions, Predictor
from pylm.matching import call_matched
from pylm.plots.base.marks import draw_line, draw_points, draw_straight
from pylm.plots.base.options import PLOT, checked_options, for_rows, sizes_of
from pylm.plots.base.pages import Axes, new_panels
from pylm.plots.base.panels import set_up
from pylm.plots.charts.boxes import draw_box_plot
from pylm.plots.charts.hinges import box_of
from pylm.plots.charts.samples import Samples
from pylm.plots.data.smoothing import smooth as smoothed
from pylm.plots.fits.added_variables import PlottedPoints, PlottedTerms, checked_fit, chosen_terms
from pylm.plots.fits.identified import Labeller, draw_grid, laid_out, set_title_above
from pylm.printing.labels import matrix_frame
from pylm.syntax.formulas import Formula


class PartialResiduals(PlottedPoints):
    """The points of a component-plus-residual plot."""

    _kind = "component-plus-residual"


class AllPartialResiduals(PlottedTerms):
    """The points of each plot, by the label of its term."""

    _kind = PartialResiduals._kind


def crPlots(
    model: Fit,
    terms: str | Formula = "~ .",
    layout: object = None,
    ask: bool | None = None,
    main: str | None = None,
    **options: Any,
) -> AllPartialResiduals:
    """Draw a component-plus-residual plot for each term of a fit.

    Parameters
    ----------
    model : fitted model
        A fit from `lm`, `aov` or `glm`, without interactions.
    terms : str or Formula, default "~ ."
        The terms to draw: a formula such as "~ . - hp", or the label of one.
    layout : pair of ints, optional
        The rows and columns of panels.
    ask : bool, optional
        Has no effect.
    main : str, optional
        The title above the panels.
    **options
        The arguments of `crPlot`.

    Returns
    -------
    dict of pandas.DataFrame
        The result of `crPlot` for each term. Its `figure` is the picture.

    Examples
    --------
    >>> list(crPlots(lm("mpg ~ log(wt) + factor(cyl)", data=mtcars)))
    ['log(wt)', 'factor(cyl)']
    """
    given = {name: value for name, value in options.items() if name != "ax"}
    plots: _Plots = call_matched(_Plots, [checked_fit("crPlots", model)], given, "crPlots()")
    if not (places := chosen_terms(plots.fit, terms)):
        raise ArgumentError("there is nothing to plot: 'terms' has no term of the fit")
    labels = plots.fit.terms.term_labels
    with laid_out(layout, len(places), options.get("ax")) as panels:
        drawn = {labels[k]: plots.draw(ax, k) for ax, k in zip(panels, places, strict=True)}
        if "ax" not in options:
            set_title_above(panels, "Component + Residual Plot", main, layout)
    result = AllPartialResiduals(drawn)
    result.ax = panels[-1]
    return result


def crPlot(
    model: Fit, variable: str, id: bool | Mapping[str, Any] = False, **options: Any
) -> PartialResiduals:
    """Plot a term's centred contribution to a fit, plus the residuals, against the term.

    The dashed line is the least-squares line through the points, and the solid one is a `lowess`
    curve. A factor gets box plots. A term of several columns is plotted against its contribution.

    Parameters
    ----------
    model : fitted model
        A fit from `lm`, `aov` or `glm`, without interactions.
    variable : str
        The label of a term.
    id : bool or dict, default False
        Whether to label unusual points, as for `avPlot`.
    **options
        R's graphical arguments, as for `plot`, and these:

        - ``line=True``, ``grid=True``: whether to draw the dashed line, and a grid.
        - ``smooth=True``: whether to draw the curve; or a dict with its `span` (2/3).
        - ``col_lines=["blue", "magenta"]``, ``lwd=2``: the colours and the width of the two.

    Returns
    -------
    pandas.DataFrame
        The term, or a factor's codes from 1, and the partial residuals under the name of the
        response. Its `figure` is the picture.

    References
    ----------
    Fox, J. and Weisberg, S. (2019). An R Companion to Applied Regression. Sage.

    Examples
    --------
    >>> rprint(crPlot(lm("mpg ~ wt + hp", data=mtcars), "wt").head(2))
                     wt       mpg
    Mazda RX4     2.620 -0.256295
    Mazda RX4 Wag 2.875 -0.256295
    """
    given = {name: value for name, value in options.items() if name != "ax"}
    plots: _Plots = call_matched(_Plots, [checked_fit("crPlot", model), id], given, "crPlot()")
    if not isinstance(variable, str):
        raise ArgumentError(f"'variable' must be the label of a term, not {variable!r:.60}")
    (place,) = positions_of("variable", variable, plots.fit.terms.term_labels)
    with new_panels(1, options.get("ax")) as (ax,):
        return plots.draw(ax, place)


class _Plots:
    """What the component-plus-residual plots of one fit share."""

    def __init__(
        self,
        fit: LeastSquaresFit,
        id: object = False,
        *,
        line: bool = True,
        smooth: object = True,
        col_lines: Any = ("blue", "magenta"),
        lwd: object = 2,
        grid: bool = True,
        **given: Any,
    ) -> None:
        if any(len(term) > 1 for term in fit.terms.terms):
            raise ArgumentError("C+R plots are not available for models with interactions")
        self.fit, self.frame = fit, fit.frame.in_memory()
        style = checked_options("crPlot", given, *PLOT)
        self.style = for_rows(style, len(self.frame.data_index), self.frame.positions)
        self.labeller = Labeller.of(id, self.frame.index)
        self.grid, self.line = checked_flag("grid", grid), checked_flag("line", line)
        self.lines = [{"col": [col], "lwd": lwd} for col in np.resize(col_lines, 2).tolist()]
        if isinstance(smooth, Mapping):
            self.span = sizes_of("span", checked_settings("smooth", smooth, ["span"]), 2 / 3)[0]
        else:
            self.span = 2 / 3 * checked_flag("smooth", smooth)

    def draw(self, ax: Axes, place: int) -> PartialResiduals:
        fit, frame = self.fit, self.frame
        label, response = fit.terms.term_labels[place], frame.response_label
        effects, _ = Predictor(fit, frame, PredictionOptions("terms", terms=[place])).terms(frame)
        y = effects[:, 0] + fit.residual_values("working")
        style = {"xlab": label, "ylab": f"Component+Residual({response})"} | self.style
        encoding = next(each for each in fit.design.encodings if each.label == label)
        if isinstance(encoding, Categorical):
            x = encoding.codes(frame) + 1.0
            groups = [y[x == k] for k in range(1, len(encoding.levels) + 1)]
            boxes = [box_of(group, 1.5) for group in groups]
            draw_box_plot(
                ax, Samples(groups, [*encoding.levels]), boxes, style | {"col": "lightgray"}
            )
        else:
            is_single = len(frame.columns(label)) == 1
            x = frame.numbers(label).ravel() if is_single else effects[:, 0]
            self._scatter(ax, x, y, style)
        points = PartialResiduals(
            matrix_frame(np.column_stack([x, y]), frame.index, [label, response])
        )
        points.ax = ax
        return points

    def _scatter(self, ax: Axes, x: Floats, y: Floats, style: Mapping[str, Any]) -> None:
        draw_points(ax, *set_up(ax, x, y, style), style)
        if self.grid:
            draw_grid(ax)
        if self.line and np.ptp(x):
            slope = (x - x.mean()) @ y / np.square(x - x.mean()).sum()
            draw_straight(ax, y.mean() - slope * x.mean(), slope, self.lines[0] | {"lty": 2})
        if self.span:
            draw_line(ax, *smoothed(x, y, self.span), self.lines[1])
        self.labeller.draw_unusual(ax, x, y, self.fit.residual_values("pearson"))
