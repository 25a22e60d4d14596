"""Ramsey's RESET test of the functional form, as in R's lmtest."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from pylm.arguments import checked_whole
from pylm.distributions.chi_squared import pf
from pylm.errors import ArgumentError, DataError, match_choice
from pylm.fits.estimates import Estimates
from pylm.fits.linear import LeastSquaresFit
from pylm.floats import Floats, as_floats
from pylm.htests.data_names import written_name
from pylm.htests.result import HypothesisTest
from pylm.inference.diagnostics.regression import Regression, regression_of
from pylm.inference.uncertainty.covariance import CovarianceChoice, chosen_covariance
from pylm.printing.labels import named_vector
from pylm.syntax.formulas import Formula


def resettest(
    formula: LeastSquaresFit | str | Formula,
    power: ArrayLike = (2, 3),
    type: str = "fitted",
    data: object = None,
    vcov: CovarianceChoice = None,
) -> HypothesisTest:
    """Ramsey's RESET test: whether powers of the fitted values would improve a linear model.

    Parameters
    ----------
    formula : fitted model, str or Formula
        A fit from `lm` or `aov`, or a formula to fit to `data`. For a `glm`, as in R's lmtest, the
        least-squares fit of its formula is tested.
    power : int or list of int, default (2, 3)
        The powers to add.
    type : {"fitted", "regressor", "princomp"}, default "fitted"
        Whether they are powers of the fitted values (less their mean, if there is an intercept), of
        each numeric variable, or of the first principal component of those variables.
    data : DataFrame, optional
        The data for a formula.
    vcov : callable or str, optional
        The covariance of the larger model, for a Wald test: a function such as `vcovHC`, a type
        such as "HC1", or a formula of clusters.

    Returns
    -------
    HypothesisTest
        The fields are `statistic`, `parameter` (the degrees of freedom), `p_value`, `method` and
        `data_name`.

    References
    ----------
    Ramsey, J. B. (1969). Tests for specification errors in classical linear least-squares
        regression analysis. Journal of the Royal Statistical Society B 31, 350-371.

    Examples
    --------
    >>> fit = lm("dist ~ speed", data=cars)
    >>> resettest(fit)
    <BLANKLINE>
        RESET test
    <BLANKLINE>
    data:  fit
    RESET = 1.5554, df1 = 2, df2 = 46, p-value = 0.222
    <BLANKLINE>
    """
    kind = match_choice("type", type, ("fitted", "regressor", "princomp"))
    powers = sorted(
        {checked_whole("power", each, 1) for each in as_floats("power", power).tolist()}
    )
    if not (vcov is None or callable(vcov) or isinstance(vcov, str | Formula)):
        raise ArgumentError("'vcov' cannot be a matrix, since it is of a model with more columns")
    fit = regression_of("resettest", formula, data)
    fit.check_inexact()
    variables = _variables(fit, kind)
    scaled = [each / (np.abs(each).max() or 1.0) for each in variables]
    larger = fit.with_columns(
        {f"z{k}^{n}": _power(each, n) for k, each in enumerate(scaled, 1) for n in powers}
    )
    df = larger.rank - fit.rank
    if df < 1:
        raise DataError("the model already has these powers, as a model of one factor does")
    if not larger.df_residual:
        raise DataError("the powers leave no residual degrees of freedom")
    if vcov is None:
        statistic = float(
            np.square(larger.triangle.effects[-df:] / larger.residual_scale).sum() / df
        )
    else:
        estimates = Estimates(larger.estimates, chosen_covariance(larger, vcov).matrix)
        statistic = estimates.only(larger.triangle.kept[-df:].tolist()).statistic() / df
    return HypothesisTest(
        "RESET test",
        written_name(formula, "fit"),
        named_vector([statistic], ["RESET"]),
        float(pf(statistic, df, larger.df_residual, lower_tail=False)),
        named_vector([float(df), larger.df_residual], ["df1", "df2"]),
    )


def _variables(fit: Regression, kind: str) -> list[Floats]:
    """The variables whose powers are added."""
    if kind == "fitted":
        return [fit.fitted - fit.fitted.mean() * fit.design.layout.intercept]
    if not (numeric := [column[:] for column in fit.rows.numeric]):
        raise ArgumentError(f'type="{kind}" needs a model with a numeric variable')
    if kind == "regressor":
        return numeric
    matrix = np.array(numeric)
    return [np.linalg.eigh(np.atleast_2d(np.cov(matrix))).eigenvectors[:, -1] @ matrix]


def _power(values: Floats, exponent: int) -> Floats:
    """NumPy's power of a negative number is slow, and a few products are not."""
    if exponent == 1:
        return values
    square = np.square(_power(values, exponent // 2))
    return square * values if exponent % 2 else square
