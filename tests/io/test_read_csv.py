import csv
import io
import pickle

import numpy as np
import pandas as pd
import pytest

from pylm import lm, read_csv
from pylm.errors import ArgumentError, PylmWarning
from pylm.io.faults import ReadError
from pylm.printing.labels import row_labels
from pylm.rlang.public.factors import factor, levels

CLEAN = "site,day,y,n\nZürich,2024-01-31,1234.5,3\nNone,2024-02-01,-0.25,4\nOslo,2024-12-05,NA,5\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
EXPECTED = pd.DataFrame(
    {
        "site": ["Zürich", "None", "Oslo"],
        "day": ["2024-01-31", "2024-02-01", "2024-12-05"],
        "y": [1234.5, -0.25, np.nan],
        "n": [3, 4, 5],
    }
)
SAME = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "blanks": CLEAN.replace(",", "   "),
    "decimal commas": SEMICOLONS,
    "tabs and decimal commas": SEMICOLONS.replace(";", "\t"),
    "thousands points": SEMICOLONS.replace("1234", "1.234"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "spaces": CLEAN.replace(",", " , "),
    "spaces before quotes": CLEAN.replace(",2024-01-31", ', "2024-01-31" '),
    "empty cell": CLEAN.replace("NA", ""),
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n  \n"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator below the header": CLEAN.replace("\n", ",\n").replace("n,\n", "n\n"),
    "title": "Rain, 2024\n\n" + CLEAN,
    "title with commas": "Rain, snow, hail\nOslo, 2024\n" + SEMICOLONS,
    "padded title": "Rain;;;\n;;;\n" + SEMICOLONS,
    "export details": "Exported by,me\nRows,3\n" + CLEAN,
    "group names": "Where,,How much,\n" + CLEAN,
    "sep line": "sep=;\n" + SEMICOLONS,
    "split accents": CLEAN.replace("ü", "u\u0308"),
}


def read(text, **options):
    return read_csv(text=text, **options)


@pytest.fixture
def read_long(tmp_path):
    """Read a file that is long enough to be read from disk, and has these rows at its end."""

    def read_with(rows, encoding="utf-8", **options):
        (tmp_path / "a.csv").write_text("x,y,z\n" + "1.5,2,a\n" * 20_000 + rows, encoding)
        return read_csv(tmp_path / "a.csv", **options).iloc[20_000:]

    return read_with


@pytest.mark.parametrize("form", SAME)
def test_ordinary_files_give_the_clean_frame(form):
    pd.testing.assert_frame_equal(read(SAME[form]), EXPECTED)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(encoding, read_long):
    pd.testing.assert_frame_equal(read_csv(io.BytesIO(CLEAN.encode(encoding))), EXPECTED)
    for word in ("é", "€5", "°C", "½"):
        assert read_long(f"1,2,{word}\n", encoding)["z"].tolist() == [word]


@pytest.mark.parametrize(
    "word",
    [
        "Москва".encode("cp1251"),
        "Αθήνα".encode("cp1253"),
        "Wrocław".encode("cp1250"),
        "Genève ".encode() + "Genève".encode("cp1252"),
    ],
)
def test_text_that_windows_1252_would_garble_is_refused(word):
    with pytest.raises(ReadError, match=r"not UTF-8.*fileEncoding="):
        read_csv(io.BytesIO(b"city,y\n" + word + b",1\n"))


def test_western_text_is_not_taken_for_garbled():
    words = ["SÃO PAULO", "informações", "þýðing", "päällä", "µg/m³ air", "€€€€", "¿qué?"]
    data = "".join(f"{word},1\n" for word in ["word", *words]).encode("cp1252")
    assert read_csv(io.BytesIO(data))["word"].tolist() == words


@pytest.mark.parametrize("other", ["2", "NA"])
def test_a_numeric_code_for_missing_has_any_spelling(other):
    read = read_csv(text=["x,y", "-99,1", "-99.0,1", "1.5,1", f"{other},1"], na_strings="-99")
    assert read["x"].isna().tolist()[:3] == [True, True, False]


@pytest.mark.parametrize(
    "options",
    [
        {"sep": 1},
        {"comment_char": None},
        {"nrows": 10**30},
        {"dayfirst": "yes"},
        {"stringsAsFactors": "no"},
        {"colClasses": {"n": ["a", "b"]}},
    ],
)
def test_an_option_of_the_wrong_kind_is_named(options):
    with pytest.raises(ArgumentError, match=f"'{next(iter(options))}'"):
        read_csv(**{"text": CLEAN} | options)


