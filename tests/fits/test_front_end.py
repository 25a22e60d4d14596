"""Habits from Python's other libraries get a message on the order of the arguments."""

import polars as pl
import pytest

import pylm
from pylm import PylmError, coef, glm, glm_fit, ivreg, lm, lm_fit, poisson, rq
from pylm.datasets import mtcars

MODELS = "aov feols fepois glm glm_nb ivreg knn lm manova multinom nls polr rlm rq theil_sen"
X, Y = mtcars[["wt", "hp"]], mtcars["carb"]


@pytest.mark.parametrize("model", MODELS.split())
def test_the_data_before_the_formula(model):
    with pytest.raises(PylmError, match=f"formula comes first in the order of {model}"):
        getattr(pylm, model)(mtcars, "carb ~ wt")


@pytest.mark.parametrize("model", [lm, glm])
@pytest.mark.parametrize("arrays", [(Y, X), (X, Y), (Y.to_numpy(), X.to_numpy())])
def test_arrays_in_place_of_a_formula(model, arrays):
    with pytest.raises(PylmError, match=rf"order.*{model.__name__}_fit\(X, y\)"):
        model(*arrays)


@pytest.mark.parametrize("data", [mtcars, dict(mtcars), pl.from_pandas(mtcars)])
@pytest.mark.parametrize(
    ("model", "name", "value"),
    [(glm, "family", poisson), (rq, "tau", 0.3), (ivreg, "instruments", "~hp")],
)
def test_the_data_in_second_place(model, name, value, data):
    for later in ((), (value,)):
        with pytest.raises(PylmError, match=f"order .* is formula, {name}, data"):
            model("carb ~ wt", data, *later)
    # As in R, a named argument gives up its place.
    named = model("carb ~ wt", data, **{name: value})
    assert coef(named).equals(coef(model("carb ~ wt", value, data)))


def test_the_matrix_fitters():
    with pytest.raises(PylmError, match="order is x, then y"):
        lm_fit(Y, X)
    with pytest.raises(PylmError, match="order is x, y, weights"):
        glm_fit(X, Y, poisson)
