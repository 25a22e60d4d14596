"""car's `linearHypothesis`: the Wald test of linear restrictions on a fit's coefficients."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pylm.arguments import checked_flag, checked_positive
from pylm.errors import ArgumentError, FitError, match_choice
from pylm.fits.dispatch import dispatch
from pylm.fits.fit import Fit
from pylm.fits.linear import LeastSquaresFit
from pylm.fits.parametric import ParametricFit
from pylm.floats import Floats, numeric_argument
from pylm.inference.comparison.deviance_tests import anova_table
from pylm.inference.hypotheses.equations import equation_text, read_equation
from pylm.inference.hypotheses.named_numbers import coefficient_rows
from pylm.inference.hypotheses.wald import (
    check_not_aliased,
    estimates_of,
    has_row_for_each_class,
    names_as_written,
    parametric,
    wald_columns,
    with_white_adjust,
)
from pylm.inference.uncertainty.covariance import CovarianceChoice
from pylm.linalg.triangle import triangle_of
from pylm.printing.anova_table import AnovaTable
from pylm.rlang.functions.patterns import grepl
from pylm.rlang.values.coercion import as_numbers
from pylm.rlang.values.kinds import text
from pylm.syntax.deparse import deparse_lines


def linearHypothesis(
    model: Fit,
    hypothesis_matrix: str | Sequence[str] | ArrayLike,
    rhs: ArrayLike | None = None,
    *arguments: Any,
    **options: Any,
) -> Any:
    """Test one or several linear restrictions on the coefficients of a fit, all at once.

    Parameters
    ----------
    model : fitted model
        Any fit that has coefficients and their covariance.
    hypothesis_matrix : str, list of str or array_like
        Equations in the names that `coef` shows, such as ``"2 wt = hp + 1"`` or
        ``["(Intercept) = 30", "wt:hp"]``, where a missing right side is zero. Or a matrix, with a
        row for each restriction and a column for each coefficient that is not aliased.
    rhs : array_like, optional
        The right sides, by default zero. With several responses, it has a column for each.
    *arguments, **options
        The options that depend on the model.

        - One response: ``test``, "F" or "Chisq", by default "F" for `lm`, `aov` and `rlm`;
          ``vcov``, a matrix, a function of the fit, a type such as "HC1" or a formula of clusters;
          ``white_adjust``, a type of `hccm`, or True for "hc3"; ``singular_ok=False``, whether the
          fit may have aliased coefficients; and ``error_df``, in place of the residual degrees of
          freedom.
        - Several responses: ``test``, some of "Pillai", "Wilks", "Hotelling-Lawley" and "Roy", by
          default all; ``P``, a matrix whose columns are the combinations of the responses to test;
          and ``title``, a label.

    Returns
    -------
    AnovaTable or MultivariateTest
        A DataFrame with a row for the restricted model and one for the fit. Its ``attrs["value"]``
        has each left side less its right side, and ``attrs["vcov"]`` their covariance.

        With several responses, the fields are `SSPH` and `SSPE`, the sums of squares and products
        for the hypothesis and for error; their degrees of freedom, `df` and `df_residual`; `P`,
        `title` and `test`; and `stats`, the table of the tests.

    References
    ----------
    Fox, J. and Weisberg, S. (2019). An R Companion to Applied Regression, 3rd edition, section 5.3.
        Sage.

    Examples
    --------
    >>> linearHypothesis(lm("mpg ~ wt + hp + qsec", data=mtcars), "hp = qsec")
    <BLANKLINE>
    Linear hypothesis test:
    hp - qsec = 0
    <BLANKLINE>
    Model 1: restricted model
    Model 2: mpg ~ wt + hp + qsec
    <BLANKLINE>
      Res.Df    RSS Df Sum of Sq      F Pr(>F)
    1     29 196.23
    2     28 186.06  1     10.17 1.5305 0.2263
    """
    fit = parametric("linearHypothesis", model)
    return dispatch(
        "linearHypothesis", wald_hypothesis, fit, hypothesis_matrix, rhs, *arguments, **options
    )


def wald_hypothesis(
    fit: ParametricFit,
    hypothesis: object,
    rhs: ArrayLike | None,
    /,
    test: str | None = None,
    vcov: CovarianceChoice = None,
    white_adjust: bool | str = False,
    singular_ok: bool = False,
    *,
    error_df: float | None = None,
) -> RestrictionTable:
    test = match_choice("test", fit.default_wald_test if test is None else test, ("F", "Chisq"))
    vcov = with_white_adjust(vcov, white_adjust)
    df = fit.df_residual if error_df is None else checked_positive("error_df", error_df)
    if not checked_flag("singular_ok", singular_ok):
        check_not_aliased(fit)
    weights, constants, names = read_restrictions(fit, hypothesis, rhs)
    estimates = estimates_of(fit, vcov)
    departures = estimates.combined(weights, constants[:, 0])
    statistic, count = departures.statistic(), len(weights)

    columns: dict[str, ArrayLike] = {}
    if test == "F" or not has_row_for_each_class(fit):
        columns["Res.Df"] = [df + count, df]
    # For least squares, the statistic is the increase in the residual sum of squares, scaled.
    is_exact = vcov is None and fit.default_wald_test == "F" and not fit.covariance_label
    if is_exact and isinstance(fit, LeastSquaresFit):
        increase = statistic * fit.residual_scale**2
        columns["RSS"] = [fit.deviance + increase, fit.deviance]
        columns |= {"Df": [np.nan, count], "Sum of Sq": [np.nan, increase]}
    else:
        columns["Df"] = [np.nan, count]
    columns |= wald_columns(test, [np.nan, statistic], columns["Df"], df)
    equations = [
        equation_text(row, constant, names)
        for row, constant in zip(weights, constants[:, 0], strict=True)
    ]
    model = fit.formula.expr if fit.has_formula else fit.origin.call
    models = "Model 1: restricted model\nModel 2: " + "\n".join(deparse_lines(model))
    heading = ["\nLinear hypothesis test:", *equations, "", models, ""]
    if vcov is not None:
        heading += [*(estimates.note or ["Note: Coefficient covariance matrix supplied."]), ""]
    table = RestrictionTable(anova_table(columns, ["1", "2"], ()), heading=heading)
    table.attrs = {
        "value": departures.values.tolist(),
        "vcov": departures.covariance.tolist(),
        "rhs": constants[:, 0].tolist(),
    }
    return table


class RestrictionTable(AnovaTable):
    """The table of `linearHypothesis`, whose heading lists the restrictions."""

    def own_tidy(self, common: object) -> pd.DataFrame:
        """broom's columns: a row for each restriction, which all show the one joint test."""
        values, last = self.attrs["value"], self.iloc[-1]
        extras = {"Res.Df": "df.residual", "RSS": "rss", "Df": "df", "Sum of Sq": "sumsq"}
        return pd.DataFrame(
            {
                "term": [line.rpartition(" = ")[0] for line in self.heading[1 : len(values) + 1]],
                "null.value": self.attrs["rhs"],
                "estimate": values,
                "std.error": np.sqrt(np.diagonal(self.attrs["vcov"])),
                "statistic": last.iloc[-2],
                "p.value": last.iloc[-1],
                **{name: last[column] for column, name in extras.items() if column in last},
            }
        )


