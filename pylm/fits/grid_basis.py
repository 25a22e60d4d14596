"""The protocol behind marginal means: a fit's predictions on a grid, as linear functions.

A `LinearFit` has it for nothing. Another model, or one whose predictions are not X b, supplies

``own_grid_basis(self, grid, covariance, **options) -> GridBasis``
    `grid` is a `ModelFrame` of the predictors, with a row for each point. `covariance` is what the
    user's ``vcov=`` chose, or None. The options are the model's own, such as ``mode``.
``own_grid_design(self) -> Design``
    The design whose variables span the grid, if the fit has no `design`.

References
----------
Searle, S. R., Speed, F. M. and Milliken, G. A. (1980). Population marginal means in the linear
    model: an alternative to least squares means. The American Statistician 34, 216-221.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from pylm.design.frames import ModelFrame
from pylm.fits.covariance import Covariance
from pylm.fits.linear import LeastSquaresFit, LinearFit
from pylm.fits.links import Link
from pylm.floats import Floats
from pylm.linalg.estimability import column_lengths, null_space
from pylm.linalg.panels import design_matrix
from pylm.linalg.triangle import triangle_of


class GridBasis(NamedTuple):
    """The prediction at each point of a grid is ``functions @ coefficients + offset``."""

    functions: Floats
    coefficients: Floats
    """An aliased coefficient is zero here, and so are its entries in `covariance`."""
    covariance: Floats
    df: float | Callable[[Floats], float]
    """A number, or a function of one linear function. It is infinite or NaN for z tests."""
    null_space: Floats | None = None
    """Orthonormal columns, orthogonal to every estimable function divided by `column_lengths`."""
    offset: Floats | None = None
    link: Link | None = None
    factors: Mapping[str, Sequence[str]] = {}
    """The levels of further factors, such as the categories of the response.

    `functions` then has the rows of the whole grid for each combination, the first varying fastest.
    """
    estimate_name: str = "emmean"
    """The heading of the estimates."""
    response_name: str = "response"
    """Their heading once the link is undone, such as "prob" or "rate"."""
    notes: Sequence[str] = ()
    """Lines to print under a table of means."""
    column_lengths: Floats | float = 1.0
    """Those of the design, so that what is estimable does not depend on a covariate's units."""


def linear_basis(fit: LinearFit, grid: ModelFrame, covariance: Covariance | None) -> GridBasis:
    """The basis of a fit whose linear predictor is X b plus any offset."""
    block, aliased = fit.design.block(grid), np.isnan(fit.estimates)
    matrix = fit.covariance() if covariance is None else covariance.matrix
    # As in emmeans, the other families have z tests even if their dispersion is estimated.
    df = fit.test_df if covariance is None else covariance.df
    df = df if fit.deviance_family in ("gaussian", "Gamma") else math.inf
    basis = GridBasis(
        design_matrix(fit.design.layout, block),
        np.where(aliased, 0.0, fit.estimates),
        np.where(aliased | aliased[:, None], 0.0, matrix),
        df,
        offset=block.offset,
        link=fit.link,
        response_name=_response_name(fit.deviance_family),
    )
    if not aliased.any():
        return basis
    if isinstance(fit, LeastSquaresFit):
        triangle = fit.triangle
    else:
        triangle = triangle_of(design_matrix(fit.design.layout, fit.block()))
    lengths = column_lengths(triangle)
    return basis._replace(null_space=null_space(triangle, lengths), column_lengths=lengths)


def _response_name(family: str) -> str:
    if family.endswith("binomial"):
        return "prob"
    return "rate" if family.endswith("poisson") else "response"
