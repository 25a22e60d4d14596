"""car's added-variable plots, which show a regressor's effect once the others are allowed for.

References
----------
Cook, R. D. and Weisberg, S. (1999). Applied Regression Including Computing and Graphics. Wiley.
Fox, J. (2016). Applied Regression Analysis and Generalized Linear Models, section 11.6.1. Sage.
Wang, P. C. (1985). Adding a variable in generalized linear models. Technometrics 27, 273-276.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import cho_solve

from pylm.arguments import positions_of
from pylm.design.offsets import offset_of
from pylm.errors import ArgumentError, FitError, match_choice
from pylm.fits.dispatch import refuse
from pylm.fits.fit import Fit
from pylm.fits.linear import LeastSquaresFit
from pylm.floats import Floats
from pylm.linalg.panels import design_matrix
from pylm.matching import call_matched
from pylm.models.glm.model import GeneralisedModel
from pylm.models.matrix_fitters import glm_fit
from pylm.plots.base.marks import draw_points, draw_straight
from pylm.plots.base.options import PLOT, checked_options, for_rows, leave_out, sizes_of
from pylm.plots.base.pages import Axes, new_panels
from pylm.plots.base.panels import finite_range, set_up
from pylm.plots.base.results import Drawn
from pylm.plots.fits.identified import Labeller, draw_grid, laid_out, set_title_above
from pylm.printing.frame_report import FrameReport
from pylm.printing.frames import format_frame
from pylm.printing.labels import matrix_frame
from pylm.printing.named_list import NamedList
from pylm.syntax.deparse import deparse
from pylm.syntax.formulas import Formula, formula_text, update_formula
from pylm.syntax.parser import parse
from pylm.syntax.terms import terms_of


class PlottedPoints(Drawn, FrameReport):
    """The points of an added-variable plot, or of another `_kind`."""

    _internal_names_set = FrameReport._internal_names_set | {"ax"}  # type: ignore[attr-defined]
    _kind = "added-variable"

    def _outline(self) -> str:
        return f"{self._kind} plot of {len(self)} points"

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return format_frame(pd.DataFrame(self), digits)


class PlottedTerms(Drawn, NamedList[PlottedPoints]):
    """The points of each plot, by the name of its regressor."""

    _kind = PlottedPoints._kind

    def _outline(self) -> str:
        return f"{self._kind} plots of {', '.join(self)}"


def avPlots(
    model: Fit,
    terms: str | Formula = "~ .",
    intercept: bool = False,
    layout: object = None,
    ask: bool | None = None,
    main: str | None = None,
    **options: Any,
) -> PlottedTerms:
    """Draw an added-variable plot for each regressor of a fit.

    Parameters
    ----------
    model : fitted model
        A fit from `lm`, `aov` or `glm`.
    terms : str or Formula, default "~ ."
        The terms whose columns are drawn: a formula such as "~ . - hp", or the label of one.
    intercept : bool, default False
        Whether the intercept gets a plot.
    layout : pair of ints, optional
        The rows and columns of panels. NaN fills the page that `par` has divided.
    ask : bool, optional
        Has no effect.
    main : str, optional
        The title above the panels.
    **options
        The arguments of `avPlot`.

    Returns
    -------
    dict of pandas.DataFrame
        The result of `avPlot` for each regressor. Its `figure` is the picture.

    Examples
    --------
    >>> list(avPlots(lm("mpg ~ wt + factor(cyl)", data=mtcars)))
    ['wt', 'factor(cyl)6', 'factor(cyl)8']
    """
    given = {name: value for name, value in options.items() if name != "ax"}
    plots: _Plots = call_matched(_Plots, [checked_fit("avPlots", model)], given, "avPlots()")
    columns = _columns_of(plots.fit, terms, intercept)
    with laid_out(layout, len(columns), options.get("ax")) as panels:
        drawn = {name: plots.draw(ax, name, "") for ax, name in zip(panels, columns, strict=True)}
        if "ax" not in options:
            set_title_above(panels, "Added-Variable Plot", main, layout)
    result = PlottedTerms(drawn)
    result.ax = panels[-1]
    return result


def avPlot(
    model: Fit, variable: str, id: bool | Mapping[str, Any] = True, **options: Any
) -> PlottedPoints:
    """Plot the response against a regressor, after the other regressors are taken out of both.

    For a linear model, the slope of the line is the regressor's coefficient. Wang's plot for a
    `glm` is on the scale of Pearson residuals, so its slope is not. A row of weight 2 counts as two
    equal rows.

    Parameters
    ----------
    model : fitted model
        A fit from `lm`, `aov` or `glm`.
    variable : str
        The name of a coefficient.
    id : bool or dict, default True
        Whether to label the points with the largest residuals, and those farthest along the x axis;
        or a dict of the number `n` (2) of each, `labels`, `cex` and `col`.
    **options
        R's graphical arguments, as for `plot`, and these:

        - ``col_lines="blue"``, ``lwd=2``: the colour and the width of the line.
        - ``pt_wts=False``: whether the areas of the points show their weights.
        - ``grid=True``: whether to draw a grid.
        - ``marginal_scale=False``: whether the axes span the centred variables themselves.
        - ``type="Wang"``: for `glm`, whether the working weights count when the other regressors
          are taken out of this one. With "Weisberg" they do not.
        - `ellipse`: is not drawn, and gives a warning.

    Returns
    -------
    pandas.DataFrame
        The residuals of the regressor and of the response. For `glm`, the latter are the Pearson
        residuals of the fit without the regressor. Its `figure` is the picture.

    References
    ----------
    Fox, J. and Weisberg, S. (2019). An R Companion to Applied Regression. Sage.

    Examples
    --------
    >>> rprint(avPlot(lm("mpg ~ wt + hp", data=mtcars), "wt").head(2))
                            wt      mpg
    Mazda RX4     -0.252352286 -1.59375
    Mazda RX4 Wag  0.002647714 -1.59375
    """
    given = {name: value for name, value in options.items() if name != "ax"}
    plots: _Plots = call_matched(_Plots, [checked_fit("avPlot", model), id], given, "avPlot()")
    if not isinstance(variable, str):
        raise ArgumentError(f"'variable' must be the name of a coefficient, not {variable!r:.60}")
    (place,) = positions_of("variable", variable, plots.fit.coefficient_names)
    if np.isnan(plots.fit.estimates[place]):
        raise FitError(f"'{variable}' is aliased: the other regressors leave nothing of it to plot")
    with new_panels(1, options.get("ax")) as (ax,):
        return plots.draw(ax, variable, f"Added-Variable Plot: {variable}")


def checked_fit(verb: str, model: object) -> LeastSquaresFit:
    if not isinstance(model, LeastSquaresFit):
        refuse(verb, model)
    return model


def chosen_terms(fit: LeastSquaresFit, terms: str | Formula) -> list[int]:
    """The places among the fit's terms of those in a formula such as "~ . - hp"."""
    text = formula_text(terms)
    chosen = update_formula(fit.terms.formula, parse(text if "~" in text else f"~ {text}"))
    labels, wanted = fit.terms.term_labels, terms_of(deparse(chosen, exact=True)).term_labels
    # A formula may write an interaction in another order.
    spelt = {frozenset(label.split(":")): label for label in labels}
    return positions_of("terms", [spelt.get(frozenset(w.split(":")), w) for w in wanted], labels)


