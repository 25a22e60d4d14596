"""One module for each model, over a shared formula front end."""

from pylm.models.aov import aov
from pylm.models.families import (
    Gamma,
    binomial,
    gaussian,
    inverse_gaussian,
    poisson,
    quasibinomial,
    quasipoisson,
)
from pylm.models.glm import glm
from pylm.models.knn import knn
from pylm.models.lm import lm
from pylm.models.nls import nls
from pylm.models.rq import rq
from pylm.models.theil_sen import theil_sen

__all__ = [
    "Gamma",
    "aov",
    "binomial",
    "gaussian",
    "glm",
    "inverse_gaussian",
    "knn",
    "lm",
    "nls",
    "poisson",
    "quasibinomial",
    "quasipoisson",
    "rq",
    "theil_sen",
]
