from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from pylm import (
    NeweyWest,
    PylmError,
    bgtest,
    coeftest,
    confint,
    contr_sum,
    datasets,
    dwtest,
    feols,
    linearHypothesis,
    lm,
    model_matrix,
    multinom,
    polr,
    residuals,
    rlm,
    sandwich,
    summary,
    tidy,
    vcovCL,
    vcovHC,
)
from pylm.errors import ArgumentError, FitError, PylmWarning
from pylm.linalg.coded_scores import sandwich_covariance

MTCARS = datasets.mtcars
FIT = lm("mpg ~ wt + hp", MTCARS)


def assert_same(actual, expected, tol):
    """Each covariance agrees to `tol` times the product of its two standard errors."""
    scales = np.sqrt(np.diag(expected))
    kept = scales > 0
    differences = (np.asarray(actual) - np.asarray(expected))[kept][:, kept]
    assert np.abs(differences / scales[kept] / scales[kept, None]).max() < tol


@pytest.mark.parametrize(
    ("vcov", "label"),
    [
        ("HC1", "HC1"),
        (vcovHC, "HC3"),
        (lambda fit: vcovCL(fit, "~cyl", "HC2"), "clustered by cyl, HC2"),
        (NeweyWest(FIT, 2, prewhite=False), "Newey-West, lag 2"),
        (2 * vcovHC(FIT), "user-supplied"),
        (np.eye(3), "user-supplied"),
    ],
)
def test_a_summary_names_its_errors(vcov, label):
    text = str(summary(FIT, vcov=vcov))
    assert f"\nStandard errors: {label}\n" in text
    assert "\nWald F-statistic" in text


def test_coeftest_names_its_errors_only_where_r_has_no_text():
    assert "Standard errors: HC1" in str(coeftest(FIT, "HC1"))
    assert "Standard errors" not in str(coeftest(FIT, vcovHC))


def test_too_few_clusters_give_no_overall_test():
    report = summary(FIT, vcov="~am")
    assert np.isnan(report.fstatistic["value"])
    assert "No Wald F-statistic" in str(report)


def test_a_matrix_is_matched_by_name():
    backwards = vcovHC(FIT).iloc[::-1, ::-1]
    assert str(coeftest(FIT, backwards)) == str(coeftest(FIT, vcovHC))


@pytest.mark.parametrize(
    "estimator", [sandwich, NeweyWest, vcovHC, lambda fit: vcovCL(fit, "~carb", "HC2")]
)
def test_rows_of_weight_zero_are_absent(estimator):
    data = MTCARS.assign(w=np.arange(32) % 5)
    whole, rest = (lm("mpg ~ wt", rows, weights="w") for rows in (data, data[data.w > 0]))
    assert_same(estimator(whole), estimator(rest), 1e-10)


def test_a_weighted_rlm_is_the_unweighted_one_of_rescaled_rows():
    data = MTCARS.assign(root=np.sqrt(MTCARS.carb))
    weighted = rlm("mpg ~ wt", data, weights="carb", maxit=99)
    rescaled = rlm("I(mpg * root) ~ 0 + root + I(wt * root)", data, maxit=99)
    assert_same(vcovHC(weighted), vcovHC(rescaled), 1e-8)


@pytest.mark.parametrize(("model", "options"), [(polr, {}), (multinom, {"trace": False})])
def test_case_weights_are_clusters_of_repeated_rows(model, options):
    cars = np.repeat(np.arange(32), MTCARS.carb.astype(int))
    weighted = model("factor(gear) ~ qsec", MTCARS, weights="carb", **options)
    repeated = model("factor(gear) ~ qsec", MTCARS.iloc[cars].reset_index(), **options)
    assert_same(sandwich(weighted), vcovCL(repeated, cars, cadjust=False), 1e-6)


@pytest.mark.parametrize("kind", ["const", "HC1", "HC3", "HC4"])
def test_absorbed_effects_count_as_their_dummies(kind):
    absorbed, dummies = feols("mpg ~ wt | cyl", MTCARS), lm("mpg ~ wt + factor(cyl)", MTCARS)
    assert_same(vcovHC(absorbed, kind), vcovHC(dummies, kind).iloc[1:2, 1:2], 1e-9)


def test_a_model_that_reads_clusters_itself_sets_the_degrees_of_freedom():
    assert coeftest(feols("mpg ~ wt | cyl", MTCARS, cluster="~gear"), "~gear").df == 2


def test_clustered_hc3_is_the_jackknife():
    changes = np.array([
        lm("mpg ~ wt + hp", MTCARS[MTCARS.carb != left_out]).coefficients - FIT.coefficients
        for left_out in set(MTCARS.carb)
    ])  # fmt: skip
    assert_same(vcovCL(FIT, "~carb", "HC3"), changes.T @ changes, 1e-10)


