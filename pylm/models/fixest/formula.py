"""fixest's formulas, ``y ~ regressors | effects | endogenous ~ instruments``."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from pylm.errors import FormulaError
from pylm.syntax.deparse import coefficient_label, deparse
from pylm.syntax.formulas import update_formula
from pylm.syntax.parser import parse
from pylm.syntax.term_reader import excerpt, is_algebra
from pylm.syntax.terms import DOT, Terms, all_terms, from_sides, sides, split_parts
from pylm.syntax.tree import (
    Argument,
    Call,
    Chain,
    Expr,
    Index,
    Number,
    Paren,
    Unary,
    join,
    map_children,
    walk,
)

_ONE = Number(1.0)
# While terms are simplified, a call of this stands for ^, which would otherwise cross them.
_POWER = ".power"
_NOT_OFFERED = {
    **dict.fromkeys(("sw", "sw0", "csw", "csw0", "mvsw"), "fit each model with its own call"),
    **dict.fromkeys(("l", "f", "d"), "make the column with pandas' groupby and shift"),
    "sunab": "pyfixest has it",
}


class Parts(NamedTuple):
    """The parts of a formula. `instrumented` has the endogenous variables and the instruments."""

    response: Expr | None
    regressors: Expr
    effects: Expr | None = None
    instrumented: tuple[Expr, Expr] | None = None

    @classmethod
    def of(cls, formula: Expr) -> Parts:
        response, right = sides(formula)
        instrumented, instruments = None, None
        if isinstance(right, Chain) and right.operators == ("~",):
            right, instruments = right.operands
        regressors, *later = split_parts(right, ("|",))
        if instruments is not None and later:
            instrumented = later.pop(), instruments
        is_misplaced = instruments is not None and (
            instrumented is None or len(split_parts(instruments, ("|",))) > 1
        )
        if len(later) > 1 or is_misplaced:
            raise FormulaError(
                f"cannot read {excerpt(formula)}: the parts are y ~ regressors | effects |"
                " endogenous ~ instruments, and either of the last two may be left out"
            )
        return cls(response, regressors, later[0] if later else None, instrumented)

    @property
    def formula(self) -> Expr:
        parts = [self.regressors, *([] if self.effects is None else [self.effects])]
        if self.instrumented is None:
            return from_sides(self.response, join("|", parts))
        endogenous, instruments = self.instrumented
        assert self.response is not None
        return join("~", [self.response, join("|", [*parts, endogenous]), instruments])

    def updated(self, change: Parts) -> Parts:
        """Each ``.`` in `change` is the same part of this. The parts that it lacks stay."""
        response, regressors = sides(
            _updated(
                from_sides(self.response, self.regressors),
                from_sides(change.response, change.regressors),
            )
        )
        effects, instrumented = self.effects, self.instrumented
        if change.effects is not None:
            effects = _updated_part(effects or _ONE, change.effects)
            effects = effects if grouped_variables(effects) else None
        if change.instrumented is not None:
            before, after = instrumented or (_ONE, _ONE), change.instrumented
            instrumented = _updated_part(before[0], after[0]), _updated_part(before[1], after[1])
        return Parts(response, regressors, effects, instrumented)


def _updated_part(old: Expr, new: Expr) -> Expr:
    return sides(_updated(Unary("~", old), Unary("~", new)))[1]


def _updated(old: Expr, new: Expr) -> Expr:
    return _with_powers(update_formula(_without_powers(old), _without_powers(new)))


def _without_powers(expr: Expr) -> Expr:
    expr = map_children(expr, _without_powers)
    is_power = isinstance(expr, Chain) and expr.operators == ("^",)
    return Call(_POWER, tuple(map(Argument, expr.operands))) if is_power else expr  # type: ignore[union-attr]


def _with_powers(expr: Expr) -> Expr:
    expr = map_children(expr, _with_powers)
    if isinstance(expr, Call) and expr.function == _POWER:
        return join("^", [each.value for each in expr.arguments if each.value])
    return expr


def refuse_what_is_not_offered(formula: Expr) -> None:
    for node in walk(formula):
        if isinstance(node, Call) and node.function in _NOT_OFFERED:
            raise FormulaError(
                f"fixest's {node.function}() is not offered; {_NOT_OFFERED[node.function]}"
            )


def regressor_terms(part: Expr, response: Expr | None = None) -> Terms:
    """The terms of a part that has coefficients. As in fixest, ``x^2`` is a square there."""
    if DOT in walk(part):
        raise FormulaError("as in fixest, '.' cannot stand for the other columns; name them")
    if isinstance(response, Call) and response.function == "c":
        raise FormulaError("several responses are not offered; fit each with its own call")
    return all_terms(from_sides(response, _arithmetic_powers(part)))


def _arithmetic_powers(expr: Expr) -> Expr:
    expr = map_children(expr, _arithmetic_powers)
    is_power = isinstance(expr, Chain) and expr.operators == ("^",)
    return Call("I", (Argument(expr),)) if is_power else expr


def without_added_calls(name: str) -> str:
    """``I(I(x^2))`` as ``I(x^2)``, and ``log(I(x^2))`` as ``log(x^2)``: as they were written."""

    def written(expr: Expr, is_in_call: bool = False) -> Expr:
        match expr:
            case Call("I", (Argument(Chain(operators=("^",)) as power),)) if is_in_call:
                return written(power, True)
        return map_children(expr, lambda each: written(each, is_in_call or isinstance(expr, Call)))

    try:
        expr = parse(name) if "I(" in name else None
    except FormulaError:
        expr = None
    # A name that ends in a level is no call, though it may parse, as "factor(I(x^2))-1" does.
    return deparse(written(expr)) if isinstance(expr, Call) else name


def grouped_variables(part: Expr | None) -> dict[str, tuple[Expr, ...]]:
    """The effects or clusters in ``a + b^c``, by name, each with the variables that it combines."""
    match part:
        case None | Number(0 | 1):
            return {}
        case Paren(inner):
            return grouped_variables(inner)
        case Chain((first, Number(1)), ("-",)):
            return grouped_variables(first)
        case Chain(operands, operators) if set(operators) == {"+"}:
            return {k: v for each in operands for k, v in grouped_variables(each).items()}
    assert part is not None
    variables = _combined(part)
    return {"^".join(map(coefficient_label, variables)): variables}


def _combined(expr: Expr) -> tuple[Expr, ...]:
    if isinstance(expr, Chain) and expr.operators == ("^",):
        return tuple(variable for each in expr.operands for variable in _combined(each))
    if isinstance(expr, Index):
        raise FormulaError(
            f"varying slopes, as in {excerpt(expr)}, are not offered; for a factor with few levels,"
            " put i(factor, x) among the regressors"
        )
    if is_algebra(expr) or isinstance(expr, Number):
        raise FormulaError(
            f"cannot read {excerpt(expr)} as groups of rows: list them with +, and combine two"
            " variables with ^, as in firm + state^year"
        )
    return (expr,)


def terms_of_variables(variables: Sequence[Expr]) -> Terms:
    return all_terms(Unary("~", join("+", [*variables] or [_ONE])))
