"""Formulas as values: showing one, building one and changing one."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import zip_longest

from pylm.errors import ArgumentError, FormulaError, user_frame
from pylm.printing.report import Report
from pylm.printing.text import join_lines
from pylm.syntax.deparse import binds_loosely, deparse, deparse_lines
from pylm.syntax.namespaces import Bindings, bind
from pylm.syntax.parser import parse
from pylm.syntax.terms import (
    Terms,
    all_terms,
    from_sides,
    replace_dot,
    sides,
    split_parts,
)
from pylm.syntax.tree import Argument, Call, Chain, Expr, Keyword, Name, Number, Paren, join

_ONE = Number(1.0)


@dataclass(frozen=True, repr=False)
class Formula(Report):
    """A model formula. It goes wherever the text of one does.

    Unlike text, it remembers the function that wrote it, and finds its variables there.

    Attributes
    ----------
    text : str
        The formula on one line.

    Examples
    --------
    >>> model = reformulate(["wt", "hp"], response="mpg")
    >>> model
    mpg ~ wt + hp
    >>> model.text
    'mpg ~ wt + hp'
    """

    expr: Expr
    bindings: Bindings | None = field(default=None, compare=False)

    @cached_property
    def text(self) -> str:
        """The formula on one line."""
        return deparse(self.expr, exact=True)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return join_lines(deparse_lines(self.expr))


def formula_text(formula: object) -> str:
    """The text of a formula that came as a `str`, a `Formula` or its `Terms`."""
    if isinstance(formula, str):
        return formula
    if isinstance(formula, Formula | Terms):
        return as_formula(formula).text
    raise ArgumentError(
        f'the formula should be text in quotes, such as "y ~ x", not {type(formula).__name__}'
    )


def as_formula(formula: object) -> Formula:
    """A formula as an object. Text is taken to be written by the function that called pylm."""
    if isinstance(formula, Formula):
        return formula
    if isinstance(formula, Terms):
        return Formula(formula.formula, formula.bindings)
    expr = parse(formula_text(formula))
    return Formula(expr, bind(expr, user_frame()[0]))


def reformulate(
    termlabels: str | Iterable[str], response: str | None = None, intercept: bool = True
) -> Formula:
    """Build a formula from the labels of its terms.

    Parameters
    ----------
    termlabels : str or iterable of str
        The terms, each of which is R code.
    response : str, optional
        The left-hand side, as a name or as R code. By default there is none.
    intercept : bool, default True
        Whether the model has an intercept.

    Returns
    -------
    Formula
        Names that are not in the data mean the variables of the function that made this call.

    Examples
    --------
    >>> reformulate(["wt", "log(hp)"], response="mpg", intercept=False)
    mpg ~ wt + log(hp) - 1
    """
    if isinstance(termlabels, str) or not isinstance(termlabels, Iterable):
        termlabels = [termlabels]
    parts = [_read_label(label) for label in termlabels]
    if len(parts) > 1 or not intercept:
        parts = [_kept_apart(part) for part in parts]
    text = " + ".join(deparse(part, exact=True) for part in parts) + ("" if intercept else " - 1")
    right = parse(text or "1")
    expr = from_sides(None if response is None else _response(response), right)
    return Formula(expr, bind(expr, user_frame()[0]))


def _read_label(label: object) -> Expr:
    if not isinstance(label, str):
        raise ArgumentError(f"'termlabels' should hold strings, not {type(label).__name__}")
    try:
        return parse(label)
    except FormulaError as error:
        raise FormulaError(f"cannot read the term label {label!r}: {error}") from None


def _response(response: object) -> Expr:
    if not isinstance(response, str) or not response:
        raise ArgumentError(f"'response' should be a name or R code in a string, not {response!r}")
    try:
        return parse(response)
    except FormulaError:
        return Name(response)


@lru_cache(maxsize=256)
def update_formula(old: Expr, new: Expr, specials: tuple[str, ...] = ()) -> Expr:
    """`new`, simplified, with the same side of `old` for each ``.``: R's ``update.formula``.

    Between ``|``, a ``.`` is the same part of `old`. The parts that `new` does not reach stay.
    """
    old_response, old_right = sides(old)
    response, right = sides(new)
    if old_response is not None:
        response = old_response if response is None else replace_dot(response, old_response)
    if response == Keyword("NULL"):
        response = None
    pairs = zip_longest(split_parts(old_right, specials), split_parts(right, specials))
    parts = []
    for before, after in pairs:
        if after is not None:
            changed = from_sides(response, replace_dot(after, before or _ONE))
            before = _simplified(all_terms(changed, None, specials))
        parts.append(before)
    return from_sides(response, join("|", parts))


def _simplified(model: Terms) -> Expr:
    """The right-hand side that lists these terms one by one."""
    alone = model.intercept and sum(map(len, model.terms)) + len(model.offsets) == 1
    # R rebuilds the terms from their labels, in which 2L has become 2.
    variables = [
        variable if isinstance(variable, Name) else parse(label)
        for variable, label in zip(model.variables, model.labels, strict=True)
    ]
    if not alone:
        variables = [_kept_apart(variable) for variable in variables]
    parts = [join(":", [variables[position] for position in term]) for term in model.terms]
    parts += [variables[position] for position in model.offsets]
    parts += [Call(word, (Argument(sides(part.formula)[1]),)) for word, part in model.parts]
    operands, operators = tuple(parts or [_ONE]), ("+",) * (len(parts) - 1)
    if not model.intercept:
        operands, operators = (*operands, _ONE), (*operators, "-")
    return Chain(operands, operators) if operators else operands[0]


def _kept_apart(variable: Expr) -> Expr:
    """A variable such as ``x > 0`` or ``!x`` needs brackets to stay apart from other terms."""
    return Paren(variable) if binds_loosely(variable) else variable
