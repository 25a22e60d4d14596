from pathlib import Path

import pytest

from pylm import datasets
from pylm.errors import PylmError


def test_each_access_is_fresh():
    edited = datasets.cars
    edited.loc[0, "speed"] = -1
    assert datasets.cars.loc[0, "speed"] == 4


def test_completion_and_type_checkers_see_every_set():
    assert sorted(datasets.__all__) == dir(datasets) == sorted(datasets.__annotations__)


def test_misspelt_name_gets_the_nearest():
    with pytest.raises(PylmError, match="did you mean 'ToothGrowth'"):
        _ = datasets.toothgrowth
    assert not hasattr(datasets, "toothgrowth")


def test_types_levels_and_row_names():
    assert datasets.airquality.dtypes.tolist() == [float, float, float, int, int, int]
    assert datasets.esoph["agegp"].cat.ordered
    assert datasets.ChickWeight["Chick"].cat.categories[:3].tolist() == ["18", "16", "15"]
    assert datasets.longley.index[0] == "1947"
    assert datasets.birthwt.index[[0, 1, -1]].tolist() == ["85", "86", "84"]
    assert datasets.penguins["sex"].isna().sum() == 11


def test_the_manual_credits_every_set():
    page = (Path(__file__).parents[2] / "docs" / "data.md").read_text("utf-8")
    for name, schema in datasets._SCHEMAS.items():
        rows, columns = getattr(datasets, name).shape
        assert f"| `{name}` | {rows} × {columns} | {schema['title']} | {schema['source']} |" in page
