"""`predict`: the checks of its arguments, and the choice of the rows to predict."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any, Literal, TypeAlias, overload

import numpy as np
import pandas as pd

from pylm.arguments import checked_flag, checked_level, checked_positive, positions_of
from pylm.design.frames import Frame, ModelFrame
from pylm.design.missing import action_name, missing_values_error
from pylm.errors import ArgumentError, match_choice, warn
from pylm.fits.dispatch import dispatch
from pylm.fits.fit import Fit
from pylm.fits.linear import LinearFit
from pylm.fits.parametric import ParametricFit
from pylm.fits.several import SeveralFits
from pylm.floats import Floats
from pylm.inference.predictor import FutureVariance, Prediction, PredictionOptions, predict_rows
from pylm.inference.side_variables import row_values
from pylm.inference.uncertainty.covariance import CovarianceChoice, chosen_covariance
from pylm.rlang.python_data.tables import as_table
from pylm.rlang.values.coercion import as_numbers
from pylm.rlang.values.kinds import Factor, Text

Interval: TypeAlias = Literal["confidence", "conf", "prediction", "pred"]
Terms: TypeAlias = str | int | Sequence[str] | Sequence[int] | None
_RANK_DEFICIENT = ("warnif", "simple", "non-estim", "NA", "NAwarn")


@overload
def predict(fit: SeveralFits[Any], newdata: object = ...) -> pd.DataFrame: ...
@overload
def predict(
    fit: ParametricFit, newdata: object = ..., *, type: Literal["response", "link"] = ...
) -> pd.Series[float]: ...
@overload
def predict(fit: LinearFit, newdata: object = ..., *, type: Literal["terms"]) -> pd.DataFrame: ...
@overload
def predict(
    fit: LinearFit, newdata: object = ..., *, interval: Interval, level: float = ...
) -> pd.DataFrame: ...
@overload
def predict(
    fit: LinearFit, newdata: object = ..., *, se_fit: Literal[True]
) -> Prediction[pd.Series[float]]: ...
@overload
def predict(fit: Fit, newdata: object = ..., *arguments: Any, **options: Any) -> Any: ...
def predict(fit: Fit, newdata: object = None, *arguments: Any, **options: Any) -> Any:
    """Predict from a fit, for new rows or for those that were fitted.

    Parameters
    ----------
    fit : fitted model
        A fit from any model function, such as `lm`.
    newdata : DataFrame or dict, optional
        The rows to predict. By default they are the fitted rows.
    *arguments, **options
        The options that depend on the model, by name or in the order shown.

        For `lm` and `aov`:

        - ``se_fit=False``: whether to give standard errors too.
        - ``scale=None``, ``df=inf``: a residual standard deviation to use in place of the fit's,
          and its degrees of freedom.
        - ``interval="none"``: or "confidence" for the mean, or "prediction" for a future response.
        - ``level=0.95``: the level of the intervals.
        - ``type="response"``: or "terms", for each term's centred contribution.
        - ``terms=None``: with ``type="terms"``, the terms to show, by label or by number from 1.
        - ``na_action=None``: `na_omit` drops incomplete rows of `newdata`, and `na_fail` refuses
          them. By default they give NaN.
        - ``pred_var=None``, ``weights=None``: the variance of a future response, or its weight, by
          which the residual variance is divided. Each is a number, an array or a quoted expression
          such as "1 / speed".
        - ``rankdeficient="warnif"``: what to do with rows that a rank-deficient fit cannot
          estimate. "warnif" warns of them, "NA" gives NaN, "NAwarn" does both and "non-estim"
          neither. "simple" warns without looking for them.
        - ``tol=1e-6``: how far a row may lie from the span of the fitted rows, relative to its
          length, and still be estimable.
        - ``vcov=None``: the covariance behind the standard errors and intervals: a type of `vcovHC`
          such as "HC1", a formula of clusters such as "~firm", a function of the fit, or a matrix.

        For `glm`: ``type="link"``, "response" or "terms"; `se_fit`; ``dispersion=None``, to use in
        place of the fit's; `terms`, `na_action`, `rankdeficient` and `vcov` as above; and
        ``interval="confidence"`` with `level`. The band is formed on the scale of the link, so on
        that of the response it stays within the range of the means.

        For `rlm`: the options of `lm`, with `scale` first.

        For `rq` at one quantile: ``interval="none"`` or "confidence"; `level`; and ``se="nid"``,
        "iid", "ker" or "boot".

        For `knn`: ``type="response"``; or, for a factor response, "class" (the same) or "prob" for
        the proportion of the neighbours in each class.

        `theil_sen` takes the options of `lm` that need no standard errors. `nls`, and fits of
        several responses or quantiles, take none.

    Returns
    -------
    pandas.Series, pandas.DataFrame or Prediction
        A Series with the index of the rows, or else:

        - With an `interval`, the columns "fit", "lwr" and "upr"; for `rq`, "fit", "lower" and
          "higher".
        - With ``type="terms"``, a column for each term. ``attrs["constant"]`` is what must be added
          to their sum to give the linear predictor, apart from any offset.
        - With `se_fit`, a Prediction. Its field `fit` is as above, and the others are `se_fit`,
          `residual_scale` and `df` (None for `glm`). Intervals of terms give one too, with `lwr`
          and `upr`.
        - For several responses or quantiles, or ``type="prob"``, a column for each response,
          quantile or class.

    Examples
    --------
    >>> fit = lm("dist ~ speed", data=cars)
    >>> rprint(predict(fit, data_frame(speed=c(10, 20)), interval="prediction"))
           fit       lwr      upr
    1 21.74499 -9.809601 53.29959
    2 61.06908 29.603089 92.53507
    """
    general: Callable[..., Any] | None = None
    if isinstance(fit, LinearFit):
        general = predict_linear if fit.link is None else predict_through_link
    return dispatch("predict", general, fit, newdata, *arguments, **options)


def predict_linear(
    fit: LinearFit,
    newdata: object,
    se_fit: bool = False,
    scale: float | None = None,
    df: float = math.inf,
    interval: str = "none",
    level: float = 0.95,
    type: str = "response",
    terms: Terms = None,
    na_action: object = None,
    pred_var: object = None,
    weights: object = None,
    rankdeficient: str = "warnif",
    tol: float = 1e-6,
    *,
    vcov: CovarianceChoice = None,
) -> Any:
    """R's ``predict.lm``, for any fit with a design and a covariance."""
    kind = match_choice("type", type, ("response", "terms"))
    options = PredictionOptions(
        kind,
        checked_flag("se_fit", se_fit),
        match_choice("interval", interval, ("none", "confidence", "prediction")),
        checked_level(level),
        _chosen_terms(fit, kind, terms),
        None if scale is None else checked_positive("scale", scale),
        None if scale is None else checked_positive("df", df),
        match_choice("rankdeficient", rankdeficient, _RANK_DEFICIENT),
        checked_positive("tol", tol),
    )
    options = _under(vcov, fit, options)
    frame = _frame_to_predict(fit, newdata, na_action)
    if options.interval != "prediction":
        return predict_rows(fit, frame, options)
    variance = _future_variance(
        fit, frame, newdata, options.scale or fit.residual_scale, pred_var, weights
    )
    return predict_rows(fit, frame, options, variance)


