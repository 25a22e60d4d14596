"""`optim`: read the arguments, run a method, and put its answer back on the user's scale."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd

from pylm.errors import ArgumentError, match_choice, warn
from pylm.optimizers.annealing import anneal
from pylm.optimizers.arguments import (
    Parameters,
    Start,
    UserFunction,
    Vector,
    describe_parameter,
    one_for_each,
    read_start,
    require_finite,
)
from pylm.optimizers.bfgs import bfgs
from pylm.optimizers.brent import brent
from pylm.optimizers.conjugate_gradients import conjugate_gradients
from pylm.optimizers.control import Control, read_control
from pylm.optimizers.gradient_descent import gradient_descent
from pylm.optimizers.hessian import hessian_frame
from pylm.optimizers.lbfgsb import lbfgsb
from pylm.optimizers.nelder_mead import nelder_mead
from pylm.optimizers.objective import Objective, Outcome
from pylm.optimizers.result import OptimResult
from pylm.printing.labels import named_vector

_METHODS = ("Nelder-Mead", "BFGS", "CG", "L-BFGS-B", "SANN", "Brent", "GD")
_UNBOUNDED = {
    "Nelder-Mead": nelder_mead,
    "BFGS": bfgs,
    "CG": conjugate_gradients,
    "SANN": anneal,
    "GD": gradient_descent,
}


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
) -> OptimResult:
    """Minimise `fn` from the start `par`, by the steps that R's ``optim`` takes.

    `fn` and its gradient `gr` receive a fresh float64 array, which answers to the names of `par`
    if it has any, and the further keyword arguments. `method` is "Nelder-Mead", "BFGS", "CG",
    "L-BFGS-B", "SANN", "Brent" or "GD" (gradient descent). `control` takes R's keys, with ``step``
    for a fixed step in GD and ``path`` to keep the iterates.

    >>> fit = optim(c(-1.2, 1), lambda x: 100 * (x[1] - x[0] * x[0]) ** 2 + (1 - x[0]) ** 2)
    >>> rprint(fit.par)
    [1] 1.000260 1.000506
    >>> fit.counts["function"], fit.convergence
    (195, 0)
    """
    start = read_start(par)
    lower, upper = _read_bounds(lower, upper, start)
    method = match_choice("method", method, _METHODS)
    if method in _UNBOUNDED and np.isfinite([lower, upper]).any():
        warn("bounds can only be used with method L-BFGS-B (or Brent)")
        method = "L-BFGS-B"
    settings = read_control(control, len(start.values), method)
    objective = Objective(fn, gr, extra, start.names, settings)

    if method == "Brent":
        outcome = _search_interval(objective, settings, lower, upper)
        start = Start(start.values, None, (1,))  # R's Brent drops the name.
        found = outcome.point
    else:
        require_finite(start)
        outcome = _descend(method, objective, start.values, settings, lower, upper)
        # Scaling there and back can round a parameter to just outside its bound.
        found = np.clip(outcome.point * settings.parscale, lower, upper)

    calls = _calls(method, objective, settings)
    # SANN's `gr` proposes points, and is no gradient.
    gradient = objective.finite_differences if method == "SANN" else objective.gradient
    return OptimResult(
        named_vector(found, start.names) if start.names else found.reshape(start.shape, order="F"),
        outcome.value * settings.fnscale,
        outcome.convergence,
        outcome.message,
        hessian_frame(objective, gradient, found, start.names) if hessian else None,
        _path(objective),
        calls,
    )


def _read_bounds(lower: Parameters, upper: Parameters, start: Start) -> tuple[Vector, Vector]:
    size = len(start.values)
    lows, highs = one_for_each(lower, "'lower'", size), one_for_each(upper, "'upper'", size)
    for position in np.flatnonzero((lows > highs) | (lows == math.inf) | (highs == -math.inf)):
        raise ArgumentError(
            f"the bounds of {describe_parameter(position.item(), start.names)} are crossed: "
            f"no number lies between 'lower' ({lows[position]:g}) and 'upper' ({highs[position]:g})"
        )
    return lows, highs


def _descend(
    method: str, objective: Objective, par: Vector, control: Control, lower: Vector, upper: Vector
) -> Outcome:
    if method == "Nelder-Mead" and len(par) == 1 and control.warn_1d_NelderMead:
        warn(
            "one-dimensional optimization by Nelder-Mead is unreliable:\n"
            'use "Brent" or optimize() directly'
        )
    with np.errstate(all="ignore"):
        point = par / control.parscale
        if method == "L-BFGS-B":
            return lbfgsb(objective, point, control, lower, upper)
        if control.maxit == 0 and method != "SANN":
            value = objective.initial_value(point)
            objective.evaluations = 0  # R does not count this one.
            return Outcome(point, value)
        return _UNBOUNDED[method](objective, point, control)


def _search_interval(
    objective: Objective, control: Control, lower: Vector, upper: Vector
) -> Outcome:
    """Brent's method, which works on the user's scale for the parameter."""
    if len(lower) != 1:
        raise ArgumentError('method = "Brent" is only available for one-dimensional optimization')
    lowest = math.inf

    def value_at(x: float) -> float:
        nonlocal lowest
        value = objective.value_at_par(np.array([x]))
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
    names = objective.names or [f"par{number + 1}" for number in range(len(objective.parscale))]
    rows = np.reshape(objective.iterates, (-1, len(names) + 1))
    return pd.DataFrame(rows, columns=[*names, "value"])
