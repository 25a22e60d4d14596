"""Split delimited text into columns, with pandas' parser.

`dialects` first makes the text standard CSV. Most large files are that already, so where their
start is, pandas is given them as they are, and the cells show whether the rest was too.
"""

import csv
import io
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import reduce
from itertools import chain, islice
from operator import and_
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from pylm.io.dialects import PADDING, find_separator, standard_csv
from pylm.io.faults import ReadError, Remedy
from pylm.io.layout import Cells, Layout, Record, find_layout, gaps
from pylm.io.numbers import decimal_marks, is_number
from pylm.io.options import ReadOptions
from pylm.io.sources import START_BYTES, as_bytes, plain_text, read_text

TextColumns = Callable[[Layout], set[int]]


def split_text(
    start: bytes, whole: Path | bytes, options: ReadOptions, as_text: TextColumns
) -> Any:
    """The `Cells` of a file. Plain numbers come as numbers, except in the columns `as_text`."""
    is_simple = len(options.quote) == 1 and not options.comment_char and options.nrows is None
    if len(start) > START_BYTES and is_simple:
        # A fault may come only of where the start was cut. If not, it is met again below.
        with suppress(ReadError, pd.errors.ParserError, UnicodeError):
            if cells := _split(start, options, as_text, whole):
                return cells
    return _split(as_bytes(whole), options, as_text, None)


def _split(
    data: bytes, options: ReadOptions, as_text: TextColumns, whole: Path | bytes | None
) -> Cells | None:
    """The table in `data`, or in the `whole` file that they start, unless it is not standard."""
    written, encoding = read_text(data, options.fileEncoding)
    skip = min(options.skip or 0, len(written))
    written = "\n" * skip + "".join(written.split("\n", skip)[skip:])
    sep = find_separator(written, options) if options.sep is None else options.sep
    text, padded = standard_csv(written, sep, options)
    layout = find_layout(records := _records(text, sep, options), options)
    width, sample = len(layout.header), [row for _, row in layout.sample]
    top = layout.sample[0][0] - 1 if sample else text.count("\n") + 1
    if whole and (text != written or top > 1):
        return None
    if options.keeps_empty_rows and sample and sep and not whole:
        text, top = _with_empty_rows(text, written, top, sep, options)

    usual = options.usual_dec or ("," if sep == ";" and options.sep is None else ".")
    # Where a ported line names its separator, 1,2 is text as in R. Semicolons imply otherwise.
    is_ported = options.sep not in (None, ";") and not options.for_command_line
    marks = options.dec or (
        "." if sep == "," or is_ported else decimal_marks(chain(*sample), usual)
    )
    # As in R, where read.csv fills short rows and read.table does not.
    fill = bool(sep) if options.fill is None else options.fill
    rows = layout.sample if whole else chain(layout.sample, records)
    # An empty cell is missing among numbers, but not in text, which the first rows mostly show.
    missing, first = ["", *options.missing], chain(*map(enumerate, sample[:5]))
    worded = {at for at, cell in first if cell not in missing and not is_number(cell)}
    names = range(_longest_row(islice(rows, options.nrows), width, fill))
    columns = _parse(
        whole or "".join(text.split("\n", top)[top:]).encode(),
        as_text(layout),
        {at: missing for at in names if at not in worded},
        sep=sep or r"\s+",
        names=names,
        decimal=marks[0],
        skipinitialspace=options.strip_white and f"{sep} " in text[:START_BYTES],
        **_quoting(options),
        **{"skiprows": top, "encoding": encoding} if whole else {"nrows": options.nrows},
    )
    texts = {at: _joined(column) for at, column in enumerate(columns) if column.dtype == "str"}
    for at, joined in texts.items():
        if options.strip_white and any(blank in joined for blank in PADDING):
            bare = columns[at].str.strip(PADDING)
            if whole and not bare.equals(columns[at]) and options.quote.encode() in as_bytes(whole):
                return None
            columns[at] = bare.mask(columns[at].isin(padded), columns[at]) if padded else bare
    if whole and not _was_standard(whole, layout.header, columns, texts, sep, fill):
        return None
    for at, joined in texts.items():
        if any(word[:1] in joined for word in options.missing):
            columns[at] = columns[at].mask(columns[at].isin(options.missing))
    is_regional = sep != "," and (options.sep is None or (marks == "," and not options.dec))
    return Cells(layout, columns[:width], marks, is_regional)


