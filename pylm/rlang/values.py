"""R's kinds of value. A scalar is a vector of length one, and no value is edited in place."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias, TypeVar, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Numbers: TypeAlias = NDArray[np.float64]
Codes: TypeAlias = NDArray[np.signedinteger[Any]]
Mask: TypeAlias = NDArray[np.bool_]
Logical: TypeAlias = pd.arrays.BooleanArray


@dataclass(frozen=True, slots=True, eq=False)
class Text:
    """Strings as codes into their distinct labels, so that work is done once a label; -1 is NA."""

    codes: Codes
    labels: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.codes)


@dataclass(frozen=True, slots=True, eq=False)
class Matrix:
    values: Numbers
    column_names: tuple[str, ...] | None = None

    def __len__(self) -> int:
        return len(self.values)


@dataclass(frozen=True, slots=True, eq=False)
class Factor:
    """Codes into ordered levels; -1 is NA. `contrasts` is what ``C()`` attached."""

    codes: Codes
    levels: tuple[str, ...]
    ordered: bool = False
    contrasts: str | Matrix | None = None

    def __len__(self) -> int:
        return len(self.codes)


@dataclass(frozen=True, slots=True, eq=False)
class Times:
    """Dates in days, or times in seconds, since 1970."""

    values: Numbers
    unit: Literal["days", "secs"]

    def __len__(self) -> int:
        return len(self.values)


Value: TypeAlias = Numbers | Logical | Text | Factor | Matrix | Times
V = TypeVar("V", bound=Value)


def logical(truth: Mask, missing: Mask | None = None) -> Logical:
    return pd.arrays.BooleanArray(truth, np.zeros_like(truth) if missing is None else missing)


def kind_of(value: object) -> str:
    """The value's kind in R's words, for messages and for comparing kinds."""
    kinds: dict[type, str] = {
        np.ndarray: "numeric",
        Logical: "logical",
        Text: "character",
        Factor: "factor",
        Matrix: "matrix",
        Times: "date",
        type(None): "NULL",
    }
    return kinds.get(type(value), "list")


def is_missing(value: Value) -> Mask:
    """Which rows hold an NA."""
    match value:
        case np.ndarray():
            return np.isnan(value)
        case Text() | Factor():
            return value.codes < 0
        case Times():
            return np.isnan(value.values)
        case Matrix():
            return np.asarray(np.isnan(value.values).any(axis=1))
    return np.asarray(value.isna())


def take_rows(value: V, rows: Codes | Mask | slice) -> V:
    """The given rows of a value; positions count from 0."""
    match value:
        case Text() | Factor():
            return cast(V, replace(value, codes=value.codes[rows]))
        case Matrix() | Times():
            return cast(V, replace(value, values=value.values[rows]))
    return cast(V, cast(Any, value)[rows])
