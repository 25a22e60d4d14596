"""The summary of an `ivreg` fit, which prints as AER's does."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pylm.fits.covariance import Covariance
from pylm.fits.fit import Fit
from pylm.fits.summaries import FitSummary
from pylm.floats import QUARTILES, Floats
from pylm.linalg.triangle import regress
from pylm.models.ivreg.diagnostics import wald_test
from pylm.models.reports import QUARTILE_NAMES
from pylm.printing.coefficients import format_coefficients, stars_legend
from pylm.printing.labels import matrix_frame, named_vector
from pylm.printing.numbers import format_c, format_number, format_pvalues, signif
from pylm.printing.report import report_digits
from pylm.printing.vectors import format_vector

if TYPE_CHECKING:
    from pylm.models.ivreg.model import InstrumentalModel

_MOST_RESIDUALS_LISTED = 5


@dataclass(frozen=True, eq=False, repr=False)
class InstrumentalSummary(FitSummary):
    """The summary of a fit from `ivreg`."""

    field_names = "adj_r_squared df diagnostics r_squared residuals sigma vcov waldtest"
    fit: InstrumentalModel
    diagnostics: pd.DataFrame | None

    @property
    def _covariance(self) -> Covariance:
        assert self.covariance is not None
        return self.covariance

    @property
    def sigma(self) -> float:
        return self.fit.residual_scale

    @property
    def df(self) -> Floats:
        return np.array([self.fit.rank, self._covariance.df, len(self.fit.estimates)])

    @property
    def vcov(self) -> pd.DataFrame:
        names = self.fit.coefficient_names
        return matrix_frame(self._covariance.matrix.copy(), names, names)

    @property
    def residuals(self) -> pd.Series[float]:
        """The weighted residuals."""
        weights = self.fit.frame.weights
        roots = 1.0 if weights is None else np.sqrt(weights)
        return named_vector(self.fit.raw_residuals * roots, self.fit.frame.index)

    @property
    def r_squared(self) -> float:
        fit = self.fit
        total = np.square(fit.factor[:, -1]).sum()
        if fit.terms.intercept:
            total = regress(fit.factor[:, :1], fit.factor[:, -1:]).residual_norms[0] ** 2
        return float(1 - fit.deviance / total) if total else math.nan

    @property
    def adj_r_squared(self) -> float:
        fit = self.fit
        ratio = (fit.nobs - fit.terms.intercept) / (fit.df_residual or math.nan)
        return 1 - (1 - self.r_squared) * ratio

    @property
    def waldtest(self) -> Floats:
        """The test of all but the intercept: its statistic, p-value and degrees of freedom."""
        tested = ~np.isnan(self.fit.estimates)
        tested[: self.fit.terms.intercept] = False
        test = wald_test(self.fit.estimates, self._covariance, tested)
        return np.array([test.statistic, test.p_value, test.df1, self._covariance.df])

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        digits, residuals = report_digits(digits), self.residuals
        if len(residuals) > _MOST_RESIDUALS_LISTED:
            residuals = named_vector(np.quantile(residuals, QUARTILES), QUARTILE_NAMES)
        tables = format_coefficients(self.coefficients, digits, signif_stars)
        if self.diagnostics is not None:
            tests = format_coefficients(
                self.diagnostics, digits, signif_stars, cs_ind=[0, 1], tst_ind=[2], has_pvalue=True
            )
            tables = f"{tables.removesuffix(stars_legend())}\nDiagnostic tests:\n{tests}"
        statistic, p_value, count, df = self.waldtest.tolist()
        r_squared, adjusted, wald = (
            format_c(value, digits) for value in (self.r_squared, self.adj_r_squared, statistic)
        )
        dfs = format_number(count) + (f" and {format_number(df)}" if df < math.inf else "")
        return (
            f"\nCall:\n{Fit.call_text(self.fit)}\n\nResiduals:\n{format_vector(residuals, digits)}"
            f"\nCoefficients:\n{tables}"
            f"\nResidual standard error: {format_number(float(signif(self.sigma, digits)))} on"
            f" {format_number(df)} degrees of freedom\n"
            f"Multiple R-Squared: {r_squared},\tAdjusted R-squared: {adjusted} \n"
            f"Wald test: {wald} on {dfs} DF,  p-value: {format_pvalues([p_value], digits)[0]} \n\n"
        )
