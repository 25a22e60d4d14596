"""The functions around a nested function, and whether their variables can be read.

Python cannot see the names in a formula, so a nested function does not keep their values. They
can be read only from a call of the enclosing function that is still running. That must also be the
call that made the nested function, so it counts only while it runs an expression that defines or
names that function. Only at a prompt that keeps no source is this read from bytecode.
"""

import ast
import contextlib
import inspect
import re
import sys
from collections.abc import Iterator
from functools import lru_cache
from types import CodeType, FrameType, FunctionType
from typing import Any

from pylm.syntax.bytecode import Place, Span, assigned_name, compiled_loops, names_read, span_of
from pylm.syntax.call_sites import running_source, running_span, source_lines

_COMPREHENSIONS = ("<listcomp>", "<setcomp>", "<dictcomp>", "<genexpr>")

# The key is the identity of a code object, which the entry keeps alive.
_nestings: dict[int, tuple[CodeType, ...]] = {}


def stack(frame: FrameType | None) -> Iterator[FrameType]:
    """`frame`, then its caller, and so on."""
    while frame is not None:
        yield frame
        frame = frame.f_back


def has_variable(code: CodeType, name: str) -> bool:
    return name in code.co_varnames or name in code.co_cellvars


def is_nested(code: CodeType) -> bool:
    return bool(code.co_flags & inspect.CO_NESTED)


def module_nestings(frame: FrameType) -> Iterator[tuple[CodeType, ...]]:
    """Each function that can be found in the frame's module, followed by the code around it."""
    module = frame.f_globals
    # A method or a decorated function is found by its qualified name.
    name, *attributes = frame.f_code.co_qualname.partition(".<")[0].split(".")
    named: Any = module.get(name)
    for attribute in attributes:
        named = inspect.getattr_static(named, attribute, None)
    things = (*module.values(), inspect.unwrap(named))
    codes = [each.f_code for each in stack(frame) if each.f_globals is module]
    codes += [f.__code__ for f in things if type(f) is FunctionType and f.__globals__ is module]
    pending: list[tuple[CodeType, ...]] = [(code,) for code in codes]
    for path in pending:
        yield path
        pending += [(inner, *path) for inner in path[0].co_consts if type(inner) is CodeType]


def nesting(frame: FrameType) -> tuple[CodeType, ...]:
    """The frame's code and the code around it. If the last is nested too, the rest is unknown."""
    code = frame.f_code
    if id(code) not in _nestings:
        paths = (p for p in module_nestings(frame) if p[0] is code and not is_nested(p[-1]))
        _nestings[id(code)] = next(paths, (code,))
    return _nestings[id(code)]


def enclosing_call(
    frame: FrameType, inner: CodeType, outer: CodeType, name: str
) -> FrameType | None:
    """The call of `outer` that made `inner`, if it is certain and `name` can be read there."""
    written = max((line or 0, column or 0) for line, _, column, _ in inner.co_positions())
    calls = []
    for call in (each for each in stack(frame) if each.f_code is outer):
        start, end = running_span(call)
        in_same_loops = _loops(outer, name, start) == _loops(outer, name, written)
        if in_same_loops and (start <= written < end or _is_named(inner, call, frame)):
            calls.append(call)
    return calls[0] if len(calls) == 1 else None


def _is_named(inner: CodeType, call: FrameType, frame: FrameType) -> bool:
    """Whether a running expression names the variable in which `call` has put `inner`."""
    variable = inner.co_name if inner.co_name.isidentifier() else _assigned_to(inner, call.f_code)
    # An argument may hold the function that another call made.
    if variable not in call.f_locals or variable in inspect.getargs(call.f_code).args:
        return False
    return any(
        each.f_locals.get(variable) is call.f_locals[variable] and variable in _running_names(each)
        for each in stack(frame)
        if each is call or variable in each.f_code.co_freevars
    )


def _assigned_to(inner: CodeType, outer: CodeType) -> str:
    """The variable to which a lambda or a generator expression is assigned, or ""."""
    if not (line := "".join(source_lines(inner)[inner.co_firstlineno - 1 :][:1])):
        return assigned_name(inner, outer)
    found = re.match(
        r"\s*(\w+)\s*=\s*" + ("lambda" if inner.co_name == "<lambda>" else r"\("), line
    )
    return found[1] if found else ""


def _running_names(frame: FrameType) -> list[str]:
    if source := running_source(frame):
        return re.findall(r"(?<![\w.])\w+", source)
    return names_read(frame.f_code, running_span(frame))


def is_loop_variable(frame: FrameType, name: str) -> bool:
    """Whether `name` belongs to a comprehension that `frame` is running."""
    code = frame.f_code
    if not has_variable(code, name):
        return False
    return code.co_name in _COMPREHENSIONS or bool(_loops(code, name, running_span(frame)[0]))


def _loops(code: CodeType, name: str, place: Place) -> list[Span]:
    """The comprehensions over `name` around a place, which from Python 3.12 have no frame."""
    loops = _all_loops(code.co_filename, code) if sys.version_info >= (3, 12) else []
    return [(start, end) for each, (start, end) in loops if each == name and start < place < end]


@lru_cache(maxsize=256)
def _all_loops(filename: str, code: CodeType) -> list[tuple[str, Span]]:
    """The variables of comprehensions, each with the place of its comprehension."""
    if source := "".join(source_lines(code)):
        with contextlib.suppress(SyntaxError, ValueError):
            return _written_loops(source)
    return compiled_loops(code)


@lru_cache(maxsize=16)
def _written_loops(source: str) -> list[tuple[str, Span]]:
    return [
        (target.id, span_of(node.lineno, node.end_lineno, node.col_offset, node.end_col_offset))
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.ListComp | ast.SetComp | ast.DictComp)
        for loop in node.generators
        for target in ast.walk(loop.target)
        if isinstance(target, ast.Name)
    ]
