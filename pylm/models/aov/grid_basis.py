"""The marginal means of an analysis in several strata.

Each coefficient comes from the last stratum that estimates it, and the strata are independent. The
grand mean takes its variance from the first error stratum.

References
----------
Satterthwaite, F. E. (1946). An approximate distribution of estimates of variance components.
    Biometrics Bulletin 2, 110-114.
"""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from pylm.design.designs import Design, design_of
from pylm.design.encodings import Categorical, Encoding
from pylm.design.frames import ModelFrame
from pylm.errors import ArgumentError
from pylm.fits.covariance import Covariance
from pylm.fits.grid_basis import GridBasis
from pylm.floats import Floats
from pylm.linalg.panels import design_matrix
from pylm.linalg.triangle import covariance_root

if TYPE_CHECKING:
    from pylm.models.aov.strata import MultistratumAnalysis

_NOTE = "Warning: EMMs are biased unless design is perfectly balanced"


def strata_basis(
    fit: MultistratumAnalysis, grid: ModelFrame, covariance: Covariance | None
) -> GridBasis:
    if covariance is not None:
        raise ArgumentError(f"'vcov' does not apply to {fit.description}")
    if len(fit.error_strata) == len(fit.strata):
        raise ArgumentError("marginal means need an intercept in a model with Error()")
    fit = fit.with_design(design := _summing_to_zero(fit.design))
    width, errors = len(design.column_names), fit.error_strata
    # The estimate of a column is one of `targets` times the coefficients: the grand mean includes
    # the means of the other columns, and an estimate includes the columns that are aliased with it.
    targets, estimates, sources = np.eye(width), np.zeros(width), np.full(width, -1)
    for number, stratum in enumerate(fit.strata.values()):
        triangle, kept = stratum.triangle, stratum.triangle.kept
        targets[kept], sources[kept] = triangle.solve(triangle.factor), number
        estimates[kept] = triangle.solve(triangle.effects)[:, 0]
    weights = np.linalg.inv(targets)
    parts = np.zeros((len(errors), width, width))
    has_error = sources >= 0
    for number, stratum in enumerate(fit.strata.values()):
        own, error = sources == number, max(number - 1, 0)
        if errors[error].df_residual:
            root = (
                weights[:, own]
                @ covariance_root(stratum.triangle)[own]
                * errors[error].residual_scale
            )
            parts[error] += root @ root.T
        else:
            has_error &= ~own
    df = np.array([max(error.df_residual, 1) for error in errors])

    def satterthwaite(function: Floats) -> float:
        variances = parts @ function @ function
        with np.errstate(invalid="ignore"):
            return float(1 / np.sum((variances / variances.sum()) ** 2 / df))

    block = design.block(grid)
    return GridBasis(
        design_matrix(design.layout, block),
        weights @ estimates,
        parts.sum(axis=0),
        satterthwaite,
        None if has_error.all() else np.linalg.qr(weights[:, ~has_error]).Q,
        block.offset,
        notes=(_NOTE,),
    )


def _summing_to_zero(design: Design) -> Design:
    """With such contrasts, a main effect and an interaction can lie in different strata."""

    def recoded(encoding: Encoding) -> Encoding:
        if isinstance(encoding, Categorical):
            coding = encoding.coding(full=False)[0]
            if not np.allclose(coding.to_columns(np.ones(coding.cells)), 0):
                return replace(encoding, contrasts="contr.sum")
        return encoding

    return design_of(design.terms, [recoded(each) for each in design.encodings])
