"""car's `outlierTest`: Bonferroni tests of the largest studentised residuals."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pylm.arguments import checked_positive
from pylm.distributions.student import two_sided_tail
from pylm.errors import ArgumentError, FitError
from pylm.fits.fit import Fit
from pylm.floats import Floats
from pylm.inference.diagnostics.influence import Influence
from pylm.printing.frames import format_frame
from pylm.printing.labels import matrix_frame, named_vector
from pylm.printing.numbers import format_number, signif
from pylm.printing.record import Record


def outlierTest(
    model: Fit,
    cutoff: float = 0.05,
    n_max: float = 10,
    order: bool = True,
    labels: Sequence[str] | None = None,
) -> OutlierTest:
    """Test whether any row is an outlier, allowing for the number of rows that are looked at.

    Parameters
    ----------
    model : fitted model
        A fit from `lm` or `aov`, which get t tests, or from `glm`, which gets z tests.
    cutoff : float, default 0.05
        The largest Bonferroni p-value to report. If no row meets it, the row with the largest
        studentised residual is reported. ``np.inf`` reports all.
    n_max : int, default 10
        The most rows to report, which may be ``np.inf``.
    order : bool, default True
        Whether the largest residuals come first.
    labels : list of str, optional
        A name for each value of ``rstudent(model)``.

    Returns
    -------
    OutlierTest
        The fields `rstudent`, `p` and `bonf_p` have a value for each row reported; a Bonferroni
        p-value above 1 is NaN. `signif` says whether any row met the `cutoff`.

    References
    ----------
    Cook, R. D. and Weisberg, S. (1982). Residuals and Influence in Regression, section 2.2. Chapman
        and Hall.

    Examples
    --------
    >>> outlierTest(lm("dist ~ speed", data=cars))
    No Studentized residuals with Bonferroni p < 0.05
    Largest |rstudent|:
       rstudent unadjusted p-value Bonferroni p
    49 3.184993          0.0025707      0.12853
    """
    cutoff, n_max = checked_positive("cutoff", cutoff), checked_positive("n_max", n_max)
    influence = Influence(model, "outlierTest")
    fit, residuals = influence.fit, influence.by_row(influence.rstudent)
    values, index = residuals.to_numpy(), residuals.index
    if labels is not None:
        if np.array(labels, object).shape != values.shape:
            raise ArgumentError(f"'labels' must name each of the {len(values)} rows")
        index = pd.Index(list(labels))
    rows = np.flatnonzero(~np.isnan(values))
    df = fit.df_residual - 1 if fit.link is None else math.inf
    if not (count := len(rows)) or df < 1:
        raise FitError("the fit is exact or nearly so, and has no studentised residuals")
    most, sizes = max(1, int(min(n_max, count))), np.abs(values[rows])
    largest = rows[[sizes.argmax()]]
    if order:
        top = np.flatnonzero(sizes >= np.partition(sizes, -most)[-most])
        rows = rows[top[np.argsort(-sizes[top], kind="stable")]]
    rows = rows[count * two_sided_tail(values[rows], df) <= cutoff][:most]
    shown = rows if len(rows) else largest
    p = two_sided_tail(values[shown], df)
    table = np.column_stack([values[shown], p, np.where(count * p > 1, np.nan, count * p)])
    return OutlierTest(table, index.take(shown), bool(len(rows)), cutoff)


@dataclass(frozen=True, eq=False, repr=False)
class OutlierTest(Record):
    """The result of `outlierTest`."""

    field_names = "bonf_p cutoff p rstudent signif"
    table: Floats
    rows: pd.Index[Any]
    signif: bool
    cutoff: float

    @property
    def rstudent(self) -> pd.Series[float]:
        return named_vector(self.table[:, 0].copy(), self.rows)

    @property
    def p(self) -> pd.Series[float]:
        return named_vector(self.table[:, 1].copy(), self.rows)

    @property
    def bonf_p(self) -> pd.Series[float]:
        return named_vector(self.table[:, 2].copy(), self.rows)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        values = np.hstack([self.table[:, :1], signif(self.table[:, 1:], digits or 5)])
        columns = ("rstudent", "unadjusted p-value", "Bonferroni p")
        table = format_frame(matrix_frame(values, self.rows, columns))
        if self.signif:
            return table
        return (
            f"No Studentized residuals with Bonferroni p < {format_number(self.cutoff)}\n"
            f"Largest |rstudent|:\n{table}"
        )
