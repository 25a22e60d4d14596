"""The analysis of variance of each of several responses."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
import pandas as pd

from pylm.inference.tables.tidy import TidyOptions, led_by, stacked
from pylm.models.aov.summary import Split, VarianceSummary, design_notes
from pylm.models.lm.anova import sequential_squares
from pylm.models.lm.responses import MultipleResponses
from pylm.printing.anova_table import AnovaTable
from pylm.printing.matrices import layout_matrix
from pylm.printing.named_list import NamedList
from pylm.printing.numbers import format_number, format_numbers, zapsmall
from pylm.printing.text import join_lines
from pylm.settings import current


@dataclass(frozen=True, eq=False, repr=False)
class SeveralAnalyses(MultipleResponses):
    """The result of `aov` on ``cbind(...)``, whose summary has a table for each response."""

    function = "aov"

    @classmethod
    def like(cls, fit: MultipleResponses) -> Self:
        return cls(**{field.name: getattr(fit, field.name) for field in fields(fit)})

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        labels, df, _ = sequential_squares(self.fits[0])
        squares = np.array([sequential_squares(fit)[2][df > 0] for fit in self.fits])
        if len(labels) > 1:
            cells = np.reshape(
                format_numbers(zapsmall(squares.ravel()), digits), squares.shape
            ).tolist()
        else:
            cells = [[format_number(value, digits) for value in row] for row in squares]
        names = self.names if any(self.names) else [f"resp {k + 1}" for k in range(len(self.names))]
        cells.append([f"{count:.0f}" for count in df[df > 0]])
        table = layout_matrix(
            cells, [*names, "Deg. of Freedom"], labels[: len(cells[0])], right=True
        )
        scales = " ".join(format_number(fit.residual_scale, digits) for fit in self.fits)
        notes = [f"Residual standard errors: {scales}"] * bool(self.df_residual)
        notes += design_notes(self.fits[0]) * (len(labels) > 1)
        return f"Call:\n   {self.call_text()}\n\nTerms:\n{table}\n{join_lines(notes)}"

    def own_summary_aov(
        self, intercept: bool = False, split: Split | None = None
    ) -> ResponseTables:
        tables = {
            f" Response {name or number}": VarianceSummary(fit, intercept, split)
            for number, (name, fit) in enumerate(zip(self.names, self.fits, strict=True), 1)
        }
        return ResponseTables(tables, self.omission_text())

    own_summary = own_summary_aov  # type: ignore[assignment]

    def own_tidy(self, common: TidyOptions) -> pd.DataFrame:
        return self.own_summary_aov().own_tidy(common)


class ResponseTables(NamedList[AnovaTable]):
    """The table of each response, under R's names: ``" Response mpg"``."""

    def __init__(self, summaries: Mapping[str, VarianceSummary], omission: str) -> None:
        super().__init__((name, summary[0]) for name, summary in summaries.items())
        self._summaries, self._note = summaries, omission and f"{omission}\n"

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        digits = digits or max(3, current().digits - 2)
        parts = (
            f"{name} :\n{summary.render(digits, signif_stars).removesuffix(self._note)}\n"
            for name, summary in self._summaries.items()
        )
        return "".join(parts) + self._note

    def own_tidy(self, common: TidyOptions) -> pd.DataFrame:
        return stacked(
            led_by(summary.own_tidy(common), {"response": name.removeprefix(" Response ")})
            for name, summary in self._summaries.items()
        )
