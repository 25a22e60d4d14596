"""Read a table's cells with pandas, and make sure that its rows are whole."""

import csv
import io
import re
import warnings
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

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
    if cells is None or (_may_be_uneven(cells, width) and not _is_even(text, layout)):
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


def _may_be_uneven(cells: pd.DataFrame, width: int) -> bool:
    """pandas pads short rows, cuts long ones when it picks columns, and lets quotes span rows."""
    if cells.shape[1] < width:
        return True
    last = cells[width - 1]
    has_gaps = last.hasnans if last.dtype.kind in "if" else (last.isna() | (last == "")).any()
    texts = (column for _, column in cells.items() if column.dtype == "str")
    return bool(has_gaps) or any(column.str.contains("\n", regex=False).any() for column in texts)


def _is_even(text: Content, layout: Layout) -> bool:
    """A quick proof that each line is one full row, from its separators and quotes alone."""
    if layout.sep == " " or layout.skip > 1:
        return False
    sep, quote = layout.sep.encode(), layout.quote.encode()
    others = bytes(set(range(256)) - set(sep + quote + b"\n"))
    empty_row = re.compile(b"\n[%b ]+\r?(?:\n|$)" % re.escape(sep + quote))
    skeletons: set[bytes] = set()
    for number, block in enumerate(text.blocks()):
        if empty_row.search(b"\n" + block):
            return False
        lines = block.translate(None, others).removesuffix(b"\n").split(b"\n")
        skeletons.update(lines if number else lines[layout.skip :])
    if quote:
        skeletons = {
            re.sub(b"%b.*?%b" % ((re.escape(quote),) * 2), b"", line) for line in skeletons
        }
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
