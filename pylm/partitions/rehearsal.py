"""Learn what terms such as ``poly(x, 2)`` need to know from all the partitions of a Dask frame.

The evaluator works on columns in memory, so each expression is *rehearsed*: it is evaluated on a
few example rows. When it needs a statistic of a whole column, such as the mean in ``x - mean(x)``,
it stops with a *question*, which says how to summarise a partition and how to merge two summaries.
One pass over the partitions answers the questions of all the expressions. Each is then evaluated
again from the start, and is handed its answers in the order in which it asked. An expression that
reaches its end leaves a plan, in which the statistics are constants and which any partition can
replay.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar, cast

from pylm.errors import FormulaError, LimitError, PylmError, held_warnings
from pylm.floats import Floats
from pylm.partitions.examples import Example
from pylm.partitions.order_statistics import order_statistics
from pylm.partitions.table import PartitionedTable, relay
from pylm.rlang.environment import Environment
from pylm.rlang.evaluator import Evaluated, evaluate, replay
from pylm.rlang.operands import without_rows
from pylm.rlang.plans import Lookup, Plan, Refused, flatten, variables_read
from pylm.rlang.python_data.tables import Table
from pylm.rlang.values.coercion import as_numbers, as_vector, conform, join_rows
from pylm.rlang.values.kinds import Value
from pylm.rlang.values.whole import Column
from pylm.syntax.tree import Expr

T = TypeVar("T")

MOST_COLLECTED = 10_000_000


class PartitionedColumn(Column):
    """A column that is read by `run(summarise, merge)`, which makes one pass over the partitions.

    A `sample` of the column's `size` numbers saves a pass in finding order statistics.
    """

    def __init__(
        self, example: Value, run: Callable[..., Any], sample: Floats | None = None, size: int = 0
    ) -> None:
        super().__init__(example)
        self._run, self._sample, self._size = run, sample, size

    def gather(self, summarise: Callable[[Value], T]) -> list[T]:
        return cast(list[T], self._run(lambda part: [summarise(part)], operator.add))

    def order_statistics(self, ranks: Sequence[int]) -> Floats:
        def run(summarise: Callable[[Floats], T], merge: Callable[[T, T], T]) -> T:
            return cast(T, self._run(lambda part: summarise(as_numbers(as_vector(part))), merge))

        return order_statistics(run, ranks, self._sample, self._size)

    def collect(self) -> Value:
        return cast(Value, self._run(lambda part: part, _joined))


def _joined(first: Value, second: Value) -> Value:
    if len(first) + len(second) > MOST_COLLECTED:
        raise LimitError(
            f"this needs a whole column in memory, and the limit for a Dask frame is"
            f" {MOST_COLLECTED:,} rows; work it out with Dask first"
        )
    return join_rows([first, second])


def on_partition(variable: Evaluated, part: Table) -> Value:
    """Replay the plan of `variable`, whose own value has no rows but is of the right kind."""
    like, value = variable.value, replay(variable.plan, part)
    # A result that is all NA in this partition may have come out as another kind.
    return value if type(value) is type(like) else conform(value, like, "a result")


class _Question(NamedTuple):
    """A statistic of the column that `source` computes from the data's columns `names`."""

    source: Callable[[Table], Value]
    names: Sequence[str]
    summarise: Callable[[Value], Any]
    merge: Callable[[Any, Any], Any]


class _RehearsedColumn(PartitionedColumn):
    """A column in a rehearsal. It asks a `_Question` wherever it would make a pass."""

    def __init__(
        self,
        example: Value,
        ask: Callable[..., Any],
        source: Callable[[Table], Value],
        names: Sequence[str],
    ) -> None:
        super().__init__(example, partial(ask, source, names))
        self._ask, self._source, self._names = ask, source, names

    def derive(self, compute: Callable[..., Value], columns: Sequence[Column]) -> Column:
        rehearsed = [column for column in columns if isinstance(column, _RehearsedColumn)]
        if any(len(column.example) != 1 for column in columns if column not in rehearsed):
            return super().derive(compute, columns)
        inputs = [c._source if isinstance(c, _RehearsedColumn) else c.example for c in columns]
        return _RehearsedColumn(
            compute(*(column.example for column in columns)),
            self._ask,
            lambda part: compute(*(each(part) if callable(each) else each for each in inputs)),
            [name for column in rehearsed for name in column._names],
        )


