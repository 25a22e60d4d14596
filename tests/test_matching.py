import inspect
import pickle

import pytest

import pylm
from pylm import PylmError, glm, optim
from pylm.datasets import mtcars

FUNCTIONS = [name for name in pylm.__all__ if inspect.isfunction(getattr(pylm, name))]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_public_function_pickles_and_names_a_bad_call(name):
    function = getattr(pylm, name)
    assert pickle.loads(pickle.dumps(function)) is function
    parameters = inspect.signature(function).parameters.values()
    if not any(each.kind is each.VAR_KEYWORD for each in parameters):
        with pytest.raises(PylmError, match="has no argument 'zzz'"):
            function(zzz=1)


def test_a_type_error_of_the_users_is_left_alone():
    calls = []

    def objective(p):
        calls.append(p)
        raise TypeError("mine")

    with pytest.raises(TypeError, match="mine"):
        optim([1.0, 2.0], objective)
    assert len(calls) == 1


def test_no_argument_vanishes_from_a_call_that_cannot_be_read():
    settings = {"singular_ok": True, "fam": pylm.binomial}
    call = glm("am ~ wt", mtcars, **settings).call.text
    assert call == "glm(formula = am ~ wt, family = binomial, data = mtcars, singular.ok = TRUE)"


def test_an_alias_belongs_to_the_functions_that_declare_it():
    fit = pylm.feols(mtcars, fml="mpg ~ wt")
    assert list(pylm.coef(pylm.update(fit, fml=". ~ hp")).index) == ["(Intercept)", "hp"]
    with pytest.raises(PylmError, match="given 'formula' twice"):
        pylm.feols(formula="mpg ~ wt", fml="mpg ~ hp", data=mtcars)
    with pytest.raises(PylmError, match="no argument 'fml'"):
        pylm.lm(fml="mpg ~ wt", data=mtcars)
