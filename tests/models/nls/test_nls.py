import pickle

import numpy as np
import pytest
from scipy.optimize import curve_fit

from pylm import coef, confint, deviance, nls, predict, qt, sigma, summary, update, vcov
from pylm.datasets import Puromycin, mtcars
from pylm.errors import FitError, FormulaError

SATURATION = "rate ~ Vm * conc/(K + conc)"
X = np.arange(1.0, 11)


def with_minimum_at(means, slopes, size, seed=0):
    """Data whose residuals from `means` are orthogonal to the model's `slopes`."""
    noise = np.random.default_rng(seed).normal(0, size, len(means))
    slopes = np.column_stack(slopes)
    return means + noise - slopes @ np.linalg.lstsq(slopes, noise)[0]


def growth(x, a, b):
    return a * np.exp(b * x)


@pytest.mark.parametrize("formula", ["y ~ a * exp(b * x)", "y ~ growth(x, a, b)"])
@pytest.mark.parametrize("unit", [1e-100, 1.0, 1e100], ids="unit={}".format)
def test_exact_data_are_fitted_and_reported_as_such(formula, unit):
    fit = nls(formula, {"x": X, "y": growth(X, 2 * unit, 0.3)}, {"a": unit, "b": 0.1})
    np.testing.assert_allclose(coef(fit), [2 * unit, 0.3], rtol=1e-12)
    for report in (fit, summary(fit)):
        assert "trust-region method, as Gauss-Newton failed: the data fit exactly" in str(report)


@pytest.mark.parametrize("start", [{"a": 0, "b": 0.1}, {"a": 1, "b": 1}, {"a": 1, "b": 2}], ids=str)
def test_a_trust_region_takes_over_from_a_poor_start(start):
    decay = np.exp(-0.4 * X)
    y = with_minimum_at(200 * (1 - decay), [1 - decay, X * decay], 5)
    fit = nls("y ~ a * (1 - exp(-b * x))", {"x": X, "y": y}, start)
    np.testing.assert_allclose(coef(fit), [200, 0.4], rtol=1e-8)
    assert "trust-region" in str(fit)


def test_running_out_of_iterations_is_not_the_end():
    fit = nls(SATURATION, Puromycin, {"Vm": 200, "K": 0.1}, {"maxiter": 1})
    assert fit.convInfo.fallback == "number of iterations exceeded maximum of 1"
    np.testing.assert_allclose(deviance(fit), 7276.547, rtol=1e-7)


def test_a_crawling_iteration_goes_on_to_four_digits():
    # Residuals along the model's curvature make each step 0.8 of the one before.
    x = np.linspace(-1, 1, 200)
    slope, bend = x * np.exp(0.1 * x), x * x * np.exp(0.1 * x)
    across = bend - slope * (slope @ bend) / (slope @ slope)
    y = np.exp(0.1 * x) + 0.8 * across * (slope @ slope) / (across @ bend)
    fit = nls("y ~ exp(b * x)", {"x": x, "y": y}, {"b": 0.11})
    assert not fit.convInfo.fallback
    np.testing.assert_allclose(coef(fit), [0.1], rtol=1e-4)


@pytest.mark.parametrize(
    ("formula", "y"),
    [
        ("y ~ a * b * x", np.sqrt(X)),
        ("y ~ growth(x, a * exp(b), 0.1)", np.sqrt(X)),
        ("y ~ a * x/(b + x)", X**1.2),
        ("y ~ a * x/(b + x)", 3 * X),
        ("y ~ a * exp(-b * x)", 0 * X),
        ("y ~ a + exp(-b * x)", 0 * X + 5),
        ("y ~ a * x + floor(b)", np.sqrt(X)),
    ],
)
def test_a_model_without_one_minimum_is_refused(formula, y):
    with pytest.raises(FitError, match=r"singular gradient|no convergence"):
        nls(formula, {"x": X, "y": y}, {"a": 10, "b": 1.5})


def test_standard_errors_are_right_for_an_estimate_near_zero():
    y = with_minimum_at(1e-9 + 3 * X, [X**0, X], 1)
    fit = nls("y ~ a + b * x", {"x": X, "y": y}, {"a": 1e-7, "b": 1})
    design = np.column_stack([X**0, X])
    np.testing.assert_allclose(vcov(fit), sigma(fit) ** 2 * np.linalg.inv(design.T @ design), 1e-6)


