"""How `model_table` writes its numbers, its stars and its notes."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from numbers import Integral, Real
from typing import NamedTuple

import numpy as np

from pylm.arguments import checked_level
from pylm.inference.tables.model_columns import Coefficient, Column
from pylm.printing.paper_table import Cell, Row

_STAR_LEVELS = (0.05, 0.01, 0.001)
_ERROR_KINDS = {
    "": "model-based",
    "IID": "model-based",
    "Heteroskedasticity-robust": "HC1",
    "Custom": "user-supplied",
}
UNDER_ESTIMATES = {
    "std.error": "Standard errors in parentheses",
    "statistic": "Test statistics in parentheses",
    "p.value": "p-values in parentheses",
    "conf.int": "{percent:g}% Wald confidence intervals in brackets",
    "none": "",
}


class Style(NamedTuple):
    """How numbers are shown. `statistic` is what stands under each estimate."""

    digits: int
    star_levels: Sequence[float]
    statistic: str
    level: float

    def number(self, value: float) -> str:
        """With `digits` decimals, unless it is huge or they would show fewer than two digits."""
        if not math.isfinite(value):
            return "NA" if math.isnan(value) else "Inf" if value > 0 else "-Inf"
        text = f"{value:.{self.digits}f}"
        if abs(value) >= 1e15 or (value and not float(text)):
            return f"{value:#.{max(self.digits, 2)}g}"
        return f"{value:#.2g}" if len(text.replace(".", "").lstrip("-0")) == 1 else text

    def cell(self, value: object) -> Cell:
        if isinstance(value, bool | np.bool_):
            return Cell("Yes" if value else "No")
        if isinstance(value, Real):
            is_whole = isinstance(value, Integral)
            return Cell(str(value) if is_whole else self.number(float(value)), is_number=True)
        return Cell("" if value is None else str(value))

    def rows(self, label: str, coefficients: Sequence[Coefficient | None]) -> list[Row]:
        estimates = [self._estimate(each) if each else Cell() for each in coefficients]
        under = [self._under(each) if each else Cell() for each in coefficients]
        return [(label, estimates), *[("", under)] * any(cell.text for cell in under)]

    def _estimate(self, of: Coefficient) -> Cell:
        stars = "*" * sum(of.p_value < level for level in self.star_levels)
        return Cell(self.number(of.estimate), stars, True)

    def _under(self, of: Coefficient) -> Cell:
        if self.statistic == "none" or math.isnan(of.standard_error):
            return Cell()
        if self.statistic == "conf.int":
            return Cell(f"[{self.number(of.low)}, {self.number(of.high)}", "]", True)
        if self.statistic == "p.value" and of.p_value < (least := 10.0**-self.digits):
            return Cell(f"(<{least:.{self.digits}f}", ")", True)
        if self.statistic == "p.value":
            return Cell(f"({of.p_value:.{self.digits}f}", ")", True)
        values = {"std.error": of.standard_error, "statistic": of.statistic}
        return Cell(f"({self.number(values[self.statistic])}", ")", True)

    def notes(self, columns: Sequence[Column], headings: Sequence[str]) -> list[str]:
        """Sentences on the estimates, the errors and the stars."""
        notes = []
        if ratios := _by_column([column.ratios for column in columns], headings):
            notes.append(f"Estimates are {ratios}.")
        labels = [
            _error_kind(column.covariance_label)
            if any(not math.isnan(each.standard_error) for each in column.coefficients)
            else ""
            for column in columns
        ]
        if not (errors := _by_column(labels, headings)):
            return notes
        under = UNDER_ESTIMATES[self.statistic].format(percent=100 * self.level)
        if self.statistic == "std.error":
            notes.append(f"{under}: {errors}.")
        else:
            notes.append(f"{under}. Standard errors: {errors}.".removeprefix(". "))
        if self.star_levels:
            legend = (f"{'*' * k} p < {level:g}" for k, level in enumerate(self.star_levels, 1))
            notes.append(f"{', '.join(legend)}.")
        return notes


def _error_kind(label: str) -> str:
    """The label of a covariance, in the same words whether it is pylm's or fixest's."""
    if clusters := re.fullmatch(r"Clustered \((.*)\)", label):
        return f"clustered by {clusters[1].replace(' & ', ' + ')}"
    return _ERROR_KINDS.get(label, label)


def _by_column(texts: Sequence[str], headings: Sequence[str]) -> str:
    """The one text that all the columns share, or else each text with its columns."""
    if len(set(texts)) == 1:
        return texts[0]
    groups: dict[str, list[str]] = {}
    for text, heading in zip(texts, headings, strict=True):
        groups.setdefault(text, []).append(heading)
    return "; ".join(f"{text} in {', '.join(group)}" for text, group in groups.items() if text)


def star_levels(stars: object) -> Sequence[float]:
    if isinstance(stars, bool | np.bool_) or (isinstance(stars, int) and stars in (0, 1)):
        return _STAR_LEVELS if stars else ()
    levels = np.atleast_1d(np.array(stars, dtype=object)).tolist()
    return sorted({checked_level(level, "stars") for level in levels}, reverse=True)
