"""Give a column of cells the type that R would, or the class that was asked for."""

import re
import unicodedata
from typing import Any, NamedTuple

import pandas as pd

from pylm.errors import warn
from pylm.io.dates import DATE, parse_dates
from pylm.io.faults import ReadError, Remedy, keep_as_text
from pylm.io.layout import Cells, gaps
from pylm.io.numbers import (
    PLAIN,
    WRITTEN,
    all_match,
    integers_with_gaps,
    read_numbers,
    refuse_doubtful_thousands,
)
from pylm.io.options import ReadOptions
from pylm.rlang.python_data.columns import to_python
from pylm.rlang.values.coercion import as_factor
from pylm.rlang.values.kinds import Text

_LOGICAL = "T|F|(?i:true|false)"
_NO_MONTH = r"(?:(?:1[3-9]|[2-9][0-9]|00)[-.]){2}[0-9]{2}"
_SPREADSHEET_EPOCH = "1899-12-30"
# A spreadsheet's numbers for the days from 2000 to 2039, and all that are unlikely to be years.
_RECENT_DAYS, _POSSIBLE_DAYS = (36_526, 51_135), (3_000, 100_000)


class ColumnTyper(NamedTuple):
    """The rules by which one file's columns are typed."""

    cells: Cells
    options: ReadOptions
    date_orders: dict[str, bool]  # See `parse_dates`.

    def convert(self, at: int, name: str, kind: str | None, as_is: bool) -> Any:
        """The column `at`, as the class `kind` if one is asked for. Text is a factor or `as_is`."""
        column, kind = self.cells.columns[at], kind or self.cells.stored_as.get(at)
        if kind not in (None, "text", "character", "factor"):
            return self._as_class(column, name, kind)
        if not kind and (typed := self._inferred(column, name)) is not None:
            return typed
        if kind in (None, "text") and self.options.for_command_line:
            if (dates := self._dates(column, name)) is not None:
                return dates
            _warn_of_respellings(column, name)
        if kind == "character" or (as_is and kind != "factor"):
            return column
        codes, labels = pd.factorize(column)
        return pd.Series(to_python(as_factor(Text(codes, tuple(labels.tolist())))))

    def _inferred(self, column: Any, name: str) -> Any:
        if (numbers := self._numbers(column, name)) is not None:
            if not len(numbers) or (pd.isna(numbers.iat[0]) and gaps(column).all()):
                return numbers.astype("boolean")
            # Sums of money are as large as a spreadsheet's days, but round.
            is_days = self.options.for_command_line and _all_between(numbers, *_RECENT_DAYS)
            if is_days and not (numbers % 1).any() and (numbers % 5).any():
                remedy = Remedy("colClasses", {name: "Date"}, "if they are").as_flag()
                warn(f"the numbers in '{name}' look like a spreadsheet's dates; pass {remedy}")
            return _as_r_holds(numbers)
        if not all_match(column, _LOGICAL):
            return None
        # R leaves "true" as text, which does no harm unless "True" stands beside it.
        cases = {(word.isupper(), word.islower()) for word in column[~gaps(column)].unique()}
        is_logical = self.options.for_command_line or len(cases) > 1 or cases == {(True, False)}
        return _as_logical(column) if is_logical else None

    def _numbers(self, column: Any, name: str) -> Any:
        if column.dtype != "str":
            return column
        follows_r = not (self.cells.is_regional or self.options.for_command_line)
        for dec in self.cells.marks[: 1 if follows_r else 2]:
            if all_match(column, (PLAIN if follows_r else WRITTEN)[dec] + "|NA"):
                if not (follows_r or self.options.dec):
                    refuse_doubtful_thousands(column, name, dec)
                # pandas' parser does the same for the columns that it reads as numbers.
                numbers = read_numbers(column, dec)
                codes = [float(w) for w in self.options.missing if re.fullmatch(PLAIN["."], w)]
                return numbers.mask(numbers.isin(codes)) if codes else numbers
        return None

    def _as_class(self, column: Any, name: str, kind: str) -> Any:
        if kind == "logical":
            self._require(column, name, "logical values", _LOGICAL)
            return _as_logical(column)
        numbers = self._numbers(column, name)
        if kind in ("Date", "POSIXct"):
            if numbers is None or not _all_between(numbers, *_POSSIBLE_DAYS):
                return self._dates(column, name, asked=True)
            days = pd.to_datetime(numbers, unit="D", origin=_SPREADSHEET_EPOCH)
            return days.dt.round("ms").dt.as_unit("us")
        if kind == "integer" and (numbers is None or (numbers % 1).any()):
            self._require(column, name, "integers", "[-+]?[0-9]+")
        if numbers is None:
            self._require(column, name, "numbers", PLAIN[self.cells.marks[0]])
        return numbers.astype(float) if kind == "numeric" else _as_r_holds(numbers)

    def _dates(self, column: Any, name: str, *, asked: bool = False) -> Any:
        """The column as dates. Unless they are `asked` for, None if most values are no dates."""
        distinct = pd.Series(column[~gaps(column)].unique())
        if not (asked or distinct[:100].str.fullmatch(DATE).mean() > 0.5):
            return None
        # Codes such as 20-20-20 look like dates, but a date has its month in one of two places.
        if not asked and distinct.str.fullmatch(_NO_MONTH).any():
            return None
        dates = parse_dates(distinct, name, self.options.dayfirst, self.date_orders)
        if not (asked or dates.notna().mean() > 0.5):
            return None
        self._require(distinct[dates.isna()], name, "dates", "")
        return pd.Series(dates.array.take(pd.Index(distinct).get_indexer(column), allow_fill=True))

    def _require(self, column: Any, name: str, expected: str, pattern: str) -> None:
        values = column[~gaps(column)]
        for stray in values[~values.str.fullmatch(pattern)][:1]:
            missing = [*filter(None, self.options.missing), stray]
            raise ReadError(
                f"column '{name}' holds {expected}, but '{stray}' is not one",
                Remedy("na_strings", missing, "if it is missing"),
                keep_as_text(name),
            )


