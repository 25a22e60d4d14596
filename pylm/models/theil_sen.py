"""The Theil-Sen line: the median of the slopes between all pairs of points (Sen 1968)."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
import pandas as pd

from pylm.arguments import checked_level
from pylm.design.designs import Design
from pylm.design.frames import ModelFrame
from pylm.distributions.normal import qnorm
from pylm.errors import DataError, FormulaError
from pylm.fits.front_end import fit_model
from pylm.fits.linear import LinearFit
from pylm.fits.request import Request
from pylm.fits.responses import numeric_arrays
from pylm.fits.summaries import FitSummary
from pylm.floats import Floats
from pylm.inference.tables.tidy import TidyOptions, tidy_estimates
from pylm.inference.uncertainty.confint import Parm, interval_table
from pylm.linalg.blocks import Integers
from pylm.linalg.slopes import count_slopes, slopes_at
from pylm.models.reports import omission_line, with_call
from pylm.printing.matrices import format_matrix
from pylm.printing.numbers import format_number
from pylm.printing.report import report_digits
from pylm.printing.text import counted
from pylm.syntax.formulas import Formula


def theil_sen(
    formula: str | Formula,
    data: object = None,
    subset: object = None,
    na_action: object = None,
    *,
    scope: Mapping[str, object] | None = None,
) -> TheilSenLine:
    """Fit a line whose slope is the median of the slopes between all points that differ in x.

    The intercept is the median of y − slope·x, and `confint` gives Sen's interval for the slope.

    Parameters
    ----------
    formula : str or Formula
        ``y ~ x``, with an intercept and one predictor.
    data : DataFrame or dict, optional
        The variables. Those that are not here are taken from the caller.
    subset : str or array_like, optional
        The rows to use, as for `lm`.
    na_action : function or str, optional
        What to do with incomplete rows, as for `lm`.
    scope : dict, optional
        Variables to use in place of the caller's.

    Returns
    -------
    TheilSenLine
        coefficients
            The intercept and the slope.
        residuals, fitted_values
            A value for each row, with the index of the data.
        df_residual, model, x, y, offset, assign, xlevels, call, formula, terms, na_action
            As for `lm`.

    References
    ----------
    Sen, P. K. (1968). Estimates of the regression coefficient based on Kendall's tau. Journal of
    the American Statistical Association 63, 1379-1389.

    Examples
    --------
    >>> theil_sen("waiting ~ eruptions", data=faithful)
    <BLANKLINE>
    Call:
    theil_sen(formula = waiting ~ eruptions, data = faithful)
    <BLANKLINE>
    Coefficients:
    (Intercept)    eruptions
          35.59        10.19
    <BLANKLINE>
    """
    return fit_model(TheilSenLine, theil_sen, locals())


@dataclass(frozen=True, eq=False, repr=False)
class TheilSenLine(LinearFit):
    """The result of `theil_sen`."""

    function = "theil_sen"
    stored = {}
    frame: ModelFrame

    @classmethod
    def estimate(cls, request: Request) -> Self:
        frame = request.frame()
        design = request.design(frame)
        if not frame.terms.intercept or len(design.column_names) != 2:
            raise FormulaError(
                "theil_sen() fits an intercept and one predictor, but the formula gives"
                f" {', '.join(design.column_names) or 'neither'}; rq() takes any formula"
            )
        x, y = _points(design, frame)
        count = count_slopes(x)
        if not count:
            raise DataError(f"'{design.column_names[1]}' has only one value, so there is no slope")
        slope = slopes_at(x, y, [(count - 1) // 2, count // 2]).mean()
        return cls(request.origin(), frame, np.array([np.median(y - slope * x), slope]), design)

    @property
    def standard_errors(self) -> Floats:
        """There are none: the slope has an interval instead."""
        return np.full(2, np.nan)

    def slope_interval(self, level: float) -> Floats:
        """Sen's (1968) interval: the slopes that Kendall's test does not reject."""
        x, y = _points(self.design, self.frame)
        variance = _kendall_variance(np.array([x.size])) - _tie_correction(x)
        # When most values are tied, the corrections for x and y together exceed the variance.
        if (tied_responses := _tie_correction(y)) < variance:
            variance -= tied_responses
        count, half_width = count_slopes(x), qnorm((1 + level) / 2) * math.sqrt(variance)
        low, high = round((count - half_width) / 2) - 1, round((count + half_width) / 2)
        ends = slopes_at(x, y, [max(low, 0), min(high, count - 1)])
        # With too few points, the test rejects no slope at all.
        return np.where([low < 0, high >= count], [-np.inf, np.inf], ends)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return with_call(self, self.coefficients_text(report_digits(digits)))

    def own_sigma(self) -> float:
        """The median absolute residual, scaled to estimate a normal standard deviation."""
        return float(np.nanmedian(np.abs(self.residuals))) / qnorm(0.75)

    def own_confint(self, parm: Parm, level: float) -> pd.DataFrame:
        """The intercept has no interval."""
        ends = [np.full(2, np.nan), self.slope_interval(level)]
        return interval_table(self.coefficient_names, parm, level, ends.__getitem__)

    def own_summary(self, level: float = 0.95) -> LineSummary:
        table = self.own_confint(None, checked_level(level))
        table.insert(0, "Estimate", self.estimates)
        return LineSummary(self, table, self.own_sigma())

    def own_tidy(self, common: TidyOptions) -> pd.DataFrame:
        return tidy_estimates(self.coefficients.to_frame(), partial(self.own_confint, None), common)


@dataclass(frozen=True, eq=False, repr=False)
class LineSummary(FitSummary):
    """The estimates beside Sen's interval."""

    field_names = "sigma"
    sigma: float

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        digits, fit, table = report_digits(digits), self.fit, self.coefficients
        text = format_matrix(table.to_numpy(), list(table.index), list(table.columns), digits)
        return (
            f"{with_call(fit, text)}Residual MAD: {format_number(self.sigma, digits)}"
            f" on {counted(fit.nobs, 'observation')}\n{omission_line(fit)}\n"
        )


def _points(design: Design, frame: ModelFrame) -> tuple[Floats, Floats]:
    x, y = numeric_arrays(design, frame)
    return x[:, 1], y


def _tie_correction(values: Floats) -> float:
    return _kendall_variance(np.unique(values, return_counts=True)[1])


def _kendall_variance(sizes: Integers) -> float:
    """The variance of Kendall's score within groups of these sizes."""
    return float(np.sum(sizes * (sizes - 1.0) * (2 * sizes + 5)) / 18)
