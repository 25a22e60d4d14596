"""The table of R functions that expressions may call.

A function is ordinary Python under one of four decorators. Its parameters before ``/``, and its
``*args``, are *inputs*, with a value for each row. The rest are *settings*, fixed when the model
is fitted. Each annotation says how R's value is converted, and ``na_rm`` answers to ``na.rm``::

    @rowwise("clamp")
    def clamp(x: Floats, /, limit: float = 1) -> Floats: ...
"""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from types import NoneType, UnionType
from typing import Any, Literal, NamedTuple, TypeAlias, TypeVar, Union, get_args, get_origin

import numpy as np

from pylm.errors import ArgumentError, FormulaError, PylmError, did_you_mean
from pylm.floats import Floats
from pylm.matching import Signature
from pylm.rlang.values.coercion import as_factor, as_logical, as_numbers, as_text, strings_of
from pylm.rlang.values.kinds import Factor, Logical, Text, Value
from pylm.syntax.spelling import r_name

Kind: TypeAlias = Literal["rowwise", "summary", "learned", "whole"]
F = TypeVar("F", bound=Callable[..., Any])


class Step:
    """What a learned function returns: the row-wise function to apply, and its settings."""

    def __init__(self, function: str, **learned: Any) -> None:
        self.function, self.learned = function, learned


class ArgumentNames(NamedTuple):
    """A setting of this type is filled in with the names of the arguments in R's ``...``."""

    given: tuple[str | None, ...]
    #: The same, except that an unnamed variable gives its own name, as in ``cbind``.
    implied: tuple[str | None, ...]


@dataclass(frozen=True)
class Parameter:
    """A parameter of an R function. `convert` turns R's value into what the annotation asks."""

    name: str
    r_name: str
    convert: Callable[[Any], Any]
    is_input: bool
    default: object
    takes_null: bool
    place: int

    @property
    def is_required(self) -> bool:
        return self.default is inspect.Parameter.empty

    def setting(self, value: Value | None) -> Any:
        """`value`, converted for this parameter."""
        try:
            return None if value is None else self.convert(value)
        except PylmError as error:
            raise ArgumentError(f"invalid '{self.r_name}': {error}") from None


@dataclass(frozen=True, eq=False)
class RFunction:
    """A function that formulas may call. `kind` is the decorator that registered it."""

    name: str
    kind: Kind
    run: Callable[..., Any]

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        """The parameters in order. The `r_name` of ``*args`` is ``...``."""
        return tuple(
            Parameter(
                p.name,
                "..." if p.kind is p.VAR_POSITIONAL else _r_name(p.name),
                _converter(p.annotation),
                p.kind in (p.POSITIONAL_ONLY, p.VAR_POSITIONAL),
                p.default,
                NoneType in get_args(p.annotation),
                place,
            )
            for place, p in enumerate(self._signature)
            if p.annotation is not ArgumentNames
        )

    @cached_property
    def inputs(self) -> tuple[Parameter, ...]:
        return tuple(parameter for parameter in self.parameters if parameter.is_input)

    @cached_property
    def names_setting(self) -> str | None:
        """The parameter, if any, that takes the `ArgumentNames`."""
        return next((p.name for p in self._signature if p.annotation is ArgumentNames), None)

    @cached_property
    def _signature(self) -> list[inspect.Parameter]:
        return list(inspect.signature(self.run, eval_str=True).parameters.values())

    def apply(self, inputs: Sequence[Any], settings: Mapping[str, object]) -> Any:
        """Convert the inputs and run the function. A `Column` needs no conversion."""
        if self.kind in ("rowwise", "whole"):
            parameters, last = self.inputs, len(self.inputs) - 1
            inputs = [
                None if value is None else parameters[min(place, last)].convert(value)
                for place, value in enumerate(inputs)
            ]
        with np.errstate(all="ignore"):
            return self.run(*inputs, **settings)


@lru_cache(maxsize=1024)
def match_arguments(function: RFunction, names: tuple[str | None, ...]) -> tuple[Parameter, ...]:
    """The parameter that takes each argument of a call. An argument without a name has None."""
    known = {parameter.r_name: parameter for parameter in function.parameters}
    dots = known.pop("...", None)
    leading = [name for name in known if not dots or known[name].place < dots.place]
    # In Python, na_rm may stand for na.rm. In a formula it may not.
    keywords = [name for name in names if name and any(key.startswith(name) for key in known)]
    signature = Signature(tuple(known), tuple(leading), {}, "", "..." if dots else "", 0)
    places, found = signature.match(len(names), keywords)
    matched = []
    for name in names:
        if name in found and names.count(name) > 1:
            raise FormulaError(f"argument '{name}' is given more than once")
        if name and name not in found and not function.names_setting:
            raise FormulaError(f"unused argument '{name}'{did_you_mean(name, known)}")
        key = found.get(name, "") if name else places.pop(0) if places else ""
        if not (parameter := known.pop(key, dots)):
            raise FormulaError("too many arguments")
        matched.append(parameter)
    for name, parameter in known.items():
        if parameter.is_required:
            raise FormulaError(f"argument '{name}' is missing, with no default")
    return tuple(matched)


def _r_name(name: str) -> str:
    """R's name for a parameter. One underscore stands for a dot, and two for an underscore."""
    return r_name(name).replace("..", "_")


FUNCTIONS: dict[str, RFunction] = {}


def _registrar(kind: Kind) -> Callable[..., Callable[[F], F]]:
    def decorator(*names: str) -> Callable[[F], F]:
        def register(function: F) -> F:
            FUNCTIONS.update({name: RFunction(name, kind, function) for name in names})
            return function

        return register

    return decorator


# One function can serve several names, as in rowwise("sub")(partial(substitute, False)).
#: Each row of the result depends on that row of the inputs alone: ``log``, ``ifelse``.
rowwise = _registrar("rowwise")
#: Takes `Column` inputs and gives a constant, which `predict` reuses: ``mean``, ``quantile``.
summary = _registrar("summary")
#: Takes `Column` inputs and gives a `Step`, which is then applied to them: ``poly``, ``cut``.
learned = _registrar("learned")
#: Needs all rows at once and in order, so it cannot be replayed: ``rank``, ``diff``.
whole = _registrar("whole")


def _one_number(value: Value) -> float:
    numbers = as_numbers(value)
    if len(numbers) != 1 or np.isnan(numbers[0]):
        raise FormulaError("a single number is needed")
    return float(numbers[0])


def _one_integer(value: Value) -> int:
    number = _one_number(value)
    if not math.isfinite(number):
        raise FormulaError("a finite number is needed")
    return int(number)


def _one_string(value: Value) -> str:
    if len(strings := strings_of(as_text(value))) != 1 or strings[0] is None:
        raise FormulaError("a single string is needed")
    return strings[0]


_CONVERTERS: dict[object, Callable[[Any], Any]] = {
    Floats: as_numbers,
    Logical: as_logical,
    Factor: as_factor,
    Text: as_text,
    float: _one_number,
    int: _one_integer,
    bool: lambda value: bool(_one_number(value)),
    str: _one_string,
}


def _converter(annotation: object) -> Callable[[Any], Any]:
    """The conversion that an annotation asks for. A union of types asks for none."""
    if get_origin(annotation) in (Union, UnionType):
        choices = [choice for choice in get_args(annotation) if choice is not NoneType]
        annotation = choices[0] if len(choices) == 1 else None
    return _CONVERTERS.get(annotation, lambda value: value)
