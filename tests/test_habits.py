"""A guess from another library gets pylm's way of saying the same."""

import pickle
import traceback

import pytest

import pylm
from pylm import PylmError, glm, lm, polr
from pylm.datasets import mtcars
from pylm.habits import SPELLINGS, VERBS, left_to
from tests.cases import run_script

FIT = 'fit = lm("mpg ~ wt", mtcars)\n'


@pytest.mark.parametrize(
    ("guess", "advice"),
    [
        ("fit.summary()", "no method 'summary'; write summary(fit)"),
        ("fit.predict(mtcars)", "write predict(fit, newdata)"),
        ("fit.pvalues", "no field 'pvalues'; write tidy(fit)[\"p.value\"]"),
        ("fit.coef()", "write coef(fit)"),
        ("fit.aic", "write AIC(fit)"),
        ('lm("mpg ~ wt", mtcars).fit()', "leave out .fit()"),
        ("import pylm; pylm.lmer", "mixed models to statsmodels (mixedlm) or bambi"),
        ("from pylm import glmer", "mixed models to statsmodels (mixedlm) or bambi"),
        ("import pylm; pylm.OLS", "write lm(formula, data)"),
        ("from pylm import mtcars", "write from pylm.datasets import mtcars"),
        ("from pylm.datasets import mtcar", "did you mean 'mtcars'?"),
        ("from pylm import tukeyHSD", "did you mean 'TukeyHSD'?"),
    ],
)
def test_a_wrong_guess_ends_with_the_right_way(guess, advice):
    with pytest.raises(PylmError) as caught:
        run_script(FIT + guess)
    # Python would append its own suggestion here.
    assert traceback.format_exception(caught.value)[-1].rstrip().endswith(advice)


@pytest.mark.parametrize("spelling", sorted(set(SPELLINGS.values())))
def test_each_advised_spelling_runs(spelling):
    setting = 'fit = aov("len ~ supp + factor(dose)", ToothGrowth); newdata = ToothGrowth\n'
    if "summary(fit" in spelling:
        setting = setting.replace("aov", "lm")
    assert run_script(f"{setting}result = {spelling}")[0]["result"] is not None


def test_the_verbs_are_public():
    assert set(VERBS.split()) <= set(pylm.__all__)


def test_fields_that_r_has_or_abbreviates_come_before_advice():
    fit = glm("am ~ wt", "binomial", mtcars)
    assert fit.aic == pylm.AIC(fit)
    assert fit.fit.equals(fit.fitted_values)
    assert fit.coef.equals(fit.coefficients)


def test_a_missing_name_is_still_missing_to_python():
    assert not hasattr(pylm, "lmer")
    assert not hasattr(lm("mpg ~ wt", mtcars), "summary")
    assert not hasattr(polr("factor(gear) ~ wt", mtcars), "residuals")
    with pytest.raises(ImportError):
        from pylm import lmer  # noqa: F401


def test_the_error_for_a_field_survives_a_pickle():
    with pytest.raises(PylmError) as caught:
        _ = lm("mpg ~ wt", mtcars).params
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_what_is_left_out_names_a_library_in_either_spelling():
    assert "scikit-learn" in left_to("cv.glmnet") == left_to("cv_glmnet")
    assert left_to("lm") == ""
