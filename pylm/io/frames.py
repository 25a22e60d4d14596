"""Make a data frame of a table's cells: its names, its classes and its row names."""

from collections.abc import Collection, Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_scalar

from pylm.errors import did_you_mean, match_choice, warn
from pylm.io.columns import ColumnTyper, class_of
from pylm.io.faults import ReadError, Remedy
from pylm.io.layout import Cells, Layout, gaps
from pylm.io.names import choose_columns, match_columns, row_index
from pylm.io.numbers import is_number
from pylm.io.options import ReadOptions, as_list
from pylm.io.totals import total_rows
from pylm.syntax.names import column_names

_CLASSES = ("character", "factor", "numeric", "integer", "logical", "Date", "POSIXct", "NULL")


def text_columns(layout: Layout, options: ReadOptions, like: pd.DataFrame | None) -> set[int]:
    """The columns whose cells are needed as they were written, even if they are numbers."""
    classes = _classes(layout.header, options, like)
    asked = {at for at, kind in classes.items() if kind not in ("number", "numeric")}
    labels = _labels_column(layout, options)
    return asked if labels is None else asked | {labels}


def build_frame(
    cells: Cells,
    options: ReadOptions,
    wanted: Collection[str] | None,
    keep_others: bool,
    like: pd.DataFrame | None,
) -> pd.DataFrame:
    """The frame that `read_table` describes."""
    cells = _checked(cells, options)
    header, has_row_names = cells.layout.header, cells.layout.has_row_names
    labels, index = _row_names(cells, options)
    names = column_names(header[has_row_names:], check=options.check_names)
    names = ["row.names"] * has_row_names + names
    chosen = choose_columns(header, names, wanted, keep_others)
    classes, as_is = _classes(header, options, like), _as_is(header, options)
    typer = ColumnTyper(
        cells, options, {} if like is None else {**like.attrs.get("date_orders", {})}
    )
    columns = {
        name: typer.convert(at, name, classes.get(at), at in as_is).array
        for name, at in chosen.items()
        if classes.get(at) != "NULL"
        and (at != labels or name in (wanted or ()))
        # A trailing separator or a margin leaves a column with neither a name nor a value.
        and (header[at] or not gaps(cells.columns[at]).all())
    }
    frame = pd.DataFrame(columns, index=index, copy=False)
    frame.attrs["header"] = [name for name, written in zip(names, header, strict=True) if written]
    frame.attrs |= {"dec": cells.marks[0], "date_orders": typer.date_orders}
    return frame


def _checked(cells: Cells, options: ReadOptions) -> Cells:
    """Look at the first and last rows. `read_csv` keeps what R would, and only warns."""
    header, for_command_line = cells.layout.header, options.for_command_line
    numbers = list(filter(is_number, header))
    if options.header is None and is_number(header[0]) and 2 * len(numbers) >= len(header):
        doubt = ReadError(
            f"the first row holds numbers such as {header[0]}, not names",
            Remedy("header", False, "if it is data"),
            Remedy("header", True, "if it names the columns"),
        )
        if for_command_line:
            raise doubt
        warn(str(doubt))
    totals = total_rows(cells) if options.nrows is None else {}
    size = len(cells.columns[0])
    for at, label in totals.items():
        cause = f"row {at + 1}, '{label}', sums up the rows above"
        if for_command_line:
            keep = Remedy("nrows", size, "to keep it")
            warn(ReadError(f"{cause} and was left out", keep).for_command_line())
        else:
            warn(str(ReadError(cause, Remedy("nrows", min(totals), "to leave it out"))))
    if not (totals and for_command_line):
        return cells
    kept = (column.drop(list(totals)).reset_index(drop=True) for column in cells.columns)
    return cells._replace(columns=list(kept))


def _position(header: Sequence[str], column: Any) -> int:
    """Where the column of this name is, or of this number from 1."""
    if not isinstance(column, str):
        if column not in range(1, len(header) + 1):
            raise ReadError(f"its columns are numbered from 1 to {len(header)}, not {column!r}")
        return int(column) - 1
    if not (found := match_columns(header, [column])):
        raise ReadError(f"there is no column '{column}'{did_you_mean(column, header)}")
    return found[column]


def _classes(
    header: Sequence[str], options: ReadOptions, like: pd.DataFrame | None
) -> dict[int, str]:
    if like is not None:
        # A column of Python objects, such as Parquet's decimals, does not show its class.
        known = [str(name) for name, dtype in like.dtypes.items() if dtype != np.dtype(object)]
        kinds = {at: class_of(like[name]) for name, at in match_columns(header, known).items()}
        return _classes(header, options, None) | kinds
    given: Any = options.colClasses
    if isinstance(given, Mapping):
        kinds = {_position(header, name): kind for name, kind in given.items()}
    else:
        kinds = dict(zip(range(len(header)), cycle(as_list(given))))
    named = {at: k for at, k in kinds.items() if not (is_scalar(k) and pd.isna(k))}
    named = {at: "numeric" if str(k) == "double" else k for at, k in named.items()}
    return {at: match_choice("colClasses", kind, _CLASSES) for at, kind in named.items()}


def _as_is(header: Sequence[str], options: ReadOptions) -> set[int]:
    """The columns whose text does not become a factor."""
    given = as_list(not options.stringsAsFactors if options.as_is is None else options.as_is)
    if all(isinstance(each, bool | np.bool_) for each in given):
        return {at for at, stays in zip(range(len(header)), cycle(given)) if stays}
    return {_position(header, column) for column in given}


def _labels_column(layout: Layout, options: ReadOptions) -> int | None:
    """The column that may hold row names."""
    given, header = options.row_names, layout.header
    if given is not None:
        is_column = given is not False and len(as_list(given)) == 1
        return _position(header, as_list(given)[0]) if is_column else None
    # The command line also knows the row names that write.csv puts under an empty name.
    is_unnamed = options.for_command_line and not header[0] and len(header) > 1
    return 0 if layout.has_row_names or is_unnamed else None


def _row_names(cells: Cells, options: ReadOptions) -> "tuple[int | None, pd.Index[Any]]":
    """The column that holds row names, if one does, and the frame's index."""
    given, size = options.row_names, len(cells.columns[0])
    if (at := _labels_column(cells.layout, options)) is not None:
        labels = pd.Index(cells.columns[at].fillna("NA").array)
    elif given is None or given is False:
        return None, row_index(size)
    elif len(labels := pd.Index(as_list(given), dtype="str")) != size:
        raise ReadError(f"it has {size} rows, but {len(labels)} row names are given")
    index, is_guess = row_index(size, labels), given is None and not cells.layout.has_row_names
    if is_guess and (not index.is_unique or labels.str.fullmatch(r"|-?\d*[.,]\d+").any()):
        return None, row_index(size)
    if not index.is_unique:
        why = " (the first column holds row names, as the header is one field short)"
        repeated = labels[labels.duplicated()][0]
        raise ReadError(f"the row name '{repeated}' is repeated{why if given is None else ''}")
    return 0 if at is None and cells.layout.has_row_names else at, index
