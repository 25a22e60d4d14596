"""A model frame and its design matrix, as the DataFrames that users see."""

from typing import Any

import pandas as pd

from pylm.design.designs import Design
from pylm.design.frames import ModelFrame
from pylm.linalg.panels import design_matrix
from pylm.printing.labels import matrix_frame
from pylm.rlang.python_data.columns import to_python
from pylm.rlang.values.kinds import Matrix
from pylm.syntax.deparse import variable_label


def design_table(design: Design, frame: ModelFrame) -> pd.DataFrame:
    matrix = design_matrix(design.layout, design.block(frame))
    return matrix_frame(matrix, frame.index, design.column_names)


def plain_names(frame: ModelFrame) -> dict[str, str]:
    """Each variable's name without backticks, by its label."""
    return dict(zip(frame.terms.labels, map(variable_label, frame.terms.variables), strict=True))


def variable_table(frame: ModelFrame) -> pd.DataFrame:
    names = plain_names(frame)
    columns: dict[str, Any] = {}
    for label in frame.variables:
        name, value = names.get(label, label), frame.value(label)
        if not isinstance(value, Matrix):
            columns[name] = to_python(value)
            continue
        width = value.values.shape[1]
        ends = value.column_names or range(1, width + 1)
        for end, column in zip(ends, value.values.T, strict=True):
            columns[name if width == 1 else f"{name}.{end}"] = column
    return pd.DataFrame(columns, index=frame.index)
