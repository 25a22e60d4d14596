"""broom's `glance`: a fit's overall statistics, as one row."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import pandas as pd

from pylm.fits.dispatch import dispatch, has_own
from pylm.fits.fit import Fit
from pylm.fits.parametric import ParametricFit
from pylm.inference.extract import deviance, sigma
from pylm.inference.likelihood import AIC, BIC, logLik
from pylm.printing.report import Report
from pylm.results.small_numbers import result_frame


def glance(x: Report, **options: Any) -> pd.DataFrame:
    """The overall statistics of a fit as one row, as in R's broom.

    Parameters
    ----------
    x : fitted model or test
        A fit from any model function but `knn`, or the result of a test such as `bptest`.
    **options
        For `ivreg`, ``diagnostics=True`` adds the tests of the instruments.

    Returns
    -------
    pandas.DataFrame
        One row, or a row for each response or quantile. It has those of "logLik", "AIC", "BIC",
        "deviance", "df.residual" and "nobs" that broom gives for the model, and these:

        - `lm`: "r.squared", "adj.r.squared", "sigma", and the overall F test's "statistic",
          "p.value" and "df".
        - `aov`: "r.squared".
        - `glm`: "null.deviance" and "df.null".
        - `nls`: "sigma", "isConv" and "finTol".
        - `rq`: "tau".
        - `rlm`: "sigma" and "converged".
        - `theil_sen`: "sigma".
        - `ivreg`: those of `lm`, with a Wald test.
        - `feols`, `fepois`: those of `lm` but the test, "within.r.squared" and "pseudo.r.squared".

        A test gives the same row as `tidy`.

    Examples
    --------
    >>> rprint(glance(lm("mpg ~ wt", data=mtcars))[["r.squared", "sigma", "AIC", "nobs"]])
      r.squared    sigma      AIC nobs
    1 0.7528328 3.045882 166.0294   32
    """
    general = _general if isinstance(x, ParametricFit) else None
    return result_frame(dispatch("glance", general, x, **options))


def criteria(fit: Fit) -> dict[str, float]:
    likelihood = logLik(fit)
    return {"logLik": float(likelihood), "AIC": AIC(likelihood), "BIC": BIC(likelihood)}


def glance_row(fit: ParametricFit, own: Mapping[str, object]) -> pd.DataFrame:
    """A model's `own` statistics, and then whichever of the usual ones apply to it."""
    row = {**own, **(criteria(fit) if has_own("logLik", fit) else {})}
    if "deviance" in fit.field_names.split():
        row["deviance"] = deviance(fit)
    return pd.DataFrame([row | {"df.residual": fit.df_residual, "nobs": fit.nobs}])


def _general(fit: ParametricFit) -> pd.DataFrame:
    return glance_row(fit, {"sigma": sigma(fit)} if has_own("sigma", fit) else {})
