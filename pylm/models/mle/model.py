"""`mle`: maximum likelihood for a likelihood that the user writes, as in R's stats4."""

from __future__ import annotations

import math
import pickle
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from pylm.arguments import checked_whole
from pylm.distributions.normal import qnorm
from pylm.errors import DataError, FitError, user_frame
from pylm.fits.origin import Origin
from pylm.fits.summaries import FitSummary
from pylm.floats import Floats
from pylm.inference.tables.tidy import TidyOptions, tidy_estimates
from pylm.inference.uncertainty.confint import Parm, as_profiled, interval_table, tails
from pylm.matching import full_names, signature_of
from pylm.models.mle.fit import LikelihoodFit
from pylm.models.mle.parameters import Likelihood
from pylm.models.mle.profile import Profile
from pylm.models.mle.search import maximise
from pylm.optimizers.arguments import UserFunction
from pylm.optimizers.checked_search import probing
from pylm.optimizers.restarts import NEGLIGIBLE
from pylm.optimizers.result import OptimResult
from pylm.printing.labels import matrix_frame, named_vector
from pylm.printing.matrices import format_matrix
from pylm.printing.numbers import format_number
from pylm.printing.vectors import format_vector
from pylm.rlang.python_data.arrays import snapshot
from pylm.syntax.calls import capture_call, with_arguments, written_arguments
from pylm.syntax.tree import Call


def mle(
    minuslogl: UserFunction,
    start: Any = None,
    *,
    method: str | None = None,
    fixed: Any = None,
    nobs: int | None = None,
    lower: Any = None,
    upper: Any = None,
    control: Mapping[str, object] | None = None,
) -> MaximumLikelihood:
    """Estimate parameters by maximum likelihood, as R's ``stats4::mle`` does.

    The search scales its steps to each parameter, and checks the gradient and the curvature where
    it stops. If they show no maximum it tries other starts, and in the end warns and gives a fit
    whose `converged` is False and whose standard errors are NaN. The maximum may be a local one.

    Parameters
    ----------
    minuslogl : callable
        Minus the log-likelihood. Each argument is a parameter or a vector of them, but for those
        that are keyword-only, as in ``def f(mu, *, x=x)``. NaN or infinity marks an invalid point.
    start : dict, Series or array_like, optional
        Starting values, by name or all in order. The others come from the function's defaults.
    method : str, optional
        A method of `optim` to run first. The checked search goes on from where that stops.
    fixed : dict, Series or array_like, optional
        Values at which to hold parameters. In a vector, NaN leaves an element free.
    nobs : int, optional
        The number of observations, for `BIC`.
    lower, upper : dict, Series, array_like or float, optional
        Bounds, by name or all in order. A maximum on a bound gives a warning.
    control : dict, optional
        Settings for that first run of `optim`.

    Returns
    -------
    MaximumLikelihood
        A fit for `summary`, `coef`, `vcov`, `confint` (from the profile likelihood), `logLik`,
        `AIC`, `BIC`, `lrtest`, `deltaMethod`, `tidy`, `glance`, `model_table` and `update`.

        coef, fullcoef, fixed
            The estimates; those with the fixed values; and the fixed values, with NaN for the rest.
        vcov, min
            The inverse of the Hessian, and the least value of `minuslogl`.
        converged, details
            Whether it is a maximum, and the search's result in the form of `optim`'s.
        call, minuslogl, method, nobs
            What it was given.

    References
    ----------
    Gill, P. E., Murray, W. and Wright, M. H. (1981). Practical Optimization. Academic Press.

    Examples
    --------
    >>> def minus_log_likelihood(mu, sigma):
    ...     return -np.sum(dnorm(faithful["waiting"], mu, sigma, log=True))
    >>> fit = mle(minus_log_likelihood, start=dict(mu=0, sigma=1))
    >>> rprint(coef(summary(fit)), digits=4)
          Estimate Std. Error
    mu       70.90     0.8228
    sigma    13.57     0.5818
    """
    arguments = dict(locals())
    given = {name: value for name, value in arguments.items() if value is not None}
    return _fitted(capture_call("mle", tuple(arguments), given, user_frame()[0]), arguments)


def _fitted(call: Call, arguments: Mapping[str, Any]) -> MaximumLikelihood:
    count = None if arguments["nobs"] is None else checked_whole("nobs", arguments["nobs"], 1)
    likelihood = Likelihood(arguments)
    found = maximise(likelihood, arguments["method"], arguments["control"])
    values = likelihood.start.copy()
    values[likelihood.free] = found.estimates
    kept = {name: snapshot(value) for name, value in arguments.items()}
    return MaximumLikelihood(
        origin=Origin(call, kept, {}, frozenset()),
        estimates=found.estimates,
        names=list(compress(likelihood.names, likelihood.free)),
        min=found.value,
        root=found.root,
        n=count,
        failure=found.failure,
        all_names=likelihood.names,
        all_values=values,
        evaluations=found.evaluations,
    )


