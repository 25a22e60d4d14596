import pickle

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

from pylm import data_frame, lm, resid
from pylm.datasets import cars
from pylm.printing.labels import row_labels


def with_row(d):
    d = d.copy()
    d.loc[50] = [26, 90, 51]
    return d


CHANGES = {
    "mask": lambda d: d[d["dist"] != 10],
    "two masks": lambda d: d[d["dist"] != 10].query("speed > 9"),
    "slice": lambda d: d.iloc[3:],
    "reverse": lambda d: d.iloc[::-1],
    "places": lambda d: d.iloc[[7, 3, 20]],
    "labels": lambda d: d.loc[[7, 3, 20]],
    "drop": lambda d: d.drop([0, 4, 5]),
    "sort": lambda d: d.sort_values("dist", ascending=False),
    "dropna": lambda d: d.where(d["dist"] > 20).dropna(),
    "group": lambda d: d.groupby("speed").tail(1),
    "concat": lambda d: pd.concat([d.iloc[3:9], d.iloc[20:]]),
    "concat of masks": lambda d: pd.concat([d[d["dist"] < 20], d[d["dist"] > 80]]),
    "concat of slices of a mask": lambda d: pd.concat([d.drop(2)[:3], d.drop(2)[7:9]]),
    "concat of groups": lambda d: pd.concat([g for _, g in d.groupby(d["dist"] % 3)]),
    "reindex": lambda d: d.reindex([7, 3, 20]),
    "a new row": lambda d: with_row(d).query("dist > 20"),
    "a new row after a mask": lambda d: with_row(d[d["dist"] != 10]),
    "union": lambda d: pd.DataFrame({**d, "dist": d["dist"][d["dist"] != 10]}).dropna(),
    "aligned": lambda d: d[d["dist"] != 10].add(0 * d[d["dist"] != 26]).dropna(),
    "pickled slice": lambda d: pickle.loads(pickle.dumps(d[3:])),
    "pickle": lambda d: pickle.loads(pickle.dumps(d)).tail(9),
    "dask": lambda d: dd.from_pandas(d, 1).query("dist > 20").compute(),
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
@pytest.mark.parametrize("source", [cars, data_frame(speed=list(cars.speed), dist=list(cars.dist))])
def test_rows_keep_their_numbers(source, change):
    d = change(source.assign(number=np.arange(1, 51)))
    numbers = d["number"].astype(int)
    assert d.index.tolist() == (numbers - 1).tolist()
    fit = lm("dist ~ speed", d)
    for rows in (d, resid(fit), resid(pickle.loads(pickle.dumps(fit)))):
        assert row_labels(rows.index) == list(map(str, numbers))


def test_labels_that_the_user_works_out_print_as_they_are():
    d = cars.head(3)
    d.index += 1
    assert row_labels(d.index) == ["1", "2", "3"]
    assert row_labels(d.index[[2, 0]]) == ["3", "1"]
    assert row_labels(cars.index[[0, 1, 5]] + 1) == ["1", "2", "6"]


def test_the_frame_equals_a_plain_one():
    pd.testing.assert_frame_equal(cars, cars.reset_index(drop=True))
    pd.testing.assert_index_equal(cars.index[[0, 1, 5]], pd.Index([0, 1, 5]))
