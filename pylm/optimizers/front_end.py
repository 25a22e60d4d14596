"""`optim`: read the arguments, run a method, and put its answer back on the user's scale."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any, Literal, overload

import numpy as np
import pandas as pd

from pylm.errors import ArgumentError, match_choice, warn
from pylm.floats import Floats
from pylm.optimizers.annealing import anneal
from pylm.optimizers.arguments import (
    Parameters,
    UserFunction,
    read_bounds,
    read_start,
)
from pylm.optimizers.bfgs import bfgs
from pylm.optimizers.brent import brent
from pylm.optimizers.conjugate_gradients import conjugate_gradients
from pylm.optimizers.control import Control, read_control
from pylm.optimizers.gradient_descent import gradient_descent
from pylm.optimizers.hessian import hessian_frame
from pylm.optimizers.lbfgsb import lbfgsb
from pylm.optimizers.missing_values import propagating_nan
from pylm.optimizers.nelder_mead import nelder_mead
from pylm.optimizers.objective import Objective, Outcome
from pylm.optimizers.result import OptimResult

_METHODS = {
    "Nelder-Mead": nelder_mead,
    "BFGS": bfgs,
    "CG": conjugate_gradients,
    "L-BFGS-B": lbfgsb,
    "SANN": anneal,
    "GD": gradient_descent,
}


# fmt: off
@overload
def optim(  # type: ignore[overload-overlap]
    par: Parameters, fn: UserFunction, gr: UserFunction | None = ..., *,
    method: Literal["Brent"], **options: Any,
) -> OptimResult[Floats]: ...
@overload
def optim(  # type: ignore[overload-overlap]
    par: Mapping[str, float] | pd.Series[Any], fn: UserFunction, gr: UserFunction | None = ..., *,
    method: str = ..., lower: Parameters = ..., upper: Parameters = ...,
    control: Mapping[str, object] | None = ..., hessian: bool = ..., **extra: object,
) -> OptimResult[pd.Series[float]]: ...
@overload
def optim(
    par: Parameters, fn: UserFunction, gr: UserFunction | None = ..., *,
    method: str = ..., lower: Parameters = ..., upper: Parameters = ...,
    control: Mapping[str, object] | None = ..., hessian: bool = ..., **extra: object,
) -> OptimResult[Floats]: ...
# fmt: on
def optim(
    par: Parameters,
    fn: UserFunction,
    gr: UserFunction | None = None,
    *,
    method: str = "Nelder-Mead",
    lower: Parameters = -math.inf,
    upper: Parameters = math.inf,
    control: Mapping[str, object] | None = None,
    hessian: bool = False,
    **extra: object,
) -> OptimResult[Any]:
    """Minimise a function of several parameters, by the steps that R's ``optim`` takes.

    Parameters
    ----------
    par : float, array_like, Series or dict
        The starting values. A Series or a dict gives them names.
    fn : callable
        The objective. It receives a fresh float64 array, which takes the names of `par` as indices
        too, and returns one number. NaN or infinity marks an invalid point; pandas' sums and means
        do not skip a NaN that the parameters caused.
    gr : callable, optional
        The gradient of `fn`; by default, central differences. For "SANN", a function that proposes
        the next point.
    method : str, default "Nelder-Mead"
        "Nelder-Mead", "BFGS", "CG", "L-BFGS-B", "SANN", "Brent" or "GD" (gradient descent).
    lower, upper : float, array_like, Series or dict
        Bounds for "L-BFGS-B", or the interval for "Brent". With another method, finite bounds
        select "L-BFGS-B" and give a warning.
    control : dict, optional
        R's settings: ``maxit``, ``reltol``, ``abstol``, ``fnscale`` (negative to maximise),
        ``parscale``, ``ndeps``, ``trace`` and ``REPORT``; ``alpha``, ``beta``, ``gamma`` and
        ``warn_1d_NelderMead`` for "Nelder-Mead"; ``type`` for "CG"; ``lmm``, ``factr`` and
        ``pgtol`` for "L-BFGS-B"; ``temp`` and ``tmax`` for "SANN". pylm adds ``step``, a fixed step
        for "GD", and ``path``, which keeps the iterates.
    hessian : bool, default False
        Whether to find the second derivatives at the result, by finite differences.
    **extra
        Further arguments for `fn` and `gr`.

    Returns
    -------
    OptimResult
        par
            The best parameters: an array, or a Series if the start had names.
        value
            `fn` at `par`.
        counts
            A Series with the numbers of "function" and "gradient" evaluations.
        convergence
            0 for success, 1 if ``maxit`` was reached, 10 if the simplex degenerated, and 51 or 52
            for a problem that `message` describes.
        message
            Text from the method, or None.
        hessian, path
            DataFrames if they were asked for, and otherwise None.

    References
    ----------
    Nash, J. C. (1990). Compact Numerical Methods for Computers. Adam Hilger.

    Byrd, R. H., Lu, P., Nocedal, J. and Zhu, C. (1995). A limited memory algorithm for bound
    constrained optimization. SIAM Journal on Scientific Computing 16, 1190-1208.

    Examples
    --------
    >>> fit = optim(c(-1.2, 1), lambda x: 100 * (x[1] - x[0] * x[0]) ** 2 + (1 - x[0]) ** 2)
    >>> rprint(fit.par)
    [1] 1.000260 1.000506
    >>> fit.counts["function"], fit.convergence
    (195, 0)
    """
    start = read_start(par)
    bounds = read_bounds(lower, upper, start)
    method = match_choice("method", method, [*_METHODS, "Brent"])
    if method not in ("L-BFGS-B", "Brent") and np.isfinite(bounds).any():
        warn("bounds can only be used with method L-BFGS-B (or Brent)")
        method = "L-BFGS-B"
    settings = read_control(control, len(start.values), method)
    limits = bounds if method == "L-BFGS-B" else None
    objective = Objective(fn, gr, extra, start, settings, limits)

    with propagating_nan():
        if method == "Brent":
            outcome = _search_interval(objective, settings, *bounds)
            found = shaped = outcome.point  # R's Brent drops the name.
        else:
            start.require_finite()
            outcome = _run_method(method, objective, start.values, settings)
            found = (outcome.point * settings.parscale).clip(*bounds)
            shaped = start.with_values(found)

    curvature = None
    if hessian:
        # The Hessian ignores the bounds, and SANN's `gr` proposes points instead of gradients.
        unbounded = Objective(fn, None if method == "SANN" else gr, extra, start, settings)
        curvature = hessian_frame(unbounded, found, None if method == "Brent" else start.names)
    return OptimResult(
        par=shaped,
        value=outcome.value * settings.fnscale,
        convergence=outcome.convergence,
        message=outcome.message,
        hessian=curvature,
        path=_path(objective),
        _calls=_calls(method, objective, settings),
    )


def _run_method(method: str, objective: Objective, par: Floats, control: Control) -> Outcome:
    if method == "Nelder-Mead" and len(par) == 1 and control.warn_1d_NelderMead:
        warn(
            "one-dimensional optimization by Nelder-Mead is unreliable:\n"
            'use "Brent" or optimize() directly'
        )
    with np.errstate(all="ignore"):
        point = par / control.parscale
        if control.maxit == 0 and method not in ("SANN", "L-BFGS-B"):
            value = objective.initial_value(point)
            objective.evaluations = 0  # R does not count this one.
            return Outcome(point, value)
        return _METHODS[method](objective, point, control)


def _search_interval(
    objective: Objective, control: Control, lower: Floats, upper: Floats
) -> Outcome:
    """Brent's method, which works on the user's scale for the parameter."""
    if len(lower) != 1:
        raise ArgumentError('method = "Brent" is only available for one-dimensional optimization')
    lowest = math.inf

    def value_at(x: float) -> float:
        nonlocal lowest
        value: float = objective.fn.evaluate(np.array([x])) / control.fnscale
        if value < lowest:
            lowest = value
            objective.record(x / control.parscale, value)
        return value

    best = brent(value_at, lower.item(), upper.item(), control.reltol)
    return Outcome(np.array([best]), value_at(best))


def _calls(method: str, objective: Objective, control: Control) -> tuple[int | None, int | None]:
    if method == "Brent":
        return None, None
    if method == "SANN":
        return min(objective.evaluations, control.maxit), None
    return objective.evaluations, None if method == "Nelder-Mead" else objective.gradients


def _path(objective: Objective) -> pd.DataFrame | None:
    if objective.iterates is None:
        return None
    names = objective.start.names or [f"par{at + 1}" for at in range(len(objective.parscale))]
    rows = np.reshape(objective.iterates, (-1, len(names) + 1))
    return pd.DataFrame(rows, columns=[*names, "value"])
