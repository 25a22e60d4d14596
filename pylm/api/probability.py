"""Random numbers."""

from pylm.rlang.public.multivariate_normal import mvrnorm
from pylm.rng.counts import rbinom, rgeom, rnbinom, rpois
from pylm.rng.generators import (
    rbeta,
    rcauchy,
    rchisq,
    rexp,
    rf,
    rgamma,
    rlnorm,
    rlogis,
    rnorm,
    rt,
    runif,
    rweibull,
)
from pylm.rng.sampling import sample
from pylm.rng.stream import set_seed

__all__ = [
    "mvrnorm",
    "rbeta",
    "rbinom",
    "rcauchy",
    "rchisq",
    "rexp",
    "rf",
    "rgamma",
    "rgeom",
    "rlnorm",
    "rlogis",
    "rnbinom",
    "rnorm",
    "rpois",
    "rt",
    "runif",
    "rweibull",
    "sample",
    "set_seed",
]
