"""Write a workbook's sheet as CSV, so that it is laid out and typed as any other table is."""

import csv
import io
from collections.abc import Sequence

from pylm.errors import did_you_mean
from pylm.io.options import ReadError, ReadOptions, Remedy
from pylm.io.sources import Content

Sheet = Sequence[Sequence[object]]


def sheet_as_csv(content: Content, options: ReadOptions) -> Content:
    """The chosen sheet, or the only one that holds a table."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with content.open() as file:
            book = CalamineWorkbook.from_filelike(file)
            names = (
                book.sheet_names
                if options.sheet is None
                else [_named(book.sheet_names, options.sheet)]
            )
            sheets = {
                name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                    skip_empty_area=False
                )
                for name in names
            }
    except CalamineError as error:
        raise ReadError(f"the workbook cannot be read: {error}") from None
    tables = [name for name, sheet in sheets.items() if _holds_table(sheet)]
    if len(tables) > 1:
        listed = ", ".join(map(repr, tables))
        raise ReadError(
            f"sheets {listed} all hold tables", Remedy("sheet", tables[0], "or another")
        )
    sheet = sheets[tables[0]] if tables else max(sheets.values(), key=len)
    text = io.StringIO()
    rows = ([_spell(cell, options.dec or ".") for cell in row] for row in sheet)
    csv.writer(text, lineterminator="\n").writerows(rows)
    return Content(text.getvalue().encode())


def _named(names: list[str], sheet: int | str) -> str:
    by_number = {str(number): name for number, name in enumerate(names, 1)}
    name = sheet if sheet in names else by_number.get(str(sheet))
    if not isinstance(name, str):
        listed = ", ".join(map(repr, names))
        raise ReadError(
            f"there is no sheet {sheet!r} among {listed}{did_you_mean(str(sheet), names)}"
        )
    return name


def _holds_table(sheet: Sheet) -> bool:
    return sum(any(isinstance(cell, int | float) for cell in row) for row in sheet) > 2


def _spell(cell: object, dec: str) -> str:
    if not isinstance(cell, float):
        return str(cell)
    # A stored 1.234 is no thousand: a fourth decimal keeps it from looking like one.
    text = repr(cell).removesuffix(".0")
    return (text + "0" * (text[-4:-3] == "." and text[-3:].isdigit())).replace(".", dec)
