import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from pylm import (
    PylmError,
    c,
    coef,
    confint,
    fitted,
    lm,
    model_matrix,
    predict,
    resid,
    vcov,
    which_max,
)
from pylm.datasets import airquality, cars, mtcars

FIT = lm("mpg ~ wt + hp", mtcars)
LINE = lm("dist ~ speed", cars)
OZONE = lm("Ozone ~ Wind", airquality)

B, R, X = coef(FIT), resid(FIT), model_matrix(FIT)
SHUFFLE = np.random.default_rng(1).permutation(32)

REFUSED = {
    "names in another order": lambda: B - coef(lm("mpg ~ hp + wt", mtcars)),
    "rows in another order": lambda: cars["dist"].sort_values() - fitted(LINE),
    "product in another order": lambda: X @ B.iloc[::-1],
    "other lengths and labels": lambda: R - resid(LINE),
    "a slice that is one too short": lambda: R.iloc[1:] * R.iloc[:-2],
    "a label at another position": lambda: B * mtcars[["wt", "hp", "qsec"]].std(),
    "the same, reflected": lambda: mtcars[["wt", "hp", "qsec"]].std() * B,
    "the same in a ufunc": lambda: np.maximum(mtcars[["wt", "hp", "qsec"]].std(), B),
    "fits of overlapping rows": lambda: (
        resid(lm("Temp ~ Ozone", airquality[:9])) - resid(lm("Temp ~ Wind", airquality[1:9]))
    ),
    "a square matrix": lambda: vcov(FIT) / np.sqrt(np.diag(vcov(FIT))),
    "a square matrix with names": lambda: vcov(FIT) * B,
    "a vector that R would recycle evenly": lambda: X.iloc[:6] * c(1, 2, 3),
    "some names of columns": lambda: X * c(1, wt=3, hp=100),
    "other shapes": lambda: confint(FIT) - vcov(LINE),
    "a product of other shapes": lambda: vcov(FIT) @ coef(LINE),
    "assigning a permutation": lambda: mtcars.assign(r=R.iloc[SHUFFLE]),
    "assigning a permuted column": lambda: mtcars.assign(x=2 * X.iloc[SHUFFLE]["wt"]),
    "assigning other rows": lambda: mtcars.assign(r=resid(LINE)),
    "assigning overlapping rows": lambda: mtcars.query("am == 1")[:10].assign(r=R[:10]),
    "assigning one row's value": lambda: mtcars.assign(r=R[R.max() == R]),
}

# Each must give what pandas gives when `own` makes the results plain.
BY_LABEL = {
    "dropped rows": lambda own: airquality["Ozone"] - own(fitted(OZONE)),
    "dropped rows in a mask": lambda own: (own(resid(OZONE)) > 0) & (airquality["Month"] == 5),
    "dropped rows in a ufunc": lambda own: np.maximum(airquality["Ozone"], own(fitted(OZONE))),
    "other dropped rows": lambda own: (
        own(resid(OZONE)) - own(resid(lm("Temp ~ Solar.R", airquality)))
    ),
    "nested models": lambda own: own(B) - own(coef(lm("mpg ~ hp", mtcars))),
    "their intervals": lambda own: own(confint(FIT)) - own(confint(lm("mpg ~ hp", mtcars))),
    "some names": lambda own: own(B) * mtcars[["hp", "wt"]].std(),
    "a sorted frame": lambda own: mtcars.sort_values("wt").assign(r=own(R).abs() / 2),
    "sorted row numbers": lambda own: cars.sort_values("dist").assign(r=own(resid(LINE))),
    "a sorted part": lambda own: mtcars[R > 0].sort_values("wt").assign(r=own(R)[R > 0]),
    "a column of a matrix": lambda own: mtcars.sort_values("wt").assign(x=own(X)["hp"]),
    "concat": lambda own: mtcars["mpg"] - pd.concat([own(R)[9:], own(R)[:9]]),
    "fits by group": lambda own: mtcars.assign(
        r=mtcars.groupby("cyl", group_keys=False).apply(lambda g: own(resid(lm("mpg ~ wt", g))))
    ),
    "groupby": lambda own: own(R).groupby(mtcars["cyl"]).sum() / mtcars["cyl"].value_counts(),
    "clip": lambda own: own(R).clip(lower=-mtcars["wt"].sort_values()),
    "an array for the columns": lambda own: own(X) / X.max().to_numpy(),
    "names of the columns": lambda own: own(X)[["hp", "wt"]] * own(B),
}


