"""From a user's call of a model function to a `Request`, and on to a fit."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from typing import Any, TypeVar

from pylm.errors import ArgumentError, user_frame
from pylm.fits.fit import Fit
from pylm.fits.origin import Context
from pylm.fits.request import Request
from pylm.matching import signature_of
from pylm.rlang.scopes import Scope
from pylm.rlang.sources import sources_of
from pylm.syntax.calls import capture_call
from pylm.syntax.spelling import QUOTED
from pylm.syntax.terms import Terms

# The arguments that make a model frame, and so carry over when a fit is given as a formula.
_FRAME_ARGUMENTS = ("data", "subset", "weights", "na_action", "offset")
F = TypeVar("F", bound=Fit)


def fit_model(model: type[F], function: Callable[..., F], arguments: Mapping[str, Any]) -> F:
    """Answer a user's call of `function`; `arguments` are its ``locals()`` on entry."""
    _check_order(function, arguments)
    return model.estimate(make_request(function, arguments, model.specials, model.dots))


def _check_order(function: Callable[..., object], arguments: Mapping[str, Any]) -> None:
    """Name the slips that habits from Python's other libraries lead to."""
    name, order = function.__name__, signature_of(function).positional
    first, second = arguments[order[0]], arguments[order[1]]
    if not isinstance(first, str | Fit) and (_is_table(first) or hasattr(type(first), "__array__")):
        hint = f"; for matrices, use {name}_fit(X, y)" if name in ("lm", "glm") else ""
        raise ArgumentError(
            f"the formula comes first in the order of {name}()'s arguments, as in"
            f' {name}("y ~ x", data=d), but this is of type {type(first).__name__}'
            + ("" if isinstance(second, str) else hint)
        )
    if order[1] != "data" and _is_table(second):
        raise ArgumentError(
            f"as in R, the order of {name}()'s arguments is {', '.join(order[:3])}, so the data"
            f' cannot come second; name them, as in {name}("y ~ x", data=d)'
        )


def _is_table(thing: object) -> bool:
    return isinstance(thing, Mapping) or hasattr(type(thing), "columns")


def make_request(
    function: Callable[..., object],
    arguments: Mapping[str, Any],
    specials: tuple[str, ...] = (),
    dots: tuple[str, ...] = (),
) -> Request:
    signature, defaults = signature_of(function).names, signature_of(function).defaults
    given = {
        name: value
        for name in signature
        if (value := arguments[name]) is not defaults.get(name, ...)
    }
    frame = user_frame()[0]
    call = capture_call(function.__name__, signature, given, frame, dots)
    kept = {name: arguments[name] for name in signature if name != "scope"}
    written = {each.name: each.value for each in call.arguments}
    captured, sources = None, sources_of(written, kept, frame)
    learned = kept["formula"].learned if isinstance(kept["formula"], Terms) else None
    if isinstance(earlier := kept["formula"], Fit):
        # As in aov(fit), a fit stands for its formula and its rows.
        earlier.origin.check_whole(given.keys() | earlier.origin.withheld - kept.keys())
        _check_nothing_is_lost(earlier, function.__name__, kept)
        unset = [name for name in _FRAME_ARGUMENTS if name in kept and name not in given]
        kept |= {name: earlier.origin.arguments.get(name) for name in unset}
        kept["formula"], captured = earlier.formula, earlier.origin.captured
        context = earlier.origin.context
        sources |= {name: context.sources[name] for name in unset if name in context.sources}
        learned = earlier.terms.learned if "data" in given else context.learned
    formulas = [value for name, value in given.items() if name in QUOTED]
    caller = Scope(checked_scope(arguments.get("scope"), frame), formulas)
    return Request(call, kept, caller, captured, Context(sources, {}, learned), specials)


def _check_nothing_is_lost(earlier: Fit, function: str, takes: Collection[str]) -> None:
    for name in _FRAME_ARGUMENTS:
        if name not in takes and earlier.origin.arguments.get(name) is not None:
            raise ArgumentError(
                f"{function}() has no '{name}', which the given fit has; to fit without it,"
                " pass formula(fit) and the data"
            )


def checked_scope(scope: object, caller: object) -> Any:
    if scope is not None and not isinstance(scope, Mapping):
        raise ArgumentError(f"'scope' must be a dict of variables, not {type(scope).__name__}")
    return caller if scope is None else scope
