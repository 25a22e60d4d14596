import pickle

import numpy as np
import pandas as pd
import pytest

from pylm import PylmError, model_matrix, optim
from pylm.optimizers.named import with_names


@pytest.fixture
def p():
    return with_names(np.array([3.0, 1.0, 2.0]), ("a", "b", "c"))


def test_names_and_positions_both_index(p):
    assert (p["b"], p[1], p[-1]) == (1, 1, 2)
    assert p[["c", "a"]].tolist() == p[pd.Index(["c", "a"])].tolist() == [2, 3]
    p["a"] = 7
    assert [*p] == [7, 1, 2]


def test_names_follow_subsets_copies_and_arithmetic(p):
    assert p[::-1]["a"] == p[p > 1]["a"] == p[[2, 0]]["a"] == p.copy()["a"] == 3
    assert (2 * p + 1)["c"] == 5
    assert type(p.sum()) is type(p @ p) is np.float64


@pytest.mark.parametrize(
    "derive",
    [np.sort, np.cumsum, lambda p: np.roll(p, 1), lambda p: np.ones((3, 3)) @ p],
    ids=["sort", "cumsum", "roll", "matrix product"],
)
def test_a_name_never_points_at_another_element(p, derive):
    with pytest.raises((PylmError, IndexError)):
        derive(p)["a"]


def test_it_works_with_pandas(p):
    frame = pd.DataFrame(np.eye(3))
    assert (frame @ p).tolist() == (frame[0] * 0 + p).tolist() == [3, 1, 2]


x = pd.Series([1.0, 2.0, 4.0, 5.0])
design = np.column_stack([np.ones(4), x, x**2, x**3])


def editing(p):
    p = p.copy()
    p[0] = np.exp(p[0])
    return np.sum((p - 2) ** 2)


@pytest.mark.parametrize(
    "fn",
    [
        lambda p: (p[0] - 1) ** 2 + p[-1] ** 2 + p["b"] ** 2 + np.exp(p)[2],
        lambda p: np.sum(100 * (p[1:] - p[:-1] ** 2) ** 2 + (1 - p[:-1]) ** 2),
        lambda p: np.sum(np.maximum(p[:2], p[[2, 3]]) ** 2) + np.sum(p[:2] > p[2:]),
        lambda p: np.sum((x - p) ** 2) + (p[:2] @ p[2:]) ** 2,
        lambda p: np.sum((x - p[:1]) ** 2) + np.sum((x.to_numpy() * p[1:2]) ** 2),
        lambda p: np.sum((x - design @ p) ** 2),
        lambda p: np.sum((p.reshape(2, 2) - np.eye(2)) ** 2),
        lambda p: np.sum((x - model_matrix("~ poly(x, 3)", {"x": x}) @ p) ** 2),
        editing,
    ],
    ids=[
        "positions and names",
        "slices",
        "lists and comparisons",
        "beside a Series",
        "slice of one",
        "design matrix",
        "reshape",
        "model_matrix",
        "edited in place",
    ],
)
def test_fn_takes_the_result_as_it_took_the_trial_points(fn):
    fit = optim({"a": 0.5, "b": 1, "c": 2, "d": 3}, fn, control={"maxit": 20})
    assert fn(fit.par) == pytest.approx(fit.value, rel=1e-14)


def test_it_is_still_a_series():
    fit = optim({"a": 0, "b": 0}, lambda p: np.sum((p - [1, 2]) ** 2), method="BFGS", hessian=True)
    par = pickle.loads(pickle.dumps(fit.par)).round(4)
    assert isinstance(par, pd.Series)
    assert par.to_dict() == {"a": par.iloc[0], "b": par["b"]} == {"a": 1, "b": 2}
    assert repr(par) == repr(pd.Series({"a": 1.0, "b": 2.0}))
    assert (par @ fit.hessian).round(4).to_dict() == {"a": 2, "b": 4}
    assert pd.DataFrame({"estimate": par}).index.tolist() == ["a", "b"]
    assert par.set_axis([1, 0])[0] == 2
