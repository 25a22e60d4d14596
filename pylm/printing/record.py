"""Reports whose fields are read, and completed at a prompt, as those of an R list are."""

from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from pylm.errors import FieldError, did_you_mean
from pylm.printing.report import Report

T = TypeVar("T")


class _RecordType(type):
    def __dir__(cls) -> list[str]:
        # The plain REPL completes a class's names as well as the object's, and help() lists them.
        listed = getattr(cls, "field_names", ())
        return [name for name in super().__dir__() if name in listed or name.startswith("__")]


class Record(Report, metaclass=_RecordType):
    """Of `field_names`, those that a record has are all that it lists. The rest is internal."""

    __slots__ = ()
    field_names: ClassVar[tuple[str, ...]]

    def __dir__(self) -> list[str]:
        return sorted(set(self.field_names).intersection(super().__dir__()))

    def _abbreviated(self, name: str) -> Any:
        """R's ``$`` takes any start of a name that fits only one, as in ``fit$coef``."""
        known = () if name.startswith("_") else dir(self)
        matches = [name] if name in known else [each for each in known if each.startswith(name)]
        if len(matches) == 1:
            return object.__getattribute__(self, matches[0])
        hint = did_you_mean(name, known) or f"; the fields are {', '.join(matches or known)}"
        raise FieldError(f"there is no field '{name}'{hint if known else ''}")

    # Hidden from type checkers, so that they flag a misspelt name.
    if not TYPE_CHECKING:
        __getattr__ = _abbreviated


class costly_field(cached_property[T], property):
    """A cached property that tab completion leaves alone: it reads all but a `property`."""
