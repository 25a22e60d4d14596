"""The heights of a bar plot, read from a vector, a matrix or a formula."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from pylm.design.frames import ModelFrame
from pylm.errors import DataError, FormulaError
from pylm.floats import Floats
from pylm.htests.inputs import numbers_of, read_value
from pylm.plots.charts.samples import crossed, groups_of, names_of
from pylm.printing.labels import has_unnamed_rows, label_texts, row_labels
from pylm.results.named import NamedVector
from pylm.results.row_numbers import is_numbered
from pylm.rlang.python_data.columns import to_value
from pylm.rlang.values.kinds import Matrix


class Heights(NamedTuple):
    """A vector or a matrix, its names, and the `labels` of the groups' axis and of the data's."""

    values: Floats
    columns: Sequence[str] = ()
    rows: Sequence[str] = ()
    labels: tuple[str, str] = ("", "")


def given_heights(height: object) -> Heights:
    if isinstance(height, Mapping):
        return given_heights(list(height.values()))._replace(columns=names_of(list(height)))
    is_frame = isinstance(height, pd.DataFrame)
    value = to_value(height, "height") if is_frame else read_value("barplot", height, "height")
    values = value.values if isinstance(value, Matrix) else numbers_of(value, "height")
    if not values.size:
        raise DataError("there is nothing to plot: 'height' is empty")
    if isinstance(height, pd.DataFrame):
        rows = () if has_unnamed_rows(height) else row_labels(height.index)
        columns = () if is_numbered(height.columns) else label_texts(height.columns)
        return Heights(values, columns, rows)
    # A column with numbered rows has no names in R, but a fit's residuals have.
    if isinstance(height, pd.Series) and (
        type(height) is NamedVector or not is_numbered(height.index)
    ):
        return Heights(values, row_labels(height.index))
    return Heights(values)


def formula_heights(frame: ModelFrame) -> Heights:
    """``y ~ g`` gives a vector, and ``y ~ a + b`` or ``cbind(y, z) ~ g`` a matrix."""
    response, *labels = frame.terms.labels
    value = frame.value(response)
    if len(labels) + isinstance(value, Matrix) > 2:
        raise FormulaError("the formula must be y ~ g, y ~ a + b or cbind(y, z) ~ g")
    factors = [groups_of(frame.value(label)) for label in labels]
    cells = crossed(factors)
    placed = cells.codes >= 0
    if np.bincount(cells.codes[placed]).max(initial=0) > 1:
        raise DataError("duplicated categorical values - try another formula or subset")
    numbers = value.values if isinstance(value, Matrix) else numbers_of(value, response)
    table = np.zeros((len(cells.levels), *numbers.shape[1:]))
    table[cells.codes[placed]] = numbers[placed]
    columns, across = factors[-1].levels, labels[-1].strip("`")
    if isinstance(value, Matrix):
        return Heights(table.T, columns, value.column_names or (), (across, ""))
    if len(factors) == 2:
        table = table.reshape(len(columns), -1).T
    return Heights(table, columns, factors[0].levels, (across, response.strip("`")))
