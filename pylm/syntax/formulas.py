"""Formulas as values: showing one, building one and changing one."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from pylm.errors import ArgumentError, FormulaError
from pylm.printing.report import Report
from pylm.printing.text import join_lines
from pylm.syntax.deparse import binds_loosely, deparse, deparse_lines, name_text
from pylm.syntax.parser import parse
from pylm.syntax.terms import all_terms, from_sides, replace_dot, sides, variable_names
from pylm.syntax.tree import Chain, Expr, Number, Paren, join

__all__ = ["Formula", "formula_text", "reformulate", "update_formula", "variable_names"]

_ONE = Number(1.0)


@dataclass(frozen=True, repr=False)
class Formula(Report):
    """A model formula. It goes wherever the text of one does.

    >>> model = reformulate(["wt", "hp"], response="mpg")
    >>> model
    mpg ~ wt + hp
    >>> model.text
    'mpg ~ wt + hp'
    """

    expr: Expr

    @cached_property
    def text(self) -> str:
        """The formula on one line."""
        return deparse(self.expr, exact=True)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return join_lines(deparse_lines(self.expr))


def formula_text(formula: object) -> str:
    """The text of a formula that came as a `str` or a `Formula`."""
    if isinstance(formula, str):
        return formula
    if isinstance(formula, Formula):
        return formula.text
    raise ArgumentError(
        f'the formula should be text in quotes, such as "y ~ x", not {type(formula).__name__}'
    )


def reformulate(
    termlabels: str | Iterable[str], response: str | None = None, intercept: bool = True
) -> Formula:
    """The formula whose terms are `termlabels`, each of which is R code.

    >>> reformulate(["wt", "log(hp)"], response="mpg", intercept=False)
    mpg ~ wt + log(hp) - 1
    """
    one_label = isinstance(termlabels, str) or not isinstance(termlabels, Iterable)
    labels = [_checked_label(label) for label in ([termlabels] if one_label else termlabels)]
    if intercept:
        right = parse(" + ".join(labels) or "1")
    else:
        right = parse(" + ".join(labels) + " - 1")
    return Formula(from_sides(None if response is None else _response(response), right))


def _checked_label(label: object) -> str:
    if not isinstance(label, str):
        raise ArgumentError(f"'termlabels' should hold strings, not {type(label).__name__}")
    try:
        # Written out afresh, a label has no comment with which to hide the labels after it.
        return deparse(parse(label), exact=True)
    except FormulaError as error:
        raise FormulaError(f"cannot read the term label {label!r}: {error}") from None


def _response(response: object) -> Expr:
    if not isinstance(response, str) or not response:
        raise ArgumentError(f"'response' should be a name or R code in a string, not {response!r}")
    try:
        return parse(response)
    except FormulaError:
        return parse(name_text(response))


def update_formula(old: Expr, new: Expr) -> Expr:
    """`new`, simplified, with the same side of `old` for each ``.``: R's ``update.formula``."""
    old_response, old_right = sides(old)
    response, right = sides(new)
    if old_response is not None:
        response = old_response if response is None else replace_dot(response, old_response)
    model = all_terms(from_sides(response, replace_dot(right, old_right)))
    variables = [_as_factor_of_term(variable) for variable in model.variables]
    parts = [join(":", [variables[position] for position in term]) for term in model.terms]
    parts += [variables[position] for position in model.offsets]
    operands, operators = tuple(parts or [_ONE]), ("+",) * (len(parts) - 1)
    if not model.intercept:
        operands, operators = (*operands, _ONE), (*operators, "-")
    return from_sides(response, Chain(operands, operators) if operators else operands[0])


def _as_factor_of_term(variable: Expr) -> Expr:
    """A variable such as ``x > 0`` or ``!x`` needs brackets to stay apart from other terms."""
    return Paren(variable) if binds_loosely(variable) else variable
