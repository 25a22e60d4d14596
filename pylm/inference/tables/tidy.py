"""broom's `tidy`: the estimates or tests of a result, as a plain data frame."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pylm.inference.arguments import checked_level
from pylm.inference.comparison.tukey import TukeyComparisons
from pylm.inference.diagnostics.htest import HypothesisTest
from pylm.inference.dispatch import Verb, refuse
from pylm.inference.summaries.aov import VarianceSummary
from pylm.inference.summaries.rq import summarise_rq
from pylm.inference.summaries.summary import summary
from pylm.inference.summaries.wald import CoefficientSummary
from pylm.inference.uncertainty.coeftest import CoefficientTests
from pylm.inference.uncertainty.confint import confint, wald_intervals
from pylm.models.aov import AnalysisOfVariance
from pylm.models.fit import Fit
from pylm.models.lm import MultipleResponses
from pylm.models.rq import MultipleQuantiles, QuantileModel
from pylm.models.theil_sen import TheilSenLine
from pylm.printing.anova_table import AnovaTable
from pylm.printing.labels import label_texts
from pylm.printing.report import Report

#: A method takes the subject and an `Asked`.
tidy_verb = Verb("tidy")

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
    "Deviance": "deviance",
    "Resid. Dev": "residual.deviance",
    **dict.fromkeys(["F", "F value", "F values", "Chisq", "LR Chisq"], "statistic"),
    **dict.fromkeys(["Pr(>F)", "Pr(>Chi)", "Pr(>Chisq)"], "p.value"),
}
_TUKEY_COLUMNS = ["estimate", *_INTERVAL_COLUMNS, "adj.p.value"]


class Asked(NamedTuple):
    """The options of `tidy`; `level` is None where no intervals are wanted."""

    level: float | None = None
    exponentiate: bool = False


def tidy(
    x: Report,
    conf_int: bool = False,
    conf_level: float = 0.95,
    exponentiate: bool = False,
    **options: Any,
) -> pd.DataFrame:
    """A row for each coefficient of a fit, each term of an ANOVA table, or a test.

    `exponentiate` applies to the estimates and their intervals, which for a logistic model gives
    odds ratios. The intervals are those of `confint`.

    >>> rprint(tidy(lm("mpg ~ wt", data=mtcars), conf_int=True), digits=3)
             term estimate std.error statistic  p.value conf.low conf.high
    1 (Intercept)    37.29     1.878     19.86 8.24e-19    33.45      41.1
    2          wt    -5.34     0.559     -9.56 1.29e-10    -6.49      -4.2
    """
    asked = Asked(checked_level(conf_level, "conf_level") if conf_int else None, exponentiate)
    table: pd.DataFrame = tidy_verb(x, asked, **options)
    return table


def stacked(tables: Iterable[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, ignore_index=True)


def led_by(table: pd.DataFrame, columns: dict[str, Any]) -> pd.DataFrame:
    """`table` with `columns` in front, and with its rows numbered afresh."""
    joined = pd.DataFrame(table).reset_index(drop=True).assign(**columns)
    return joined[[*columns, *table.columns]]


def _estimates(
    table: pd.DataFrame, intervals: Callable[[float], pd.DataFrame | pd.Series[float]], asked: Asked
) -> pd.DataFrame:
    """`table` has the columns of a summary's coefficients, or only the first of them."""
    tidied = table.set_axis(_WALD_COLUMNS[: table.shape[1]], axis="columns")
    if asked.level is not None:
        tidied[_INTERVAL_COLUMNS] = intervals(asked.level).to_numpy().reshape(-1, 2)
    if asked.exponentiate:
        scaled = tidied.columns.intersection(["estimate", *_INTERVAL_COLUMNS])
        with np.errstate(over="ignore"):
            tidied[scaled] = np.exp(tidied[scaled])
    return led_by(tidied, {"term": label_texts(table.index)})


@tidy_verb.register(Fit)
def _tidy_fit(fit: Any, asked: Asked) -> pd.DataFrame:
    if not hasattr(type(fit), "coefficients"):
        refuse("tidy", fit)
    return _tidy_summary(summary(fit), asked)


