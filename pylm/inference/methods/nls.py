"""What the verbs mean for `nls`."""

from __future__ import annotations

import numpy as np
import pandas as pd

from pylm.errors import ArgumentError, FitError, match_choice
from pylm.inference.comparison.anova import VARIANCE_TITLE, anova_verb, comparison_table
from pylm.inference.comparison.comparable import check_comparable
from pylm.inference.comparison.deviance_tests import f_test, falls
from pylm.inference.extract import residuals_verb, vcov_verb
from pylm.inference.likelihood import LogLikelihood, logLik_verb, normal_log_likelihood
from pylm.inference.predict import predict_verb
from pylm.inference.summaries.nls import covariance
from pylm.inference.uncertainty.confint import Parm, as_profiled, confint_verb, interval_table
from pylm.inference.uncertainty.nls_profile import Profile
from pylm.models.lm import LinearModel
from pylm.models.nls.model import NonlinearModel
from pylm.printing.anova_table import AnovaTable
from pylm.printing.labels import named_vector, rows_index
from pylm.rlang.evaluator import replay
from pylm.rlang.python_data.tables import as_table
from pylm.rlang.values.coercion import as_numbers
from pylm.syntax.deparse import variable_label


@vcov_verb.register(NonlinearModel)
def _vcov(fit: NonlinearModel, complete: bool) -> pd.DataFrame:
    return covariance(fit, fit.scale)


@residuals_verb.register(NonlinearModel)
def _residuals(fit: NonlinearModel, type: str = "response") -> pd.Series[float]:
    if match_choice("type", type, ("response", "pearson")) == "response":
        return fit.residuals
    with np.errstate(invalid="ignore"):
        return fit.frame.by_row(fit.weighted_errors / fit.scale)


@logLik_verb.register(NonlinearModel)
def _log_likelihood(fit: NonlinearModel) -> LogLikelihood:
    value = normal_log_likelihood(fit, fit.deviance, fit.nobs)
    return LogLikelihood(value, len(fit.estimates) + 1, fit.nobs)


@predict_verb.register(NonlinearModel)
def _predict(fit: NonlinearModel, newdata: object) -> pd.Series[float]:
    if newdata is None:
        return fit.fitted_values
    table = as_table(newdata, "newdata")
    means = np.broadcast_to(as_numbers(replay(fit.plan, table)), len(table))
    return named_vector(means.copy(), rows_index(table.index))


@anova_verb.register(NonlinearModel)
def _anova(fit: NonlinearModel, *others: NonlinearModel | LinearModel) -> AnovaTable:
    """Unlike that of `lm`, each test takes its variance from the larger of its two models."""
    if not others or not all(isinstance(each, NonlinearModel | LinearModel) for each in others):
        raise ArgumentError("anova() compares a fit from nls() with others from nls() or lm()")
    fits = (fit, *others)
    check_comparable(fits)
    df, squares = np.array([(each.df_residual, each.deviance) for each in fits]).T
    fall = np.where(falls(df) == 0, 0.0, falls(squares))
    larger = np.arange(len(fits)) - (falls(df) < 0)
    with np.errstate(all="ignore"):
        statistic, p = f_test(fall, falls(df), squares[larger] / df[larger], df[larger])
    columns = {"Res.Df": df, "Res.Sum Sq": squares, "Df": falls(df), "Sum Sq": fall}
    columns |= {"F value": statistic, "Pr(>F)": p}
    return comparison_table(VARIANCE_TITLE, fits, columns, variable_label)


@confint_verb.register(NonlinearModel)
def _confint(fit: NonlinearModel, parm: Parm, level: float) -> pd.DataFrame | pd.Series[float]:
    if not fit.convInfo.isConv:
        raise FitError(f"a fit that did not converge has no profile: {fit.convInfo.stopMessage}")
    table = interval_table(fit.names, parm, level, lambda j: Profile(fit, j).interval(level))
    return as_profiled(table, level, "%")
