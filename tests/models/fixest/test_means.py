"""Marginal means over absorbed effects are those of `lm` and `glm` on the dummies."""

import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from pylm import (
    PylmError,
    emmeans,
    emtrends,
    feols,
    fepois,
    glm,
    lm,
    pairs,
    poisson,
    ssc,
    summary,
    vcovCL,
    vcovHC,
)
from pylm.datasets import ChickWeight

LEVELS = {"f": 3, "g": 7, "h": 4, "k": 5}
random = np.random.default_rng(0)
DATA = pd.DataFrame({
    **{name: random.choice(list("abcdefg"[:size]), 300) for name, size in LEVELS.items()},
    "x": random.normal(3, 1, 300),
    "w": random.uniform(1, 3, 300),
    "y": random.poisson(6, 300),
})  # fmt: skip
PLAIN = ssc(K_adj=False, G_adj=False)
COVARIANCES = {
    "iid": None,
    "hetero": partial(vcovHC, type="HC0"),
    "HC3": partial(vcovHC, type="HC3"),
    "~k": partial(vcovCL, cluster="~k", type="HC0", cadjust=False),
}


def numbers(means):
    return np.array(means[[means.columns[means.columns.get_loc("SE") - 1], "SE"]])


@pytest.mark.parametrize("kind", COVARIANCES)
@pytest.mark.parametrize("effects", ["", "g", "g + h"])
@pytest.mark.parametrize("is_count", [False, True])
def test_means_and_their_errors(kind, effects, is_count):
    terms = "y ~ f * x + offset(log(w))"
    absorbing = partial(fepois, glm_tol=1e-14) if is_count else feols
    plain = partial(glm, family=poisson, epsilon=1e-14) if is_count else lm
    corrections = PLAIN if is_count or kind != "iid" else None
    fit = absorbing(f"{terms} | {effects or 0}", DATA, kind, weights="w", ssc=corrections)
    dummies = plain(f"{terms} + {effects or 1}", data=DATA, weights="w")
    expected = emmeans(dummies, "f", type="response", vcov=COVARIANCES[kind], at={"x": 1})
    for each in (fit, pickle.loads(pickle.dumps(fit))):
        found = emmeans(each, "f", type="response", at={"x": 1})
        assert_allclose(numbers(found), numbers(expected), 1e-6)
        assert list(found.columns[:4]) == list(expected.columns[:4])


def test_trends():
    found = emtrends(feols("y ~ f * x | g", DATA), "f", var="x")
    expected = emtrends(lm("y ~ f * x + g", DATA), "f", var="x")
    assert_allclose(found.iloc[:, 1:], expected.iloc[:, 1:], 1e-6)


def test_what_the_effects_absorb_is_not_estimable():
    fit = feols("weight ~ Diet + Time | Chick", ChickWeight, notes=False)
    assert emmeans(fit, "Diet")["emmean"].isna().all()
    assert pairs(emmeans(fit, "Diet"))["estimate"].isna().all()
    changes = pairs(emmeans(fit, "Time", at={"Time": [1, 0]}))
    assert_allclose(numbers(changes), fit.coeftable.iloc[:, :2])


@pytest.mark.parametrize("effects", ["", "| g"])
def test_a_collinear_column_changes_no_estimable_mean(effects):
    data = DATA.assign(z=2 * DATA["x"] + 1)
    fit, expected = (feols(f"y ~ f + {x} {effects}", data, notes=False) for x in ("x + z", "x"))
    assert_allclose(numbers(emmeans(fit, "f")), numbers(emmeans(expected, "f")))
    assert emmeans(fit, "f", at={"x": 0})["emmean"].isna().all()


@pytest.mark.parametrize(
    ("effects", "vcov", "cause"),
    [("g + I(g < 'c')", None, "share no rows"), ("g", vcovHC, "'vcov'")],
)
def test_without_an_average_effect_only_contrasts_are_estimable(effects, vcov, cause):
    fit = feols(f"y ~ f | {effects}", DATA, vcov)
    means = emmeans(fit, "f")
    assert means["emmean"].isna().all()
    assert cause in str(means)
    assert_allclose(abs(numbers(pairs(means))[:2]), abs(fit.coeftable.iloc[:, :2]))


@pytest.mark.parametrize(
    ("formula", "cause"),
    [("y ~ i(f) | g", "in place of i"), ("y ~ f | x ~ w", "instruments"), ("y ~ 1 | f", "fixef")],
)
def test_refusals(formula, cause):
    with pytest.raises(PylmError, match=cause):
        emmeans(feols(formula, DATA), "f")


def test_a_summary_brings_its_covariance():
    clustered = summary(feols("y ~ f | g", DATA), "~h")
    expected = emmeans(feols("y ~ f | g", DATA, "~h"), "f")
    assert_allclose(numbers(emmeans(clustered, "f")), numbers(expected))
    with pytest.raises(PylmError, match="stored summary"):
        emmeans(pickle.loads(pickle.dumps(summary(feols("y ~ f | g", DATA), "hetero"))), "f")
