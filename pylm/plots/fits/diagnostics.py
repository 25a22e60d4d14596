"""The six diagnostic plots of `lm` and `glm`.

References
----------
Cook, R. D. and Weisberg, S. (1982). Residuals and Influence in Regression. Chapman and Hall.
McCullagh, P. and Nelder, J. A. (1989). Generalized Linear Models. Chapman and Hall.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import ndtri

from pylm.arguments import checked_flag
from pylm.design.encodings import Categorical
from pylm.errors import ArgumentError, FitError
from pylm.fits.linear import LeastSquaresFit
from pylm.floats import Floats
from pylm.plots.base.colours import colours_of
from pylm.plots.base.devices import FONT, device, magnification, shares_page
from pylm.plots.base.lettering import text_of
from pylm.plots.base.marks import draw_label, draw_line, draw_straight, line_style
from pylm.plots.base.options import PLOT, checked_options, numbers_of, sizes_of
from pylm.plots.base.pages import Axes, Figure, new_panels, picture_of
from pylm.plots.base.panels import finite_range, name_ticks, set_caption, set_heading
from pylm.plots.base.pretty import pretty
from pylm.plots.data.quantiles import quantile_line, theoretical_quantiles
from pylm.plots.fits.residuals import Residuals

_DEFAULTS = {"id_n": 3, "add_smooth": True, "qqline": True}
_OTHERS = ("caption", "sub_caption", "labels_id", "cex_id", "cex_caption", "iter_smooth")
_WITHOUT_EFFECT = ("panel", "label_pos", "cex_oma_main", "cook_legendChanges", "extend_ylim_f")
_COOK = ("cook_levels", "cook_col", "cook_lty")
_GUIDE = {"col": "gray", "lty": "dotted"}
_CONTOURS = (0.5, 1.0)
_LONGEST_CALL = 75


def plot_diagnostics(fit: LeastSquaresFit, which: object = None, **given: Any) -> Axes | Figure:
    # The defaults go in first, so that a None from the user (R's NULL) turns the option off.
    known = (*PLOT, *_DEFAULTS, *_OTHERS, *_COOK, *_WITHOUT_EFFECT)
    options = checked_options("plot", _DEFAULTS | given, *known)
    options |= {k: checked_flag(k, options.get(k, False)) for k in ("add_smooth", "qqline")}
    numbers = np.unique(numbers_of("which", (1, 2, 3, 5) if which is None else which))
    if not np.isin(numbers, range(1, 7)).all():
        raise ArgumentError(f"'which' must be numbers from 1 to 6, not {which!r}")
    if numbers.max() > 1 and not fit.residual_scale > 0:
        raise FitError(
            "the fit is exact, so it has no standardised residuals; only which=1 applies"
        )
    call = text_of(options.get("sub_caption", _short_call(fit)))
    is_alone = len(numbers) == 1 and not shares_page()
    residuals = Residuals(fit, {"sub": call} | options if is_alone else options)
    captions = np.ravel(np.array(options.get("caption", ()), dtype=object))
    with new_panels(len(numbers), options.get("ax")) as panels:
        for ax, number in zip(panels, numbers.astype(int), strict=True):
            caption = _PANELS[number - 1](ax, residuals)
            if "caption" in options:
                set_caption(ax, text_of(captions[number - 1 : number]), options)
            else:
                set_caption(ax, caption, options, is_math=True)
        # As in R, a page that `par` divided gets the call only if it has a top margin for it.
        has_room = device().settings["oma"][2] >= 1 if shares_page() else not is_alone
        if has_room and "ax" not in options:
            set_heading(ax, call)
    return picture_of(panels)


def _residuals_against_fitted(ax: Axes, residuals: Residuals) -> str:
    kind, name = ("pearson", "Pearson Residuals") if residuals.is_glm else ("response", "Residuals")
    x, y = residuals.predicted, residuals.fit.residual_values(kind)[residuals.rows]
    ylim = residuals.room_for_labels(y)
    residuals.draw(ax, x, y, y, xlab=residuals.predicted_name, ylab=name, ylim=ylim)
    ax.axhline(0, **line_style(_GUIDE))
    return "Residuals vs Fitted"


def _quantiles(ax: Axes, residuals: Residuals) -> str:
    """A generalised model's absolute deviance residuals are set against the half-normal."""
    y, name = residuals.standardised("deviance"), residuals.standardised_name
    low, high = finite_range(y)
    distribution: Callable[[Floats], Floats] = ndtri
    if residuals.is_glm:
        y, name, distribution = np.abs(y), "|Std. Deviance resid.|", _half_normal
        low, high = 0.0, max(-low, high)
    ylim = np.array([low, high + 0.075 * (high - low)])
    x = theoretical_quantiles(y, distribution)
    residuals.draw(ax, x, y, y, False, xlab="Theoretical Quantiles", ylab=name, ylim=ylim)
    if residuals.options["qqline"]:
        draw_straight(ax, *quantile_line(y, distribution), _GUIDE | {"col": "gray50"})
    return "Q-Q Residuals"


