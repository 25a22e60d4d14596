"""The model frame: a formula's variables, and which of their rows are in use."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import singledispatch
from typing import Any, Protocol, TypeVar, overload

import numpy as np
import pandas as pd

from pylm.design.missing import missing_values_error
from pylm.design.subsets import Selection, select_rows
from pylm.errors import ArgumentError, DataError, warn
from pylm.floats import Floats
from pylm.linalg.blocks import Block, MappableRows, Picked
from pylm.linalg.products import surely_finite
from pylm.printing.labels import matrix_frame, named_vector
from pylm.results.pairing import unlabelled
from pylm.results.row_numbers import rows_index
from pylm.rlang.environment import Environment
from pylm.rlang.evaluator import Evaluated, evaluate, evaluate_as_learned, replay
from pylm.rlang.operands import looked_up
from pylm.rlang.plans import Lookup, Plan, Refused
from pylm.rlang.python_data.tables import Data, Table
from pylm.rlang.values.coercion import as_factor, as_numbers, drop_unused_levels
from pylm.rlang.values.kinds import (
    Codes,
    Factor,
    Mask,
    Matrix,
    Text,
    Times,
    Value,
    is_missing,
    kind_of,
    take_rows,
)
from pylm.rlang.values.whole import Column
from pylm.syntax.deparse import variable_label
from pylm.syntax.parser import parse
from pylm.syntax.terms import Terms, variable_names
from pylm.syntax.tree import Expr

T = TypeVar("T")

WEIGHTS, OFFSET, ETASTART, MUSTART = "(weights)", "(offset)", "(etastart)", "(mustart)"
#: The arguments that become variables of a frame, by their labels there.
ROW_ARGUMENTS = {label: label.strip("()") for label in (WEIGHTS, OFFSET, ETASTART, MUSTART)}


class Frame(Protocol):
    """A model frame whose rows are either in memory or in the partitions of a Dask frame.

    Its methods hand a function the `ModelFrame` of each part of the rows; in memory, there is one
    part. Each of `variables` shows its kind and has the plan that computes it on new rows, but may
    hold no values. Code that needs all the rows at once calls `in_memory`.
    """

    terms: Terms
    variables: Mapping[str, Evaluated]
    na_action: str

    @property
    def size(self) -> int:
        """The number of rows in use."""

    @property
    def omitted(self) -> int:
        """The number of rows that were dropped for an NA."""

    @property
    def observations(self) -> int:
        """The number of rows in use that have a weight above zero."""

    @property
    def weight_range(self) -> tuple[float, float]:
        """The least and the greatest weight of a row in use."""

    @property
    def infinite(self) -> Sequence[str]:
        """The variables that have Inf in a row in use, or under ``na.pass`` an NA."""

    def in_memory(self) -> ModelFrame:
        """The frame with all its rows. For a Dask frame this is an error."""

    def levels(self, label: str) -> Factor:
        """A factor that has a variable's contrasts and the levels that occur, but not its rows."""

    def run(self, job: Callable[[], T]) -> T:
        """Do a job that checks this frame, learns its design and then passes over its rows."""

    def reduce(self, summarise: Callable[[ModelFrame], T], merge: Callable[[T, T], T]) -> T:
        """Summarise each part, which may have no rows in use, and merge in a fixed order."""

    def rows(self, encode: Callable[[ModelFrame], Block]) -> MappableRows:
        """The rows in use, in the form that the solvers read."""

    def column(self, compute: Callable[[ModelFrame], Floats]) -> Column:
        """A number for each row in use, as a `Column`, which can find its quantiles."""

    def collect(self, compute: Callable[[ModelFrame], Floats]) -> pd.Series[float]:
        """A number for each row in use, in memory, when they are known to be few."""

    def lazily(self, compute: Callable[[ModelFrame], T]) -> T:
        """What `compute` gives: a Series, a DataFrame or a dict of them. Dask's are lazy."""

    def map(self, change: Callable[[ModelFrame], ModelFrame]) -> Frame:
        """The frame with `change` applied to each part. It must leave the same rows in use."""

    @property
    def response_label(self) -> str:
        return self.terms.labels[0]

    @property
    def labels_in_use(self) -> list[str]:
        """The variables, less those that the formula only removes, as in ``. - z``."""
        needed = {*ROW_ARGUMENTS, *self.terms.labels_in_use}
        return [label for label in self.variables if label in needed]

    @property
    def is_weighted(self) -> bool:
        return WEIGHTS in self.variables

    def each_row(self, compute: Callable[[ModelFrame], Floats]) -> pd.Series[float]:
        """A number for each row in use, as a Series with the data's index. Dask's is lazy."""
        return self.lazily(lambda part: part.by_row(compute(part) if part.size else np.empty(0)))

    def on_new_rows(self, table: Table, labels: Iterable[str]) -> ModelFrame:
        """The frame of the same variables, as they were learned, on the rows of `table`."""
        plans = {label: self.variables[label].plan for label in labels}
        variables = {label: Evaluated(replay(plan, table), plan) for label, plan in plans.items()}
        return assemble(self.terms, variables, unlabelled(table.index), None, "na.exclude")


