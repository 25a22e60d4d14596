"""`integrate`: QUADPACK's adaptive quadrature, which R and SciPy both use."""

import math
import sys
from dataclasses import dataclass
from typing import Any

import numpy as np

from pylm.arguments import checked_number, checked_whole, one_number
from pylm.errors import ArgumentError, FitError
from pylm.optimizers.arguments import UserFunction
from pylm.optimizers.missing_values import propagating_nan
from pylm.optimizers.user_function import Evaluator
from pylm.printing.numbers import format_number
from pylm.printing.record import Record

# SciPy sets aside room for all of them at the start, and counts them with 32 bits.
_MOST_SUBDIVISIONS = 2**31 - 1
# Words of SciPy's account of a failure, and R's message for it.
_FAILURES = {
    "maximum number of subdivisions": "maximum number of subdivisions reached",
    "extrapolation table": "roundoff error is detected in the extrapolation table",
    "roundoff error": "roundoff error was detected",
    "bad integrand": "extremely bad integrand behaviour",
    "divergent": "the integral is probably divergent",
}


@dataclass(frozen=True, repr=False)
class Integral(Record):
    """The result of `integrate`."""

    field_names = "value abs_error subdivisions message"
    value: float
    abs_error: float
    subdivisions: int
    message: str

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        if self.message != "OK":
            return f"failed with message ‘{self.message}’\n"
        error = format_number(self.abs_error, 2)
        return f"{format_number(self.value, digits)} with absolute error < {error}\n"


def integrate(
    f: UserFunction,
    lower: float,
    upper: float,
    *,
    subdivisions: int = 100,
    rel_tol: float = 2.0**-13,
    abs_tol: float | None = None,
    stop_on_error: bool = True,
    **extra: object,
) -> Integral:
    """Integrate a function of one number over a finite or infinite interval.

    Like any quadrature, it can miss a narrow peak in a long interval.

    Parameters
    ----------
    f : callable
        The integrand, which must be finite. It is given one number at a time or, if it needs an
        array, an array of one.
    lower, upper : float
        The limits, which may be infinite.
    subdivisions : int, default 100
        The most pieces to cut the interval into.
    rel_tol : float, default 2**-13
        The relative accuracy that is wanted.
    abs_tol : float, optional
        The absolute accuracy that is enough; by default `rel_tol`.
    stop_on_error : bool, default True
        Whether a failure is an error, or is only told in `message`.
    **extra
        Further arguments for `f`.

    Returns
    -------
    Integral
        value, abs_error
            The integral, and an estimate of its error.
        subdivisions, message
            The number of pieces; and "OK", or what went wrong.

    References
    ----------
    Piessens, R., de Doncker-Kapenga, E., Überhuber, C. and Kahaner, D. (1983). QUADPACK: A
        Subroutine Package for Automatic Integration. Springer.

    Examples
    --------
    >>> integrate(dnorm, -np.inf, np.inf)
    1 with absolute error < 9.4e-05
    """
    from scipy.integrate import quad

    limits = one_number("lower", lower), one_number("upper", upper)
    if any(map(math.isnan, limits)):
        raise ArgumentError("a limit is NA or NaN")
    relative = checked_number("rel_tol", rel_tol)
    absolute = relative if abs_tol is None else checked_number("abs_tol", abs_tol)
    if absolute == 0 and relative < 50 * sys.float_info.epsilon:
        raise ArgumentError(
            "invalid parameter values: 'rel_tol' is too small for an 'abs_tol' of 0"
        )
    most = checked_whole("subdivisions", subdivisions, 1, _MOST_SUBDIVISIONS)
    with propagating_nan():
        integrand = _Integrand(f, extra)
        found: Any = quad(integrand, *limits, (), True, absolute, relative, most)
    message = "OK"
    if len(found) > 3:
        account = " ".join(found[3].split())
        message = next((text for words, text in _FAILURES.items() if words in account), account)
        if stop_on_error:
            raise FitError(message)
    return Integral(found[0], found[1], found[2].get("last", 0) or 1, message)


class _Integrand:
    """R gives `f` a vector, so a ported `f` may loop over it or ask for its length."""

    def __init__(self, f: UserFunction, extra: dict[str, object]) -> None:
        self._f, self._extra = f, extra
        self._evaluate = Evaluator(f, "'f'", extra, np.float64).evaluate
        self._takes_array = False

    def __call__(self, x: float) -> float:
        try:
            value: float = self._evaluate(x)
        except (TypeError, IndexError):
            if self._takes_array:
                raise
            self._takes_array = True
            self._evaluate = Evaluator(self._f, "'f'", self._extra, np.atleast_1d).evaluate
            return self(x)
        if not math.isfinite(value):
            raise FitError(f"non-finite function value at {x:g}")
        return value
