"""Tests that the errors have no serial correlation, as in R's lmtest."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pylm.arguments import checked_whole, one_number
from pylm.distributions.chi_squared import pchisq, pf
from pylm.errors import ArgumentError, DataError, LimitError, match_choice
from pylm.fits.estimates import Estimates
from pylm.fits.linear import LeastSquaresFit
from pylm.fits.parametric import wald_table
from pylm.htests.data_names import written_name
from pylm.htests.result import HypothesisTest
from pylm.inference.diagnostics.regression import Regression, regression_of
from pylm.inference.side_variables import time_order
from pylm.inference.uncertainty.coeftest import CoefficientTests
from pylm.linalg.blocks import Integers
from pylm.linalg.durbin_watson import MOST_EXACT_ROWS, exact_tails, normal_tails
from pylm.printing.labels import matrix_frame, named_vector
from pylm.syntax.formulas import Formula

_EXACT_BELOW = 100
_ALTERNATIVES = {"greater": "greater than 0", "two.sided": "not 0", "less": "less than 0"}


def dwtest(
    formula: LeastSquaresFit | str | Formula,
    order_by: object = None,
    alternative: str = "greater",
    *,
    exact: bool | None = None,
    data: object = None,
) -> HypothesisTest:
    """The Durbin-Watson test that the errors have no autocorrelation.

    Parameters
    ----------
    formula : fitted model, str or Formula
        A fit from `lm` or `aov`, or a formula to fit to `data`. For a `glm`, as in R's lmtest, the
        least-squares fit of its formula is tested. A weighted fit is refused.
    order_by : str or array_like, optional
        A formula such as "~ year", or an array, that puts the rows in time order. By default they
        are taken as they come.
    alternative : {"greater", "two.sided", "less"}, default "greater"
        How the autocorrelation differs from zero under the alternative hypothesis.
    exact : bool, optional
        Whether the p-value is exact, or comes from a normal approximation. By default it is exact
        for under 100 rows. True is allowed for up to 2,000.
    data : DataFrame, optional
        The data for the formulas. For a fit, the default is its own data.

    Returns
    -------
    HypothesisTest
        The fields are `statistic`, `p_value`, `alternative`, `method` and `data_name`.

    References
    ----------
    Durbin, J. and Watson, G. S. (1950). Testing for serial correlation in least squares regression.
        I. Biometrika 37, 409-428.

    Examples
    --------
    >>> fit = lm("dist ~ speed", data=cars)
    >>> dwtest(fit)
    <BLANKLINE>
        Durbin-Watson test
    <BLANKLINE>
    data:  fit
    DW = 1.6762, p-value = 0.09522
    alternative hypothesis: true autocorrelation is greater than 0
    <BLANKLINE>
    """
    side = match_choice("alternative", alternative, tuple(_ALTERNATIVES))
    fit = regression_of("dwtest", formula, data)
    if fit.row_weights is not None and (fit.row_weights != 1).any():
        raise ArgumentError("dwtest(): weighted regressions are not supported")
    frame, residuals = fit.frame, fit.scaled_residuals()
    if order_by is not None:
        order = time_order(fit, order_by, data)
        residuals = residuals[order]
        positions = order if frame.positions is None else frame.positions[order]
        frame = replace(frame, positions=positions)
    statistic = float(np.square(np.diff(residuals)).sum() / (residuals @ residuals))
    exact = frame.size < _EXACT_BELOW if exact is None else exact
    if exact and frame.size > MOST_EXACT_ROWS:
        raise LimitError(f"an exact p-value takes at most {MOST_EXACT_ROWS} rows; omit exact=True")
    tails = exact_tails if exact else normal_tails
    below, above = tails(fit.design.layout, fit.design.block(frame), fit.triangle, statistic)
    return HypothesisTest(
        "Durbin-Watson test",
        written_name(formula, "fit"),
        named_vector([statistic], ["DW"]),
        {"greater": below, "less": above, "two.sided": min(1.0, 2 * min(below, above))}[side],
        alternative=f"true autocorrelation is {_ALTERNATIVES[side]}",
    )


def bgtest(
    formula: LeastSquaresFit | str | Formula,
    order: int = 1,
    order_by: object = None,
    type: str = "Chisq",
    data: object = None,
    fill: float | None = 0,
) -> SerialCorrelationTest:
    """The Breusch-Godfrey test that the errors have no serial correlation, up to some order.

    Parameters
    ----------
    formula : fitted model, str or Formula
        A fit from `lm` or `aov`, or a formula to fit to `data`. For a `glm`, as in R's lmtest, the
        least-squares fit of its formula is tested. With weights, the residuals are weighted.
    order : int, default 1
        The greatest lag.
    order_by : str or array_like, optional
        A formula such as "~ year", or an array, that puts the rows in time order. By default they
        are taken as they come.
    type : {"Chisq", "F"}, default "Chisq"
        The form of the statistic.
    data : DataFrame, optional
        The data for the formulas. For a fit, the default is its own data.
    fill : float, default 0
        The value of the residuals before the first. NaN or None leaves out the rows that need them.

    Returns
    -------
    SerialCorrelationTest
        The fields are `statistic`, `parameter`, `p_value`, `method` and `data_name`, and the
        `coefficients` and `vcov` of the regression on the lagged residuals, which `coeftest` shows.

    References
    ----------
    Godfrey, L. G. (1978). Testing against general autoregressive and moving average error models
        when the regressors include lagged dependent variables. Econometrica 46, 1293-1301.

    Examples
    --------
    >>> fit = lm("dist ~ speed", data=cars)
    >>> bgtest(fit, order=2)
    <BLANKLINE>
        Breusch-Godfrey test for serial correlation of order up to 2
    <BLANKLINE>
    data:  fit
    LM test = 2.7846, df = 2, p-value = 0.2485
    <BLANKLINE>
    """
    kind, order = match_choice("type", type, ("Chisq", "F")), checked_whole("order", order, 1)
    start = math.nan if fill is None else one_number("fill", fill)
    fit = regression_of("bgtest", formula, data)
    if fit.df_residual <= order * (2 if math.isnan(start) else 1):
        raise DataError(f"{fit.nobs} rows are too few for {fit.rank} coefficients and {order} lags")
    fit.check_inexact()
    auxiliary = _on_lagged_residuals(fit, time_order(fit, order_by, data), order, start)
    triangle = auxiliary.triangle
    ratio = float(np.square(triangle.effects / triangle.residual_norms).sum())
    if kind == "Chisq":
        statistic = auxiliary.nobs * ratio / (1 + ratio)
        df, p = {"df": order}, pchisq(statistic, order, lower_tail=False)
    else:
        statistic = ratio * auxiliary.df_residual / order
        df = {"df1": order, "df2": auxiliary.df_residual}
        p = pf(statistic, order, auxiliary.df_residual, lower_tail=False)
    return SerialCorrelationTest(
        f"Breusch-Godfrey test for serial correlation of order up to {order}",
        written_name(formula, "fit"),
        named_vector([statistic], ["LM test"]),
        float(p),
        named_vector(np.array([*df.values()], float), list(df)),
        names=auxiliary.coefficient_names,
        estimates=Estimates(
            auxiliary.estimates,
            auxiliary.covariance_root() * auxiliary.residual_scale,
            is_root=True,
        ),
    )


def _on_lagged_residuals(fit: Regression, time: Integers, order: int, start: float) -> Regression:
    """Regress the residuals on the predictors and on their own lags. `time` sorts the rows."""
    weights = fit.row_weights
    if weights is not None:
        time = time[weights[time] > 0]
    series = np.append(np.full(order, np.nan_to_num(start)), fit.residual_values("pearson")[time])
    lags = np.zeros((order, fit.rows.size))
    for lag in range(1, order + 1):
        lags[lag - 1, time] = series[order - lag : -lag]
    if weights is not None:
        # The regression weights each row again.
        lags[:, time] /= np.sqrt(weights[time])
    if math.isnan(start):
        weights = np.ones(fit.rows.size) if weights is None else weights.copy()
        weights[time[:order]] = 0.0
    rows = replace(fit.rows, responses=[fit.raw_residuals], weights=weights, offset=None)
    return fit.with_columns({f"lag(resid)_{k}": lag for k, lag in enumerate(lags, 1)}, rows)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SerialCorrelationTest(HypothesisTest):
    """The result of `bgtest`, with the `estimates` of the regression on the lagged residuals."""

    field_names = "coefficients vcov"
    names: Sequence[str]
    estimates: Estimates

    @property
    def coefficients(self) -> pd.Series[float]:
        return named_vector(self.estimates.values.copy(), self.names)

    @property
    def vcov(self) -> pd.DataFrame:
        is_aliased = np.isnan(self.estimates.values)
        matrix = np.where(is_aliased | is_aliased[:, None], np.nan, self.estimates.covariance)
        return matrix_frame(matrix, self.names, self.names)

    def own_coeftest(self, df: float | None = None) -> CoefficientTests:
        """t tests after an F test, and z tests after a chi-squared test."""
        assert self.parameter is not None
        df = (self.parameter.get("df2") if df is None else df) or math.inf
        errors = np.sqrt(np.diagonal(self.vcov))
        tests = CoefficientTests(wald_table(self.names, self.estimates.values, errors, df))
        tests.df, tests.covariance_label, tests.shows_label = df, "", False
        return tests
