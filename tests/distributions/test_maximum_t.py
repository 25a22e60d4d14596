import math

import numpy as np
import pytest
from scipy import stats

from pylm.distributions.maximum_t import dunnett_tail, maximum_tail
from pylm.distributions.studentised_range import range_tail

T = np.array([0.5, 1.5, 2.5, 3.5])


def correlation_of(contrasts):
    unit = contrasts / np.linalg.norm(contrasts, axis=1, keepdims=True)
    return unit @ unit.T


@pytest.mark.parametrize(("means", "error"), [(3, 1e-6), (4, 2e-5), (6, 3e-4)])
@pytest.mark.parametrize("df", [7, math.inf])
def test_pairs_in_any_order_have_the_studentised_range(means, error, df):
    first, second = np.triu_indices(means, 1)
    differences = np.eye(means)[first] - np.eye(means)[second]
    differences[0] *= -1  # This hides the pattern, so that the general method is used.
    tail = maximum_tail(correlation_of(differences), two_sided=True)
    np.testing.assert_allclose(tail(T, df), range_tail(T * math.sqrt(2), means, df), 0, error)


@pytest.mark.parametrize("size", [1, 2, 3, 5], ids="size={}".format)
def test_independent_normals_have_the_product_of_their_chances(size):
    t = np.array([-1.0, -0.2, 0.0, *T])
    one_sided = maximum_tail(np.eye(size), two_sided=False)(t, math.inf)
    np.testing.assert_allclose(one_sided, 1 - stats.norm.cdf(t) ** size, 0, 3e-4)
    two_sided = maximum_tail(np.eye(size), two_sided=True)(T, math.inf)
    np.testing.assert_allclose(two_sided, 1 - (1 - 2 * stats.norm.sf(T)) ** size, 0, 1e-6)


def test_dunnetts_table():
    # The tabulated two-sided 5% points on 20 degrees of freedom.
    for comparisons, point in {2: 2.38, 5: 2.73, 9: 2.95}.items():
        ends = np.array([point - 0.005, point + 0.005])
        above, below = dunnett_tail(ends, np.full(comparisons, math.sqrt(0.5)), 20)
        assert above > 0.05 > below


def test_a_correlation_of_full_rank_agrees_with_scipy():
    correlation = correlation_of(np.random.default_rng(1).normal(size=(4, 6)))
    distribution, bound = stats.multivariate_t(shape=correlation, df=9), np.full(4, 2.5)
    inside = distribution.cdf(bound, lower_limit=-bound, maxpts=200_000, random_state=1)
    assert maximum_tail(correlation, True)(bound[:1], 9)[0] == pytest.approx(1 - inside, abs=3e-4)
