"""Read the cells of a workbook's sheet, and note the types that it stores them as."""

import io
from datetime import date, datetime
from itertools import chain, islice
from typing import Any

import pandas as pd

from pylm.io.faults import ReadError, Remedy
from pylm.io.layout import Cells, find_layout
from pylm.io.options import ReadOptions
from pylm.io.sources import plain_text


def split_sheet(data: bytes, options: ReadOptions) -> Cells:
    """The table on the chosen sheet, or on the only one that is neither hidden nor empty."""
    sheet = _read_sheet(data, options.sheet)
    rows = [[_spell(cell, options.strip_white) for cell in row] for row in sheet]
    records = (each for each in islice(enumerate(rows), options.skip, None) if any(each[1]))
    layout = find_layout(records, options)
    lines = [line for line, _ in islice(chain(layout.sample, records), options.nrows)]
    if options.keeps_empty_rows and lines:
        above = (line + 1 for line in range(lines[0]) if any(rows[line]))
        lines = list(range(max(above, default=0), lines[-1] + 1))
    columns, stored_as = [], {}
    for at in range(len(rows[0])):
        types = {type(sheet[line][at]) for line in lines if rows[line][at]}
        if types == {str} or (types and types <= {date, datetime}):
            stored_as[at] = "text" if types == {str} else "Date"
        # In a column of text, NA may be Namibia.
        missing = [] if types == {str} and options.na_strings is None else options.missing
        texts = pd.Series([rows[line][at] for line in lines], dtype="str")
        columns.append(texts.mask(texts.isin(["", *missing])))
    return Cells(
        layout._replace(header=layout.header[: len(columns)]), columns, stored_as=stored_as
    )


def _read_sheet(data: bytes, asked: int | str | None) -> list[list[Any]]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        if asked is not None:
            numbered = {str(number): name for number, name in enumerate(shown, 1)}
            if not (name := asked if asked in book.sheet_names else numbered.get(str(asked))):
                raise ReadError(f"there is no sheet {asked!r} among {', '.join(map(repr, shown))}")
            shown = [str(name)]
        sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in shown}
        filled = [name for name, sheet in sheets.items() if sheet.height]
        if len(filled) > 1:
            listed = ", ".join(map(repr, filled))
            raise ReadError(f"it has the sheets {listed}", Remedy("sheet", filled[0], "or another"))
        return sheets[filled[0]].to_python(skip_empty_area=False) if filled else []
    except CalamineError as error:
        raise ReadError(f"the workbook cannot be read: {error}") from None


def _spell(cell: object, strip: bool) -> str:
    if isinstance(cell, str):
        return plain_text(cell.strip() if strip else cell)
    return str(cell).upper() if isinstance(cell, bool) else str(cell).removesuffix(".0")
