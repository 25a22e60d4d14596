"""Simulated annealing, with Metropolis steps and logarithmic cooling, on R's random stream.

Bélisle, C. J. P. (1992). Convergence theorems for a class of simulated annealing algorithms on
R^d. Journal of Applied Probability, 29, 885-895.
"""

import math
import sys

import numpy as np

from pylm.errors import FitError
from pylm.floats import Floats
from pylm.optimizers.control import Control
from pylm.optimizers.objective import Objective, Outcome
from pylm.rng import stream

_E_MINUS_ONE = 1.7182818  # R's steps show that it has e to these eight digits.
_MOST_PENDING = 2**16


class _Draws:
    """The method's random numbers, which it reads ahead in the stream and uses up at the end.

    In R, an `fn` or `gr` that draws random numbers carries on from its own last draw, as if the
    method had made none since, and the method then carries on from there.
    """

    def __init__(self) -> None:
        self._stream = stream.current()
        self._pending = 0
        self._front = math.nan

    def uniforms(self, count: int) -> list[float]:
        """The next `count` uniforms."""
        with self._stream.lock:
            front = self._stream.peek(1).item()
            if front != self._front:  # The user's function has drawn from the stream.
                self._front, self._pending = front, 0
            self._pending += count
            drawn: list[float] = self._stream.peek(self._pending)[self._pending - count :].tolist()
            if self._pending > _MOST_PENDING:
                self.use_up()
        return drawn

    def normals(self, count: int) -> Floats:
        """The next `count` standard normals."""
        uniform = iter(self.uniforms(2 * count)).__next__
        return np.array([stream.next_normal(uniform) for _ in range(count)])

    def use_up(self) -> None:
        """Move the stream past the numbers that the method has read."""
        with self._stream.lock:
            if self._stream.peek(1).item() == self._front:
                self._stream.skip(self._pending)
            self._pending = 0


def anneal(objective: Objective, point: Floats, control: Control) -> Outcome:
    """The best point that a random walk from `point` visits in `maxit` evaluations.

    The walk takes `tmax` steps at each temperature. It proposes what `gr` returns, or else a
    Gaussian step whose standard deviation is the temperature as a fraction of `temp`. It always
    accepts a proposal that is no worse, and a worse one with probability exp(-rise / temperature).
    """
    value = objective.initial_value(point)
    best = Outcome(point, value)
    if not len(point):
        return best
    if not objective.gr and control.maxit > 1 and math.isinf(1 / control.temp):
        raise FitError("non-finite value supplied by optim: control 'temp' is too small")
    if control.trace:
        print(f"sann objective function values\ninitial       value {value:f}")
    draws, steps = _Draws(), range(1, min(control.maxit, sys.maxsize))
    for number, start in enumerate(range(0, len(steps), control.tmax), 1):
        stage = steps[start : start + control.tmax]
        temperature = control.temp / math.log(stage[0] + _E_MINUS_ONE)
        spread = temperature * (1 / control.temp)
        for _ in stage:
            if objective.gr:
                proposal = objective.call_gr(point, "proposal function") / control.parscale
            else:
                proposal = point + spread * draws.normals(len(point))
            proposed = objective.finite_value(proposal)
            rise = proposed - value
            # A tiny temperature can round to 0.
            chance = math.exp(-rise / temperature) if rise > 0 and temperature else 0
            if rise <= 0 or draws.uniforms(1)[0] < chance:
                point, value = proposal, proposed
                objective.record(point, value)
                if value <= best.value:
                    best = Outcome(point, value)
        if control.reports(number):
            print(f"iter {stage[-1]:8d} value {best.value:f}")
    draws.use_up()
    if control.trace:
        print(f"final         value {best.value:f}\nsann stopped after {len(steps)} iterations")
    return best