class _Unanswered(Exception):
    """Stops an evaluation. Its argument is the `_Question`."""


class _Rehearsal(Environment):
    """An environment whose data are the example rows, with the `answers` of earlier passes."""

    def __init__(self, outer: Environment, example: Example, answers: Sequence[Any]) -> None:
        super().__init__(example, outer._caller, outer._earlier)
        self.captured, self.columns_used = outer.captured, outer.columns_used
        self._answers: Iterator[Any] = iter(answers)
        self._outer = outer

    def whole(self, value: Value, plan: Plan) -> Column:
        if not any(map(self.is_column, variables_read(plan))):
            return Column(value)
        _check_replays(plan, self._outer)
        source = partial(on_partition, Evaluated(without_rows(value), plan))
        return _RehearsedColumn(value, self._ask, source, variables_read(plan))

    def _ask(self, *question: Any) -> Any:
        for answer in self._answers:
            if isinstance(answer, PylmError):
                raise answer
            return answer
        raise _Unanswered(_Question(*question))

    def _advice(self, name: str) -> str:
        # Only the outer environment knows the names of the columns that were not read.
        return self._outer._advice(name)


def evaluate_together(
    expressions: Mapping[str, Expr],
    environment: Environment,
    table: PartitionedTable,
    example: Example,
    warned: set[str],
) -> dict[str, Evaluated]:
    """Each expression's value on the example rows, with a plan that any partition can replay."""
    done: dict[str, Evaluated] = {}
    answers: dict[str, list[Any]] = {label: [] for label in expressions}
    while True:
        questions: dict[str, _Question] = {}
        for label, expr in expressions.items():
            if label in done:
                continue
            try:
                with held_warnings() as messages:
                    done[label] = evaluate(expr, _Rehearsal(environment, example, answers[label]))
            except _Unanswered as stop:
                questions[label] = stop.args[0]
            else:
                _check_replays(done[label].plan, environment)
                relay(messages, warned)
        if not questions:
            return {label: done[label] for label in expressions}
        asked = list(questions.values())
        read = table.only(name for each in asked for name in each.names)
        found = read.reduce(partial(_answer_each, asked), partial(_merge_each, asked), warned)
        for label, answer in zip(questions, found or (), strict=True):
            answers[label].append(answer)


def _check_replays(plan: Plan, environment: Environment) -> None:
    for step in flatten(plan):
        if isinstance(step, Refused):
            raise FormulaError(
                f"{step.text} depends on the rows as a whole, so it cannot be applied to the"
                " partitions of a Dask frame; make it a column of the data"
            )
        if isinstance(step, Lookup) and not environment.is_column(step.name):
            raise FormulaError(
                f"'{step.name}' has many values, which cannot be matched to the rows of a Dask"
                " frame; make it a column of the data"
            )


def _or_error(work: Callable[..., Any], *arguments: Any) -> Any:
    """Return any error as the answer, so that the expression that asked can raise it."""
    try:
        return next((a for a in arguments if isinstance(a, PylmError)), None) or work(*arguments)
    except PylmError as error:
        return error


def _answer_each(questions: Sequence[_Question], part: Table) -> list[Any]:
    return [_or_error(each.summarise, _or_error(each.source, part)) for each in questions]


def _merge_each(questions: Sequence[_Question], first: list[Any], second: list[Any]) -> list[Any]:
    return [_or_error(q.merge, a, b) for q, a, b in zip(questions, first, second, strict=True)]
