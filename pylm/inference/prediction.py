"""Predictions of `lm` and `glm`, as a pure function of a fit and a frame of rows in memory."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from pylm.design.frames import ModelFrame
from pylm.distributions import qt
from pylm.errors import warn
from pylm.linalg.blocks import Array
from pylm.linalg.leverage import covariance_root, outside_row_space, squared_lengths
from pylm.linalg.panels import Panel, linear_predictor, sum_panels
from pylm.linalg.triangle import upper_triangle
from pylm.models.fit import LeastSquaresFit
from pylm.models.glm import GeneralisedModel
from pylm.printing.labels import row_labels, set_attributes
from pylm.printing.lists import format_list
from pylm.printing.report import Report

Values = TypeVar("Values", covariant=True)
Errors = TypeVar("Errors", covariant=True)

_ROWS_NAMED_IN_WARNING = 5


@dataclass(frozen=True, eq=False, repr=False)
class Prediction(Report, Generic[Values, Errors]):
    """Predictions with their standard errors. `lwr` and `upr` are the intervals of terms."""

    fit: Values
    se_fit: Errors
    df: float | None
    residual_scale: float
    lwr: pd.DataFrame | None = None
    upr: pd.DataFrame | None = None
    prints_error_names: bool = True

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        members = {
            "fit": self.fit,
            "se.fit": self.se_fit if self.prints_error_names else np.asarray(self.se_fit),
            "lwr": self.lwr,
            "upr": self.upr,
            "df": self.df,
            "residual.scale": self.residual_scale,
        }
        return format_list({k: value for k, value in members.items() if value is not None}, digits)


class Wanted(NamedTuple):
    """The checked options of `predict`; `scale` and `df` are None for the fit's own.

    `type` is "link", "response" or "terms"; `terms` are numbered as in a design's ``assign``.
    """

    type: str = "link"
    se_fit: bool = False
    interval: str = "none"
    level: float = 0.95
    terms: Sequence[int] = ()
    scale: float | None = None
    df: float | None = None
    rankdeficient: str = "warnif"
    tol: float = 1e-6

    @property
    def needs_errors(self) -> bool:
        return self.se_fit or self.interval != "none"


def predict_rows(
    fit: LeastSquaresFit, frame: ModelFrame, wanted: Wanted, noise: Array | float = 0.0
) -> Any:
    """The result of `predict` for the fit's own frame or a `new_frame`.

    `noise` is the variance of a future response, which a prediction interval adds.
    """
    by_term = wanted.type == "terms"
    blank = _rows_to_blank(fit, frame, wanted)
    with np.errstate(all="ignore"):
        values, variances, constant = (_terms if by_term else _totals)(fit, frame, wanted)
    if blank is not None:
        values[blank] = variances[blank] = np.nan

    def labelled(numbers: Array, centred: bool = True) -> Any:
        if not by_term:
            return frame.by_row(numbers)
        table = frame.by_row(numbers, [fit.terms.term_labels[k - 1] for k in wanted.terms])
        if centred and frame is fit.frame and len(table) > frame.size:
            table.attrs["constant"] = constant  # R does not print it under a padded table.
        elif centred:
            set_attributes(table, constant=constant)
        return table

    if not wanted.needs_errors:
        return labelled(values)
    scale = fit.scale if wanted.scale is None else wanted.scale
    df = fit.df_residual if wanted.df is None else wanted.df
    errors = np.sqrt(variances) * scale
    lower = upper = None
    if wanted.interval == "none":
        result = labelled(values)
    else:
        spread = errors if wanted.interval == "confidence" else np.sqrt(errors.T**2 + noise).T
        reach = spread * (qt((1 + wanted.level) / 2, df) if df else math.nan)
        bounds = values - reach, values + reach
        if by_term:
            result, lower, upper = map(labelled, (values, *bounds))
        else:
            result = frame.by_row(np.array([values, *bounds]).T, ("fit", "lwr", "upr"))
            if not wanted.se_fit:
                return result
    shown_df = None if isinstance(fit, GeneralisedModel) else df
    named = by_term or _r_names_errors(fit, frame, wanted)
    return Prediction(result, labelled(errors, False), shown_df, scale, lower, upper, named)


def partial_residuals(fit: LeastSquaresFit, working: Array) -> pd.DataFrame:
    """Each term's centred share of the fit, plus the `working` residuals."""
    labels = fit.terms.term_labels
    values, _, constant = _terms(fit, fit.frame, Wanted(terms=range(1, len(labels) + 1)))
    table = fit.frame.by_row(values + working[:, None], labels)
    set_attributes(table, constant=constant)
    return table