def test_a_file_that_was_opened_in_another_encoding_is_refused():
    with pytest.raises(ReadError, match="can't decode"):
        read_csv(io.TextIOWrapper(io.BytesIO(CLEAN.encode("cp1252")), "utf-8"))


def test_encoding_by_name(read_long):
    assert read_long("1,2,Москва\n", "cp1251", fileEncoding="cp1251")["z"].tolist() == ["Москва"]
    assert read_long("1,2,é\n", "utf-8-sig", fileEncoding="UTF-8-BOM")["z"].tolist() == ["é"]
    for encoding in ("utf-8", "nonsense"):
        with pytest.raises(ReadError, match=f"not text in {encoding}"):
            read_long("1,2,é\n", "cp1252", fileEncoding=encoding)


@pytest.mark.parametrize(("sep", "dec"), [(",", "."), (";", ","), ("\t", ".")])
@pytest.mark.parametrize("padding", ["", "\u00a0"])
def test_floats_round_trip(sep, dec, padding):
    rng = np.random.default_rng(1)
    values = rng.normal(size=(300, 2)) * 10.0 ** rng.integers(-300, 300, (300, 2))
    rows = (sep.join(repr(x).replace(".", dec) + padding for x in row) for row in values.tolist())
    np.testing.assert_array_equal(read(f"a{sep}b\n" + "\n".join(rows)), values)


@pytest.mark.parametrize("sep", [",", ";", "\t", " "])
def test_any_quoted_text_round_trips(sep):
    rng = np.random.default_rng(1)
    for _ in range(60):
        marks = rng.choice(list("ab ,;\t\n\"'#é|"), 3)
        texts = ["".join(rng.choice(marks, size)) for size in rng.integers(0, 6, 4)] + ["z"]
        frame = pd.DataFrame({"a": texts, "n": range(5), "b": texts[::-1]})
        written = frame.to_csv(sep=sep, index=False, quoting=csv.QUOTE_NONNUMERIC)
        pd.testing.assert_frame_equal(read(written), frame, obj=repr(written))


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("1,2.5,a\n", [[1, 2.5, "a"]]),
        ("1,n/a,a\n", [[1, "n/a", "a"]]),
        ('1,2, "b"\n', [[1, 2, "b"]]),
        ("1,2,b \r\n", [[1, 2, "b"]]),
        ('1,2,"b\nc"\n', [[1, 2, "b\nc"]]),
        ('1,2,5" nail\n3,4,6" nail\n', [[1, 2, '5" nail'], [3, 4, '6" nail']]),
        ("1,2\n", [[1, 2, ""]]),
        (",,\n3,4,a\n", [[3, 4, "a"]]),
    ],
)
def test_late_rows_that_are_unlike_the_first(read_long, rows, expected):
    assert read_long(rows).to_numpy().tolist() == expected


@pytest.mark.parametrize("sep", [",", ";", " "])
@pytest.mark.parametrize("fill", [True, False])
def test_a_row_means_the_same_at_the_end_of_a_long_file(sep, fill):
    def ending(rows_above, rows):
        text = sep.join("xyz") + f"\n1{sep}2{sep}a" * rows_above + "\n" + rows
        try:
            return read(text, sep=sep.strip(), fill=fill)[rows_above:].to_csv(index=False)
        except ReadError:
            return None

    rng = np.random.default_rng(1)
    cells = ["1", "2.5", "", "NA", " b ", '"c "', ' "d" ', '"e\nf"', '"g', 'h"', '"i\\"j"', "TRUE"]
    for _ in range(25):
        rows = "\n".join(
            sep.join(rng.choice(cells, size)) for size in rng.choice([2, 3, 3, 3, 4], 2)
        )
        assert ending(4_000, rows) == ending(40, rows), rows


def test_an_integer_column_with_gaps_works_as_numbers_do():
    counts = read("n,y\n1,1\n,1\n4,1\n")["n"]
    assert counts.fillna(counts.mean()).tolist() == [1, 2.5, 4]
    assert np.where(counts > 1, 1, 0).tolist() == [0, 0, 1]


def test_a_round_integer_among_gaps_keeps_its_label():
    frame = read("dose,y\n50000,1\n100000,2\n,3\n100000,4\n")
    assert list(lm("y ~ factor(dose)", frame).coefficients.index)[1] == "factor(dose)100000"
    assert levels(factor(frame["dose"])) == ["50000", "100000"]
    assert frame["dose"].dtype == float


