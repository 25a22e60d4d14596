"""The slopes of a fit along a covariate, at each point of its reference grid."""

import math
from dataclasses import replace

import numpy as np

from pylm.arguments import one_number
from pylm.errors import ArgumentError, DataError
from pylm.floats import Floats
from pylm.inference.means.contrast_families import degree_names
from pylm.inference.means.estimates import Estimates
from pylm.inference.means.grid import ReferenceGrid
from pylm.inference.means.variables import Variable, crossed, known_names
from pylm.rlang.environment import Environment
from pylm.rlang.evaluator import evaluate
from pylm.rlang.python_data.tables import as_table
from pylm.rlang.values.coercion import as_numbers
from pylm.syntax.parser import parse
from pylm.syntax.terms import variable_names
from pylm.syntax.tree import Expr


def trends(grid: ReferenceGrid, var: str, delta: float | None, degree: int) -> Estimates:
    """Newton's divided differences along `var`, on points that are centred on the grid's."""
    expr = None if var in grid.data else parse(var)
    names = known_names("var", var if expr is None else variable_names(expr), grid.variables)
    if len(names) != 1 or names[0] in grid.is_factor or (expr is not None and degree > 1):
        raise ArgumentError(
            f"'var' must be one covariate, or for max_degree=1 a function of one, not '{var}'"
        )
    name, start = names[0], grid.variables[names[0]].value
    if not isinstance(start, np.ndarray):
        raise ArgumentError(f"'var' must be numeric; make '{name}' a number of days")
    step = (
        np.ptp(as_numbers(grid.data[name])) / 1000
        if delta is None
        else one_number("delta_var", delta)
    )
    if not step or not math.isfinite(step):
        raise DataError(f"the step along '{name}' must be a number other than zero")
    shifts = range(-(degree // 2), (degree + 1) // 2 + 1)
    at = {k: grid.estimates({name: start + k * step}) for k in shifts}
    if grid.options.regrid == "none":
        # As in R, an offset is no part of the slope. Only NaN, for what has no estimate, is kept.
        at = {k: replace(each, offsets=0 * each.offsets) for k, each in at.items()}
    centre, run = at[0], np.full(len(at[0]), step)
    if expr is not None:
        x = as_numbers(centre.variables[name].value)
        run = _evaluated(expr, name, x + step) - _evaluated(expr, name, x)
    quotients = []
    for order in range(1, degree + 1):
        first = -((order + 1 - degree % 2) // 2)
        signs = [(-1) ** (order - k) * math.comb(order, k) for k in range(order + 1)]
        points = [
            np.column_stack([at[first + k].functions, at[first + k].offsets])
            for k in range(order + 1)
        ]
        total = sum(sign * point for sign, point in zip(signs, points, strict=True))
        quotients.append(total / (math.factorial(order) * run[:, None] ** order))
    joined, variables = np.concatenate(quotients), centre.variables
    if degree > 1:
        variables = crossed(variables, {"degree": Variable.of_labels(degree_names(degree))})
    return replace(
        centre,
        variables=variables,
        functions=joined[:, :-1],
        offsets=joined[:, -1],
        counts=np.tile(centre.counts, degree),
        name=f"{var}.trend",
        link=None,
        transformation=None,
        terms=[term - {name} for term in centre.terms],
    )


def _evaluated(expr: Expr, name: str, values: Floats) -> Floats:
    return as_numbers(evaluate(expr, Environment(as_table({name: values}), {})).value)