@dataclass(frozen=True, eq=False)
class ModelFrame(Frame):
    """A frame in memory. `variables` have a value for each row of `data_index`, in use or not.

    `selected` are the positions that the subset picked, and `complete` marks those among them
    that have no NA. `positions` are those of the rows in use. Each is None if it is all the rows.
    """

    terms: Terms
    variables: Mapping[str, Evaluated]
    data_index: pd.Index[Any]
    selected: Codes | None
    complete: Mask | None
    positions: Codes | None
    na_action: str
    infinite: Sequence[str] = ()
    _factors: dict[str, Factor] = field(default_factory=dict, init=False, repr=False)

    @property
    def size(self) -> int:
        return len(self.data_index if self.positions is None else self.positions)

    @property
    def omitted(self) -> int:
        return 0 if self.complete is None else len(self.complete) - self.size

    @property
    def index(self) -> pd.Index[Any]:
        """The labels of the rows in use."""
        return rows_index(self.data_index, self.positions)

    @property
    def weight_range(self) -> tuple[float, float]:
        if (weights := self.weights) is None:
            return 1.0, 1.0
        return float(weights.min(initial=np.inf)), float(weights.max(initial=-np.inf))

    @property
    def weights(self) -> Floats | None:
        return self.numbers(WEIGHTS) if WEIGHTS in self.variables else None

    @property
    def observations(self) -> int:
        weights = self.weights
        return self.size if weights is None else int(np.count_nonzero(weights))

    def value(self, label: str) -> Value:
        """A variable on the rows in use."""
        value = self.variables[label].value
        return value if self.positions is None else take_rows(value, self.positions)

    def numbers(self, label: str) -> Floats:
        value = self.value(label)
        try:
            return as_numbers(value)
        except DataError:
            raise DataError(f"'{label}' must be numeric, not a {kind_of(value)}") from None

    def columns(self, label: str) -> list[Floats] | list[Picked]:
        """A numeric variable's columns on the rows in use, without copying them."""
        value = self.variables[label].value
        columns = list(value.values.T) if isinstance(value, Matrix) else [as_numbers(value)]
        if self.positions is None:
            return columns
        return [Picked(column, self.positions) for column in columns]

    def occurring(self, label: str, *, is_learning: bool = True) -> Factor:
        """A factor or text variable with only the labels that occur, in their given order.

        Rows that are only being encoded may lack a level at no cost to the contrasts.
        """
        if label not in self._factors:
            value = self.value(label)
            value = Factor(value.codes, value.labels) if isinstance(value, Text) else value
            factor = drop_unused_levels(whole := as_factor(value))
            if is_learning and whole.contrasts is not None and factor is not whole:
                warn(f"contrasts dropped from factor {label} due to missing levels")
            self._factors[label] = factor
        return self._factors[label]

    levels = occurring

    def in_memory(self) -> ModelFrame:
        return self

    def run(self, job: Callable[[], T]) -> T:
        return job()

    def reduce(self, summarise: Callable[[ModelFrame], T], merge: Callable[[T, T], T]) -> T:
        return summarise(self)

    def rows(self, encode: Callable[[ModelFrame], Block]) -> MappableRows:
        return encode(self)

    def column(self, compute: Callable[[ModelFrame], Floats]) -> Column:
        return Column(compute(self))

    def collect(self, compute: Callable[[ModelFrame], Floats]) -> pd.Series[float]:
        return named_vector(compute(self), self.index)

    def lazily(self, compute: Callable[[ModelFrame], T]) -> T:
        return compute(self)

    def map(self, change: Callable[[ModelFrame], ModelFrame]) -> ModelFrame:
        return change(self)

    @overload
    def by_row(self, values: Floats, *, fill: float = ...) -> pd.Series[float]: ...
    @overload
    def by_row(self, values: Floats, columns: Sequence[str], fill: float = ...) -> pd.DataFrame: ...
    def by_row(
        self, values: Floats, columns: Sequence[str] | None = None, fill: float = np.nan
    ) -> pd.Series[float] | pd.DataFrame:
        """A Series, or a DataFrame with `columns`, that has the data's index.

        Under ``na.exclude``, the incomplete rows come back, holding `fill`.
        """
        if self.complete is None or self.na_action != "na.exclude":
            index = self.index
        else:
            index = rows_index(self.data_index, self.selected)
            padded = np.full((len(index), *values.shape[1:]), fill)
            padded[self.complete] = values
            values = padded
        if columns is None:
            return named_vector(values, index)
        return matrix_frame(values, index, columns)