@dataclass(frozen=True, eq=False, repr=False)
class MaximumLikelihood(LikelihoodFit):
    """The result of `mle`."""

    function = "mle"
    stored = {"all names": "all_names", "all values": "all_values", "counts": "evaluations"}
    all_names: Sequence[str]
    all_values: Floats
    evaluations: int

    @property
    def coefficients(self) -> pd.Series[float]:
        return named_vector(self.all_values.copy(), self.all_names)

    fullcoef = coefficients

    @property
    def coef(self) -> pd.Series[float]:
        return named_vector(self.estimates.copy(), self.names)

    @property
    def fixed(self) -> pd.Series[float]:
        is_free = np.isin(self.all_names, self.names)
        return named_vector(np.where(is_free, np.nan, self.all_values), self.all_names)

    @property
    def fixed_values(self) -> Mapping[str, float]:
        return {str(name): value for name, value in self.fixed.dropna().items()}

    @property
    def minuslogl(self) -> UserFunction:
        function: UserFunction = self.origin.arguments["minuslogl"]
        return function

    @property
    def method(self) -> str:
        return self.origin.arguments["method"] or Likelihood(self.origin.arguments).default_method

    @property
    def details(self) -> OptimResult[pd.Series[float]]:
        inverse = np.linalg.inv(self.root) if np.isfinite(self.root).all() else self.root * np.nan
        hessian = matrix_frame(inverse.T @ inverse, self.names, self.names)
        code, calls = int(not self.converged), (self.evaluations, None)
        return OptimResult(self.coef, self.min, code, self.failure, hessian, None, calls)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        values = format_vector(self.coefficients, digits)
        return f"\nCall:\n{self.call_text()}\n\nCoefficients:\n{values}{self.failure_note}"

    def own_summary(self) -> LikelihoodSummary:
        table = np.column_stack([self.estimates, self.standard_errors])
        return LikelihoodSummary(self, matrix_frame(table, self.names, ("Estimate", "Std. Error")))

    def own_confint(self, parm: Parm, level: float) -> pd.DataFrame | pd.Series[float]:
        table = self._profile_intervals(parm, level)
        print("Profiling...")
        return as_profiled(table, level, " %")

    def _profile_intervals(self, parm: Parm, level: float) -> pd.DataFrame:
        if self.failure:
            raise FitError(f"there is no maximum to profile around: {self.failure}")
        likelihood, cutoffs = Likelihood(self.origin.arguments), qnorm(tails(level))

        def ends(position: int) -> list[float]:
            profile = Profile(likelihood, self.all_values, self.min, self.root, position)
            return [profile.end(cutoff) for cutoff in cutoffs]

        with probing():
            value = likelihood.evaluator().evaluate(self.all_values)
            if not math.isclose(value, self.min, rel_tol=1e-12, abs_tol=NEGLIGIBLE):
                raise DataError(
                    "'minuslogl' no longer gives the value that it gave for this fit, so its data"
                    " must have changed; fit it again"
                )
            return interval_table(self.names, parm, level, ends)

    def own_tidy(self, common: TidyOptions) -> pd.DataFrame:
        intervals = partial(self._profile_intervals, None)
        return tidy_estimates(self.coefficient_table(), intervals, common)

    def own_update(self, **options: Any) -> MaximumLikelihood:
        known = signature_of(mle).names
        names = full_names(options, known, "mle()")
        written = written_arguments("update", options, user_frame()[0])
        spelled = {name: written[key] for key, name in names.items()}
        changes = {name: options[key] for key, name in names.items()}
        call = with_arguments(self.origin.call, spelled, known)
        return _fitted(call, {**self.origin.arguments, **changes})

    def __reduce__(self) -> tuple[Any, ...]:
        try:
            pickle.dumps(self.minuslogl)
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            raise DataError(
                f"{self.description} cannot be pickled, because its 'minuslogl' cannot be;"
                " define that with def, at the top level of a module"
            ) from error
        return super().__reduce__()


MaximumLikelihood.field_names = (
    f"{LikelihoodFit.field_names} coef details fixed fullcoef method min minuslogl"
)


@dataclass(frozen=True, eq=False, repr=False)
class LikelihoodSummary(FitSummary):
    """The summary of a fit from `mle`."""

    field_names = "m2logL"
    fit: MaximumLikelihood

    @property
    def m2logL(self) -> float:
        return 2 * self.fit.min

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        table = self.coefficients
        numbers = format_matrix(
            table.to_numpy(), self.fit.names, list(table.columns), digits=digits
        )
        return (
            f"Maximum likelihood estimation\n\nCall:\n{self.fit.call_text()}\n\n"
            f"Coefficients:\n{numbers}\n-2 log L: {format_number(self.m2logL, digits)} \n"
            f"{self.fit.failure_note}"
        )
