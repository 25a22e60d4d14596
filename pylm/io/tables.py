"""Read a file into a data frame: `read_csv` for users, `read_table` for the command line."""

import io
from collections.abc import Collection, Mapping, Sequence
from dataclasses import fields
from functools import partial
from numbers import Real
from typing import Any, Literal

import pandas as pd

from pylm.errors import ArgumentError
from pylm.io.delimited import split_text
from pylm.io.faults import ReadError
from pylm.io.frames import build_frame, text_columns
from pylm.io.labelled import labelled_frame
from pylm.io.names import keep_columns
from pylm.io.options import ReadOptions, as_list
from pylm.io.parquet import read_parquet
from pylm.io.r_files import r_frame
from pylm.io.sources import Source, as_bytes, file_start, first_lines, format_of, naming, read_bytes
from pylm.io.workbooks import split_sheet
from pylm.results.row_numbers import rows_index


def read_csv(
    file: Source | None = None,
    header: Literal[True, False] | None = None,  # Unlike other flags, it refuses pandas' 0.
    sep: str | None = None,
    quote: str = '"',
    dec: str | None = None,
    fill: bool | None = None,
    comment_char: str = "",
    *,
    row_names: int | str | Sequence[str] | None = None,
    col_names: Sequence[str] | None = None,
    as_is: bool | Sequence[bool | int | str] | int | str | None = None,
    na_strings: str | Sequence[str] | None = None,
    colClasses: str | Sequence[str | None] | Mapping[str, str] | None = None,
    nrows: int | None = None,
    skip: int | None = None,
    check_names: bool = True,
    strip_white: bool = True,
    stringsAsFactors: bool = False,
    fileEncoding: str | None = None,
    text: str | Sequence[str] | None = None,
    dayfirst: bool | None = None,
    sheet: int | str | None = None,
) -> pd.DataFrame:
    r"""Read a table from a local file, as R's ``read.csv`` does.

    A file that R reads well gives R's columns, types and rows. Where R would give rubbish, the
    separator, the decimal mark, the encoding and a title above the header are found from the file.

    Parameters
    ----------
    file : str, path or open file
        Delimited text, a workbook or Parquet, which may be compressed. "-" is standard input.
    header : bool, optional
        Whether the first row names the columns, as it does by default.
    sep : str, optional
        The character between fields, or "" for any run of blanks.
    quote : str
        The quote marks, or "" for none.
    dec : {".", ","}, optional
        The decimal mark.
    fill : bool, optional
        Whether to pad short rows with empty cells. They are padded unless blanks separate fields.
    comment_char : str
        The character that starts a comment.
    row_names : int, str, list of str or False, optional
        The column of row names, by name or by number from 1, or the names themselves. By default
        it is the first if the header is one field short. False is R's NULL, and numbers the rows.
    col_names : list of str, optional
        Names in place of the header's.
    as_is : bool or list, optional
        The columns whose text does not become a factor: truth values, names or numbers from 1.
    na_strings : str or list of str, optional
        The spellings of a missing value, "NA" by default. A number such as -99 also stands for
        its other spellings, such as -99.0.
    colClasses : str, list or dict, optional
        The class of each column, recycled or by name: "character", "factor", "numeric",
        "integer", "logical", "Date", "POSIXct", "NULL" to drop it, or None to leave it open.
    nrows : int, optional
        The most rows of data to read.
    skip : int, optional
        Lines to pass over, after which no title is looked for.
    check_names : bool
        Whether to repair names as R does, so that ``rain mm`` becomes ``rain.mm``.
    strip_white : bool
        Whether to strip the blanks around text that is not quoted.
    stringsAsFactors : bool
        Whether text becomes a factor.
    fileEncoding : str, optional
        The encoding, such as "cp1250", if it is not UTF-8, UTF-16 or Windows-1252.
    text : str or list of str, optional
        The table itself, or its lines, in place of `file`.
    dayfirst : bool, optional
        Whether 01/02/2024 is in February, in a column of the class "Date".
    sheet : str or int, optional
        A workbook's sheet, by name or by number from 1.

    Returns
    -------
    pandas.DataFrame
        With missing values, logical columns are ``boolean``, and integers are floats.
        Dates stay text unless `colClasses` asks for them or a workbook stores them as dates.

    Examples
    --------
    >>> read_csv(text="site;rain mm;wet\nNone;1,5;TRUE\nOslo;;FALSE\n")
       site  rain.mm    wet
    0  None      1.5   True
    1  Oslo      NaN  False
    """
    options = {name: value for name, value in locals().items() if name not in ("file", "text")}
    if (file is None) == (text is None):
        raise ArgumentError("read_csv needs either 'file' or 'text'")
    if isinstance(nrows, Real) and nrows == -1:  # R's default
        del options["nrows"]
    if file is None:
        lines = as_list(text)
        if not all(isinstance(line, str) for line in lines):
            raise ArgumentError("'text' must be a string, or a list of its lines")
        file = io.StringIO("\n".join(lines))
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
    """Read a table in any format, with the fields of `ReadOptions` as options.

    The command line names the columns that are `wanted`. Only those are kept, under those names,
    unless `keep_others` is set for a formula with a dot. ``attrs["header"]`` lists all the file's
    columns. `like` is what was read from a sister file, whose classes, decimal mark and order of
    day and month carry over.
    """
    if wanted is not None:
        options = {"for_command_line": True, "fill": False, "check_names": False} | options
    if isinstance(source, io.TextIOBase):  # An open text file has been decoded already.
        options["fileEncoding"] = "utf_8"
    settings = ReadOptions(**options, usual_dec=None if like is None else like.attrs.get("dec"))
    with naming(source):
        path, start = file_start(source)
        whole = path if path and format_of(start) in ("text", "Parquet") else read_bytes(source)
        start = start if whole is path else first_lines(io.BytesIO(as_bytes(whole)))
        if (format := format_of(start)) in ("text", "workbook"):
            as_text = partial(text_columns, options=settings, like=like)
            cells = (
                split_text(start, whole, settings, as_text)
                if format == "text"
                else split_sheet(as_bytes(whole), settings)
            )
            return build_frame(cells, settings, wanted, keep_others, like)
        if like is None:
            _refuse_text_options(settings, format)
        if format == "Parquet":
            frame = read_parquet(whole, wanted, keep_others)
        else:
            data, is_r = as_bytes(whole), format in ("RDS", "RData")
            frame = r_frame(data, settings.sheet) if is_r else labelled_frame(data, format)
            frame = keep_columns(frame, wanted, keep_others)
        return frame.set_axis(rows_index(frame.index)).iloc[: settings.nrows]


def _refuse_text_options(settings: ReadOptions, format: str) -> None:
    allowed = ("nrows", "fill", "check_names", "sheet", "for_command_line")
    for option in fields(settings):
        if option.name not in allowed and getattr(settings, option.name) is not option.default:
            raise ReadError(f"{format} files hold their own types, so '{option.name}' cannot apply")
