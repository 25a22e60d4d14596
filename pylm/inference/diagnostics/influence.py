"""What leaving out each row would change, found without refitting.

References
----------
Belsley, D. A., Kuh, E. and Welsch, R. E. (1980). Regression Diagnostics. Wiley.
Cook, R. D. and Weisberg, S. (1982). Residuals and Influence in Regression. Chapman and Hall.
Williams, D. A. (1987). Generalized linear model diagnostics using the deviance and single case
    deletions. Applied Statistics 36, 181-191.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial, wraps
from typing import Any, cast

import numpy as np
import pandas as pd

from pylm.design.frames import ModelFrame
from pylm.errors import match_choice
from pylm.fits.dispatch import dispatch, refuse
from pylm.fits.fit import Fit
from pylm.fits.linear import LeastSquaresFit
from pylm.floats import Floats
from pylm.linalg.leverage import squared_norms
from pylm.linalg.panels import Panel, map_panels
from pylm.linalg.products import matmul


def _measure(compute: Callable[[Influence], Floats]) -> cached_property[Floats]:
    """A cached property that is NaN where a leverage of one would make it infinite."""

    @wraps(compute)
    @np.errstate(all="ignore")
    def finite(self: Influence) -> Floats:
        values = compute(self)
        values[np.isinf(values)] = np.nan
        return values

    return cached_property(finite)


class Influence:
    """The influence measures of a fit, as arrays with a value for each row in use.

    A row of weight zero has no leverage and no residual.
    """

    def __init__(self, fit: object, verb: str) -> None:
        if not isinstance(fit, LeastSquaresFit):
            refuse(verb, fit)
        self.fit, self.frame = fit, fit.frame.in_memory()

    @cached_property
    def hat(self) -> Floats:
        fit = self.fit
        hat = squared_norms(fit.design.layout, fit.block(), fit.covariance_root())
        if self.fit.working_weights is not None:
            hat *= self.fit.working_weights
        rounding = 10 * sys.float_info.epsilon * (fit.rank + fit.triangle.inflation.sum())
        hat[hat >= 1 - rounding] = 1.0
        return hat

    @cached_property
    def deviance(self) -> Floats:
        """The deviance residuals, which for `lm` are the weighted ones."""
        return self.fit.residual_values("deviance")

    @cached_property
    def pearson(self) -> Floats:
        return self.fit.residual_values("pearson")

    @_measure
    def predictive(self) -> Floats:
        """The residual of each row from the fit without it."""
        return self.deviance / (1 - self.hat)

    def _known_predictive(self) -> Floats:
        """As in R, to leave out a row of leverage one changes nothing."""
        return np.where(np.isnan(self.predictive), 0.0, self.predictive)

    @_measure
    def sigma(self) -> Floats:
        """The residual standard deviation without each row."""
        squares = self.fit.deviance - self.deviance * self._known_predictive()
        return np.sqrt(squares / (self.fit.df_residual - 1))

    def standardised(self, kind: str) -> Floats:
        """The "pearson" residuals, or else the deviance residuals, over their standard errors."""
        residuals = self.pearson if kind == "pearson" else self.deviance
        with np.errstate(all="ignore"):
            values = residuals / (self.fit.residual_scale * np.sqrt(1 - self.hat))
        return np.where(np.isinf(values), np.nan, values)

    @_measure
    def rstudent(self) -> Floats:
        """Williams's (1987) approximation to the change in deviance, which for `lm` is exact."""
        change = np.hypot(self.deviance, self.pearson * np.sqrt(self.hat / (1 - self.hat)))
        root = np.sign(self.deviance) * change
        # As in R, a negative binomial fit is rescaled although its dispersion is fixed.
        fit = self.fit
        is_unscaled = fit.has_fixed_dispersion and fit.deviance_family in ("binomial", "poisson")
        return np.asarray(root if is_unscaled else root / self.sigma)

    @_measure
    def cooks_distance(self) -> Floats:
        return (
            (self.pearson / self.fit.residual_scale / (1 - self.hat)) ** 2
            * self.hat
            / self.fit.rank
        )

    @_measure
    def dffits(self) -> Floats:
        return self.predictive * np.sqrt(self.hat) / self.sigma

    @_measure
    def covratio(self) -> Floats:
        whole = np.sqrt(np.divide(self.fit.deviance, self.fit.df_residual))
        return np.asarray((self.sigma / whole) ** (2 * self.fit.rank) / (1 - self.hat))

    @_measure
    def dfbeta(self) -> Floats:
        """A column for each coefficient that is not aliased."""
        fit, scaled = self.fit, self._known_predictive()
        if fit.working_weights is not None:
            scaled *= np.sqrt(fit.working_weights)
        # The covariance is kept in units of the columns' lengths, in which it cannot underflow.
        norms = fit.triangle.norms[:, None]
        covariance = matmul(fit.covariance_root(), (fit.triangle.inverse * norms).T)

        def of_panel(panel: Panel) -> Floats:
            changes = panel.times(covariance)
            changes *= scaled[panel.rows]
            changes /= norms
            return changes

        return map_panels(fit.design.layout, fit.block(), of_panel).T

    @_measure
    def dfbetas(self) -> Floats:
        return self.dfbeta / self.sigma[:, None] / self.fit.triangle.standard_errors()

    def by_row(
        self, values: Floats, columns: Sequence[str] | None = None, fill: Any = np.nan
    ) -> Any:
        """`values` with the data's index. As in R, the rows of weight zero are left out."""
        frame, weights = self.frame, self.fit.row_weights
        if weights is not None and not weights.all():
            frame, values = _only(frame, weights != 0), values[weights != 0]
        if columns is None:
            return frame.by_row(values, fill=fill)
        return frame.by_row(values, columns, fill)