def _scale_against_location(ax: Axes, residuals: Residuals) -> str:
    x, y = residuals.predicted, np.sqrt(np.abs(residuals.standardised()))
    root = r"$\sqrt{|\mathrm{" + residuals.standardised_name.replace(" ", r"\ ") + "}|}$"
    residuals.draw(ax, x, y, y, xlab=residuals.predicted_name, ylab=root, ylim=_from_zero(y))
    ax.yaxis.label.set_parse_math("ylab" not in residuals.options)
    return "Scale-Location"


def _cooks_distances(ax: Axes, residuals: Residuals) -> str:
    y = residuals.cooks_distance
    # Rows that na.exclude leaves out still take up a place.
    places = residuals.influence.by_row(np.zeros(residuals.fit.frame.size)).to_numpy()
    x = np.flatnonzero(places == 0).astype(float) + 1
    labels: dict[str, Any] = {"xlab": "Obs. number", "ylab": "Cook's distance"}
    ylim = _from_zero(y, 1.075 if residuals.label_count else 1.0)
    residuals.draw(ax, x, y, y, False, type="h", xlim=(1, len(places)), ylim=ylim, **labels)
    return "Cook's distance"


def _residuals_against_leverage(ax: Axes, residuals: Residuals) -> str:
    hat, y, options = residuals.hat, residuals.standardised(), residuals.options
    shared: dict[str, Any] = {"ylab": residuals.standardised_name}
    shared["ylim"] = residuals.room_for_labels(y)
    factors = [each for each in residuals.fit.design.encodings if isinstance(each, Categorical)]
    if factors and np.ptp(hat) < 1e-10 * hat.mean():
        return _residuals_against_levels(ax, residuals, factors, shared)
    x = residuals.leverage
    residuals.draw(
        ax, x, y, residuals.cooks_distance, xlab="Leverage", xlim=_from_zero(x), **shared
    )
    for rule in (ax.axhline, ax.axvline):
        rule(0, **line_style(_GUIDE))
    if np.size(options.get("cook_levels", _CONTOURS)) and residuals.fit.rank:
        style = {"col": options.get("cook_col", 8), "lty": options.get("cook_lty", 2)}
        _draw_contours(ax, residuals, sizes_of("cook_levels", options, _CONTOURS), style)
    return "Residuals vs Leverage"


