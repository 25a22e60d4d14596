"""The syntax tree of an R expression. Nodes are immutable, and equal when they read the same."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

Span: TypeAlias = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Node:
    span: Span | None = field(default=None, compare=False, repr=False, kw_only=True)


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
    value: str


@dataclass(frozen=True, slots=True)
class Keyword(Node):
    """A reserved constant: ``TRUE``, ``FALSE``, ``NULL``, ``NA``, ``NA_real_``, ``Inf``, ..."""

    word: str


@dataclass(frozen=True, slots=True)
class Paren(Node):
    inner: Expr


@dataclass(frozen=True, slots=True)
class Unary(Node):
    """A prefix ``-``, ``+``, ``!`` or ``~``."""

    operator: str
    operand: Expr


@dataclass(frozen=True, slots=True)
class Chain(Node):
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


@dataclass(frozen=True, slots=True)
class Call(Node):
    """``function(arguments)`` or ``package::function(arguments)``."""

    function: str
    arguments: tuple[Argument, ...]
    package: str | None = None


@dataclass(frozen=True, slots=True)
class Qualified(Node):
    """``package::name``, where it is not called."""

    package: str
    name: str


@dataclass(frozen=True, slots=True)
class Index(Node):
    target: Expr
    bracket: Literal["[", "[["]
    arguments: tuple[Argument, ...]


@dataclass(frozen=True, slots=True)
class Dollar(Node):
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
