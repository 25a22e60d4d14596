"""Toy models, defined here alone, show that a new kind of model needs no change to pylm.

The numbers that name R were recorded from R 4.5.3, with AER, sandwich and MASS.
"""

import pickle
from dataclasses import dataclass

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import pylm
from pylm import (
    PylmError,
    coef,
    coeftest,
    confint,
    glm,
    lm,
    model_table,
    nobs,
    predict,
    summary,
    tidy,
    update,
    vcov,
    vcovCL,
)
from pylm.datasets import airquality, cars, mtcars, npk, warpbreaks
from pylm.design.designs import Design, learn_design
from pylm.fits.fit import Fit
from pylm.fits.front_end import fit_model
from pylm.fits.linear import LinearFit, ScoredFit
from pylm.fits.links import LINKS
from pylm.fits.parametric import ParametricFit
from pylm.fits.responses import numeric_arrays, numeric_responses
from pylm.linalg.blocks import Block
from pylm.linalg.layout import Layout
from pylm.linalg.panels import design_matrix
from pylm.models.glm.family import Family
from pylm.printing.labels import matrix_frame
from tests.fits.storage.store_fits import reopened

model = dataclass(frozen=True, eq=False, repr=False)


def matrix_of(design, frame):
    return design_matrix(design.layout, design.block(frame))


def part_matrix(frame, word):
    """The design matrix of the formula's part behind `word`."""
    return matrix_of(learn_design(dict(frame.terms.parts)[word], frame, {}), frame)


def solve(x, y):
    return np.linalg.lstsq(x, y)[0]


def inverse_root(x):
    return np.linalg.inv(np.linalg.qr(x, "r"))


def two_stage(formula, data=None, subset=None, na_action=None):
    return fit_model(TwoStage, two_stage, locals())


@model
class TwoStage(ScoredFit):
    """A formula of two parts: ``y ~ regressors | instruments``."""

    function = "two_stage"
    specials = ("|",)
    stored = {"projected": "projected"}  # noqa: RUF012
    projected: np.ndarray

    @classmethod
    def estimate(cls, request):
        frame = request.frame()
        design = request.design(frame)
        (x, y), z = numeric_arrays(design, frame), part_matrix(frame, "|")
        projected = z @ solve(z, x)
        return cls(request.origin(), frame, solve(projected, y), design, projected)

    def scores(self):
        return self.residuals.dropna().to_numpy()

    def score_rows(self):
        size, width = self.projected.shape
        return Layout.of_columns(width), Block(size, list(self.projected.T))

    @property
    def residual_scale(self):
        return np.linalg.norm(self.scores()) / np.sqrt(self.df_residual)

    def covariance_root(self):
        return inverse_root(self.projected)


INSTRUMENTED = "Ozone ~ Wind + factor(Month > 6) | Solar.R + Temp + factor(Month > 6)"


def test_two_parts_give_the_numbers_of_r_ivreg():
    fit = two_stage(INSTRUMENTED, airquality)
    assert_allclose(coef(fit), [202.237080189, -15.1149174131, -14.0900963986])
    assert_allclose(tidy(fit)["std.error"], [35.4147246489, 2.96349931289, 11.4842117603])
    assert_allclose(predict(fit, airquality[["Wind", "Month"]][:2]), [90.3866913319, 81.3177408841])
    assert_allclose(coeftest(fit), coef(summary(fit)))


def test_the_parts_share_their_incomplete_rows():
    complete = airquality.dropna(subset=["Ozone", "Solar.R"])
    assert two_stage(INSTRUMENTED, airquality).residuals.index.equals(complete.index)
    assert len(complete) < airquality["Ozone"].count()


