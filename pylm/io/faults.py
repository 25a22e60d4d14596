"""The error of a file that cannot be read as it stands, and the options that would settle it."""

import re
import shlex
from typing import NamedTuple

from pylm.errors import DataError


class Remedy(NamedTuple):
    """An option's value that would settle a fault, and when it is the right one."""

    option: str
    value: object
    purpose: str

    def as_flag(self) -> str:
        flag = re.sub("_|(?=[A-Z])", "-", self.option).lower()
        if isinstance(self.value, bool):
            return f"--{'' if self.value else 'no-'}{flag} {self.purpose}"
        values = self.value if isinstance(self.value, list) else [self.value]
        if isinstance(self.value, dict):
            values = [f"{key}={value}" for key, value in self.value.items()]
        flags = (f"--{flag}={shlex.quote(str(value))}" for value in values)
        return f"{' '.join(flags)} {self.purpose}"


def keep_as_text(name: str) -> Remedy:
    return Remedy("colClasses", {name: "character"}, "to keep the column as text")


class ReadError(DataError):
    """A file cannot be read as it stands; the message names the options that would settle it."""

    def __init__(self, cause: str, *remedies: Remedy) -> None:
        super().__init__(cause, *remedies)
        self.cause, self.remedies = cause, remedies

    def __str__(self) -> str:
        return self._advise([f"{name}={value!r} {when}" for name, value, when in self.remedies])

    def for_command_line(self) -> str:
        """The message with its options spelt as flags."""
        return self._advise([remedy.as_flag() for remedy in self.remedies])

    def without(self, *options: str) -> "ReadError":
        """The error, less the remedies that the caller has no way to apply."""
        return ReadError(
            self.cause, *(each for each in self.remedies if each.option not in options)
        )

    def _advise(self, advice: list[str]) -> str:
        return f"{self.cause}; pass {', or '.join(advice)}" if advice else self.cause
