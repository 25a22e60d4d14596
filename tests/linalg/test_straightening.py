"""Ill-conditioned designs with large factors get QR's answer and R's rank, without QR."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

from pylm import glm, lm, poisson
from pylm.linalg import reduction
from pylm.linalg.least_squares import least_squares
from pylm.linalg.reduction import reduce_rows


def draw(seed, rows=2500, levels=24):
    random = np.random.default_rng(seed)
    g, h = random.integers(levels, size=rows), random.integers(9, size=rows)
    g[:3] = levels, levels + 1, levels + 1  # Too few rows for a slope, and for a curve.
    data = pd.DataFrame(random.normal(size=(rows, 3)), columns=["a", "e", "y"])
    return data.assign(
        g=pd.Categorical(g),
        h=pd.Categorical(h),
        region=pd.Categorical(g // 2),
        size=random.normal(size=levels + 2)[g],
        year=random.integers(2011, 2016, rows),
        w=random.uniform(0.5, 2, rows),
        faint=np.where(g == 0, 1e-12, 1.0),
        count=random.poisson(2, rows) * (g != 0),
    )


def assert_like_qr(formula, data, rtol, weights=None, tol=1e-7):
    fit = lm(formula, data, weights=weights, tol=tol)
    layout, block = fit.design.layout, fit.response_block()
    assert not reduce_rows(layout, block, tol).by_qr
    qr = least_squares(layout, block, tol, use_qr=True)
    np.testing.assert_array_equal(fit.triangle.kept, qr.triangle.kept)
    errors = qr.triangle.standard_errors(qr.triangle.residual_norms[0] / fit.df_residual**0.5)
    np.testing.assert_allclose(fit.triangle.standard_errors(fit.residual_scale), errors, rtol)
    kept = fit.triangle.kept
    assert np.abs((fit.estimates - qr.coefficients[:, 0])[kept] / errors).max() < rtol
    # The aliased columns of R matter too, since submodels are found from them.
    found, expected = (each.factor.T @ each.factor for each in (fit.triangle, qr.triangle))
    lengths = np.sqrt(expected.diagonal()) + 1e-300
    assert np.abs((found - expected) / lengths / lengths[:, None]).max() < 1e-9


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize(
    ("formula", "rtol"),
    [
        ("y ~ g * year", 1e-10),
        ("y ~ 0 + g / year", 1e-10),
        ("y ~ a + g / year", 1e-10),
        ("y ~ size + g * year + h * year", 1e-9),
        ("y ~ region + g * year", 1e-10),
        ("y ~ g * h + g:year", 1e-9),
        ("y ~ g:a + g:I(a + e / 1e5)", 1e-8),
        ("y ~ g * I(size + e / 1e4)", 1e-8),
        ("y ~ C(h, contr.sum) * year", 1e-10),
        ("y ~ C(h, contr.sum) / year", 1e-9),
        ("y ~ h * (year + I(year^2))", 1e-7),
        ("y ~ g * poly(year - 1900, 2, raw = TRUE)", 1e-8),
    ],
)
def test_slopes_within_levels_on_a_covariate_far_from_zero(formula, rtol, weights):
    assert_like_qr(formula, draw(0), rtol, weights)


@pytest.mark.parametrize("seed", range(3))
def test_heavy_tails_that_put_a_covariate_in_a_few_levels(seed):
    data = draw(seed, levels=60).eval("x = exp(4 * a)")
    assert_like_qr("y ~ g * (x + I(x^2))", data, 1e-8)


@pytest.mark.parametrize("digits", [2, 3, 4, 5, 6, 9, 11, 14], ids="digits={}".format)
@pytest.mark.parametrize(
    "formula", ["y ~ x + g", "y ~ g + x + a", "y ~ x + region + g + h", "y ~ g + x + I(2 * x) + e"]
)
def test_a_covariate_that_is_nearly_constant_within_levels(formula, digits):
    data = draw(digits)
    data["x"] = data["size"] + data["e"] / 10**digits
    assert_like_qr(formula, data, 1e-13 * 10**digits if 3 < digits < 7 else 1e-9)


@pytest.mark.parametrize(("share", "is_kept"), [(0.97e-7, False), (1.03e-7, True)])
def test_a_column_is_aliased_if_less_than_tol_of_its_length_is_left(share, is_kept):
    data = draw(1)
    within = data["e"] - data.groupby("g", observed=True)["e"].transform("mean")
    data["x"] = data["size"] + 5
    data["x"] += share * np.linalg.norm(data["x"]) * within / np.linalg.norm(within)
    assert np.isfinite(lm("y ~ g + x", data).estimates[-1]) == is_kept
    assert_like_qr("y ~ g + x", data, 1e-6)


@pytest.mark.parametrize("formula", ["y ~ g + x + e", "y ~ x + g * year", "y ~ g * x + g:I(x^2)"])
def test_nothing_is_regressed_on_a_column_that_a_large_tol_drops(formula):
    data = draw(2).eval("x = size + e / 1e5")
    assert_like_qr(formula, data, 1e-8, tol=3e-4)


@pytest.mark.parametrize("formula", ["y ~ a + g", "y ~ g * a + h", "y ~ g + size + year"])
def test_a_reference_level_with_almost_no_weight(formula):
    assert_like_qr(formula, draw(3), 1e-7, "faint")


@pytest.mark.parametrize("formula", ["count ~ a + g", "count ~ size + g + h"])
def test_a_reference_level_with_no_events(formula, monkeypatch):
    data = draw(4)
    with monkeypatch.context() as patched:
        patched.setattr(reduction, "_by_qr", None)
        fit = glm(formula, poisson, data)
    monkeypatch.setattr(reduction, "SMALL_JOB", np.inf)
    qr = glm(formula, poisson, data)
    assert fit.iter == qr.iter
    np.testing.assert_allclose(fit.estimates, qr.estimates, rtol=1e-7)
    np.testing.assert_allclose(*(f.triangle.standard_errors() for f in (fit, qr)), rtol=1e-7)
    assert fit.deviance == pytest.approx(qr.deviance, rel=1e-12)


@pytest.mark.parametrize("formula", ["y ~ g / year", "y ~ g + I(size + e / 1e5)"])
def test_partitions_are_straightened_alike(formula, monkeypatch):
    data = draw(5)
    whole = lm(formula, data)
    monkeypatch.setattr(reduction, "_by_qr", None)
    parts = lm(formula, dd.from_pandas(data, npartitions=3))
    np.testing.assert_allclose(parts.estimates, whole.estimates, rtol=1e-7)
    np.testing.assert_allclose(*(f.triangle.standard_errors() for f in (parts, whole)), rtol=1e-9)
