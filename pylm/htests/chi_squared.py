"""Pearson's chi-squared tests of independence and of goodness of fit."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from pylm.arguments import checked_whole
from pylm.errors import ArgumentError, DataError, warn
from pylm.floats import Floats, as_floats
from pylm.htests.counts import Counts, check_order, read_counts
from pylm.htests.docstrings import shared_text
from pylm.htests.inputs import check_squares
from pylm.htests.result import HypothesisTest
from pylm.htests.simulation import margins, simulated_p_value, simulation_note
from pylm.rng import weighted
from pylm.rng.stream import BLOCK, Integers, current
from pylm.rng.tables import random_tables

_SMALLEST_EXPECTED = 5


@shared_text
def chisq_test(
    x: ArrayLike,
    y: ArrayLike | None = None,
    correct: bool = True,
    p: ArrayLike | None = None,
    rescale_p: bool = False,
    simulate_p_value: bool = False,
    B: int = 2000,
) -> ChiSquaredTest:
    """Test the independence of a table's rows and columns, or the fit of counts to probabilities.

    Parameters
    ----------
    x, y : array_like
        A table of counts, as from ``pd.crosstab``; two vectors to tabulate, whose incomplete pairs
        are dropped; or one vector of counts, for a test of goodness of fit.
    correct : bool, default True
        Whether a 2 by 2 table gets Yates' continuity correction.
    p : array_like, optional
        The probabilities of one vector's counts, in their order. By default they are equal.
    rescale_p : bool, default False
        Whether to scale `p` so that it sums to 1.
    {simulate}

    Returns
    -------
    HypothesisTest
        It has the `statistic`, its degrees of freedom in `parameter`, `p_value`, `method` and
        `data_name`, and these in the shape of the counts:

        observed, expected
            The counts, and their means under the null hypothesis.
        residuals, stdres
            Their differences over the root of `expected`, and over their standard errors.

    References
    ----------
    Agresti, A. (2007). An Introduction to Categorical Data Analysis, 2nd edition. Wiley.

    Hope, A. C. A. (1968). A simplified Monte Carlo significance test procedure. Journal of the
    Royal Statistical Society B 30, 582-598.

    Examples
    --------
    >>> rprint(chisq_test(pd.crosstab(mtcars["am"], mtcars["vs"])).p_value)
    [1] 0.5555115
    """
    counts = read_counts("chisq_test", x, y)
    if counts.cells.ndim == 2 and min(counts.cells.shape) == 1:
        counts = Counts(counts.cells.ravel(), counts.name, (None,))
    cells, total = counts.cells, float(counts.cells.sum())
    if not total:
        raise DataError("at least one entry of 'x' must be positive")
    check_squares(cells)
    simulate, yates = simulate_p_value, 0.0
    if cells.ndim == 1:
        method, df = "Chi-squared test for given probabilities", len(cells) - 1
        expected = total * (shares := _probabilities(p, len(cells), rescale_p))
        if shares.min() < shares.max():
            check_order(x, p=p)
    elif p is not None:
        raise ArgumentError("'p' goes with one vector of counts, not with a two-way table")
    else:
        method, df = "Pearson's Chi-squared test", (len(cells) - 1) * (cells.shape[1] - 1)
        expected = cells.sum(axis=1, keepdims=True) * cells.sum(axis=0) / total
        if simulate and not expected.all():
            warn("cannot compute simulated p-value with zero marginals")
            simulate = False
        if correct and df == 1 and not simulate:
            yates = min(0.5, float(np.abs(cells - expected).min()))
            method += " with Yates' continuity correction" * (yates > 0)
    statistic = pearson_statistic(cells, expected, yates)
    if simulate:
        replicates = checked_whole("B", B, 1)
        if cells.ndim == 1:
            batches = _multinomial_counts(margins(cells[None])[0][0], shares, replicates)
        else:
            batches = random_tables(*margins(cells), replicates)
        terms = (_terms(batch, expected).reshape(len(batch), -1) for batch in batches)
        chance = simulated_p_value(statistic, (each.sum(axis=1) for each in terms))
        method += simulation_note(replicates)
    else:
        chance = approximate_p_value(statistic, df, expected)
    parameter = {"df": math.nan if simulate else df}
    return ChiSquaredTest(
        method,
        counts.name,
        {"X-squared": statistic},
        chance,
        parameter,
        counts=counts._replace(cells=cells.copy()),
        means=expected,
    )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ChiSquaredTest(HypothesisTest):
    """The result of `chisq_test`. `means` are the expected counts, without labels."""

    field_names = "expected observed residuals stdres"
    counts: Counts
    means: Floats

    @property
    def observed(self) -> Any:
        cells = self.counts.cells
        are_integers = cells.max() < 2**63 and not (cells % 1).any()
        return self.counts.labelled(cells.astype(int if are_integers else float))

    @property
    def expected(self) -> Any:
        return self.counts.labelled(self.means.copy(), one_format=False)

    @property
    def residuals(self) -> Any:
        return self._standardised(self.means)

    @property
    def stdres(self) -> Any:
        means, total = self.means, self.means.sum()
        if means.ndim == 1:
            return self._standardised(means * (1 - means / total))
        others = np.outer(total - means.sum(axis=1), total - means.sum(axis=0))
        return self._standardised(means * others / total**2)

    @np.errstate(divide="ignore", invalid="ignore")
    def _standardised(self, variances: Floats) -> Any:
        return self.counts.labelled((self.counts.cells - self.means) / np.sqrt(variances))


def _probabilities(p: ArrayLike | None, count: int, rescale: bool) -> Floats:
    if count < 2:
        raise DataError("'x' must at least have 2 elements")
    shares = np.full(count, 1 / count) if p is None else as_floats("p", p)
    if len(shares) != count:
        raise ArgumentError("'x' and 'p' must have the same number of elements")
    if not (shares.min() >= 0 and 0 < (total := shares.sum()) < math.inf):
        raise ArgumentError("probabilities must be non-negative and finite, and not all zero")
    if abs(total - 1) <= math.sqrt(np.finfo(float).eps):
        return shares
    if not rescale:
        raise ArgumentError("probabilities must sum to 1; or pass rescale_p=True")
    return shares / float(total)


@np.errstate(divide="ignore", invalid="ignore")
def _terms(observed: NDArray[Any], expected: Floats, yates: float = 0) -> Floats:
    return np.asarray((np.abs(observed - expected) - yates) ** 2 / expected)


def pearson_statistic(observed: Floats, expected: Floats, yates: float) -> float:
    return float(_terms(observed, expected, yates).sum())


def approximate_p_value(statistic: float, df: int, expected: Floats) -> float:
    if expected.min() < _SMALLEST_EXPECTED:
        warn("Chi-squared approximation may be incorrect")
    return float(special.chdtrc(df, statistic))


def _multinomial_counts(total: int, shares: Floats, count: int) -> Iterator[Integers]:
    """Batches of simulated counts. Each case is drawn by itself, as R's ``sample`` draws it."""
    stream, k = current(), len(shares)
    batch = max(1, 4 * BLOCK // max(total, k))
    for start in range(0, count, batch):
        size = min(batch, count - start)
        with stream.lock:
            drawn = weighted.with_replacement(stream, shares / shares.sum(), size * total)
        drawn += np.repeat(k * np.arange(size), total)
        yield np.bincount(drawn, minlength=size * k).reshape(size, k)
