import numpy as np
import pytest

import pylm
from pylm.errors import PylmError

X = np.array([1.0, 2, 4, 8])


@pytest.mark.parametrize(
    ("function", "arguments", "keywords", "cause"),
    [
        ("mean", (X, True), {}, "'trim' must be numeric"),
        ("mean", (X, X), {}, "'trim' must be numeric"),
        ("sd", (X, X), {}, "'na_rm' must be True or False"),
        ("median", (X, X), {}, "'na_rm' must be True or False"),
        ("var", (X,), {"use": X}, "'use' should be one of"),
        ("quantile", (X,), {"type": {}}, "'type' must be a whole number"),
        ("poly", (X,), {"coefs": 2}, "'coefs' must be a dict for each variable"),
        ("poly", (X, X), {"coefs": {"alpha": [1], "norm2": [1, 2, 3]}}, "for each variable"),
        ("poly", (X,), {"coefs": {"alpha": [1], "norm2": "a"}}, "non-numeric argument 'coefs'"),
        ("poly", (np.empty((2, 0)),), {}, "no columns"),
        ("data_frame", (), {"x": 1, "row_names": 2}, "'row_names' must be a label for each row"),
        ("which", (X > 1, X), {}, "'arr_ind' must be True or False"),
        ("reformulate", ("x", "y", X), {}, "'intercept' must be True or False"),
        ("na_omit", (2,), {}, "a frame or an array"),
        ("na_fail", (2,), {}, "a frame or an array"),
    ],
)
def test_a_bad_argument_is_named(function, arguments, keywords, cause):
    with pytest.raises(PylmError, match=cause):
        getattr(pylm, function)(*arguments, **keywords)


def test_an_integer_past_the_range_of_floats_is_infinite():
    assert pylm.c(1, -(10**400)).tolist() == [1, -np.inf]


def test_na_omit_takes_vectors_and_matrices():
    assert pylm.na_omit(pylm.c(1, None, 3)).tolist() == [1, 3]
    assert pylm.na_omit(np.array([[1, np.nan], [2, 3]])).tolist() == [[2, 3]]
