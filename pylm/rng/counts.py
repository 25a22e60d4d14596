"""The generators of counts: their arguments, and which values are degenerate."""

from __future__ import annotations

from functools import partial
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike

from pylm.errors import ArgumentError
from pylm.floats import Floats
from pylm.rng import mixtures
from pylm.rng.binomial import binomials
from pylm.rng.docstrings import documented
from pylm.rng.poisson import poissons
from pylm.rng.readers import by_method
from pylm.rng.stream import Integers, Stream
from pylm.rng.vectors import Parameter, generate


@overload
def rpois(n: Literal[1], lambda_: ArrayLike) -> int: ...
@overload
def rpois(n: ArrayLike, lambda_: ArrayLike) -> Integers: ...
@documented
def rpois(n: ArrayLike, lambda_: ArrayLike) -> Any:
    """Draws from the Poisson distribution.

    Parameters
    ----------
    lambda_ : float or array_like
        The mean, which R calls ``lambda``.

    References
    ----------
    Ahrens, J. H. and Dieter, U. (1982). Computer generation of Poisson deviates from modified
    normal distributions. ACM Transactions on Mathematical Software 8, 163-179.

    Examples
    --------
    >>> set_seed(1)
    >>> rpois(5, 3.5)
    array([2, 3, 4, 6, 2])
    """

    def classify(mean: Parameter) -> tuple[Parameter, Parameter]:
        return (mean > 0) & (mean < np.inf), np.where(mean == 0, 0.0, np.nan)

    return generate(n, {"lambda_": lambda_}, classify, poissons, whole=True)


@overload
def rbinom(n: Literal[1], size: ArrayLike, prob: ArrayLike) -> int: ...
@overload
def rbinom(n: ArrayLike, size: ArrayLike, prob: ArrayLike) -> Integers: ...
@documented
def rbinom(n: ArrayLike, size: ArrayLike, prob: ArrayLike) -> Any:
    """Draws from the binomial distribution.

    Where ``size * prob * (1 - prob)`` exceeds about 1e8, R's draws vary too much, and these differ.

    Parameters
    ----------
    size : int or array_like
        The number of trials.
    prob : float or array_like
        The probability of success in each trial.

    References
    ----------
    Kachitvichyanukul, V. and Schmeiser, B. W. (1988). Binomial random variate generation.
    Communications of the ACM 31, 216-222.

    Examples
    --------
    >>> set_seed(1)
    >>> rbinom(5, 10, 0.5)
    array([4, 4, 5, 7, 4])
    """

    def classify(size: Parameter, prob: Parameter) -> tuple[Parameter, Parameter]:
        valid = (size >= 0) & (size < np.inf) & (size == np.rint(size)) & (prob >= 0) & (prob <= 1)
        return valid & (size > 0) & (prob > 0) & (prob < 1), np.where(valid, size * prob, np.nan)

    return generate(n, {"size": size, "prob": prob}, classify, binomials, whole=True)


@documented
def rnbinom(
    n: ArrayLike, size: ArrayLike, prob: ArrayLike | None = None, mu: ArrayLike | None = None
) -> Any:
    """Draws from the negative binomial distribution: the failures before `size` successes.

    Parameters
    ----------
    size : float or array_like
        The number of successes, or the shape of the gamma that mixes Poisson counts. It need not be
        whole.
    prob, mu : float or array_like
        Give one of these: the probability of success in each trial, or the mean. The variance is
        mu + mu² / size.

    References
    ----------
    Devroye, L. (1986). Non-Uniform Random Variate Generation, page 480. Springer.

    Examples
    --------
    >>> set_seed(3)
    >>> rnbinom(6, size=2, mu=5)
    array([1, 2, 2, 4, 5, 4])
    """
    if (prob is None) == (mu is None):
        raise ArgumentError("the negative binomial needs either 'prob' or 'mu', but not both")

    def gamma_of(size: Parameter, given: Parameter) -> tuple[Parameter, Parameter]:
        # An infinite size is the Poisson limit, which a huge one reaches to the last digit.
        shape = np.minimum(size, np.finfo(float).max / 2)
        return shape, (1 - given) / given if mu is None else given / shape

    def classify(size: Parameter, given: Parameter) -> tuple[Parameter, Parameter]:
        shape, scale = gamma_of(size, given)
        valid = (shape > 0) & (scale >= 0) & (scale < np.inf)
        return valid & (scale > 0), np.where(valid, 0.0, np.nan)

    def draw(stream: Stream, count: int, size: Parameter, given: Parameter) -> Floats:
        return by_method(mixtures.negative_binomial, stream, count, *gamma_of(size, given))

    given = {name: value for name, value in (("prob", prob), ("mu", mu)) if value is not None}
    return generate(n, {"size": size, **given}, classify, draw, whole=True)


@documented
def rgeom(n: ArrayLike, prob: ArrayLike) -> Any:
    """Draws from the geometric distribution: the failures before the first success.

    Parameters
    ----------
    prob : float or array_like
        The probability of success in each trial.

    References
    ----------
    Devroye, L. (1986). Non-Uniform Random Variate Generation, page 480. Springer.

    Examples
    --------
    >>> set_seed(1)
    >>> rgeom(2, prob=0.3)
    array([1, 1])
    """

    def classify(prob: Parameter) -> tuple[Parameter, Parameter]:
        return (prob > 0) & (prob <= 1), np.nan

    draw = partial(by_method, mixtures.geometric, bulk_from=100)
    return generate(n, {"prob": prob}, classify, draw, whole=True)
