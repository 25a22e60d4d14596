"""A `PylmError` shows the user's lines, and any other error keeps its traceback."""

import subprocess
import sys
import traceback

import pytest

import pylm
from pylm import PylmError, lm, optim, read_csv, summary
from pylm.datasets import mtcars


def functions_in(error):
    return [frame.name for frame in traceback.extract_tb(error.__traceback__)]


@pytest.mark.parametrize(
    "slip",
    [
        lambda: lm("mpg ~ wieght", mtcars),
        lambda: lm("mpg ~ (wt", mtcars),
        lambda: lm("mpg ~ wt", mtcars, wieghts="hp"),
        lambda: lm("mpg ~ wt", mtcars, contrasts=mtcars),
        lambda: summary(lm("mpg ~ wt", mtcars)).pvalues,
        lambda: pylm.coef(lm("mpg ~ wt", mtcars)) + mtcars["mpg"],
        lambda: pylm.TukeyHSD(pylm.aov("mpg ~ factor(am)", mtcars)).vs,
        lambda: pylm.lmer,
        lambda: read_csv("no such file.csv"),
    ],
)
def test_an_error_shows_no_frame_of_pylm(slip):
    with pytest.raises(PylmError) as caught:
        slip()
    assert "".join(traceback.format_exception(caught.value)).count('  File "') == 2
    assert functions_in(caught.value)[-1] == "<lambda>"


def test_a_slip_inside_the_users_function_shows_both_of_their_lines():
    def objective(p):
        return lm("mpg ~ wieght", mtcars).sigma

    with pytest.raises(PylmError) as caught:
        optim([1, 1], objective)
    assert functions_in(caught.value)[1:] == ["objective"]


@pytest.mark.parametrize(
    "call", [lambda f: optim([1, 1], f), lambda f: lm("mpg ~ f(wt)", mtcars, scope={"f": f})]
)
def test_a_cause_in_the_users_function_is_shown_once_and_starts_there(call):
    def faulty(x):
        return 1 / 0

    with pytest.raises(PylmError) as caught:
        call(faulty)
    assert functions_in(caught.value.__cause__) == ["faulty"]
    assert "".join(traceback.format_exception(caught.value)).count("in faulty") == 1


@pytest.mark.parametrize("kind", [TypeError, KeyError, MemoryError])
def test_the_users_own_error_keeps_its_type_and_traceback(kind):
    def helper():
        raise kind("mine")

    def objective(p):
        return helper()

    with pytest.raises(kind, match="mine") as caught:
        optim([1, 1], objective)
    assert functions_in(caught.value)[-2:] == ["objective", "helper"]


@pytest.mark.parametrize(("flags", "is_short"), [(["-qi"], True), (["-X", "dev", "-qi"], False)])
def test_the_prompt_shows_one_frame_unless_in_development_mode(flags, is_short):
    typed = "from pylm import *\nlm('y ~ wieght', {'y': [1], 'weight': [2]})\n"
    shown = subprocess.run([sys.executable, *flags], input=typed, capture_output=True, text=True)
    assert (shown.stderr.count('  File "') == 1) == is_short
    assert "object 'wieght' not found; did you mean 'weight'?" in shown.stderr
