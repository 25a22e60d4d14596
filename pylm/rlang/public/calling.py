"""Calling the functions of formulas with Python's values."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pylm.printing.labels import has_unnamed_rows
from pylm.results.named import NamedVector
from pylm.rlang.python_data.arrays import to_array
from pylm.rlang.python_data.columns import to_value
from pylm.rlang.registry import FUNCTIONS, Step
from pylm.rlang.values.kinds import Value
from pylm.rlang.values.whole import Column


def settings_of(function: str, /, **given: object) -> dict[str, Any]:
    """Convert the arguments that are not None as a formula's would be."""
    return {
        parameter.name: parameter.setting(to_value(given[parameter.name], parameter.name))
        for parameter in FUNCTIONS[function].parameters
        if given.get(parameter.name) is not None
    }


def learn(function: str, values: list[Value], settings: dict[str, Any]) -> Step:
    """What a function such as ``poly`` or ``cut`` learns from whole variables."""
    step: Step = FUNCTIONS[function].apply(list(map(Column, values)), settings)
    return step


def apply(step: Step, values: list[Value]) -> Any:
    return FUNCTIONS[step.function].apply(values, step.learned)


def is_named_in_r(x: object) -> bool:
    """Whether the R vector that `x` stands for has names. A column of a frame has none."""
    if not isinstance(x, pd.Series) or has_unnamed_rows(x):
        return False
    is_by_group = isinstance(x.index, pd.CategoricalIndex) or any(
        name is not None for name in x.index.names
    )
    if isinstance(x, NamedVector) or is_by_group:
        return True
    return x.name is None and x.index.dtype.kind not in "iu"


def whole_numbers(x: object) -> NDArray[np.int64] | None:
    """The values of an integer array or a range. A bare ``1`` is a float, as it is in R."""
    dtype = getattr(x, "dtype", None)
    is_integer = isinstance(dtype, np.dtype) and dtype.kind in "iu" and np.can_cast(dtype, np.int64)
    if not (isinstance(x, range) or (is_integer and np.ndim(x))):  # type: ignore[arg-type]
        return None
    array = to_array(x, "x")
    return array.astype(np.int64).ravel(order="F") if array.dtype.kind in "iu" else None
