"""car's `Anova`: tests of terms that do not depend on their order in the formula."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from pylm.arguments import checked_flag
from pylm.design.designs import Design
from pylm.design.encodings import Categorical
from pylm.errors import ArgumentError, FitError, match_choice, warn
from pylm.fits.dispatch import dispatch
from pylm.fits.estimates import Estimates
from pylm.fits.fit import Fit
from pylm.fits.parametric import ParametricFit
from pylm.floats import Floats
from pylm.inference.comparison.coefficient_terms import (
    TermVariables,
    column_terms,
    designs_of,
    term_label,
)
from pylm.inference.comparison.comparable import response_text
from pylm.inference.comparison.deviance_tests import Columns, anova_table, chi_squared_test, f_test
from pylm.inference.comparison.submodels import (
    Selectable,
    Submodels,
    linear_submodels,
)
from pylm.inference.hypotheses.wald import (
    check_not_aliased,
    estimates_of,
    parametric,
    wald_columns,
    with_white_adjust,
)
from pylm.inference.uncertainty.covariance import CovarianceChoice
from pylm.linalg.layout import Indicators
from pylm.printing.anova_table import AnovaTable

_TYPES = {"II": "II", "2": "II", "III": "III", "3": "III"}
_ERROR_ESTIMATES = {
    "pearson": "Pearson residuals",
    "dispersion": "estimated dispersion",
    "deviance": "deviance",
}


def Anova(fit: Fit, *, type: int | str = "II", **options: Any) -> Any:
    """Type II or type III tests of each term, which do not depend on the order of the terms.

    Parameters
    ----------
    fit : fitted model
        Any fit whose formula has terms, and whose coefficients have a covariance.
    type : {"II", "III", 2, 3}, default "II"
        Type II tests a term after all the others that do not contain it. Type III tests it after
        all the others. With interactions that calls for sum contrasts, and treatment contrasts get
        a warning.
    **options
        - ``test_statistic``: `lm` has "F". `glm` has "LR", the default, "Wald" and "F". `polr` and
          `multinom` have "LR". Several responses have "Pillai", the default, "Wilks",
          "Hotelling-Lawley" and "Roy". Other models, such as `feols`, have the Wald tests "Chisq"
          and "F".
        - ``vcov``: the covariance for Wald tests: a matrix, a function of the fit, a type such as
          "HC1", or a formula of clusters. With it, `glm` needs ``test_statistic="Wald"``.
        - ``white_adjust``: in place of ``vcov``, a type of `hccm`, or True for "hc3".
        - ``singular_ok``: whether there may be aliased coefficients; by default only for type II.
        - ``error``: another `lm` or `glm`, from which F tests take the error variance.
        - ``error_estimate``: how the F tests of a `glm` estimate that: "pearson", the default,
          "dispersion" or "deviance".

    Returns
    -------
    AnovaTable or MarginalManova
        A DataFrame that prints as car's table does, with each term's statistic, degrees of freedom
        and p-value.

        With several responses, that table is the field `stats`. The others are `SSP` and `SSPE`,
        the sums of squares and products for each term and for error; their degrees of freedom, `df`
        and `error_df`; and `terms`, `type` and `test`. Its `summary` shows all four tests, or those
        in ``test_statistic``.

    References
    ----------
    Fox, J. and Weisberg, S. (2019). An R Companion to Applied Regression, 3rd edition. Sage.

    Examples
    --------
    >>> rprint(Anova(lm("mpg ~ wt + hp", data=mtcars)), signif_stars=False)
    Anova Table (Type II tests)
    <BLANKLINE>
    Response: mpg
               Sum Sq Df F value   Pr(>F)
    wt        252.627  1  37.561 1.12e-06
    hp         83.274  1  12.381 0.001451
    Residuals 195.048 29
    """
    if (kind := _TYPES.get(str(type).removesuffix(".0"))) is None:
        raise ArgumentError(f'\'type\' should be 2, 3, "II" or "III", not {type!r}')
    return dispatch("Anova", _marginal_anova, parametric("Anova", fit), kind, **options)


def _marginal_anova(
    fit: ParametricFit,
    kind: str,
    /,
    *,
    test_statistic: str | None = None,
    vcov: CovarianceChoice = None,
    white_adjust: bool | str = False,
    singular_ok: bool | None = None,
    error: Fit | None = None,
    error_estimate: str | None = None,
) -> AnovaTable:
    if not designs_of(fit):
        raise fit.refusal("Anova")
    tests = _tests_of(fit)
    test = match_choice(
        "test_statistic", tests[0] if test_statistic is None else test_statistic, tests
    )
    vcov = with_white_adjust(vcov, white_adjust)
    if vcov is not None and "LR" in tests and test != "Wald":
        advice = '; add test_statistic="Wald"' * ("Wald" in tests)
        raise ArgumentError(f"only Wald tests can use another covariance{advice}")
    if not (kind == "II" if singular_ok is None else checked_flag("singular_ok", singular_ok)):
        check_not_aliased(fit, f"type {kind} tests then need singular_ok=True")
    if not fit.df_residual and error is None and (test == "F" or np.isnan(fit.residual_scale)):
        raise FitError("the model has no residual degrees of freedom, so its terms have no tests")
    kind = checked_type(fit, kind)

    heading = [
        f"Analysis of Deviance Table (Type {kind} tests)\n",
        f"Response: {response_text(fit)}",
    ]
    if test == "F" and vcov is None and isinstance(fit, Selectable):
        return _f_table(fit, kind, heading, error, error_estimate)
    if error is not None or error_estimate is not None:
        raise ArgumentError(
            "'error' and 'error_estimate' are for F tests of lm or glm, without vcov"
        )
    if test != "LR":
        return _wald_table(fit, kind, test, vcov, heading)
    labels, df, change = _by_comparison(fit.submodels(), kind, False)  # type: ignore[attr-defined]
    statistic = np.where(df > 0, change / fit.residual_scale**2, np.nan)
    p = chi_squared_test(np.maximum(statistic, 0.0), df)
    return anova_table({"LR Chisq": statistic, "Df": df, "Pr(>Chisq)": p}, labels, heading)


def _tests_of(fit: ParametricFit) -> tuple[str, ...]:
    """The tests that a fit can have, the default first."""
    if isinstance(fit, Selectable):
        return ("F",) if fit.link is None else ("LR", "Wald", "F")
    if hasattr(fit, "submodels"):
        return ("LR",)
    return ("F", "Chisq") if fit.default_wald_test == "F" else ("Chisq", "F")


def checked_type(fit: ParametricFit, kind: str) -> str:
    """The type of the tests to make, after a warning if the one asked for does not suit."""
    if kind == "III":
        _warn_of_contrasts(designs_of(fit))
    elif not any(design.terms.terms for design in designs_of(fit)):
        warn("the model contains only an intercept: Type III test substituted")
        return "III"
    return kind


def _warn_of_contrasts(designs: Sequence[Design]) -> None:
    """Warn if a type III test is of a term's effect at the baseline of another factor."""
    if factors := {label: None for design in designs for label in _baseline_factors(design)}:
        warn(
            f"the contrasts of {', '.join(factors)} do not sum to zero, so a type III test of a"
            " term that interacts with such a factor is for its baseline level, not for the average"
            " of its levels; refit with contr_sum, or use type II tests"
        )


