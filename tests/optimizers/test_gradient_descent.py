import numpy as np
import pytest

from pylm import PylmWarning, optim


def descend(par, fn, gr=None, **control):
    return optim(par, fn, gr, method="GD", control={"path": True} | control)


@pytest.mark.parametrize("seed", range(12))
def test_the_line_search_finds_the_minimum_of_a_quadratic(seed):
    rng = np.random.default_rng(seed)
    root, centre = rng.normal(size=(8, 3)) * 10.0 ** rng.integers(-2, 3), rng.normal(size=3)
    fit = descend(np.zeros(3), lambda p: np.sum((root @ (p - centre)) ** 2))
    assert fit.convergence == 0
    assert fit.par == pytest.approx(centre, abs=1e-4)
    assert fit.path["value"].is_monotonic_decreasing


def test_a_fixed_step_follows_the_textbook_rule():
    fit = descend(1, lambda x: x * x, lambda x: 2 * x, step=0.1, maxit=5)
    assert fit.path["par1"].to_numpy() == pytest.approx(0.8 ** np.arange(6))
    assert fit.convergence == 1


@pytest.mark.parametrize("step", [1e-12, 1e-30, 1], ids="step={}".format)
def test_creeping_or_bouncing_is_not_convergence(step):
    assert descend(1, lambda x: x * x, lambda x: 2 * x, step=step, maxit=50).convergence == 1


def test_a_start_at_the_minimum_converges():
    assert descend(0, lambda x: x * x, step=0.1).convergence == 0
    assert descend(0, lambda x: x * x).convergence == 0


def test_too_long_a_step_is_reported():
    with pytest.warns(PylmWarning, match="smaller 'step'"):
        fit = descend(1, lambda x: x * x, step=1.1)
    assert fit.convergence == 52
    assert np.isfinite(fit.path).all(axis=None)


def test_an_endless_slope_is_reported():
    with pytest.warns(PylmWarning, match="no minimum"):
        assert descend([0, 0], np.sum).convergence == 52


def test_the_trace_reads_like_that_of_bfgs(capsys):
    descend(1, lambda x: x * x, step=0.25, maxit=2, trace=1, REPORT=1)
    assert capsys.readouterr().out.splitlines() == [
        "initial  value 1.000000 ",
        "iter   1 value 0.250000",
        "iter   2 value 0.062500",
        "final  value 0.062500 ",
        "stopped after 2 iterations",
    ]
