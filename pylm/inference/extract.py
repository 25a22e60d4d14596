"""Verbs that read one thing from a fit."""

from __future__ import annotations

from typing import Any, Protocol, TypeVar, cast, overload

import numpy as np
import pandas as pd

from pylm.arguments import checked_flag, checked_positive
from pylm.design.frames import WEIGHTS
from pylm.errors import ArgumentError, match_choice
from pylm.fits.dispatch import dispatch, refuse
from pylm.fits.fit import Fit
from pylm.fits.linear import LeastSquaresFit
from pylm.fits.parametric import ParametricFit
from pylm.fits.several import SeveralFits
from pylm.printing.labels import matrix_frame

T = TypeVar("T", covariant=True)


class HasCoefficients(Protocol[T]):
    @property
    def coefficients(self) -> T: ...


class HasFittedValues(Protocol[T]):
    @property
    def fitted_values(self) -> T: ...


@overload
def coef(fit: HasCoefficients[T], *, complete: bool = ...) -> T: ...
@overload
def coef(fit: object, *arguments: Any, **options: Any) -> Any: ...
def coef(fit: object, *arguments: Any, **options: Any) -> Any:
    """The coefficients of a fit, or the table of them in its summary.

    `coefficients` is another name for this function.

    Parameters
    ----------
    fit : fitted model or summary
        A fit from any model function but `knn`, or the result of `summary` on one that has a table
        of coefficients.
    *arguments, **options
        ``complete``: whether aliased coefficients keep their place. By default they do, except for
        `aov`. The result of `regsubsets` takes `id`, the numbers of its models, and that of
        `powerTransform` takes `round`.

    Returns
    -------
    pandas.Series or pandas.DataFrame
        The estimates by name. An aliased coefficient is NaN, or is left out for `aov`. Several
        responses or quantiles give a column for each, and a summary gives its table of estimates,
        standard errors and tests.

    Examples
    --------
    >>> rprint(coef(lm("mpg ~ wt", data=mtcars)))
    (Intercept)          wt
      37.285126   -5.344472
    """
    return dispatch("coef", _coefficients, fit, *arguments, **options)


coefficients = coef


def _coefficients(fit: object, complete: bool | None = None) -> Any:
    values = _field(fit, "coefficients", "coef")
    if not isinstance(fit, ParametricFit) or _is_complete(fit, complete):
        return values
    return values.dropna()


def _is_complete(fit: ParametricFit, complete: bool | None) -> bool:
    return fit.shows_aliased if complete is None else checked_flag("complete", complete)


def fitted(fit: HasFittedValues[T]) -> T:
    """The fitted values, on the scale of the response. `fitted_values` is another name for this.

    Parameters
    ----------
    fit : fitted model
        A fit from any model function, such as `lm`.

    Returns
    -------
    pandas.Series or pandas.DataFrame
        A value for each fitted row, with the index of the data. Under `na_exclude`, incomplete rows
        are NaN. Several responses or quantiles give a column for each.

    Examples
    --------
    >>> rprint(fitted(lm("dist ~ speed", data=cars)).head(2))
           1        2
    -1.84946 -1.84946
    """
    values: T = _field(fit, "fitted_values", "fitted")
    return values


fitted_values = fitted


@overload
def residuals(fit: SeveralFits[Any]) -> pd.DataFrame: ...  # type: ignore[overload-overlap]
@overload
def residuals(fit: Fit) -> pd.Series[float]: ...
@overload
def residuals(fit: Fit, type: str | None) -> Any: ...
def residuals(fit: Fit, type: str | None = None) -> Any:
    """The residuals of a fit. `resid` is another name for this function.

    Parameters
    ----------
    fit : fitted model
        A fit from any model function. A classification by `knn` has no residuals.
    type : str, optional
        The kind of residual. Each model's default is listed first.

        - `lm`, `aov`: "working" or "response" for the response less the fitted value; "deviance" or
          "pearson" for that times the square root of the weight; or "partial".
        - `glm`: "deviance", "pearson", "working", "response" or "partial".
        - `nls`: "response", or "pearson" for the weighted residual over `sigma`.
        - `rlm`: as for `lm`, but without "partial".
        - Other models: "response" or "working", which are the same.

        A partial residual is the working residual plus one term's centred contribution to the fit.

    Returns
    -------
    pandas.Series or pandas.DataFrame
        A value for each fitted row, with the index of the data. Under `na_exclude`, incomplete rows
        are NaN. There is a column for each term with ``type="partial"``, and for each of several
        responses or quantiles.

    Examples
    --------
    >>> rprint(residuals(lm("dist ~ speed", data=cars)).head(2))
           1        2
     3.84946 11.84946
    """
    return dispatch("residuals", _raw_residuals, fit, *([] if type is None else [type]))


resid = residuals


