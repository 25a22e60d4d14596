"""People share pickled fits, so one holds nothing that the model was told to leave out.

That is the rows outside `subset`, the variables that ``-`` removes, and the names of levels that no
fitted row has. Such a level keeps its place under another name, since codes depend on places.
"""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pylm.design.frames import Frame, ModelFrame
from pylm.errors import PylmError, held_warnings
from pylm.fits.origin import Origin
from pylm.printing.labels import label_texts
from pylm.printing.report import Report
from pylm.results.row_numbers import is_default_index
from pylm.rlang import plans
from pylm.rlang.callers import with_witnesses
from pylm.rlang.environment import Environment
from pylm.rlang.evaluator import Evaluated, evaluate_as_learned
from pylm.rlang.python_data.columns import to_python
from pylm.rlang.python_data.tables import CapturedTable, ColumnTable, Table
from pylm.rlang.values.coercion import as_factor, drop_unused_levels
from pylm.rlang.values.kinds import Codes, Factor, Matrix, Text, Value, pick_rows, take_rows
from pylm.syntax.namespaces import names_in
from pylm.syntax.parser import parse
from pylm.syntax.spelling import QUOTED

# The settings of a plan's operations that can hold the labels of levels.
_LABELLED = frozenset({"like", "levels", "codes", "names", "margins", "witnesses", "expected"})


def only_what_was_used(origin: Origin, frame: Frame) -> tuple[Origin, dict[str, Evaluated], Any]:
    """The origin, the variables and the row labels to store."""
    rows = _Rows(origin, frame)
    variables = {label: rows.cleaned(label) for label in frame.labels_in_use}
    expressions = dict(zip(frame.terms.labels, frame.terms.variables, strict=True))
    in_formula = {name for k, e in expressions.items() if k in variables for name in names_in(e)}
    quoted = (origin.arguments.get(name) for name in QUOTED - {"formula"})
    needed = in_formula.union(*(names_in(parse(text)) for text in quoted if isinstance(text, str)))
    removed = {name for expr in expressions.values() for name in names_in(expr)} - needed
    columns, arguments = origin.columns - removed, dict(origin.arguments)
    captured = {name: value for name, value in origin.captured.items() if name not in removed}
    if origin.data is not None:
        arguments["data"] = origin.data.only(columns)
    origin = replace(origin, arguments=arguments, captured=captured, columns=columns)
    if not isinstance(frame, ModelFrame):
        return origin, variables, None
    if rows.is_subset or rows.has_incomplete_level:
        return rows.only_fitted(origin, variables)
    return origin, variables, frame.data_index


