import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from pandas.api.typing import DataFrameGroupBy, SeriesGroupBy

from pylm import PylmError, optim, optimHess, optimize

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore::pylm.PylmWarning")

x = pd.Series([1.0, 2.0, 4.0, 7.0])
gappy = pd.Series([1.0, np.nan, 4.0, 7.0])
groups = [0, 0, 1, 1]


def values_at(points, fn):
    """What `fn` gives inside optim, where SANN visits `points` in turn."""
    seen, proposals = {}, iter(points[1:])

    def recording(p):
        seen[p[0]] = fn(p[0])
        return seen[p[0]]

    optim(
        points[0],
        recording,
        lambda p: next(proposals),
        method="SANN",
        control={"maxit": len(points)},
    )
    return [seen[point] for point in points]


@pytest.mark.parametrize("dtype", ["float64", "Float64"])
@pytest.mark.parametrize(
    "reduce",
    [
        *(np.sum, np.prod, np.mean, np.min, np.max, np.std, np.var),
        lambda s: s.median(),
        lambda s: s.agg("sum"),
        lambda s: s.cumsum().iloc[-1],
        lambda s: s.groupby(groups).sum().sum(),
        lambda s: s.groupby(groups).transform("mean").sum(),
        lambda s: s.to_frame().sum(axis=1).sum(),
        lambda s: s.to_frame().groupby(groups).mean().mean().iloc[0],
    ],
    ids=[
        "sum",
        "prod",
        "mean",
        "min",
        "max",
        "std",
        "var",
        "median",
        "agg",
        "cumsum",
        "group sums",
        "transform",
        "row sums",
        "group means of a frame",
    ],
)
def test_no_reduction_skips_a_nan_that_an_operator_made(reduce, dtype):
    valid, invalid = values_at([0, 1.5], lambda a: reduce((x.astype(dtype) - a) ** 0.5))
    assert valid == reduce(x**0.5)
    assert pd.isna(invalid)


@pytest.mark.parametrize(
    "total",
    [np.nansum, lambda s: s.sum(skipna=True), lambda s: s.dropna().sum()],
    ids=["nansum", "skipna", "dropna"],
)
def test_skipping_on_purpose_still_skips(total):
    assert values_at([0, 3], lambda a: total((x - a) ** 0.5))[1] == 1 + 2


def test_what_where_and_mask_blank_out_is_skipped():
    assert values_at([0, 3, 9], lambda a: x.where(x > a).sum()) == [14, 11, 0]
    assert values_at([0, 3, 9], lambda a: gappy.mask(gappy < a).sum()) == [12, 11, 0]


def test_missing_data_are_skipped_but_an_invalid_parameter_is_not():
    np.testing.assert_equal(
        values_at([1, 4, -1], lambda a: np.sqrt(gappy * a).min()), [1, 2, np.nan]
    )


def test_new_nan_beside_missing_data_is_refused():
    with pytest.raises(PylmError, match=r"skip NaN .* np\.nansum"):
        values_at([0, 3], lambda a: np.sqrt(gappy - a).sum())


@pytest.mark.parametrize(
    "root",
    [np.sqrt, lambda s: s**0.5, lambda s: s.clip(0) / s.clip(0)],
    ids=["sqrt", "power", "zero over zero"],
)
@pytest.mark.parametrize("data", [x, gappy], ids=["complete", "with gaps"])
def test_nan_made_at_the_start_is_not_taken_for_missing_data(root, data):
    with pytest.raises(PylmError, match=r"initial parameters.* NaN.* np\.nansum"):
        optim([3, 0], lambda p: root(data - p[0]).sum())


def test_optimize_finds_the_missing_data_after_an_invalid_first_point():
    best = optimize(lambda v: np.sum(np.log(v) + gappy**2 / v), [-60, 60])
    assert best.minimum == pytest.approx(np.mean(gappy**2), abs=1e-3)


def test_gradients_and_hessians_do_not_skip_either():
    with pytest.raises(PylmError, match="non-finite value of the gradient"):
        optim(0, lambda p: (p[0] - 3) ** 2, lambda p: -np.sum((x - p[0]) ** 0.5), method="BFGS")
    with pytest.raises(PylmError, match="non-finite finite-difference"):
        optimHess(0.9995, lambda p: np.sum((x - p[0]) ** 0.5))


def test_other_threads_keep_pandas_default_meanwhile():
    with ThreadPoolExecutor(1) as pool:
        assert values_at([0, 1], lambda a: pool.submit(gappy.sum).result()) == [12, 12]


def test_pandas_is_restored_after_overlapping_calls_and_errors():
    patched = pd.Series, pd.DataFrame, SeriesGroupBy, DataFrameGroupBy
    classes = [base for each in patched for base in each.__mro__]
    before = [dict(vars(each)) for each in classes]
    inside, first_ended = threading.Event(), threading.Event()

    def second(a):
        inside.set()
        first_ended.wait(10)
        return np.sqrt(x - a).sum()

    with ThreadPoolExecutor(1) as pool:

        def first(p):
            futures.append(pool.submit(values_at, [0, 3], second))
            inside.wait(10)
            raise KeyError

        futures = []
        with pytest.raises(KeyError):
            optim([0, 0], first)
        first_ended.set()
        assert np.isnan(futures[0].result()[1])
    assert [dict(vars(each)) for each in classes] == before
