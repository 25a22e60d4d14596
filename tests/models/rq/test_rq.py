import pickle

import numpy as np
import pytest

from pylm import PylmWarning, coef, fitted, nobs, predict, residuals, rq, sample, set_seed, summary
from pylm.datasets import airquality, mtcars, swiss


def test_an_offset_is_taken_from_the_response():
    fit = rq("mpg ~ wt + offset(hp / 10)", data=mtcars)
    np.testing.assert_allclose(coef(fit), coef(rq("I(mpg - hp / 10) ~ wt", data=mtcars)))
    np.testing.assert_allclose(predict(fit, mtcars), fitted(fit))


def test_standard_errors_follow_the_units_of_the_response():
    errors = coef(summary(rq("mpg ~ wt + hp", data=mtcars), "nid"))["Std. Error"]
    for unit in (1e-12, 1e12):
        scaled = coef(summary(rq("I(mpg * unit) ~ wt + hp", data=mtcars), "nid"))["Std. Error"]
        np.testing.assert_allclose(scaled, errors * unit, rtol=1e-5)


def test_excluded_rows_come_back_as_nan():
    fit = rq("Ozone ~ Wind", [0.3, 0.6], airquality, na_action="na.exclude")
    assert nobs(fit) == 116
    for tau in coef(fit):
        np.testing.assert_allclose((fitted(fit) + residuals(fit))[tau], airquality["Ozone"])


def test_pickles():
    fit = rq("mpg ~ wt", data=mtcars, weights="gear")
    assert repr(summary(pickle.loads(pickle.dumps(fit)))) == repr(summary(fit))


@pytest.mark.parametrize("se", ["rank", "iid", "ker", "boot"])
def test_each_summary_follows_the_units_of_the_response(se):
    def second_column(unit):
        set_seed(1)
        fit = rq("I(Fertility * unit) ~ Catholic + Agriculture", 0.37, swiss, scope={"unit": unit})
        return coef(summary(fit, se)).iloc[:, 1] / unit

    for unit in (1e-12, 1e12):
        np.testing.assert_allclose(second_column(unit), second_column(1.0), 1e-6)


def test_a_bootstrap_sample_that_loses_a_level_is_left_out():
    fit = rq("Fertility ~ Catholic + I(Education > 50)", 0.37, swiss)
    set_seed(1)
    drawn = sample(47, 47 * 50, replace=True).reshape(50, 47)
    kept = np.count_nonzero((swiss["Education"].to_numpy()[drawn - 1] > 50).any(axis=1))
    set_seed(1)
    with pytest.warns(PylmWarning, match=f"{50 - kept} of 50 bootstrap samples"):
        assert np.isfinite(summary(fit, "boot", R=50).B).all(axis=1).sum() == kept
