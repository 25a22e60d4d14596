import datetime
import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from pylm.errors import DataError
from pylm.rlang.evaluator import replay
from pylm.rlang.python_data.columns import to_python, to_value
from pylm.rlang.python_data.tables import as_table
from pylm.rlang.values.kinds import kind_of
from tests.rlang.expression_tools import cells, run

DAYS = [datetime.date(1970, 1, 3), None, datetime.date(1969, 12, 31)]
NOON = [datetime.datetime(1970, 1, 1, 12), None]
WAITS = [datetime.timedelta(days=2), None]
COLUMNS = {
    ("numeric", (100, None, 2)): [
        [100, None, 2],
        (100.0, np.nan, np.int8(2)),
        [Decimal(100), pd.NA, 2],
        np.ma.array([100, 5, 2], mask=[0, 1, 0]),
        *(
            pd.Series([100, None, 2], dtype=dtype)
            for dtype in ("Int8", "Float32", "float32", object, "int8[pyarrow]", "Sparse[float]")
        ),
        pl.Series([100, None, 2], dtype=pl.UInt8),
        pl.Series([Decimal(100), None, Decimal(2)]),
        pa.chunked_array([[100], [None, 2]]),
        pa.array([Decimal(100), None, Decimal(2)]),
    ],
    ("numeric", (1, 2)): [range(1, 3), pd.Index([1, 2]), np.array([1, 2], "u1"), [True, 2]],
    ("numeric", (1, 1)): [[True, 1]],
    ("numeric", (3,)): [3, np.float32(3), np.array(3), Decimal(3)],
    ("logical", (1, None, 0)): [
        [True, None, False],
        [True, np.nan, False],
        np.ma.array([True, True, False], mask=[0, 1, 0]),
        *(pd.Series([True, None, False], dtype=d) for d in ("boolean", object, "bool[pyarrow]")),
        pl.Series([True, None, False]),
        pa.array([True, None, False]),
    ],
    ("character", ("b", None, "nan")): [
        ["b", np.nan, "nan"],
        [np.str_("b"), None, "nan"],
        *(pd.Series(["b", None, "nan"], dtype=d) for d in (str, object, "string[python]")),
        pl.Series(["b", None, "nan"]),
        pa.array(["b", None, "nan"]),
        pa.array(["b", None, "nan"], pa.string_view()),
    ],
    ("character", ("a", "1", "2.5", "1")): [["a", 1, 2.5, "1"]],
    ("character", ("a", "b")): [np.array(["a", "b"]), np.array(["a", "b"], "T")],
    ("date", (2, None, -1)): [
        DAYS,
        np.array(DAYS, "datetime64[D]"),
        pd.Series(DAYS, dtype="datetime64[ns]"),
        pd.Series(DAYS, dtype="date32[pyarrow]"),
        pl.Series(DAYS),
        pa.array(DAYS),
    ],
    ("date", (43200, None)): [NOON, pd.Series(NOON), pl.Series(NOON), pa.array(NOON)],
    ("date", (39600, None)): [
        pd.Series(NOON).dt.tz_localize("Europe/Paris"),
        pl.Series(NOON).dt.replace_time_zone("Europe/Paris"),
        pa.array(pd.Series(NOON).dt.tz_localize("Europe/Paris")),
    ],
    ("difftime", (2, None)): [WAITS, pd.Series(WAITS), pl.Series(WAITS), pa.array(WAITS)],
    ("matrix", (1, 3, 2, 4)): [
        [[1, 2], [3, 4]],
        np.array([[1, 2], [3, 4]]),
        pd.DataFrame({"a": [1, 3], "b": pd.array([2, 4])}),
        pl.Series([[1, 2], [3, 4]], dtype=pl.Array(pl.Int8, 2)),
    ],
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("expected", "column"), [(key, column) for key in COLUMNS for column in COLUMNS[key]]
)
def test_a_column_means_what_it_would_in_r(expected, column):
    value = to_value(column, "x")
    unpickled = pickle.loads(pickle.dumps(as_table({"x": column}))).column("x")
    for found in (value, to_value(to_python(value), "x"), unpickled):
        assert (kind_of(found), tuple(cells(found))) == expected


