"""The linear model, shown as an analysis of variance."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from pylm.errors import DataError
from pylm.linalg.blocks import Array
from pylm.models.fit import Fit, fit_model
from pylm.models.lm import LinearModel
from pylm.models.request import Request
from pylm.printing.matrices import layout_matrix
from pylm.printing.numbers import format_number, format_numbers, zapsmall
from pylm.printing.text import join_lines
from pylm.syntax.formulas import Formula
from pylm.syntax.terms import Terms

_ORTHOGONAL = np.finfo(float).eps ** 0.5


def aov(
    formula: str | Formula | Terms | Fit,
    data: object = None,
    *,
    contrasts: Mapping[str, object] | None = None,
    subset: object = None,
    weights: object = None,
    na_action: object = None,
    singular_ok: bool = True,
    offset: object = None,
    tol: float = 1e-7,
    scope: Mapping[str, object] | None = None,
) -> AnalysisOfVariance:
    """Fit a linear model that prints, and is summarised, by terms. The arguments are `lm`'s.

    >>> summary(aov("weight ~ group", data=PlantGrowth))
                Df Sum Sq Mean Sq F value Pr(>F)
    group        2  3.766  1.8832   4.846 0.0159 *
    Residuals   27 10.492  0.3886
    ---
    Signif. codes:  0 ‘***’ 0.001 ‘**’ 0.01 ‘*’ 0.05 ‘.’ 0.1 ‘ ’ 1
    """
    return fit_model(AnalysisOfVariance, aov, locals())


def sequential_squares(fit: LinearModel, intercept: bool = False) -> tuple[list[str], Array, Array]:
    """The labels, df and sums of squares of the estimable terms, and of the residuals."""
    owners = fit.assign[fit.triangle.kept].astype(np.intp)
    df, squares = np.bincount(owners), np.bincount(owners, np.square(fit.triangle.effects[:, 0]))
    shown = [term for term in np.flatnonzero(df) if term or intercept]
    labels = ("(Intercept)", *fit.terms.term_labels)
    return (
        [*(labels[term] for term in shown), "Residuals"],
        np.append(df[shown], float(fit.df_residual)),
        np.append(squares[shown], fit.deviance),
    )


@dataclass(frozen=True, eq=False, repr=False)
class AnalysisOfVariance(LinearModel):
    """The result of `aov`."""

    function = "aov"

    @classmethod
    def estimate(cls, request: Request) -> Self:
        fit = super().estimate(request)
        if not isinstance(fit, cls):
            raise DataError(
                f"aov() takes one response, but '{fit.frame.response_label}' has several"
            )
        return fit

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        labels, df, squares = sequential_squares(self)
        shown = len(labels) - (not self.df_residual)
        cells = [
            format_numbers(zapsmall(squares[:shown]), digits),
            [f"{n:.0f}" for n in df[:shown]],
        ]
        rows = ("Sum of Squares", "Deg. of Freedom")
        table = layout_matrix(cells, rows, labels[:shown], right=True)
        notes = []
        if self.df_residual:
            notes.append(f"Residual standard error: {format_number(self.scale, digits)}")
        if len(labels) > 1:
            notes += self._notes_on_effects()
        if omission := self.omission_text():
            notes.append(omission)
        return f"Call:\n   {self.call_text()}\n\nTerms:\n{table}\n{join_lines(notes)}"

    def _notes_on_effects(self) -> list[str]:
        width, sizes = len(self.estimates), np.abs(self.triangle.square)
        aliased = [f"{width - self.rank} out of {width} effects not estimable"] * (
            width > self.rank
        )
        balanced = np.triu(sizes, 1).sum() <= _ORTHOGONAL * sizes.trace()
        return [
            *aliased,
            f"Estimated effects {'are balanced' if balanced else 'may be unbalanced'}",
        ]
