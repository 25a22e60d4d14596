"""The user's function as every method sees it: scaled, counted, checked and differentiated."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from pylm.errors import ArgumentError, FitError
from pylm.floats import Floats
from pylm.optimizers.arguments import Start, UserFunction
from pylm.optimizers.control import Control
from pylm.optimizers.user_function import evaluator_of

# What the methods that use no gradient take a non-finite value to be.
BARRIER = 1e35


class Outcome(NamedTuple):
    """Where a method stopped, on the objective's scale, and why."""

    point: Floats
    value: float
    convergence: int = 0
    message: str | None = None


class Objective:
    """Methods minimise ``fn(point * parscale) / fnscale`` over `point`, which they never edit.

    `bounds` has two rows, the lower and the upper limits, on the user's scale.
    """

    def __init__(
        self,
        fn: UserFunction,
        gr: UserFunction | None,
        extra: Mapping[str, object],
        start: Start,
        control: Control,
        bounds: Floats | None = None,
    ) -> None:
        self.start = start
        self.parscale, self.fnscale, self.ndeps = control.parscale, control.fnscale, control.ndeps
        self.evaluations = self.gradients = 0
        # A negative parscale swaps the bounds.
        self.scaled_bounds = None if bounds is None else np.sort(bounds / self.parscale, axis=0)
        self.iterates: list[Floats] | None = [] if control.path else None
        self._rescales = bool((self.parscale != 1).any())
        self.fn = evaluator_of(fn, "'fn'", extra, start, bounds)
        self.gr = None
        if gr is not None:
            self.gr = evaluator_of(gr, "'gr'", extra, start, bounds, is_vector=True)

    def value(self, point: Floats) -> float:
        self.evaluations += 1
        value: float = self.fn.evaluate(point * self.parscale if self._rescales else point)
        return value / self.fnscale

    def finite_value(self, point: Floats) -> float:
        value = self.value(point)
        return value if math.isfinite(value) else BARRIER

    def initial_value(self, point: Floats) -> float:
        value = self.value(point)
        if not math.isfinite(value):
            raise self.fn.refusal_of_start(value * self.fnscale) from self.fn.error
        self.record(point, value)
        return value

    def record(self, point: Floats, value: float) -> None:
        """Add an iterate to the path, if one is kept."""
        if self.iterates is not None:
            self.iterates.append(np.append(point * self.parscale, value * self.fnscale))

    def call_gr(self, point: Floats, role: str = "gradient") -> Floats:
        """What `gr` returns, on the user's scale. `role` is what a message calls the function."""
        assert self.gr is not None
        result: Floats = self.gr.evaluate(point * self.parscale if self._rescales else point)
        if len(result) != len(point):
            raise ArgumentError(
                f"the {role} 'gr' evaluated to length {len(result)}, "
                f"but 'par' has length {len(point)}"
            )
        return result

    def gradient(self, point: Floats) -> Floats:
        self.gradients += 1
        if self.gr is None:
            return self._finite_differences(point)
        gradient = self.call_gr(point) * self.parscale / self.fnscale
        return self._checked(gradient, point, "value of the gradient 'gr'")

    def _finite_differences(self, point: Floats) -> Floats:
        """Central differences, cut short on a side where they would leave the bounds."""
        above, below = point + self.ndeps, point - self.ndeps
        widths = self.ndeps + self.ndeps
        if self.scaled_bounds is not None:
            lower, upper = self.scaled_bounds
            widths = np.where(above > upper, upper - point, self.ndeps)
            widths += np.where(below < lower, point - lower, self.ndeps)
            widths[widths == 0] = math.inf  # A parameter that its bounds fix has no slope.
            above, below = np.minimum(above, upper), np.maximum(below, lower)
        par, fn, fnscale = point * self.parscale, self.fn.evaluate, self.fnscale
        # Writing to the array's memory is faster than indexing the array.
        cells: Any = par.data
        ends = zip((above * self.parscale).tolist(), (below * self.parscale).tolist(), strict=True)
        differences = []
        for position, (high, low) in enumerate(ends):
            middle, cells[position] = cells[position], high
            forward = fn(par) / fnscale
            cells[position] = low
            differences.append(forward - fn(par) / fnscale)
            cells[position] = middle
        return self._checked(np.array(differences) / widths, point, "finite-difference value")

    def _checked(self, gradient: Floats, point: Floats, what: str) -> Floats:
        finite = np.isfinite(gradient).tolist()
        if False in finite:
            which = self.start.describe(finite.index(False))
            message = f"non-finite {what} for {which}, at par = {point * self.parscale}"
            raise FitError(message) from (self.gr or self.fn).error
        return gradient
