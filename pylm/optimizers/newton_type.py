"""How `nlm` and `nlminb` set up the checked search on a user's functions, and run it."""

from collections.abc import Mapping

import numpy as np

from pylm.errors import ArgumentError, FitError
from pylm.floats import Floats
from pylm.optimizers.arguments import Parameters, Start, UserFunction, one_for_each
from pylm.optimizers.checked_search import CheckedSearch, Ending, first_steps
from pylm.optimizers.restarts import best_ending
from pylm.optimizers.surface import Derivative, Surface
from pylm.optimizers.user_function import evaluator_of


def run_search(search: CheckedSearch, start: Floats) -> Ending:
    """The search's ending. A plateau would pass the test of the gradient, so it tries others."""
    surface, ending = search.surface, search.run()
    if ending.reason != "stalled":
        return ending
    steps = first_steps(ending.point)
    rises = [surface(point) - ending.value for point in ending.point + np.vstack([steps, -steps])]
    if np.abs(rises).min() > 1e-15 * abs(ending.value):
        return ending
    best_ending(surface, start, np.array([surface.lower, surface.upper]))
    if surface.least > ending.value - search.bend:
        return ending
    search.directions = first_steps(surface.best)[search.free]
    return search.run()


def read_sizes(name: str, given: Parameters, start: Start) -> Floats:
    start.require_finite()
    if not len(start.values):
        raise ArgumentError("there must be at least one starting value")
    sizes = np.abs(one_for_each(given, f"'{name}'", len(start.values)))
    if not (np.isfinite(sizes).all() and sizes.all()):
        raise ArgumentError(f"'{name}' must be finite and not 0")
    return sizes


def surface_of(
    functions: Mapping[str, UserFunction | None],
    extra: Mapping[str, object],
    start: Start,
    bounds: Floats,
) -> Surface:
    """`functions` are the objective, its gradient and its Hessian, by their names in messages."""
    size, names = len(start.values), list(functions)
    objective = evaluator_of(functions[names[0]], names[0], extra, start)
    objective.initial_value(start.values)

    def derivative(order: int) -> Derivative | None:
        if (function := functions[what := names[order]]) is None:
            return None
        evaluate = evaluator_of(function, what, extra, start, is_vector=True).evaluate

        def checked(point: Floats) -> Floats:
            values: Floats = evaluate(point)
            if len(values) != size**order:
                raise ArgumentError(f"{what} has {len(values)} values, but needs {size**order}")
            if order == 2:
                lower = np.tril(values.reshape(size, size, order="F"))
                values = lower + np.tril(lower, -1).T
            if np.isnan(values).any():
                raise FitError(f"{what} is NaN at {point}")
            return values.copy()

        return checked

    return Surface(objective.evaluate, bounds, derivative(1), derivative(2))
