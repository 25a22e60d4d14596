"""A nonlinear model as a function of its parameters, with forward-mode derivatives."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from pylm.floats import Floats
from pylm.linalg.blocks import Integers

EPSILON = sys.float_info.epsilon
CENTRAL_STEP = EPSILON ** (1 / 3)
# A finite difference should change the function by a share in this range. A smaller change is
# mostly rounding error, and a larger one is biased by curvature.
_LEAST_CHANGE, _MOST_CHANGE = 1e-7, 1e-3
_ONE, _MINUS_ONE = np.ones(1), -np.ones(1)


class Dual(NamedTuple):
    """Values, and their partial derivatives (`slopes`) by the position of the parameter.

    An array of length one holds for every row.
    """

    value: Floats
    slopes: Mapping[int, Floats]

    def on(self, rows: slice) -> Dual:
        def part(column: Floats) -> Floats:
            return column if len(column) == 1 else column[rows]

        return Dual(part(self.value), {j: part(slope) for j, slope in self.slopes.items()})


class Rule:
    """A function and its partial derivatives, each of which takes the result and the inputs."""

    def __init__(self, compute: np.ufunc, *partials: Callable[..., Floats]) -> None:
        self.compute, self.partials = compute, partials

    def chain(self, inputs: Sequence[Dual]) -> Dual:
        values = [each.value for each in inputs]
        result = self.compute(*values)
        slopes: dict[int, Floats] = {}
        for partial, each in zip(self.partials, inputs, strict=True):
            outer = partial(result, *values) if each.slopes else _ONE
            for j, inner in each.slopes.items():
                slope = inner if outer is _ONE else outer if inner is _ONE else outer * inner
                # A `Parameter` keeps its slopes as truths, of which a plain sum would be an "or".
                slopes[j] = np.add(slopes[j], slope, dtype=float) if j in slopes else slope
        return Dual(result, slopes)


RULES = {
    "+": Rule(np.add, lambda y, a, b: _ONE, lambda y, a, b: _ONE),
    "-": Rule(np.subtract, lambda y, a, b: _ONE, lambda y, a, b: _MINUS_ONE),
    "*": Rule(np.multiply, lambda y, a, b: b, lambda y, a, b: a),
    "/": Rule(np.divide, lambda y, a, b: 1 / b, lambda y, a, b: -y / b),
    "^": Rule(np.power, lambda y, a, b: b * a ** (b - 1), lambda y, a, b: y * np.log(a + (a == 0))),
    "unary +": Rule(np.positive, lambda y, x: _ONE),
    "unary -": Rule(np.negative, lambda y, x: _MINUS_ONE),
    "I": Rule(np.positive, lambda y, x: _ONE),
    "abs": Rule(np.abs, lambda y, x: np.copysign(1.0, x)),
    "sqrt": Rule(np.sqrt, lambda y, x: 0.5 / y),
    "exp": Rule(np.exp, lambda y, x: y),
    "expm1": Rule(np.expm1, lambda y, x: np.exp(x)),
    "log": Rule(np.log, lambda y, x: 1 / x),
    "log2": Rule(np.log2, lambda y, x: 1 / (x * math.log(2))),
    "log10": Rule(np.log10, lambda y, x: 1 / (x * math.log(10))),
    "log1p": Rule(np.log1p, lambda y, x: 1 / (1 + x)),
    "sin": Rule(np.sin, lambda y, x: np.cos(x)),
    "cos": Rule(np.cos, lambda y, x: -np.sin(x)),
    "tan": Rule(np.tan, lambda y, x: 1 + y * y),
    "asin": Rule(np.arcsin, lambda y, x: 1 / np.sqrt(1 - x * x)),
    "acos": Rule(np.arccos, lambda y, x: -1 / np.sqrt(1 - x * x)),
    "atan": Rule(np.arctan, lambda y, x: 1 / (1 + x * x)),
    "sinh": Rule(np.sinh, lambda y, x: np.cosh(x)),
    "cosh": Rule(np.cosh, lambda y, x: np.sinh(x)),
    "tanh": Rule(np.tanh, lambda y, x: np.cosh(x) ** -2),
}


class Constant(NamedTuple):
    """A part of the model that has no parameter."""

    column: Floats

    def values(self, points: Floats) -> Floats:
        return self.column

    def dual(self, point: Floats, bounds: Floats | None = None) -> Dual:
        return Dual(self.column, {})


class Parameter:
    """A parameter: the same one for all rows, or one for each, as in ``b[group]``."""

    def __init__(self, positions: Integers) -> None:
        self._positions = positions
        self._slopes = (
            {positions.item(): _ONE}
            if len(positions) == 1
            else {j: positions == j for j in np.unique(positions).tolist()}
        )

    def values(self, points: Floats) -> Floats:
        return points.take(self._positions, axis=1)

    def dual(self, point: Floats, bounds: Floats | None = None) -> Dual:
        return Dual(point.take(self._positions), self._slopes)


class BlackBox(NamedTuple):
    """A part that no rule covers, such as a call of the user's function."""

    function: Callable[[Floats], Floats]
    positions: Sequence[int]

    def values(self, points: Floats) -> Floats:
        return np.array([self.function(point) for point in points])

    def dual(self, point: Floats, bounds: Floats | None = None) -> Dual:
        value = self.function(point)
        return Dual(value, {j: self._difference(point, value, j, bounds) for j in self.positions})

    def _difference(self, point: Floats, value: Floats, j: int, bounds: Floats | None) -> Floats:
        """A central difference, taken again with a better step if the first was unsuitable."""
        size = abs(point[j])
        step = CENTRAL_STEP * (size or 1.0)
        slope, change = self._secant(point, value, j, step, bounds)
        if change < _LEAST_CHANGE or change > _MOST_CHANGE:
            suitable = step * CENTRAL_STEP / change if change else math.inf
            step = np.clip(suitable, 1e4 * EPSILON * size, CENTRAL_STEP * max(size, 1.0))
            slope, _ = self._secant(point, value, j, step, bounds)
        return slope

    def _secant(
        self, point: Floats, value: Floats, j: int, step: float, bounds: Floats | None
    ) -> tuple[Floats, float]:
        """A difference quotient, and the relative change in the function over its step."""
        ends, room = np.array([point, point]), room_within(bounds, point)[:, j]
        if room.min() < step:
            # Beside a bound, both points lie inwards, and the error is still of second order.
            step = min(step, room.max() / 4) * (1 if room.argmax() else -1)
            ends[:, j] += (step, 2 * step)
            near, far = self.values(ends) - value
            return (4 * near - far) / (2 * step), np.divide(np.abs(near).max(), np.abs(value).max())
        ends[:, j] += (-step, step)
        below, above = self.values(ends)
        slope = (above - below) / (ends[1, j] - ends[0, j])
        # At the edge of the function's domain, only one side can be used.
        for one_sided in ((above - value) / step, (value - below) / step):
            slope = np.where(np.isfinite(slope), slope, one_sided)
        moved = np.maximum(np.abs(above - value), np.abs(below - value))
        return slope, np.divide(moved.max(), np.abs(value).max())


