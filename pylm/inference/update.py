"""`update`: fit a model again, from its stored arguments, with some of them changed."""

from __future__ import annotations

import sys
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from functools import cache, lru_cache
from numbers import Real
from typing import Any, TypeVar, overload

from pylm.argument_kinds import with_checked_flags
from pylm.design.views import plain_names
from pylm.errors import ArgumentError, user_frame, warn
from pylm.fits.dispatch import dispatch, refuse
from pylm.fits.fit import Fit
from pylm.fits.front_end import checked_scope
from pylm.fits.origin import Context
from pylm.fits.request import Request
from pylm.matching import also_called, full_names, signature_of
from pylm.rlang.environment import Environment
from pylm.rlang.scopes import Scope
from pylm.rlang.sources import check_variables_unchanged, sources_of
from pylm.syntax.calls import with_arguments, written_arguments
from pylm.syntax.formulas import Formula, as_formula, formula_text, update_formula
from pylm.syntax.namespaces import Bindings
from pylm.syntax.parser import parse
from pylm.syntax.spelling import QUOTED
from pylm.syntax.terms import Terms, sides, variable_names
from pylm.syntax.tree import Call, Expr

F = TypeVar("F", bound=Fit)


@overload
def update(fit: F, formula: str | Formula | None = ..., **options: Any) -> F: ...
@overload
def update(fit: str | Formula, formula: str | Formula) -> Formula: ...
@also_called(fml="formula")
def update(fit: Any, formula: str | Formula | None = None, **options: Any) -> Any:
    """Fit a model again, with a changed formula or other changed arguments.

    Parameters
    ----------
    fit : fitted model, Formula or str
        A fit from any model function, or a formula to change.
    formula : str or Formula, optional
        The new formula, in which ``.`` stands for the same side of the old one.
    **options
        New values for any arguments of the function that made the fit, whose help describes them.
        None restores the default. Every model takes `data`, `subset`, `na_action` and
        `scope`. The chief others are:

        - `lm`, `aov`: `weights`, `offset`, `contrasts`, `singular_ok` and `tol`.
        - `glm`: `family`, `weights`, `offset`, `contrasts`, `singular_ok`, `start` and `control`.
        - `nls`: `start`, `weights`, `algorithm`, `lower`, `upper`, `control` and `trace`.
        - `rq`: `tau`, `weights`, `contrasts` and `method`.
        - `rlm`: `psi`, `weights`, `contrasts`, `scale_est`, `init`, `maxit` and `acc`.
        - `knn`: `k` and `scale`.
        - `mle`: `start`, `fixed`, `lower` and `upper`. It has no formula or data.

    Returns
    -------
    fitted model or Formula
        The new fit, or the new formula if `fit` is a formula. The old fit is unchanged.

    Notes
    -----
    If the data have gained columns since the fit, these can be used. If their rows or the values in
    use have changed, `data` must be given; and so must changed `weights`, `subset` or `offset`.

    References
    ----------
    Chambers, J. M. (1992). Linear models. In Statistical Models in S, edited by J. M. Chambers and
        T. J. Hastie. Wadsworth & Brooks/Cole.

    Examples
    --------
    >>> fit = lm("mpg ~ wt", data=mtcars)
    >>> update(fit, ". ~ . + hp", subset="am == 1").call
    lm(formula = mpg ~ wt + hp, data = mtcars, subset = am == 1)
    """
    if isinstance(fit, str | Formula | Terms) and formula is not None:
        old, change = as_formula(fit), as_formula(formula)
        bindings = Bindings({**(change.bindings or {}), **(old.bindings or {})})
        return Formula(update_formula(old.expr, change.expr), bindings)
    if not isinstance(fit, Fit):
        refuse("update", fit)
    if not fit.has_formula:
        if formula is not None:
            raise ArgumentError(f"{fit.description} has no formula to change")
        return dispatch("update", None, fit, **options)
    frame = user_frame()[0]
    known = tuple({**fit.origin.arguments, **_defaults(fit.function)})
    names = full_names(options, (*known, "scope"), f"{fit.function}()") if options else {}
    changes = {names[key]: value for key, value in options.items()}
    if public := _public(fit.function):
        changes = with_checked_flags(public, changes)
    scope = changes.pop("scope", None)
    quoted = [value for name, value in changes.items() if name in QUOTED]
    caller = Scope(checked_scope(scope, frame), [formula, *quoted])
    written = written_arguments("update", options, frame)
    spelled = {name: written[key] for key, name in names.items() if name != "scope"}
    for name, value in changes.items():
        if name in QUOTED and isinstance(value, str):
            spelled[name] = parse(value)
    call = with_arguments(fit.origin.call, spelled, known, fit.dots)
    new, renewed = None, set(scope or ())
    if formula is not None:
        edit = parse(formula_text(formula))
        new = Formula(fit.updated_formula(edit))
        renewed |= _renewed(fit, edit, caller)
    # Variables in a new quoted argument take their current values, as in a loop with subset="-i".
    if quoted:
        renewed |= _names(quoted) - _names([fit.formula])
    kept = (changes.get(name, fit.origin.arguments.get(name)) for name in QUOTED - {"formula"})
    used = _names([new or fit.formula, *kept])
    if scope is None:
        check_variables_unchanged(
            fit.origin.captured, fit.origin.context.homes, sorted(used - renewed)
        )
    fit = with_current_data(fit, used, changes)
    request = new_request(fit, new, caller, changes, call, renewed)
    if scope is not None:
        request.context = request.context._replace(homes={})
    if sources := sources_of(spelled, changes, frame):
        request.context = request.context._replace(sources={**request.context.sources, **sources})
    updated = fit.refitted(request)
    present = plain_names(updated.frame).values()
    for name in updated.origin.arguments.get("contrasts") or ():
        if name not in present:
            warn(f"variable '{name}' is absent, its contrast will be ignored")
    return updated


