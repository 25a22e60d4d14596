"""Maximise a likelihood, from other starts too if need be, and find the covariance there."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable, Mapping, Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from pylm.errors import ArgumentError, DataError, FitError, held_warnings, warn
from pylm.floats import Floats
from pylm.models.mle.parameters import Likelihood
from pylm.optimizers.checked_search import CheckedSearch, Ending, first_steps, probing
from pylm.optimizers.control import read_control
from pylm.optimizers.front_end import optim
from pylm.optimizers.missing_values import HOW_TO_SKIP, propagating_nan
from pylm.optimizers.restarts import best_ending, unbounded

# A search that has got this far stalls only because the numbers overflow.
_OVERFLOWING = 1e100


class Maximum(NamedTuple):
    """The free parameters, minus the log-likelihood, and a root of the covariance.

    `failure` is None, or says why the point is no maximum. The root is then NaN.
    """

    estimates: Floats
    value: float
    root: Floats
    evaluations: int
    failure: str | None = None


def maximise(
    likelihood: Likelihood, method: str | None = None, control: Mapping[str, Any] | None = None
) -> Maximum:
    """With a `method` or a `control`, the search starts where `optim` stops with them."""
    free, names = likelihood.free, list(compress(likelihood.names, likelihood.free))
    start, bounds = likelihood.start[free], likelihood.bounds[:, free]
    _check_start(likelihood)
    if method or control:
        start = _after_optim(likelihood, method, control)
    with probing():
        function = likelihood.of_some(free, likelihood.start)
        ending, evaluations = best_ending(function, start, bounds)
        at_bounds = (ending.point == bounds).any(axis=0)
        root = _covariance_root(function, ending, at_bounds)
    failure = None if ending.local else _failure(ending)
    if failure:
        warn(failure)
    elif at_bounds.any():
        warn(_on_bounds(list(compress(names, at_bounds))))
    return Maximum(ending.point, ending.value, root, evaluations, failure)


def _check_start(likelihood: Likelihood) -> None:
    with propagating_nan():
        evaluator = likelihood.evaluator()
        evaluator.initial_value(likelihood.start)
    # Each sum would skip its own rows, and two fits to compare would skip different ones.
    if evaluator.skips_missing_data:
        raise DataError(f"'minuslogl' meets missing values in its data; {HOW_TO_SKIP}")


def _after_optim(likelihood: Likelihood, method: str | None, control: Any) -> Floats:
    start, bounds = likelihood.start[likelihood.free], likelihood.bounds[:, likelihood.free]
    method = method or likelihood.default_method
    with held_warnings(), np.errstate(all="ignore"):
        if read_control(control, len(start)).fnscale < 0:
            raise ArgumentError("'minuslogl' is always minimised, so 'fnscale' must be positive")
        function = likelihood.of_some(likelihood.free, likelihood.start)
    # Where optim gives up, as at a non-finite difference, the search can still go on.
    with contextlib.suppress(FitError):
        found = optim(
            start, function, method=method, lower=bounds[0], upper=bounds[1], control=control
        )
        if math.isfinite(function(found.par)):
            return found.par
    return start


def _covariance_root(function: Callable[[Floats], float], ending: Ending, at_bounds: Any) -> Floats:
    size = len(ending.point)
    if ending.local is None:
        return np.full((size, size), np.nan)
    if at_bounds.any():
        # As in R, the Hessian looks past the bounds, if the likelihood goes on beyond them.
        surface = unbounded(function, ending.point)
        bend = CheckedSearch(surface, ending.point).bend
        local = surface.separated(first_steps(ending.point), ending.point, ending.value, bend)
        if local.is_convex and (exact := surface.refined(ending.point, ending.value, local)):
            return exact.covariance_root()
    root = np.zeros((size, size))
    root[:, ~at_bounds] = ending.local.covariance_root()
    root[at_bounds] = np.nan
    return root


def _failure(ending: Ending) -> str:
    cause = (
        "the likelihood was still rising when the search gave up; it may have no finite maximum,"
        " or the log-likelihood may lack its minus sign"
        if ending.reason == "limit" or ending.value < -_OVERFLOWING
        else "where the search stopped, the likelihood is flat in some direction, or not smooth;"
        " a parameter may be unidentified, infinite, or at an edge that needs a bound"
    )
    return f"the fit did not converge, so it has no standard errors: {cause}"


def _on_bounds(names: Sequence[str]) -> str:
    return (
        f"the maximum is on the bounds of {', '.join(map(repr, names))},"
        " where standard errors do not have their usual meaning"
    )
