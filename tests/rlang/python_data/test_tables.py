import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from pylm.errors import ArgumentError, DataError
from pylm.rlang.python_data.tables import as_table
from tests.rlang.expression_tools import cells, run

COLUMNS = {"x": [1.0, 2.0], "g": ["a", "b"], "secret": ["hidden", "hidden"]}


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table, dict])
def test_every_kind_of_table_reads_alike_and_pickles_only_what_is_kept(make):
    table = as_table(make(COLUMNS))
    assert (table.names, len(table), list(table.index)) == (("x", "g", "secret"), 2, [0, 1])
    assert table.frame.to_dict("list") == COLUMNS
    stored = pickle.dumps(table.only(["x", "g"]))
    assert b"hidden" not in stored
    assert cells(pickle.loads(stored).column("g")) == ["a", "b"]


def test_later_edits_do_not_reach_a_table():
    frame, polars = pd.DataFrame(COLUMNS), pl.DataFrame(COLUMNS)
    array, values, series = np.array([1.0, 2.0]), [1.0, 2.0], pd.Series([1.0, 2.0])
    tables = [as_table(d) for d in (frame, polars, {"x": array}, {"x": values}, {"x": series})]
    frame.loc[0, "x"] = polars[0, "x"] = array[0] = values[0] = series[0] = 9
    assert [cells(table.column("x")) for table in tables] == [[1, 2]] * 5


def test_only_the_columns_in_use_are_converted():
    assert cells(run("x", pd.DataFrame({"x": [1, 2], "odd": [{}, 1j]})).value) == [1, 2]
    assert cells(run("x", {"x": [1, 2], "odd": print, "more": {"a": 1}}).value) == [1, 2]


def test_a_dicts_scalar_is_a_constant_and_fills_a_column():
    data = {"x": [1, 2], "k": 3, "short": []}
    assert cells(run("rep(x, k)", data).value) == [1, 2] * 3
    assert cells(as_table(data).column("k")) == [3, 3]
    with pytest.raises(DataError, match="'short' has 0 values for 2 rows"):
        as_table(data).column("short")


def test_column_names_need_be_neither_text_nor_distinct():
    assert cells(run("`1`", pd.DataFrame([[1, 2], [3, 4]])).value) == [2, 4]
    levels = pd.MultiIndex.from_tuples([("x", "mean"), ("x", "sd")])
    assert cells(run("x.sd", pd.DataFrame([[1, 2], [3, 4]], columns=levels)).value) == [2, 4]
    frame = pd.DataFrame([[1, 1, 2, 3, 4]] * 2, columns=["same", "same", "x", "x", "y"])
    assert cells(run("same + y", frame).value) == [5, 5]
    with pytest.raises(DataError, match="several different columns named 'x'"):
        run("x", frame)


def test_a_dicts_series_must_share_their_index():
    x = pd.Series([1, 2], ["a", "b"])
    assert list(as_table({"y": [1, 2], "x": x}).index) == ["a", "b"]
    with pytest.raises(DataError, match="index of 'y'"):
        run("x + y", {"x": x, "y": x[::-1]})


@pytest.mark.parametrize(
    ("data", "message"), [([1], "not list"), (pl.DataFrame(COLUMNS).lazy(), "collect")]
)
def test_what_is_no_table_is_refused(data, message):
    with pytest.raises(ArgumentError, match=f"'newdata'.*{message}"):
        as_table(data, "newdata")


def test_a_dict_may_hold_itself():
    data = {"x": [1, 2]}
    data["data"] = data
    assert cells(run("x + data$x", data).value) == [2, 4]


@pytest.mark.parametrize("make", [pl.DataFrame, pa.table])
def test_a_column_that_was_read_is_safe_from_the_array_under_it(make):
    array = np.array([1.0, 2.0])
    table = as_table(make({"x": array}))
    column = table.column("x")
    array[0] = 9
    assert cells(column) == cells(pickle.loads(pickle.dumps(table)).column("x")) == [1, 2]
