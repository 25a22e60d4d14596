"""Numbers as people write them: with either decimal mark, and with thousands grouped."""

import re
from collections.abc import Iterable

import pandas as pd

from pylm.io.options import ReadError, Remedy

_GAPS = " \u00a0\u202f'’"
_OTHER_MARK = {".": ",", ",": "."}


def _spelling(dec: str, *, grouped: bool) -> str:
    whole = "[0-9]+"
    if grouped:
        # The second form is the Indian grouping, 12,34,567.
        mark = f"[{_OTHER_MARK[dec]}{_GAPS}]"
        whole += f"|[1-9][0-9]{{0,2}}(?:{mark}[0-9]{{3}})+"
        whole += "|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}" if dec == "." else ""
    digits = f"(?:(?:{whole})(?:[{dec}][0-9]*)?|[{dec}][0-9]+)(?:[eE][-+]?[0-9]+)?"
    return f"[-+−]?(?:{digits}|(?i:inf|infinity|nan))"


_PLAIN = {dec: re.compile(_spelling(dec, grouped=False)) for dec in ".,"}
_WRITTEN = {dec: re.compile(_spelling(dec, grouped=True)) for dec in ".,"}
NUMBER = f"(?:{_WRITTEN['.'].pattern}|{_WRITTEN[','].pattern})"
# A number with a currency, a unit, a bound or an accountant's sign beside it.
DRESSED_NUMBER = f"[-(<>~$€£¥ ]*{NUMBER} ?[^0-9 ]{{0,6}}"


def is_number(cell: str) -> bool:
    return any(pattern.fullmatch(cell) for pattern in _WRITTEN.values())


def is_plain_number(cell: str, dec: str | None) -> bool:
    """Whether Arrow reads it rightly; with no known mark, only a whole number is safe."""
    return all(_PLAIN[mark].fullmatch(cell) for mark in dec or ".,")


def decimal_mark(cells: Iterable[str], sep: str, usual: str | None) -> str | None:
    """The mark that a file's first cells show, else the `usual` one or a point; None in doubt."""
    shown = set()
    for cell in cells:
        fitting = [dec for dec, pattern in _WRITTEN.items() if pattern.fullmatch(cell)]
        if len(fitting) == 1:
            shown.add(fitting[0])
    if len(shown) == 1:
        return shown.pop()
    return usual or (None if sep == ";" else ".")


def parse_numbers(
    texts: "pd.Series[str]", name: str, *, given: str | None, shown: str | None
) -> "pd.Series[float]":
    """Read texts that are all numbers, by the decimal mark `given` or the one that fits them.

    `shown`, the rest of the file's mark, settles 1,234 as a fraction but never as a thousand.
    """
    misfits = {dec: texts[~texts.str.fullmatch(_WRITTEN[dec].pattern)] for dec in given or ".,"}
    fitting = [dec for dec in misfits if misfits[dec].empty]
    if not fitting:
        examples = " and ".join(repr(misfit.iloc[0]) for misfit in misfits.values())
        fault = f"whose decimal mark is not '{given}'" if given else "with different decimal marks"
        raise ReadError(f"column '{name}' holds {examples}, {fault}")
    dec = fitting[0]
    if len(fitting) == 2 and not (marked := texts[texts.str.contains("[.,]")]).empty:
        if shown is None or not marked.str.contains(shown, regex=False).all():
            raise _thousands_or_fraction(name, marked.iloc[0])
        dec = shown
    bare = texts.str.replace(f"[{_OTHER_MARK[dec]}{_GAPS}]", "", regex=True)
    return bare.str.replace(",", ".").str.replace("−", "-").astype("float64")


def _thousands_or_fraction(name: str, example: str) -> ReadError:
    mark = "," if "," in example else "."
    return ReadError(
        f"in column '{name}', {example} is ambiguous: '{mark}' may mark thousands or decimals",
        Remedy("dec", _OTHER_MARK[mark], "for thousands"),
        Remedy("dec", mark, "for decimals"),
    )
