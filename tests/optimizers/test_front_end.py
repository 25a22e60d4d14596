import warnings

import numpy as np
import pandas as pd
import pytest

from pylm import PylmWarning, optim, optimHess, set_seed

METHODS = ["Nelder-Mead", "BFGS", "CG", "L-BFGS-B", "SANN", "GD"]


def bowl(p):
    return (p[0] - 2) ** 2 + 3 * (p[1] + 1) ** 2 + 5


def run(par, fn, method, **control):
    set_seed(1)
    return optim(par, fn, method=method, control={"maxit": 150} | control)


@pytest.mark.parametrize("method", METHODS)
def test_an_objective_that_edits_its_argument_harms_nothing(method):
    def spoiler(p):
        value = bowl(p)
        p[:] = np.nan
        return value

    start = np.array([0.5, 0.5])
    assert repr(run(start, spoiler, method)) == repr(run(start, bowl, method))
    assert start.tolist() == [0.5, 0.5]


def test_a_gradient_may_reuse_its_buffer():
    buffer = np.empty(2)

    def slope(p):
        buffer[:] = 2 * (p[0] - 2), 6 * (p[1] + 1)
        return buffer

    reused = optim([0, 0], bowl, slope, method="BFGS", hessian=True)
    fresh = optim([0, 0], bowl, lambda p: slope(p).copy(), method="BFGS", hessian=True)
    assert repr(reused) == repr(fresh)


@pytest.mark.parametrize(
    "start",
    [(1, 2), np.float32([1, 2]), np.int8([1, 2]), pd.Series([1, 2], dtype="Int64"), range(1, 3)],
    ids=["tuple", "float32", "int8", "nullable Series", "range"],
)
def test_any_numeric_start_means_the_same(start):
    assert repr(optim(start, bowl)) == repr(optim([1.0, 2.0], bowl))


@pytest.mark.parametrize(
    "wrap",
    [float, np.array, np.atleast_2d, pd.Series, lambda x: [x]],
    ids=["float", "array", "matrix", "Series", "list"],
)
def test_the_result_may_be_an_array_of_one(wrap):
    assert repr(optim([1, 2], lambda p: wrap(bowl(p)))) == repr(optim([1, 2], bowl))


@pytest.mark.parametrize("name", ["x", "data", "f", "self", "function", "extra", "args", "names"])
def test_further_arguments_reach_fn_and_gr_under_any_name(name):
    def fn(p, **given):
        return np.sum((p - given[name]) ** 2)

    def gr(p, **given):
        return 2 * (p - given[name])

    assert optim([0, 0], fn, gr, method="BFGS", **{name: 3}).par == pytest.approx([3, 3])
    assert optimHess([0, 0], fn, **{name: 3}).to_numpy() == pytest.approx(2 * np.eye(2), abs=1e-6)


@pytest.mark.parametrize("method", METHODS)
def test_an_exception_passes_through_untouched(method):
    raised, calls = StopIteration("mine"), []

    def fn(p):
        calls.append(p)
        if len(calls) == 7:
            raise raised
        return bowl(p)

    with pytest.raises(StopIteration) as caught:
        run([0, 0], fn, method)
    assert caught.value is raised


@pytest.mark.parametrize("method", METHODS)
def test_fn_keeps_the_callers_floating_point_settings(method):
    seen = []
    with np.errstate(divide="raise", over="ignore", invalid="warn"):
        expected = np.geterr()
        run([0, 0], lambda p: seen.append(np.geterr()) or bowl(p), method, maxit=3)
    assert seen
    assert all(settings == expected for settings in seen)


def test_numpy_warns_inside_fn_and_nowhere_else():
    with pytest.warns(RuntimeWarning, match="log"):
        optim([3, 2], lambda p: np.sum(p - 0.01 * np.log(p)))
    with warnings.catch_warnings(action="error"):
        optim([1e300, 1e300], lambda p: -abs(p[0]))


@pytest.mark.parametrize("method", ["BFGS", "L-BFGS-B"])
def test_calls_nest(method):
    def profile(a):
        return optim(0, lambda b: bowl([a[0], b[0]]), method=method).value

    assert optim(0, profile, method=method).par == pytest.approx([2], abs=1e-4)


def test_an_unknown_control_key_warns_at_the_users_line():
    with pytest.warns(PylmWarning, match="control: maxiter; did you mean 'maxit'") as caught:
        optim([0, 0], bowl, control={"maxiter": 5})
    assert caught[0].filename == __file__


@pytest.mark.parametrize("key", ["warn.1d.NelderMead", "warn_1d_NelderMead"])
def test_the_one_dimension_warning_can_be_turned_off(key):
    with warnings.catch_warnings(action="error"):
        assert optim(1, lambda x: x * x, control={key: False}).convergence == 0


def test_no_iterations_give_the_start():
    assert run([1, 2], bowl, "Nelder-Mead", maxit=0).par.tolist() == [1, 2]


@pytest.mark.parametrize("method", METHODS)
def test_the_path_holds_iterates_on_the_users_scale(method):
    control = {"path": True, "parscale": [2, 0.5], "fnscale": -4}
    fit = run({"a": 0, "b": 1}, lambda p: -bowl(p), method, **control)
    assert list(fit.path) == ["a", "b", "value"]
    assert fit.path.iloc[0].tolist() == [0, 1, -21]
    assert fit.path["value"].to_numpy() == pytest.approx(-bowl(fit.path.to_numpy().T))
    assert fit.path["value"].max() == fit.value
    without = run({"a": 0, "b": 1}, lambda p: -bowl(p), method, **control | {"path": False})
    assert without.path is None
    assert repr(without) == repr(fit)


def test_the_path_of_brent_ends_at_the_answer():
    control = {"path": True}
    fit = optim(0, lambda x: np.cosh(x - 1), method="Brent", lower=-3, upper=3, control=control)
    assert fit.path.iloc[-1].tolist() == pytest.approx([1, 1], abs=1e-6)


def test_a_large_count_prints_as_an_integer():
    fit = optim(0, lambda x: 1.0, lambda x: x, method="SANN", control={"maxit": 1e5})
    assert "  100000       NA " in repr(fit)
    assert np.isnan(fit.counts["gradient"])


def test_the_hessian_after_annealing_does_not_take_proposals_for_gradients():
    control = {"maxit": 5}
    fit = optim([0, 0], bowl, lambda p: p + 0.1, method="SANN", control=control, hessian=True)
    assert fit.hessian.to_numpy() == pytest.approx(np.diag([2, 6]), abs=1e-6)