def _names(formulas: Collection[object]) -> set[str]:
    """The variables in those of `formulas` that are formulas or quoted expressions."""
    texts = [parse(each) for each in formulas if isinstance(each, str)]
    trees = [each.expr for each in formulas if isinstance(each, Formula)]
    return set().union(*map(_variables_in, texts + trees))


@lru_cache(maxsize=256)
def _variables_in(expr: Expr) -> frozenset[str]:
    return frozenset(variable_names(expr))


def with_current_data(fit: F, names: Iterable[str], replaced: Collection[str] = ()) -> F:
    """`fit`, with any columns that its data have gained since it was fitted.

    The columns that it used or that are in `names` must not have changed. Nor must its weights,
    subset or offset, unless these are to be `replaced`.
    """
    origin, used = fit.origin, fit.origin.columns.union(names)
    for name, source in origin.context.sources.items():
        fitted = origin.arguments.get(name)
        if name not in replaced and (current := source.current(name, fitted, used)) is not fitted:
            origin = replace(origin, arguments={**origin.arguments, name: current})
    return fit if origin is fit.origin else replace(fit, origin=origin)


def _renewed(fit: Fit, change: Expr, caller: Any) -> set[str]:
    """The variables from outside the data that a refit must look up again.

    They are those that `change` names as the response (a simulated one, say) or that hold a single
    value (the degree of a polynomial in a loop, say). A variable that a ``.`` also stands for keeps
    the value that it had.
    """
    captured, (response, right) = fit.origin.captured, sides(change)
    if not captured:
        return set()
    names = {name for name in variable_names(right) if isinstance(captured.get(name), Real | str)}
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
    """The request to refit `fit` with a complete new `formula` and with `changes` of arguments.

    Variables that are new, or are listed in `renewed`, are looked up in the scope `caller`.
    """
    origin, changes = fit.origin, changes or {}
    origin.check_whole(changes)
    # A stored fit may be older than some of its function's arguments.
    defaults, call = _defaults(fit.function), call or origin.call
    given = {
        name: defaults.get(name) if value is None else value for name, value in changes.items()
    }
    arguments = {**origin.arguments, **defaults, **origin.arguments, **given}
    if formula is not None:
        arguments["formula"] = formula.text
        call = with_arguments(call, {"formula": formula.expr}, tuple(arguments), fit.dots)
    captured = {name: value for name, value in origin.captured.items() if name not in renewed}
    sources, homes, learned = origin.context
    sources = {name: source for name, source in sources.items() if name not in changes}
    context = Context(sources, homes, learned if formula is None else None)
    return Request(
        call, arguments, caller, captured, context, fit.specials, "contrasts" not in changes
    )


def _public(function: str) -> Any:
    return getattr(sys.modules["pylm"], function, None)


@cache
def _defaults(function: str) -> Mapping[str, object]:
    public = _public(function)
    defaults = {} if public is None else signature_of(public).defaults
    return {name: value for name, value in defaults.items() if name != "scope"}
