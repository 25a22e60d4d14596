"""The arguments of a likelihood, laid end to end as one vector of parameters."""

from __future__ import annotations

import keyword
import math
import reprlib
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pylm.errors import ArgumentError, did_you_mean
from pylm.floats import Floats, numeric_argument
from pylm.optimizers.arguments import Start, UserFunction, names_of, read_bounds
from pylm.optimizers.named import with_names
from pylm.optimizers.user_function import Evaluator, parameters_of

_LONGEST_DEFAULT = 20


def r_spelling(name: object) -> str:
    """``lambda_`` as R writes it, which Python cannot."""
    bare = str(name).removesuffix("_")
    return bare if keyword.iskeyword(bare) else str(name)


class Argument(NamedTuple):
    """One argument of the likelihood: its place in the vector, and the form that it takes."""

    name: str
    place: slice
    shape: tuple[int, ...]
    labels: tuple[str, ...]

    @property
    def parameter_names(self) -> list[str]:
        name, size = r_spelling(self.name), math.prod(self.shape)
        if self.labels:
            return [f"{name}.{label}" for label in self.labels]
        return [name] if size == 1 else [f"{name}{number + 1}" for number in range(size)]

    def taken_from(self, values: Floats) -> Any:
        if not self.shape:
            return values[self.place.start]
        part = values[self.place].reshape(self.shape, order="F").copy()
        return with_names(part, self.labels) if self.labels else part


class Likelihood:
    """`minuslogl`, with the starts, fixed values and bounds of all its parameters."""

    def __init__(self, arguments: Mapping[str, Any]) -> None:
        self.function: UserFunction = arguments["minuslogl"]
        self.defaults = _defaults(self.function)
        self.arguments = self._laid_out(arguments["start"], arguments["fixed"])
        self.names = [name for each in self.arguments for name in each.parameter_names]
        if repeated := [name for name, count in Counter(self.names).items() if count > 1]:
            raise ArgumentError(f"two parameters would be called '{repeated[0]}'; rename one")
        fixed = self._packed("fixed", arguments["fixed"])
        self.free = np.isnan(fixed)
        self.start = fixed
        for fallback in (arguments["start"], self.defaults):
            self.start = np.where(np.isnan(self.start), self._packed("start", fallback), self.start)
        for name in np.array(self.names)[~np.isfinite(self.start)]:
            raise ArgumentError(f"'{name}' needs a finite value in 'start' or 'fixed'")
        lower, upper = (self._packed(side, arguments[side]) for side in ("lower", "upper"))
        self.bounds = read_bounds(lower, upper, Start(self.start, self.names, self.start.shape))
        inside = self.start.clip(*self.bounds)
        for name in np.array(self.names)[(inside != self.start) & ~self.free]:
            raise ArgumentError(f"the fixed value of '{name}' is outside its bounds")
        self.start = inside

    @property
    def default_method(self) -> str:
        """The method of `optim` that R's ``mle`` would choose."""
        return "L-BFGS-B" if np.isfinite(self.bounds).any() else "BFGS"

    def evaluator(self) -> Evaluator:
        """`minuslogl` as a function of the vector of all the parameters."""
        function, arguments = self.function, self.arguments
        if any(each.shape for each in arguments):
            return Evaluator(
                lambda values: function(*[each.taken_from(values) for each in arguments]),
                "'minuslogl'",
                {},
                np.asarray,
            )
        return Evaluator(lambda values: function(*values), "'minuslogl'", {}, np.asarray)

    def of_some(self, varied: Any, values: Floats) -> Callable[[Floats], float]:
        """The function of the parameters that `varied` marks, with the others at `values`."""
        evaluate = self.evaluator().evaluate
        if varied.all():
            return evaluate

        def restricted(point: Floats) -> Any:
            full = values.copy()
            full[varied] = point
            return evaluate(full)

        return restricted

    def _laid_out(self, start: Any, fixed: Any) -> list[Argument]:
        """Each argument takes its form from its default, or else its start or its fixed value."""
        starts, held = _by_name(start), _by_name(fixed)
        if len(self.defaults) == 1 and start is not None and not starts:
            starts = {r_spelling(name): start for name in self.defaults}
        arguments, end = [], 0
        for name, default in self.defaults.items():
            given = [each[r_spelling(name)] for each in (starts, held) if r_spelling(name) in each]
            if not given and _looks_like_data(name, default):
                raise ArgumentError(
                    f"'{name}' would be estimated, since every argument of 'minuslogl' is a"
                    " parameter; if it is not one, put it after a * in the signature, and if it"
                    " is, give it in 'start'"
                )
            example = next(each for each in (default, *given, 0.0) if each is not None)
            shape = _numbers(name, example).shape
            place = slice(end, end := end + math.prod(shape))
            labels = tuple(names_of(example) or ())
            labels = labels if len(set(labels)) == math.prod(shape) else ()
            arguments.append(Argument(name, place, shape, labels))
        return arguments

    def _packed(self, what: str, given: Any) -> Floats:
        """A value for each parameter, or NaN where none is given.

        A name may be an argument's or, as in the coefficients of an earlier fit, an element's.
        """
        packed, is_bound = np.full(len(self.names), np.nan), what in ("lower", "upper")
        arguments = {r_spelling(each.name): each for each in self.arguments}
        places = {name: slice(number, number + 1) for number, name in enumerate(self.names)}
        places |= {name: each.place for name, each in arguments.items()}

        def fill(place: slice, name: str, value: Any) -> None:
            values, size = _numbers(name, value).ravel(order="F"), len(packed[place])
            if len(values) != size and not (is_bound and len(values) == 1):
                raise ArgumentError(f"'{name}' has {len(values)} values, but should have {size}")
            packed[place] = values

        def fill_named(name: str, value: Any) -> None:
            if name not in places:
                raise ArgumentError(
                    "some named values are not arguments to the supplied log-likelihood:"
                    f" '{what}' has '{name}'{did_you_mean(name, places)}"
                )
            if name in arguments and arguments[name].labels and names_of(value):
                for label, element in value.items():
                    fill_named(f"{name}.{label}", element)
            elif is_bound and names_of(value) and len(value) < len(packed[places[name]]):
                raise ArgumentError(
                    f"'{what}${name}' has names, but the start of '{name}' has none"
                )
            else:
                fill(places[name], f"{what}${name}", value)

        if given is not None and names_of(given) is None:
            fill(slice(None), what, given)
        for name, value in _by_name(given).items():
            fill_named(name, value)
        return packed


