"""An expression with all that it learned frozen in, so that it can be replayed on other rows."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeAlias

from pylm.rlang.values import Value


@dataclass(frozen=True, slots=True, eq=False)
class Known:
    """A value that is the same for any rows: a literal, a caller's constant or a summary."""

    value: Value | None


@dataclass(frozen=True, slots=True, eq=False)
class Lookup:
    """A variable with one value a row. `like` has no rows; it keeps the kind and the levels."""

    name: str
    like: Value


@dataclass(frozen=True, slots=True, eq=False)
class Apply:
    """A row-wise function, by its name in the registry."""

    function: str
    inputs: tuple[Plan, ...]
    settings: dict[str, object]


@dataclass(frozen=True, slots=True, eq=False)
class Refused:
    """An expression whose value in one row depends on the other rows, such as ``rank(x)``."""

    text: str


Plan: TypeAlias = Known | Lookup | Apply | Refused
