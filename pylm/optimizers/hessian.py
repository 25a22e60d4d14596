"""Second derivatives, by central differences of the gradient.

Nocedal, J. and Wright, S. J. (1999). Numerical Optimization. Springer.
"""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
import pandas as pd

from pylm.floats import Floats
from pylm.optimizers.arguments import Parameters, UserFunction, read_start
from pylm.optimizers.control import read_control
from pylm.optimizers.missing_values import propagating_nan
from pylm.optimizers.objective import Objective
from pylm.printing.labels import matrix_frame


def optimHess(
    par: Parameters,
    fn: UserFunction,
    gr: UserFunction | None = None,
    *,
    control: Mapping[str, object] | None = None,
    **extra: object,
) -> pd.DataFrame:
    """The Hessian of a function, as ``optim(..., hessian=True)`` gives it at the optimum.

    Parameters
    ----------
    par : float, array_like, Series or dict
        The point at which to differentiate.
    fn : callable
        The function, as for `optim`.
    gr : callable, optional
        The gradient of `fn`; by default, central differences.
    control : dict, optional
        ``fnscale``, ``parscale`` and ``ndeps``, as for `optim`.
    **extra
        Further arguments for `fn` and `gr`.

    Returns
    -------
    DataFrame
        The symmetric matrix of second derivatives, labelled by the names of `par` if it has any.

    Examples
    --------
    >>> rprint(optimHess(c(a=1, b=2), lambda p: p["a"] ** 2 * p["b"]).round(4))
      a b
    a 4 2
    b 2 0
    """
    start = read_start(par)
    start.require_finite()
    objective = Objective(fn, gr, extra, start, read_control(control, len(start.values)))
    return hessian_frame(objective, start.values, start.names)


def hessian_frame(objective: Objective, par: Floats, names: list[str] | None) -> pd.DataFrame:
    """The Hessian at `par`, both on the user's scale."""
    parscale = objective.parscale
    point, hessian = par / parscale, np.empty((len(par), len(par)))
    with propagating_nan(), np.errstate(all="ignore"):
        for axis, step in enumerate(objective.ndeps / parscale):
            point[axis] += step
            above = objective.gradient(point)
            point[axis] -= 2 * step
            difference = objective.fnscale * (above - objective.gradient(point))
            hessian[axis] = difference / (2 * step * parscale[axis] * parscale)
            point[axis] += step
    return matrix_frame((hessian + hessian.T) / 2, names, names)
