"""What the verbs mean for `rq`."""

from __future__ import annotations

import numpy as np
import pandas as pd

from pylm.distributions import qt
from pylm.errors import match_choice
from pylm.inference.arguments import checked_level
from pylm.inference.extract import vcov_verb
from pylm.inference.likelihood import LogLikelihood, logLik_verb
from pylm.inference.predict import predict_verb
from pylm.inference.summaries.rq import summarise_rq
from pylm.inference.uncertainty.confint import Parm, confint_verb, tails, wald_intervals
from pylm.linalg.panels import design_matrix
from pylm.models.rq import QuantileModel


@confint_verb.register(QuantileModel)
def _confint_rq(fit: QuantileModel, parm: Parm, level: float) -> pd.DataFrame:
    errors = summarise_rq(fit).coefficients["Std. Error"].to_numpy()
    names = fit.design.column_names
    return wald_intervals(names, fit.estimates, errors, fit.df_residual, parm, level)


@logLik_verb.register(QuantileModel)
def _log_likelihood_rq(fit: QuantileModel) -> LogLikelihood:
    """The maximum for asymmetric Laplace errors."""
    n = fit.frame.size
    with np.errstate(all="ignore"):
        value = n * (np.log(np.divide(fit.tau * (1 - fit.tau) * n, fit.rho)) - 1)
    return LogLikelihood(value, len(fit.estimates), n)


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
    reach = qt(tails(checked_level(level))[1], fit.df_residual) * np.sqrt(variances)
    table = np.column_stack([centre, centre - reach, centre + reach])
    return frame.by_row(table, ("fit", "lower", "higher"))
