"""The base of every result that prints as R's text."""

from typing import Any

from pylm.printing.streams import with_printable_signs
from pylm.settings import current


class Report:
    """A result whose ``repr`` and ``str`` are R's text.

    A subclass supplies `render`. If it is a dataclass, declare it with ``repr=False``.
    """

    __slots__ = ()

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        """R's text, ending in a newline. The arguments are those of `rprint`."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return with_printable_signs(self.render().removesuffix("\n"))

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        # Without this, IPython lays out reports that are also dicts or tuples in its own way.
        printer.text(repr(self))


def report_digits(digits: int | None = None) -> int:
    """`digits` if given, or else R's default for reports: three fewer than the option."""
    return digits or max(3, current().digits - 3)
