"""Properties of the learned functions that mathematics fixes, whatever R gives."""

import pickle

import numpy as np
import pandas as pd
import pytest

from pylm import contr_poly, cut, factor, lm, predict
from pylm.rlang.python_data.columns import to_value
from pylm.rlang.registry import FUNCTIONS
from pylm.rlang.values.coercion import as_factor, as_numbers
from pylm.rlang.values.kinds import Factor, take_rows
from pylm.rlang.values.whole import Column

ROWS = 9000
SKEWED = np.sort(np.random.default_rng(3).lognormal(0, 0.8, ROWS))
WORDS = to_value(np.repeat(["pear", "Apple", "fig"], ROWS // 3), "words")


class Partitioned(Column):
    """Partitions that are empty, tiny and large, and that each see only some of the values."""

    def __init__(self, value):
        super().__init__(take_rows(value, slice(0)))
        self.value = value

    def gather(self, summarise):
        cuts = [slice(0), slice(3), slice(3, 2900), slice(2900, None)]
        return [summarise(take_rows(self.value, rows)) for rows in cuts]

    def order_statistics(self, ranks):
        return np.sort(as_numbers(self.value))[ranks]


def learn_and_apply(name, value, column=Column, **settings):
    step = FUNCTIONS[name].apply([column(value)], settings)
    return FUNCTIONS[step.function].apply([value], step.learned)


@pytest.mark.parametrize(
    ("name", "value", "settings"),
    [
        ("poly", SKEWED, {"degree": 5}),
        ("poly", np.floor(SKEWED), {"degree": 3}),
        ("scale", SKEWED, {}),
        ("ns", SKEWED, {"df": 4, "Boundary_knots": np.array([0.5, 4])}),
        ("bs", SKEWED, {"df": 6}),
        ("cut", SKEWED, {"breaks": np.array([4.0])}),
        ("factor", -np.floor(SKEWED), {}),
        ("factor", WORDS, {}),
        ("interaction", WORDS, {"drop": True}),
    ],
)
def test_partitions_learn_what_one_column_does(name, value, settings):
    whole = learn_and_apply(name, value, **settings)
    parts = learn_and_apply(name, value, Partitioned, **settings)
    if isinstance(whole, Factor):
        assert parts.levels == whole.levels
        np.testing.assert_array_equal(parts.codes, whole.codes)
    else:
        assert whole.values.flags.f_contiguous
        np.testing.assert_allclose(parts.values, whole.values, atol=1e-11)


@pytest.mark.parametrize("rows", [50, ROWS])
@pytest.mark.parametrize("origin", [0, 1e9])
def test_poly_is_orthonormal_and_free_of_the_constant(rows, origin):
    random = np.random.default_rng(rows)
    basis = learn_and_apply("poly", origin + random.uniform(0, 5, rows), degree=10).values
    with_constant = np.column_stack([np.full(rows, rows**-0.5), basis])
    np.testing.assert_allclose(with_constant.T @ with_constant, np.eye(11), atol=1e-12)


def test_the_highest_polynomial_contrast_is_the_alternating_binomials():
    binomials = np.polynomial.polynomial.polypow([-1.0, 1.0], 94)
    expected = binomials / np.linalg.norm(binomials)
    np.testing.assert_allclose(contr_poly(95).iloc[:, -1], expected, atol=1e-13)


def test_b_splines_sum_to_one_in_every_block_of_rows():
    basis = learn_and_apply("bs", SKEWED, df=12, intercept=True).values
    np.testing.assert_allclose(basis.sum(axis=1), 1, rtol=1e-14)


@pytest.mark.parametrize("term", ["cut(x, 3)", "poly(x, 3)", "ns(x, 3)", "factor(round(x))"])
def test_a_pickled_fit_predicts_one_row_as_it_was_fitted(term):
    random = np.random.default_rng(4)
    data = pd.DataFrame({"x": random.uniform(0, 4, 40), "y": random.normal(size=40)})
    fit = lm(f"y ~ {term}", data)
    again = predict(pickle.loads(pickle.dumps(fit)), data.iloc[[7]])
    np.testing.assert_allclose(again, predict(fit).iloc[[7]])


def test_results_line_up_with_a_shuffled_frame():
    frame = pd.DataFrame({"x": [3.0, 1.0, 2.0]}, index=[2, 0, 2])
    frame["level"], frame["band"] = factor(frame["x"]), cut(frame["x"], [0, 1, 3])
    assert list(frame["level"]) == ["3", "1", "2"]
    assert list(frame["band"]) == ["(1,3]", "(0,1]", "(1,3]"]


@pytest.mark.parametrize("odd", [-3, np.nan, 2.5, 7.5, 1e5, -0.0, np.inf, 3 - 1e-15])
def test_small_whole_numbers_get_the_levels_that_any_numbers_would(odd):
    numbers = np.array([4, 1, odd, 7, 4], float)
    quick, general = learn_and_apply("factor", numbers), as_factor(numbers)
    assert quick.levels == general.levels
    np.testing.assert_array_equal(quick.codes, general.codes)
