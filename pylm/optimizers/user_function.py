"""Call a user's function so that it meets overflow and NaN as its R original would."""

import contextlib
import contextvars
import inspect
import math
import reprlib
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from pylm.arguments import one_number
from pylm.errors import ArgumentError, FitError
from pylm.floats import Floats
from pylm.optimizers import missing_values
from pylm.optimizers.arguments import Start, UserFunction, as_vector
from pylm.optimizers.float_errors import is_float_error, repeat_without_raising
from pylm.optimizers.named import with_names


class Evaluator:
    """One of the user's functions. Call `evaluate` inside ``with propagating_nan()``.

    ``argument_at(point)`` makes the function's argument, anew for each call. ``evaluate(point)``
    gives one number or, if `is_vector`, an array that may share the memory of the user's result.
    `error` is the last error of arithmetic for which it gave NaN.
    """

    def __init__(
        self,
        function: UserFunction,
        what: str,
        extra: Mapping[str, object],
        argument_at: UserFunction,
        is_vector: bool = False,
    ) -> None:
        self._function, self._argument_at = _bind(function, what, extra), argument_at
        self._result_name, self._is_vector = f"the result of {what}", is_vector
        self._what, self._call_name = what, what.strip("'") + "(...)"
        self._missing = missing_values.MissingValues()
        self.error: Exception | None = None
        # The methods silence NumPy for their own arithmetic. Its error state is a context
        # variable, so the user's function keeps its own by running in the caller's context.
        context = contextvars.copy_context()
        context.run(missing_values.current.set, self._missing)
        run: UserFunction = context.run
        self.evaluate = partial(run, self._evaluate)

    def _evaluate(self, point: Any) -> Any:
        missing = self._missing
        if missing.stage == "unknown":
            return missing.learn(partial(self._evaluate, point))
        if missing.masked:
            missing.masked.clear()
        try:
            result = self._function(self._argument_at(point))
        except Exception as error:
            if not is_float_error(error):
                raise
            result = self._recover(point, error)
        if not self._is_vector:
            if isinstance(result, float):
                return float(result)
            return one_number(self._call_name, as_vector(_real(result), self._result_name))
        if type(result) is np.ndarray and result.dtype == np.float64:
            return result.ravel("F")
        return as_vector(_real(result), self._result_name)

    @property
    def skips_missing_data(self) -> bool:
        """Whether pandas has left out missing values of the data, without being told to."""
        return bool(self._missing.in_data)

    def initial_value(self, point: Any) -> float:
        """The value at the start of a search, which must be finite."""
        value: float = self.evaluate(point)
        if not math.isfinite(value):
            raise self.refusal_of_start(value) from self.error
        return value

    def refusal_of_start(self, value: float) -> FitError:
        cause = f"gives {value}, which is not finite"
        if self.error:
            cause = f"raises {self.error!r}"
        elif math.isnan(value):
            advice = f"try other values or, {missing_values.HOW_TO_SKIP}"
            cause = f"gives NaN, which is not finite; {advice}"
        return FitError(f"function cannot be evaluated at initial parameters: {self._what} {cause}")

    def _recover(self, point: Any, error: Exception) -> Any:
        try:
            return repeat_without_raising(lambda: self._function(self._argument_at(point)), error)
        except Exception as again:
            # A traceback would otherwise show the one fault twice.
            if again.__context__ is error:
                again.__context__ = None
            if not is_float_error(again):
                raise
            # The operators of Python's own floats cannot be wrapped, so the value is unknown.
            self.error = again
            return point * math.nan if self._is_vector else math.nan


def evaluator_of(
    function: Any,
    what: str,
    extra: Mapping[str, object],
    start: Start,
    bounds: Floats | None = None,
    is_vector: bool = False,
) -> Evaluator:
    """For a function of a vector of parameters, which gets a copy with the names of `start`."""
    # Scaling there and back can round a parameter to just outside its bound.
    copy: UserFunction = np.ndarray.copy if bounds is None else lambda par: par.clip(*bounds)
    names = tuple(start.names or ())
    argument_at = (lambda par: with_names(copy(par), names)) if names else copy
    return Evaluator(function, what, extra, argument_at, is_vector)


def parameters_of(function: UserFunction) -> list[inspect.Parameter]:
    """Those of its signature. Some compiled functions have none."""
    try:
        return list(inspect.signature(function).parameters.values())
    except ValueError:
        return []


def _real(result: Any) -> Any:
    """Floats for Python's other numbers, such as fractions. What is no number stays as it is."""
    with contextlib.suppress(TypeError, ValueError):
        array = np.asarray(result)
        # In Python a fractional power of a negative float is complex, and in R it is NaN.
        if array.dtype.kind == "c":
            return np.where(array.imag, math.nan, array.real)
        if array.dtype.kind == "O" and result is not None:
            return array.astype(np.float64)
    return result


def _bind(function: UserFunction, what: str, extra: Mapping[str, object]) -> UserFunction:
    """`function` of the parameters alone.

    As in R, they go to its first argument that `extra` does not name, so that ``rss(data, par)``
    works as well as ``rss(par, data)``.
    """
    if not callable(function):
        raise ArgumentError(f"{what} must be a function, not {reprlib.repr(function)}")
    if not extra:
        return function
    arguments = parameters_of(function)
    if arguments and not any(each.kind is each.VAR_KEYWORD for each in arguments):
        for name in extra.keys() - {each.name for each in arguments}:
            raise ArgumentError(
                f"'{name}' would be passed on to {what}, which has no such argument"
                + ('; optim takes its settings as in control={"maxit": 500}' * (what == "'fn'"))
            )
    names = [each.name for each in arguments if each.kind <= each.POSITIONAL_OR_KEYWORD]
    free = [name for name in names if name not in extra]
    if free and free[0] != names[0]:
        return lambda par: function(**{free[0]: par}, **extra)
    return lambda par: function(par, **extra)
