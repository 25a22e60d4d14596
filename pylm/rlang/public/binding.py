"""R's ``cbind`` and ``rbind``, for use from Python."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pylm.errors import DataError, user_frame, warn
from pylm.floats import recycled
from pylm.printing.labels import hide_row_labels, label_texts, matrix_frame, row_labels
from pylm.results.named import NamedMatrix
from pylm.results.row_numbers import as_row_numbers, is_default_index, is_numbered, rows_index
from pylm.rlang.public.calling import whole_numbers
from pylm.rlang.public.data_frames import data_frame, written_name
from pylm.rlang.public.names import (
    as_header,
    check_same_order,
    column_index,
    labelled_matrix,
    row_index,
)
from pylm.rlang.public.vectors import c
from pylm.rlang.python_data.arrays import to_array
from pylm.rlang.python_data.columns import to_python, to_value
from pylm.rlang.values.coercion import as_text, concatenate, unclassed
from pylm.rlang.values.kinds import Factor
from pylm.syntax.call_sites import call_site
from pylm.syntax.deparse import deparse

#: Each thing to bind, with the name that it was given, or "".
_Parts: TypeAlias = list[tuple[str, Any]]


def cbind(*parts: Any, **named: Any) -> Any:
    """Join vectors, matrices and frames side by side. Shorter vectors are recycled.

    Rows are paired by position. Parts that have the same names in different orders are refused.

    Parameters
    ----------
    *parts : array_like, DataFrame, dict or None
        A vector that is a plain variable is named after it. A dict gives named parts, in any
        place. None is left out.
    **named : array_like
        Parts by name.

    Returns
    -------
    DataFrame or ndarray
        A data frame, if any part is one. Otherwise a matrix, in which a factor is its codes and
        text makes everything text. A matrix without any names is an array.

    Examples
    --------
    >>> fit = lm("dist ~ speed", cars)
    >>> rprint(cbind({"Estimate": coef(fit)}, confint(fit)))
                  Estimate      2.5 %    97.5 %
    (Intercept) -17.579095 -31.167850 -3.990340
    speed         3.932409   3.096964  4.767853
    """
    texts = _written("cbind", parts)
    if not _has_data_frame(parts, named):
        return _bind_matrix(_named_parts(parts, _variables(parts, texts), named), by_row=False)
    given = _named_parts(parts, [written_name(text) for text in texts], named)
    columns = [
        part if not name and _is_matrix(part) else {name or f"V{place}": part}
        for place, (name, part) in enumerate(given, 1)
    ]
    frame = data_frame(*columns, check_names=False)
    # Rows that are only numbered from 1 give way to the names of a later part.
    for labels in (row_index(part) for _, part in given):
        if labels is None or not is_default_index(frame.index):
            continue
        if len(labels) == len(frame) and labels.is_unique:
            frame.index = labels
    return frame


def rbind(*parts: Any, **named: Any) -> Any:
    """Join vectors, matrices and frames one under another.

    The columns of data frames are paired by name, and all else by position. Vectors or matrices
    that have the same names in different orders are refused.

    Parameters
    ----------
    *parts : array_like, DataFrame, dict or None
        A vector that is a plain variable is named after it. A dict gives named parts, in any
        place; but under a data frame, one whose keys are the columns gives rows. None is left out.
    **named : array_like
        Parts by name.

    Returns
    -------
    DataFrame or ndarray
        A data frame, if any part is one; its factors have the levels of all the parts. Otherwise
        a matrix, in which shorter vectors are recycled. A matrix without any names is an array.

    Examples
    --------
    >>> fit = lm("dist ~ speed", cars)
    >>> rprint(rbind({"all": coef(fit)}, slow=coef(update(fit, subset="speed < 15"))))
         (Intercept)    speed
    all    -17.57909 3.932409
    slow   -16.04035 3.983514
    """
    if not _has_data_frame(parts, named):
        given = _named_parts(parts, _variables(parts, _written("rbind", parts)), named)
        return _bind_matrix(given, by_row=True)
    header = next((set(part.columns) for part in parts if _is_data_frame(part)), None)
    rows = [
        data_frame(part) if isinstance(part, Mapping) and set(part) == header else part
        for part in parts
    ]
    return _stack_frames(_named_parts(rows, [""] * len(rows), named))


def _written(function: str, parts: Sequence[Any]) -> list[str]:
    """The text of each part in the user's call, or "" where it has none, as after a ``*``."""
    site = call_site(user_frame()[0], function)
    texts = [deparse(expr) for expr in site.positional[: len(parts)]] if site else []
    return texts + [""] * (len(parts) - len(texts))


def _variables(parts: Sequence[Any], texts: list[str]) -> list[str]:
    """The name of the variable that each part was written as, or ""."""
    caller = user_frame()[0]
    return [
        text if caller.f_locals.get(text, caller.f_globals.get(text)) is part else ""
        for text, part in zip(texts, parts, strict=True)
    ]


