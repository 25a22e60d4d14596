"""Models whose right-hand side gives columns, each to be multiplied by a linear parameter.

The linear parameters are written into the model, which is then like any other. Only the search
differs: at each point it solves for them, and steps in the others alone.

References
----------
Golub, G. H. and Pereyra, V. (1973). The differentiation of pseudo-inverses and nonlinear least
    squares problems whose variables separate. SIAM Journal on Numerical Analysis 10, 413-432.
"""

from __future__ import annotations

import math

import numpy as np

from pylm.errors import ArgumentError, held_warnings
from pylm.floats import Floats
from pylm.linalg.triangle import regress, upper_triangle
from pylm.models.nls.formula import Model
from pylm.models.nls.linearisation import Linearised, Problem
from pylm.rlang.values.kinds import Matrix
from pylm.syntax import tree
from pylm.syntax.deparse import deparse
from pylm.syntax.parser import parse

LINEAR_PREFIX = ".lin"


def with_linear_parameters(model: Model, start: Floats) -> Model:
    """The model as the sum of its columns, each times a new parameter that comes last."""
    if any(name.startswith(LINEAR_PREFIX) for name in model.parameters.names):
        raise ArgumentError(
            f"'start' must leave out the linear parameters, such as {LINEAR_PREFIX}"
        )
    with held_warnings():
        value = model.evaluated(start).value
    columns = [model.right]
    labels: tuple[str, ...] = ("",)
    if isinstance(value, Matrix):
        count = value.values.shape[1]
        columns, labels = _columns(model.right, count), value.column_names or ("",) * count
    names = [
        LINEAR_PREFIX + (f".{label}" if label else str(number) * (len(labels) > 1))
        for number, label in enumerate(labels, 1)
    ]
    if len(set(names)) < len(names):
        raise ArgumentError("the columns on the right of '~' must have distinct names")
    products: list[tree.Expr] = [
        tree.Chain((tree.Name(name), tree.Paren(column)), ("*",))
        for name, column in zip(names, columns, strict=True)
    ]
    old = model.parameters
    spans = {name: range(j, j + 1) for j, name in enumerate(names, len(old.names))}
    parameters = old._replace(names=(*old.names, *names), spans={**old.spans, **spans})
    return model._replace(right=tree.join("+", products), parameters=parameters)


def _columns(matrix: tree.Expr, count: int) -> list[tree.Expr]:
    """The arguments of ``cbind`` have exact derivatives; any other matrix must be indexed."""
    if isinstance(matrix, tree.Call) and matrix.function == "cbind":
        given = [argument.value for argument in matrix.arguments if argument.value]
        if len(given) == count:
            return given
    return [parse(f"({deparse(matrix, exact=True)})[, {k + 1}]") for k in range(count)]


def by_projection(problem: Problem, count: int, point: Floats) -> Linearised | None:
    """The approximation at `point`, with its last `count` parameters at their best values."""
    nonlinear = point[:-count]
    # Column k of the model, and its derivatives, are those of the sum with only that column in it.
    singles = [problem.jacobian_and_residuals(np.append(nonlinear, unit)) for unit in np.eye(count)]
    columns = singles[0][-count - 1 : -1]
    parts = [columns, singles[0][-1:] + columns[:1], *(rows[: len(nonlinear)] for rows in singles)]
    # All that follows needs only the cross-products of these, which a QR decomposition keeps.
    upper = upper_triangle(np.vstack(parts).T)
    if not np.isfinite(upper).all():
        return None
    columns, response = upper[:, :count], upper[:, count]
    derivatives = upper[:, count + 1 :].reshape(len(upper), count, -1)
    linear = regress(columns, response)
    slopes = linear.coefficients(fill=0.0)[:, 0]
    residuals, gradient = response - columns @ slopes, slopes @ derivatives
    whole = np.column_stack([gradient, columns, residuals])
    here = problem.reduced(np.append(nonlinear, slopes), whole.T.copy())
    if here is None or here.target is None:
        return here
    basis = columns @ linear.inverse
    turning = linear.solve_transposed(np.tensordot(residuals, derivatives, 1))
    jacobian = gradient + basis @ (turning - basis.T @ gradient)
    step = regress(jacobian, residuals).coefficients(fill=0.0)[:, 0]
    # For this method, R's relative offset compares mean squares and not sums of squares.
    ratio = math.sqrt(max(len(problem.response) - len(point), 1) / len(point))
    target = np.append(nonlinear + step, here.target[-count:])
    return here._replace(target=target, explained=here.explained * ratio)
