"""broom's `augment`: the data, with what a fit says of each row."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from pylm.arguments import checked_level
from pylm.errors import DataError, match_choice
from pylm.fits.dispatch import dispatch, refuse
from pylm.fits.fit import Fit
from pylm.fits.linear import LeastSquaresFit
from pylm.floats import Floats
from pylm.inference.diagnostics.influence import Influence
from pylm.inference.extract import residuals
from pylm.inference.predict import predict
from pylm.inference.structure import model_frame
from pylm.results.small_numbers import result_frame
from pylm.rlang.python_data.tables import Table, as_table, check_aligned

Columns = dict[str, Floats]
F = TypeVar("F", bound=Fit)


class AugmentOptions(NamedTuple):
    """The options of `augment` that all models share. `predict` has those to pass on to it."""

    data: object
    newdata: Table | None
    predict: dict[str, Any]


def augment(
    x: Fit,
    data: object = None,
    newdata: object = None,
    *,
    se_fit: bool = False,
    interval: str = "none",
    conf_level: float = 0.95,
    **options: Any,
) -> pd.DataFrame:
    """The data with fitted values, residuals and measures of influence, as in R's broom.

    Parameters
    ----------
    x : fitted model
        A fit from any model function. It must have one response, and residuals.
    data : DataFrame, optional
        The frame that was fitted, if its other columns are wanted too. By default the model frame
        is used.
    newdata : DataFrame, optional
        Other rows to predict, in place of the fitted ones.
    se_fit : bool, default False
        Whether to add standard errors, for `lm`, `aov`, `glm` and `rlm`.
    interval : {"none", "confidence", "prediction"}, default "none"
        The intervals to add, for `lm`, `aov` and `rlm`. `rq` has confidence intervals.
    conf_level : float, default 0.95
        The level of the intervals.
    **options
        For `glm`: ``type_predict="link"`` or "response", the scale of the fitted values; and
        ``type_residuals="deviance"`` or "pearson".

    Returns
    -------
    pandas.DataFrame
        The rows, with ".fitted" and, on request, ".lower", ".upper" and ".se.fit". Fitted rows also
        get ".resid" and, for `lm`, `aov` and `glm`, ".hat", ".sigma", ".cooksd" and ".std.resid".
        For `lm`, new rows get ".resid" if they have the response. `rq` adds ".tau".

    Examples
    --------
    >>> rprint(augment(lm("dist ~ speed", data=cars)).head(2), digits=3)
      dist speed .fitted .resid  .hat .sigma .cooksd .std.resid
    1    2     4   -1.85   3.85 0.115   15.5 0.00459      0.266
    2   10     4   -1.85  11.85 0.115   15.4 0.04351      0.819
    """
    if not isinstance(x, Fit):
        refuse("augment", x)
    passed: dict[str, Any] = {"se_fit": True} if se_fit else {}
    if match_choice("interval", interval, ("none", "confidence", "prediction")) != "none":
        passed |= {"interval": interval, "level": checked_level(conf_level)}
    common = AugmentOptions(data, None if newdata is None else as_table(newdata, "newdata"), passed)
    # The new columns are no levels of whatever variable the data's columns may stand for.
    return result_frame(
        dispatch("augment", _general, x, common, **options).rename_axis(columns=None)
    )


def augmented(fit: F, common: AugmentOptions, columns_of: Callable[[F], Columns]) -> pd.DataFrame:
    """The model frame, `data` or `newdata`, beside the columns that `columns_of` computes."""
    if common.newdata is not None:
        return common.newdata.frame.assign(**columns_of(fit))
    frame = fit.frame.in_memory()
    unpadded = replace(fit, frame=replace(frame, na_action="na.omit")) if frame.omitted else fit
    columns = columns_of(unpadded)
    if common.data is None:
        return model_frame(fit).assign(**columns)
    padded = {name: frame.by_row(values).to_numpy() for name, values in columns.items()}
    return _fitted_rows(fit, as_table(common.data)).assign(**padded)


def _fitted_rows(fit: Fit, data: Table) -> pd.DataFrame:
    """The rows of `data` for which the fit has fitted values and residuals."""
    frame = fit.frame.in_memory()
    picked = frame.selected if frame.na_action == "na.exclude" else frame.positions
    if len(data) == len(frame.data_index):
        if data.is_labelled:
            check_aligned(data.index, frame.data_index, "data")
        return data.frame if picked is None else data.frame.iloc[picked]
    if picked is not None and data.index.equals(frame.data_index[picked]):
        return data.frame
    raise DataError(
        f"'data' has {len(data)} rows, but the fit was made from {len(frame.data_index)};"
        " other rows go in newdata="
    )


def prediction_columns(fit: Fit, common: AugmentOptions, **options: Any) -> Columns:
    result = predict(fit, common.newdata, **common.predict, **options)
    with_se = "se_fit" in common.predict
    values = np.atleast_2d(np.asarray(result.fit if with_se else result).T)
    columns = dict(zip((".fitted", ".lower", ".upper"), values, strict=False))
    return columns | ({".se.fit": np.asarray(result.se_fit)} if with_se else {})


def influence_columns(fit: LeastSquaresFit, residuals: str) -> Columns:
    """`residuals` is the kind to standardise: "deviance" or "pearson"."""
    influence = Influence(fit, "augment")
    return {
        ".hat": influence.hat,
        ".sigma": influence.sigma,
        ".cooksd": influence.cooks_distance,
        ".std.resid": influence.standardised(residuals),
    }


def _general(fit: Fit, common: AugmentOptions) -> pd.DataFrame:
    def columns_of(fit: Fit) -> Columns:
        columns = prediction_columns(fit, common)
        return columns | ({".resid": np.asarray(residuals(fit))} if common.newdata is None else {})

    if len(fit.members) > 1:
        refuse("augment", fit)
    return augmented(fit, common, columns_of)
