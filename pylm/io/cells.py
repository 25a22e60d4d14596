"""Read a table's cells with pandas, and make sure that its rows are whole."""

import csv
import io
import re
import warnings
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


def read_cells(
    text: Content,
    layout: Layout,
    options: ReadOptions,
    positions: Sequence[int],
    as_text: Collection[int] = (),
) -> pd.DataFrame:
    """The columns at `positions`, labelled by them: plain numbers as such, the rest as text."""
    width = len(layout.names)
    as_text = {at for at in positions if at in as_text or at not in layout.plain}
    even = options.nrows is None and all(len(row) == width for row in layout.sample)
    cells = _parse(text, layout, options, positions, as_text) if even and layout.sample else None
    if cells is None or not _is_even(text, layout, cells):
        text = _even_rows(text, layout, options)
        layout = replace(layout, sep=",", quote='"', skip=0)
        cells = _parse(text, layout, options, positions, as_text)
        assert cells is not None
    if surprises := {at for at in positions if cells[at].dtype.kind not in "if"} - as_text:
        cells = _parse(text, layout, options, positions, as_text | surprises)
        assert cells is not None
    if options.nrows is None:
        refuse_totals(text, layout, cells)
    return cells


def _parse(
    text: Content, layout: Layout, options: ReadOptions, positions: Sequence[int], as_text: set[int]
) -> pd.DataFrame | None:
    """What pandas reads, or None if the rows are too uneven for it."""
    width = len(layout.names)
    # The stubs allow only names as keys here, where pandas takes positions too.
    missing: Any = {at: ["", *options.missing] for at in positions if at not in as_text}
    try:
        # Columns of mixed types, of which pandas warns, are read again as text.
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            return pd.read_csv(
                text.for_reader(),
                sep=r"\s+" if layout.sep == " " else layout.sep,
                quotechar=layout.quote or '"',
                quoting=csv.QUOTE_MINIMAL if layout.quote else csv.QUOTE_NONE,
                decimal=layout.dec or ".",
                skiprows=layout.skip,
                header=None,
                names=list(range(width)),
                usecols=list(positions) if len(positions) < width else None,
                dtype=dict.fromkeys(as_text, "str"),
                na_values=missing,
                keep_default_na=False,
                skipinitialspace=True,
                compression=None,
            )
    except pd.errors.ParserError:
        return None
    except UnicodeDecodeError:
        remedy = Remedy("fileEncoding", "cp1252", "or whichever encoding it has")
        raise ReadError("it is not text, or not all in UTF-8", remedy) from None


def _is_even(text: Content, layout: Layout, cells: pd.DataFrame) -> bool:
    """Whether each row read was one full line, by the cheapest proof that serves.

    pandas pads short rows, keeps rows of bare separators, cuts long rows when it picks columns,
    and lets a quote span rows.
    """
    width, lines = len(layout.names), layout.skip + len(cells)
    gaps = _is_blank(cells.iloc[:, -1])
    has_blank_row = gaps.any() and cells[gaps].apply(_is_blank).all(axis="columns").any()
    if has_blank_row and _has_empty_row(text, layout):
        return False
    if cells.shape[1] == width:
        all_numbers = all(dtype.kind in "if" for dtype in cells.dtypes)
        if not gaps.any() and (all_numbers or _count(text, "\n") == lines):
            return True
        if all_numbers and layout.sep != " " and layout.skip <= 1:
            return _count(text, layout.sep) == lines * (width - 1)
    return _lines_match(text, layout)


def _is_blank(column: "pd.Series[Any]") -> "pd.Series[bool]":
    return column.isna() | (column == "") if column.dtype == "str" else column.isna()


def _count(text: Content, mark: str) -> int:
    blocks = (np.frombuffer(block, np.uint8) for block in text.blocks())
    return sum(int(np.count_nonzero(block == ord(mark))) for block in blocks)


def _has_empty_row(text: Content, layout: Layout) -> bool:
    empty_row = re.compile(b"\n[%b ]+\r?(?:\n|$)" % re.escape(layout.sep + layout.quote).encode())
    return any(empty_row.search(b"\n" + block) for block in text.blocks())


def _lines_match(text: Content, layout: Layout) -> bool:
    """Whether every line has a row's separators, going by them and the quotes alone."""
    if layout.sep == " ":
        return False
    sep, quote = layout.sep.encode(), layout.quote.encode()
    others = bytes(set(range(256)) - set(sep + quote + b"\n"))
    skeletons: set[bytes] = set()
    for number, block in enumerate(text.blocks()):
        lines = block.rstrip(b"\r\n").translate(None, others).split(b"\n")
        skeletons.update(lines if number else lines[layout.skip :])
    if quote:
        quoted = re.compile(re.escape(quote) + b".*?" + re.escape(quote))
        skeletons = {quoted.sub(b"", line) for line in skeletons}
    return skeletons <= {sep * (len(layout.names) - 1)}


def _even_rows(text: Content, layout: Layout, options: ReadOptions) -> Content:
    """The data as plain CSV, without empty rows; a row of the wrong length is refused."""
    width, even = len(layout.names), io.StringIO()
    writer = csv.writer(even, lineterminator="\n")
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
