import io
import pickle

import numpy as np
import pandas as pd
import pytest

from pylm.errors import ArgumentError, PylmWarning
from pylm.io import read_csv
from pylm.io.options import ReadError

CLEAN = "site,day,y,n\nZürich,2024-01-31,1234.5,3\nNone,2024-02-01,-0.25,4\nOslo,2024-12-05,NA,5\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
EXPECTED = pd.DataFrame(
    {
        "site": ["Zürich", "None", "Oslo"],
        "day": pd.to_datetime(["2024-01-31", "2024-02-01", "2024-12-05"]),
        "y": [1234.5, -0.25, np.nan],
        "n": [3, 4, 5],
    }
)
MANY_ROWS = "x,y,z\n" + "1.5,2,a\n" * 500


def read(text, **options):
    return read_csv(io.StringIO(text), **options)


def with_dates(spelling):
    header, *rows = CLEAN.splitlines()
    days = zip(rows, EXPECTED["day"], strict=True)
    return "\n".join(
        [header, *(row.replace(f"{d:%Y-%m-%d}", f'"{d:{spelling}}"') for row, d in days)]
    )


SAME = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "blanks": CLEAN.replace(",", "   "),
    "decimal commas": SEMICOLONS,
    "thousands points": SEMICOLONS.replace("1234", "1.234"),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"'),
    "minus sign": CLEAN.replace("-0.25", "−0.25"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "spaces": CLEAN.replace(",", " , "),
    "empty cell": CLEAN.replace("NA", ""),
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n  \n"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator below the header": CLEAN.replace("\n", ",\n").replace("n,\n", "n\n"),
    "title": "Rain, 2024\n\n" + CLEAN,
    "padded title": "Rain;;;\n;;;\n" + SEMICOLONS,
    "sep line": "sep=;\n" + SEMICOLONS,
    "split accents": CLEAN.replace("ü", "u\u0308"),
    **{
        spelling: with_dates(spelling)
        for spelling in ["%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%Y/%m/%d", "%d-%b-%y", "%B %d, %Y"]
    },
}


@pytest.mark.parametrize("form", SAME)
def test_ordinary_files_give_the_clean_frame(form):
    pd.testing.assert_frame_equal(read(SAME[form]), EXPECTED)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_encodings(encoding, tmp_path):
    (tmp_path / "a.csv").write_bytes(CLEAN.encode(encoding))
    pd.testing.assert_frame_equal(read_csv(tmp_path / "a.csv"), EXPECTED)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_first_accent_far_down(encoding):
    text = "a,b\n" + "plain,1\n" * 80_000 + "é,2\n"
    assert read_csv(io.BytesIO(text.encode(encoding)))["a"].iloc[-1] == "é"


def test_other_code_page_must_be_named():
    data = "a,b\nМосква,1\n".encode("cp1251")
    with pytest.raises(ReadError, match="fileEncoding"):
        read_csv(io.BytesIO(data))
    assert read_csv(io.BytesIO(data), fileEncoding="cp1251")["a"][0] == "Москва"


@pytest.mark.parametrize(("sep", "dec"), [(",", "."), (";", ","), ("\t", ".")])
@pytest.mark.parametrize("padding", ["", "\u00a0"])
def test_floats_round_trip(sep, dec, padding):
    rng = np.random.default_rng(1)
    values = rng.normal(size=(300, 2)) * 10.0 ** rng.integers(-300, 300, (300, 2))
    rows = (sep.join(repr(x).replace(".", dec) + padding for x in row) for row in values.tolist())
    np.testing.assert_array_equal(read(f"a{sep}b\n" + "\n".join(rows)), values)


