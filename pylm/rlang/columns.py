"""Python's columns and scalars as R values, and back."""

from typing import Any

import numpy as np
import pandas as pd

from pylm.errors import DataError
from pylm.rlang.values import Factor, Matrix, Text, Value, logical


def to_value(column: Any, name: str) -> Value:
    """What a Python column or scalar means in R. The result may share memory with `column`."""
    if isinstance(column, pd.Series):
        if column.dtype == np.float64:
            return column.to_numpy()
    elif np.ndim(column) == 2:
        return Matrix(np.asarray(column, np.float64))
    else:
        column = pd.Series(column)
    if isinstance(column.dtype, pd.CategoricalDtype):
        values = column.array
        return Factor(values.codes, tuple(map(str, values.categories)), bool(values.ordered))
    if pd.api.types.is_bool_dtype(column):
        return logical(column.to_numpy(bool, na_value=False), column.isna().to_numpy())
    if pd.api.types.is_numeric_dtype(column):
        return np.asarray(column.to_numpy(np.float64, na_value=np.nan))
    if pd.api.types.is_string_dtype(column.dtype):
        codes, labels = pd.factorize(column)
        return Text(codes, tuple(labels))
    raise DataError(f"variable '{name}' has the type {column.dtype}, which has no meaning in R")
