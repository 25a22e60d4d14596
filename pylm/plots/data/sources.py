"""What to plot, read from vectors, a frame or a formula."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeGuard

import numpy as np
from numpy.typing import ArrayLike

from pylm.design.frames import build_frame
from pylm.errors import ArgumentError, DataError, FormulaError, user_frame
from pylm.fits.dispatch import refuse
from pylm.fits.front_end import checked_scope
from pylm.plots.base.colours import is_colour
from pylm.plots.base.options import BY_POINT, Options, for_rows
from pylm.plots.data.density import Density
from pylm.printing.report import Report
from pylm.rlang.environment import Environment
from pylm.rlang.evaluator import evaluate
from pylm.rlang.python_data.columns import to_python, to_value
from pylm.rlang.python_data.tables import as_table, is_table
from pylm.rlang.scopes import Scope
from pylm.rlang.values.kinds import Factor, Matrix, Text, Value, take_rows
from pylm.syntax.calls import argument_texts
from pylm.syntax.formulas import Formula, formula_text
from pylm.syntax.parser import parse
from pylm.syntax.terms import terms_of, variable_names
from pylm.syntax.tree import Name

FORMULA_OPTIONS = ("data", "subset", "scope")


class Variable(NamedTuple):
    label: str
    value: Value


class Source(NamedTuple):
    """The variables to plot, all of one length. A formula's `response` is plotted against each."""

    variables: list[Variable]
    options: Options
    response: Variable | None = None

    def pairs(self) -> list[tuple[Variable, Variable]]:
        """The x and y of each panel."""
        *across, up = self.variables if self.response is None else [*self.variables, self.response]
        index = Variable("Index", np.arange(1.0, len(up.value) + 1))
        return [(x, up) for x in across or [index]]


def read_points(
    verb: str, x: object, y: object, options: Options, by_point: Sequence[str] = BY_POINT
) -> tuple[Value, Value, Options]:
    """The x and y of what `verb` adds to a picture, and the options for those points."""
    if isinstance(x, Report) and not isinstance(x, Formula | Density):
        refuse(verb, x)
    if y is not None and not isinstance(x, str | Formula):
        x, y = (np.ravel(each, order="F") if _is_matrix(each) else each for each in (x, y))
    source = read_source(x, y, options, by_point)
    if source.response is None:
        source = source._replace(variables=source.variables[:2])
    if len(pairs := source.pairs()) > 1:
        raise ArgumentError(f"{verb}() takes a formula with one variable on each side")
    return pairs[0][0].value, pairs[0][1].value, source.options


def _is_matrix(given: object) -> TypeGuard[ArrayLike]:
    return getattr(given, "ndim", 1) == 2


def read_source(
    x: object, y: object, options: Options, by_point: Sequence[str] = BY_POINT
) -> Source:
    """What to plot. After a formula, the options `by_point` may be expressions of the data."""
    if isinstance(x, str | Formula):
        if y is not None and "data" in options:
            raise ArgumentError("after a formula comes the data, which were given twice")
        return _from_formula(x, options.get("data", y), options, by_point)
    for name in FORMULA_OPTIONS:
        if name in options:
            raise ArgumentError(f"'{name}' goes with a formula, such as \"y ~ x\"")
    if isinstance(x, Density):
        x = {"x": x.x, "y": x.y}
    if y is None and is_table(x):
        table = as_table(x, "x")
        if not table.names:
            raise DataError("there is nothing to plot: the data have no columns")
        return Source([Variable(name, table.column(name)) for name in table.names], options)
    given = [x] if y is None else [x, y]
    texts = argument_texts(user_frame()[0], len(given), given)
    variables = [
        Variable(text or str(getattr(thing, "name", None) or name), to_value(thing, name))
        for text, thing, name in zip(texts, given, "xy", strict=False)
    ]
    label, first = variables[0]
    if y is None and isinstance(first, Matrix) and first.values.shape[1] > 1:
        return Source([Variable(f"{label}[,{k + 1}]", first.values[:, k]) for k in (0, 1)], options)
    variables = [_one_column(variable) for variable in variables]
    if len(first) != len(last := variables[-1].value):
        raise DataError(f"'x' and 'y' lengths differ: {len(first)} and {len(last)}")
    return Source(variables, options)


def is_grouping(variable: Variable) -> bool:
    return isinstance(variable.value, Factor | Text)


def _from_formula(
    formula: str | Formula, data: object, options: Options, by_point: Sequence[str]
) -> Source:
    table = None if data is None else as_table(data)
    caller = checked_scope(options.get("scope"), user_frame()[0])
    environment = Environment(table, Scope(caller, [formula, options.get("subset")]))
    terms = terms_of(formula_text(formula), None if table is None else table.names)
    rows = {"subset": options.get("subset")}
    frame = build_frame(table, terms, environment, "na.omit", rows).in_memory()
    used = sorted({variable for term in terms.terms for variable in term})
    if not (used or terms.has_response):
        raise FormulaError("the formula has no variable to plot")

    def variable(position: int) -> Variable:
        # Incomplete rows stay, since a line breaks at them.
        value, rows = frame.variables[terms.labels[position]].value, frame.selected
        expr = terms.variables[position]
        label = expr.name if isinstance(expr, Name) else terms.labels[position]
        return _one_column(Variable(label, value if rows is None else take_rows(value, rows)))

    styles = {
        name: _in_data(name, options[name], environment) for name in by_point if name in options
    }
    options = for_rows({**options, **styles}, len(frame.data_index), frame.selected, by_point)
    return Source(list(map(variable, used)), options, variable(0) if terms.has_response else None)


def _in_data(name: str, given: Any, environment: Environment) -> Any:
    """Evaluate an option such as ``col="factor(cyl)"`` on the data.

    Text is taken for an expression if it is not a colour or a symbol and it mentions a column.
    """
    if not isinstance(given, str):
        return given
    if (name == "pch" and len(given) < 2) or (name in ("col", "bg") and is_colour(given)):
        return given
    try:
        expr = parse(given)
    except FormulaError:
        return given
    if not any(map(environment.is_column, variable_names(expr))):
        return given
    return to_python(evaluate(expr, environment).value)


def _one_column(variable: Variable) -> Variable:
    label, value = variable
    if not isinstance(value, Matrix):
        return variable
    if value.values.shape[1] != 1:
        raise DataError(f"'{label}' has {value.values.shape[1]} columns; plot one at a time")
    return Variable(label, value.values[:, 0])