def test_update_changes_one_part():
    fit = two_stage(INSTRUMENTED, airquality)
    fewer = update(fit, ". ~ . | . - Solar.R")
    assert fewer.formula.text == "Ozone ~ Wind + factor(Month > 6) | Temp + factor(Month > 6)"
    assert nobs(fewer) == airquality["Ozone"].count()
    assert_allclose(coef(fewer), [192.504303774, -14.3770567659, -12.2981024399])  # R
    direct = two_stage("Ozone ~ Wind | Solar.R + Temp + factor(Month > 6)", airquality)
    assert_allclose(coef(update(fit, ". ~ Wind")), coef(direct))


def test_scores_give_the_clustered_errors_of_r():
    errors = np.sqrt(np.diag(vcovCL(two_stage(INSTRUMENTED, airquality), "~Day")))
    assert_allclose(errors, [30.6605588443, 2.2451438626, 14.1869350917])


def test_scores_allow_an_instrumented_factor():
    as_factor, as_number = (
        vcovCL(two_stage(f"Ozone ~ {kind}(Wind > 10) | Temp", airquality), "~Day")
        for kind in ("factor", "as.numeric")
    )
    assert_allclose(as_factor, as_number)


def test_two_parts_survive_pickling():
    fit = two_stage(INSTRUMENTED, airquality)
    opened = reopened(fit)
    assert_allclose(vcov(opened), vcov(fit))
    assert_allclose(predict(opened, airquality), predict(fit, airquality))
    for change in (". ~ . | . - Solar.R", ". ~ Wind"):
        assert_allclose(coef(update(opened, change)), coef(update(fit, change)))


def within(formula, data=None):
    return fit_model(Within, within, locals())


@model
class Within(Fit):
    """A special: the residual sum of squares within the strata that ``Error()`` names."""

    function = "within"
    specials = ("Error",)
    stored = {"deviance": "deviance"}  # noqa: RUF012
    deviance: float

    @classmethod
    def estimate(cls, request):
        frame = request.frame()
        x, y = numeric_arrays(request.design(frame), frame)
        both = np.hstack([x, part_matrix(frame, "Error")])
        return cls(request.origin(), frame, np.sum((y - both @ solve(both, y)) ** 2))


def test_a_special_is_kept_apart_from_the_terms():
    fit = within("yield ~ N + Error(block) + P", npk)
    assert fit.terms.term_labels == ("N", "P")
    assert_allclose(pylm.deviance(fit), 335.386666667)  # R's aov, in the stratum "Within"


def test_a_special_shares_the_rows_and_survives_update_and_pickling():
    data = npk.assign(block=npk["block"].mask(np.arange(24) == 5))
    smaller = update(reopened(within("yield ~ N + P + Error(block)", data)), ". ~ . - P")
    assert smaller.formula.text == "yield ~ N + Error(block)"
    assert nobs(smaller) == 23
    assert_allclose(smaller.deviance, lm("yield ~ N + block", data).deviance)


@pytest.mark.parametrize("formula", ["yield ~ N + Error(block)", "yield ~ N | block"])
def test_a_model_takes_only_the_specials_that_it_declares(formula):
    with pytest.raises(PylmError, match=r"Error|\|"):
        lm(formula, npk)


def jointly(formula, data=None):
    return fit_model(Joint, jointly, locals())


@model
class Joint(ParametricFit):
    """More than one coefficient for a column: least squares for several responses at once."""

    function = "jointly"
    stored = {"design": "design", "root": "root"}  # noqa: RUF012
    design: Design
    root: np.ndarray

    @classmethod
    def estimate(cls, request):
        frame = request.frame()
        design = request.design(frame)
        x, y = matrix_of(design, frame), np.column_stack(numeric_responses(frame))
        estimates = solve(x, y)
        spread = np.linalg.qr(y - x @ estimates, "r").T / np.sqrt(len(x) - x.shape[1])
        root = np.kron(spread, inverse_root(x))
        return cls(request.origin(), frame, estimates.T.ravel(), design, root)

    @property
    def coefficients(self):
        table = self.estimates.reshape(-1, len(self.design.column_names))
        return matrix_frame(table.copy(), ["1", "2"], self.design.column_names)

    @property
    def coefficient_names(self):
        return [f"{k}:{name}" for k in "12" for name in self.design.column_names]

    @property
    def df_residual(self):
        return self.nobs - len(self.design.column_names)

    def covariance_root(self):
        return self.root


