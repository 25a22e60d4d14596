"""How R applies a distribution function: recycling, labels, and the warning about NaN."""

import contextvars
import functools
import inspect
import itertools
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any, ParamSpec, Protocol, TypeAlias, cast, overload

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pylm.distributions.docstrings import with_sections
from pylm.distributions.masks import Reals, has_nan
from pylm.errors import ArgumentError, warn
from pylm.floats import Floats, numeric_argument

_Unlabelled: TypeAlias = float | Sequence[float] | NDArray[Any] | None
_Vector: TypeAlias = "_Unlabelled | pd.Series[Any]"
_Parameters = ParamSpec("_Parameters")
_FLOAT = np.dtype(np.float64)
_SWITCHES = frozenset({"log", "lower_tail", "log_p"})

# Formulas run in a copy of this context, which costs a tenth of what entering `np.errstate` does.
_QUIET = contextvars.Context()
_QUIET.run(np.seterr, all="ignore")
_complaint: contextvars.ContextVar[str] = contextvars.ContextVar("complaint")


class Elementwise(Protocol[_Parameters]):
    """Numbers give a float, arrays give an array, and a Series or DataFrame keeps its labels."""

    @overload
    def __call__(self, *args: float | None, **kwargs: float | None) -> float: ...  # type: ignore[overload-overlap]
    @overload
    def __call__(self, *args: _Unlabelled, **kwargs: _Unlabelled) -> Floats: ...  # type: ignore[overload-overlap]
    @overload
    def __call__(self, *args: _Vector, **kwargs: _Vector) -> "pd.Series[float]": ...  # type: ignore[overload-overlap]
    @overload
    def __call__(self, *args: _Parameters.args, **kwargs: _Parameters.kwargs) -> pd.DataFrame: ...


def elementwise(formula: Callable[_Parameters, Reals]) -> Elementwise[_Parameters]:
    """Make a public function of a formula that takes float64 and gives NaN outside its domain."""
    signature = inspect.signature(formula)
    names = tuple(signature.parameters)
    most_numbers = len(set(names) - _SWITCHES)

    @functools.wraps(formula)
    def function(*args: Any, **kwargs: Any) -> Any:
        # The usual call has floats, or arrays of one shape, and needs neither recycling nor labels.
        numbers: list[Reals] = []
        named, shape = kwargs, None
        for value in args:
            if (kind := type(value)) is float or kind is int:
                value = np.float64(value)
            elif kind is np.ndarray and value.size and shape in (None, value.shape):
                if value.dtype is not _FLOAT:
                    if value.dtype.kind not in "biu":
                        break
                    value = value.astype(_FLOAT)
                shape = value.shape
            elif kind is not np.float64:
                break
            numbers.append(value)
        is_plain = len(args) == len(numbers) <= most_numbers
        for name, value in kwargs.items():
            if name in _SWITCHES:
                is_plain = is_plain and type(value) is bool
            elif type(value) in (float, int, np.float64):
                named = named | {name: np.float64(value)}
            elif type(value) is not np.ndarray or (value.dtype, value.shape) != (_FLOAT, shape):
                is_plain = False
        if not is_plain:
            given = dict(**dict(zip(names, args, strict=False)), **kwargs)
            numbers, named = [], _converted(given, signature)
            shape = _recycle(named)
            if 0 in shape:
                return _labelled(np.empty(shape), given)

        context = _QUIET.copy()
        result = context.run(formula, *numbers, **named)
        if _complaint in context:
            warn(context[_complaint])
        if has_nan(result):
            _warn_of_new_nan(result, [*numbers, *named.values()])
        if not shape:
            return float(result)
        if type(result) is not np.ndarray or result.shape != shape:
            # A formula may have had no use for the only vector, as for an `ncp` that is all 0.
            result = np.full(shape, result)
        return result if is_plain else _labelled(result, given)

    function.__doc__ = with_sections(formula.__doc__ or "", signature)
    vars(function)["is_elementwise"] = True
    return cast("Elementwise[_Parameters]", function)


def functions_of(*modules: ModuleType) -> dict[str, Callable[..., Any]]:
    """The functions that `elementwise` has made in these modules, by name."""
    members = (member for module in modules for member in vars(module).items())
    return {name: each for name, each in members if hasattr(each, "is_elementwise")}


def complain(message: str) -> None:
    """From within a formula, have the warning `message` given once the formula has run."""
    _complaint.set(message)


def _converted(given: dict[str, Any], signature: inspect.Signature) -> dict[str, Any]:
    """The switches as truths and the others as float64, less optional ones that are None."""
    return {
        name: _switch(name, value) if name in _SWITCHES else numeric_argument(name, value)[()]
        for name, value in given.items()
        if not (value is None and signature.parameters[name].default is None)
    }


def _switch(name: str, value: object) -> bool:
    if not isinstance(value, int | float | np.number | np.bool_) or value != value:
        raise ArgumentError(f"'{name}' must be True or False, not {value!r}")
    return bool(value)


def _warn_of_new_nan(result: Reals, inputs: list[Reals]) -> None:
    missing = functools.reduce(np.logical_or, map(np.isnan, inputs))
    if np.any(np.isnan(result) & ~missing):
        warn("NaNs produced")


def _recycle(numbers: dict[str, Reals]) -> tuple[int, ...]:
    """Repeat the shorter vectors, down columns as in R, to the shape that is returned."""
    vectors = {name: array for name, array in numbers.items() if type(array) is np.ndarray}
    if not vectors:
        return ()
    _refuse_broadcasting(vectors)
    longest = max(vectors.values(), key=lambda array: (array.size or np.inf, array.ndim))
    for name, array in vectors.items():
        if array.shape != longest.shape:
            numbers[name] = np.resize(array.T, longest.shape[::-1]).T
    return tuple(longest.shape)


def _refuse_broadcasting(vectors: dict[str, Reals]) -> None:
    """A column beside a row asks NumPy for every pairing. Recycling would give other numbers."""
    shapes = {name: array.shape for name, array in vectors.items() if array.size > 1}
    for (name, shape), (other, beside) in itertools.permutations(shapes.items(), 2):
        if 1 in shape and (shape[0] > 1 or len(beside) > 1) and shape[0] != beside[0]:
            raise ArgumentError(
                f"'{name}' has shape {shape} and '{other}' has shape {beside}, but arguments are"
                " recycled as in R, not broadcast; pass them through np.broadcast_arrays() first"
            )


def _labelled(result: Reals, given: dict[str, Any]) -> Any:
    """`result` with the labels and the class of the first pandas argument that has its shape."""
    for value in given.values():
        if isinstance(value, pd.Series | pd.DataFrame) and value.shape == result.shape:
            return value._constructor(result, *value.axes, copy=False)  # type: ignore[operator]
    return result
