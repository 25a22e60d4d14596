import numpy as np
import pytest

from pylm import PylmError, optim, plot


def halving(start):
    """A step of a quarter down the gradient of a sum of squares halves each parameter."""
    control = {"step": 0.25, "path": True}
    return plot(optim(start, lambda p: p @ p, lambda p: 2 * p, method="GD", control=control)).axes


def test_one_parameter_is_set_against_the_objective():
    route, progress = halving([4])
    assert route.lines[0].get_xydata()[:3].tolist() == [[4, 16], [2, 4], [1, 1]]
    assert progress.lines[0].get_xydata()[:3].tolist() == [[0, 16], [1, 4], [2, 1]]
    assert progress.get_yscale() == "log"


def test_two_parameters_are_set_against_each_other():
    route, _ = halving([4, -8])
    assert route.lines[0].get_xydata()[:3].tolist() == [[4, -8], [2, -4], [1, -2]]


def test_more_parameters_have_a_trace_each():
    traces, _ = halving([4, -8, 2])
    assert [line.get_ydata()[1] for line in traces.lines] == [2, -4, 1]


@pytest.mark.filterwarnings("ignore")
def test_a_descent_that_diverged_can_be_drawn():
    result = optim([1.0], lambda p: p @ p, method="GD", control={"step": 1e9, "path": True})
    figure = plot(result)
    figure.draw_without_rendering()
    assert np.isfinite([ax.axis() for ax in figure.axes]).all()


def test_without_a_path_the_error_says_how_to_keep_one():
    with pytest.raises(PylmError, match='"path": True'):
        plot(optim([1, 1], lambda p: p @ p))
