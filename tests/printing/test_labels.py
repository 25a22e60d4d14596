import pickle

import numpy as np
import pandas as pd

from pylm.printing.labels import matrix_frame, named_vector, row_labels
from pylm.results.row_numbers import rows_index


def test_rows_of_a_default_index_keep_r_numbers():
    kept = rows_index(pd.RangeIndex(9), np.array([1, 4, 7]))
    pd.testing.assert_index_equal(kept, pd.Index([1, 4, 7]))
    values = pickle.loads(pickle.dumps(2 * named_vector([3.0, 1.0, 2.0], kept)))
    assert row_labels(values.index) == ["2", "5", "8"]
    assert row_labels(values.sort_values().head(2).index) == ["5", "8"]
    assert row_labels(values[values > 2].index) == ["2", "8"]
    assert row_labels(rows_index(pd.RangeIndex(3))[::-1]) == ["3", "2", "1"]


def test_other_labels_print_as_they_are():
    assert row_labels(rows_index(pd.Index([31, 7, 19]), np.array([0, 2]))) == ["31", "19"]
    assert row_labels(pd.RangeIndex(2, name="id")) == ["0", "1"]
    assert row_labels(pd.MultiIndex.from_tuples([("a", 1), ("b", 2)])) == ["a.1", "b.2"]


def test_results_with_the_same_names_are_independent():
    first, second = (matrix_frame(np.eye(2), ["a", "b"], ["a", "b"]) for _ in range(2))
    first.index.name = "term"
    first.loc["a", "b"] = 5
    pd.testing.assert_frame_equal(
        second, pd.DataFrame(np.eye(2), *[pd.Index(["a", "b"], dtype=object)] * 2)
    )
