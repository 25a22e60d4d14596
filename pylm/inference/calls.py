"""The Call line of a function that makes no fit."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from pylm.errors import user_frame
from pylm.matching import signature_of
from pylm.syntax.calls import capture_call
from pylm.syntax.formulas import Formula
from pylm.syntax.spelling import r_name


def users_call(
    function: Callable[..., object],
    values: Mapping[str, Any],
    further: Mapping[str, Any] = {},
    as_written: bool = False,
) -> Formula:
    """The call of `function` that the user is making; `values` are its ``locals()`` on entry.

    The arguments come in the order of the parameters, unless `as_written`.
    """
    names, defaults = signature_of(function).names, signature_of(function).defaults
    given = {name: values[name] for name in names if values[name] is not defaults.get(name, ...)}
    order = names[:1] if as_written else names
    call = capture_call(function.__name__, order, {**given, **further}, user_frame()[0])
    return Formula(replace(call, function=r_name(function.__name__)))
