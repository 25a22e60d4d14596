import csv
import io
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pylm import datasets
from pylm.cli.arguments import FORMATS
from tests.cases import run_script

FILES = Path(__file__).parents[1] / "io" / "files"
NASTY = ["=1+1", "<b>x</b>|*y*", "\\input{z}$", "\x1b[31m", "[a](http://b)"]


def write(name, text):
    Path(name).write_text(text, "utf-8")


def column(outcome, table, name):
    assert outcome.status == 0, outcome.err
    return [row[name] for row in json.loads(outcome.out)[table]]


@pytest.mark.parametrize(
    ("argv", "script"),
    [
        (
            ["lm", "mpg ~ wt", "--weights", "1/hp", "mtcars", "--subset=-c(1,2)"],
            'lm("mpg ~ wt", data=mtcars, subset="-c(1,2)", weights="1/hp")',
        ),
        (
            ["glm", "carb ~ .", "mtcars", "--family", 'poisson(link="sqrt")'],
            'glm("carb ~ .", family=poisson(link="sqrt"), data=mtcars)',
        ),
        (["rq", "mpg ~ wt", "mtcars", "--tau", "0.25"], 'rq("mpg ~ wt", tau=0.25, data=mtcars)'),
        (["lm", "cbind(mpg, hp) ~ wt", "mtcars"], 'lm("cbind(mpg, hp) ~ wt", data=mtcars)'),
    ],
)
def test_text_is_what_the_library_prints(pylm, argv, script):
    assert pylm(*argv).out == run_script(f"rprint(summary({script}))")[1]


def test_file_wins_over_a_data_set_and_names_the_call(pylm):
    write("cars", "speed,dist\n1,3\n2,5\n3,7.5\n")
    assert column(pylm("lm", "dist ~ speed", "cars", "--format=json"), "statistics", "nobs") == [3]
    datasets.cars.to_csv("my.cars.csv.gz")
    assert (
        "lm(formula = dist ~ speed, data = my.cars)"
        in pylm("lm", "dist~speed", "my.cars.csv.gz").out
    )


def test_json_and_csv_keep_every_digit(pylm):
    values = np.random.default_rng(1).normal(size=50) * 10.0 ** np.arange(-25, 25)
    pd.DataFrame({"x": values}).to_csv("d.csv", index=False)
    assert column(pylm("matrix", "~x", "d.csv", "--format=json"), "matrix", "x") == list(values)
    rows = csv.DictReader(io.StringIO(pylm("matrix", "~x", "d.csv").out))
    assert [float(row["x"]) for row in rows] == list(values)


def test_json_has_null_for_an_aliased_coefficient(pylm):
    outcome = pylm("lm", "mpg ~ wt + I(2 * wt)", "mtcars", "--format=json", "--confint")
    assert column(outcome, "coefficients", "conf.low")[2] is None
    assert "NaN" not in outcome.out


@pytest.mark.parametrize("format", FORMATS)
def test_every_result_is_in_every_format(pylm, format):
    flags = ["--anova", "--confint", "--predict", "cars", "--format", format]
    status, out, err = pylm("lm", "dist ~ speed", "cars", *flags)
    assert (status, err) == (0, "")
    # R's upper limit for the slope, F statistic and first prediction.
    for number in (r"4\.76[78]", r"89\.5[67]", r"-1\.849"):
        assert re.search(number, out)


@pytest.mark.parametrize("format", ["markdown", "latex", "html", "text"])
def test_data_cannot_become_markup(pylm, format):
    pd.DataFrame({"g": ["!", *NASTY] * 2, "y": np.arange(12) ** 2}).to_csv("d.csv", index=False)
    out = pylm("lm", "y ~ 0 + g", "d.csv", "--format", format).out
    live = {"markdown": ["<b>", "|*", "[a]("], "latex": ["\\input", "}$"], "html": ["<b>"]}
    assert "input" in out
    assert not any(text in out for text in ["\x1b", *live.get(format, [])])


def test_data_cannot_become_a_spreadsheet_formula(pylm):
    write("d.csv", ",x\n=1+1,-1\n@a,2\n-b,3\n")
    out = pylm("matrix", "~ 0 + x", "d.csv", "--row-names").out
    assert list(csv.reader(io.StringIO(out)))[1:] == [["'=1+1", "-1"], ["'@a", "2"], ["'-b", "3"]]


@pytest.mark.parametrize(
    ("fitted", "new", "expected"),
    [
        ("x,y\n01,1\nA,2\nB,3\nA,2\n", "x,y\n01,?\n", [1]),
        ("x,y\nF,1\nM,2\nF,1\n", "X\nF\nNA\n", [1, None]),
        ("x;y\n0,5;1\n1,5;3\n2,5;5\n", "x;z\n1,250;a\n", [2.5]),
        ("x,y\n30/01/2024,1\n31/01/2024,2\n02/02/2024,4\n", "x\n03/02/2024\n", [5]),
        ("x,y\n01/30/2024,1\n01/31/2024,2\n02/02/2024,4\n", "x\n02/03/2024\n", [5]),
    ],
)
def test_new_rows_mean_what_the_fitted_ones_did(pylm, fitted, new, expected):
    write("d.csv", fitted)
    write("new.csv", new)
    outcome = pylm("lm", "y ~ x", "d.csv", "--predict", "new.csv", "--format=json")
    assert column(outcome, "predictions", "fit") == pytest.approx(expected)


def test_constants_do_not_match_columns_loosely(pylm):
    write("d.csv", "t,y\n1,1\n2,4\n3,9\n4,16\n")
    outcome = pylm("lm", "y ~ poly(t, 2, raw = T)", "d.csv", "--format=json")
    assert column(outcome, "coefficients", "estimate") == pytest.approx([0, 0, 1])


