"""Bad input gets a `PylmError` that names the argument."""

import re

import pytest

from pylm import PylmError
from pylm.matching import with_matching
from tests.cases import run_script

FIT = 'fit = lm("mpg ~ wt", mtcars)\n'


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ('logLik(fit, REML="FALSE")', "'REML' must be True or False, not 'FALSE'"),
        ('mean([1, None], 0, "no")', "'na_rm' must be True or False, not 'no'"),
        ('summary(fit, corr="F")', "'correlation' must be True or False, not 'F'"),
        ('update(fit, singular_ok="FALSE")', "'singular_ok' must be True or False, not 'FALSE'"),
        ("dpois(10**400, 2)", "in dpois(), 'x' is too large"),
        ("dpois([10**400], 2)", "'x' is too large"),
        ("rnorm(1e15)", "memory"),
        ("simulate(fit, 10**20)", "'nsim' must be a whole number from 1 to"),
        ('lm("mpg ~ wt", df)', "sets df to the F density"),
    ],
)
def test_the_message_names_the_argument_at_fault(call, message):
    with pytest.raises(PylmError, match=re.escape(message)):
        run_script(FIT + call)


# The source of a function of pylm's that trusts its annotations.
TRUSTING = """
import numpy as np
def trusting(values: list, count: int = 1, label: str | None = None, fn: object = abs):
    return np.array(values)[count], (label or "").upper(), fn(1)
"""


@pytest.fixture
def trusting():
    scope = {"__name__": "pylm.trusting"}
    exec(TRUSTING, scope)
    return with_matching(scope["trusting"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"count": "a"}, "'count' must be one whole number, not 'a'"),
        ({"label": [4]}, "'label' must be one string, not an object of type list"),
        ({"values": [[1, 2], [3]]}, "'values' has parts of different lengths"),
        ({"fn": 1j}, "'fn' must be a function, not an object of type complex"),
        ({"fn": lambda: 0}, "'fn' is a function with the wrong parameters"),
    ],
)
def test_a_failure_is_traced_to_its_argument(trusting, arguments, message):
    with pytest.raises(PylmError, match=re.escape(f"in trusting(), {message}")):
        trusting(**{"values": [1, 2]} | arguments)


def test_a_failure_that_no_argument_explains_is_not_disguised(trusting):
    with pytest.raises(IndexError):
        trusting([1, 2], 5)


def test_any_number_but_zero_is_true():
    scope = run_script("by_name, by_place = hat([1, 2, 4], intercept=2), hat([1, 2, 4], 2)")[0]
    assert sum(scope["by_name"]) == sum(scope["by_place"]) == pytest.approx(2)
