"""The error for a name that pylm does not have, with where to find it."""

from collections.abc import Iterable
from importlib import import_module

from pylm.errors import PylmError, did_you_mean
from pylm.habits import FUNCTIONS, left_to, not_in_module


def missing_name(name: str, known: Iterable[str]) -> PylmError:
    advice = "" if name.startswith("_") else _advice(name, known)
    return not_in_module(f"pylm has no '{name}'{advice}")


def _advice(name: str, known: Iterable[str]) -> str:
    if name.casefold() in FUNCTIONS:
        return f"; write {FUNCTIONS[name.casefold()]}"
    if name in import_module("pylm.datasets").__all__:
        return f"; write from pylm.datasets import {name}"
    if name in ("exp", "log", "log10", "log2", "pi", "sqrt"):
        return f"; outside a formula, write np.{name}"
    return left_to(name) or did_you_mean(name, known)
