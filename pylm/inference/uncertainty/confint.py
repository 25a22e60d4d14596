"""`confint`: t intervals for `lm`, and profile-likelihood intervals for `glm`."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias, overload

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pylm.distributions import qnorm, qt
from pylm.errors import FitError
from pylm.inference.arguments import checked_level, positions_of
from pylm.inference.dispatch import Verb
from pylm.inference.extract import vcov
from pylm.inference.uncertainty.profile import crossings, profile_limit_level, walk_profile
from pylm.linalg.blocks import Array
from pylm.linalg.leverage import covariance_root
from pylm.linalg.panels import linear_predictor
from pylm.models.aov import AnalysisOfVariance
from pylm.models.fit import Fit
from pylm.models.glm.irls import irls
from pylm.models.glm.model import GeneralisedModel
from pylm.models.lm import LinearModel, MultipleResponses
from pylm.printing.labels import matrix_frame, named_vector
from pylm.printing.numbers import number_text, r_round

Parm: TypeAlias = ArrayLike | None

#: A method takes the fit, `parm` and a level that has been checked.
confint_verb = Verb("confint")


@overload
def confint(
    fit: Fit | pd.DataFrame, parm: None = ..., level: float = ..., **options: Any
) -> pd.DataFrame: ...
@overload
def confint(fit: LinearModel | pd.DataFrame, parm: Parm, level: float = ...) -> pd.DataFrame: ...
@overload
def confint(fit: Fit, parm: Parm, level: float = ..., **options: Any) -> Any: ...
def confint(fit: object, parm: Parm = None, level: float = 0.95, **options: Any) -> Any:
    """Confidence intervals for the coefficients that `parm` names, or numbers from 1.

    Those of a `glm` come from the profile likelihood; as in R, a single one is a Series.

    >>> rprint(confint(lm("mpg ~ wt", data=mtcars)))
                    2.5 %    97.5 %
    (Intercept) 33.450500 41.119753
    wt          -6.486308 -4.202635
    """
    return confint_verb(fit, parm, checked_level(level), **options)


def tails(level: float) -> Array:
    """The probabilities below the two ends of an interval."""
    return np.array([(1 - level) / 2, 1 - (1 - level) / 2])


def percent_labels(level: float) -> list[str]:
    """Such as "2.5 %" and "97.5 %", with the decimals that show each to three digits."""
    percents = 100 * tails(level)
    decimals = max(
        len(np.format_float_positional(percent, 3, fractional=False).partition(".")[2].rstrip("0"))
        for percent in percents
    )
    return [f"{percent:.{decimals}f} %" for percent in percents]


def interval_table(
    names: Sequence[str], parm: Parm, level: float, bounds: Callable[[int], ArrayLike]
) -> pd.DataFrame:
    """The table of `confint`; `bounds` gives the two ends for the coefficient at a position."""
    chosen = positions_of("parm", parm, names)
    table = np.array([bounds(position) for position in chosen], dtype=float).reshape(-1, 2)
    return matrix_frame(table, [names[position] for position in chosen], percent_labels(level))


def as_profiled(table: pd.DataFrame, level: float, unit: str) -> pd.DataFrame | pd.Series[float]:
    """R's form for profiled intervals: percents to one decimal, and a single row as a vector."""
    labels = [f"{number_text(percent)}{unit}" for percent in r_round(100 * tails(level), 1)]
    if len(table) == 1:
        return named_vector(table.to_numpy(copy=True)[0], labels)
    return matrix_frame(table.to_numpy(copy=True), table.index, labels)


def wald_intervals(
    names: Sequence[str], estimates: Array, errors: Array, df: float, parm: Parm, level: float
) -> pd.DataFrame:
    """Each estimate plus and minus a t quantile times its standard error."""
    quantiles = qt(tails(level), df) if df else np.full(2, np.nan)
    return interval_table(names, parm, level, lambda j: estimates[j] + errors[j] * quantiles)


@confint_verb.register(LinearModel)
def _confint_lm(fit: LinearModel, parm: Parm, level: float) -> pd.DataFrame:
    errors = fit.triangle.spread(fit.triangle.standard_errors(fit.scale))
    names = fit.design.column_names
    return wald_intervals(names, fit.estimates, errors, fit.df_residual, parm, level)


@confint_verb.register(AnalysisOfVariance)
def _confint_aov(fit: AnalysisOfVariance, parm: Parm, level: float) -> pd.DataFrame:
    """As in `coef`, aliased coefficients are left out, and `parm` does not count them."""
    estimates, errors = fit.estimates[fit.triangle.kept], fit.triangle.standard_errors(fit.scale)
    return wald_intervals(fit.kept_names, estimates, errors, fit.df_residual, parm, level)


@confint_verb.register(MultipleResponses)
def _confint_each(fit: MultipleResponses, parm: Parm, level: float) -> pd.DataFrame:
    covariance = vcov(fit)
    estimates = np.concatenate([each.estimates for each in fit.fits])
    errors = np.sqrt(np.diag(covariance))
    return wald_intervals(list(covariance.index), estimates, errors, fit.df_residual, parm, level)


@confint_verb.register(GeneralisedModel)
def _confint_glm(fit: GeneralisedModel, parm: Parm, level: float) -> Any:
    bounds = partial(_profiled, fit, fit.dispersion, level)
    return as_profiled(interval_table(fit.design.column_names, parm, level, bounds), level, " %")


def _profiled(fit: GeneralisedModel, dispersion: float, level: float, column: int) -> Array:
    root = covariance_root(fit.triangle)
    estimate, error = fit.estimates[column], math.sqrt(dispersion) * math.hypot(*root[column])
    if not error > 0:
        return np.full(2, np.nan)
    others = [j for j in fit.triangle.kept.tolist() if j != column]
    layout, held = fit.design.layout.select(others), fit.design.layout.select([column])
    control = fit.control._replace(trace=False)
    # Near the estimates, the other coefficients follow the held one along its regression line.
    drift = root[others] @ root[column] / (root[column] @ root[column])
    visited = {estimate: fit.estimates[others]}

    def excess(value: float) -> float:
        rows = fit.all_rows.map(
            lambda block: replace(block, offset=linear_predictor(held, block, np.array([value])))
        )
        nearest = min(visited, key=lambda seen: abs(seen - value))
        start = visited[nearest] + drift * (value - nearest)
        try:
            refitted = irls(layout, rows, fit.family, control, start)
        except FitError:
            refitted = irls(layout, rows, fit.family, control)
        visited[value] = np.nan_to_num(refitted.estimates)
        return (refitted.deviance - fit.deviance) / dispersion

    limit = float(qt(tails(profile_limit_level(level))[1], fit.scale_df))
    return crossings(*walk_profile(excess, estimate, error, limit), qnorm(tails(level)))
