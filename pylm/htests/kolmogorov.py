"""The Kolmogorov-Smirnov tests, of one sample against a distribution and of two samples."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from pylm.arguments import checked_whole
from pylm.distributions.catalogue import BY_NAME
from pylm.errors import ArgumentError, LimitError, user_frame, warn
from pylm.floats import Floats, as_floats
from pylm.htests.docstrings import shared_text
from pylm.htests.inputs import present, read_samples
from pylm.htests.ranks import run_lengths
from pylm.htests.result import HypothesisTest
from pylm.htests.simulation import simulated_p_value
from pylm.htests.tails import read_alternative
from pylm.matching import with_matching
from pylm.rng.stream import Integers
from pylm.rng.tables import random_tables
from pylm.syntax.formulas import Formula
from pylm.syntax.spelling import look_up

_ONE_EXACT_BELOW, _TWO_EXACT_BELOW = 100, 10_000
_ONE_EXACT_TO, _TWO_EXACT_TO = 2_000, 10_000_000
_LETTERS = {"two.sided": "D", "greater": "D^+", "less": "D^-"}


@shared_text
def ks_test(
    x: ArrayLike | Formula | None = None,
    y: object = None,
    *parameters: float,
    alternative: str = "two.sided",
    exact: bool | None = None,
    simulate_p_value: bool = False,
    B: int = 2000,
    formula: str | Formula | None = None,
    data: object = None,
    subset: object = None,
    na_action: object = None,
    scope: Mapping[str, object] | None = None,
    **named_parameters: float,
) -> KolmogorovTest:
    """Test whether a sample has a given distribution, or two samples have the same one.

    Parameters
    ----------
    x : array_like
        A sample, whose missing values are dropped, or the formula "y ~ group" or "y ~ 1".
    y : array_like, function or str
        Another sample, or a continuous distribution function such as `pnorm`, or its name.
    *parameters, **named_parameters
        The parameters of that distribution. They must not have been estimated from `x`.
    alternative : str, default "two.sided"
        Or "greater" or "less": the distribution function of `x` lies above, or below, the other.
    exact : bool, optional
        Whether the p-value is exact. By default it is for one sample of fewer than 100 without
        ties, and for two samples if the product of their sizes is under 10,000.
    {simulate} Only a test of two samples is simulated.
    {formula}
    {frame}

    Returns
    -------
    HypothesisTest
        It has the `statistic` D, `p_value`, `alternative`, `exact`, `method` and `data_name`.

    References
    ----------
    Marsaglia, G., Tsang, W. W. and Wang, J. (2003). Evaluating Kolmogorov's distribution. Journal
    of Statistical Software 8(18).

    Schröer, G. and Trenkler, D. (1995). Exact and randomization distributions of
    Kolmogorov-Smirnov tests for two or three samples. Computational Statistics and Data Analysis
    20, 185-202.

    Examples
    --------
    >>> rprint(ks_test([0.61, -1.23, 0.29, 1.74, -0.44], "pnorm", sd=2).statistic)
            D
    0.2692774
    """
    given = locals()
    cdf = _distribution_function(y) if isinstance(y, str) or callable(y) else None
    samples = read_samples("ks_test", given if cdf is None else {**given, "y": None})
    alternative = read_alternative(alternative)
    if (cdf is None) == (samples.y is None) or samples.paired:
        raise ArgumentError("'y' must be a second sample, a distribution function or its name")
    first, replicates = np.sort(present(samples.x, "x")), 0
    if cdf is not None:
        chances = as_floats("y", cdf(first, *parameters, **named_parameters))
        d, p, exact = _one_sample(first, chances, alternative, exact)
    elif parameters or named_parameters:
        extra = "".join(f" '{name}'" for name in named_parameters)
        raise ArgumentError(f"ks_test() of two samples takes no further argument{extra}")
    else:
        assert samples.y is not None
        if simulate_p_value:
            replicates, exact = checked_whole("B", B, 1), False
        second = np.sort(present(samples.y, "y"))
        d, p, exact = _two_samples(first, second, alternative, exact, replicates)
    kind = "Exact" if exact else "Monte-Carlo" if replicates else "Asymptotic"
    side = "above" if alternative == "greater" else "below"
    one, other = samples.levels or ("x", "y")
    claim = f"the CDF of {one} lies {side} {'the null hypothesis' if cdf else f'that of {other}'}"
    return KolmogorovTest(
        f"{kind} {'one' if cdf else 'two'}-sample Kolmogorov-Smirnov test",
        samples.name,
        {_LETTERS[alternative]: d},
        max(0.0, min(1.0, p)),
        alternative="two-sided" if alternative == "two.sided" else claim,
        exact=exact,
    )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class KolmogorovTest(HypothesisTest):
    """The result of `ks_test`, which says whether its p-value is `exact`."""

    field_names = "exact"
    exact: bool


def _distribution_function(y: object) -> Callable[..., object]:
    found = y
    if isinstance(y, str):
        found = look_up([y], user_frame()[0])
        if found is None and y in BY_NAME:
            found = with_matching(BY_NAME[y])
    if not callable(found):
        raise ArgumentError(f"'y' must name a distribution function, such as \"pnorm\", not {y!r}")
    return found


def _one_sample(
    ascending: Floats, chances: Floats, alternative: str, exact: bool | None
) -> tuple[float, float, bool]:
    n = len(ascending)
    if len(chances) != n or not 0 <= chances.min() <= chances.max() <= 1:
        raise ArgumentError("'y' must give a probability for each value of 'x'")
    if (chances[1:] - chances[:-1]).min(initial=0) < -1e-9:
        raise ArgumentError("'y' is not a distribution function, since it decreases")
    gaps = np.arange(n) / n - chances
    above, below = float(gaps.max()) + 1 / n, -float(gaps.min())
    d = {"greater": above, "less": below, "two.sided": max(above, below)}[alternative]
    if ties := bool((ascending[1:] == ascending[:-1]).any()):
        warn("ties should not be present for the one-sample Kolmogorov-Smirnov test")
    if not (n < _ONE_EXACT_BELOW and not ties if exact is None else exact):
        return d, _limiting_tail(d, n, alternative), False
    if alternative != "two.sided":
        return d, float(special.smirnov(n, d)), True
    # So far out, the two one-sided events overlap by under 1e-13, and their sum keeps its digits.
    if d >= 0.5 or n * d * d > 4:
        return d, 2 * float(special.smirnov(n, d)), True
    if n > _ONE_EXACT_TO:
        raise LimitError("the sample is too large for an exact p-value; use exact=False")
    return d, 1 - _kolmogorov_below(d, n), True


def _limiting_tail(d: float, size: float, alternative: str) -> float:
    if alternative != "two.sided":
        return math.exp(-2 * size * d * d)
    if 0 < (x := math.sqrt(size) * d) < 1:
        # R's p-values here are those of the series' first term, which is right to within 4e-5.
        return 1 - math.sqrt(2 * math.pi) / x * math.exp(-((math.pi / x) ** 2) / 8)
    return float(special.kolmogorov(x))


def _kolmogorov_below(d: float, n: int) -> float:
    """The chance of a smaller statistic, from a power of Durbin's matrix."""
    k = int(n * d) + 1
    size, h = 2 * k - 1, k - n * d
    orders = np.subtract.outer(np.arange(size), np.arange(size)) + 1
    matrix = np.ones((size, size))
    powers = h ** np.arange(1.0, size + 1)
    matrix[:, 0] -= powers
    matrix[-1] -= powers[::-1]
    matrix[-1, 0] += max(0, 2 * h - 1) ** size
    # Dividing by e keeps the power in range, and 1 / gamma is zero above the band.
    matrix *= special.rgamma(orders + 1) / math.e
    middle = np.linalg.matrix_power(matrix, n)[k - 1, k - 1]
    return float(middle * math.exp(math.lgamma(n + 1) + n - n * math.log(n)))