@tidy_verb.register(CoefficientSummary)
def _tidy_summary(report: Any, asked: Asked) -> pd.DataFrame:
    fit, table = report.fit, report.coefficients
    estimated = fit.coefficients.notna().to_numpy()
    # An aliased coefficient, which a summary leaves out, gets a row of NaN.
    values = np.full((len(estimated), table.shape[1]), np.nan)
    values[estimated] = table
    whole = pd.DataFrame(values, fit.coefficients.index)
    return _estimates(whole, lambda level: confint(fit, level=level), asked)


@tidy_verb.register(TheilSenLine)
def _tidy_line(fit: TheilSenLine, asked: Asked) -> pd.DataFrame:
    return _estimates(fit.coefficients.to_frame(), lambda level: confint(fit, level=level), asked)


@tidy_verb.register(CoefficientTests)
def _tidy_tests(tests: CoefficientTests, asked: Asked) -> pd.DataFrame:
    return _estimates(tests, lambda level: confint(tests, level=level), asked)


@tidy_verb.register(QuantileModel)
def _tidy_rq(fit: QuantileModel, asked: Asked, se_type: str = "nid") -> pd.DataFrame:
    # The errors cost two more fits, so the intervals reuse them.
    table = summarise_rq(fit, se_type).coefficients
    names, errors = fit.design.column_names, table["Std. Error"].to_numpy()

    def intervals(level: float) -> pd.DataFrame:
        return wald_intervals(names, fit.estimates, errors, fit.df_residual, None, level)

    return _estimates(table, intervals, asked).assign(tau=fit.tau)


@tidy_verb.register(MultipleQuantiles)
def _tidy_quantiles(fit: MultipleQuantiles, asked: Asked, se_type: str = "nid") -> pd.DataFrame:
    return stacked(_tidy_rq(each, asked, se_type) for each in fit.fits)


@tidy_verb.register(MultipleResponses)
def _tidy_responses(fit: MultipleResponses, asked: Asked) -> pd.DataFrame:
    return by_response(fit, lambda each: _tidy_fit(each, asked))


def by_response(fit: MultipleResponses, table: Callable[[Any], pd.DataFrame]) -> pd.DataFrame:
    """The `table` of each response's fit, one under another."""
    return stacked(
        led_by(table(each), {"response": name or f"Y{number}"})
        for number, (name, each) in enumerate(zip(fit.names, fit.fits, strict=True), 1)
    )


@tidy_verb.register(AnalysisOfVariance)
def _tidy_aov(fit: AnalysisOfVariance, asked: Asked, intercept: bool = False) -> pd.DataFrame:
    return _tidy_variances(VarianceSummary(fit, intercept), asked)


@tidy_verb.register(VarianceSummary)
def _tidy_variances(report: VarianceSummary, asked: Asked) -> pd.DataFrame:
    return _tidy_anova(report[0], asked)


@tidy_verb.register(AnovaTable)
def _tidy_anova(table: AnovaTable, asked: Asked) -> pd.DataFrame:
    # The rows of a comparison are numbers, which its heading explains.
    models = re.split(r"(?m)^Model +\d+: ", "\n".join(table.heading))[1:]
    terms = [re.sub(r"\s*\n\s*", " ", model).strip() for model in models]
    terms = terms if len(terms) == len(table) else label_texts(table.index)
    return led_by(table.rename(columns=_ANOVA_COLUMNS), {"term": terms})


@tidy_verb.register(TukeyComparisons)
def _tidy_tukey(comparisons: TukeyComparisons, asked: Asked) -> pd.DataFrame:
    return stacked(
        led_by(
            table.set_axis(_TUKEY_COLUMNS, axis="columns"),
            {"term": term, "contrast": label_texts(table.index), "null.value": 0.0},
        )
        for term, table in comparisons.items()
    )


@tidy_verb.register(HypothesisTest)
def tidy_test(test: HypothesisTest, asked: Asked | None = None) -> pd.DataFrame:
    row = {
        "statistic": test.statistic.iloc[0],
        "p.value": test.p_value,
        "parameter": None if test.parameter is None else test.parameter.iloc[0],
        "method": test.method,
        "alternative": test.alternative,
    }
    return pd.DataFrame([{name: value for name, value in row.items() if value is not None}])
