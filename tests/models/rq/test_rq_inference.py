"""The summaries and tests of rq. R's text is in rq_inference.toml."""

import numpy as np
import pandas as pd
import pytest

from pylm import PylmError, anova, rq, set_seed, summary, tidy
from pylm.datasets import mtcars
from pylm.linalg import rank_limits, simplex_batch

FIT = rq("mpg ~ wt + hp", data=mtcars)


def test_rank_intervals_do_not_depend_on_how_far_out_an_outlier_is():
    def limits(outlier):
        data = mtcars.assign(mpg=mtcars["mpg"].mask(mtcars["mpg"] > 33, outlier))
        return summary(rq("mpg ~ wt + hp", data=data)).coefficients

    np.testing.assert_allclose(limits(1e13), limits(1e3), rtol=1e-7)


def test_rank_intervals_are_the_same_in_batches_and_with_large_tableaux(monkeypatch):
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 5))).add_prefix("x")
    fit = rq("x0 ~ .", data=data)
    together = summary(fit).coefficients
    monkeypatch.setattr(rank_limits, "_BATCH_CELLS", 1000)
    monkeypatch.setattr(simplex_batch, "_LARGE_TABLEAU", 0)
    np.testing.assert_allclose(summary(fit).coefficients, together)


def test_tidy_takes_abbreviations():
    pd.testing.assert_frame_equal(tidy(FIT, se="r"), tidy(FIT, se_type="rank"))


def test_tidy_takes_the_number_of_resamples():
    set_seed(1)
    errors = summary(FIT, se="boot", R=20).coefficients["Std. Error"]
    set_seed(1)
    np.testing.assert_allclose(tidy(FIT, se_type="boot", R=20)["std.error"], errors)


@pytest.mark.parametrize(("formula", "tau"), [("mpg ~ wt", 0.5), ("mpg ~ wt + hp", 0.6)])
def test_anova_refuses_other_values_under_the_same_name(formula, tau):
    other = rq(formula, tau, data=mtcars.assign(wt=mtcars["qsec"]))
    with pytest.raises(PylmError, match="different values in their column 'wt'"):
        anova(FIT, other, se="ker")


def test_fits_of_several_quantiles_are_compared_all_together():
    def at(*taus):
        return rq("mpg ~ wt", taus, mtcars)

    apart, together = (
        anova(at(0.2, 0.4), at(0.6, 0.8), se="ker"),
        anova(at(0.2, 0.4, 0.6, 0.8), se="ker"),
    )
    np.testing.assert_allclose(apart, together)
