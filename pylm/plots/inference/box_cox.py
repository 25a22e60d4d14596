"""MASS's `boxcox`, which finds the profile likelihood of a power and draws it."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pylm.distributions.chi_squared import qchisq
from pylm.errors import ArgumentError
from pylm.fits.fit import Fit
from pylm.floats import as_floats
from pylm.inference.diagnostics.box_cox import (
    SMOOTH_POINTS,
    PowerProfile,
    power_profile,
    regression_to_transform,
)
from pylm.plots.base.marks import draw, draw_label, draw_segments, draw_straight
from pylm.plots.base.options import PLOT, checked_options
from pylm.plots.base.pages import Axes, new_panels
from pylm.plots.base.panels import set_up
from pylm.syntax.formulas import Formula

_GUIDE = {"lty": "dotted"}


def boxcox(
    object: Fit | str | Formula,
    lambda_: ArrayLike | None = None,
    plotit: bool = True,
    interp: bool | None = None,
    *,
    xlab: str = "λ",
    ylab: str = "log-Likelihood",
    data: Any = None,
    subset: Any = None,
    weights: Any = None,
) -> PowerProfile:
    """The profile log-likelihood of the power λ to which a linear model's response is raised.

    Parameters
    ----------
    object : fitted model, str or Formula
        A fit from `lm` or `aov`, or a formula. The response must be positive.
    lambda_ : array_like, optional
        The powers, of which 0 is the logarithm. By default, -2 to 2 in steps of 0.1.
    plotit : bool, default True
        Whether to draw the profile, with lines at its maximum and at the 95% confidence limits.
    interp : bool, optional
        Whether the result is a spline through the profile, at 100 points. By default it is, if
        fewer than 100 powers are drawn.
    xlab, ylab : str
        The labels of the axes.
    data, subset, weights : optional
        For a formula, as for `lm`.

    Returns
    -------
    PowerProfile
        `x` has the powers, and `y` the log-likelihoods less a constant.

    References
    ----------
    Box, G. E. P. and Cox, D. R. (1964). An analysis of transformations. Journal of the Royal
        Statistical Society B 26, 211-252.

    Examples
    --------
    >>> profile = boxcox(lm("dist ~ speed", data=cars), plotit=False)
    >>> rprint(profile.x[profile.y.argmax()])
    [1] 0.4
    """
    powers = np.arange(-20, 21) / 10 if lambda_ is None else as_floats("lambda_", lambda_)
    if not (len(powers) and np.isfinite(powers).all()):
        raise ArgumentError("'lambda_' must be one or more finite numbers")
    if interp is None:
        interp = plotit and 1 < len(powers) < SMOOTH_POINTS
    profile = power_profile(
        regression_to_transform("boxcox", object, data, subset, weights), powers
    )
    if interp:
        profile = profile.interpolated()
    if plotit:
        plot_profile(profile, xlab=xlab, ylab=ylab)
    return profile


def plot_profile(profile: PowerProfile, **given: Any) -> Axes:
    """Draw the profile, with lines at its maximum and at the 95% confidence limits."""
    defaults = {"type": "l", "xlab": "λ", "ylab": "log-Likelihood"}
    options = defaults | checked_options("plot", given, *PLOT, "type")
    order = np.argsort(profile.x)
    x, y = profile.x[order], profile.y[order]
    limit = y.max() - float(qchisq(0.95, 1)) / 2
    before = np.flatnonzero(np.diff(y > limit))
    crossings = x[before] + (limit - y[before]) * np.diff(x)[before] / np.diff(y)[before]
    tops = np.array([(x[y.argmax()], y.max()), *((each, limit) for each in crossings)])
    with new_panels(1, options.get("ax")) as (ax,):
        draw(ax, *set_up(ax, x, y, options), options)
        (left, _), (bottom, _) = ax.get_xlim(), ax.get_ylim()
        draw_straight(ax, limit, 0, _GUIDE)
        draw_segments(ax, np.column_stack([tops[:, 0], np.full(len(tops), bottom)]), tops, _GUIDE)
        draw_label(ax, "95%", (left, limit), "right", 1.0, va="bottom")
    return ax
