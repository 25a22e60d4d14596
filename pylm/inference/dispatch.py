"""Verbs choose their method by the type of the fit, as R's generics do."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from functools import singledispatch
from typing import Any, NoReturn, TypeVar

from pylm.errors import ArgumentError, did_you_mean
from pylm.models.fit import Fit
from pylm.models.lm import MultipleResponses

M = TypeVar("M", bound=Callable[..., Any])


class Verb:
    """The methods behind one public function, which gives them a typed signature."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._methods = singledispatch(lambda subject, *_, **__: refuse(name, subject))

    def register(self, *kinds: type) -> Callable[[M], M]:
        def decorator(method: M) -> M:
            for kind in kinds:
                self._methods.register(kind, method)
            return method

        return decorator

    def __call__(self, subject: object, /, *arguments: Any, **options: Any) -> Any:
        method = self._methods.dispatch(type(subject))
        try:
            return method(subject, *arguments, **options)
        except TypeError:
            known = inspect.signature(method).parameters
            takes_any = any(each.kind is each.VAR_KEYWORD for each in known.values())
            if takes_any or options.keys() <= known.keys():
                raise
        # As in R, the start of an argument's name will do: predict(fit, new=d, se=True).
        names, placed = list(known)[1:], list(arguments)
        for option in options.keys() - known.keys():
            taken = {*options, *(n for n, v in zip(names, placed, strict=False) if v is not None)}
            matches = [name for name in names if name.startswith(option) and name not in taken]
            if len(matches) != 1:
                raise ArgumentError(
                    f"{self.name}() has no argument '{option}' for {_describe(subject)}"
                    + did_you_mean(option, names)
                )
            if (place := names.index(matches[0])) < len(placed):
                placed[place] = options.pop(option)
            else:
                options[matches[0]] = options.pop(option)
        return method(subject, *placed, **options)


def refuse(verb: str, subject: object) -> NoReturn:
    hint = "; use it on each of its .fits" if isinstance(subject, MultipleResponses) else ""
    raise ArgumentError(f"{verb}() does not apply to {_describe(subject)}{hint}")


def _describe(subject: object) -> str:
    if isinstance(subject, MultipleResponses):
        return "a fit with several responses"
    if isinstance(subject, Fit):
        return f"a fit from {subject.function}()"
    return f"an object of type {type(subject).__name__}"
