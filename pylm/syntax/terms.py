"""From a formula to its variables and terms, as R's ``terms`` finds them."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import lru_cache

from pylm.errors import DataError, FormulaError, warn
from pylm.settings import current
from pylm.syntax import algebra
from pylm.syntax.algebra import TermSet
from pylm.syntax.deparse import coefficient_label, deparse
from pylm.syntax.parser import parse
from pylm.syntax.tree import (
    Call,
    Chain,
    Dollar,
    Expr,
    Keyword,
    Name,
    Number,
    Paren,
    String,
    Unary,
    join,
    map_children,
    walk,
)

DOT = Name(".")

_OPERATIONS = {
    "+": algebra.add,
    "-": algebra.remove,
    ":": algebra.interact,
    "*": algebra.cross,
    "/": algebra.nest,
    "%in%": algebra.within,
}
_LOGICAL_OPERATORS = frozenset({"<", "<=", ">", ">=", "==", "!=", "&", "%in%"})


@dataclass(frozen=True)
class Terms:
    """A formula, expanded."""

    formula: Expr
    """The formula, with the data's columns in place of ``.``."""
    variables: tuple[Expr, ...]
    """Every variable that the formula mentions, even to remove it; the response is first."""
    labels: tuple[str, ...]
    """The variables as the names of coefficients show them."""
    has_response: bool
    intercept: bool
    terms: tuple[tuple[int, ...], ...]
    """The positions of each term's variables."""
    full_dummies: tuple[tuple[bool, ...], ...]
    """For each variable of each term, whether a factor there needs a column for every level."""
    offsets: tuple[int, ...]
    """The positions of the variables that are ``offset()`` calls."""
    term_labels: tuple[str, ...]


def expand(formula: Expr, columns: tuple[str, ...] | None = None) -> Terms:
    """The terms to fit for `formula`, in which ``.`` stands for the rest of `columns`."""
    return _without_response_term(all_terms(formula, columns))


def terms_of(text: str, columns: tuple[str, ...] | None = None) -> Terms:
    """`expand` for the text of a formula, at almost no cost when it has been seen before."""
    terms = _remembered_terms(text, columns if "." in text else None, current().scipen)
    return _without_response_term(terms)


@lru_cache(maxsize=256)
def _remembered_terms(text: str, columns: tuple[str, ...] | None, scipen: int) -> Terms:
    """`scipen` is part of the key because it changes how labels spell numbers."""
    return all_terms(parse(text), columns)


def all_terms(formula: Expr, columns: tuple[str, ...] | None = None) -> Terms:
    """`expand`, but a response that is also on the right-hand side stays there."""
    response, right = sides(formula)
    reader = _Reader(response, columns)
    found = reader.read(right)
    if reader.dot_columns:
        right = _write_out_dot(right, join("+", reader.dot_columns))
    variables, labels = tuple(reader.variables), tuple(reader.positions)
    offsets = tuple(
        position
        for position, variable in enumerate(variables)
        if _calls(variable, "offset") and (position > 0 or response is None)
    )
    kept = filter(frozenset(offsets).isdisjoint, found)
    terms = tuple(sorted((tuple(sorted(term)) for term in kept), key=len))
    return Terms(
        formula=from_sides(response, right),
        variables=variables,
        labels=labels,
        has_response=response is not None,
        intercept=reader.intercept,
        terms=terms,
        full_dummies=algebra.needs_full_dummies(terms),
        offsets=offsets,
        term_labels=tuple(":".join(labels[position] for position in term) for term in terms),
    )


def sides(formula: Expr) -> tuple[Expr | None, Expr]:
    """The response, if there is one, and the right-hand side."""
    match formula:
        case Chain((response, right), ("~",)):
            return response, right
        case Unary("~", right):
            return None, right
        case Paren(inner):
            return sides(inner)
        case Chain(_, ("~", *_)):
            raise FormulaError(f"the formula has more than one ~: {_excerpt(formula)}")
    raise FormulaError(f"'{_excerpt(formula)}' is not a formula: it needs a ~, as in 'y ~ x'")


def from_sides(response: Expr | None, right: Expr) -> Expr:
    return Unary("~", right) if response is None else Chain((response, right), ("~",))


def variable_names(expr: Expr) -> tuple[str, ...]:
    """The names of the variables in `expr`, each once, as R's ``all.vars`` gives them."""
    return tuple(dict.fromkeys(node.name for node in walk(expr) if isinstance(node, Name)))


def replace_dot(expr: Expr, meaning: Expr) -> Expr:
    """`expr` with `meaning` for each ``.``."""
    if expr == DOT:
        return meaning
    return _bracket_minuend(expr, map_children(expr, lambda child: replace_dot(child, meaning)))


def _write_out_dot(expr: Expr, meaning: Expr) -> Expr:
    """`replace_dot`, but not inside a variable such as ``log(.)``."""
    if expr == DOT:
        return meaning
    if not _is_algebra(expr):
        return expr
    return _bracket_minuend(expr, map_children(expr, lambda child: _write_out_dot(child, meaning)))


def _bracket_minuend(before: Expr, after: Expr) -> Expr:
    """R shows ``. - a`` as ``(a + b) - a``, though the brackets are not needed."""
    match before, after:
        case Chain((Name("."), *_), ("-", *_)), Chain((Chain(_, ("+" | "-", *_)) as first, *rest)):
            return Chain((Paren(first), *rest), before.operators)
    return after