class Restrictions(NamedTuple):
    """The hypothesis that `weights` times the coefficients is `constants`, for each response."""

    weights: Floats
    constants: Floats
    names: Sequence[str]


def read_restrictions(
    fit: ParametricFit, hypothesis: Any, rhs: ArrayLike | None, responses: int = 1
) -> Restrictions:
    """Read equations or a matrix. The weights of aliased coefficients are zero."""
    if not (cells := np.array(hypothesis, dtype=object, ndmin=1)).size:
        raise ArgumentError("there is no hypothesis to test: 'hypothesis_matrix' is empty")
    is_text = cells.ndim == 1 and all(isinstance(cell, str) for cell in cells)
    names = names_as_written(fit, " ".join(cells) if is_text else "")
    if is_text:
        weights, constants = _from_equations(names, list(cells), has_rhs=rhs is not None)
    else:
        weights = coefficient_rows(fit, "hypothesis_matrix", hypothesis)
        constants = np.zeros((len(weights), 1))
    if rhs is not None:
        constants = constants + _right_sides(rhs, len(weights), responses)
    if not (np.isfinite(weights).all() and np.isfinite(constants).all()):
        raise ArgumentError("the hypothesis has missing or infinite numbers")
    if (is_aliased := weights.any(axis=0) & np.isnan(fit.estimates)).any():
        raise FitError(f"'{names[is_aliased.argmax()]}' is aliased, so it cannot be tested")
    # The columns are put on one scale, since the coefficients may have very different units.
    sizes = np.abs(weights).max(axis=0)
    independent = triangle_of((weights[:, sizes > 0] / sizes[sizes > 0]).T).kept
    if len(independent) < len(weights):
        row = np.setdiff1d(range(len(weights)), independent)[0]
        raise ArgumentError(
            f"restriction {row + 1} is empty, or follows from or contradicts the earlier ones"
        )
    return Restrictions(weights, constants, names)


def _from_equations(names: list[str], texts: list[str], has_rhs: bool) -> tuple[Floats, Floats]:
    equations = [read_equation(each, names) for each in texts]
    for written, equation in zip(texts, equations, strict=True):
        if equation.relation not in ("", "=="):
            raise ArgumentError(f"'{written}' is no equation; glht() has one-sided tests")
        if has_rhs and equation.relation:
            raise ArgumentError(f"'{written}' has a right side, and so does 'rhs'; give one")
    weights = np.array([equation.weights for equation in equations])
    return weights, np.array([[equation.constant] for equation in equations])


def _right_sides(rhs: ArrayLike, count: int, responses: int) -> Floats:
    numbers = numeric_argument("rhs", rhs)
    is_line = 1 in (count, responses) and numbers.size == count * responses
    if not (numbers.size == 1 or is_line or numbers.shape == (count, responses)):
        each = f" and a column for each of the {responses} responses" * (responses > 1)
        raise ArgumentError(f"'rhs' must have a row for each of the {count} restrictions{each}")
    return numbers.reshape((1, 1) if numbers.size == 1 else (count, responses))


def matchCoefs(model: Fit, pattern: str) -> list[str]:
    """The names of the coefficients that match a pattern, to test with `linearHypothesis`.

    Parameters
    ----------
    model : fitted model
        Any fit that has coefficients.
    pattern : str
        A regular expression, in R's syntax.

    Returns
    -------
    list of str
        The names, in the order of the fit.

    Examples
    --------
    >>> matchCoefs(lm("breaks ~ wool * tension", data=warpbreaks), ":")
    ['woolB:tensionM', 'woolB:tensionH']
    """
    if not isinstance(pattern, str):
        raise ArgumentError(f"'pattern' must be a string, not {type(pattern).__name__}")
    # Several responses share the names of their coefficients.
    first = model.members[0] if isinstance(model, Fit) else model
    names = parametric("matchCoefs", first).coefficient_names
    matches = as_numbers(grepl(text([pattern]), text(names)))
    return [name for name, is_match in zip(names, matches, strict=True) if is_match]
