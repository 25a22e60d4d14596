"""R's plotting symbols (`pch`) and line types (`lty`)."""

from __future__ import annotations

import re
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from pylm.errors import ArgumentError, warn
from pylm.plots.base.options import numbers_of
from pylm.rlang.python_data.columns import to_value
from pylm.rlang.values.coercion import as_text
from pylm.rlang.values.kinds import Codes, Text

if TYPE_CHECKING:
    from matplotlib.path import Path

# Lengths are in radii of the default circle.
_STROKES: dict[str, list[list[tuple[float, float]]]] = {
    "square": [[(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]],
    "diamond": [[(-1, 0), (0, -1), (1, 0), (0, 1), (-1, 0)]],
    "up": [[(0, 1), (-0.866, -0.5), (0.866, -0.5), (0, 1)]],
    "down": [[(0, -1), (-0.866, 0.5), (0.866, 0.5), (0, -1)]],
    "tent": [[(0, 1), (-1, -1), (1, -1), (0, 1)]],
    "plus": [[(-1, 0), (1, 0)], [(0, -1), (0, 1)]],
    "cross": [[(-1, -1), (1, 1)], [(-1, 1), (1, -1)]],
}
# fmt: off
_SHAPES: list[dict[str, float]] = [
    {"square": 1}, {"circle": 1}, {"up": 1.56}, {"plus": 1.41}, {"cross": 1},
    {"diamond": 1.41}, {"down": 1.56}, {"square": 1, "cross": 1}, {"plus": 1.41, "cross": 1},
    {"diamond": 1.41, "plus": 1.41}, {"circle": 1, "plus": 1}, {"up": 1.56, "down": 1.56},
    {"square": 1, "plus": 1}, {"circle": 1, "cross": 1}, {"square": 1, "tent": 1},
    {"square": 1}, {"circle": 1}, {"up": 1.56}, {"diamond": 1}, {"circle": 1}, {"circle": 0.67},
    {"circle": 1}, {"square": 0.89}, {"diamond": 1.25}, {"up": 1.56}, {"down": 1.56},
]
# fmt: on
_UNUSED = range(26, 32)
_LINE_TYPES = {
    "blank": "",
    "solid": "",
    "dashed": "44",
    "dotted": "13",
    "dotdash": "1343",
    "longdash": "73",
    "twodash": "2262",
}


class Symbol(NamedTuple):
    """A symbol is filled with `col` if it is `solid`, and with `bg` if it `uses_bg`."""

    path: Path
    outlined: bool
    solid: bool = False
    uses_bg: bool = False


def symbols_of(given: object) -> tuple[Codes, list[Symbol]]:
    """Each point's code, and the distinct symbols. The code -1 is NA, which draws nothing."""
    value = to_value(given, "pch")
    if isinstance(value, Text):
        return value.codes, [_character(label[:1]) for label in value.labels]
    codes, distinct = pd.factorize(np.trunc(numbers_of("pch", given)))
    for number in distinct[np.isin(distinct, _UNUSED)]:
        warn(f"unimplemented pch value '{number:g}'")
    return codes, [_numbered(number) for number in distinct]


def dashes_of(given: object) -> list[Any]:
    """matplotlib's line style for each of R's line types."""
    value = to_value(given, "lty")
    types = value if isinstance(value, Text) else as_text(numbers_of("lty", given))
    styles = [_dashes(label, types is not value or len(label) == 1) for label in types.labels]
    return [styles[code] if code >= 0 else "none" for code in types.codes]


@cache
def _numbered(number: float) -> Symbol:
    from matplotlib.path import Path

    if number in _UNUSED:
        return _character(" ")
    # A negative number is a code point of Unicode.
    if 32 <= number < 256 or -0xD800 < number <= -32:
        return _character(chr(abs(int(number))))
    if number not in range(len(_SHAPES)):
        raise ArgumentError(f"'pch' must be a number from 0 to 25 or a character, not {number:g}")
    parts = []
    for shape, size in _SHAPES[int(number)].items():
        if shape == "circle":
            parts.append(Path.circle(radius=size))
        else:
            parts += [
                Path(np.multiply(line, size), closed=len(line) > 2) for line in _STROKES[shape]
            ]
    path = Path.make_compound_path(*parts)
    return Symbol(path, not 15 <= number <= 18, 15 <= number <= 20, number > 20)


def _character(character: str) -> Symbol:
    from matplotlib.path import Path
    from matplotlib.textpath import TextPath

    if character == ".":
        return Symbol(Path.circle(radius=0.25), outlined=False, solid=True)
    if not character.strip():
        return Symbol(Path([(0, 0)]), outlined=False)
    glyph = TextPath((0, 0), character, size=4.4)
    centre = glyph.get_extents().get_points().mean(axis=0)
    return Symbol(Path(glyph.vertices - centre, glyph.codes), outlined=False, solid=True)


def _dashes(label: str, numbered: bool) -> Any:
    names = list(_LINE_TYPES)
    if numbered and label.isdecimal():
        label = names[(int(label) - 1) % 6 + 1] if int(label) else "blank"
    if label in ("blank", "solid"):
        return "none" if label == "blank" else "solid"
    lengths = _LINE_TYPES.get(label, label)
    if not re.fullmatch("([1-9a-fA-F]{2}){1,4}", lengths):
        raise ArgumentError(f"'lty' must be a number or one of {', '.join(names)}, not '{label}'")
    return 0, tuple(int(length, 16) for length in lengths)
