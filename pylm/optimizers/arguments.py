"""Turn what users pass, and what their functions return, into plain numbers."""

import math
import reprlib
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pylm.arguments import one_number
from pylm.errors import ArgumentError
from pylm.floats import Floats, as_floats, recycled
from pylm.optimizers.named import NamedSeries
from pylm.printing.labels import named_vector

Parameters: TypeAlias = ArrayLike | Mapping[str, float]
UserFunction: TypeAlias = Callable[..., Any]


class Start(NamedTuple):
    """The starting values as a flat vector, with the names and the shape that they came in."""

    values: Floats
    names: list[str] | None
    shape: tuple[int, ...]

    def with_values(self, values: Floats) -> Any:
        """`values`, with the names or the shape of the start."""
        if self.names:
            return NamedSeries(named_vector(values, self.names))
        return values.reshape(self.shape, order="F")

    def describe(self, position: int) -> str:
        """One parameter, as a message names it."""
        return f"par[{self.names[position]!r}]" if self.names else f"par[{position}]"

    def require_finite(self) -> None:
        for position in np.flatnonzero(~np.isfinite(self.values)).tolist():
            raise ArgumentError(f"the initial value of {self.describe(position)} is not finite")


def as_vector(given: object, what: str) -> Floats:
    """As `as_floats`, for what is more than an argument's name, such as "the result of 'fn'"."""
    try:
        return as_floats(what, given)
    except ArgumentError:
        raise ArgumentError(f"{what} must be numeric, not {reprlib.repr(given)}") from None


def one_for_each(given: object, what: str, size: int) -> Floats:
    """A number for each parameter, recycled as in R if it fits a whole number of times."""
    if isinstance(given, float):
        return np.full(size, given)
    values = as_vector(list(given.values()) if isinstance(given, Mapping) else given, what)
    if len(values) != size and (len(values) == 0 or size % len(values)):
        raise ArgumentError(f"{what} has length {len(values)}, but 'par' has length {size}")
    return recycled(values, size)


def names_of(given: Parameters) -> list[str] | None:
    if isinstance(given, Mapping):
        return [str(name) for name in given]
    if isinstance(given, pd.Series) and not isinstance(given.index, pd.RangeIndex):
        return [str(name) for name in given.index]
    return None


def read_start(par: Parameters) -> Start:
    names = names_of(par)
    if isinstance(par, Mapping):
        values = np.array([one_number(str(name), value) for name, value in par.items()])
        return Start(values, names, values.shape)
    return Start(as_vector(par, "'par'").copy(), names, np.shape(par) or (1,))


def read_bounds(lower: Parameters, upper: Parameters, start: Start) -> Floats:
    """Two rows: the lower and the upper limit of each parameter."""
    size = len(start.values)
    for what, given in [("lower", lower), ("upper", upper)]:
        if start.names and _is_misplaced(given, start.names):
            names = names_of(given)
            raise ArgumentError(f"'{what}' must name all of {start.names} in order, not {names}")
    # As in R, a missing bound is no bound.
    lows = np.fmax(one_for_each(lower, "'lower'", size), -math.inf)
    highs = np.fmin(one_for_each(upper, "'upper'", size), math.inf)
    for position in np.flatnonzero((lows > highs) | (lows == math.inf) | (highs == -math.inf)):
        raise ArgumentError(
            f"the bounds of {start.describe(position.item())} are crossed: "
            f"no number lies between 'lower' ({lows[position]:g}) and 'upper' ({highs[position]:g})"
        )
    return np.array([lows, highs])


def _is_misplaced(bounds: Parameters, parameters: list[str]) -> bool:
    """Bounds go by position. Whether that would put named ones on the wrong parameters."""
    names = names_of(bounds) or []
    if len(names) < len(parameters):
        return bool(names) and (isinstance(bounds, Mapping) or bool({*names} & {*parameters}))
    pairs = zip(names, parameters, strict=False)
    return any(name in parameters and name != meant for name, meant in pairs)
