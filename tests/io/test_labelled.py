import io
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pylm.io import read_dta, read_sav
from pylm.io.faults import ReadError

FILES = Path(__file__).parent / "files"
READERS = pytest.mark.parametrize(
    ("read", "path"), [(read_dta, FILES / "survey.dta"), (read_sav, FILES / "survey.sav")]
)


@READERS
def test_value_labels_become_an_unordered_factor(read, path):
    agree = read(path)["agree"]
    assert list(agree.cat.categories) == ["never", "2", "always", "refused"]
    assert (agree.cat.codes.tolist(), agree.cat.ordered) == ([2, 0, 1, -1], False)
    np.testing.assert_array_equal(read(path, convert_factors=False)["agree"], [3, 1, 2, np.nan])


@READERS
def test_numbers_text_and_dates(read, path):
    frame = read(path)
    np.testing.assert_array_equal(frame[["y", "n"]].T, [[1.5, np.nan, 3, 4], [1, np.nan, 3, 4]])
    assert frame["town"].tolist() == ["Zürich", "Oslo", "Bern", "Oslo"]
    assert frame["day"].dtype.kind == "M"
    assert frame["day"].tolist()[1:3] == [pd.NaT, pd.Timestamp(1955, 3, 15)]


@READERS
def test_faults(read, path, monkeypatch):
    with pytest.raises(ReadError, match="its format is RDS"):
        read(FILES / "trial.rds")
    with pytest.raises(ReadError, match="cannot be read"):
        read(io.BytesIO(path.read_bytes()[:200]))
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with pytest.raises(ReadError, match="pip install pyreadstat"):
        read(path)
