"""The distributions that `fitdistr` knows by name, with closed forms or starts from moments."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from pylm.distributions.beta import dbeta
from pylm.distributions.chi_squared import dchisq, df
from pylm.distributions.counts import dgeom, dnbinom, dpois
from pylm.distributions.lifetimes import dexp, dgamma, dweibull
from pylm.distributions.location_scale import dcauchy, dlogis
from pylm.distributions.normal import dlnorm, dnorm
from pylm.distributions.student import dt
from pylm.floats import Floats
from pylm.optimizers.roots import find_root

#: The estimates, and a root of the covariance that one observation would give them.
Solution = tuple[dict[str, float], ArrayLike]


class Support(NamedTuple):
    wording: str
    holds: Callable[[Floats], Any]


class Named(NamedTuple):
    """A distribution with a `closed_form` and no `start` can be fitted in no other way."""

    density: Callable[..., Any]
    support: Support | None = None
    start: Callable[[Floats], dict[str, float]] | None = None
    closed_form: Callable[[Floats], Solution | None] | None = None


_POSITIVE = Support("above zero", lambda x: x > 0)
_NOT_NEGATIVE = Support("zero or more", lambda x: x >= 0)
_COUNTS = Support("whole numbers, zero or more", lambda x: (x >= 0) & (x == np.round(x)))
_SHARES = Support("between 0 and 1, and neither", lambda x: (x > 0) & (x < 1))


def _normal(x: Floats, suffix: str = "") -> Solution:
    sd = x.std()
    return {f"mean{suffix}": x.mean(), f"sd{suffix}": sd}, np.diag([sd, sd / math.sqrt(2)])


def _exponential(x: Floats) -> Solution:
    rate = 1 / x.mean()
    return {"rate": rate}, [[rate]]


def _poisson(x: Floats) -> Solution:
    return {"lambda": x.mean()}, [[np.sqrt(x.mean())]]


def _geometric(x: Floats) -> Solution:
    prob = 1 / (1 + x.mean())
    return {"prob": prob}, [[prob * math.sqrt(1 - prob)]]


def _gamma_solution(x: Floats) -> Solution | None:
    """The shape solves one equation. For a nearly constant sample, rounding would swamp it."""
    mean = x.mean()
    if not (gap := -np.log(x / mean).mean()) > 1e-7:
        return None
    # log(a) - digamma(a) lies between 1 / 2a and 1 / a.
    shape = find_root(lambda a: math.log(a) - special.digamma(a) - gap, 0.4 / gap, 1 / gap, 0)
    rate, spread = shape / mean, math.sqrt(shape / (shape * special.polygamma(1, shape) - 1))
    root = [[spread, 0], [spread / mean, rate / math.sqrt(shape)]]
    return {"shape": shape, "rate": rate}, root


def _gamma(x: Floats) -> dict[str, float]:
    return {"shape": x.mean() ** 2 / x.var(), "rate": x.mean() / x.var()}


def _weibull(x: Floats) -> dict[str, float]:
    # The logarithms have an extreme-value distribution, whose moments give the parameters.
    logs = np.log(x)
    shape = math.pi / math.sqrt(6 * logs.var())
    return {"shape": shape, "scale": math.exp(logs.mean() + np.euler_gamma / shape)}


def _location_and_scale(x: Floats) -> dict[str, float]:
    low, middle, high = np.quantile(x, [0.25, 0.5, 0.75])
    return {"location": middle, "scale": (high - low) / 2 or x.std()}


def _student(x: Floats) -> dict[str, float]:
    return dict(zip("ms", _location_and_scale(x).values(), strict=True)) | {"df": 10}


def _negative_binomial(x: Floats) -> dict[str, float]:
    excess = x.var() - x.mean()
    return {"size": x.mean() ** 2 / excess if excess > 0 else 100, "mu": x.mean()}


def _scaled_t(x: Floats, m: float, s: float, df: float, log: bool = False) -> Any:
    logs = dt((x - m) / s, df, log=True) - np.log(s)
    return logs if log else np.exp(logs)


_LOG_NORMAL = Named(dlnorm, _POSITIVE, None, lambda x: _normal(np.log(x), "log"))
NAMED = {
    "beta": Named(dbeta, _SHARES),
    "cauchy": Named(dcauchy, None, _location_and_scale),
    "chi-squared": Named(dchisq, _POSITIVE),
    "exponential": Named(dexp, _NOT_NEGATIVE, None, _exponential),
    "f": Named(df, _POSITIVE),
    "gamma": Named(dgamma, _POSITIVE, _gamma, _gamma_solution),
    "geometric": Named(dgeom, _COUNTS, None, _geometric),
    "log-normal": _LOG_NORMAL,
    "logistic": Named(dlogis, None, _location_and_scale),
    "lognormal": _LOG_NORMAL,
    "negative binomial": Named(dnbinom, _COUNTS, _negative_binomial),
    "normal": Named(dnorm, None, None, _normal),
    "poisson": Named(dpois, _COUNTS, None, _poisson),
    "t": Named(_scaled_t, None, _student),
    "weibull": Named(dweibull, _POSITIVE, _weibull),
}