def _by_name(given: Any) -> dict[str, Any]:
    """The values of a dict or a named vector, under R's names. A plain vector has none."""
    if given is None or names_of(given) is None:
        return {}
    return {r_spelling(name): value for name, value in given.items() if value is not None}


def _looks_like_data(name: str, default: Any) -> bool:
    """Python's idiom ``x=x`` binds a sample or a setting to a function as a default."""
    if isinstance(default, bool | str | pd.DataFrame):
        return True
    values = np.empty(0) if default is None else _numbers(name, default).ravel()
    return len(values) > _LONGEST_DEFAULT and len(pd.unique(values)) > 1


def _numbers(name: str, value: Any) -> Floats:
    return numeric_argument(name, list(value.values()) if isinstance(value, Mapping) else value)


def _defaults(function: UserFunction) -> dict[str, Any]:
    """The parameters, with None for those that have no default. Keyword-only ones are not any."""
    if not callable(function):
        raise ArgumentError(f"'minuslogl' must be a function, not {reprlib.repr(function)}")
    defaults = {}
    for each in parameters_of(function):
        if each.kind <= each.POSITIONAL_OR_KEYWORD:
            defaults[each.name] = None if each.default is each.empty else each.default
        elif each.kind is each.KEYWORD_ONLY and each.default is each.empty:
            raise ArgumentError(f"'minuslogl' must not require '{each.name}' by keyword")
    if not defaults:
        raise ArgumentError("'minuslogl' must have a named argument for each parameter")
    return defaults
