"""The exact test of a Poisson rate, or of the ratio of two."""

from __future__ import annotations

import math
from bisect import bisect_left

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from pylm.arguments import checked_number, one_number
from pylm.errors import ArgumentError, DataError
from pylm.htests.data_names import written
from pylm.htests.docstrings import shared_text
from pylm.htests.fisher import EQUALLY_LIKELY
from pylm.htests.inputs import read_numbers
from pylm.htests.proportions import binom_test, checked_count
from pylm.htests.result import ConfidenceInterval, HypothesisTest
from pylm.htests.tails import interval, p_value, read_alternative
from pylm.results.named import check_paired


@shared_text
def poisson_test(
    x: ArrayLike,
    T: ArrayLike = 1,
    r: float = 1,
    alternative: str = "two.sided",
    conf_level: float = 0.95,
) -> HypothesisTest:
    """Test a rate of events, or the ratio of two rates, exactly.

    Parameters
    ----------
    x : int or array_like
        The number of events, in one sample or in each of two.
    T : float or array_like, default 1
        The time, or other exposure, in which each was counted.
    r : float, default 1
        The rate under the null hypothesis, or the ratio of the first rate to the second.
    {alternative}
    {conf_level}

    Returns
    -------
    HypothesisTest
        It has the first count in `statistic`, `p_value`, `conf_int`, `estimate`, `null_value`,
        `alternative`, `method` and `data_name`. `parameter` is the time for one sample, and the
        expected first count for two.

    References
    ----------
    Garwood, F. (1936). Fiducial limits for the Poisson distribution. Biometrika 28, 437-442.
    Przyborowski, J. and Wilenski, H. (1940). Homogeneity of results in testing samples from Poisson
    series. Biometrika 31, 313-323.

    Examples
    --------
    >>> rprint(poisson_test(10, 2, r=3).p_value)
    [1] 0.1012753
    >>> rprint(poisson_test([11, 23], [800, 3011]).estimate)
    rate ratio
      1.800054
    """
    counts = [checked_count("x", each, 0) for each in read_numbers("poisson_test", x, "x").tolist()]
    times = read_numbers("poisson_test", T, "T").tolist()
    if len(counts) not in (1, 2) or len(times) not in (1, len(counts)):
        raise ArgumentError("'x' must have one count or two, and 'T' one time or one for each")
    if not all(0 < time < math.inf for time in times):
        raise ArgumentError("'T' must be positive and finite")
    rate, alternative = checked_number("r", one_number("r", r)), read_alternative(alternative)
    name = " time base: ".join(written("poisson_test", x=x, T=T))
    if len(counts) == 1:
        return _one_rate(counts[0], times[0], rate, alternative, conf_level, name)
    check_paired(x=x, T=T)
    if not (total := sum(counts)):
        raise DataError("there are no events, so the rates cannot be compared")
    # Given the total, the first count is binomial, with odds in proportion to the ratio.
    exposure = times[0] / times[-1]
    share = rate * exposure / (rate * exposure + 1)
    binomial = binom_test(counts[0], total, share, alternative, conf_level)
    shares = np.append(np.asarray(binomial.conf_int), counts[0] / total)
    with np.errstate(divide="ignore"):
        *ends, ratio = shares / (1 - shares) / exposure
    return HypothesisTest(
        "Comparison of Poisson rates",
        name,
        {"count1": float(counts[0])},
        binomial.p_value,
        {"expected count1": total * share},
        alternative=alternative,
        conf_int=ConfidenceInterval(ends, conf_level),
        estimate={"rate ratio": ratio},
        null_value={"rate ratio": rate},
    )


def _one_rate(
    count: int, time: float, rate: float, alternative: str, level: float, name: str
) -> HypothesisTest:
    if (mean := rate * time) > 2**53:
        raise ArgumentError("the expected count, 'r' times 'T', is too large")
    if alternative == "two.sided":
        chance = _no_likelier(count, mean)
    else:
        chance = p_value(alternative, _fewer(count + 1, mean), _at_least(count, mean))
    return HypothesisTest(
        "Exact Poisson test",
        name,
        {"number of events": float(count)},
        chance,
        {"time base": time},
        alternative=alternative,
        conf_int=interval(
            alternative,
            level,
            lambda area: special.gammaincinv(count, area) / time if count else 0,
            lambda area: special.gammainccinv(count + 1, area) / time,
            (0, math.inf),
        ),
        estimate={"event rate": count / time},
        null_value={"event rate": rate},
    )


def _fewer(count: int, mean: float) -> float:
    return float(special.gammaincc(count, mean)) if count else 0.0


def _at_least(count: int, mean: float) -> float:
    return float(special.gammainc(count, mean)) if count else 1.0


def _no_likelier(count: int, mean: float) -> float:
    """The chance of a count that is no more likely than `count`."""
    if mean in (0, count):
        return float(count == mean)

    def log_chance(k: int) -> float:
        return k * math.log(mean) - math.lgamma(k + 1)

    level = log_chance(count)
    level += max(math.log(EQUALLY_LIKELY), 1e-15 * abs(level))
    # The chances rise as far as the mean and then fall, so the other tail is found by bisection.
    if count > mean:
        end = bisect_left(range(math.floor(mean) + 1), True, key=lambda k: log_chance(k) > level)
        return min(1.0, _at_least(count, mean) + _fewer(end, mean))
    start = bisect_left(range(2**60), True, math.ceil(mean), key=lambda k: log_chance(k) <= level)
    return min(1.0, _fewer(count + 1, mean) + _at_least(start, mean))
