"""Objects as nested ``(tag, contents)`` pairs of builtins and NumPy arrays, and back.

What is neither pylm's nor pandas', such as a caller's function, stays as it is for pickle.
"""

import dataclasses
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from pylm.models.fit import Fit
from pylm.models.request import Origin
from pylm.rlang.python_data.tables import Table, excerpt
from pylm.storage.pandas_parts import BUILDERS, take_apart
from pylm.storage.tags import TAGS

_CONTAINERS: dict[type, str] = {tuple: "tuple", list: "list", frozenset: "set"}
_BUILDERS: dict[str, Callable[..., Any]] = {
    **{tag: builder for builder, tag in TAGS.items()},
    **BUILDERS,
    "tuple": lambda *items: items,
    "list": lambda *items: list(items),
    "set": lambda *items: frozenset(items),
    "dict": lambda keys, entries: dict(zip(keys, entries, strict=True)),
    "class": lambda tag: tuple if tag == "tuple" else _BUILDERS[tag],
    "fit without rows": lambda kind, fields, reported: _with_cached(kind(**fields), reported),
    "public function": lambda name: getattr(sys.modules["pylm"], name),
}


@dataclasses.dataclass
class _Excerpt:
    table: Table

    def __reduce__(self) -> tuple[Any, ...]:
        return excerpt, (self.table,)


def _with_cached(fit: Fit, properties: dict[str, Any]) -> Fit:
    vars(fit).update(properties)
    return fit


def to_plain(root: object) -> Any:
    seen: dict[object, tuple[object, Any]] = {}

    def convert(thing: Any) -> Any:
        if thing is None or isinstance(thing, str | int | float):
            return thing
        key: object = id(thing)
        if type(thing) is np.ndarray:
            # A column of the data and the variable that views it are stored once.
            key = (
                thing.ctypes.data,
                thing.shape,
                thing.strides,
                thing.dtype,
                str(thing.dtype.metadata),
            )
        if key not in seen:
            plain = thing
            if parts := _parts(thing):
                tag, contents = parts
                if isinstance(contents, dict):
                    plain = tag, dict(zip(contents, map(convert, contents.values()), strict=True))
                else:
                    plain = tag, list(map(convert, contents))
            seen[key] = thing, plain  # Holding `thing` keeps its id from being used again.
        return seen[key][1]

    return convert(root)


def from_plain(root: Any) -> Any:
    seen: dict[int, Any] = {}

    def build(plain: Any) -> Any:
        if type(plain) is not tuple:
            return plain
        if id(plain) not in seen:
            tag, contents = plain
            if isinstance(contents, dict):
                fields = dict(zip(contents, map(build, contents.values()), strict=True))
                seen[id(plain)] = _BUILDERS[tag](**fields)
            else:
                seen[id(plain)] = _BUILDERS[tag](*map(build, contents))
        return seen[id(plain)]

    return build(root)


def _parts(thing: Any) -> tuple[str, Any] | None:
    """A builder's tag, and its arguments by place or by name."""
    kind = type(thing)
    if kind in _CONTAINERS:
        return _CONTAINERS[kind], thing
    if kind is dict:
        return "dict", (list(thing), list(thing.values()))
    if isinstance(thing, type) and (thing is tuple or thing in TAGS):
        return "class", [TAGS.get(thing, "tuple")]
    if not str(getattr(thing, "__module__", "")).startswith("pylm."):
        return take_apart(thing)
    if callable(thing) and kind not in TAGS:
        return "public function", [thing.__name__]
    if parts := take_apart(thing):
        return parts
    if any("__reduce__" in vars(base) for base in kind.__mro__[:-1]):
        builder, arguments = thing.__reduce__()
        return TAGS[builder], arguments
    if isinstance(thing, Origin) and thing.table is not None:
        arguments = {**thing.arguments, "data": _Excerpt(thing.table.only(thing.columns))}
        thing = dataclasses.replace(thing, arguments=arguments)
    if isinstance(thing, tuple):
        return TAGS[kind], thing._asdict()  # type: ignore[attr-defined]
    fields = (field.name for field in dataclasses.fields(thing) if field.init)
    contents = {name: getattr(thing, name) for name in fields}
    if isinstance(thing, Fit) and not thing.frame.in_memory:
        reported = {name: getattr(thing, name) for name in thing.reported}
        return "fit without rows", (kind, contents, reported)
    return TAGS[kind], contents
