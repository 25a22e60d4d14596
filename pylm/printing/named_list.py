"""R's named list, as the base of results that hold one thing for each term or stratum."""

from typing import TypeVar

from pylm.errors import FieldError, LabelError, did_you_mean
from pylm.printing.lists import Style, format_value
from pylm.printing.report import Report
from pylm.tracebacks import short_tracebacks

T = TypeVar("T")


class _NoMemberError(FieldError, LabelError):
    """A member may be asked for as an attribute or as a key."""


class NamedList(Report, dict[str, T]):
    """A dict whose members are also attributes, and can be taken by their position from 0."""

    @short_tracebacks
    def __getitem__(self, key: str | int) -> T:
        if key in self:
            return super().__getitem__(str(key))
        if key in range(-len(self), len(self)):
            return list(self.values())[int(key)]
        hint = did_you_mean(str(key), self) or f"; the members are {', '.join(self)}"
        raise _NoMemberError(f"there is no member {key!r}{hint}")

    @short_tracebacks
    def __getattr__(self, name: str) -> T:
        return self[name]

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return format_value(dict(self), Style(digits, signif_stars))
