"""From variables to rows of a design: learn an encoding once, and replay it on any rows."""

from pylm.design.missing import na_exclude, na_fail, na_omit

__all__ = ["na_exclude", "na_fail", "na_omit"]
