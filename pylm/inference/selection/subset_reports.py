"""The result of `regsubsets`, and its summary."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pylm.arguments import checked_flag, checked_positive, positions_of
from pylm.errors import ArgumentError
from pylm.floats import Floats
from pylm.linalg.triangle import RANK_TOLERANCE, Triangle
from pylm.printing.labels import matrix_frame, named_vector
from pylm.printing.matrices import format_matrix
from pylm.printing.record import Record
from pylm.printing.text import join_lines
from pylm.syntax.deparse import deparse_lines
from pylm.syntax.formulas import Formula


@dataclass(frozen=True, eq=False)
class Columns:
    """The largest model, on `size` rows.

    Its first `forced_in` columns, among them any intercept, are in every subset. Its last
    `forced_out` are in none.
    """

    names: Sequence[str]
    triangle: Triangle
    size: int
    intercept: bool
    forced_in: int
    forced_out: int

    def fit(self, chosen: Sequence[int]) -> Triangle:
        return self.triangle.select(chosen, RANK_TOLERANCE)

    def squares(self, chosen: Sequence[int]) -> float:
        return float(self.fit(chosen).residual_norms[0]) ** 2


@dataclass(frozen=True, eq=False, repr=False)
class Subsets(Record):
    """`models` lists the columns of each subset. As in R, `nvmax` counts the intercept."""

    field_names = "call intercept nbest nn nullrss nvmax xnames"
    columns: Columns
    models: Sequence[Sequence[int]]
    nbest: int
    nvmax: int
    method: str
    call: Formula | None

    @property
    def xnames(self) -> list[str]:
        return list(self.columns.names)

    @property
    def intercept(self) -> bool:
        return self.columns.intercept

    @property
    def nn(self) -> int:
        return self.columns.size

    @property
    def nullrss(self) -> float:
        return self.columns.squares([0] * self.intercept)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        columns, start = self.columns, int(self.intercept)
        places = np.arange(start, len(columns.names))
        forced = [places < columns.forced_in, places >= len(columns.names) - columns.forced_out]
        call = ["Call: " + "\n".join(deparse_lines(self.call.expr))] if self.call else []
        count = f"{len(places)} Variables {' (and intercept)' * start}"
        method = "'sequential replacement'" if self.method == "seqrep" else self.method
        return (
            join_lines(["Subset selection object", *call, count])
            + format_matrix(
                np.transpose(forced), columns.names[start:], ["Forced in", "Forced out"]
            )
            + f"{self.nbest} subsets of each size up to {self.nvmax - start}\n"
            + f"Selection Algorithm: {method}\n"
        )

    def own_summary(
        self,
        all_best: bool = True,
        matrix: bool = True,
        matrix_logical: bool = False,
        df: float | None = None,
    ) -> SubsetsSummary:
        columns, models = self.columns, self.models
        if not checked_flag("all_best", all_best):
            models = sorted({len(model): model for model in models[::-1]}.values(), key=len)
        n = columns.size if df is None else checked_positive("df", df) + self.intercept
        sizes = np.array([len(model) for model in models])
        rss = np.array([columns.squares(model) for model in models])
        # As in R, the columns that are forced out help to estimate the variance, but cost no df.
        error_df = n - len(columns.names) + columns.forced_out
        variance = columns.triangle.residual_norms[0] ** 2 / error_df if error_df > 0 else np.nan
        with np.errstate(all="ignore"):
            unexplained = rss / self.nullrss
            adjusted = 1 - unexplained * (n - self.intercept) / np.where(
                n > sizes, n - sizes, np.nan
            )
            cp, bic = rss / variance - n + 2 * sizes, n * np.log(unexplained) + sizes * np.log(n)
        chosen = np.zeros((len(models), len(columns.names)), bool)
        for row, model in zip(chosen, models, strict=True):
            row[model] = True
        labels = [str(size - self.intercept) for size in sizes]
        which = matrix_frame(chosen, labels, columns.names)
        logical = checked_flag("matrix_logical", matrix_logical)
        outmat = self._marks(chosen, labels, logical) if checked_flag("matrix", matrix) else None
        return SubsetsSummary(which, 1 - unexplained, rss, adjusted, cp, bic, outmat, self)

    def _marks(self, chosen: Any, sizes: Sequence[str], logical: bool) -> pd.DataFrame:
        seen: Counter[str] = Counter()
        rows = []
        for size in sizes:
            seen[size] += 1
            rows.append(f"{size}  ( {seen[size]} )")
        marks = chosen if logical else np.where(chosen, "*", " ")
        return matrix_frame(marks[:, self.intercept :], rows, self.xnames[self.intercept :])

    def own_coef(self, id: object = None, vcov: bool = False) -> Any:
        found = []
        for model in self._numbered(id):
            names = [self.columns.names[column] for column in model]
            found.append(named_vector(self.columns.fit(model).coefficients()[:, 0], names))
            if vcov:
                found[-1].attrs["vcov"] = self._covariance(model)
        return found[0] if len(found) == 1 else found

    def own_vcov(self, id: object = None) -> Any:
        found = [self._covariance(model) for model in self._numbered(id)]
        return found[0] if len(found) == 1 else found

    def _numbered(self, id: object) -> list[Sequence[int]]:
        if id is None:
            raise ArgumentError("say which model by 'id', its row in the summary: coef(search, 3)")
        return [self.models[k] for k in positions_of("id", id, [""] * len(self.models))]

    def _covariance(self, model: Sequence[int]) -> pd.DataFrame:
        fit, df = self.columns.fit(model), self.nn - len(model)
        root = fit.inverse * (fit.residual_norms[0] / np.sqrt(df) if df > 0 else np.nan)
        names = [self.columns.names[column] for column in model]
        return matrix_frame(root @ root.T, names, names)


@dataclass(frozen=True, eq=False, repr=False)
class SubsetsSummary(Record):
    field_names = "adjr2 bic cp obj outmat rsq rss which"
    which: pd.DataFrame
    rsq: Floats
    rss: Floats
    adjr2: Floats
    cp: Floats
    bic: Floats
    outmat: pd.DataFrame | None
    obj: Subsets

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        if (marks := self.outmat) is None:
            return f"{self.obj.render()}NULL\n"
        table = format_matrix(marks.to_numpy(), list(marks.index), list(marks.columns))
        return self.obj.render() + table