@pytest.mark.parametrize(
    "formula",
    ["y ~ a/(1 + (x/e)^b)", "y ~ a/(1 + exp(b * log(x/e)))", "y ~ a/(1 + pmax(x/e, 0)^b)"],
)
def test_many_rows_with_weights_and_doses_of_zero(formula):
    def response(x, a, b, e):
        return a / (1 + (x / e) ** b)

    random = np.random.default_rng(0)
    x = random.uniform(0, 5, 20_000).round(1)
    y = response(x, 3, 2, 1.5) + random.normal(0, 0.1, len(x))
    fit = nls(formula, {"x": x, "y": y}, {"a": 2, "b": 1, "e": 1}, weights=x + 1)
    estimates, covariance = curve_fit(response, x, y, [3, 2, 1.5], sigma=(x + 1) ** -0.5)
    np.testing.assert_allclose(coef(fit), estimates, rtol=1e-5)
    np.testing.assert_allclose(vcov(fit), covariance, rtol=1e-3)


@pytest.mark.parametrize(
    "bounds", [{"lower": {"K": 0.1}}, {"lower": [0, 0.1], "upper": [1e3, 0.1]}], ids=str
)
def test_a_bound_that_binds_is_met_exactly(bounds):
    fit = nls(SATURATION, Puromycin, {"Vm": 200, "K": 0.1}, algorithm="port", **bounds)
    column = Puromycin["conc"] / (0.1 + Puromycin["conc"])
    assert coef(fit)["K"] == 0.1
    assert coef(fit)["Vm"] == pytest.approx(column @ Puromycin["rate"] / (column @ column), 1e-12)


def test_an_uneven_profile_gives_true_ends_or_none():
    fit = nls("mpg ~ a + b/wt^k", mtcars, {"a": 1, "b": 40, "k": 1})
    low, high = confint(fit, "a")
    held = nls("mpg ~ a + b/wt^k", mtcars, {"b": 40, "k": 1}, scope={"a": high})
    root = np.sqrt(deviance(held) - deviance(fit)) / sigma(fit)
    assert root == pytest.approx(qt(0.975, 29), rel=0.01)
    assert np.isnan(low)


def test_update_keeps_the_formula_as_arithmetic():
    fit = nls("mpg ~ a + b * wt", mtcars, {"a": 1, "b": 1})
    doubled = update(fit, ". ~ . * 2")
    assert str(doubled.formula) == "mpg ~ (a + b * wt) * 2"
    np.testing.assert_allclose(2 * coef(doubled), coef(fit), rtol=1e-6)


def test_a_pickled_fit_predicts_and_profiles():
    fit = nls(SATURATION, Puromycin, {"Vm": 200, "K": 0.1})
    stored = pickle.dumps(fit)
    assert b"untreated" not in stored
    copy = pickle.loads(stored)
    assert str(summary(copy)) == str(summary(fit))
    assert predict(copy, Puromycin).equals(predict(fit, Puromycin))
    assert confint(copy).equals(confint(fit))


def test_later_edits_of_the_data_do_not_reach_the_fit():
    x, y = X.copy(), np.sqrt(X) + X % 2
    fit = nls("y ~ a * x^b", start={"a": 1, "b": 1})
    before = confint(fit), fit.residuals
    x[:], y[:] = 1, 0
    assert confint(fit).equals(before[0])
    assert fit.residuals.equals(before[1])


def test_a_function_that_has_changed_is_refused():
    def shifted(x, a):
        return a * x + shift

    shift = 0
    fit = nls("y ~ shifted(x, a)", {"x": X, "y": np.sqrt(X)}, {"a": 1})
    shift = 1
    for verb in (confint, lambda fit: predict(fit, {"x": X})):
        with pytest.raises(FormulaError, match="has changed since the fit"):
            verb(fit)


@pytest.mark.parametrize("start", [0.0, 0.5, 1.0], ids="start={}".format)
@pytest.mark.parametrize("slope", [-1.0, 0.4, 3.0], ids="slope={}".format)
def test_port_never_calls_the_model_outside_its_bounds(start, slope):
    x = np.linspace(1, 2, 20)
    y, asked = 2 + slope * x + np.sin(9 * x) / 50, []

    def line(b, x):
        asked.append(b)
        return b * x

    bounds = {"lower": {"b": 0}, "upper": {"b": 1}, "algorithm": "port"}
    fit = nls("y ~ a + line(b, x)", {"x": x, "y": y}, start={"a": 1, "b": start}, **bounds)
    confint(fit)
    assert min(asked) >= 0
    assert max(asked) <= 1
    best = np.clip(np.polyfit(x, y, 1)[0], 0, 1)
    np.testing.assert_allclose(fit.coefficients, [np.mean(y - best * x), best], atol=1e-7)
    unscaled = np.linalg.inv(np.vander(x, 2, True).T @ np.vander(x, 2, True))
    np.testing.assert_allclose(summary(fit).cov_unscaled, unscaled, rtol=1e-6)
