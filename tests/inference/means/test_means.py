"""Properties that follow from the mathematics, where R has another answer or none."""

import pickle

import numpy as np
import pandas as pd
import pytest

from pylm import (
    PylmError,
    TukeyHSD,
    aov,
    cld,
    confint,
    contrast,
    data_frame,
    emmeans,
    glht,
    lm,
    mcp,
    pairs,
    runif,
    set_seed,
    summary,
    tidy,
)
from pylm.datasets import InsectSprays, PlantGrowth, airquality, oats, warpbreaks
from pylm.inference.means.letters import letters


@pytest.mark.parametrize(
    "response", ["log(weight, 3)", "-log(weight)", "log(weight) / 2", "2 * log10(weight)"]
)
def test_any_logarithm_goes_back_to_the_geometric_mean(response):
    means = emmeans(lm(f"{response} ~ group", PlantGrowth), "group", type="response")
    expected = np.exp(np.log(PlantGrowth["weight"]).groupby(PlantGrowth["group"]).mean())
    np.testing.assert_allclose(means.response, expected)
    assert (means.lower_CL < means.response).all() and (means.response < means.upper_CL).all()


@pytest.mark.parametrize(
    ("inner", "sign", "shift"),
    [
        ("weight - 3", 1, -3),
        ("weight + k", 1, 2),
        ("1/2 + weight - k", 1, -1.5),
        ("9 - weight", -1, 9),
    ],
)
@pytest.mark.parametrize("outer", ["log({})", "log({}, 10)"])
def test_any_constant_inside_is_taken_off_again(outer, inner, sign, shift):
    fit = lm(f"{outer.format(inner)} ~ group", PlantGrowth, scope={"k": 2})
    logs = np.log(shift + sign * PlantGrowth["weight"]).groupby(PlantGrowth["group"]).mean()
    means = emmeans(fit, "group", type="response")
    np.testing.assert_allclose(means.response, sign * (np.exp(logs) - shift))
    assert (means.lower_CL < means.response).all() and (means.response < means.upper_CL).all()


def test_ratios_do_not_depend_on_the_base():
    natural, other = (
        pairs(emmeans(lm(f"{response} ~ group", PlantGrowth), "group", type="response"))
        for response in ("log(weight)", "log(weight, 3)")
    )
    np.testing.assert_allclose(other[["ratio", "SE"]], natural[["ratio", "SE"]])


def test_a_shift_may_be_written_first():
    first, last = (
        emmeans(lm(f"log({inner}) ~ spray", InsectSprays), "spray", type="response")
        for inner in ("1 + count", "count + 1")
    )
    assert repr(first) == repr(last)


def test_pairs_within_a_nest_are_a_family_of_their_own():
    nested, crossed = (
        pairs(emmeans(lm(f"breaks ~ wool {operator} tension", warpbreaks), "~ tension | wool"))
        for operator in "/*"
    )
    np.testing.assert_allclose(nested.p_value, crossed.p_value)


def test_single_step_comparisons_of_a_balanced_design_are_tukeys():
    fit = aov("count ~ spray", InsectSprays)
    tests, expected = glht(fit, mcp(spray="Tukey")), np.asarray(TukeyHSD(fit)["spray"])
    np.testing.assert_allclose(confint(tests).confint, expected[:, :3], 1e-7)
    np.testing.assert_allclose(summary(tests).test.pvalues, expected[:, 3], 1e-7)


def test_dunnetts_adjustment_is_exact_in_a_balanced_design():
    fit = lm("weight ~ group", PlantGrowth)
    ours = contrast(emmeans(fit, "group"), "trt.vs.ctrl").p_value
    np.testing.assert_allclose(ours, summary(glht(fit, mcp(group="Dunnett"))).test.pvalues, 1e-5)


def test_single_step_p_values_draw_no_random_number():
    tests = glht(lm("Ozone ~ factor(Month)", airquality), mcp(**{"factor(Month)": "Tukey"}))
    set_seed(1)
    expected = runif(1)
    set_seed(1)
    assert summary(tests).equals(summary(tests))
    assert runif(1) == expected


@pytest.mark.parametrize("seed", range(20))
def test_two_means_share_a_letter_unless_they_differ(seed):
    every = [(i, j) for j in range(7) for i in range(j)]
    random = np.random.default_rng(seed)
    different = [pair for pair in every if random.random() < 0.4]
    marks = [set(each) - {" "} for each in letters(7, different, "abcdefghijklmnop", False)]
    assert [(i, j) for i, j in every if not marks[i] & marks[j]] == different


