"""`optimize`: the minimum or maximum of a function of one number."""

from __future__ import annotations

from typing import Literal, overload

import numpy as np
from numpy.typing import ArrayLike

from pylm.arguments import one_number
from pylm.errors import ArgumentError
from pylm.floats import as_floats
from pylm.optimizers.arguments import UserFunction
from pylm.optimizers.brent import brent
from pylm.optimizers.missing_values import propagating_nan
from pylm.optimizers.result import Maximum, Minimum
from pylm.optimizers.user_function import Evaluator


# fmt: off
@overload
def optimize(
    f: UserFunction, interval: ArrayLike | None = ..., *, lower: float | None = ...,
    upper: float | None = ..., maximum: Literal[False] = ..., tol: float = ..., **extra: object,
) -> Minimum: ...
@overload
def optimize(
    f: UserFunction, interval: ArrayLike | None = ..., *, lower: float | None = ...,
    upper: float | None = ..., maximum: Literal[True], tol: float = ..., **extra: object,
) -> Maximum: ...
@overload
def optimize(
    f: UserFunction, interval: ArrayLike | None = ..., *, lower: float | None = ...,
    upper: float | None = ..., maximum: bool, tol: float = ..., **extra: object,
) -> Minimum | Maximum: ...
# fmt: on
def optimize(
    f: UserFunction,
    interval: ArrayLike | None = None,
    *,
    lower: float | None = None,
    upper: float | None = None,
    maximum: bool = False,
    tol: float = 2.0**-13,
    **extra: object,
) -> Minimum | Maximum:
    """Search an interval for a local minimum or maximum, by Brent's method.

    Parameters
    ----------
    f : callable
        A function that takes one number and returns one. NaN or infinity gives a warning.
    interval : array_like, optional
        The two ends of the interval, in either order.
    lower, upper : float, optional
        The ends, in place of `interval`.
    maximum : bool, default False
        Whether to maximise.
    tol : float, default 2**-13
        The accuracy that is wanted in the argument of `f`.
    **extra
        Further arguments for `f`.

    Returns
    -------
    Minimum or Maximum
        minimum or maximum
            The point that was found.
        objective
            `f` at that point.

    References
    ----------
    Brent, R. (1973). Algorithms for Minimization without Derivatives. Prentice-Hall.

    Examples
    --------
    >>> best = optimize(lambda x, a: (x - a) ** 2, c(0, 1), a=0.25)
    >>> round(best.minimum, 4)
    0.25
    """
    # NumPy's floats answer 1 / 0 and (-1) ** 0.5 as R does; Python's do not.
    function, sign = Evaluator(f, "'f'", extra, np.float64), -1 if maximum else 1
    bounds = read_interval(interval, lower, upper)
    with propagating_nan():
        best = brent(lambda x: sign * function.evaluate(x), *bounds, one_number("tol", tol))
        value = function.evaluate(best)
    if function.error and np.isnan(value):
        raise function.error
    return Maximum(best, value) if maximum else Minimum(best, value)


def read_interval(
    interval: ArrayLike | None, lower: float | None, upper: float | None
) -> tuple[float, float]:
    if lower is None or upper is None:
        ends = as_floats("interval", () if interval is None else interval)
        if len(ends) == 0:
            raise ArgumentError("give either 'interval', or both 'lower' and 'upper'")
        lower = ends.min() if lower is None else lower
        upper = ends.max() if upper is None else upper
    return one_number("lower", lower), one_number("upper", upper)
