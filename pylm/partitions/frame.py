"""The model frame of a Dask frame.

It holds no rows. It has a `Recipe`, which makes a model frame in memory of any one partition, and a
`Census` of them all.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter, itemgetter
from typing import Any, TypeVar, cast

import numpy as np
import pandas as pd

from pylm.design.frames import (
    ROW_ARGUMENTS,
    Frame,
    ModelFrame,
    assemble,
    build_frame,
    on_new_data,
)
from pylm.errors import ArgumentError, DataError, PylmError, held_warnings, needs_memory
from pylm.floats import QUARTILES, Floats
from pylm.linalg.blocks import Block, MappableRows
from pylm.partitions.alignment import assignable
from pylm.partitions.census import Census
from pylm.partitions.examples import example_of
from pylm.partitions.order_statistics import Sample, quantiles_in_one_pass
from pylm.partitions.recipes import Recipe
from pylm.partitions.rehearsal import PartitionedColumn, evaluate_together
from pylm.partitions.table import PartitionedTable, merge_present
from pylm.printing.labels import named_vector
from pylm.results.row_numbers import is_default_index, rows_index
from pylm.rlang.environment import Environment
from pylm.rlang.evaluator import Evaluated
from pylm.rlang.operands import without_rows
from pylm.rlang.plans import Known, Plan, variables_read
from pylm.rlang.python_data.tables import Table
from pylm.rlang.values.coercion import recode
from pylm.rlang.values.kinds import Factor, Logical, Text, Value
from pylm.rlang.values.whole import Column
from pylm.syntax.namespaces import names_in
from pylm.syntax.parser import parse
from pylm.syntax.terms import Terms

T = TypeVar("T")

_SUBSET = "(subset)"


class _WrongGuess(Exception):
    """The whole frame has a level, or a fault, that the example rows did not show."""


class PartitionedFrame(Frame):
    """A model frame whose `variables` have no rows. `example` is the frame of a few rows."""

    def __init__(
        self,
        table: PartitionedTable,
        recipe: Recipe,
        example: ModelFrame,
        warned: set[str],
        likely_size: int = 0,
    ) -> None:
        self.terms, self.variables = recipe.terms, recipe.variables
        self.na_action = recipe.na_action
        self._table, self._recipe, self._example, self._warned = table, recipe, example, warned
        self._census: Census | None = None
        self._guess: Census | None = None
        self._likely_size = likely_size

    def in_memory(self) -> ModelFrame:
        raise needs_memory()

    @property
    def census(self) -> Census:
        if known := self._census or self._guess:
            return known
        self._census = self.reduce(partial(Census.of, partitions=self._table.count), Census.merge)
        return self._census

    size = property(attrgetter("census.size"))
    omitted = property(attrgetter("census.omitted"))
    observations = property(attrgetter("census.observations"))
    weight_range = property(attrgetter("census.weight_range"))
    infinite = property(attrgetter("census.infinite"))

    def levels(self, label: str) -> Factor:
        (like, plan), seen = self.variables[label], self.census.levels[label]
        value: Value = Text(np.arange(len(seen)), seen)
        if isinstance(like, Factor):
            levels = tuple(dict.fromkeys((*like.levels, *seen)))
            value = replace(like, codes=recode(np.arange(len(seen)), seen, levels), levels=levels)
        variables = {label: Evaluated(value, plan)}
        one_of_each = assemble(self.terms, variables, pd.RangeIndex(len(seen)), None, "na.omit")
        return one_of_each.levels(label)

    def run(self, job: Callable[[], T]) -> T:
        """Do `job` without spending a pass on the census, if the example rows allow that.

        The job starts on the guess that the example rows show every level and that no row has a
        fault. Its first pass takes the census too. If the guess proves wrong, the job starts again,
        having lost only the pass that the census needed anyway.
        """
        # A guess could warn wrongly that a factor has lost levels, and with them its contrasts.
        if not any(getattr(value, "contrasts", None) for value, _ in self.variables.values()):
            self._guess = Census.of(self._example)
            if self._guess.size:
                self._guess = self._guess._replace(size=self._likely_size)
            try:
                return job()
            except _WrongGuess:
                pass
            except PylmError:
                if self._census:
                    raise
            finally:
                self._guess = None
        return job()

    def reduce(self, summarise: Callable[[ModelFrame], Any], merge: Callable[[T, T], T]) -> T:
        guess, recipe, count = self._guess, self._recipe, self._table.count
        if self._census or guess is None:
            return self._pass(lambda part: summarise(recipe.on(part)), merge)
        guess = guess._replace(sample=guess.sample.thinned(1))

        def with_census(part: Table) -> tuple[Census, Any]:
            census = Census.of(frame := recipe.on(part), count)
            return census, summarise(frame) if guess.covers(census) else None

        self._census, found = self._pass(
            with_census, lambda a, b: (a[0].merge(b[0]), merge_present(merge, a[1], b[1]))
        )
        if not guess.covers(self._census) or not guess.size:
            raise _WrongGuess
        return cast(T, found)

    def _pass(self, summarise: Callable[[Table], Any], merge: Callable[[T, T], T]) -> T:
        if (found := self._table.reduce(summarise, merge, self._warned)) is None:
            raise DataError("the Dask frame has no rows to use")
        return found

    def sample(self) -> ModelFrame:
        """Evenly spaced rows from among those in use."""
        columns = self.census.sample.columns
        values = dict(zip(self.labels_in_use, columns, strict=True))
        return self._recipe.of_values(values, pd.RangeIndex(len(columns[0])))

    def rows(self, encode: Callable[[ModelFrame], Block]) -> MappableRows:
        return PartitionedRows(self, encode)

    def column(self, compute: Callable[[ModelFrame], Floats]) -> Column:
        def run(summarise: Callable[[Value], T], merge: Callable[[T, T], T]) -> T:
            return self.reduce(lambda part: summarise(compute(part)) if part.size else None, merge)

        sample = compute(self.sample())
        return PartitionedColumn(sample, run, sample, self.size)

    def lazily(self, compute: Callable[[ModelFrame], Any]) -> Any:
        def lazy(like: Any, member: Callable[[Any], Any]) -> Any:
            def of_partition(part: Table) -> Any:
                values = member(compute(frame := recipe.on(part)))
                rows = frame.positions if len(values) == frame.size else frame.selected
                return assignable(values, part.index, rows)

            return table.lazily(of_partition, like.iloc[:0], warned)

        table, recipe, warned = self._table, self._recipe, self._warned
        with held_warnings():
            found = compute(self._example)
        if isinstance(found, dict):
            return {name: lazy(like, itemgetter(name)) for name, like in found.items()}
        return lazy(found, lambda whole: whole)

    def collect(self, compute: Callable[[ModelFrame], Floats]) -> pd.Series[float]:
        def labelled(part: ModelFrame) -> list[tuple[Any, ...]]:
            index = part.data_index
            is_counted = index.dtype == np.int64 and is_default_index(index - index[0])
            span = range(index[0], index[0] + len(index)) if is_counted else None
            labels = index if part.positions is None else index[part.positions]
            return [(compute(part) if part.size else np.empty(0), labels, span)]

        values, labels, spans = zip(*self.reduce(labelled, list.__add__), strict=True)
        index = labels[0].append(list(labels[1:]))
        # Rows that are numbered through all the partitions print with R's numbers, from 1.
        if all(spans) and [s.start for s in spans] == [0, *(s.stop for s in spans[:-1])]:
            index = rows_index(pd.RangeIndex(spans[-1].stop), index.to_numpy())
        return named_vector(np.concatenate(values), index)

    def map(self, change: Callable[[ModelFrame], ModelFrame]) -> PartitionedFrame:
        recipe = replace(self._recipe, changes=(*self._recipe.changes, change))
        changed = PartitionedFrame(self._table, recipe, change(self._example), self._warned)
        changed._census = self._census
        return changed


def restore_frame(
    terms: Terms, variables: Mapping[str, Evaluated], na_action: str, *counts: Any
) -> PartitionedFrame:
    """The frame of a pickled fit, which has its counts but cannot read the rows."""
    recipe = Recipe(terms, variables, None, na_action)
    empty = recipe.of_values({k: value for k, (value, _) in variables.items()}, pd.RangeIndex(0))
    frame = PartitionedFrame(PartitionedTable(pd.DataFrame()), recipe, empty, set())
    sample = Sample([variables[label].value for label in empty.labels_in_use])
    levels = {k: getattr(v, "levels", getattr(v, "labels", ())) for k, (v, _) in variables.items()}
    frame._census = Census._make((*counts, (), levels, sample))
    return frame


@dataclass(frozen=True, eq=False)
class PartitionedRows:
    """The `Rows` of a frame, each partition of which `encode` turns into a block."""

    frame: PartitionedFrame
    encode: Callable[[ModelFrame], Block]

    @property
    def size(self) -> int:
        return int(self.frame.size)

    def sample(self) -> Block:
        return self.encode(self.frame.sample())

    def reduce(self, summarise: Callable[[Block], T], merge: Callable[[T, T], T]) -> T:
        encode = self.encode
        return self.frame.reduce(lambda part: summarise(encode(part)) if part.size else None, merge)

    def reduce_with_residuals(
        self, summarise: Callable[[Block], tuple[T, Floats]], merge: Callable[[T, T], T]
    ) -> tuple[T, Floats | None]:
        """Keep the quartiles of one response's weighted residuals, to save `summary` a pass."""
        sample = self.sample()
        if len(sample.responses) > 1:
            return self.reduce(lambda block: summarise(block)[0], merge), None
        totals: list[T] = []

        def run(count: Callable[[Floats], Any], merge_counts: Callable[[Any, Any], Any]) -> Any:
            total, counts = self.reduce(
                partial(_with_weighted_residuals, summarise, count),
                lambda a, b: (merge(a[0], b[0]), merge_counts(a[1], b[1])),
            )
            totals.append(total)
            return counts

        _, residuals = _with_weighted_residuals(summarise, np.asarray, sample)
        quartiles = quantiles_in_one_pass(run, QUARTILES, residuals, self.size)
        return totals[0], quartiles

    def map(self, change: Callable[[Block], Block]) -> MappableRows:
        encode = self.encode
        return PartitionedRows(self.frame, lambda part: change(encode(part)))


