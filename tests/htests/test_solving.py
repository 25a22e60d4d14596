"""Roots that are small beside R's absolute tolerance, against their defining equations."""

import numpy as np
import pytest
from scipy import stats

from pylm import fisher_test, power_anova_test, power_t_test, wilcox_test


@pytest.mark.parametrize("table", [[[60, 1], [1, 60]], [[1, 200], [200, 1]], [[900, 2], [3, 800]]])
def test_an_extreme_odds_ratio_and_its_limits(table):
    found = fisher_test(table)
    exact = stats.contingency.odds_ratio(table)
    assert found.estimate.item() == pytest.approx(exact.statistic, rel=0.06)
    assert found.conf_int.tolist() == pytest.approx(exact.confidence_interval(), rel=0.06)


def test_power_is_solved_in_small_units():
    delta = power_t_test(n=10, power=0.8, tol=1e-10).delta
    assert power_t_test(n=10, sd=1e-5, power=0.8).delta == pytest.approx(1e-5 * delta)
    variance = power_anova_test(4, 5, within_var=1e-6, power=0.8).between_var
    assert power_anova_test(4, 5, variance, 1e-6).power == pytest.approx(0.8)


def test_a_tiny_level_is_solved_for():
    level = power_t_test(n=100, delta=1, sig_level=None, power=0.8).sig_level
    assert power_t_test(n=100, delta=1, sig_level=level).power == pytest.approx(0.8)


@pytest.mark.parametrize("unit", [1e-6, 1e-9])
def test_wilcoxons_interval_does_not_depend_on_the_unit(unit):
    x = np.arange(1.0, 61) ** 2
    usual, small = (wilcox_test(values, conf_int=True) for values in (x, unit * x))
    assert (small.conf_int / unit).tolist() == pytest.approx(usual.conf_int.tolist(), rel=1e-3)
    assert small.estimate.item() / unit == pytest.approx(usual.estimate.item(), rel=1e-3)
