"""Score tests that the errors have a constant variance: lmtest's and car's."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from pylm.design.designs import learn_design
from pylm.distributions.chi_squared import pchisq
from pylm.errors import ArgumentError
from pylm.fits.dispatch import refuse
from pylm.fits.fit import Fit
from pylm.fits.linear import LeastSquaresFit
from pylm.htests.data_names import written_name
from pylm.htests.result import HypothesisTest
from pylm.inference.diagnostics.regression import Regression, regression_of
from pylm.inference.side_variables import side_frame
from pylm.linalg.blocks import Block
from pylm.linalg.layout import Group, Layout
from pylm.linalg.least_squares import least_squares
from pylm.linalg.triangle import RANK_TOLERANCE
from pylm.printing.labels import named_vector
from pylm.printing.numbers import format_number, format_pvalues
from pylm.printing.record import Record
from pylm.settings import current
from pylm.syntax.deparse import deparse
from pylm.syntax.formulas import Formula
from pylm.syntax.parser import parse
from pylm.syntax.terms import sides


def bptest(
    formula: LeastSquaresFit | str | Formula,
    varformula: str | Formula | None = None,
    studentize: bool = True,
    data: object = None,
) -> HypothesisTest:
    """The Breusch-Pagan test that the errors have a constant variance.

    Parameters
    ----------
    formula : fitted model, str or Formula
        A fit from `lm` or `aov`, or a formula to fit to `data`. For a `glm`, as in R's lmtest, the
        least-squares fit of its formula is tested.
    varformula : str or Formula, optional
        The terms on which the variance may depend, such as "~ x". By default, those of the model.
    studentize : bool, default True
        Whether to use Koenker's version, which does not assume normal errors.
    data : DataFrame, optional
        The data for the formulas. For a fit, the default is its own data.

    Returns
    -------
    HypothesisTest
        The fields are `statistic`, `parameter` (the degrees of freedom), `p_value`, `method` and
        `data_name`.

    References
    ----------
    Breusch, T. S. and Pagan, A. R. (1979). A simple test for heteroscedasticity and random
        coefficient variation. Econometrica 47, 1287-1294.
    Koenker, R. (1981). A note on studentizing a test for heteroscedasticity. Journal of
        Econometrics 17, 107-112.

    Examples
    --------
    >>> fit = lm("dist ~ speed", data=cars)
    >>> bptest(fit)
    <BLANKLINE>
        studentized Breusch-Pagan test
    <BLANKLINE>
    data:  fit
    BP = 3.2149, df = 1, p-value = 0.07297
    <BLANKLINE>
    """
    fit = regression_of("bptest", formula, data)
    design, frame = fit.design, fit.frame
    if varformula is not None:
        frame = side_frame(fit, "varformula", varformula, data)
        design = learn_design(frame.terms, frame, {})
    statistic, df = _score_test(fit, design.layout, design.block(frame), studentize)
    return HypothesisTest(
        f"{'studentized ' if studentize else ''}Breusch-Pagan test",
        written_name(formula, "fit"),
        named_vector([statistic], ["BP"]),
        float(pchisq(statistic, df, lower_tail=False)),
        named_vector([float(df)], ["df"]),
    )


def _score_test(
    fit: Regression, layout: Layout, rows: Block, studentize: bool
) -> tuple[float, int]:
    """The statistic and its df, from the regression of the squared residuals on these columns."""
    indicator = None if fit.row_weights is None else (fit.row_weights > 0).astype(float)
    squares = fit.scaled_residuals() ** 2
    centred = squares * (fit.nobs / squares.sum()) - (1.0 if indicator is None else indicator)
    rows = replace(rows, responses=[centred], weights=indicator, offset=None)
    auxiliary = least_squares(layout, rows, RANK_TOLERANCE).triangle
    if auxiliary.rank < 2:
        raise ArgumentError("the variance regression needs at least an intercept and a regressor")
    explained = np.square(auxiliary.effects).sum()
    # For normal errors, the scaled squares have a variance of 2.
    variance = centred @ centred / fit.nobs if studentize else 2
    return float(explained / variance), auxiliary.rank - 1


def ncvTest(
    model: Fit, var_formula: str | Formula | None = None, *, data: object = None
) -> VarianceTest:
    """The score test that the error variance does not change with the fitted values.

    Parameters
    ----------
    model : fitted model
        A fit from `lm` or `aov`.
    var_formula : str or Formula, optional
        The terms on which the variance may depend, such as "~ x", in place of the fitted values.
    data : DataFrame, optional
        The data for `var_formula`; by default, the fit's.

    Returns
    -------
    VarianceTest
        The fields are `ChiSquare`, `Df`, `p`, `formula`, `formula_name` and `test`.

    References
    ----------
    Cook, R. D. and Weisberg, S. (1983). Diagnostics for heteroscedasticity in regression.
        Biometrika 70, 1-10.

    Examples
    --------
    >>> ncvTest(lm("dist ~ speed", data=cars))
    Non-constant Variance Score Test
    Variance formula: ~ fitted.values
    Chisquare = 4.650233, Df = 1, p = 0.031049
    """
    if not isinstance(model, LeastSquaresFit) or model.link is not None:
        refuse("ncvTest", model)
    fit = regression_of("ncvTest", model, None)
    if var_formula is None:
        formula = Formula(parse("~ fitted.values"))
        layout = Layout([Group((0,)), Group((1,), (0,))], 2, intercept=True)
        rows = Block(fit.rows.size, [fit.fitted])
    else:
        frame = side_frame(fit, "var_formula", var_formula, data)
        if not frame.terms.intercept:
            raise ArgumentError("'var_formula' needs an intercept")
        design = learn_design(frame.terms, frame, {})
        formula, layout, rows = Formula(frame.terms.formula), design.layout, design.block(frame)
    statistic, df = _score_test(fit, layout, rows, studentize=False)
    return VarianceTest(formula, statistic, df, float(pchisq(statistic, df, lower_tail=False)))


@dataclass(frozen=True, eq=False, repr=False)
class VarianceTest(Record):
    """The result of `ncvTest`."""

    field_names = "ChiSquare Df formula formula_name p test"
    formula_name = "Variance"
    test = "Non-constant Variance Score Test"
    formula: Formula
    ChiSquare: float
    Df: int
    p: float

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        digits = digits or current().digits
        (p,) = format_pvalues([self.p], max(1, digits - 2))
        return (
            f"{self.test} \nVariance formula: ~ {deparse(sides(self.formula.expr)[1])} \n"
            f"Chisquare = {format_number(self.ChiSquare, digits)}, Df = {self.Df}, p = {p}\n"
        )
