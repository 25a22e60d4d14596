"""The Call line: a Python call, as an R user would have written it."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from types import FrameType

from pylm.matching import as_passed
from pylm.printing.record import Record
from pylm.syntax.call_sites import call_site, called_by
from pylm.syntax.deparse import deparse
from pylm.syntax.formulas import Formula
from pylm.syntax.parser import parse
from pylm.syntax.spelling import QUOTED, look_up, name_of, r_name, spell_value
from pylm.syntax.tree import Argument, Call, Expr, Keyword, Name

_NULL = Keyword("NULL")


def capture_call(
    function: str,
    signature: tuple[str, ...],
    given: Mapping[str, object],
    frame: FrameType,
    dots: tuple[str, ...] = (),
) -> Call:
    """The call of `function` that `frame` is making, its arguments in the order of `signature`."""
    values = written_arguments(function, given, frame)
    return _in_order(
        function, {r_name(name): value for name, value in values.items()}, signature, dots
    )


def written_arguments(
    function: str, given: Mapping[str, object], frame: FrameType
) -> dict[str, Expr]:
    """The arguments of the call of `function` that `frame` is making, as R code, by parameter.

    `given` has the values that differ from the defaults. An argument that the user wrote is in the
    result even if it equals its default.
    """
    site = call_site(frame, function)
    values = dict(site.by_parameter(frame)) if site else {}
    if not (site and site.complete) and (public := called_by(frame)).f_code.co_name == function:
        given = {**as_passed(public), **given}
    for name, value in given.items():
        if isinstance(value, Formula):
            if not _names_a_fit(values.get(name), frame):
                values[name] = value.expr
        elif name in QUOTED and isinstance(value, str):
            values[name] = parse(value)
        elif name not in values:
            values[name] = spell_value(value, frame)
    return values


def _names_a_fit(written: Expr | None, frame: FrameType) -> bool:
    """Whether it is like ``formula(fit)``, which stays as written. Other formulas are spelt out."""
    match written:
        case Call("formula", (Argument(Name(name)),)):
            return isinstance(found := look_up([name], frame), Record) and "call" in dir(found)
    return False


def with_arguments(
    call: Call,
    changes: Mapping[str, Expr | None],
    signature: tuple[str, ...],
    dots: tuple[str, ...] = (),
) -> Call:
    """`call` after R's ``update``: `changes` add or replace arguments, and NULL removes one."""
    values = {str(argument.name): argument.value for argument in call.arguments}
    values.update({r_name(name): None if v == _NULL else v for name, v in changes.items()})
    kept = {name: value for name, value in values.items() if value is not None}
    return _in_order(call.function, kept, signature, dots)


def argument_texts(frame: FrameType, count: int, values: Sequence[object] = ()) -> list[str]:
    """The text of the first `count` positional arguments of the call that `frame` is making.

    An argument that has no text there, as after a ``*``, gets the name of a variable that holds
    its item of `values`, or else "".
    """
    site = call_site(frame)
    texts = [deparse(expr) for expr in site.positional[:count]] if site else []
    texts += [name_of(value, frame) or "" for value in values[len(texts) : count]]
    return texts + [""] * (count - len(texts))


def _in_order(
    function: str, values: dict[str, Expr], signature: tuple[str, ...], dots: tuple[str, ...]
) -> Call:
    names = _ordered_names(tuple(values), signature, dots)
    return Call(function, tuple([Argument(values[name], name) for name in names]))


@lru_cache(maxsize=256)
def _ordered_names(
    written: tuple[str, ...], signature: tuple[str, ...], dots: tuple[str, ...]
) -> list[str]:
    """Arguments that `signature` does not name come last. The `dots` keep their own order."""
    names = dict.fromkeys([*filter(written.__contains__, map(r_name, signature)), *written])
    dots = tuple(map(r_name, dots))
    in_dots = (name for name in written if name in dots)
    return [next(in_dots) if name in dots else name for name in names]
