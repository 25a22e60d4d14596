"""`logLik`, and the information criteria that follow from it."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from typing import Self, overload

import numpy as np
import pandas as pd

from pylm.arguments import checked_number
from pylm.design.frames import WEIGHTS, ModelFrame
from pylm.errors import user_frame, warn
from pylm.fits.dispatch import dispatch, has_own, refuse
from pylm.fits.fit import Fit
from pylm.floats import Floats
from pylm.printing.labels import matrix_frame
from pylm.printing.numbers import format_number
from pylm.printing.report import Report
from pylm.syntax.calls import argument_texts


class LogLikelihood(Report, float):
    """A log-likelihood: a float, with its numbers of parameters (`df`) and of rows (`nobs`).

    `penalised` is the number of parameters that AIC and BIC count, if that is not `df`.
    """

    df: int
    nobs: int
    penalised: int

    def __new__(cls, value: float, df: int, nobs: int, penalised: int | None = None) -> Self:
        number = super().__new__(cls, value)
        number.df, number.nobs = df, nobs
        number.penalised = df if penalised is None else penalised
        return number

    def __reduce__(self) -> tuple[type[Self], tuple[float, int, int, int]]:
        return type(self), (float(self), self.df, self.nobs, self.penalised)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return f"'log Lik.' {format_number(self, digits)} (df={self.df})\n"


def logLik(fit: Fit, REML: bool = False) -> LogLikelihood:
    """The log-likelihood of a fit.

    Parameters
    ----------
    fit : fitted model
        A fit from `lm`, `aov`, `glm`, `nls`, `rq` or `rlm`.
    REML : bool, default False
        Whether to give the restricted log-likelihood. Only `lm` and `aov` have one.

    Returns
    -------
    LogLikelihood
        A float with the fields `df`, the number of parameters, and `nobs`, the number of
        observations. It is NaN for a quasi-likelihood family.

    References
    ----------
    Harville, D. A. (1974). Bayesian inference for variance components using only error contrasts.
        Biometrika 61, 383-385.

    Examples
    --------
    >>> fit = lm("mpg ~ wt", data=mtcars)
    >>> logLik(fit)
    'log Lik.' -80.01471 (df=3)
    >>> round(-2 * logLik(fit), 2)
    160.03
    """
    options = {"REML": True} if REML else {}
    value: LogLikelihood = dispatch("logLik", None, fit, **options)
    return value


def normal_log_likelihood(fit: Fit, squares: float, count: int) -> float:
    """The maximised normal log-likelihood, given the weighted sum of `squares` of `count` rows."""
    log_weights = fit.frame.reduce(_log_weights, operator.add) if fit.frame.is_weighted else 0.0
    return (
        log_weights
        - count * (1 + math.log(2 * math.pi))
        - float(minus_two_log_likelihood(squares, count))
    ) / 2


def _log_weights(frame: ModelFrame) -> float:
    weights = frame.numbers(WEIGHTS)
    return float(np.log(weights[weights > 0]).sum())


def minus_two_log_likelihood(squares: Floats | float, count: int, scale: float = 0.0) -> Floats:
    """Minus twice a normal log-likelihood, less a constant.

    `squares` is the residual sum of squares of `count` rows. A `scale` above zero is the error
    variance, which is otherwise estimated.
    """
    if scale > 0:
        return np.asarray(squares / scale - count)
    with np.errstate(all="ignore"):
        return np.asarray(count * np.log(np.divide(squares, count)))


@overload
def AIC(fit: Fit | LogLikelihood, /, *, k: float = ...) -> float: ...
@overload
def AIC(fit: Fit, other: Fit, /, *others: Fit, k: float = ...) -> pd.DataFrame: ...
def AIC(fit: Fit | LogLikelihood, /, *others: Fit, k: float = 2) -> float | pd.DataFrame:
    """Akaike's information criterion, −2 log L + k df, for df parameters.

    Parameters
    ----------
    fit : fitted model or LogLikelihood
        A fit that has a `logLik`, or that log-likelihood.
    *others : fitted model
        More fits to compare with it. There is a warning if their numbers of observations differ.
    k : float, default 2
        The penalty for each parameter.

    Returns
    -------
    float or pandas.DataFrame
        The criterion; smaller is better. Several fits give a row for each, with the columns "df"
        and "AIC".

    References
    ----------
    Sakamoto, Y., Ishiguro, M. and Kitagawa, G. (1986). Akaike Information Criterion Statistics.
        Reidel.

    Examples
    --------
    >>> small, large = lm("mpg ~ wt", data=mtcars), lm("mpg ~ wt + hp", data=mtcars)
    >>> rprint(AIC(small, large))
          df      AIC
    small  3 166.0294
    large  4 156.6523
    """
    penalty = checked_number("k", k)
    return _criterion("AIC", (fit, *others), lambda _: penalty)


@overload
def BIC(fit: Fit | LogLikelihood, /) -> float: ...
@overload
def BIC(fit: Fit, other: Fit, /, *others: Fit) -> pd.DataFrame: ...
def BIC(fit: Fit | LogLikelihood, /, *others: Fit) -> float | pd.DataFrame:
    """Schwarz's criterion, −2 log L + log(n) df, for n observations and df parameters.

    Parameters
    ----------
    fit : fitted model or LogLikelihood
        A fit that has a `logLik`, or that log-likelihood.
    *others : fitted model
        More fits to compare with it. There is a warning if their numbers of observations differ.

    Returns
    -------
    float or pandas.DataFrame
        The criterion; smaller is better. Several fits give a row for each, with the columns "df"
        and "BIC".

    References
    ----------
    Sakamoto, Y., Ishiguro, M. and Kitagawa, G. (1986). Akaike Information Criterion Statistics.
        Reidel.

    Examples
    --------
    >>> rprint(BIC(lm("mpg ~ wt", data=mtcars)))
    [1] 170.4266
    """
    return _criterion("BIC", (fit, *others), math.log)


def _criterion(
    name: str, fits: Sequence[Fit | LogLikelihood], penalty: Callable[[int], float]
) -> float | pd.DataFrame:
    likelihoods = [fit if isinstance(fit, LogLikelihood) else logLik(fit) for fit in fits]
    rows = [(each.df, penalty(each.nobs) * each.penalised - 2 * each) for each in likelihoods]
    if len(rows) == 1:
        return rows[0][1]
    if len({each.nobs for each in likelihoods if not math.isnan(each.nobs)}) > 1:
        warn("models are not all fitted to the same number of observations")
    texts = argument_texts(user_frame()[0], len(fits), fits)
    names = [text or str(number) for number, text in enumerate(texts, 1)]
    return matrix_frame(np.array(rows), names, ("df", name))


def extractAIC(fit: Fit, scale: float = 0, k: float = 2) -> Floats:
    """The number of coefficients, and the criterion that `step` minimises.

    Parameters
    ----------
    fit : fitted model
        A fit by maximum likelihood, as from `lm`, `aov`, `glm` or `rq`.
    scale : float, default 0
        For `lm`, a known error variance, which makes the criterion Mallows' Cp. With 0 the variance
        is estimated. It has no effect for other models.
    k : float, default 2
        The penalty for each coefficient.

    Returns
    -------
    numpy.ndarray
        The two numbers. For `lm` the criterion is n log(RSS / n) plus the penalty, which differs
        from `AIC` by a constant.

    References
    ----------
    Venables, W. N. and Ripley, B. D. (2002). Modern Applied Statistics with S, 4th edition.
        Springer.

    Examples
    --------
    >>> rprint(extractAIC(lm("mpg ~ wt", data=mtcars)))
    [1]  2.00000 73.21736
    """
    scale, k = checked_number("scale", scale), checked_number("k", k)
    pair: Floats = dispatch("extractAIC", _from_likelihood, fit, scale, k)
    return pair


def has_criterion(fit: object) -> bool:
    """Whether `extractAIC` applies. A model refuses it with ``own_extractAIC = None``."""
    if hasattr(type(fit), "own_extractAIC"):
        return has_own("extractAIC", fit)
    return has_own("logLik", fit)


def _from_likelihood(fit: Fit, scale: float, k: float) -> Floats:
    if not has_criterion(fit):
        refuse("extractAIC", fit)
    likelihood = logLik(fit)
    return np.array([likelihood.penalised, k * likelihood.penalised - 2 * likelihood])
