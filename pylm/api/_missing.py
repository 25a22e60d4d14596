"""The error for a name that pylm does not have, with where to find it."""

from collections.abc import Iterable
from importlib import import_module
from types import FrameType

from pylm.errors import FieldError, PylmError, did_you_mean, left_to
from pylm.habits import FUNCTIONS, is_importing


class MissingName(PylmError, ImportError):
    """Python would replace the message of an `AttributeError` with a guess of its own."""


def missing_name(name: str, known: Iterable[str], user: FrameType) -> PylmError:
    kind = MissingName if is_importing(user) else FieldError
    return kind(f"pylm has no '{name}'{'' if name.startswith('_') else _advice(name, known)}")


def _advice(name: str, known: Iterable[str]) -> str:
    if name.casefold() in FUNCTIONS:
        return f"; write {FUNCTIONS[name.casefold()]}"
    if name in import_module("pylm.datasets").__all__:
        return f"; write from pylm.datasets import {name}"
    if name in ("exp", "log", "log10", "log2", "pi", "sqrt"):
        return f"; outside a formula, write np.{name}"
    return left_to(name) or did_you_mean(name, known)