def _totals(fit: LeastSquaresFit, frame: ModelFrame, wanted: Wanted) -> tuple[Array, Array, float]:
    """The predictions and, if they are needed, their variances for a scale of one."""
    layout, block = fit.design.layout, fit.design.block(frame)
    values = linear_predictor(layout, block, fit.estimates)
    variances = np.empty_like(values)
    if wanted.needs_errors:
        variances = squared_lengths(layout, block, covariance_root(fit.triangle))
    if wanted.type == "response" and isinstance(fit, GeneralisedModel):
        link, eta = fit.family.link_functions, values
        values = link.mean(eta)
        if wanted.needs_errors:
            variances *= link.slope(eta, values) ** 2
    return values, variances, 0.0


def _terms(fit: LeastSquaresFit, frame: ModelFrame, wanted: Wanted) -> tuple[Array, Array, float]:
    """As `_totals`, with a column for each term, centred on the constant that comes last."""
    design, root = fit.design, covariance_root(fit.triangle)
    block = replace(design.block(frame), offset=None)
    estimates, means = np.nan_to_num(fit.estimates), np.zeros(design.layout.width)
    if fit.terms.intercept:
        means = sum_panels(design.layout, fit.block(), _column_sums) / fit.frame.size
    values, variances = np.empty((2, len(wanted.terms), frame.size))
    for k, term in enumerate(wanted.terms):
        columns = design.columns_of(term)
        layout, centre = design.layout.select(columns), means[columns]
        values[k] = linear_predictor(layout, block, estimates[columns])
        values[k] -= centre @ estimates[columns]
        if wanted.needs_errors:
            narrow_root = upper_triangle(root[columns].T).T
            variances[k] = squared_lengths(layout, block, narrow_root, centre)
    return values.T, variances.T, float(means @ estimates)


def _column_sums(panel: Panel) -> Array:
    return panel.transposed_times(np.ones((1, panel.block.size)))[:, 0]


def _rows_to_blank(fit: LeastSquaresFit, frame: ModelFrame, wanted: Wanted) -> Any:
    """Warn of rows whose prediction hangs on which columns were aliased; mask them if asked."""
    if fit.rank == fit.triangle.width or frame is fit.frame:
        return None
    if wanted.rankdeficient == "simple":
        warn("prediction from a rank-deficient fit may be misleading")
        return None
    shares = outside_row_space(fit.design.layout, fit.design.block(frame), fit.triangle)
    doubtful = shares >= wanted.tol
    if doubtful.any() and wanted.rankdeficient in ("warnif", "NAwarn"):
        rows = first_labels(frame.index[doubtful])
        warn(f"prediction from rank-deficient fit has doubtful cases, not estimable: {rows}")
    return doubtful if wanted.rankdeficient.startswith("NA") else None


def first_labels(index: pd.Index[Any]) -> str:
    """The first few of some rows, for a warning."""
    more = ", ..." if len(index) > _ROWS_NAMED_IN_WARNING else ""
    return ", ".join(row_labels(index, _ROWS_NAMED_IN_WARNING)) + more


def _r_names_errors(fit: LeastSquaresFit, frame: ModelFrame, wanted: Wanted) -> bool:
    """Whether R prints row names on the standard errors, which it loses in a few cases."""
    if isinstance(fit, GeneralisedModel):
        if wanted.type == "response" and fit.family.link != "identity":
            return True
    elif frame is fit.frame and frame.weights is None:
        return False
    return frame.size + frame.omitted > 1 and fit.rank > 1
