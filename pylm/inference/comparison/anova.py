"""`anova`: the terms of one fit in sequence, or several fits against each other."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from pylm.errors import ArgumentError, warn
from pylm.inference.arguments import checked_number, chosen_test
from pylm.inference.comparison.comparable import check_comparable, response_text
from pylm.inference.comparison.deviance_tests import (
    Columns,
    Working,
    anova_table,
    chi_squared_test,
    f_test,
    falls,
    is_perfect,
    score_statistic,
)
from pylm.inference.dispatch import Verb
from pylm.linalg.blocks import Array
from pylm.models.aov import sequential_squares
from pylm.models.fit import Fit
from pylm.models.glm.model import GeneralisedModel
from pylm.models.lm import LinearModel
from pylm.printing.anova_table import AnovaTable
from pylm.syntax.deparse import deparse_lines
from pylm.syntax.tree import Expr

anova_verb = Verb("anova")

VARIANCE_TITLE, DEVIANCE_TITLE = "Analysis of Variance Table\n", "Analysis of Deviance Table\n"
_TESTS = ("F", "Chisq", "Rao", "Cp")


def anova(fit: Fit, /, *others: Fit, **options: Any) -> AnovaTable:
    """Test the terms of a fit in the order they were added, or each fit against the one before.

    `test` is "F", "Chisq" (or "LRT"), "Rao", "Cp" or False. The default is "Chisq" where the
    dispersion is known and "F" elsewhere. `scale` for `lm`, and `dispersion` for `glm`, replace
    the estimate from the largest model.

    >>> anova(lm("mpg ~ wt + hp", data=mtcars))
    Analysis of Variance Table
    <BLANKLINE>
    Response: mpg
              Df Sum Sq Mean Sq F value    Pr(>F)
    wt         1 847.73  847.73 126.041 4.488e-12 ***
    hp         1  83.27   83.27  12.381  0.001451 **
    Residuals 29 195.05    6.73
    ---
    Signif. codes:  0 ‘***’ 0.001 ‘**’ 0.01 ‘*’ 0.05 ‘.’ 0.1 ‘ ’ 1
    """
    table: AnovaTable = anova_verb(fit, *others, **options)
    return table


def comparison_table(
    title: str,
    fits: Sequence[Fit],
    columns: Columns,
    spell: Callable[[Expr], str] = lambda formula: "\n".join(deparse_lines(formula)),
) -> AnovaTable:
    """A row for each fit, under a list of their formulas."""
    numbers = [str(number) for number in range(1, len(fits) + 1)]
    models = (
        f"Model {number:>{len(numbers[-1])}}: {spell(fit.formula.expr)}"
        for number, fit in zip(numbers, fits, strict=True)
    )
    return anova_table(columns, numbers, (title, "\n".join(models)))


def sequential_table(fit: LinearModel, heading: Sequence[str]) -> AnovaTable:
    return variance_table(fit, heading, *sequential_squares(fit))


def variance_table(
    fit: LinearModel, heading: Sequence[str], labels: Sequence[str], df: Array, squares: Array
) -> AnovaTable:
    """F tests of each sum of squares against the last, which is that of the residuals."""
    with np.errstate(all="ignore"):
        means = squares / df
    statistic, p = f_test(squares, df, means[-1], fit.df_residual)
    statistic[-1] = p[-1] = np.nan
    columns = {"Df": df, "Sum Sq": squares, "Mean Sq": means, "F value": statistic, "Pr(>F)": p}
    undefined = None
    if not fit.deviance:
        undefined = np.ones((len(df), len(columns)), dtype=bool)
        undefined[-1, -2:] = False
    return anova_table(columns, labels, heading, undefined)


@anova_verb.register(LinearModel)
def _lm_anova(
    fit: LinearModel, *others: Any, scale: float = 0, test: str | bool | None = "F"
) -> AnovaTable:
    test, scale = chosen_test(test, _TESTS), checked_number("scale", scale)
    if not others:
        if is_perfect(fit.triangle):
            warn("ANOVA F-tests on an essentially perfect fit are unreliable")
        return sequential_table(fit, (VARIANCE_TITLE, f"Response: {response_text(fit)}"))
    fits = (fit, *others)
    _check_kinds(fits, LinearModel | GeneralisedModel)
    check_comparable(fits)
    df, squares = np.array([(each.df_residual, each.deviance) for each in fits]).T
    largest = df.argmin()
    scale = scale or (squares[largest] / df[largest] if df[largest] else math.nan)
    columns = {"Res.Df": df, "RSS": squares, "Df": falls(df), "Sum of Sq": falls(squares)}
    columns |= _tests(test, df, squares, falls(squares), scale, df[largest], fit.frame.size)
    return comparison_table(VARIANCE_TITLE, fits, columns)


@anova_verb.register(GeneralisedModel)
def _glm_anova(
    fit: GeneralisedModel,
    *others: GeneralisedModel,
    dispersion: float | None = None,
    test: str | bool | None = None,
) -> AnovaTable:
    fits = (fit, *others)
    _check_kinds(fits, GeneralisedModel)
    largest = min(fits, key=lambda each: each.df_residual)
    is_fixed = largest.family.has_fixed_dispersion
    is_known = is_fixed or dispersion is not None
    test = ("Chisq" if is_known else "F") if test is None else chosen_test(test, _TESTS)
    if dispersion is not None:
        scale = checked_number("dispersion", dispersion)
    else:
        scale = math.nan if test == "none" else largest.dispersion
    if test == "F" and is_fixed:
        warn(f"using F test with a '{largest.family.family}' family is inappropriate")
    if others:
        check_comparable(fits, in_order=test == "Rao")
        stages = [Working(each.design.layout, each.all_rows, each) for each in fits]
    else:
        stages = _stages(fit)
    df = np.array([fit.nobs - stage.fit.triangle.rank for stage in stages], dtype=float)
    deviance = np.array([stage.fit.deviance for stage in stages])
    residual = {"Resid. Df": df, "Resid. Dev": deviance}
    fall = falls(deviance) if others else np.maximum(falls(deviance), 0.0)
    change = {"Df": falls(df), "Deviance": fall}
    columns = residual | change if others else change | residual
    if test == "Rao":
        fall = columns["Rao"] = np.array([np.nan, *(_score(fit, *two) for two in pairwise(stages))])
    columns |= _tests(
        test, df, deviance, fall, scale, math.inf if is_fixed else df.min(), fit.frame.size
    )
    if others:
        return comparison_table(DEVIANCE_TITLE, fits, columns)
    heading = (
        f"{DEVIANCE_TITLE}\nModel: {fit.family.family}, link: {fit.family.link}\n\n"
        f"Response: {response_text(fit)}\n\nTerms added sequentially (first to last)\n\n"
    )
    return anova_table(columns, ["NULL", *fit.terms.term_labels], [heading])


def _stages(fit: GeneralisedModel) -> list[Working]:
    """The fits of no terms, of the first term, of the first two, and so on."""
    layout = fit.design.layout
    widths = np.searchsorted(fit.assign, range(len(fit.terms.terms)), side="right")
    stages = [
        Working(layout.select(range(width)), fit.all_rows, fit.refit_columns(range(width)))
        for width in widths
    ]
    return [*stages, Working(layout, fit.all_rows, fit)]


def _score(fit: GeneralisedModel, before: Working, after: Working) -> float:
    if after.fit.triangle.rank < before.fit.triangle.rank:
        return -_score(fit, after, before)
    model = before.fit if isinstance(before.fit, GeneralisedModel) else fit
    return score_statistic(before, after, model.family, model.control)


def _tests(
    test: str, df: Array, deviance: Array, fall: Array, scale: float, scale_df: float, size: int
) -> Columns:
    """The columns of a test, given each model's residual `df` and `deviance`."""
    if test == "F":
        return dict(zip(("F", "Pr(>F)"), f_test(fall, falls(df), scale, scale_df), strict=True))
    if test == "Cp":
        return {"Cp": deviance + 2 * scale * (size - df)}
    with np.errstate(all="ignore"):
        return {} if test == "none" else {"Pr(>Chi)": chi_squared_test(fall / scale, falls(df))}


def _check_kinds(fits: Sequence[object], kind: Any) -> None:
    for number, fit in enumerate(fits, 1):
        if not isinstance(fit, kind):
            found = f"from {fit.function}()" if isinstance(fit, Fit) else f"a {type(fit).__name__}"
            raise ArgumentError(
                f"anova() compares fits of one kind, but argument {number} is {found};"
                ' options need their names, as in test="F"'
            )
