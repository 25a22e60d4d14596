"""`update`: fit a model again, from its stored arguments, with some of them changed."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, overload

from pylm.errors import ArgumentError, did_you_mean, user_frame
from pylm.inference.dispatch import refuse
from pylm.models.fit import Fit, checked_scope
from pylm.models.request import QUOTED, Request
from pylm.syntax.calls import capture_call, with_arguments
from pylm.syntax.formulas import Formula, formula_text, update_formula, variable_names
from pylm.syntax.parser import parse
from pylm.syntax.tree import Call

F = TypeVar("F", bound=Fit)


@overload
def update(fit: F, formula: str | Formula | None = ..., **changes: Any) -> F: ...
@overload
def update(fit: str | Formula, formula: str | Formula) -> Formula: ...
def update(fit: Any, formula: str | Formula | None = None, **changes: Any) -> Any:
    """Refit with a new formula, in which ``.`` is what was there, or with other arguments.

    An argument set to None is dropped. Given a formula in place of a fit, it gives a formula.

    >>> fit = lm("mpg ~ wt", data=mtcars)
    >>> update(fit, ". ~ . + hp", subset="am == 1").call
    lm(formula = mpg ~ wt + hp, data = mtcars, subset = am == 1)
    """
    if isinstance(fit, str | Formula) and formula is not None:
        return Formula(update_formula(parse(formula_text(fit)), parse(formula_text(formula))))
    if not isinstance(fit, Fit):
        refuse("update", fit)
    frame = user_frame()[0]
    caller = checked_scope(changes.pop("scope", None), frame)
    known = fit.origin.arguments
    for name in changes.keys() - known.keys():
        raise ArgumentError(f"{fit.function}() has no argument '{name}'{did_you_mean(name, known)}")
    written = capture_call("update", ("fit", "new"), changes, quoted=QUOTED, frame=frame)
    spelled = Call("update", tuple(a for a in written.arguments if a.name != "formula"))
    call = with_arguments(fit.origin.call, spelled, tuple(known))
    new = None
    if formula is not None:
        new = Formula(fit.updated_formula(parse(formula_text(formula))))
    return refit(fit, new, caller, changes, call)


def refit(
    fit: F,
    formula: Formula | None,
    caller: object,
    changes: Mapping[str, Any] | None = None,
    call: Call | None = None,
) -> F:
    """`fit` again, with a whole new `formula` if one is given. New names come from `caller`."""
    return type(fit).estimate(new_request(fit, formula, caller, changes, call))


def new_request(
    fit: Fit,
    formula: Formula | None,
    caller: object,
    changes: Mapping[str, Any] | None = None,
    call: Call | None = None,
) -> Request:
    origin, changes = fit.origin, changes or {}
    arguments, call = {**origin.arguments, **changes}, call or origin.call
    if formula is not None:
        arguments["formula"] = formula.text
        call = with_arguments(call, {"formula": formula.expr}, tuple(arguments))
    # A name in a newly quoted argument means what it means now, as in a loop over `subset="-i"`.
    quoted = [value for name, value in changes.items() if name in QUOTED and isinstance(value, str)]
    fresh = {name for text in quoted for name in variable_names(parse(text))}
    fresh.difference_update(variable_names(fit.formula.expr))
    captured = {name: value for name, value in origin.captured.items() if name not in fresh}
    return Request(call, arguments, caller, captured)
