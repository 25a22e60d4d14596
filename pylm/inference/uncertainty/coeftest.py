"""`coeftest`: the coefficient table under any covariance matrix, as in lmtest."""

from __future__ import annotations

import math
from functools import partial
from typing import Any, cast

import numpy as np
import pandas as pd

from pylm.arguments import checked_level, checked_positive, one_number
from pylm.fits.dispatch import dispatch, refuse
from pylm.fits.fit import Fit
from pylm.fits.parametric import ParametricFit, wald_table
from pylm.floats import Floats
from pylm.inference.comparison.coefficient_terms import listed_places
from pylm.inference.tables.tidy import TidyOptions, tidy_estimates
from pylm.inference.uncertainty.confint import Parm, t_intervals, wald_intervals
from pylm.inference.uncertainty.covariance import (
    CovarianceChoice,
    chosen_covariance,
    covered_places,
)
from pylm.printing.coefficients import format_coefficients, standard_errors_line
from pylm.printing.frame_report import FrameReport
from pylm.syntax.formulas import Formula


class CoefficientTests(FrameReport):
    """The result of `coeftest`."""

    _metadata = ["df", "covariance_label", "shows_label"]  # noqa: RUF012 (pandas declares it so)
    df: float
    covariance_label: str
    #: R has no line for the label, so it prints only after a call that R would not take.
    shows_label: bool

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        estimated = self.iloc[:, :1].notna().to_numpy()
        table = format_coefficients(self, digits, signif_stars, undefined=estimated)
        note = standard_errors_line(self.covariance_label if self.shows_label else "")
        return f"\n{'z' if self.df == math.inf else 't'} test of coefficients:\n{note}\n{table}\n"

    def own_confint(self, parm: Parm, level: float) -> pd.DataFrame:
        return wald_intervals(self, self.df, parm, level)

    def own_tidy(self, common: TidyOptions) -> pd.DataFrame:
        return tidy_estimates(self, partial(self.own_confint, None), common)


def coeftest(
    fit: Fit,
    vcov: CovarianceChoice = None,
    df: float | None = None,
    **options: Any,
) -> CoefficientTests:
    """Test each coefficient against zero, with any covariance matrix.

    Parameters
    ----------
    fit : fitted model
        Any fit that has standard errors, or the result of `bgtest`.
    vcov : str, Formula, callable or array_like, optional
        The covariance of the coefficients: a type of `vcovHC` such as "HC1", a formula of clusters
        such as "~firm", a function of the fit such as `NeweyWest`, or a matrix. By default it is
        the fit's own.
    df : float, optional
        The degrees of freedom of t tests; 0 or infinity gives z tests. By default `glm` and `rlm`
        have z tests, and the others have t tests on the residual degrees of freedom.
    **options
        Arguments for the function `vcov`, such as ``type="HC1"`` or ``cluster="~firm"``.

    Returns
    -------
    CoefficientTests
        A DataFrame of the estimates, standard errors, statistics and p-values, with the fields `df`
        and `covariance_label`. `confint` of it gives the matching intervals.

    Examples
    --------
    >>> coeftest(lm("dist ~ speed", data=cars), vcovHC, type="HC1")
    <BLANKLINE>
    t test of coefficients:
    <BLANKLINE>
                Estimate Std. Error t value  Pr(>|t|)
    (Intercept) -17.5791     5.6562 -3.1080  0.003163 **
    speed         3.9324     0.4069  9.6643 7.654e-13 ***
    ---
    Signif. codes:  0 ‘***’ 0.001 ‘**’ 0.01 ‘*’ 0.05 ‘.’ 0.1 ‘ ’ 1
    <BLANKLINE>
    """
    if not isinstance(fit, ParametricFit):
        given = {name: value for name, value in (("vcov", vcov), ("df", df)) if value is not None}
        return cast(CoefficientTests, dispatch("coeftest", None, fit, **given, **options))
    names, columns, df, label = _estimates_and_errors(fit, vcov, df, options)
    tests = CoefficientTests(wald_table(names, columns[0], columns[1], df))
    tests.df, tests.covariance_label, tests.shows_label = df, label, isinstance(vcov, str | Formula)
    return tests


def coefci(
    fit: Fit,
    parm: Parm = None,
    level: float = 0.95,
    vcov: CovarianceChoice = None,
    df: float | None = None,
    **options: Any,
) -> pd.DataFrame:
    """The Wald intervals that match the tests of `coeftest`, as in R's lmtest.

    Parameters
    ----------
    fit : fitted model
        Any fit that has standard errors.
    parm : str, int or a list of them, optional
        The coefficients, by name or by number from 1. By default, all of them.
    level : float, default 0.95
        The confidence level.
    vcov, df, **options
        The covariance, the degrees of freedom and the arguments of a function, as for `coeftest`.

    Returns
    -------
    pandas.DataFrame
        A row for each coefficient, with a column for each end.

    Examples
    --------
    >>> rprint(coefci(lm("dist ~ speed", data=cars), vcov=vcovHC), digits=4)
                  2.5 % 97.5 %
    (Intercept) -29.506 -5.652
    speed         3.073  4.792
    """
    if not isinstance(fit, ParametricFit):
        refuse("coefci", fit)
    names, columns, df, _ = _estimates_and_errors(fit, vcov, df, options)
    return t_intervals(names, columns, df, parm, checked_level(level))


def _estimates_and_errors(
    fit: ParametricFit, vcov: CovarianceChoice, df: float | None, options: dict[str, Any]
) -> tuple[list[str], Floats, float, str]:
    """The names, a row each of estimates and errors, their df and the covariance's label."""
    is_estimated, usual_df = ~np.isnan(fit.estimates), fit.coeftest_df
    if vcov is None:
        covariance = chosen_covariance(fit, None, **options)
        shown = np.flatnonzero(is_estimated | fit.shows_aliased)
    elif isinstance(vcov, str | Formula):
        # A model that reads the type or the clusters itself also sets the degrees of freedom.
        own = None if options else fit.covariance_of_kind(vcov)
        covariance = own or chosen_covariance(fit, vcov, **options)
        shown, usual_df = np.flatnonzero(is_estimated), own.df if own else usual_df
    else:
        # As in R, the table has the coefficients that the matrix has.
        if callable(vcov):
            vcov, options = vcov(fit, **options), {}
        shown = np.sort(covered_places(vcov, fit))
        covariance = chosen_covariance(fit, vcov, **options)
    df = checked_positive("df", (usual_df if df is None else one_number("df", df)) or math.inf)
    shown = shown[np.isin(shown, listed_places(fit, with_aliased=True))]
    names, columns = fit.coefficient_names, np.array([fit.estimates, covariance.standard_errors])
    return [names[k] for k in shown.tolist()], columns[:, shown], df, covariance.label
