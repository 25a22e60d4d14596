"""The line of a quantile-comparison plot, and the pointwise envelope around it.

References
----------
Atkinson, A. C. (1985). Plots, Transformations, and Regression, section 4.2. Oxford.
Fox, J. (2016). Applied Regression Analysis and Generalized Linear Models, sections 3.1.3 and 12.1.
    Sage.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtri

from pylm.arguments import one_number
from pylm.distributions.catalogue import BY_NAME
from pylm.errors import match_choice
from pylm.floats import Floats
from pylm.matching import call_matched, signature_of
from pylm.models.rlm import rlm
from pylm.plots.data.quantiles import quantile_line
from pylm.rlang.values.kinds import Codes
from pylm.rng.generators import rnorm

_NAMES = tuple(name[1:] for name in BY_NAME if name[0] == "d")


class Distribution(NamedTuple):
    name: str
    parameters: Mapping[str, Any]

    @classmethod
    def named(cls, name: object, options: Mapping[str, Any]) -> Distribution:
        """R's distribution of that name, with those of `options` that are its parameters."""
        name = match_choice("distribution", name, _NAMES)
        known = signature_of(BY_NAME[f"d{name}"]).names[1:]
        given = [each for each in options if each in known and each != "log"]
        return cls(name, {each: one_number(each, options[each]) for each in given})

    def quantiles(self, probabilities: Floats) -> Floats:
        return self._call("q", probabilities)

    def densities(self, x: Floats) -> Floats:
        return self._call("d", x)

    def _call(self, prefix: str, values: Floats) -> Floats:
        name = prefix + self.name
        return np.asarray(call_matched(BY_NAME[name], [values], self.parameters, f"{name}()"))


def comparison_line(
    kind: str, quantiles: Floats, sample: Floats, distribution: Distribution
) -> tuple[float, float]:
    """The intercept and slope of a robust regression, or else of the line through the quartiles."""
    if kind != "robust":
        return quantile_line(sample, distribution.quantiles)
    intercept, slope = rlm("y ~ x", {"x": quantiles, "y": sample}).estimates
    return intercept, slope


def normal_envelope(
    probabilities: Floats,
    size: int,
    line: tuple[float, float],
    distribution: Distribution,
    level: float,
) -> Floats:
    """The lower and the upper limits, from the standard errors of the order statistics."""
    (intercept, slope), quantiles = line, distribution.quantiles(probabilities)
    with np.errstate(all="ignore"):
        spread = np.sqrt(probabilities * (1 - probabilities) / size)
        errors = slope * spread / distribution.densities(quantiles)
        return intercept + slope * quantiles + np.outer([-1, 1], ndtri((1 + level) / 2) * errors)


def simulated_envelope(x: Floats, usable: Any, ranks: Codes, reps: int, level: float) -> Floats:
    """The limits at `ranks` for the studentised residuals of the `usable` rows of the design `x`.

    These depend on neither the coefficients nor the variance, so each response is noise alone.
    """
    basis = np.linalg.qr(x).Q
    spread = np.sqrt(1 - np.square(basis[usable]).sum(axis=1))
    df, ordered = len(x) - x.shape[1], np.empty((reps, len(ranks)))
    for row in ordered:
        noise = rnorm(len(x))
        residuals = noise - basis @ (noise @ basis)
        scaled = np.sort(residuals[usable] / spread)[ranks]
        row[:] = scaled * np.sqrt((df - 1) / (residuals @ residuals - scaled**2))
    return np.asarray(np.quantile(ordered, [(1 - level) / 2, (1 + level) / 2], axis=0))
