"""A DataFrame that prints as R's ANOVA tables do."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pylm.printing.coefficients import format_coefficients
from pylm.printing.labels import label_texts
from pylm.printing.report import Report
from pylm.printing.text import join_lines


class AnovaTable(Report, pd.DataFrame):
    """An analysis of variance or deviance. Whatever is derived from it is a plain pandas object.

    `heading` is R's: a newline follows each of its strings. Empty cells hold NaN, and so do those
    that the mask `undefined` marks as R's NaN. Other arguments are those of a DataFrame.
    """

    _metadata = ["heading", "_undefined"]  # noqa: RUF012 (pandas declares it so)
    heading: tuple[str, ...]
    _undefined: frozenset[tuple[object, object]]

    def __init__(
        self,
        data: Any = None,
        index: Any = None,
        columns: Any = None,
        *,
        heading: str | Sequence[str] = (),
        undefined: ArrayLike | None = None,
    ) -> None:
        pd.DataFrame.__init__(self, data, index, columns)  # type: ignore[call-arg]
        self.heading = (heading,) if isinstance(heading, str) else tuple(heading)
        # Cells are remembered by label, since the user may add columns or reorder rows in place.
        marked = () if undefined is None else np.argwhere(np.broadcast_to(undefined, self.shape))
        self._undefined = frozenset((self.index[i], self.columns[j]) for i, j in marked)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        """R's text, with its last newline."""
        numbers = self.apply(_as_numbers) if any(t.kind == "O" for t in self.dtypes) else self
        names = label_texts(self.columns)
        has_pvalue = bool(names) and names[-1].startswith(("P(", "Pr("))
        statistics = [j for j, name in enumerate(names) if _is_statistic(name)]
        noisy = [
            j
            for j, name in enumerate(names[: len(names) - has_pvalue])
            if j not in statistics and not name.endswith("Df")
        ]
        undefined = None
        if self._undefined:
            undefined = [[(i, j) in self._undefined for j in self.columns] for i in self.index]
        return join_lines(self.heading) + format_coefficients(
            numbers,
            digits,
            signif_stars,
            cs_ind=(),
            tst_ind=statistics,
            zap_ind=noisy,
            has_pvalue=has_pvalue,
            na_print="",
            undefined=undefined,
        )

    def _repr_html_(self) -> None:
        """Leave notebooks to show R's text."""

    def _repr_latex_(self) -> None:
        """Leave exported notebooks to show R's text."""


def _is_statistic(name: str) -> bool:
    return name[1:7] in (" value", " test") or name in ("F", "Cp", "Chisq")


def _as_numbers(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """A column of text counts as its factor codes, as in R."""
    if pd.api.types.is_numeric_dtype(column := column.infer_objects()):
        return column
    return (column.astype("category").cat.codes + 1).where(column.notna())