def _baseline_factors(design: Design) -> list[str]:
    """The factors that interact with another term, under contrasts that do not sum to zero."""
    terms = design.terms
    encodings = dict(zip(terms.predictors, design.encodings, strict=True))
    margins = [set(term) for term in terms.terms]
    return [
        encoding.label
        for term, dummies in zip(terms.terms, design.full_dummies, strict=True)
        for variable, is_full in zip(term, dummies, strict=True)
        if isinstance(encoding := encodings[variable], Categorical)
        and not is_full
        and set(term) - {variable} in margins
        and not _sums_to_zero(encoding)
    ]


def _sums_to_zero(factor: Categorical) -> bool:
    if isinstance(coding := factor.coding(full=False)[0], Indicators):
        return False
    return bool(
        (np.abs(coding.matrix.sum(axis=0)) <= 1e-3 * np.abs(coding.matrix).sum(axis=0)).all()
    )


def _f_table(
    fit: Selectable, kind: str, heading: list[str], error: Fit | None, estimate: str | None
) -> AnovaTable:
    source = fit if error is None else error
    if not (isinstance(source, Selectable) and source.deviance_family == fit.deviance_family):
        raise ArgumentError("'error' must be a fit of the same kind and family")
    if not source.df_residual:
        raise FitError("'error' has no residual degrees of freedom")
    estimate = "pearson" if estimate is None else estimate
    estimate = match_choice("error_estimate", estimate, tuple(_ERROR_ESTIMATES))
    if estimate == "dispersion" and source.has_fixed_dispersion:
        warn("dispersion parameter estimated from the Pearson residuals, not taken as 1")
        estimate = "pearson"
    squares = source.deviance if estimate == "deviance" else source.pearson_squares()
    if estimate == "dispersion":
        squares = source.residual_scale**2 * source.df_residual
    if fit.link is None:
        heading = [f"Anova Table (Type {kind} tests)\n", *heading[1:]]
    else:
        heading = [*heading, f"Error estimate based on {_ERROR_ESTIMATES[estimate]} \n"]
    is_plain = fit.link is None and fit.rank == len(fit.estimates)
    labels, df, change = _by_comparison(fit.submodels(), kind, with_intercept=is_plain)
    change, df = np.append(change, squares), np.append(df, source.df_residual)
    statistic, p = f_test(change, df, squares / source.df_residual, source.df_residual)
    statistic[-1] = p[-1] = np.nan
    name = "F values" if kind == "III" and not is_plain else "F value"
    columns = {"Sum Sq": change, "Df": df, name: statistic, "Pr(>F)": p}
    return anova_table(columns, [*labels, "Residuals"], heading)


