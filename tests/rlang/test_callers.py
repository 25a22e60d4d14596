import pickle

import numpy as np
import pandas as pd
import pytest

from pylm.errors import FormulaError
from pylm.rlang.evaluator import replay
from pylm.rlang.python_data.tables import as_table
from tests.rlang.expression_tools import cells, run

DATA = {"x": np.arange(20.0), "g": ["a", "b"] * 10}
NEW = as_table({"x": [30.0, 4.0], "g": ["b", "b"]})


def hinge(x, at_least=0):
    return np.maximum(x, at_least)


def test_a_row_wise_function_replays_after_pickling():
    plan = run("hinge(x, at.least = mean(x))", DATA, hinge=hinge).plan
    assert cells(replay(pickle.loads(pickle.dumps(plan)), NEW)) == [30, 9.5]


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (lambda x, g: np.where(g == "a", "first", "other"), ["other", "other"]),
        (lambda x, g: pd.cut(x, [-1, 5, 50], labels=["low", "high"]), ["high", "low"]),
        (lambda x, g: np.column_stack([x, -x]), [30, 4, -30, -4]),
        (lambda x, g: x > 5, [1, 0]),
    ],
)
def test_it_may_return_any_kind(function, expected):
    assert cells(replay(run("f(x, g)", DATA, f=function).plan, NEW)) == expected


def test_it_gets_ordinary_values_and_cannot_damage_the_data():
    def vandal(x, *constants):
        assert [type(constant) for constant in constants] == [int, float, str, bool, np.ndarray]
        x[:] = 0
        return x

    value = run('f(x, 2, 0.5, "a", TRUE, 1:2) + x', DATA, f=vandal).value
    assert cells(value) == list(range(20))


@pytest.mark.parametrize(
    "function", [lambda x: x - x.mean(), np.cumsum, lambda x: x > np.median(x), np.argsort]
)
def test_a_function_of_the_whole_column_is_not_replayed(function):
    plan = run("f(x)", DATA, f=function).plan
    with pytest.raises(FormulaError, match=r"in f\(x\): .*whole column"):
        replay(plan, NEW)


def test_a_changed_global_is_noticed():
    state = {"power": 2}
    plan = run("f(x)", DATA, f=lambda x: x ** state["power"]).plan
    state["power"] = 3
    with pytest.raises(FormulaError, match="changed since the fit"):
        replay(plan, NEW)


def test_a_summary_is_frozen():
    assert cells(replay(run("x - top(x)", DATA, top=np.max).plan, NEW)) == [11, -15]


def test_an_object_of_the_callers_is_passed_as_it_is():
    fit = object()
    value = run("errors(fit)^2", errors=lambda given: [2, 3] * (given is fit), fit=fit).value
    assert cells(value) == [4, 9]


def test_its_exception_names_the_term():
    with pytest.raises(FormulaError, match=r"^in f\(x\): .*ZeroDivisionError") as caught:
        run("log(f(x))", DATA, f=lambda x: 1 / 0)
    assert isinstance(caught.value.__cause__, ZeroDivisionError)
