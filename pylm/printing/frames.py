"""R's layout of data frames, and of the matrices that pylm returns as DataFrames."""

import pandas as pd

from pylm.printing.cells import as_vector
from pylm.printing.labels import has_unnamed_rows, label_texts, row_labels
from pylm.printing.matrices import format_matrix, layout_columns, within_limit
from pylm.printing.text import counted, escape
from pylm.printing.vectors import layout_vector, omission_note
from pylm.results.row_numbers import is_default_index


def format_frame(
    frame: pd.DataFrame, digits: int | None = None, *, row_names: bool = True, right: bool = True
) -> str:
    """R's text for a data frame."""
    height, width = frame.shape
    columns = None if is_default_index(frame.columns) else label_texts(frame.columns)
    if has_unnamed_rows(frame):
        return format_matrix(frame.to_numpy(), None, columns, digits)
    if width == 0:
        return f"data frame with 0 columns and {counted(height, 'row')}\n"
    if height == 0:
        names = [escape(name) for name in label_texts(frame.columns)]
        return layout_vector(names, right=False) + "<0 rows> (or 0-length row.names)\n"
    shown, kept = within_limit(height, width)
    cells = [as_vector(column).texts(digits) for _, column in frame.iloc[:shown, :kept].items()]
    rows = [escape(row) for row in row_labels(frame.index, shown)] if row_names else [""] * shown
    text = layout_columns(cells, rows, columns and columns[:kept], right=right)
    if kept < width:
        text += omission_note(counted(width - kept, "column"))
    return text + (omission_note(f"{height - shown} rows") if shown < height else "")
