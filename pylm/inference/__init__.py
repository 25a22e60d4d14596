"""One module for each verb, with its result type and its layout."""

from pylm.inference import nonlinear, robust  # noqa: F401  (they register methods)
from pylm.inference.anova import anova
from pylm.inference.augment import augment
from pylm.inference.coeftest import coeftest
from pylm.inference.confint import confint
from pylm.inference.extract import (
    coef,
    deviance,
    df_residual,
    fitted,
    nobs,
    resid,
    residuals,
    sigma,
    vcov,
)
from pylm.inference.glance import glance
from pylm.inference.influence import (
    cooks_distance,
    covratio,
    dfbeta,
    dfbetas,
    dffits,
    hatvalues,
    rstandard,
    rstudent,
)
from pylm.inference.influence_measures import influence_measures
from pylm.inference.likelihood import AIC, BIC, extractAIC, logLik
from pylm.inference.marginal_anova import Anova
from pylm.inference.model_table import model_table
from pylm.inference.normality import shapiro_test
from pylm.inference.predict import predict
from pylm.inference.residual_tests import bptest, dwtest
from pylm.inference.sandwich import vcovCL, vcovHC
from pylm.inference.single_terms import add1, drop1
from pylm.inference.stepwise import step
from pylm.inference.structure import formula, model_frame, model_matrix, terms
from pylm.inference.summary import summary
from pylm.inference.tidy import tidy
from pylm.inference.tukey import TukeyHSD
from pylm.inference.update import update
from pylm.inference.vif import vif

__all__ = [
    "AIC",
    "BIC",
    "Anova",
    "TukeyHSD",
    "add1",
    "anova",
    "augment",
    "bptest",
    "coef",
    "coeftest",
    "confint",
    "cooks_distance",
    "covratio",
    "deviance",
    "df_residual",
    "dfbeta",
    "dfbetas",
    "dffits",
    "drop1",
    "dwtest",
    "extractAIC",
    "fitted",
    "formula",
    "glance",
    "hatvalues",
    "influence_measures",
    "logLik",
    "model_frame",
    "model_matrix",
    "model_table",
    "nobs",
    "predict",
    "resid",
    "residuals",
    "rstandard",
    "rstudent",
    "shapiro_test",
    "sigma",
    "step",
    "summary",
    "terms",
    "tidy",
    "update",
    "vcov",
    "vcovCL",
    "vcovHC",
    "vif",
]
