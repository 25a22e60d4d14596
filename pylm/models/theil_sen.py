"""The Theil-Sen line: the median of the slopes between all pairs of points."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from pylm.design.designs import Design
from pylm.design.frames import ModelFrame
from pylm.distributions import qnorm
from pylm.errors import DataError, FormulaError
from pylm.linalg.blocks import Array, Integers
from pylm.linalg.slopes import count_slopes, slopes_at
from pylm.models.fit import LinearFit, fit_model
from pylm.models.request import Request, numeric_arrays, numeric_response
from pylm.printing.report import report_digits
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
        return cls(request.origin(), frame, design, np.array([np.median(y - slope * x), slope]))

    @property
    def fitted_values(self) -> pd.Series[float]:
        return self.frame.by_row(self.linear_predictor(self.frame))

    @property
    def residuals(self) -> pd.Series[float]:
        return self.frame.by_row(numeric_response(self.frame) - self.linear_predictor(self.frame))

    @property
    def df_residual(self) -> int:
        return self.nobs - 2

    def slope_interval(self, level: float) -> Array:
        """Sen's (1968) interval: the slopes that Kendall's test does not reject."""
        x, y = _points(self.design, self.frame)
        variance = _kendall_variance(np.array([x.size])) - _tie_correction(x)
        # The two corrections overlap, and when most values are tied they would leave nothing.
        if (tied_responses := _tie_correction(y)) < variance:
            variance -= tied_responses
        count, reach = count_slopes(x), qnorm((1 + level) / 2) * math.sqrt(variance)
        low, high = round((count - reach) / 2) - 1, round((count + reach) / 2)
        return slopes_at(x, y, [max(low, 0), min(high, count - 1)])

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        table = self.coefficients_text(report_digits(digits))
        return f"\nCall:\n{self.call_text()}\n\nCoefficients:\n{table}\n"


def _points(design: Design, frame: ModelFrame) -> tuple[Array, Array]:
    x, y = numeric_arrays(design, frame)
    return x[:, 1], y


def _tie_correction(values: Array) -> float:
    return _kendall_variance(np.unique(values, return_counts=True)[1])


def _kendall_variance(sizes: Integers) -> float:
    """The variance of Kendall's score within groups of these sizes."""
    return float(np.sum(sizes * (sizes - 1.0) * (2 * sizes + 5)) / 18)
