"""Fisher's exact test."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from pylm.arguments import checked_number, checked_whole
from pylm.errors import ArgumentError, DataError, LimitError, warn
from pylm.floats import Floats
from pylm.htests.counts import read_counts
from pylm.htests.docstrings import shared_text
from pylm.htests.network import exact_p_value
from pylm.htests.result import HypothesisTest
from pylm.htests.simulation import margins, simulated_p_value, simulation_note
from pylm.htests.solving import checked_root
from pylm.htests.tails import interval, read_alternative
from pylm.printing.numbers import format_number
from pylm.rng.stream import Integers
from pylm.rng.tables import random_tables

_EPSILON = float(np.finfo(float).eps)
#: Probabilities within this ratio of each other count as equal.
EQUALLY_LIKELY = 1 + 1e-7
_DEFAULT_WORKSPACE = 200_000
_PATHS_PER_UNIT = 15
_MOST_CASES = 50_000_000


@shared_text
def fisher_test(
    x: ArrayLike,
    y: ArrayLike | None = None,
    workspace: int = _DEFAULT_WORKSPACE,
    *,
    hybrid: bool = False,
    or_: float = 1,
    alternative: str = "two.sided",
    conf_int: bool = True,
    conf_level: float = 0.95,
    simulate_p_value: bool = False,
    B: int = 2000,
) -> HypothesisTest:
    """Test the independence of a table's rows and columns exactly, given its margins.

    Parameters
    ----------
    x, y : array_like
        A table of counts, as from ``pd.crosstab``, or two vectors to tabulate.
    workspace : int, default 200000
        Raise it to allow more time and memory for a table larger than 2 by 2. One that needs more
        is refused.
    hybrid : bool, default False
        R's approximation for large tables, which is refused. Simulate the p-value instead.
    or_ : float, default 1
        The odds ratio under the null hypothesis, for a 2 by 2 table.
    {alternative} A larger table has only a two-sided one.
    conf_int : bool, default True
        Whether to give an interval for the odds ratio of a 2 by 2 table.
    {conf_level}
    {simulate} A 2 by 2 table is never simulated.

    Returns
    -------
    HypothesisTest
        It has `p_value`, `alternative`, `method` and `data_name`. That of a 2 by 2 table also has
        the conditional maximum-likelihood odds ratio in `estimate`, `conf_int` and `null_value`.

    References
    ----------
    Fisher, R. A. (1935). The logic of inductive inference. Journal of the Royal Statistical
    Society 98, 39-54.

    Examples
    --------
    >>> rprint(fisher_test([[3, 1], [1, 3]], alternative="greater").p_value)
    [1] 0.2428571
    """
    counts = read_counts("fisher_test", x, y, keep_levels=True)
    if counts.cells.ndim != 2 or min(counts.cells.shape) < 2:
        raise DataError("'x' must have at least 2 rows and columns; or give two vectors")
    cells, alternative = _whole(counts.cells), read_alternative(alternative)
    method, ratio = "Fisher's Exact Test for Count Data", checked_number("or_", or_)
    if cells.shape == (2, 2):
        corner = _Corner(cells)
        ends = corner.lower_limit, corner.upper_limit
        return HypothesisTest(
            method,
            counts.name,
            p_value=corner.p_value(alternative, ratio),
            alternative=alternative,
            conf_int=interval(alternative, conf_level, *ends, (0, math.inf)) if conf_int else None,
            estimate={"odds ratio": corner.estimate()},
            null_value={"odds ratio": ratio},
        )
    if alternative != "two.sided" or ratio != 1:
        raise ArgumentError(
            "only a 2 by 2 table has a one-sided 'alternative' or an odds ratio, and this one is"
            f" {len(cells)} by {cells.shape[1]}"
        )
    cells = cells[cells.any(axis=1)][:, cells.any(axis=0)]
    if simulate_p_value:
        if min(cells.shape) < 2:
            raise DataError("need 2 or more non-zero row and column marginals")
        tables = random_tables(*margins(cells), replicates := checked_whole("B", B, 1))
        p = simulated_p_value(float(_surprise(cells)), map(_surprise, tables))
        method += simulation_note(replicates)
    elif hybrid:
        raise ArgumentError("pylm has no 'hybrid' approximation; use simulate_p_value=True")
    else:
        room = max(checked_whole("workspace", workspace), _DEFAULT_WORKSPACE)
        p = exact_p_value(cells, _PATHS_PER_UNIT * room)
    return HypothesisTest(method, counts.name, p_value=p, alternative=alternative)


def _whole(cells: Floats) -> Integers:
    if cells.sum() > _MOST_CASES:
        raise LimitError(f"an exact test takes at most {_MOST_CASES:,} cases; use chisq_test()")
    rounded = cells.round()
    if (changed := rounded != cells).any():
        change = np.abs(rounded - cells).sum() / cells[changed].sum()
        if change > math.sqrt(_EPSILON):
            size = format_number(change, 7)
            warn(f"'x' has been rounded to integer: Mean relative difference: {size}")
    return rounded.astype(np.int64)


def _surprise(tables: Integers) -> Floats:
    """Minus the log of each table's probability, but for a constant."""
    return np.asarray(special.gammaln(tables + 1).sum(axis=(-2, -1)))


class _Corner:
    """The noncentral hypergeometric distribution of the first cell, less its observed value."""

    def __init__(self, cells: Integers) -> None:
        (a, b), (c, d) = cells.tolist()
        self.observed = min(a, d)
        self.shifts = np.arange(-self.observed, min(b, c) + 1.0)
        s = self.shifts[1:]
        # Each probability is a simple multiple of the one before it.
        steps = np.log((b - s + 1) * (c - s + 1) / ((a + s) * (d + s)))
        self.falls = -steps
        self.logs = np.concatenate([[0], steps.cumsum()])

    def chances(self, ratio: float) -> Floats:
        if not ratio:
            return np.asarray(self.shifts == self.shifts[0], float)
        logs = self.logs + math.log(ratio) * self.shifts
        weights = np.exp(logs - logs[self.falls.searchsorted(math.log(ratio))])
        return np.asarray(weights / weights.sum())

    def below(self, ratio: float) -> float:
        return float(self.chances(ratio)[: self.observed + 1].sum())

    def above(self, ratio: float) -> float:
        return float(self.chances(ratio)[self.observed :].sum())

    def p_value(self, alternative: str, ratio: float) -> float:
        if alternative != "two.sided":
            return min(1.0, self.below(ratio) if alternative == "less" else self.above(ratio))
        chances = self.chances(ratio)
        return min(1.0, float(chances[chances <= chances[self.observed] * EQUALLY_LIKELY].sum()))

    def estimate(self) -> float:
        if not self.shifts[0] or not self.shifts[-1]:
            return math.inf if self.shifts[0] else 0.0
        return _solve(lambda ratio: float(self.chances(ratio) @ self.shifts))

    def lower_limit(self, area: float) -> float:
        return _solve(lambda ratio: self.above(ratio) - area) if self.shifts[0] else 0.0

    def upper_limit(self, area: float) -> float:
        return _solve(lambda ratio: area - self.below(ratio)) if self.shifts[-1] else math.inf


def _solve(rising: Callable[[float], float]) -> float:
    """The odds ratio at which a rising function is zero. Above 1, its reciprocal is sought."""
    if rising(1) >= 0:
        return checked_root(rising, 0, 1)
    return 1 / checked_root(lambda inverse: rising(1 / inverse), _EPSILON, 1)
