"""Exceptions and warnings, and the wording that they share."""

import re
import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from types import CodeType, FrameType
from typing import Any
from weakref import WeakKeyDictionary

_held: ContextVar[list[str] | None] = ContextVar("held warnings", default=None)
# Python shows a warning once for each line of a module, and at its prompt every input is line 1.
_shown: WeakKeyDictionary[CodeType, dict[Any, Any]] = WeakKeyDictionary()
# What tells the names of a series apart, as in x1, dose_a, groupB and vcovHC.
_TAGS = re.compile(r"\d|(?<=[._])[^\W_]$|(?<=[a-z])[A-Z]+$")


class PylmError(Exception):
    """The base of every fault that pylm reports.

    >>> try:
    ...     lm("mpg ~ wieght", data=mtcars)
    ... except PylmError as error:
    ...     print(error)
    object 'wieght' not found...
    """


class FormulaError(PylmError):
    """A formula or an R expression cannot be parsed, expanded or evaluated."""


class DataError(PylmError):
    """The data, or a file that holds them, cannot be used as asked."""


class ArgumentError(PylmError):
    """An argument has a value that the function cannot take."""


class FieldError(PylmError, AttributeError):
    """A result has no field of that name."""

    def __init__(self, message: str) -> None:
        # With no name to go by, Python adds no guess of its own, such as lm for lmer.
        super().__init__(message)
        self.name = None


class LabelError(PylmError, KeyError):
    """A result has no element, column or member of that name."""

    __str__ = PylmError.__str__  # A KeyError would put its message in quotes.


class LimitError(PylmError):
    """The input is past one of the stated limits."""


class FitError(PylmError):
    """A fit or an optimisation could not be carried out."""


class MissingLibrary(PylmError, ImportError):
    """An optional library is not installed."""


class PylmWarning(UserWarning):
    """A warning that R would give too.

    >>> import warnings
    >>> warnings.simplefilter("ignore", PylmWarning)
    """


def user_frame() -> tuple[FrameType, int]:
    """The nearest stack frame outside pylm, and how far above the caller it is."""
    frame, depth = sys._getframe(1), 0
    while frame.f_back and _is_internal(frame):
        frame, depth = frame.f_back, depth + 1
    return frame, depth


def _is_internal(frame: FrameType) -> bool:
    # Verbs dispatch through functools, whose frames lie between pylm's own.
    module = str(frame.f_globals.get("__name__"))
    return module.startswith("pylm.") or module in ("pylm", "functools")


def warn(message: str) -> None:
    """Raise a `PylmWarning` that points at the user's line."""
    if (held := _held.get()) is not None:
        held.append(message)
        return
    frame = user_frame()[0]
    code, module = frame.f_code, str(frame.f_globals.get("__name__"))
    shown = _shown.setdefault(code, {})
    warnings.warn_explicit(message, PylmWarning, code.co_filename, frame.f_lineno, module, shown)


def message(text: str) -> None:
    """R's ``message``: a remark that is neither a warning nor a part of the result."""
    print(text, file=sys.stderr)


@contextmanager
def held_warnings() -> Iterator[list[str]]:
    """List the messages of this thread's warnings instead of raising them."""
    messages: list[str] = []
    token = _held.set(messages)
    try:
        yield messages
    finally:
        _held.reset(token)


def needs_memory() -> DataError:
    """The refusal of a Dask frame, which names the function that the user called."""
    called = sys._getframe(max(user_frame()[1] - 1, 0)).f_code.co_name
    return DataError(
        f"{f'{called}()' if called[0].isalpha() else 'this'} needs the rows in memory, but they are"
        " in a Dask frame; use data.compute(), or a sample such as data.sample(frac=0.01).compute()"
    )


def did_you_mean(name: object, known: Iterable[object]) -> str:
    """A clause that offers the known name of which `name` is a slip of typing, or nothing.

    A name that is merely similar is not offered, since taking it would change the model: not
    ``wage`` for ``lwage``, ``x1`` for ``x3``, or ``glm`` for ``glmer``.
    """
    name, candidates = str(name), list(dict.fromkeys(map(str, known)))
    offers = [each for each in candidates if _letters(each) == _letters(name)] or [
        each
        for each in candidates
        if _is_slip(_letters(name), _letters(each)) and _TAGS.findall(each) == _TAGS.findall(name)
    ]
    return f"; did you mean '{offers[0]}'?" if len(offers) == 1 else ""


def _letters(name: str) -> str:
    return re.sub(r"[\s._()`]", "", name.casefold())


def _is_slip(typed: str, meant: str) -> bool:
    """Whether one letter is missing, extra, moved or wrong."""
    # Another first letter makes another word, and so does any other letter in a short one.
    is_other_word = typed[:1] != meant[:1] or len(typed) == len(meant) < 4
    if abs(len(typed) - len(meant)) > 1 or (is_other_word and sorted(typed) != sorted(meant)):
        return False
    return not _shortened(typed).isdisjoint(_shortened(meant))


def _shortened(name: str) -> set[str]:
    return {name[:place] + name[place + 1 :] for place in range(len(name) + 1)}


def match_choice(argument: str, given: object, choices: Sequence[str]) -> str:
    """The choice that `given` spells or abbreviates, as R's ``match.arg`` finds it."""
    if isinstance(given, str) and given:
        if given in choices:
            return given
        matches = [choice for choice in choices if choice.startswith(given)]
        if len(matches) == 1:
            return matches[0]
    listed = ", ".join(f'"{choice}"' for choice in choices)
    raise ArgumentError(f"'{argument}' should be one of {listed}, not {given!r}")
