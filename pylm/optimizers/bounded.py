"""`nlminb`: R's arguments and results, around the checked search."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pylm.arguments import (
    checked_number,
    checked_settings,
)
from pylm.floats import Floats
from pylm.optimizers.arguments import (
    Parameters,
    UserFunction,
    read_bounds,
    read_start,
)
from pylm.optimizers.checked_search import CheckedSearch, Ending, first_steps, probing
from pylm.optimizers.newton_type import read_sizes, run_search, surface_of
from pylm.optimizers.result import ListResult
from pylm.printing.labels import named_vector

_NLMINB_CONTROL = ("eval_max", "iter_max", "trace", "abs_tol", "rel_tol")


@dataclass(frozen=True, repr=False, eq=False)
class NlminbResult(ListResult):
    """The result of `nlminb`."""

    field_names = "par objective convergence iterations evaluations message"
    par: Any
    objective: float
    convergence: int
    iterations: int
    evaluations: pd.Series[int]
    message: str


def nlminb(
    start: Parameters,
    objective: UserFunction,
    gradient: UserFunction | None = None,
    hessian: UserFunction | None = None,
    *,
    scale: Parameters = 1.0,
    control: Mapping[str, object] | None = None,
    lower: Parameters = -math.inf,
    upper: Parameters = math.inf,
    **extra: object,
) -> NlminbResult:
    """Minimise within bounds, with the arguments and results of R's ``nlminb``.

    The search is that of `mle`. It goes on until the gradient and the curvature show a minimum, or
    it can get no further. The tolerances decide `convergence` only in the second case.

    Parameters
    ----------
    start : float, array_like, Series or dict
        The starting values.
    objective, gradient, hessian : callable
        The function, as for `optim`, and optionally its derivatives. Only the lower triangle of the
        Hessian is read.
    scale : float or array_like, default 1
        One over the size of each parameter, for the first steps.
    control : dict, optional
        ``iter_max`` and ``eval_max``, which both limit the iterations; ``trace``, how often to
        print one; and ``abs_tol`` (0) and ``rel_tol`` (1e-10).
    lower, upper : float, array_like, Series or dict
        The bounds, outside which `objective` is never called.
    **extra
        Further arguments for the three functions.

    Returns
    -------
    NlminbResult
        par, objective
            The best parameters, with the names of `start`, and the value there.
        convergence, message
            0 for success or else 1, and R's words for the reason.
        iterations, evaluations
            The iterations, and the calls of the "function" and the "gradient". These are not R's.

    References
    ----------
    Gay, D. M. (1990). Usage summary for selected optimization routines. Computing Science Technical
        Report 153, AT&T Bell Laboratories.

    Examples
    --------
    >>> rprint(nlminb(c(a=0, b=0), lambda p: np.sum((p - 3) ** 2), upper=c(2, 5)).par)
    a b
    2 3
    """
    first = read_start(start)
    bounds = read_bounds(lower, upper, first)
    first = first._replace(values=first.values.clip(*bounds))
    given = checked_settings("control", control, _NLMINB_CONTROL)
    settings = {"eval_max": math.inf, "iter_max": math.inf, "rel_tol": 1e-10}
    settings |= {name: checked_number(name, value) for name, value in given.items()}
    sizes, every = 1 / read_sizes("scale", scale, first), settings.get("trace", 0)

    def report(iteration: int, point: Floats, value: float) -> None:
        if every and iteration % every == 0:
            print(f"{iteration:3d}:{value:#14.8g}:" + "".join(f" {x:#8g}" for x in point))

    with probing():
        functions = {"'objective'": objective, "'gradient'": gradient, "'hessian'": hessian}
        surface = surface_of(functions, extra, first, bounds)
        guess = None if (sizes == 1).all() else first_steps(sizes)
        most = min(settings["iter_max"], settings["eval_max"])
        search = CheckedSearch(surface, first.values, guess, most, report)
        ending = run_search(search, first.values)
        code, message = _nlminb_verdict(search, ending, settings, sizes)
    counts = [surface.evaluations, search.iterations if gradient else 0]
    evaluations = named_vector(np.array(counts), ("function", "gradient"))
    par = first.with_values(ending.point)
    return NlminbResult(par, ending.value, code, search.iterations, evaluations, message)


def _nlminb_verdict(
    search: CheckedSearch, ending: Ending, settings: Mapping[str, float], sizes: Floats
) -> tuple[int, str]:
    if ending.local:
        is_zero = abs(ending.value) < 1e-10 * search.unit
        return 0, "X-convergence (3)" if is_zero else "relative convergence (4)"
    if abs(ending.value) < settings.get("abs_tol", 0):
        return 0, "absolute function convergence (6)"
    if ending.reason == "limit":
        if search.iterations >= settings["eval_max"]:
            return 1, "function evaluation limit reached without convergence (9)"
        return 1, "iteration limit reached without convergence (10)"
    slopes = search.derivatives(ending)[0] * np.maximum(np.abs(ending.point), sizes)
    if np.sum(slopes**2) <= settings["rel_tol"] * max(abs(ending.value), search.unit) ** 2:
        return 0, "relative convergence (4)"
    return 1, "false convergence (8)"
