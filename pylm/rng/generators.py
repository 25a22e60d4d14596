"""The generators of continuous variates: their arguments, and which values are degenerate."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike

from pylm.errors import ArgumentError
from pylm.floats import Floats, as_floats
from pylm.rng import mixtures
from pylm.rng.beta import beta
from pylm.rng.docstrings import documented
from pylm.rng.exponential import exponential
from pylm.rng.gamma import gamma
from pylm.rng.readers import by_method
from pylm.rng.stream import Stream
from pylm.rng.vectors import Parameter, generate


@overload
def runif(n: Literal[1], min: ArrayLike = 0, max: ArrayLike = 1) -> float: ...
@overload
def runif(n: ArrayLike, min: ArrayLike = 0, max: ArrayLike = 1) -> Floats: ...
@documented
def runif(n: ArrayLike, min: ArrayLike = 0, max: ArrayLike = 1) -> Any:
    """Draws from the uniform distribution.

    Parameters
    ----------
    min, max : float or array_like, default 0 and 1
        The limits.

    Examples
    --------
    >>> set_seed(1)
    >>> runif(3, max=10).round(6)
    array([2.655087, 3.721239, 5.728534])
    """

    def classify(low: Parameter, high: Parameter) -> tuple[Parameter, Parameter]:
        finite = np.isfinite(low) & np.isfinite(high)
        return finite & (low < high), np.where(finite & (low == high), low, np.nan)

    def draw(stream: Stream, count: int, low: Parameter, high: Parameter) -> Parameter:
        return low + (high - low) * stream.uniforms(count)

    return generate(n, {"min": min, "max": max}, classify, draw)


@overload
def rnorm(n: Literal[1], mean: ArrayLike = 0, sd: ArrayLike = 1) -> float: ...
@overload
def rnorm(n: ArrayLike, mean: ArrayLike = 0, sd: ArrayLike = 1) -> Floats: ...
@documented
def rnorm(n: ArrayLike, mean: ArrayLike = 0, sd: ArrayLike = 1) -> Any:
    """Draws from the normal distribution, by inversion.

    Parameters
    ----------
    mean, sd : float or array_like, default 0 and 1
        The mean and the standard deviation.

    Examples
    --------
    >>> set_seed(1)
    >>> rnorm(3).round(7)
    array([-0.6264538,  0.1836433, -0.8356286])
    """

    def draw(stream: Stream, count: int, mean: Parameter, sd: Parameter) -> Parameter:
        return mean + sd * stream.normals(count)

    return generate(n, {"mean": mean, "sd": sd}, _location_and_scale, draw)


@overload
def rexp(n: Literal[1], rate: ArrayLike = 1) -> float: ...
@overload
def rexp(n: ArrayLike, rate: ArrayLike = 1) -> Floats: ...
@documented
def rexp(n: ArrayLike, rate: ArrayLike = 1) -> Any:
    """Draws from the exponential distribution.

    Parameters
    ----------
    rate : float or array_like, default 1
        The reciprocal of the mean.

    References
    ----------
    Ahrens, J. H. and Dieter, U. (1972). Computer methods for sampling from the exponential and
    normal distributions. Communications of the ACM 15, 873-882.

    Examples
    --------
    >>> set_seed(1)
    >>> rexp(3).round(7)
    array([0.7551818, 1.1816428, 0.1457067])
    """

    def classify(rate: Parameter) -> tuple[Parameter, Parameter]:
        scale = 1 / rate
        return (scale > 0) & (scale < np.inf), np.where(scale == 0, 0.0, np.nan)

    def draw(stream: Stream, count: int, rate: Parameter) -> Parameter:
        return 1 / rate * by_method(exponential, stream, count, bulk_from=100)

    return generate(n, {"rate": rate}, classify, draw)


@documented
def rgamma(
    n: ArrayLike, shape: ArrayLike, rate: ArrayLike | None = None, scale: ArrayLike | None = None
) -> Any:
    """Draws from the gamma distribution.

    Parameters
    ----------
    shape : float or array_like
        The shape.
    rate, scale : float or array_like, default 1
        Give one of these; each is the reciprocal of the other. The mean is shape × scale.

    References
    ----------
    Ahrens, J. H. and Dieter, U. (1974). Computer methods for sampling from gamma, beta, Poisson and
    binomial distributions. Computing 12, 223-246.

    Ahrens, J. H. and Dieter, U. (1982). Generating gamma variates by a modified rejection
    technique. Communications of the ACM 25, 47-54.

    Examples
    --------
    >>> set_seed(1)
    >>> rgamma(2, shape=2.5, rate=2).round(7)
    array([0.6060858, 2.1613558])
    """
    if rate is not None and scale is not None:
        raise ArgumentError("specify 'rate' or 'scale' but not both")
    if scale is None:
        with np.errstate(divide="ignore"):
            scale = 1.0 if rate is None else 1 / as_floats("rate", rate)

    def classify(shape: Parameter, scale: Parameter) -> tuple[Parameter, Parameter]:
        positive = (shape > 0) & (scale > 0)
        is_zero = ((shape == 0) | (scale == 0)) & ~np.isnan(shape + scale)
        constant = np.where(positive, np.inf, np.where(is_zero, 0.0, np.nan))
        return positive & (shape < np.inf) & (scale < np.inf), constant

    def draw(stream: Stream, count: int, shape: Parameter, scale: Parameter) -> Parameter:
        return scale * by_method(gamma, stream, count, shape)

    return generate(n, {"shape": shape, "scale": scale}, classify, draw)


@documented
def rchisq(n: ArrayLike, df: ArrayLike, ncp: ArrayLike = 0) -> Any:
    """Draws from the chi-squared distribution.

    Parameters
    ----------
    df : float or array_like
        The degrees of freedom.
    ncp : float or array_like, default 0
        The noncentrality.

    Examples
    --------
    >>> set_seed(1)
    >>> rchisq(2, df=5).round(6)
    array([2.424343, 8.645423])
    """

    def classify(df: Parameter, ncp: Parameter) -> tuple[Parameter, Parameter]:
        valid = (df >= 0) & (ncp >= 0) & (df + ncp < np.inf)
        return valid & (df + ncp > 0), np.where(valid, 0.0, np.nan)

    def draw(stream: Stream, count: int, df: Parameter, ncp: Parameter) -> Parameter:
        if ncp.any():
            return by_method(mixtures.noncentral_chi_squared, stream, count, df, ncp)
        return 2 * by_method(gamma, stream, count, df / 2)

    return generate(n, {"df": df, "ncp": ncp}, classify, draw)


@documented
def rlnorm(n: ArrayLike, meanlog: ArrayLike = 0, sdlog: ArrayLike = 1) -> Any:
    """Draws from the lognormal distribution.

    Parameters
    ----------
    meanlog, sdlog : float or array_like, default 0 and 1
        The mean and the standard deviation of the logarithm.

    Examples
    --------
    >>> set_seed(1)
    >>> rlnorm(2).round(6)
    array([0.534484, 1.201587])
    """
    with np.errstate(over="ignore"):
        draws = np.exp(rnorm(n, as_floats("meanlog", meanlog), as_floats("sdlog", sdlog)))
    return draws if draws.ndim else float(draws)


@documented
def rlogis(n: ArrayLike, location: ArrayLike = 0, scale: ArrayLike = 1) -> Any:
    """Draws from the logistic distribution, by inversion.

    Parameters
    ----------
    location, scale : float or array_like, default 0 and 1
        The centre and the scale.

    Examples
    --------
    >>> set_seed(1)
    >>> rlogis(2).round(6)
    array([-1.017531, -0.523116])
    """

    def classify(location: Parameter, scale: Parameter) -> tuple[Parameter, Parameter]:
        return _location_and_scale(location, np.abs(scale))

    def draw(stream: Stream, count: int, location: Parameter, scale: Parameter) -> Parameter:
        u = stream.uniforms(count)
        return location + scale * np.log(u / (1 - u))

    return generate(n, {"location": location, "scale": scale}, classify, draw)


@documented
def rcauchy(n: ArrayLike, location: ArrayLike = 0, scale: ArrayLike = 1) -> Any:
    """Draws from the Cauchy distribution, by inversion.

    Parameters
    ----------
    location, scale : float or array_like, default 0 and 1
        The centre and the scale.

    Examples
    --------
    >>> set_seed(1)
    >>> rcauchy(2).round(6)
    array([1.10252 , 2.353831])
    """

    def draw(stream: Stream, count: int, location: Parameter, scale: Parameter) -> Parameter:
        return location + scale * np.tan(np.pi * stream.uniforms(count))

    return generate(n, {"location": location, "scale": scale}, _location_and_scale, draw)


@documented
def rweibull(n: ArrayLike, shape: ArrayLike, scale: ArrayLike = 1) -> Any:
    """Draws from the Weibull distribution, by inversion.

    Parameters
    ----------
    shape : float or array_like
        The shape.
    scale : float or array_like, default 1
        The scale.

    Examples
    --------
    >>> set_seed(1)
    >>> rweibull(2, shape=1).round(6)
    array([1.326108, 0.988528])
    """

    def classify(shape: Parameter, scale: Parameter) -> tuple[Parameter, Parameter]:
        valid = (shape > 0) & (shape < np.inf) & (scale > 0) & (scale < np.inf)
        return valid, np.where(scale == 0, 0.0, np.nan)

    def draw(stream: Stream, count: int, shape: Parameter, scale: Parameter) -> Parameter:
        return scale * (-np.log(stream.uniforms(count))) ** (1 / shape)

    return generate(n, {"shape": shape, "scale": scale}, classify, draw)


@documented
def rt(n: ArrayLike, df: ArrayLike, ncp: ArrayLike | None = None) -> Any:
    """Draws from Student's t distribution.

    Parameters
    ----------
    df : float or array_like
        The degrees of freedom, which may be fractional or infinite.
    ncp : float or array_like, optional
        The noncentrality. As in R, giving it, even as 0, changes the order of the draws.

    Examples
    --------
    >>> set_seed(1)
    >>> rt(2, df=4).round(6)
    array([-0.672917, -0.584338])
    """
    if ncp is not None:
        return _combined(lambda z, square: z / np.sqrt(square), rnorm(n, ncp), _mean_squares(n, df))

    def classify(df: Parameter) -> tuple[Parameter, Parameter]:
        return df > 0, np.nan

    return generate(n, {"df": df}, classify, partial(by_method, mixtures.student))


@documented
def rf(n: ArrayLike, df1: ArrayLike, df2: ArrayLike, ncp: ArrayLike | None = None) -> Any:
    """Draws from the F distribution.

    Parameters
    ----------
    df1, df2 : float or array_like
        The degrees of freedom of the numerator and of the denominator.
    ncp : float or array_like, optional
        The noncentrality. As in R, giving it, even as 0, changes the order of the draws.

    Examples
    --------
    >>> set_seed(1)
    >>> rf(2, 3, 4).round(6)
    array([0.176119, 1.740578])
    """
    if ncp is not None:
        return _combined(np.divide, _mean_squares(n, df1, ncp), _mean_squares(n, df2))

    def classify(df1: Parameter, df2: Parameter) -> tuple[Parameter, Parameter]:
        valid = (df1 > 0) & (df2 > 0)
        return valid & (np.minimum(df1, df2) < np.inf), np.where(valid, 1.0, np.nan)

    return generate(n, {"df1": df1, "df2": df2}, classify, partial(by_method, mixtures.fisher))


@documented
def rbeta(n: ArrayLike, shape1: ArrayLike, shape2: ArrayLike, ncp: ArrayLike | None = None) -> Any:
    """Draws from the beta distribution.

    Parameters
    ----------
    shape1, shape2 : float or array_like
        The shapes. The mean is shape1 / (shape1 + shape2).
    ncp : float or array_like, optional
        The noncentrality. As in R, giving it, even as 0, changes the order of the draws.

    References
    ----------
    Cheng, R. C. H. (1978). Generating beta variates with nonintegral shape parameters.
    Communications of the ACM 21, 317-322.

    Examples
    --------
    >>> set_seed(1)
    >>> rbeta(2, 2, 3).round(6)
    array([0.2551  , 0.446871])
    """
    if ncp is not None:
        df1, df2 = 2 * as_floats("shape1", shape1), 2 * as_floats("shape2", shape2)
        return _combined(lambda x, y: x / (x + y), rchisq(n, df1, ncp), rchisq(n, df2))

    def classify(a: Parameter, b: Parameter) -> tuple[Parameter, Parameter]:
        is_random = ((a > 0) & (b > 0) & (a + b < np.inf)) | ((a == 0) & (b == 0))
        return is_random, np.where((a >= 0) & (b >= 0), np.where(a == b, 0.5, a > b), np.nan)

    draw = partial(by_method, beta, bulk_from=100)
    return generate(n, {"shape1": shape1, "shape2": shape2}, classify, draw)


def _location_and_scale(location: Parameter, scale: Parameter) -> tuple[Parameter, Parameter]:
    valid = (scale >= 0) & (scale < np.inf)
    return valid & (scale > 0) & np.isfinite(location), np.where(valid, location, np.nan)


def _mean_squares(n: ArrayLike, df: ArrayLike, ncp: ArrayLike = 0) -> Parameter:
    squares = np.atleast_1d(rchisq(n, df, ncp))
    with np.errstate(all="ignore"):
        return squares / np.resize(as_floats("df", df), len(squares))


def _combined(formula: Callable[..., Floats], first: Parameter, second: Parameter) -> Parameter:
    """Noncentral draws, which take all of one variate from the stream before any of the other."""
    with np.errstate(all="ignore"):
        draws = formula(np.atleast_1d(first), second)
    return draws.item() if len(draws) == 1 else draws
