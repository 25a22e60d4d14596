import numpy as np
import pytest

from pylm.linalg.neighbours import Neighbourhoods, class_votes


@pytest.mark.parametrize("k", [1, 4, 60, 200], ids="k={}".format)
@pytest.mark.parametrize("digits", [0, 1, 8], ids="digits={}".format)
def test_agrees_with_measuring_every_distance(k, digits):
    random = np.random.default_rng(k)
    points, queries = random.normal(size=(2, 200, 2)).round(digits)
    codes, values = random.integers(0, 3, 200), random.normal(size=200)
    # Whole numbers make the ties exact.
    steps = np.rint((queries[:, None] - points) * 10**digits).astype(int)
    distances = (steps**2).sum(axis=2)
    members = distances <= np.sort(distances)[:, [k - 1]]
    weights = members / members.sum(axis=1, keepdims=True)
    votes = members @ np.eye(4)[codes]

    neighbourhoods = Neighbourhoods(points, k)
    np.testing.assert_allclose(neighbourhoods.means(queries, values), weights @ values)
    np.testing.assert_allclose(neighbourhoods.shares(queries, codes, 4), weights @ np.eye(4)[codes])
    np.testing.assert_array_equal(neighbourhoods.winners(queries, codes, 4), votes.argmax(axis=1))


def test_no_queries_give_no_answers():
    neighbourhoods, codes, none = Neighbourhoods(np.eye(2), 1), np.arange(2), np.empty((0, 2))
    assert neighbourhoods.means(none, np.ones(2)).shape == (0,)
    assert neighbourhoods.winners(none, codes, 2).shape == (0,)
    assert neighbourhoods.shares(none, codes, 2).shape == (0, 2)


def test_the_tree_finds_the_votes_that_all_distances_give():
    random = np.random.default_rng(0)
    points, queries = random.integers(0, 30, (2, 400, 2)).astype(float)
    codes = random.integers(0, 3, 400)
    few_at_once = [class_votes(points, part, codes, 3, 4, 1e-9) for part in np.split(queries, 4)]
    np.testing.assert_array_equal(
        class_votes(points, queries, codes, 3, 4, 1e-9), np.vstack(few_at_once)
    )
