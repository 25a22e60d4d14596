"""The families of `glm` (McCullagh and Nelder 1989)."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from scipy import special

from pylm.arguments import checked_positive, one_number
from pylm.distributions.counts import dbinom, dpois
from pylm.distributions.lifetimes import dgamma
from pylm.distributions.normal import dnorm
from pylm.errors import ArgumentError, match_choice
from pylm.fits.links import EPSILON, LINKS
from pylm.floats import Floats
from pylm.linalg.blocks import Block
from pylm.models.glm.family import Family, Observed
from pylm.models.glm.link_objects import LinkLike
from pylm.printing.numbers import format_number, r_round

_EDGE = 10 * EPSILON
_NOT_WHOLE = 1e-3


def _divergence(y: Floats, mu: Floats) -> Floats:
    """y log(y / μ), which is zero where y is."""
    return np.asarray(y * np.log(y / mu + (y == 0)))


def _binomial_deviance(y: Floats, mu: Floats) -> Floats:
    failures = 1 - y
    if (y * failures).any():
        return 2 * (_divergence(y, mu) + _divergence(failures, 1 - mu))
    # Where y is 0 or 1 this is the probability of that outcome, so one logarithm is enough.
    return np.asarray(-2 * np.log((mu - failures) * (y - failures)))


def _binomial_likelihood(observed: Observed, mu: Floats, dispersion: float) -> Floats:
    y, weights, trials = observed
    sizes = weights if trials is None else trials
    repeats = np.divide(weights, sizes, out=np.zeros_like(y), where=sizes > 0)
    return repeats * dbinom(np.rint(sizes * y), np.rint(sizes), mu, log=True)


def _inverse_gaussian_deviance(y: Floats, mu: Floats) -> Floats:
    return (y - mu) ** 2 / (y * mu * mu)


def _inverse_gaussian_likelihood(observed: Observed, mu: Floats, dispersion: float) -> Floats:
    y = observed.y
    spread = math.log(2 * math.pi * dispersion) + 3 * np.log(y)
    spread += _inverse_gaussian_deviance(y, mu) / dispersion
    return np.asarray(-0.5 * observed.weights * spread)


def _gamma_deviance_with_zeros(y: Floats, mu: Floats) -> Floats:
    """The gamma deviance is infinite at zero, so R leaves out the log of such a response."""
    return np.asarray(2 * ((y - mu) / mu - np.log((y + (y == 0)) / mu))).clip(0.0)


def _log_growth(theta: float, change: Floats, base: Floats) -> Floats:
    """(θ + base + change) log(1 + change / (θ + base)), or its limit for an infinite θ."""
    if theta == math.inf:
        return change
    return np.asarray((theta + base + change) * np.log1p(change / (theta + base)))


def _negative_binomial_deviance(theta: float, y: Floats, mu: Floats) -> Floats:
    # As in R, the log counts a response under 1 as 1. That matters only for a fraction.
    return np.asarray(2 * (y * np.log(np.maximum(y, 1.0) / mu) - _log_growth(theta, y - mu, mu)))


def _negative_binomial_likelihood(
    theta: float, observed: Observed, mu: Floats, dispersion: float
) -> Floats:
    y = observed.y
    if theta == math.inf:
        each = y * np.log(mu) - mu - special.gammaln(y + 1)
    else:
        orderings = -special.betaln(theta, y + 1) - np.log(theta + y)
        each = orderings - theta * np.log1p(mu / theta) - y * np.log1p(theta / mu)
    return np.asarray(observed.weights * each)


def _all_positive(values: Floats) -> object:
    return values.min() > 0


def _fractional(counts: Floats) -> bool:
    distance = np.rint(counts)
    distance -= counts
    return bool(max(distance.max(), -distance.min()) > _NOT_WHOLE)


def _fractional_successes(block: Block) -> str:
    y, *trials = block.responses
    if trials:
        is_fractional = _fractional(trials[0]) or _fractional(y * trials[0])
        return "non-integer counts in a binomial glm!" * is_fractional
    successes = y if block.weights is None else y * block.weights
    return "non-integer #successes in a binomial glm!" * _fractional(successes)


_GAUSSIAN = Family(
    "gaussian",
    LINKS["identity"],
    variance=np.ones_like,
    unit_deviance=lambda y, mu: (y - mu) ** 2,
    log_likelihood=lambda o, mu, phi: dnorm(o.y, mu, np.sqrt(phi / o.weights), log=True),
    is_normal=True,
)
_QUASIBINOMIAL = Family(
    "quasibinomial",
    LINKS["logit"],
    variance=lambda mu: np.multiply(mu, np.subtract(1, mu)),
    unit_deviance=_binomial_deviance,
    in_range=lambda y: y.min() >= 0 and y.max() <= 1,
    range_text="between 0 and 1",
    mean_in_range=lambda mu: mu.min() > 0 and mu.max() < 1,
    start=lambda o: (o.y * (n := o.weights if o.trials is None else o.trials) + 0.5) / (n + 1),
    takes_classes=True,
)
_BINOMIAL = replace(
    _QUASIBINOMIAL,
    family="binomial",
    log_likelihood=_binomial_likelihood,
    response_warning=_fractional_successes,
    on_edge=lambda mu: mu.min() < _EDGE or mu.max() > 1 - _EDGE,
    edge_warning="fitted probabilities numerically 0 or 1 occurred",
    has_fixed_dispersion=True,
)
_QUASIPOISSON = Family(
    "quasipoisson",
    LINKS["log"],
    variance=np.positive,
    unit_deviance=lambda y, mu: 2 * (_divergence(y, mu) - (y - mu)),
    in_range=lambda y: y.min() >= 0,
    range_text="zero or more",
    mean_in_range=_all_positive,
    start=lambda o: o.y + 0.1,
)
_POISSON = replace(
    _QUASIPOISSON,
    family="poisson",
    log_likelihood=lambda o, mu, phi: o.weights * dpois(o.y, mu, log=True),
    response_warning=lambda block: (
        "non-integer counts in a poisson glm" * _fractional(block.responses[0])
    ),
    on_edge=lambda mu: mu.min() < _EDGE,
    edge_warning="fitted rates numerically 0 occurred",
    has_fixed_dispersion=True,
)
_GAMMA = Family(
    "Gamma",
    LINKS["inverse"],
    variance=np.square,
    unit_deviance=lambda y, mu: 2 * ((y - mu) / mu - np.log(y / mu)),
    log_likelihood=lambda o, mu, phi: o.weights * dgamma(o.y, 1 / phi, scale=mu * phi, log=True),
    in_range=_all_positive,
    range_text="above zero",
    mean_in_range=_all_positive,
)
_INVERSE_GAUSSIAN = Family(
    "inverse.gaussian",
    LINKS["1/mu^2"],
    variance=lambda mu: np.power(mu, 3),
    unit_deviance=_inverse_gaussian_deviance,
    log_likelihood=_inverse_gaussian_likelihood,
    in_range=_all_positive,
    range_text="above zero",
)
# A quasi family allows responses of zero, so its iteration starts a little away from them.
_NOT_NEGATIVE = replace(_QUASIPOISSON, start=lambda o: o.y + 0.1 * (o.y == 0))
_BY_VARIANCE = {
    "constant": replace(_GAUSSIAN, is_normal=False),
    "mu(1-mu)": replace(
        _QUASIBINOMIAL, start=lambda o: np.clip(o.y, 0.001, 0.999), takes_classes=False
    ),
    "mu": _NOT_NEGATIVE,
    "mu^2": replace(_NOT_NEGATIVE, variance=np.square, unit_deviance=_gamma_deviance_with_zeros),
    "mu^3": _INVERSE_GAUSSIAN,
}


def gaussian(link: LinkLike = "identity") -> Family:
    """The normal family for `glm`: the variance is constant, and is estimated.

    Parameters
    ----------
    link : str, LinkObject or dict, default "identity"
        A name such as "log" or "probit", or any other link that `make_link` describes.

    Returns
    -------
    Family
        family, link
            The names of the family and of its link.
        linkfun, linkinv, mu_eta, valideta
            The functions of the link, as for `make_link`.
        variance, validmu
            The variance at each mean, and whether all the means are in range.
        dev_resids
            ``dev_resids(y, mu, wt)`` is each row's part of the deviance.
        dispersion
            1 where it is fixed, and NaN where it is estimated.

    References
    ----------
    McCullagh, P. and Nelder, J. A. (1989). Generalized Linear Models. Chapman and Hall.

    Examples
    --------
    >>> glm("mpg ~ wt", gaussian(link="log"), mtcars).family.link
    'log'
    """
    return _GAUSSIAN.made_by(gaussian, link)


def binomial(link: LinkLike = "logit") -> Family:
    """The binomial family for `glm`: the variance is μ(1 − μ).

    The response may be 0 or 1, a logical, a factor whose first level is failure, a proportion with
    the numbers of trials as `weights`, or ``cbind(successes, failures)``.

    Parameters
    ----------
    link : str, LinkObject or dict, default "logit"
        A name such as "log" or "probit", or any other link that `make_link` describes.

    Returns
    -------
    Family
        It has the fields that `gaussian` lists.

    References
    ----------
    McCullagh, P. and Nelder, J. A. (1989). Generalized Linear Models. Chapman and Hall.

    Examples
    --------
    >>> glm("am ~ wt", binomial(link="probit"), mtcars).family.link
    'probit'
    """
    return _BINOMIAL.made_by(binomial, link)


def poisson(link: LinkLike = "log") -> Family:
    """The Poisson family for `glm`, for counts: the variance is the mean μ.

    Parameters
    ----------
    link : str, LinkObject or dict, default "log"
        A name such as "log" or "probit", or any other link that `make_link` describes.

    Returns
    -------
    Family
        It has the fields that `gaussian` lists.

    References
    ----------
    McCullagh, P. and Nelder, J. A. (1989). Generalized Linear Models. Chapman and Hall.

    Examples
    --------
    >>> glm("breaks ~ wool", poisson, warpbreaks).family.link
    'log'
    """
    return _POISSON.made_by(poisson, link)


def Gamma(link: LinkLike = "inverse") -> Family:
    """The gamma family for `glm`, for positive responses: the variance is proportional to μ².

    Parameters
    ----------
    link : str, LinkObject or dict, default "inverse"
        A name such as "log" or "probit", or any other link that `make_link` describes.

    Returns
    -------
    Family
        It has the fields that `gaussian` lists.

    References
    ----------
    McCullagh, P. and Nelder, J. A. (1989). Generalized Linear Models. Chapman and Hall.

    Examples
    --------
    >>> glm("Volume ~ Girth", Gamma, trees).family.link
    'inverse'
    """
    return _GAMMA.made_by(Gamma, link)


def inverse_gaussian(link: LinkLike = "1/mu^2") -> Family:
    """The inverse Gaussian family for `glm`: the variance is proportional to μ³.

    Parameters
    ----------
    link : str, LinkObject or dict, default "1/mu^2"
        A name such as "log" or "probit", or any other link that `make_link` describes.

    Returns
    -------
    Family
        It has the fields that `gaussian` lists.

    References
    ----------
    McCullagh, P. and Nelder, J. A. (1989). Generalized Linear Models. Chapman and Hall.

    Examples
    --------
    >>> glm("mpg ~ wt", inverse_gaussian, mtcars).family.family
    'inverse.gaussian'
    """
    return _INVERSE_GAUSSIAN.made_by(inverse_gaussian, link)


def quasibinomial(link: LinkLike = "logit") -> Family:
    """The `binomial` family with an estimated dispersion. It has no likelihood, and so no AIC.

    Parameters
    ----------
    link : str, LinkObject or dict, default "logit"
        A name such as "log" or "probit", or any other link that `make_link` describes.

    Returns
    -------
    Family
        It has the fields that `gaussian` lists.

    References
    ----------
    McCullagh, P. and Nelder, J. A. (1989). Generalized Linear Models. Chapman and Hall.

    Examples
    --------
    >>> glm("am ~ wt", quasibinomial, mtcars).aic
    nan
    """
    return _QUASIBINOMIAL.made_by(quasibinomial, link)


def quasipoisson(link: LinkLike = "log") -> Family:
    """The `poisson` family with an estimated dispersion. It has no likelihood, and so no AIC.

    Parameters
    ----------
    link : str, LinkObject or dict, default "log"
        A name such as "log" or "probit", or any other link that `make_link` describes.

    Returns
    -------
    Family
        It has the fields that `gaussian` lists.

    References
    ----------
    McCullagh, P. and Nelder, J. A. (1989). Generalized Linear Models. Chapman and Hall.

    Examples
    --------
    >>> glm("breaks ~ wool", quasipoisson, warpbreaks).aic
    nan
    """
    return _QUASIPOISSON.made_by(quasipoisson, link)


def quasi(link: LinkLike = "identity", variance: str = "constant") -> Family:
    """A family for `glm` that has only a link and a variance function, and so no AIC.

    Parameters
    ----------
    link : str, LinkObject or dict, default "identity"
        A name such as "log" or "probit", or any other link that `make_link` describes.
    variance : {"constant", "mu(1-mu)", "mu", "mu^2", "mu^3"}, default "constant"
        The function of the mean to which the variance is proportional.

    Returns
    -------
    Family
        It has the fields that `gaussian` lists, and `varfun`, the name of the variance function.

    References
    ----------
    Wedderburn, R. W. M. (1974). Quasi-likelihood functions, generalized linear models, and the
    Gauss-Newton method. Biometrika 61, 439-447.

    Examples
    --------
    >>> rprint(coef(glm("Volume ~ Girth", quasi(link="sqrt", variance="mu"), trees)), digits=4)
    (Intercept)       Girth
        -0.5433      0.4426
    """
    spelled = variance.replace(" ", "") if isinstance(variance, str) else variance
    name = match_choice("variance", spelled, tuple(_BY_VARIANCE))
    family = replace(_BY_VARIANCE[name], family="quasi", log_likelihood=None, varfun=name)
    return family.made_by(quasi, link, name)


def negative_binomial(theta: float, link: LinkLike = "log") -> Family:
    """The negative binomial family for `glm`, for counts: the variance is μ + μ²/θ, for a known θ.

    As in R, `summary` still estimates a dispersion unless it is given ``dispersion=1``. `glm_nb`
    estimates θ.

    Parameters
    ----------
    theta : float
        θ, which is above zero. As it grows, the family tends to Poisson's.
    link : str, LinkObject or dict, default "log"
        A name such as "log" or "sqrt", or any other link that `make_link` describes.

    Returns
    -------
    Family
        It has the fields that `gaussian` lists.

    References
    ----------
    Venables, W. N. and Ripley, B. D. (2002). Modern Applied Statistics with S. Springer.

    Examples
    --------
    >>> glm("breaks ~ tension", negative_binomial(5), warpbreaks).family.family
    'Negative Binomial(5)'
    """
    theta = checked_positive("theta", one_number("theta", theta))
    family = replace(
        _QUASIPOISSON,
        family=f"Negative Binomial({format_number(float(r_round(theta, 4)), 7)})",
        variance=lambda mu: np.add(mu, np.square(mu) / theta),
        unit_deviance=partial(_negative_binomial_deviance, theta),
        log_likelihood=partial(_negative_binomial_likelihood, theta),
        start=lambda o: o.y + (o.y == 0) / 6,
        likelihood_has_dispersion=False,
        theta=theta,
    )
    return family.made_by(negative_binomial, link, before=theta)


_MAKERS: dict[str, Callable[..., Family]] = {
    maker.__name__.replace("_", "."): maker
    for maker in (
        gaussian, binomial, poisson, Gamma, inverse_gaussian, quasi, quasibinomial, quasipoisson
    )
}  # fmt: skip


def as_family(given: object, *link: str) -> Family:
    """A family that came as itself, as the function that makes it, or by name."""
    if isinstance(given, Family):
        return given
    name = getattr(given, "__name__", None) if callable(given) else given
    if not isinstance(name, str):
        raise ArgumentError(f"'family' must be one such as binomial, not {type(given).__name__}")
    if name.replace(".", "_") == "negative_binomial":
        raise ArgumentError(
            "give theta, as in negative_binomial(2), or use glm_nb() to estimate it"
        )
    return _MAKERS[match_choice("family", name.replace("_", "."), tuple(_MAKERS))](*link)
