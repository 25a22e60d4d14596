"""`uniroot`: a zero of a function of one number."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from pylm.arguments import checked_positive, checked_whole, one_number
from pylm.errors import ArgumentError, FitError, match_choice, warn
from pylm.optimizers.arguments import UserFunction
from pylm.optimizers.interval import read_interval
from pylm.optimizers.missing_values import propagating_nan
from pylm.optimizers.result import ListResult
from pylm.optimizers.roots import DEFAULT_TOLERANCE, narrow
from pylm.optimizers.user_function import Evaluator

_LARGEST = sys.float_info.max
# The sign that the function must have at the upper end, or 0 for either.
_CROSSINGS = {"no": 0, "yes": 0, "downX": -1, "upX": 1}


@dataclass(frozen=True, repr=False)
class Root(ListResult):
    """The result of `uniroot`."""

    field_names = "root f_root iter init_it estim_prec"
    root: float
    f_root: float
    iter: int
    init_it: float
    estim_prec: float

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return super().render(digits).replace("$init.it\n[1] NaN", "$init.it\n[1] NA")


def uniroot(
    f: UserFunction,
    interval: ArrayLike | None = None,
    *,
    lower: float | None = None,
    upper: float | None = None,
    f_lower: float | None = None,
    f_upper: float | None = None,
    extendInt: str = "no",
    check_conv: bool = False,
    tol: float = DEFAULT_TOLERANCE,
    maxiter: int = 1000,
    trace: int = 0,
    **extra: object,
) -> Root:
    """Search an interval for a zero of a function, by the steps that R's ``uniroot`` takes.

    Parameters
    ----------
    f : callable
        A continuous function that takes one number and returns one.
    interval : array_like, optional
        The two ends of the interval, at which `f` has opposite signs.
    lower, upper : float, optional
        The ends, in place of `interval`.
    f_lower, f_upper : float, optional
        The values of `f` at the ends, if they are known.
    extendInt : {"no", "yes", "downX", "upX"}, default "no"
        Whether to widen the interval until it holds a zero: any, or one where `f` falls or rises.
    check_conv : bool, default False
        Whether reaching `maxiter` is an error, and not a warning.
    tol : float, default 2**-13
        The accuracy that is wanted in the root.
    maxiter : int, default 1000
        The most iterations.
    trace : {0, 1}, default 0
        Whether to print how the interval was widened.
    **extra
        Further arguments for `f`.

    Returns
    -------
    Root
        root, f_root
            The zero, and `f` there.
        iter, init_it
            All the iterations, and those that widened the interval (NaN for none).
        estim_prec
            The width of the last interval.

    References
    ----------
    Brent, R. (1973). Algorithms for Minimization without Derivatives. Prentice-Hall.

    Examples
    --------
    >>> rprint(uniroot(lambda x: x**3 - x - 1, c(1, 2)).root)
    [1] 1.324718
    """
    evaluate = Evaluator(f, "'f'", extra, np.float64).evaluate
    ends = list(read_interval(interval, lower, upper))
    if not -math.inf < ends[0] < ends[1] < math.inf:
        raise ArgumentError("lower < upper is not fulfilled, or an end is not finite")
    extension = match_choice("extendInt", extendInt, tuple(_CROSSINGS))
    tol, most = checked_positive("tol", tol), checked_whole("maxiter", maxiter, 1)
    is_traced = checked_whole("trace", trace, 0, 1)

    def finite_value(x: float) -> float:
        if math.isnan(value := evaluate(x)):
            warn("NA/NaN replaced by maximum positive value")
        return _finite(value)

    with propagating_nan():
        values = []
        for side, end, known in zip(("lower", "upper"), ends, (f_lower, f_upper), strict=True):
            values.append(evaluate(end) if known is None else one_number(f"f_{side}", known))
            if math.isnan(values[-1]):
                raise FitError(f"f.{side} = f({side}) is NA")
        before = _interval_text(ends, ",")
        widenings = 0
        if extension != "no":
            widenings = _widen(evaluate, ends, values, _CROSSINGS[extension], most)
        elif _wrong_ends(values, 0):
            raise FitError("f() values at end points not of opposite sign")
        if widenings and is_traced:
            after = _interval_text(ends, ", ")
            print(f"search in {before} ... extended to {after} in {widenings} steps")
        at_lower, at_upper = map(_finite, values)
        found = narrow(finite_value, ends[0], ends[1], at_lower, at_upper, tol, most)
        if found.steps > most:
            message = f"_NOT_ converged in {most} iterations"
            if check_conv:
                raise FitError(message)
            warn(message)
        steps = min(found.steps, most) + widenings
        return Root(found.root, evaluate(found.root), steps, widenings or math.nan, found.width)


def _finite(value: float) -> float:
    return max(value, -_LARGEST) if value < _LARGEST else _LARGEST


def _interval_text(ends: list[float], comma: str) -> str:
    return f"[{ends[0]:g}{comma}{ends[1]:g}]"


def _wrong_ends(values: list[float], crossing: int) -> list[int]:
    """Which of the lower (0) and upper (1) ends must move for the interval to hold a zero."""
    if not crossing:
        return [0, 1] if min(values) > 0 or max(values) < 0 else []
    return [end for end, side in enumerate((-1, 1)) if side * crossing * values[end] < 0][:1]


def _widen(
    function: Callable[[float], float],
    ends: list[float],
    values: list[float],
    crossing: int,
    most: int,
) -> int:
    """Move the `ends` outwards by doubling steps, keep their `values`, and count the moves."""
    steps = [side * 0.01 * max(1e-4, abs(end)) for side, end in zip((-1, 1), ends, strict=True)]
    for count in range(most + 1):
        if not (moving := _wrong_ends(values, crossing)):
            return count
        for end in moving:
            if math.isfinite(value := function(ends[end] + steps[end])):
                ends[end], values[end] = ends[end] + steps[end], value
                steps[end] *= 2
            else:
                steps[end] /= 2
    raise FitError(f"no sign change found in {most} iterations")
