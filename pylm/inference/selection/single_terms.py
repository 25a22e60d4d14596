"""`drop1` and `add1`: the models that are one term away from a fit."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import TypeVar

from pylm.errors import ArgumentError, user_frame
from pylm.inference.comparison.deviance_tests import Columns, anova_table
from pylm.inference.comparison.scopes import (
    Labelled,
    Scope,
    addable,
    check_within,
    droppable,
    listed_terms,
    scope_terms,
    term_sets,
)
from pylm.inference.comparison.submodels import (
    larger_submodels,
    selectable,
    submodels_of,
)
from pylm.inference.selection.neighbours import NO_CHANGE, Criterion
from pylm.inference.update import new_request
from pylm.models.fit import Fit
from pylm.printing.anova_table import AnovaTable
from pylm.printing.numbers import format_number
from pylm.syntax.deparse import deparse_lines

F = TypeVar("F", bound=Fit)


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
    columns = criterion.additions(submodels_of(fit), terms, partial(larger_submodels, fit, caller))
    return _table("Single term additions", fit, criterion, terms, columns)


def with_data(fit: F, data: object, caller: object) -> F:
    if data is None:
        return fit
    return type(fit).estimate(new_request(fit, None, caller, {"data": data}))


def _table(
    title: str, fit: Fit, criterion: Criterion, terms: Labelled, columns: Columns
) -> AnovaTable:
    heading = [title, "\nModel:", *deparse_lines(fit.formula.expr)]
    if criterion.scale:
        heading.append(f"\nscale:  {format_number(criterion.scale)} \n")
    return anova_table(columns, [NO_CHANGE, *terms.values()], heading)
