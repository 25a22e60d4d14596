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
        ("quantile([1, 2], type=[7])", "'type' must be one whole number, not an object of type l"),
        ('lm("mpg ~ wt", mtcars, contrasts=iris)', "in lm(), 'contrasts' must be a dict"),
        ("dpois(10**400, 2)", "in dpois(), 'x' is too large"),
        ("coeftest(fit, [[1, 2], [3]])", "has parts of different lengths"),
        ("coeftest(fit, lambda: 0)", "is a function with the wrong parameters"),
        ("rnorm(1e15)", "memory"),
    ],
)
def test_the_message_names_the_argument_at_fault(call, message):
    with pytest.raises(PylmError, match=re.escape(message)):
        run_script(FIT + call)


def test_a_failure_that_no_argument_explains_is_not_disguised():
    def faulty(count: int, label: str | None = None):
        return len(count)

    # Nor are pylm's own frames the user's.
    faulty = type(faulty)(faulty.__code__, {"__name__": "pylm.faulty"}, argdefs=(None,))
    faulty.__annotations__ = {"count": "int", "label": "str | None"}
    with pytest.raises(TypeError):
        with_matching(faulty)(3)
    with pytest.raises(PylmError, match="'label' must be one string, not 4"):
        with_matching(faulty)(3, 4)
