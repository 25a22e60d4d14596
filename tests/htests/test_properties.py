"""The tests' algorithms, against definitions that are slow but plain."""

import itertools
import math
import pickle
import subprocess
import sys

import numpy as np
import pytest
from scipy import special, stats

from pylm import cor_test, fisher_test, ks_test, p_adjust, t_test, wilcox_test
from pylm.htests.ranks import ranked


@pytest.mark.parametrize("seed", range(10))
def test_hommels_method_is_the_closure_of_simes_test(seed):
    p = (np.random.default_rng(seed).random(7) ** 3).round(2)
    closed = np.zeros(7)
    for size in range(1, 8):
        for members in map(list, itertools.combinations(range(7), size)):
            simes = min(size * np.sort(p[members]) / np.arange(1, size + 1))
            closed[members] = np.maximum(closed[members], simes)
    np.testing.assert_allclose(p_adjust(p, "hommel"), closed)


@pytest.mark.parametrize("seed", range(10))
def test_fishers_p_value_sums_the_tables_that_are_no_likelier(seed):
    table = np.random.default_rng(seed).poisson(1.5, (3, 3)) + np.eye(3, dtype=int)
    rows, columns = table.sum(axis=1), table.sum(axis=0)
    corners = np.indices((columns.max() + 1,) * 4).reshape(4, -1).T.reshape(-1, 2, 2)
    tops = np.concatenate([corners, (rows[:2] - corners.sum(axis=2))[..., None]], axis=2)
    tables = np.concatenate([tops, (columns - tops.sum(axis=1))[:, None]], axis=1)
    weights = 1 / special.factorial(tables[(tables >= 0).all(axis=(1, 2))]).prod(axis=(1, 2))
    no_likelier = weights <= (1 + 1e-7) / special.factorial(table).prod()
    assert fisher_test(table).p_value == pytest.approx(weights @ no_likelier / weights.sum())


@pytest.mark.parametrize("alternative", ["two.sided", "less", "greater"])
def test_smirnovs_p_value_counts_the_splits_of_tied_data(alternative):
    pooled = np.array([1.0, 2, 2, 3, 5, 2, 4, 4, 5])
    results = [
        ks_test(pooled[list(first)], np.delete(pooled, first), alternative=alternative)
        for first in itertools.combinations(range(9), 4)
    ]
    distances = np.array([each.statistic.item() for each in results])
    for result, distance in zip(results, distances, strict=True):
        assert result.p_value == pytest.approx(np.mean(distances >= distance))


def test_exact_p_values_keep_their_digits_far_out():
    x = np.arange(40.0)
    for result, arrangements in [
        (wilcox_test(x, x + 50), math.comb(80, 40)),
        (ks_test(x, x + 50), math.comb(80, 40)),
        (cor_test(x, x, method="kendall"), math.factorial(40)),
    ]:
        assert result.p_value * arrangements == pytest.approx(2)


def test_long_vectors_are_ranked_down_to_their_last_bits():
    random = np.random.default_rng(0)
    near = 1 + random.integers(0, 4000, 3000) * np.finfo(float).eps
    values = np.concatenate([near, -near, random.normal(size=3000), [0, -0.0, np.inf, -np.inf]])
    np.testing.assert_array_equal(ranked(values)[0], stats.rankdata(values))


def test_a_result_survives_pickling():
    result = t_test([1, 2, 4], [3, 5, 9])
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)


def test_the_common_tests_load_none_of_scipys_slow_modules():
    script = (
        "import sys; from pylm import *; x, y = [1, 2, 4, 8], [3, 5, 9, 7];"
        "t_test(x, y), wilcox_test(x, y), cor_test(x, y), ks_test(x, y), chisq_test([x, y]);"
        "fisher_test([x[:2], y[:2]]), kruskal_test([x, y]), power_t_test(delta=1, power=0.9);"
        "assert not {'scipy.stats', 'scipy.optimize'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-W", "ignore", "-c", script], check=True)
