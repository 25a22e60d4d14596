import math
import pickle

import numpy as np
import pytest
from scipy.stats import median_abs_deviation, theilslopes

from pylm import (
    PylmError,
    coef,
    confint,
    fitted,
    nobs,
    predict,
    residuals,
    summary,
    theil_sen,
    update,
    vcov,
)
from pylm.datasets import airquality, cars, faithful, mtcars, women

SAMPLES = [
    (faithful, "waiting", "eruptions"),
    (cars, "dist", "speed"),
    (women, "weight", "height"),
    (airquality, "Ozone", "Wind"),
    (mtcars, "mpg", "am"),
    (mtcars.head(6), "mpg", "wt"),
]


@pytest.mark.parametrize(("data", "y", "x"), SAMPLES)
@pytest.mark.parametrize("level", [0.8, 0.95])
def test_agrees_with_scipy(data, y, x, level):
    complete = data[[y, x]].dropna()
    expected = theilslopes(complete[y], complete[x], level, method="joint")
    fit = theil_sen(f"{y} ~ {x}", data)
    np.testing.assert_allclose(coef(fit), [expected.intercept, expected.slope], rtol=1e-13)
    np.testing.assert_allclose(confint(fit, level=level).loc[x], expected[2:], rtol=1e-13)


@pytest.mark.parametrize("size", range(2, 7))
@pytest.mark.parametrize("level", [0.8, 0.95])
def test_the_interval_is_unbounded_where_kendalls_test_can_reject_nothing(size, level):
    # Two of the n! orders of the residuals put all the slopes on one side of the true one.
    can_reject = 2 / math.factorial(size) <= 1 - level
    ends = confint(theil_sen("weight ~ height", women.head(size)), level=level).loc["height"]
    assert np.isfinite(ends).all() if can_reject else ends.tolist() == [-np.inf, np.inf]


def test_a_constant_response_has_a_level_interval():
    assert confint(theil_sen("I(0 * dist) ~ speed", cars)).loc["speed"].tolist() == [0, 0]


def test_summary():
    fit = theil_sen("Ozone ~ Wind", airquality)
    report = summary(fit, level=0.9)
    np.testing.assert_array_equal(coef(report), np.c_[coef(fit), confint(fit, level=0.9)])
    assert report.sigma == pytest.approx(median_abs_deviation(residuals(fit), scale="normal"))
    assert "on 116 observations\n  (37 observations deleted" in repr(report)


def test_verbs():
    fit = pickle.loads(pickle.dumps(theil_sen("Ozone ~ Wind", airquality, na_action="na.exclude")))
    intercept, slope = coef(fit)
    assert nobs(fit) == 116
    np.testing.assert_allclose(predict(fit, airquality), intercept + slope * airquality["Wind"])
    np.testing.assert_allclose(fitted(fit) + residuals(fit), airquality["Ozone"])
    np.testing.assert_allclose(coef(update(fit, "I(2 * Ozone) ~ .")), 2 * coef(fit))
    with pytest.raises(PylmError, match="does not apply to a fit from theil_sen"):
        vcov(fit)


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("mpg ~ wt + hp", "one predictor"),
        ("mpg ~ wt + hp - 1", "intercept"),
        ("mpg ~ factor(cyl)", "one predictor"),
        ("mpg ~ I(0 * wt)", "only one value"),
        ("factor(am) ~ wt", "not a number"),
    ],
)
def test_refuses(formula, cause):
    with pytest.raises(PylmError, match=cause):
        theil_sen(formula, mtcars)