def _with_empty_rows(
    text: str, written: str, top: int, sep: str, options: ReadOptions
) -> tuple[str, int]:
    """Put back the rows of empty cells above the last row of data, and find the first row again."""
    lines, originals = text.rstrip("\n").split("\n"), written.split("\n")
    while top and not lines[top - 1]:
        top -= 1
    for at in range(top, len(lines)):
        if not lines[at] and originals[at].split(options.comment_char or "\n")[0].strip(" "):
            lines[at] = 2 * options.quote[:1] or sep
    return "\n".join(lines), top


def _records(text: str, sep: str, options: ReadOptions) -> Iterator[Record]:
    """The rows with their lines, which pandas does not tell, to find the header or a fault."""
    # By default the csv module refuses a long cell, such as the outline of a county.
    csv.field_size_limit(max(csv.field_size_limit(), min(len(text), 2**31 - 1)))
    lines: Iterable[str] = (found[0] for found in re.finditer(".*\n|.+", text))
    if not sep:
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=sep or " ", skipinitialspace=True, **_quoting(options))
    line = 1
    for row in reader:
        if row:
            yield line, row
        line = reader.line_num + 1


def _longest_row(records: Iterable[Record], width: int, fill: bool) -> int:
    """Only empty fields may follow the last column, where R would wrap the row."""
    longest = width
    for rows_above, (line, row) in enumerate(records):
        if any(row[width:]) or (len(row) < width and not fill):
            cause = f"line {line}, starting '{row[0][:40]}', has {len(row)} field(s), not {width}"
            ends = Remedy("nrows", rows_above, "if the table ends above it")
            remedy = ends if rows_above else Remedy("skip", line - 1, "if the table starts there")
            if len(row) > width:
                raise ReadError(f"{cause} (a value that holds the separator needs quotes)", remedy)
            raise ReadError(cause, remedy, Remedy("fill", True, "if its last cells are missing"))
        longest = max(longest, len(row))
    return longest


def _parse(source: Path | bytes, as_text: set[int], missing: dict[Any, Any], **how: Any) -> Any:
    """Each column as plain numbers or, if it holds anything else, as the text that was written."""
    with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        table: Any = pd.read_csv(
            source if isinstance(source, Path) else io.BytesIO(source),
            header=None,
            compression=None,
            dtype=dict.fromkeys(as_text, "str") or None,
            keep_default_na=False,
            na_values={at: words for at, words in missing.items() if at not in as_text},
            **how,
        )
    columns = [column for _, column in table.items()]
    # pandas has rules of its own for logical values, and for words that turn up among numbers.
    others = {
        at
        for at, column in enumerate(columns)
        if at not in as_text
        and (column.dtype.kind not in "if" if at in missing else column.dtype != "str")
    }
    return _parse(source, as_text | others, missing, **how) if others else columns


def _quoting(options: ReadOptions) -> dict[str, Any]:
    return {"quotechar": options.quote[0]} if options.quote else {"quoting": csv.QUOTE_NONE}


def _was_standard(
    whole: Path | bytes,
    header: list[str],
    columns: list[Any],
    texts: dict[int, str],
    sep: str,
    fill: bool,
) -> bool:
    """Whether the cells show no sign of anything that would have been rewritten or refused."""
    width = len(header)
    for at, joined in texts.items():
        if plain_text(joined) != joined or ("\\" in joined and '"' in joined):
            return False
        # A stray quote swallows a line break and a whole row's separators.
        cells = columns[at].unique().tolist() if "\n" in joined else ()
        if any("\n" in cell and cell.count(sep or " ") >= width - 1 for cell in cells):
            return False
    # Among numbers, an empty row cannot be told from a row of NA.
    if all(gaps(column).any() for column in columns) and reduce(and_, map(gaps, columns)).any():
        return False
    # pandas fills short rows unasked. Where it may have, the separators must add up.
    if not fill and gaps(columns[width - 1]).any():
        quoted = "".join([*header, *texts.values()]).count(sep)
        expected = quoted + (len(columns[0]) + 1) * (width - 1)
        return (
            len(columns) == width and sep != "" and as_bytes(whole).count(sep.encode()) == expected
        )
    return all(gaps(column).all() for column in columns[width:])


def _joined(column: "pd.Series[str]") -> str:
    """All the cells run together, in which a character is quick to find."""
    chunks = pa.chunked_array(pa.array(column)).chunks
    return b"".join(chunk.buffers()[2] or b"" for chunk in chunks).decode()
