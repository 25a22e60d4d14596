"""R's formats for numbers, vectors and tables. Nothing here knows about models."""

from pylm.printing.console import rprint

__all__ = ["rprint"]
