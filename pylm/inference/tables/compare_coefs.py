"""car's `compareCoefs`: the estimates of several fits, side by side."""

from __future__ import annotations

import math
from collections.abc import Sequence
from textwrap import wrap

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pylm.arguments import checked_whole
from pylm.fits.fit import Fit
from pylm.fits.parametric import ParametricFit, wald_table
from pylm.floats import Floats
from pylm.htests.data_names import written
from pylm.inference.comparison.coefficient_terms import listed_places
from pylm.inference.tables.table_arguments import covariances, single_fits
from pylm.inference.uncertainty.covariance import CovarianceChoice, chosen_covariance
from pylm.printing.coefficients import format_estimates
from pylm.printing.frame_report import FrameReport
from pylm.printing.labels import matrix_frame
from pylm.printing.matrices import layout_matrix
from pylm.printing.numbers import format_numbers, format_pvalues, r_round
from pylm.printing.text import join_lines
from pylm.settings import current
from pylm.syntax.deparse import deparse

_UNDER = ("SE", "z", "Pr(>|z|)")


class CoefficientComparison(FrameReport):
    """The result of `compareCoefs`. Anything derived from it is a plain pandas object."""

    _metadata = ["_text"]  # noqa: RUF012
    _text: str

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return self._text


def compareCoefs(
    *fits: Fit,
    se: bool = True,
    zvals: bool = False,
    pvals: bool = False,
    vcov: CovarianceChoice | Sequence[CovarianceChoice] = None,
    print: bool = True,
    digits: int = 3,
) -> pd.DataFrame:
    """Set the coefficients of fits side by side. For a table to publish, see `model_table`.

    Parameters
    ----------
    *fits : fitted model
        Fits that have coefficients.
    se, zvals, pvals : bool
        Whether to show the standard errors, as by default; the Wald statistics; and their p-values
        from the normal distribution.
    vcov : str, Formula, callable, array_like or list, optional
        The covariance behind those, for all the fits or for each, as for `model_table`.
    print : bool, default True
        Whether the result shows as car's text, under the calls. If not, it is a plain frame.
    digits : int, default 3
        The number of significant digits to show.

    Returns
    -------
    pandas.DataFrame
        A row for each coefficient, and for each fit a column of estimates and those that were asked
        for. A coefficient that a fit lacks, or that is aliased, is NaN.

    Examples
    --------
    >>> compareCoefs(lm("mpg ~ wt", mtcars), lm("mpg ~ wt + hp", mtcars), se=False)
    Calls:
    1: lm(formula = mpg ~ wt, data = mtcars)
    2: lm(formula = mpg ~ wt + hp, data = mtcars)
    <BLANKLINE>
                Model 1 Model 2
    (Intercept)    37.3    37.2
    wt            -5.34   -3.88
    hp                  -0.0318
    """
    models, digits = single_fits("compareCoefs", fits), checked_whole("digits", digits, 1, 22)
    # Two columns of one design may share a name, so a key is a name and its occurrence.
    tables = [
        table.set_index(table.groupby(level=0).cumcount(), append=True)
        for table in map(_wald_tests, models, covariances(vcov, len(models)))
    ]
    keys = list(dict.fromkeys(key for table in tables for key in table.index))
    # The axes are the coefficient, the statistic and the model.
    values = np.stack([table.reindex(keys).to_numpy() for table in tables], axis=2)
    shown, names = np.flatnonzero([True, se, zvals, pvals]).tolist(), [name for name, _ in keys]
    numbers = range(1, len(models) + 1)
    columns = [f"{('Model', *_UNDER)[k]} {number}" for number in numbers for k in shown]
    if columns == ["Model 1", "SE 1"]:
        columns = ["Estimate", "Std. Error"]
    wide = values[:, shown].transpose(0, 2, 1).reshape(len(keys), len(columns))
    if not print:
        return matrix_frame(wide, names, columns)
    cells = _cells(values, bool(se), digits)
    for k, table in enumerate(tables):
        cells[[keys.index(key) for key in table.index[table["Estimate"].isna()]], 0, k] = "aliased"
    shown += [4] * (len(shown) > 1)
    result = CoefficientComparison(wide, names, columns)
    result._text = _heading(models, vcov) + layout_matrix(
        cells[:, shown].reshape(-1, len(models)),
        [(name, *_UNDER, "")[k] for name in names for k in shown],
        [f"Model {number}" for number in numbers],
        right=True,
    )
    return result


def _wald_tests(fit: ParametricFit, vcov: CovarianceChoice) -> pd.DataFrame:
    errors = chosen_covariance(fit, vcov).standard_errors
    table = wald_table(fit.coefficient_names, fit.estimates, errors, math.inf)
    return table.iloc[listed_places(fit, fit.shows_aliased)]


def _cells(values: Floats, with_errors: bool, digits: int) -> NDArray[np.object_]:
    """The values as text, and an empty fifth row for each coefficient."""
    count, _, width = values.shape
    cells, test_digits = np.full((count, 5, width), "", object), min(max(digits - 1, 1), 5)
    for texts, block in zip(cells, values, strict=True):
        texts[: 1 + with_errors] = format_estimates(block[: 1 + with_errors], digits)
    cells[:, 2].flat[:] = format_numbers(r_round(values[:, 2].ravel(), test_digits), digits)
    cells[:, 3].flat[:] = format_pvalues(values[:, 3].ravel(), test_digits)
    cells[:, :4][np.isnan(values)] = ""
    return cells


def _heading(models: Sequence[ParametricFit], vcov: object) -> str:
    calls = [f"{k}: " * (len(models) > 1) + deparse(m.origin.call) for k, m in enumerate(models, 1)]
    width = max(current().width - 5, 1)
    lines = [
        " \n  ".join(wrap(call, width, break_long_words=False, break_on_hyphens=False))
        for call in calls
    ]
    source = [] if vcov is None else written("compareCoefs", vcov=vcov)
    return join_lines([*(f"Standard errors computed by {s}" for s in source), "Calls:", *lines, ""])
