import pickle

import numpy as np
import pandas as pd
import pytest

from pylm import PylmError, coef, cor, data_frame, lm, nls, predict, resid
from pylm.datasets import airquality, cars, mtcars

OZONE = lm("Ozone ~ Wind", airquality)
LINE = lm("dist ~ speed", cars)
GAPS = airquality["Ozone"].isna()
WIND = airquality["Wind"][GAPS].to_numpy()
SORTED = cars.sort_values("dist")
THREE = {"speed": [5, 10, 15]}


@pytest.mark.parametrize(
    "new", [{"Wind": WIND}, data_frame(Wind=WIND), airquality[GAPS], airquality]
)
@pytest.mark.parametrize("fit", [OZONE, nls("Ozone ~ a + b * Wind", airquality, {"a": 1, "b": 1})])
def test_predictions_fill_the_rows_that_were_picked(fit, new):
    d = airquality.copy()
    d.loc[GAPS, "Ozone"] = predict(fit, new)
    np.testing.assert_allclose(d["Ozone"][GAPS], np.polyval(coef(OZONE)[::-1], WIND), rtol=1e-5)


def test_one_prediction_is_repeated():
    d = airquality.copy()
    d.loc[GAPS, "Ozone"] = predict(OZONE, {"Wind": 0})
    np.testing.assert_allclose(d["Ozone"][GAPS], coef(OZONE).iloc[0])


def test_a_matrix_of_predictions_fills_the_rows_that_were_picked():
    d = airquality.assign(fit=0.0, lwr=0.0, upr=0.0)
    limits = predict(OZONE, {"Wind": WIND}, interval="confidence")
    d.loc[GAPS, ["fit", "lwr", "upr"]] = limits
    np.testing.assert_array_equal(d.loc[GAPS, ["fit", "lwr", "upr"]], limits)


def fill(y, rows, values):
    y[rows] = values


def fill_column(d, rows, values):
    d.loc[rows, "dist"] = values


def fit_of_arrays():
    return lm("y ~ x", {"x": SORTED["speed"].to_numpy(), "y": SORTED["dist"].to_numpy()})


REFUSED = {
    "a column": lambda: cars.assign(p=predict(LINE, data_frame(THREE))),
    "some rows": lambda: fill_column(cars.copy(), cars["dist"] > 20, predict(LINE, THREE)),
    "a mask": lambda: fill(airquality["Ozone"].copy(), GAPS, predict(OZONE, {"Wind": WIND})),
    "fillna": lambda: airquality["Ozone"].fillna(predict(OZONE, {"Wind": WIND})),
    "a new frame": lambda: pd.DataFrame({"y": mtcars["mpg"][:3], "p": predict(LINE, THREE)}),
    "an operator": lambda: cars["dist"] - predict(LINE, THREE),
    "a sorted frame": lambda: SORTED.assign(p=predict(LINE, {"speed": SORTED["speed"].to_numpy()})),
    "a fit of arrays": lambda: SORTED.assign(r=resid(fit_of_arrays())),
    "a stored one": lambda: SORTED.assign(r=resid(pickle.loads(pickle.dumps(fit_of_arrays())))),
}


@pytest.mark.parametrize("line", REFUSED.values(), ids=REFUSED)
def test_results_for_unlabelled_rows_never_land_by_their_numbers(line):
    with pytest.raises(PylmError):
        line()


def test_shifted_results_are_paired_by_position_in_functions_and_formulas():
    later, earlier = resid(LINE)[1:], resid(LINE)[:-1]
    assert cor(later, earlier) == pytest.approx(np.corrcoef(later, earlier)[0, 1])
    fit = lm("later ~ earlier")
    np.testing.assert_allclose(coef(fit), np.polyfit(earlier, later, 1)[::-1])
    np.testing.assert_array_equal(resid(pickle.loads(pickle.dumps(fit))), resid(fit))
    with pytest.raises(PylmError, match="index"):
        cor(later, later.sort_values())
