"""The routes of the engine against each other, and against exact rational arithmetic."""

import multiprocessing
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from pylm import PylmError, coef, lm, model_matrix, sigma, summary
from pylm.linalg.least_squares import least_squares
from pylm.linalg.panels import linear_predictor
from pylm.linalg.reduction import reduce_rows

TOL = 1e-7


def draw(seed, rows=9000):
    random = np.random.default_rng(seed)
    data = pd.DataFrame(random.normal(size=(rows, 4)), columns=list("abce"))
    for name, count in {"g": 12, "h": 9, "k": 3}.items():
        data[name] = pd.Categorical(random.integers(count, size=rows))
    data["y"] = 1 + data["a"] - 2 * data["b"] + data["g"].cat.codes / 5 + data["e"]
    data["w"] = random.uniform(0.5, 2, rows)
    return data, random


def problem(formula, data, **options):
    fit = lm(formula, data, **options)
    return fit.design.layout, fit.design.block(fit.frame, [data["y"].to_numpy()])


def assert_routes_agree(layout, block, rtol):
    fast, careful = (least_squares(layout, block, TOL, careful) for careful in (False, True))
    np.testing.assert_array_equal(fast.triangle.kept, careful.triangle.kept)
    errors = [s.triangle.standard_errors(s.triangle.residual_norms[0]) for s in (fast, careful)]
    np.testing.assert_allclose(*errors, rtol=rtol)
    size = np.nanmax(np.abs(careful.coefficients))
    np.testing.assert_allclose(fast.coefficients, careful.coefficients, rtol, rtol * size)
    if fast.residuals is not None:
        y = block.responses[0]
        plain = y - linear_predictor(layout, block, careful.coefficients[:, 0])
        expected = plain if careful.residuals is None else careful.residuals[0]
        np.testing.assert_allclose(fast.residuals[0], expected, atol=rtol * y.std())


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize(
    "formula",
    [
        "y ~ a + b + c",
        "y ~ 0 + a + b + c",
        "y ~ g + a + h + k",
        "y ~ 0 + g + a",
        "y ~ a * g + h",
        "y ~ g * h + a:b",
        "y ~ g * k + b:h + a:g",
        "y ~ poly(a, 2) * g",
        "y ~ k:poly(a, 2):h + b",
        "y ~ C(g, contr.sum) * a + C(h, contr.helmert):k + k",
        "y ~ g:h",
        "y ~ a + b + I(a - b) + g + offset(c)",
        "y ~ g + I(as.numeric(g) > 4) + I(0 * a) + b",
    ],
)
def test_cross_products_serve_ordinary_designs_and_match_lapack(formula, weights):
    data, _ = draw(1)
    layout, block = problem(formula, data, weights=weights)
    assert not reduce_rows(layout, block, TOL).by_qr
    assert_routes_agree(layout, block, rtol=1e-10)

    fit = lm(formula, data, weights=weights)
    roots = np.sqrt(data[weights].to_numpy()) if weights else np.ones(len(data))
    matrix = model_matrix(fit).to_numpy()[:, fit.triangle.kept] * roots[:, None]
    expected = np.linalg.lstsq(matrix, block.net_responses()[0] * roots)[0]
    np.testing.assert_allclose(coef(fit).dropna(), expected, atol=1e-10)


HARD = {
    "large offsets": lambda d, r: d.assign(a=d["a"] + 1e6, y=d["y"] + 1e8),
    "offset past the rank rule": lambda d, r: d.assign(a=d["a"] + 1e8),
    "correlated": lambda d, r: d.assign(b=d["a"] + 10 ** r.uniform(-6, -1) * d["b"]),
    "nearly aliased": lambda d, r: d.assign(b=d["a"] + 10 ** r.uniform(-9, -6) * d["b"]),
    "twins and their difference": lambda d, r: d.assign(
        b=d["a"] + 10 ** r.uniform(-6, -2) * d["b"], c=lambda d: d["b"] - d["a"]
    ),
    "sorted": lambda d, r: d.sort_values("a"),
    "drifting": lambda d, r: d.assign(a=d["a"] + np.exp(np.linspace(0, 20, len(d)))),
    "one outlier": lambda d, r: d.assign(a=np.where(np.arange(len(d)) == 0, 1e9, d["a"])),
    "wild weights": lambda d, r: d.assign(w=10 ** r.uniform(-6, 6, len(d))),
    "few heavy rows": lambda d, r: d.assign(w=np.where(np.arange(len(d)) % 1000 == 7, 1e12, 1)),
    "mostly zero weights": lambda d, r: d.assign(w=1.0 * (np.arange(len(d)) % 35 == 3)),
    "near-perfect fit": lambda d, r: d.assign(y=d["a"] - d["b"] + 1e-6 * d["e"]),
    "constant column": lambda d, r: d.assign(b=0.1),
}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("case", HARD)
def test_routes_agree_on_hard_cases(case, seed):
    data = HARD[case](*draw(seed))
    assert_routes_agree(*problem("y ~ a + b + c + g", data, weights="w"), rtol=1e-8)


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize(
    "formula",
    [
        "y ~ I(a + 500) + I((a + 500)^2) + g",
        "y ~ g + a + I(a + b/2000) + I(2 * a) + h + c",
        "y ~ 0 + g + I(a + 1000)",
    ],
)
def test_correlated_numbers_do_not_send_a_large_factor_to_qr(formula, weights):
    layout, block = problem(formula, draw(3)[0], weights=weights)
    assert not reduce_rows(layout, block, TOL).by_qr
    assert_routes_agree(layout, block, rtol=1e-11)


