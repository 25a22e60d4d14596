"""Simulated annealing with the logarithmic cooling of Bélisle (1992), on R's random stream."""

import math

import numpy as np

from pylm.optimizers.arguments import Vector
from pylm.optimizers.control import Control
from pylm.optimizers.objective import Objective, Outcome
from pylm.rng import stream

# R's steps follow from this rounding of e − 1, not from the exact value.
_E_MINUS_ONE = 1.7182818


def anneal(objective: Objective, point: Vector, control: Control) -> Outcome:
    value = objective.initial_value(point)
    best = Outcome(point, value)
    if len(point) == 0:
        return best
    if control.trace:
        print("sann objective function values")
        print(f"initial       value {value:f}")

    for stage, first in enumerate(range(1, control.maxit, control.tmax), start=1):
        temperature = control.temp / math.log(first + _E_MINUS_ONE)
        for _ in range(min(control.tmax, control.maxit - first)):
            candidate = _propose(objective, point, 1 / control.temp * temperature)
            candidate_value = objective.finite_value(candidate)
            rise = candidate_value - value
            if rise <= 0 or stream.current().uniform() < math.exp(-rise / temperature):
                point, value = candidate, candidate_value
                objective.record(point, value)
                if value <= best.value:
                    best = Outcome(point, value)
        if control.reports(stage):
            print(f"iter {objective.evaluations - 1:8d} value {best.value:f}")

    if control.trace:
        print(f"final         value {best.value:f}")
        print(f"sann stopped after {objective.evaluations - 1} iterations")
    return best


def _propose(objective: Objective, point: Vector, spread: float) -> Vector:
    if objective.has_gr:
        return objective.call_gr(point) / objective.parscale
    normal = stream.current().normal
    return point + np.array([spread * normal() for _ in range(len(point))])
