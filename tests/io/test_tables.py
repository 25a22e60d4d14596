import bz2
import datetime
import gzip
import io
import lzma
import zipfile

import openpyxl
import pandas as pd
import pytest

from pylm.errors import PylmWarning
from pylm.io.faults import ReadError
from pylm.io.tables import read_table

TEXT = b"Y ,rain mm,when\n1.5,2,01/02/2024\n2.5,3,02/02/2024\n"
EXPECTED = pd.DataFrame({"y": [1.5, 2.5], "rain mm": [2, 3]})
WANTED = {"y", "rain mm", "pi"}


def zipped(data):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("a.csv", data)
    return buffer.getvalue()


def workbook(hidden=(), **sheets):
    book = openpyxl.Workbook(write_only=True)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append(row)
    book.save(buffer := io.BytesIO())
    return io.BytesIO(buffer.getvalue())


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress, zipped])
def test_only_wanted_columns_are_kept_or_can_be_ambiguous(pack, tmp_path):
    (tmp_path / "data").write_bytes(pack(TEXT))
    frame = read_table(tmp_path / "data", wanted=WANTED)
    pd.testing.assert_frame_equal(frame, EXPECTED)
    assert frame.attrs["header"] == ["Y", "rain mm", "when"]


def test_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(TEXT)))
    pd.testing.assert_frame_equal(read_table("-", wanted=WANTED), EXPECTED)


def test_keeping_the_other_columns():
    frame = read_table(io.BytesIO(TEXT), wanted={"rain.mm"}, keep_others=True, dayfirst=True)
    assert list(frame) == ["Y", "rain.mm", "when"]


def test_name_must_mean_one_column():
    text = b"ab,AB,c,c\n1,2,3,4\n"
    assert read_table(io.BytesIO(text), wanted={"AB"})["AB"].tolist() == [2]
    for name in ("Ab", "c"):
        with pytest.raises(ReadError, match="may mean columns"):
            read_table(io.BytesIO(text), wanted={name})


@pytest.mark.parametrize(
    ("rows", "cause"), [("a,2,3,4", "line 20002"), ("a,2", "--fill"), ('"a,1,2\n"b,1,2', "quote")]
)
def test_faults_outside_the_wanted_columns_are_seen(tmp_path, rows, cause):
    (tmp_path / "a.csv").write_text("g,x,y\n" + "a,1,2\n" * 20_000 + rows)
    with pytest.raises(ReadError) as raised:
        read_table(tmp_path / "a.csv", wanted={"x"})
    assert cause in raised.value.for_command_line()


@pytest.mark.parametrize("size", [3, 20_000])
@pytest.mark.parametrize("first", ["a", "7"])
def test_a_total_is_labelled_and_adds_up(tmp_path, size, first):
    def rows(last, **options):
        (tmp_path / "a.csv").write_text("g,x,y\n" + f"{first},1.5,2\n" * size + last)
        return len(read_table(tmp_path / "a.csv", wanted={"g", "x"}, **options))

    with pytest.warns(PylmWarning, match=f"left out; pass --nrows={size + 1}"):
        assert rows(f"Total,{1.5 * size},{2 * size}") == size
    assert rows(f"Total,{1.5 * size},{2 * size}", nrows=size + 1) == size + 1
    assert rows("Somme,30,7") == rows(f"8,{1.5 * size},{2 * size}") == size + 1


def test_numbers_in_use_may_be_written_as_people_do():
    frame = read_table(io.StringIO('x,y\n"1,234.5",1\n−2,2\n"12,34,567",3\n'), wanted={"x"})
    assert frame["x"].tolist() == [1234.5, -2, 1234567]
    with pytest.raises(ReadError, match="1,234 is ambiguous"):
        read_table(io.StringIO('x,y\n"1,234",1\n5,2\n'), wanted={"x"})


def test_doubtful_columns_in_use_are_warned_of():
    text = b"sold,pay,town,gene\n45322,45000,Oslo,Aa\n45331,47500,oslo,aa\n"
    read_table(io.BytesIO(text), wanted={"pay", "gene"})
    for name, cause in [("sold", "--col-classes=sold=Date"), ("town", "'Oslo' and 'oslo'")]:
        with pytest.warns(PylmWarning, match=cause):
            read_table(io.BytesIO(text), wanted={name})


def test_a_dot_leaves_out_the_row_names_of_write_csv():
    frame = read_table(io.StringIO('"","y"\n"01",5\n"02",6\n'), wanted=(), keep_others=True)
    assert frame.to_dict() == {"y": {"01": 5, "02": 6}}


def test_parquet(tmp_path):
    stored = EXPECTED.rename(columns={"y": "Y"}).assign(other=0).set_axis(["a", "b"])
    stored.to_parquet(tmp_path / "a.parquet")
    frame = read_table(tmp_path / "a.parquet", wanted=WANTED)
    pd.testing.assert_frame_equal(frame, EXPECTED.set_axis(["a", "b"]))
    assert frame.attrs["header"] == ["Y", "rain mm", "other"]


def test_workbook_with_a_hidden_sheet_a_title_and_a_margin():
    rows = [(1.234, datetime.date(2024, 1, day), True) for day in (1, 2, 3)]
    table = [["Title"], [], [None, "y", "day", "ok"], *([None, *row] for row in rows)]
    expected = pd.DataFrame({"y": 1.234, "day": pd.date_range("2024-01-01", periods=3), "ok": True})
    for dec in (None, ","):
        frame = read_table(workbook(["old"], old=table[:4], empty=[], data=table), dec=dec)
        pd.testing.assert_frame_equal(frame, expected)


def test_workbook_cells_keep_their_types():
    rows = [["version", "country", "y"], ["1.1", "NA", 1.5], ["1.10", None, "NA"]]
    frame = read_table(workbook(data=rows))
    expected = {"version": ["1.1", "1.10"], "country": ["NA", None], "y": [1.5, None]}
    pd.testing.assert_frame_equal(frame, pd.DataFrame(expected))


def test_two_tables_need_a_sheet():
    sheets = {"old": [["y"], [1], [2], [3]], "new": [["y"], [4], [5], [6]]}
    with pytest.raises(ReadError, match="sheet='old'"):
        read_table(workbook(**sheets))
    for sheet in ("new", 2):
        assert read_table(workbook(**sheets), sheet=sheet)["y"].tolist() == [4, 5, 6]
    with pytest.raises(ReadError, match="no sheet 'neww' among 'old', 'new'"):
        read_table(workbook(**sheets), sheet="neww")


def test_sources_that_are_refused(tmp_path):
    (tmp_path / "rain.csv").write_bytes(gzip.compress(TEXT)[:-9])
    faults = {
        tmp_path / "rain.csv": "unpacked",
        tmp_path / "rian.csv": "did you mean 'rain.csv'",
        tmp_path: "cannot be opened",
        (tmp_path / "rain.csv").as_uri(): "not URLs",
    }
    for source, cause in faults.items():
        with pytest.raises(ReadError, match=cause):
            read_table(source)