@pytest.mark.parametrize("formula", ["y ~ poly(a, b, c, degree = 3)", "y ~ a + b + g + h"])
def test_one_pass_is_enough_for_a_large_well_conditioned_job(formula):
    layout, block = problem(formula, draw(4, 60_000)[0], weights="w")
    assert least_squares(layout, block, TOL).residuals is None
    assert_routes_agree(layout, block, rtol=1e-13)


def test_a_large_close_fit_keeps_its_residual_sum_of_squares():
    data = draw(4, 60_000)[0].eval("y = a - b + e / 1e5")
    assert_routes_agree(*problem("y ~ a + b + g + h", data), rtol=1e-9)


def exact_solution(matrix, response):
    """Gauss-Jordan elimination on the normal equations, in fractions."""
    rows = np.vectorize(Fraction, otypes=[object])(np.column_stack([matrix, response]))
    system = rows[:, :-1].T @ rows
    for k in range(len(system)):
        system[k] /= system[k, k]
        others = np.arange(len(system)) != k
        system[others] -= np.outer(system[others, k], system[k])
    return system[:, -1].astype(float)


@pytest.mark.parametrize("seed", range(12))
def test_ill_conditioned_small_jobs_keep_fourteen_digits(seed):
    random = np.random.default_rng(seed)
    x = random.uniform(1, 20, 25)
    data = pd.DataFrame({"x": x, "y": np.polyval(np.ones(6), x)})
    data["y"] += 10 ** random.uniform(-3, 7) * random.normal(size=25)
    fit = lm("y ~ poly(x, 5, raw = TRUE)", data)
    np.testing.assert_allclose(coef(fit), exact_solution(model_matrix(fit), data["y"]), rtol=1e-14)


@pytest.mark.parametrize("rows", [50, 9000], ids="rows={}".format)
@pytest.mark.parametrize(
    ("a", "b", "y"), [(200, 0, 0), (-200, 0, 0), (200, -200, 0), (0, 0, 200), (-200, -200, -200)]
)
def test_extreme_scales_change_only_the_units(rows, a, b, y):
    data, _ = draw(2, rows)
    plain = summary(lm("y ~ a + b", data))
    units = {"a": 10.0**a, "b": 10.0**b, "y": 10.0**y}
    scaled = summary(lm("y ~ a + b", data.assign(**{v: data[v] * u for v, u in units.items()})))
    expected = plain.coefficients.to_numpy(copy=True)
    expected[:, :2] *= units["y"] / np.array([[1], [units["a"]], [units["b"]]])
    np.testing.assert_allclose(scaled.coefficients, expected, rtol=1e-9)
    assert scaled.r_squared == pytest.approx(plain.r_squared, rel=1e-12)


def estimates(seed):
    return lm("y ~ a * g + h", draw(seed)[0]).estimates.tobytes()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_runs_threads_and_forks_give_the_same_bits():
    alone = [estimates(seed) for seed in range(4)]
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(estimates, range(4))) == alone
    if "fork" in multiprocessing.get_all_start_methods():
        context = multiprocessing.get_context("fork")
        answers = context.SimpleQueue()
        context.Process(target=lambda: answers.put(estimates(0)), daemon=True).start()
        assert answers.get() == alone[0]


def test_a_large_mean_costs_sigma_no_digits():
    assert sigma(lm("y ~ 1", {"y": 2.0**40 + np.array([1, 2, 4, 5, 8.0])})) == pytest.approx(
        7.5**0.5, rel=1e-14
    )


@pytest.mark.parametrize("rows", [50, 9000], ids="rows={}".format)
def test_a_product_that_overflows_is_refused(rows):
    data = draw(2, rows)[0].eval("a = a * 1e200").eval("b = b * 1e200")
    with pytest.raises(PylmError, match="too large"):
        lm("y ~ c + a:b + e", data)
