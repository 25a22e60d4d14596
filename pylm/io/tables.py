"""Read a file into a data frame: `read_csv` for users, `read_table` for the command line."""

import os
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pylm.errors import did_you_mean
from pylm.io.cells import read_cells
from pylm.io.columns import ColumnTyper, class_of
from pylm.io.layout import find_layout
from pylm.io.names import choose_columns, match_columns
from pylm.io.options import ReadError, ReadOptions, check_class
from pylm.io.sources import Content, Source, as_utf8, open_source
from pylm.io.workbooks import sheet_as_csv
from pylm.syntax.names import column_names


def read_csv(
    file: Source,
    header: bool | None = None,
    sep: str | None = None,
    quote: str = '"',
    dec: str | None = None,
    fill: bool = False,
    comment_char: str = "",
    *,
    row_names: int | str | None = None,
    col_names: Sequence[str] | None = None,
    na_strings: str | Sequence[str] = "NA",
    colClasses: str | Sequence[str | None] | Mapping[str, str] | None = None,
    nrows: int | None = None,
    skip: int | None = None,
    check_names: bool = True,
    stringsAsFactors: bool = False,
    fileEncoding: str | None = None,
    dayfirst: bool | None = None,
) -> pd.DataFrame:
    r"""Read a local file as R's ``read.csv`` does, with the same arguments.

    The separator, the decimal mark, the encoding and a title above the header are found from the
    file unless given. Dates become datetimes, and the row names that R wrote become the index.
    Where the file is ambiguous, the error names the argument that settles it: `dayfirst` says
    whether 01/02/2024 is in February.

    >>> from io import StringIO
    >>> read_csv(StringIO("site;rain mm;wet\nNone;1,5;TRUE\nOslo;;FALSE\n"))
       site  rain.mm    wet
    0  None      1.5   True
    1  Oslo      NaN  False
    """
    options = {name: value for name, value in locals().items() if name != "file"}
    frame = read_table(file, **options)
    frame.attrs.clear()
    return frame


