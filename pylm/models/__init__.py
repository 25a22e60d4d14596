"""One module for each model, over a shared formula front end."""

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
from pylm.models.lm import lm

__all__ = [
    "Gamma",
    "binomial",
    "gaussian",
    "glm",
    "inverse_gaussian",
    "lm",
    "poisson",
    "quasibinomial",
    "quasipoisson",
]
