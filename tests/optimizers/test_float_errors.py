import math
from math import exp

import numpy as np
import pytest

from pylm import PylmError, optim, optimize
from tests.optimizers.test_missing_values import values_at

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore::pylm.PylmWarning")


@pytest.mark.parametrize(
    ("fn", "point", "expected"),
    [
        (lambda a: math.exp(a), 800, np.inf),
        (lambda a: 1 / (1 + exp(a)), 800, 0),
        (lambda a: 1 / math.exp(a), -800, np.inf),
        (lambda a: -(math.exp(a) ** 2), 400, -np.inf),
        (lambda a: math.log(a), 0, -np.inf),
        (lambda a: math.log(a, 2), -1, np.nan),
        (lambda a: math.sqrt(a), -1, np.nan),
        (lambda a: math.pow(a, 0.5), -1, np.nan),
        (lambda a: math.lgamma(a), 0, np.inf),
    ],
    ids=[
        "exp overflows",
        "imported exp overflows",
        "exp underflows",
        "square overflows",
        "log of 0",
        "log of a negative",
        "sqrt of a negative",
        "power of a negative",
        "lgamma of 0",
    ],
)
def test_math_gives_what_ieee_arithmetic_does(fn, point, expected):
    np.testing.assert_equal(values_at([1, point], fn)[1], expected)
    assert type(exp) is type(math.exp) is type(len)


@pytest.mark.parametrize(
    "barrier",
    [lambda a: 0 * 10.0 ** (-1e6 * a), lambda a: 0 / (a > 0), lambda a: a**0.5 - abs(a) ** 0.5],
    ids=["overflow", "division by zero", "complex power"],
)
def test_a_point_where_pythons_floats_fail_is_turned_down(barrier):
    def fn(p):
        a, b = p.tolist()
        return 50 * (a - 0.1) ** 2 + b * b + barrier(a)

    assert optim([2, 1], fn, method="BFGS").par == pytest.approx([0.1, 0], abs=1e-4)


def test_the_repeat_starts_from_the_unedited_point():
    def fn(p):
        p[0] += 1
        return p[0] + 1 / math.exp(1000)

    assert optim([1, 1], fn, control={"maxit": 0}).value == 2


def test_a_function_that_never_has_a_value_names_its_error():
    with pytest.raises(PylmError, match="initial parameters: 'fn' raises ZeroDivisionError"):
        optim([1, 1], lambda p: 1 / len([]))
    with pytest.raises(ZeroDivisionError):
        optimize(lambda x: 1 / len([]), [0, 1])
    with pytest.raises(PylmError, match="gradient 'gr'"):
        optim([1, 1], sum, lambda p: 1 / len([]), method="BFGS")


def test_another_value_error_passes_through():
    with pytest.raises(ValueError, match="could not convert"):
        optim([1, 1], lambda p: float("one"))
