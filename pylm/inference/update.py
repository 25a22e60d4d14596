"""`update`: fit a model again, from its stored arguments, with some of them changed."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from numbers import Real
from typing import Any, TypeVar, overload

from pylm.design.views import plain_names
from pylm.errors import ArgumentError, did_you_mean, user_frame, warn
from pylm.inference.dispatch import refuse
from pylm.models.fit import Fit, checked_scope
from pylm.models.request import QUOTED, Request
from pylm.rlang.environment import Environment
from pylm.syntax.calls import capture_call, with_arguments
from pylm.syntax.formulas import Formula, formula_text, update_formula, variable_names
from pylm.syntax.parser import parse
from pylm.syntax.terms import sides
from pylm.syntax.tree import Call, Expr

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
    new, renewed = None, set()
    if formula is not None:
        change = parse(formula_text(formula))
        new, renewed = Formula(fit.updated_formula(change)), _renewed(fit, change, caller)
    updated = type(fit).estimate(new_request(fit, new, caller, changes, call, renewed))
    present = plain_names(updated.frame).values()
    for name in updated.origin.arguments.get("contrasts") or ():
        if name not in present:
            warn(f"variable '{name}' is absent, its contrast will be ignored")
    return updated


def _renewed(fit: Fit, change: Expr, caller: Any) -> set[str]:
    """The captured names that mean what they mean now, since `change` writes them out again.

    They are a simulated response, or a number such as a degree that a loop has moved on. Those
    that a ``.`` also brings along stay as they were.
    """
    captured, (response, right) = fit.origin.captured, sides(change)
    names = {name for name in variable_names(right) if isinstance(captured.get(name), Real)}
    names.update(() if response is None else variable_names(response))
    for new, old in zip((response, right), sides(fit.formula.expr), strict=True):
        if old is not None and (new is None or "." in variable_names(new)):
            names.difference_update(variable_names(old))
    return set(filter(Environment(None, caller).has, names))


def new_request(
    fit: Fit,
    formula: Formula | None,
    caller: object,
    changes: Mapping[str, Any] | None = None,
    call: Call | None = None,
    renewed: Collection[str] = (),
) -> Request:
    """The call of `fit` with a whole new `formula`. New and `renewed` names are the `caller`'s."""
    origin, changes = fit.origin, changes or {}
    arguments, call = {**origin.arguments, **changes}, call or origin.call
    if formula is not None:
        arguments["formula"] = formula.text
        call = with_arguments(call, {"formula": formula.expr}, tuple(arguments))
    # A name in a newly quoted argument means what it means now, as in a loop over `subset="-i"`.
    quoted = [value for name, value in changes.items() if name in QUOTED and isinstance(value, str)]
    fresh = {name for text in quoted for name in variable_names(parse(text))}
    fresh.difference_update(variable_names(fit.formula.expr))
    fresh.update(renewed)
    captured = {name: value for name, value in origin.captured.items() if name not in fresh}
    return Request(call, arguments, caller, captured, "contrasts" not in changes)
