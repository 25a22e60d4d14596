"""A linear model of several responses."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from pylm.design.frames import ModelFrame
from pylm.fits.parametric import ParametricFit
from pylm.fits.several import SeveralFits
from pylm.floats import Floats
from pylm.inference.predict import predict_several
from pylm.inference.tables.glance import glance
from pylm.inference.tables.tidy import TidyOptions, led_by, stacked, tidy_coefficients
from pylm.inference.uncertainty.covariance import CovarianceChoice, chosen_covariance
from pylm.linalg.scores import Scores
from pylm.linalg.triangle import upper_triangle
from pylm.models.lm.multivariate import (
    anova_of_responses,
    hypothesis_on_responses,
    marginal_anova_of_responses,
)
from pylm.models.lm.summary import LinearSummary
from pylm.models.reports import with_call
from pylm.printing.labels import named_vector
from pylm.printing.matrices import layout_matrix
from pylm.printing.numbers import format_numbers
from pylm.printing.report import Report, report_digits
from pylm.rlang.evaluator import Evaluated
from pylm.rlang.values.kinds import Matrix
from pylm.syntax.calls import with_arguments
from pylm.syntax.terms import from_sides, sides
from pylm.syntax.tree import Name

if TYPE_CHECKING:
    from pylm.models.lm.model import LinearModel


@dataclass(frozen=True, eq=False, repr=False)
class MultipleResponses(SeveralFits["LinearModel"], ParametricFit):  # type: ignore[misc]
    """The result of `lm` on ``cbind(...)``: a `LinearModel` for each response, in `fits`."""

    function = "lm"
    field_names = "deviance rank"
    has_simultaneous_t_tests = True
    own_predict = predict_several
    own_anova = anova_of_responses
    own_Anova = marginal_anova_of_responses
    own_linearHypothesis = hypothesis_on_responses

    @classmethod
    def of(cls, fits: Sequence[LinearModel]) -> Self:
        origin, frame = fits[0].origin, fits[0].frame
        response = frame.variables[frame.response_label].value
        assert isinstance(response, Matrix)
        names = response.column_names or ("",) * len(fits)
        single = []
        for k, (fit, name) in enumerate(zip(fits, names, strict=True)):
            formula = from_sides(Name(name or f"Y{k + 1}"), sides(frame.terms.formula)[1])
            call = with_arguments(origin.call, {"formula": formula}, tuple(origin.arguments))
            own_frame = frame.map(partial(_with_one_response, k))
            single.append(replace(fit, origin=replace(origin, call=call), frame=own_frame))
        estimates = np.concatenate([fit.estimates for fit in fits])
        return cls(origin=origin, frame=frame, estimates=estimates, names=names, fits=tuple(single))

    @property
    def description(self) -> str:
        return "a fit with several responses"

    @property
    def rank(self) -> int:
        return self.fits[0].rank

    @property
    def deviance(self) -> pd.Series[float]:
        return named_vector([fit.deviance for fit in self.fits], self.names)

    @property
    def coefficient_names(self) -> Sequence[str]:
        columns = self.fits[0].coefficient_names
        return [f"{response}:{column}" for response in self.names for column in columns]

    def covariance_root(self) -> Floats:
        residuals = np.column_stack([fit.residual_values("pearson") for fit in self.fits])
        between = upper_triangle(residuals).T / math.sqrt(self.df_residual or math.nan)
        return np.asarray(np.kron(between, self.fits[0].covariance_root()))

    def scores_and_bread(self) -> Scores:
        first = self.fits[0].scores_and_bread()
        root = np.asarray(np.kron(np.eye(len(self.fits)), first.root))
        return first._replace(multipliers=np.array([fit.scores() for fit in self.fits]), root=root)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        table = self.coefficients
        cells = format_numbers(table.to_numpy().ravel(), report_digits(digits))
        rows = np.reshape(np.array(cells, dtype=object), table.shape)
        header = self.names if any(self.names) else None
        text = layout_matrix(rows, list(table.index), header, gap=2) if len(table) else ""
        return with_call(self, text)

    def own_sigma(self) -> pd.Series[float]:
        return named_vector([fit.residual_scale for fit in self.fits], self.names)

    def own_summary(
        self, correlation: bool = False, vcov: CovarianceChoice = None, **options: Any
    ) -> ResponseSummaries:
        summaries = [fit.own_summary(correlation) for fit in self.fits]
        if vcov is not None or options:
            joint, width = chosen_covariance(self, vcov, **options), len(self.fits[0].estimates)
            for k, each in enumerate(summaries):
                own = slice(k * width, (k + 1) * width)
                summaries[k] = each.with_covariance(joint._replace(matrix=joint.matrix[own, own]))
        names = (f"Response {name}" for name, _ in self._named())
        return ResponseSummaries(zip(names, summaries, strict=True))

    def own_tidy(self, common: TidyOptions) -> pd.DataFrame:
        return self._by_response(lambda fit: tidy_coefficients(fit, common))

    def own_glance(self) -> pd.DataFrame:
        return self._by_response(glance)

    def _named(self) -> list[tuple[str, LinearModel]]:
        return [(self.names[k] or f"Y{k + 1}", fit) for k, fit in enumerate(self.fits)]

    def _by_response(self, table: Callable[[LinearModel], pd.DataFrame]) -> pd.DataFrame:
        return stacked(led_by(table(fit), {"response": name}) for name, fit in self._named())


def _with_one_response(column: int, frame: ModelFrame) -> ModelFrame:
    response, plan = frame.variables[frame.response_label]
    assert isinstance(response, Matrix)
    single = {frame.response_label: Evaluated(response.values[:, column], plan)}
    return replace(frame, variables={**frame.variables, **single})


class ResponseSummaries(Report, dict[str, LinearSummary]):
    """A summary for each response, under R's names: ``"Response mpg"``."""

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        parts = (f"{name} :\n{each.render(digits, signif_stars)}\n" for name, each in self.items())
        return "".join(parts)
