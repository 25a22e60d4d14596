"""Quantile plots: of a sample against the normal distribution, or against another sample.

References
----------
Blom, G. (1958). Statistical Estimates and Transformed Beta Variables. Wiley.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtri

from pylm.arguments import checked_number, one_number
from pylm.errors import ArgumentError, DataError
from pylm.floats import Floats, as_floats
from pylm.htests.data_names import written
from pylm.plots.base.marks import draw, draw_straight
from pylm.plots.base.options import MARK, PLOT, Options, checked_options, numbers_of
from pylm.plots.base.pages import Axes, current_panel, new_panels
from pylm.plots.base.panels import set_up
from pylm.rlang.public.statistics import quantile

Quantiles = Callable[[Floats], Any]


def qqnorm(y: ArrayLike, *, datax: bool = False, plot_it: bool = True, **options: Any) -> Any:
    """Plot a sample against the quantiles of the normal distribution.

    Parameters
    ----------
    y : array_like
        The sample. Missing values are not drawn.
    datax : bool, default False
        Whether the sample goes on the x axis. As in R, `ylab` and `ylim` then move with it.
    plot_it : bool, default True
        Whether to draw the plot. If False, the points are returned.
    **options
        R's graphical arguments, such as `main`, `col` and `pch`, as for `plot`. `ax` gives
        matplotlib axes to draw on.

    Returns
    -------
    matplotlib.axes.Axes or pandas.DataFrame
        The axes, whose `x` and `y` are the points in the order of the sample. With
        ``plot_it=False``, those two columns alone.

    References
    ----------
    Wilk, M. B. and Gnanadesikan, R. (1968). Probability plotting methods for the analysis of
    data. Biometrika 55, 1-17.

    Examples
    --------
    >>> qqnorm(mtcars["mpg"]).get_title()
    'Normal Q-Q Plot'
    >>> rprint(qqnorm(c(3, 1, 2)).x)
    [1]  0.8694238 -0.8694238  0.0000000
    """
    sample = _sample(y)
    theoretical = theoretical_quantiles(sample, ndtri)
    points = (sample, theoretical) if datax else (theoretical, sample)
    if not plot_it:
        return pd.DataFrame({"x": points[0], "y": points[1]})
    labels = {"xlab": "Theoretical Quantiles", "ylab": "Sample Quantiles"}
    style = {"main": "Normal Q-Q Plot", **labels} | checked_options(
        "qqnorm", options, *PLOT, "type"
    )
    if datax:
        # As in R, 'ylab' and 'ylim' go with the sample.
        swap = {"xlab": "ylab", "ylab": "xlab", "ylim": "xlim", "xlim": "ylim"}
        style = {swap.get(name, name): value for name, value in style.items()}
    return _drawn(*points, style)


def qqplot(x: ArrayLike, y: ArrayLike, plot_it: bool = True, **options: Any) -> Any:
    """Plot the quantiles of one sample against those of another.

    Parameters
    ----------
    x, y : array_like
        The samples, or theoretical quantiles. Missing values are dropped. The longer is
        interpolated to the length of the shorter.
    plot_it : bool, default True
        Whether to draw the plot. If False, the points are returned.
    **options
        R's graphical arguments, as for `plot`.

    Returns
    -------
    matplotlib.axes.Axes or pandas.DataFrame
        The axes, whose `x` and `y` are the points in ascending order. With ``plot_it=False``,
        those two columns alone.

    Examples
    --------
    >>> rprint(qqplot(c(3, 1, 2), c(10, 20, 40, 80), plot_it=False))
      x  y
    1 1 10
    2 2 30
    3 3 80
    """
    samples = [np.sort(each[~np.isnan(each)]) for each in (_sample(x, "x"), _sample(y))]
    count = min(map(len, samples))
    across, up = (
        np.interp(np.linspace(0, len(each) - 1, count), np.arange(len(each)), each)
        for each in samples
    )
    if not plot_it:
        return pd.DataFrame({"x": across, "y": up})
    labels = dict(zip(("xlab", "ylab"), written("qqplot", x=x, y=y), strict=True))
    style = labels | checked_options("qqplot", options, *PLOT, "type")
    return _drawn(across, up, style)


def qqline(
    y: ArrayLike,
    datax: bool = False,
    distribution: Callable[[Floats], Any] = ndtri,
    probs: ArrayLike = (0.25, 0.75),
    qtype: int = 7,
    **options: Any,
) -> Axes:
    """Add to a quantile plot the line through two quantiles, by default the quartiles.

    Parameters
    ----------
    y : array_like
        The sample. Missing values are ignored.
    datax : bool, default False
        Whether the sample is on the x axis.
    distribution : callable, optional
        The quantile function of the theoretical distribution. The default is the standard normal's.
    probs : array_like, default (0.25, 0.75)
        The two probabilities whose quantiles the line passes through.
    qtype : int, default 7
        The `type` of sample quantile, as for `quantile`.
    **options
        The line's `col`, `lty` and `lwd`. `ax` gives matplotlib axes to draw on.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> ax = qqnorm(mtcars["mpg"])
    >>> qqline(mtcars["mpg"], col=2) is ax
    True
    """
    style = checked_options("qqline", options, *MARK)
    probabilities = numbers_of("probs", probs)
    if len(probabilities) != 2 or not 0 < probabilities.min() < probabilities.max() < 1:
        raise ArgumentError("'probs' must be two different numbers between 0 and 1")
    intercept, slope = quantile_line(_sample(y), distribution, probabilities, qtype)
    with current_panel("qqline", style.get("ax")) as ax:
        if not datax:
            draw_straight(ax, intercept, slope, style)
        else:
            ends = np.array(ax.get_ylim())
            draw(ax, intercept + slope * ends, ends, style | {"type": "l"})
    return ax


def ppoints(n: ArrayLike, a: float | None = None) -> Floats:
    """The probabilities (i − a) / (n + 1 − 2a), for i from 1 to n, of a quantile plot.

    Parameters
    ----------
    n : int or array_like
        The number of points, or a sample of that length.
    a : float, optional
        The offset, from 0 to 1. By default it is 3/8 for up to ten points, and 1/2 for more.

    Returns
    -------
    numpy.ndarray
        The probabilities, in increasing order.

    Examples
    --------
    >>> rprint(ppoints(4, a=0.5))
    [1] 0.125 0.375 0.625 0.875
    """
    count = checked_number("n", one_number("n", n)) if np.size(n) == 1 else np.size(n)
    offset = (3 / 8 if count <= 10 else 1 / 2) if a is None else one_number("a", a)
    if not 0 <= offset <= 1:
        raise ArgumentError(f"'a' must be a number from 0 to 1, not {a!r}")
    with np.errstate(invalid="ignore"):
        return (np.arange(1, int(count) + 1) - offset) / (count + 1 - 2 * offset)


def theoretical_quantiles(sample: Floats, distribution: Quantiles) -> Floats:
    """The theoretical quantile for each value, at R's ``ppoints``. NaN stays NaN."""
    count = np.count_nonzero(~np.isnan(sample))
    quantiles = np.full(len(sample), np.nan)
    quantiles[np.argsort(sample, kind="stable")[:count]] = distribution(ppoints(count))
    return quantiles


def quantile_line(
    sample: Floats, distribution: Quantiles, probs: ArrayLike = (0.25, 0.75), qtype: int = 7
) -> tuple[float, float]:
    """The intercept and slope of the line through two quantiles."""
    if len(x := as_floats("distribution", distribution(np.asarray(probs)))) != 2:
        raise ArgumentError("'distribution' must give a quantile for each probability")
    y = quantile(sample, probs, na_rm=True, names=False, type=qtype)
    slope = (y[1] - y[0]) / (x[1] - x[0])
    return y[0] - slope * x[0], slope


def _drawn(x: Floats, y: Floats, style: Options) -> Axes:
    """Plot the points, and give axes that also hold them, as R's result does."""
    with new_panels(1, style.get("ax")) as (ax,):
        draw(ax, *set_up(ax, x, y, style), style)
    vars(ax).update(x=x.copy(), y=y.copy())
    return ax


def _sample(given: object, name: str = "y") -> Floats:
    sample = numbers_of(name, given)
    if np.isnan(sample).all():
        raise DataError(f"'{name}' has only missing values")
    return sample
