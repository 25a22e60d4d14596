"""`lm_fit` and `glm_fit`, which take a design matrix in place of a formula."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pylm.errors import ArgumentError, DataError, FitError, match_choice
from pylm.floats import Floats, numeric_argument
from pylm.linalg.blocks import Block
from pylm.linalg.layout import Layout
from pylm.linalg.least_squares import least_squares
from pylm.linalg.triangle import RANK_TOLERANCE
from pylm.models.glm.families import gaussian
from pylm.models.glm.family import Family
from pylm.models.glm.model import glm
from pylm.models.lm.model import checked_tolerance
from pylm.printing.labels import label_texts, matrix_frame, named_vector
from pylm.printing.lists import format_list
from pylm.printing.record import Record
from pylm.results.row_numbers import is_default_index
from pylm.rlang.python_data.tables import check_aligned

_FIELDS_BY_ROW = "residuals", "fitted_values", "linear_predictors", "weights", "prior_weights", "y"


@dataclass(frozen=True, eq=False, repr=False)
class MatrixFit(Record):
    """The result of `lm_fit`, which prints as R's list does."""

    field_names = "coefficients df_residual fitted_values rank residuals"
    coefficients: Any
    residuals: Any
    fitted_values: Any
    rank: int
    df_residual: int

    def own_residuals(self) -> Any:
        return self.residuals

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        fields = {name.replace("_", "."): value for name, value in vars(self).items()}
        return format_list(fields, digits)


@dataclass(frozen=True, eq=False, repr=False)
class GeneralisedMatrixFit(MatrixFit):
    """The result of `glm_fit`."""

    field_names = (
        "aic boundary converged deviance df_null family iter linear_predictors null_deviance"
        " prior_weights weights y"
    )
    family: Family
    linear_predictors: Any
    deviance: float
    aic: float
    null_deviance: float
    iter: int
    weights: Any
    prior_weights: Any
    df_null: int
    y: Any
    converged: bool
    boundary: bool


def lm_fit(
    x: ArrayLike,
    y: ArrayLike,
    offset: ArrayLike | None = None,
    method: str = "qr",
    tol: float = RANK_TOLERANCE,
    singular_ok: bool = True,
) -> MatrixFit:
    """Least squares on a design matrix, without the work of reading a formula.

    Parameters
    ----------
    x : array_like
        The design matrix, with a column of ones if there is to be an intercept.
    y : array_like
        The response, or a matrix of responses. No value may be missing.
    offset : array_like, optional
        A known part of the response.
    method : {"qr"}, default "qr"
        The method, of which there is one.
    tol : float, default 1e-7
        A column is aliased if the earlier ones leave less than this share of its length.
    singular_ok : bool, default True
        Whether an aliased coefficient is NaN. If False, it is an error.

    Returns
    -------
    MatrixFit
        coefficients
            The estimates, under the names of the columns of `x`, or else "x1", "x2" and so on.
        residuals, fitted_values
            They have the shape and the labels of `y`.
        rank, df_residual
            The number of columns that are not aliased, and the residual degrees of freedom.

    Examples
    --------
    >>> rprint(lm_fit(model_matrix("~ wt", mtcars), mtcars["mpg"]).coefficients)
    (Intercept)          wt
      37.285126   -5.344472
    """
    match_choice("method", method, ("qr",))
    design, names = _design(x, y=y, offset=offset)
    size, width = design.shape
    response = _finite("y", y, size)
    known = 0.0 if offset is None else _finite("offset", offset, size).reshape(size, -1)
    if np.shape(known)[1:] not in ((), (1,), response.shape[1:]):
        raise ArgumentError("'offset' must have one column, or one for each column of 'y'")
    net = response.reshape(size, -1) - known
    block = Block(size, list(design.T), responses=list(net.T))
    solution = least_squares(Layout.of_columns(width), block, checked_tolerance(tol))
    estimates, rank = solution.coefficients, solution.triangle.rank
    if rank < width and not singular_ok:
        raise FitError("singular fit encountered")
    if solution.residuals is None:
        residuals = net - design @ np.where(np.isnan(estimates), 0.0, estimates)
    else:
        residuals = solution.residuals.T
    residuals = residuals.reshape(response.shape)
    names = names or [f"x{number + 1}" for number in range(width)]
    if estimates.shape[1] == 1:
        coefficients: Any = named_vector(estimates[:, 0], names)
    else:
        coefficients = matrix_frame(estimates, names, _column_names(y))
    fitted = response - residuals
    return MatrixFit(coefficients, _like(y, residuals), _like(y, fitted), rank, size - rank)


