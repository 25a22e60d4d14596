"""R's matching of arguments: by full name, then by the start of a name, then by position."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, lru_cache, wraps
from itertools import takewhile
from types import FrameType
from typing import Any, NamedTuple, TypeVar, cast

from pylm.argument_kinds import as_flag, cause_of, flags_of
from pylm.errors import ArgumentError, PylmError, did_you_mean
from pylm.tracebacks import shorten_traceback, users_frames

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")

# R's packages call the first argument of a verb by any of these names.
_SUBJECT = ("object", "x", "model", "mod", "fit")


class Signature(NamedTuple):
    """A function's parameters. `rest` and `further` are its ``*`` and ``**`` ones, or "".

    `unnamed` counts the required ones that Python takes only by position. `aliases` gives the
    parameter for each name that `also_called` added.
    """

    names: tuple[str, ...]
    positional: tuple[str, ...]
    defaults: Mapping[str, object]
    rest: str
    further: str
    unnamed: int
    aliases: Mapping[str, str] = {}

    def match(self, count: int, keywords: Iterable[str]) -> tuple[list[str], dict[str, str]]:
        """The parameters for `count` unnamed arguments, and for each keyword that has one."""
        free = {_plain(name): name for name in self.names}
        # A ``**options`` has more of pylm's own. Any other holds the user's names, as in c(a=1).
        abbreviates = self.further in ("", "options")
        meant = {key: _plain(self.aliases.get(key, key)) for key in keywords}
        found = {key: free.pop(name) for key, name in meant.items() if name in free}
        for key in (key for key in keywords if key not in found and abbreviates):
            starts = _started_by(key, free)
            if not count and key in _SUBJECT and self.names[0] in _SUBJECT:
                starts = [name for name in self.names[:1] if name in free]
            if len(starts) == 1:
                found[key] = free.pop(starts[0])
        return [name for name in self.positional if _plain(name) in free][:count], found

    def bind(self, arguments: Sequence[T], keywords: Mapping[str, T]) -> dict[str, T]:
        """The arguments by parameter. A keyword that has none keeps its name."""
        places, matches = self.match(len(arguments), keywords)
        named = {matches.get(key, key): value for key, value in keywords.items()}
        return dict(zip(places, arguments, strict=False)) | named


def _plain(name: str) -> str:
    # The keys of a dict of arguments may not be text.
    return str(name).replace(".", "_").rstrip("_")


def _started_by(key: str, names: Iterable[str]) -> list[str]:
    # A method's "self" is no argument of the user's, so "se" does not abbreviate it.
    return [name for name in names if name.startswith(_plain(key)) and name != "self"]


@cache
def signature_of(function: Callable[..., object]) -> Signature:
    parameters = inspect.signature(function).parameters.values()
    starred = {each.kind: each.name for each in parameters}
    named = [
        each for each in parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    ]
    return Signature(
        tuple(each.name for each in named),
        tuple(each.name for each in named if each.kind is not each.KEYWORD_ONLY),
        {each.name: each.default for each in named if each.default is not each.empty},
        starred.get(inspect.Parameter.VAR_POSITIONAL, ""),
        starred.get(inspect.Parameter.VAR_KEYWORD, ""),
        sum(each.kind is each.POSITIONAL_ONLY and each.default is each.empty for each in named),
        getattr(inspect.unwrap(function), "aliases", {}),
    )


def also_called(**aliases: str) -> Callable[[F], F]:
    """Give parameters further names, as in ``also_called(fml="formula")``."""

    def mark(function: F) -> F:
        vars(function)["aliases"] = aliases
        return function

    return mark


def call_matched(
    function: Callable[..., Any],
    arguments: Sequence[object],
    keywords: Mapping[str, object],
    called: str,
) -> Any:
    """Call `function` as R would. `called` names it in messages, as in "lm()"."""
    for key, name, may_be_none in _flags_passed(function, len(arguments), *keywords):
        value = arguments[key] if isinstance(key, int) else keywords[key]
        if (flag := as_flag(name, value, may_be_none)) is value:
            continue
        if isinstance(key, int):
            arguments = [*arguments[:key], flag, *arguments[key + 1 :]]
        else:
            keywords = {**keywords, key: flag}
    try:
        if _is_ordinary(function, len(arguments), *keywords):
            return function(*arguments, **keywords)
        leading, named = _rearranged(function, arguments, keywords, called)
        return function(*leading, **named)
    except PylmError:
        raise
    except Exception as error:
        given = signature_of(function).bind(arguments, keywords)
        if not users_frames(error) and (cause := cause_of(error, function, given, called)):
            raise cause from error
        raise


@lru_cache(maxsize=1024)
def _flags_passed(
    function: Callable[..., object], count: int, *keywords: str
) -> list[tuple[int | str, str, bool]]:
    """The place or keyword of each flag in a call, its name, and whether it may be None."""
    places, matches = signature_of(function).match(count, keywords)
    flags = flags_of(function)
    passed: list[tuple[int | str, str]] = [*enumerate(places), *matches.items()]
    return [(key, name, flags[name]) for key, name in passed if name in flags]


def _rearranged(
    function: Callable[..., object],
    arguments: Sequence[object],
    keywords: Mapping[str, object],
    called: str,
) -> tuple[list[object], dict[str, object]]:
    """The arguments of R's call, as Python must pass them."""
    signature = signature_of(function)
    places, matches = signature.match(len(arguments), keywords)
    named = dict(zip(places, arguments, strict=False))
    named |= {name: keywords[key] for key, name in matches.items()}
    further = {key: value for key, value in keywords.items() if key not in matches}
    for key in (signature.aliases.get(key, key) for key in further):
        if not signature.further or _plain(key) in map(_plain, signature.names):
            raise ArgumentError(_unmatched(called, key, signature.names))
    if (rest := arguments[len(places) :]) and not signature.rest:
        most = len(signature.positional)
        raise ArgumentError(f"{called} has too many unnamed arguments; it takes at most {most}")
    for name in signature.names:
        if name not in named and name not in signature.defaults:
            raise ArgumentError(f"{called} needs the argument '{name}'")
    leading = [named.pop(name) for name in takewhile(named.__contains__, signature.positional)]
    return [*leading, *rest], named | further


