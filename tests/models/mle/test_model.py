"""A fit without a formula, under the general verbs."""

import inspect
import pickle
import warnings
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import pylm
from pylm import PylmError, coef, confint, deltaMethod, fitdistr, lm, mle, summary, tidy, update
from pylm.datasets import cars
from tests.fits.storage.store_fits import folder

SPEED, DISTANCE = cars["speed"].to_numpy(float), cars["dist"].to_numpy(float)


def line(a=0, b=0, sigma=1):
    # The stored fit names this function.
    return -np.sum(pylm.dnorm(DISTANCE, a + b * SPEED, sigma, log=True))


@pytest.fixture(scope="module")
def fit():
    return mle(line, nobs=50)


@pytest.mark.parametrize("level", [0.5, 0.95, 0.9999], ids="level={}".format)
def test_profile_intervals_of_a_normal_model_are_exact(fit, level):
    # With the variance profiled out, the deviance is n log(1 + t² / (n - 2)).
    deviance, table = stats.chi2.ppf(level, 1), coef(summary(lm("dist ~ speed", cars))).to_numpy()
    half_widths = table[:, 1] * np.sqrt(48 * np.expm1(deviance / 50))
    ends = confint(fit, level=level).to_numpy()
    np.testing.assert_allclose(ends[:2], table[:, :1] + np.outer(half_widths, [-1, 1]), 1e-6)
    ratios = (fit.coef["sigma"] / ends[2]) ** 2
    np.testing.assert_allclose(50 * (ratios - 1 - np.log(ratios)), deviance, 1e-6)


def test_a_profile_turns_back_from_invalid_values():
    ends = confint(mle(lambda rate=5: rate - np.log(rate))).to_numpy()
    np.testing.assert_allclose(2 * (ends - 1 - np.log(ends)), stats.chi2.ppf(0.95, 1), 1e-6)


def test_an_end_beyond_a_bound_or_a_plateau_is_missing():
    bounded = confint(mle(lambda m=1: (m - 1) ** 2 / 2, lower=0))
    np.testing.assert_allclose(bounded, [np.nan, 1 + stats.norm.ppf(0.975)], 1e-6)
    assert confint(mle(lambda m=1: -np.exp(-m * m))).isna().all()


def test_a_profile_that_finds_a_higher_peak_says_so():
    with pytest.raises(PylmError, match="better solution"):
        confint(mle(lambda m=0.01: min(m * m / 2, (m - 2) ** 2 - 1)))


def test_tables_agree_with_the_fit(fit, capsys):
    tidied = tidy(fit, conf_int=True)
    assert capsys.readouterr().out == ""
    np.testing.assert_allclose(tidied[["estimate", "std.error"]], coef(summary(fit)))
    np.testing.assert_allclose(tidied[["conf.low", "conf.high"]], confint(fit))
    linear, shared = lm("dist ~ speed", cars), ["logLik", "AIC", "BIC", "nobs"]
    np.testing.assert_allclose(pylm.glance(fit), pylm.glance(linear)[shared])
    table = pylm.model_table(fit, mle(line, fixed={"a": 0}), linear)
    assert [row.split() for row in table.splitlines() if row.startswith(("b ", "Obs"))] == [
        ["b", "3.932***", "2.909***"],
        ["Observations", "50", "50"],
    ]


def test_a_fixed_parameter_is_a_constant_in_the_delta_method(fit):
    held, a = update(fit, fixed={"a": 2}), 1000  # noqa: F841 (this variable must not be used)
    assert deltaMethod(held, "a * b").iloc[0, :2].tolist() == pytest.approx(
        2 * coef(summary(held)).loc["b"].to_numpy()
    )


def test_update_changes_the_call_and_none_restores_the_default(fit):
    held = update(fit, fixed={"a": 0})
    assert str(held.call) == "mle(minuslogl = line, fixed = list(a = 0), nobs = 50)"
    assert repr(update(held, fixed=None)) == repr(fit)


def test_it_can_be_tested_against_a_fit_with_a_formula(fit):
    ours = pylm.lrtest(fit, lm("dist ~ 1", cars))
    np.testing.assert_allclose(ours, pylm.lrtest(lm("dist ~ speed", cars)), 1e-8)


def test_the_coefficients_of_a_fit_can_start_another():
    def minuslogl(b=(0, 0), sigma=1):
        return line(*b, sigma)

    first = mle(minuslogl)
    np.testing.assert_allclose(coef(mle(minuslogl, coef(first))), coef(first), 1e-7)


def test_data_can_be_bound_by_keyword():
    def minuslogl(m, x):
        return np.sum((x - m) ** 2)

    assert mle(partial(minuslogl, x=cars["speed"]), [0]).coef["m"] == pytest.approx(15.4)


@pytest.mark.parametrize("name", ["mle", "fitdistr"])
def test_pickles_open_whole(fit, name):
    fresh = fit if name == "mle" else fitdistr(DISTANCE, "gamma")
    for stored in (pickle.dumps(fresh), (folder(2) / f"{name}.pickle").read_bytes()):
        opened = pickle.loads(stored)
        assert repr(opened) == repr(fresh)
        pd.testing.assert_frame_equal(tidy(opened, True), tidy(fresh, True), rtol=1e-5)


