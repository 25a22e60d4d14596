"""Fisher's scoring for a Poisson regression with absorbed effects.

References
----------
Correia, S., Guimarães, P. and Zylkin, T. (2020). Fast Poisson estimation with high-dimensional
    fixed effects. The Stata Journal 20, 95-115.
"""

import math

import numpy as np
from scipy.special import xlogy

from pylm.design.offsets import offset_of, offsets_in
from pylm.errors import FitError, warn
from pylm.floats import Floats
from pylm.linalg.absorption import Absorption
from pylm.linalg.panels import multiply
from pylm.linalg.triangle import regress
from pylm.linalg.two_stage import compressed
from pylm.models.fixest.problem import Problem
from pylm.models.fixest.within import FINE, within
from pylm.printing.text import counted

# The tolerances for sweeping out the effects: in any step, and in one that may be the last.
_ROUGHEST, _ROUGHEST_LAST = 1e-4, 1e-7
_LEAST_MEAN = 1e-200
_MOST_HALVINGS = 50
# Huge counts can settle the deviance while the log means of small ones still move by this much.
_SETTLED_STEP = 0.05


class Scoring:
    """The iterations, which start and stop as those of `glm` do.

    `columns` holds the swept regressors, and then the swept working residuals. A column that was
    swept under the last weights differs from the original only by effects, so it serves in its
    place, and is already close to what the next sweep will make of it.
    """

    def __init__(self, problem: Problem) -> None:
        frame = problem.frame
        self.factors, self.y, self.prior = problem.factors, problem.response, frame.weights
        self.weighted_y = multiply(self.y, self.prior)
        self.small_deviance = _tenth(self.weighted_y)
        self.saturated = multiply(xlogy(self.y, self.y) - self.y, self.prior).sum()
        offset, start = offset_of(frame, offsets_in(frame.terms, frame)), self.y + _tenth(self.y)
        self.predictor = np.zeros(frame.size) if offset is None else offset.copy()
        self.weights = multiply(start, self.prior)
        columns = problem.regressors.values(frame, spare=1)
        columns[-1] = working = np.log(start) - self.predictor + self.y / start - 1
        factor, lengths = within(Absorption(self.factors, self.weights), columns)
        self.triangle = regress(factor[:, :-1], factor[:, -1:], lengths[:-1])
        self.kept = tuple(self.triangle.kept.tolist())
        problem.note_collinear(self.kept, problem.regressors.names)
        self.columns = columns if len(self.kept) == len(columns) - 1 else columns[[*self.kept, -1]]
        self.estimates, self.deviance = np.zeros(len(self.kept)), math.inf
        self._advance(working)

    def run(self, most: int, tol: float) -> int:
        """Take steps until the deviance settles, and count them."""
        change = 1.0
        for iteration in range(2, most + 1):
            # Convergence is quadratic, so this error is a hundredth of the step after the next.
            roughness = min(max(change**2 / 100, FINE), _ROUGHEST)
            self.columns[-1] = working = self.y / self.means - 1
            self.weights, before = multiply(self.means, self.prior), self.deviance
            Absorption(self.factors, self.weights).sweep(self.columns, roughness)
            factor = compressed(self.columns, self.weights)
            self.triangle = regress(factor[:, :-1], factor[:, -1:])
            if self.triangle.rank < len(self.kept):
                raise FitError("the regressors became collinear as some fitted means went to zero")
            step = self._advance(working)
            change = abs(before - self.deviance) / (abs(self.deviance) + self.small_deviance)
            is_exact = roughness <= _ROUGHEST_LAST or len(self.factors.order) < 2
            if change < tol and is_exact and not self.y[abs(step) > _SETTLED_STEP].any():
                _warn_of_separation(step)
                return iteration
        raise FitError(f"fepois() did not converge in {most} iterations; raise 'glm_iter'")

    def _advance(self, working: Floats) -> Floats:
        """Move by the fitted values of `working`, or by as much of them as lowers the deviance."""
        change = self.triangle.solve(self.triangle.effects)[:, 0]
        step: Floats = np.einsum("i,ij->j", np.append(change, -1), self.columns)
        step += working
        rounding = 1e-12 * abs(self.saturated) + 1e-8 * self.small_deviance
        for _ in range(_MOST_HALVINGS):
            means = np.exp(predictor := self.predictor + step)
            total = multiply(means, self.prior).sum()
            deviance = 2 * (self.saturated - np.einsum("i,i", self.weighted_y, predictor) + total)
            if deviance < self.deviance + rounding:
                self.predictor, self.deviance = predictor, deviance
                self.means = np.maximum(means, _LEAST_MEAN, out=means)
                self.estimates += change
                return step
            step, change = step / 2, change / 2
        raise FitError("fepois() found no step that lowers the deviance; rescale the variables")


def _tenth(values: Floats) -> float:
    """The 0.1 that `glm` takes for small. It shrinks with `values` that add up to less than one."""
    return min(float(values.sum()), 1.0) / 10


def _warn_of_separation(step: Floats) -> None:
    """A mean that tends to zero falls by a factor of e at every step, however little it matters."""
    if count := int(np.count_nonzero(step < -0.5)):
        warn(
            f"the fitted means of {counted(count, 'row')} with a zero count tend to zero"
            " (separation); a coefficient that sets them apart is really infinite"
        )
