import math
import pickle
import sys

import numpy as np
import pandas as pd
import pytest

from pylm.errors import DataError, FormulaError
from pylm.rlang.environment import Environment
from pylm.rlang.evaluator import evaluate
from pylm.rlang.python_data.tables import as_table
from pylm.syntax.parser import parse
from tests.rlang.expression_tools import cells, run

shadowed = 1
only_global = 5


def here(expression):
    return cells(evaluate(parse(expression), Environment(None, sys._getframe(1))).value)


def test_names_are_found_as_python_would_find_them():
    shadowed = 20  # noqa: F841

    def inner():
        return [here("shadowed + only_global + k") for k in (100, 200)]

    assert inner() == [[125], [225]]


def test_a_calling_functions_variables_are_not_in_scope():
    def other():
        return here("private")

    def caller():
        private = 1  # noqa: F841
        return other()

    with pytest.raises(FormulaError, match="'private' not found"):
        caller()


def test_the_data_come_first_and_constants_last():
    assert cells(run("x + pi + T", {"x": [1, 2]}, x=[7, 7], pi=3).value) == [5, 6]


def test_only_the_callers_own_function_replaces_rs():
    assert cells(run("log(8, 2)", log=np.log).value) == [3]
    assert cells(run("log(log, 2)", log=8).value) == [3]
    assert cells(run("log(8)", log=lambda x: -x).value) == [-8]
    assert cells(run("base::log(1)", log=lambda x: -x).value) == [0]
    assert cells(run("half.of(3)", half_of=lambda x: x / 2).value) == [1.5]
    assert cells(run("hypot(3, 4)", hypot=math.hypot).value) == [5]


@pytest.mark.parametrize(
    "expression", ["open('f')", "run('1')", "np$pi", "x$shape", "`__builtins__`$len", "len(x)"]
)
def test_python_is_out_of_reach(expression):
    with pytest.raises(FormulaError):
        run(expression, x=np.ones(2), np=np, open=open, run=eval, __builtins__={"len": 1})


@pytest.mark.parametrize(
    "index", [["b", "a", "a"], [2, 0, 1], pd.MultiIndex.from_tuples([(1, 2), (1, 1), (0, 0)])]
)
def test_a_series_must_have_the_datas_index(index):
    data = pd.DataFrame({"x": [1, 2, 3]}, index)
    assert cells(run("x + z", data, z=data["x"] * 2).value) == [3, 6, 9]
    for scope in ({"z": data["x"].sort_index()}, {"z": pd.Series([1, 2, 3])}):
        with pytest.raises(DataError, match="index of 'z'"):
            run("x + z", data, **scope)
        with pytest.raises(DataError, match="index of 'z'"):
            run("x + z", x=data["x"], **scope)


def test_captured_values_survive_edits_and_pickle_only_what_was_read():
    frame = pd.DataFrame({"secret": ["hidden"] * 2, "a": [1.0, 2.0], "b": [3.0, 4.0]})
    scope = {"d": frame, "v": np.ones(2), "unrelated": "hidden"}
    expr, first = parse("d$a + d[, 3] + v"), Environment(None, scope)
    evaluate(expr, first)
    frame.loc[0, "a"] = scope["v"][0] = 100
    stored = pickle.dumps(first.captured)
    assert b"hidden" not in stored
    for captured in (first.captured, pickle.loads(pickle.dumps(pickle.loads(stored)))):
        assert cells(evaluate(expr, Environment(None, scope, captured)).value) == [5, 7]


def test_an_adopted_array_is_a_copy():
    weights = np.ones(2)
    adopted = Environment(as_table({"x": [1, 2]})).adopt(weights, "weights")
    weights[0] = 5
    assert cells(adopted) == [1, 1]


def test_the_callers_own_function_is_not_taken_for_rs_as_an_argument():
    with pytest.raises(FormulaError, match="'mean' is a function of your own"):
        run("ave(1:3, FUN = mean)", mean=lambda x: x.max())
    assert cells(run("ave(1:3, FUN = base::mean)", mean=lambda x: x.max()).value) == [2, 2, 2]
