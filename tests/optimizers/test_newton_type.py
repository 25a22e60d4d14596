"""`nlm` and `nlminb` where the minimum is not a regular one."""

import numpy as np
import pytest

from pylm import nlm, nlminb
from tests.models.mle.problems import load, minuslogl

LEVEL_RIDGES = [
    lambda p: (p.sum() - 1) ** 2,
    lambda p: 7 + (p[0] * p[1] - 2) ** 2,
    lambda p: 10 * np.logaddexp(*p) - 3 * p[0] - 7 * p[1],
]


@pytest.mark.parametrize("function", LEVEL_RIDGES, ids=["sum", "product", "difference"])
def test_a_search_does_not_drift_along_a_level_ridge(function):
    first, second = nlm(function, [5, 3]), nlminb([5, 3], function)
    assert first.code in (1, 2)  # Both mean a solution.
    assert second.convergence == 0
    assert np.abs([first.estimate, second.par]).max() < 20


def test_nlminb_stays_within_its_bounds():
    def function(p):
        assert ((p >= 0) & (p <= 1)).all()
        return np.sum((p - [-1, 0.5, 1 - 1e-6, 2]) ** 2) + 100

    found = nlminb([0.3] * 4, function, lower=0, upper=1)
    assert found.convergence == 0
    np.testing.assert_allclose(found.par, [0, 0.5, 1 - 1e-6, 1], atol=1e-5)


def test_traces_begin_at_the_start(capsys):
    nlminb([0, 0], lambda p: np.sum((p - 2) ** 2) + 3, control={"trace": 1})
    assert capsys.readouterr().out.startswith("  0:     11.000000:  0.00000  0.00000\n")
    nlm(lambda p: np.sum((p - [1, 2]) ** 2), [10, 10], print_level=1)
    printed = capsys.readouterr().out
    assert printed.startswith("iteration = 0\nStep:\n[1] 0 0\nParameter:\n[1] 10 10\n")
    assert printed.endswith("Current iterate is probably solution.\n\n")


def test_a_saddle_in_a_corner_of_the_bounds_is_left():
    found = nlminb([0, 0], lambda p: (p[0] * p[1] - 1) ** 2 + 0.01 * (p[0] - p[1]) ** 2, lower=0)
    np.testing.assert_allclose(found.par, [1, 1], 1e-6)


def test_a_plateau_is_not_taken_for_the_minimum():
    problem = next(each for each in load("first") + load("further") if "Ricker" in each["id"])
    function, start = minuslogl(problem), list(problem["start"].values())
    for found in (
        nlm(lambda p: function(*p), start).estimate,
        nlminb(start, lambda p: function(*p)).par,
    ):
        np.testing.assert_allclose(found, problem["estimates"], 1e-4)
