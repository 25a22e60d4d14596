"""Verbs that read one thing from a fit."""

from __future__ import annotations

import math
from typing import Any, Literal, Protocol, TypeVar, cast, overload

import numpy as np
import pandas as pd

from pylm.errors import match_choice
from pylm.inference.dispatch import Verb, refuse
from pylm.inference.prediction import partial_residuals
from pylm.models.aov import AnalysisOfVariance
from pylm.models.fit import Fit, LeastSquaresFit
from pylm.models.glm.model import GeneralisedModel
from pylm.models.lm import LinearModel, MultipleResponses
from pylm.models.several import SeveralFits
from pylm.printing.labels import matrix_frame, named_vector

T = TypeVar("T", covariant=True)

residuals_verb, vcov_verb, deviance_verb = Verb("residuals"), Verb("vcov"), Verb("deviance")


class HasCoefficients(Protocol[T]):
    @property
    def coefficients(self) -> T: ...


class HasFittedValues(Protocol[T]):
    @property
    def fitted_values(self) -> T: ...


def coef(fit: HasCoefficients[T]) -> T:
    """A fit's coefficients, or a summary's table of them.

    >>> rprint(coef(lm("mpg ~ wt", data=mtcars)))
    (Intercept)          wt
      37.285126   -5.344472
    """
    coefficients: T = _field(fit, "coefficients", "coef")
    # R leaves the aliased coefficients of an analysis of variance out.
    return (
        cast(T, fit.coefficients.dropna()) if isinstance(fit, AnalysisOfVariance) else coefficients
    )


def fitted(fit: HasFittedValues[T]) -> T:
    """The fitted values, with the index of the data.

    >>> rprint(fitted(lm("dist ~ speed", data=cars)).head(2))
           1        2
    -1.84946 -1.84946
    """
    values: T = _field(fit, "fitted_values", "fitted")
    return values


@overload
def residuals(  # type: ignore[overload-overlap]
    fit: SeveralFits[Any], type: str | None = ...
) -> pd.DataFrame: ...
@overload
def residuals(fit: Fit, type: Literal["partial"]) -> pd.DataFrame: ...  # type: ignore[overload-overlap]
@overload
def residuals(fit: Fit, type: str | None = ...) -> pd.Series[float]: ...
def residuals(fit: Fit, type: str | None = None) -> Any:
    """The residuals, with the index of the data.

    `type` is "working", "response", "deviance" or "pearson". The default is the raw residual,
    or the deviance residual for `glm`. "partial" gives a column for each term.

    >>> rprint(residuals(lm("dist ~ speed", data=cars)).head(2))
           1        2
     3.84946 11.84946
    """
    return residuals_verb(fit, *([] if type is None else [type]))


resid = residuals


def nobs(fit: Fit) -> int:
    """The number of rows that were fitted, not counting those of weight zero.

    >>> nobs(lm("Ozone ~ Wind", data=airquality))
    116
    """
    return int(_field(fit, "nobs", "nobs"))


def df_residual(fit: Fit) -> int:
    """The residual degrees of freedom.

    >>> df_residual(lm("mpg ~ wt", data=mtcars))
    30
    """
    return int(_field(fit, "df_residual", "df_residual"))


def deviance(fit: Fit) -> float:
    """The deviance, which for least squares is the weighted residual sum of squares.

    >>> rprint(deviance(lm("mpg ~ wt", data=mtcars)))
    [1] 278.3219
    """
    value: float = deviance_verb(fit)
    return value


def sigma(fit: Fit) -> float:
    """The residual standard deviation, which for `glm` is the root of the dispersion.

    >>> rprint(sigma(lm("mpg ~ wt", data=mtcars)))
    [1] 3.045882
    """
    if isinstance(fit, LeastSquaresFit):
        return fit.scale
    if isinstance(fit, MultipleResponses):
        return cast(float, named_vector([each.scale for each in fit.fits], fit.names))
    df = _field(fit, "df_residual", "sigma")
    return math.sqrt(deviance(fit) / df) if df else math.nan


def vcov(fit: Fit, complete: bool | None = None) -> pd.DataFrame:
    """The covariance matrix of the coefficients; `complete` keeps aliased ones, as NaN.

    That is the default, except for `aov`.

    >>> rprint(vcov(lm("mpg ~ wt", data=mtcars)))
                (Intercept)        wt
    (Intercept)    3.525484 -1.005693
    wt            -1.005693  0.312594
    """
    if complete is None:
        complete = not isinstance(fit, AnalysisOfVariance)
    matrix: pd.DataFrame = vcov_verb(fit, complete)
    return matrix


def _field(fit: object, name: str, verb: str) -> Any:
    if not hasattr(type(fit), name) and name not in getattr(fit, "__dataclass_fields__", ()):
        refuse(verb, fit)
    return getattr(fit, name)


@residuals_verb.register(Fit)
def _raw_residuals(fit: Fit, type: str = "response") -> Any:
    match_choice("type", type, ("response", "working"))
    return _field(fit, "residuals", "residuals")


@residuals_verb.register(LinearModel)
def _lm_residuals(fit: LinearModel, type: str = "working") -> Any:
    kind = match_choice("type", type, ("working", "response", "deviance", "pearson", "partial"))
    if kind == "partial":
        return partial_residuals(fit, fit.errors)
    if kind in ("working", "response"):
        return fit.residuals
    return fit.frame.each_row(fit.errors_on(weighted=True))


@residuals_verb.register(GeneralisedModel)
def _glm_residuals(fit: GeneralisedModel, type: str = "deviance") -> Any:
    kind = match_choice("type", type, ("deviance", "pearson", "working", "response", "partial"))
    if kind == "partial":
        return partial_residuals(fit, fit.residual_values("working"))
    return fit.residuals_of(kind)


@deviance_verb.register(Fit)
def _deviance(fit: Fit) -> float:
    return float(_field(fit, "deviance", "deviance"))


@deviance_verb.register(MultipleResponses)
def _deviances(fit: MultipleResponses) -> pd.Series[float]:
    return named_vector([each.deviance for each in fit.fits], fit.names)


@vcov_verb.register(LeastSquaresFit)
def _vcov(fit: LeastSquaresFit, complete: bool) -> pd.DataFrame:
    root = fit.triangle.inverse * fit.scale
    names = fit.design.column_names if complete else fit.kept_names
    root = fit.triangle.spread(root) if complete else root
    return matrix_frame(root @ root.T, names, names)


@vcov_verb.register(MultipleResponses)
def _joint_vcov(fit: MultipleResponses, complete: bool) -> pd.DataFrame:
    first = fit.fits[0]
    root = first.triangle.spread(first.triangle.inverse) if complete else first.triangle.inverse
    errors = np.array([each.weighted_errors for each in fit.fits])
    columns = first.design.column_names if complete else first.kept_names
    names = [f"{response}:{column}" for response in fit.names for column in columns]
    return matrix_frame(np.kron(errors @ errors.T / fit.df_residual, root @ root.T), names, names)
