import numpy as np
import pandas as pd
import pytest

from pylm import PylmError
from pylm.optimizers.named_array import with_names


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
    "derive", [np.sort, np.cumsum, lambda p: np.roll(p, 1), lambda p: np.ones((3, 3)) @ p]
)
def test_a_name_never_points_at_another_element(p, derive):
    with pytest.raises((PylmError, IndexError)):
        derive(p)["a"]


def test_it_works_with_pandas(p):
    frame = pd.DataFrame(np.eye(3))
    assert (frame @ p).tolist() == (frame[0] * 0 + p).tolist() == [3, 1, 2]
