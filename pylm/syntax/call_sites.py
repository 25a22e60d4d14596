"""How the user wrote the call that is running."""

import ast
import linecache
import sys
import weakref
from dataclasses import dataclass, field
from itertools import islice, takewhile
from types import CodeType, FrameType, FunctionType
from typing import Any

from pylm.matching import signature_of
from pylm.syntax.bytecode import Span, rebuild_call, span_of
from pylm.syntax.spelling import dotted_path, look_up, spell_source
from pylm.syntax.tree import Expr


@dataclass(frozen=True)
class CallSite:
    """The arguments that a call spells out. It is not `complete` if it has a ``*`` or ``**``."""

    callee: tuple[str, ...]
    positional: tuple[Expr, ...]
    keywords: dict[str, Expr]
    complete: bool
    _bound: dict[FunctionType, dict[str, Expr]] = field(default_factory=dict)

    def by_parameter(self, frame: FrameType) -> dict[str, Expr]:
        """The arguments, as R would match them to the function that `frame` is calling."""
        function = look_up(self.callee, frame)
        assert isinstance(function, FunctionType)
        if function not in self._bound:
            # Which places are free depends on the keywords in a ``**``, which cannot be seen.
            positional = self.positional if self.complete else self.positional[:1]
            self._bound[function] = signature_of(function).bind(positional, self.keywords)
        return self._bound[function]


# The keys are the identity of a code object, whose hash is slow, and the place of the call in it.
_sites: dict[int, dict[int, CallSite | None]] = {}


def call_site(frame: FrameType, function: str | None = None) -> CallSite | None:
    """The call that `frame` is making, provided that it goes straight to the running function.

    A call through ``map`` or ``partial`` does not count, since the arguments that were written are
    another function's. If `function` is given, neither does a call of a function of another name.
    """
    code = frame.f_code
    if (known := _sites.get(id(code))) is None:
        known = _sites[id(code)] = {}
        weakref.finalize(code, _sites.pop, id(code), None)
    if frame.f_lasti not in known:
        known[frame.f_lasti] = _read_site(frame)
    if (site := known[frame.f_lasti]) is None:
        return None
    callee = look_up(site.callee, frame)
    if not isinstance(callee, FunctionType) or callee.__code__ is not called_by(frame).f_code:
        return None
    return site if function in (None, callee.__name__) else None


def called_by(frame: FrameType) -> FrameType:
    """The frame of the function that `frame` is calling."""
    inner = sys._getframe(1)
    while inner.f_back is not None and inner.f_back is not frame:
        inner = inner.f_back
    return inner


def running_span(frame: FrameType) -> Span:
    """Where the expression that `frame` is running starts and ends."""
    return span_of(*next(islice(frame.f_code.co_positions(), frame.f_lasti // 2, None)))


def _read_site(frame: FrameType) -> CallSite | None:
    for find_text in (running_source, _rebuilt_text):
        source = f"({find_text(frame)})"
        if call := _parse_call(source, frame.f_code):
            positional = list(takewhile(lambda node: not isinstance(node, ast.Starred), call.args))
            return CallSite(
                dotted_path(call.func),
                tuple([spell_source(node, source, frame) for node in positional]),
                {k.arg: spell_source(k.value, source, frame) for k in call.keywords if k.arg},
                len(positional) == len(call.args) and all(k.arg for k in call.keywords),
            )
    return None


def running_source(frame: FrameType) -> str:
    """The expression that `frame` is running, or "" if Python has not kept its source."""
    code = frame.f_code
    (first, start), (last, end) = running_span(frame)
    linecache.checkcache(code.co_filename)
    source = source_lines(code, frame.f_globals)
    # Columns count the bytes of UTF-8.
    lines = [line.encode(errors="replace") for line in source[first - 1 : last]]
    if lines:
        lines[-1] = lines[-1][:end]
    return b"".join(lines)[start:].decode(errors="replace")


def source_lines(code: CodeType, module: dict[str, Any] | None = None) -> list[str]:
    """The lines of the file or the input that `code` comes from, if Python has kept them."""
    # The newest Pythons keep what is typed at the prompt under its code, and not under a file name.
    typed_lines: Any = getattr(linecache, "_getlines_from_code", lambda code: [])
    return linecache.getlines(code.co_filename, module) or list(typed_lines(code))


def _rebuilt_text(frame: FrameType) -> str:
    # Later Pythons keep the source of what is typed at their prompts.
    if sys.version_info >= (3, 13):
        return ""
    return rebuild_call(frame.f_code, frame.f_lasti) or ""


def _parse_call(source: str, code: CodeType) -> ast.Call | None:
    """The call in `source`, unless it cannot be what `code` was compiled from: files get edited."""
    try:
        call = ast.parse(source, mode="eval").body
    except (SyntaxError, ValueError):
        return None
    if not isinstance(call, ast.Call):
        return None
    parts = [call.func, *call.args, *(keyword.value for keyword in call.keywords)]
    written = {name for part in parts for name in dotted_path(part)}
    compiled = {*code.co_names, *code.co_varnames, *code.co_cellvars, *code.co_freevars}
    return call if written <= compiled else None
