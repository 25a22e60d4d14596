"""Sandwich covariances of independent rows, whose variances may differ."""

from __future__ import annotations

import math

import numpy as np
import pandas as pd

from pylm.errors import ArgumentError, FitError, match_choice, warn
from pylm.fits.dispatch import refuse
from pylm.fits.fit import Fit
from pylm.fits.linear import LeastSquaresFit
from pylm.fits.parametric import ParametricFit
from pylm.floats import Floats
from pylm.inference.diagnostics.influence import Influence
from pylm.inference.predictor import first_labels
from pylm.linalg.cluster_leverage import FULL_LEVERAGE
from pylm.linalg.coded_scores import sandwich_covariance
from pylm.linalg.scores import Scores

HC_TYPES = ("HC3", "const", "HC0", "HC1", "HC2", "HC4", "HC4m", "HC5")


def sandwich(fit: Fit, *, adjust: bool = False) -> pd.DataFrame:
    """The basic sandwich covariance, which holds even if the model's variances are wrong.

    Parameters
    ----------
    fit : fitted model
        A fit from `lm`, `aov`, `glm`, `glm_nb`, `rlm`, `nls`, `ivreg`, `feols`, `fepois`, `polr`
        or `multinom`.
    adjust : bool, default False
        Whether to multiply by n / (n − p).

    Returns
    -------
    pandas.DataFrame
        A row and a column for each coefficient that is not aliased. Any `vcov=` takes it.

    References
    ----------
    Zeileis, A. (2006). Object-oriented computation of sandwich estimators. Journal of Statistical
        Software 16(9).

    Examples
    --------
    >>> rprint(sandwich(lm("dist ~ speed", data=cars)), digits=4)
                (Intercept)   speed
    (Intercept)      30.712 -2.0736
    speed            -2.074  0.1589
    """
    model, scores = scores_of(fit, "sandwich")
    factor = small_sample_factor(scores) if adjust else 1.0
    return labelled(model, factor * sandwich_covariance(scores), "HC1" if adjust else "HC0")


def vcovHC(fit: Fit, type: str = "HC3") -> pd.DataFrame:
    """The heteroscedasticity-consistent covariance matrix of the coefficients.

    Parameters
    ----------
    fit : fitted model
        A fit from `lm`, `aov`, `glm`, `glm_nb`, `rlm`, `ivreg`, `feols` or `fepois`, of one
        response or several.
    type : str, default "HC3"
        The estimator. "const" assumes a constant variance. "HC0", or "HC", is White's. "HC1"
        multiplies that by n / (n − p). "HC2" and "HC3" divide each squared residual by 1 − h and by
        (1 − h)², for the leverage h. "HC4", "HC4m" and "HC5" take higher powers of 1 − h where the
        leverage is high.

    Returns
    -------
    pandas.DataFrame
        A row and a column for each coefficient that is not aliased. Any `vcov=` takes it.

    References
    ----------
    White, H. (1980). A heteroskedasticity-consistent covariance matrix estimator and a direct test
        for heteroskedasticity. Econometrica 48, 817-838.
    MacKinnon, J. G. and White, H. (1985). Some heteroskedasticity-consistent covariance matrix
        estimators with improved finite sample properties. Journal of Econometrics 29, 305-325.
    Cribari-Neto, F. (2004). Asymptotic inference under heteroskedasticity of unknown form.
        Computational Statistics & Data Analysis 45, 215-233.

    Examples
    --------
    >>> rprint(vcovHC(lm("dist ~ speed", data=cars)), digits=4)
                (Intercept)   speed
    (Intercept)       35.19 -2.3899
    speed             -2.39  0.1828
    """
    kind = match_choice("type", "HC0" if str(type) == "HC" else type, HC_TYPES)
    model, scores = scores_of(fit, "vcovHC")
    if (hat := _hat_values(model)) is None:
        raise ArgumentError(f"{fit.refusal('vcovHC')}, which has no hat values; use sandwich()")
    if kind == "const" and len(fit.members) > 1:
        warn("not implemented for 'mlm' objects, using vcov() instead")
        return labelled(model, model.covariance(), kind)
    if kind == "const":
        common = np.hypot.reduce(scores.multipliers[0]) / math.sqrt(model.df_residual or math.nan)
        counted = np.ones(scores.block.size) if scores.weights is None else scores.weights > 0
        constant = scores._replace(multipliers=common * counted[None])
        return labelled(model, sandwich_covariance(constant), kind)
    if rows := _rows_of_full_leverage(model, hat):
        problem = "close to singular" if kind in ("HC0", "HC1") else "unstable or undefined"
        warn(
            f"{kind} covariances are {problem} for hat values close to 1, as in observations {rows}"
        )
    return _corrected_sandwich(model, scores, hat, kind)