def test_a_factor_equals_its_number():
    frame = read("g,y\n2,5\n1,6\n1,7\n", colClasses={"g": "factor"})
    assert row_labels(frame[frame["g"] == 1].index) == ["2", "3"]


def test_a_very_long_cell():
    assert len(read(f'a,b\n"{"x" * 200_000}",1\n')["a"][0]) == 200_000


def test_a_row_of_na_stays(read_long):
    assert read_long("NA,NA,NA\n").isna().to_numpy().tolist() == [[True] * 3]


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        ("1,2,a,b\n1,2,a\n", {}, "line 20002, starting '1', has 4"),
        ("1,2\n", {"fill": False}, "line 20002.*fill=True"),
        ('1,2,"a\n1,2,a\n', {}, "quote on line 20002"),
        ('1,"a,""\n', {}, "quote on line 20002"),
        ('1,2,"a\n1,2,"b\n', {}, "quote on line 20002"),
        ("1,n/a,a\n", {"colClasses": {"y": "numeric"}}, "'n/a' is not one"),
        ("1,2.5,a\n", {"colClasses": {"y": "integer"}}, "'2.5' is not one"),
        ("", {"row_names": "z"}, "'a' is repeated"),
    ],
)
def test_faults(read_long, rows, options, cause):
    with pytest.raises(ReadError, match=cause):
        read_long(rows, **options)


@pytest.mark.parametrize(
    ("text", "cause", "settled", "values"),
    [
        ("x;y\n1.234;1\n5;2\n", "1.234 is ambiguous", {"dec": ","}, [1234, 5]),
        ("x;y\n1.234;1\n5;2\n", "1.234 is ambiguous", {"dec": "."}, [1.234, 5]),
        ("x\ty\n1,234\t1\n5\t2\n", "1,234 is ambiguous", {"dec": "."}, [1234, 5]),
        ('x,y\n"a,1\nb,2\n', "line 2", {"quote": ""}, ['"a', "b"]),
    ],
)
def test_ambiguity_names_the_option_that_settles_it(text, cause, settled, values):
    with pytest.raises(ReadError, match=cause) as raised:
        read(text)
    [(option, value)] = settled.items()
    assert f"{option}={value!r}" in str(pickle.loads(pickle.dumps(raised.value)))
    assert read(text, **settled)["x"].tolist() == values


@pytest.mark.parametrize(
    ("text", "remedy", "rows"),
    [
        ("g,y\na,2\nb,3\nTotal,5\n", "nrows=2", 3),
        ("g,y\na,9\nb,2\nAverage,5.5\n", "nrows=2", 3),
        ("1.5,2\n3,4\n", "header=False", 1),
    ],
)
def test_doubtful_rows_are_read_as_in_r_with_a_warning(text, remedy, rows):
    with pytest.warns(PylmWarning, match=remedy):
        assert len(read(text)) == rows


def test_a_label_alone_makes_no_total():
    assert len(read("g,y\nGood,9\nPoor,2\nAverage,4\n")) == 3


def test_logical_values_in_mixed_case():
    assert read("a\nTRUE\nfalse\nTrue\n")["a"].tolist() == [True, False, True]


def test_a_header_with_one_name_is_no_title():
    assert list(read("name,,\nJo,1,2\nAl,3,4\n")) == ["name", "X", "X.1"]


def test_a_padded_number_may_mean_missing():
    assert read("a,b\n1, -9\n2, 3\n", na_strings="-9")["b"].isna().tolist() == [True, False]


def test_integers():
    frame = read("a,b,c\n1,3000000000,9007199254740993\n,1,1\n")
    assert list(frame.dtypes) == ["float64", "float64", "int64"]
    assert frame["c"][0] == 2**53 + 1


def test_rows_keep_their_numbers_through_a_filter():
    for text in ("y\n5\n6\n7\n", '"y"\n"1" 5\n"2" 6\n"3" 7\n'):
        frame = read(text)
        assert row_labels(frame[frame["y"] > 5].index) == ["2", "3"]


