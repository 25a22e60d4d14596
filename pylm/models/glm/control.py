"""The settings and the starting values of the iteration."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pylm.arguments import checked_number, checked_positive, checked_settings
from pylm.errors import ArgumentError, match_choice, warn
from pylm.fits.request import Request
from pylm.floats import Floats, as_floats
from pylm.models.glm.irls import Control


def glm_control(epsilon: float = 1e-8, maxit: int = 25, trace: bool = False) -> dict[str, float]:
    """The settings of the iteration, for the `control` of `glm`, `glm_nb` and `glm_fit`.

    Parameters
    ----------
    epsilon : float, default 1e-8
        The iteration stops when the deviance changes by less than epsilon × (deviance + 0.1).
    maxit : int, default 25
        The greatest number of iterations.
    trace : bool, default False
        Whether to print the deviance at each iteration.

    Returns
    -------
    dict
        The three settings.

    Examples
    --------
    >>> glm("am ~ wt", binomial, mtcars, control=glm_control(maxit=50)).control.maxit
    50
    """
    for name, value in (("epsilon", epsilon), ("maxit", maxit)):
        checked_number(name, checked_positive(name, value))
    return {"epsilon": epsilon, "maxit": math.ceil(maxit), "trace": trace}


def read_control(request: Request) -> Control:
    given = request.arguments
    match_choice("method", given.get("method") or "glm.fit", ("glm.fit",))
    asked = checked_settings("control", given["control"], Control._fields)
    direct = {name: given[name] for name in Control._fields if given.get(name) is not None}
    if asked and direct:
        warn(f"'{next(iter(direct))}' is ignored because 'control' is given; put it in 'control'")
    settings: dict[str, Any] = glm_control(**(asked or direct))
    return Control(**settings)


def checked_start(given: ArrayLike | None, names: Sequence[str]) -> Floats | None:
    if given is None:
        return None
    if len(start := as_floats("start", given)) != len(names) or not np.isfinite(start).all():
        raise ArgumentError(f"'start' must be {len(names)} numbers, for {', '.join(names)}")
    return start.copy()
