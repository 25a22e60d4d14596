"""Calling the functions of formulas with Python's values."""

from typing import Any

import pandas as pd

from pylm.results.named import NamedVector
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
    if not isinstance(x, pd.Series):
        return False
    if isinstance(x, NamedVector) or any(name is not None for name in x.index.names):
        return True
    return x.name is None and x.index.dtype.kind not in "iu"