def _without_response_term(terms: Terms) -> Terms:
    if not terms.has_response or (0,) not in terms.terms:
        return terms
    at = terms.terms.index((0,))
    warn("the response appeared on the right-hand side and was dropped")
    warn(f"problem with term {at + 1} in model.matrix: no columns are assigned")
    return replace(
        terms,
        terms=terms.terms[:at] + terms.terms[at + 1 :],
        full_dummies=terms.full_dummies[:at] + terms.full_dummies[at + 1 :],
        term_labels=terms.term_labels[:at] + terms.term_labels[at + 1 :],
    )


class _Reader:
    """Reads a right-hand side from left to right, noting its variables and its intercept."""

    def __init__(self, response: Expr | None, columns: tuple[str, ...] | None) -> None:
        self.response = response
        self.columns = columns
        self.dot_columns: list[Expr] = []
        self.variables: list[Expr] = []
        self.positions: dict[str, int] = {}
        self.intercept = True
        if isinstance(response, String):
            raise _quoted_name(response)
        if response is not None:
            self.term_for(response)

    def read(self, expr: Expr, adding: bool = True) -> TermSet:
        """The terms of `expr`; `adding` is false under an odd number of minus signs."""
        match expr:
            case Name("."):
                return self.read_dot()
            case Paren(inner) | Unary("+", inner):
                return self.read(inner, adding)
            case Unary("-", operand):
                self.read(operand, not adding)
            case Chain((base, exponent), ("^",)):
                return algebra.power(self.read(base, adding), _exponent(exponent))
            case Chain() if _is_algebra(expr):
                return self.read_chain(expr, adding)
            case Number(1) | Keyword("TRUE"):
                self.intercept = adding
            case Number(0) | Keyword("FALSE"):
                self.intercept = not adding
            case Keyword("NULL"):
                pass
            case _:
                _check_variable(expr)
                return {self.term_for(expr): None}
        return {}

    def read_chain(self, chain: Chain, adding: bool) -> TermSet:
        # All up to the last operator that formulas do not know is one variable: a %% b in
        # a %% b %in% c.
        operands, operators = chain.operands, chain.operators
        start = max(
            (i for i, sign in enumerate(operators, 1) if sign not in _OPERATIONS), default=0
        )
        first = Chain(operands[: start + 1], operators[:start]) if start else operands[0]
        terms = self.read(first, adding)
        for operator, operand in zip(operators[start:], operands[start + 1 :], strict=True):
            terms = _OPERATIONS[operator](terms, self.read(operand, adding != (operator == "-")))
        return terms

    def read_dot(self) -> TermSet:
        if self.columns is None:
            raise FormulaError("'.' in formula and no 'data' argument")
        if not self.dot_columns:
            taken = _mentioned_names(self.response) if self.response else set()
            counts = Counter(name for name in self.columns if name not in taken)
            for name, count in counts.items():
                if count > 1:
                    raise DataError(f"duplicated name '{name}' in data frame using '.'")
                if not name:
                    raise DataError("a column has no name, so '.' cannot stand for it")
            self.dot_columns = [Name(name) for name in counts]
        return algebra.add({}, map(self.term_for, self.dot_columns))

    def term_for(self, variable: Expr) -> algebra.Term:
        position = self.positions.setdefault(coefficient_label(variable), len(self.variables))
        if position == len(self.variables):
            self.variables.append(variable)
        return frozenset((position,))


def _mentioned_names(expr: Expr) -> set[str]:
    """The names that R keeps out of ``.``: even the ``y`` of ``d$y``, and those of functions."""
    named = (node for node in walk(expr) if isinstance(node, Name | Dollar | Call))
    return {node.function if isinstance(node, Call) else node.name for node in named}


def _is_algebra(expr: Expr) -> bool:
    """Whether `expr` combines terms, and so is not itself a variable."""
    match expr:
        case Paren() | Unary("+" | "-") | Chain(_, ("^",)):
            return True
    return isinstance(expr, Chain) and expr.operators[-1] in _OPERATIONS


def _exponent(expr: Expr) -> int:
    if isinstance(expr, Number) and 2 <= expr.value < 2**31:
        return int(expr.value)
    raise FormulaError(
        f"invalid power in formula: ^{_excerpt(expr)}. Here ^ gives interactions up to an order "
        "of 2 or more; for arithmetic, use I(), as in I(x^0.5)"
    )


def _check_variable(expr: Expr) -> None:
    match expr:
        case Number() | Keyword():
            raise FormulaError(
                f"invalid model formula: {deparse(expr)} cannot be a term. Only 0 and 1 can, for "
                "the intercept; for arithmetic, use I(), as in I(2 * x)"
            )
        case String():
            raise _quoted_name(expr)
        case Unary("~") | Chain(_, ("~", *_)):
            raise FormulaError(f"the formula has more than one ~: {_excerpt(expr)}")
        case Chain((*_, group), ("|" | "||", *_)) if not _is_condition(group):
            raise FormulaError(
                f"random effects are not supported: ({_excerpt(expr)}). For a logical 'or', use I()"
            )
        case Call("Error"):
            raise FormulaError(f"random effects are not supported: {_excerpt(expr)}")


def _is_condition(expr: Expr) -> bool:
    """Whether `expr` is plainly logical, and so not the group of a random effect."""
    match expr:
        case Paren(inner):
            return _is_condition(inner)
        case Chain(_, operators):
            return operators[-1] in _LOGICAL_OPERATORS
        case Unary("!") | Call("is.na"):
            return True
    return False


def _calls(expr: Expr, function: str) -> bool:
    return isinstance(expr, Call) and expr.function == function and expr.package is None


def _quoted_name(string: String) -> FormulaError:
    return FormulaError(
        f"invalid term in model formula: {_excerpt(string)} is a string. Name a variable without "
        "quotes, or in backticks"
    )


def _excerpt(expr: Expr) -> str:
    text = deparse(expr)
    return text if len(text) <= 80 else text[:77] + "..."
