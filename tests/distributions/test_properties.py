import inspect
import math
import tracemalloc
import warnings

import numpy as np
import pandas as pd
import pytest
from scipy import special
from scipy.integrate import quad

from pylm import c
from pylm.distributions.catalogue import BY_NAME
from pylm.distributions.chi_squared import dchisq, pchisq
from pylm.distributions.counts import dbinom, dpois, qbinom
from pylm.distributions.normal import dnorm, pnorm, qnorm
from pylm.distributions.student import dt, pt
from pylm.errors import ArgumentError, PylmWarning

LAWS = [
    ("norm", (1, 2)),
    ("logis", (1, 2)),
    ("t", (6.5,)),
    ("t", (np.inf,)),
    ("t", (6.5, 1.5)),
    ("chisq", (40,)),
    ("chisq", (40, 9)),
    ("chisq", (1e8,)),
    ("f", (30, 12)),
    ("f", (30, 12, 9)),
    ("f", (np.inf, 12)),
    ("gamma", (20, 3)),
    ("lnorm", (1, 0.5)),
    ("weibull", (8, 2)),
]


@pytest.mark.parametrize("lower_tail", [True, False])
@pytest.mark.parametrize(("name", "parameters"), LAWS, ids=str)
def test_quantiles_invert_probabilities_past_underflow(name, parameters, lower_tail):
    p, q = (BY_NAME[kind + name] for kind in "pq")
    logged = -np.array([1e-30, 1e-3, 0.7, 5, 14, 90, 110, 700, 2000])
    switches = {"lower_tail": lower_tail, "log_p": True}
    back = p(q(logged, *parameters, **switches), *parameters, **switches)
    np.testing.assert_allclose(back, logged, rtol=1e-9)


@pytest.mark.parametrize(
    ("name", "parameters"),
    [*LAWS, ("beta", (2, 5)), ("beta", (2, 5, 9)), ("cauchy", (1, 2))],
    ids=str,
)
def test_density_integrates_to_probability(name, parameters):
    d, q = (BY_NAME[kind + name] for kind in "dq")
    low, high = q([0.2, 0.9], *parameters)
    nodes, weights = np.polynomial.legendre.leggauss(40)
    heights = d(low + (high - low) * (nodes + 1) / 2, *parameters)
    assert weights @ heights * (high - low) / 2 == pytest.approx(0.7, rel=1e-9)


COUNTS = [
    ("binom", (300, 0.3)),
    ("pois", (40,)),
    ("nbinom", (2.5, 0.2)),
    ("geom", (0.2,)),
    ("hyper", (200, 300, 150)),
]


@pytest.mark.parametrize(("name", "parameters"), COUNTS, ids=str)
def test_probabilities_of_counts_add_up_to_their_tails(name, parameters):
    d, p = (BY_NAME[kind + name] for kind in "dp")
    counts = np.arange(150)
    summed = np.cumsum(d(counts, *parameters))
    np.testing.assert_allclose(p(counts, *parameters), summed, rtol=1e-11)


@pytest.mark.parametrize("lower_tail", [True, False])
@pytest.mark.parametrize(("name", "parameters"), COUNTS, ids=str)
def test_the_quantile_at_a_step_is_its_count(name, parameters, lower_tail):
    p, q = (BY_NAME[kind + name] for kind in "pq")
    counts, switches = np.arange(150), {"lower_tail": lower_tail, "log_p": True}
    back = q(p(counts, *parameters, **switches), *parameters, **switches)
    np.testing.assert_array_equal(back, counts)


def test_quantiles_of_counts_go_past_the_largest_integer():
    # At such a mean the negative binomial is a gamma, and the Poisson is a normal.
    gamma = special.gammaincinv(2, 0.5) / 2
    assert BY_NAME["qnbinom"](0.5, 2, mu=1e20) == pytest.approx(gamma * 1e20, rel=1e-12)
    assert BY_NAME["qpois"](0.1, 1e20) - 1e20 == pytest.approx(qnorm(0.1) * 1e10, rel=1e-5)
    with pytest.warns(PylmWarning, match="NaNs produced"):
        assert math.isnan(BY_NAME["qnbinom"](0.5, 2, mu=np.inf))