def predict_through_link(
    fit: LinearFit,
    newdata: object,
    type: str = "link",
    se_fit: bool = False,
    dispersion: float | None = None,
    terms: Terms = None,
    na_action: object = None,
    rankdeficient: str = "warnif",
    *,
    interval: str = "none",
    level: float = 0.95,
    vcov: CovarianceChoice = None,
) -> Any:
    """R's ``predict.glm``, for any fit with a link."""
    kind = match_choice("type", type, ("link", "response", "terms"))
    interval = match_choice("interval", interval, ("none", "confidence", "prediction"))
    if interval == "prediction":
        raise ArgumentError(f'{fit.description} has no prediction intervals, only "confidence"')
    if dispersion is not None and vcov is not None:
        raise ArgumentError("give 'dispersion' or 'vcov', not both")
    options = PredictionOptions(
        kind,
        checked_flag("se_fit", se_fit),
        interval,
        checked_level(level),
        df=None if dispersion is None else math.inf,
        terms=_chosen_terms(fit, kind, terms),
        scale=None if dispersion is None else math.sqrt(checked_positive("dispersion", dispersion)),
        rankdeficient=match_choice("rankdeficient", rankdeficient, _RANK_DEFICIENT),
    )
    return predict_rows(fit, _frame_to_predict(fit, newdata, na_action), _under(vcov, fit, options))


def _under(vcov: CovarianceChoice, fit: LinearFit, options: PredictionOptions) -> PredictionOptions:
    """`options`, with the covariance that `vcov` chooses."""
    if vcov is None:
        return options
    if not options.se_fit and options.interval == "none":
        raise ArgumentError("'vcov' changes no prediction; ask for se_fit=True or an interval")
    covariance = chosen_covariance(fit, vcov)
    root = covariance.root(~np.isnan(fit.estimates))
    return options._replace(root=root, df=options.df if options.scale else covariance.df)


def predict_several(fit: SeveralFits[Any], newdata: object) -> pd.DataFrame:
    """A column of predictions for each of several fits, which share their predictors."""
    frame = fit.fits[0].new_frame(newdata)
    return fit.side_by_side([predict_rows(each, frame, PredictionOptions()) for each in fit.fits])


def _frame_to_predict(fit: LinearFit, newdata: object, na_action: object) -> Frame:
    frame = fit.new_frame(newdata)
    if na_action is None or newdata is None:
        return frame
    action = action_name(na_action)
    if action == "na.fail" and frame.reduce(lambda part: part.omitted, operator.add):
        raise missing_values_error("newdata")
    return frame.map(lambda part: replace(part, na_action=action))


def _chosen_terms(fit: LinearFit, kind: str, terms: Terms) -> Sequence[int]:
    return positions_of("terms", terms, fit.terms.term_labels) if kind == "terms" else ()


def _future_variance(
    fit: LinearFit, frame: Frame, newdata: object, scale: float, pred_var: object, weights: object
) -> FutureVariance:
    """A function that gives the variance of a future response at each row of a frame."""

    def by_row(argument: str, given: object) -> Floats | float:
        if isinstance(given, float | Real) and float(given) >= 0:
            return float(given)
        table = fit.origin.table if newdata is None else as_table(newdata, "newdata")
        value = row_values(argument, given, frame.in_memory(), table, fit.origin.captured)
        if isinstance(value, Factor | Text) or ((numbers := as_numbers(value)) < 0).any():
            raise ArgumentError(f"'{argument}' must be numbers that are not negative")
        return numbers

    if newdata is None:
        warn("predictions on current data refer to _future_ responses")
    if pred_var is not None:
        variance = by_row("pred_var", pred_var)
        return lambda _: variance
    precision = None if weights is None else by_row("weights", weights)
    if precision is None and frame.is_weighted:
        warn("assuming prediction variance inversely proportional to weights used for fitting")
    elif precision is None and fit.frame.is_weighted:
        warn("Assuming constant prediction variance even though model fit is weighted")

    def future_variance(part: ModelFrame) -> Floats | float:
        row_weights = part.weights if precision is None else precision
        with np.errstate(divide="ignore"):
            return np.divide(scale**2, 1.0 if row_weights is None else row_weights)

    return future_variance
