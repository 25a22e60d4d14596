"""Find where a text's table starts and how it is written, from its first lines."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, zip_longest

from pylm.io.numbers import decimal_mark, is_number, is_plain_number
from pylm.io.options import ReadError, ReadOptions, Remedy, name_the_encoding
from pylm.io.sources import Content

_SAMPLE_ROWS = 100
_SNIFFED_LINES = 50
_PREAMBLE_ROWS = 30
# Quoted text, and a decimal comma between semicolons or tabs, hold no separator.
_WHOLE_FIELD = re.compile(
    r'"[^"]*"|(?<=[;\t])-?\d+,\d+(?=[;\t]|$)|^-?\d+,\d+(?=[;\t])', re.MULTILINE
)
_SMALL_INTEGER = re.compile("-?[0-9]{1,18}")

Row = list[str]


@dataclass(frozen=True)
class Layout:
    """How a table is written. A space as `sep` stands for any run of blanks."""

    sep: str
    quote: str
    dec: str | None  # None where the first rows do not tell
    skip: int  # records above the data, the header among them
    names: list[str]  # one for each field, empty where the header gives none
    plain: dict[int, str]  # the dtype of each column that starts with ordinary numbers only
    sample: list[Row]  # the first rows of data


def records(lines: Iterable[str], sep: str, quote: str) -> Iterator[tuple[int, Row]]:
    """Each record's cells, with the line on which it starts."""
    if sep == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader = csv.reader(
        lines,
        delimiter=sep,
        quotechar=quote or None,
        quoting=csv.QUOTE_MINIMAL if quote else csv.QUOTE_NONE,
        skipinitialspace=True,
    )
    line = 1
    try:
        for row in reader:
            yield line, [cell.strip() for cell in row]
            line = reader.line_num + 1
    except csv.Error:
        raise open_quote(line) from None


def open_quote(line: int) -> ReadError:
    cause = f"a quote on line {line} is not closed, and would swallow the rows below"
    return ReadError(cause, Remedy("quote", "", "to read quotes as text"))


def lines_of(text: Content) -> Iterator[str]:
    try:
        with io.TextIOWrapper(text.open(), "utf-8-sig") as file:
            yield from file
    except UnicodeDecodeError:
        raise ReadError(
            "it is not text, or not all in UTF-8", name_the_encoding("cp1252")
        ) from None


def find_layout(text: Content, options: ReadOptions, usual_dec: str | None = None) -> Layout:
    """The layout of UTF-8 text, as far as `options` leave it open.

    `usual_dec` is the decimal mark of a sister file, which stands unless this one shows another.
    """
    sep = _separator(text) if options.sep is None else options.sep or " "
    numbered = enumerate(row for _, row in records(lines_of(text), sep, options.quote))
    first = dict(islice(((at, row) for at, row in numbered if any(row)), _SAMPLE_ROWS))
    if not first:
        raise ReadError("it is empty" + (" below the skipped lines" if options.skip else ""))
    rows = list(first.values())
    if options.header is False:
        skip, sample, names = 0, rows, [f"V{number + 1}" for number in range(_usual_width(rows))]
    else:
        top = 0 if options.skip is not None else _header_position(rows)
        skip, sample = list(first)[top] + 1, rows[top + 1 :][: options.nrows]
        if options.header is None:
            _refuse_numbers_as_header(rows[top])
        names = _field_names(rows[top], sample)
    dec = options.dec or decimal_mark((cell for row in sample for cell in row), sep, usual_dec)
    missing = {"", *options.missing}
    plain = {
        position: "int64" if all(map(_SMALL_INTEGER.fullmatch, values)) else "float64"
        for position, cells in enumerate(zip_longest(*sample, fillvalue=""))
        if (values := set(cells) - missing) and all(is_plain_number(cell, dec) for cell in values)
    }
    return Layout(sep, options.quote, dec, skip, names, plain, sample)


def _separator(text: Content) -> str:
    """CleverCSV's choice among the marks that most rows hold outside quotes."""
    start = "".join(islice(filter(str.strip, lines_of(text)), _SNIFFED_LINES))
    lines = _WHOLE_FIELD.sub("field", start).splitlines()
    # Titles are at the top, so the lower half is the table.
    body = lines[len(lines) // 2 :]
    marks = [sep for sep in "\t;,|" if 2 * sum(sep in line for line in body) >= len(body)]
    if not marks or re.match('"[^"]*" "', start):
        marks = [" "]
    if _is_one_column(start.splitlines(), marks):
        return "\t"
    if len(marks) == 1 or all("\t" in line for line in lines):
        return marks[0]
    import clevercsv

    table = "\n".join(line for line in lines if any(sep in line for sep in marks))
    dialect = clevercsv.Detector().detect(table, delimiters=marks)
    return str(dialect.delimiter) if dialect and dialect.delimiter else marks[0]


def _is_one_column(lines: list[str], marks: list[str]) -> bool:
    # Below a lone name, "1,5" and "New York" are values, not a row name and a value.
    values = [line.strip() for line in lines[1:] if line.strip()]
    if marks == [" "] and not any(" " in re.sub('"[^"]*"', "", value) for value in values):
        return True
    if not values or any(sep in lines[0] for sep in marks):
        return False
    if marks == [" "]:
        return not any(is_number(value.split()[-1]) or value.startswith('"') for value in values)
    return all(is_number(value) or value == "NA" for value in values)


def _usual_width(rows: list[Row]) -> int:
    counts = Counter(map(len, rows))
    return max(counts, key=lambda width: (counts[width], width))


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _header_position(rows: list[Row]) -> int:
    """Titles and notes are sparser than the table, and stand above a row of names."""
    width = _usual_width(rows)
    full = max(_filled(row) for row in rows if len(row) == width)
    first_full = next(at for at, row in enumerate(rows) if _filled(row) >= full)
    above = rows[: min(first_full, _PREAMBLE_ROWS)]
    if not above:
        return 0
    # A header lacks a name over row names, so it may be among the sparser rows.
    fullest = max(range(len(above)), key=lambda at: _filled(above[at]))
    only_titles = _filled(above[fullest]) == 1 and full > 2
    if first_full == len(above) and (only_titles or _names_numbers(rows[first_full:])):
        return first_full
    return fullest


def _names_numbers(rows: list[Row]) -> bool:
    """Whether the first row has no number, but has a name over a column of them."""
    return not any(is_number(cell) or cell == "NA" for cell in rows[0]) and any(
        name and 2 * sum(map(is_number, cells)) > sum(map(bool, cells))
        for name, *cells in zip_longest(*rows, fillvalue="")
    )


def _refuse_numbers_as_header(row: Row) -> None:
    if is_number(row[0]) and 2 * sum(map(is_number, row)) >= len(row):
        raise ReadError(
            f"the first row holds numbers such as {row[0]}, not names",
            Remedy("header", False, "if it is data"),
            Remedy("header", True, "if it names the columns"),
        )


def _field_names(header: Row, sample: list[Row]) -> list[str]:
    # R's write.table leaves out the header's field over the row names.
    one_short = bool(sample) and all(len(row) == len(header) + 1 for row in sample[:3])
    if one_short and any(row[-1] for row in sample if len(row) > len(header)):
        return ["", *header]
    width = _usual_width(sample or [header])
    named = max(at for at, name in enumerate(header) if name) + 1
    if width > len(header) and not any(cell for row in sample for cell in row[len(header) :]):
        return header + [""] * (width - len(header))
    return header[: max(named, width)]
