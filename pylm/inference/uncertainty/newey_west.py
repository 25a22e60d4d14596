"""`NeweyWest`: a sandwich covariance that allows for autocorrelation."""

from __future__ import annotations

import math

import numpy as np
import pandas as pd
from scipy.linalg import lstsq

from pylm.arguments import checked_number, checked_whole
from pylm.errors import DataError, warn
from pylm.fits.fit import Fit
from pylm.fits.parametric import ParametricFit
from pylm.floats import Floats
from pylm.inference.side_variables import time_order
from pylm.inference.uncertainty.sandwich import labelled, scores_of, small_sample_factor
from pylm.linalg.panels import design_matrix
from pylm.linalg.products import gram, matmul
from pylm.linalg.scores import Scores

# Newey and West's (1994) constant for the bandwidth of Bartlett's kernel.
_BARTLETT = 1.1447


def NeweyWest(
    fit: Fit,
    lag: float | None = None,
    order_by: object = None,
    prewhite: bool | int = True,
    adjust: bool = False,
    *,
    data: object = None,
    verbose: bool = False,
) -> pd.DataFrame:
    """A covariance of the coefficients that allows for autocorrelation and unequal variances.

    Parameters
    ----------
    fit : fitted model
        Any fit that `sandwich` takes.
    lag : float, optional
        The longest lag that has some weight. By default Newey and West's (1994) rule chooses it.
    order_by : str or array_like, optional
        The time of each row: an array, or a formula such as "~year". By default the rows are taken
        to be in order. Gaps in time, such as those that incomplete rows leave, are closed up.
    prewhite : bool or int, default True
        The order of a vector autoregression that filters the scores first. For the estimator of
        1987, which most other software gives, use False and give `lag`.
    adjust : bool, default False
        Whether to multiply by n / (n − p).
    data : DataFrame, optional
        Where to find the variable of an `order_by` formula. By default, in the fit's own data.
    verbose : bool, default False
        Whether to print the lag.

    Returns
    -------
    pandas.DataFrame
        A row and a column for each coefficient that is not aliased. Any `vcov=` takes it.

    References
    ----------
    Newey, W. K. and West, K. D. (1987). A simple, positive semi-definite, heteroskedasticity and
        autocorrelation consistent covariance matrix. Econometrica 55, 703-708.
    Newey, W. K. and West, K. D. (1994). Automatic lag selection in covariance matrix estimation.
        Review of Economic Studies 61, 631-653.
    Andrews, D. W. K. and Monahan, J. C. (1992). An improved heteroskedasticity and autocorrelation
        consistent covariance matrix estimator. Econometrica 60, 953-966.

    Examples
    --------
    >>> rprint(NeweyWest(lm("Temp ~ Wind", data=airquality)), digits=4)
                (Intercept)     Wind
    (Intercept)       8.768 -0.71704
    Wind             -0.717  0.07522
    """
    model, scores = scores_of(fit, "NeweyWest")
    order = checked_whole("prewhite", prewhite)
    series = scores.sums(scores.root)
    if order_by is not None or scores.weights is not None:
        rows = time_order(fit, order_by, data)
        series = series[:, rows if scores.weights is None else rows[scores.weights[rows] > 0]]
    series, recolouring = _prewhitened(series, order)
    if lag is None:
        summed = matmul(_slopes_combination(model, scores), series)
        lag = _automatic_lag(summed, scores.observations, order > 0)
    if checked_number("lag", lag) + 2 > series.shape[1]:
        warn("more weights than observations, only first n used")
    if verbose:
        print(f"\nLag truncation parameter chosen: {lag:g} ")
    meat = recolouring @ _bartlett_meat(series, lag + 1) @ recolouring.T
    factor = small_sample_factor(scores) if adjust else 1.0
    label = f"Newey-West, lag {lag:g}" + ", prewhitened" * (order > 0)
    return labelled(model, factor * scores.between_bread(meat), label)


def _prewhitened(series: Floats, order: int) -> tuple[Floats, Floats]:
    """The residuals of a vector autoregression, and the matrix that undoes it in the long run."""
    width, size = series.shape
    if not order or not width:
        return series, np.eye(width)
    if size - order <= order * width:
        raise DataError(f"{size} rows are too few to prewhiten {width} scores; use prewhite=False")
    past = np.vstack([series[:, order - k : size - k] for k in range(1, order + 1)])
    present = series[:, order:]
    slopes = lstsq(past.T, present.T, 1e-11, lapack_driver="gelsy")[0].T
    total = slopes.reshape(width, order, width).sum(axis=1)
    return present - matmul(slopes, past), np.linalg.inv(np.eye(width) - total)


def _slopes_combination(fit: ParametricFit, scores: Scores) -> Floats:
    """The combination of the rotated scores that is the sum of all but the intercept's scores."""
    is_slope = np.array([not name.endswith("(Intercept)") for name in fit.coefficient_names])
    if is_slope.all() and scores.weights is None and len(scores.multipliers) == 1:
        is_slope = (design_matrix(scores.layout, scores.block) != 1).any(axis=0)
    kept = scores.root.any(axis=1)
    chosen = is_slope[kept] if is_slope[kept].any() else np.ones(kept.sum())
    return np.linalg.solve(scores.root[kept], chosen.astype(float))


def _automatic_lag(series: Floats, count: int, is_prewhitened: bool) -> int:
    """Newey and West's (1994) lag, from the first few autocovariances of one series."""
    longest = min(int((3 if is_prewhitened else 4) * (count / 100) ** (2 / 9)), len(series) - 1)
    series = series / (np.abs(series).max() or 1.0)
    products = np.array([series[j:] @ series[: len(series) - j] for j in range(longest + 1)])
    total, moment = 2 * products.sum() - products[0], 2 * np.arange(longest + 1) @ products
    return int(_BARTLETT * ((moment / total) ** 2 * count) ** (1 / 3)) if total else 0


def _bartlett_meat(series: Floats, bandwidth: float) -> Floats:
    """The sum of the products of the scores j rows apart, with the weights 1 − j / bandwidth.

    Two rows share bandwidth − j windows of that length, so this is the cross-products of the
    moving sums, over the bandwidth. It is linear between whole lengths, and past the series' own.
    """
    width, size = series.shape

    def of_windows(length: int) -> Floats:
        running = np.zeros((width, size + 2 * length))
        running[:, length : length + size] = series
        np.cumsum(running, axis=1, out=running)
        sums = running[:, length:] - running[:, :-length]
        return gram(sums)

    meat = of_windows(length := min(math.floor(bandwidth), size))
    if bandwidth > length:
        meat += (bandwidth - length) * (of_windows(length + 1) - meat)
    return meat / bandwidth
