"""What the Wald tests of a fit's coefficients share."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from pylm.errors import ArgumentError, FitError, match_choice
from pylm.fits.dispatch import refuse
from pylm.fits.estimates import Estimates
from pylm.fits.linear import LinearFit
from pylm.fits.parametric import ParametricFit
from pylm.fits.several import SeveralFits
from pylm.inference.comparison.deviance_tests import Columns, chi_squared_test, f_test
from pylm.inference.uncertainty.covariance import CovarianceChoice, chosen_covariance
from pylm.inference.uncertainty.sandwich import hccm
from pylm.printing.coefficients import standard_errors_line
from pylm.syntax.formulas import Formula


def parametric(verb: str, fit: object) -> ParametricFit:
    if not isinstance(fit, ParametricFit):
        refuse(verb, fit)
    return fit


def estimates_of(fit: ParametricFit, vcov: CovarianceChoice = None) -> Estimates:
    """All of a fit's coefficients. The root of its own covariance keeps more digits."""
    if not fit.df_residual and np.isnan(fit.residual_scale):
        raise FitError("the model has no residual degrees of freedom, so it has no tests")
    if vcov is None and not fit.covariance_label:
        return Estimates(fit.estimates, fit.covariance_root() * fit.residual_scale, is_root=True)
    covariance = chosen_covariance(fit, vcov)
    # R has no line for the kind, so it prints only after a call that R would not take.
    line = standard_errors_line(covariance.label if isinstance(vcov, str | Formula) else "")
    return Estimates(fit.estimates, covariance.matrix, note=tuple(line.splitlines()))


def has_row_for_each_class(fit: ParametricFit) -> bool:
    """Whether `coef` is a matrix, as for `multinom`. R then has no residual degrees of freedom."""
    return not isinstance(fit, LinearFit | SeveralFits) and np.ndim(fit.coefficients) == 2


def names_as_written(fit: ParametricFit, text: str) -> list[str]:
    """The coefficients' names. For class B, car writes ``B.x``, unless `text` has ``B:x``."""
    names = list(fit.coefficient_names)
    if has_row_for_each_class(fit) and not any(name in text for name in names):
        return [name.replace(":", ".", 1) for name in names]
    return names


def with_white_adjust(vcov: CovarianceChoice, white_adjust: bool | str) -> CovarianceChoice:
    """The `vcov` that car's `white_adjust` is short for."""
    if isinstance(white_adjust, bool | np.bool_):
        if not white_adjust:
            return vcov
        white_adjust = "hc3"
    kind = match_choice("white_adjust", white_adjust, ("hc3", "hc0", "hc1", "hc2", "hc4"))
    if vcov is not None:
        raise ArgumentError("give either 'vcov' or 'white_adjust', not both")
    return lambda fit: hccm(fit, kind)


def check_not_aliased(fit: ParametricFit, advice: str = "singular_ok=True leaves them out") -> None:
    if len(kept := fit.kept_names) < len(fit.estimates):
        aliased = ", ".join(name for name in fit.coefficient_names if name not in kept)
        raise FitError(f"there are aliased coefficients in the model ({aliased}); {advice}")


def wald_columns(test: str, statistics: ArrayLike, df: ArrayLike, error_df: ArrayLike) -> Columns:
    """The "F" or "Chisq" test of each Wald statistic. `df` may be negative, as in `anova`."""
    statistics, df = np.asarray(statistics, dtype=float), np.abs(np.asarray(df, dtype=float))
    if test == "F":
        return dict(zip(("F", "Pr(>F)"), f_test(statistics, df, 1.0, error_df), strict=True))
    statistics = np.where(df > 0, statistics, np.nan)
    return {"Chisq": statistics, "Pr(>Chisq)": chi_squared_test(statistics, df)}
