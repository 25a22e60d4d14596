"""broom's `tidy`: the estimates or tests of a result, as a plain data frame."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pylm.arguments import checked_level
from pylm.errors import ArgumentError
from pylm.fits.covariance import Covariance
from pylm.fits.dispatch import dispatch, has_own
from pylm.fits.parametric import ParametricFit
from pylm.fits.summaries import FitSummary, LeastSquaresSummary, covariance_table
from pylm.inference.summary import summary
from pylm.inference.uncertainty.confint import confint, wald_intervals
from pylm.inference.uncertainty.covariance import CovarianceChoice, chosen_covariance
from pylm.printing.anova_table import AnovaTable
from pylm.printing.labels import label_texts, matrix_frame
from pylm.printing.report import Report
from pylm.results.small_numbers import result_frame

_WALD_COLUMNS = ["estimate", "std.error", "statistic", "p.value"]
_INTERVAL_COLUMNS = ["conf.low", "conf.high"]
_ANOVA_COLUMNS = {
    "Df": "df",
    "Sum Sq": "sumsq",
    "Sum of Sq": "sumsq",
    "Mean Sq": "meansq",
    "RSS": "rss",
    "Res.Df": "df.residual",
    "Res.Sum Sq": "Res.Sum.Sq",
    "Resid. Df": "df.residual",
    "#Df": "X.Df",
    "approx F": "approx.F",
    "num Df": "num.Df",
    "den Df": "den.Df",
    "Deviance": "deviance",
    "Resid. Dev": "residual.deviance",
    **dict.fromkeys(["F", "F value", "F values", "Chisq", "LR Chisq"], "statistic"),
    **dict.fromkeys(["Pr(>F)", "Pr(>Chi)", "Pr(>Chisq)"], "p.value"),
}


class TidyOptions(NamedTuple):
    """The options of `tidy` that all models share. `level` is None for no intervals."""

    level: float | None = None
    exponentiate: bool = False


def tidy(
    x: Report,
    conf_int: bool = False,
    conf_level: float = 0.95,
    exponentiate: bool = False,
    *,
    vcov: CovarianceChoice = None,
    **options: Any,
) -> pd.DataFrame:
    """The estimates or tests of a result as a plain data frame, as in R's broom.

    Parameters
    ----------
    x : fitted model, summary, table or test
        A fit from any model function but `knn`; the summary of an `lm`, `glm` or `aov`; an ANOVA
        table; or the result of `coeftest`, `TukeyHSD` or a test such as `bptest`.
    conf_int : bool, default False
        Whether to add the intervals of `confint` to a table of coefficients.
    conf_level : float, default 0.95
        The level of those intervals.
    exponentiate : bool, default False
        Whether to exponentiate the estimates and intervals, which for a logistic model gives odds
        ratios. The standard errors are not changed.
    vcov : str, Formula, callable or array_like, optional
        The covariance of the coefficients: a type of `vcovHC` such as "HC1", a formula of clusters
        such as "~firm", a function of the fit such as `NeweyWest`, or a matrix. The errors, tests
        and intervals of a fit are then Wald's, from that covariance.
    **options
        Arguments for the function `vcov`; or else the options that depend on the model.

        - `aov`: ``intercept=False``, whether to include the intercept's row.
        - `rq`: ``se_type="nid"``, or another kind that `rq` lists; "rank" gives intervals only,
          and "boot" takes ``R=200``.

    Returns
    -------
    pandas.DataFrame
        A row for each coefficient, with the columns "term", "estimate", "std.error", "statistic"
        and "p.value", as far as the model has them, and then "conf.low" and "conf.high". `rq` adds
        "tau", and several responses add "response". An ANOVA table or an `aov` has a row for each
        term, and with ``Error()`` a first column "stratum". `TukeyHSD` has a row for each
        comparison, and a test one row.

    Examples
    --------
    >>> rprint(tidy(lm("mpg ~ wt", data=mtcars), conf_int=True), digits=3)
             term estimate std.error statistic  p.value conf.low conf.high
    1 (Intercept)    37.29     1.878     19.86 8.24e-19    33.45      41.1
    2          wt    -5.34     0.559     -9.56 1.29e-10    -6.49      -4.2
    """
    level = checked_level(conf_level, "conf_level") if conf_int else None
    common = TidyOptions(level, exponentiate)
    if vcov is not None:
        if not isinstance(x, ParametricFit):
            raise ArgumentError("tidy() takes 'vcov' only with a single fit that has coefficients")
        tidied = _tidy_wald(x, chosen_covariance(x, vcov, **options), common)
        return result_frame(_with_own_labels(tidied, x))
    general: Callable[..., pd.DataFrame] | None = None
    if isinstance(x, AnovaTable):
        general = tidy_anova
    elif isinstance(x, ParametricFit | LeastSquaresSummary) or _has_chosen_covariance(x):
        general = tidy_coefficients
    return result_frame(dispatch("tidy", general, x, common, **options))


def stacked(tables: Iterable[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, ignore_index=True)


def led_by(table: pd.DataFrame, columns: dict[str, Any]) -> pd.DataFrame:
    """`table` with `columns` in front, and with its rows numbered afresh."""
    joined = pd.DataFrame(table).reset_index(drop=True)
    for place, (name, values) in enumerate(columns.items()):
        joined.insert(place, name, values, allow_duplicates=True)
    return joined


def tidy_estimates(
    table: pd.DataFrame,
    intervals: Callable[[float], pd.DataFrame | pd.Series[float]],
    common: TidyOptions,
) -> pd.DataFrame:
    """Tidy a table of coefficients, which may have only the estimates.

    `intervals` gives the confidence intervals at a level.
    """
    tidied = table.set_axis(_WALD_COLUMNS[: table.shape[1]], axis="columns")
    if common.level is not None:
        tidied[_INTERVAL_COLUMNS] = intervals(common.level).to_numpy().reshape(-1, 2)
    if common.exponentiate:
        scaled = tidied.columns.intersection(["estimate", *_INTERVAL_COLUMNS])
        with np.errstate(over="ignore"):
            tidied[scaled] = np.exp(tidied[scaled])
    return led_by(tidied, {"term": label_texts(table.index)})


def tidy_coefficients(x: ParametricFit | FitSummary, common: TidyOptions) -> pd.DataFrame:
    report: Any = x if isinstance(x, FitSummary) else summary(x)
    if _has_chosen_covariance(report):
        return _tidy_wald(report.fit, report.covariance, common)
    fit, table = report.fit, report.coefficients
    if len(table) < len(fit.estimates):
        # An aliased coefficient, which a summary leaves out, gets a row of NaN.
        values = np.full((len(fit.estimates), table.shape[1]), np.nan)
        values[~np.isnan(fit.estimates)] = table
        table = matrix_frame(values, fit.coefficient_names, table.columns)
    return tidy_estimates(table, lambda level: confint(fit, level=level), common)


def _has_chosen_covariance(x: object) -> bool:
    return isinstance(x, FitSummary) and x.covariance is not None


def _tidy_wald(fit: ParametricFit, covariance: Covariance, common: TidyOptions) -> pd.DataFrame:
    table = covariance_table(fit, covariance)
    return tidy_estimates(table, partial(wald_intervals, table, covariance.df, None), common)


def _with_own_labels(tidied: pd.DataFrame, fit: ParametricFit) -> pd.DataFrame:
    """Where a model's own table has the same rows, take its other columns, such as "response"."""
    if not has_own("tidy", fit):
        return tidied
    own = tidy(fit)
    if "estimate" not in own or not np.array_equal(own["estimate"], fit.estimates, equal_nan=True):
        return tidied
    first = own.columns.tolist().index("estimate")
    last = own.iloc[:, first:].drop(columns=tidied.columns, errors="ignore")
    return pd.concat([own.iloc[:, :first], tidied.iloc[:, 1:], last], axis="columns")


def tidy_anova(table: AnovaTable, common: TidyOptions) -> pd.DataFrame:
    # A comparison of fits numbers its rows, and lists their formulas in its heading.
    models = re.split(r"(?m)^Model +\d+: ", "\n".join(table.heading))[1:]
    terms = [re.sub(r"\s*\n\s*", " ", model).strip() for model in models]
    terms = terms if len(terms) == len(table) else label_texts(table.index)
    return led_by(table.rename(columns=_ANOVA_COLUMNS), {"term": terms})
