"""R's general-purpose optimisers: one module for each method, over one shared objective."""

from pylm.optimizers.front_end import optim
from pylm.optimizers.hessian import optimHess
from pylm.optimizers.interval import optimize

__all__ = ["optim", "optimHess", "optimize"]
