"""Reports with named fields, which behave like the members of an R list."""

from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from pylm.errors import FieldError, did_you_mean
from pylm.printing.report import Report
from pylm.tracebacks import short_tracebacks

T = TypeVar("T")


class _RecordType(type):
    def __dir__(cls) -> list[str]:
        # Tab completion and help() also list the names of the class, so hide its internals too.
        listed = getattr(cls, "field_names", "").split()
        return [name for name in super().__dir__() if name in listed or name.startswith("__")]


class Record(Report, metaclass=_RecordType):
    """A report whose public fields are named in `field_names`.

    ``dir`` and tab completion show only those that this record has. Other attributes are internal.
    """

    __slots__ = ()
    field_names: ClassVar[str] = ""

    def __init_subclass__(cls) -> None:
        """A class lists only the fields that it adds."""
        super().__init_subclass__()
        cls.field_names = " ".join(vars(base).get("field_names", "") for base in cls.__mro__)

    def __dir__(self) -> list[str]:
        return sorted(set(self.field_names.split()).intersection(super().__dir__()))

    def _abbreviated(self, name: str) -> Any:
        """The one field whose name starts with `name`, as R's ``$`` allows in ``fit$coef``."""
        known = () if name.startswith("_") else dir(self)
        matches = [name] if name in known else [each for each in known if each.startswith(name)]
        if len(matches) == 1:
            return object.__getattribute__(self, matches[0])
        hint = did_you_mean(name, known) or f"; the fields are {', '.join(matches or known)}"
        raise FieldError(f"there is no field '{name}'{hint if known else ''}")

    @short_tracebacks
    def __getitem__(self, name: str) -> Any:
        """A field by its name in R, as in ``fit[["fitted.values"]]``."""
        if not isinstance(name, str):
            raise FieldError(f"this result has only fields, which are {', '.join(dir(self))}")
        return self._abbreviated(name.replace(".", "_"))

    # Hidden from type checkers, so that they flag a misspelt name.
    if not TYPE_CHECKING:

        @short_tracebacks
        def __getattr__(self, name):
            return self._abbreviated(name)


class costly_field(cached_property[T], property):
    """A cached property that tab completion does not compute.

    Completion evaluates every attribute that is not a `property`, so this class is one.
    """
