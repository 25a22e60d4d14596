"""Predictions from a linear predictor, on a frame in memory or on one partition of the rows."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Generic, NamedTuple, TypeVar, cast

import numpy as np
import pandas as pd

from pylm.design.frames import Frame, ModelFrame
from pylm.distributions.student import qt
from pylm.errors import warn
from pylm.fits.linear import LeastSquaresFit, LinearFit
from pylm.fits.links import Link
from pylm.floats import Floats
from pylm.linalg.leverage import outside_row_space, squared_norms
from pylm.linalg.panels import Panel, linear_predictor, sum_panels
from pylm.linalg.triangle import upper_triangle
from pylm.printing.labels import row_labels, set_attributes
from pylm.printing.lists import format_list
from pylm.printing.record import Record

T = TypeVar("T", covariant=True)
FutureVariance = Callable[[ModelFrame], Floats | float]


@dataclass(frozen=True, eq=False, repr=False)
class Prediction(Record, Generic[T]):
    """Predictions with their standard errors. `lwr` and `upr` bound the intervals of terms."""

    field_names = "fit se_fit df residual_scale lwr upr"
    fit: T
    se_fit: T
    df: float | None
    residual_scale: float
    lwr: pd.DataFrame | None = None
    upr: pd.DataFrame | None = None
    prints_se_names: bool = True

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        if not isinstance(self.fit, pd.Series | pd.DataFrame):
            return "Predictions on a Dask frame, yet to be computed: see .fit and .se_fit\n"
        members = {
            "fit": self.fit,
            "se.fit": self.se_fit if self.prints_se_names else np.asarray(self.se_fit),
            "lwr": self.lwr,
            "upr": self.upr,
            "df": self.df,
            "residual.scale": self.residual_scale,
        }
        return format_list({k: value for k, value in members.items() if value is not None}, digits)


class PredictionOptions(NamedTuple):
    """The checked options of `predict`; `scale` and `df` are None for the fit's own.

    `type` is "link", "response" or "terms"; `terms` are positions among the term labels. `root`
    times its transpose is a covariance of the coefficients, to use in place of the fit's.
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
    root: Floats | None = None


class Predictor:
    """Predicts from a fit. It holds none of the fit's data, so it can be sent to partitions."""

    def __init__(self, fit: LinearFit, frame: Frame, options: PredictionOptions) -> None:
        self.design, self.estimates, self.link = fit.design, fit.estimates, fit.link
        self.options, self.on_fitted_rows = options, frame is fit.frame
        self.needs_se = options.se_fit or options.interval != "none"
        self.root = np.empty((0, 0))
        if self.needs_se:
            self.root = fit.covariance_root() if options.root is None else options.root
        self.scale = options.scale or (fit.residual_scale if self.needs_se else 0.0)
        self.df = options.df or fit.test_df
        # Only a rank-deficient fit needs its triangle, to tell which rows are estimable.
        is_deficient = isinstance(fit, LeastSquaresFit) and fit.rank < len(fit.estimates)
        self.triangle = cast(LeastSquaresFit, fit).triangle if is_deficient else None
        # Terms are centred on the means of the design's columns.
        self.means = np.zeros(len(fit.estimates))
        if options.type == "terms" and fit.terms.intercept:
            sums = sum_panels(fit.design.layout, fit.predictors(), _column_sums)
            self.means = sums / fit.frame.size

    @property
    def constant(self) -> float:
        """What must be added to the sum of the centred terms to give the prediction."""
        return float(self.means @ np.nan_to_num(self.estimates))

    def fields(self, future_variance: FutureVariance, frame: ModelFrame) -> dict[str, Any]:
        """The fields of a `Prediction` that have a value for each row of `frame`."""
        options, by_term = self.options, self.options.type == "terms"
        blank = self._rows_to_blank(frame)
        with np.errstate(all="ignore"):
            values, variances = self.terms(frame) if by_term else self._totals(frame)
        if blank is not None:
            values[blank] = variances[blank] = np.nan

        def labelled(numbers: Floats, centred: bool = True) -> Any:
            if not by_term:
                return frame.by_row(numbers)
            table = frame.by_row(numbers, [frame.terms.term_labels[k] for k in options.terms])
            if centred and self.on_fitted_rows and len(table) > frame.size:
                table.attrs["constant"] = self.constant  # R does not print it under na.exclude.
            elif centred:
                set_attributes(table, constant=self.constant)
            return table

        link = self.link if options.type == "response" else None
        with np.errstate(all="ignore"):
            means = values if link is None else link.mean(values)
            if not self.needs_se:
                return {"fit": labelled(means)}
            se = np.sqrt(variances) * (self.scale if options.root is None else 1.0)
            se_of_means = se if link is None else se * np.abs(link.slope(values, means))
        fields = {"se_fit": labelled(se_of_means, False)} if options.se_fit or by_term else {}
        if options.interval == "none":
            return fields | {"fit": labelled(means)}
        if options.interval == "prediction":
            se = np.sqrt(se.T**2 + future_variance(frame)).T
        half_width = se * (qt((1 + options.level) / 2, self.df) if self.df else math.nan)
        lower, upper = _band(values, half_width, link)
        columns = {"fit": means, "lwr": lower, "upr": upper}
        if by_term:
            return fields | {name: labelled(numbers) for name, numbers in columns.items()}
        return fields | {"fit": frame.by_row(np.array([*columns.values()]).T, tuple(columns))}

    def _totals(self, frame: ModelFrame) -> tuple[Floats, Floats]:
        """The linear predictors and, if they are needed, their variances for a scale of one."""
        layout, block = self.design.layout, self.design.block(frame)
        values = linear_predictor(layout, block, self.estimates)
        variances = np.empty_like(values)
        if self.needs_se:
            variances = squared_norms(layout, block, self.root)
        return values, variances

    def terms(self, frame: ModelFrame) -> tuple[Floats, Floats]:
        """Each term's centred contribution and, if needed, its variance for a scale of one."""
        design, estimates = self.design, np.nan_to_num(self.estimates)
        block = replace(design.block(frame), offset=None)
        values, variances = np.empty((2, len(self.options.terms), frame.size))
        for k, term in enumerate(self.options.terms):
            columns = design.columns_of(term + 1)
            layout, centre = design.layout.select(columns), self.means[columns]
            values[k] = linear_predictor(layout, block, estimates[columns])
            values[k] -= centre @ estimates[columns]
            if self.needs_se:
                square_root = upper_triangle(self.root[columns].T).T
                variances[k] = squared_norms(layout, block, square_root, centre)
        return values.T, variances.T

    def _rows_to_blank(self, frame: ModelFrame) -> Any:
        """Warn of rows that are not estimable, and return their mask if they are to be NaN."""
        if self.triangle is None or self.on_fitted_rows:
            return None
        if (action := self.options.rankdeficient) == "simple":
            warn("prediction from a rank-deficient fit may be misleading")
            return None
        distances = outside_row_space(self.design.layout, self.design.block(frame), self.triangle)
        doubtful = distances >= self.options.tol
        if doubtful.any() and action in ("warnif", "NAwarn"):
            rows = first_labels(frame.index[doubtful])
            warn(f"prediction from rank-deficient fit has doubtful cases, not estimable: {rows}")
        return doubtful if action.startswith("NA") else None


