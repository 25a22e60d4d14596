"""The caller's variables and functions, as Python's own rules of scope would find them."""

import builtins
import functools
import inspect
import os
from collections.abc import Iterator, Mapping
from types import FrameType, ModuleType

_LIBRARY_FOLDERS = (
    os.path.dirname(os.__file__) + os.sep,
    os.path.dirname(os.path.dirname(__file__)) + os.sep,
    "<frozen",
)


def scopes_of(caller: FrameType | Mapping[str, object] | None) -> list[Mapping[str, object]]:
    """The namespaces to search, from the innermost out."""
    if not isinstance(caller, FrameType):
        return [] if caller is None else [caller]
    return [caller.f_locals, *(frame.f_locals for frame in _enclosing(caller)), caller.f_globals]


def _enclosing(inner: FrameType) -> Iterator[FrameType]:
    """The running functions in whose text `inner` is written.

    Python cannot see the names in a formula, so it does not close over them.
    """
    name, frame = inner.f_code.co_qualname, inner.f_back
    while frame and ("<" in name and name != "<module>"):
        outer = frame.f_code.co_qualname
        encloses = name.startswith(f"{outer}.") or outer == "<module>"
        if encloses and frame.f_globals is inner.f_globals:
            name = outer
            yield frame
        frame = frame.f_back


def is_variable(name: str, thing: object) -> bool:
    return not (callable(thing) or isinstance(thing, ModuleType) or name.startswith("__"))


def is_within_reach(name: str, thing: object) -> bool:
    """Whether a formula may call this. Shells such as IPython put builtins among the globals."""
    if not callable(thing) or name.startswith("__"):
        return False
    is_builtin = any(thing is builtin for builtin in vars(builtins).values())
    return not is_builtin and (not hasattr(builtins, name) or is_own_code(thing, None))


def is_own_code(function: object, caller: object) -> bool:
    """Whether the user wrote this function, rather than imported it from a library."""
    while isinstance(function, functools.partial):
        function = function.func
    if not callable(function):
        return False
    function = inspect.unwrap(function)
    written = function if hasattr(function, "__code__") else type(function).__call__
    if not hasattr(written, "__code__"):
        return False
    if isinstance(caller, FrameType) and getattr(written, "__globals__", None) is caller.f_globals:
        return True
    path: str = written.__code__.co_filename
    return not (path.startswith(_LIBRARY_FOLDERS) or f"-packages{os.sep}" in path)
