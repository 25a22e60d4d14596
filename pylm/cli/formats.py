"""Write tables as JSON, CSV, Markdown, LaTeX or HTML."""

from __future__ import annotations

import io
import json
import math
import re
from collections.abc import Mapping
from typing import Any, TextIO

import pandas as pd

from pylm.inference.tables.tidy import led_by, stacked
from pylm.printing.markup import as_spreadsheet_text, markup_table
from pylm.printing.numbers import format_numbers, format_pvalues
from pylm.printing.report import report_digits

_CELLS_AT_ONCE = 1 << 20


def write_tables(
    tables: Mapping[str, pd.DataFrame],
    facts: Mapping[str, Any],
    format: str,
    digits: int | None,
    out: TextIO,
) -> None:
    if format == "json":
        _write_json(tables, facts, out)
    elif format == "csv":
        _write_csv(tables, out)
    else:
        texts = (_markup(name, table, format, digits) for name, table in tables.items())
        out.write("\n\n".join(texts) + "\n")


def _write_json(tables: Mapping[str, pd.DataFrame], facts: Mapping[str, Any], out: TextIO) -> None:
    """One object, in which each table is a list of rows, a row to a line."""
    encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode
    members = [f"  {encode(name)}: {encode(value)}" for name, value in facts.items()]
    for name, table in tables.items():
        rows = (encode(_finite(row)) for row in table.to_dict("records"))
        members.append(f"  {encode(name)}: [" + ",".join(f"\n    {row}" for row in rows) + "\n  ]")
    out.write("{\n" + ",\n".join(members) + "\n}\n")


def _finite(row: Mapping[Any, Any]) -> dict[str, Any]:
    """JSON has no NaN and no infinity."""
    return {
        name: None if isinstance(value, float) and not math.isfinite(value) else value
        for name, value in row.items()
    }


def _write_csv(tables: Mapping[str, pd.DataFrame], out: TextIO) -> None:
    """Several tables become one, whose first column says which each row is from."""
    import pyarrow
    import pyarrow.csv

    table, *others = tables.values()
    if others:
        table = stacked(led_by(each, {"table": name}) for name, each in tables.items())
    texts = table.select_dtypes(exclude="number").map(as_spreadsheet_text, na_action="ignore")
    table = table.assign(**texts).rename(columns=as_spreadsheet_text)
    step = _CELLS_AT_ONCE // max(1, table.shape[1]) + 1
    for start in range(0, max(1, len(table)), step):
        rows = pyarrow.Table.from_pandas(table.iloc[start : start + step], preserve_index=False)
        options = pyarrow.csv.WriteOptions(include_header=not start)
        pyarrow.csv.write_csv(rows, chunk := io.BytesIO(), options)
        text = chunk.getvalue().decode()
        # A lone empty cell would be a blank line, which readers pass over.
        out.write(re.sub("(?m)^\n", "NA\n", text) if table.shape[1] == 1 else text)


def _markup(name: str, table: pd.DataFrame, format: str, digits: int | None) -> str:
    digits = report_digits(digits)
    header = list(table.columns)
    columns = [_cells(column, digits) for _, column in table.items()]
    if name == "statistics":
        # These are too many to stand side by side on a page.
        header = ["statistic", *["value"] * len(table)]
        rows = [[label, *cells] for label, cells in zip(table.columns, columns, strict=True)]
        return markup_table(header, rows, ["left", *["right"] * len(table)], format)
    sides = ["right" if dtype.kind in "if" else "left" for dtype in table.dtypes]
    return markup_table(header, list(zip(*columns, strict=True)), sides, format)


def _cells(column: pd.Series[Any], digits: int) -> list[str]:
    if column.dtype.kind != "f":
        return [str(value) for value in column]
    if column.name == "p.value":
        return format_pvalues(column, max(1, digits - 1))
    return [text.strip() for text in format_numbers(column.to_numpy(), digits)]
