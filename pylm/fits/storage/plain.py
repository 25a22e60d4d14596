"""The values in a record as nested ``(tag, contents)`` pairs of builtins and arrays, and back.

What is neither pylm's nor pandas', such as a caller's function, stays as it is for pickle.
"""

import sys
from collections.abc import Callable, Mapping
from typing import Any, TypeGuard, cast

import numpy as np
import pandas as pd

from pylm.design.designs import Design, design_of
from pylm.design.encodings import Categorical, Numeric
from pylm.fits.storage import pandas_parts
from pylm.fits.storage.privacy import without_unused_names
from pylm.linalg.triangle import Triangle
from pylm.printing.model_path import ModelPath
from pylm.printing.report import Report
from pylm.rlang import plans
from pylm.rlang.callers import PythonCall
from pylm.rlang.python_data.tables import (
    CapturedTable,
    ColumnTable,
    Table,
    is_converted,
    partitions,
    restore_captured,
)
from pylm.rlang.registry import ArgumentNames
from pylm.rlang.values.kinds import Factor, Matrix, Text, Times
from pylm.syntax.deparse import deparse
from pylm.syntax.parser import parse
from pylm.syntax.terms import Terms
from pylm.syntax.tree import Argument, Call, Expr, Node, String, Verbatim, map_children, walk

# A kind of value: its tag, what makes it, and the attributes to give to that, in order.
# The tags and the order are part of the format; the names of classes and attributes are not.
_KINDS: dict[type, tuple[str, Callable[..., Any], str]] = {
    Text: ("text", Text, "codes labels"),
    Factor: ("factor", Factor, "codes levels ordered contrasts"),
    Matrix: ("matrix", Matrix, "values column_names is_logical"),
    Times: ("times", Times, "values unit elapsed zone"),
    Terms: ("terms", Terms, "formula variables labels has_response intercept terms offsets parts"),
    Design: ("design", design_of, "terms encodings"),
    Numeric: ("numbers", Numeric, "label suffixes"),
    Categorical: ("levels", Categorical, "label levels contrasts"),
    Triangle: ("qr", Triangle, "factor effects residual_norms kept"),
    plans.Known: ("constant", plans.Known, "value"),
    plans.Lookup: ("variable", plans.Lookup, "name like"),
    plans.Refused: ("refused", plans.Refused, "text"),
    plans.Operation: ("operation", plans.Operation, "function arity settings text"),
    PythonCall: ("python call", PythonCall, "function keywords arguments varying"),
    ArgumentNames: ("argument names", ArgumentNames, "given implied"),
    Table: ("table", Table, "frame"),
}
_CONTAINERS: dict[type, str] = {tuple: "tuple", list: "list", frozenset: "set"}
# In the text of an expression, a call of this holds what the user wrote in Python.
_PYTHON = ".Python"


def _public(name: str) -> Any:
    return getattr(sys.modules["pylm"], name)


def _text(expr: Expr) -> str:
    has_python = any(isinstance(node, Verbatim) for node in walk(expr))
    return deparse(_as_r(expr) if has_python else expr, exact=True)


def _as_r(expr: Expr) -> Expr:
    if isinstance(expr, Verbatim):
        return Call(_PYTHON, (Argument(String(expr.text)),))
    return map_children(expr, _as_r)


def _as_written(expr: Expr) -> Expr:
    if isinstance(expr, Call) and expr.function == _PYTHON:
        return Verbatim(next(node.value for node in walk(expr) if isinstance(node, String)))
    return map_children(expr, _as_written)


BUILDERS: dict[str, Callable[..., Any]] = {
    **{tag: builder for tag, builder, _ in _KINDS.values()},
    **pandas_parts.BUILDERS,
    "tuple": lambda *items: items,
    "list": lambda *items: list(items),
    "set": lambda *items: frozenset(items),
    "dict": lambda keys, entries: dict(zip(keys, entries, strict=True)),
    "expression": lambda text: _as_written(parse(text)) if _PYTHON in text else parse(text),
    "plan": plans.rebuild,
    "column names": lambda names: partitions().PartitionedTable(pd.DataFrame(columns=list(names))),
    "column table": ColumnTable,
    "captured table": restore_captured,
    "model path": ModelPath,
    "public function": _public,
    "public call": lambda name, *arguments: _public(name)(*arguments),
}


def to_plain(root: object) -> Any:
    seen: dict[object, tuple[object, Any]] = {}

    def convert(thing: Any) -> Any:
        if isinstance(thing, str):
            return str(thing)
        if thing is None or isinstance(thing, int | float):
            return thing
        key: object = id(thing)
        if type(thing) is np.ndarray:
            # A column of the data and the variable that views it are stored once.
            # Only numbers carry marks, and NumPy 2.0 fails to read those of a later one's dates.
            kind = thing.dtype, thing.dtype.kind in "if" and str(thing.dtype.metadata)
            key = thing.ctypes.data, thing.shape, thing.strides, kind
        if key not in seen:
            parts = _parts(thing)
            plain = (parts[0], list(map(convert, parts[1]))) if parts else thing
            seen[key] = thing, plain  # Holding `thing` keeps its id from being used again.
        return seen[key][1]

    return convert(root)


def from_plain(root: Any, builders: Mapping[str, Callable[..., Any]] = BUILDERS) -> Any:
    seen: dict[int, Any] = {}

    def build(plain: Any) -> Any:
        if type(plain) is not tuple:
            # joblib hands large arrays to its workers as memory maps.
            return np.asarray(plain) if isinstance(plain, np.memmap) else plain
        if id(plain) not in seen:
            tag, contents = plain
            if isinstance(contents, dict):
                seen[id(plain)] = builders[tag](**{k: build(v) for k, v in contents.items()})
            else:
                seen[id(plain)] = builders[tag](*map(build, contents))
        return seen[id(plain)]

    return build(root)


def _parts(thing: Any) -> tuple[str, Any] | None:
    """A builder's tag, and its arguments; None for what is left to pickle."""
    kind = type(thing)
    if kind in _CONTAINERS:
        return _CONTAINERS[kind], thing
    if kind in _KINDS:
        tag, _, attributes = _KINDS[kind]
        return tag, [getattr(thing, attribute) for attribute in attributes.split()]
    match thing:
        case dict() if kind is dict:
            return "dict", (list(thing), list(thing.values()))
        case Node():
            return "expression", [_text(cast(Expr, thing))]
        case plans.Apply():
            return "plan", [plans.flatten(thing)]
        case ColumnTable():
            return "column table", thing.__reduce__()[1]
        case CapturedTable():
            return "captured table", thing.__reduce__()[1]
        case _ if is_converted(thing) and not isinstance(thing, Table):
            return "column names", [thing.header.names]
        case pd.api.extensions.ExtensionArray():
            return pandas_parts.take_apart(without_unused_names(thing))
        case ModelPath():
            return "model path", (pd.DataFrame(thing), thing.heading)
        case Report() if _is_public(maker := (made := thing.__reduce_ex__(2))[0]):
            return "public call", [maker.__name__, *made[1]]
    return (
        ("public function", [thing.__name__])
        if _is_public(thing)
        else pandas_parts.take_apart(thing)
    )


def _is_public(thing: Any) -> TypeGuard[Callable[..., Any]]:
    is_ours = callable(thing) and str(getattr(thing, "__module__", "")).startswith("pylm.")
    return is_ours and getattr(thing, "__name__", "") in _public("__all__")