def _with_weighted_residuals(
    summarise: Callable[[Block], tuple[T, Floats]], use: Callable[[Floats], Any], block: Block
) -> tuple[T, Any]:
    total, (residuals,) = summarise(block)
    return total, use(residuals if block.weights is None else residuals * np.sqrt(block.weights))


@build_frame.register(PartitionedTable)
def _build_frame(
    data: PartitionedTable,
    terms: Terms,
    environment: Environment,
    na_action: str,
    arguments: Mapping[str, object],
    learned: Mapping[str, Plan] | None = None,
) -> PartitionedFrame:
    if learned:
        raise needs_memory()
    expressions = dict(zip(terms.labels, terms.variables, strict=True))
    for label, name in (*ROW_ARGUMENTS.items(), (_SUBSET, "subset")):
        if isinstance(argument := arguments.get(name), str):
            expressions[label] = parse(argument)
        elif argument is not None:
            raise ArgumentError(
                f"'{name}' is an array, which cannot be matched to the rows of a Dask"
                " frame; make it a column of the data, and give that column's name in quotes"
            )
    names = {name for expr in expressions.values() for name in names_in(expr)}
    # get(name) may read any column.
    table = data if "get" in names else data.only(names)
    example, warned = example_of(table), set[str]()
    variables = _without_rows(evaluate_together(expressions, environment, table, example, warned))
    condition = variables.pop(_SUBSET, None)
    if condition and not isinstance(condition.value, Logical):
        raise ArgumentError(
            "'subset' picks rows by number or by name, which the partitions of a Dask frame do not"
            ' know; give a condition, such as subset="year > 2000"'
        )
    for label, variable in variables.items():
        if isinstance(variable.plan, Known):
            raise DataError(f"variable lengths differ: '{label}' has length 1")
    recipe = Recipe(terms, variables, condition, na_action)
    with held_warnings():
        return PartitionedFrame(table, recipe, recipe.on(example), warned, example.total)


@on_new_data.register(PartitionedTable)
def _on_new_data(table: PartitionedTable, frame: Frame, labels: Iterable[str]) -> PartitionedFrame:
    """Nothing is read yet."""
    with held_warnings():
        example = frame.on_new_rows(table.header, labels)
    variables = _without_rows(example.variables)
    read = table.only(name for each in variables.values() for name in variables_read(each.plan))
    recipe = Recipe(frame.terms, variables, None, "na.exclude")
    return PartitionedFrame(read, recipe, example, set())


def _without_rows(variables: Mapping[str, Evaluated]) -> dict[str, Evaluated]:
    return {k: Evaluated(without_rows(value), plan) for k, (value, plan) in variables.items()}
