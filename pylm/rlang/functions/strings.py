"""Functions of text. Each does its work once for each distinct string."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from pylm.errors import match_choice
from pylm.floats import Floats
from pylm.rlang.registry import rowwise
from pylm.rlang.values.coercion import WrongKind, as_logical, as_text, relabel, strings_of
from pylm.rlang.values.kinds import Factor, Logical, Text, Value, pick_rows, text
from pylm.rlang.values.recycling import stretch


def _combine(change: Callable[..., str | None], *parts: Text) -> Text:
    """Apply `change` once to each combination of strings that occurs. NA arrives as None."""
    length = max(map(len, parts)) if all(map(len, parts)) else 0
    parts = tuple(stretch(part, length) for part in parts)
    cells = np.zeros(length, np.int64)
    for part in parts:
        cells = pd.factorize(cells * (len(part.labels) + 1) + part.codes + 1)[0]
    examples = np.empty(cells.max(initial=-1) + 1, np.intp)
    examples[cells] = np.arange(length)
    columns = [strings_of(Text(part.codes[examples], part.labels)) for part in parts]
    return pick_rows(text(map(change, *columns)), cells)


@rowwise("paste")
def paste(*values: Text | None, sep: str = " ") -> Text:
    given = [text([]) if value is None else value for value in values]
    if not any(map(len, given)):
        return text([])
    return _combine(
        lambda *strings: sep.join("NA" if piece is None else piece for piece in strings),
        *(value if len(value) else text([""]) for value in given),
    )


@rowwise("paste0")
def paste0(*values: Text | None) -> Text:
    return paste(*values, sep="")


@rowwise("substr")
def substr(x: Text, start: Floats, stop: Floats, /) -> Text:
    def cut(whole: str | None, first: str | None, last: str | None) -> str | None:
        if whole is None or first is None or last is None:
            return None
        return whole[max(int(float(first)), 1) - 1 : max(int(float(last)), 0)]

    ends = (end if len(end) == 1 else stretch(end, len(x)) for end in (start, stop))
    return _combine(cut, x, *(as_text(np.clip(end, 0, 1e9)) for end in ends))


@rowwise("substring")
def substring(text: Text, first: Floats, last: Floats | None = None, /) -> Text:
    last = np.array([1e6]) if last is None else last
    length = max(len(text), len(first), len(last)) if len(text) else 0
    return substr(stretch(text, length), first, last)


@rowwise("nchar")
def nchar(x: Value, /) -> Floats:
    if isinstance(x, Factor):
        raise WrongKind(x, "strings")
    strings = as_text(x)
    lengths = [*map(len, strings.labels), np.nan]
    return np.array(lengths, np.float64)[strings.codes]


@rowwise("toupper")
def toupper(x: Text, /) -> Text:
    return relabel(x, upper_case)


@rowwise("tolower")
def tolower(x: Text, /) -> Text:
    return relabel(x, lower_case)


def upper_case(label: str) -> str:
    """R changes one letter for one, so that ß stays as it is."""
    if len(upper := label.upper()) == len(label):
        return upper
    return "".join(next(u for u in (c.upper(), c.title(), c) if len(u) == 1) for c in label)


def lower_case(label: str) -> str:
    """R changes one letter for one, and has no rule for a final sigma."""
    return label.replace("İ", "i").replace("Σ", "σ").lower()


@rowwise("trimws")
def trimws(x: Text, /, which: str = "both") -> Text:
    sides = {"both": str.strip, "left": str.lstrip, "right": str.rstrip}
    strip = sides[match_choice("which", which, list(sides))]
    return relabel(x, lambda label: strip(label, " \t\r\n"))


@rowwise("startsWith")
def starts_with(x: Text, /, prefix: str) -> Logical:
    return holds_for(x, lambda label: label.startswith(prefix))


@rowwise("endsWith")
def ends_with(x: Text, /, suffix: str) -> Logical:
    return holds_for(x, lambda label: label.endswith(suffix))


def holds_for(x: Text, holds: Callable[[str], object]) -> Logical:
    """Whether a condition holds for each string; NA gives NA."""
    truths = np.fromiter(map(bool, map(holds, x.labels)), np.float64, len(x.labels))
    return as_logical(pick_rows(truths, x.codes))