@pytest.mark.parametrize(
    ("text", "cause", "settled", "column", "values"),
    [
        ('x,y\n"1,234",1\n5,2\n', "1,234 is ambiguous", {"dec": "."}, "x", [1234, 5]),
        ("x;y\n1.234;1\n5;2\n", "1.234 is ambiguous", {"dec": ","}, "x", [1234, 5]),
        (
            "d,y\n01/02/2024,1\n",
            "01/02/2024 is",
            {"dayfirst": True},
            "d",
            [pd.Timestamp(2024, 2, 1)],
        ),
        ("x,y\n1,2\n3\n4,5\n", "line 3", {"fill": True}, "x", [1, 3, 4]),
        ("g,y\na,2\nb,3\nTotal,5\n", "total", {"nrows": 2}, "y", [2, 3]),
        ("x,y\n1,2\n2,2\n3,2\n4,2\n10,8\n", "total", {"nrows": 4}, "x", [1, 2, 3, 4]),
        ("1.5,2\n3,4\n", "not names", {"header": False}, "V1", [1.5, 3]),
        ('g,y\n"a,1\nb,2\nc",3\n', "line 2", {"quote": ""}, "y", [1, 2, 3]),
        ('g,y\n"a,1\nb,2\nc,3\n', "line 2", {"quote": ""}, "y", [1, 2, 3]),
    ],
)
def test_ambiguity_names_the_option_that_settles_it(text, cause, settled, column, values):
    with pytest.raises(ReadError, match=cause) as raised:
        read(text)
    [(option, value)] = settled.items()
    assert f"{option}={value!r}" in str(raised.value)
    assert read(text, **settled)[column].tolist() == values


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("x,y\n1,2,3\n4,5\n6,7\n", "line 2"),
        (MANY_ROWS + "1,2,a,b\n1,2,a\n", "line 502"),
        (MANY_ROWS + "1,2\n", "line 502"),
        (MANY_ROWS + "1,n/a,a\n" + "1,2,a\n", "row 501 has 'n/a'"),
        (MANY_ROWS + '"1,5",2,a\n', "different decimal marks"),
        ("d,y\n31/01/2024,1\n01/31/2024,2\n", "no date"),
    ],
    ids=lambda value: value[-20:],
)
def test_faults(text, cause):
    with pytest.raises(ReadError, match=cause):
        read(text)


def test_error_is_spelt_for_both_interfaces_and_pickles():
    with pytest.raises(ReadError) as raised:
        read(MANY_ROWS + "1,n/a,a\n")
    error = pickle.loads(pickle.dumps(raised.value))
    assert "na_strings=['NA', 'n/a']" in str(error)
    assert "--na-strings=NA --na-strings=n/a" in error.for_command_line()
    assert "--col-classes=y=character" in error.for_command_line()


@pytest.mark.parametrize("values", [["1", "2", "3+"], ["$1", "$2", "$3"]])
def test_doubtful_text_is_never_silent(values):
    with pytest.warns(PylmWarning, match="column 'x'"):
        assert read("x,y\n" + "".join(f"{x},1\n" for x in values))["x"].tolist() == values


def test_late_empty_row_goes_but_a_row_of_na_stays():
    assert len(read(MANY_ROWS + ",,\nNA,NA,NA\n1,2,a\n")) == 502


def test_logical_and_text_cells():
    frame = read("a,b,c\nTRUE,T,null\nfalse,NA,\nTRUE,F,NA\n")
    assert frame["a"].tolist() == [True, False, True]
    assert frame["b"].dtype == "boolean"
    assert frame["c"].fillna("missing").tolist() == ["null", "", "missing"]


@pytest.mark.parametrize(
    "text",
    [
        '"","g","y"\n"r 1","a",1.5\n"r2","b",2\n',
        '"";"g";"y"\n"r 1";"a";1,5\n"r2";"b";2\n',
        '"g" "y"\n"r 1" "a" 1.5\n"r2" "b" 2\n',
        '"g" "y"\n"r 1" "a" 1,5\n"r2" "b" 2\n',
        "g\ty\nr 1\ta\t1.5\nr2\tb\t2\n",
    ],
)
def test_row_names_as_r_writes_them(text):
    expected = pd.DataFrame({"g": ["a", "b"], "y": [1.5, 2]}, index=["r 1", "r2"])
    pd.testing.assert_frame_equal(read(text), expected)


@pytest.mark.parametrize("text", ['"","y"\n"1",5\n"2",6\n', '"y"\n"1" 5\n"2" 6\n', "y\n5\n6\n"])
def test_automatic_row_names_give_the_default_index(text):
    pd.testing.assert_frame_equal(read(text), pd.DataFrame({"y": [5, 6]}), check_index_type=True)


