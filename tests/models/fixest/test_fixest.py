"""Absorbing a factor gives what `lm` and `glm` give with its dummies."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from pylm import (
    PylmError,
    PylmWarning,
    coef,
    feols,
    fepois,
    fitted,
    fixef,
    glm,
    hatvalues,
    ivreg,
    lm,
    model_matrix,
    poisson,
    predict,
    resid,
    ssc,
    summary,
    vcov,
)

SLOPES = ["x", "z"]
EXACT = {"fixef_rm": "none", "notes": False, "ssc": ssc(K_exact=True)}


def panel(kind, seed, size=300):
    random = np.random.default_rng(seed)
    a, b = random.integers(30, size=size), random.integers(6, size=size)
    b = {"crossed": b, "nested": a // 4, "disconnected": b + 6 * (a % 3), "chain": a + b % 2}[kind]
    x, z, u, v = random.normal(size=(4, size)) + np.sin(a) + np.cos(b)
    signal = 0.4 * x - 0.2 * z + 0.3 * np.sin(3 * a)
    return pd.DataFrame({
        "a": a, "b": b, "c": random.choice(list("pqr"), size), "x": x + u, "z": z, "u": u, "v": v,
        "w": random.uniform(0.1, 3, size), "y": signal + random.normal(size=size),
        "count": random.poisson(np.exp(signal + 2)),
    })  # fmt: skip


def dummies(effects):
    return " + ".join(f"factor({name})" for name in effects.split(" + "))


panels = pytest.mark.parametrize("kind", ["crossed", "nested", "disconnected", "chain"])
effects = pytest.mark.parametrize("effects", ["a", "a + b", "c + b + a"])


@panels
@effects
@pytest.mark.parametrize("weights", [None, "w"])
def test_feols_is_lm_on_dummies(kind, effects, weights):
    data = panel(kind, len(effects))
    fit = feols(f"y ~ x + z + offset(v) | {effects}", data, weights=weights, **EXACT)
    full = lm(f"y ~ x + z + offset(v) + {dummies(effects)}", data, weights=weights)
    assert_allclose(coef(fit), coef(full)[SLOPES], 1e-10)
    assert_allclose(resid(fit), resid(full), atol=1e-8)
    assert_allclose(predict(fit, data), fitted(full), atol=1e-8)
    assert_allclose(hatvalues(fit), hatvalues(full), atol=1e-8)
    assert_allclose(vcov(fit), vcov(full).loc[SLOPES, SLOPES], 1e-9)


@panels
@effects
def test_fepois_is_glm_on_dummies(kind, effects):
    data = panel(kind, len(effects))
    plain = ssc(K_adj=False)
    fit = fepois(f"count ~ x + z | {effects}", data, None, "v / 9", "w", fixef_rm="none", ssc=plain)
    full = glm(f"count ~ x + z + {dummies(effects)}", poisson, data, "w", offset="v / 9")
    assert_allclose(coef(fit), coef(full)[SLOPES], 1e-8)
    assert_allclose(vcov(fit), vcov(full).loc[SLOPES, SLOPES], 1e-5)
    assert_allclose(predict(fit, data), fitted(full), 1e-6)
    assert_allclose(fit.deviance, full.deviance)


@panels
def test_instruments_are_ivreg_on_dummies(kind):
    data, both = panel(kind, 5), dummies("a + b")
    fit = feols("y ~ z | a + b | x ~ u + v", data, weights="w", **EXACT)
    full = ivreg(f"y ~ x + z + {both} | . - x + u + v", data=data, weights="w")
    assert_allclose(fit.coeftable.iloc[:, :2], coef(summary(full)).loc[SLOPES].iloc[:, :2], 1e-9)
    tests = summary(full, diagnostics=True).diagnostics["statistic"]
    assert_allclose(fit.first_stage_tests()[0].statistic, tests["Weak instruments"])
    assert_allclose(fit.stages.sargan(fit.nobs).statistic, tests["Sargan"])


@panels
@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
def test_collinearity_does_not_depend_on_units(kind, scale):
    data = panel(kind, 7)
    data = data.assign(x=data["x"] * scale, of_b=np.sqrt(data["b"]) * scale)
    fit = feols("y ~ of_b + x + z + I(x + 5 * of_b) | a + b", data, notes=False)
    assert fit.collin_var == ["of_b", "I(x + 5 * of_b)"]
    assert_allclose(coef(fit), coef(feols("y ~ x + z | a + b", data, notes=False)), 1e-9)


def test_large_means_cost_no_digits():
    data = panel("chain", 3).round({"x": 0, "y": 0})
    shifted = feols("I(y + 1e9) ~ I(x + 1e6) + z | a + b", data, notes=False)
    assert_allclose(
        shifted.coeftable, feols("y ~ x + z | a + b", data, notes=False).coeftable, 1e-9
    )


def test_the_effects_add_up_and_have_a_reference_in_each_group(capsys):
    data = panel("disconnected", 1)
    fit = feols("y ~ x | a + b", data, fixef_rm="none")
    found = fixef(fit)
    assert "not regular" in capsys.readouterr().err
    assert found.references == {"a": 0, "b": 3}
    assert (found["b"] == 0).sum() == 3
    total = sum(found[name][data[name].astype(str)].to_numpy() for name in "ab")
    assert_allclose(total + coef(fit)["x"] * data["x"], fitted(fit), atol=1e-10)


def test_levels_that_nothing_links_predict_na():
    fit = feols("y ~ x | a + b", panel("disconnected", 1), notes=False)
    new = pd.DataFrame({"x": 0, "a": [0, 0], "b": [1, 7]})
    assert predict(fit, new).isna().tolist() == [False, True]


@pytest.mark.parametrize(
    "recode",
    [
        lambda a: a - 100,
        lambda a: a / 7,
        lambda a: a * 10**12 + 1,
        lambda a: "firm " + a.astype(str),
        lambda a: pd.Categorical(a, range(99, -1, -1)),
        lambda a: pd.to_datetime(a, unit="D"),
    ],
)
def test_identifiers_of_any_kind_give_one_fit(recode):
    data = panel("crossed", 2)
    other = data.assign(a=recode(data["a"]))
    fit, expected = (feols("y ~ x | a + b^c", each, "~a", notes=False) for each in (other, data))
    assert_allclose(fit.coeftable, expected.coeftable)
    assert_allclose(predict(fit, other[::-7]), predict(expected, data[::-7]))


def test_the_notes_count_what_was_removed(capsys):
    data = pd.DataFrame({
        "y": [1, 2, 4, np.nan, 3, np.inf, 8, 7], "x": [0, 1, 5, 1, 1, 1, 2, 3],
        "g": list("aaaabaaa"), "w": [1, 1, 1, 1, 1, 1, 0, 2],
    })  # fmt: skip
    assert feols("y ~ x + I(2 * x) | g", data, weights="w").nobs == 4
    assert capsys.readouterr().err.splitlines() == [
        "NOTES: 1 observation removed because of 0-weight.",
        "       2 observations removed because of NA and infinite values (LHS: 2).",
        "       1 fixed-effect singleton was removed (1 observation).",
        "The variable 'I(2 * x)' has been removed because of collinearity (see",
        ".collin_var).",
    ]


def test_effects_that_do_not_converge_are_an_error():
    with pytest.raises(PylmError, match="did not converge"):
        feols("y ~ x | a + b", panel("chain", 0), fixef_iter=1, notes=False)


def test_separation_by_a_regressor_is_reported():
    data = panel("crossed", 4)
    data.loc[data["c"] == "p", "count"] = 0
    with pytest.warns(PylmWarning, match="separation"):
        fepois("count ~ x + I(c == 'p') | a", data, notes=False)


@pytest.mark.parametrize("model", [feols, fepois])
def test_a_pickle_can_still_change_its_errors(model):
    fit = model("count ~ x + z | a + b", panel("crossed", 6), "~c", notes=False)
    opened = pickle.loads(pickle.dumps(fit))
    for kind in ("hetero", "~a", "~c"):
        assert_allclose(vcov(opened, kind), vcov(fit, kind), 1e-7)
    assert_allclose(fixef(opened)["a"], fixef(fit)["a"])


def gravity(seed, size):
    random = np.random.default_rng(seed)
    i, j, t = random.integers(6, size=(3, size))
    x, y = random.normal(size=(2, size))
    return pd.DataFrame({"a": 6 * i + j, "b": 6 * i + t, "c": 6 * j + t, "x": x, "y": y})


def test_three_effects_that_overlap_in_pairs_are_counted_exactly():
    data = gravity(0, 600)
    fit, full = (
        feols("y ~ x | a + b + c", data, **EXACT),
        lm(f"y ~ x + {dummies('a + b + c')}", data),
    )
    found = fixef(fit, notes=False)
    assert found.references == {"a": 0, "b": 6, "c": 11}
    assert [(found[name] == 0).sum() for name in "abc"] == [0, 6, 11]
    assert_allclose(vcov(fit).loc["x", "x"], vcov(full).loc["x", "x"])
    assert_allclose(predict(fit, data), fitted(full), atol=1e-9)


def test_three_effects_predict_only_the_sums_that_the_rows_determine():
    data, new = gravity(1, 110), gravity(2, 200)
    new = new[np.all([new[name].isin(data[name]) for name in "abc"], axis=0)]
    rows = pd.get_dummies(pd.concat([data, new])[["a", "b", "c"]].astype(str)).to_numpy(float)
    old, added = np.split(rows, [len(data)])
    is_undetermined = abs(added - added @ np.linalg.pinv(old, 1e-9) @ old).max(axis=1) > 1e-8
    assert 0 < is_undetermined.sum() < len(new)
    predicted = predict(feols("y ~ x | a + b + c", data, **EXACT), new)
    assert predicted.isna().tolist() == is_undetermined.tolist()


@pytest.mark.parametrize("seed", range(5))
def test_perfect_fits_are_removed_until_none_is_left(seed):
    random = np.random.default_rng(seed)
    a, b = random.integers(90, size=(2, 300))
    left = data = pd.DataFrame({"a": a, "b": b, "count": random.poisson(0.9, 300)})
    for name in "ab" * 30:
        levels = left.groupby(name)["count"]
        left = left[(levels.transform("size") > 1) & (levels.transform("sum") > 0)]
    with warnings.catch_warnings(action="ignore"):  # Some of the zeros are separated.
        assert fitted(fepois("count ~ 1 | a + b", data, notes=False)).index.equals(left.index)


def test_a_long_chain_of_singletons_is_removed():
    core, steps = panel("crossed", 0), np.arange(2000)
    chain = core.sample(2000, replace=True, random_state=0)
    chain = chain.assign(a=29 + (steps + 1) // 2, b=6 + steps // 2)
    fit = feols("y ~ x | a + b", pd.concat([core, chain], ignore_index=True), notes=False)
    assert_allclose(fit.coeftable, feols("y ~ x | a + b", core, notes=False).coeftable)


@pytest.mark.parametrize("column", ["count", "w"])
def test_fepois_does_not_depend_on_the_units_of_counts_or_weights(column):
    data = panel("crossed", 8)
    plain, tiny = (
        fepois("count ~ x + z | a + b", each, "hetero", weights="w", notes=False).coeftable
        for each in (data, data.assign(**{column: data[column] * 1e-13}))
    )
    assert_allclose(tiny.iloc[:, :2], plain.iloc[:, :2], 1e-5)


def test_huge_counts_do_not_leave_the_effects_of_small_ones_unsettled():
    counts = [0, 0, 0, 1e14, 1, 0, 0, 0, 3, 900]
    data = pd.DataFrame({"count": counts, "g": list("aaaabbbbcc"), "e": [0] * 4 + [30] + [0] * 5})
    fit = fepois("count ~ offset(e) | g", data.assign(e=data["e"] / 3), glm_iter=50)
    assert_allclose(fitted(fit).groupby(data["g"]).sum(), [1e14, 1, 903], 2e-3)


def test_ivreg_gives_the_first_stage_as_its_model_matrix():
    data = panel("crossed", 9)
    fit, first = ivreg("y ~ x + z | u + z", data=data), lm("x ~ u + z", data)
    assert_allclose(model_matrix(fit)["x"], fitted(first))
    assert_allclose(model_matrix(fit, data[:3])["x"], fitted(first)[:3])
    assert_allclose(model_matrix(fit, component="regressors")["x"], data["x"])
    assert list(model_matrix(fit, component="instruments")) == ["(Intercept)", "u", "z"]


@pytest.mark.parametrize(
    ("formula", "options", "words"),
    [
        ("y ~ i(c, ref = c('p', 'Q2'))", {}, "no level 'Q2'"),
        ("y ~ x | sw(a, b)", {}, r"sw\(\) is not offered"),
        ("y ~ z | x ~ u | a", {}, "the parts are y ~ regressors"),
        ("y ~ x | a", {"vcov": "NW"}, "as in \"~firm\", not 'NW'"),
        ("y ~ x | a", {"vcov": "hetero", "se": "iid"}, "not both"),
    ],
)
def test_mistakes_are_named(formula, options, words):
    with pytest.raises(PylmError, match=words):
        feols(formula, panel("crossed", 0), **options)


def test_the_notes_stay_on_the_fit(capsys):
    data = pd.DataFrame({"y": [1, 2, 4, 3, 7, np.nan, 5], "x": [1, 2, 3, 5, 6, 4, 2]})
    data["g"] = list("aaabbbc")
    fit = feols("y ~ x + I(2 * x) | g", data, notes=False)
    collinear = "The variable 'I(2 * x)' has been removed because of collinearity."
    assert not capsys.readouterr().err
    assert fit.notes == [
        "1 observation removed because of NA values (LHS: 1).",
        "1 fixed-effect singleton was removed (1 observation).",
        collinear,
    ]
    assert pickle.loads(pickle.dumps(fit)).notes == [
        "2 observations removed as missing, unusable or perfectly fitted.",
        collinear,
    ]


@pytest.mark.filterwarnings("ignore:The VCOV matrix")
def test_clusterings_that_share_a_name_both_count():
    data = pd.DataFrame(np.random.default_rng(0).integers(9, size=(200, 4)), columns=list("yxab"))
    alike = feols("y ~ x", data, cluster=data[["a", "b"]].set_axis(["id", "id"], axis=1))
    assert_allclose(alike.se, feols("y ~ x", data, "~a + b").se)