# These two have another version for the `Data` of a Dask frame, which `partitions` registers.
@singledispatch
def on_new_data(data: Data, frame: Frame, labels: Iterable[str]) -> Frame:
    """As `Frame.on_new_rows`, for either kind of data."""
    table, labels = data.in_memory(), list(labels)
    new = frame.on_new_rows(table, labels)
    for label in labels:
        # The fit's contrasts are used, whichever the new rows carry.
        plan = frame.variables[label].plan
        if isinstance(plan, Lookup) and getattr(table.column(plan.name), "contrasts", None):
            warn(f"contrasts dropped from factor {label}")
    return new


@singledispatch
def build_frame(
    data: Data | None,
    terms: Terms,
    environment: Environment,
    na_action: str,
    arguments: Mapping[str, object],
    learned: Mapping[str, Plan] | None = None,
) -> Frame:
    """As R does: evaluate on all rows, then take the subset, then drop incomplete rows.

    `environment` looks names up in the `header` of `data`. `arguments` may have "subset", "weights"
    and "offset". `learned` has the plans of the variables that keep what an earlier fit learned.
    """
    environment.response = terms.variables[0] if terms.has_response else None
    variables = {
        label: _variable(variable, environment, (learned or {}).get(label))
        for label, variable in zip(terms.labels, terms.variables, strict=True)
    }
    environment.response = None  # A subset may well mean the response.
    for label, name in ROW_ARGUMENTS.items():
        if (argument := arguments.get(name)) is not None:
            variables[label] = evaluate_argument(name, argument, environment)
    first = next(iter(variables.values()), None)
    index = environment.index_for(len(first.value if first else environment.table or ()))
    selection = None
    if (subset := arguments.get("subset")) is not None:
        picked = evaluate_argument("subset", subset, environment).value
        selection = select_rows(picked, index, quoted=isinstance(subset, str))
    return assemble(terms, variables, index, selection, na_action)


