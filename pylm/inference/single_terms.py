"""`drop1` and `add1`: the models that are one term away from a fit."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self, TypeVar

import numpy as np

from pylm.errors import ArgumentError, user_frame, warn
from pylm.inference.arguments import checked_number, chosen_test
from pylm.inference.deviance_tests import Columns, anova_table, chi_squared_test, f_test
from pylm.inference.likelihood import extractAIC, log_misfit
from pylm.inference.scopes import (
    Labelled,
    Scope,
    addable,
    changed_formula,
    check_within,
    droppable,
    listed_terms,
    scope_terms,
    term_sets,
)
from pylm.inference.submodels import (
    GeneralisedSubmodels,
    LinearSubmodels,
    Submodel,
    Submodels,
    larger_submodels,
    selectable,
    submodels_of,
)
from pylm.inference.update import refit
from pylm.linalg.blocks import Array
from pylm.models.fit import Fit
from pylm.models.glm import GeneralisedModel
from pylm.printing.anova_table import AnovaTable
from pylm.printing.numbers import format_number
from pylm.syntax.deparse import deparse_lines

F = TypeVar("F", bound=Fit)

NO_CHANGE = "<none>"
_PERFECT_FIT = 1e-10


def drop1(
    fit: Fit,
    scope: Scope | Iterable[str] | None = None,
    scale: float = 0,
    *,
    test: str | None = None,
    k: float = 2,
) -> AnovaTable:
    """What happens to a fit when each term is dropped in turn.

    `scope` is a formula or a list of labels; by default, the terms that no interaction needs.
    `test` is "F", "Chisq" (or "LRT") or, for `glm`, "Rao". `k` is the penalty in the AIC, and
    `scale` a known dispersion.

    >>> drop1(lm("mpg ~ wt + hp", data=mtcars))
    Single term deletions
    <BLANKLINE>
    Model:
    mpg ~ wt + hp
           Df Sum of Sq    RSS    AIC
    <none>              195.05 63.840
    wt      1   252.627 447.67 88.427
    hp      1    83.274 278.32 73.217
    """
    fit = selectable("drop1", fit)
    criterion, present = Criterion.of(fit, scale, k, test), term_sets(fit.terms)
    if scope is None:
        terms = droppable(present, {})
    elif (listed := listed_terms(scope)) is not None:
        terms = listed
    else:
        terms = scope_terms(fit.terms, scope)
    check_within(terms, present, "'scope'", "the model")
    columns = criterion.deletions(submodels_of(fit), terms)
    return _table("Single term deletions", fit, criterion, terms, columns)


def add1(
    fit: Fit,
    scope: Scope | Iterable[str] | None = None,
    scale: float = 0,
    *,
    test: str | None = None,
    k: float = 2,
    data: object = None,
) -> AnovaTable:
    """What happens to a fit when each term of `scope` is added in turn.

    `scope` is a formula, a larger fit or a list of labels. `data` replaces the fit's own, as one
    that was unpickled may need. The other arguments are those of `drop1`.

    >>> add1(lm("mpg ~ wt", data=mtcars), "~ . + hp + drat")
    Single term additions
    <BLANKLINE>
    Model:
    mpg ~ wt
           Df Sum of Sq    RSS    AIC
    <none>              278.32 73.217
    hp      1    83.274 195.05 63.840
    drat    1     9.081 269.24 74.156
    """
    caller = user_frame()[0]
    fit = with_data(selectable("add1", fit), data, caller)
    criterion, present = Criterion.of(fit, scale, k, test), term_sets(fit.terms)
    terms = listed_terms(() if scope is None else scope)
    if terms is None:
        upper = scope_terms(fit.terms, scope)
        if upper:
            check_within(present, upper, "the model", "'scope'")
        terms = addable(present, upper)
    if not terms:
        raise ArgumentError("no terms in 'scope' for adding to the model, as in \"~ . + x\"")
    larger = larger_submodels(fit, changed_formula(fit.terms, "+", terms.values()), caller)
    columns = criterion.additions(submodels_of(fit), larger, terms)
    return _table("Single term additions", fit, criterion, terms, columns)


def with_data(fit: F, data: object, caller: object) -> F:
    return fit if data is None else refit(fit, None, caller, {"data": data})


def _table(
    title: str, fit: Fit, criterion: Criterion, terms: Labelled, columns: Columns
) -> AnovaTable:
    heading = [title, "\nModel:", *deparse_lines(fit.formula.expr)]
    if criterion.scale:
        heading.append(f"\nscale:  {format_number(criterion.scale)} \n")
    return anova_table(columns, [NO_CHANGE, *terms.values()], heading)


@dataclass(frozen=True)
class Criterion:
    """How neighbouring models are judged. Tables have a first row for the model as it stands."""

    scale: float
    k: float
    test: str

    @classmethod
    def of(cls, fit: Fit, scale: float, k: float, test: str | None) -> Self:
        tests = ("F", "Chisq", "Rao") if isinstance(fit, GeneralisedModel) else ("F", "Chisq")
        return cls(checked_number("scale", scale), checked_number("k", k), chosen_test(test, tests))

    def name(self, model: Submodels) -> str:
        return "Cp" if self.scale and isinstance(model, LinearSubmodels) else "AIC"

    def value(self, model: Submodels) -> float:
        """What `extractAIC` gives for the whole `model`."""
        if isinstance(model, GeneralisedSubmodels):
            return float(extractAIC(model.fit, k=self.k)[1])
        rank, deviance, _ = model.whole
        misfit = log_misfit(deviance, model.size, self.scale)
        return float(misfit + self.k * (rank + model.size - model.nobs))

    def deletions(self, model: Submodels, terms: Labelled) -> Columns:
        found = model.dropping_each([model.by_term[term] for term in terms])
        return self._columns(model, model, found, adding=False)

    def additions(self, model: Submodels, larger: Submodels, terms: Labelled) -> Columns:
        """`larger` has the terms of `model` and all the new `terms`."""
        if larger.size < model.size:
            warn(f"using the {larger.size}/{model.size} rows from a combined fit")
        base = [*larger.intercept, *(c for term in model.by_term for c in larger.by_term[term])]
        found = larger.adding_each(base, [larger.by_term.get(term, []) for term in terms])
        return self._columns(model, larger, found, adding=True)

    def _columns(
        self, model: Submodels, source: Submodels, found: Sequence[Submodel], adding: bool
    ) -> Columns:
        ranks, deviance = np.array([each[:2] for each in found], dtype=float).T

        def gain(values: Array) -> Array:
            """How far the larger of each pair of models lies below the smaller."""
            with np.errstate(invalid="ignore"):
                gap = values[0] - values if adding else values - values[0]
            gap[0] = np.nan
            return np.maximum(gap, 0.0)

        df = gain(-ranks)
        deviance[df == 0] = deviance[0]
        if isinstance(source, GeneralisedSubmodels):
            fit, dispersion = source.fit, self.scale or source.fit.dispersion
            is_normal = fit.family.family == "gaussian"
            misfit = (
                log_misfit(deviance, source.size, self.scale)
                if is_normal
                else deviance / dispersion
            )
            columns = {"Df": df, "Deviance": deviance}
            if fit.family.has_likelihood:
                aic = misfit + self.k * ranks
                columns["AIC"] = aic - aic[0] + self.value(model)
            if self.test == "Chisq":
                columns["LRT" if dispersion == 1 else "scaled dev."] = gain(misfit)
            if self.test == "F" and fit.family.has_fixed_dispersion:
                warn(f"F test assumes 'quasi{fit.family.family}' family")
            if self.test == "Rao":
                pairs = ((found[0], each) if adding else (each, found[0]) for each in found[1:])
                score = np.array([np.nan, *(source.score(*pair) / dispersion for pair in pairs)])
                columns["Rao score" if dispersion == 1 else "scaled Rao sc."] = score
                columns["Pr(>Chi)"] = chi_squared_test(score, df)
        else:
            assert isinstance(model, LinearSubmodels)
            if model.whole.deviance < _PERFECT_FIT * model.explained:
                warn("attempting model selection on an essentially perfect fit is nonsense")
            misfit = log_misfit(deviance, source.size, self.scale)
            columns = {"Df": df, "Sum of Sq": gain(deviance), "RSS": deviance}
            columns[self.name(model)] = misfit + self.k * ranks
        if self.test == "Chisq":
            columns["Pr(>Chi)"] = chi_squared_test(gain(misfit), df)
        if self.test == "F":
            error_df = model.nobs - model.whole.rank - df * adding
            with np.errstate(all="ignore"):
                variance = (deviance if adding else deviance[0]) / error_df
            columns["F value"], columns["Pr(>F)"] = f_test(gain(deviance), df, variance, error_df)
        return columns
