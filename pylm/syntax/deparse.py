"""From a tree back to text, as R's ``deparse`` writes it."""

import math

from pylm.printing.numbers import number_text
from pylm.printing.text import escape
from pylm.printing.words import name_text
from pylm.syntax.tree import (
    Argument,
    Call,
    Chain,
    Dollar,
    Expr,
    Index,
    Keyword,
    Name,
    Number,
    Paren,
    Qualified,
    String,
    Unary,
    Verbatim,
)

# Levels of precedence, from the lowest to the highest.
_TILDE, _OR, _AND, _NOT, _COMPARE, _SUM = range(6)
_PRODUCT, _SPECIAL, _RANGE, _SIGN, _POWER, _ATOM = range(6, 12)
_PREFIX = {"~": _TILDE, "!": _NOT, "-": _SIGN, "+": _SIGN}
_INFIX = {
    "~": _TILDE,
    **dict.fromkeys(("|", "||"), _OR),
    **dict.fromkeys(("&", "&&"), _AND),
    **dict.fromkeys(("<", "<=", ">", ">=", "==", "!="), _COMPARE),
    **dict.fromkeys(("+", "-"), _SUM),
    **dict.fromkeys(("*", "/"), _PRODUCT),
    ":": _RANGE,
    "^": _POWER,
}
# R writes these operators without spaces, and never breaks a line after them.
_TIGHT = frozenset({"/", "^", ":", "%%", "%/%"})
_LABEL_CUTOFF = 500


def deparse(expr: Expr, *, exact: bool = False) -> str:
    """`expr` on one line. With `exact`, numbers keep any digits beyond the 15 that R writes."""
    return _Writer(exact=exact).lines_of(expr)[0]


def deparse_lines(expr: Expr, cutoff: int = 60) -> list[str]:
    """`expr` as lines. Each breaks at the first operator or comma after `cutoff` bytes."""
    return _Writer(cutoff).lines_of(expr)


def coefficient_label(expr: Expr) -> str:
    """A variable as the names of terms and coefficients show it: ``2L`` loses its ``L``."""
    return "\n".join(_Writer(_LABEL_CUTOFF, marks_types=False).lines_of(expr))


def variable_label(expr: Expr) -> str:
    """A variable as a model frame names its column: a bare name has no backticks."""
    return expr.name if isinstance(expr, Name) else " ".join(deparse_lines(expr, _LABEL_CUTOFF))


def binds_loosely(expr: Expr) -> bool:
    """Whether `expr` needs brackets to be an operand of a sum, as ``a > b`` does."""
    return _trailing_level(expr) < _SUM


class _Writer:
    """Writes a tree as lines of text. `marks_types` keeps the L of 2L and the type of NA_real_."""

    def __init__(
        self, cutoff: float = math.inf, *, marks_types: bool = True, exact: bool = False
    ) -> None:
        self.exact = exact
        self.cutoff = cutoff
        self.marks_types = marks_types
        self.lines: list[list[str]] = [[]]
        self.width = self.indent = 0

    def lines_of(self, expr: Expr) -> list[str]:
        self.write(expr)
        return ["".join(line) for line in self.lines]

    def put(self, text: str) -> None:
        self.lines[-1].append(text)
        self.width += len(text.encode(errors="replace"))

    def wrap(self, indented: bool) -> bool:
        """Start a new line if this one is full, and return whether the caller has now indented.

        A call indents once, however many lines it takes; `indented` says if it already has.
        """
        if self.width <= self.cutoff:
            return indented
        self.indent += not indented
        self.lines.append([])
        self.width = 0
        self.put("    " * min(self.indent, 4) + "  " * (self.indent - 4))
        return True

    def write(self, expr: Expr, bracketed: bool = False) -> None:
        if bracketed:
            expr = Paren(expr)
        match expr:
            case Name(name):
                self.put(name_text(name))
            case Chain():
                self.write_chain(expr)
            case Number(value, True):
                self.put(f"{value:.0f}" + "L" * self.marks_types)
            case Number(value):
                text = number_text(value)
                self.put(repr(value) if self.exact and float(text) != value else text)
            case String(value):
                self.put(escape(value, '"'))
            case Keyword(word):
                self.put(word if self.marks_types or not word.startswith("NA_") else "NA")
            case Verbatim(text):
                self.put(text)
            case Paren(inner):
                self.put("(")
                self.write(inner)
                self.put(")")
            case Unary(operator, operand):
                self.put(operator)
                self.write(operand, _needs_brackets(operand, _PREFIX[operator]))
            case Qualified(package, name):
                self.put(f"{name_text(package)}::{name_text(name)}")
            case Call(function, arguments, package):
                prefix = f"{name_text(package)}::" if package else ""
                self.write_arguments(f"{prefix}{name_text(function)}(", arguments, ")")
            case Index(target, bracket, arguments):
                self.write(target, _trailing_level(target) < _ATOM)
                self.write_arguments(bracket, arguments, "]" * len(bracket))
            case Dollar(target, name):
                self.write(target, _trailing_level(target) < _ATOM)
                self.put(f"${name_text(name)}")

    def write_chain(self, chain: Chain) -> None:
        level = _infix_level(chain)
        first, *others = chain.operands
        groups_left = level not in (_POWER, _COMPARE)
        self.write(first, _trailing_level(first) < level + (not groups_left))
        for count, (operator, operand) in enumerate(zip(chain.operators, others, strict=True), 1):
            tight = operator in _TIGHT
            self.put(operator if tight else f" {operator} ")
            indented = not tight and self.wrap(False)
            captures_next = count < len(others) and _trailing_level(operand) < level
            self.write(operand, captures_next or _needs_brackets(operand, level))
            self.indent -= indented

    def write_arguments(self, opener: str, arguments: tuple[Argument, ...], closer: str) -> None:
        self.put(opener)
        indented = False
        for position, argument in enumerate(arguments):
            if position:
                self.put(", ")
                indented = self.wrap(indented)
            if argument.name is not None:
                self.put(f"{name_text(argument.name)} = ")
            if argument.value is not None:
                self.write(argument.value)
        self.indent -= indented
        self.put(closer)


def _infix_level(expr: Expr) -> int:
    """The precedence of the infix operators of `expr`, or the highest if it has none."""
    return _INFIX.get(expr.operators[0], _SPECIAL) if isinstance(expr, Chain) else _ATOM


def _needs_brackets(operand: Expr, level: int) -> bool:
    """Whether `operand` needs brackets to the right of an operator of this `level`."""
    return _infix_level(operand) < level + (level != _POWER)


def _trailing_level(expr: Expr) -> int:
    """The lowest precedence among the unbracketed operators at the right-hand end of `expr`.

    Such an operator could capture what is written next: ``a * !b`` and ``+ c`` read as
    ``a * !(b + c)``.
    """
    level = _ATOM
    while isinstance(expr, Chain | Unary):
        if isinstance(expr, Chain):
            own, expr = _infix_level(expr), expr.operands[-1]
        else:
            own, expr = _PREFIX[expr.operator], expr.operand
        level = min(level, own)
        if _needs_brackets(expr, own):
            break
    return min(level, _SIGN) if isinstance(expr, Number) and expr.value < 0 else level
