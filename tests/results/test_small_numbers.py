import pickle

import numpy as np
import pandas as pd
import pytest

from pylm import anova, augment, coef, glance, lm, summary, tidy, vcov
from pylm.datasets import mtcars
from pylm.results.small_numbers import ResultFrame

FIT = lm("mpg ~ wt + hp", mtcars)
P_VALUE = "1.119647e-06"  # R's, for wt.


@pytest.mark.parametrize(
    "result",
    [
        tidy(FIT).iloc[1:],
        tidy(FIT)[["term", "p.value"]].tail(2),
        tidy(FIT)["p.value"].iloc[1:],
        tidy(FIT)["p.value"].iloc[1:].to_frame(),
        tidy(FIT).iloc[1],
        pd.concat([tidy(FIT).iloc[1:]] * 40),
        coef(summary(FIT)).iloc[1:],
        coef(summary(FIT)).loc["wt"],
        anova(lm("mpg ~ hp + wt", mtcars)).iloc[1:],
        anova(lm("mpg ~ hp + wt", mtcars))["Pr(>F)"].iloc[1:],
    ],
)
def test_a_small_number_keeps_its_digits(result):
    assert P_VALUE in repr(result)
    assert result.ndim == 1 or P_VALUE in result._repr_html_()


def test_each_verb_keeps_them():
    for frame, value in [
        (glance(fit := lm("qsec ~ hp", mtcars)), glance(fit)["p.value"].item()),
        (vcov(FIT), vcov(FIT).iloc[2, 2]),
        (augment(FIT), augment(FIT)[".cooksd"].min()),
    ]:
        assert f"{value:.6e}" in frame._repr_html_()


@pytest.mark.parametrize("shape", [(3, 2), (100, 2), (100, 50)])
def test_the_layout_is_otherwise_pandas_own(shape):
    values = np.full(shape, 0.25)
    assert repr(ResultFrame(values)) == repr(pd.DataFrame(values))
    values[0, -1], values[1, -1] = 2e-5, np.nan
    with pd.option_context("display.max_columns", 20):
        ours, theirs = ResultFrame(values)._repr_html_(), pd.DataFrame(values)._repr_html_()
    assert "2.000000e-05" in ours and "NaN" in ours
    assert [ours.count(tag) for tag in ("<tr", "<td")] == [theirs.count(t) for t in ("<tr", "<td")]


def test_the_users_own_format_wins():
    with pd.option_context("display.float_format", "{:.2f}".format):
        assert "e-" not in repr(tidy(FIT))


def test_text_stays_text():
    table = ResultFrame({"term": ["<b>d$x:d$z"], "p": [1e-5]})._repr_html_()
    assert "&lt;b&gt;d$x:d$z" in table and "mathjax_ignore" in table


def test_a_pickle_needs_only_pandas():
    stored = pickle.dumps(tidy(FIT))
    assert b"pylm" not in stored
    pd.testing.assert_frame_equal(tidy(FIT), pickle.loads(stored))
