"""car's `qqPlot`: a quantile plot with an envelope, and labels on its extreme points."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pylm.arguments import checked_flag, checked_level, checked_settings, checked_whole
from pylm.errors import ArgumentError, DataError, FitError, FormulaError, match_choice
from pylm.fits.dispatch import refuse
from pylm.fits.linear import LeastSquaresFit
from pylm.floats import Floats, as_floats
from pylm.htests.data_names import written
from pylm.inference.diagnostics.influence import Influence
from pylm.inference.structure import model_frame
from pylm.linalg.panels import design_matrix
from pylm.plots.base.colours import colours_of
from pylm.plots.base.marks import LINE_WIDTH, draw_line, draw_points, draw_straight
from pylm.plots.base.options import PLOT, Options, checked_options
from pylm.plots.base.pages import Axes
from pylm.plots.base.panels import finite_range, set_up
from pylm.plots.data.quantiles import theoretical_quantiles
from pylm.plots.data.sources import FORMULA_OPTIONS
from pylm.plots.fits.envelopes import (
    Distribution,
    comparison_line,
    normal_envelope,
    simulated_envelope,
)
from pylm.plots.fits.identified import Labeller, draw_grid, laid_out
from pylm.printing.labels import named_vector
from pylm.printing.report import Report
from pylm.results.named import NamedVector
from pylm.rlang.python_data.columns import to_value
from pylm.rlang.values.coercion import as_factor, as_vector, drop_unused_levels
from pylm.rlang.values.kinds import Codes, Factor
from pylm.syntax.formulas import Formula

# A long sample's envelope is found at this many places, evenly spread along the axis.
_ENVELOPE_POINTS = 2000
_MOST_REPS, _MOST_GROUPS = 100_000, 25


class _Sample(NamedTuple):
    """The values, with NaN where one is not drawn; their row labels; and any groups."""

    values: Floats
    rows: pd.Index[Any]
    name: str
    groups: Factor | None = None
    group_name: str = ""


class _Comparison(NamedTuple):
    """What is drawn behind the points. The envelope is simulated if there is a `design`."""

    distribution: Distribution
    line: str
    envelope: Mapping[str, Any]
    style: Options
    design: Floats | None = None
    reps: int = 0

    def draw(self, ax: Axes, probabilities: Floats, x: Floats, y: Floats) -> None:
        order = np.argsort(probabilities)[: np.count_nonzero(~np.isnan(y))]
        line = comparison_line(self.line, x[order], y[order], self.distribution)
        if self.envelope["style"] != "none":
            ranks, level = np.arange(len(order)), self.envelope["level"]
            if len(order) > _ENVELOPE_POINTS:
                spaced = np.linspace(x[order[0]], x[order[-1]], _ENVELOPE_POINTS)
                ranks = np.unique(np.searchsorted(x[order], spaced))
            if self.design is None:
                at = probabilities[order[ranks]]
                limits = normal_envelope(at, len(order), line, self.distribution, level)
            else:
                limits = simulated_envelope(self.design, ~np.isnan(y), ranks, self.reps, level)
            self._draw_envelope(ax, x[order[ranks]], limits)
        if self.line != "none":
            draw_straight(ax, *line, self.style)

    def _draw_envelope(self, ax: Axes, x: Floats, limits: Floats) -> None:
        col = self.envelope.get("col", self.style["col"])
        if self.envelope["style"] == "lines":
            for limit in limits:
                draw_line(ax, x, limit, {**self.style, "col": col, "lty": 2})
            return
        colour = tuple(colours_of("col", col)[0, :3])
        ax.fill(
            np.append(x, x[::-1]),
            np.append(limits[1], limits[0, ::-1]),
            facecolor=(*colour, self.envelope["alpha"]),
            edgecolor=colour if self.envelope["border"] else "none",
            linewidth=LINE_WIDTH,
            zorder=2,
        )


def qqPlot(
    x: object,
    distribution: object = None,
    groups: object = None,
    layout: object = None,
    *,
    glab: str | None = None,
    envelope: bool | float | Mapping[str, Any] = True,
    col: object = None,
    col_lines: object = "blue",
    line: str | None = None,
    simulate: bool = True,
    reps: int = 100,
    id: bool | Mapping[str, Any] = True,
    grid: bool = True,
    **options: Any,
) -> Any:
    """Compare a sample, or a fit's studentised residuals, with the quantiles of a distribution.

    Parameters
    ----------
    x : array_like, fitted model or formula
        A sample, a fit from `lm` or `aov`, or a formula such as "~ y" or "y ~ group".
    distribution : str, optional
        The name of one of R's distributions, by default "norm". For a fit it is "t", the default,
        or "norm". After a formula, this place takes the `data`.
    groups : array_like, optional
        A factor, each of whose levels gets a panel.
    layout : pair of ints, optional
        The rows and columns of those panels.
    glab : str, optional
        The name of the groups, for the panels' titles.
    envelope : bool, float or dict, default True
        Whether to draw a pointwise confidence envelope; or its level; or a dict of `level` (0.95),
        `style` ("filled", "lines" or "none"), `col`, `alpha` (0.15) and `border` (True).
    col, col_lines : optional
        The colours of the points, and of the line and the envelope.
    line : {"quartiles", "robust", "none"}, optional
        The line goes through the quartiles, or is fitted by `rlm`, which is the default for a fit.
    simulate : bool, default True
        Whether a fit's envelope comes from simulated responses, which are drawn from R's stream.
    reps : int, default 100
        The number of those responses.
    id : bool or dict, default True
        Whether to label the points farthest from the mean; or a dict of their number `n` (2),
        `labels`, `cex` and `col`.
    grid : bool, default True
        Whether to draw a grid.
    **options
        The distribution's parameters, such as `df`; a formula's `data`, `subset` and `scope`; and
        R's graphical arguments, as for `plot`. `lwd` (2) is the width of the line.

    Returns
    -------
    numpy.ndarray, pandas.Series or None
        The labelled points' positions, from 1, with their labels if those differ. A fit's are in
        the order of its rows, and a sample's begin with the most extreme. With groups, None.

    References
    ----------
    Atkinson, A. C. (1985). Plots, Transformations, and Regression. Oxford.
    Fox, J. and Weisberg, S. (2019). An R Companion to Applied Regression. Sage.

    Examples
    --------
    >>> rprint(qqPlot(lm("mpg ~ wt + hp", data=mtcars)))
    Chrysler Imperial    Toyota Corolla
                   17                20
    >>> rprint(qqPlot(cars["dist"], "chisq", df=4))
    [1] 49 48
    """
    if isinstance(x, str | Formula) and not isinstance(distribution, str | None):
        options, distribution = {"data": distribution} | options, None
    fit = _linear_fit(x)
    if fit is None:
        compared = Distribution.named("norm" if distribution is None else distribution, options)
        options = {k: v for k, v in options.items() if k not in compared.parameters}
    else:
        name = match_choice(
            "distribution", "t" if distribution is None else distribution, ("t", "norm")
        )
        compared = Distribution.named(name, {"df": fit.df_residual - 1})
    known = FORMULA_OPTIONS if isinstance(x, str | Formula) else ()
    style = checked_options("qqPlot", {"col": col, **options}, *PLOT, *known)
    sample = _sample(x, groups, style) if fit is None else _residuals(fit, groups)
    line = ("robust" if fit else "quartiles") if line is None else line
    comparison = _Comparison(
        compared,
        match_choice("line", line, ("quartiles", "robust", "none")),
        _envelope_settings(envelope),
        {"col": col_lines, "lwd": style.pop("lwd", 2)},
        _design(fit) if fit and simulate else None,
        checked_whole("reps", reps, 1, _MOST_REPS),
    )
    labeller = Labeller.of(id, sample.rows)
    xlab = f"{compared.name} {'Quantiles' if fit else 'quantiles'}"
    style = {"xlab": xlab, "ylab": sample.name, "ylim": finite_range(sample.values)} | style
    parts = _parts(sample, glab)
    with laid_out(layout, len(parts), style.get("ax")) as panels:
        for ax, (title, values) in zip(panels, parts.items(), strict=True):
            picked = _draw(ax, values, comparison, labeller, {"main": title} | style)
            if grid:
                draw_grid(ax)
    if sample.groups is not None or not labeller.n:
        return None
    positions = picked
    if fit:
        positions = _positions(fit)[picked := np.sort(picked)]
    names, numbers = labeller.names(picked), positions + 1
    return numbers if names == list(map(str, numbers)) else named_vector(numbers, names)


def _draw(
    ax: Axes, y: Floats, comparison: _Comparison, labeller: Labeller, style: Options
) -> Codes:
    """Draw one sample, and give the places of the points that were labelled."""
    if np.count_nonzero(shown := ~np.isnan(y)) < 2:
        raise DataError("a quantile plot needs at least two values that are not missing")
    probabilities, x = theoretical_quantiles(y, np.asarray), np.full(len(y), np.nan)
    x[shown] = comparison.distribution.quantiles(probabilities[shown])
    draw_points(ax, *set_up(ax, x, y, style), style)
    comparison.draw(ax, probabilities, x, y)
    # Among values that are equally extreme, the lower comes first.
    order = np.argsort(probabilities)
    picked = order[labeller.largest((y - np.nanmean(y))[order])]
    labeller.draw(ax, x, y, picked)
    return np.asarray(picked)


def _linear_fit(x: object) -> LeastSquaresFit | None:
    if not isinstance(x, Report) or isinstance(x, Formula):
        return None
    if not isinstance(x, LeastSquaresFit) or x.link is not None:
        refuse("qqPlot", x)
    if x.df_residual < 2 or not x.residual_scale > 0:
        raise FitError("the fit is exact, or nearly, so it has no studentised residuals")
    return x


def _residuals(fit: LeastSquaresFit, groups: object) -> _Sample:
    if groups is not None:
        raise ArgumentError("qqPlot() of a fit takes no 'groups'")
    influence, rows = Influence(fit, "qqPlot"), _weighted_rows(fit)
    name = f"Studentized Residuals({written('qqPlot', x=fit)[0]})"
    return _Sample(influence.rstudent[rows], influence.frame.index[rows], name)


def _weighted_rows(fit: LeastSquaresFit) -> Any:
    weights = fit.row_weights
    return slice(None) if weights is None else np.flatnonzero(weights)


def _design(fit: LeastSquaresFit) -> Floats:
    """As in car, the simulation gives every row the same weight."""
    x = design_matrix(fit.design.layout, fit.block())
    return np.asarray(x[_weighted_rows(fit)][:, ~np.isnan(fit.estimates)])


def _positions(fit: LeastSquaresFit) -> Codes:
    """The place of each residual in the subset, in which incomplete rows count."""
    frame = fit.frame.in_memory()
    places = np.arange(frame.size) if frame.complete is None else np.flatnonzero(frame.complete)
    return np.asarray(places[_weighted_rows(fit)])


def _sample(x: Any, groups: object, options: Options) -> _Sample:
    group_name, rows = "", x.index if isinstance(x, NamedVector) else None
    if isinstance(x, str | Formula):
        data, subset, scope = map(options.get, FORMULA_OPTIONS)
        frame = model_frame(x, data, subset, scope=scope)
        if frame.shape[1] not in (1, 2) or groups is not None:
            raise FormulaError('qqPlot() takes a formula such as "~ y" or "y ~ group"')
        name, group_name, rows = str(frame.columns[0]), str(frame.columns[-1]), frame.index
        x, groups = frame.iloc[:, 0], frame.iloc[:, 1] if frame.shape[1] == 2 else None
    else:
        (name,) = written("qqPlot", x=x)
        if groups is not None:
            (group_name,) = written("qqPlot", groups=groups)
    values = as_floats("x", x)
    if np.isinf(values).any() or np.isnan(values).all():
        raise DataError("'x' must have some values, and no infinite ones")
    sample = _Sample(values, pd.RangeIndex(len(values)) if rows is None else rows, name)
    if groups is None:
        return sample
    factor = drop_unused_levels(as_factor(as_vector(to_value(groups, "groups"))))
    if len(factor) != len(values):
        raise DataError(f"'x' and 'groups' lengths differ: {len(values)} and {len(factor)}")
    if not 0 < len(factor.levels) <= _MOST_GROUPS:
        raise DataError(f"qqPlot() takes 1 to {_MOST_GROUPS} groups, not {len(factor.levels)}")
    return sample._replace(groups=factor, group_name=group_name)


def _parts(sample: _Sample, glab: str | None) -> dict[str, Floats]:
    """The values in each panel, by its title."""
    if (groups := sample.groups) is None:
        return {"": sample.values}
    return {
        f"{glab or sample.group_name} = {level}": np.where(groups.codes == k, sample.values, np.nan)
        for k, level in enumerate(groups.levels)
    }


def _envelope_settings(envelope: object) -> dict[str, Any]:
    if isinstance(envelope, float):
        envelope = {"level": envelope}
    elif not isinstance(envelope, Mapping):
        envelope = {} if checked_flag("envelope", envelope) else {"style": "none"}
    given = checked_settings("envelope", envelope, ("level", "style", "col", "alpha", "border"))
    if len(alpha := as_floats("alpha", given.get("alpha", 0.15))) != 1 or not 0 <= alpha[0] <= 1:
        raise ArgumentError("'alpha' must be a number from 0 to 1")
    return given | {
        "level": checked_level(given.get("level", 0.95)),
        "style": match_choice("style", given.get("style", "filled"), ("filled", "lines", "none")),
        "alpha": alpha[0],
        "border": checked_flag("border", given.get("border", True)),
    }