def predict_rows(
    fit: LinearFit, frame: Frame, options: PredictionOptions, future: FutureVariance = lambda _: 0.0
) -> Any:
    """The result of `predict` for the fit's own frame or a `new_frame`.

    `future` gives the variance of a future response, which a prediction interval adds.
    """
    predictor = Predictor(fit, frame, options)
    fields = frame.lazily(partial(predictor.fields, future))
    if "se_fit" not in fields:
        return fields["fit"]
    df = predictor.df if fit.link is None else None
    named = _r_prints_se_names(fit, frame, options.type)
    return Prediction(**fields, df=df, residual_scale=predictor.scale, prints_se_names=named)


def partial_residuals(fit: LeastSquaresFit) -> pd.DataFrame:
    """Each term's centred contribution to the fit, plus the working residuals."""
    frame, labels = fit.frame.in_memory(), fit.terms.term_labels
    predictor = Predictor(fit, frame, PredictionOptions("terms", terms=range(len(labels))))
    values = predictor.terms(frame)[0] + fit.residual_values("working")[:, None]
    table = frame.by_row(values, labels)
    set_attributes(table, constant=predictor.constant)
    return table


def _band(centres: Floats, half_width: Floats, link: Link | None) -> tuple[Floats, Floats]:
    """The ends of intervals of the linear predictor, or with `link` their images as means."""
    ends = [centres - half_width, centres + half_width]
    if link is None:
        return ends[0], ends[1]
    if not link.allows(np.zeros(1)):
        # Such a link has a pole or turns back at zero, so an interval stops there.
        ends = [np.where(end * centres < 0, np.copysign(0.0, centres), end) for end in ends]
    with np.errstate(all="ignore"):
        first, second = map(link.mean, ends)
    return np.minimum(first, second), np.maximum(first, second)


def _column_sums(panel: Panel) -> Floats:
    return panel.transposed_times(np.ones((1, panel.block.size)))[:, 0]


def first_labels(index: pd.Index[Any], count: int = 5) -> str:
    """The labels of the first `count` of some rows, for a warning."""
    return ", ".join(row_labels(index, count)) + (", ..." if len(index) > count else "")


def _r_prints_se_names(fit: LinearFit, frame: Frame, kind: str) -> bool:
    """Whether R prints row names on the standard errors. In a few cases it has none."""
    if kind == "terms" or not isinstance(frame, ModelFrame):
        return kind == "terms"
    if fit.link is None and frame is fit.frame and frame.weights is None:
        return False
    is_transformed = kind == "response" and fit.link is not None and fit.link.name != "identity"
    return is_transformed or (frame.size + frame.omitted > 1 and len(fit.kept_names) > 1)
