import io

import pandas as pd
import pytest

from pylm.io.faults import ReadError
from pylm.io.tables import read_table

DAYS = pd.to_datetime(["2024-01-31", "2024-02-01", "2024-12-05"])


def column_in_use(*cells):
    text = "d,y\n" + "".join(f'"{cell}",1\n' for cell in cells)
    return read_table(io.StringIO(text), wanted={"d"})["d"].tolist()


@pytest.mark.parametrize(
    "spelling",
    ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%Y/%m/%d", "%d-%b-%y", "%B %d, %Y"],
)
def test_usual_spellings(spelling):
    assert column_in_use(*DAYS.strftime(spelling)) == list(DAYS)


@pytest.mark.parametrize(
    "cells",
    [
        ("Junior 10-12", "Novice 10-12"),
        ("20-20-20", "10-52-10"),
        ("1.2.10", "1.3.11"),
        ("1,2", "2,4"),
    ],
)
def test_codes_stay_text(cells):
    assert column_in_use(*cells) == list(cells)


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (("01/02/2024", "02/02/2024"), "01/02/2024 is ambiguous"),
        (("24-01-31", "24-02-01"), "is ambiguous"),
        (("24/01/31", "24/02/15", "24/03/20"), "is ambiguous"),
        (("24.01.15", "24.02.15", "24.03.20"), "is ambiguous"),
        (("3/15/55", "4/20/61"), "century"),
        (("31/01/2024", "30/01/2024", "01/31/2024"), "'01/31/2024' is not one"),
        (("2024-01-31", "2024-02-01", "n/a"), "'n/a' is not one"),
    ],
)
def test_doubts(cells, cause):
    with pytest.raises(ReadError, match=cause):
        column_in_use(*cells)


def test_codes_stay_text_though_one_could_be_a_date():
    codes = ["20-20-20", "10-10-10", "15-15-15"]
    assert column_in_use(*codes) == codes