def class_of(column: "pd.Series[Any]") -> str:
    """The class that a sister file's column needs. A "number" is an integer or a double."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return "factor"
    by_kind = {"b": "logical", "M": "Date"} | dict.fromkeys("iuf", "number")
    return by_kind.get(column.dtype.kind, "character")


def _as_r_holds(numbers: Any) -> Any:
    """R's integers end at 2^31. Past 2^53 a double would lose digits of an identifier."""
    values = numbers.to_numpy()
    if values.dtype.kind == "i":
        return numbers.astype(float) if 2**31 <= abs(values).max(initial=0) <= 2**53 else numbers
    # The first values rule out most columns.
    if any(value % 1 > 0 for value in values[:5].tolist()) or not numbers.hasnans:
        return numbers
    is_whole = not (abs(values) >= 2**31).any() and not (values % 1 > 0).any()
    return pd.Series(integers_with_gaps(values)) if is_whole else numbers


def _as_logical(column: Any) -> Any:
    truths = column[~gaps(column)].str.contains("[Tt]")
    return truths if len(truths) == len(column) else truths.astype("boolean").reindex(column.index)


def _warn_of_respellings(column: Any, name: str) -> None:
    # Short labels, such as the genotypes Aa and aa, may rightly differ in case alone.
    seen: dict[str, str] = {}
    for label in column.dropna().unique()[:1000]:
        key = unicodedata.normalize("NFKC", label).casefold().strip(" .")
        if len(key) > 2 and seen.setdefault(key, label) != label:
            warn(f"in '{name}', '{seen[key]}' and '{label}' are different levels")


def _all_between(numbers: Any, low: int, high: int) -> bool:
    return bool(low <= numbers.min() and numbers.max() <= high)