def read_table(
    source: Source,
    *,
    wanted: Collection[str] | None = None,
    keep_others: bool = False,
    like: pd.DataFrame | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Read text, Parquet or a workbook, with the fields of `ReadOptions` as options.

    Only the columns that `wanted` names are kept, under those names, unless `keep_others` is set
    for a formula with a dot. ``attrs["header"]`` lists all the file's columns. `like` is what
    was read from a sister file, whose classes, decimal mark and order of day and month carry over.
    """
    settings = ReadOptions(**options)
    try:
        content = open_source(source)
        if content.format == "parquet":
            return _read_parquet(content, wanted, keep_others).iloc[: settings.nrows]
        if content.format == "workbook":
            content = sheet_as_csv(content, settings)
            blanks = [*settings.missing, ""]
            settings = replace(
                settings, sep=",", quote='"', fileEncoding="utf-8", na_strings=blanks
            )
        return _read_text(as_utf8(content, settings), settings, wanted, keep_others, like)
    except ReadError as error:
        label = os.fspath(source) if isinstance(source, str | os.PathLike) else "the file"
        label = "standard input" if label == "-" else label
        raise ReadError(f"{label}: {error.cause}", *error.remedies) from None


def parquet_header(schema: Any) -> list[str]:
    """The names in an Arrow schema, less those that hold a pandas index."""
    # Labels are stored as text, whatever pandas had.
    return [str(name) for name in schema.empty_table().to_pandas().columns]


def _read_parquet(
    content: Content, wanted: Collection[str] | None, keep_others: bool
) -> pd.DataFrame:
    import pyarrow
    import pyarrow.parquet

    try:
        with content.for_arrow() as stream, pyarrow.parquet.ParquetFile(stream) as file:
            header = parquet_header(file.schema_arrow)
            chosen = choose_columns(header, header, wanted, keep_others)
            fields = [header[at] for at in chosen.values()]
            table = file.read(list(dict.fromkeys(fields)), use_pandas_metadata=True)
    except (pyarrow.ArrowException, OSError) as error:
        raise ReadError(f"it cannot be read as Parquet: {error}") from None
    frame: pd.DataFrame = table.to_pandas(date_as_object=False).rename(columns=str)
    frame = frame[fields].set_axis(list(chosen), axis="columns")
    frame.attrs = {"header": header}
    return frame


def _read_text(
    text: Content,
    options: ReadOptions,
    wanted: Collection[str] | None,
    keep_others: bool,
    like: pd.DataFrame | None,
) -> pd.DataFrame:
    habits = {} if like is None else like.attrs
    layout = find_layout(text, options, habits.get("dec"))
    header = _header(layout.names, options)
    names = column_names(header, check=options.check_names)
    chosen = choose_columns(header, names, wanted, keep_others)
    classes = _classes(header, options) if like is None else _classes_like(like, chosen)
    chosen = {name: at for name, at in chosen.items() if classes.get(at) != "NULL"}
    labels = _row_names_position(header, options)
    as_text = {at for at, kind in classes.items() if kind in ("character", "factor", "logical")}
    # With no column chosen, one is still read to count the rows.
    positions = sorted({*chosen.values(), *([] if labels is None else [labels])} or {0})
    cells = read_cells(text, layout, options, positions, as_text)

    index = None if labels is None else _row_names(cells[labels], asked=bool(options.row_names))
    if index is not None and names[labels or 0] not in (wanted or ()):
        chosen = {name: at for name, at in chosen.items() if at != labels}
    typer = ColumnTyper(options, layout.dec, wanted is not None, {**habits.get("date_orders", {})})
    columns = {name: typer.convert(cells[at], name, classes.get(at)) for name, at in chosen.items()}
    # A trailing separator or a margin leaves a column with neither a name nor a value.
    margins = {name for name, at in chosen.items() if not header[at] and columns[name].isna().all()}
    kept = {name: column for name, column in columns.items() if name not in margins}
    frame = pd.DataFrame(kept, index=cells.index, copy=False)
    if index is not None:
        frame.index = index
    frame.attrs["header"] = [name for name, written in zip(names, header, strict=True) if written]
    frame.attrs |= {"dec": layout.dec, "date_orders": typer.date_orders}
    return frame


def _header(written: list[str], options: ReadOptions) -> list[str]:
    if options.col_names is None:
        return [unicodedata.normalize("NFC", name) for name in written]
    header = [str(name) for name in options.col_names]
    if not written[0] and len(header) == len(written) - 1:
        return ["", *header]
    if len(header) != len(written):
        raise ReadError(f"it has {len(written)} columns, but {len(header)} names are given")
    return header


def _position(header: Sequence[str], name: str) -> int:
    if not (found := match_columns(header, [name])):
        raise ReadError(f"there is no column '{name}'{did_you_mean(name, header)}")
    return found[name]


def _classes(header: Sequence[str], options: ReadOptions) -> dict[int, str]:
    given = options.colClasses
    if given is None:
        return {}
    if isinstance(given, Mapping):
        return {_position(header, name): check_class(kind) for name, kind in given.items()}
    kinds = [given] if isinstance(given, str) else list(given) or [None]
    recycled = (kinds[at % len(kinds)] for at in range(len(header)))
    return {at: check_class(kind) for at, kind in enumerate(recycled) if kind}


def _classes_like(like: pd.DataFrame, chosen: Mapping[str, int]) -> dict[int, str]:
    # A column of Python objects, such as Parquet's decimals, does not show its class.
    known = {name for name, dtype in like.dtypes.items() if dtype != np.dtype(object)}
    return {at: class_of(like[name]) for name, at in chosen.items() if name in known}


def _row_names_position(header: Sequence[str], options: ReadOptions) -> int | None:
    given = options.row_names
    if given is None:
        return 0 if len(header) > 1 and not header[0] else None
    if given is False:
        return None
    if isinstance(given, str):
        return _position(header, given)
    if given not in range(1, len(header) + 1):
        raise ReadError(f"row names must be a column's name or its number from 1, not {given!r}")
    return int(given) - 1


def _row_names(cells: "pd.Series[Any]", *, asked: bool) -> "pd.Index[Any] | None":
    """The index that a column of labels gives, or None if it holds data after all."""
    count = len(cells)
    if cells.dtype.kind == "i" and any(
        pd.RangeIndex(at, at + count).equals(pd.Index(cells)) for at in ((1,) if asked else (1, 0))
    ):
        return pd.RangeIndex(count)
    labels = pd.Index(cells.astype("str").str.strip().array)
    if labels.is_unique and not (labels.hasnans or "" in labels):
        return labels if asked or cells.dtype.kind != "f" else None
    if asked:
        raise ReadError("the row names have repeats or gaps")
    return None