def test_a_column_may_have_several_coefficients():
    fit = reopened(update(jointly("cbind(mpg, qsec) ~ wt", mtcars), ". ~ . + hp"))
    singles = [lm(f"{response} ~ wt + hp", mtcars) for response in ("mpg", "qsec")]
    assert_allclose(coef(fit), [coef(single) for single in singles])
    for verb in (confint, coeftest, lambda each: tidy(each, conf_int=True).iloc[:, 1:]):
        assert_allclose(verb(fit), np.vstack([verb(single) for single in singles]))
    assert_allclose(vcov(fit).iloc[3:, 3:], vcov(singles[1]))
    assert_allclose(confint(fit, "2:hp"), confint(singles[1], "hp"))
    assert f"{coef(singles[1])['wt']:.3f}" in model_table(fit).partition("2:wt")[2].split("\n")[0]


def negative_binomial_variance(mu):
    return mu + mu**2 / 2


def negative_binomial_deviance(y, mu):
    return 2 * (y * np.log(y / mu) - (y + 2) * np.log((y + 2) / (mu + 2)))


def negative_binomial_likelihood(observed, mu, dispersion):
    return observed.weights * stats.nbinom.logpmf(observed.y, 2, 2 / (2 + mu))


def test_a_family_is_a_record_of_functions():
    family = Family(
        "Negative Binomial(2)",
        LINKS["log"],
        negative_binomial_variance,
        negative_binomial_deviance,
        negative_binomial_likelihood,
    )
    fit = glm("breaks ~ wool + tension", family, warpbreaks)
    # R's glm, with MASS::negative.binomial(2).
    estimates = [3.66982987558, -0.182816434176, -0.294235985152, -0.510371386118]
    errors = [0.103345743155, 0.104152426526, 0.127020947423, 0.127560151501]
    assert_allclose(coef(summary(fit)).iloc[:, :2].T, [estimates, errors])
    assert_allclose([fit.deviance, pylm.logLik(fit)], [13.8148211481, -217.301301526])
    assert_allclose(pylm.anova(fit)["Deviance"].iloc[1:], [1.06738894674, 4.42724022594])
    means = predict(fit, warpbreaks.iloc[[0, 53]], type="response")
    assert_allclose(means, [39.2452287204, 19.6218169186])


def forgetful(formula, data=None):
    return fit_model(Forgetful, forgetful, locals())


@model
class Forgetful(LinearFit):
    """It does not say what it stores."""

    function = "forgetful"

    @classmethod
    def estimate(cls, request):
        frame = request.frame()
        design = request.design(frame)
        return cls(request.origin(), frame, solve(*numeric_arrays(design, frame)), design)


def test_a_model_that_lists_nothing_to_store_refuses_to_pickle():
    fit = forgetful("dist ~ speed", cars)
    assert_allclose(predict(fit, cars), predict(lm("dist ~ speed", cars), cars))
    with pytest.raises(PylmError, match="`stored`"):
        pickle.dumps(fit)


def test_a_model_that_leaves_a_field_out_refuses_to_pickle(monkeypatch):
    fit = two_stage(INSTRUMENTED, airquality)
    monkeypatch.delitem(TwoStage.stored, "projected")
    with pytest.raises(PylmError, match="does not list projected"):
        pickle.dumps(fit)


def test_update_leaves_the_other_parts_as_they_were_written():
    fit = two_stage("mpg ~ wt * hp | disp * hp", mtcars)
    assert update(fit, ". ~ . - wt:hp").formula.text == "mpg ~ wt + hp | disp * hp"  # As in R.
