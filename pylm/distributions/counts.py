"""The binomial, Poisson, negative binomial and geometric distributions.

Johnson, N. L., Kemp, A. W. and Kotz, S. (2005). Univariate Discrete Distributions. Wiley.
"""

import numpy as np
from scipy import special

from pylm.distributions import ratio
from pylm.distributions.elementwise import complain, elementwise
from pylm.distributions.log_densities import log_binomial, log_poisson
from pylm.distributions.masks import (
    Reals,
    greatest,
    has_nan,
    least,
    nan_unless,
    override,
    within,
)
from pylm.distributions.tails import from_log_upper
from pylm.distributions.whole_numbers import as_counts, count_quantile, count_tail, is_fractional
from pylm.errors import ArgumentError


@elementwise
def dbinom(x: Reals, size: Reals, prob: Reals, log: bool = False) -> Reals:
    """The binomial probability of `x` successes in `size` trials.

    >>> round(dbinom(3, size=10, prob=0.5), 7)
    0.1171875
    """
    successes, impossible = as_counts(x)
    trials = np.rint(size)
    failures = trials - successes
    logged = log_binomial(successes, failures, trials, np.log(prob), np.log1p(-prob))
    if not (least(failures) >= 0 and greatest(size) < np.inf):
        logged = override(
            logged, size == np.inf, np.log((successes == 0) & (prob == 0), dtype=float)
        )
        logged = override(override(logged, failures < 0, -np.inf), np.isnan(x), np.nan)
    logged = override(logged, impossible, -np.inf)
    return nan_unless(_is_binomial(size, prob), logged if log else np.exp(logged))


@elementwise
def pbinom(
    q: Reals, size: Reals, prob: Reals, lower_tail: bool = True, log_p: bool = False
) -> Reals:
    """The binomial distribution function.

    >>> round(pbinom(3, size=10, prob=0.4), 7)
    0.3822806
    """
    if np.count_nonzero(fractional := is_fractional(size)):
        complain(f"non-integer n = {np.extract(fractional, size)[0]:f}")
    p = _binomial_tail(q, np.rint(size), prob, lower_tail, log_p)
    return nan_unless(_is_binomial(size, prob) & (size < np.inf), p)


@elementwise
def qbinom(
    p: Reals, size: Reals, prob: Reals, lower_tail: bool = True, log_p: bool = False
) -> Reals:
    """The binomial quantile function.

    >>> qbinom(0.9, size=10, prob=0.4)
    6.0
    """
    size = np.rint(size)
    mean = nan_unless(_is_binomial(size, prob) & (size < np.inf), size * prob)
    moments = mean, mean * (1 - prob)
    return count_quantile(_binomial_tail, p, (size, prob), (0, size), moments, lower_tail, log_p)


@elementwise
def dpois(x: Reals, lambda_: Reals, log: bool = False) -> Reals:
    """The Poisson probability of the count `x`.

    >>> round(dpois(2, 3.5), 7)
    0.184959
    """
    counts, impossible = as_counts(x)
    logged = override(log_poisson(counts, lambda_), impossible, -np.inf)
    return nan_unless(within(lambda_, 0), logged if log else np.exp(logged))


@elementwise
def ppois(q: Reals, lambda_: Reals, lower_tail: bool = True, log_p: bool = False) -> Reals:
    """The Poisson distribution function.

    >>> round(ppois(2, 3.5), 7)
    0.3208472
    """
    return nan_unless(
        within(lambda_, 0), _mixed_poisson_tail(q, np.inf, lambda_, lower_tail, log_p)
    )


@elementwise
def qpois(p: Reals, lambda_: Reals, lower_tail: bool = True, log_p: bool = False) -> Reals:
    """The Poisson quantile function.

    >>> qpois(0.1, 30)
    23.0
    """
    return _mixed_poisson_quantile(p, np.inf, lambda_, lower_tail, log_p)


@elementwise
def dnbinom(
    x: Reals, size: Reals, prob: Reals = None, mu: Reals = None, log: bool = False
) -> Reals:
    """The negative binomial probability of `x` failures before `size` successes.

    >>> round(dnbinom(3, size=2, mu=4), 7)
    0.1316872
    """
    mean = _negative_binomial_mean(size, prob, mu)
    failures, impossible = as_counts(x)
    log_p, log_q = -np.log1p(mean / size), -np.log1p(size / mean)
    # Of all the orders of the trials, only those that end in a success count.
    logged = log_binomial(size, failures, size + failures, log_p, log_q) - np.log1p(failures / size)
    if has_nan(logged):
        logged = override(logged, size == np.inf, log_poisson(failures, mean))
        logged = override(logged, size == 0, np.log(np.heaviside(-failures, 1)))
    logged = nan_unless(within(mean, 0), override(logged, impossible, -np.inf))
    return logged if log else np.exp(logged)


