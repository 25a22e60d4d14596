"""What the verbs mean for `knn`."""

from __future__ import annotations

from typing import Any

import pandas as pd

from pylm.errors import ArgumentError, match_choice
from pylm.inference.predict import predict_verb
from pylm.models.knn import NearestNeighbours
from pylm.rlang.python_data.tables import as_table


@predict_verb.register(NearestNeighbours)
def _predict(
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
