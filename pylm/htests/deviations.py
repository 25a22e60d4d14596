"""Tests of equal spread that need no normality: they use the distances from each group's centre."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from pylm.arguments import one_number
from pylm.design.frames import ModelFrame
from pylm.errors import ArgumentError, DataError, FormulaError, match_choice, warn
from pylm.fits.linear import LinearFit
from pylm.floats import Floats
from pylm.htests.data_names import written
from pylm.htests.docstrings import shared_text
from pylm.htests.inputs import (
    Groups,
    check_squares,
    formula_frame,
    frame_groups,
    grouped,
    read_groups,
    read_numbers,
    read_value,
)
from pylm.htests.oneway import pooled_f, score_test
from pylm.htests.ranks import ranked
from pylm.htests.result import HypothesisTest
from pylm.printing.anova_table import AnovaTable
from pylm.printing.numbers import number_text
from pylm.results.named import check_paired
from pylm.rlang.public.statistics import mean, median
from pylm.rlang.values.coercion import as_factor
from pylm.rlang.values.kinds import Factor, Logical, Text
from pylm.syntax.formulas import Formula

_CENTRES: dict[str, Callable[..., float]] = {"median": median, "mean": mean}


@shared_text
def fligner_test(
    x: object = None,
    g: object = None,
    *,
    formula: str | Formula | None = None,
    data: object = None,
    subset: object = None,
    na_action: object = None,
    scope: Mapping[str, object] | None = None,
) -> HypothesisTest:
    """Test whether several groups have the same variance, by the ranks of their deviations.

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
    Conover, W. J., Johnson, M. E. and Johnson, M. M. (1981). A comparative study of tests for
    homogeneity of variances, with applications to the outer continental shelf bidding data.
    Technometrics 23, 351-361.

    Examples
    --------
    >>> rprint(fligner_test("weight ~ group", data=PlantGrowth).p_value)
    [1] 0.3088287
    """
    groups = read_groups("fligner_test", locals())
    ranks, _ = ranked(_deviations(groups, _median))
    scores = groups._replace(values=special.ndtri((1 + ranks / (len(ranks) + 1)) / 2))
    method = "Fligner-Killeen test of homogeneity of variances"
    return score_test(method, "Fligner-Killeen:med chi-squared", scores)


def _deviations(groups: Groups, centre: Callable[[Floats], float]) -> Floats:
    """How far each value is from the centre of its group."""
    check_squares(groups.values)
    centres = np.array([centre(sample) for sample in groups.split()])
    deviations: Floats = centres.take(groups.codes)
    deviations -= groups.values
    return np.abs(deviations, out=deviations)


def _median(sample: Floats) -> float:
    """`median` without its checks, which take longer than the test."""
    parted = np.partition(sample, half := len(sample) // 2)
    return float(parted[half] + parted[: len(sample) - half].max()) / 2


@shared_text
def leveneTest(
    y: object,
    group: object = None,
    center: Callable[..., float] | str = median,
    *,
    trim: float | None = None,
    data: object = None,
    subset: object = None,
    na_action: object = None,
    scope: Mapping[str, object] | None = None,
) -> AnovaTable:
    """Test whether several groups have the same variance, as car's ``leveneTest`` does.

    Parameters
    ----------
    y, group : array_like
        The values and their groups; or a formula such as "y ~ a * b" and its data; or a fit from
        `lm` or `aov`. The variables on the right must be factors, completely crossed.
    center : function or str, default median
        The centre of a group. `mean` gives Levene's own test, and `median` Brown and Forsythe's.
    trim : float, optional
        The share to trim from each end, where `center` is `mean`.
    {frame}

    Returns
    -------
    AnovaTable
        The analysis of variance of the distances from the centres: "Df", "F value" and "Pr(>F)".

    References
    ----------
    Brown, M. B. and Forsythe, A. B. (1974). Robust tests for the equality of variances. Journal of
    the American Statistical Association 69, 364-367.

    Examples
    --------
    >>> leveneTest("weight ~ group", data=PlantGrowth)
    Levene's Test for Homogeneity of Variance (center = median)
          Df F value Pr(>F)
    group  2  1.1192 0.3412
          27
    """
    frame = formula_frame(locals(), "y", "group")
    if isinstance(y, LinearFit) and not y.terms.parts:
        if group is not None:
            raise ArgumentError("leveneTest() takes the groups of a fit from its formula")
        frame = y.frame.in_memory()
    if frame is not None:
        groups = _crossed_groups(frame)
    else:
        check_paired(y=y, group=group)
        values = read_numbers("leveneTest", y, "y")
        labels = read_value("leveneTest", group, "group")
        if not isinstance(labels, Factor):
            warn(f"{written('leveneTest', group=group)[0]} coerced to factor.")
        groups = grouped(values, as_factor(labels), "")
    centre, name = _centre(center, trim)
    f, between, within = pooled_f(groups._replace(values=_deviations(groups, centre)))
    return LeveneTable(
        np.array([[between, f, special.fdtrc(between, within, f)], [within, np.nan, np.nan]]),
        ["group", " "],
        ["Df", "F value", "Pr(>F)"],
        heading=f"Levene's Test for Homogeneity of Variance (center = {name})",
    )


def _crossed_groups(frame: ModelFrame) -> Groups:
    terms = frame.terms
    for label in terms.labels[1:]:
        if not isinstance(frame.variables[label].value, Factor | Text | Logical):
            raise DataError(
                "Levene's test is not appropriate with quantitative explanatory variables;"
                f" write factor({label})"
            )
    if max(map(len, terms.terms), default=0) < len(terms.labels) - 1:
        raise FormulaError("Model must be completely crossed formula only; join the factors by *")
    return frame_groups(frame, crossed=True)


def _centre(center: Any, trim: float | None) -> tuple[Callable[[Floats], float], str]:
    """The function that finds a group's centre, and its name for the heading."""
    (name,) = written("leveneTest", center=center)
    if not callable(center):
        center = _CENTRES[match_choice("center", center, tuple(_CENTRES))]
    if trim is None and inspect.unwrap(center) is median:
        return _median, name
    if trim is None:
        return lambda sample: one_number("center", center(sample)), name
    if getattr(center, "__name__", "") != "mean":
        raise ArgumentError("'trim' goes with center=mean")
    return lambda sample: mean(sample, trim), f"{name}: {number_text(trim)}"


class LeveneTable(AnovaTable):
    """The result of `leveneTest`, which broom tidies into one row."""

    def own_tidy(self, common: object = None) -> pd.DataFrame:
        (between, f, p), (within, _, _) = self.to_numpy()
        row = {"statistic": f, "p.value": p, "df": int(between), "df.residual": int(within)}
        return pd.DataFrame(row, index=range(1))

    def own_glance(self) -> pd.DataFrame:
        return self.own_tidy()
