"""A guess from another library gets pylm's way of saying the same."""

import pickle
import traceback

import pytest

import pylm
from pylm import PylmError, glm, lm, polr
from pylm.datasets import mtcars
from pylm.habits import SPELLINGS, left_to
from tests import fuzz
from tests.cases import run_script

FIT = 'fit = lm("mpg ~ wt", mtcars)\n'


@pytest.mark.parametrize(
    ("guess", "advice"),
    [
        ("fit.summary()", "no method 'summary'; write summary(fit)"),
        ("fit.predict(mtcars)", "write predict(fit, newdata)"),
        ("fit.pvalues", "no field 'pvalues'; write tidy(fit)[\"p.value\"]"),
        ('glm("am ~ wt", binomial, mtcars).predict(mtcars)', 'newdata, type="response")'),
        ('glm("am ~ wt", binomial, mtcars).scale', "write summary(fit).dispersion"),
        ("fit.coef()", "write coef(fit)"),
        ("fit.aic", "write AIC(fit)"),
        ('lm("mpg ~ wt", mtcars).fit()', "leave out .fit()"),
        ("import pylm; pylm.lmer", "mixed models to statsmodels (mixedlm) or bambi"),
        ("from pylm import glmer", "mixed models to bambi or PyMC"),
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


FITS = [
    'lm("mpg ~ wt + hp", mtcars)',
    'aov("mpg ~ factor(cyl) + factor(am)", mtcars)',
    'glm("am ~ wt + drat", binomial, mtcars)',
    'glm_nb("hp ~ wt + drat", mtcars)',
    'polr("factor(gear) ~ wt + hp", mtcars)',
    'manova("cbind(mpg, hp) ~ wt", mtcars)',
    "mle(lambda m=0.0: ((mtcars.mpg - m) ** 2).sum() / 2)",
    *(
        fuzz.RESULTS[name]
        for name in (
            *("CURVE", "RESPONSES", "STRATA", "NOMINAL", "MEDIAN", "QUANTILES", "ROBUST", "SLOPES"),
            *("NEIGHBOURS", "PANEL", "PANEL_COUNTS", "INSTRUMENTED", "SAMPLE"),
        )
    ),
]


@pytest.mark.parametrize("call", FITS)
def test_each_advised_spelling_runs_on_the_fit_that_gave_it(call):
    scope, spellings = run_script(f"fit = {call}; newdata = mtcars")[0], set()
    for guess in " ".join(guesses for guesses, *_ in SPELLINGS).split():
        with pytest.raises((PylmError, TypeError)) as caught:
            eval(f"fit.{guess}()", scope)
        spellings.update(str(caught.value).split("; write ")[1:])
    assert "summary(fit)" in spellings or call.startswith("knn")
    with fuzz.contained():
        for spelling in spellings:
            eval(spelling, scope)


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
