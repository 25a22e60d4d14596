"""Give a column the type that its cells share: number, logical, date or text."""

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from pylm.errors import warn
from pylm.io.dates import DATE, parse_dates
from pylm.io.numbers import DRESSED_NUMBER, NUMBER, parse_numbers
from pylm.io.options import ReadError, ReadOptions, Remedy, keep_as_text
from pylm.rlang.values.coercion import sort_text

_LOGICAL = "T|F|(?i:true|false)"
_PATTERNS = {"numeric": NUMBER, "Date": DATE, "logical": _LOGICAL}
_ALIASES = {"integer": "numeric", "POSIXct": "Date"}
_PLURALS = {"numeric": "numbers", "Date": "dates", "logical": "logical values"}
_GLANCE = 1000
_FEW_LEVELS = 10
_DATE_WORD = re.compile(r"(?i:(\b|_)(date|datetime|datum|fecha)(\b|_))|(?<=[a-z])Date(?![a-z])")
_RECENT_SERIALS = (36_526, 51_135)
_LIKELY_SERIALS = (20_000, 60_000)
_POSSIBLE_SERIALS = (3_000, 100_000)  # Smaller numbers are likelier to be years.
_SPREADSHEET_EPOCH = "1899-12-30"


@dataclass(frozen=True)
class ColumnTyper:
    """The rules by which one file's columns are typed."""

    options: ReadOptions
    dec: str | None = None  # the decimal mark that the file shows
    strict: bool = False  # the command line will use these columns, so any doubt is an error
    date_orders: dict[str, int] = field(default_factory=dict)  # see `parse_dates`

    def convert(
        self, cells: "pd.Series[Any]", name: str, kind: str | None = None
    ) -> "pd.Series[Any]":
        """Type a column from `read_cells`, as the class `kind` if one is asked for."""
        if cells.dtype.kind in "if":
            return self._convert_numbers(cells, name, _ALIASES.get(kind or "", kind))
        codes, distinct = _distinct(cells.fillna(""))
        written = pd.Series(distinct.array, dtype="str")
        texts = written.str.strip()
        if not texts.str.isascii().all():
            texts = texts.str.replace("\u00a0", " ").str.normalize("NFC")
        texts = texts.mask(texts.isin(self.options.missing))
        values = texts[texts.notna() & (texts != "")]
        found = _ALIASES.get(kind or "", kind) or self._infer(values, codes, name)
        if found in _PATTERNS:
            if kind and not (strays := values[~values.str.fullmatch(_PATTERNS[found])]).empty:
                raise self._stray(strays, codes, name, found)
            typed = self._parse(values, name, found, complete=len(values) == len(texts))
            return typed.reindex(texts.index).take(codes).set_axis(cells.index)
        if found == "factor" or (self.options.stringsAsFactors and not kind):
            factor = texts.astype(pd.CategoricalDtype(_levels(texts)))
            return factor.take(codes).set_axis(cells.index)
        return cells if texts.equals(written) else texts.take(codes).set_axis(cells.index)

    def _convert_numbers(
        self, numbers: "pd.Series[Any]", name: str, kind: str | None
    ) -> "pd.Series[Any]":
        if kind == "Date":
            if not numbers.dropna().between(*_POSSIBLE_SERIALS).all():
                raise ReadError(f"column '{name}' holds numbers that are no spreadsheet's dates")
            days = pd.to_datetime(numbers, unit="D", origin=_SPREADSHEET_EPOCH)
            return days.dt.round("ms").dt.as_unit("us")
        if kind is None and _DATE_WORD.search(name) and _all_between(numbers, *_LIKELY_SERIALS):
            self._doubt(_maybe_dates(name), surely=False)
        elif kind is None and self.strict and _are_recent_serials(numbers):
            # Postal codes and salaries can look the same, so this is no ground to refuse.
            warn(_maybe_dates(name).for_command_line())
        return numbers

    def _infer(self, values: "pd.Series[str]", codes: np.ndarray, name: str) -> str:
        if values.empty:
            return "numeric"
        glance = values.iloc[:: len(values) // _GLANCE + 1]
        for kind, pattern in _PATTERNS.items():
            if not glance.str.fullmatch(pattern).any():
                continue
            fits = values.str.fullmatch(pattern)
            if fits.all():
                return kind
            # Counted both ways, since one stray spelling may fill most rows.
            by_row = np.average(fits, weights=np.bincount(codes)[values.index])
            share = max(by_row, fits.mean())
            if share >= 0.5 and kind != "logical":
                self._doubt(self._stray(values[~fits], codes, name, kind), surely=share >= 0.9)
                return "character"
        if _are_quantities(glance):
            example = values[~values.str.fullmatch(NUMBER)].iloc[0]
            cause = f"column '{name}' holds numbers with a unit or a sign, such as '{example}'"
            self._doubt(
                ReadError(f"{cause}: write them as plain numbers", keep_as_text(name)), surely=False
            )
        return "character"

    def _doubt(self, error: ReadError, *, surely: bool) -> None:
        if surely or self.strict:
            raise error
        warn(str(error))

    def _stray(
        self, strays: "pd.Series[str]", codes: np.ndarray, name: str, kind: str
    ) -> ReadError:
        stray, row = strays.iloc[0], int(np.argmax(codes == strays.index[0])) + 1
        missing = [*filter(None, self.options.missing), stray]
        remedies = [Remedy("na_strings", missing, "if it means missing")]
        if row == len(codes):
            remedies.append(Remedy("nrows", row - 1, "if the table ends above it"))
        cause = f"column '{name}' holds {_PLURALS[kind]}, but row {row} has '{stray}'"
        if row == 1:
            cause += " (if that is a row of units, delete it)"
        return ReadError(cause, *remedies, keep_as_text(name))

    def _parse(
        self, values: "pd.Series[str]", name: str, kind: str, *, complete: bool
    ) -> "pd.Series[Any]":
        if kind == "Date":
            return parse_dates(values, name, self.options.dayfirst, self.date_orders)
        if kind == "logical":
            truths = values.str.match("[Tt]")
            return truths if complete else truths.astype("boolean")
        numbers = parse_numbers(values, name, given=self.options.dec, shown=self.dec)
        is_whole = ((numbers == numbers.round()) & (numbers.abs() < 2**53)).all()
        return numbers.astype("int64") if complete and is_whole else numbers


def class_of(column: "pd.Series[Any]") -> str:
    """The name in `colClasses` for a typed column."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return "factor"
    by_kind = {"b": "logical", "M": "Date"} | dict.fromkeys("iuf", "numeric")
    return by_kind.get(column.dtype.kind, "character")


def _distinct(cells: "pd.Series[str]") -> tuple[np.ndarray, "pd.Index[str]"]:
    """Codes and the texts that they point to, so that a repeated text is looked at once."""
    if len(cells) > _GLANCE and cells.iloc[:_GLANCE].is_unique:
        return np.arange(len(cells)), pd.Index(cells)
    return pd.factorize(cells)


def _are_quantities(values: "pd.Series[str]") -> bool:
    """Whether these are measurements such as "$12" or "3.5 mm", and not a few labels like "4WD"."""
    dressed = values[values.str.fullmatch(DRESSED_NUMBER)]
    if 2 * len(dressed) <= len(values) or dressed.str.fullmatch(NUMBER).all():
        return False
    return len(dressed) > _FEW_LEVELS or bool(dressed.str.contains("[0-9][.,][0-9]|[$€£¥%]").any())


def _levels(texts: "pd.Series[str]") -> list[str]:
    """R's order: by value when all are numbers, else alphabetical."""
    labels = texts.dropna().drop_duplicates()
    values = pd.to_numeric(labels, errors="coerce")
    return list(labels[values.sort_values().index] if values.notna().all() else sort_text(labels))


def _maybe_dates(name: str) -> ReadError:
    return ReadError(
        f"column '{name}' holds numbers that look like a spreadsheet's dates",
        Remedy("colClasses", {name: "Date"}, "if they are"),
        Remedy("colClasses", {name: "numeric"}, "to keep the numbers"),
    )


def _all_between(numbers: "pd.Series[Any]", low: int, high: int) -> bool:
    return bool(low <= numbers.min() and numbers.max() <= high)


def _are_recent_serials(numbers: "pd.Series[Any]") -> bool:
    """Whether all are days from 2000 to 2039, and not round as sums of money are."""
    if not _all_between(numbers, *_RECENT_SERIALS):
        return False
    known = numbers.dropna()
    return bool((known % 1 == 0).all() and (known % 5).any())
