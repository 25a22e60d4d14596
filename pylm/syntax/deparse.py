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

# Levels of precedence, from the loosest.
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
# No space stands around these, and no line ends after them.
_TIGHT = frozenset({"/", "^", ":", "%%", "%/%"})
_LABEL_CUTOFF = 500


def deparse(expr: Expr, *, exact: bool = False) -> str:
    """`expr` on one line. With `exact`, a number keeps any digits that it has past R's 15."""
    return _Writer(exact=exact).lines_of(expr)[0]


def deparse_lines(expr: Expr, cutoff: int = 60) -> list[str]:
    """`expr` in lines, each of which ends at the first chance past `cutoff` bytes."""
    return _Writer(cutoff).lines_of(expr)


def coefficient_label(expr: Expr) -> str:
    """A variable as the names of terms and coefficients show it: ``2L`` loses its ``L``."""
    return "\n".join(_Writer(_LABEL_CUTOFF, marks_types=False).lines_of(expr))


def variable_label(expr: Expr) -> str:
    """A variable as a model frame names its column: a bare name has no backticks."""
    return expr.name if isinstance(expr, Name) else " ".join(deparse_lines(expr, _LABEL_CUTOFF))


def binds_loosely(expr: Expr) -> bool:
    """Whether `expr` would come apart, or take in what follows, as an operand of a sum."""
    return _open_level(expr) < _SUM


class _Writer:
    def __init__(
        self, cutoff: float = math.inf, *, marks_types: bool = True, exact: bool = False
    ) -> None:
        self.exact = exact
        self.cutoff = cutoff
        self.marks_types = marks_types
        self.lines: list[list[str]] = [[]]
        self.width = 0
        self.indent = 0

    def lines_of(self, expr: Expr) -> list[str]:
        self.write(expr)
        return ["".join(line) for line in self.lines]

    def put(self, text: str) -> None:
        self.lines[-1].append(text)
        self.width += len(text.encode(errors="replace"))

    def wrap(self, indented: bool) -> bool:
        """End a full line. A construct indents once: say whether this one now has."""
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
            case Number(value, True) if self.marks_types:
                self.put(f"{value:.0f}L")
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
                self.write(operand, _too_loose(operand, _PREFIX[operator]))
            case Qualified(package, name):
                self.put(f"{name_text(package)}::{name_text(name)}")
            case Call(function, arguments, package):
                prefix = f"{name_text(package)}::" if package else ""
                self.write_arguments(f"{prefix}{name_text(function)}(", arguments, ")")
            case Index(target, bracket, arguments):
                self.write(target, _open_level(target) < _ATOM)
                self.write_arguments(bracket, arguments, "]" * len(bracket))
            case Dollar(target, name):
                self.write(target, _open_level(target) < _ATOM)
                self.put(f"${name_text(name)}")

    def write_chain(self, chain: Chain) -> None:
        level = _infix_level(chain)
        first, *others = chain.operands
        groups_left = level not in (_POWER, _COMPARE)
        self.write(first, _open_level(first) < level + (not groups_left))
        for count, (operator, operand) in enumerate(zip(chain.operators, others, strict=True), 1):
            tight = operator in _TIGHT
            self.put(operator if tight else f" {operator} ")
            indented = not tight and self.wrap(False)
            seizes_next = count < len(others) and _open_level(operand) < level
            self.write(operand, seizes_next or _too_loose(operand, level))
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
    """How tightly the operands of `expr` hold together."""
    return _INFIX.get(expr.operators[0], _SPECIAL) if isinstance(expr, Chain) else _ATOM


def _too_loose(operand: Expr, level: int) -> bool:
    """Whether `operand` needs brackets to the right of an operator of this `level`."""
    return _infix_level(operand) < level + (level != _POWER)


def _open_level(expr: Expr) -> int:
    """The loosest operator along the right edge of `expr`, which could seize what follows."""
    level = _ATOM
    while isinstance(expr, Chain | Unary):
        if isinstance(expr, Chain):
            own, expr = _infix_level(expr), expr.operands[-1]
        else:
            own, expr = _PREFIX[expr.operator], expr.operand
        level = min(level, own)
        if _too_loose(expr, own):
            break
    return min(level, _SIGN) if isinstance(expr, Number) and expr.value < 0 else level
