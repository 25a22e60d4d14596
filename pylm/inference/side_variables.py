"""Variables outside a model, such as its clusters, lined up with the rows that it fitted."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from pylm.design.frames import ModelFrame, assemble
from pylm.errors import ArgumentError, DataError, user_frame
from pylm.fits.fit import Fit
from pylm.linalg.blocks import Integers
from pylm.rlang.environment import Environment
from pylm.rlang.evaluator import evaluate
from pylm.rlang.python_data.columns import to_value
from pylm.rlang.python_data.tables import Table, as_table, check_aligned, is_table
from pylm.rlang.scopes import Scope
from pylm.rlang.values.coercion import as_factor, as_numbers
from pylm.rlang.values.kinds import Factor, Text, Value, is_missing, take_rows
from pylm.rlang.values.recycling import stretch
from pylm.syntax.formulas import Formula, formula_text
from pylm.syntax.parser import parse
from pylm.syntax.terms import terms_of


def row_values(
    argument: str,
    given: object,
    frame: ModelFrame,
    table: Table | None,
    captured: Mapping[str, object] | None = None,
) -> Value:
    """An array, or an R expression on `table`, on the rows that `frame` has in use.

    It may have a value for each row of the data or for each row in use, or one for all.
    """
    if isinstance(given, str | Formula):
        expr = parse(formula_text(given).strip().removeprefix("~"))
        value = evaluate(expr, Environment(table, Scope(user_frame()[0], [given]), captured)).value
    else:
        value = to_value(given, argument)
    index = given.index if isinstance(given, pd.Series) else None
    return on_rows_in_use(argument, value, frame, index)


def on_rows_in_use(
    argument: str, value: Value, frame: ModelFrame, index: pd.Index[Any] | None = None
) -> Value:
    """`value` without the rows that `frame` left out. Any `index` must match the data's."""
    total = len(frame.data_index)
    if len(value) == total:
        in_use = slice(None) if frame.positions is None else frame.positions
        if index is not None:
            check_aligned(index[in_use], frame.data_index[in_use], argument)
        return take_rows(value, in_use)
    if len(value) == frame.size:
        if index is not None:
            check_aligned(index, frame.index, argument)
        return value
    if len(value) == 1:
        return stretch(value, frame.size)
    if frame.complete is not None and len(value) == len(frame.complete):
        return take_rows(value, np.flatnonzero(frame.complete))
    raise DataError(f"'{argument}' has {len(value)} values, but the data have {total} rows")


def side_frame(fit: Fit, argument: str, formula: str | Formula, data: object) -> ModelFrame:
    """The variables on a formula's right side, on the fitted rows of `data` or the fit's data."""
    table = fit.origin.table if data is None else as_table(data)
    text = formula_text(formula)
    terms = terms_of(text if "~" in text else f"~{text}", None if table is None else table.names)
    environment = Environment(table, Scope(user_frame()[0], [formula]), fit.origin.captured)
    index = table.index if data is not None and table is not None and table.is_labelled else None
    variables = {}
    for position in range(terms.has_response, len(terms.labels)):
        label = terms.labels[position]
        whole = evaluate(terms.variables[position], environment)
        value = on_rows_in_use(label, whole.value, fit.frame.in_memory(), index)
        variables[label] = whole._replace(value=_complete(f"{argument}: {label}", value))
    return assemble(terms, variables, fit.frame.in_memory().index, None, "na.fail")


def named_values(argument: str, frame: ModelFrame) -> dict[str, Value]:
    """The variables of a `side_frame`, by their labels. There must be at least one."""
    if not frame.variables:
        raise ArgumentError(f"'{argument}' names no variable")
    return {label: each.value for label, each in frame.variables.items()}


def side_values(fit: Fit, argument: str, given: object, data: object) -> list[Value]:
    """The variables in `given`, on the fitted rows. It is a formula, a table or arrays."""
    if isinstance(given, str | Formula):
        return list(named_values(argument, side_frame(fit, argument, given, data)).values())
    if not (columns := _columns(given)):
        raise ArgumentError(f"'{argument}' names no variable")
    frame = fit.frame.in_memory()
    return [_complete(argument, row_values(argument, each, frame, None)) for each in columns]


def time_order(fit: Fit, order_by: object, data: object) -> Integers:
    """The fitted rows from the earliest to the latest. Ties keep their order."""
    if order_by is None:
        return np.arange(fit.frame.in_memory().size)
    time, *others = side_values(fit, "order_by", order_by, data)
    if others:
        raise ArgumentError("'order_by' must be one variable")
    ranks = as_factor(time).codes if isinstance(time, Factor | Text) else as_numbers(time)
    return np.argsort(ranks, kind="stable")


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
