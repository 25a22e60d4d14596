"""R's random numbers for R's seed."""

from pylm.rng.continuous import rnorm, runif
from pylm.rng.stream import set_seed

__all__ = ["rnorm", "runif", "set_seed"]
