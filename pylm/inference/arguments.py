"""Arguments that several verbs take: a level, a test, a choice of names, a value for each row."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from pylm.design.frames import ModelFrame
from pylm.errors import ArgumentError, DataError, did_you_mean, match_choice, user_frame
from pylm.rlang.environment import Environment
from pylm.rlang.evaluator import evaluate
from pylm.rlang.python_data.columns import to_value
from pylm.rlang.python_data.tables import Table, check_aligned
from pylm.rlang.values.kinds import Value, take_rows
from pylm.rlang.values.recycling import stretch
from pylm.syntax.formulas import Formula, formula_text
from pylm.syntax.parser import parse


def checked_level(level: object, name: str = "level") -> float:
    if not (isinstance(level, float | Real) and 0 < float(level) < 1):
        raise ArgumentError(f"'{name}' must be a number between 0 and 1, not {level!r}")
    return float(level)


def checked_number(name: str, value: object) -> float:
    if not (isinstance(value, float | int | Real) and 0 <= float(value) < math.inf):
        raise ArgumentError(f"'{name}' must be a number, zero or more, not {value!r}")
    return float(value)


def checked_positive(name: str, value: object) -> float:
    if not (isinstance(value, float | Real) and float(value) > 0):
        raise ArgumentError(f"'{name}' must be a number above zero, not {value!r}")
    return float(value)


def chosen_test(test: object, choices: Sequence[str]) -> str:
    """One of `choices`, or "none" for None and False. "LRT" is another name for "Chisq"."""
    if test is None or test is False:
        return "none"
    choice = match_choice("test", test, (*choices, "LRT", "none"))
    return "Chisq" if choice == "LRT" else choice


def positions_of(argument: str, chosen: Any, names: Sequence[str]) -> list[int]:
    """Places among `names`, chosen by name or by R's numbers: from 1, and negative to drop."""
    count = len(names)
    if chosen is None:
        return list(range(count))
    picks = np.atleast_1d(chosen).tolist()
    if all(isinstance(pick, str) for pick in picks):
        for pick in picks:
            if pick not in names:
                raise ArgumentError(
                    f"'{argument}': there is no '{pick}'{did_you_mean(pick, names)}"
                )
        return [names.index(pick) for pick in picks]
    if all(isinstance(pick, bool) for pick in picks):
        if len(picks) == count:
            return [position for position in range(count) if picks[position]]
    elif all(pick in range(1, count + 1) for pick in picks):
        return [int(pick) - 1 for pick in picks]
    elif all(pick in range(-count, 0) for pick in picks):
        return [position for position in range(count) if -position - 1 not in picks]
    raise ArgumentError(f"'{argument}' must be names, or numbers from 1 to {count}, not {chosen!r}")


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
        value = evaluate(expr, Environment(table, user_frame()[0], captured)).value
    else:
        value = to_value(given, argument)
    return on_rows_in_use(argument, value, frame, given.index if type(given) is pd.Series else None)


def on_rows_in_use(
    argument: str, value: Value, frame: ModelFrame, index: pd.Index[Any] | None = None
) -> Value:
    """`value` without the rows that `frame` left out. `index` has the labels it came with."""
    total = len(frame.data_index)
    if len(value) == total:
        if index is not None:
            check_aligned(index, frame.data_index, argument)
        return value if frame.positions is None else take_rows(value, frame.positions)
    if len(value) == frame.size:
        if index is not None:
            check_aligned(index, frame.index, argument)
        return value
    if len(value) == 1:
        return stretch(value, frame.size)
    if frame.complete is not None and len(value) == len(frame.complete):
        return take_rows(value, np.flatnonzero(frame.complete))
    raise DataError(f"'{argument}' has {len(value)} values, but the data have {total} rows")
