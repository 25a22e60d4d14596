"""Checks of a fit."""

from pylm.inference.diagnostics.aliasing import alias
from pylm.inference.diagnostics.dispersion import dispersiontest
from pylm.inference.diagnostics.influence import (
    cooks_distance,
    covratio,
    dfbeta,
    dfbetas,
    dffits,
    hatvalues,
    rstandard,
    rstudent,
)
from pylm.inference.diagnostics.influence_measures import influence_measures
from pylm.inference.diagnostics.leverage import hat, lm_influence
from pylm.inference.diagnostics.outliers import outlierTest
from pylm.inference.diagnostics.power_transform import bcPower, powerTransform
from pylm.inference.diagnostics.reset import resettest
from pylm.inference.diagnostics.serial_correlation import bgtest, dwtest
from pylm.inference.diagnostics.variance_tests import bptest, ncvTest
from pylm.inference.diagnostics.vif import vif
from pylm.plots.inference.box_cox import boxcox

__all__ = [
    "alias",
    "bcPower",
    "bgtest",
    "boxcox",
    "bptest",
    "cooks_distance",
    "covratio",
    "dfbeta",
    "dfbetas",
    "dffits",
    "dispersiontest",
    "dwtest",
    "hat",
    "hatvalues",
    "influence_measures",
    "lm_influence",
    "ncvTest",
    "outlierTest",
    "powerTransform",
    "resettest",
    "rstandard",
    "rstudent",
    "vif",
]
