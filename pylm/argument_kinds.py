"""Holding the arguments of a public function to the kinds that its annotations name."""

import inspect
import re
import reprlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cache
from numbers import Real
from typing import Any

import numpy as np

from pylm.errors import ArgumentError, LimitError, PylmError

_FLAG = (int, np.bool_)
# What each annotation admits, and how a message says so. Any other annotation admits everything.
_KINDS: dict[str, tuple[Any, str]] = {
    "bool": (_FLAG, "True or False"),
    "int": (Real, "one whole number"),
    "float": (Real, "one number"),
    "str": (str, "one string"),
    "Mapping": (Mapping, "a dict"),
    "Sequence": (list | tuple | range, "a list"),
    "Iterable": (Iterable, "a list"),
    "Callable": (Callable, "a function"),
    "None": (type(None), ""),
}
_TOO_LARGE = ("Maximum allowed", "array is too big")


@cache
def _kinds_of(function: Callable[..., object]) -> dict[str, list[str]]:
    """The alternatives in each parameter's annotation, without their modules and brackets."""
    kinds = {}
    for name, parameter in inspect.signature(function).parameters.items():
        text = inspect.formatannotation(parameter.annotation).strip("'")
        count = 1
        while count:
            text, count = re.subn(r"\[[^][]*\]", "", text)
        kinds[name] = [part.strip().rpartition(".")[2] for part in text.split("|")]
    return kinds


@cache
def flags_of(function: Callable[..., object]) -> dict[str, bool]:
    """The parameters that are True or False, and whether each may also be None."""
    return {
        name: "None" in kinds
        for name, kinds in _kinds_of(function).items()
        if set(kinds) - {"None"} == {"bool"}
    }


def checked_flag(name: str, value: object) -> bool:
    # To Python, the text "FALSE" is true.
    if not isinstance(value, _FLAG):
        raise ArgumentError(f"'{name}' must be True or False, not {reprlib.repr(value)}")
    return bool(value)


def as_flag(name: str, value: object, may_be_none: bool) -> bool | None:
    return None if value is None and may_be_none else checked_flag(name, value)


def with_checked_flags(function: Callable[..., object], given: Mapping[str, Any]) -> dict[str, Any]:
    """Arguments by name, for a refit that takes them without a call of `function`."""
    flags = flags_of(function)
    return {
        name: as_flag(name, value, flags[name]) if name in flags else value
        for name, value in given.items()
    }


def cause_of(
    error: Exception, function: Callable[..., object], given: Mapping[str, object], called: str
) -> PylmError | None:
    """The fault in the arguments that made Python or a library raise `error`, if one is plain.

    Looking only after a failure costs a good call nothing, and refuses nothing that works.
    """
    if isinstance(error, MemoryError) or str(error).startswith(_TOO_LARGE):
        return LimitError(f"{called} needs more memory than this machine has")
    if not isinstance(error, TypeError | ValueError | AttributeError | LookupError | OverflowError):
        return None
    kinds = _kinds_of(function)
    for name, value in given.items():
        if fault := _fault_in(value, kinds.get(name, ["Any"]), error):
            return ArgumentError(f"in {called}, '{name}' {fault}")
    return None


def _fault_in(value: object, kinds: list[str], error: Exception) -> str:
    if all(kind in _KINDS and not isinstance(value, _KINDS[kind][0]) for kind in kinds):
        wanted = " or ".join(_KINDS[kind][1] for kind in kinds if kind != "None")
        return f"must be {wanted}, not {_described(value)}"
    if isinstance(error, OverflowError) and isinstance(value, int | float) and abs(value) >= 2**31:
        return "is too large"
    if isinstance(value, list | tuple) and "inhomogeneous shape" in str(error):
        with suppress(ValueError):
            np.shape(value)
            return ""
        return "has parts of different lengths"
    if str(error) == f"'{type(value).__name__}' object is not callable":
        return f"must be a function, not {_described(value)}"
    if callable(value) and str(error).startswith(f"{getattr(value, '__qualname__', '')}() "):
        return f"is a function with the wrong parameters: {error}"
    return ""


def _described(value: object) -> str:
    if value is None or isinstance(value, str | Real):
        return reprlib.repr(value)
    return f"an object of type {type(value).__name__}"
