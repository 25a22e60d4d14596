"""Sen's interval, and the summary of a Theil-Sen line."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pylm.distributions import qnorm
from pylm.inference.arguments import checked_level
from pylm.inference.summaries.base import FitSummary
from pylm.inference.uncertainty.confint import Parm, interval_table
from pylm.models.theil_sen import TheilSenLine
from pylm.printing.matrices import format_matrix
from pylm.printing.numbers import format_number
from pylm.printing.report import report_digits
from pylm.printing.text import counted


def sen_intervals(fit: TheilSenLine, parm: Parm, level: float) -> pd.DataFrame:
    """The table of `confint`, in which the intercept has no interval."""
    ends = [np.full(2, np.nan), fit.slope_interval(level)]
    return interval_table(fit.design.column_names, parm, level, ends.__getitem__)


def summarise_line(fit: TheilSenLine, level: float = 0.95) -> LineSummary:
    table = sen_intervals(fit, None, checked_level(level))
    table.insert(0, "Estimate", fit.estimates)
    return LineSummary(fit, table, residual_mad(fit))


def residual_mad(fit: TheilSenLine) -> float:
    return float(fit.residuals.abs().median()) / qnorm(0.75)


@dataclass(frozen=True, eq=False, repr=False)
class LineSummary(FitSummary):
    """`sigma` is the median absolute residual, scaled to estimate a normal standard deviation."""

    field_names = (*FitSummary.field_names, "sigma")
    fit: TheilSenLine
    sigma: float

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        digits, fit, table = report_digits(digits), self.fit, self.coefficients
        omission = fit.omission_text()
        return "".join([
            f"\nCall:\n{fit.call_text()}\n\nCoefficients:\n",
            format_matrix(table.to_numpy(), list(table.index), list(table.columns), digits),
            f"\nResidual MAD: {format_number(self.sigma, digits)}",
            f" on {counted(fit.nobs, 'observation')}\n",
            f"  ({omission})\n" if omission else "",
            "\n",
        ])  # fmt: skip
