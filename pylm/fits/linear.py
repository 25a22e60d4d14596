"""The protocols of fits that have a design matrix, each of which adds to the one before."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np
import pandas as pd

from pylm.arguments import checked_flag
from pylm.design.designs import Design
from pylm.design.encodings import Categorical
from pylm.design.frames import WEIGHTS, Frame, ModelFrame, on_new_data
from pylm.design.offsets import offset_of
from pylm.design.views import design_table, plain_names, variable_table
from pylm.errors import FitError
from pylm.fits.links import Link
from pylm.fits.parametric import ParametricFit
from pylm.fits.responses import numeric_response, response_block
from pylm.floats import Floats
from pylm.linalg.blocks import Block, Rows
from pylm.linalg.layout import Layout
from pylm.linalg.panels import linear_predictor, multiply
from pylm.linalg.scores import Scores
from pylm.linalg.triangle import Triangle, covariance_root
from pylm.printing.labels import matrix_frame
from pylm.printing.numbers import format_numbers
from pylm.printing.vectors import layout_named_vector
from pylm.rlang.python_data.tables import as_data
from pylm.rlang.values.kinds import Logical, Matrix


@dataclass(frozen=True, eq=False, repr=False)
class LinearFit(ParametricFit):
    """A fit with a coefficient for each column of `design`. It gets `predict`, with errors."""

    field_names = "assign contrasts fitted_values model offset residuals weights x xlevels y"
    stored = {"design": "design"}
    design: Design

    @property
    def link(self) -> Link | None:
        """None where the linear predictor is itself the prediction."""
        return None

    @property
    def coefficient_names(self) -> Sequence[str]:
        return self.design.column_names

    @property
    def fitted_values(self) -> pd.Series[float]:
        return self.frame.each_row(self.linear_predictor)

    @property
    def residuals(self) -> pd.Series[float]:
        predictor = self.linear_predictor
        return self.frame.each_row(lambda part: numeric_response(part) - predictor(part))

    @property
    def assign(self) -> Floats:
        return np.array(self.design.assign)

    @property
    def model(self) -> pd.DataFrame:
        """The model frame."""
        return self.frame.lazily(variable_table)

    @property
    def x(self) -> pd.DataFrame:
        """The design matrix."""
        return self.frame.lazily(partial(design_table, self.design))

    @property
    def y(self) -> pd.Series[float]:
        """The response."""
        return self.frame.each_row(lambda part: numeric_response(part).copy())

    @property
    def weights(self) -> pd.Series[float] | None:
        if not self.frame.is_weighted:
            return None
        return self.frame.each_row(lambda part: part.numbers(WEIGHTS).copy())

    @property
    def offset(self) -> pd.Series[float] | None:
        """The sum of the offsets."""
        if not (labels := self.design.offset_labels(self.frame)):
            return None
        return self.frame.each_row(lambda part: np.array(offset_of(part, labels)))

    @property
    def xlevels(self) -> dict[str, list[str]]:
        """The levels of each factor."""
        return {
            name: list(factor.levels)
            for name, factor in self._factors().items()
            if not isinstance(self.frame.variables[factor.label].value, Logical)
        }

    @property
    def contrasts(self) -> dict[str, str | pd.DataFrame] | None:
        """The name or the matrix of each factor's contrasts."""
        return {
            name: matrix_frame(used.values.copy(), factor.levels, used.column_names)
            if isinstance(used := factor.contrasts, Matrix)
            else used
            for name, factor in self._factors().items()
        } or None

    def _factors(self) -> dict[str, Categorical]:
        names = plain_names(self.frame)
        return {names[e.label]: e for e in self.design.encodings if isinstance(e, Categorical)}

    def block(self) -> Block:
        """The fitted rows, without the response."""
        return self.design.block(self.frame.in_memory())

    def predictors(self) -> Rows:
        """As `block`, for rows that may be in partitions."""
        return self.frame.rows(self.design.block)

    def new_frame(self, newdata: object) -> Frame:
        """The predictors on the rows of `newdata`, or on the fitted rows for None."""
        if newdata is None:
            return self.frame
        return on_new_data(as_data(newdata, "newdata"), self.frame, self.design.labels(self.frame))

    def linear_predictor(self, frame: ModelFrame) -> Floats:
        """X b plus any offset, on the rows in use of this fit's frame or of a `new_frame`."""
        return linear_predictor(self.design.layout, self.design.block(frame), self.estimates)

    def coefficients_text(self, digits: int) -> str:
        cells = format_numbers(self.estimates, digits)
        return layout_named_vector(cells, self.design.column_names, gap=2)


@dataclass(frozen=True, eq=False, repr=False)
class ScoredFit(LinearFit):
    """A fit whose scores are multiples of its rows of X. It gets the sandwiches."""

    def scores(self) -> Floats:
        """The number by which each row of X is multiplied in the estimating equations."""
        raise NotImplementedError

    def score_rows(self) -> tuple[Layout, Block]:
        """The rows that `scores` multiply: those of X, unless instruments stand in for it."""
        return self.design.layout, self.block()

    def bread_root(self) -> Floats:
        """A matrix L for which LLᵀ is the bread: as a rule, the unscaled covariance."""
        return self.covariance_root()

    def scores_and_bread(self) -> Scores:
        return Scores(*self.score_rows(), self.scores()[None], self.bread_root(), self.row_weights)

    @property
    def row_weights(self) -> Floats | None:
        """The prior weights of the rows in use."""
        return self.frame.in_memory().weights


@dataclass(frozen=True, eq=False, repr=False)
class LeastSquaresFit(ScoredFit):
    """A fit that solves a weighted least-squares problem, whose factor is `triangle`.

    It gets the influence measures, `vif`, the tests of residuals and `plot`.
    """

    field_names = "deviance rank"
    stored = {"qr": "triangle", "deviance": "deviance"}
    #: The kinds of `rstandard`, the default first.
    standardisations: ClassVar[tuple[str, ...]]
    triangle: Triangle
    deviance: float

    @property
    def working_weights(self) -> Floats | None:
        """The weights of the least-squares problem."""
        return self.row_weights

    def residual_values(self, kind: str) -> Floats:
        """The "deviance", "pearson", "working" or "response" residuals of the rows in use."""
        raise NotImplementedError

    def response_block(self) -> Block:
        """The fitted rows in memory, with the response and the prior weights."""
        return response_block(self.design, self.frame.in_memory())

    @property
    def has_fixed_dispersion(self) -> bool:
        return False

    @property
    def default_wald_test(self) -> str:
        return "F" if self.link is None else "Chisq"

    @property
    def rank(self) -> int:
        return self.triangle.rank

    @property
    def df_residual(self) -> int:
        return self.nobs - self.rank

    @property
    def kept_names(self) -> Sequence[str]:
        return self.coefficient_names if self.rank == len(self.estimates) else super().kept_names

    def covariance_root(self) -> Floats:
        return covariance_root(self.triangle)

    def scores(self) -> Floats:
        return multiply(self.residual_values("working"), self.working_weights)

    def check_rank(self, singular_ok: bool) -> None:
        if not checked_flag("singular_ok", singular_ok) and self.rank < len(self.estimates):
            aliased = ", ".join(self.coefficients.index[np.isnan(self.estimates)])
            raise FitError(f"singular fit: the earlier columns already determine {aliased}")

    def own_sigma(self) -> float:
        return self.residual_scale
