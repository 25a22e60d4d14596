"""Read a table's cells with Arrow, whose floats are exact and which refuses uneven rows."""

import csv
import io
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from pylm.io.layout import Layout, lines_of, open_quote, records
from pylm.io.options import ReadError, ReadOptions, Remedy
from pylm.io.sources import Content
from pylm.io.totals import refuse_totals

# Where the decimal mark is in doubt, this one leaves every fraction as text, to be judged later.
_NO_MARK = "\x7f"
_LONGEST_ROW = 1 << 22


def read_cells(
    text: Content,
    layout: Layout,
    options: ReadOptions,
    positions: Sequence[int],
    as_text: Collection[int] = (),
) -> pd.DataFrame:
    """The columns at `positions`, labelled by them: plain numbers as such, the rest as text."""
    texts = {at: "string" for at in positions if at in as_text or at not in layout.plain}
    cells = None
    if options.nrows is None and layout.sep != " " and _has_simple_quotes(text, layout):
        # To infer a type Arrow holds the whole file, so those of the first rows are tried first.
        cells = _parse(text, layout, options, positions, layout.plain | texts)
        if cells is None:
            cells = _parse(text, layout, options, positions, texts)
    if cells is None or _has_empty_row(text, layout, cells):
        text = _even_rows(text, layout, options)
        layout = replace(layout, sep=",", quote='"', skip=1)
        cells = _parse(text, layout, options, positions, texts, rows_span_lines=True)
    if cells is None:
        raise ReadError(f"a row is longer than {_LONGEST_ROW >> 20} MB")
    if options.nrows is None:
        refuse_totals(text, layout, cells)
    return cells


def _parse(
    text: Content,
    layout: Layout,
    options: ReadOptions,
    positions: Sequence[int],
    types: dict[int, str],
    rows_span_lines: bool = False,
) -> pd.DataFrame | None:
    """What Arrow reads, or None if the rows are uneven, not of these types or not in UTF-8."""
    import pyarrow
    import pyarrow.csv

    names = [str(at) for at in range(len(layout.names))]
    try:
        with text.for_arrow() as file:
            table = pyarrow.csv.read_csv(
                file,
                pyarrow.csv.ReadOptions(
                    skip_rows=layout.skip, column_names=names, block_size=_LONGEST_ROW
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=layout.sep,
                    quote_char=layout.quote or False,
                    newlines_in_values=rows_span_lines,
                ),
                pyarrow.csv.ConvertOptions(
                    include_columns=[names[at] for at in positions],
                    column_types={names[at]: types[at] for at in positions if at in types},
                    null_values=["", *options.missing],
                    true_values=[],
                    false_values=[],
                    decimal_point=layout.dec or _NO_MARK,
                ),
            )
    except pyarrow.ArrowInvalid:
        return None
    if pyarrow.binary() in table.schema.types:
        return None
    text_type = {pyarrow.string(): pd.StringDtype(na_value=np.nan)}
    cells: pd.DataFrame = table.to_pandas(types_mapper=text_type.get)
    return cells.set_axis(list(positions), axis="columns")


def _has_simple_quotes(text: Content, layout: Layout) -> bool:
    """Whether each quote is closed on its own line, and none opens after a space."""
    quote = layout.quote.encode()
    for block in text.blocks() if quote else ():
        if quote not in block:
            continue
        marks = np.frombuffer(block + b"\n", np.uint8)
        quotes, ends = np.flatnonzero(marks == ord(quote)), np.flatnonzero(marks == ord("\n"))
        spans_lines = (np.searchsorted(quotes, ends) % 2).any()
        if spans_lines or (marks[quotes[::2] - 1] == ord(" ")).any():
            return False
    return True


def _has_empty_row(text: Content, layout: Layout, cells: pd.DataFrame) -> bool:
    """Whether a row is bare separators. Its cells alone do not tell it from a row of NA."""
    suspects = cells[_is_blank(cells.iloc[:, -1])]
    if suspects.empty or not suspects.apply(_is_blank).all(axis="columns").any():
        return False
    empty_row = re.compile(b"\n[%b ]+\r?(?:\n|$)" % re.escape(layout.sep + layout.quote).encode())
    return any(empty_row.search(b"\n" + block) for block in text.blocks())


def _is_blank(column: "pd.Series[Any]") -> "pd.Series[bool]":
    return (column == "") | column.str.isspace() if column.dtype == "str" else column.isna()


def _even_rows(text: Content, layout: Layout, options: ReadOptions) -> Content:
    """The table as plain CSV, without empty rows; a row of the wrong length is refused."""
    width, even = len(layout.names), io.StringIO()
    writer = csv.writer(even, lineterminator="\n")
    writer.writerow(range(width))
    data = islice(records(lines_of(text), layout.sep, layout.quote), layout.skip, None)
    rows = ((line, row) for line, row in data if any(row) or row == [""] * width == [""])
    for count, (line, row) in enumerate(islice(rows, options.nrows)):
        if any(_holds_rows(cell, layout) for cell in row if "\n" in cell):
            raise open_quote(line)
        if any(row[width:]) or (len(row) < width and not options.fill):
            raise _ragged(line, row, width, count)
        writer.writerow(row[:width] + [""] * (width - len(row)))
    return Content(even.getvalue().encode())


def _holds_rows(cell: str, layout: Layout) -> bool:
    separators = len(layout.names) - 1
    second_line = cell.split("\n")[1]
    return layout.sep != " " and 0 < separators == second_line.count(layout.sep)


def _ragged(line: int, row: list[str], width: int, rows_above: int) -> ReadError:
    cause = f"line {line}, starting '{row[0][:40]}', has {len(row)} field(s), not {width}"
    remedies = [Remedy("nrows", rows_above, "if the table ends above it")]
    if rows_above == 0:
        remedies = [Remedy("skip", line - 1, "if the table starts there")]
    if len(row) < width:
        remedies.append(Remedy("fill", True, "if its last cells are missing"))
    else:
        cause += " (a value that holds the separator needs quotes)"
    return ReadError(cause, *remedies)
