import sys
from pathlib import Path

import pytest

from pylm import datasets

BREAKS = datasets.warpbreaks


def in_parts(frame, method, **options):
    """Among the parts are an empty one, and one that lacks a level."""
    Path("d").mkdir()
    Path("d/_SUCCESS").touch()
    for number, (start, stop) in enumerate([(0, 0), (0, 5), (5, 30), (30, None)], 8):
        getattr(frame[start:stop], method)(f"d/part.{number}", index=False, **options)
    getattr(frame, method)("d.all", index=False)


@pytest.mark.parametrize("method", ["to_csv", "to_parquet"])
@pytest.mark.parametrize(
    "argv",
    [
        ["lm", "BREAKS ~ .", "--anova", "--confint", "--predict", "warpbreaks"],
        ["glm", "breaks ~ tension", "--family", "poisson", "--subset", "wool == 'B'"],
        ["matrix", "~ wool * tension", "--row-names"],
    ],
    ids=lambda argv: argv[0],
)
def test_parts_give_what_one_file_does(pylm, method, argv):
    in_parts(BREAKS, method)
    whole = pylm(*argv, "d.all")
    assert whole.status == 0
    assert pylm(*argv, "d") == whole


def test_pattern_and_names_that_a_shell_expanded(pylm):
    in_parts(BREAKS, "to_parquet", row_group_size=10)
    whole = pylm("rq", "breaks ~ wool", "d.all")
    assert pylm("rq", "breaks ~ wool", "d/part.*") == whole
    assert pylm("rq", "breaks ~ wool", *(f"d/part.{n}" for n in range(8, 12))) == whole


def test_folders_that_name_a_value(pylm):
    BREAKS.to_parquet("warpbreaks", partition_cols=["wool"])
    out = pylm("lm", "breaks ~ wool", "warpbreaks").out
    assert "woolB         -5.778" in out


def test_progress_bar_only_on_a_terminal(pylm, monkeypatch):
    in_parts(BREAKS, "to_csv")
    monkeypatch.setattr("pylm.cli.inputs._SECONDS_BEFORE_PROGRESS", 0)
    assert pylm("matrix", "~ wool", "d").err == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "100% Completed" in pylm("matrix", "~ wool", "d").err


def test_without_dask(pylm, monkeypatch):
    in_parts(BREAKS, "to_csv")
    monkeypatch.setitem(sys.modules, "dask.dataframe", None)
    assert 'pip install "dask[dataframe]"' in pylm("lm", "breaks ~ wool", "d").err
