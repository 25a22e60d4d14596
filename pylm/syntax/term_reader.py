"""Reading the right-hand side of a formula into its variables and terms."""

from collections import Counter

from pylm.errors import DataError, FormulaError
from pylm.habits import left_to
from pylm.syntax import algebra
from pylm.syntax.algebra import TermSet
from pylm.syntax.deparse import coefficient_label, deparse
from pylm.syntax.tree import (
    Argument,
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
    walk,
)

_OPERATIONS = {
    "+": algebra.add,
    "-": algebra.remove,
    ":": algebra.interact,
    "*": algebra.cross,
    "/": algebra.nest,
    "%in%": algebra.within,
}
_LOGICAL_OPERATORS = frozenset({"<", "<=", ">", ">=", "==", "!=", "&", "%in%"})


class TermReader:
    """Reads a right-hand side from left to right, noting its variables and its intercept."""

    def __init__(
        self, response: Expr | None, columns: tuple[str, ...] | None, specials: tuple[str, ...]
    ) -> None:
        self.specials = specials
        self.special_calls: list[tuple[str, Expr]] = []
        self.response = response
        self.columns = columns
        self.dot_columns: list[Expr] = []
        self.dot_terms: list[algebra.Term] = []
        self.variables: list[Expr] = []
        self.positions: dict[str, int] = {}
        self.late_names: set[int] = set()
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
            case Chain() if is_algebra(expr):
                return self.read_chain(expr, adding)
            case Number(1) | Keyword("TRUE"):
                self.intercept = adding
            case Number(0) | Keyword("FALSE"):
                self.intercept = not adding
            case Keyword("NULL"):
                pass
            case Call(name, (Argument(inner, None),)) if name in self.specials and inner:
                call = name, inner
                kept = [each for each in self.special_calls if each != call]
                self.special_calls = [*kept, call] if adding else kept
            case _:
                _check_variable(expr)
                return {self.term_for(expr): None}
        return {}

    def read_chain(self, chain: Chain, adding: bool) -> TermSet:
        # Everything up to the last operator with no meaning in formulas is one variable. In
        # a %% b %in% c, that variable is a %% b.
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
        """The terms that ``.`` stands for: the columns that the response does not mention."""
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
            self.dot_terms = [self.term_for(Name(name)) for name in counts]
            self.dot_columns = [Name(name) for name in counts]
        return algebra.add({}, self.dot_terms)

    def term_for(self, variable: Expr) -> algebra.Term:
        """The term of `variable` alone. A variable gets the next position when it first appears."""
        position = self.positions.setdefault(coefficient_label(variable), len(self.variables))
        if position == len(self.variables):
            self.variables.append(variable)
            if self.dot_columns and isinstance(variable, Name):
                self.late_names.add(position)
        return frozenset((position,))

    def number_late_names_last(self, terms: TermSet) -> TermSet:
        """Move the names that first appear after ``.`` to the end of the variables, as R does.

        This decides the order of the variables in the label of an interaction.
        """
        order = sorted(range(len(self.variables)), key=self.late_names.__contains__)
        moved = {old: new for new, old in enumerate(order)}
        labels = list(self.positions)
        self.variables = [self.variables[old] for old in order]
        self.positions = {labels[old]: new for old, new in moved.items()}
        return dict.fromkeys(frozenset(moved[old] for old in term) for term in terms)


def _mentioned_names(expr: Expr) -> set[str]:
    """The names that R leaves out of ``.``, which include functions and the ``y`` of ``d$y``."""
    named = (node for node in walk(expr) if isinstance(node, Name | Dollar | Call))
    return {node.function if isinstance(node, Call) else node.name for node in named}


def is_algebra(expr: Expr) -> bool:
    """Whether `expr` combines terms, and so is not itself a variable."""
    match expr:
        case Paren() | Unary("+" | "-") | Chain(_, ("^",)):
            return True
    return isinstance(expr, Chain) and expr.operators[-1] in _OPERATIONS


def _exponent(expr: Expr) -> int:
    if isinstance(expr, Number) and 2 <= expr.value < 2**31:
        return int(expr.value)
    raise FormulaError(
        f"invalid power in formula: ^{excerpt(expr)}. Here ^ gives interactions up to an order "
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
            raise FormulaError(
                f"the formula has more than one ~: {excerpt(expr)}. For instruments, use feols()"
            )
        case Chain((*_, group), ("|" | "||", *_)) if not _is_condition(group):
            raise FormulaError(
                f"random effects are not supported: ({excerpt(expr)}){left_to('lmer')}. For fixed"
                " effects after a '|', use feols(); for instruments, ivreg(); and for a logical"
                " 'or', I()"
            )
        case Call("Error"):
            raise FormulaError(
                f"only aov() takes error strata, written as in Error(a/b): {excerpt(expr)}"
            )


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


def _quoted_name(string: String) -> FormulaError:
    return FormulaError(
        f"invalid term in model formula: {excerpt(string)} is a string. Name a variable without "
        "quotes, or in backticks"
    )


def excerpt(expr: Expr) -> str:
    """`expr` as text, cut short for an error message."""
    text = deparse(expr)
    return text if len(text) <= 80 else text[:77] + "..."
