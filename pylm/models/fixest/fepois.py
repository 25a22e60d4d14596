"""`fepois`: Poisson regression with absorbed effects, by Fisher's scoring."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import gammaln, xlogy

from pylm.arguments import checked_positive, checked_whole
from pylm.errors import DataError, match_choice
from pylm.fits.front_end import fit_model
from pylm.fits.request import Request
from pylm.floats import Floats
from pylm.inference.likelihood import BIC, LogLikelihood
from pylm.linalg.absorption import Absorption
from pylm.linalg.panels import multiply
from pylm.matching import also_called
from pylm.models.fixest.model import AbsorbedFit
from pylm.models.fixest.problem import Problem
from pylm.models.fixest.report import statistics_text
from pylm.models.fixest.scoring import Scoring
from pylm.models.fixest.within import within
from pylm.printing.labels import named_vector
from pylm.syntax.formulas import Formula


@also_called(fml="formula")
def fepois(
    formula: str | Formula,
    data: object = None,
    vcov: Any = None,
    offset: object = None,
    weights: object = None,
    subset: object = None,
    *,
    cluster: object = None,
    se: str | None = None,
    ssc: Mapping[str, Any] | None = None,
    fixef_rm: str = "perfect_fit",
    fixef_iter: int = 10_000,
    glm_iter: int = 25,
    glm_tol: float = 1e-8,
    notes: bool = True,
    na_action: object = None,
    scope: Mapping[str, object] | None = None,
) -> FixedEffectsPoisson:
    """Fit a Poisson regression with fixed effects of very many levels, as R's fixest does.

    Parameters
    ----------
    formula : str or Formula
        ``y ~ regressors | effects``, as for `feols`. The response need not be whole numbers.
    data, vcov, offset, weights, subset, cluster, se, ssc
        As for `feols`.
    fixef_rm, fixef_iter, notes, na_action, scope
        As for `feols`. By default, the levels whose responses are all zero are removed.
    glm_iter : int, default 25
        The most iterations. If the fit has not converged by then, that is an error.
    glm_tol : float, default 1e-8
        It has converged when a step changes the deviance by less than this share of it.

    Returns
    -------
    FixedEffectsPoisson
        It has the fields and the options of a fit from `feols`, and also `linear_predictors` and
        `iterations`. Its `r2` has McFadden's "pr2" and "apr2", and the squared correlation "cor2".
        Its tests are z tests.

    References
    ----------
    Correia, S., Guimarães, P. and Zylkin, T. (2020). Fast Poisson estimation with high-dimensional
        fixed effects. The Stata Journal 20, 95-115.

    Examples
    --------
    >>> fepois("breaks ~ wool | tension", data=warpbreaks, vcov="hetero")
    Poisson estimation, Dep. Var.: breaks
    Observations: 54
    Fixed-effects: tension: 3
    Standard-errors: Heteroskedasticity-robust
           Estimate Std. Error  z value Pr(>|z|)
    woolB -0.205988   0.108414 -1.90002  0.05743 .
    ---
    Signif. codes:  0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1
    Log-Likelihood: -242.5   Adj. Pseudo R2: 0.141565
               BIC:  501.0     Squared Cor.: 0.28819
    """
    return fit_model(FixedEffectsPoisson, fepois, locals())


@dataclass(frozen=True, eq=False, repr=False)
class FixedEffectsPoisson(AbsorbedFit):
    """The result of `fepois`. As in `glm`, the covariance rests on the last step's weights."""

    function = "fepois"
    title = "Poisson estimation"
    is_exponential = True
    field_names = "iterations linear_predictors"
    stored = {"predictor": "log_means", "weights": "last_weights", "iterations": "iterations"}
    log_means: Floats
    last_weights: Floats
    iterations: int

    @classmethod
    def estimate(cls, request: Request) -> Self:
        most = checked_whole("glm_iter", request["glm_iter"], 1)
        tol = checked_positive("glm_tol", request["glm_tol"])
        problem = Problem.of(request, has_counts=True)
        if not problem.response.any():
            raise DataError(f"'{problem.frame.response_label}' is zero in every row")
        with np.errstate(all="ignore"):
            search = Scoring(problem)
            iterations = search.run(most, tol)
        fit = cls(
            request.origin(),
            problem.frame,
            search.estimates,
            problem.regressors,
            search.kept,
            search.triangle.inverse,
            search.predictor,
            search.weights,
            iterations,
        )
        return fit.completed(problem, score_columns=list(search.columns[:-1]), means=search.means)

    @property
    def deviance_family(self) -> str:
        return "poisson"

    @property
    def predictor(self) -> Floats:
        return self.log_means

    @property
    def linear_predictors(self) -> pd.Series[float]:
        return self.frame.by_row(self.log_means.copy())

    @cached_property
    def means(self) -> Floats:
        return np.exp(self.log_means)

    @property
    def fitted_values(self) -> pd.Series[float]:
        return self.frame.by_row(self.means.copy())

    @property
    def residual_values(self) -> Floats:
        return self.response - self.means

    @property
    def working_weights(self) -> Floats:
        return self.last_weights

    @cached_property
    def score_columns(self) -> Sequence[Floats]:
        columns = self.kept_values(self.frame)
        if len(columns):
            within(Absorption(self.factors, self.working_weights), columns)
        return list(columns)

    def wald_df(self, df: float) -> float:
        return math.inf

    def _unit_deviances(self) -> Floats:
        y = self.response
        return multiply(2 * (xlogy(y, y) - y * self.log_means - y + self.means), self.frame.weights)

    @property
    def deviance(self) -> float:
        return float(self._unit_deviances().sum())

    def own_residuals(self, type: str = "response") -> pd.Series[float]:
        residuals = self.residual_values
        match match_choice("type", type, ("response", "deviance", "pearson", "working")):
            case "deviance":
                residuals = np.sign(residuals) * np.sqrt(np.maximum(self._unit_deviances(), 0))
            case "pearson":
                residuals *= np.sqrt(multiply(1 / self.means, self.frame.weights))
            case "working":
                residuals /= self.means
        return self.frame.by_row(residuals)

    def _log_likelihood(self, log_means: Floats | float) -> float:
        y = self.response
        kernels = multiply(y * log_means - np.exp(log_means), self.frame.weights)
        return float(kernels.sum() - self._log_factorials)

    @cached_property
    def _log_factorials(self) -> float:
        return float(multiply(gammaln(self.response + 1), self.frame.weights).sum())

    def own_logLik(self) -> LogLikelihood:
        return LogLikelihood(self._log_likelihood(self.log_means), self.nparams, self.nobs)

    @property
    def r2(self) -> pd.Series[float]:
        y, pseudo = self.response, np.full(3, np.nan)
        if self.nparams > 1 or not (self.effects or self.frame.terms.intercept):
            null = self._log_likelihood(math.log(np.average(y, weights=self.frame.weights)))
            value = self._log_likelihood(self.log_means)
            pseudo[:2] = 1 - (value - np.array([0, self.nparams - 1])) / null
        if np.ptp(self.log_means) > 1e-12 and np.ptp(y):
            pseudo[2] = np.corrcoef(y, self.means)[0, 1] ** 2
        return named_vector(pseudo, ("pr2", "apr2", "cor2"))

    @property
    def footer(self) -> str:
        likelihood, r2 = self.own_logLik(), self.r2
        left = {"Log-Likelihood": float(likelihood), "BIC": BIC(likelihood)}
        right = {"Adj. Pseudo R2": r2["apr2"], "Squared Cor.": r2["cor2"]}
        if math.isnan(r2["cor2"]):
            right = {"Adj. Pseudo R2": r2["apr2"], "BIC": left.pop("BIC")}
        return statistics_text(left, right)
