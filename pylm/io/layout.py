"""Find a table's header among the first rows of a text or a sheet."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice, zip_longest
from typing import Any, NamedTuple, TypeAlias

from pylm.errors import warn
from pylm.io.faults import ReadError
from pylm.io.numbers import is_number
from pylm.io.options import ReadOptions, as_list

Row: TypeAlias = list[str]
Record: TypeAlias = tuple[int, Row]  # A row, after the number of the line on which it starts.

_FIRST_ROWS = 30
_YEAR = re.compile("(19|20)[0-9]{2}")


class Layout(NamedTuple):
    """What stands over the data, and their first rows."""

    header: list[str]  # a name for each column, which is empty where the file gives none
    has_row_names: bool  # the header lacks a field over the first column, as R writes it
    sample: list[Record]


class Cells(NamedTuple):
    """A table before it is typed."""

    layout: Layout
    columns: list[Any]  # Series of text or of plain numbers, with NaN for NA
    marks: str = "."  # the decimal mark, or both with the likelier first
    is_regional: bool = False  # R's defaults could not read it, so R's answer is no guide
    stored_as: Mapping[int, str] = {}  # the columns that a workbook holds as "text" or "Date"


def gaps(column: Any) -> Any:
    """Which cells are missing or empty."""
    return column.isna() | (column == "") if column.dtype == "str" else column.isna()


def find_layout(records: Iterator[Record], options: ReadOptions) -> Layout:
    """Take the first of `records`, none of which is empty, and leave the rest."""
    first = [(line, list(map(str.strip, row))) for line, row in islice(records, _FIRST_ROWS)]
    if not first:
        raise ReadError("it is empty" + (" below the skipped lines" if options.skip else ""))
    names = None if options.col_names is None else list(map(str, as_list(options.col_names)))
    if options.header is False:
        width = max(len(names or ()), *(len(row) for _, row in first))
        header, has_row_names, sample = [f"V{at + 1}" for at in range(width)], False, first
    else:
        (_, header), *sample = first[_header_position(first) if options.skip is None else 0 :]
        extras = [any(row[len(header) :]) for _, row in sample]
        is_longer = 2 * sum(extras) >= len(extras) > 0
        has_row_names = is_longer and len(sample[0][1]) == len(header) + 1
        header = [""] * has_row_names + header
    if names is not None and len(names) not in (len(header), len(header) - (not header[0])):
        raise ReadError(f"it has {len(header)} columns, but {len(names)} names are given")
    return Layout(["", *names][-len(header) :] if names else header, has_row_names, sample)


def _filled(row: Row) -> int:
    return len(row) - row.count("")


def _header_position(records: list[Record]) -> int:
    """Titles and notes are sparser than the table, and stand above a row of names."""
    rows = [row for _, row in records]
    widths = Counter(map(len, rows))
    width = max(widths, key=lambda each: (widths[each], each))
    if _starts_with_header(records, width) or not (full := _first_full_row(rows, width)):
        return 0
    # A header may leave a column unnamed, so it may be among the sparser rows.
    rival = max(range(full), key=lambda at: _filled(rows[at]))
    names, is_apart = rows[rival], _has_gap(records, rival, full)
    is_lone = _filled(names) == 1 and names[0] != ""
    if is_lone and not all(map(is_number, rows[full])):
        if len(names) < width - 1 or is_apart:
            return full
        if width > 2 and all(map(_may_be_a_name, rows[full])):
            if not any(is_number(cell) for row in rows for cell in row):
                warn(f"'{names[0]}' is taken for a title; if it starts the header, set skip to 0")
            return full
    numeric = _numeric_columns(rows[full + 1 :])
    if not numeric or any(is_number(cell) or cell == "NA" for cell in rows[full]):
        return rival
    is_note = is_lone or is_apart or names[0].endswith(":") or len(names) < width
    return full if is_note or any(names[at : at + 1] == [""] for at in numeric if at) else rival


def _starts_with_header(records: list[Record], width: int) -> bool:
    """Whether the first row names all the columns but one, and has the data right below it."""
    first = records[0][1]
    is_note = first[0].endswith(":") and not first[-1].endswith(":")
    is_apart = len(records) > 1 and _has_gap(records, 0, 1)
    return _filled(first) >= max(2, width - 1) and not (is_note or is_apart)


def _has_gap(records: list[Record], upper: int, lower: int) -> bool:
    """Whether more lines than rows lie between two rows, as when one is empty."""
    return records[lower][0] - records[upper][0] > lower - upper


def _first_full_row(rows: list[Row], width: int) -> int:
    most = max(_filled(row) for row in rows if len(row) == width)
    full = (at for at, row in enumerate(rows) if _filled(row) >= most and row[0][-1:] != ":")
    return next(full, 0)


def _may_be_a_name(cell: str) -> bool:
    """Years, as in country,2019,2020, are names as much as words are."""
    return not is_number(cell) or bool(_YEAR.fullmatch(cell))


def _numeric_columns(rows: list[Row]) -> list[int]:
    """The columns in which most of the filled cells are numbers."""
    columns = enumerate(zip_longest(*rows, fillvalue=""))
    return [
        at for at, cells in columns if 2 * sum(map(bool, map(is_number, cells))) > _filled([*cells])
    ]
