"""`predict`: replay a fit's design on new rows."""

from __future__ import annotations

from typing import Any

import pandas as pd

from pylm.inference.dispatch import Verb
from pylm.models.fit import Fit, LinearFit
from pylm.models.lm import MultipleResponses

predict_verb = Verb("predict")


def predict(fit: Fit, newdata: object = None, **options: Any) -> Any:
    """Predictions for each row of `newdata`, NaN where one is incomplete.

    >>> fit = lm("dist ~ speed", data=cars)
    >>> rprint(predict(fit, data_frame(speed=c(10, 20))))
           1        2
    21.74499 61.06908
    """
    return predict_verb(fit, newdata, **options)


@predict_verb.register(LinearFit)
def _predict_linear(fit: LinearFit, newdata: object) -> pd.Series[float]:
    frame = fit.new_frame(newdata)
    return frame.by_row(fit.linear_predictor(frame))


@predict_verb.register(MultipleResponses)
def _predict_each(fit: MultipleResponses, newdata: object) -> pd.DataFrame:
    return fit.side_by_side([predict(each, newdata) for each in fit.fits])
