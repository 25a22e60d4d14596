"""R's layouts of ``table`` and ``ftable``, for a frame whose axes have names."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pylm.printing.arrays import layout_array
from pylm.printing.cells import as_vector
from pylm.printing.labels import has_titles, label_text, label_texts
from pylm.printing.matrices import within_limit
from pylm.printing.numbers import format_numbers
from pylm.printing.text import escape, join_lines, pad_all


def is_table(frame: pd.DataFrame) -> bool:
    """Whether `frame` classifies numbers by named variables, as ``pd.crosstab`` does.

    One that passes ``max_print`` is left to the layout of frames, which can cut it short.
    """
    return (
        has_titles(frame)
        and not frame.empty
        and within_limit(*frame.shape) == frame.shape
        and all(dtype.kind in "fiu" for dtype in frame.dtypes)
    )


def format_table(frame: pd.DataFrame, digits: int | None = None) -> str:
    """R's text for a table, whose cells share one format. More than two variables make it flat."""
    if all(dtype.kind in "iu" for dtype in frame.dtypes):
        texts = pad_all(as_vector(frame.to_numpy(object).ravel()).texts(), "right")
    else:
        texts = format_numbers(frame.to_numpy(float, na_value=np.nan), digits)
    cells = np.reshape(texts, frame.shape)
    if frame.index.nlevels + frame.columns.nlevels > 2:
        return _layout_flat(cells, frame.index, frame.columns)
    dimensions = [(_names(axis)[0], label_texts(axis)) for axis in frame.axes]
    return layout_array(cells, dimensions, right=True)


def _layout_flat(cells: NDArray[Any], rows: "pd.Index[Any]", columns: "pd.Index[Any]") -> str:
    above = [""] * columns.nlevels
    stubs = [
        pad_all([*above, name, *labels])
        for name, labels in zip(_names(rows), _first_of_each_run(rows), strict=True)
    ]
    titles = pad_all([*_names(columns), *[""] * (len(rows) + 1)])
    headings = zip(*_first_of_each_run(columns), strict=True)
    body = [
        pad_all([*heading, "", *column], "right")
        for heading, column in zip(headings, cells.T.tolist(), strict=True)
    ]
    return join_lines(" ".join(line) for line in zip(*stubs, titles, *body, strict=True))


def _names(axis: "pd.Index[Any]") -> list[str]:
    return [escape(label_text(name)) for name in axis.names]


def _first_of_each_run(axis: "pd.Index[Any]") -> list[list[str]]:
    """Each variable's labels, blank where it and the variables before it stay the same."""
    starts = np.arange(len(axis)) == 0
    shown = []
    for level in range(axis.nlevels):
        labels = np.array([escape(label) for label in label_texts(axis.get_level_values(level))])
        starts[1:] |= labels[1:] != labels[:-1]
        shown.append(np.where(starts, labels, "").tolist())
    return shown
