"""Functions of text. Each works once on each distinct string."""

import re
import string
import warnings
from collections.abc import Callable

import numpy as np
import pandas as pd

from pylm.errors import DataError, match_choice
from pylm.rlang.registry import rowwise
from pylm.rlang.values.coercion import (
    WrongKind,
    as_logical,
    as_numbers,
    as_text,
    relabel,
    strings_of,
)
from pylm.rlang.values.kinds import Factor, Logical, Numbers, Text, Value, logical, pick_rows, text
from pylm.rlang.values.recycling import stretch

_POSIX_CLASSES = {
    "[:alpha:]": "a-zA-Z\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u1fff",
    "[:alnum:]": "0-9a-zA-Z\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u1fff",
    "[:upper:]": "A-Z\u00c0-\u00d6\u00d8-\u00de",
    "[:lower:]": "a-z\u00df-\u00f6\u00f8-\u00ff",
    "[:digit:]": "0-9",
    "[:space:]": r"\s",
    "[:blank:]": r" \t",
    "[:punct:]": re.escape(string.punctuation),
}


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
def substr(x: Text, start: Numbers, stop: Numbers, /) -> Text:
    def cut(whole: str | None, first: str | None, last: str | None) -> str | None:
        if whole is None or first is None or last is None:
            return None
        return whole[max(int(float(first)), 1) - 1 : max(int(float(last)), 0)]

    ends = (end if len(end) == 1 else stretch(end, len(x)) for end in (start, stop))
    return _combine(cut, x, *(as_text(np.clip(end, 0, 1e9)) for end in ends))


@rowwise("substring")
def substring(text: Text, first: Numbers, last: Numbers | None = None, /) -> Text:
    last = np.array([1e6]) if last is None else last
    length = max(len(text), len(first), len(last)) if len(text) else 0
    return substr(stretch(text, length), first, last)


@rowwise("nchar")
def nchar(x: Value, /) -> Numbers:
    if isinstance(x, Factor):
        raise WrongKind(x, "strings")
    strings = as_text(x)
    lengths = [*map(len, strings.labels), 2 if isinstance(x, Logical) else np.nan]
    return np.array(lengths, np.float64)[strings.codes]


@rowwise("toupper")
def toupper(x: Text, /) -> Text:
    return relabel(x, lambda label: "".join(c if c == "ß" else c.upper() for c in label))


@rowwise("tolower")
def tolower(x: Text, /) -> Text:
    return relabel(x, str.lower)


@rowwise("trimws")
def trimws(x: Text, /, which: str = "both") -> Text:
    sides = {"both": str.strip, "left": str.lstrip, "right": str.rstrip}
    strip = sides[match_choice("which", which, list(sides))]
    return relabel(x, lambda label: strip(label, " \t\r\n"))


@rowwise("startsWith")
def starts_with(x: Text, /, prefix: str) -> Logical:
    return _test(x, lambda label: label.startswith(prefix))


@rowwise("endsWith")
def ends_with(x: Text, /, suffix: str) -> Logical:
    return _test(x, lambda label: label.endswith(suffix))


def _test(x: Text, holds: Callable[[str], object]) -> Logical:
    truths = np.array([bool(holds(label)) for label in x.labels], np.float64)
    return as_logical(pick_rows(truths, x.codes))


@rowwise("grepl")
def grepl(
    pattern: Text, x: Text, /, ignore_case: bool = False, perl: bool = False, fixed: bool = False
) -> Logical:
    found = _test(x, _compile(pattern, ignore_case, fixed).search)
    return logical(as_numbers(found) == 1)


def _replacer(count: int) -> Callable[..., Text]:
    def replace(
        pattern: Text,
        replacement: Text,
        x: Text,
        /,
        ignore_case: bool = False,
        perl: bool = False,
        fixed: bool = False,
    ) -> Text:
        compiled, template = _compile(pattern, ignore_case, fixed), _single(replacement)

        def fill(found: re.Match[str]) -> str:
            def escape(pair: re.Match[str]) -> str:
                if pair[1] not in string.digits:
                    return pair[1]
                return (found[int(pair[1])] or "") if int(pair[1]) <= compiled.groups else ""

            return template if fixed else re.sub(r"\\(.)", escape, template)

        return relabel(x, lambda label: compiled.sub(fill, label, count))

    return replace


rowwise("sub")(_replacer(1))
rowwise("gsub")(_replacer(0))


def _single(strings: Text) -> str:
    if len(strings) != 1 or strings.codes[0] < 0:
        raise DataError("a pattern or a replacement must be a single string")
    return str(strings.labels[strings.codes[0]])


def _compile(pattern: Text, ignore_case: bool, fixed: bool) -> re.Pattern[str]:
    source = _single(pattern)
    if fixed:
        return re.compile(re.escape(source))
    for name, characters in _POSIX_CLASSES.items():
        source = source.replace(name, characters)
    try:
        with warnings.catch_warnings(action="error"):
            return re.compile(source, re.IGNORECASE if ignore_case else 0)
    except (re.error, Warning, OverflowError) as error:
        raise DataError(f"invalid regular expression '{_single(pattern)}': {error}") from None
