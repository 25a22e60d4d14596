"""Numbers as R reads them, and as people write them: with a decimal comma or grouped thousands."""

import re
from collections.abc import Iterable
from itertools import islice
from typing import Any

import pandas as pd

from pylm.io.faults import ReadError, Remedy
from pylm.rlang.python_data.arrays import INTEGERS_WITH_GAPS

_GAPS = " \u00a0\u202f'’"
_OTHER_MARK = {".": ",", ",": "."}
_VOTES = 60


def _spelling(whole: str, dec: str, signs: str) -> str:
    digits = f"(?:(?:{whole})(?:[{dec}][0-9]*)?|[{dec}][0-9]+)(?:[eE][-+]?[0-9]+)?"
    return f"[{signs}]?(?:{digits}|(?i:inf|infinity|nan))"


# The whole part of a number, by its decimal mark. India groups its digits as 12,34,567.
_GROUPED = {
    ".": f"[0-9]+|[1-9][0-9]{{0,2}}(?:,[0-9]{{2}})*(?:[,{_GAPS}][0-9]{{3}})+",
    ",": f"[0-9]+|[1-9][0-9]{{0,2}}(?:[.{_GAPS}][0-9]{{3}})+",
}
PLAIN = {dec: _spelling("[0-9]+", dec, "-+") for dec in ".,"}
WRITTEN = {dec: _spelling(whole, dec, "-+−") for dec, whole in _GROUPED.items()}
is_number = re.compile("|".join(WRITTEN.values())).fullmatch


def all_match(cells: "pd.Series[str]", pattern: str) -> bool:
    """Whether `pattern` spells every cell that is neither missing nor blank."""
    spelling = rf"[ \t]*(?:{pattern})?[ \t]*"
    # Most text is told by its first cell, at no cost.
    if len(cells) and isinstance(first := cells.iat[0], str) and not re.fullmatch(spelling, first):
        return False
    return bool(cells.str.fullmatch(spelling, na=True).all())


def decimal_marks(cells: Iterable[str], usual: str) -> str:
    """The mark that most fractions have. If there are none, both, with the `usual` one first."""
    other, is_usual = _OTHER_MARK[usual], re.compile(WRITTEN[usual]).fullmatch
    marked = list(islice(filter(is_number, filter(re.compile("[.,]").search, cells)), _VOTES))
    for_usual = sum(usual in cell for cell in filter(is_usual, marked))
    for_other = sum(not is_usual(cell) for cell in marked)
    return other if for_other > for_usual else usual if for_usual else usual + other


def read_numbers(cells: "pd.Series[str]", dec: str) -> "pd.Series[Any]":
    """The integers or doubles in text that `WRITTEN` spells."""
    bare = cells.str.replace(f"[{_OTHER_MARK[dec]}{_GAPS}\t]", "", regex=True)
    numbers = pd.to_numeric(bare.str.replace("−", "-").str.replace(",", "."), errors="coerce")
    return numbers if numbers.dtype == "int64" else numbers.astype(float)


def integers_with_gaps(floats: Any) -> Any:
    """Mark whole numbers as integers, if R would label one of them otherwise as a double."""
    is_needed = (floats[floats != 0] % 100_000 == 0).any()
    return floats.view(INTEGERS_WITH_GAPS) if is_needed else floats


def refuse_doubtful_thousands(cells: "pd.Series[str]", name: str, dec: str) -> None:
    """1,234 is a thousand only if another cell shows which mark is which."""
    other, marked = _OTHER_MARK[dec], cells[cells.str.contains("[.,]")]
    if len(marked) and all_match(marked, f"[-−]?[0-9]+[{other}][0-9]+"):
        raise ReadError(
            f"in column '{name}', {marked.iat[0]} is ambiguous",
            Remedy("dec", dec, f"if '{other}' marks thousands"),
            Remedy("dec", other, "if it marks decimals"),
        )