@pytest.mark.parametrize(
    ("column", "levels"),
    [
        (pd.Categorical([2.0, 0.5, 1e5]), ("0.5", "2", "1e+05")),
        (pd.Categorical([100000, 2]), ("2", "100000")),
        (pd.Categorical([True, False]), ("FALSE", "TRUE")),
        (pd.cut([1, 3], [0, 2.5, 5]), ("(0,2.5]", "(2.5,5]")),
        (pd.Categorical(pd.to_datetime(["2020-01-02"])), ("2020-01-02",)),
        (pd.period_range("2020-01", periods=2, freq="M"), ("2020-01", "2020-02")),
        (pl.Series(["a", "z"], dtype=pl.Enum(["z", "q", "a"])), ("z", "q", "a")),
        (pl.Series(["B", None, "a"], dtype=pl.Categorical), ("a", "B")),
        (pa.array(pd.Categorical(["a", "z"], ["z", "a"])), ("z", "a")),
    ],
)
def test_categories_are_labelled_as_r_would(column, levels):
    assert to_value(column, "x").levels == levels


@pytest.mark.parametrize(
    "column",
    [{1, 2}, [1j], [[1], [2, 3]], [{}], np.ones((2, 2, 2)), [["a"]], object(), [object()], [b"a"]],
)
def test_what_is_no_column_is_refused_by_name(column):
    with pytest.raises(DataError, match="'odd'"):
        to_value(column, "odd")


def test_small_integers_do_not_overflow():
    assert cells(run("x * x", {"x": np.array([100, 2], np.int8)}).value) == [10000, 4]


def replayed(expression, fitted, new):
    return cells(replay(run(expression, {"x": fitted}).plan, as_table({"x": new})))


def test_dates_keep_their_fitted_unit():
    dates, times = pd.to_datetime(["1970-01-02"] * 2), pd.to_datetime(["1970-01-02 12:00"] * 2)
    assert replayed("x", dates, times) == [1.5, 1.5]
    assert replayed("x", times, dates) == [86400, 86400]
    with pytest.raises(DataError, match="time zone"):
        replayed("x", times.tz_localize("Asia/Tokyo"), times)


@pytest.mark.parametrize(
    "fitted", [[1, 2], [True, False], ["a", "b"], DAYS, pd.Categorical(["a", "b"])]
)
@pytest.mark.parametrize("new", [[None], [np.nan]])
def test_a_column_of_na_conforms_to_any_kind(fitted, new):
    assert replayed("x", fitted, new) == [None]


def test_new_rows_are_matched_by_label():
    fitted = pd.Categorical(["a", "b"], ["b", "a"])
    assert replayed("as.numeric(x)", fitted, pd.Categorical(["a"], ["a", "unused"])) == [2]
    assert replayed("as.numeric(x)", pd.Categorical([5, 100000]), [1e5]) == [2]
    assert replayed("factor(x)", np.array([5, 100000]), [1e5]) == ["100000"]
    with pytest.raises(DataError, match="new level c"):
        replayed("as.numeric(x)", fitted, ["c"])
    with pytest.raises(DataError, match="'x' was fitted as numeric but is character"):
        replayed("x", [1, 2], ["1"])


def test_a_new_matrix_is_matched_by_column_name():
    fitted = pd.DataFrame({"a": [1, 2], "b": [3, 4]})
    assert replayed("x", fitted, fitted[["b", "a"]]) == [1, 2, 3, 4]
    with pytest.raises(DataError, match="2 columns but has 1"):
        replayed("x", fitted, fitted[["a"]])


def test_an_ordered_factor_has_no_place_for_a_new_level():
    with pytest.raises(DataError, match="'x' has new level none"):
        replayed('x > "low"', pd.Categorical(["low", "top"], ordered=True), ["none"])


def test_long_identifiers_are_not_merged():
    with pytest.raises(DataError, match="'x' has integers of over 15 digits"):
        run("factor(x)", {"x": np.array([10**17 + 1, 10**17 + 2])})