def test_one_column():
    assert read("x\n1,5\n2,25\n")["x"].tolist() == [1.5, 2.25]
    assert read("x\nNew York\nSan Jose\n")["x"].tolist() == ["New York", "San Jose"]


def test_times():
    frame = read("a,b\n1/31/2024 1:30 PM,2024-01-31T14:30:00+01:00\n")
    assert frame.iloc[0].tolist() == [pd.Timestamp("2024-01-31 13:30")] * 2


def test_serial_dates():
    with pytest.warns(PylmWarning, match="spreadsheet"):
        read("date,y\n45322,1\n")
    assert read("date,y\n45322,1\n", colClasses={"date": "Date"})["date"][0] == pd.Timestamp(
        2024, 1, 31
    )


def test_r_arguments():
    text = "skip me\nid,g,x # note\n007,b,-9\n008,A,2\n009,a,3\n"
    options = {"skip": 1, "comment_char": "#", "na_strings": "-9"}
    frame = read(text, colClasses={"id": "character"}, stringsAsFactors=True, **options)
    assert frame["id"].tolist() == ["007", "008", "009"]
    assert frame["g"].cat.categories.tolist() == ["a", "A", "b"]
    assert frame["x"].isna().tolist() == [True, False, False]
    assert read(text, row_names=2, **options).index.tolist() == ["b", "A", "a"]
    assert list(read(text, col_names=["p", "q", "r"], colClasses=[None, "NULL"], **options)) == [
        "p",
        "r",
    ]
    with pytest.raises(ArgumentError, match="'header'"):
        read(text, header=0)


def test_average_is_a_summary_only_where_the_numbers_agree():
    assert len(read("g,y\nGood,9\nPoor,2\nAverage,4\n")) == 3
    with pytest.raises(ReadError, match="nrows=2"):
        read("g,y\na,9\nb,2\nAverage,5.5\n")


@pytest.mark.parametrize("sep", [",", ";", "\t"])
def test_other_separators_inside_names_and_values(sep):
    frame = pd.DataFrame({"mass, g": [1.5, 2.5, 3.5], "tags": ["x;y", "z;w", "a b;c d"], "n": 1})
    pd.testing.assert_frame_equal(
        read(frame.to_csv(sep=sep, index=False), check_names=False), frame
    )


def test_quotes_as_write_table_escapes_them():
    assert read('"a" "y"\n"1" "say \\"hi\\" now" 1\n"2" "b" 2\n')["a"][0] == 'say "hi" now'


@pytest.mark.parametrize("row", ["1,2", "1,2,3,4", '1,2,"3\n1,2,3\n1,2,3"'])
def test_late_uneven_row_among_numbers_with_gaps(row):
    with pytest.raises(ReadError, match="line 402"):
        read("a,b,c\n" + "1,2,3\n1,2,\n" * 200 + row + "\n1,2,3\n")


@pytest.mark.parametrize(("row", "value"), [('1,2, "b"', "b"), ('1,2,"b\nc"', "b\nc")])
def test_late_unusual_quotes(row, value):
    assert read(MANY_ROWS + row)["z"].iloc[-1] == value


def test_late_fraction_that_may_be_a_thousand():
    with pytest.raises(ReadError, match=r"1\.234 is ambiguous"):
        read("x;y\n" + "1;2\n" * 200 + "1.234;2\n")


def test_late_bytes_of_another_encoding():
    with pytest.raises(ReadError, match="not all in UTF-8"):
        read_csv(io.BytesIO("x,y\né,1\n".encode() + b"a,1\n" * 80_000 + b"\xe9,2\n"))


def test_header_alone_and_editing_in_place():
    assert read("x,y\n").shape == (0, 2)
    frame = read("x,y\n1.5,2\n")
    frame.loc[0, "x"] = 3.0
    assert frame["x"].tolist() == [3]


def test_late_fraction_among_whole_numbers():
    assert read(MANY_ROWS + "1,2.5,a\n")["y"].iloc[-2:].tolist() == [2, 2.5]
