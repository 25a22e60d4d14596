import pickle

import numpy as np
import pandas as pd
import pytest

from pylm import PylmError, coef, fitted, knn, predict, residuals, summary, update
from pylm.datasets import iris, mtcars, penguins

LINE = pd.DataFrame({"x": [0.1, 0.3, 0.7, 2.0], "y": [1.0, 2, 6, 50], "g": ["b", "A", "b", "a"]})


def test_rows_tied_with_the_last_neighbour_count_too():
    assert predict(knn("y ~ x", LINE, k=1), {"x": [0.2, 0.6]}).tolist() == [1.5, 6]


@pytest.mark.parametrize("rows", [LINE, LINE[::-1]])
def test_a_tied_vote_goes_to_the_earliest_level(rows):
    fit = knn("g ~ x", rows, k=2)
    assert predict(fit, {"x": [0.1]}).tolist() == ["A"]
    assert predict(fit, {"x": [0.1]}, type="prob").iloc[0].to_dict() == {"a": 0, "A": 0.5, "b": 0.5}


def test_predictions_line_up_with_new_rows():
    fit = knn("species ~ bill_len + bill_dep", penguins)
    new = penguins.iloc[[300, 3, 0]]
    classes, shares = predict(fit, new), predict(fit, new, type="prob")
    assert classes.index.equals(new.index)
    assert (classes == new["species"]).tolist() == [True, False, True]
    assert classes.isna().tolist() == shares.isna().all(axis=1).tolist() == [False, True, False]
    assert predict(fit, new.iloc[[1]]).isna().all()
    assert len(fitted(fit)) == 342


def test_a_logical_response_is_classified_as_truth_values():
    assert predict(knn("y > 3 ~ x", LINE, k=1)).tolist() == [False, False, True, True]


@pytest.mark.parametrize(
    ("response", "classes"), [("g", ["A", "b"]), ("factor(g)", ["a", "A", "b"])]
)
@pytest.mark.parametrize(
    "leaving_out", [{"subset": "x < 1"}, {"data": LINE.assign(x=[1, 2, 3, np.nan])}]
)
def test_text_has_the_classes_of_the_fitted_rows_and_a_factor_its_levels(
    response, classes, leaving_out
):
    fit = knn(f"{response} ~ x", **{"data": LINE, **leaving_out}, k=1)
    assert f"Classes: {', '.join(classes)}\n" in repr(fit)
    assert list(predict(fit, LINE, type="prob")) == list(fitted(fit).cat.categories) == classes
    assert fitted(fit).tolist() == ["b", "A", "b"]


def test_scaling_uses_the_fitted_rows():
    train, test = mtcars.iloc[::2], mtcars.iloc[1::2]
    scaled = predict(knn("mpg ~ wt + hp + I(0 * wt + 0.1)", train, scale=True), test)
    np.testing.assert_allclose(scaled, predict(knn("mpg ~ scale(wt) + scale(hp)", train), test))
    assert not np.allclose(scaled, predict(knn("mpg ~ wt + hp", train), test))


@pytest.mark.parametrize("scale", [False, True])
def test_no_level_is_nearer_than_another(scale):
    rows = pd.DataFrame({"g": list("abccd"), "y": [1.0, 2, 4, 8, 16]})
    np.testing.assert_allclose(fitted(knn("y ~ g", rows, k=3, scale=scale)), 31 / 5)


def test_verbs():
    fit = knn("y ~ x", LINE, k=2)
    assert residuals(fit).tolist() == [-0.5, 0.5, 2, 22]
    assert fitted(update(fit, k=1)).tolist() == LINE["y"].tolist()
    saved = pickle.dumps(fit)
    assert b"scipy" not in saved
    assert predict(pickle.loads(saved), LINE).tolist() == [1.5, 1.5, 4, 28]


@pytest.mark.parametrize(
    ("job", "cause"),
    [
        (lambda: knn("y ~ x", LINE), "the 4 rows"),
        (lambda: knn("y ~ x", LINE, k=1.5), "whole number"),
        (lambda: knn("y ~ x", LINE, k=0), "whole number"),
        (lambda: knn("y ~ x", LINE, k=1, scale="no"), "True or False"),
        (lambda: knn("y ~ 1", LINE, k=1), "predictor"),
        (lambda: knn("cbind(y, y) ~ x", LINE, k=1), "one response"),
        (lambda: predict(knn("y ~ x", LINE, k=1), type="prob"), "factor"),
        (lambda: predict(knn("y ~ x", LINE, k=1), type="class"), "factor"),
        (lambda: predict(knn("y ~ x", LINE, k=1), {"x": [np.inf]}), "infinite"),
        (lambda: residuals(knn("Species ~ .", iris)), "classification"),
        (lambda: coef(knn("Species ~ .", iris)), "knn"),
        (lambda: summary(knn("Species ~ .", iris)), "knn"),
    ],
)
def test_refuses(job, cause):
    with pytest.raises(PylmError, match=cause):
        job()


@pytest.mark.parametrize("scale", [False, True])
def test_the_intercept_does_not_change_the_distances(scale):
    usual, without = (knn(f"mpg ~ {k} + factor(cyl) + I(2 * wt)", mtcars, 6, scale) for k in (1, 0))
    assert fitted(without).equals(fitted(usual))


def test_classes_pair_by_position_with_the_true_ones():
    test = iris.iloc[[140, 3, 70]]
    found = knn(iris.iloc[:, :4], test.iloc[:, :4], iris["Species"], prob=True)
    assert (found == test["Species"]).all()
    assert np.trace(pd.crosstab(found, test["Species"])) == 3
    assert found.attrs["prob"].tolist() == [1, 1, 1]