def _draw_contours(ax: Axes, residuals: Residuals, levels: Floats, style: dict[str, Any]) -> None:
    """Cook's distance is r² h / (p (1 − h)), for a standardised residual r and a leverage h."""
    right = ax.get_xlim()[1]
    h = np.linspace(min(residuals.hat.min(), residuals.hat.max() / 100), min(right, 1.0), 101)
    colour = tuple(colours_of("cook_col", style["col"])[0])
    for level in levels:
        with np.errstate(divide="ignore"):
            bound = np.sqrt(level * residuals.fit.rank * (1 - h) / h)
        for y in (bound, -bound):
            draw_line(ax, h, y, style)
            if min(ax.get_ylim()) < y[-1] < max(ax.get_ylim()):
                draw_label(
                    ax, f"{level:g}", (right, y[-1]), "right", color=colour, annotation_clip=False
                )
    size = 0.9 * FONT * magnification()
    legend = {"frameon": False, "borderpad": 0, "labelcolor": [colour], "fontsize": size}
    ax.legend([ax.lines[-1]], ["Cook's distance"], loc="lower left", **legend)


def _residuals_against_levels(
    ax: Axes, residuals: Residuals, factors: list[Categorical], shared: dict[str, Any]
) -> str:
    """Plot against the combinations of factor levels, grouped by the level of the first factor."""
    x, y, first = np.zeros(len(residuals.rows)), residuals.standardised(), factors[0]
    for factor in factors:
        x = x * len(factor.levels) + factor.codes(residuals.frame)[residuals.rows]
    width = float(math.prod(len(factor.levels) for factor in factors[1:]))
    edges = width * np.arange(len(first.levels) + 1) - 0.5
    residuals.draw(ax, x, y, y, xlab="Factor Level Combinations", xlim=edges[[0, -1]], **shared)
    name_ticks(ax, edges[:-1] + width / 2, first.levels, residuals.options)
    corner = {"xycoords": "axes fraction", "va": "top"}
    draw_label(ax, f"{first.label} :", (0.04, -0.025), "left", 1.0, **corner)
    for edge in edges:
        ax.axvline(edge, **line_style(_GUIDE | {"lty": "F4"}))
    ax.axhline(0, **line_style(_GUIDE))
    return "Constant Leverage:\n Residuals vs Factor Levels"


def _cooks_against_leverage(ax: Axes, residuals: Residuals) -> str:
    """Points of one absolute standardised residual lie on a ray from the origin."""
    hat, y = residuals.leverage, residuals.cooks_distance
    x, limits = hat / (1 - hat), _from_zero(y, 1.025)
    name = r"Leverage  $\mathrm{h_{ii}}$"
    residuals.draw(ax, x, y, y, xlab=name, ylab="Cook's distance", xlim=_from_zero(x), ylim=limits)
    ax.xaxis.label.set_parse_math("xlab" not in residuals.options)
    marks = pretty(*finite_range(hat))
    marks = marks[marks < 1]
    name_ticks(
        ax, marks / (1 - marks), [f"{mark:g}" for mark in marks], {"las": 0, **residuals.options}
    )
    right, top = ax.get_xlim()[1], 0.94 * ax.get_ylim()[1]
    for size in pretty(*finite_range(np.abs(residuals.standardised()))):
        slope = size**2 / residuals.fit.rank
        end = (right, slope * right) if slope * right < top else (top / slope, top)
        draw_line(ax, (0, end[0]), (0, end[1]), {"lty": "dashed"})
        side = "right" if end[0] == right else "top"
        draw_label(ax, f"{size:g}", end, side, annotation_clip=False)
    return r"Cook's dist vs Leverage* $\mathrm{h_{ii}/(1 - h_{ii})}$"


_PANELS = (
    _residuals_against_fitted,
    _quantiles,
    _scale_against_location,
    _cooks_distances,
    _residuals_against_leverage,
    _cooks_against_leverage,
)


def _half_normal(probabilities: Floats) -> Floats:
    return np.asarray(ndtri((1 + probabilities) / 2))


def _from_zero(values: Floats, stretch: float = 1.0) -> Floats:
    return np.array([0.0, stretch * finite_range(values)[1]])


def _short_call(fit: LeastSquaresFit) -> str:
    call = f"{fit.function}({fit.formula.text})"
    return call if len(call) <= _LONGEST_CALL else f"{call[:_LONGEST_CALL]} ..."
