"""Data as pandas users give them: labelled vectors, frames and counts."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import pylm
from pylm import PylmError, chisq_test, cor_test, ks_test, lm, residuals, t_test
from pylm.datasets import ToothGrowth, mtcars

MPG, WT, AM = mtcars["mpg"], mtcars["wt"], mtcars["am"]
GEAR = mtcars["gear"].astype("category")


@pytest.mark.parametrize(
    ("name", "x", "y", "options"),
    [
        ("t_test", MPG, WT, {"paired": True}),
        ("wilcox_test", MPG, WT, {"paired": True, "exact": False}),
        ("cor_test", MPG, WT, {}),
        ("kruskal_test", MPG, GEAR, {}),
        ("bartlett_test", MPG, GEAR, {}),
        ("fligner_test", MPG, GEAR, {}),
        ("leveneTest", MPG, GEAR, {}),
        ("pairwise_t_test", MPG, GEAR, {}),
        ("chisq_test", AM, mtcars["vs"], {}),
        ("fisher_test", AM, GEAR, {}),
        ("prop_test", MPG.round(), mtcars["hp"], {}),
    ],
)
def test_vectors_whose_labels_are_in_different_orders_do_not_pair(name, x, y, options):
    with pytest.raises(PylmError, match="same label at different positions"):
        getattr(pylm, name)(x, y.sort_values(), **options)


def test_knn_refuses_classes_in_another_order():
    with pytest.raises(PylmError, match="'train' and 'cl' have the same label"):
        pylm.knn(mtcars[["mpg", "wt"]], [20, 3], GEAR.sort_values())


def test_rows_of_different_groups_and_lagged_residuals_pair_by_position():
    x, y = ToothGrowth["len"][:30], ToothGrowth["len"][30:]
    assert t_test(x, y, paired=True).p_value == pytest.approx(stats.ttest_rel(x, y).pvalue)
    r = residuals(lm("mpg ~ wt", mtcars))
    assert cor_test(r[1:], r[:-1]).p_value == pytest.approx(stats.pearsonr(r[1:], r[:-1]).pvalue)


def test_independent_samples_need_no_common_order():
    assert t_test(MPG, WT[::-1]).p_value == pytest.approx(t_test(MPG, WT).p_value)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: t_test(mtcars), "a frame of 11"),
        (lambda: cor_test(mtcars[["mpg", "wt"]], mtcars[["hp", "am"]]), "a frame of 2"),
        (lambda: pylm.pairwise_t_test("len ~ dose", ToothGrowth), "not a name or a formula"),
        (lambda: t_test([np.inf, 1, 2, 5], [np.inf, 2, 4, 4], paired=True), "infinite"),
        (lambda: t_test(MPG, mu=np.nan), "'mu' must be a finite"),
        (lambda: pylm.var_test(*[lm("mpg ~ wt", mtcars)] * 2, subset="am == 1"), "'subset'"),
        (lambda: pylm.bartlett_test([lm("mpg ~ wt", mtcars)] * 2, subset="am == 1"), "'subset'"),
        (lambda: pylm.bartlett_test("len ~ supp * dose", ToothGrowth), "interaction.supp, dose"),
        (lambda: ks_test(MPG, "pt"), "needs the argument 'df'"),
        (lambda: t_test(MPG * 1e-160), "too small to square"),
        (lambda: chisq_test([[1e200, 1e200], [1e200, 1]]), "too large to square"),
        (lambda: chisq_test([1e12, 2e12], simulate_p_value=True), "at most 2,147,483,647 cases"),
        (lambda: pylm.binom_test(1e19, 3e19), "'x' must be a whole number from 0 to"),
        (lambda: pylm.shapiro_test([1e308, -1e308, 0, 5]), "infinite range"),
        (lambda: pylm.power_t_test(delta=1, power=1), "'power' must be below 1"),
        (lambda: pylm.power_t_test(9, -1, None, power=0.8, alternative="one"), "no 'sd' from"),
        (lambda: pylm.pairwise_t_test(MPG, mtcars["carb"], pool_sd=False), "group '6' has only"),
        (lambda: pylm.binom_test(21, 20), "more than the 20 trials"),
        (lambda: chisq_test(mtcars.groupby(["cyl", "am"]).size()), "unstack"),
        (lambda: chisq_test(mtcars.groupby(["cyl", "gear"]).size().unstack()), "empty cells"),
        (lambda: chisq_test(pd.crosstab(AM, GEAR, margins=True, margins_name="n")), "totals, 'n'"),
        (lambda: chisq_test(pd.crosstab([AM, AM], GEAR, margins=True).iloc[:, :-1]), "totals"),
        (lambda: chisq_test(mtcars["cyl"].value_counts(), p=[0.5, 0.3, 0.2]), "sort_index"),
        (lambda: pylm.binom_test(mtcars["mpg"].gt(15).value_counts()), "sort_index"),
        (lambda: pylm.prop_test(mtcars["mpg"].gt(15).value_counts()), "sort_index"),
    ],
)
def test_the_cause_is_named(call, cause):
    with pytest.raises(PylmError, match=cause):
        call()


def test_margins_without_labels_count_as_in_r_but_are_pointed_out():
    with pytest.warns(pylm.PylmWarning, match="if they are margins"):
        found = chisq_test([[12, 7, 19], [5, 9, 14], [17, 16, 33]])
    assert found.p_value == pytest.approx(0.6571089)


def test_labelled_probabilities_must_be_in_the_order_of_the_counts():
    counts, p = mtcars["cyl"].value_counts(), pd.Series({"8": 0.2, "4": 0.5, "6": 0.3})
    assert chisq_test(counts, p=p).expected.tolist() == pytest.approx([6.4, 16, 9.6])
    with pytest.raises(PylmError, match="'x' and 'p' have the same label"):
        chisq_test(counts.sort_index(), p=p)


def test_expected_counts_keep_the_labels_of_the_table():
    table = pd.crosstab(mtcars["vs"], AM)
    expected = stats.contingency.expected_freq(table)
    np.testing.assert_allclose(table - chisq_test(table).expected, table - expected)
    assert chisq_test(table).expected.loc[0, 1] == pytest.approx(expected[0, 1])


@pytest.mark.parametrize("n", [1, 3, 10, 40, 99])
def test_kolmogorovs_p_value_is_exact_near_and_far(n):
    for shift in np.linspace(0, 2, 21):
        result = ks_test(stats.norm.ppf((np.arange(n) + 0.5) / n) + shift, "pnorm")
        assert result.p_value == pytest.approx(stats.kstwo.sf(result.statistic.item(), n), 1e-8, 0)


def test_only_a_column_gets_a_dollar():
    assert t_test(mtcars.mpg).data_name == "mtcars$mpg"
    assert "(center = np.mean)" in repr(pylm.leveneTest(MPG, GEAR, center=np.mean))