def _columns_of(fit: LeastSquaresFit, terms: str | Formula, intercept: bool) -> list[str]:
    """The names of the estimable coefficients of `terms`."""
    columns = [
        fit.coefficient_names[int(column)]
        for term in [0] * intercept + [place + 1 for place in chosen_terms(fit, terms)]
        for column in np.flatnonzero(np.equal(fit.design.assign, term) & ~np.isnan(fit.estimates))
    ]
    if not columns:
        raise ArgumentError("there is nothing to plot: 'terms' has no regressor of the fit")
    return columns


class _Plots:
    """What the added-variable plots of one fit share."""

    def __init__(
        self,
        fit: LeastSquaresFit,
        id: object = True,
        *,
        col_lines: object = "blue",
        lwd: object = 2,
        pt_wts: bool = False,
        type: str = "Wang",
        grid: bool = True,
        marginal_scale: bool = False,
        ellipse: object = False,
        **given: Any,
    ) -> None:
        self.fit, self.frame = fit, fit.frame.in_memory()
        style = checked_options("avPlot", given, *PLOT)
        self.style = for_rows(style, len(self.frame.data_index), self.frame.positions)
        self.line = {"col": col_lines, "lwd": lwd}
        self.labeller = Labeller.of(id, self.frame.index)
        self.grid, self.marginal_scale = grid, marginal_scale
        leave_out(ellipse=ellipse)
        self.x = design_matrix(fit.design.layout, fit.block())[:, ~np.isnan(fit.estimates)]
        self.y = fit.response_block().responses[0]
        self.weights = np.ones(len(self.x)) if fit.row_weights is None else fit.row_weights
        if match_choice("type", type, ("Wang", "Weisberg")) == "Wang" and fit.link is not None:
            # These have the prior weights in them already. car counts those a second time.
            self.weights = np.asarray(fit.working_weights)
        self.root = np.linalg.qr(self.x * np.sqrt(self.weights)[:, None], "r")
        if pt_wts:
            cex = np.resize(sizes_of("cex", self.style), len(self.x))
            self.style["cex"] = cex * np.sqrt(self.weights / self.weights.mean())

    def draw(self, ax: Axes, name: str, main: str) -> PlottedPoints:
        column, response = list(self.fit.kept_names).index(name), self.frame.response_label
        x = self._regressor_residuals(column)
        y = self._response_residuals(column, x)
        own: dict[str, Any] = {"xlab": f"{name} | others", "ylab": f"{response}  | others"}
        if self.marginal_scale:
            for limit, whole, left in (("xlim", self.x[:, column], x), ("ylim", self.y, y)):
                own[limit] = finite_range([whole - np.average(whole, weights=self.weights), left])
        draw_points(ax, *set_up(ax, x, y, own | {"main": main} | self.style), self.style)
        if self.grid:
            draw_grid(ax)
        across, up = (float(np.average(each, weights=self.weights)) for each in (x, y))
        if spread := (x - across) ** 2 @ self.weights:
            slope = float((x - across) * y @ self.weights / spread)
            draw_straight(ax, up - slope * across, slope, self.line)
        self.labeller.draw_unusual(ax, x, y, self.fit.residual_values("pearson"))
        points = PlottedPoints(
            matrix_frame(np.column_stack([x, y]), self.frame.index, [name, response])
        )
        points.ax = ax
        return points

    def _regressor_residuals(self, column: int) -> Floats:
        """Column j of (X′WX)⁻¹, scaled to 1 at j, takes the other regressors out of the jth."""
        inverse = cho_solve((self.root, False), np.eye(len(self.root))[column])
        return np.asarray(self.x @ (inverse / inverse[column]))

    def _response_residuals(self, column: int, regressor_residuals: Floats) -> Floats:
        fit = self.fit
        if not isinstance(fit, GeneralisedModel):
            slope = fit.estimates[~np.isnan(fit.estimates)][column]
            return np.asarray(fit.residual_values("response") + slope * regressor_residuals)
        # A column of zeros drops out of the fit, and leaves a matrix even if it is the only one.
        others = self.x * (np.arange(self.x.shape[1]) != column)
        y, offset = self.y, offset_of(self.frame, fit.design.offset_labels(self.frame))
        reduced = glm_fit(others, y, fit.row_weights, offset=offset, family=fit.family)
        mu = reduced.fitted_values
        # The line has the prior weights, so the residuals are those of rows of weight one.
        return np.asarray((y - mu) / np.sqrt(fit.family.variance(mu)))