def _named_parts(parts: Sequence[Any], implied: list[str], named: Mapping[str, Any]) -> _Parts:
    given: _Parts = []
    for name, part in zip(implied, parts, strict=True):
        if isinstance(part, Mapping):
            given += [(str(key), each) for key, each in part.items()]
        else:
            given.append(("" if _is_matrix(part) else name, part))
    return [
        (name, part.to_pandas() if _is_foreign_frame(part) else part)
        for name, part in [*given, *named.items()]
        if part is not None and not (isinstance(part, pd.DataFrame) and part.shape == (0, 0))
    ]


def _has_data_frame(parts: Sequence[Any], named: Mapping[str, Any]) -> bool:
    return any(_is_data_frame(part) for _, part in _named_parts(parts, [""] * len(parts), named))


def _is_foreign_frame(part: object) -> bool:
    return hasattr(type(part), "to_pandas") and hasattr(type(part), "schema")


def _is_matrix(part: object) -> bool:
    if isinstance(part, list | tuple):
        return bool(to_array(part, "part").ndim == 2)
    return len(getattr(part, "shape", ())) == 2


def _is_data_frame(part: object) -> bool:
    """Whether R would have a data frame, and neither a matrix nor a table."""
    return (
        isinstance(part, pd.DataFrame)
        and not isinstance(part, NamedMatrix)
        and column_index(part) is not None
        and None in (part.index.names[0], part.columns.names[0])
    )


def _bind_matrix(given: _Parts, by_row: bool) -> Any:
    """The matrix of `given`. One that is bound by row is built on its side, and then turned."""
    blocks = [_block(name or "part", part, by_row) for name, part in given]
    heights = {len(block) for block in blocks if block.ndim == 2}
    if len(heights) > 1:
        raise DataError(f"number of {'columns' if by_row else 'rows'} of matrices must match")
    height = heights.pop() if heights else max(map(len, blocks), default=0)
    kept = [
        (name, part, block)
        for (name, part), block in zip(given, blocks, strict=True)
        if len(block) or not height
    ]
    if not kept:
        return None
    if any(height % len(block) for block in blocks if len(block)):
        noun = "columns" if by_row else "rows"
        warn(f"number of {noun} of result is not a multiple of vector length")
    labels: list[str] = []
    for name, part, block in kept:
        own = row_index(part) if by_row else column_index(part)
        if block.ndim == 1:
            labels.append(name)
        else:
            labels += [""] * block.shape[1] if own is None else row_labels(own)
    flat = [b.ravel(order="F") if b.ndim == 2 else recycled(b, height) for _, _, b in kept]
    cells = np.asarray(c(*flat)).reshape((height, len(labels)), order="F")
    shared = _shared_labels([(name, part) for name, part, _ in kept], height, by_row)
    names = labels if any(labels) else None
    if by_row:
        return labelled_matrix(cells.T, names, as_header(shared))
    of_data = (part.index for _, part, _ in kept if isinstance(part, pd.Series | pd.DataFrame))
    index = next((each for each in of_data if len(each) == height), None)
    if shared is not None or names is None or index is None or is_default_index(index):
        return labelled_matrix(cells, shared, names)
    # R shows no names here, but the data's labels let a formula use the matrix beside the data.
    matrix = matrix_frame(cells, index, names)
    hide_row_labels(matrix)
    return matrix


def _block(name: str, part: Any, by_row: bool) -> NDArray[Any]:
    if _is_matrix(part):
        cells = np.asarray(part if isinstance(part, pd.DataFrame) else to_array(part, name))
        return cells.T if by_row else cells
    integers = whole_numbers(part)
    return np.asarray(to_python(unclassed(to_value(part, name)))) if integers is None else integers


def _shared_labels(given: _Parts, length: int, by_row: bool) -> "pd.Index[Any] | None":
    """The names that run along every part: those of the first that has any."""
    turned = [
        (name or f"part {place}", part.T if by_row and isinstance(part, pd.DataFrame) else part)
        for place, (name, part) in enumerate(given, 1)
    ]
    check_same_order(turned)
    own = (
        column_index(part) if by_row and _is_matrix(part) else row_index(part) for _, part in given
    )
    found = (each for each in own if each is not None and len(each) == length)
    return next(found, None)


def _stack_frames(given: _Parts) -> pd.DataFrame:
    first = next(part for _, part in given if _is_data_frame(part))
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
    if not factors:
        return to_python(concatenate(values))
    joined = as_text(concatenate([as_text(value) for value in values]))
    if not isinstance(values[0], Factor):
        return to_python(joined)
    ordered = all(factor.ordered for factor in factors)
    return to_python(replace(values[0], codes=joined.codes, levels=joined.labels, ordered=ordered))


def _stacked_labels(given: _Parts, pieces: list[pd.DataFrame]) -> Any:
    """Each row keeps its label, but the first parts, if they have none, are numbered through."""
    indexes: list[pd.Index[Any]] = []
    start, in_sequence = 0, True
    for (name, part), piece in zip(given, pieces, strict=True):
        is_vector = not _is_matrix(part)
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