def room_within(bounds: Floats | None, point: Floats) -> Floats:
    """How far each parameter may move down (the first row) and up.

    A parameter that is fixed by equal bounds may move freely, or it would have no derivative.
    """
    if bounds is None:
        return np.full((2, len(point)), np.inf)
    return np.where(bounds[0] < bounds[1], np.abs(bounds - point), np.inf)


Step: TypeAlias = Rule | Constant | Parameter | BlackBox


class Curve:
    """The model as `steps` in postfix order. A point has a value for each parameter.

    The model may be undefined outside the user's `bounds`, so differences stay within them.
    """

    def __init__(self, steps: Sequence[Step], bounds: Floats | None = None) -> None:
        self._steps, self.bounds = steps, bounds
        self.has_black_box = any(isinstance(step, BlackBox) for step in steps)

    def values(self, points: Floats) -> Floats:
        """A row of fitted values for each row of `points`."""
        stack: list[Floats] = []
        for step in self._steps:
            if isinstance(step, Rule):
                first = -len(step.partials)
                stack[first:] = [step.compute(*stack[first:])]
            else:
                stack.append(step.values(points))
        return stack[0]

    def at(self, point: Floats) -> Floats:
        return self.values(point[None]).ravel()

    def duals(self, point: Floats, parts: Iterable[slice]) -> Iterator[Dual]:
        """The fitted values and their derivatives, on each part of the rows in turn."""
        steps = [
            step if isinstance(step, Rule) else step.dual(point, self.bounds)
            for step in self._steps
        ]
        for rows in parts:
            stack: list[Dual] = []
            for step in steps:
                if isinstance(step, Rule):
                    first = -len(step.partials)
                    stack[first:] = [step.chain(stack[first:])]
                else:
                    stack.append(step.on(rows))
            yield stack[0]
