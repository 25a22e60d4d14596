"""`confint`: Wald intervals, and the layout that a model's own intervals share."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, Protocol, TypeAlias, overload

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pylm.arguments import checked_level, positions_of
from pylm.distributions.student import qt
from pylm.errors import ArgumentError
from pylm.fits.dispatch import dispatch, refuse
from pylm.fits.fit import Fit
from pylm.fits.parametric import ParametricFit
from pylm.floats import Floats
from pylm.inference.uncertainty.covariance import CovarianceChoice, chosen_covariance
from pylm.printing.labels import matrix_frame, named_vector
from pylm.printing.numbers import number_text, r_round

Parm: TypeAlias = ArrayLike | None


class _WithOwnIntervals(Protocol):
    def own_confint(self, parm: Parm, level: float) -> object: ...


@overload
def confint(
    fit: Fit | pd.DataFrame, *, level: float = ..., vcov: CovarianceChoice = ...
) -> pd.DataFrame: ...
@overload
def confint(fit: _WithOwnIntervals, parm: Parm, level: float = ..., **options: Any) -> Any: ...
@overload
def confint(
    fit: Fit, parm: Parm, level: float = ..., *, vcov: CovarianceChoice = ..., **options: Any
) -> pd.DataFrame: ...
def confint(
    fit: object,
    parm: Parm = None,
    level: float = 0.95,
    *,
    vcov: CovarianceChoice = None,
    **options: Any,
) -> Any:
    """Confidence intervals for the coefficients of a fit.

    Those of `glm` and `nls` come from the profile likelihood. `theil_sen` has Sen's interval for
    its slope, and none for its intercept. The others are Wald intervals: the estimate, plus and
    minus a t or normal quantile times the standard error. With `vcov`, all are Wald intervals.

    Parameters
    ----------
    fit : fitted model or CoefficientTests
        Any fit that has coefficients, or the result of `coeftest`, `emmeans` or `glht`.
    parm : str, int or a list of them, optional
        The coefficients, by name or by number from 1. By default, all of them.
    level : float, default 0.95
        The confidence level.
    vcov : str, Formula, callable or array_like, optional
        The covariance of the coefficients: a type of `vcovHC` such as "HC1", a formula of clusters
        such as "~firm", a function of the fit such as `NeweyWest`, or a matrix.
    **options
        Arguments for the function `vcov`, or the options of a result's own intervals.

    Returns
    -------
    pandas.DataFrame or pandas.Series
        A row for each coefficient, with a column for each end. An end that a profile does not reach
        is NaN. As in R, a single profile interval is a Series.

    References
    ----------
    Venables, W. N. and Ripley, B. D. (2002). Modern Applied Statistics with S, 4th edition.
        Springer.

    Examples
    --------
    >>> rprint(confint(lm("mpg ~ wt", data=mtcars)))
                    2.5 %    97.5 %
    (Intercept) 33.450500 41.119753
    wt          -6.486308 -4.202635
    """
    if vcov is not None:
        if not isinstance(fit, ParametricFit):
            raise ArgumentError("confint() takes 'vcov' only with a fit that has coefficients")
        covariance = chosen_covariance(fit, vcov, **options)
        return _wald(fit, parm, checked_level(level), covariance.standard_errors, covariance.df)
    general = _model_based if isinstance(fit, ParametricFit) else None
    return dispatch("confint", general, fit, parm, checked_level(level), **options)


def confint_default(fit: Fit, parm: Parm = None, level: float = 0.95) -> pd.DataFrame:
    """Wald intervals from the normal distribution, for any fit: R's ``confint.default``.

    Parameters
    ----------
    fit : fitted model
        Any fit that has standard errors.
    parm, level
        The coefficients and the confidence level, as for `confint`.

    Returns
    -------
    pandas.DataFrame
        A row for each coefficient, with a column for each end.

    Examples
    --------
    >>> rprint(confint_default(glm("am ~ wt", family=binomial, data=mtcars), "wt"), digits=4)
        2.5 % 97.5 %
    wt -6.839 -1.209
    """
    if not isinstance(fit, ParametricFit):
        refuse("confint_default", fit)
    standard_errors = chosen_covariance(fit, None).standard_errors
    return _wald(fit, parm, checked_level(level), standard_errors, math.inf)


def tails(level: float) -> Floats:
    """The probabilities below the two ends of an interval."""
    return np.array([(1 - level) / 2, 1 - (1 - level) / 2])


@lru_cache
def percent_labels(level: float) -> tuple[str, ...]:
    """Labels such as "2.5 %" and "97.5 %", with enough decimals for three significant digits."""
    percents = 100 * tails(level)
    decimals = max(
        len(np.format_float_positional(percent, 3, fractional=False).partition(".")[2].rstrip("0"))
        for percent in percents
    )
    return tuple(f"{percent:.{decimals}f} %" for percent in percents)


def interval_table(
    names: Sequence[str], parm: Parm, level: float, bounds: Callable[[int], ArrayLike]
) -> pd.DataFrame:
    """The table of `confint`; `bounds` gives the two ends for the coefficient at a position."""
    chosen = positions_of("parm", parm, names)
    table = np.array([bounds(position) for position in chosen], dtype=float).reshape(-1, 2)
    return matrix_frame(table, [names[position] for position in chosen], percent_labels(level))


def as_profiled(table: pd.DataFrame, level: float, unit: str) -> pd.DataFrame | pd.Series[float]:
    """R's form for profiled intervals: percents to one decimal, and a single row as a vector."""
    labels = [f"{number_text(percent)}{unit}" for percent in r_round(100 * tails(level), 1)]
    if len(table) == 1:
        return named_vector(table.to_numpy(copy=True)[0], labels)
    return matrix_frame(table.to_numpy(copy=True), table.index, labels)


def wald_intervals(table: pd.DataFrame, df: float, parm: Parm, level: float) -> pd.DataFrame:
    """The intervals for a table whose first columns are the estimates and standard errors."""
    return t_intervals(table.index.tolist(), table.to_numpy().T, df, parm, level)


def _model_based(fit: ParametricFit, parm: Parm, level: float) -> pd.DataFrame:
    return _wald(fit, parm, level, fit.standard_errors, fit.test_df)


def _wald(
    fit: ParametricFit, parm: Parm, level: float, standard_errors: Floats, df: float
) -> pd.DataFrame:
    names, columns = fit.coefficient_names, np.array([fit.estimates, standard_errors])
    if not fit.shows_aliased:
        names, columns = fit.kept_names, columns[:, ~np.isnan(fit.estimates)]
    return t_intervals(names, columns, df, parm, level)


def t_intervals(
    names: Sequence[str], columns: Floats, df: float, parm: Parm, level: float
) -> pd.DataFrame:
    quantiles = qt(tails(level), df) if df else np.full(2, np.nan)
    ends = columns[0, :, None] + columns[1, :, None] * quantiles
    return interval_table(names, parm, level, ends.__getitem__)
