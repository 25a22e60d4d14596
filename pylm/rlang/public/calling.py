"""Calling the functions of formulas with Python's values."""

from typing import Any

import pandas as pd

from pylm.printing.labels import has_unnamed_rows
from pylm.results.named import NamedVector
from pylm.rlang.python_data.arrays import holds_integers, to_array
from pylm.rlang.python_data.columns import to_value
from pylm.rlang.registry import FUNCTIONS, Step
from pylm.rlang.values.coercion import as_text, as_vector, integer_label, relabel
from pylm.rlang.values.kinds import Text, Value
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


def as_labels(x: object, name: str) -> Text:
    """The values as text, in which an integer is 100000 and not 1e+05."""
    labels = as_text(as_vector(to_value(x, name)))
    # A bare 1, or a list of them, is the port of R's 1, which is a double.
    is_integer = (hasattr(x, "dtype") or isinstance(x, range)) and holds_integers(to_array(x, name))
    return relabel(labels, integer_label) if is_integer else labels
