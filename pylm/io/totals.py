"""Notice a row of totals below a table, which would otherwise be fitted as an observation."""

import io
import re

import numpy as np
import pandas as pd

from pylm.io.layout import Layout, Row, records
from pylm.io.options import ReadError, Remedy
from pylm.io.sources import Content

_TOTAL = re.compile(
    r"(?i)(grand |sub-?)?(totals?|totale|totaal|sum|summe|somme|gesamt)( ?\(.*\))?:?"
)
_MEAN = re.compile(r"(?i)(mean|average|avg)\W?")
_LAST_ROWS = 3
_TAIL_BYTES = 1 << 14


def refuse_totals(text: Content, layout: Layout, cells: pd.DataFrame) -> None:
    """Stop at a closing row that is labelled as a total or a mean, or that sums every column."""
    numbers = [column.to_numpy() for _, column in cells.items() if column.dtype.kind in "if"]
    # A word that also labels ordinary rows is a category.
    ordinary = {cell for row in layout.sample[:-_LAST_ROWS] for cell in row}
    last = _last_rows(text, layout)
    for from_end in range(min(_LAST_ROWS, len(cells) - 2, len(last)), 0, -1):
        at, label = len(cells) - from_end, next(filter(None, last[-from_end]))
        is_total = _TOTAL.fullmatch(label) or (_MEAN.fullmatch(label) and _has_mean(numbers, at))
        if (is_total and label not in ordinary) or (from_end == 1 and _ends_with_sums(numbers)):
            raise ReadError(
                f"row {at + 1}, starting '{label}', looks like a total of the rows above",
                Remedy("nrows", at, "to leave it out"),
                Remedy("nrows", len(cells), "to keep it"),
            )


def _last_rows(text: Content, layout: Layout) -> list[Row]:
    with text.open() as file:
        file.seek(max(0, file.seek(0, io.SEEK_END) - _TAIL_BYTES))
        lines = file.read().decode(errors="replace").rstrip().split("\n")
    rows = (
        row
        for line in lines[-_LAST_ROWS:]
        for _, row in records(line.splitlines(), layout.sep, layout.quote)
    )
    return [row for row in rows if any(row)]


def _has_mean(numbers: list[np.ndarray], at: int) -> bool:
    # "Average" may be a rating, so a column must bear it out, to a printed mean's few digits.
    return any(
        np.isclose(pd.Series(values[:at]).mean(), values[at], rtol=5e-3) for values in numbers
    )


def _ends_with_sums(numbers: list[np.ndarray]) -> bool:
    telling = 0
    for values in numbers:
        if np.isfinite(values[-1]):
            if not np.isclose(
                values[:-1].sum(where=np.isfinite(values[:-1])), values[-1], rtol=1e-9, atol=0
            ):
                return False
            telling += bool(values[-1] and np.count_nonzero(values) > 4)
    return telling >= 2