def test_a_lambda_refuses_to_be_pickled():
    with pytest.raises(PylmError, match="top level of a module"):
        pickle.dumps(mle(lambda m=1: m * m))


VERBS = [
    name
    for name in pylm.__all__
    if not isinstance(verb := getattr(pylm, name), type)
    and list(inspect.signature(verb).parameters)[:1] in (["fit"], ["model"], ["object"], ["mod"])
]


@pytest.mark.parametrize("name", [*VERBS, "terms", "formula", "model_frame", "augment", "plot"])
def test_every_verb_answers_or_refuses(fit, name):
    for each in (fit, fitdistr(DISTANCE, "normal")):
        try:
            with warnings.catch_warnings(action="error"):
                assert repr(getattr(pylm, name)(each))
        except PylmError:
            pass


def test_a_sample_given_as_a_default_is_not_estimated():
    with pytest.raises(PylmError, match="'x' would be estimated"):
        mle(lambda m=0, x=SPEED: np.sum((x - m) ** 2))
    assert mle(lambda m=0, *, x=SPEED: np.sum((x - m) ** 2)).coef["m"] == pytest.approx(15.4)


def test_a_lone_argument_takes_the_whole_start(fit):
    np.testing.assert_allclose(coef(mle(lambda p: line(*p), [0, 0, 1])), coef(fit), 1e-7)


def test_an_unknown_count_of_observations_is_missing_and_no_mismatch(fit):
    uncounted = mle(line)
    assert np.isnan(pylm.df_residual(uncounted))
    assert pylm.AIC(uncounted, fit)["AIC"].tolist() == [pylm.AIC(fit)] * 2


def named_line(b=pylm.c(a=0, b=0), sigma=1):  # noqa: B008
    return line(b["a"], b["b"], sigma)


@pytest.mark.parametrize(
    "fixed", [{"b": {"b": np.nan, "a": 2}}, {"b": {"a": 2}}, {"b.a": 2}], ids=str
)
def test_the_elements_of_a_vector_are_matched_by_name(fixed):
    slope = SPEED @ (DISTANCE - 2) / (SPEED @ SPEED)
    np.testing.assert_allclose(coef(mle(named_line, fixed=fixed))[:2], [2, slope], 1e-7)


def test_a_named_bound_is_not_recycled():
    found = mle(named_line, lower={"b": {"b": 0}})
    np.testing.assert_allclose(found.coef[:2], coef(lm("dist ~ speed", cars)), 1e-7)


def test_missing_data_are_left_out_only_on_purpose():
    x = pd.Series([1, 2, np.nan, 6])
    with pytest.raises(PylmError, match="missing values in its data"):
        mle(lambda m=0, s=1: len(x) * np.log(s) + np.sum(((x - m) / s) ** 2) / 2)
    assert mle(lambda m=0: ((x - m) ** 2).sum(skipna=True)).coef["m"] == pytest.approx(3)
    y = x.dropna()
    assert mle(lambda m=0: ((y - m) ** 2).where(y > 1).sum()).coef["m"] == pytest.approx(4)


def test_a_linear_hypothesis_is_a_wald_test(fit):
    estimate, error = coef(summary(fit)).loc["b"]
    table = pylm.linearHypothesis(fit, "b = 3")
    assert table["Chisq"].iloc[1] == pytest.approx(((estimate - 3) / error) ** 2)


def test_a_table_of_likelihoods_has_no_row_of_responses(fit):
    assert "Response" not in pylm.model_table(fit)


def test_the_method_is_the_one_that_r_names():
    assert mle(lambda m=0: (m - 1) ** 2).method == "BFGS"
    assert mle(lambda m=0: (m - 1) ** 2, lower=-1).method == "L-BFGS-B"


BAD_CALLS = {
    "'fnscale'": lambda: mle(line, control={"fnscale": "a"}),
    "two parameters would be called 'b1'": lambda: mle(lambda b=(0, 0), b1=1: line(*b, b1)),
    "'fixed' has 'b.z'": lambda: mle(named_line, fixed={"b": {"z": 1}}),
    r"'fixed\$b' has 1 values": lambda: mle(lambda b=(0, 0): line(*b), fixed={"b": 1}),
    "start of 'b' has none": lambda: mle(lambda b=(0, 0): line(*b), lower={"b": {"slope": 0}}),
    "named argument for each": lambda: mle(max, [1]),
    "non-numeric argument 'a'": lambda: mle(lambda a=((1,), (1, 2)): 0),
    "no argument 'a'": lambda: fitdistr(SPEED, max, {"a": 1}),
    "no argument 'a b'": lambda: fitdistr(SPEED, lambda x, **named: x, {"a b": 1}),
    "no argument '1'": lambda: fitdistr(SPEED, pylm.dnorm, {"mean": 9, 1: 2}),
    "choose one column": lambda: fitdistr(cars, "normal"),
    "nothing to estimate": lambda: fitdistr(SPEED, "gamma", shape=2, rate=1),
    "one value for each": lambda: fitdistr(SPEED, lambda x, m: pylm.dnorm(x, m).sum(), {"m": 9}),
}


@pytest.mark.parametrize("cause", BAD_CALLS)
def test_bad_input_is_refused_with_its_cause(cause):
    with pytest.raises(PylmError, match=cause):
        BAD_CALLS[cause]()
