"""What the verbs mean for `rq`, `theil_sen` and `knn`."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from pylm.distributions import qt
from pylm.errors import ArgumentError, match_choice
from pylm.inference.extract import vcov_verb
from pylm.inference.predict import predict_verb
from pylm.inference.quantile_summary import summarise_rq
from pylm.linalg.panels import design_matrix
from pylm.models.knn import NearestNeighbours
from pylm.models.rq import MultipleQuantiles, QuantileModel
from pylm.rlang.tables import as_table


@vcov_verb.register(QuantileModel)
def _vcov_rq(fit: QuantileModel, complete: bool) -> pd.DataFrame:
    return summarise_rq(fit).cov


@predict_verb.register(QuantileModel)
def _predict_rq(
    fit: QuantileModel,
    newdata: object,
    interval: str = "none",
    level: float = 0.95,
    se: str = "nid",
) -> pd.Series[float] | pd.DataFrame:
    frame = fit.new_frame(newdata)
    centre = fit.linear_predictor(frame)
    if match_choice("interval", interval, ("none", "confidence")) == "none":
        return frame.by_row(centre)
    x = design_matrix(fit.design.layout, fit.design.block(frame))
    variances = np.sum(x @ summarise_rq(fit, se).cov.to_numpy() * x, axis=1)
    reach = qt((1 + level) / 2, fit.df_residual) * np.sqrt(variances)
    table = np.column_stack([centre, centre - reach, centre + reach])
    return frame.by_row(table, ("fit", "lower", "higher"))


@predict_verb.register(MultipleQuantiles)
def _predict_quantiles(fit: MultipleQuantiles, newdata: object) -> pd.DataFrame:
    return fit.side_by_side([predict_verb(each, newdata) for each in fit.fits])


@predict_verb.register(NearestNeighbours)
def _predict_knn(
    fit: NearestNeighbours, newdata: object, type: str = "response"
) -> pd.Series[Any] | pd.DataFrame:
    kind = match_choice("type", type, ("response", "class", "prob"))
    frame = fit.frame
    if fit.classes is None and kind != "response":
        label = frame.response_label
        raise ArgumentError(f"'{label}' is numeric, so it has no classes; fit factor({label})")
    if newdata is not None:
        frame = frame.on_new_rows(as_table(newdata, "newdata"), fit.design.labels(frame))
    return fit.shares(frame) if kind == "prob" else fit.predictions(frame)