def _unmatched(called: str, key: str, names: Sequence[str]) -> str:
    starts = _started_by(key, names)
    if len(starts) > 1 and _plain(key) not in map(_plain, starts):
        return f"in {called}, '{key}' could mean {' or '.join(map(repr, starts))}"
    if starts:
        return f"{called} was given '{min(starts, key=len)}' twice"
    return f"{called} has no argument '{key}' in pylm{did_you_mean(key, names)}"


def other_form(
    other: Callable[..., object], applies: Callable[[Sequence[object], Mapping[str, object]], bool]
) -> Callable[[F], F]:
    """Have a public function pass some calls to `other`, whose parameters differ from its own."""

    def mark(function: F) -> F:
        vars(function)["other_form"] = other, applies
        return function

    return mark


def with_matching(function: F) -> F:
    """The public form of a function: R's matching, and short tracebacks for pylm's errors."""
    other, applies = vars(function).get("other_form", (None, None))
    called = f"{function.__name__}()"

    def public(*arguments: Any, **keywords: Any) -> Any:
        try:
            form = other if other and applies and applies(arguments, keywords) else function
            return call_matched(form, arguments, keywords, called)
        except PylmError as error:
            shorten_traceback(error)
            raise

    public.__code__ = public.__code__.replace(co_name=function.__name__)
    return cast(F, wraps(function)(public))


@lru_cache(maxsize=1024)
def _is_ordinary(function: Callable[..., object], count: int, *keywords: str) -> bool:
    """Whether Python reads a call with `count` unnamed arguments and these keywords as R does."""
    signature = signature_of(function)
    places, matches = signature.match(count, keywords)
    return (
        tuple(places) == signature.positional[:count]
        and (count == len(places) or bool(signature.rest))
        and all(matches.get(key, key if signature.further else "") == key for key in keywords)
        and {*places, *keywords, *signature.defaults}.issuperset(signature.names)
        and signature.unnamed <= count
    )


def as_passed(public: FrameType) -> dict[str, object]:
    """What the user passed, by parameter, to the public function that runs in a frame."""
    if public.f_globals is not globals():
        return {}
    held = public.f_locals
    function, arguments, keywords = held["function"], held["arguments"], held["keywords"]
    signature = signature_of(function)
    if _is_ordinary(function, len(arguments), *keywords):
        return dict(zip(signature.positional, arguments, strict=False), **keywords)
    return signature.bind(arguments, keywords)


def full_names(keywords: Iterable[str], names: tuple[str, ...], called: str) -> dict[str, str]:
    """The one of `names` that each keyword spells or starts."""
    matches = Signature(names, (), {}, "", "", 0).match(1, keywords)[1]
    for key in keywords:
        if key not in matches:
            raise ArgumentError(_unmatched(called, key, names))
    return matches
