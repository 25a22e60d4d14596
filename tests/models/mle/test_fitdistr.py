"""`fitdistr` does not depend on the unit of the sample, or on the way to the maximum."""

import numpy as np
import pytest

from pylm import PylmWarning, dgamma, fitdistr


@pytest.mark.parametrize("shape", [0.05, 3, 5000], ids="shape={}".format)
def test_the_solved_gamma_is_the_one_that_the_search_finds(shape):
    x = np.random.default_rng(1).gamma(shape, 7, 200)
    solved, searched = fitdistr(x, "gamma"), fitdistr(x, dgamma, {"shape": 1, "rate": 1})
    np.testing.assert_allclose(solved.estimate, searched.estimate, 1e-6)
    np.testing.assert_allclose(solved.vcov, searched.vcov, 1e-4)
    assert solved.loglik == pytest.approx(searched.loglik)


@pytest.mark.parametrize("unit", [1e-9, 1e9], ids="unit={}".format)
@pytest.mark.parametrize(
    ("name", "powers"),
    [("weibull", [0, 1]), ("cauchy", [1, 1]), ("logistic", [1, 1]), ("t", [1, 1, 0])],
    ids=str,
)
def test_a_change_of_unit_rescales_the_fit(name, powers, unit):
    x = np.exp(np.random.default_rng(2).normal(size=80) / 2)
    plain, scaled = fitdistr(x, name), fitdistr(x * unit, name)
    np.testing.assert_allclose(scaled.estimate, plain.estimate * unit ** np.array(powers), 1e-6)
    np.testing.assert_allclose(scaled.sd, plain.sd * unit ** np.array(powers), 1e-4)


def test_counts_with_no_excess_variance_have_no_negative_binomial():
    with pytest.warns(PylmWarning, match="did not converge"):
        fit = fitdistr([2, 3, 3, 4, 3, 2, 4], "negative binomial")
    assert fit.estimate["mu"] == pytest.approx(3, 1e-4)
    assert fit.sd.isna().all()