def test_one_column():
    assert read("x\n1,5\n2,25\n")["x"].tolist() == [1.5, 2.25]
    assert read("x\nNew York\nSan Jose\n")["x"].tolist() == ["New York", "San Jose"]
    for text in ("codes\n5;6\n7;8\n", "tags\na;b\nc;d\n", "home\n12 High St\n14 Low Rd\n"):
        assert read(text).iloc[:, 0].tolist() == text.splitlines()[1:]
    assert read("home town\nNew York\nSan Jose\n").shape == (2, 1)
    assert read('"a" "b"\n58 115\n59 117\n').shape == (2, 2)


def test_dates_on_request():
    def dates(*cells, **options):
        return read(
            "d,y\n" + "".join(f"{c},1\n" for c in cells), colClasses={"d": "Date"}, **options
        )["d"].tolist()

    day = pd.Timestamp(2024, 2, 1)
    assert dates("2024-02-01", "") == dates("45323", "NA") == [day, pd.NaT]
    assert dates("01/02/2024", dayfirst=True) == dates("02/01/24", dayfirst=False) == [day]
    assert dates("12/31/9999") == [pd.Timestamp(9999, 12, 31)]
    times = dates("2/1/2024 1:30 PM", "2024-02-01T14:30:00+01:00", dayfirst=False)
    assert times == [day.replace(hour=13, minute=30)] * 2
    for cell, cause in [
        ("01/02/2024", "dayfirst=True"),
        ("3/15/55", "century"),
        ("soon", "'soon'"),
    ]:
        with pytest.raises(ReadError, match=cause):
            dates(cell)


@pytest.mark.parametrize("sep", [",", ";", "\t"])
def test_other_separators_inside_names_and_values(sep):
    frame = pd.DataFrame({"mass, g": [1.5, 2.5, 3.5], "tags": ["x;y", "z;w", "a b;c d"], "n": 1})
    written = frame.to_csv(sep=sep, index=False)
    pd.testing.assert_frame_equal(read(written, check_names=False), frame)


def test_header_alone_and_editing_in_place():
    assert read("x,y\n").shape == (0, 2)
    frame = read("x,n,b,s\n1.5,2,T,a\n1,,,b\n")
    frame.loc[0] = [3.0, 4, False, "c"]
    assert frame.loc[0].tolist() == [3, 4, False, "c"]


def test_bad_arguments():
    with pytest.raises(ArgumentError, match="'header'"):
        read(CLEAN, header=0)
    with pytest.raises(ArgumentError, match="either 'file' or 'text'"):
        read_csv()
    with pytest.raises(ReadError, match="empty"):
        read("")


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ('"dose" "g"\n"r1" "control" "a"\n"r2" "5" "b"\n"r3" "10" "b"\n', "dose g", 3),
        ("id,grp,\nc1,a,n/a\nt1,b,5\nt2,b,10\n", "id grp X", 3),
        ("Name:,Grp:,Dose:\nc1,a,n/a\nt1,b,5\nt2,b,10\n", "Name. Grp. Dose.", 3),
        ("Title,,\ncountry,2019,2020\nA,1,2\nB,3,4\n", "country X2019 X2020", 2),
        ("plot\nPlot 1\nPlot 2\nPlot 3\n", "plot", 3),
    ],
)
def test_a_header_is_told_from_a_title(text, names, rows):
    frame = read(text)
    assert (list(frame), len(frame)) == (names.split(), rows)


def test_a_title_over_nothing_but_words_may_be_a_header():
    text = "Title,,\nname,grp,sex\nA,x,m\n"
    with pytest.warns(PylmWarning, match="taken for a title"):
        assert list(read(text)) == ["name", "grp", "sex"]
    assert len(read(text, skip=0)) == 2


def test_rows_that_count_up_may_have_row_names_or_a_decimal_comma():
    text = "n\n1,12\n2,15\n3,9\n"
    with pytest.raises(ReadError, match="1,12 is ambiguous"):
        read(text)
    assert read(text, sep=",")["n"].tolist() == [12, 15, 9]
    assert read(text, dec=",")["n"].tolist() == [1.12, 2.15, 3.9]


def test_a_named_separator_keeps_answers_such_as_1_2_as_text():
    assert read("a\ty\n1,2\t2\n2,3\t3\n1\t4\n", sep="\t")["a"].tolist() == ["1,2", "2,3", "1"]


@pytest.mark.parametrize("end", ["Mean,2.3,3.3\n", "Total,7,10\nnote\nmore\nand more\n"])
def test_rounded_means_and_totals_above_notes_are_noticed(end):
    with pytest.warns(PylmWarning, match="sums up the rows above"):
        read("id,x,y\na,1,2\nb,2,3\nc,4,5\n" + end)
