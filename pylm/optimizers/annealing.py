"""Simulated annealing with the logarithmic cooling of Bélisle (1992), on R's random stream."""

import math

import numpy as np

from pylm.optimizers.arguments import Vector
from pylm.optimizers.control import Control
from pylm.optimizers.objective import Objective, Outcome
from pylm.rng import stream

# R's steps follow from this rounding of e − 1, not from the exact value.
_E_MINUS_ONE = 1.7182818
_MOST_BORROWED = 2**16


class _Draws:
    """The method's own uniforms, borrowed from the stream until `settle` uses them up.

    In R, an `fn` or `gr` that draws random numbers carries on from its own last draw, as if the
    method had made none since, and the method then carries on from there.
    """

    def __init__(self) -> None:
        self._stream = stream.current()
        self._borrowed = 0
        self._first = math.nan

    def take(self, count: int) -> list[float]:
        with self._stream.lock:
            if self._borrowed > _MOST_BORROWED:
                self.settle()
            self._follow()
            self._borrowed += count
            taken: list[float] = self._stream.peek(self._borrowed)[-count:].tolist()
            return taken

    def settle(self) -> None:
        with self._stream.lock:
            self._follow()
            self._stream.skip(self._borrowed)
            self._borrowed = 0

    def _follow(self) -> None:
        """Forget what was borrowed if someone else has moved the stream on."""
        if (first := self._stream.peek(1).item()) != self._first:
            self._first, self._borrowed = first, 0


def anneal(objective: Objective, point: Vector, control: Control) -> Outcome:
    value = objective.initial_value(point)
    best = Outcome(point, value)
    if len(point) == 0:
        return best
    if control.trace:
        print("sann objective function values")
        print(f"initial       value {value:f}")

    draws = _Draws()
    for stage, first in enumerate(range(1, control.maxit, control.tmax), start=1):
        temperature = control.temp / math.log(first + _E_MINUS_ONE)
        for _ in range(min(control.tmax, control.maxit - first)):
            candidate = _propose(objective, point, draws, 1 / control.temp * temperature)
            candidate_value = objective.finite_value(candidate)
            rise = candidate_value - value
            if rise <= 0 or draws.take(1)[0] < math.exp(-rise / temperature):
                point, value = candidate, candidate_value
                objective.record(point, value)
                if value <= best.value:
                    best = Outcome(point, value)
        if control.reports(stage):
            print(f"iter {objective.evaluations - 1:8d} value {best.value:f}")

    draws.settle()
    if control.trace:
        print(f"final         value {best.value:f}")
        print(f"sann stopped after {objective.evaluations - 1} iterations")
    return best


def _propose(objective: Objective, point: Vector, draws: _Draws, spread: float) -> Vector:
    if objective.has_gr:
        return objective.call_gr(point) / objective.parscale
    uniform = iter(draws.take(2 * len(point))).__next__
    normals: Vector = np.array([stream.next_normal(uniform) for _ in range(len(point))])
    return point + spread * normals
