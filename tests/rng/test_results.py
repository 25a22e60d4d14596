import numpy as np
import pandas as pd
import pytest

from pylm.errors import LimitError, PylmWarning
from pylm.rng.counts import rbinom, rpois
from pylm.rng.generators import rexp, rnorm, runif
from pylm.rng.sampling import sample
from pylm.rng.stream import set_seed


def test_counts_are_int64():
    counts = [rpois(3, 2), rpois(0, 2), rbinom(3, 5, 0.5), rbinom(3, 5, 1), sample(3), sample(3, 0)]
    assert {each.dtype for each in counts} == {np.dtype(np.int64)}


def test_a_single_draw_is_a_plain_value():
    singles = [runif(1), rnorm(1), rexp(1), rpois(1, 2), rbinom(1, 5, 0.5), sample(9, 1)]
    assert [type(each) for each in singles] == [float] * 3 + [int] * 3
    assert sample(["only"], 1) == "only"


def test_the_warning_points_at_the_callers_line():
    with pytest.warns(PylmWarning, match="NAs produced") as raised:
        drawn = rpois(2, pd.Series([0, None], dtype="Int64"))
    np.testing.assert_array_equal(drawn, [0, np.nan])
    assert raised[0].filename == __file__


def test_a_shuffled_column_stays_shuffled_when_assigned():
    frame = pd.DataFrame({"y": range(1, 11)}, index=list("abcdefghij"))
    set_seed(1)
    frame["shuffled"] = sample(frame.y)
    set_seed(1)
    assert list(frame.shuffled) == list(sample(10))


def test_a_factor_keeps_its_levels():
    groups = pd.Series(pd.Categorical(["b", "a", "b"], ["b", "unused", "a"], ordered=True))
    drawn = sample(groups)
    assert drawn.dtype == groups.dtype
    assert sorted(drawn) == ["a", "b", "b"]


@pytest.mark.parametrize(
    "items", [[1, "a", None], [[1, 2], [3, 4], [5, 6]], range(4, 7), ("x", "y", "z")], ids=str
)
def test_items_come_back_as_they_were(items):
    set_seed(4)
    expected = [items[number - 1] for number in sample(3)]
    set_seed(4)
    assert list(sample(items)) == expected


@pytest.mark.parametrize("n", [2, 800, 4097, 100_000], ids="n={}".format)
def test_a_permutation_has_each_number_once(n):
    set_seed(n)
    np.testing.assert_array_equal(np.sort(sample(n)), np.arange(1, n + 1))


def test_a_long_range_is_not_written_out():
    set_seed(1)
    expected = 5 + 3 * (sample(10**12, 4) - 1)
    set_seed(1)
    np.testing.assert_array_equal(sample(range(5, 3 * 10**12 + 5, 3), 4), expected)


def test_weights_whose_sum_overflows_are_refused():
    with pytest.raises(LimitError, match="overflows"):
        sample(3, prob=[1e308] * 3)


def test_weights_are_left_alone():
    weights = np.array([3.0, 1.0, 2.0])
    sample(3, prob=weights)
    assert list(weights) == [3, 1, 2]


@pytest.mark.parametrize("size", [6e8, 2e9, 2**31 - 2], ids=str)
@pytest.mark.parametrize(("n", "prob"), [(40_000, 0.5), (20_000, [0.3, 0.8])], ids=str)
def test_wide_binomials_have_the_binomial_spread(n, size, prob):
    set_seed(1)
    p = np.resize(prob, n)
    z = (rbinom(n, size, prob) - size * p) / np.sqrt(size * p * (1 - p))
    # At these sizes z is standard normal to five digits. Each bound is four standard errors.
    assert abs(z.var() - 1) < 4 * np.sqrt(2 / n)
    assert abs(np.mean(abs(z) > 3) - 0.0027) < 4 * np.sqrt(0.0027 / n)
