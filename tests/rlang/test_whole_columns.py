"""A user's function that looks at other rows is refused, however seldom it acts."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

from pylm import PylmError, coef, lm, predict

RANDOM = np.random.default_rng(5)
CLEAN = pd.DataFrame(
    {
        "y": RANDOM.normal(size=600),
        "x": RANDOM.uniform(-1, 1, 600),
        "g": RANDOM.choice(["a", "b", "c"], 600),
    }
)


def lump(g, is_rare):
    counts = pd.Series(g).groupby(g).transform("size")
    return np.where(is_rare(counts), "a", g)


#: Each function, and the one odd cell on which it acts.
WHOLE = {
    "mean": (lambda x, g: np.where(np.isnan(x), np.nanmean(x), x), "x", np.nan),
    "median": (lambda x, g: pd.Series(x).fillna(pd.Series(x).median()), "x", np.nan),
    "least": (lambda x, g: pd.Series(x).fillna(pd.Series(x).min()), "x", np.nan),
    "forward": (lambda x, g: pd.Series(x).ffill(), "x", np.nan),
    "backward": (lambda x, g: pd.Series(x).bfill(), "x", np.nan),
    "between": (lambda x, g: pd.Series(x).interpolate(limit_area="inside"), "x", np.nan),
    "by group": (
        lambda x, g: pd.Series(x).fillna(pd.Series(x).groupby(g).transform("mean")),
        "x",
        np.nan,
    ),
    "mode": (lambda x, g: pd.Series(g).fillna(pd.Series(g).mode()[0]), "g", None),
    "code for NA": (lambda x, g: np.where(x == 0, np.median(x), x), "x", 0.0),
    "infinite": (lambda x, g: np.minimum(x, x[np.isfinite(x)].max()), "x", np.inf),
    "winsorised": (lambda x, g: np.clip(x, *np.quantile(x, [0.001, 0.999])), "x", 9.0),
    "five sd": (lambda x, g: np.minimum(x, x.mean() + 5 * x.std()), "x", 9.0),
    "outlier as NA": (lambda x, g: np.where(x < x.mean() - 4 * x.std(), np.nan, x), "x", -9.0),
    "few": (lambda x, g: lump(g, lambda counts: counts < 3), "g", "d"),
    "small share": (lambda x, g: lump(g, lambda counts: counts < 0.01 * len(g)), "g", "d"),
}
ROW_WISE = {
    "constant for NA": lambda x, g: np.nan_to_num(x, nan=0.25),
    "fixed limits": lambda x, g: np.clip(x, -0.5, 0.5),
    "string method": lambda x, g: pd.Series(g).str.upper(),
    "table": lambda x, g: pd.Series(g).map({"a": 1.5, "b": 2, "c": 7}),
    "categories": lambda x, g: pd.Categorical(g),
    "vectorised": lambda x, g: np.vectorize(lambda v: 0 if np.isfinite(v) and v < -0.9 else v)(x),
    "cancelling": lambda x, g: np.column_stack([x, x * x, np.cos(x)] * 3) @ np.arange(-4.0, 5),
    "is missing": lambda x, g: pd.isna(g) | (x > 0),
    "matrix": lambda x, g: np.column_stack([x, x**2]),
}

pytestmark = pytest.mark.usefixtures("dask_on_one_thread")


def with_cell(row, column, value):
    frame = CLEAN.copy()
    frame.loc[row, column] = value
    return frame


@pytest.mark.parametrize("rows", [[301], [301, 302], [300, 301], slice(None)], ids=str)
@pytest.mark.parametrize("fitted_too", [False, True])
@pytest.mark.parametrize("name", WHOLE)
def test_it_is_refused_on_new_rows(name, fitted_too, rows):
    function, *cell = WHOLE[name]
    odd = with_cell(301, *cell)
    fit = lm("y ~ own(x, g)", odd if fitted_too else CLEAN, scope={"own": function})
    with pytest.raises(PylmError, match=r"in own\(x, g\): .*whole column"):
        predict(fit, odd.iloc[rows])


@pytest.mark.parametrize("row", [200, 301, 399])
@pytest.mark.parametrize("name", WHOLE)
def test_it_is_refused_on_partitions(name, row):
    function, *cell = WHOLE[name]
    data = dd.from_pandas(with_cell(row, *cell), npartitions=3)
    with pytest.raises(PylmError, match=r"in own\(x, g\): .*whole column"):
        lm("y ~ own(x, g)", data, scope={"own": function})


def test_imputation_still_predicts_complete_rows():
    fit = lm("y ~ own(x, g)", with_cell(0, "x", np.nan), scope={"own": WHOLE["mean"][0]})
    assert predict(fit, {"x": [2.0], "g": ["a"]}).iloc[0] == pytest.approx(coef(fit) @ [1, 2])


@pytest.mark.parametrize("name", ROW_WISE)
def test_a_row_wise_function_is_not(name):
    frame, scope = with_cell([7, 301], ["x", "g"], np.nan), {"own": ROW_WISE[name]}
    fit = lm("y ~ own(x, g)", frame, na_action="na.exclude", scope=scope)
    for rows in ([7], [frame["x"].idxmin(), 301, 2], [], slice(None)):
        found = predict(fit, frame.iloc[rows])
        np.testing.assert_allclose(found, fit.fitted_values.iloc[rows], atol=1e-12)
    parts = lm("y ~ own(x, g)", dd.from_pandas(frame, npartitions=3), scope=scope)
    np.testing.assert_allclose(coef(parts), coef(fit))


def test_many_new_rows_are_passed_to_it_only_twice():
    sizes = []

    def own(x):
        sizes.append(len(x))
        return x**3

    predict(lm("y ~ own(x)", CLEAN), {"x": np.random.default_rng(6).normal(size=100_000)})
    assert len(sizes) < 30
    assert sum(sizes) < 210_000
