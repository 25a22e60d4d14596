"""R's low-level functions of influence: `lm_influence` and `hat`."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pylm.errors import DataError
from pylm.fits.fit import Fit
from pylm.floats import Floats, numeric_argument
from pylm.inference.diagnostics.influence import Influence
from pylm.linalg.triangle import triangle_of
from pylm.printing.lists import format_list
from pylm.printing.record import Record


def lm_influence(model: Fit, do_coef: bool = True) -> LeaveOneOut:
    """The quantities from which the measures of each row's influence are made.

    Parameters
    ----------
    model : fitted model
        A fit from `lm`, `aov` or `glm`.
    do_coef : bool, default True
        Whether to give `coefficients`.

    Returns
    -------
    LeaveOneOut
        hat
            The leverage of each row.
        coefficients
            How far each coefficient moves when the row is left out, or None.
        sigma
            The residual standard deviation without the row.
        wt_res
            The weighted residuals, or for `glm` the deviance residuals.

    References
    ----------
    Belsley, D. A., Kuh, E. and Welsch, R. E. (1980). Regression Diagnostics. Wiley.

    Examples
    --------
    >>> rprint(lm_influence(lm("dist ~ speed", data=cars)).sigma.tail(2))
          49       50
    14.09546 15.52867
    """
    influence = Influence(model, "lm_influence")
    fit, changes = influence.fit, None
    if do_coef:
        changes = influence.by_row(influence.dfbeta, fit.kept_names, 0.0)
    # Leaving out a row that was not used changes nothing.
    sigma = math.sqrt(fit.deviance / (fit.df_residual or math.nan))
    return LeaveOneOut(
        influence.by_row(influence.hat, fill=0.0),
        changes,
        influence.by_row(influence.sigma, fill=sigma),
        influence.by_row(influence.deviance.copy()),
    )


@dataclass(frozen=True, eq=False, repr=False)
class LeaveOneOut(Record):
    """The result of `lm_influence`."""

    field_names = "coefficients hat sigma wt_res"
    hat: pd.Series[float]
    coefficients: pd.DataFrame | None
    sigma: pd.Series[float]
    wt_res: pd.Series[float]

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        names = ("hat", "coefficients", "sigma", "wt.res")
        members = {name: getattr(self, name.replace(".", "_")) for name in names}
        return format_list({k: each for k, each in members.items() if each is not None}, digits)


def hat(x: ArrayLike, intercept: bool = True) -> Floats:
    """The leverage of each row of a design matrix. For a fit, use `hatvalues`.

    Parameters
    ----------
    x : array_like
        A matrix, or one predictor.
    intercept : bool, default True
        Whether to add a column of ones. That does no harm if there already is one.

    Returns
    -------
    ndarray
        The diagonal of the hat matrix.

    Examples
    --------
    >>> rprint(hat([1, 2, 4, 8]))
    [1] 0.5130435 0.3565217 0.2521739 0.8782609
    """
    matrix = np.atleast_1d(numeric_argument("x", x))
    if matrix.ndim > 2 or not len(matrix) or not np.isfinite(matrix).all():
        raise DataError("'x' must be a matrix of finite numbers, with none missing")
    ones = [np.ones(len(matrix))] * intercept
    columns = np.vstack([*ones, matrix.T])
    triangle = triangle_of(columns.T.copy(order="F"))
    rotated = triangle.inverse.T @ columns[triangle.kept]
    return np.asarray(np.einsum("ij,ij->j", rotated, rotated))