def test_a_stored_fit_gives_the_same_means():
    fit = lm("Ozone ~ factor(Month) + log(Wind)", airquality, subset="Temp > 60")
    assert emmeans(pickle.loads(pickle.dumps(fit)), "Month").equals(emmeans(fit, "Month"))


def test_results_are_frames_that_survive_a_pickle():
    fit = aov("weight ~ group", PlantGrowth)
    means = emmeans(fit, "group")
    for result in (means, cld(means), summary(glht(fit, mcp(group="Tukey")))):
        assert repr(pickle.loads(pickle.dumps(result))) == repr(result)
        assert len(data_frame(result)) == 3


def test_editing_a_table_does_not_change_its_contrasts():
    means = emmeans(lm("weight ~ group", PlantGrowth), "group")
    expected = repr(pairs(means))
    means.loc[0, "emmean"] = 0.0
    assert repr(pairs(means)) == expected


def test_averaging_over_an_interaction_is_remarked_on(capsys):
    emmeans(lm("breaks ~ wool + tension", warpbreaks), "wool")
    assert not capsys.readouterr().err
    emmeans(lm("breaks ~ wool * tension", warpbreaks), "wool")
    assert "misleading due to involvement in interactions" in capsys.readouterr().err


@pytest.mark.parametrize("covariate", ["x", "x * 1e5", "x + 1e5", "x / 1e9"])
@pytest.mark.parametrize("response", ["breaks", "cbind(breaks, log(breaks))"])
def test_what_is_estimable_does_not_depend_on_the_units_of_a_covariate(response, covariate):
    d = warpbreaks.assign(x=np.arange(54) % 7).eval(f"x = {covariate}")
    for empty in ("L", "H"):
        kept = d[(d["wool"] != "A") | (d["tension"] != empty)]
        means = emmeans(lm(f"{response} ~ wool * tension + x", kept), "tension")
        assert means.tension[means.emmean.isna()].tolist() == [empty]


def test_labelled_coefficients_and_weights_go_by_their_labels():
    d = warpbreaks.iloc[5:]
    fit, ends = lm("breaks ~ wool + tension", d), pd.Series({"H": 1, "M": 0, "L": -1})
    means, slope = emmeans(fit, "tension"), fit.coefficients["tensionH"]
    for given in ({"a": ends}, {"a": ends.drop("M")}, ends.to_frame(), [ends]):
        np.testing.assert_allclose(contrast(means, given).estimate, slope)
    for given in ({"a": ends}, ends.to_frame().T, ends):
        np.testing.assert_allclose(glht(fit, mcp(tension=given)).Estimate, slope)
    backwards = pd.DataFrame([[1, 0, 0, 0]], columns=fit.coefficients.index[::-1])
    np.testing.assert_allclose(glht(fit, backwards).Estimate, slope)
    counted = emmeans(fit, "wool", weights=d["tension"].value_counts())
    np.testing.assert_allclose(counted.emmean, emmeans(fit, "wool", weights="outer").emmean)
    effects = contrast(means, wts=pd.Series({"H": 0, "M": 0, "L": 1}))
    np.testing.assert_allclose(effects.estimate[2], slope)
    with pytest.raises(PylmError, match="labelled H, M, low"):
        contrast(means, {"a": ends.rename({"L": "low"})})


def test_a_column_may_be_added_to_the_tests_of_a_glht():
    tests = glht(aov("weight ~ group", PlantGrowth), mcp(group="Tukey"))
    for table in (summary(tests), confint(tests)):
        tidied, display = tidy(table), repr(cld(table))
        table["remark"] = "seen"
        pd.testing.assert_frame_equal(tidy(table), tidied)
        assert repr(cld(table)) == display
        assert "seen" in repr(table)


def test_letters_say_once_that_the_adjustment_was_changed(capsys):
    cld(emmeans(lm("weight ~ group", PlantGrowth), "group"), adjust="tukey")
    assert capsys.readouterr().err.count("was changed") == 1


def test_a_response_that_cannot_be_undone_is_named_in_full():
    fit = lm("log(Ozone)/log(Wind) ~ factor(Month)", airquality)
    assert '"log(Ozone)/log(Wind)": no' in repr(emmeans(fit, "Month", type="response"))
    with pytest.raises(PylmError, match="left side"):
        emmeans(fit, "Ozone ~ Month")


def test_the_hypotheses_of_a_stratum_have_its_degrees_of_freedom():
    # 72 plots, less 6 blocks and 3 contrasts.
    assert glht(aov("Y ~ N + Error(B)", oats).Within).df == 63
