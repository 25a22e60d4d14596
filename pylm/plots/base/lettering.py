"""Text on a picture: what it says, and how it looks. Users' text always stays text."""

from __future__ import annotations

import re
from typing import Any

import numpy as np
import pandas as pd

from pylm.errors import ArgumentError
from pylm.plots.base.colours import colours_of
from pylm.plots.base.devices import FONT, magnification, setting
from pylm.plots.base.options import Options, numbers_of, sizes_of, within_reach
from pylm.printing.labels import label_text

# With these arguments, matplotlib reads text neither as mathematics nor as LaTeX.
PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False, "color": "black"}
# No font has these characters, and XML forbids most of them.
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_FAMILIES = {"serif": "serif", "Times": "serif", "mono": "monospace", "Courier": "monospace"}


def legible(text: str) -> str:
    """Text that any figure can hold. A tab becomes a space, and a control character its escape."""
    spaced = text.replace("\r\n", "\n").replace("\t", " ")
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], spaced)


def texts_of(labels: object) -> list[str | None]:
    """Each of the labels as legible text, with None for NA."""
    parts = np.ravel(np.array(labels, dtype=object), order="F")
    return [None if pd.isna(part) is True else legible(label_text(part)) for part in parts]


def text_of(title: object) -> str:
    """A title as one legible string. Several strings become its lines, and NA is left out."""
    return "\n".join(part for part in texts_of(title) if part is not None)


def text_styles(options: Options, part: str = "") -> list[dict[str, Any]]:
    """matplotlib's arguments for text, over the longest of `cex`, `col` and `font`.

    `part` is "main", "sub", "lab" or "axis", for the options such as `cex_main`.
    """
    cex, col, font = (f"{name}_{part}" if part else name for name in ("cex", "col", "font"))
    multiples = within_reach(sizes_of(cex, options, setting(cex, options) if part else 1))
    sizes = FONT * within_reach(magnification() * multiples)
    colours = colours_of(col, setting(col, options))
    faces = numbers_of(font, setting(font, options))
    if (faces < 1).any():
        raise ArgumentError(f"'{font}' must be 1 (plain), 2 (bold), 3 (italic) or 4 (both)")
    family = _FAMILIES.get(str(setting("family", options)))
    return [
        PLAIN
        | ({"fontfamily": family} if family else {})
        | {
            "fontsize": max(sizes[k % len(sizes)], 2),
            "color": tuple(colours[k % len(colours)]),
            "fontweight": "bold" if faces[k % len(faces)] in (2, 4) else "normal",
            "fontstyle": "italic" if faces[k % len(faces)] in (3, 4) else "normal",
        }
        for k in range(max(len(sizes), len(colours), len(faces)))
    ]


def text_style(options: Options, part: str = "") -> dict[str, Any]:
    """matplotlib's arguments for one piece of text."""
    return text_styles(options, part)[0]


def alignment(adj: float, start: str, end: str) -> str:
    """The nearest of matplotlib's three alignments to R's `adj`, which runs from 0 to 1."""
    return start if adj < 0.25 else end if adj > 0.75 else "center"