def _two_samples(
    x: Floats, y: Floats, alternative: str, exact: bool | None, replicates: int
) -> tuple[float, float, bool]:
    """Both samples are sorted. Distances are in whole units of 1 / (m n)."""
    if alternative == "less":
        return _two_samples(y, x, "greater", exact, replicates)
    m, n, two_sided = len(x), len(y), alternative == "two.sided"
    order = (pooled := np.concatenate([x, y])).argsort(kind="stable")
    # Among tied values, the two functions are compared only after the last.
    ties = run_lengths(pooled[order])
    gaps = ((order < m) * (m + n) - m).cumsum()
    if has_ties := len(ties) < m + n:
        gaps = gaps[ties.cumsum() - 1]
    distance = int(max(gaps.max(), -gaps.min() if two_sided else 0))
    d = distance / (m * n)
    if m * n < _TWO_EXACT_BELOW if exact is None else exact:
        return d, _smirnov_tail(distance, m, n, ties.cumsum(), two_sided), True
    if replicates:
        batches = random_tables(ties.tolist(), [m, n], replicates)
        paths = ((tables @ [n, -m]).cumsum(axis=1) for tables in batches)
        simulated = ((abs(each) if two_sided else each).max(axis=1) for each in paths)
        return d, simulated_p_value(distance, simulated), False
    if has_ties:
        warn("p-value will be approximate in the presence of ties")
    return d, _limiting_tail(d, m * n / (m + n), alternative), False


def _smirnov_tail(distance: int, m: int, n: int, places: Integers, two_sided: bool) -> float:
    """The chance that a random order of the pooled values reaches `distance` at one of `places`.

    To stay short of it, the i-th x must follow a number of y's that lies between two bounds. Those
    orders are counted in whole numbers, so that a tiny p-value keeps its digits.
    """
    if m * n > _TWO_EXACT_TO:
        raise LimitError("the samples are too large for an exact p-value; use exact=False")
    ranks, ends = np.arange(1, m + 1), np.concatenate([[0], places, [m + n]])
    most_x = (places * m + distance - 1) // (m + n)
    fewest_x = (places * m - distance) // (m + n) + 1 if two_sided else 0 * places
    lows = np.maximum.accumulate(ends[most_x.searchsorted(ranks)] + 1 - ranks)
    highs = np.minimum.accumulate((ends[fewest_x.searchsorted(ranks) + 1] - ranks)[::-1])[::-1]
    if (lows > highs).any():
        return 1.0
    counts, start = [1], 0
    for low, high in zip(lows.tolist(), highs.tolist(), strict=True):
        counts += [0] * (high + 1 - start - len(counts))
        counts, start = list(accumulate(counts))[low - start :], low
    total = math.comb(m + n, m)
    return (total - sum(counts)) / total