def weights(fit: Fit, type: str = "prior") -> pd.Series[float] | None:
    """The weights of a fit.

    Parameters
    ----------
    fit : fitted model
        A fit from any model function, such as `lm`.
    type : {"prior", "working"}
        The weights that were given; or, for `glm`, those of its last step of least squares.

    Returns
    -------
    pandas.Series or None
        A value for each fitted row, with the index of the data. Under `na_exclude`, incomplete rows
        are NaN. A fit without weights gives None, but `glm` and `rlm` then give ones. Those of a
        binomial `glm` include the numbers of trials.

    Examples
    --------
    >>> rprint(weights(lm("dist ~ speed", data=cars, weights="1 / speed")).head(3), digits=3)
        1     2     3
    0.250 0.250 0.143
    """
    if not isinstance(fit, Fit):
        refuse("weights", fit)
    kind = match_choice("type", type, ("prior", "working"))
    has_steps = hasattr(fit.__class__, "prior_weights")
    if kind == "working" and not has_steps:
        raise ArgumentError(f"{fit.description} has no working weights")
    if has_steps:
        values: pd.Series[float] = getattr(fit, "prior_weights" if kind == "prior" else "weights")
        return values
    return cast("pd.Series[float] | None", dispatch("weights", _given_weights, fit))


def _given_weights(fit: Fit) -> pd.Series[float] | None:
    if not fit.frame.is_weighted:
        return None
    return fit.frame.each_row(lambda part: part.numbers(WEIGHTS).copy())


def nobs(fit: Fit) -> int:
    """The number of observations that were fitted.

    Parameters
    ----------
    fit : fitted model
        A fit from any model function, such as `lm`.

    Returns
    -------
    int
        The number of rows, not counting those that were incomplete, outside the subset or of weight
        zero.

    Examples
    --------
    >>> nobs(lm("Ozone ~ Wind", data=airquality))
    116
    """
    return _count(fit, "nobs")


def df_residual(fit: Fit) -> int:
    """The residual degrees of freedom.

    Parameters
    ----------
    fit : fitted model
        A fit from any model function but `knn`.

    Returns
    -------
    int
        The number of observations less the number of coefficients that are not aliased.

    Examples
    --------
    >>> df_residual(lm("mpg ~ wt", data=mtcars))
    30
    """
    return _count(fit, "df_residual")


def deviance(fit: Fit) -> float:
    """The deviance of a fit.

    Parameters
    ----------
    fit : fitted model
        A fit from `lm`, `aov`, `glm`, `nls` or `rlm`.

    Returns
    -------
    float
        The residual deviance, which for least squares is the weighted residual sum of squares.
        Several responses give a Series.

    Examples
    --------
    >>> rprint(deviance(lm("mpg ~ wt", data=mtcars)))
    [1] 278.3219
    """
    value: float = _field(fit, "deviance", "deviance")
    return value


def sigma(fit: Fit) -> float:
    """The residual standard deviation.

    Parameters
    ----------
    fit : fitted model
        A fit from `lm`, `aov`, `glm`, `nls`, `rlm` or `theil_sen`.

    Returns
    -------
    float
        The estimated standard deviation of the errors. For `glm` it is the square root of the
        dispersion, and for `rlm` and `theil_sen` a robust estimate. Several responses give a
        Series.

    Examples
    --------
    >>> rprint(sigma(lm("mpg ~ wt", data=mtcars)))
    [1] 3.045882
    """
    value: float = dispatch("sigma", None, fit)
    return value


@overload
def vcov(fit: Fit, complete: bool | None = ..., **options: Any) -> pd.DataFrame: ...
@overload
def vcov(fit: object, *arguments: Any, **options: Any) -> Any: ...
def vcov(fit: object, *arguments: Any, **options: Any) -> Any:
    """The estimated covariance matrix of the coefficients.

    Parameters
    ----------
    fit : fitted model
        Any fit that has standard errors.
    *arguments, **options
        - ``complete``: whether aliased coefficients keep a row and a column of NaN. By default they
          do, except for `aov`.
        - ``dispersion``: for `glm`, a dispersion to use in place of the fit's.
        - The result of `regsubsets` takes `id`, the number of a model.

    Returns
    -------
    pandas.DataFrame
        A row and a column for each coefficient. With several responses, their names have the form
        "response:coefficient".

    Examples
    --------
    >>> rprint(vcov(lm("mpg ~ wt", data=mtcars)))
                (Intercept)        wt
    (Intercept)    3.525484 -1.005693
    wt            -1.005693  0.312594
    """
    return dispatch("vcov", _covariance, fit, *arguments, **options)


def _covariance(
    fit: object, complete: bool | None = None, dispersion: float | None = None
) -> pd.DataFrame:
    if not isinstance(fit, ParametricFit):
        refuse("vcov", fit)
    if dispersion is None:
        matrix = fit.covariance()
    elif isinstance(fit, LeastSquaresFit) and fit.link is not None:
        root = np.where(np.isnan(fit.estimates)[:, None], np.nan, fit.covariance_root())
        matrix = checked_positive("dispersion", dispersion) * root @ root.T
    else:
        raise ArgumentError(f"'dispersion' is for a fit from glm(), not {fit.description}")
    if _is_complete(fit, complete):
        return matrix_frame(matrix, fit.coefficient_names, fit.coefficient_names)
    return fit.kept_part(matrix)


def _count(fit: object, name: str) -> int:
    count: int = _field(fit, name, name)
    return count if pd.isna(count) else int(count)  # mle knows its observations only if told.


def _field(fit: object, name: str, verb: str) -> Any:
    if not hasattr(type(fit), name) and name not in getattr(fit, "__dataclass_fields__", ()):
        refuse(verb, fit)
    return getattr(fit, name)


def _raw_residuals(fit: object, type: str = "response") -> Any:
    if not isinstance(fit, Fit):
        refuse("residuals", fit)
    match_choice("type", type, ("response", "working"))
    return _field(fit, "residuals", "residuals")
