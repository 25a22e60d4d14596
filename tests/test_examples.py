"""Every script in examples/ runs, and those with a twin in tests/examples/ print what it does.

To record a twin: ``LC_ALL=C.UTF-8 Rscript tests/examples/NAME.R > tests/examples/NAME.txt``.
"""

import re
import runpy
from pathlib import Path

import pytest
from matplotlib import pyplot

TWINS = Path(__file__).parent / "examples"
EXAMPLES = Path(__file__).parents[1] / "examples"
PORTED = sorted(twin.stem for twin in TWINS.glob("*.R"))
OTHERS = sorted({script.stem for script in EXAMPLES.glob("*.py")} - {*PORTED, "least_squares"})

# The passages that differ from R's, and why. They are cut from both texts.
UNLIKE_R = {
    "field_trial": {
        r"'data.frame':.*?\$ yield[^\n]*\n": "there is no str()",
        r"  water yield.mean.*?full[^\n]*\n": "R formats a matrix in a frame as one column",
        r"  water:N: \w+\.\w+ [^\n]*\n": "R leaves these parts of the interaction blank",
        r"(?<=45.28 50.8)[78]": "the mean is exactly 50.875",
    },
    "count_study": {
        r"data: [^\n]*time base[^\n]*": "the arguments are shown in Python's spelling",
        r"(?<=init.theta = 3.8493043)\d\d": "the iteration stops elsewhere",
        r"(# A tibble| +term +estimate).*?(?= type +response)": "tidy() gives no tibble",
    },
    "likelihood_simulation": {
        r"mle\(minuslogl.*?nobs = \w+\(y\)\)": "the function is shown in Python's spelling",
        r"(?<=lshape  1.24662).*?(?=-2 log L)": "R stops short of the maximum",
        r"(?<=lshape 0.045690).*?(?= +AIC)": "so its covariance and its profile differ",
        r"(?<=3.47859).*?\(0.14470\d+\)": "and so does fitdistr",
        r"data:  round[^\n]*": "the argument is shown in Python's spelling",
    },
}


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    def printed_by(name):
        runpy.run_path(str(EXAMPLES / f"{name}.py"), run_name="__main__")
        return capsys.readouterr().out

    monkeypatch.chdir(tmp_path)
    yield printed_by
    pyplot.close("all")


# Older matplotlib calls pyparsing by names that it has deprecated.
@pytest.mark.filterwarnings("error", "ignore::DeprecationWarning:matplotlib|pyparsing")
@pytest.mark.parametrize("name", PORTED)
def test_a_ported_analysis_prints_what_r_does(run, name):
    ours, theirs = run(name), (TWINS / f"{name}.txt").read_text("utf-8")
    for passage in UNLIKE_R.get(name, ()):
        theirs, count = re.subn(passage, "", theirs, flags=re.DOTALL)
        ours = re.sub(passage, "", ours, flags=re.DOTALL)
        assert count
    assert ours == theirs


@pytest.mark.filterwarnings("ignore::pylm.errors.PylmWarning")
@pytest.mark.parametrize("name", OTHERS)
def test_an_example_runs(run, name):
    assert run(name)


def test_the_first_lesson_finds_the_slope_twice_and_saves_its_plot(run):
    printed = run("least_squares")
    assert printed.count("[1] 2.321429") == 2
    assert "[1] -0.4285714" in printed
    assert "lm(formula = y ~ x)" in printed
    assert "least_squares.png" in printed
    assert Path("least_squares.png").read_bytes().startswith(b"\x89PNG")
