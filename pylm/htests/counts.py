"""Tables of counts: reading them, and giving other numbers their labels."""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pylm.errors import ArgumentError, DataError, LimitError, warn
from pylm.floats import Floats
from pylm.htests.data_names import written
from pylm.htests.inputs import check_lengths, numbers_of, read_value
from pylm.printing.arrays import layout_array
from pylm.printing.frame_report import FrameReport
from pylm.printing.labels import Labels, label_texts, matrix_frame, named_vector
from pylm.printing.numbers import format_numbers
from pylm.results.named import check_paired
from pylm.results.row_numbers import is_default_index
from pylm.rlang.python_data.columns import to_value
from pylm.rlang.values.coercion import as_factor, as_vector, drop_unused_levels
from pylm.rlang.values.kinds import Factor, Matrix, Text, Value
from pylm.syntax.formulas import Formula

_MOST_CELLS = 50_000_000


class Counts(NamedTuple):
    """Counts in one dimension or two. Each dimension has its `labels`, or None."""

    cells: Floats
    name: str
    labels: tuple[Labels, ...]
    titles: tuple[Hashable, ...] = ()

    def labelled(self, values: Floats, one_format: bool = True) -> Any:
        """Other numbers, in the shape and under the labels of the counts."""
        if values.ndim == 1:
            return values if self.labels[0] is None else named_vector(values, self.labels[0])
        if not self.titles:
            return matrix_frame(values, *self.labels)
        rows, columns = map(pd.Index, self.labels)  # type: ignore[arg-type]
        table = TwoWayTable(values, rows.rename(self.titles[0]), columns.rename(self.titles[1]))
        table.one_format = one_format
        return table


class TwoWayTable(FrameReport):
    """A DataFrame that prints as R's two-way tables do, with the names of its two variables.

    Unless `one_format`, each column has its own number of decimals, as in R's matrices.
    """

    _metadata = ["one_format"]  # noqa: RUF012
    one_format = True

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        values = self.to_numpy()
        if self.one_format:
            cells = np.reshape(format_numbers(values, digits, na="NaN"), values.shape)
        else:
            cells = np.transpose([format_numbers(column, digits) for column in values.T])
        dimensions = [(str(axis.name or ""), label_texts(axis)) for axis in self.axes]
        return layout_array(cells, dimensions, right=True)


def read_counts(function: str, x: object, y: object = None, keep_levels: bool = False) -> Counts:
    """A vector or a table of counts, or the table of two vectors.

    With `keep_levels`, the unused levels of a factor stay in that table.
    """
    if isinstance(x, str | Formula):
        raise ArgumentError(f"{function}() takes counts, such as pd.crosstab(a, b), not a formula")
    value = _read_cells(function, x)
    if y is not None:
        if isinstance(value, Matrix) and min(value.values.shape) > 1:
            raise ArgumentError("'y' cannot be used, since 'x' is already a table")
        check_paired(x=x, y=y)
        pair = value, read_value(function, y, "y")
        return _crossed(*pair, written(function, x=x, y=y), keep_levels)
    if isinstance(value, Factor | Text):
        raise DataError("'x' must hold counts; to count two variables, give both 'x' and 'y'")
    cells = value.values if isinstance(value, Matrix) else numbers_of(value, "x")
    if not 0 <= cells.min(initial=0) <= cells.max(initial=0) < math.inf:
        hint = "; fill its empty cells with 0" * bool(np.isnan(cells).any())
        raise DataError(f"all entries of 'x' must be nonnegative and finite{hint}")
    (name,) = written(function, x=x)
    if isinstance(x, pd.Series | pd.DataFrame):
        _refuse_totals(cells, x.axes)
    # Without a label that says so, the sums may be chance, and R takes them for counts.
    if cells.ndim == 2 and min(cells.shape) > 2 and all(map(_ends_in_total, (cells, cells.T))):
        warn("the last row and column of 'x' sum the others; if they are margins, leave them out")
    if not isinstance(x, pd.Series | pd.DataFrame):
        return Counts(cells, name, (None,) * cells.ndim)
    if cells.ndim == 1 and x.index.nlevels > 1:
        raise DataError(
            "'x' has counts by several variables; use .unstack(fill_value=0) for their table, or"
            " .to_numpy() for one vector"
        )
    labels = tuple(None if is_default_index(axis) else axis for axis in x.axes)
    titles = tuple(axis.name for axis in x.axes)
    return Counts(cells, name, labels, () if None in titles else titles)


