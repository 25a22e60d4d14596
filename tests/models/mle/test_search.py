"""The search finds known maxima, and claims none that is not there."""

import warnings

import numpy as np
import pytest

from pylm import PylmError, PylmWarning, confint, mle, runif, set_seed, summary
from pylm.datasets import cars
from tests.models.mle.problems import has_four_digits, load, minuslogl

SPEED, DISTANCE = cars["speed"].to_numpy(float), cars["dist"].to_numpy(float)


# As it is written, that likelihood grows without limit where its shapes are negative.
PROBLEMS = [each for each in load("first") + load("further") if each["id"] != "a lopsided beta"]


@pytest.mark.parametrize("problem", PROBLEMS, ids=lambda problem: problem["id"])
def test_estimates_and_errors_have_four_digits(problem):
    fit = mle(minuslogl(problem), problem["start"])
    assert fit.converged
    assert has_four_digits(problem, fit.coef, np.sqrt(np.diag(fit.vcov)))


def logistic(y, predictor):
    return np.sum(np.logaddexp(0, (1 - 2 * y) * predictor))


def normal(y, mean, sd):
    return np.sum(np.log(sd) + ((y - mean) / sd) ** 2 / 2)


WITHOUT_A_MAXIMUM = {
    "separated classes": lambda a=0, b=0: logistic(SPEED > 15, a + b * SPEED),
    "classes that only touch": lambda a=0, b=0: logistic(
        np.array([0, 0, 0, 1, 1, 1]), a + b * np.array([1, 2, 3, 3, 4, 5])
    ),
    "a group without events": lambda a=0, b=0: np.sum(np.exp([a, a + b])) - 7 * a,
    "no events at all": lambda a=0: 10 * np.exp(a),
    "a sum of parameters": lambda a=0, b=0, s=1: normal(DISTANCE, a + b, s),
    "a product of parameters": lambda a=1, b=1, s=1: normal(DISTANCE, a * b * SPEED, s),
    "one predictor in two units": lambda a=0, b=0, s=1: normal(
        DISTANCE, a * SPEED + b * (SPEED * 1.609), s
    ),
    "an unused parameter": lambda m=0, s=1, unused=1: normal(DISTANCE, m, s),
    "an exact fit": lambda b=1, s=1: normal(2 * SPEED, b * SPEED, s),
    "the wrong sign": lambda m=0, s=1: -normal(DISTANCE, m, s),
    "a straight line": lambda a=1: -a,
    "a saddle": lambda a=0, b=0: a * a - b * b,
    "no curvature": lambda a=1: 5 + (a - 3) ** 4,
    "a kink": lambda m=0: np.sum(np.abs(DISTANCE[1:] - m)),
    "an edge": lambda top=200: 50 * np.log(top) if top >= DISTANCE.max() else np.inf,
}


@pytest.mark.parametrize("name", WITHOUT_A_MAXIMUM)
def test_what_has_no_regular_maximum_is_a_failure(name):
    with pytest.warns(PylmWarning, match="did not converge"):
        fit = mle(WITHOUT_A_MAXIMUM[name])
    assert not fit.converged
    assert fit.details.convergence == 1
    assert fit.vcov.isna().all(axis=None)
    assert "did not converge" in repr(fit)
    assert "did not converge" in repr(summary(fit))
    with pytest.raises(PylmError, match="no maximum"):
        confint(fit)


def test_a_failure_still_gives_the_best_point():
    with pytest.warns(PylmWarning):
        fit = mle(WITHOUT_A_MAXIMUM["a kink"])
    assert fit.coef["m"] == pytest.approx(np.median(DISTANCE[1:]))


def test_a_start_on_a_saddle_is_left():
    fit = mle(lambda a=0, b=0: a * a + (b * b - 1) ** 2)
    np.testing.assert_allclose(np.abs(fit.coef), [0, 1], atol=1e-7)


def test_other_starts_leave_the_random_stream_alone():
    set_seed(1)
    expected = runif(1)
    set_seed(1)
    with pytest.warns(PylmWarning):
        mle(WITHOUT_A_MAXIMUM["an unused parameter"])
    assert runif(1) == expected


