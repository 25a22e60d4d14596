"""Wilcoxon's signed rank and rank sum tests."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from pylm.arguments import checked_positive
from pylm.errors import DataError, warn
from pylm.floats import Floats
from pylm.htests.docstrings import shared_text
from pylm.htests.inputs import differences, finite_mu, present, read_samples
from pylm.htests.ranks import ExactDistribution, rank_sum, ranked, signed_rank, tie_term
from pylm.htests.result import ConfidenceInterval, HypothesisTest
from pylm.htests.tails import read_alternative, tail_area, with_open_end, z_p_value
from pylm.optimizers.roots import find_root
from pylm.printing.numbers import signif
from pylm.syntax.formulas import Formula

_EXACT_BELOW = 50


@shared_text
def wilcox_test(
    x: ArrayLike | Formula | None = None,
    y: object = None,
    alternative: str = "two.sided",
    mu: float = 0,
    paired: bool = False,
    exact: bool | None = None,
    correct: bool = True,
    conf_int: bool = False,
    conf_level: float = 0.95,
    tol_root: float = 1e-4,
    digits_rank: float = math.inf,
    *,
    formula: str | Formula | None = None,
    data: object = None,
    subset: object = None,
    na_action: object = None,
    scope: Mapping[str, object] | None = None,
) -> HypothesisTest:
    """Test the centre of one sample, or the shift between two (Mann-Whitney), by their ranks.

    Parameters
    ----------
    {samples}
    {alternative}
    mu : float, default 0
        The centre, or the shift, under the null hypothesis.
    paired : bool, default False
        Whether `x` and `y` pair by position. With a formula, write "Pair(x, y) ~ 1" instead.
    exact : bool, optional
        Whether the p-value is exact, as it is by default for samples of fewer than 50. With ties
        or zeros it is the normal approximation, and a warning says so.
    correct : bool, default True
        Whether the approximation has a continuity correction.
    conf_int : bool, default False
        Whether to estimate the centre or the shift, with an interval.
    {conf_level}
    tol_root : float, default 1e-4
        The tolerance of an approximate estimate and interval. For data that span less than 100
        times this, it is a share of their span.
    digits_rank : int, optional
        Values that agree to this many significant digits are tied.
    {formula}
    {frame}

    Returns
    -------
    HypothesisTest
        It has the `statistic` V or W, `p_value`, `null_value`, `alternative`, `method` and
        `data_name`; and, if asked for, `conf_int` and the Hodges-Lehmann `estimate`.

    References
    ----------
    Bauer, D. F. (1972). Constructing confidence sets using rank statistics. Journal of the
    American Statistical Association 67, 687-690.

    Examples
    --------
    >>> rprint(wilcox_test([1.1, 2.2, 3.3, 4.4], [0.1, 1.2, 2.3]).p_value)
    [1] 0.4
    """
    samples = read_samples("wilcox_test", locals())
    alternative, mu = read_alternative(alternative), finite_mu(mu)
    digits = checked_positive("digits_rank", digits_rank)
    test: _SignedRank | _RankSum
    zeros = False
    if samples.paired or samples.y is None:
        values = present(differences(samples) if samples.paired else samples.x, "x")
        test = _SignedRank(values[values != mu], digits)
        zeros = len(test.x) < len(values)
    else:
        test = _RankSum(present(samples.x, "x"), present(samples.y, "y"), digits)
    wants_exact = test.is_small if exact is None else exact
    statistic = test.at(mu)
    obstacles = ["ties"] * statistic.has_ties + ["zeroes"] * zeros
    estimate, ends = None, None
    if wants_exact and not obstacles:
        method = f"{test.title} exact test"
        p = test.distribution().p_value(alternative, statistic.value)
        if conf_int:
            estimate, ends = _exact_interval(test, alternative, conf_level)
    else:
        method = f"{test.title} test{' with continuity correction' if correct else ''}"
        p = z_p_value(alternative, _z(statistic, alternative if correct else None))
        if conf_int:
            tol = checked_positive("tol_root", tol_root)
            estimate, ends = _normal_interval(test, alternative, conf_level, correct, tol)
        for obstacle in obstacles if wants_exact else ():
            warn(f"cannot compute exact p-value with {obstacle}")
            if conf_int:
                warn(f"cannot compute exact confidence {test.interval_word} with {obstacle}")
    return HypothesisTest(
        method,
        samples.name,
        {test.letter: statistic.value},
        p,
        alternative=alternative,
        conf_int=ends,
        estimate=estimate,
        null_value={"location" if samples.y is None else "location shift": mu},
    )


def _rounded(values: Floats, digits: float) -> Floats:
    return values if digits == math.inf else signif(values, digits)


class _Statistic(NamedTuple):
    """A rank statistic, with its mean and standard deviation under the null hypothesis."""

    value: float
    mean: float
    spread: float
    has_ties: bool


class _SignedRank:
    title, letter, estimand = "Wilcoxon signed rank", "V", "(pseudo)median"
    interval_word, shortfall = "interval", "requested conf.level not achievable"

    def __init__(self, x: Floats, digits: float) -> None:
        self.x, self.digits = x, digits
        self.is_small = len(x) < _EXACT_BELOW

    def at(self, centre: float) -> _Statistic:
        shifted = self.x[self.x != centre] - centre
        n = len(shifted)
        ranks, sizes = ranked(_rounded(np.abs(shifted), self.digits))
        variance = n * (n + 1) * (2 * n + 1) / 24 - tie_term(sizes) / 48
        value = float(ranks @ (shifted > 0))
        return _Statistic(value, n * (n + 1) / 4, math.sqrt(variance), len(sizes) < n)

    def distribution(self) -> ExactDistribution:
        return signed_rank(len(self.x))

    def steps(self) -> Floats:
        """The centres at which the statistic changes: the means of all pairs."""
        return np.asarray(np.add.outer(self.x, self.x)[np.triu_indices(len(self.x))] / 2)

    def span(self) -> tuple[float, float]:
        return float(self.x.min(initial=np.inf)), float(self.x.max(initial=-np.inf))


class _RankSum:
    title, letter, estimand = "Wilcoxon rank sum", "W", "difference in location"
    interval_word, shortfall = "intervals", "Requested conf.level not achievable"

    def __init__(self, x: Floats, y: Floats, digits: float) -> None:
        self.x, self.y, self.digits = x, y, digits
        self.is_small = max(len(x), len(y)) < _EXACT_BELOW

    def at(self, shift: float) -> _Statistic:
        m, n = len(self.x), len(self.y)
        ranks, sizes = ranked(_rounded(np.concatenate([self.x - shift, self.y]), self.digits))
        variance = m * n / 12 * (m + n + 1 - tie_term(sizes) / ((m + n) * (m + n - 1)))
        value = float(ranks[:m].sum()) - m * (m + 1) / 2
        return _Statistic(value, m * n / 2, math.sqrt(max(variance, 0)), len(sizes) < m + n)

    def distribution(self) -> ExactDistribution:
        return rank_sum(len(self.x), len(self.y))

    def steps(self) -> Floats:
        """The shifts at which the statistic changes: the differences of all pairs."""
        return np.subtract.outer(self.x, self.y).ravel()

    def span(self) -> tuple[float, float]:
        return float(self.x.min() - self.y.max()), float(self.x.max() - self.y.min())


def _z(found: _Statistic, corrected_for: str | None) -> float:
    """The standardised statistic, with the continuity correction of an alternative, if given."""
    excess = found.value - found.mean
    sides = {"two.sided": np.sign(excess), "greater": 1, "less": -1, None: 0}
    excess -= float(sides[corrected_for]) / 2
    return excess / found.spread if found.spread else excess * math.inf


def _exact_interval(
    test: _SignedRank | _RankSum, alternative: str, level: float
) -> tuple[dict[str, float], ConfidenceInterval]:
    distribution, area = test.distribution(), tail_area(alternative, level)
    steps = np.sort(test.steps())
    depth = max(1, distribution.quantile(area))
    # A small sample cannot leave so little in a tail.
    if (achieved := distribution.below(depth - 1)) > 1.5 * area:
        warn(test.shortfall)
        missed = achieved * (2 if alternative == "two.sided" else 1)
        level = 1 - (float(signif(missed, 2)) if isinstance(test, _SignedRank) else missed)
    ends = with_open_end(alternative, steps[depth - 1], steps[-depth], level)
    return {test.estimand: float(np.median(steps))}, ends


def _normal_interval(
    test: _SignedRank | _RankSum, alternative: str, level: float, correct: bool, tol: float
) -> tuple[dict[str, float], ConfidenceInterval]:
    """The shifts at which the approximate test is on the edge of rejecting."""
    area, (least, greatest) = tail_area(alternative, level), test.span()
    if not least < greatest:
        if len(test.x):
            warn("cannot compute confidence interval when all observations are zero or tied")
        ends = with_open_end(alternative, math.nan, math.nan, 0)
        return {"midrange": (least + greatest) / 2}, ends
    if math.isinf(greatest - least):
        raise DataError("cannot compute an approximate confidence interval with infinite values")
    if greatest - least < 100 * tol:
        tol *= min(greatest - least, 1)  # R's absolute tolerance would swamp data in small units.

    def z(shift: float) -> float:
        return _z(test.at(shift), alternative if correct else None)

    highest, lowest = z(least), z(greatest)

    def crossing(target: float) -> float:
        if not lowest < target < highest:
            return least if target >= highest else greatest
        return find_root(lambda shift: z(shift) - target, least, greatest, tol)

    estimate = find_root(lambda shift: _z(test.at(shift), None), least, greatest, tol)
    if isinstance(test, _SignedRank):
        # As R does, double the area in the tails until the data can reach it.
        reach = highest if alternative != "less" else math.inf
        reach = min(reach, -lowest) if alternative != "greater" else reach
        asked = area
        while area < 1 and -special.ndtri(area / (2 if alternative == "less" else 1)) > reach:
            area *= 2
        if area > asked:
            warn(test.shortfall)
            level = max(0, 1 - area * (2 if alternative == "two.sided" else 1))
    critical = -float(special.ndtri(area))
    low, high = map(crossing, (critical, -critical)) if level else [float(np.median(test.x))] * 2
    return {test.estimand: estimate}, with_open_end(alternative, low, high, level)
