"""lmtest's `waldtest` and `lrtest`: tests of each of several nested fits against the one before.

References
----------
Zeileis, A. and Hothorn, T. (2002). Diagnostic checking in regression relationships. R News 2(3),
    7-10.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from pylm.arguments import positions_of
from pylm.errors import ArgumentError, DataError, FitError, match_choice, user_frame, warn
from pylm.fits.dispatch import has_own, refuse
from pylm.fits.fit import Fit
from pylm.fits.linear import LeastSquaresFit
from pylm.fits.parametric import ParametricFit
from pylm.inference.comparison.anova import comparison_table
from pylm.inference.comparison.comparable import check_comparable
from pylm.inference.comparison.deviance_tests import chi_squared_test, decreases
from pylm.inference.comparison.scopes import term_sets
from pylm.inference.hypotheses.wald import (
    check_not_aliased,
    estimates_of,
    parametric,
    wald_columns,
)
from pylm.inference.likelihood import logLik
from pylm.inference.uncertainty.covariance import CovarianceChoice
from pylm.inference.update import update
from pylm.printing.anova_table import AnovaTable
from pylm.printing.text import join_lines
from pylm.syntax.calls import argument_texts
from pylm.syntax.formulas import Formula

# An iterative fit may fall short of a smaller model's log-likelihood by this share of it.
_CONVERGENCE = 1e-7


def waldtest(
    fit: Fit,
    /,
    *others: Any,
    vcov: CovarianceChoice = None,
    test: str | None = None,
    name: Callable[[Any], str] | None = None,
) -> AnovaTable:
    """Test nested fits against each other, by the Wald test of the coefficients that one lacks.

    Parameters
    ----------
    fit : fitted model
        Any fit that has coefficients and their covariance.
    *others : fitted model, str, int or list
        The models to compare, each with the one before it. Each is a fit, a change such as
        ``". ~ . - x"``, or the labels or numbers (from 1) of terms to drop. A changed model keeps
        the rows of the one before. By default, `fit` is compared with the model of no terms.
    vcov : array_like, callable or str, optional
        The covariance of the larger model in each pair: a function of the fit, a type such as
        "HC1", a formula of clusters, or for two models a matrix.
    test : {"F", "Chisq"}, optional
        By default "F" for `lm`, `aov`, `glm` and `rlm`, and "Chisq" for other models.
    name : callable, optional
        A function that describes a fit in the heading, in place of its formula.

    Returns
    -------
    AnovaTable
        A DataFrame with a row for each model: its residual degrees of freedom, their change, the
        statistic and the p-value.

    References
    ----------
    Zeileis, A. and Hothorn, T. (2002). Diagnostic checking in regression relationships. R News
        2(3), 7-10.

    Examples
    --------
    >>> waldtest(lm("mpg ~ wt + hp + qsec", data=mtcars), "qsec", vcov=vcovHC)
    Wald test
    <BLANKLINE>
    Model 1: mpg ~ wt + hp + qsec
    Model 2: mpg ~ wt + hp
      Res.Df Df      F Pr(>F)
    1     28
    2     29 -1 1.3879 0.2487
    """
    first = parametric("waldtest", _fitted("waldtest", fit))
    default = "F" if isinstance(first, LeastSquaresFit) else first.default_wald_test
    test = match_choice("test", default if test is None else test, ("F", "Chisq"))
    others = others or (". ~ 1" if first.terms.intercept else ". ~ 0",)
    if len(others) > 1 and not (vcov is None or callable(vcov) or isinstance(vcov, str | Formula)):
        raise ArgumentError("to compare more than two models, 'vcov' cannot be a matrix")
    fits = [parametric("waldtest", each) for each in _sequence("waldtest", first, others)]
    check_comparable(fits)
    for each in fits:
        check_not_aliased(each, "drop the terms that they belong to")
    statistics, error_df = [np.nan], [np.nan]
    for number, pair in enumerate(pairwise(fits), 1):
        large, tested = _larger_and_its_own(*pair, number)
        estimates = estimates_of(large, vcov)
        statistics.append(estimates.only(tested).statistic())
        error_df.append(large.df_residual)
    df = 0.0 - decreases([len(each.estimates) for each in fits])
    columns = {"Res.Df": np.array([each.df_residual for each in fits], float), "Df": df}
    columns |= wald_columns(test, statistics, df, error_df)
    title = join_lines(["Wald test", *estimates.note])
    return comparison_table(title, fits, columns, name=name)


def _larger_and_its_own(
    before: ParametricFit, after: ParametricFit, number: int
) -> tuple[ParametricFit, list[int]]:
    """The larger of two nested fits, and the places of the coefficients that only it has."""
    small, large = sorted((before, after), key=lambda fit: len(fit.estimates))
    shared = set(small.coefficient_names)
    if (
        not shared < set(large.coefficient_names)
        or small.absorbed_effects != large.absorbed_effects
    ):
        raise ArgumentError(
            f"models {number} and {number + 1} are not nested: one must have all the coefficients"
            " of the other, and more"
        )
    return large, [k for k, name in enumerate(large.coefficient_names) if name not in shared]


def lrtest(fit: Fit, /, *others: Any, name: Callable[[Any], str] | None = None) -> AnovaTable:
    """Test nested fits against each other, by the ratio of their likelihoods.

    Parameters
    ----------
    fit : fitted model
        Any fit that has a likelihood.
    *others : fitted model, str, int or list
        The models to compare, as for `waldtest`. They must have the same response, weights and
        rows, but may be of different kinds, such as a Poisson `glm` and a `glm_nb`.
    name : callable, optional
        A function that describes a fit in the heading, in place of its formula.

    Returns
    -------
    AnovaTable
        A DataFrame with a row for each model: its number of parameters, its log-likelihood, the
        change in that number, the statistic and the p-value. Models that cannot be nested have no
        p-value.

    References
    ----------
    Wilks, S. S. (1938). The large-sample distribution of the likelihood ratio for testing composite
        hypotheses. Annals of Mathematical Statistics 9, 60-62.

    Examples
    --------
    >>> lrtest(glm("am ~ wt + drat", family=binomial, data=mtcars), "drat")
    Likelihood ratio test
    <BLANKLINE>
    Model 1: am ~ wt + drat
    Model 2: am ~ wt
      #Df  LogLik Df  Chisq Pr(>Chisq)
    1   3 -8.0107
    2   2 -9.5880 -1 3.1547    0.07571 .
    ---
    Signif. codes:  0 ‘***’ 0.001 ‘**’ 0.01 ‘*’ 0.05 ‘.’ 0.1 ‘ ’ 1
    """
    if not has_own("logLik", _fitted("lrtest", fit)):
        refuse("lrtest", fit)
    if not fit.has_formula and not others:
        raise ArgumentError("lrtest() needs a second fit, such as update(fit, fixed=...)")
    if not others and fit.terms.offsets:
        warn('the model of no terms has lost the offset too; to keep it, give ". ~ offset(...)"')
    fits = _sequence("lrtest", fit, others or (". ~ 1",))
    if all(each.has_formula for each in fits):
        check_comparable(fits, any_family=True)
    else:
        name = _by_argument(fits, name)
    values, counts = np.array([(each, each.df) for each in map(logLik, fits)]).T
    if np.isinf(values).any():
        raise FitError("a model fits exactly, or not at all, so its likelihood is not finite")
    df, change = 0.0 - decreases(counts), -2 * decreases(values)
    # A larger model cannot be less likely than one that it contains, nor an equal one more likely.
    is_negligible = np.abs(change) <= _CONVERGENCE * np.abs(values)
    is_unnested = (change * df <= 0) & ~is_negligible
    for number in np.flatnonzero(is_unnested):
        warn(f"models {number} and {number + 1} are not nested, so they have no p-value")
    p = chi_squared_test(np.where(is_unnested, np.nan, np.abs(change)), np.abs(df))
    is_same = is_negligible & (df == 0)
    change[is_same], p[is_same] = 0.0, 1.0
    columns = {"#Df": counts, "LogLik": values, "Df": df, "Chisq": np.abs(change), "Pr(>Chisq)": p}
    return comparison_table("Likelihood ratio test\n", fits, columns, name=name)


def _by_argument(fits: Sequence[Fit], name: Callable[[Any], str] | None) -> Callable[[Any], str]:
    """Fits that have no formulas are named as they were written, and only their sizes checked."""
    if len({each.nobs for each in fits if not np.isnan(each.nobs)}) > 1:
        raise DataError("models were not all fitted to the same size of dataset")
    texts = dict(zip(fits, argument_texts(user_frame()[0], len(fits), fits), strict=True))
    return name or (lambda fit: texts[fit] or fit.call_text())


def _fitted(verb: str, fit: Fit) -> Fit:
    if isinstance(fit, str | Formula):
        raise ArgumentError(f"{verb}() takes a fit, not a formula; fit it with lm() first")
    if not isinstance(fit, Fit) or len(fit.members) > 1:
        refuse(verb, fit)
    return fit


def _sequence(verb: str, first: Fit, others: Sequence[Any]) -> list[Fit]:
    fits = [first]
    for other in others:
        fits.append(_fitted(verb, other) if isinstance(other, Fit) else _changed(fits[-1], other))
    return fits


def _changed(fit: Fit, change: Any) -> Fit:
    """`fit` after a change of formula, or without some terms, and on no more rows than it had."""
    if not (isinstance(change, Formula) or (isinstance(change, str) and "~" in change)):
        terms = list(term_sets(fit.terms))
        dropped = positions_of("the terms to drop", change, fit.terms.term_labels)
        change = ". ~ ." + "".join(f" - {terms[place].code}" for place in dropped)
    changed = update(fit, change)
    if changed.frame.omitted >= fit.frame.omitted:
        return changed
    frame = fit.frame.in_memory()
    in_use = np.zeros(len(frame.data_index), bool)
    in_use[frame.positions] = True
    return update(fit, change, subset=in_use)
