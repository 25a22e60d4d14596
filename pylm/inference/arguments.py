"""Checks of the arguments that the verbs for comparing models share."""

import math
from collections.abc import Sequence
from numbers import Real

from pylm.errors import ArgumentError, match_choice


def checked_number(name: str, value: object) -> float:
    if not (isinstance(value, float | int | Real) and 0 <= float(value) < math.inf):
        raise ArgumentError(f"'{name}' must be a number, zero or more, not {value!r}")
    return float(value)


def chosen_test(test: object, choices: Sequence[str]) -> str:
    """One of `choices`, or "none" for None and False. "LRT" is another name for "Chisq"."""
    if test is None or test is False:
        return "none"
    choice = match_choice("test", test, (*choices, "LRT", "none"))
    return "Chisq" if choice == "LRT" else choice