def test_a_beta_with_tiny_equal_shapes_is_symmetric():
    assert BY_NAME["pbeta"](0.5, 1e-200, 1e-200) == pytest.approx(0.5)


def test_a_certain_count_is_every_quantile_past_underflow():
    assert list(qbinom(-2000, 7, [0, 1], log_p=True)) == [0, 7]


@pytest.mark.parametrize("name", BY_NAME)
def test_any_one_argument_may_be_the_vector_or_be_missing(name):
    function = BY_NAME[name]
    numbers = {"x": 1, "p": 0.3, "prob": 0.4, "min": 0, "ncp": 0}
    given = {
        key: numbers.get(key, 3)
        for key in inspect.signature(function).parameters
        if key not in ("log", "lower_tail", "log_p", "mu") and (key, name[1:]) != ("rate", "gamma")
    }
    single = function(**given)
    for key, value in given.items():
        np.testing.assert_allclose(
            function(**given | {key: [value] * 2}), [single] * 2, strict=True
        )
        found = function(**given | {key: [value, np.nan]})
        np.testing.assert_allclose(found, [single, np.nan], err_msg=key)


def test_the_tail_on_two_degrees_of_freedom_is_exponential():
    q = np.array([1e-9, 3, 1500, 1e7])
    np.testing.assert_allclose(pchisq(q, 2, lower_tail=False, log_p=True), -q / 2, rtol=1e-13)


def test_a_noncentral_chi_squared_on_one_degree_of_freedom_is_a_squared_normal():
    # R's own sum stops short this far out, so the reference is the identity.
    z, shift = np.array([1, 10, 17, 30]), 2.5
    expected = pnorm(-z, mean=shift) + pnorm(z, mean=shift, lower_tail=False)
    np.testing.assert_allclose(pchisq(z**2, 1, shift**2, lower_tail=False), expected, rtol=1e-11)


def test_the_result_takes_the_form_of_the_input():
    named = pd.Series({"a": 0.0, "b": np.inf})
    assert type(pt(np.float32(1), np.int64(3))) is float
    assert type(pt([1], 3)) is np.ndarray
    pd.testing.assert_series_equal(pnorm(named), pd.Series({"a": 0.5, "b": 1.0}))
    pd.testing.assert_series_equal(pnorm(0, mean=named), pd.Series({"a": 0.5, "b": 0.0}))
    pd.testing.assert_frame_equal(pnorm(named.to_frame()), pnorm(named).to_frame())
    assert pt([], [1, 2]).shape == (0,)


def test_the_result_for_a_named_vector_still_pairs_by_position():
    assert (pnorm(c(a=0, b=np.inf)) - pnorm(c(x=0, y=0))).to_dict() == {"a": 0, "b": 0.5}


def test_a_vector_recycles_down_the_columns_of_a_matrix():
    matrix = np.array([[1.0, 1.0], [2.0, 2.0]])
    np.testing.assert_array_equal(pnorm(matrix, mean=[1, 2]), np.full((2, 2), 0.5))


def test_missing_values_pass_through_without_a_warning():
    with warnings.catch_warnings(action="error"):
        found = pnorm(pd.Series([0, None], dtype="Int64"))
    np.testing.assert_array_equal(found, [0.5, np.nan])


def test_the_warning_points_at_the_callers_line():
    with pytest.warns(PylmWarning, match="NaNs produced") as invalid:
        qnorm(2)
    with pytest.warns(PylmWarning, match="non-integer x = 2.5") as fractional:
        dpois(2.5, 1)
    assert invalid[0].filename == fractional[0].filename == __file__


@pytest.mark.parametrize(
    ("args", "kwargs"),
    [((1, 0), {"mean": 2}), ((1,), {"sigma": 2}), ((), {})],
    ids=["mean twice", "unknown name", "no x"],
)
def test_a_malformed_call_is_a_type_error(args, kwargs):
    with pytest.raises(TypeError):
        dnorm(*args, **kwargs)


