"""car's estimate of the Box-Cox power of a response, with its interval and tests."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import scipy
from numpy.typing import ArrayLike

from pylm.arguments import one_number
from pylm.distributions.chi_squared import pchisq
from pylm.errors import ArgumentError, DataError, FitError, match_choice
from pylm.fits.fit import Fit
from pylm.floats import Floats
from pylm.htests.data_names import written
from pylm.htests.inputs import read_numbers
from pylm.inference.diagnostics.box_cox import (
    power_profile,
    refuse_formula_arguments,
    regression_to_transform,
)
from pylm.inference.diagnostics.regression import Regression
from pylm.printing.frames import format_frame
from pylm.printing.labels import matrix_frame, named_vector
from pylm.printing.numbers import format_pvalues, r_round
from pylm.printing.record import Record
from pylm.printing.vectors import format_vector
from pylm.rlang.functions.maths import bc_power
from pylm.syntax.formulas import Formula

# The first of these that lies in the Wald interval is the rounded power.
_CONVENIENT = (1, 0, -1, 0.5, 0.33, -0.5, -0.33, 2, -2)
_Z = 1.96


def powerTransform(
    object: Fit | str | Formula | ArrayLike,
    data: Any = None,
    subset: Any = None,
    weights: Any = None,
    *,
    family: str = "bcPower",
) -> PowerEstimate:
    """Estimate the Box-Cox power that makes a response most nearly normal, by maximum likelihood.

    The likelihood is that of `boxcox`. With weights or without a constant, R's car first centres
    the weighted residuals, and so finds another power.

    Parameters
    ----------
    object : fitted model, str, Formula or array_like
        A fit from `lm` or `aov`, a formula, or one sample. The one response must be positive.
    data, subset, weights : optional
        For a formula, as for `lm`.
    family : {"bcPower"}
        The family of transformations. Only Box and Cox's is offered.

    Returns
    -------
    PowerEstimate
        `lambda_` is the power, which `coef` gives too. `roundlam`, or ``coef(p, round=True)``, is a
        convenient power in its 95% interval, if there is one. `invHess`, or `vcov`, is its
        variance. `summary` adds the interval in `result`, and in `tests` those of the powers 0
        and 1.

    References
    ----------
    Box, G. E. P. and Cox, D. R. (1964). An analysis of transformations. Journal of the Royal
        Statistical Society B 26, 211-252.

    Examples
    --------
    >>> power = powerTransform(lm("dist ~ speed", data=cars))
    >>> rprint(summary(power).result)
       Est Power Rounded Pwr Wald Lwr Bnd Wald Upr Bnd
    Y1    0.4306         0.5       0.2085       0.6527
    """
    match_choice("family", family, ("bcPower",))
    name = "Y1"
    if not isinstance(object, Fit | str | Formula):
        refuse_formula_arguments(data, subset, weights)
        (name,) = written("powerTransform", object=object)
        object, data = "y ~ 1", {"y": _one_variable("powerTransform", object, "object")}
    fit = regression_to_transform("powerTransform", object, data, subset, weights)
    power, variance = _maximum(fit)
    at_best, *at_nulls = _log_likelihoods(fit, power, 0, 1)
    return PowerEstimate(name, power, variance, np.maximum(2 * (at_best - np.array(at_nulls)), 0))


def bcPower(U: ArrayLike, lambda_: float) -> pd.Series[float] | Floats:
    """The Box-Cox transformation (U^λ − 1) / λ, which at λ = 0 is log(U). Formulas may use it too.

    Parameters
    ----------
    U : array_like
        One positive variable. Missing values stay missing.
    lambda_ : float
        The power, such as the `roundlam` of `powerTransform`.

    Returns
    -------
    pandas.Series or numpy.ndarray
        The transformed values. A Series keeps its labels.

    Examples
    --------
    >>> rprint(bcPower([1, 4, 9], 0.5))
    [1] 0 2 4
    """
    if not math.isfinite(power := one_number("lambda_", lambda_)):
        raise ArgumentError("'lambda_' must be a finite number")
    with np.errstate(over="ignore"):
        values = bc_power(_one_variable("bcPower", U, "U"), power)
    return pd.Series(values, U.index, name=U.name) if isinstance(U, pd.Series) else values


def _one_variable(function: str, given: ArrayLike, name: str) -> Floats:
    if np.ndim(given) > 1 and np.shape(given)[1] > 1:
        raise ArgumentError(f"{function}() takes one variable at a time")
    return read_numbers(function, given, name)


def _log_likelihoods(fit: Regression, *powers: float) -> Floats:
    # A constant absorbs the response's units. Without one, car transforms it as it stands.
    return power_profile(fit, np.array(powers, float), not fit.design.layout.intercept).y


def _maximum(fit: Regression) -> tuple[float, float]:
    """The best power, and its variance from the curvature there."""
    _log_likelihoods(fit, 1)  # This refuses a response that cannot be transformed.
    in_use = slice(None) if fit.row_weights is None else fit.row_weights > 0
    if not (spread := np.log(fit.rows.responses[0][in_use]).std()) > 1e-12:
        raise DataError("the response is constant, so no power is better than another")
    # The likelihood changes with the power times the spread of the logarithms.
    with np.errstate(invalid="ignore"):
        best = scipy.optimize.minimize_scalar(
            lambda power: -_log_likelihoods(fit, power)[0], (0, 0.1 / spread)
        )
        step = 1e-3 / spread
        below, at, above = _log_likelihoods(fit, best.x - step, best.x, best.x + step)
        curvature = (2 * at - below - above) / step**2
    if not (best.success and 0 < curvature < math.inf):
        raise FitError("the likelihood of the power has no maximum; the fit may be exact")
    return float(best.x), float(1 / curvature)


@dataclass(frozen=True, eq=False, repr=False)
class PowerEstimate(Record):
    """The result of `powerTransform`. `ratios` are the statistics for the powers 0 and 1."""

    field_names = "family invHess lambda_ roundlam"
    family = "bcPower"
    name: str
    power: float
    variance: float
    ratios: Floats

    @property
    def lambda_(self) -> pd.Series[float]:
        return named_vector([self.power], [self.name])

    @property
    def half_width(self) -> float:
        return _Z * math.sqrt(self.variance)

    @property
    def roundlam(self) -> pd.Series[float]:
        near = (each for each in _CONVENIENT if abs(each - self.power) < self.half_width)
        return named_vector([float(next(near, self.power))], [self.name])

    @property
    def invHess(self) -> pd.DataFrame:
        return matrix_frame([[self.variance]], [self.name], [self.name])

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return f"Estimated transformation parameter \n{format_vector(self.lambda_, digits)}"

    def own_coef(self, round: bool = False) -> pd.Series[float]:
        return self.roundlam if round else self.lambda_

    def own_vcov(self) -> pd.DataFrame:
        return self.invHess

    def own_summary(self) -> PowerSummary:
        power, half_width = self.power, self.half_width
        rounded = r_round(self.roundlam, 2)[0]
        row = r_round([power, rounded, power - half_width, power + half_width], 4)
        columns = ("Est Power", "Rounded Pwr", "Wald Lwr Bnd", "Wald Upr Bnd")
        tests = pd.DataFrame(
            {"LRT": self.ratios, "df": 1, "pval": pchisq(self.ratios, 1, lower_tail=False)},
            [f"LR test, lambda = ({null})" for null in (0, 1)],
        )
        return PowerSummary(matrix_frame([row], [self.name], columns), tests)


@dataclass(frozen=True, eq=False, repr=False)
class PowerSummary(Record):
    """The summary of the result of `powerTransform`."""

    field_names = "family label result tests"
    family = "bcPower"
    label = "bcPower Transformation to Normality"
    result: pd.DataFrame
    tests: pd.DataFrame

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        logarithm, identity = (
            format_frame(test.assign(pval=format_pvalues(test["pval"], 5)), digits)
            for test in (self.tests[:1], self.tests[1:])
        )
        return (
            f"{self.label} \n{format_frame(self.result, digits)}\n"
            "Likelihood ratio test that transformation parameter is equal to 0\n"
            f" (log transformation)\n{logarithm}\n"
            f"Likelihood ratio test that no transformation is needed\n{identity}"
        )
