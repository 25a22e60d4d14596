"""Expressions against R's recorded answers; random_expressions.py records them."""

import json
import pickle

import pytest

from pylm.errors import PylmError
from pylm.rlang.evaluator import replay
from pylm.rlang.plans import Apply, variables_read
from pylm.rlang.python_data.tables import as_table
from pylm.rlang.values.coercion import same_values
from pylm.rlang.values.kinds import take_rows
from tests.rlang.expression_tools import DATA, SCOPE, run
from tests.rlang.random_expressions import RECORDED, difference

ANSWERS = [json.loads(line) for line in RECORDED.read_text("utf-8").splitlines()]


def test_agrees_with_r():
    assert {a["r"]: found for a in ANSWERS if (found := difference(a))} == {}


@pytest.mark.filterwarnings("ignore::pylm.errors.PylmWarning")
def test_a_pickled_plan_gives_any_of_the_rows_their_fitted_values():
    rows, replayed = [4, 1, 1], 0
    table = as_table(DATA.iloc[rows])
    for expression in (answer["r"] for answer in ANSWERS):
        try:
            value, plan = run(expression, DATA, **SCOPE)
        except PylmError:
            continue
        if isinstance(plan, Apply) and set(variables_read(plan)) <= set(DATA):
            again = replay(pickle.loads(pickle.dumps(plan)), table)
            assert same_values(again, take_rows(value, rows), 1e-14), expression
            replayed += 1
    assert replayed > 100
