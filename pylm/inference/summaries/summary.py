"""`summary`, for fits and for data."""

from __future__ import annotations

from typing import Any, overload

import pandas as pd

from pylm.inference.diagnostics.influence_measures import (
    InfluenceMeasures,
    InfluentialRows,
    marked_rows,
)
from pylm.inference.dispatch import Verb, refuse
from pylm.inference.summaries.aov import Split, VarianceSummary
from pylm.inference.summaries.data import FrameSummary, VectorSummary, summarise_data
from pylm.inference.summaries.glm import GeneralisedSummary, summarise_glm
from pylm.inference.summaries.lm import LinearSummary, summarise_lm, summarise_responses
from pylm.inference.summaries.nls import NonlinearSummary, summarise_nls
from pylm.inference.summaries.rq import (
    QuantileSummaries,
    QuantileSummary,
    summarise_quantiles,
    summarise_rq,
)
from pylm.inference.summaries.theil_sen import LineSummary, summarise_line
from pylm.models.aov import AnalysisOfVariance
from pylm.models.glm.model import GeneralisedModel
from pylm.models.lm import LinearModel, MultipleResponses
from pylm.models.nls.model import NonlinearModel
from pylm.models.rq import MultipleQuantiles, QuantileModel
from pylm.models.theil_sen import TheilSenLine
from pylm.printing.report import Report

summary_verb = Verb("summary")
summary_verb.register(object)(summarise_data)
summary_verb.register(Report)(lambda report, *_, **__: refuse("summary", report))
summary_verb.register(LinearModel)(summarise_lm)
summary_verb.register(AnalysisOfVariance)(VarianceSummary)
summary_verb.register(GeneralisedModel)(summarise_glm)
summary_verb.register(InfluenceMeasures)(marked_rows)
summary_verb.register(MultipleResponses)(summarise_responses)
summary_verb.register(NonlinearModel)(summarise_nls)
summary_verb.register(QuantileModel)(summarise_rq)
summary_verb.register(MultipleQuantiles)(summarise_quantiles)
summary_verb.register(TheilSenLine)(summarise_line)


@overload
def summary(
    x: AnalysisOfVariance, intercept: bool = ..., split: Split | None = ...
) -> VarianceSummary: ...
@overload
def summary(x: LinearModel, correlation: bool = ...) -> LinearSummary: ...
@overload
def summary(
    x: GeneralisedModel, dispersion: float | None = ..., correlation: bool = ...
) -> GeneralisedSummary: ...
@overload
def summary(
    x: QuantileModel, *, se: str = ..., covariance: bool = ..., hs: bool = ...
) -> QuantileSummary: ...
@overload
def summary(
    x: MultipleQuantiles, *, se: str = ..., covariance: bool = ..., hs: bool = ...
) -> QuantileSummaries: ...
@overload
def summary(x: NonlinearModel, *, correlation: bool = ...) -> NonlinearSummary: ...
@overload
def summary(x: TheilSenLine, *, level: float = ...) -> LineSummary: ...
@overload
def summary(x: InfluenceMeasures) -> InfluentialRows: ...
@overload
def summary(x: pd.DataFrame, *, maxsum: int = ..., digits: int = ...) -> FrameSummary: ...
@overload
def summary(x: Any, *, maxsum: int = ..., digits: int = ...) -> VectorSummary: ...
def summary(x: Any, *arguments: Any, **options: Any) -> Any:
    """R's summary of a fit, a data frame, a vector or a factor.

    >>> fit = lm("mpg ~ wt", data=mtcars)
    >>> rprint(summary(fit).r_squared)
    [1] 0.7528328
    >>> summary(cars["speed"])
       Min. 1st Qu.  Median    Mean 3rd Qu.    Max.
        4.0    12.0    15.0    15.4    19.0    25.0
    """
    return summary_verb(x, *arguments, **options)
