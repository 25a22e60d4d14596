"""Order statistics over partitions are exactly those of the sorted whole."""

from functools import reduce

import numpy as np
import pytest

from pylm.errors import DataError
from pylm.partitions.order_statistics import order_statistics, quantiles_in_one_pass

RANDOM = np.random.default_rng(3)
NUMBERS = {
    "normal": RANDOM.normal(size=20_000),
    "sorted": np.arange(20_000.0),
    "tied": RANDOM.integers(0, 3, 20_000).astype(float),
    "periodic": np.arange(20_000.0) % 64,
    "unusual": RANDOM.choice([np.nan, np.inf, -np.inf, *RANDOM.normal(size=9)], 20_000),
}


@pytest.fixture(autouse=True)
def _little_memory(monkeypatch):
    monkeypatch.setattr("pylm.partitions.order_statistics.FIRST_SAMPLE", 200)
    monkeypatch.setattr("pylm.partitions.order_statistics.MOST_FETCHED", 400)


def passes_over(numbers):
    parts = np.split(numbers, [0, 7, 3000, 3001, 12_000])
    return lambda summarise, merge: reduce(merge, map(summarise, parts))


@pytest.mark.parametrize("kind", NUMBERS)
@pytest.mark.parametrize("sample", [None, np.full(500, 99.0)], ids=["no sample", "misleading"])
def test_ranks_are_exact(kind, sample):
    numbers = NUMBERS[kind]
    ordered = np.sort(numbers[~np.isnan(numbers)])
    ranks = [0, len(ordered) - 1, *np.random.default_rng(0).integers(0, len(ordered), 12).tolist()]
    found = order_statistics(passes_over(numbers), ranks, sample, len(ordered))
    np.testing.assert_array_equal(found, ordered[ranks])


@pytest.mark.parametrize(("stride", "succeeds"), [(2, True), (1000, False)])
def test_one_pass_gives_exact_quantiles_or_none(monkeypatch, stride, succeeds):
    monkeypatch.setattr("pylm.partitions.order_statistics.MOST_FETCHED", 1000)
    numbers, shares = NUMBERS["normal"], np.linspace(0, 1, 5)
    run, sample = passes_over(numbers), numbers[::stride]
    found = quantiles_in_one_pass(run, shares, sample, len(numbers))
    if succeeds:
        np.testing.assert_allclose(found, np.quantile(numbers, shares), rtol=1e-14)
    else:
        assert found is None


def test_rows_that_vanish_between_passes_end_the_search():
    numbers = NUMBERS["normal"]
    with pytest.raises(DataError, match="fewer rows"):
        order_statistics(passes_over(numbers[:100]), [500], numbers[::50], len(numbers))