@pytest.mark.parametrize("seed", range(12))
def test_bounded_quadratics_meet_the_conditions_for_a_minimum(seed):
    rng = np.random.default_rng(seed)
    units, root, centre = 10 ** rng.uniform(-5, 5, 4), rng.normal(size=(6, 4)), rng.normal(size=4)
    with warnings.catch_warnings(action="ignore", category=PylmWarning):
        fit = mle(
            lambda b: np.sum((root @ (b / units - centre)) ** 2) / 2,
            {"b": units * (seed % 2)},
            lower=0,
            upper=units,
        )
    found = fit.coef.to_numpy() / units
    slopes = root.T @ root @ (found - centre)
    assert fit.converged
    np.testing.assert_allclose(found, (found - slopes).clip(0, 1), atol=1e-6)
    np.testing.assert_allclose(
        fit.vcov / np.outer(units, units), np.linalg.inv(root.T @ root), 1e-5
    )


def test_a_bound_at_the_edge_of_the_likelihood_leaves_the_other_errors():
    def minus_log_likelihood(m=0, p=0.5):
        return normal(DISTANCE, m, 10) - 20 * np.log1p(-p) if p >= 0 else np.nan

    with pytest.warns(PylmWarning, match="on the bounds of 'p'"):
        fit = mle(minus_log_likelihood, lower={"p": 0})
    np.testing.assert_allclose(fit.coef, [DISTANCE.mean(), 0])
    np.testing.assert_allclose(np.diag(fit.vcov), [2, np.nan], 1e-6)


@pytest.mark.parametrize("gap", [1e-2, 1e-3, 1e-4, 1e-5], ids="gap={}".format)
def test_a_maximum_just_inside_a_bound_is_found(gap):
    mean, sd = DISTANCE.mean(), DISTANCE.std()
    fit = mle(lambda m=50, s=1: normal(DISTANCE, m, s), lower=[mean - gap, 0])
    np.testing.assert_allclose(fit.coef, [mean, sd], 1e-7)
    np.testing.assert_allclose(np.diag(fit.vcov), [sd**2 / 50, sd**2 / 100], 1e-4)


def saturating(top, rate):
    return normal(5 * -np.expm1(-0.1 * SPEED), top * -np.expm1(-rate * SPEED), 1)


@pytest.mark.parametrize("start", [(0, 0), (1, 50), (0, 50)], ids=str)
def test_a_level_corner_or_edge_of_the_bounds_is_left(start):
    fit = mle(saturating, start, lower=0, upper=50)
    assert fit.converged
    np.testing.assert_allclose(fit.coef, [5, 0.1], 1e-6)


@pytest.mark.parametrize("lower", [[0, 0], [0, -np.inf]], ids=str)
def test_a_saddle_on_the_bounds_is_left(lower):
    fit = mle(lambda a=0, b=0: (a * b - 1) ** 2 + 0.01 * (a - b) ** 2, lower=lower)
    np.testing.assert_allclose(fit.coef, [1, 1], 1e-6)


@pytest.mark.parametrize("name", ["an unused parameter", "a product of parameters"])
def test_a_bound_does_not_identify_a_parameter(name):
    with pytest.warns(PylmWarning, match="did not converge"):
        assert not mle(WITHOUT_A_MAXIMUM[name], [0, 1, 1], lower=0).converged


def test_a_maximum_on_a_bound_needs_no_slope():
    with pytest.warns(PylmWarning, match="on the bounds of 'spread'"):
        fit = mle(lambda m=0, spread=1: normal(SPEED, m, np.hypot(10, spread)), lower=0)
    assert fit.converged
    np.testing.assert_allclose(fit.coef, [15.4, 0], 1e-6)


def test_a_missing_minus_sign_is_suggested():
    with pytest.warns(PylmWarning, match="minus sign"):
        mle(WITHOUT_A_MAXIMUM["the wrong sign"])
