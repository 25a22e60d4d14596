"""The contrasts that a factor carries through pandas, Dask, pickles and R's files."""

import copy
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pylm import C, coef, contrasts, factor, lm, readRDS, update
from pylm.datasets import PlantGrowth

PLANNED = pd.DataFrame({"a": [-2.0, 1, 1], "b": [0.0, -1, 1]})


@pytest.fixture(params=[None, ["1", "2", "3"]])
def d(request):
    return PlantGrowth.assign(group=C(factor(PlantGrowth["group"], labels=request.param), PLANNED))


def pickled(thing):
    return pickle.loads(pickle.dumps(thing))


@pytest.mark.parametrize("change", [copy.deepcopy, pickled, lambda d: d.sort_values("weight")])
def test_they_last(d, change):
    np.testing.assert_array_equal(contrasts(change(d)["group"]), PLANNED)


@pytest.mark.parametrize("rows", [[2, 1, 0], [0, 1], [1, 2]])
def test_they_mean_nothing_for_other_levels(d, rows):
    stale = pd.Categorical.from_codes([0, 1], d["group"].cat.categories.take(rows))
    np.testing.assert_array_equal(contrasts(stale), np.eye(len(rows))[:, 1:])


def test_a_stored_fit_refits_with_them(d):
    refit = update(pickled(lm("weight ~ group", d)), "log(.) ~ .")
    assert list(coef(refit).index) == ["(Intercept)", "groupa", "groupb"]


def test_a_dask_fit_uses_them(d):
    parts = pytest.importorskip("dask.dataframe").from_pandas(d, 3)
    expected = coef(lm("weight ~ group", d, contrasts={"group": PLANNED}))
    assert coef(lm("weight ~ group", parts)).to_dict() == pytest.approx(expected.to_dict())


def test_they_are_read_from_r():
    """R saved ``list(C(gl(3, 1), cbind(a = c(-2, 1, 1), b = c(0, -1, 1))), C(gl(3, 1), sum))``."""
    pytest.importorskip("rdata")
    planned, named = readRDS(Path(__file__).with_name("contrasts.rds"))
    assert contrasts(planned).to_dict("list") == PLANNED.to_dict("list")
    np.testing.assert_array_equal(contrasts(named), [[1, 0], [0, 1], [-1, -1]])
