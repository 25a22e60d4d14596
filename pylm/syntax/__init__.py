"""R's syntax: parsing, deparsing, the algebra of terms and the Call line."""

from pylm.syntax.formulas import Formula, reformulate

__all__ = ["Formula", "reformulate"]
