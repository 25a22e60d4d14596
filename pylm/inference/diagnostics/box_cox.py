"""The profile likelihood of the power to which a linear model's response should be raised.

References
----------
Box, G. E. P. and Cox, D. R. (1964). An analysis of transformations. Journal of the Royal
    Statistical Society B 26, 211-252.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from pylm.errors import ArgumentError, DataError
from pylm.fits.fit import Fit
from pylm.floats import Floats
from pylm.inference.diagnostics.regression import Regression, regression_of
from pylm.inference.spline import cubic_spline
from pylm.linalg.least_squares import least_squares
from pylm.linalg.triangle import RANK_TOLERANCE
from pylm.printing.lists import format_list
from pylm.printing.record import Record
from pylm.rlang.functions.maths import box_cox

#: The number of points to which a profile is interpolated.
SMOOTH_POINTS = 100
_MOST_CELLS = 5_000_000  # the transformed responses that are held at once


@dataclass(frozen=True, eq=False, repr=False)
class PowerProfile(Record):
    """The result of `boxcox`: the log-likelihood `y`, less a constant, at each power `x`."""

    field_names = "x y"
    x: Floats
    y: Floats

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return format_list({"x": self.x, "y": self.y}, digits)

    def interpolated(self) -> PowerProfile:
        knots, first = np.unique(self.x, return_index=True)
        if len(knots) < 2:
            raise ArgumentError("to interpolate, 'lambda_' needs at least two values")
        grid = np.linspace(knots[0], knots[-1], SMOOTH_POINTS)
        return PowerProfile(grid, cubic_spline(knots, self.y[first], grid))


def regression_to_transform(
    verb: str, subject: object, data: object, subset: object, weights: object
) -> Regression:
    """The regression of a linear model or of a formula."""
    if isinstance(subject, Fit):
        if getattr(subject, "link", None) is not None:
            raise subject.refusal(verb)
        refuse_formula_arguments(data, subset, weights)
    return regression_of(verb, subject, data, subset, weights)


def refuse_formula_arguments(data: object, subset: object, weights: object) -> None:
    if not (data is subset is weights is None):
        raise ArgumentError("'data', 'subset' and 'weights' are only for a formula")


def power_profile(fit: Regression, powers: Floats, keeps_units: bool = False) -> PowerProfile:
    """The transformation is zero at the response's geometric mean, or at 1 if it `keeps_units`."""
    rows, weights = fit.rows, fit.row_weights
    if rows.offset is not None:
        raise DataError("an offset has no meaning once the response is transformed")
    if not fit.df_residual:
        raise DataError("the model has no residual degrees of freedom")
    in_use = True if weights is None else weights > 0
    response = np.where(in_use, rows.responses[0], 1.0)
    if response.min() <= 0:
        raise DataError("response variable must be positive")
    # Over its geometric mean, the response's transformation has a Jacobian of 1.
    logs = np.log(response)
    logs -= (centre := logs.sum() / fit.nobs)
    zero = -centre if keeps_units else 0.0
    batches = np.array_split(powers, -(-len(powers) // max(1, _MOST_CELLS // rows.size)))
    norms = []
    for batch in batches:
        with np.errstate(over="ignore", invalid="ignore"):
            responses = [box_cox(logs, power) - box_cox(zero, power) for power in batch]
        if not all(np.isfinite(each).all() for each in responses):
            raise DataError("the response overflows at these powers; use a narrower 'lambda_'")
        solution = least_squares(
            fit.design.layout, replace(rows, responses=responses), RANK_TOLERANCE
        )
        norms.append(solution.triangle.residual_norms)
    with np.errstate(divide="ignore"):
        return PowerProfile(powers.copy(), -fit.nobs * np.log(np.concatenate(norms)))
