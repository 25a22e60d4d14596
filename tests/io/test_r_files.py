import gzip
import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pylm.io import load, read_csv, readRDS
from pylm.io.faults import ReadError
from pylm.printing.labels import row_labels

FILES = Path(__file__).parent / "files"
DAYS = ["2024-01-31", None, "1955-03-15", "2024-02-01", "9999-12-31"]
TRIAL = pd.DataFrame(
    {
        "dose": pd.Categorical(["low", "high", None, "low", "high"], ["low", "none", "high"]),
        "grade": pd.Categorical(list("BACAB"), list("CBA"), ordered=True),
        "count": [100000, None, 3, 4, 5],
        "y": [1.5, 2.25, np.nan, 1e-8, 7],
        "ok": pd.array([True, None, False, True, True]),
        "note": ["Zürich", None, ' a, "b" ', "", "two\nlines"],
        "day": np.array(DAYS, "datetime64[us]"),
    },
    index=["r 1", "007", "r3", "r4", "r5"],
)
AS_TEXT = TRIAL.astype({"dose": "str", "grade": "str"}).assign(day=DAYS)


def test_frame_keeps_its_levels_dates_and_gaps():
    frame = readRDS(FILES / "trial.rds")
    assert list(frame) == list(TRIAL)
    for name in ("dose", "grade"):
        assert list(frame[name].cat.categories) == list(TRIAL[name].cat.categories)
        assert frame[name].cat.codes.tolist() == TRIAL[name].cat.codes.tolist()
        assert frame[name].cat.ordered == TRIAL[name].cat.ordered
    pd.testing.assert_frame_equal(frame.iloc[:, 2:], TRIAL.iloc[:, 2:])


@pytest.mark.parametrize("name", ["trial.csv", "trial.csv2"])
def test_write_csv_leaves_its_row_names_in_a_column(name):
    pd.testing.assert_frame_equal(read_csv(FILES / name), AS_TEXT.reset_index(names="X"))
    pd.testing.assert_frame_equal(read_csv(FILES / name, row_names=1), AS_TEXT)


def test_write_table():
    pd.testing.assert_frame_equal(read_csv(FILES / "trial.txt"), AS_TEXT)


def test_tibble_with_compact_matrix_and_list_columns():
    frame = readRDS(FILES / "tibble.rds")
    assert frame.drop(columns=["at", "items"]).fillna("NA").to_dict("list") == {
        "down": [4, 3, 2, 1],
        "label": ["100000", "NA", "2", "3"],
        "scaled": [-1, -1, 1, 1],
        "pair.a": [1, 2, 3, 4],
        "pair.b": [5, 6, 7, 8],
        "wait": [1, 2, 3, 4],
    }
    assert str(frame["at"].iloc[0]) == "2024-07-01 12:30:00+02:00"
    assert frame["items"].tolist()[:2] == [1, "a"]
    assert row_labels(frame[frame["down"] < 3].index) == ["3", "4"]


def test_load_gives_every_object():
    objects = load(FILES / "objects.RData")
    assert list(objects) == ["trial", "part", "weights", "square", "settings", "model", "twice"]
    assert row_labels(objects["part"].index) == ["2", "3", "4"]
    assert objects["weights"].to_dict() == {"a": 0.5, "b": 2}
    assert objects["square"].loc["p", "v"] == 3
    assert objects["settings"] == {"seed": 7, "tags": ["x", pd.NA]}
    assert objects["model"] is objects["twice"] is None


def test_wrong_or_damaged_file():
    with pytest.raises(ReadError, match=r"read it with load\(\)"):
        readRDS(FILES / "objects.RData")
    with pytest.raises(ReadError, match=r"read it with readRDS\(\)"):
        load(FILES / "trial.rds")
    with pytest.raises(ReadError, match="'na_strings' cannot apply"):
        read_csv(FILES / "trial.rds", na_strings="3")
    whole = gzip.decompress((FILES / "trial.rds").read_bytes())
    for length in range(8, len(whole), 7):
        with pytest.raises(ReadError, match="damaged"):
            readRDS(io.BytesIO(whole[:length]))


def test_spss_missing_codes_and_periods_mean_what_they_do_in_r():
    coded = readRDS(FILES / "coded.rds")
    np.testing.assert_array_equal(coded["x"], [1, 2, np.nan, np.nan])
    assert coded["wait"].tolist() == [3600, 7200, 10800, 14400]