def _only(frame: ModelFrame, kept: Any) -> ModelFrame:
    """`frame` with only the `kept` rows in use, as if its subset had left out the others."""
    selected = np.arange(len(frame.data_index)) if frame.selected is None else frame.selected
    complete = np.ones(len(selected), bool) if frame.complete is None else frame.complete
    stays = ~complete
    stays[complete] = kept
    selected, complete = selected[stays], complete[stays]
    return replace(frame, selected=selected, complete=complete, positions=selected[complete])


def hatvalues(fit: Fit) -> pd.Series[float]:
    """The leverage of each row: the diagonal of the hat matrix.

    Parameters
    ----------
    fit : fitted model
        A fit from `lm`, `aov`, `glm`, `feols`, `fepois` or `ivreg`.

    Returns
    -------
    pandas.Series
        The leverages, which add up to the rank. It has the index of the data, without rows of
        weight zero. Under `na_exclude`, incomplete rows are 0.

    References
    ----------
    Belsley, D. A., Kuh, E. and Welsch, R. E. (1980). Regression Diagnostics. Wiley.

    Examples
    --------
    >>> rprint(hatvalues(lm("dist ~ speed", data=cars)).tail(1))
            50
    0.08727007
    """
    general = partial(_series, verb="hatvalues", measure="hat", fill=0.0)
    return cast("pd.Series[float]", dispatch("hatvalues", general, fit))


def rstandard(fit: Fit, type: str | None = None) -> pd.Series[float]:
    """The standardised residuals: each residual over its estimated standard deviation.

    Parameters
    ----------
    fit : fitted model
        A fit from `lm`, `aov` or `glm`.
    type : str, optional
        For `lm`, "sd.1" (the default), or "predictive" for the leave-one-out residuals, whose
        squares add up to PRESS. For `glm`, "deviance" (the default) or "pearson".

    Returns
    -------
    pandas.Series
        The residuals, with NaN where the leverage is one. It has the index of the data, without
        rows of weight zero. Under `na_exclude`, incomplete rows are NaN.

    References
    ----------
    Cook, R. D. and Weisberg, S. (1982). Residuals and Influence in Regression. Chapman and Hall.

    Examples
    --------
    >>> rprint(rstandard(lm("dist ~ speed", data=cars)).head(2))
            1         2
    0.2660415 0.8189327
    """
    influence = Influence(fit, "rstandard")
    kinds = influence.fit.standardisations
    kind = kinds[0] if type is None else match_choice("type", type, kinds)
    values = influence.predictive if kind == "predictive" else influence.standardised(kind)
    return cast("pd.Series[float]", influence.by_row(values))


def rstudent(fit: Fit) -> pd.Series[float]:
    """The studentised residuals, each scaled by the standard deviation of the fit without its row.

    Parameters
    ----------
    fit : fitted model
        A fit from `lm`, `aov` or `glm`.

    Returns
    -------
    pandas.Series
        The residuals, with NaN where the leverage is one. For `glm` they are Williams's
        approximation. It has the index of the data, without rows of weight zero. Under
        `na_exclude`, incomplete rows are NaN.

    References
    ----------
    Cook, R. D. and Weisberg, S. (1982). Residuals and Influence in Regression. Chapman and Hall.
    Williams, D. A. (1987). Generalized linear model diagnostics using the deviance and single case
        deletions. Applied Statistics 36, 181-191.

    Examples
    --------
    >>> rprint(rstudent(lm("dist ~ speed", data=cars)).head(2))
            1         2
    0.2634500 0.8160784
    """
    return _series(fit, "rstudent")