def _read_cells(function: str, x: object) -> Value:
    if not isinstance(x, pd.DataFrame):
        return read_value(function, x, "x")
    # A table's bare cells are much quicker to read than its columns.
    bare = x.to_numpy()
    return Matrix(bare.astype(float)) if bare.dtype.kind in "iuf" else to_value(x, "x")


def _refuse_totals(cells: Floats, axes: Sequence[pd.Index[Any]]) -> None:
    """The margins of a table are not a category.

    They are known by their sums, and by a name that is usual or that ends both dimensions.
    """
    # In an index of several levels, the total's label is ("All", ""), whose text ends in a dot.
    names = [
        label_texts(labels[-1:])[0].rstrip(".")
        for axis, labels in enumerate(axes)
        if len(labels) > 1 and _ends_in_total(cells.swapaxes(0, axis))
    ]
    for name in names:
        is_shared = names.count(name) == 2 and min(cells.shape) > 2
        if is_shared or name.casefold() in ("all", "sum", "total"):
            raise DataError(f"'x' includes its totals, '{name}'; leave out the margins")


def _ends_in_total(rows: Floats) -> bool:
    return bool(abs(2 * rows[-1] - rows.sum(axis=0)).sum() < 1e-5 * rows[-1].sum())


def check_order(x: object, **by_category: object) -> None:
    """Refuse counts that may not be in the order of the categories that they are matched with.

    `by_category` is the argument, if any, that has a value for each.
    """
    if not isinstance(x, pd.Series):
        return
    for name, values in by_category.items():
        if isinstance(values, pd.Series) and not is_default_index(values.index):
            # As text, the label 4 is the level "4".
            ours, theirs = (pd.Series(0, label_texts(each.index)) for each in (x, values))
            check_paired(x=ours, **{name: theirs})
            if ours.index.equals(theirs.index):
                return
    if x.name == "count" and x.is_monotonic_decreasing and not x.index.is_monotonic_increasing:
        raise DataError(
            "'x' is in order of size, as value_counts() leaves it; use .sort_index() for the order"
            " of R's table(), or .to_numpy() to keep this order"
        )


def _crossed(x: Value, y: Value, names: Sequence[str], keep_levels: bool) -> Counts:
    check_lengths(x=(x := as_vector(x)), y=(y := as_vector(y)))
    a, b = as_factor(x), as_factor(y)
    if np.count_nonzero(missing := (a.codes < 0) | (b.codes < 0)):
        a, b = (replace(each, codes=each.codes[~missing]) for each in (a, b))
    a = a if keep_levels and isinstance(x, Factor) else drop_unused_levels(a)
    b = b if keep_levels and isinstance(y, Factor) else drop_unused_levels(b)
    rows, columns = len(a.levels), len(b.levels)
    if min(rows, columns) < 2:
        raise DataError("'x' and 'y' must have at least 2 levels")
    if rows * columns > _MOST_CELLS:
        raise LimitError(f"'x' and 'y' make a table of {rows:,} by {columns:,}, which is too large")
    cells = np.bincount(a.codes.astype(np.intp) * columns + b.codes, minlength=rows * columns)
    table = cells.reshape(rows, columns).astype(float)
    return Counts(table, " and ".join(names), (a.levels, b.levels), tuple(names))