@pytest.mark.parametrize(
    "shapes", [((3, 1), (2,)), ((3, 1), (1, 3)), ((4, 2), (1, 2)), ((2,), (5, 1))], ids=str
)
def test_shapes_that_are_meant_to_broadcast_are_refused(shapes):
    with pytest.raises(ArgumentError, match="not broadcast"):
        dnorm(*map(np.ones, shapes))


@pytest.mark.parametrize("shapes", [((3, 1), (3,)), ((3, 2), (3, 1)), ((1, 3), (3,))], ids=str)
def test_a_column_or_a_row_pairs_with_a_vector_of_its_length(shapes):
    assert dnorm(*map(np.ones, shapes)).shape == shapes[0]


def test_a_masked_value_is_missing():
    np.testing.assert_array_equal(pnorm(np.ma.array([0, 7], mask=[0, 1])), [0.5, np.nan])


@pytest.mark.parametrize("df", [0.01, 0.5, 5, 1e3, 1e7, 1e12], ids="df={}".format)
def test_the_noncentral_t_density_tends_to_the_central(df):
    x = np.array([-1e200, -40, -3, -1e-5, 0, 2e-8, 1, 9])
    np.testing.assert_allclose(dt(x, df, 1e-30, log=True), dt(x, df, log=True), rtol=1e-9)


@pytest.mark.parametrize("ncp", [-6, 0.5, 3, 8, 30], ids="ncp={}".format)
def test_the_noncentral_t_density_on_one_degree_of_freedom_has_a_closed_form(ncp):
    x = np.array([-300, -2, -1e-7, 0, 1e-7, 0.3, 4, 50])
    b = ncp * x / np.hypot(1, x)
    # This is ∫ y·exp(by − y²/2) dy over y > 0.
    integral = 1 + b * np.sqrt(np.pi / 2) * special.erfcx(-b / np.sqrt(2))
    expected = np.exp(-(ncp**2) / 2) * integral / (np.pi * (1 + x**2))
    np.testing.assert_allclose(dt(x, 1, ncp), expected, rtol=1e-11)


@pytest.mark.parametrize(("t", "ncp"), [(2e6, 1e6), (5e3, 1e4), (1, 45), (1e-3, 30), (3, 20)])
def test_the_noncentral_t_on_two_degrees_of_freedom_has_a_closed_form(t, ncp):
    radius = math.hypot(t, math.sqrt(2))
    positive = math.log(t / radius) - (ncp / radius) ** 2 + special.log_ndtr(ncp * t / radius)
    expected = np.logaddexp(special.log_ndtr(-ncp), positive)
    assert pt(t, 2, ncp, log_p=True) == pytest.approx(expected, rel=1e-10)
    assert pt(-t, 2, -ncp, lower_tail=False) == pytest.approx(math.exp(expected), rel=1e-10, abs=0)


@pytest.mark.parametrize("df", [0.5, 10, 1e4], ids="df={}".format)
def test_the_noncentral_t_tail_across_zero_is_the_integral_of_its_density(df):
    expected = quad(dt, -np.inf, -3, (df, 8), epsabs=0, epsrel=1e-11, limit=200)[0]
    assert pt(-3, df, 8) == pytest.approx(expected, rel=1e-9, abs=0)


@pytest.mark.parametrize("size", [100, 101, 1000], ids="size={}".format)
def test_binomial_probabilities_are_exact_on_both_sides_of_a_large_size(size):
    expected = [math.comb(size, k) * 3**k * 5 ** (size - k) / 8**size for k in range(size + 1)]
    found = dbinom(np.arange(size + 1), size, 3 / 8)
    np.testing.assert_allclose(found, expected, rtol=1e-11, atol=1e-300)


def test_a_noncentral_series_takes_memory_for_a_block_of_values_only():
    x = np.linspace(1, 9, 30_000)
    tracemalloc.start()
    dchisq(x, 4, ncp=3)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 80e6
