"""`abline`, `lines` and `points`, which add to the current picture and leave its limits alone."""

from __future__ import annotations

from typing import Any, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pylm.errors import ArgumentError, warn
from pylm.fits.dispatch import dispatch, has_own, refuse
from pylm.fits.fit import Fit
from pylm.fits.linear import LinearFit
from pylm.plots.base.marks import draw, draw_line, draw_straight, line_style
from pylm.plots.base.options import MARK, Options, checked_options, numbers_of
from pylm.plots.base.pages import Axes, current_panel
from pylm.plots.base.panels import coordinates, positions
from pylm.plots.data.sources import FORMULA_OPTIONS, read_points
from pylm.printing.report import Report

_CURVE_POINTS = 101


def abline(
    a: Fit | ArrayLike | None = None,
    b: float | pd.Series[float] | None = None,
    h: object = None,
    v: object = None,
    reg: Fit | None = None,
    coef: ArrayLike | None = None,
    untf: bool = False,
    **options: Any,
) -> Axes:
    """Add straight lines to the current picture.

    Parameters
    ----------
    a : float, pair of floats or fitted model, optional
        The intercept, the intercept and the slope, or a fit whose first two coefficients they are.
    b : float, optional
        The slope.
    h, v : float or array_like, optional
        The y values of horizontal lines, and the x values of vertical ones.
    reg : fitted model, optional
        A fit, in place of `a`. Several responses or quantiles give a line for each.
    coef : pair of floats, optional
        The intercept and the slope, in place of `a` and `b`.
    untf : bool, default False
        On a log axis, whether the line is straight in the original units, and so is drawn as a
        curve. By default it is straight in the logarithms to base 10.
    **options
        The lines' `col`, `lty` and `lwd`, as for `plot`. `ax` gives matplotlib axes to draw on.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> ax = plot("dist ~ speed", data=cars)
    >>> ax = abline(lm("dist ~ speed", data=cars), col="red")
    >>> ax = abline(h=c(40, 80), lty=2)
    >>> len(ax.lines)
    3
    """
    style = checked_options("abline", options, *MARK)
    given = [each for each in (a, reg, coef) if each is not None]
    is_empty = not given and h is None and v is None
    if is_empty or len(given) > 1 or (b is not None and a is None):
        raise ArgumentError("abline() needs one fit, or 'a' and 'b', or 'coef', or 'h' or 'v'")
    if given and isinstance(given[0], Fit):
        given = list(given[0].members)
    coefficients = [_intercept_and_slope(each, b) for each in given]
    with current_panel("abline", style.get("ax")) as ax:
        for intercept, slope in coefficients:
            if untf:
                spaced = np.geomspace if ax.get_xscale() == "log" else np.linspace
                x = spaced(*ax.get_xlim(), _CURVE_POINTS)
                draw_line(ax, x, intercept + slope * x, style)
            else:
                draw_straight(ax, intercept, slope, style)
        for name, places, axis, add_line in (
            ("h", h, ax.yaxis, ax.axhline),
            ("v", v, ax.xaxis, ax.axvline),
        ):
            if places is None:
                continue
            for number, position in enumerate(positions(axis, name, places)):
                add_line(position, **line_style(style, number))
    return ax


def lines(
    x: object,
    y: object = None,
    type: str = "l",
    *,
    data: object = None,
    subset: object = None,
    **options: Any,
) -> Axes:
    """Add a line through points to the current picture. It breaks at a missing value.

    Parameters
    ----------
    x : array_like, DataFrame or formula
        The x coordinates, a frame whose first two columns are x and y, or a formula such as "y ~
        x". An array without `y` is drawn against 1, 2, ...
    y : array_like or DataFrame, optional
        The y coordinates, or the `data` after a formula.
    type : str, default "l"
        What to draw, as for `plot`.
    data : DataFrame, optional
        The data for a formula.
    subset : str or array_like, optional
        With a formula, the rows to draw, as for `lm`.
    **options
        The graphical arguments `col`, `lty`, `lwd`, `pch`, `bg` and `cex`, and a formula's `scope`,
        as for `plot`. `ax` gives matplotlib axes to draw on.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> ax = plot("dist ~ speed", data=cars)
    >>> ax = lines(cars["speed"], fitted(lm("dist ~ poly(speed, 2)", data=cars)), col=4, lwd=2)
    """
    return _add("lines", x, y, {"type": type, "data": data, "subset": subset, **options})


def points(
    x: object,
    y: object = None,
    type: str = "p",
    *,
    data: object = None,
    subset: object = None,
    **options: Any,
) -> Axes:
    """Add points to the current picture.

    Parameters
    ----------
    x : array_like, DataFrame or formula
        The x coordinates, a frame whose first two columns are x and y, or a formula such as "y ~
        x". An array without `y` is drawn against 1, 2, ...
    y : array_like or DataFrame, optional
        The y coordinates, or the `data` after a formula.
    type : str, default "p"
        What to draw, as for `plot`.
    data : DataFrame, optional
        The data for a formula.
    subset : str or array_like, optional
        With a formula, the rows to draw, as for `lm`.
    **options
        The graphical arguments `col`, `lty`, `lwd`, `pch`, `bg` and `cex`, and a formula's `scope`,
        as for `plot`. `ax` gives matplotlib axes to draw on.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> ax = plot("mpg ~ wt", data=mtcars)
    >>> ax = points("mpg ~ wt", data=mtcars, subset="am == 1", pch=19, col="red")
    """
    return _add("points", x, y, {"type": type, "data": data, "subset": subset, **options})


def _add(verb: str, x: object, y: object, options: Options) -> Axes:
    if has_own(verb, x):
        given = {name: value for name, value in options.items() if value is not None}
        return cast(Axes, dispatch(verb, None, x, **given))
    options = checked_options(verb, options, *MARK, *FORMULA_OPTIONS, "type")
    x_values, y_values, options = read_points(verb, x, y, options)
    with current_panel(verb, options.get("ax")) as ax:
        draw(ax, coordinates(ax.xaxis, x_values), coordinates(ax.yaxis, y_values), options)
    return ax


def _intercept_and_slope(a: object, b: object) -> tuple[float, float]:
    note = ""
    if isinstance(a, Report):
        if not isinstance(a, LinearFit):
            refuse("abline", a)
        if b is not None:
            raise ArgumentError("abline() takes a fit or 'a' and 'b', not both")
        numbers = a.estimates if a.terms.intercept else np.append(0.0, a.estimates)
        note = "" if a.terms.intercept else ", counting an intercept of zero"
        if len(numbers) == 1:
            numbers = np.append(numbers, 0.0)
    else:
        numbers = numbers_of("a", a)
        if b is not None:
            numbers = np.array([numbers[0], numbers_of("b", b)[0]])
    if len(numbers) < 2 or not np.isfinite(numbers[:2]).all():
        raise ArgumentError("abline() needs a finite intercept 'a' and slope 'b'")
    if len(numbers) > 2:
        warn(f"only using the first two of {len(numbers)} regression coefficients{note}")
    return numbers[0], numbers[1]
