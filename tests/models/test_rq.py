import pickle

import numpy as np

from pylm import coef, fitted, nobs, predict, residuals, rq, summary
from pylm.datasets import airquality, mtcars


def test_an_offset_is_taken_from_the_response():
    fit = rq("mpg ~ wt + offset(hp / 10)", data=mtcars)
    np.testing.assert_allclose(coef(fit), coef(rq("I(mpg - hp / 10) ~ wt", data=mtcars)))
    np.testing.assert_allclose(predict(fit, mtcars), fitted(fit))


def test_standard_errors_follow_the_units_of_the_response():
    errors = coef(summary(rq("mpg ~ wt + hp", data=mtcars)))["Std. Error"]
    for unit in (1e-12, 1e12):
        scaled = coef(summary(rq("I(mpg * unit) ~ wt + hp", data=mtcars)))["Std. Error"]
        np.testing.assert_allclose(scaled, errors * unit, rtol=1e-5)


def test_excluded_rows_come_back_as_nan():
    fit = rq("Ozone ~ Wind", [0.3, 0.6], airquality, na_action="na.exclude")
    assert nobs(fit) == 116
    for tau in coef(fit):
        np.testing.assert_allclose((fitted(fit) + residuals(fit))[tau], airquality["Ozone"])


def test_pickles():
    fit = rq("mpg ~ wt", data=mtcars, weights="gear")
    assert repr(summary(pickle.loads(pickle.dumps(fit)))) == repr(summary(fit))