class _Rows:
    """What the fitted rows of a frame show, against what all its rows do."""

    def __init__(self, origin: Origin, frame: Frame) -> None:
        self.frame, self.is_clean = frame, bool(origin.withheld)
        header = None if origin.data is None else origin.data.header
        self.environment = Environment(header, None, origin.captured)
        self.is_subset = origin.arguments.get("subset") is not None
        if isinstance(frame, ModelFrame):
            selected, size = frame.selected, len(frame.data_index)
            self.is_subset = selected is not None and not np.bincount(selected, None, size).all()
        self.has_incomplete_level = False

    def cleaned(self, label: str) -> Evaluated:
        """A variable, with other names for the levels that no fitted row has."""
        value, plan = self.frame.variables[label]
        if self.is_clean:
            return Evaluated(value, plan)
        if self.is_subset and not isinstance(plan, plans.Lookup):
            plan = self._with_fitted_witnesses(plan)
        steps, every, seen = plans.flatten(plan), set[str](), set[str]()
        if isinstance(value, Factor | Text):
            every.update(as_factor(value).levels if isinstance(value, Factor) else value.labels)
            with held_warnings():
                seen.update(self.frame.levels(label).levels)
        makes_factor = any("like" in getattr(step, "settings", ()) for step in steps)
        for step in steps:
            if isinstance(step, plans.Known) and isinstance(step.value, Text):
                seen.update(step.value.labels)
            elif isinstance(step, plans.Lookup) and isinstance(self.frame, ModelFrame):
                every.update(getattr(step.like, "levels", ()))
                if isinstance(step.like, Factor | Text) or (makes_factor and self.is_subset):
                    self._note_levels(self._read(step), every, seen)
        hidden = {name: f"(unused {k})" for k, name in enumerate(sorted(every - seen), 1)}
        if not hidden:
            return Evaluated(value, plan)
        return Evaluated(_renamed(value, hidden), plans.rebuild(_renamed(steps, hidden)))

    def _read(self, plan: plans.Plan) -> Value:
        with held_warnings():
            return evaluate_as_learned(plan, self.environment).value

    def _note_levels(self, column: Value, every: set[str], seen: set[str]) -> None:
        if isinstance(column, Matrix):
            return
        whole, positions = as_factor(column), self.frame.in_memory().positions
        fitted = whole if positions is None else take_rows(whole, positions)
        occurring, used = drop_unused_levels(whole).levels, drop_unused_levels(fitted).levels
        self.has_incomplete_level |= len(used) < len(occurring)
        every.update(whole.levels)
        seen.update(used)

    def _with_fitted_witnesses(self, plan: plans.Plan) -> plans.Plan:
        """The rows by which a user's function is checked must be among those that were fitted."""

        def combine(step: plans.Operation, inputs: list[plans.Plan]) -> plans.Plan:
            whole = plans.Apply(step.function, tuple(inputs), step.settings, step.text)
            if "witnesses" not in step.settings:
                return whole
            if not isinstance(self.frame, ModelFrame):
                found = [*step.settings["witnesses"], step.settings["expected"]]
                return with_witnesses(whole, [take_rows(each, slice(0)) for each in found])
            try:
                found = [self._read(part) for part in (*inputs, whole)]
            except PylmError:
                return plans.Refused(step.text)
            return with_witnesses(whole, [take_rows(each, self._fitted) for each in found])

        return plans.fold(plans.flatten(plan), lambda leaf: leaf, combine)

    @property
    def _fitted(self) -> Codes:
        positions = self.frame.in_memory().positions
        assert positions is not None
        return positions

    def only_fitted(
        self, origin: Origin, variables: Mapping[str, Evaluated]
    ) -> tuple[Origin, dict[str, Evaluated], Any]:
        """The other rows keep their places, and hold NA. A refit must be given them again."""
        frame = self.frame.in_memory()
        index, selected = frame.data_index, frame.selected
        size = len(index)
        places = np.full(size, -1)
        places[self._fitted] = self._fitted
        if selected is not None and not is_default_index(index):
            index = index.take(np.where(np.isin(range(size), selected), range(size), selected[0]))
        arguments, withheld = dict(origin.arguments), set(origin.withheld)
        for name in QUOTED & arguments.keys():
            if not isinstance(arguments[name], str | None):
                arguments[name] = None
                withheld.add(name)
        if origin.table is not None:
            arguments["data"] = _blanked(origin.table, origin.columns, places)
            withheld.add("data")
        in_formula = names_in(self.frame.terms.formula)
        captured = {
            name: value
            for name, value in origin.captured.items()
            if callable(value) or (name in in_formula and not _has_rows(value, size))
        }
        origin = replace(
            origin, arguments=arguments, captured=captured, withheld=frozenset(withheld)
        )
        blanked = {
            k: Evaluated(pick_rows(value, places), plan) for k, (value, plan) in variables.items()
        }
        return origin, blanked, index


def _has_rows(value: object, size: int) -> bool:
    is_column = pd.api.types.is_list_like(value) and len(value) == size  # type: ignore[arg-type]
    return is_column or isinstance(value, CapturedTable | Report)


def _blanked(table: Table, names: Collection[str], places: Codes) -> Table:
    columns = {}
    for name in sorted(names):
        if table.nested(position := table.position(name)) is None:
            value = table.at(position)
            columns[name] = to_python(
                pick_rows(value, places) if len(value) == len(places) else value
            )
    return ColumnTable(columns, list(columns.values()), len(places))


def _renamed(thing: Any, hidden: Mapping[str, str]) -> Any:
    match thing:
        case str():
            return hidden.get(thing, thing)
        case Factor():
            levels, contrasts = _renamed((thing.levels, thing.contrasts), hidden)
            return replace(thing, levels=levels, contrasts=contrasts)
        case Text():
            return replace(thing, labels=_renamed(thing.labels, hidden))
        case Matrix():
            return replace(thing, column_names=_renamed(thing.column_names, hidden))
        case plans.Lookup():
            return replace(thing, like=_renamed(thing.like, hidden))
        case plans.Operation(settings=settings):
            named = {key: _renamed(settings[key], hidden) for key in _LABELLED & settings.keys()}
            return thing._replace(settings=settings | named)
        case dict():
            return {_renamed(key, hidden): value for key, value in thing.items()}
        case list() | tuple():
            return type(thing)(_renamed(each, hidden) for each in thing)
    return thing


def without_unused_names(column: Any) -> Any:
    """A pandas column, with other names for any categories that none of its rows has."""
    if hasattr(getattr(column.dtype, "pyarrow_dtype", None), "index_type"):
        column = column.__arrow_array__().to_pandas().array
    if not isinstance(column, pd.Categorical) or isinstance(column.categories, pd.IntervalIndex):
        return column
    unused = np.bincount(column.codes + np.intp(1), None, len(column.categories) + 1)[1:] == 0
    if not unused.any():
        return column
    names = enumerate(label_texts(column.categories))
    renamed = pd.Index([f"(unused {k + 1})" if unused[k] else name for k, name in names])
    return pd.Categorical.from_codes(column.codes, renamed, column.ordered)