def hccm(model: Fit, type: str = "hc3", singular_ok: bool = True) -> pd.DataFrame:
    """The heteroscedasticity-corrected covariance matrix of a linear model, as in R's car.

    It has the values of `vcovHC`, but a row with a hat value of one is an error.

    Parameters
    ----------
    model : fitted model
        A fit from `lm` or `aov`.
    type : {"hc3", "hc0", "hc1", "hc2", "hc4"}
        The estimator, as in `vcovHC`.
    singular_ok : bool, default True
        Whether aliased coefficients are left out. If False, they are an error.

    Returns
    -------
    pandas.DataFrame
        A row and a column for each coefficient that is not aliased. Any `vcov=` takes it.

    References
    ----------
    Long, J. S. and Ervin, L. H. (2000). Using heteroscedasticity consistent standard errors in the
        linear regression model. The American Statistician 54, 217-224.

    Examples
    --------
    >>> rprint(hccm(lm("dist ~ speed", data=cars), type="hc1"), digits=4)
                (Intercept)   speed
    (Intercept)       31.99 -2.1600
    speed             -2.16  0.1656
    """
    kind = match_choice("type", type, ("hc3", "hc0", "hc1", "hc2", "hc4")).upper()
    scores = scores_of(model, "hccm")[1]
    if not isinstance(model, LeastSquaresFit) or model.link is not None:
        raise ArgumentError(f"hccm() does not apply to {model.description}; use vcovHC()")
    model.check_rank(singular_ok)
    if rows := _rows_of_full_leverage(model, hat := Influence(model, "hccm").hat):
        raise FitError(f"hccm() is singular or undefined, as the hat values are 1 in rows {rows}")
    return _corrected_sandwich(model, scores, hat, kind)


def scores_of(fit: object, verb: str) -> tuple[ParametricFit, Scores]:
    """The fit with its scores, or a refusal in the name of `verb`."""
    if not isinstance(fit, ParametricFit) or (scores := fit.scores_and_bread()) is None:
        refuse(verb, fit)
    return fit, scores


def small_sample_factor(scores: Scores, less: int = 0) -> float:
    """(n − less) / (n − p), where p counts all the coefficients that are not aliased."""
    df = scores.observations - scores.root.any(axis=1).sum()
    return float((scores.observations - less) / df) if df > 0 else math.nan


def labelled(
    fit: ParametricFit, covariance: Floats, label: str, df: float | None = None
) -> pd.DataFrame:
    """The covariance of the coefficients that are not aliased, with a `label` for reports.

    `df` is for a covariance whose tests have other degrees of freedom than the fit's.
    """
    frame = fit.kept_part((covariance + covariance.T) / 2)
    # Arithmetic on a frame keeps its attrs, so the trace tells whether the label still holds.
    frame.attrs["covariance"] = [label, df, _trace(frame)]
    return frame


def label_and_df_of(matrix: object) -> tuple[str, float | None]:
    """What `labelled` said of a matrix, if it has not been changed since."""
    if isinstance(matrix, pd.DataFrame) and "covariance" in matrix.attrs:
        label, df, trace = matrix.attrs["covariance"]
        if trace == _trace(matrix):
            return label, df
    return "user-supplied", None


def _trace(frame: pd.DataFrame) -> str:
    """As text, because pandas compares attrs, and NaN equals nothing."""
    return repr(frame.to_numpy().trace())


def _hat_values(fit: ParametricFit) -> Floats | None:
    """The leverage of each row in use; None for a model that has no such thing."""
    single = fit.members[0]
    return (
        Influence(single, "vcovHC").hat if isinstance(single, LeastSquaresFit) else fit.leverages()
    )


def _rows_of_full_leverage(fit: Fit, hat: Floats) -> str:
    is_full = hat > FULL_LEVERAGE
    return first_labels(fit.frame.in_memory().index[is_full]) if is_full.any() else ""


def _corrected_sandwich(fit: ParametricFit, scores: Scores, hat: Floats, kind: str) -> pd.DataFrame:
    count = scores.observations
    with np.errstate(all="ignore"):
        multipliers = scores.multipliers * _correction(kind, hat, count, count - fit.df_residual)
    multipliers[np.isinf(multipliers)] = np.nan
    return labelled(fit, sandwich_covariance(scores._replace(multipliers=multipliers)), kind)


def _correction(kind: str, hat: Floats, count: int, rank: int) -> Floats | float:
    """MacKinnon and White's (1985) factors for the residuals, and Cribari-Neto's from HC4 on."""
    if kind in ("HC0", "HC1"):
        return 1.0 if kind == "HC0" else float(np.sqrt(np.divide(count, count - rank)))
    if kind in ("HC2", "HC3"):
        return 1 / (np.sqrt(1 - hat) if kind == "HC2" else 1 - hat)
    relative = hat * count / rank
    if kind == "HC4":
        power = np.minimum(relative, 4)
    elif kind == "HC4m":
        power = np.minimum(relative, 1) + np.minimum(relative, 1.5)
    else:
        power = np.minimum(relative, max(4, 0.7 * relative.max())) / 2
    return np.asarray((1 - hat) ** (-power / 2))