def _variable(expr: Expr, environment: Environment, plan: Plan | None) -> Evaluated:
    table = environment.table
    if table is not None and table.is_model_frame:
        # A model frame holds log(x), but may lack the x from which to compute it again.
        names = variable_names(expr)
        has_inputs = any(map(environment.is_column, names)) and all(map(environment.has, names))
        if not has_inputs and (stored := stored_variable(expr, table)):
            environment.columns_used.update(_stored_columns(variable_label(expr), table))
            return stored
    return evaluate(expr, environment) if plan is None else evaluate_as_learned(plan, environment)


def stored_variable(expr: Expr, table: Table) -> Evaluated | None:
    """The variable `expr` as the model frame `table` holds it, if it does."""
    name = variable_label(expr)
    if not (columns := _stored_columns(name, table)):
        return None
    if columns == [name]:
        return Evaluated(value := table.column(name), looked_up(name, value).plan)
    cells = np.column_stack([as_numbers(table.column(column)) for column in columns])
    suffixes = tuple(column.removeprefix(f"{name}.") for column in columns)
    return Evaluated(Matrix(cells, suffixes), Refused(f"{name}, as a model frame holds it,"))


def _stored_columns(name: str, table: Table) -> list[str]:
    """The columns that hold a variable. A matrix has several, such as ``poly(x, 2).1``."""
    if name in table:
        return [name]
    is_call = name.endswith(")")
    return [
        column
        for column in table.names
        if column.startswith(f"{name}.") and (is_call or f"{name}.1" in table)
    ]


def evaluate_argument(name: str, argument: object, environment: Environment) -> Evaluated:
    """An argument that is a quoted R expression, or an array with a value for each row."""
    if isinstance(argument, str):
        return evaluate(parse(argument), environment)
    value = environment.adopt(argument, name)
    if isinstance(value, Table):
        raise ArgumentError(f"'{name}' must be one column, or a quoted expression")
    return Evaluated(value, Refused(f"'{name}', given as an array and not as a quoted expression,"))


def assemble(
    terms: Terms,
    variables: Mapping[str, Evaluated],
    index: pd.Index[Any],
    selection: Selection | None,
    na_action: str,
) -> ModelFrame:
    """Check the lengths, and find the rows to use."""
    selected, missing = selection or (None, None)
    if missing is not None and na_action in ("na.fail", "na.pass"):
        raise missing_values_error("subset", na_action)
    size, not_finite, passed = len(index), {}, []
    for label, (value, _) in variables.items():
        if len(value) != size:
            raise DataError(
                f"variable lengths differ: '{label}' has length {len(value)}, not {size}"
            )
        numbers = value.values if isinstance(value, Matrix | Times) else value
        if isinstance(numbers, np.ndarray):
            if surely_finite(numbers):
                continue
            not_finite[label] = numbers
        gaps = _among(is_missing(value), selected)
        if gaps.any():
            if na_action == "na.fail":
                raise missing_values_error(label)
            if na_action == "na.pass":
                passed.append(label)
            else:
                missing = gaps if missing is None else missing | gaps
    complete = None if missing is None else ~missing
    frame = frame_of(terms, variables, index, selected, complete, na_action)
    infinite = passed + [
        label
        for label, numbers in not_finite.items()
        if (found := np.isinf(numbers)).any() and _among(found, frame.positions).any()
    ]
    return replace(frame, infinite=infinite) if infinite else frame


def frame_of(
    terms: Terms,
    variables: Mapping[str, Evaluated],
    index: pd.Index[Any],
    selected: Codes | None,
    complete: Mask | None,
    na_action: str,
) -> ModelFrame:
    positions = selected
    if complete is not None:
        positions = np.flatnonzero(complete) if selected is None else selected[complete]
    return ModelFrame(terms, variables, index, selected, complete, positions, na_action)


def _among(by_row: Mask, positions: Codes | None) -> Mask:
    return by_row if positions is None else by_row[positions]
