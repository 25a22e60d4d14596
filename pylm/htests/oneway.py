"""Tests of whether several groups have the same centre."""

from __future__ import annotations

import math
from collections.abc import Mapping

import numpy as np
from scipy import special

from pylm.errors import ArgumentError, DataError
from pylm.floats import Floats
from pylm.htests.docstrings import shared_text
from pylm.htests.inputs import Groups, formula_frame, frame_groups, read_groups
from pylm.htests.ranks import ranked
from pylm.htests.result import HypothesisTest
from pylm.syntax.deparse import deparse
from pylm.syntax.formulas import Formula


@shared_text
def oneway_test(
    formula: str | Formula,
    data: object = None,
    subset: object = None,
    na_action: object = None,
    var_equal: bool = False,
    *,
    scope: Mapping[str, object] | None = None,
) -> HypothesisTest:
    """Test whether several groups have the same mean, though their variances may differ.

    Parameters
    ----------
    formula : str or Formula
        "y ~ group". With several variables on the right, the groups are their combinations.
    {frame}
    var_equal : bool, default False
        Whether to pool the variances, as `aov` does. Otherwise the test is Welch's.

    Returns
    -------
    HypothesisTest
        It has the `statistic` F, its degrees of freedom in `parameter`, `p_value`, `method` and
        `data_name`.

    References
    ----------
    Welch, B. L. (1951). On the comparison of several mean values: an alternative approach.
    Biometrika 38, 330-336.

    Examples
    --------
    >>> rprint(oneway_test("weight ~ group", data=PlantGrowth).p_value)
    [1] 0.01739282
    """
    frame = formula_frame(locals(), first="formula")
    if frame is None:
        raise ArgumentError('oneway_test() needs a formula, such as "y ~ group"')
    groups = frame_groups(frame, crossed=True)
    if var_equal:
        method, (f, between, within) = "One-way analysis of means", pooled_f(groups)
    else:
        method = "One-way analysis of means (not assuming equal variances)"
        f, between, within = _welch_f(groups)
    return HypothesisTest(
        method,
        deparse(frame.terms.formula).replace(" ~ ", " and ", 1),
        {"F": f},
        float(special.fdtrc(between, within, f)),
        {"num df": between, "denom df": within},
    )


@np.errstate(divide="ignore", invalid="ignore")
def pooled_f(groups: Groups) -> tuple[float, float, float]:
    """The F statistic of a one-way analysis of variance, and its degrees of freedom."""
    sizes, means, squares = groups.moments()
    between, within = len(sizes) - 1.0, float(sizes.sum()) - len(sizes)
    if not within:
        raise DataError("not enough observations: every group has only one")
    return float(_between(sizes, means) / between / (squares.sum() / within)), between, within


@np.errstate(divide="ignore", invalid="ignore")
def _welch_f(groups: Groups) -> tuple[float, float, float]:
    sizes, means, squares = groups.moments()
    if sizes.min() < 2:
        raise DataError("not enough observations: each group needs at least 2")
    k, weights = len(sizes), sizes * (sizes - 1) / squares
    spread = ((1 - weights / weights.sum()) ** 2 / (sizes - 1)).sum() / (k * k - 1)
    f = _between(weights, means) / ((k - 1) * (1 + 2 * (k - 2) * spread))
    return float(f), k - 1.0, float(1 / (3 * spread))


def _between(weights: Floats, means: Floats) -> float:
    """The weighted sum of squares of the means about their own mean."""
    return float(weights @ (means - weights @ means / weights.sum()) ** 2)


@shared_text
def kruskal_test(
    x: object = None,
    g: object = None,
    *,
    formula: str | Formula | None = None,
    data: object = None,
    subset: object = None,
    na_action: object = None,
    scope: Mapping[str, object] | None = None,
) -> HypothesisTest:
    """Test whether several groups have the same location, by their ranks.

    Parameters
    ----------
    {groups}
    {formula}
    {frame}

    Returns
    -------
    HypothesisTest
        It has the chi-squared `statistic`, its degrees of freedom in `parameter`, `p_value`,
        `method` and `data_name`.

    References
    ----------
    Kruskal, W. H. and Wallis, W. A. (1952). Use of ranks in one-criterion variance analysis.
    Journal of the American Statistical Association 47, 583-621.

    Examples
    --------
    >>> rprint(kruskal_test("weight ~ group", data=PlantGrowth).p_value)
    [1] 0.01842376
    """
    groups = read_groups("kruskal_test", locals(), ordinal=True)
    ranks = groups._replace(values=ranked(groups.values)[0])
    return score_test("Kruskal-Wallis rank sum test", "Kruskal-Wallis chi-squared", ranks)


def score_test(method: str, label: str, scores: Groups) -> HypothesisTest:
    """The chi-squared test of whether scores such as ranks have the same mean in all groups."""
    sizes, means, squares = scores.moments()
    between = _between(sizes, means)
    variance = (between + float(squares.sum())) / (len(scores.values) - 1)
    statistic = between / variance if variance else math.nan
    return chi_squared_test(method, scores.name, label, statistic, len(sizes) - 1)


def chi_squared_test(method: str, name: str, label: str, value: float, df: int) -> HypothesisTest:
    p = float(special.chdtrc(df, max(value, 0)))
    return HypothesisTest(method, name, {label: value}, p, {"df": df})
