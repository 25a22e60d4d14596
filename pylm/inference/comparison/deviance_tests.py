"""Tests of a fall in deviance, as columns of an ANOVA table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pylm.distributions import pchisq, pf
from pylm.errors import needs_memory
from pylm.linalg.blocks import Array, Block, MappableRows
from pylm.linalg.layout import Layout
from pylm.linalg.panels import Panel, map_panels
from pylm.linalg.reduction import reduce_rows
from pylm.linalg.triangle import Triangle, column_norms
from pylm.models.glm.families import Family
from pylm.models.glm.irls import Control, Iterate, Iterated
from pylm.models.glm.model import GeneralisedModel
from pylm.printing.anova_table import AnovaTable
from pylm.printing.labels import matrix_frame

Columns = dict[str, Array]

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


def falls(values: ArrayLike) -> Array:
    """How far each value lies below the one before it."""
    return 0.0 - np.diff(np.asarray(values, dtype=float), prepend=np.nan)


def chi_squared_test(statistic: Array, df: Array) -> Array:
    """P-values, blank where there is nothing to test. Both are negative when a model shrinks."""
    statistic = statistic * np.sign(df)
    testable = (df != 0) & (statistic >= 0)
    return np.asarray(pchisq(statistic, np.where(testable, np.abs(df), np.nan), lower_tail=False))


def f_test(fall: Array, df: Array, scale: ArrayLike, scale_df: ArrayLike) -> tuple[Array, Array]:
    """F statistics and their p-values, blank where there is nothing to test."""
    with np.errstate(all="ignore"):
        statistic = fall / df / np.asarray(scale)
    statistic[(df == 0) | (statistic < 0)] = np.nan
    numerator_df = np.where(np.isnan(statistic), np.nan, np.abs(df))
    scale_df = np.where(np.greater(scale_df, 0), scale_df, np.nan)
    return statistic, np.asarray(pf(statistic, numerator_df, scale_df, lower_tail=False))


class Working(NamedTuple):
    """A design on its rows, with the last two estimates of a `glm` fitted to it."""

    layout: Layout
    rows: MappableRows
    fit: GeneralisedModel | Iterated


def score_statistic(small: Working, large: Working, family: Family, control: Control) -> float:
    """Rao's statistic: what the `large` design explains of the `small` fit's working residuals."""
    last, layout = Iterate(family, np.nan_to_num(small.fit.estimates)), small.layout
    previous = Iterate(family, small.fit.previous)

    def residuals_and_weights(panel: Panel) -> Array:
        return np.array([last.working_residuals(panel), previous.target(panel).weights])

    def working(of_small: Block, of_large: Block) -> Block:
        with np.errstate(all="ignore"):
            residuals, weights = map_panels(layout, of_small, residuals_and_weights)
        return replace(of_large, responses=[residuals], weights=weights, offset=None)

    if small.rows is large.rows:
        problem = large.rows.map(lambda block: working(block, block))
    elif isinstance(small.rows, Block) and isinstance(large.rows, Block):
        problem = working(small.rows, large.rows)
    else:
        raise needs_memory()
    triangle = reduce_rows(large.layout, problem, control.tol).unshifted()
    return float(np.square(triangle.effects[large.layout.intercept :]).sum())
