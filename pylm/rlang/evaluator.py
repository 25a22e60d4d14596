"""Evaluate an expression on the rows at hand, and note how to do the same on other rows."""

from typing import NamedTuple

import numpy as np

import pylm.rlang.functions  # noqa: F401  (fills the registry)
from pylm.errors import DataError, FormulaError, PylmError, did_you_mean
from pylm.rlang.coercion import conform
from pylm.rlang.environment import Environment
from pylm.rlang.plans import Apply, Known, Lookup, Plan, Refused
from pylm.rlang.registry import FUNCTIONS, RFunction
from pylm.rlang.tables import Table
from pylm.rlang.values import Text, Value, logical, take_rows
from pylm.syntax import tree
from pylm.syntax.deparse import deparse


class Evaluated(NamedTuple):
    value: Value
    plan: Plan


def evaluate(expr: tree.Expr, environment: Environment) -> Evaluated:
    """The value of `expr`, which is neither NULL nor a list, and the plan that replays it."""
    match expr:
        case tree.Name(name):
            value = environment.variable(name)
            if isinstance(value, Table):
                raise FormulaError(f"'{name}' is a data frame")
            if name in environment.columns_used or len(value) > 1:
                return Evaluated(value, Lookup(name, take_rows(value, np.empty(0, np.intp))))
            return _known(value)
        case tree.Number(number):
            return _known(np.array([number]))
        case tree.String(text):
            return _known(Text(np.zeros(1, np.intp), (text,)))
        case tree.Keyword("TRUE" | "FALSE" as word):
            return _known(logical(np.array([word == "TRUE"])))
        case tree.Paren(inner):
            return evaluate(inner, environment)
        case tree.Unary(operator, operand):
            operands = [evaluate(operand, environment)]
            return _call(_function(f"unary {operator}"), operands, [None], expr, environment)
        case tree.Chain(operands, operators):
            result = evaluate(operands[0], environment)
            for operator, operand in zip(operators, operands[1:], strict=True):
                pair = [result, evaluate(operand, environment)]
                result = _call(_function(operator), pair, [None, None], expr, environment)
            return result
        case tree.Call(name, arguments):
            values = [evaluate(a.value, environment) for a in arguments if a.value is not None]
            names = [a.name for a in arguments if a.value is not None]
            return _call(_function(name), values, names, expr, environment)
    raise FormulaError(f"cannot evaluate {deparse(expr)}")


def replay(plan: Plan, table: Table) -> Value:
    """The value that a planned expression has on the rows of `table`."""
    match plan:
        case Known(value):
            assert value is not None
            return value
        case Lookup(name, like):
            if name not in table:
                raise DataError(f"'newdata' lacks '{name}'{did_you_mean(name, table.names)}")
            return conform(table.column(name), like, name)
        case Apply(function, inputs, settings):
            return _apply(FUNCTIONS[function], [replay(part, table) for part in inputs], settings)
    raise FormulaError(f"{plan.text} depends on all the fitted rows, so it cannot be replayed")


def _known(value: Value) -> Evaluated:
    return Evaluated(value, Known(value))


def _function(name: str) -> RFunction:
    if name not in FUNCTIONS:
        raise FormulaError(f"could not find function '{name}'{did_you_mean(name, FUNCTIONS)}")
    return FUNCTIONS[name]


def _call(
    function: RFunction,
    arguments: list[Evaluated],
    names: list[str | None],
    expr: tree.Expr,
    environment: Environment,
) -> Evaluated:
    try:
        matched = list(zip(function.match(names), arguments, strict=True))
        matched.sort(key=lambda pair: function.parameters.index(pair[0]))
        inputs = [argument for parameter, argument in matched if parameter.is_input]
        settings = {p.name: p.convert(a.value) for p, a in matched if not p.is_input}
        if function.kind in ("summary", "learned"):
            outcome = function.run(*(environment.whole(*part) for part in inputs), **settings)
            if function.kind == "summary":
                return _known(outcome)
            function, settings = FUNCTIONS[outcome.function], outcome.learned
        value = _apply(function, [part.value for part in inputs], settings)
    except PylmError as error:
        raise type(error)(f"in {deparse(expr)}: {error}") from None
    plans = tuple(part.plan for part in inputs)
    if all(isinstance(plan, Known) for plan in plans):
        return _known(value)
    recycles = any(isinstance(part.plan, Known) and len(part.value) != 1 for part in inputs)
    if function.kind == "whole" or recycles:
        return Evaluated(value, Refused(deparse(expr)))
    return Evaluated(value, Apply(function.name, plans, settings))


def _apply(function: RFunction, inputs: list[Value], settings: dict[str, object]) -> Value:
    takers = [parameter for parameter in function.parameters if parameter.is_input]
    converted = [takers[min(i, len(takers) - 1)].convert(value) for i, value in enumerate(inputs)]
    with np.errstate(all="ignore"):
        result: Value = function.run(*converted, **settings)
    return result
