"""Checks of the arguments that many functions take."""

import math
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from pylm.argument_kinds import checked_flag as checked_flag
from pylm.errors import ArgumentError, did_you_mean
from pylm.floats import as_floats
from pylm.matching import full_names


def checked_level(level: object, name: str = "level") -> float:
    if not (isinstance(level, float | Real) and 0 < float(level) < 1):
        raise ArgumentError(f"'{name}' must be a number between 0 and 1, not {level!r}")
    return float(level)


def checked_number(name: str, value: object) -> float:
    if not (isinstance(value, float | int | Real) and 0 <= float(value) < math.inf):
        raise ArgumentError(f"'{name}' must be a number, zero or more, not {value!r}")
    return float(value)


def checked_positive(name: str, value: object) -> float:
    if not (isinstance(value, float | Real) and float(value) > 0):
        raise ArgumentError(f"'{name}' must be a number above zero, not {value!r}")
    return float(value)


def checked_whole(name: str, value: object, low: float = 0, high: float = math.inf) -> int:
    if not (isinstance(value, Real) and low <= float(value) <= high and float(value).is_integer()):
        end = f"to {high}" if high < math.inf else "up"
        raise ArgumentError(f"'{name}' must be a whole number from {low} {end}, not {value!r}")
    return int(float(value))


def one_number(name: str, value: object) -> float:
    """The one number in `value`, which may be an array."""
    if len(numbers := as_floats(name, value)) != 1:
        raise ArgumentError(f"'{name}' must be one number, but has length {len(numbers)}")
    return float(numbers[0])


def checked_settings(name: str, given: object, known: Sequence[str]) -> dict[str, Any]:
    """A dict such as `control`, under the full names that its keys spell or start."""
    if given is not None and not isinstance(given, Mapping):
        raise ArgumentError(f"'{name}' must be a dict, not {type(given).__name__}")
    settings = {str(key): value for key, value in (given or {}).items()}
    names = full_names(settings, tuple(known), f"'{name}'")
    return {names[key]: value for key, value in settings.items()}


def positions_of(argument: str, chosen: Any, names: Sequence[str]) -> list[int]:
    """Places among `names`, chosen by name or by R's numbers: from 1, and negative to drop."""
    count = len(names)
    if chosen is None:
        return list(range(count))
    picks = np.atleast_1d(np.array(chosen, object)).tolist()
    if all(isinstance(pick, str) for pick in picks):
        for pick in picks:
            if pick not in names:
                raise ArgumentError(
                    f"'{argument}': there is no '{pick}'{did_you_mean(pick, names)}"
                )
        return [names.index(pick) for pick in picks]
    if all(isinstance(pick, bool | np.bool_) for pick in picks):
        if len(picks) == count:
            return [position for position in range(count) if picks[position]]
    elif all(isinstance(pick, Real) and pick in range(1, count + 1) for pick in picks):
        return [int(pick) - 1 for pick in picks]
    elif all(isinstance(pick, Real) and pick in range(-count, 0) for pick in picks):
        return [position for position in range(count) if -position - 1 not in picks]
    raise ArgumentError(f"'{argument}' must be names, or numbers from 1 to {count}, not {chosen!r}")
