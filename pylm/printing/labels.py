"""R's names and row numbers on pandas objects."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pandas.api.extensions import ExtensionArray
from pandas.api.internals import create_dataframe_from_blocks  # type: ignore[import-not-found]
from pandas.api.types import is_scalar

from pylm.printing.numbers import number_text
from pylm.results.named import NamedMatrix, new_result, new_vector
from pylm.results.row_numbers import is_default_index, is_numbered

Labels: TypeAlias = "Sequence[str] | pd.Index[Any] | None"

_UNNAMED_ROWS = "pylm_unnamed_rows"
_HEADER = "pylm_header"
_ATTRIBUTES = "pylm_attributes"

#: How the name of a factor's categories starts if it holds contrasts. Stored fits have such names.
CONTRASTS_MARK = "contrasts "
_MARK = re.compile(CONTRASTS_MARK + "[0-9a-f]{16} ")


def named_vector(values: ArrayLike, names: Labels) -> "pd.Series[Any]":
    """R's named vector. It takes over `values` without a copy."""
    array = values if isinstance(values, ExtensionArray) else np.asarray(values)
    index = _index(names, len(array))
    return new_vector(array, index)


def matrix_frame(values: ArrayLike, rows: Labels, columns: Labels) -> pd.DataFrame:
    """R's matrix; None stands for ``[1,]`` or ``[,1]``. It takes over `values` without a copy."""
    array = np.asarray(values)
    height, width = array.shape
    index, header = _index(rows, height), _index(columns, width)
    if array.dtype.kind in "fib" and width and array.shape == (len(index), len(header)):
        plain = create_dataframe_from_blocks([(array.T, np.arange(width))], index, header)
    else:
        plain = pd.DataFrame(array, index=index, columns=header)
    frame: pd.DataFrame = new_result(plain, NamedMatrix, index, header)
    if rows is None:
        frame.attrs[_UNNAMED_ROWS] = True
    return frame


def hide_row_labels(frame: pd.DataFrame) -> None:
    """Have a matrix print ``[1,]``, ``[2,]``, ... although its rows keep the data's labels."""
    frame.attrs[_UNNAMED_ROWS] = "hidden"
    if frame.ndim == 2:
        frame.attrs[_HEADER] = tuple(frame.columns)


def set_attributes(frame: pd.DataFrame, **attributes: Any) -> None:
    """Put R's attributes of a matrix in ``frame.attrs``, from where they print under it.

    pandas compares ``attrs`` with ``==``, so they hold lists and never arrays.
    """
    frame.attrs.update(attributes)
    frame.attrs[_ATTRIBUTES] = (frame.shape, tuple(attributes))


def printed_attributes(frame: pd.DataFrame) -> dict[str, Any]:
    """The attributes that print under a matrix. As in R, a part of the matrix has none."""
    shape, names = frame.attrs.get(_ATTRIBUTES, (None, ()))
    return {name: _attribute(frame, name) for name in names if tuple(shape) == frame.shape}


def _attribute(frame: pd.DataFrame, name: str) -> Any:
    value = frame.attrs[name]
    if name.startswith("scaled:") and not is_default_index(frame.columns):
        return named_vector(np.atleast_1d(value), frame.columns)
    return np.empty(0) if value == [] else value


def _index(labels: Labels, length: int) -> "pd.Index[Any]":
    if labels is None:
        return pd.RangeIndex(length)
    # A view, so that naming one result's index leaves the others alone.
    view: pd.Index[Any] = (labels if isinstance(labels, pd.Index) else _names(tuple(labels))).view()
    return view


@lru_cache(maxsize=128)
def _names(names: tuple[str, ...]) -> "pd.Index[Any]":
    return pd.Index(names, dtype=object, tupleize_cols=False)


def has_unnamed_rows(frame: "pd.DataFrame | pd.Series[Any]") -> bool:
    """Whether `frame` stands for an R matrix without row names."""
    unnamed = frame.attrs.get(_UNNAMED_ROWS, False)
    if unnamed != "hidden":
        return bool(unnamed) and is_default_index(frame.index)
    # After ``x.T`` or ``x.T @ x``, the rows have the names of the columns, and those show.
    header = frame.attrs.get(_HEADER, ())
    is_turned = 0 < len(frame) <= len(header) and frame.index.dtype.kind not in "iu"
    return not (is_turned and frame.index.isin(header).all())


def has_titles(frame: pd.DataFrame) -> bool:
    """Whether variables name both the rows and the columns, as in R's ``table``."""
    names = [name for axis in frame.axes for name in axis.names]
    return all(name is not None and not _MARK.match(str(name)) for name in names)


def row_labels(index: "pd.Index[Any]", limit: int | None = None) -> list[str]:
    """The labels that R would print for `index`, or for its first `limit` rows."""
    shown = index if limit is None else index[:limit]
    if is_numbered(index):
        return [str(position + 1) for position in shown.tolist()]
    return label_texts(shown)


def label_texts(index: "pd.Index[Any]") -> list[str]:
    """Labels as text; a MultiIndex's levels are joined by dots, as R's ``interaction`` does."""
    if isinstance(index, pd.MultiIndex):
        levels = (label_texts(index.get_level_values(level)) for level in range(index.nlevels))
        return [".".join(parts) for parts in zip(*levels, strict=True)]
    labels = index.astype(str) if isinstance(index, pd.DatetimeIndex) else index
    return [label if type(label) is str else label_text(label) for label in labels.tolist()]


def label_text(label: object) -> str:
    """One label or factor level, as R's ``as.character`` writes it."""
    if label is None or label is pd.NA or label is pd.NaT or (is_scalar(label) and label != label):
        return "<NA>"
    if isinstance(label, bool | np.bool_):
        return "TRUE" if label else "FALSE"
    return number_text(label) if isinstance(label, float) else str(label)
