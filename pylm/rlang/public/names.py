"""The names of rows and columns, and the check that vectors which are joined agree in theirs."""

from collections.abc import Iterable
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pylm.errors import DataError
from pylm.printing.labels import Labels, has_unnamed_rows, label_texts, matrix_frame, row_labels
from pylm.results.pairing import Unlabelled
from pylm.results.row_numbers import is_default_index, is_numbered, rows_index
from pylm.rlang.public.calling import is_named_in_r
from pylm.rlang.python_data.arrays import to_array
from pylm.rlang.python_data.tables import is_arrow_table


def rownames(x: Any) -> NDArray[Any] | None:
    """The names of the rows, as `rprint` shows them.

    Parameters
    ----------
    x : DataFrame, Series or array_like
        A frame or a matrix. A Series gives the names of its values.

    Returns
    -------
    ndarray or None
        The names, as text: the row that prints as 117 is "117", though pandas labels it 116.
        None for a matrix whose rows print as ``[1,]``, ``[2,]`` and so on.

    Examples
    --------
    >>> rprint(rownames(cars[cars["dist"] > 90]))
    [1] "47" "48" "49"
    """
    x = _printed_form(x)
    index = x.index if isinstance(x, pd.Series) else row_index(x)
    return None if index is None else np.array(row_labels(index), object)


def colnames(x: Any) -> NDArray[Any] | None:
    """The names of the columns, as `rprint` shows them.

    Parameters
    ----------
    x : DataFrame or array_like
        A frame or a matrix.

    Returns
    -------
    ndarray or None
        The names, as text. None for a vector, or a matrix whose columns print as ``[,1]``,
        ``[,2]`` and so on.

    Examples
    --------
    >>> rprint(colnames(confint(lm("dist ~ speed", cars))))
    [1] "2.5 %"  "97.5 %"
    """
    index = column_index(_printed_form(x))
    return None if index is None else np.array(label_texts(index), object)


def _printed_form(x: Any) -> Any:
    if isinstance(x, pd.Series | pd.DataFrame):
        return x
    if is_arrow_table(x):
        return x.to_pandas()
    return to_array(x, "x")


def row_index(x: Any) -> "pd.Index[Any] | None":
    """The labels of a vector's values or of a matrix's rows, if they are names in R."""
    has_names = not has_unnamed_rows(x) if isinstance(x, pd.DataFrame) else is_named_in_r(x)
    return rows_index(x.index) if has_names else None


def column_index(x: object) -> "pd.Index[Any] | None":
    """The labels of a matrix's columns, if they are names in R."""
    return x.columns if isinstance(x, pd.DataFrame) and not is_default_index(x.columns) else None


def as_header(labels: "pd.Index[Any] | None") -> Labels:
    """The labels of rows, made fit for columns, which are never numbered from 0."""
    return None if labels is None else row_labels(labels)


def labelled_matrix(values: NDArray[Any], rows: Labels, columns: Labels) -> Any:
    """A matrix, which is a bare array if it has no names."""
    return values if rows is None and columns is None else matrix_frame(values, rows, columns)


def check_same_order(parts: Iterable[tuple[str, object]]) -> None:
    """Refuse to join `parts` by position if two have the same names in different orders.

    Columns whose rows are only numbered have no names, and may be sorted or shuffled on purpose.
    """
    distinct: list[tuple[str, pd.Index[Any], bool]] = []
    for name, part in parts:
        if not isinstance(part, pd.Series | pd.DataFrame) or isinstance(part.index, Unlabelled):
            continue
        index, has_names = part.index, is_named_in_r(part) or not is_numbered(part.index)
        if not any(named == has_names and index.equals(seen) for _, seen, named in distinct):
            distinct.append((name, index, has_names))
    for (first, left, is_named), (second, right, is_also_named) in combinations(distinct, 2):
        if (is_named or is_also_named) and _is_reordered(left, right):
            raise DataError(
                f"'{first}' and '{second}' have the same labels in a different order; reindex"
                f" '{second}' to pair them by label, or use .to_numpy() to pair them by position"
            )


def _is_reordered(left: "pd.Index[Any]", right: "pd.Index[Any]") -> bool:
    if len(left) != len(right) or left.equals(right):
        return False
    if not (is_numbered(left) and is_numbered(right)):
        left, right = pd.Index(row_labels(left)), pd.Index(row_labels(right))
    is_same_set = left.is_unique and "" not in left and bool(left.isin(right).all())
    return is_same_set and not left.equals(right)