def test_clusters_lose_no_accuracy_far_from_the_origin():
    random = np.random.default_rng(0)
    data = pd.DataFrame({"x": 1e6 + random.integers(0, 9, 200), "y": random.normal(size=200)})
    fit, clusters = lm("y ~ x", data), np.arange(200) % 20
    mean = Fraction(int(data.x.sum()), 200)
    centred = np.array([float(int(x) - mean) for x in data.x])
    sums = np.bincount(clusters, centred * residuals(fit)) / (centred @ centred)
    found = vcovCL(fit, clusters, "HC0", cadjust=False).iloc[1, 1]
    assert found == pytest.approx(sums @ sums, rel=1e-8)


@pytest.fixture(scope="module")
def panel():
    random, size = np.random.default_rng(1), 3000
    data = pd.DataFrame({name: random.normal(size=size) for name in ("y", "y2", "x", "z")})
    codes = random.integers(0, 100, size)
    return data.assign(
        g=pd.Categorical(codes),
        h=pd.Categorical(random.integers(0, 12, size)),
        year=random.integers(2008, 2019, size),
        level=codes + 1e-3 * data.z,
        w=random.integers(0, 4, size),
    )


@pytest.mark.parametrize("clusters", [None, 30, 1000])
@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("y ~ x + g + h", {"weights": "w"}),
        ("y ~ level + g", {}),
        ("y ~ g * year", {}),
        ("y ~ 0 + g", {}),
        ("y ~ g + g:x + g:I(x + z / 1000)", {}),
        ("y ~ x + I(2 * x) + as.numeric(g) + g", {"contrasts": {"g": contr_sum}}),
        ("cbind(y, y2) ~ x + g", {}),
    ],
)
def test_large_factors_give_the_sandwich_of_their_dummies(panel, formula, options, clusters):
    fit = lm(formula, panel, **options)
    scores, codes = fit.scores_and_bread(), clusters and np.arange(len(panel)) % clusters
    x = model_matrix(fit.members[0]).to_numpy()
    rotated = np.hstack([x * each[:, None] for each in scores.multipliers]) @ scores.root
    if clusters:
        rotated = pd.DataFrame(rotated).groupby(codes).sum().to_numpy()
    changes = rotated @ scores.root.T
    assert_same(sandwich_covariance(scores, codes), changes.T @ changes, 1e-10)


@pytest.mark.parametrize("seed", range(12))
def test_as_many_restrictions_as_clusters_have_no_test(seed):
    """The scores of G clusters add up to zero, so their covariance has rank G - 1."""
    random = np.random.default_rng(seed)
    d = pd.DataFrame(random.uniform(5, 10, (60, 3)), columns=["x", "v", "y"])
    fit = lm("y ~ x + I(x^2) + I(x^3) + v", d.assign(g=np.arange(60) % 4))
    at_points = [[1, x, x**2, x**3, 0] for x in (6, 7, 8, 9)]
    for hypothesis in (np.eye(5)[1:], at_points):
        with pytest.raises(FitError, match="singular"):
            linearHypothesis(fit, hypothesis, vcov="~g")
    assert linearHypothesis(fit, ["x", "v"], vcov="~g").iloc[1, -1] > 0


@pytest.mark.parametrize(
    ("vcov", "cause"),
    [
        (lambda fit: None, "square matrix"),
        (np.triu(np.ones((3, 3))), "not symmetric"),
        (vcovHC(FIT).iloc[:, ::-1], "same order"),
        ("DK ~ cyl", "left side"),
    ],
)
@pytest.mark.parametrize("verb", [coeftest, summary])
def test_what_is_no_covariance_is_refused(verb, vcov, cause):
    with pytest.raises(ArgumentError, match=cause):
        verb(FIT, vcov=vcov)


def test_a_negative_variance_is_explained():
    with pytest.warns(PylmWarning, match="'wt' a negative variance"):
        tests = coeftest(FIT, np.diag([1.0, -1.0, 4.0]))
    np.testing.assert_array_equal(tests["Std. Error"], [1, np.nan, 2])


def test_a_colon_among_clusters_is_refused_with_both_of_its_readings():
    with pytest.raises(PylmError, match=r"~cyl \+ carb.*~interaction\(cyl, carb\)"):
        summary(lm("mpg ~ 1", MTCARS), vcov="~cyl:carb")


def test_another_covariance_does_not_inherit_the_df_of_the_fits_clusters():
    plain, clustered = (feols("mpg ~ wt | cyl", MTCARS, cluster=by) for by in (None, "~carb"))
    pd.testing.assert_frame_equal(confint(clustered, vcov=sandwich), confint(plain, vcov=sandwich))


@pytest.mark.parametrize("verb", [NeweyWest, bgtest, dwtest])
def test_time_is_one_variable(verb):
    with pytest.raises(ArgumentError, match="one variable"):
        verb(FIT, order_by="~cyl + qsec")


def test_a_models_own_last_columns_stay_last():
    table = tidy(polr("factor(gear) ~ wt", MTCARS), conf_int=True, vcov="HC0")
    assert list(table)[-4:] == ["p.value", "conf.low", "conf.high", "coef.type"]
