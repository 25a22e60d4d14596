"""The one meaning of `vcov=`: a matrix, a function of the fit, a type or a cluster formula."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pylm.errors import ArgumentError, warn
from pylm.fits.covariance import Covariance
from pylm.fits.linear import ScoredFit
from pylm.fits.parametric import ParametricFit
from pylm.floats import Floats
from pylm.inference.uncertainty.clusters import vcovCL
from pylm.inference.uncertainty.sandwich import HC_TYPES, label_and_df_of, sandwich, vcovHC
from pylm.linalg.blocks import Integers
from pylm.syntax.formulas import Formula, formula_text

CovarianceChoice = ArrayLike | str | Formula | Callable[..., ArrayLike] | None
# Rounding does not make the two sides of a matrix of correlations differ by this much.
_ASYMMETRY = 0.01


def chosen_covariance(fit: ParametricFit, vcov: CovarianceChoice, **options: Any) -> Covariance:
    """The covariance that `vcov` asks for. `options` are for a `vcov` that is a function."""
    if options and not callable(vcov):
        raise ArgumentError(f"'{next(iter(options))}' is used only when 'vcov' is a function")
    if vcov is None:
        return Covariance(fit.covariance(), fit.covariance_label, fit.test_df)
    if isinstance(vcov, str | Formula):
        if own := fit.covariance_of_kind(vcov):
            return own
        vcov = _of_kind(fit, vcov)
    elif callable(vcov):
        vcov = vcov(fit, **options)
    label, df = label_and_df_of(vcov)
    return Covariance(_aligned(vcov, fit), label, df or _usual_df(fit))


def _usual_df(fit: ParametricFit) -> float:
    """The df of the fit's tests, but not those that came from the clusters of its own errors."""
    return fit.df_residual if fit.covariance_label and fit.test_df < math.inf else fit.test_df


def _of_kind(fit: ParametricFit, kind: str | Formula) -> pd.DataFrame:
    if "~" in (text := formula_text(kind)):
        return vcovCL(fit, kind)
    if text not in HC_TYPES:
        raise ArgumentError(
            f"'vcov' must be a type ({', '.join(sorted(HC_TYPES))}), a formula of clusters such as"
            f' "~firm", a function or a matrix, not {text!r}'
        )
    # These two types need no hat values, so they serve every model that has scores.
    if text in ("HC0", "HC1") and not isinstance(fit.members[0], ScoredFit):
        return sandwich(fit, adjust=text == "HC1")
    return vcovHC(fit, text)


def covered_places(covariance: object, fit: ParametricFit) -> Integers:
    """The place among the fit's coefficients of each row of a matrix."""
    names = list(fit.coefficient_names)
    try:
        matrix = np.asarray(covariance)
    except ValueError:  # Its rows differ in length.
        matrix = np.empty(0)
    if matrix.ndim != 2 or len(matrix) != len(matrix.T) or matrix.dtype.kind not in "fiu":
        raise ArgumentError(
            "'vcov' must be a square matrix of numbers, a function such as vcovHC that gives one, a"
            ' type such as "HC1", or a formula of clusters such as "~firm"'
        )
    places = np.flatnonzero(~np.isnan(fit.estimates) | (len(matrix) == len(names)))
    if isinstance(covariance, pd.DataFrame) and type(covariance.index) is not pd.RangeIndex:
        labels = covariance.index.tolist()
        if labels != [names[place] for place in places]:
            if unknown := [name for name in labels if name not in names]:
                raise ArgumentError(f"'vcov' is of another model: the fit has no '{unknown[0]}'")
            places = np.array([names.index(name) for name in labels], np.intp)
        if (columns := covariance.columns.tolist()) != labels and set(columns) == set(labels):
            raise ArgumentError("'vcov' must have its rows and its columns in the same order")
    if len(matrix) != len(places):
        raise ArgumentError(f"'vcov' has {len(matrix)} rows, for {len(names)} coefficients")
    return places


def _aligned(covariance: object, fit: ParametricFit) -> Floats:
    """The matrix in the order of the fit's coefficients, with NaN for those that it lacks."""
    places, width = covered_places(covariance, fit), len(fit.estimates)
    aligned = np.full((width, width), np.nan)
    aligned[np.ix_(places, places)] = np.asarray(covariance)
    check_symmetric(aligned)
    if (is_negative := aligned.diagonal() < 0).any():
        name = fit.coefficient_names[int(is_negative.argmax())]
        warn(
            f"'vcov' gives '{name}' a negative variance, so it has no standard error; with several"
            " clusterings, use vcovCL(..., fix=True)"
        )
    return aligned


def check_symmetric(covariance: Floats) -> None:
    with np.errstate(invalid="ignore"):
        scales = np.sqrt(covariance.diagonal())
        if (np.abs(covariance - covariance.T) > _ASYMMETRY * np.outer(scales, scales)).any():
            raise ArgumentError("'vcov' is not symmetric, so it is no covariance matrix")
