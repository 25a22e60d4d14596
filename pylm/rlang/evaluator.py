"""Evaluate an expression on the data, and make the plan that applies it to other rows."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

import pylm.rlang.functions  # noqa: F401  (fills the registry)
from pylm.errors import DataError, FormulaError, LimitError, PylmError, warn
from pylm.rlang.callers import call_python
from pylm.rlang.environment import Environment
from pylm.rlang.hints import function_hint, new_column_hint
from pylm.rlang.indexing import ABOUT_FRAMES, Frame, dollar, index
from pylm.rlang.integers import is_integer
from pylm.rlang.operands import Operand, Site, constant, looked_up, quote, within
from pylm.rlang.plans import Known, Leaf, Lookup, Operation, Plan, Refused, flatten, fold
from pylm.rlang.python_data.tables import Table
from pylm.rlang.registry import FUNCTIONS, Parameter, RFunction, match_arguments, rowwise
from pylm.rlang.values.coercion import as_logical, as_numbers, as_text, conform, strings_of
from pylm.rlang.values.kinds import Factor, Logical, Text, Value, is_date, logical, text
from pylm.syntax import tree
from pylm.syntax.parser import parse

_KEYWORDS: dict[str, Value | None] = {
    "TRUE": logical(np.array([True])),
    "FALSE": logical(np.array([False])),
    "NULL": None,
    "NA": as_logical(np.array([np.nan])),
    "NA_character_": text([None]),
    "Inf": np.array([np.inf]),
    **dict.fromkeys(("NaN", "NA_real_", "NA_integer_"), np.array([np.nan])),
}
_PACKAGES = ("base", "stats", "splines", "utils")
_MAKING_FACTORS = ("factor", "as.factor", "ordered", "as.ordered", "addNA", "reorder")


class Evaluated(NamedTuple):
    value: Value
    plan: Plan


def evaluate(expr: tree.Expr, environment: Environment) -> Evaluated:
    """The value of `expr` and its plan. The value may be neither NULL nor a list."""
    try:
        value, plan, _ = _operand(expr, environment)
    except RecursionError:
        raise LimitError("the expression is nested too deeply to evaluate") from None
    if value is None:
        raise FormulaError(f"{quote(expr)} is NULL")
    if isinstance(plan, Known) and len(value) != 1:
        # A constant such as 1:32 is matched to rows by position, which new rows do not share.
        plan = Refused(quote(expr))
    return Evaluated(value, plan)


def replay(plan: Plan, table: Table) -> Value:
    """Apply a plan to the rows of `table`."""

    def column(name: str) -> Value:
        if name not in table:
            raise DataError(f"'newdata' lacks '{name}'{new_column_hint(name, table)}")
        return table.column(name)

    return _replay(plan, column)


def evaluate_as_learned(plan: Plan, environment: Environment) -> Evaluated:
    """Apply the plan of an earlier fit, with its variables looked up in `environment`."""

    def variable(name: str) -> Value:
        expr = tree.Name(name) if environment.has(name) else parse(name)
        return evaluate(expr, environment).value

    return Evaluated(_replay(plan, variable), plan)


def _replay(plan: Plan, read: Callable[[str], Value]) -> Value:
    steps = flatten(plan)
    # The variable in ``factor(x)`` is matched by label, so it may come as numbers or as text.
    labelled = [a for a, b in pairwise(steps) if getattr(b, "function", None) == "<factor>"]

    def of_leaf(leaf: Leaf) -> Value | None:
        match leaf:
            case Known(value):
                return value
            case Lookup(name, like):
                column = read(name)
                if leaf in labelled and isinstance(like, np.ndarray):
                    like = as_text(like) if isinstance(column, Text | Factor) else like
                return conform(column, like, name)
        raise FormulaError(
            f"{leaf.text} depends on the fitted rows as a whole, so it cannot be applied to new"
            " rows; make it a column of the data"
        )

    value = fold(steps, of_leaf, _operate)
    assert value is not None
    return value


def _operate(step: Operation, inputs: list[Value | None]) -> Value | None:
    try:
        value: Value = FUNCTIONS[step.function].apply(inputs, step.settings)
    except PylmError as error:
        raise within(step.text or f"{step.function}()", error) from error.__cause__
    return value


def _evaluate(expr: tree.Expr, environment: Environment) -> Operand | Frame:
    if not isinstance(expr, tree.Name):
        expr = _named_variable(expr, environment)
    match expr:
        case tree.Name(name):
            return _variable(name, environment)
        case tree.Number(number):
            return constant(np.array([number], np.float64))
        case tree.String(string):
            return constant(text([string]))
        case tree.Keyword(word) if word in _KEYWORDS:
            return constant(_KEYWORDS[word])
        case tree.Paren(inner):
            return _evaluate(inner, environment)
        case tree.Unary(operator, operand) if operator != "~":
            operands, arguments = [_operand(operand, environment)], [tree.Argument(operand)]
            return Site(expr, environment).call(FUNCTIONS[f"unary {operator}"], operands, arguments)
        case tree.Chain(_, operators) if "~" not in operators:
            return _chain(expr, environment)
        case tree.Call():
            return _call(expr, environment)
        case tree.Index() | tree.Dollar():
            return _extract(expr, environment)
        case tree.Qualified("base", name):
            return _variable(name, Environment(None))
        case tree.Qualified(package, name):
            raise FormulaError(f"cannot read {package}::{name}; pass it as a variable or as data=")
    raise FormulaError(f"cannot evaluate {quote(expr)}")


def _named_variable(expr: tree.Expr, environment: Environment) -> tree.Expr:
    """Turn ``get(name)``, or a field such as ``fit$residuals``, into the name of a variable."""
    match expr:
        case tree.Call("get", (tree.Argument(part, None | "x"),), None | "base") if part and (
            expr.package or not environment.function("get")
        ):
            name = _operand(part, environment).value
            if not isinstance(name, Text) or len(name) != 1:
                raise FormulaError(f"in {quote(expr)}: get() takes the name of one variable")
            return tree.Name(strings_of(name)[0] or "NA")
        case tree.Dollar(target, field) | tree.Index(
            target, "[[", (tree.Argument(tree.String(field)),)
        ):
            owner = _named_variable(target, environment)
            if isinstance(owner, tree.Name) and environment.has_field(owner.name, field):
                return tree.Name(f"{owner.name}${field}")
    return expr


@rowwise("get")
def _get(x: Value, /) -> Value:
    """Only faulty calls get here, since `_named_variable` has replaced the valid ones."""
    raise FormulaError("get() takes the name of one variable")


def _variable(name: str, environment: Environment, by_row: bool = True) -> Operand | Frame:
    value = environment.variable(name, by_row=by_row)
    if isinstance(value, Table):
        return Frame.of(value)
    if value is None:
        return constant(None)
    # A single value is a constant, unless it is a column of data that have just one row.
    if environment.table is not None and name in environment.columns_used:
        varies = len(value) != 1 or len(environment.table) == 1
    else:
        varies = len(value) != 1 and name in environment.captured
    if varies:
        return looked_up(name, value)
    return constant(value, environment.element_names(name))


def _operand(expr: tree.Expr, environment: Environment) -> Operand:
    """Evaluate `expr` where a value is needed, so that a frame becomes a matrix."""
    found = _evaluate(expr, environment)
    return found.matrix(quote(expr)) if isinstance(found, Frame) else found


def _chain(expr: tree.Chain, environment: Environment) -> Operand:
    site = Site(expr, environment)
    left = tree.Argument(expr.operands[0])
    result = _operand(expr.operands[0], environment)
    for operator, right in zip(expr.operators, expr.operands[1:], strict=True):
        pair = [result, _operand(right, environment)]
        if operator == "-" and _are_times_of_day(pair):
            operator = "difftime"
        if operator not in FUNCTIONS and (own := environment.function(operator)):
            result = call_python(site, own, [None, None], pair)
        else:
            result = site.call(FUNCTIONS[operator], pair, [left, tree.Argument(right)])
        left = tree.Argument(None)
    return result


def _are_times_of_day(pair: list[Operand]) -> bool:
    """Whether these are two times, whose difference R gives in a unit that suits its size."""
    times = [value for value, _, _ in pair if is_date(value)]
    return len(times) == 2 and any(value.unit == "secs" for value in times)


def _call(expr: tree.Call, environment: Environment) -> Operand:
    site = Site(expr, environment)
    given = [
        (argument, argument.value) for argument in expr.arguments if argument.value is not None
    ]
    own = environment.function(expr.function) if expr.package is None else None
    if own is not None:
        objects: list[object] = []
        for _, part in given:
            thing = environment.python_object(part.name) if isinstance(part, tree.Name) else None
            objects.append(_operand(part, environment) if thing is None else thing)
        return call_python(site, own, [argument.name for argument, _ in given], objects)
    function = _r_function(expr)
    parameters = _match(site, function, expr)
    operands = []
    for parameter, (_, part) in zip(parameters, given, strict=True):
        found = _function_name(parameter, part, environment) or _evaluate(part, environment)
        if isinstance(found, Frame) and function.name in ABOUT_FRAMES:
            return constant(ABOUT_FRAMES[function.name](found))
        operand = found.matrix(quote(part)) if isinstance(found, Frame) else found
        operands.append(operand)
    names, parts = [each.name for each in parameters], [part for _, part in given]
    if function.name == "ifelse":
        operands = _without_unused_text(site, names, operands)
    joins_text = function.name in ("c", "ifelse") and any(
        isinstance(each.value, Text) for each in operands
    )
    for place, (parameter, part) in enumerate(zip(parameters, parts, strict=True)):
        operand = operands[place]
        is_text = parameter.convert is as_text or function.name == "nchar"
        is_joined = joins_text and parameter.name != "test"
        is_crossed = function.name == "interaction" and parameter.is_input
        if (is_text or is_joined or is_crossed) and _holds_integers(part, operand, environment):
            if is_crossed:
                operand = site.call(FUNCTIONS["as.factor"], [operand], [tree.Argument(part)])
            operands[place] = _labelled_as_integers(site, operand)
    result = site.call(function, operands, [argument for argument, _ in given], parameters)
    if function.name in _MAKING_FACTORS and "levels" not in names and "labels" not in names:
        place = names.index("x")
        if _holds_integers(parts[place], operands[place], environment):
            return _labelled_as_integers(site, result)
    return result


def _without_unused_text(site: Site, names: list[str], operands: list[Operand]) -> list[Operand]:
    """The operands of ``ifelse``, with NA for text that no row takes in place of a number.

    As in R, ``ifelse(is.na(x), "none", x)`` is then numeric if `x` is complete, and no factor.
    """
    by_name = dict(zip(names, operands, strict=True))
    texts = [name for name in ("yes", "no") if isinstance(by_name[name].value, Text)]
    has_numbers = any(isinstance(by_name[name].value, np.ndarray) for name in ("yes", "no"))
    if texts and has_numbers and isinstance(by_name["test"].value, Logical):
        taken = site.column(by_name["test"]).gather(
            lambda part: bool((as_numbers(part) == (texts == ["yes"])).any())
        )
        if not any(taken):
            by_name[texts[0]] = constant(_KEYWORDS["NA"])
    return list(by_name.values())


def _holds_integers(expr: tree.Expr, operand: Operand, environment: Environment) -> bool:
    """Whether the operand, which is about to be labelled, is of integers in R."""
    if not isinstance(operand.value, np.ndarray):
        return False
    if not is_integer(_named_variable(expr, environment), environment):
        return False
    if np.any(np.abs(operand.value) >= 1e15):
        raise DataError(
            f"'{quote(expr)}' has integers of over 15 digits, whose labels would run together;"
            " convert the column with .astype(str)"
        )
    return True


def _labelled_as_integers(site: Site, operand: Operand) -> Operand:
    """Label numbers or levels as R labels integers: 100000, and not 1e+05."""
    return site.rowwise(FUNCTIONS["<integer labels>"], [operand], {})


def _r_function(expr: tree.Call) -> RFunction:
    name = expr.function
    if expr.package not in (None, *_PACKAGES) or name not in FUNCTIONS or name.startswith("<"):
        prefix = f"{expr.package}::" if expr.package else ""
        raise FormulaError(f"could not find function '{prefix}{name}'{function_hint(name)}")
    return FUNCTIONS[name]


def _match(site: Site, function: RFunction, expr: tree.Call) -> list[Parameter]:
    """The parameter of each argument that has a value. An empty argument uses up a position."""
    try:
        parameters = match_arguments(function, tuple(each.name for each in expr.arguments))
        pairs = list(zip(parameters, expr.arguments, strict=True))
        for parameter, argument in pairs:
            if argument.value is None and parameter.is_required:
                raise FormulaError(f"argument '{parameter.r_name}' is empty")
    except PylmError as error:
        raise within(site.text, error) from None
    return [parameter for parameter, argument in pairs if argument.value is not None]


def _function_name(
    parameter: Parameter, expr: tree.Expr, environment: Environment
) -> Operand | None:
    """A function as an argument, as in ``C(f, helmert)``, is passed by its name."""
    if parameter.name in ("contr", "FUN") and isinstance(expr, tree.Name | tree.Qualified):
        is_short = parameter.name == "contr" and f"contr.{expr.name}" in FUNCTIONS
        if is_short or (expr.name in FUNCTIONS and not environment.has(expr.name)):
            if not is_short and isinstance(expr, tree.Name) and environment.function(expr.name):
                raise FormulaError(
                    f"'{expr.name}' is a function of your own, but only R's can be an argument;"
                    f" for R's, write base::{expr.name}"
                )
            return constant(text([expr.name]))
    return None


def _extract(expr: tree.Index | tree.Dollar, environment: Environment) -> Operand | Frame:
    """Evaluate ``$``, ``[`` or ``[[``."""
    site = Site(expr, environment)
    subscripts: list[Operand | None] = []
    drop = True
    for argument in expr.arguments if isinstance(expr, tree.Index) else ():
        part = argument.value
        operand = None if part is None else _operand(part, environment)
        if argument.name == "drop":
            drop = operand is None or operand.value is None or bool(as_logical(operand.value).all())
        else:
            subscripts.append(operand)
        if argument.name != "drop" and isinstance(part, tree.Number) and part.value == 0:
            # This is valid R, but far more often a habit from Python.
            warn(f"{site.text} selects nothing: in quotes, indices count from 1, as in R")
    if isinstance(owner := _named_variable(expr.target, environment), tree.Name):
        if environment.python_object(owner.name) is not None:
            raise FormulaError(
                f"in {site.text}: '{owner.name}' is neither a frame, a dict nor a result of pylm's,"
                " and a formula cannot read Python's attributes; use a variable"
            )
        # A Series whose elements are picked by name need not have the rows of the data.
        keys = [subscript.value for subscript in subscripts if subscript is not None]
        by_row = not any(isinstance(key, Text | Factor) for key in keys)
        target = _variable(owner.name, environment, by_row)
    else:
        target = _evaluate(expr.target, environment)
    try:
        if isinstance(expr, tree.Dollar):
            return dollar(site, target, expr.name)
        return index(site, target, subscripts, expr.bracket == "[[", drop)
    except PylmError as error:
        raise within(site.text, error) from None