@elementwise
def pnbinom(
    q: Reals,
    size: Reals,
    prob: Reals = None,
    mu: Reals = None,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Reals:
    """The negative binomial distribution function.

    >>> round(pnbinom(3, size=2, prob=0.3), 7)
    0.47178
    """
    mean = _negative_binomial_mean(size, prob, mu)
    return nan_unless(within(mean, 0), _mixed_poisson_tail(q, size, mean, lower_tail, log_p))


@elementwise
def qnbinom(
    p: Reals,
    size: Reals,
    prob: Reals = None,
    mu: Reals = None,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Reals:
    """The negative binomial quantile function.

    >>> qnbinom(0.5, size=2, mu=4)
    3.0
    """
    mean = _negative_binomial_mean(size, prob, mu)
    return _mixed_poisson_quantile(p, size, mean, lower_tail, log_p)


@elementwise
def dgeom(x: Reals, prob: Reals, log: bool = False) -> Reals:
    """The geometric probability of `x` failures before the first success.

    >>> round(dgeom(2, prob=0.2), 7)
    0.128
    """
    failures, impossible = as_counts(x)
    exponent = override(special.xlog1py(failures, -prob), impossible, -np.inf)
    density = np.log(prob) + exponent if log else prob * np.exp(exponent)
    return nan_unless((prob > 0) & (prob <= 1), density)


@elementwise
def pgeom(q: Reals, prob: Reals, lower_tail: bool = True, log_p: bool = False) -> Reals:
    """The geometric distribution function.

    >>> round(pgeom(2, prob=0.2), 7)
    0.488
    """
    return nan_unless((prob > 0) & (prob <= 1), _geometric_tail(q, prob, lower_tail, log_p))


@elementwise
def qgeom(p: Reals, prob: Reals, lower_tail: bool = True, log_p: bool = False) -> Reals:
    """The geometric quantile function.

    >>> qgeom(0.9, prob=0.2)
    10.0
    """
    mean = _negative_binomial_mean(1.0, prob, None)
    support, moments = (0, np.where(mean == 0, 0, np.inf)), (mean, mean / prob)
    return count_quantile(_geometric_tail, p, (prob,), support, moments, lower_tail, log_p)


def _is_binomial(size: Reals, prob: Reals) -> Reals:
    return within(prob, 0, 1) & within(size, 0) & ~is_fractional(size)


def _binomial_tail(q: Reals, size: Reals, prob: Reals, lower: bool, log: bool) -> Reals:
    def inside(k: Reals) -> Reals:
        df2 = 2 * (size - k)
        at = df2 * prob / (1 - prob)
        return ratio.probability(at, 2 * k + 2, df2, 0, lower=not lower, log=log)

    return count_tail(inside, q, 0, size, lower, log)


def _geometric_tail(q: Reals, prob: Reals, lower: bool, log: bool) -> Reals:
    def inside(k: Reals) -> Reals:
        return from_log_upper((k + 1) * np.log1p(-prob), lower, log)

    return count_tail(inside, q, 0, np.inf, lower, log)


def _negative_binomial_mean(size: Reals, prob: Reals, mu: Reals) -> Reals:
    """The mean, or NaN for invalid parameters."""
    if prob is None and mu is None:
        raise ArgumentError("the negative binomial needs the argument 'prob' or 'mu'")
    if prob is not None and mu is not None:
        raise ArgumentError("'prob' and 'mu' both specified; give one but not both")
    if mu is None:
        mean = override(size * (1 - prob) / prob, prob == 1, 0.0)
        return nan_unless((size >= 0) & (prob > 0) & (prob <= 1), mean)
    return nan_unless(within(size, 0) & within(mu, 0), override(mu, size == 0, 0.0))


def _mixed_poisson_tail(q: Reals, size: Reals, mean: Reals, lower: bool, log: bool) -> Reals:
    """The tail of the negative binomial, which is the Poisson where `size` is infinite."""

    def inside(k: Reals) -> Reals:
        return ratio.probability(2 * mean, 2 * k + 2, 2 * size, 0, lower=not lower, log=log)

    return count_tail(inside, q, 0, np.inf, lower, log)


def _mixed_poisson_quantile(p: Reals, size: Reals, mean: Reals, lower: bool, log: bool) -> Reals:
    mean = nan_unless((mean >= 0) & (mean < np.inf), mean)
    moments = mean, np.where(mean == 0, 0.0, mean + mean * (mean / size))
    support = 0, np.where(mean == 0, 0, np.inf)
    return count_quantile(_mixed_poisson_tail, p, (size, mean), support, moments, lower, log)
