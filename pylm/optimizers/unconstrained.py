"""`nlm`: R's arguments and results, around the checked search."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import wraps
from typing import Any

import numpy as np

from pylm.arguments import checked_number, checked_positive, checked_whole
from pylm.errors import ArgumentError, FitError
from pylm.floats import Floats
from pylm.optimizers.arguments import (
    Parameters,
    Start,
    UserFunction,
    read_bounds,
    read_start,
)
from pylm.optimizers.checked_search import CheckedSearch, Ending, first_steps, probing
from pylm.optimizers.newton_type import read_sizes, run_search, surface_of
from pylm.optimizers.result import ListResult
from pylm.optimizers.surface import Surface
from pylm.optimizers.user_function import evaluator_of
from pylm.printing.vectors import format_vector

_NLM_NAMES = ("'f'", "the gradient of 'f'", "the Hessian of 'f'")
_NLM_ENDINGS = {
    1: "Relative gradient close to zero.\nCurrent iterate is probably solution.",
    2: "Successive iterates within tolerance.\nCurrent iterate is probably solution.",
    3: "Last global step failed to locate a point lower than x.",
    4: "Iteration limit exceeded.  Algorithm failed.",
    5: "Maximum step size exceeded 5 consecutive times.",
}


@dataclass(frozen=True, repr=False, eq=False)
class NlmResult(ListResult):
    """The result of `nlm`. `hessian` is None unless it was asked for."""

    field_names = "minimum estimate gradient hessian code iterations"
    minimum: float
    estimate: Floats
    gradient: Floats
    hessian: Floats | Any
    code: int
    iterations: int


def nlm(
    f: UserFunction,
    p: Parameters,
    *,
    hessian: bool = False,
    typsize: Parameters | None = None,
    fscale: float = 1,
    print_level: int = 0,
    gradtol: float = 1e-6,
    stepmax: float | None = None,
    steptol: float = 1e-6,
    iterlim: int | None = None,
    check_analyticals: bool = True,
    ndigit: None = None,
    **extra: object,
) -> NlmResult:
    """Minimise a function, with the arguments and results of R's ``nlm`` and the search of `mle`.

    The search goes on until the gradient and the curvature show a minimum, or it can get no
    further. `gradtol`, `steptol` and `stepmax` decide the `code` only in the second case.

    Parameters
    ----------
    f : callable
        The objective, as for `optim`. Where R's sets attributes, it returns a tuple: the value, the
        gradient and perhaps the Hessian.
    p : float, array_like, Series or dict
        The starting values.
    hessian : bool, default False
        Whether to give the second derivatives at the result.
    typsize : float or array_like, optional
        The size of each parameter, for the first steps and for the tolerances.
    fscale : float, default 1
        The size of `f` at the minimum, for `gradtol`.
    print_level : {0, 1, 2}, default 0
        Print nothing, the first and last points, or every iteration.
    gradtol, steptol : float, default 1e-6
        A relative gradient, and a relative last step, that count as none.
    stepmax : float, optional
        A search that has gone five times this far has diverged. By default, 1000 times the length
        of `p`, or 1000.
    iterlim : int, optional
        The most iterations. By default the search sets its own limit.
    check_analyticals : bool, default True
        Whether to compare the derivatives that `f` returns with differences, at the start.
    ndigit : None
        Refused: the steps of the differences are found from `f` itself.
    **extra
        Further arguments for `f`.

    Returns
    -------
    NlmResult
        minimum, estimate
            The least value, and the parameters that give it.
        gradient, hessian
            The derivatives there.
        code
            1 for a minimum or a negligible gradient; 2 if the steps became negligible; 3 if no
            lower point was found; 4 at the limit of iterations; 5 if the search diverged.
        iterations
            Their number, which is not R's.

    References
    ----------
    Dennis, J. E. and Schnabel, R. B. (1983). Numerical Methods for Unconstrained Optimization and
        Nonlinear Equations. Prentice-Hall.

    Examples
    --------
    >>> banana = lambda p: 100 * (p[1] - p[0] ** 2) ** 2 + (1 - p[0]) ** 2
    >>> rprint(nlm(banana, c(-1.2, 1)).estimate)
    [1] 1 1
    """
    if ndigit is not None:
        raise ArgumentError("nlm() has no 'ndigit' in pylm, which finds its own differences")
    start = read_start(p)
    sizes = read_sizes("typsize", 1.0 if typsize is None else typsize, start)
    if stepmax is None:
        stepmax = 1000 * max(1, float(np.linalg.norm(start.values / sizes)))
    longest, fscale = checked_positive("stepmax", stepmax), checked_positive("fscale", fscale)
    gradtol, steptol = checked_number("gradtol", gradtol), checked_number("steptol", steptol)
    level = checked_whole("print_level", print_level, 0, 2)
    most = math.inf if iterlim is None else checked_whole("iterlim", iterlim, 1)
    bounds = read_bounds(-math.inf, math.inf, start)
    functions = _parts(f, extra, start)
    path = [start.values]

    with probing():
        surface = surface_of(dict(zip(_NLM_NAMES, functions, strict=True)), extra, start, bounds)
        if check_analyticals and surface.gradient:
            _check_derivatives(surface, start.values)
        guess = None if typsize is None else first_steps(sizes)
        search = CheckedSearch(surface, start.values, guess, most, lambda _, x, __: path.append(x))
        ending = run_search(search, start.values)
        point, scales = ending.point, np.maximum(np.abs(ending.point), sizes)
        gradient, curvature = search.derivatives(ending)
        earlier = next((each for each in path[::-1] if (each != point).any()), None)
        if ending.local:
            code = 1
        elif np.linalg.norm((point - start.values) / sizes) > 5 * longest:
            code = 5
        elif (np.abs(gradient) * scales <= gradtol * max(abs(ending.value), fscale)).all():
            code = 1
        elif ending.reason == "limit":
            code = 4
        else:
            code = 3 if earlier is None or (abs(point - earlier) > steptol * scales).any() else 2
        if level:
            _print_path(surface, [*path[1 : 2 if level == 1 else None]], ending, gradient, search)
            print(f"{_NLM_ENDINGS[code]}\n")
    asked = curvature if hessian else None
    return NlmResult(ending.value, point, gradient, asked, code, search.iterations)


def _parts(f: UserFunction, extra: Mapping[str, object], start: Start) -> list[UserFunction | None]:
    """The value, the gradient and the Hessian as functions, as far as `f` returns them."""
    if not callable(f):
        return [f, None, None]
    count = 0

    def part(place: int) -> UserFunction:
        @wraps(f)
        def taken(*arguments: Any, **keywords: Any) -> Any:
            nonlocal count
            result = f(*arguments, **keywords)
            if isinstance(result, tuple) and len(result) <= place:
                raise ArgumentError(f"'f' returned a tuple that is too short: {result}")
            count = count or (len(result) if isinstance(result, tuple) else 1)
            return result[place] if isinstance(result, tuple) else result

        return taken

    with probing():
        evaluator_of(part(0), "'f'", extra, start).evaluate(start.values)
    return [f if count == 1 else part(0), *(part(k) if k < count else None for k in (1, 2))]


def _check_derivatives(surface: Surface, point: Floats) -> None:
    plain = Surface(surface.function, np.array([surface.lower, surface.upper]))
    value, bend = plain(point), CheckedSearch(plain, point).bend
    steps = plain.steps_along(first_steps(point), point, value, bend / 100)
    local = plain.quadratic(point, value, steps)
    assert surface.gradient is not None
    pairs = [("gradient", steps @ surface.gradient(point), local.slopes)]
    if surface.hessian:
        pairs.append(("Hessian", steps @ surface.hessian(point) @ steps.T, local.bends))
    for name, exact, found in pairs:
        if (np.abs(exact - found) > 0.01 * np.abs(found) + bend / 1000).any():
            raise FitError(f"probable coding error in analytic {name}")


def _print_path(
    surface: Surface, points: list[Floats], ending: Ending, gradient: Floats, search: CheckedSearch
) -> None:
    def block(iteration: int, point: Floats, value: float, slopes: Floats, step: str) -> None:
        print(
            f"iteration = {iteration}\n{step}Parameter:\n{format_vector(point)}"
            f"Function Value\n{format_vector([value])}Gradient:\n{format_vector(slopes)}"
        )

    for number, point in enumerate(points):
        here = Ending(point, surface(point), "limit")
        step = f"Step:\n{format_vector(point - points[max(number - 1, 0)])}"
        block(number, point, here.value, search.derivatives(here)[0], step)
    block(search.iterations, ending.point, ending.value, gradient, "")
