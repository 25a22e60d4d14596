"""How `etable` writes its numbers and the names of coefficients."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pylm.arguments import checked_whole
from pylm.errors import ArgumentError
from pylm.inference.tables.model_columns import INTERACTION_PART, without_backticks
from pylm.printing.text import pad_all

_POWER = re.compile(r"I\(([\w.]+)\^(\d+)\)")
_POWER_WORDS = {"2": "square", "3": "cube"}


class Digits(NamedTuple):
    """A number of decimals, or of digits that fixest counts from the units or a higher place."""

    places: int
    is_rounding: bool

    @classmethod
    def read(cls, argument: str, given: object) -> Digits:
        if not isinstance(given, str):
            return cls(checked_whole(argument, given, 1, 15), False)
        if not re.fullmatch(r"r\d|s[1-9]", given):
            raise ArgumentError(f'\'{argument}\' must be a number, or like "r3" or "s3"')
        return cls(int(given[1]), given[0] == "r")

    def text(self, value: float) -> str:
        size = abs(value)
        if not math.isfinite(value):
            return "NaN" if math.isnan(value) else "Inf" if value > 0 else "-Inf"
        if size < 1e10 and value == round(value):
            return f"{round(value):,}"
        if self.is_rounding:
            return f"{value:z,.{self.places}f}"
        rounded = float(f"{value:.{self.places - 1}e}")
        if not 1e-4 <= size < 1e10:
            power = math.floor(math.log10(abs(rounded)))
            mantissa = (rounded if size < 1 else value) * 10.0 ** min(-power, 308)
            return f"{mantissa:.3g}e{power:+}"
        if round(size, self.places) < 1:
            # As in fixest, it is rounded twice, and the first digit that is not zero always shows.
            return f"{rounded:.{max(self.places, -math.floor(math.log10(abs(rounded))))}f}"
        return f"{value:,.{max(1, self.places - len(str(int(max(abs(rounded), 1)))))}f}"


def at_their_points(texts: Sequence[str]) -> list[str]:
    """Numbers, with their stars or parentheses, padded so that their decimal points line up."""
    wholes = [re.split(r"[.e*)]", text)[0] for text in texts]
    rests = pad_all(text.removeprefix(whole) for text, whole in zip(texts, wholes, strict=True))
    return [whole + rest for whole, rest in zip(pad_all(wholes, "right"), rests, strict=True)]


def shortened(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[: width - 2]}.."


def coefficient_text(name: str, labels: Mapping[str, str]) -> str:
    """The label of a coefficient, in which each variable has its own."""
    if name in labels or name == "(Intercept)":
        return labels.get(name, "Constant")
    if power := _POWER.fullmatch(name):
        return f"{labels.get(power[1], power[1])} {_POWER_WORDS.get(power[2], f'^ {power[2]}')}"
    parts = sorted(INTERACTION_PART.findall(name), key=lambda part: "::" in part)
    return " x ".join(_part_text(part, labels) for part in parts)


def _part_text(part: str, labels: Mapping[str, str]) -> str:
    variable, is_level, level = without_backticks(part).partition("::")
    return labels.get(part, labels.get(variable, variable) + (is_level and f" = {level}"))
