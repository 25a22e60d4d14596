"""What differs at Python's prompt: completion, and input that has no file."""

import rlcompleter
import subprocess
import sys

from pylm import glm, lm, summary
from pylm.datasets import mtcars


def completions(result):
    found = rlcompleter.Completer({"x": result}).attr_matches("x.")
    return {each.removeprefix("x.") for each in found}


def test_completion_offers_the_fields_of_r_and_no_internals():
    fit = lm("mpg ~ wt", mtcars)
    assert {"coefficients", "fitted_values", "model", "xlevels"} <= completions(fit)
    assert {"r_squared", "cov_unscaled"} <= completions(summary(fit))
    assert not {"triangle", "call_text(", "errors", "aic"} & (
        completions(fit) | completions(summary(fit))
    )


def test_completion_computes_nothing():
    fit = glm("am ~ wt", "binomial", mtcars)
    before = set(vars(fit))
    assert {"aic", "null_deviance"} <= completions(fit)
    assert set(vars(fit)) == before


def test_each_input_gets_its_own_warning_and_call_line():
    typed = """from pylm import *; from pylm.datasets import mtcars as d
first = glm("am ~ mpg + wt + qsec", binomial, d)
second = glm("am ~ wt + gear", binomial, d[d.hp > 60])
second.call
"""
    session = subprocess.run([sys.executable, "-qi"], input=typed, capture_output=True, text=True)
    assert session.stderr.count(":1: PylmWarning: glm.fit: fitted probabilities") == 2
    assert "family = binomial, data = d[d.hp > 60])" in session.stdout
