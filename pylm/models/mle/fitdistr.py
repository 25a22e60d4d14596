"""MASS's `fitdistr`: fit a distribution to a sample, in closed form or by `mle`'s search."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pylm.errors import ArgumentError, DataError, did_you_mean, user_frame
from pylm.fits.origin import Origin
from pylm.floats import Floats, as_floats
from pylm.inference.tables.tidy import TidyOptions, tidy_estimates
from pylm.inference.uncertainty.confint import confint
from pylm.models.mle.fit import LikelihoodFit
from pylm.models.mle.named_distributions import NAMED, Named
from pylm.models.mle.parameters import Likelihood, r_spelling
from pylm.models.mle.search import Maximum, maximise
from pylm.optimizers.arguments import UserFunction, names_of
from pylm.optimizers.user_function import parameters_of
from pylm.printing.labels import named_vector
from pylm.printing.matrices import layout_matrix
from pylm.printing.numbers import format_numbers
from pylm.syntax.calls import capture_call

# Each pair gives one parameter in two ways, so a value for one rules out the other.
_ALTERNATIVES = {"scale": "rate", "prob": "mu"}


def fitdistr(
    x: Any,
    densfun: str | UserFunction,
    start: Any = None,
    *,
    lower: Any = None,
    upper: Any = None,
    method: str | None = None,
    control: Mapping[str, object] | None = None,
    **held: Any,
) -> FittedDistribution:
    """Fit a distribution to a sample by maximum likelihood, as R's ``MASS::fitdistr`` does.

    Parameters
    ----------
    x : array_like
        The sample, of finite numbers.
    densfun : str or callable
        A density, such as `dgamma`, or in any case one of "normal", "lognormal", "exponential",
        "Poisson" and "geometric", which have closed forms; "gamma", "weibull", "cauchy",
        "logistic", "t" (with location ``m`` and scale ``s``) and "negative binomial", which find
        their own starts; and "beta", "chi-squared" and "f".
    start : dict or Series, optional
        The parameters to estimate, with their starting values.
    lower, upper, method, control : optional
        As for `mle`.
    **held
        Arguments of the density to hold fixed, such as ``df=5``.

    Returns
    -------
    FittedDistribution
        A fit for `coef`, `vcov`, `logLik`, `AIC`, `BIC`, `confint` (Wald's), `tidy` and `glance`.

        estimate, sd, vcov
            The estimates, their standard errors and their covariance.
        loglik, n
            The log-likelihood and the size of the sample.
        converged
            False, after a warning, if no maximum was found.

    References
    ----------
    Venables, W. N. and Ripley, B. D. (2002). Modern Applied Statistics with S, 4th edition.
        Springer.

    Examples
    --------
    >>> rprint(fitdistr(cars["dist"], "weibull").estimate, digits=4)
     shape  scale
     1.724 48.149
    """
    given = {"x": x, "densfun": densfun, "start": start, **held}
    given = {name: value for name, value in given.items() if value is not None}
    call = capture_call("fitdistr", ("x", "densfun", "start"), given, user_frame()[0])
    if isinstance(x, pd.DataFrame) and x.shape[1] > 1:
        raise DataError("'x' must be a non-empty numeric vector, not a frame; choose one column")
    sample = as_floats("x", x)
    if not len(sample):
        raise DataError("'x' must be a non-empty numeric vector")
    if not np.isfinite(sample).all():
        raise DataError("'x' contains missing or infinite values")
    if start is not None and not names_of(start):
        raise ArgumentError("'start' must be a dict that names the parameters")
    named = Named(densfun) if callable(densfun) else _looked_up(densfun, sample)
    has_options = held or any(each is not None for each in (start, lower, upper, method, control))
    if has_options and named.closed_form and not named.start:
        raise ArgumentError(f"supplying pars for the {densfun} distribution is not supported")
    if not has_options and (solved := _in_closed_form(named, sample)):
        names, found = solved
    else:
        given_starts = {} if start is None else {str(name): each for name, each in start.items()}
        starts = _starts(named, sample, given_starts, held)
        minuslogl = _minus_log_likelihood(named.density, sample, list(starts), held)
        arguments = {"minuslogl": minuslogl, "start": starts, "fixed": None}
        likelihood = Likelihood(arguments | {"lower": lower, "upper": upper})
        names, found = likelihood.names, maximise(likelihood, method, control)
    return FittedDistribution(
        origin=Origin(call, {}, {}, frozenset()),
        estimates=found.estimates,
        names=names,
        min=found.value,
        root=found.root,
        n=len(sample),
        failure=found.failure,
    )


def _looked_up(name: object, sample: Floats) -> Named:
    if not isinstance(name, str):
        raise ArgumentError("'densfun' must be a density function or the name of a distribution")
    if (named := NAMED.get(name.lower())) is None:
        hint = did_you_mean(name, NAMED) or f"; the names are {', '.join(NAMED)}"
        raise ArgumentError(f"unsupported distribution '{name}'{hint}")
    if named.support and not np.all(named.support.holds(sample)):
        raise DataError(f"to fit the {name} distribution, 'x' must be {named.support.wording}")
    return named


def _in_closed_form(named: Named, sample: Floats) -> tuple[list[str], Maximum] | None:
    with np.errstate(all="ignore"):
        if named.closed_form is None or (solution := named.closed_form(sample)) is None:
            return None
    by_name, root = solution[0], np.array(solution[1]) / math.sqrt(len(sample))
    if not np.isfinite(estimates := np.array(list(by_name.values()))).all():
        raise DataError("'x' is all zeros, or too large, so an estimate is infinite")
    value = -np.sum(named.density(sample, *estimates, log=True))
    return list(by_name), Maximum(estimates, float(value), root, 0)


def _starts(
    named: Named, sample: Floats, given: dict[str, Any], held: Mapping[str, Any]
) -> dict[str, Any]:
    """The user's starts, with the distribution's own for the parameters that are left."""
    if both := given.keys() & held.keys():
        raise ArgumentError(f"'{both.pop()}' cannot both have a start and be held fixed")
    own: dict[str, float] = {}
    if named.start:
        if not np.ptp(sample):
            raise DataError("all the values of 'x' are equal, so they have no spread to fit")
        own = named.start(sample)
    taken = {*given, *held, *(_ALTERNATIVES.get(name) for name in (*given, *held))}
    if not (starts := given | {name: value for name, value in own.items() if name not in taken}):
        if own:
            raise ArgumentError("every parameter is held fixed, so there is nothing to estimate")
        raise ArgumentError("'start' must be a dict that names the parameters to estimate")
    return starts


def _minus_log_likelihood(
    density: UserFunction, sample: Floats, names: list[str], held: Mapping[str, Any]
) -> Callable[..., Any]:
    """A function for `mle`'s search, whose signature has the `names`."""
    parameters = parameters_of(density)[1:]
    known = {r_spelling(each.name): each.name for each in parameters}
    is_open = any(each.kind is each.VAR_KEYWORD for each in parameters)
    for name in (*names, *held):
        if r_spelling(name) not in known and not (is_open and name.isidentifier()):
            raise ArgumentError(f"the density has no argument '{name}'{did_you_mean(name, known)}")
    keywords = [known.get(r_spelling(name), name) for name in names]
    fixed = {known.get(r_spelling(name), name): value for name, value in held.items()}
    for each in parameters:
        is_required = each.default is each.empty and each.kind is each.POSITIONAL_OR_KEYWORD
        if is_required and each.name not in (*keywords, *fixed):
            raise ArgumentError(f"the density's '{each.name}' needs a start or a fixed value")
    if gives_logs := "log" in known:
        fixed["log"] = True

    def minuslogl(*values: Any) -> Any:
        densities = density(sample, **dict(zip(keywords, values, strict=True)), **fixed)
        if np.size(densities) != len(sample):
            raise ArgumentError("the density must give one value for each value of 'x'")
        return -np.asarray(densities if gives_logs else np.log(densities)).sum()

    kind = inspect.Parameter.POSITIONAL_ONLY
    signature = inspect.Signature([inspect.Parameter(name, kind) for name in keywords])
    vars(minuslogl)["__signature__"] = signature
    return minuslogl


@dataclass(frozen=True, eq=False, repr=False)
class FittedDistribution(LikelihoodFit):
    """The result of `fitdistr`. It does not keep the sample."""

    function = "fitdistr"
    stored = {}

    @property
    def estimate(self) -> pd.Series[float]:  # type: ignore[override]
        return self.coefficients

    @property
    def sd(self) -> pd.Series[float]:
        return named_vector(self.standard_errors, self.names)

    @property
    def loglik(self) -> float:
        return -self.min

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        size = len(self.names)
        texts = format_numbers([*self.estimates, *self.standard_errors], digits)
        cells = [[f" {text} " for text in texts[:size]], [f"({text})" for text in texts[size:]]]
        centred = [name + " " * ((len(cells[0][0]) - len(name) - 1) // 2) for name in self.names]
        return layout_matrix(np.array(cells), ["", ""], centred, right=True) + self.failure_note

    def own_tidy(self, common: TidyOptions) -> pd.DataFrame:
        table = self.coefficient_table().iloc[:, :2]
        return tidy_estimates(table, lambda level: confint(self, level=level), common)


FittedDistribution.field_names = f"{LikelihoodFit.field_names} estimate loglik n sd"
