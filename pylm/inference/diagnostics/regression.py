"""The least-squares regression that a check of a fit works on, and its auxiliary regressions."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pylm.design.designs import Design
from pylm.design.frames import ModelFrame
from pylm.errors import DataError
from pylm.fits.dispatch import refuse
from pylm.fits.front_end import make_request
from pylm.fits.linear import LeastSquaresFit
from pylm.fits.origin import Origin
from pylm.fits.responses import response_block
from pylm.floats import Floats
from pylm.linalg.blocks import Block
from pylm.linalg.layout import Group
from pylm.linalg.least_squares import least_squares
from pylm.linalg.panels import linear_predictor
from pylm.linalg.triangle import RANK_TOLERANCE
from pylm.syntax.formulas import Formula


@dataclass(frozen=True, eq=False, repr=False)
class Regression(LeastSquaresFit):
    """A fit to `rows`, which may have columns that are not in the frame."""

    function = "lm"
    frame: ModelFrame
    rows: Block
    known_residuals: Floats | None

    @classmethod
    def solved(cls, origin: Origin, frame: ModelFrame, design: Design, rows: Block) -> Regression:
        solution = least_squares(design.layout, rows, RANK_TOLERANCE)
        estimates, triangle = solution.coefficients[:, 0], solution.triangle
        raw = None if solution.residuals is None else solution.residuals[0]
        norm = float(triangle.residual_norms[0])
        return cls(origin, frame, estimates, design, triangle, norm * norm, rows, raw)

    def with_columns(self, columns: Mapping[str, Floats], rows: Block | None = None) -> Regression:
        """The regression on these columns too. `rows` may give it another response or weights."""
        rows, design, layout = rows or self.rows, self.design, self.design.layout
        groups = [Group((layout.width + k,), (len(rows.numeric) + k,)) for k in range(len(columns))]
        layout = layout._replace(groups=[*layout.groups, *groups], width=layout.width + len(groups))
        design = replace(design, layout=layout, column_names=(*design.column_names, *columns))
        rows = replace(rows, numeric=[*rows.numeric, *columns.values()])
        return self.solved(self.origin, self.frame, design, rows)

    def block(self) -> Block:
        return replace(self.rows, responses=())

    def response_block(self) -> Block:
        return self.rows

    @property
    def row_weights(self) -> Floats | None:
        return self.rows.weights

    @property
    def nobs(self) -> int:
        weights = self.rows.weights
        return self.rows.size if weights is None else int(np.count_nonzero(weights))

    @property
    def residual_scale(self) -> float:
        return float(self.triangle.residual_norms[0]) / math.sqrt(self.df_residual or math.nan)

    @cached_property
    def raw_residuals(self) -> Floats:
        if self.known_residuals is not None:
            return self.known_residuals
        return self.rows.responses[0] - linear_predictor(
            self.design.layout, self.rows, self.estimates
        )

    @property
    def fitted(self) -> Floats:
        return self.rows.responses[0] - self.raw_residuals

    def residual_values(self, kind: str) -> Floats:
        if self.rows.weights is None or kind in ("working", "response"):
            return self.raw_residuals
        return self.raw_residuals * np.sqrt(self.rows.weights)

    def check_inexact(self) -> None:
        if not (self.df_residual and self.triangle.residual_norms[0] > 0):
            raise DataError("the fit is exact, so it has no residuals to test")

    def scaled_residuals(self) -> Floats:
        """The weighted residuals over their length, so that no power of them overflows."""
        self.check_inexact()
        return np.asarray(self.residual_values("pearson") / self.triangle.residual_norms[0])


def regression_of(
    verb: str, subject: object, data: object, subset: object = None, weights: object = None
) -> Regression:
    """The regression of a linear model, or the least-squares fit of a formula or of a `glm`'s."""
    if isinstance(subject, str | Formula):
        given = {"formula": subject, "data": data, "subset": subset, "weights": weights}
        request = make_request(_of_formula, given)
        design = request.design(frame := request.frame())
        return Regression.solved(request.origin(), frame, design, response_block(design, frame))
    if not isinstance(subject, LeastSquaresFit):
        refuse(verb, subject)
    origin, frame, design = subject.origin, subject.frame.in_memory(), subject.design
    rows = subject.response_block()
    if subject.link is None:
        solution = subject.triangle, subject.deviance, rows, subject.residual_values("response")
        return Regression(origin, frame, subject.estimates, design, *solution)
    # An offset is on the scale of the link, which is that of the response only for the identity.
    offset = rows.offset if subject.link.name == "identity" else None
    return Regression.solved(origin, frame, design, replace(rows, offset=offset))


def _of_formula(
    formula: str | Formula, data: object = None, subset: object = None, weights: object = None
) -> None:
    """Only its signature is used, to read a regression that is given as a formula and data."""