def _by_comparison(
    model: Submodels, kind: str, with_intercept: bool
) -> tuple[list[str], Floats, Floats]:
    """Each term's label, df and change in deviance. Only type III can test the intercept."""
    labels, rows = list(model.terms.term_labels), []
    if kind == "III":
        intercept = [model.intercept] * (with_intercept and bool(model.intercept))
        labels = ["(Intercept)"] * len(intercept) + labels
        whole, *others = model.dropping_each([*intercept, *model.groups])
        for other in others:
            df = whole.rank - other.rank
            rows.append((df, other.deviance - whole.deviance if df else 0.0))
    else:
        for term, columns in model.by_term.items():
            containing = [
                c for other, group in model.by_term.items() if term < other for c in group
            ]
            large, small = model.without(containing), model.without([*containing, *columns])
            df = large.rank - small.rank
            rows.append((df, small.deviance - large.deviance if df else np.nan))
    counts, changes = np.array(rows, dtype=float).reshape(-1, 2).T
    return labels, counts, changes


def _wald_table(
    fit: ParametricFit, kind: str, test: str, vcov: CovarianceChoice, heading: list[str]
) -> AnovaTable:
    if len(fit.estimates) != len(column_terms(fit)):
        raise fit.refusal("Anova")
    if vcov is None and isinstance(fit, Selectable):
        # These are the sums of squares in the last weighted least-squares step of the fit.
        labels, df, change = _by_comparison(linear_submodels(fit, fit.triangle), kind, True)
        statistics = change / fit.residual_scale**2
    else:
        if test == "F":
            check_not_aliased(fit, "for Wald F tests, drop the terms that they belong to")
        estimates = estimates_of(fit, vcov)
        effects, heading = term_effects(fit, estimates, kind), [*heading, *estimates.note]
        labels, df = list(effects), np.array([len(each) for each in effects.values()], float)
        statistics = np.array([each @ each for each in effects.values()])
    if test == "F":
        labels, df = [*labels, "Residuals"], np.append(df, fit.df_residual)
        statistics = np.append(statistics, np.nan)
    columns: Columns = {"Df": df} | wald_columns(test, statistics, df, fit.df_residual)
    return anova_table(columns, labels, heading)


def term_effects(fit: ParametricFit, estimates: Estimates, kind: str) -> dict[str, Floats]:
    """Each term's standardised estimates, whose squares add up to its Wald statistic.

    For type II, they are adjusted for the estimates of the terms that contain it.
    """
    first = estimates.values if estimates.values.ndim == 1 else estimates.values[:, 0]
    groups: dict[TermVariables, list[int]] = {}
    for column, (_, term) in enumerate(column_terms(fit)):
        if not np.isnan(first[column]) and (term or kind == "III"):
            groups.setdefault(term, []).append(column)
    effects = {}
    for term, columns in groups.items():
        containing = [
            column
            for other, group in groups.items()
            if kind == "II" and set(term) < set(other)
            for column in group
        ]
        tested = estimates.only([*containing, *columns])
        effects[term_label(term)] = tested.standardised()[len(containing) :]
    return effects
