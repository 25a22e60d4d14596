"""The syntax tree of an R expression. Nodes are immutable, and compare by their content."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias


@dataclass(frozen=True, slots=True)
class Node:
    """The base of all nodes. `depth` counts the levels of nesting, for nodes that were parsed."""

    depth: int = field(default=0, compare=False, repr=False, kw_only=True)


@dataclass(frozen=True, slots=True, eq=False)
class Branch(Node):
    """A node with others below it.

    It is flattened to be compared, hashed or pickled. Python's own methods recurse by up to eight
    stack frames for each level, so a deep formula would exceed the recursion limit.
    """

    _hash: int | None = field(default=None, init=False, repr=False, kw_only=True)

    def __eq__(self, other: object) -> bool:
        return self is other or (type(other) is type(self) and _flatten(self) == _flatten(other))

    def __hash__(self) -> int:
        if (found := self._hash) is None:
            object.__setattr__(self, "_hash", found := hash(_flatten(self)))
        return found

    def __reduce__(self) -> tuple[Any, ...]:
        return unflatten, (_flatten(self),)


@dataclass(frozen=True, slots=True)
class Name(Node):
    """A variable, without any backticks."""

    name: str


@dataclass(frozen=True, slots=True)
class Number(Node):
    """A literal number; `integer` marks the spelling ``1L``."""

    value: float
    integer: bool = False


@dataclass(frozen=True, slots=True)
class String(Node):
    """A literal string, without its quotes and escapes."""

    value: str


@dataclass(frozen=True, slots=True)
class Keyword(Node):
    """A reserved constant: ``TRUE``, ``FALSE``, ``NULL``, ``NA``, ``NA_real_``, ``Inf``, ..."""

    word: str


@dataclass(frozen=True, slots=True, eq=False)
class Paren(Branch):
    """``(inner)``"""

    inner: Expr


@dataclass(frozen=True, slots=True, eq=False)
class Unary(Branch):
    """A prefix ``-``, ``+``, ``!`` or ``~``."""

    operator: str
    operand: Expr


@dataclass(frozen=True, slots=True, eq=False)
class Chain(Branch):
    """Operands joined from the left by infix operators of one precedence: ``a + b - c``.

    Chains are flat so that a long sum is not a deep tree. ``^`` groups from the right, so its
    chains have two operands.
    """

    operands: tuple[Expr, ...]
    operators: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Argument:
    """One argument; `value` is None where it is left empty, as in ``x[, 1]``."""

    value: Expr | None
    name: str | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Call(Branch):
    """``function(arguments)`` or ``package::function(arguments)``."""

    function: str
    arguments: tuple[Argument, ...]
    package: str | None = None


@dataclass(frozen=True, slots=True)
class Qualified(Node):
    """``package::name``, where it is not called."""

    package: str
    name: str


@dataclass(frozen=True, slots=True, eq=False)
class Index(Branch):
    """``target[arguments]`` or ``target[[arguments]]``."""

    target: Expr
    bracket: Literal["[", "[["]
    arguments: tuple[Argument, ...]


@dataclass(frozen=True, slots=True, eq=False)
class Dollar(Branch):
    """``target$name``"""

    target: Expr
    name: str


@dataclass(frozen=True, slots=True)
class Verbatim(Node):
    """Python source in a Call line, which prints as it was written."""

    text: str


Expr: TypeAlias = (
    Name
    | Number
    | String
    | Keyword
    | Paren
    | Unary
    | Chain
    | Call
    | Qualified
    | Index
    | Dollar
    | Verbatim
)


def children(expr: Expr) -> tuple[Expr, ...]:
    """The expressions directly below `expr`, from left to right."""
    match expr:
        case Chain(operands):
            return operands
        case Paren(child) | Unary(_, child) | Dollar(child):
            return (child,)
        case Call(_, arguments):
            return _values(arguments)
        case Index(target, _, arguments):
            return (target, *_values(arguments))
    return ()


def map_children(expr: Expr, fn: Callable[[Expr], Expr]) -> Expr:
    """A copy of `expr` with `fn` applied to each of its `children`, from left to right."""
    mapped = iter(list(map(fn, children(expr))))
    match expr:
        case Chain():
            return replace(expr, operands=tuple(mapped))
        case Paren():
            return replace(expr, inner=next(mapped))
        case Unary():
            return replace(expr, operand=next(mapped))
        case Dollar():
            return replace(expr, target=next(mapped))
        case Call():
            return replace(expr, arguments=_refill(expr.arguments, mapped))
        case Index():
            return replace(expr, target=next(mapped), arguments=_refill(expr.arguments, mapped))
    return expr


def walk(expr: Expr) -> Iterator[Expr]:
    """`expr` and everything below it, each node before its children."""
    pending = [expr]
    while pending:
        node = pending.pop()
        yield node
        pending.extend(reversed(children(node)))


def join(operator: str, operands: list[Expr]) -> Expr:
    """One or more operands with `operator` between them."""
    if len(operands) == 1:
        return operands[0]
    return Chain(tuple(operands), (operator,) * (len(operands) - 1))


def _values(arguments: tuple[Argument, ...]) -> tuple[Expr, ...]:
    return tuple(argument.value for argument in arguments if argument.value is not None)


def _refill(arguments: tuple[Argument, ...], values: Iterator[Expr]) -> tuple[Argument, ...]:
    return tuple(
        argument if argument.value is None else Argument(next(values), argument.name)
        for argument in arguments
    )


def _flatten(root: object) -> tuple[Any, ...]:
    """The tree as one sequence, in which each (type, size) pair is followed by its parts."""
    flat: list[Any] = []
    pending: list[Any] = [root]
    while pending:
        item = pending.pop()
        kind = type(item)
        if isinstance(item, Node | Argument):
            item = tuple([getattr(item, name) for name in item.__match_args__])
        if isinstance(item, tuple):
            flat.append((kind, len(item)))
            pending.extend(item)
        else:
            flat.append(item)
    return tuple(flat)


def unflatten(flat: tuple[Any, ...]) -> Any:
    """The tree that `_flatten` took apart. Stored fits of format 1 hold trees in that form."""
    built: list[Any] = []
    for item in reversed(flat):
        if isinstance(item, tuple):
            kind, size = item
            parts = [built.pop() for _ in range(size)][::-1]
            item = tuple(parts) if kind is tuple else kind(*parts)
        built.append(item)
    return built[0]
