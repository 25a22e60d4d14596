"""Profile-likelihood intervals for a `glm`.

References
----------
Venables, W. N. and Ripley, B. D. (2002). Modern Applied Statistics with S. Springer.
"""

from __future__ import annotations

import math
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from pylm.distributions.normal import qnorm
from pylm.distributions.student import qt
from pylm.errors import FitError
from pylm.floats import Floats
from pylm.inference.uncertainty.confint import tails
from pylm.inference.uncertainty.profile import crossings, profile_limit_level, walk_profile
from pylm.linalg.panels import linear_predictor
from pylm.models.glm.irls import irls

if TYPE_CHECKING:
    from pylm.models.glm.model import GeneralisedModel


def profile_interval(fit: GeneralisedModel, dispersion: float, level: float, column: int) -> Floats:
    root, estimate = fit.covariance_root(), fit.estimates[column]
    standard_error = math.sqrt(dispersion) * math.hypot(*root[column])
    if not standard_error > 0:
        return np.full(2, np.nan)
    others = [j for j in fit.triangle.kept.tolist() if j != column]
    layout, held = fit.design.layout.select(others), fit.design.layout.select([column])
    control = fit.control._replace(trace=False)
    # Near the estimates, the other coefficients follow the held one along its regression line.
    slopes = root[others] @ root[column] / (root[column] @ root[column])
    visited = {estimate: fit.estimates[others]}

    def excess(value: float) -> float:
        rows = fit.all_rows.map(
            lambda block: replace(block, offset=linear_predictor(held, block, np.array([value])))
        )
        nearest = min(visited, key=lambda seen: abs(seen - value))
        start = visited[nearest] + slopes * (value - nearest)
        try:
            refitted = irls(layout, rows, fit.family, control, start)
        except FitError:
            refitted = irls(layout, rows, fit.family, control)
        visited[value] = np.nan_to_num(refitted.estimates)
        return (refitted.deviance - fit.deviance) / dispersion

    limit = float(qt(tails(profile_limit_level(level))[1], fit.test_df))
    return crossings(*walk_profile(excess, estimate, standard_error, limit), qnorm(tails(level)))
