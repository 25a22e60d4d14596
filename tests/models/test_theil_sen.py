import pickle

import numpy as np
import pytest
from scipy.stats import theilslopes

from pylm import PylmError, coef, fitted, nobs, predict, residuals, theil_sen, update, vcov
from pylm.datasets import airquality, cars, faithful, mtcars, women

SAMPLES = [
    (faithful, "waiting", "eruptions"),
    (cars, "dist", "speed"),
    (women, "weight", "height"),
    (airquality, "Ozone", "Wind"),
    (mtcars, "mpg", "am"),
    (mtcars.head(4), "mpg", "wt"),
]


@pytest.mark.parametrize(("data", "y", "x"), SAMPLES)
@pytest.mark.parametrize("level", [0.8, 0.95])
def test_agrees_with_scipy(data, y, x, level):
    complete = data[[y, x]].dropna()
    expected = theilslopes(complete[y], complete[x], level, method="joint")
    fit = theil_sen(f"{y} ~ {x}", data)
    np.testing.assert_allclose(coef(fit), [expected.intercept, expected.slope], rtol=1e-13)
    np.testing.assert_allclose(fit.slope_interval(level), expected[2:], rtol=1e-13)


def test_a_constant_response_has_a_level_interval():
    assert theil_sen("I(0 * dist) ~ speed", cars).slope_interval(0.95).tolist() == [0, 0]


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
