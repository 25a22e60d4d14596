import numpy as np
import pytest
from matplotlib import pyplot

from pylm import curve, plot


def fails(x):
    raise KeyError("mine")


@pytest.mark.parametrize(
    "draw", [lambda: curve(fails), lambda: plot(fails), lambda: curve("1 + fails(x)")]
)
def test_an_error_in_the_users_function_passes_through(draw):
    with pytest.raises(KeyError, match="mine"):
        draw()
    assert pyplot.get_fignums() == []


def test_a_function_that_changes_its_argument_does_not_move_the_points():
    drawn = curve(lambda x: np.multiply(x, 2, out=x), n=3)
    assert [*drawn.x, *drawn.y] == [0, 0.5, 1, 0, 1, 2]


def test_a_lambda_is_labelled_by_its_body():
    drawn = curve(lambda x: 2 * x + 1)
    assert drawn.ax.get_ylabel() == "2 * x + 1"
