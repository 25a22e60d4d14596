"""broom's `glance`: a fit's overall statistics, as one row."""

from __future__ import annotations

import math
from typing import Any

import pandas as pd

from pylm.distributions import pf
from pylm.inference.diagnostics.htest import HypothesisTest
from pylm.inference.dispatch import Verb
from pylm.inference.likelihood import AIC, BIC, logLik
from pylm.inference.summaries.lm import summarise_lm
from pylm.inference.summaries.theil_sen import residual_mad
from pylm.inference.tables.tidy import by_response, stacked, tidy_test
from pylm.models.aov import AnalysisOfVariance
from pylm.models.fit import Fit
from pylm.models.glm.model import GeneralisedModel
from pylm.models.lm import LinearModel, MultipleResponses
from pylm.models.nls.model import NonlinearModel
from pylm.models.rq import MultipleQuantiles, QuantileModel
from pylm.models.theil_sen import TheilSenLine

glance_verb = Verb("glance")
glance_verb.register(HypothesisTest)(tidy_test)


def glance(x: Fit | HypothesisTest) -> pd.DataFrame:
    """One row of statistics for a fit, or a row for each of its responses or quantiles.

    >>> rprint(glance(lm("mpg ~ wt", data=mtcars))[["r.squared", "sigma", "AIC", "nobs"]])
      r.squared    sigma      AIC nobs
    1 0.7528328 3.045882 166.0294   32
    """
    table: pd.DataFrame = glance_verb(x)
    return table


def _criteria(fit: Fit) -> dict[str, float]:
    likelihood = logLik(fit)
    return {"logLik": float(likelihood), "AIC": AIC(likelihood), "BIC": BIC(likelihood)}


def _misfit(fit: Any) -> dict[str, float]:
    counts = {"df.residual": fit.df_residual, "nobs": fit.nobs}
    return _criteria(fit) | {"deviance": fit.deviance} | counts


@glance_verb.register(LinearModel)
def _glance_lm(fit: LinearModel) -> pd.DataFrame:
    report = summarise_lm(fit)
    test = report.fstatistic
    statistic, df, residual_df = [math.nan] * 3 if test is None else test.tolist()
    row = {
        "r.squared": report.r_squared,
        "adj.r.squared": report.adj_r_squared,
        "sigma": report.sigma,
        "statistic": statistic,
        "p.value": pf(statistic, df, residual_df, lower_tail=False) if residual_df else math.nan,
        "df": df,
    }
    return pd.DataFrame([row | _misfit(fit)])


@glance_verb.register(AnalysisOfVariance)
def _glance_aov(fit: AnalysisOfVariance) -> pd.DataFrame:
    return _glance_lm(fit)[["logLik", "AIC", "BIC", "deviance", "nobs", "r.squared"]]


@glance_verb.register(MultipleResponses)
def _glance_responses(fit: MultipleResponses) -> pd.DataFrame:
    return by_response(fit, _glance_lm)


@glance_verb.register(GeneralisedModel)
def _glance_glm(fit: GeneralisedModel) -> pd.DataFrame:
    null = {"null.deviance": fit.null_deviance, "df.null": fit.df_null}
    return pd.DataFrame([null | _misfit(fit)])


@glance_verb.register(NonlinearModel)
def _glance_nls(fit: NonlinearModel) -> pd.DataFrame:
    search = {"sigma": fit.scale, "isConv": fit.convInfo.isConv, "finTol": fit.convInfo.finTol}
    return pd.DataFrame([search | _misfit(fit)])


@glance_verb.register(QuantileModel)
def _glance_rq(fit: QuantileModel) -> pd.DataFrame:
    return pd.DataFrame([{"tau": fit.tau} | _criteria(fit) | {"df.residual": fit.df_residual}])


@glance_verb.register(MultipleQuantiles)
def _glance_quantiles(fit: MultipleQuantiles) -> pd.DataFrame:
    return stacked(map(_glance_rq, fit.fits))


@glance_verb.register(TheilSenLine)
def _glance_line(fit: TheilSenLine) -> pd.DataFrame:
    row = {"sigma": residual_mad(fit), "df.residual": fit.df_residual, "nobs": fit.nobs}
    return pd.DataFrame([row])
