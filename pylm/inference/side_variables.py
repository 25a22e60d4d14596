"""Variables outside a model, such as its clusters, lined up with the rows that it fitted."""

from __future__ import annotations

from collections.abc import Mapping

import pandas as pd

from pylm.design.frames import ModelFrame, assemble
from pylm.errors import ArgumentError, DataError, user_frame
from pylm.inference.arguments import on_rows_in_use, row_values
from pylm.models.fit import Fit
from pylm.rlang.environment import Environment
from pylm.rlang.evaluator import evaluate
from pylm.rlang.python_data.tables import as_table, is_table
from pylm.rlang.values.kinds import Value, is_missing
from pylm.syntax.formulas import Formula, formula_text
from pylm.syntax.terms import terms_of


def side_frame(fit: Fit, argument: str, formula: str | Formula, data: object) -> ModelFrame:
    """The frame of a formula's right side, from `data` or from the fit's own data."""
    table = fit.origin.table if data is None else as_table(data)
    text = formula_text(formula)
    terms = terms_of(text if "~" in text else f"~{text}", None if table is None else table.names)
    environment = Environment(table, user_frame()[0], fit.origin.captured)
    index = table.index if data is not None and table is not None and table.is_labelled else None
    variables = {}
    for position in range(terms.has_response, len(terms.labels)):
        label = terms.labels[position]
        whole = evaluate(terms.variables[position], environment)
        value = on_rows_in_use(label, whole.value, fit.frame, index)
        variables[label] = whole._replace(value=_complete(f"{argument}: {label}", value))
    return assemble(terms, variables, fit.frame.index, None, "na.fail")


def side_values(fit: Fit, argument: str, given: object, data: object) -> list[Value]:
    """The variables of a formula, the columns of a table or a list, or one array."""
    if isinstance(given, str | Formula):
        columns = [each.value for each in side_frame(fit, argument, given, data).variables.values()]
    else:
        columns = [
            _complete(argument, row_values(argument, column, fit.frame, None))
            for column in _columns(given)
        ]
    if not columns:
        raise ArgumentError(f"'{argument}' names no variable")
    return columns


def _columns(given: object) -> list[object]:
    if isinstance(given, pd.DataFrame | Mapping):
        return [column for _, column in given.items()]
    if is_table(given):
        table = as_table(given)
        return [table.raw(position) for position in range(len(table.names))]
    if isinstance(given, list | tuple) and given and pd.api.types.is_list_like(given[0]):
        return list(given)
    return list(given.T) if getattr(given, "ndim", 1) == 2 else [given]  # type: ignore[attr-defined]


def _complete(name: str, value: Value) -> Value:
    if is_missing(value).any():
        raise DataError(f"'{name}' has missing values in fitted rows; refit without those rows")
    return value
