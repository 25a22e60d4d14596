"""Dask frames whose rows change, whose labels repeat, or whose partitions disagree on levels."""

import pickle

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

from pylm import PylmError, coef, lm, residuals, update
from tests.partitions.cuts import CUTS, ROWS, awkward, printed, run, split

FRAME = awkward()

pytestmark = pytest.mark.usefixtures("dask_on_one_thread")


def changing(change):
    """Each reading of a partition draws new random numbers."""
    random = np.random.default_rng(0)
    parts = [FRAME.iloc[:200], FRAME.iloc[200:]]
    return dd.from_map(lambda part: change(part, random), parts, meta=FRAME.iloc[:0])


@pytest.mark.parametrize(
    "model", ['lm("y ~ x + f + flag", data)', 'glm("hit ~ poly(x, 2) + f + flag", binomial, data)']
)
@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d, r: d[r.random(len(d)) < 0.7], r"\d+ rows, not \d+"),
        (lambda d, r: d.sample(frac=0.7, random_state=r), "other values"),
        (lambda d, r: d.assign(x=d["x"] + 1e-9 * r.random()), "other values in 'x'"),
        (lambda d, r: d.assign(x=r.permutation(d["x"])), "'x' and|and 'x'"),
        (lambda d, r: d.assign(f=d["f"].array.take(r.permutation(len(d)))), "'f' and|and 'f'"),
        (lambda d, r: d.assign(flag=r.random(len(d)) < 0.5), "'flag'"),
    ],
)
def test_rows_that_differ_between_passes_are_refused(model, change, message):
    with pytest.raises(PylmError, match=f"Dask frame has changed.*({message})"):
        run(model, changing(change))


def test_the_same_rows_in_another_order_are_not():
    line = 'summary(lm("y ~ poly(x, 2) + g + f + flag + time + gappy", data))'
    shuffled = changing(lambda part, random: part.sample(frac=1, random_state=random))
    assert printed(line, shuffled) == printed(line, FRAME)


def test_a_file_that_changes_after_the_fit_is_refused_until_it_is_fitted_again(tmp_path):
    frame = FRAME[["y", "x", "z"]]
    frame.to_parquet(path := tmp_path / "rows.parquet")
    data = dd.from_map(lambda file: pd.read_parquet(file), [path], meta=frame.iloc[:0])
    fit = lm("y ~ x", data)
    (frame := frame.assign(x=-frame["x"])).to_parquet(path)
    for line in ("summary(data).fit.residual_quartiles", 'update(data, ". ~ . + z")'):
        with pytest.raises(PylmError, match="other values in 'x'"):
            run(line, fit)
    np.testing.assert_allclose(coef(update(fit, data=data)), coef(lm("y ~ x", frame)))


@pytest.mark.parametrize(
    "line",
    [
        'residuals(lm("y ~ gappy", data))',
        'residuals(lm("z ~ x", data, subset="drift %% 2 == 0"))',
        'fitted(lm("y ~ gappy", data, subset="z > 0", na_action=na_exclude))',
        'residuals(glm("hit ~ gappy", binomial, data))',
        'predict(lm("y ~ gappy", data), se_fit=True).se_fit',
        'predict(lm("y ~ gappy", data), data, na_action=na_omit)',
    ],
)
def test_a_result_by_row_lines_up_with_repeated_labels(line):
    repeated = FRAME.set_axis(np.arange(ROWS) // 2)
    data = split(repeated, CUTS["ragged"])
    lazy, expected = run(line, data)[0], run(line, FRAME)[0]
    found = data.assign(result=lazy).compute()["result"]
    np.testing.assert_allclose(found, expected.reindex(FRAME.index))
    pd.testing.assert_series_equal(lazy.compute(), run(line, repeated)[0])


def test_it_still_does_after_passing_between_workers():
    frame = FRAME.set_axis(np.arange(ROWS) // 2)
    sent = pickle.dumps(residuals(lm("y ~ gappy", split(frame, CUTS["whole"]))).compute())
    expected = residuals(lm("y ~ gappy", FRAME)).reindex(FRAME.index)
    np.testing.assert_allclose(frame.assign(r=pickle.loads(sent))["r"], expected)


@pytest.mark.parametrize("declared", [None, "abmz", "mz"])
@pytest.mark.parametrize(
    "groups", [("mz", "az", "abmz"), ("z", "m", "ab"), ("", "zm", "abmz"), ("m", "", "b", "za")]
)
def test_the_levels_are_those_of_the_computed_frame(groups, declared):
    parts = [
        pd.DataFrame(
            {"y": np.sin(k + np.arange(3 * len(g))), "g": pd.Series(list(3 * g), dtype=str)}
        )
        for k, g in enumerate(groups)
    ]
    data = dd.from_map(lambda part: part, parts, meta=parts[0].iloc[:0]).astype({"g": "category"})
    if declared:
        meta = parts[0].iloc[:0].astype({"g": pd.CategoricalDtype(list(declared))})
        data = data.map_partitions(lambda part: part, meta=meta)
    for line in ('lm("y ~ g", data)', 'lm("y ~ factor(g)", data, subset="g != \'m\'")'):
        assert printed(line, data) == printed(line, data.compute())