def plain(result):
    return pd.Series(result) if result.ndim == 1 else pd.DataFrame(result)


@pytest.mark.parametrize("line", BY_LABEL.values(), ids=BY_LABEL)
def test_what_only_labels_can_pair_is_paired_as_in_pandas(line):
    assert plain(line(lambda result: result)).equals(line(plain))


@pytest.mark.parametrize("operation", REFUSED.values(), ids=REFUSED)
def test_what_r_and_pandas_would_pair_differently_is_refused(operation):
    with pytest.raises(PylmError):
        operation()


def test_assignment_goes_by_position_when_the_lengths_agree():
    d = cars[cars["dist"] > 20].copy()
    predicted = predict(LINE, {"speed": d["speed"].to_numpy()})
    d["column"] = predicted
    d.loc[d["dist"] > 20, "rows"] = predicted
    assert d["column"].tolist() == d["rows"].tolist() == predicted.tolist()


def test_a_result_for_some_rows_lands_on_those_rows():
    d = airquality.assign(r=resid(OZONE))
    assert d["r"].isna().tolist() == d["Ozone"].isna().tolist()


def test_methods_still_pair_by_label():
    np.testing.assert_allclose(airquality["Ozone"].sub(fitted(OZONE)).dropna(), resid(OZONE))
    assert coef(FIT).reindex(["hp", "x", "wt"]).isna().tolist() == [False, True, False]
    design = model_matrix(FIT)
    np.testing.assert_allclose((design - design.mean()).sum(), 0, atol=1e-10)


def test_the_rule_follows_what_is_made_of_a_result():
    weights = c(1, wt=3, hp=100)
    for b in (2 * coef(FIT), np.exp(coef(FIT)), confint(FIT)["2.5 %"], coef(FIT).copy()):
        assert isinstance(b, pd.Series)
        assert (b * weights).tolist() == (b.to_numpy() * [1, 3, 100]).tolist()


def test_operators_in_place():
    b = coef(FIT)
    b *= c(1, wt=3, hp=100)
    assert b.tolist() == (coef(FIT).to_numpy() * [1, 3, 100]).tolist()
    d = cars.copy()
    d["dist"] -= fitted(LINE)
    np.testing.assert_allclose(d["dist"], resid(LINE))


def test_a_comparison_is_false_on_dropped_rows():
    above = airquality["Ozone"] > fitted(OZONE)
    assert airquality.index[above].tolist() == resid(OZONE).index[resid(OZONE) > 0].tolist()


def test_resampled_residuals_go_by_position():
    drawn = R.iloc[np.random.default_rng(2).integers(32, size=32)]
    assert mtcars.assign(e=drawn)["e"].tolist() == drawn.tolist()
    assert (fitted(FIT) + drawn).tolist() == (fitted(FIT).to_numpy() + drawn.to_numpy()).tolist()


def test_a_correlation_pairs_shifted_results_as_operators_do():
    later, earlier = R.iloc[1:], R.iloc[:-1]
    assert later.corr(earlier) == pytest.approx(np.corrcoef(later, earlier)[0, 1])
    assert later.cov(earlier) == pytest.approx(np.cov(later, earlier)[0, 1])
    assert R.corr(R.sort_values()) == pytest.approx(1)


def test_a_vector_of_one_value_serves_as_a_number():
    place, expected = which_max(R), R.to_numpy().argmax() + 1
    assert list(mtcars.index)[place - 1] == R.idxmax()
    assert place == expected
    assert not place < 0
    assert f"{place} {place:03d}" == f"{expected} {expected:03d}"
    with pytest.raises(ValueError, match="ambiguous"):
        bool(R > 0)
    with pytest.raises(TypeError):
        [1, 2][place > 0]


def test_pickles_open_without_pylm():
    stored = pickle.dumps([B, X, resid(OZONE), cars, cars[cars["dist"] > 20], cars[3:]])
    script = "import pickle, sys; sys.modules['pylm'] = None; pickle.load(sys.stdin.buffer)"
    subprocess.run([sys.executable, "-c", script], input=stored, check=True)
    assert pickle.loads(stored)[1].equals(X)
