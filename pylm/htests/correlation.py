"""Tests of the association between paired numbers."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from pylm.errors import DataError, FormulaError, match_choice, warn
from pylm.floats import Floats
from pylm.htests.data_names import written
from pylm.htests.docstrings import shared_text
from pylm.htests.inputs import check_lengths, formula_frame, is_finite, numbers_of, read_numbers
from pylm.htests.ranks import concordant_pairs, ranked, run_lengths, sort_order
from pylm.htests.result import HypothesisTest
from pylm.htests.student import LONG, mean_and_squares
from pylm.htests.tails import interval, p_value, read_alternative, t_p_value, z_p_value
from pylm.linalg.inversions import count_inversions
from pylm.results.named import check_paired
from pylm.syntax.formulas import Formula

_KENDALL_EXACT_BELOW = 50
_SPEARMAN_EXACT_BELOW, _SPEARMAN_SERIES_TO = 10, 1290
# Best and Roberts' Edgeworth series. Row i and column j multiply x^(2i + 1) / n^(j + 1).
_EDGEWORTH = (
    (0.2274, 0.2531, 0.1745),
    (-0.0758, 0.1033, 0.3932),
    (0.0, -0.0879, -0.0151),
    (0.0, 0.0072, -0.0831),
    (0.0, 0.0, 0.0131),
    (0.0, 0.0, -0.00046),
)


@shared_text
def cor_test(
    x: ArrayLike | Formula | None = None,
    y: object = None,
    alternative: str = "two.sided",
    method: str = "pearson",
    exact: bool | None = None,
    conf_level: float = 0.95,
    continuity: bool = False,
    *,
    formula: str | Formula | None = None,
    data: object = None,
    subset: object = None,
    na_action: object = None,
    scope: Mapping[str, object] | None = None,
) -> HypothesisTest:
    """Test whether a correlation is zero.

    Parameters
    ----------
    x, y : array_like
        Numbers that pair by position. Incomplete pairs are dropped. The formula "~ u + v" and its
        data may stand in their places.
    {alternative}
    method : str, default "pearson"
        Or "kendall" or "spearman", which use ranks.
    exact : bool, optional
        Whether a test of ranks is exact, which it cannot be with ties. By default Kendall's is
        exact below 50 pairs. Spearman's is exact below 10, and a close series up to 1,290.
    {conf_level}
    continuity : bool, default False
        Whether an approximate test of ranks has a continuity correction.
    {formula}
    {frame}

    Returns
    -------
    HypothesisTest
        It has the `statistic`, `p_value`, the correlation in `estimate`, `null_value`,
        `alternative`, `method` and `data_name`. Pearson's also has its degrees of freedom in
        `parameter` and, with four pairs or more, `conf_int`.

    References
    ----------
    Best, D. J. and Roberts, D. E. (1975). Algorithm AS 89: the upper tail probabilities of
    Spearman's rho. Applied Statistics 24, 377-379.

    Kendall, M. G. (1970). Rank Correlation Methods, 4th edition. Griffin.

    Examples
    --------
    >>> rprint(cor_test("~ speed + dist", data=cars).estimate)
          cor
    0.8068949
    """
    u, v, name = _read_pairs(locals())
    alternative = read_alternative(alternative)
    method = match_choice("method", method, ("pearson", "kendall", "spearman"))
    if len(u) < (3 if method == "pearson" else 2):
        raise DataError("not enough finite observations")
    if method == "pearson":
        return _pearson(u, v, name, alternative, conf_level)
    if exact is None:
        exact = method == "spearman" or len(u) < _KENDALL_EXACT_BELOW
    test = _kendall if method == "kendall" else _spearman
    title, statistic, estimate, p = test(u, v, alternative, exact, bool(continuity))
    letter = title.split()[-1]
    return HypothesisTest(
        title,
        name,
        statistic,
        p,
        alternative=alternative,
        estimate={letter: estimate},
        null_value={letter: 0.0},
    )


def _read_pairs(given: Mapping[str, Any]) -> tuple[Floats, Floats, str]:
    if (frame := formula_frame(given)) is None:
        check_paired(x=given["x"], y=given["y"])
        x, y = (read_numbers("cor_test", given[name], name) for name in "xy")
        names: Sequence[str] = written("cor_test", x=given["x"], y=given["y"])
    elif frame.terms.has_response or len(names := frame.terms.labels) != 2:
        raise FormulaError('the formula of cor_test() has the form "~ u + v"')
    else:
        x, y = (numbers_of(frame.value(label), label) for label in names)
    check_lengths(x=x, y=y)
    if not (is_finite(x) and is_finite(y)):
        complete = ~(np.isnan(x) | np.isnan(y))
        x, y = x[complete], y[complete]
    return x, y, " and ".join(names)


def _correlation(x: Floats, y: Floats) -> float:
    (mean_x, squares_x), (mean_y, squares_y) = (mean_and_squares(v, "x", 2) for v in (x, y))
    n = len(x)
    # As for the squares, one pass is enough where the means are small beside the spreads.
    if n >= LONG and n * mean_x**2 < 100 * squares_x and n * mean_y**2 < 100 * squares_y:
        return _scaled(float(x @ y) - n * mean_x * mean_y, squares_x, squares_y)
    return _scaled(float((x - mean_x) @ (y - mean_y)), squares_x, squares_y)


def _scaled(products: float, squares_x: float, squares_y: float) -> float:
    if not (squares_x and squares_y):
        warn("the standard deviation is zero")
        return math.nan
    scale = squares_x if squares_x == squares_y else math.sqrt(squares_x) * math.sqrt(squares_y)
    return max(-1.0, min(1.0, products / scale))


def _t_statistic(r: float, df: int) -> float:
    return r * math.inf if abs(r) >= 1 else r * math.sqrt(df / (1 - r * r))


def _pearson(x: Floats, y: Floats, name: str, alternative: str, level: float) -> HypothesisTest:
    r, df = _correlation(x, y), len(x) - 2
    t = _t_statistic(r, df)
    fishers_z = r * math.inf if abs(r) == 1 else math.atanh(r)

    def end(sign: int) -> Callable[[float], float]:
        return lambda area: math.tanh(fishers_z - sign * special.ndtri(area) / math.sqrt(df - 1))

    return HypothesisTest(
        "Pearson's product-moment correlation",
        name,
        {"t": t},
        t_p_value(alternative, t, df),
        {"df": df},
        alternative=alternative,
        conf_int=interval(alternative, level, end(-1), end(1), (-1, 1)) if df > 1 else None,
        estimate={"cor": r},
        null_value={"correlation": 0.0},
    )


def _may_be_exact(exact: bool, n: int, *ties: Floats) -> bool:
    if exact and any(len(sizes) < n for sizes in ties):
        warn("Cannot compute exact p-value with ties")
        return False
    return exact


def _kendall(
    x: Floats, y: Floats, alternative: str, exact: bool, continuity: bool
) -> tuple[str, dict[str, float], float, float]:
    title, n = "Kendall's rank correlation tau", len(x)
    (ranks_x, ties_x), (ranks_y, ties_y) = ranked(x), ranked(y)
    # With the rows in order of x and then y, the discordant pairs are the inversions of y.
    order, keys = sort_order(ranks_x * (2 * n) + ranks_y)
    ties_both = run_lengths(keys).astype(float)
    discordant = count_inversions(sort_order(ranks_y[order] * (2 * n) + np.arange(n))[0])
    pairs = n * (n - 1) / 2
    tied_x, tied_y, tied_both = (float(t @ (t - 1)) / 2 for t in (ties_x, ties_y, ties_both))
    concordant = pairs - tied_x - tied_y + tied_both - discordant
    score = concordant - discordant
    if math.isnan(tau := _scaled(score, pairs - tied_x, pairs - tied_y)):
        return title, {"T": tau}, tau, tau
    if _may_be_exact(exact, n, ties_x, ties_y):
        p = concordant_pairs(n).p_value(alternative, concordant)
        return title, {"T": concordant}, tau, p
    z = (score - continuity * float(np.sign(score))) / math.sqrt(_variance(n, ties_x, ties_y))
    return title, {"z": z}, tau, z_p_value(alternative, z)


def _variance(n: int, ties_x: Floats, ties_y: Floats) -> float:
    """The variance of concordant less discordant pairs, given the ties (Kendall 1970)."""
    sets = (np.array([float(n)]), ties_x, ties_y)
    pairs, pairs_x, pairs_y = (float(t @ (t - 1)) for t in sets)
    triples, triples_x, triples_y = (float(t * (t - 1) @ (t - 2)) for t in sets)
    variance = (pairs - pairs_x) * (pairs - pairs_y) / (2 * pairs)
    return variance + (triples and (triples - triples_x) * (triples - triples_y) / (9 * triples))


def _spearman(
    x: Floats, y: Floats, alternative: str, exact: bool, continuity: bool
) -> tuple[str, dict[str, float], float, float]:
    n = len(x)
    (ranks_x, ties_x), (ranks_y, ties_y) = ranked(x), ranked(y)
    rho, mean = _correlation(ranks_x, ranks_y), (n**3 - n) / 6
    s = mean * (1 - rho)
    if math.isnan(rho):
        p = rho
    elif not _may_be_exact(exact, n, ties_x, ties_y) or n > _SPEARMAN_SERIES_TO:
        p = t_p_value(alternative, _t_statistic(1 - s / (mean + continuity), n - 2), n - 2)
    else:
        # A large sum of squared differences of ranks means a negative correlation.
        s = float(round(s))
        p = p_value(alternative, _spearman_above(s, n), _spearman_above(2 * mean - s, n))
    return "Spearman's rank correlation rho", {"S": s}, rho, p


def _spearman_above(s: float, n: int) -> float:
    """The chance that the sum of the squared differences of ranks is `s` or more."""
    if n < _SPEARMAN_EXACT_BELOW:
        return float(_spearman_counts(n)[int(s) :].sum() / math.factorial(n))
    if s <= 0:
        return 1.0
    x = (6 * (s - 1) / (n**3 - n) - 1) * math.sqrt(n - 1)
    series = sum(
        coefficient * x ** (2 * i + 1) / n ** (j + 1)
        for i, row in enumerate(_EDGEWORTH)
        for j, coefficient in enumerate(row)
    )
    return max(0.0, min(1.0, float(special.ndtr(-x)) + series * math.exp(-x * x / 2)))


@cache
def _spearman_counts(n: int) -> Floats:
    """How many permutations give each sum, built up over the sets of ranks that come first."""
    counts = np.zeros((2**n, (n**3 - n) // 3 + 1))
    counts[0, 0] = 1
    sets = np.arange(2**n)
    for place, rank in product(range(n), repeat=2):
        before = sets[(np.bitwise_count(sets) == place) & (sets >> rank & 1 == 0)]
        square = (place - rank) ** 2
        counts[before | 1 << rank, square:] += counts[before, : counts.shape[1] - square]
    return np.array(counts[-1])
