"""Tests of proportions: the score test, and the exact binomial test."""

from __future__ import annotations

import math
from bisect import bisect_right
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from pylm.arguments import checked_whole, one_number
from pylm.errors import ArgumentError, DataError
from pylm.floats import Floats, as_floats
from pylm.htests.chi_squared import approximate_p_value, pearson_statistic
from pylm.htests.counts import check_order, read_counts
from pylm.htests.data_names import written
from pylm.htests.docstrings import shared_text
from pylm.htests.fisher import EQUALLY_LIKELY
from pylm.htests.inputs import check_lengths, read_numbers
from pylm.htests.result import ConfidenceInterval, HypothesisTest
from pylm.htests.tails import interval, p_value, read_alternative, z_p_value
from pylm.results.named import check_paired


@shared_text
def prop_test(
    x: ArrayLike,
    n: ArrayLike | None = None,
    p: ArrayLike | None = None,
    alternative: str = "two.sided",
    conf_level: float = 0.95,
    correct: bool = True,
) -> HypothesisTest:
    """Test whether proportions are equal, or have given values.

    Parameters
    ----------
    x, n : array_like
        The successes and the trials of each group. Without `n`, `x` is a table whose two columns
        count the successes and the failures, or those two counts for one group.
    p : array_like, optional
        Each group's probability under the null hypothesis. For one group, it is 0.5 by default.
    {alternative} It needs one group, or two without `p`.
    {conf_level}
    correct : bool, default True
        Whether one group or two get Yates' continuity correction.

    Returns
    -------
    HypothesisTest
        It has the chi-squared `statistic`, its degrees of freedom in `parameter`, `p_value`, the
        proportions in `estimate`, `null_value`, `alternative`, `method` and `data_name`. `conf_int`
        is Wilson's interval for one proportion, or Wald's for the difference of two.

    References
    ----------
    Newcombe, R. G. (1998). Two-sided confidence intervals for the single proportion: comparison of
    seven methods. Statistics in Medicine 17, 857-872.

    Examples
    --------
    >>> rprint(prop_test([15, 25], [50, 50]).p_value)
    [1] 0.06619258
    """
    successes, trials, name = _read_groups(x, n)
    alternative, k = read_alternative(alternative), len(trials)
    null = None
    if p is not None or k == 1:
        null = as_floats("p", p := 0.5 if p is None else p)
        if len(null) != k or not 0 < null.min() <= null.max() < 1:
            raise ArgumentError("'p' must have a probability in (0, 1) for each group")
        check_paired(x=x, p=p)
        name += f", null probabilit{'y' if k == 1 else 'ies'} {written('prop_test', p=p)[0]}"
    complete = ~np.isnan(successes - trials)
    if not complete.any() or (null is None and complete.sum() < 2):
        raise DataError("not enough data")
    successes, trials = successes[complete], trials[complete]
    null = None if null is None else null[complete]
    shares, k = successes / trials, len(trials)
    yates = 0.5 if correct and k <= 2 else 0.0
    ends, effect = None, 0.0
    if null is not None and k == 1:
        effect = shares[0] - null[0]
        yates = min(yates, abs(successes[0] - trials[0] * null[0]))
        ends = _wilson(shares[0], trials[0], yates, alternative, conf_level)
    elif null is None and k == 2:
        effect = shares[0] - shares[1]
        yates = min(yates, abs(effect) / (1 / trials).sum())
        ends = _wald(shares, trials, yates, alternative, conf_level)
    else:
        alternative = "two.sided"
    common = successes.sum() / trials.sum() if null is None else null
    expected = np.array([trials * common, trials * (1 - common)])
    statistic = pearson_statistic(np.array([successes, trials - successes]), expected, yates)
    chance = approximate_p_value(statistic, df := k - (null is None), expected)
    if alternative != "two.sided":
        chance = z_p_value(alternative, np.sign(effect) * math.sqrt(statistic))
    claim = "equality of proportions" if null is None else "given proportions"
    method = "1-sample proportions test" if k == 1 else f"{k}-sample test for {claim}"
    labels = ["p"] if k == 1 else [f"prop {at + 1}" for at in complete.nonzero()[0]]
    return HypothesisTest(
        f"{method} {'with' if yates else 'without'} continuity correction",
        name,
        {"X-squared": statistic},
        chance,
        {"df": df},
        alternative=alternative,
        conf_int=ends,
        estimate=dict(zip(labels, shares, strict=True)),
        null_value=None if null is None else dict(zip(labels, null, strict=True)),
    )


def _read_groups(x: ArrayLike, n: ArrayLike | None) -> tuple[Floats, Floats, str]:
    """The successes, the trials and their name."""
    if n is None:
        cells, name, _, _ = read_counts("prop_test", x)
        if cells.shape[-1] != 2:
            raise DataError("without 'n', 'x' must have 2 columns: the successes and the failures")
        check_order(x)
        cells = cells.reshape(-1, 2)
        successes, trials = cells[:, 0], cells.sum(axis=1)
    else:
        successes, trials = read_numbers("prop_test", x, "x"), read_numbers("prop_test", n, "n")
        check_paired(x=x, n=n)
        check_lengths(x=successes, n=trials)
        name = " out of ".join(written("prop_test", x=x, n=n))
    if np.count_nonzero((trials <= 0) | np.isinf(trials)):
        raise DataError("elements of 'n' must be positive and finite")
    if np.count_nonzero((successes < 0) | (successes > trials)):
        raise DataError("elements of 'x' must be nonnegative, and not greater than those of 'n'")
    return successes, trials, name


