"""The summary of a linear model."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pylm.distributions.chi_squared import pf
from pylm.errors import warn
from pylm.fits.summaries import LeastSquaresSummary, estimable_table
from pylm.models.reports import QUARTILE_NAMES, omission_line
from pylm.printing.labels import named_vector
from pylm.printing.numbers import format_c, format_number, format_pvalues, signif, zapsmall
from pylm.printing.report import report_digits
from pylm.printing.vectors import format_vector

if TYPE_CHECKING:
    from pylm.models.lm.model import LinearModel

_FEW_DEGREES_OF_FREEDOM = 5
_PERFECT_FIT = 1e-15


def summarise_lm(fit: LinearModel, correlation: bool = False) -> LinearSummary:
    sigma = fit.residual_scale
    effects = fit.triangle.effects[:, 0].tolist()
    if sigma * math.sqrt(fit.nobs) < _PERFECT_FIT * math.hypot(*effects):
        warn("essentially perfect fit: summary may be unreliable")
    explained = math.hypot(*effects[fit.frame.terms.intercept :])
    table = estimable_table(fit, sigma, fit.df_residual)
    return LinearSummary(fit, table, correlation, sigma, explained)


@dataclass(frozen=True, eq=False, repr=False)
class LinearSummary(LeastSquaresSummary):
    """R's ``summary.lm``. `explained_norm` is the root of the regression sum of squares."""

    field_names = "adj_r_squared fstatistic r_squared residuals sigma"
    fit: LinearModel
    sigma: float
    explained_norm: float

    @property
    def residuals(self) -> pd.Series[float]:
        """The weighted residuals."""
        residuals = self.fit.residuals_on(weighted=True)
        return self.fit.frame.lazily(lambda part: part.collect(residuals))

    @property
    def _model_df(self) -> int:
        return self.fit.rank - self.fit.frame.terms.intercept

    @property
    def r_squared(self) -> float:
        if not self._model_df:
            return 0.0
        total = math.hypot(self.explained_norm, self.fit.triangle.residual_norms[0])
        return (self.explained_norm / total) ** 2 if total else math.nan

    @property
    def adj_r_squared(self) -> float:
        df = self.fit.df_residual
        if not self._model_df:
            return 0.0
        return 1 - (1 - self.r_squared) * (df + self._model_df) / df if df else math.nan

    @property
    def fstatistic(self) -> pd.Series[float] | None:
        """The F statistic and its degrees of freedom; None when there are no predictors."""
        if not self._model_df:
            return None
        values = [self._wald_statistic / self._model_df, self._model_df, self.fit.df_residual]
        return named_vector(values, ("value", "numdf", "dendf"))

    @cached_property
    def _wald_statistic(self) -> float:
        """The χ² statistic of all the coefficients but the intercept."""
        if self.covariance:
            tested = ~np.isnan(self.fit.estimates)
            tested[: self.fit.frame.terms.intercept] = False
            return self.covariance.wald_statistic(self.fit.estimates, tested)
        with np.errstate(all="ignore"):
            return float(np.divide(self.explained_norm, self.sigma) ** 2)

    def overall(self) -> dict[str, float]:
        """The statistics of the whole fit, under the names that `glance` gives them."""
        test, df = self.fstatistic, self.fit.df_residual
        statistic, model_df = (math.nan, math.nan) if test is None else test.tolist()[:2]
        return {
            "r.squared": self.r_squared,
            "adj.r.squared": self.adj_r_squared,
            "sigma": self.sigma,
            "statistic": statistic,
            "p.value": pf(statistic, model_df, df, lower_tail=False) if df else math.nan,
            "df": model_df,
        }

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        digits, fit = report_digits(digits), self.fit
        sigma = format_number(float(signif(self.sigma, digits))) if fit.df_residual else "NaN"
        return "".join([
            f"\nCall:\n{fit.call_text()}\n\n",
            f"{self._residuals_text(digits)}\n",
            f"{self.coefficients_text(digits, signif_stars)}\n",
            f"Residual standard error: {sigma} on {fit.df_residual} degrees of freedom\n",
            omission_line(fit),
            self._fit_text(digits),
            f"{self.correlation_text(digits)}\n",
        ])  # fmt: skip

    def _residuals_text(self, digits: int) -> str:
        fit, (least, greatest) = self.fit, self.fit.frame.weight_range
        heading = "Weighted " * (least < greatest) + "Residuals:\n"
        if not fit.df_residual:
            return f"{heading}ALL {fit.rank} residuals are 0: no residual degrees of freedom!\n"
        if fit.df_residual <= _FEW_DEGREES_OF_FREEDOM:
            shown = fit.frame.collect(fit.residuals_on(weighted=True))
        else:
            shown = named_vector(zapsmall(fit.residual_quartiles, digits + 1), QUARTILE_NAMES)
        return heading + format_vector(shown, digits)

    def _fit_text(self, digits: int) -> str:
        if not self._model_df:
            return ""
        overall, df = self.overall(), self.fit.df_residual
        r_squared, adjusted, statistic = (
            format_c(overall[name], digits, width=digits + 1, na="NaN")
            for name in ("r.squared", "adj.r.squared", "statistic")
        )
        shares = f"Multiple R-squared:  {r_squared},\tAdjusted R-squared:  {adjusted} \n"
        if self.covariance and math.isnan(overall["statistic"]):
            return f"{shares}No Wald F-statistic: the covariance of the slopes is singular\n"
        return (
            f"{shares}{'Wald ' * bool(self.covariance)}F-statistic: {statistic}"
            f" on {self._model_df} and {df} DF,"
            f"  p-value: {format_pvalues([overall['p.value']], digits)[0]}\n"
        )
