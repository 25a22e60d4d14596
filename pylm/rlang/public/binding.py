"""R's ``cbind`` and ``rbind``, for use from Python."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pylm.errors import DataError, user_frame, warn
from pylm.floats import recycled
from pylm.printing.labels import has_titles, hide_row_labels, matrix_frame, row_labels
from pylm.results.named import NamedMatrix
from pylm.results.row_numbers import as_row_numbers, is_default_index
from pylm.rlang.public.data_frames import data_frame, written_name
from pylm.rlang.public.names import (
    as_header,
    check_same_order,
    column_index,
    labelled_matrix,
    row_index,
)
from pylm.rlang.public.stacking import Parts, is_matrix, stack_frames
from pylm.rlang.public.vectors import c
from pylm.rlang.python_data.arrays import to_array
from pylm.rlang.python_data.columns import to_python, to_value
from pylm.rlang.python_data.tables import is_arrow_table
from pylm.rlang.values.coercion import unclassed
from pylm.syntax.call_sites import call_site
from pylm.syntax.deparse import deparse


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
        part if not name and is_matrix(part) else {name or f"V{place}": part}
        for place, (name, part) in enumerate(given, 1)
    ]
    frame = data_frame(*columns, check_names=False)
    frame.index = _frame_labels(given, len(frame))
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
    return stack_frames(_named_parts(rows, [""] * len(rows), named))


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


def _named_parts(parts: Sequence[Any], implied: list[str], named: Mapping[str, Any]) -> Parts:
    given: Parts = []
    for name, part in zip(implied, parts, strict=True):
        if isinstance(part, Mapping):
            given += [(str(key), each) for key, each in part.items()]
        else:
            given.append(("" if is_matrix(part) else name, part))
    return [
        (name, part.to_pandas() if is_arrow_table(part) else part)
        for name, part in [*given, *named.items()]
        if part is not None and not (isinstance(part, pd.DataFrame) and part.shape == (0, 0))
    ]


def _has_data_frame(parts: Sequence[Any], named: Mapping[str, Any]) -> bool:
    return any(_is_data_frame(part) for _, part in _named_parts(parts, [""] * len(parts), named))


def _is_data_frame(part: object) -> bool:
    """Whether R would have a data frame, and neither a matrix nor a table."""
    return (
        isinstance(part, pd.DataFrame)
        and not isinstance(part, NamedMatrix)
        and column_index(part) is not None
        and not has_titles(part)
    )


def _frame_labels(given: Parts, length: int) -> "pd.Index[Any]":
    """The first names of rows that any part has, or else the first data frame's row numbers."""
    numbers = []
    for _, part in given:
        labels = row_index(part)
        if labels is None or len(labels) != length:
            continue
        if is_default_index(labels):
            numbers.append(labels)
        elif labels.is_unique or _is_data_frame(part):
            return labels
    return numbers[0] if numbers else as_row_numbers(pd.RangeIndex(length))


def _bind_matrix(given: Parts, by_row: bool) -> Any:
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
    if is_matrix(part):
        cells = np.asarray(part if isinstance(part, pd.DataFrame) else to_array(part, name))
        return cells.T if by_row else cells
    # Integers stay such until they are joined, for their labels beside text.
    if isinstance(dtype := getattr(part, "dtype", None), np.dtype) and dtype.kind in "iu":
        return np.atleast_1d(part)
    return np.asarray(to_python(unclassed(to_value(part, name))))


def _shared_labels(given: Parts, length: int, by_row: bool) -> "pd.Index[Any] | None":
    """The names that run along every part: those of the first that has any."""
    turned = [
        (name or f"part {place}", part.T if by_row and isinstance(part, pd.DataFrame) else part)
        for place, (name, part) in enumerate(given, 1)
    ]
    check_same_order(turned)
    own = (
        column_index(part) if by_row and is_matrix(part) else row_index(part) for _, part in given
    )
    found = (each for each in own if each is not None and len(each) == length)
    return next(found, None)