def _wilson(
    share: float, trials: float, yates: float, alternative: str, level: float
) -> ConfidenceInterval:
    """The probabilities that the score test does not reject."""

    def end(sign: int, area: float) -> float:
        corrected = share + sign * yates / trials
        if corrected <= 0 if sign < 0 else corrected >= 1:
            return corrected  # The interval reaches the limit on this side.
        z = -float(special.ndtri(area))
        pull = z * z / trials
        width = z * math.sqrt((corrected * (1 - corrected) + pull / 4) / trials)
        return (corrected + pull / 2 + sign * width) / (1 + pull)

    return interval(alternative, level, partial(end, -1), partial(end, 1), (0, 1))


def _wald(
    shares: Floats, trials: Floats, yates: float, alternative: str, level: float
) -> ConfidenceInterval:
    stderr = math.sqrt((shares * (1 - shares) / trials).sum())

    def end(sign: int, area: float) -> float:
        width = yates * (1 / trials).sum() - special.ndtri(area) * stderr
        return float(shares[0] - shares[1] + sign * width)

    return interval(alternative, level, partial(end, -1), partial(end, 1), (-1, 1))


@shared_text
def binom_test(
    x: ArrayLike,
    n: int | None = None,
    p: float = 0.5,
    alternative: str = "two.sided",
    conf_level: float = 0.95,
) -> HypothesisTest:
    """Test a probability of success exactly.

    Parameters
    ----------
    x, n : int
        The numbers of successes and of trials. Without `n`, `x` has the successes and the failures.
    p : float, default 0.5
        The probability under the null hypothesis.
    {alternative}
    {conf_level}

    Returns
    -------
    HypothesisTest
        It has the successes in `statistic`, the trials in `parameter`, `p_value`, `conf_int`, the
        proportion in `estimate`, `null_value`, `alternative`, `method` and `data_name`.

    References
    ----------
    Clopper, C. J. and Pearson, E. S. (1934). The use of confidence or fiducial limits illustrated
    in the case of the binomial. Biometrika 26, 404-413.

    Examples
    --------
    >>> rprint(binom_test(7, 20).p_value)
    [1] 0.263176
    """
    counts = read_numbers("binom_test", x, "x").tolist()
    if len(counts) != (2 if n is None else 1):
        raise ArgumentError("give the successes and 'n', or the successes and the failures in 'x'")
    check_order(x)
    name = written("binom_test", x=x) if n is None else written("binom_test", x=x, n=n)
    successes = checked_count("x", counts[0], 0)
    total = successes + checked_count("x", counts[1], 0) if n is None else one_number("n", n)
    trials, alternative = checked_count("n", total, 1), read_alternative(alternative)
    if successes > trials:
        raise ArgumentError(f"the {successes} successes in 'x' are more than the {trials} trials")
    if not 0 <= (p := one_number("p", p)) <= 1:
        raise ArgumentError("'p' must be a single number between 0 and 1")
    failures = trials - successes
    if alternative == "two.sided":
        chance = _no_likelier(successes, trials, p)
    else:
        below, above = _at_least(failures, trials, 1 - p), _at_least(successes, trials, p)
        chance = p_value(alternative, below, above)
    return HypothesisTest(
        "Exact binomial test",
        " and ".join(name),
        {"number of successes": float(successes)},
        chance,
        {"number of trials": float(trials)},
        alternative=alternative,
        conf_int=interval(
            alternative,
            conf_level,
            lambda area: special.betaincinv(successes, failures + 1, area) if successes else 0,
            lambda area: special.betainccinv(successes + 1, failures, area) if failures else 1,
            (0, 1),
        ),
        estimate={"probability of success": successes / trials},
        null_value={"probability of success": p},
    )


def checked_count(name: str, value: float, least: int) -> int:
    """A whole number, which may have come from arithmetic such as 0.07 * 100."""
    return checked_whole(name, round(value, 7), least, 2**53)


def _at_least(count: int, trials: int, p: float) -> float:
    if not 0 < count <= trials:
        return float(count <= 0)
    return float(special.betainc(count, trials - count + 1, p))


def _no_likelier(count: int, trials: int, p: float) -> float:
    """The chance of an outcome that is no more likely than `count`."""
    if p in (0, 1) or count == trials * p:
        return float(count == trials * p)
    q = 1 - p
    if count < trials * p:
        count, p, q = trials - count, q, p

    def log_chance(k: int) -> float:
        return k * math.log(p / q) - math.lgamma(k + 1) - math.lgamma(trials - k + 1)

    # The chances rise as far as the mean, so the other tail ends where they pass the observed one.
    level = log_chance(count)
    level += max(math.log(EQUALLY_LIKELY), 1e-15 * abs(level))
    inside = bisect_right(range(math.floor(trials * p) + 1), level, key=log_chance)
    return min(1.0, _at_least(count, trials, p) + _at_least(trials - inside + 1, trials, q))
