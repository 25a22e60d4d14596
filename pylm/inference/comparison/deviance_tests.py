"""Tests of a change in deviance, as columns of an ANOVA table.

References
----------
Hastie, T. J. and Pregibon, D. (1992). Generalized linear models. Chapter 6 of Statistical Models
    in S, edited by J. M. Chambers and T. J. Hastie. Wadsworth & Brooks/Cole.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from pylm.distributions.chi_squared import pchisq, pf
from pylm.floats import Floats
from pylm.linalg.triangle import Triangle, column_norms
from pylm.printing.anova_table import AnovaTable
from pylm.printing.labels import matrix_frame

Columns = dict[str, Floats]

_PERFECT_FIT = 1e-5


def anova_table(
    columns: Mapping[str, ArrayLike],
    rows: Sequence[str],
    heading: Sequence[str],
    undefined: ArrayLike | None = None,
) -> AnovaTable:
    values = np.array(list(columns.values()), dtype=float).T
    frame = matrix_frame(values, rows, list(columns))
    return AnovaTable(frame, heading=heading, undefined=undefined)


def is_perfect(triangle: Triangle) -> bool:
    """Whether the residuals are so small beside the fitted values that R distrusts its tests."""
    return bool(triangle.residual_norms[0] < _PERFECT_FIT * column_norms(triangle.effects)[0])


def decreases(values: ArrayLike) -> Floats:
    """The decrease from each value to the next, after a NaN for the first."""
    return 0.0 - np.diff(np.asarray(values, dtype=float), prepend=np.nan)


def chi_squared_test(statistic: Floats, df: Floats) -> Floats:
    """P-values, with NaN where there is nothing to test.

    `statistic` and `df` are both negative where a model is smaller than the one before it.
    """
    statistic = statistic * np.sign(df)
    testable = (df != 0) & (statistic >= 0)
    return np.asarray(pchisq(statistic, np.where(testable, np.abs(df), np.nan), lower_tail=False))


def f_test(
    change: Floats, df: Floats, scale: ArrayLike, scale_df: ArrayLike
) -> tuple[Floats, Floats]:
    """F statistics and their p-values, with NaN where there is nothing to test."""
    with np.errstate(all="ignore"):
        statistic = change / df / np.asarray(scale)
    statistic[(df == 0) | (statistic < 0)] = np.nan
    numerator_df = np.where(np.isnan(statistic), np.nan, np.abs(df))
    scale_df = np.where(np.greater(scale_df, 0), scale_df, np.nan)
    return statistic, np.asarray(pf(statistic, numerator_df, scale_df, lower_tail=False))
