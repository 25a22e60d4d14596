"""`step` and `stepAIC`: choose a model by AIC, adding or dropping one term at a time.

References
----------
Hastie, T. J. and Pregibon, D. (1992). Generalized linear models. Chapter 6 of Statistical Models
    in S, edited by J. M. Chambers and T. J. Hastie. Wadsworth & Brooks/Cole.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeAlias, TypeVar, cast

import numpy as np
import pandas as pd

from pylm.arguments import checked_number
from pylm.errors import FitError, match_choice
from pylm.fits.fit import Fit
from pylm.inference.comparison.deviance_tests import Columns, anova_table, decreases
from pylm.inference.comparison.scopes import (
    Scope,
    Term,
    TermLabels,
    addable,
    droppable,
    search_bounds,
    term_sets,
)
from pylm.inference.comparison.submodels import ROUNDING, Selectable
from pylm.inference.selection.candidates import (
    NO_CHANGE,
    ByColumns,
    ByRefitting,
    Candidate,
    Criterion,
    Standing,
    candidate,
    checked_fit,
    tests_for,
)
from pylm.inference.selection.largest_model import largest_model
from pylm.inference.selection.single_terms import caller_scope, ready_to_refit
from pylm.printing.model_path import ModelPath
from pylm.printing.numbers import format_number, r_round
from pylm.printing.text import join_lines
from pylm.results.small_numbers import result_frame
from pylm.syntax.calls import with_arguments
from pylm.syntax.deparse import deparse_lines

F = TypeVar("F", bound=Fit)
Bounds: TypeAlias = Scope | Mapping[str, Scope | None] | None

_NO_BETTER = 1e-7


def step(
    fit: F,
    scope: Bounds = None,
    scale: float = 0,
    direction: str | None = None,
    trace: int = 1,
    *,
    steps: int = 1000,
    k: float = 2,
    test: str | None = None,
    data: object = None,
) -> F:
    """Choose a model by AIC, adding or dropping one term at a time.

    Parameters
    ----------
    fit : fitted model
        The fit to start from: any that `drop1` takes.
    scope : str, Formula, fitted model or dict, optional
        The largest model to consider, or a dict of the smallest ("lower") and the largest
        ("upper"). In a formula, ``.`` stands for the terms of `fit`. By default the largest model
        is `fit`.
    scale : float, default 0
        A known dispersion; with 0 it is estimated. For `lm` it makes the criterion Mallows' Cp.
    direction : {"both", "backward", "forward"}, optional
        Whether terms may be dropped ("backward"), added ("forward") or both. The default is "both"
        if there is a `scope`, and otherwise "backward".
    trace : int, default 1
        0 prints nothing. Otherwise the candidates at each step are printed.
    steps : int, default 1000
        The most steps to take.
    k : float, default 2
        The penalty for each coefficient in the AIC. With log(n) the criterion is BIC.
    test : {"F", "Chisq", "LRT", "Rao"}, optional
        A test to show in the printed tables, as for `drop1`. It does not affect the search.
    data : DataFrame, optional
        Data to use in place of the fit's own. A fit that was unpickled needs them for variables
        that it did not use.

    Returns
    -------
    fitted model
        The fit at which the search ends. Its field `anova` lists the steps. Its p-values do not
        allow for the search.

    References
    ----------
    Hastie, T. J. and Pregibon, D. (1992). Generalized linear models. In Statistical Models in S,
        edited by J. M. Chambers and T. J. Hastie. Wadsworth & Brooks/Cole.
    Venables, W. N. and Ripley, B. D. (2002). Modern Applied Statistics with S, 4th edition.
        Springer.

    Examples
    --------
    >>> best = step(lm("mpg ~ wt + drat + hp", data=mtcars), trace=0)
    >>> best.call
    lm(formula = mpg ~ wt + hp, data = mtcars)
    >>> rprint(best.anova)
        Step Df Deviance Resid. Df Resid. Dev      AIC
    1        NA       NA        28   183.6819 63.91902
    2 - drat  1 11.36587        29   195.0478 63.84027
    """
    start = checked_fit("step", fit)
    criterion = Criterion.checked(tests_for(start), scale, k, test, caller_scope(scope))
    search = _Search.within(start, scope, direction, data, criterion, candidate)
    best, table = search.run(steps, _print_table if trace else None)
    return cast(F, replace(best, anova=table))


def stepAIC(
    fit: F,
    scope: Bounds = None,
    scale: float = 0,
    direction: str | None = None,
    trace: int = 1,
    *,
    steps: int = 1000,
    use_start: bool = False,
    k: float = 2,
    test: str | None = None,
    data: object = None,
) -> F:
    """MASS's version of `step`.

    It prints its tables in MASS's way. For `glm_nb` it estimates theta again for every candidate,
    where `step` holds it fixed within a table.

    Parameters
    ----------
    fit : fitted model
        The fit to start from: any that `drop1` takes.
    scope : str, Formula, fitted model or dict, optional
        The largest model to consider, or a dict of the smallest ("lower") and the largest
        ("upper"). In a formula, ``.`` stands for the terms of `fit`. By default the largest model
        is `fit`.
    scale : float, default 0
        A known dispersion; with 0 it is estimated. For `lm` it makes the criterion Mallows' Cp.
    direction : {"both", "backward", "forward"}, optional
        Whether terms may be dropped ("backward"), added ("forward") or both. The default is "both"
        if there is a `scope`, and otherwise "backward".
    trace : int, default 1
        0 prints nothing. Otherwise the candidates at each step are printed.
    steps : int, default 1000
        The most steps to take.
    use_start : bool
        As in R, this has no effect.
    k : float, default 2
        The penalty for each coefficient in the AIC. With log(n) the criterion is BIC.
    test : {"F", "Chisq", "LRT"}, optional
        A test to show in the printed tables, as for `drop1`. It does not affect the search.
    data : DataFrame, optional
        Data to use in place of the fit's own. A fit that was unpickled needs them for variables
        that it did not use.

    Returns
    -------
    fitted model
        The fit at which the search ends. Its field `anova` lists the steps, under the first and
        the last formula. Its p-values do not allow for the search.

    References
    ----------
    Venables, W. N. and Ripley, B. D. (2002). Modern Applied Statistics with S, 4th edition.
        Springer.

    Examples
    --------
    >>> stepAIC(lm("mpg ~ wt + drat + hp", data=mtcars), trace=False).call
    lm(formula = mpg ~ wt + hp, data = mtcars)
    """
    start = checked_fit("stepAIC", fit)
    # The submodels of a fit that estimated a theta hold it fixed, and MASS does not.
    refits = not isinstance(start, Selectable) or "theta" in dir(start)
    tests = ("Chisq",) if refits else ("F", "Chisq")
    criterion = Criterion.checked(tests, scale, k, test, caller_scope(scope))
    kind = ByRefitting if refits else candidate
    search = _Search.within(start, scope, direction, data, criterion, kind)
    best, table = search.run(steps, _print_table_as_mass if trace else None)
    heading = [
        "Stepwise Model Path \nAnalysis of Deviance Table",
        "\nInitial Model:",
        *deparse_lines(start.formula.expr),
        "\nFinal Model:",
        *deparse_lines(best.formula.expr),
        "\n",
    ]
    return cast(F, replace(best, anova=ModelPath(table.assign(Df=table["Df"].abs()), heading)))


Printer: TypeAlias = Callable[[Columns, Sequence[str]], None]


def _print_table(columns: Columns, rows: Sequence[str]) -> None:
    print(anova_table(columns, rows, ()))


def _print_table_as_mass(columns: Columns, rows: Sequence[str]) -> None:
    names = {"Pr(>F)": "Pr(F)", "Pr(>Chi)": "Pr(Chi)"}
    if "RSS" in columns:
        names["F value"] = "F Value"
    _print_table({names.get(name, name): column for name, column in columns.items()}, rows)


class _Change(NamedTuple):
    sign: str
    term: Term
    text: str


class _Search(NamedTuple):
    """The `lower` terms must stay, and the `upper` ones may be added."""

    start: Candidate
    lower: TermLabels
    upper: TermLabels

    @classmethod
    def within(
        cls,
        fit: Fit,
        scope: Bounds,
        direction: str | None,
        data: object,
        criterion: Criterion,
        kind: Callable[[Fit, Criterion], Candidate],
    ) -> _Search:
        if direction is None:
            direction = "backward" if scope is None else "both"
        direction = match_choice("direction", direction, ("both", "backward", "forward"))
        lower, upper = search_bounds(fit.terms, scope, direction)
        start = kind(ready_to_refit(fit, upper, data, criterion.caller), criterion)
        if isinstance(start, ByColumns) and start.model.fitted is None:
            largest = largest_model(start.start, lower, upper, criterion.caller)
            start = replace(start, largest=largest)
        return cls(start, lower, upper)

    def run(self, steps: int, printer: Printer | None) -> tuple[Fit, pd.DataFrame]:
        """The fit at which the search ends, and the table of its steps."""
        most, model = int(checked_number("steps", steps)), self.start
        changes, path = [""], [model.standing()]
        if not math.isfinite(path[0].value):
            problem = "not defined" if math.isnan(path[0].value) else "infinite"
            raise FitError(f"AIC is {problem} for this model, so 'step' cannot proceed")
        if printer:
            print(_headline("Start", path[0], model))
        while len(path) <= most and (change := self._best_change(model, printer)):
            model = model.changed(change.sign, change.term)
            self.start.check_rows(model, change.text)
            reached = model.standing()
            if printer:
                print("\n" + _headline("Step", reached, model))
            if reached.value >= path[-1].value + _NO_BETTER:
                break
            changes.append(change.text)
            path.append(reached)
        name = model.criterion_name if len(path) > 1 else "AIC"
        best = _with_formula_in_call(model.fitted()) if model is self.start else model.fitted()
        return best, _path_table(changes, path, name)

    def _best_change(self, model: Candidate, printer: Printer | None) -> _Change | None:
        """The change that most lowers the criterion, or None. An aliased term is dropped first."""
        changes, tables = [_Change("", Term([]), NO_CHANGE)], []
        if terms := droppable(term_sets(model.terms), self.lower):
            changes += [_Change("-", term, f"- {label}") for term, label in terms.items()]
            tables.append(model.deletions(terms))
            if len(aliased := np.flatnonzero(tables[0]["Df"] == 0)):
                return changes[int(aliased[-1])]
        if terms := addable(term_sets(model.terms), self.upper):
            changes += [_Change("+", term, f"+ {label}") for term, label in terms.items()]
            tables.append(model.additions(terms))
        if not tables:
            return None
        first, *rest = tables  # Each starts with the unchanged model, which is needed once.
        columns = {k: np.concatenate([first[k], *(each[k][1:] for each in rest)]) for k in first}
        order = np.argsort(columns[model.criterion_name], kind="stable")
        order = order[columns["Df"][order] != 0]
        if printer:
            ranked = {name: column[order] for name, column in columns.items()}
            printer(ranked, [changes[row].text for row in order])
        return changes[int(order[0])] if order[0] else None


def _with_formula_in_call(fit: Fit) -> Fit:
    """As in R, the Call line spells out the formula even if no step was taken."""
    origin = fit.origin
    call = with_arguments(
        origin.call, {"formula": fit.formula.expr}, tuple(origin.arguments), fit.dots
    )
    return replace(fit, origin=replace(origin, call=call))


def _headline(word: str, reached: Standing, model: Candidate) -> str:
    value = format_number(float(r_round(reached.value, 2)))
    return join_lines([f"{word}:  AIC={value}", *deparse_lines(model.terms.formula)])


def _path_table(changes: Sequence[str], path: Sequence[Standing], criterion: str) -> pd.DataFrame:
    df, deviance, values = zip(*path, strict=True)
    change = np.abs(decreases(deviance))
    table = pd.DataFrame(
        {
            "Step": changes,
            "Df": 0.0 - decreases(df),
            "Deviance": np.where(change < ROUNDING * np.array(deviance), 0.0, change),
            "Resid. Df": df,
            "Resid. Dev": deviance,
            criterion: values,
        }
    )
    return result_frame(table)
