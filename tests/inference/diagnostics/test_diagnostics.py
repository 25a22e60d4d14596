"""Influence, robust covariances and residual tests, against their definitions."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pylm
from pylm import PylmError, bptest, coef, dwtest, lm, predict, vcovCL, vcovHC


def make_data(rows, seed=0):
    random = np.random.default_rng(seed)
    data = pd.DataFrame(random.normal(size=(rows, 3)), columns=["x", "z", "y"])
    return data.assign(
        w=random.uniform(0.5, 2, rows),
        g=pd.Categorical(random.permutation(rows) % 9),
        firm=random.integers(0, 7, rows),
    )


@pytest.mark.parametrize("seed", range(3))
def test_deletion_measures_equal_those_from_refitting(seed):
    data = make_data(30, seed)
    fit = lm("y ~ x + g", data, weights="w")
    without = lm("y ~ x + g", data.drop(index=seed), weights="w")
    change = coef(fit) - coef(without)
    assert_allclose(pylm.dfbeta(fit).loc[seed], change, atol=1e-12)
    distance = change @ np.linalg.solve(pylm.vcov(fit), change) / fit.rank
    assert_allclose(pylm.cooks_distance(fit)[seed], distance)
    ratio = np.linalg.det(pylm.vcov(without)) / np.linalg.det(pylm.vcov(fit))
    assert_allclose(pylm.covratio(fit)[seed], ratio)


def test_many_panels_agree_with_the_whole_matrix():
    data = make_data(40_000)
    fit = lm("y ~ x * g + z", data)
    x, errors = pylm.model_matrix(fit).to_numpy(), fit.residuals.to_numpy()
    bread = np.linalg.inv(x.T @ x)
    hat = np.sum(x @ bread * x, axis=1)
    assert_allclose(pylm.hatvalues(fit), hat)
    assert_allclose(predict(fit, data, se_fit=True).se_fit, fit.residual_scale * np.sqrt(hat))
    assert_allclose(pylm.dfbeta(fit), x @ bread * (errors / (1 - hat))[:, None], atol=1e-14)
    scores = x * errors[:, None] @ bread
    assert_allclose(vcovHC(fit, "HC0"), scores.T @ scores, atol=1e-14)
    sums = pd.DataFrame(scores).groupby(data["firm"]).sum().to_numpy()
    assert_allclose(vcovCL(fit, "~firm", "HC0", cadjust=False), sums.T @ sums, atol=1e-14)


@pytest.mark.parametrize(
    "verb",
    [
        lambda fit: vcovHC(fit, "const"),
        lambda fit: vcovHC(fit, "HC1"),
        vcovHC,
        lambda fit: vcovCL(fit, "~firm"),
        lambda fit: bptest(fit).p_value,
    ],
)
def test_a_row_of_weight_zero_counts_as_absent(verb):
    data = make_data(40)
    data.loc[data["firm"] == 0, "w"] = 0.0
    whole, part = (lm("y ~ x", rows, weights="w") for rows in (data, data[data["w"] > 0]))
    assert_allclose(verb(whole), verb(part))


def test_excluded_rows_keep_their_places_beside_rows_of_weight_zero():
    data = make_data(10)
    data.loc[1, "w"], data.loc[4, "x"] = 0.0, np.nan
    values = pylm.dffits(lm("y ~ x", data, weights="w", na_action=pylm.na_exclude))
    expected = pylm.dffits(lm("y ~ x", data.drop(index=[1, 4]), weights="w"))
    pd.testing.assert_series_equal(values, expected.reindex(data.index.drop(1)))


def test_bptest_is_that_of_the_weighted_residuals():
    data = make_data(50)
    fit = lm("y ~ x + z", data, weights="100 * w")
    auxiliary = lm("u ~ x + z", data.assign(u=data["w"] * fit.residuals**2))
    assert_allclose(bptest(fit).statistic, 50 * pylm.summary(auxiliary).r_squared)


@pytest.mark.parametrize("test", [bptest, dwtest])
@pytest.mark.parametrize("formula", ["y ~ x + offset(z)", "I(y - z) ~ x + I(2 * x)"])
def test_offsets_and_aliased_columns_leave_the_same_model_to_test(test, formula):
    data = make_data(30)
    assert_allclose(test(lm(formula, data)).p_value, test(lm("I(y - z) ~ x", data)).p_value)


def test_exact_and_approximate_dwtest_meet_as_the_rows_grow():
    fit = lm("y ~ x + z", make_data(400))
    assert dwtest(fit, exact=True).p_value == pytest.approx(dwtest(fit).p_value, abs=1e-3)
    with pytest.raises(PylmError, match="at most 2000 rows"):
        dwtest(lm("y ~ x", make_data(2001)), exact=True)


def test_clusters_line_up_however_they_are_given():
    data = make_data(60).set_axis(np.arange(60)[::-1] * 2)
    data.iloc[[3, 8], 0] = np.nan
    fit = lm("y ~ x", data, subset="firm > 0")
    used = data[data["firm"] > 0].dropna()
    expected = vcovCL(lm("y ~ x", used), "~firm")
    unused_levels = pd.Categorical(data["firm"], categories=range(50))
    for cluster in ("~firm", data["firm"], used["firm"], data[["firm"]], unused_levels):
        assert_allclose(vcovCL(fit, cluster), expected)
    with pytest.raises(PylmError, match="index"):
        vcovCL(fit, data["firm"].sort_index())


def test_a_pickled_fit_asks_for_the_data_that_it_lacks():
    data = make_data(40)
    fit = pickle.loads(pickle.dumps(lm("y ~ x", data[["x", "y"]])))
    with pytest.raises(PylmError, match="data="):
        vcovCL(fit, "~firm")
    assert_allclose(vcovCL(fit, "~firm", data=data), vcovCL(lm("y ~ x", data), "~firm"))


def test_only_rows_that_are_not_estimable_warn(recwarn):
    data = make_data(20).assign(z=lambda d: 2 * d["x"] + 1)
    fit = lm("y ~ x + z", data)
    predict(fit, data)
    assert not recwarn
    with pytest.warns(pylm.PylmWarning, match="not estimable: 2$"):
        predict(fit, {"x": [1, 1], "z": [3, 4]})
