import pickle

import numpy as np
import pandas as pd
import pytest

from pylm.errors import DataError, FormulaError, LimitError, PylmError
from pylm.rlang.environment import Environment
from pylm.rlang.evaluator import evaluate, replay
from pylm.rlang.python_data.tables import as_table
from pylm.rlang.values.coercion import same_values
from pylm.rlang.values.whole import Column
from pylm.syntax.parser import parse
from tests.rlang.expression_tools import DATA, cells, run

FITTED = {"x": [1.0, 2.0, 6.0], "g": pd.Categorical(["b", "a", "b"]), "k": [2, 1, 1]}
NEW = as_table({"x": [10.0, 20.0, 30.0], "g": ["b", "b", "b"], "k": [1, 2, 2]})
SCOPE = {"w": np.array([5.0, 7.0]), "by_name": {"b": 1, "a": 2}, "d": pd.DataFrame(FITTED)}


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("x - mean(x)", [7, 17, 27]),
        ("x / x[2]", [5, 10, 15]),
        ("x - rev(x)[1]", [4, 14, 24]),
        ("x - x[k == 2]", [9, 19, 29]),
        ("x * w[1]", [50, 100, 150]),
        ("x + length(unique(g))", [12, 22, 32]),
        ("w[g]", [7, 7, 7]),
        ("w[k]", [5, 7, 7]),
        ("by_name[g]", [1, 1, 1]),
        ("as.numeric(g)", [2, 2, 2]),
        ("cbind(x, k) %*% w", [57, 114, 164]),
    ],
)
def test_a_replay_reuses_what_was_learned(expression, expected):
    assert cells(replay(run(expression, FITTED, **SCOPE).plan, NEW)) == expected


@pytest.mark.parametrize(
    "term", ["x[-1]", "rank(x)", "diff(x)", "cumsum(x)", "x[k]", "x * c(1, 2, 3)", "seq_along(x)"]
)
def test_what_depends_on_other_rows_is_refused_by_name(term):
    plan = run(f"abs({term}) + 1", FITTED).plan
    with pytest.raises(FormulaError) as caught:
        replay(plan, NEW)
    assert str(caught.value).startswith(f"{term} depends on the fitted rows")


@pytest.mark.parametrize("expression", ["1:3", "d$x", "z"])
def test_fitted_rows_never_stand_in_for_new_ones(expression):
    plan = run(expression, FITTED, z=[1, 2, 3], **SCOPE).plan
    with pytest.raises(PylmError, match=r"lacks|fitted rows"):
        replay(plan, NEW)


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("I(2 * sqrt(log(g)))", "in log(g): 'g' is a factor, where numbers are needed"),
        ("x + k + g", "in x + k + g: 'g' is a factor, where numbers are needed"),
        (
            "abs(mad(x, constant = k))",
            "in mad(x, constant = k): invalid 'constant': a single number is needed",
        ),
        ("log(x, bsae = 2)", "in log(x, bsae = 2): unused argument 'bsae'; did you mean 'base'?"),
        (
            "pmin(x, na_rm = TRUE)",
            "in pmin(x, na_rm = TRUE): unused argument 'na_rm'; did you mean 'na.rm'?",
        ),
        ("abs(d$xx)", "in d$xx: there is no column 'xx'; did you mean 'x'?"),
        ("NULL", "NULL is NULL"),
    ],
)
def test_an_error_names_its_cause_once(expression, message):
    with pytest.raises(PylmError) as caught:
        run(expression, FITTED, **SCOPE)
    assert str(caught.value) == message


@pytest.mark.parametrize(
    "expression",
    [
        "1:1e12",
        "rep(x, 1e12)",
        "rep(x, each = 1e12)",
        "seq(0, 1, 1e-12)",
        "seq_len(1e12)",
        "matrix(0, 1e6, 1e6)",
        "(1:1e5) %*% t(1:1e5)",
    ],
)
def test_a_huge_vector_is_refused(expression):
    with pytest.raises(LimitError):
        run(expression, FITTED)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        (" + ".join(["x"] * 3000), [30000, 60000, 90000]),
        ("abs(" * 199 + "x" + ")" * 199, [10, 20, 30]),
        ("pmax(0, " * 199 + "x" + ")" * 199, [10, 20, 30]),
    ],
    ids=["long", "deep", "deep on the right"],
)
def test_a_large_expression_pickles_and_replays(expression, expected):
    plan = pickle.loads(pickle.dumps(run(expression, FITTED).plan))
    assert cells(replay(plan, NEW)) == expected


@pytest.mark.parametrize(
    "term", ["log(x)", "poly(x, 2)", "scale(x)", "ns(x, 2)", "I(x^2)", "cut(x, 2)"]
)
def test_a_word_among_numbers_is_named(term):
    with pytest.raises(DataError, match=r"'x' is character.*apart from 'n/a'"):
        run(term, {"x": ["1.5", "2", "", "n/a", "1e3"]})
    with pytest.raises(DataError, match=r"numbers are needed$"):
        run(term, {"x": ["a", "b", "c", "1"]})


def test_a_frame_of_numbers_is_a_matrix():
    assert run("d", d=DATA[["x", "b"]]).value.column_names == ("x", "b")
    assert run("d", d=pd.DataFrame(np.eye(2))).value.column_names is None
    with pytest.raises(DataError, match="'s' is not a column of numbers"):
        run("d", d=DATA[["x", "s"]])


class Partitioned(Environment):
    """Evaluates on the first rows alone, and reads the rest only when asked for the whole."""

    def whole(self, value, plan):
        column = Column(value)
        parts = [replay(plan, as_table(DATA.iloc[a:b])) for a, b in ((0, 1), (1, 1), (1, 6))]
        column.gather = lambda summarise: [summarise(part) for part in parts]
        column.order_statistics = Column(column.collect()).order_statistics
        return column


@pytest.mark.parametrize(
    "expression",
    [
        *(f"{name}(y, na.rm = TRUE)" for name in ("mean", "sd", "median", "sum", "range", "mad")),
        *("mean(y)", "length(x)", "cor(x, p)", "x[5]", "x - rank(x)", "any(x > 5)", "12 %in% x"),
        *("quantile(x - mean(x))", "x * c(1, 2, 3)", "top(x)", "cbind(x, p)[5, 2]"),
    ],
)
def test_whole_columns_are_read_only_through_the_environment(expression):
    environment = Partitioned(as_table(DATA.iloc[:3]), {"top": np.max})
    expected = run(expression, DATA, top=np.max).value
    assert same_values(evaluate(parse(expression), environment).value, expected, 1e-14)
