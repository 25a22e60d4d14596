"""Families, links and starting values on large and partitioned data, and the edges of `glm_nb`."""

import pickle

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats

from pylm import (
    PylmError,
    PylmWarning,
    binomial,
    coef,
    gaussian,
    glm,
    glm_nb,
    logLik,
    make_link,
    negative_binomial,
    poisson,
    power,
    quasi,
    summary,
    update,
    vcov,
)
from pylm.datasets import mtcars, warpbreaks

LOG = {"linkfun": np.log, "linkinv": lambda eta: np.exp(eta), "mu_eta": lambda eta: np.exp(eta)}


def counts(size, theta=2.0, seed=0):
    random = np.random.default_rng(seed)
    x, g = random.normal(size=size), random.integers(0, 12, size)
    mu = np.exp(1 + 0.4 * x + g / 10)
    y = random.negative_binomial(theta, theta / (theta + mu))
    return pd.DataFrame({"y": y, "x": x, "g": pd.Categorical(g), "t": random.integers(1, 5, size)})


def test_a_link_with_a_value_for_each_row_sees_all_the_rows_of_large_data():
    data = counts(40_000)
    t = data["t"].to_numpy()
    exposure = {
        "linkfun": lambda mu: np.log(mu / t),
        "linkinv": lambda eta: t * np.exp(eta),
        "mu_eta": lambda eta: t * np.exp(eta),
    }
    own = glm("y ~ x + g", poisson(exposure), data)
    expected = glm("y ~ x + g + offset(log(t))", poisson, data)
    assert_allclose(coef(own), coef(expected))
    assert_allclose(own.weights, expected.weights)
    assert_allclose(own.aic, expected.aic)


@pytest.mark.parametrize(
    "fit",
    [
        lambda data: glm_nb("y ~ x + g", data, weights="t"),
        lambda data: glm("y ~ x + g", negative_binomial(2), data),
        lambda data: glm("y ~ x + g", quasi(power(0.1), "mu"), data),
        lambda data: glm("y ~ x + g", poisson(LOG), data),
        lambda data: glm("y ~ x + g", gaussian("log"), data, mustart="y + 1"),
        lambda data: glm("y ~ x + g", gaussian("log"), data, etastart="log(y + 1)"),
    ],
)
def test_partitions_give_the_fit_in_memory(fit):
    data = counts(600)
    whole, parts = fit(data), fit(dd.from_pandas(data, npartitions=2))
    assert_allclose(coef(parts), coef(whole), 1e-6)
    assert_allclose(vcov(parts), vcov(whole), 1e-5, 1e-10)
    assert_allclose(parts.aic, whole.aic)


@pytest.mark.parametrize("theta", [0.05, 2.0, 60.0])
def test_theta_maximises_the_likelihood(theta):
    data = counts(3000, theta)
    fit = glm_nb("y ~ x + g", data)
    mu, step = fit.fitted_values.to_numpy(), fit.SE_theta / 100
    below, at, above = (
        stats.nbinom.logpmf(data["y"], size, size / (size + mu)).sum()
        for size in fit.theta + np.array([-step, 0, step])
    )
    assert_allclose(logLik(fit), at)
    assert abs(above - below) < 1e-6
    assert_allclose((2 * at - above - below) / step**2, fit.SE_theta**-2, 1e-3)


def test_counts_that_vary_too_little_give_the_poisson_fit():
    with pytest.warns(PylmWarning, match="theta is infinite"):
        fit = glm_nb("carb ~ wt", mtcars)
    expected = glm("carb ~ wt", poisson, mtcars)
    assert fit.theta == np.inf
    assert_allclose(coef(fit), coef(expected))
    assert_allclose([logLik(fit), fit.deviance], [logLik(expected), expected.deviance])
    assert "Warning while fitting theta" in str(summary(fit))


def test_one_large_count_that_is_fitted_exactly_does_not_hide_the_dispersion():
    data = pd.concat([counts(200), pd.DataFrame({"y": [100_000], "x": 0.0})], ignore_index=True)
    assert glm_nb("y ~ x + I(y == 100000)", data).theta < 3


def test_too_few_alternations_are_reported():
    with pytest.warns(PylmWarning) as raised:
        fit = glm_nb("y ~ x", counts(50), maxit=1)
    assert "alternation limit reached" in [str(each.message) for each in raised]
    assert not fit.converged


def test_a_fit_whose_link_has_a_lambda_refuses_to_be_pickled():
    with pytest.raises(PylmError, match="define the link's functions with def"):
        pickle.dumps(glm("y ~ x", poisson(LOG), counts(50)))


@pytest.mark.parametrize("made", [power(1 / 3), make_link("probit"), quasi("log", "mu^2")])
def test_links_and_families_pickle(made):
    assert pickle.loads(pickle.dumps(made)).linkinv(0.3) == made.linkinv(0.3)


def test_a_family_keeps_the_labels_of_what_it_is_given():
    found = binomial().mu_eta(mtcars["wt"])
    assert found.index.equals(mtcars.index)
    assert_allclose(found, special.expit(mtcars["wt"]) * special.expit(-mtcars["wt"]))


def test_no_family_restores_the_default():
    assert update(glm("am ~ wt", binomial, mtcars), family=None).family.family == "gaussian"


def test_glm_nb_takes_an_offset_as_an_argument():
    given = glm_nb("breaks ~ wool", warpbreaks, offset="log(as.numeric(tension))")
    written = glm_nb("breaks ~ wool + offset(log(as.numeric(tension)))", warpbreaks)
    assert_allclose([given.theta, *given.estimates], [written.theta, *written.estimates])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: glm("am ~ wt", poisson, mtcars, mustart="am"), "'mustart' has the value 0, at"),
        (lambda: glm_nb("-am ~ wt", mtcars), "negative binomial family, but runs from -1 to 0$"),
        (lambda: poisson("power(0.5)"), "with its exponent and no quotes"),
    ],
)
def test_messages_name_the_cause(call, message):
    with pytest.raises(PylmError, match=message):
        call()


def test_no_values_are_all_valid():
    family = poisson(link="sqrt")
    assert family.validmu([])
    assert family.valideta([])


@pytest.mark.parametrize("start", [1e-300, 1e-6, 1e6, 1e20])
def test_theta_does_not_depend_on_its_start(start):
    usual = glm_nb("breaks ~ wool + tension", warpbreaks)
    assert update(usual, init_theta=start).theta == pytest.approx(usual.theta)