def glm_fit(
    x: ArrayLike,
    y: ArrayLike,
    weights: ArrayLike | None = None,
    start: ArrayLike | None = None,
    etastart: ArrayLike | None = None,
    mustart: ArrayLike | None = None,
    offset: ArrayLike | None = None,
    family: Family | Callable[[], Family] | str = gaussian,
    control: Mapping[str, float] | None = None,
    intercept: bool = True,
    singular_ok: bool = True,
) -> GeneralisedMatrixFit:
    """A generalised linear model on a design matrix.

    Parameters
    ----------
    x : array_like
        The design matrix, with a column of ones if there is to be an intercept.
    y : array_like
        The response, in any form that the family takes. No value may be missing.
    weights, start, etastart, mustart, offset : array_like, optional
        As for `glm`.
    family, control, singular_ok
        As for `glm`.
    intercept : bool, default True
        Whether the null model is the mean of the response. If False, it is the offset alone.

    Returns
    -------
    GeneralisedMatrixFit
        It has these fields of `glm`: `coefficients`, `residuals`, `fitted_values`, `rank`,
        `family`, `linear_predictors`, `deviance`, `aic`, `null_deviance`, `iter`, `weights`,
        `prior_weights`, `df_residual`, `df_null`, `y`, `converged` and `boundary`.

    Examples
    --------
    >>> rprint(glm_fit(model_matrix("~ wt", mtcars), mtcars["am"], family=binomial).deviance)
    [1] 19.17608
    """
    if callable(weights) or isinstance(weights, Family | str):
        raise ArgumentError("as in R, the order is x, y, weights; name the family, as in family=")
    by_row = {"weights": weights, "etastart": etastart, "mustart": mustart, "offset": offset}
    design, names = _design(x, y=y, **by_row)
    given: dict[str, Any] = {
        name: _finite(name, value, len(design))
        for name, value in by_row.items()
        if value is not None
    }
    unlabelled = y.to_numpy() if isinstance(y, pd.DataFrame) else y
    variables = {"x": design, "y": y.array if isinstance(y, pd.Series) else unlabelled}
    given |= {"control": control, "singular_ok": singular_ok, "scope": variables}
    fit = glm("y ~ 0 + x", family, na_action="na.fail", start=start, **given)
    fields = {name: getattr(fit, name) for name in GeneralisedMatrixFit.__dataclass_fields__}
    labels = y.iloc[:, 0] if isinstance(y, pd.DataFrame) else y
    fields |= {name: _like(labels, fields[name].to_numpy()) for name in _FIELDS_BY_ROW}
    mean = fit.totals.weighted_sum / fit.totals.weight if intercept else None
    fields["null_deviance"] = fit.total(lambda rows: rows.null_deviance(mean))
    fields["df_null"] = fit.nobs - bool(intercept)
    fields["coefficients"] = named_vector(fit.estimates, names) if names else fit.estimates
    return GeneralisedMatrixFit(**fields)


def _design(x: ArrayLike, **by_row: object) -> tuple[Floats, Sequence[str] | None]:
    """The numbers and the column names of `x`. All that have row labels must have the same."""
    given = {"x": x, **by_row}
    labels = {k: v.index for k, v in given.items() if isinstance(v, pd.Series | pd.DataFrame)}
    for name, index in labels.items():
        check_aligned(index, next(iter(labels.values())), name)
    if (matrix := numeric_argument("x", x)).ndim != 2 or not matrix.size:
        raise ArgumentError(
            "'x' must be a matrix with at least one row and one column; the order is x, then y"
        )
    return _finite("x", matrix, len(matrix)), _column_names(x)


def _finite(name: str, given: object, size: int) -> Floats:
    values = numeric_argument(name, given)
    if values.shape[:1] != (size,) or values.ndim > 2 or not values.size:
        raise ArgumentError(f"incompatible dimensions: '{name}' must have {size} rows, as 'x' has")
    if not np.isfinite(values).all():
        raise DataError(f"NA/NaN/Inf in '{name}'")
    return values


def _column_names(matrix: object) -> Sequence[str] | None:
    if isinstance(matrix, pd.DataFrame) and not is_default_index(matrix.columns):
        return label_texts(matrix.columns)
    return None


def _like(given: object, values: Floats) -> Any:
    """`values` with the labels of what was `given`, if it had any."""
    if isinstance(given, pd.DataFrame):
        return matrix_frame(values, given.index, given.columns)
    return named_vector(values, given.index) if isinstance(given, pd.Series) else values
