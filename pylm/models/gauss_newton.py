"""Gauss-Newton with step halving and the relative-offset criterion, after Bates and Watts."""

from __future__ import annotations

import math
from collections.abc import Callable
from itertools import count
from typing import NamedTuple

import numpy as np

from pylm.linalg.blocks import Array
from pylm.models.linearisation import Linearised, Problem
from pylm.models.nls_arguments import Control
from pylm.printing.numbers import format_number
from pylm.settings import current

CONVERGED, SINGULAR, STEP_TOO_SMALL, TOO_MANY_STEPS, NOT_FINITE = range(5)
_FOUR_DIGITS = 1e-4


class Stop(NamedTuple):
    """Where the iteration ended, and why. The first four codes are R's."""

    last: Linearised
    iterations: int
    offset: float
    code: int
    reason: str


def gauss_newton(
    problem: Problem,
    here: Linearised,
    linearise: Callable[[Array], Linearised | None],
    control: Control,
    trace: bool,
) -> Stop:
    floor = residual_floor(problem, here, control)
    factor, offset, evaluations = 1.0, -1.0, count(1)
    if trace:
        show(here, here.offset(floor), control)
    for iteration in range(control.maxiter):
        if here.target is None:
            return Stop(here, iteration, offset, SINGULAR, "singular gradient")
        offset = here.offset(floor)
        if offset <= control.tol and has_settled(problem, here, control):
            return Stop(here, iteration, offset, CONVERGED, "converged")
        for attempt in count(1):
            if factor < control.minFactor:
                reason = (
                    f"step factor {factor:g} reduced below 'minFactor' of {control.minFactor:g}"
                )
                return Stop(here, iteration, offset, STEP_TOO_SMALL, reason)
            point = here.target if factor == 1 else here.point + factor * (here.target - here.point)
            if (there := linearise(point)) is None:
                return Stop(here, iteration, offset, NOT_FINITE, "the model became NaN or infinite")
            if control.printEval:
                print(
                    f"  It. {iteration + 1:3d}, fac= {factor:11.6g}, eval (no.,total):"
                    f" ({attempt:2d},{next(evaluations):3d}): new dev = {there.deviance:g}"
                )
            if there.length <= here.length:
                break
            factor /= 2
        here, factor = there, min(2 * factor, 1.0)
        if trace:
            show(here, here.offset(floor), control)
    reason = f"number of iterations exceeded maximum of {control.maxiter}"
    return Stop(here, control.maxiter, offset, TOO_MANY_STEPS, reason)


def residual_floor(problem: Problem, here: Linearised, control: Control) -> float:
    """The length that `scaleOffset` adds to the residuals."""
    return control.scaleOffset * math.sqrt(len(problem.response) - len(here.point))


def has_settled(problem: Problem, here: Linearised, control: Control) -> bool:
    """Whether another step would leave four digits of each estimate, or of its standard error.

    With many rows, the relative offset can be small before that. A looser `control` asks for less.
    """
    assert here.target is not None
    share = max(_FOUR_DIGITS, 10 * control.tol)
    moves = np.abs(here.target - here.point)
    if control.scaleOffset or (moves <= share * np.abs(here.point)).all():
        return True
    sigma = here.rest / math.sqrt(max(len(problem.response) - len(here.point), 1))
    errors = here.triangle.spread(here.triangle.standard_errors(sigma), np.inf)
    return bool((moves <= share * np.maximum(np.abs(here.point), errors)).all())


def show(here: Linearised, offset: float, control: Control) -> None:
    """A line of R's trace."""
    digits = current().digits
    width = digits + (6 if control.scaleOffset else 4)
    point = " ".join(map(format_number, here.point.tolist()))
    print(f"{here.deviance:<#{width}.{digits}g} ({offset:.2e}): par = ({point})")
