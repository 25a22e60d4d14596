import pandas as pd
import pytest

from pylm.io.faults import ReadError
from pylm.io.folders import list_parts
from pylm.partitions.files import read_partitions


def gather(folder, *parts, keep_others=False, **options):
    for number, part in enumerate(parts):
        path = folder / f"part{number}"
        path.write_text(part) if isinstance(part, str) else pd.DataFrame(part).to_parquet(path)
    files = list_parts([str(folder)])
    return read_partitions(files, {"x"}, keep_others, **options).frame.compute()


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        (["x,z\n1,a\n", "z,X\n01/02/2024,2.5\n"], [1, 2.5]),
        (["x,z\nA,1\n", "x,z\n007,1\n"], ["A", "007"]),
        (["x,z\n1,1\n", "x,z\n,1\n2,1\n"], [1, 2]),
        (["x,z\nNA,1\n", "x,z\nA,1\n"], ["A"]),
        (["x,z\n31/01/2024,1\n", "x,z\n01/02/2024,1\n"], pd.date_range("2024-01-31", periods=2)),
        ([{"x": [1], "z": [1]}, {"z": ["a"], "x": [2.5]}], [1, 2.5]),
        ([{"x": [None]}, {"x": ["A"]}], ["A"]),
    ],
)
def test_only_the_wanted_column_is_read_and_has_one_class(tmp_path, parts, expected):
    frame = gather(tmp_path, *parts)
    assert list(frame) == ["x"]
    assert frame["x"].dropna().tolist() == list(expected)


@pytest.mark.parametrize(
    ("parts", "options", "cause"),
    [
        (["x,z\n1,1\n", "x,z\nlow,1\n"], {}, "part1: column 'x' holds numbers"),
        (["x,z\n1,1\n", "y,z\n1,1\n"], {}, "part1 has none"),
        (["x,z\n1,1\n", "x,z,w\n1,1,1\n"], {"keep_others": True}, "part0 has none"),
        (["x,z\n1,1\n"] * 2, {"nrows": 1}, "one file only"),
        ([{"x": [1]}, {"x": ["a"]}], {}, "string in .*part1, but int64"),
        ([{"x": [1]}, {"y": [1]}], {}, "part1 has none"),
        ([{"x": [1]}, "x\n1\n"], {}, "is Parquet but"),
        ([], {}, "no files"),
    ],
)
def test_parts_that_disagree(tmp_path, parts, options, cause):
    with pytest.raises(ReadError, match=cause):
        gather(tmp_path, *parts, **options)