def cooks_distance(fit: Fit) -> pd.Series[float]:
    """Cook's distance: how far the coefficients move when each row is left out.

    Parameters
    ----------
    fit : fitted model
        A fit from `lm`, `aov` or `glm`.

    Returns
    -------
    pandas.Series
        The distances, r² h / (p (1 − h)), for the standardised Pearson residual r, the leverage h
        and the rank p. It has the index of the data, without rows of weight zero. Under
        `na_exclude`, incomplete rows are NaN.

    References
    ----------
    Cook, R. D. and Weisberg, S. (1982). Residuals and Influence in Regression. Chapman and Hall.

    Examples
    --------
    >>> rprint(cooks_distance(lm("dist ~ speed", data=cars)).nlargest(1))
           49
    0.3403959
    """
    return _series(fit, "cooks_distance")


def dffits(fit: Fit) -> pd.Series[float]:
    """How many standard errors each row's fitted value moves when the row is left out.

    Parameters
    ----------
    fit : fitted model
        A fit from `lm`, `aov` or `glm`.

    Returns
    -------
    pandas.Series
        The fitted value with the row less that without it, in standard errors. It has the index of
        the data, without rows of weight zero. Under `na_exclude`, incomplete rows are NaN.

    References
    ----------
    Belsley, D. A., Kuh, E. and Welsch, R. E. (1980). Regression Diagnostics. Wiley.

    Examples
    --------
    >>> rprint(dffits(lm("dist ~ speed", data=cars)).nlargest(1), digits=3)
     49
    0.9
    """
    return _series(fit, "dffits")


def covratio(fit: Fit) -> pd.Series[float]:
    """How the covariance of the coefficients changes when each row is left out.

    Parameters
    ----------
    fit : fitted model
        A fit from `lm`, `aov` or `glm`.

    Returns
    -------
    pandas.Series
        The determinant of the covariance matrix without the row, over that with it. It has the
        index of the data, without rows of weight zero. Under `na_exclude`, incomplete rows are NaN.

    References
    ----------
    Belsley, D. A., Kuh, E. and Welsch, R. E. (1980). Regression Diagnostics. Wiley.

    Examples
    --------
    >>> rprint(covratio(lm("dist ~ speed", data=cars)).head(2), digits=3)
       1    2
    1.17 1.15
    """
    return _series(fit, "covratio")


def dfbeta(fit: Fit) -> pd.DataFrame:
    """How far each coefficient moves when each row is left out.

    Parameters
    ----------
    fit : fitted model
        A fit from `lm`, `aov` or `glm`.

    Returns
    -------
    pandas.DataFrame
        The estimate with the row less that without it, which for `glm` is a one-step approximation.
        It has a column for each coefficient that is not aliased, and the index of the data, without
        rows of weight zero. Under `na_exclude`, incomplete rows are 0.

    References
    ----------
    Belsley, D. A., Kuh, E. and Welsch, R. E. (1980). Regression Diagnostics. Wiley.

    Examples
    --------
    >>> rprint(dfbeta(lm("dist ~ speed", data=cars)).head(1), digits=3)
      (Intercept)   speed
    1       0.644 -0.0362
    """
    return _table(fit, "dfbeta")


def dfbetas(fit: Fit) -> pd.DataFrame:
    """How many standard errors each coefficient moves when each row is left out.

    Parameters
    ----------
    fit : fitted model
        A fit from `lm`, `aov` or `glm`.

    Returns
    -------
    pandas.DataFrame
        `dfbeta` over standard errors that use the residual standard deviation without the row. It
        has a column for each coefficient that is not aliased, and the index of the data, without
        rows of weight zero. Under `na_exclude`, incomplete rows are 0.

    References
    ----------
    Belsley, D. A., Kuh, E. and Welsch, R. E. (1980). Regression Diagnostics. Wiley.

    Examples
    --------
    >>> rprint(dfbetas(lm("dist ~ speed", data=cars)).head(1), digits=3)
      (Intercept)   speed
    1      0.0944 -0.0862
    """
    return _table(fit, "dfbetas")


def _series(fit: Fit, verb: str, measure: str = "", fill: float = np.nan) -> pd.Series[float]:
    """A measure of `Influence`, by default the one that is named after the verb."""
    influence = Influence(fit, verb)
    values = getattr(influence, measure or verb)
    return cast("pd.Series[float]", influence.by_row(values, fill=fill))


def _table(fit: Fit, verb: str) -> pd.DataFrame:
    influence = Influence(fit, verb)
    values = getattr(influence, verb)
    return cast(pd.DataFrame, influence.by_row(values, influence.fit.kept_names, 0.0))