def test_flags_named_by_a_message_settle_it(pylm):
    write("d.csv", "x,day,y\n1,01/02/2024,2\n2,02/02/2024\n3,03/02/2024,6\n4,05/02/2024,9\n")
    argv = ["lm", "y ~ x + day", "d.csv", "--format=json"]
    for _ in range(2):
        argv += re.findall("--fill|--dayfirst", pylm(*argv).err)
    outcome = pylm(*argv)
    assert column(outcome, "statistics", "nobs") == [3]
    assert "pylm: warning: 1 observation deleted due to missingness\n" in outcome.err


def test_json_carries_the_warnings(pylm):
    write("d.csv", "g,x,y\na,1,2\nb,2,5\nc,4,6\nTotal,7,13\n")
    outcome = pylm("lm", "y ~ x", "d.csv", "--format=json")
    [warning] = json.loads(outcome.out)["warnings"]
    assert "'Total'" in warning
    assert outcome.err == f"pylm: warning: {warning}\n"


@pytest.mark.parametrize(
    ("argv", "name", "values"),
    [
        (["~ dose", "trial.rds"], "dosehigh", [0, 1, 0, 1]),
        (["~ x", "objects.RData", "--sheet", "part"], "x", [2, 4, 8]),
        (["~ AGREE", "survey.dta"], "AGREEalways", [1, 0, 0]),
        (["~ y", "survey.sav"], "y", [1.5, 3, 4]),
    ],
)
def test_files_of_r_stata_and_spss(pylm, argv, name, values):
    formula, file, *flags = argv
    outcome = pylm("matrix", formula, str(FILES / file), *flags, "--format=json")
    assert column(outcome, "matrix", name) == values


def test_several_frames_need_a_name(pylm):
    assert "pass --sheet=trial" in pylm("lm", "y ~ x", str(FILES / "objects.RData")).err


def test_warnings_are_plain_lines(pylm):
    err = pylm("lm", "log(mpg - 15) ~ wt", "mtcars", "--subset", "mpg != 15").err
    assert re.fullmatch("pylm: warning: .*NaNs produced.*\n", err)


@pytest.mark.parametrize(
    ("argv", "status", "cause"),
    [
        (["lm", "mpg ~ disq", "mtcars"], 1, "did you mean 'disp'"),
        (["lm", "mpg ~ argv", "mtcars"], 1, "'argv' not found"),
        (["lm", "mpg ~ main(wt)", "mtcars"], 1, "could not find function"),
        (["lm", "mpg ~ wt", "mtcar"], 1, "did you mean 'mtcars'"),
        (["lm", "mpg ~ wt", "none.csv"], 1, "no such file"),
        (["lm", "mpg ~ wt", "mtcars", "--predict", "cars"], 1, "no column 'wt'"),
        (["lm", "mpg ~ wt", "mtcars", "--confint", "--level", "95"], 1, "between 0 and 1"),
        (["glm", "am ~ wt", "mtcars", "--family", "logistic"], 1, "binomial"),
        (["lm", "mpg ~ wt", "mtcars", "--tau", "0.5"], 2, "--tau"),
        (["lm", "mpg ~ wt", "mtcars", "--nrows", "5"], 2, "bundled"),
        (["lm", "mpg ~ wt", "mtcars", "--interval", "prediction"], 2, "needs --predict"),
        (["lm", "mpg ~ wt", "-", "--predict", "-"], 2, "standard input"),
        (["lm", "mpg~wt", "+", "hp", "mtcars"], 2, "needs quotes"),
        (["fit"], 2, "the commands are"),
    ],
)
def test_fault_is_one_line(pylm, argv, status, cause):
    outcome = pylm(*argv)
    assert outcome[:2] == (status, "")
    assert cause in outcome.err
    assert outcome.err.count("\n") == 1


def test_plot(pylm):
    assert pylm("lm", "dist ~ speed", "cars", "--plot", "out.png").status == 0
    assert Path("out.png").read_bytes().startswith(b"\x89PNG")


def test_help_needs_no_heavy_library():
    script = "import sys, pylm.cli\ntry: pylm.cli.main(['lm', '-h'])\nfinally: print(*sys.modules)"
    out = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "examples:" in out
    assert "pandas" not in out.split()


def test_standard_input_in_an_ascii_locale():
    settings = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONIOENCODING": "ascii"}
    done = subprocess.run(
        [sys.executable, "-m", "pylm", "lm", "y ~ g"],
        input="g,y\nA,1\nA,2\nÉ,50\nÉ,51\n".encode(),
        capture_output=True,
        env=os.environ | settings,
    )
    assert (done.returncode, done.stderr) == (0, b"")
    assert all(text in done.stdout.decode() for text in ("gÉ", "‘***’", "data = stdin"))


def test_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "pylm", "matrix", "~ .", "iris"]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.parametrize(
    "new",
    [
        "x,z\n,\n2,0\n\n,\n3,0\n,\n",
        "x\tz\n\t\n2\t0\n\t\n3\t0\n",
        'x\n""\n2\n""\n3\n',
        pd.DataFrame({"x": [None, 2, None, 3]}),
    ],
)
def test_an_empty_row_keeps_its_place_among_the_predictions(pylm, new):
    write("line.csv", "x,y\n0,1\n1,3\n4,9\n")
    if isinstance(new, str):
        write("new", new)
    else:
        new.to_excel("new", index=False, engine="openpyxl")
    out = pylm("lm", "y ~ x", "line.csv", "--predict", "new", "--format", "csv").out
    np.testing.assert_allclose(pd.read_csv(io.StringIO(out))["fit"], [np.nan, 5, np.nan, 7])
