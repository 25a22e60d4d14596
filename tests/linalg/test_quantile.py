import numpy as np
import pytest
from scipy.optimize import linprog

from pylm.linalg import quantile
from pylm.linalg.quantile import solve_quantile

KINDS = ["continuous", "counts", "rare levels", "mostly exact", "constant", "censored", "weighted"]


def problem(kind, n, seed=0):
    random = np.random.default_rng(seed)
    x = np.column_stack([np.ones(n), random.normal(size=(n, 3))])
    noise = random.standard_t(2, n)
    y = x.sum(axis=1) + noise
    if kind == "counts":
        x[:, 1:] = random.integers(0, 3, (n, 3))
        y = random.poisson(1 + x[:, 1]).astype(float)
    elif kind == "rare levels":
        x[:, 2:] = 0
        x[:2, 2] = x[2, 3] = 1
    elif kind == "mostly exact":
        y = x @ [0.1, 0.2, 0.3, 0.4] + noise * (random.random(n) < 0.2)
    elif kind == "constant":
        y = np.full(n, 3.3)
    elif kind == "censored":
        y = np.maximum(y - 2, 0)
    elif kind == "weighted":
        weights = np.exp(2 * random.normal(size=n)) * (random.random(n) < 0.7)
        x, y = x * weights[:, None], y * weights
    return x, y


def loss(x, y, tau, coefficients):
    residuals = y - x @ coefficients
    return residuals @ (tau - (residuals < 0))


def least_loss(x, y, tau):
    """The optimum of the dual linear programme."""
    return -linprog(-y, A_eq=x.T, b_eq=np.zeros(x.shape[1]), bounds=(tau - 1, tau)).fun


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("tau", [0.02, 0.5, 0.75], ids="tau={}".format)
@pytest.mark.parametrize("n", [6, 25, 1500], ids="n={}".format)
def test_both_paths_reach_the_optimum(kind, tau, n, monkeypatch):
    x, y = problem(kind, n, seed=1)
    assert np.linalg.matrix_rank(x) == 4
    direct = solve_quantile(x, y, tau)
    monkeypatch.setattr(quantile, "_DIRECT_ROWS", 0)
    monkeypatch.setattr(quantile, "_MOST_SIMPLEX_WORK", 0)
    preprocessed = solve_quantile(x, y, tau)
    least = pytest.approx(least_loss(x, y, tau), rel=1e-9, abs=1e-9)
    for solution in (direct, preprocessed):
        assert loss(x, y, tau, solution.coefficients) == least
        np.testing.assert_allclose((y - x @ solution.coefficients)[solution.rows], 0, atol=1e-10)


@pytest.mark.parametrize("kind", ["continuous", "rare levels", "weighted"])
def test_a_large_fit_meets_the_optimality_condition(kind):
    x, y = problem(kind, 100_000)
    solution = solve_quantile(x, y, 0.3)
    scores = 0.3 - (y < x @ solution.coefficients)
    scores[solution.rows] = 0
    duals = np.linalg.solve(x[solution.rows].T, -scores @ x)
    assert np.all((duals > -0.7 - 1e-7) & (duals < 0.3 + 1e-7))


@pytest.mark.parametrize("n", [200, 20_000], ids="n={}".format)
def test_units_offsets_and_wild_outliers_change_nothing(n):
    x, y = problem("continuous", n)
    y[:3] = 1e4
    expected = solve_quantile(x, y, 0.5).rows
    y[:3] = 1e18
    moved = solve_quantile(x * [1, 1e-13, 1e11, 1] + [0, 0, 0, 1e4], y + 1e6, 0.5)
    assert set(moved.rows) == set(expected)


@pytest.mark.parametrize("n", [10, 11, 6000, 6001], ids="n={}".format)
def test_only_an_even_sample_has_many_medians(n):
    y = np.random.default_rng(0).permutation(n).astype(float)
    solution = solve_quantile(np.ones((n, 1)), y, 0.5)
    assert solution.may_be_nonunique == (n % 2 == 0)
    assert solution.coefficients[0] in ((n - 1) // 2, n // 2)
