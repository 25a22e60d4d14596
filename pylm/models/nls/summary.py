"""The summary of a nonlinear model."""

from __future__ import annotations

from dataclasses import dataclass
from operator import attrgetter
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pylm.fits.summaries import FitSummary, lower_correlations, of_the_fit
from pylm.floats import Floats
from pylm.models.reports import omission_line
from pylm.printing.coefficients import format_coefficients
from pylm.printing.labels import matrix_frame
from pylm.printing.numbers import format_number, signif
from pylm.printing.report import report_digits
from pylm.syntax.formulas import Formula

if TYPE_CHECKING:
    from pylm.models.nls.model import NonlinearModel


@dataclass(frozen=True, eq=False, repr=False)
class NonlinearSummary(FitSummary):
    """The result of `summary` on a fit from `nls`."""

    field_names = "convInfo correlation cov_unscaled df formula parameters residuals sigma"
    fit: NonlinearModel
    shows_correlation: bool

    parameters = property(attrgetter("coefficients"))
    formula = of_the_fit("formula", Formula)
    convInfo = property(attrgetter("fit.convInfo"))
    sigma = of_the_fit("residual_scale", float)

    @property
    def residuals(self) -> pd.Series[float]:
        """The residuals, each multiplied by the root of its weight."""
        return self.fit.frame.by_row(self.fit.weighted_residuals)

    @property
    def df(self) -> Floats:
        """The number of parameters, and the residual degrees of freedom."""
        return np.array([len(self.fit.estimates), self.fit.df_residual])

    @property
    def cov_unscaled(self) -> pd.DataFrame:
        return _covariance(self.fit, 1.0)

    @property
    def correlation(self) -> pd.DataFrame:
        return _covariance(self.fit, 1 / self.fit.triangle.standard_errors()[:, None])

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        fit, digits = self.fit, report_digits(digits)
        table = format_coefficients(self.coefficients, digits, signif_stars)
        sigma = format_number(float(signif(self.sigma, digits)))
        text = (
            f"\nFormula: {self.formula}\n\nParameters:\n{table}\n"
            f"Residual standard error: {sigma} on {fit.df_residual} degrees of freedom\n"
        )
        if self.shows_correlation and len(fit.estimates) > 1:
            lower = lower_correlations(self.correlation, digits)
            text += f"\nCorrelation of Parameter Estimates:\n{lower}"
        return f"{text}{fit.convergence_text(digits)}{omission_line(fit)}\n"


def summarise_nls(fit: NonlinearModel, correlation: bool = False) -> NonlinearSummary:
    return NonlinearSummary(fit, fit.coefficient_table(), correlation)


def _covariance(fit: NonlinearModel, scale: Floats | float) -> pd.DataFrame:
    root = fit.triangle.padded(fit.triangle.inverse * scale)
    return matrix_frame(root @ root.T, fit.coefficient_names, fit.coefficient_names)
