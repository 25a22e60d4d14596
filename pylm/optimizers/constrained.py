"""`constrOptim`: linear inequalities, by Lange's adaptive barrier around `optim`."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pylm.arguments import checked_number, checked_positive, checked_whole, one_number
from pylm.errors import ArgumentError, match_choice
from pylm.floats import Floats, as_floats, numeric_argument
from pylm.optimizers.arguments import Parameters, UserFunction, read_start
from pylm.optimizers.control import read_control
from pylm.optimizers.front_end import optim
from pylm.optimizers.hessian import hessian_frame
from pylm.optimizers.missing_values import propagating_nan
from pylm.optimizers.objective import Objective
from pylm.optimizers.result import OptimResult
from pylm.optimizers.sums import add_rows
from pylm.printing.lists import format_list

# Changes in a value near zero are judged against this, which gives R's counts of iterations.
_SMALL = 1e-3


@dataclass(frozen=True, repr=False, eq=False)
class ConstrainedResult(OptimResult[Any]):
    """The result of `constrOptim`."""

    field_names = "outer_iterations barrier_value"
    outer_iterations: int
    barrier_value: float

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        more = {"outer.iterations": self.outer_iterations, "barrier.value": self.barrier_value}
        return super().render(digits) + format_list(more, digits)


def constrOptim(
    theta: Parameters,
    f: UserFunction,
    grad: UserFunction | None = None,
    ui: ArrayLike | None = None,
    ci: ArrayLike | None = None,
    mu: float = 1e-4,
    control: Mapping[str, object] | None = None,
    method: str | None = None,
    outer_iterations: int = 100,
    outer_eps: float = 1e-5,
    *,
    hessian: bool = False,
    **extra: object,
) -> ConstrainedResult:
    """Minimise a function where ``ui @ theta >= ci``, by repeated calls of `optim`.

    Parameters
    ----------
    theta : array_like, Series or dict
        The starting values, strictly inside the constraints.
    f, grad : callable
        The objective and its gradient, as for `optim`. `grad` may be None.
    ui : array_like
        A matrix with a row for each constraint and a column for each parameter.
    ci : array_like
        The least value of each row's combination.
    mu : float, default 1e-4
        The weight of the barrier.
    control : dict, optional
        As for `optim`. A negative ``fnscale`` maximises.
    method : str, optional
        "Nelder-Mead", which is the default without `grad`; "BFGS", the default with it; or "CG".
    outer_iterations : int, default 100
        The most calls of `optim`.
    outer_eps : float, default 1e-5
        Stop at a relative change this small from one call to the next.
    hessian : bool, default False
        Whether to find the second derivatives of `f` at the result.
    **extra
        Further arguments for `f` and `grad`.

    Returns
    -------
    ConstrainedResult
        The fields of `optim`'s result, in which `convergence` may also be 7, for reaching
        `outer_iterations`, or 11, for a step that made `f` worse; and these:

        outer_iterations, barrier_value
            The calls of `optim`, and what the barrier added to `f` in the last.

    References
    ----------
    Lange, K. (1994). An adaptive barrier method for convex programming. Methods and Applications
        of Analysis 1, 392-402.

    Examples
    --------
    >>> distance = lambda p: (p[0] - 2) ** 2 + (p[1] - 1) ** 2
    >>> rprint(constrOptim(c(0.1, 0.1), distance, None, ui=[[-1, -1]], ci=-2).par, digits=3)
    [1] 1.5 0.5
    """
    start = read_start(theta)
    start.require_finite()
    method = method or ("Nelder-Mead" if grad is None else "BFGS")
    method = match_choice("method", method, ("Nelder-Mead", "BFGS", "CG"))
    if grad is None and method != "Nelder-Mead":
        raise ArgumentError(f"method {method} needs 'grad'")
    settings = read_control(control, len(start.values), method)
    objective = Objective(f, grad, extra, start, settings)
    sign = math.copysign(1, settings.fnscale)
    barrier = _Barrier(objective, ui, ci, sign * checked_positive("mu", one_number("mu", mu)))
    most = checked_whole("outer_iterations", outer_iterations, 1)
    tolerance = checked_number("outer_eps", outer_eps)

    point, calls, ending = start.values, np.zeros(2, int), None
    with propagating_nan():
        value, penalised = objective.fn.initial_value(point), barrier.value(point)
        for iteration in range(1, most + 1):
            inner = optim(
                point, barrier.value, grad and barrier.gradient, method=method, control=control
            )
            point, previous, value = inner.par, value, objective.fn.evaluate(inner.par)
            if abs(inner.value - penalised) < tolerance * (abs(inner.value) + _SMALL):
                ending = inner.convergence, inner.message
                break
            calls += [count or 0 for count in inner._calls]
            if sign * value > sign * previous:
                change = "increased" if sign > 0 else "decreased"
                ending = 11, f"Objective function {change} at outer iteration {iteration}"
                break
            penalised = inner.value
            barrier.centre_on(point)
    code, message = ending or (7, "Barrier algorithm ran out of iterations and did not converge")
    return ConstrainedResult(
        par=start.with_values(point),
        value=value,
        convergence=code,
        message=message,
        hessian=hessian_frame(objective, point, start.names) if hessian else None,
        path=None,
        _calls=(int(calls[0]), None if method == "Nelder-Mead" else int(calls[1])),
        outer_iterations=iteration,
        barrier_value=inner.value - value,
    )


class _Barrier:
    """The objective plus a logarithmic barrier, which is flat at the point it is centred on."""

    def __init__(self, objective: Objective, ui: object, ci: object, mu: float) -> None:
        if ui is None or ci is None:
            raise ArgumentError("constrOptim() needs the constraints 'ui' and 'ci'")
        start = objective.start.values
        self.objective, self.mu = objective, mu
        self.matrix, self.limits = numeric_argument("ui", ui), as_floats("ci", ci)
        if self.matrix.ndim < 2:
            self.matrix = self.matrix.reshape((-1, 1) if len(start) == 1 else (1, -1))
        if self.matrix.shape[1:] != start.shape or len(self.limits) not in (1, len(self.matrix)):
            raise ArgumentError(
                f"'ui' must have a column for each of the {len(start)} parameters,"
                " and 'ci' a value for each row of 'ui'"
            )
        if not len(self.matrix):
            raise ArgumentError("'ui' has no rows; without constraints, use optim()")
        self.centre_on(start)
        if not (self.weights > 0).all():
            raise ArgumentError("initial value is not in the interior of the feasible region")

    def _combinations(self, point: Floats) -> Floats:
        return add_rows(self.matrix.T * point[:, None])

    def centre_on(self, point: Floats) -> None:
        self.weights = self._combinations(point) - self.limits

    def value(self, point: Floats) -> float:
        combinations = self._combinations(point)
        if not (slack := combinations - self.limits).min() > 0:
            return math.nan
        barrier = math.fsum((self.weights * np.log(slack) - combinations).tolist())
        value: float = self.objective.fn.evaluate(point)
        return value - self.mu * barrier

    def gradient(self, point: Floats) -> Floats:
        assert self.objective.gr is not None
        slack = self._combinations(point) - self.limits
        pull = (self.weights / slack - 1) @ self.matrix
        return self.objective.call_gr(point / self.objective.parscale) - self.mu * pull
