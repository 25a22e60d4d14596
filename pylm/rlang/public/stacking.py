"""Putting data frames one under another, as ``rbind`` does."""

from collections import Counter
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from pylm.errors import DataError
from pylm.printing.labels import label_texts, row_labels
from pylm.results.row_numbers import as_row_numbers, is_default_index, is_numbered, rows_index
from pylm.rlang.public.calling import as_labels
from pylm.rlang.public.names import (
    check_same_order,
    column_index,
)
from pylm.rlang.python_data.arrays import to_array
from pylm.rlang.python_data.columns import to_python, to_value
from pylm.rlang.values.coercion import as_text, concatenate
from pylm.rlang.values.kinds import Factor, Text

#: Each thing to bind, with the name that it was given, or "".
Parts: TypeAlias = list[tuple[str, Any]]


def is_matrix(part: object) -> bool:
    if isinstance(part, list | tuple):
        return bool(to_array(part, "part").ndim == 2)
    return len(getattr(part, "shape", ())) == 2


def stack_frames(given: Parts) -> pd.DataFrame:
    first = next(part for _, part in given if column_index(part) is not None)
    given = [(name, part) for name, part in given if np.size(part)] or [("", first)]
    pieces = [_as_rows(name, part, first.columns) for name, part in given]
    columns = {
        place: _stack_column([piece.iloc[:, place] for piece in pieces])
        for place in range(first.shape[1])
    }
    frame = pd.DataFrame(columns, index=_stacked_labels(given, pieces), copy=False)
    frame.columns = first.columns
    return frame


def _as_rows(name: str, part: Any, header: "pd.Index[Any]") -> pd.DataFrame:
    """A part as a frame, with its columns in the order of `header`."""
    rows: pd.DataFrame = part
    if not isinstance(part, pd.DataFrame):
        check_same_order([("the frame", pd.Series(0, header)), (name or "the row", part)])
        cells = np.atleast_2d(np.asarray(to_array(part, name or "part")))
        rows = pd.DataFrame(cells).infer_objects()
    if rows.shape[1] != len(header):
        raise DataError(
            f"numbers of columns of arguments do not match: {len(header)} and {rows.shape[1]}"
        )
    if column_index(rows) is None or rows.columns.equals(header):
        return rows
    if not (header.is_unique and header.isin(rows.columns).all()):
        names = ", ".join(label_texts(rows.columns))
        raise DataError(f"names do not match previous names: {names}")
    return rows.loc[:, header]


def _stack_column(columns: "list[pd.Series[Any]]") -> Any:
    dtype = columns[0].dtype
    if not isinstance(dtype, pd.CategoricalDtype) and all(each.dtype == dtype for each in columns):
        return to_array(pd.concat(columns, ignore_index=True), "part")
    values = [to_value(column, str(column.name)) for column in columns]
    factors = [value for value in values if isinstance(value, Factor)]
    if not any(isinstance(value, Factor | Text) for value in values):
        return to_python(concatenate(values))
    joined = as_text(concatenate([as_labels(column, str(column.name)) for column in columns]))
    if not isinstance(values[0], Factor):
        return to_python(joined)
    ordered = all(factor.ordered for factor in factors)
    return to_python(Factor(joined.codes, joined.labels, ordered))


def _stacked_labels(given: Parts, pieces: list[pd.DataFrame]) -> Any:
    """Each row keeps its label, but the first parts, if they have none, are numbered through."""
    indexes: list[pd.Index[Any]] = []
    start, in_sequence = 0, True
    for (name, part), piece in zip(given, pieces, strict=True):
        is_vector = not is_matrix(part)
        in_sequence &= is_vector or (not name and is_default_index(piece.index))
        if in_sequence or (is_vector and not name):
            indexes.append(as_row_numbers(pd.RangeIndex(start, start + len(piece))))
        elif name:
            own = [f"{name}.{label}" for label in row_labels(piece.index)]
            indexes.append(pd.Index(own if len(own) > 1 else [name]))
        else:
            indexes.append(rows_index(piece.index))
        start += len(piece)
    if all(map(is_numbered, indexes)):
        numbers = pd.Index(np.concatenate(indexes))
        if numbers.is_unique:
            return as_row_numbers(pd.RangeIndex(start) if is_default_index(numbers) else numbers)
    return pd.Index(_distinct([label for index in indexes for label in row_labels(index)]))


def _distinct(labels: list[str]) -> list[str]:
    """`labels`, with 1, 2 and so on after those that repeat."""
    taken, repeats, distinct = set(labels), Counter[str](), []
    for label in labels:
        new = label
        while repeats[label] and (new := f"{label}{repeats[label]}") in taken:
            repeats[label] += 1
        repeats[label] += 1
        taken.add(new)
        distinct.append(new)
    return distinct
