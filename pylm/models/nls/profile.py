"""The profile t function of a parameter of a nonlinear model.

References
----------
Bates, D. M. and Watts, D. G. (1988). Nonlinear Regression Analysis and Its Applications. Wiley.
    Chapter 6.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from pylm.distributions.student import qt
from pylm.errors import FitError, warn
from pylm.floats import Floats
from pylm.inference.uncertainty.confint import tails
from pylm.inference.uncertainty.profile import crossings, profile_limit_level
from pylm.models.nls.gauss_newton import EXACT_FIT
from pylm.models.nls.solver import Solver

if TYPE_CHECKING:
    from pylm.models.nls.model import NonlinearModel

_STEPS_TO_LIMIT, _MOST_STEPS = 5, 100
# A profile has levelled off when a step raises it by less than this share of what was aimed at.
_LEAST_RISE = 0.02
_ROUNDING = 1e-3
# An interpolated end of an interval is kept if the profile there is this close to the cutoff.
_TOLERANCE = 0.01


class _Refit(NamedTuple):
    """The best point with the parameter fixed, and the root of the rise in deviance over σ²."""

    point: Floats
    root: float


class Profile:
    """The profile of the parameter at position `j`."""

    def __init__(self, fit: NonlinearModel, j: int) -> None:
        self._fit, self._j, self._problem = fit, j, fit.problem()
        self._bounds = self._problem.limits(len(fit.estimates))

    def interval(self, level: float) -> Floats:
        """An end is NaN where the profile levels off, or meets a bound, before it."""
        fit, j = self._fit, self._j
        if not fit.df_residual:
            return np.full(2, np.nan)
        if fit.convInfo.fallback == EXACT_FIT or not fit.deviance:
            return np.full(2, fit.estimates[j])
        cutoff, limit = qt([tails(level)[1], tails(profile_limit_level(level))[1]], fit.df_residual)
        below, above = (list(self._walk(side, limit)) for side in (-1, 1))
        if len(below) == len(above) == 1:
            return np.full(2, np.nan)
        values = np.array([each.point[j] for each in [*below[:0:-1], *above]])
        roots = [-each.root for each in below[:0:-1]] + [each.root for each in above]
        low, high = crossings(values, np.array(roots), [-cutoff, cutoff])
        return np.array([self._end(below, cutoff, low), self._end(above, cutoff, high)])

    def _walk(self, side: int, limit: float) -> Iterator[_Refit]:
        """From the estimate outwards, in steps that aim to raise the profile evenly."""
        fit, j, rise = self._fit, self._j, limit / _STEPS_TO_LIMIT
        yield (here := _Refit(fit.estimates, 0.0))
        step = np.zeros(len(here.point))
        step[j] = side * rise * fit.standard_errors[j]
        for _ in range(_MOST_STEPS):
            start = np.clip(here.point + step, *self._bounds)
            if here.root > limit or start[j] == here.point[j]:
                return
            try:
                there = self._refit(start)
            except FitError as error:
                name = fit.coefficient_names[j]
                warn(f"the profile of '{name}' ends at {here.point[j]:g}: {error}")
                return
            if there.root < 0:
                raise FitError("profiling has found a better solution: the fit is a local minimum")
            if (risen := there.root - here.root) < _LEAST_RISE * rise:
                return
            step = (there.point - here.point) * rise / risen
            yield (here := there)

    def _refit(self, start: Floats) -> _Refit:
        """Refit with the parameter fixed at its `start`. A negative root marks a better fit."""
        fit, held = self._fit, self._bounds.copy()
        held[:, self._j] = start[self._j]
        control = fit.control._replace(warnOnly=False, printEval=False)
        problem = replace(self._problem, bounds=held)
        end, _ = Solver(problem, start, fit.coefficient_names, control).solve()
        excess = (end.deviance - fit.deviance) / fit.residual_scale**2
        return _Refit(end.point, -1.0 if excess < -_ROUNDING else math.sqrt(max(excess, 0.0)))

    def _end(self, refits: list[_Refit], cutoff: float, interpolated: float) -> float:
        """One end of the interval: the `interpolated` one if a refit bears it out, else a root."""
        from scipy.optimize import brentq

        pair = next((pair for pair in pairwise(refits) if pair[1].root >= cutoff), None)
        if pair is None:
            return math.nan
        inner, span = pair[0].point, pair[1].point - pair[0].point

        def miss(share: float) -> float:
            return self._refit(np.clip(inner + share * span, *self._bounds)).root / cutoff - 1

        share = (interpolated - inner[self._j]) / span[self._j]
        if not (-_TOLERANCE <= share <= 1 + _TOLERANCE and abs(miss(share)) <= _TOLERANCE):
            return float((inner + brentq(miss, 0, 1, xtol=1e-8) * span)[self._j])
        return interpolated
