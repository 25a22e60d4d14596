"""Uniform and normal draws."""

import numpy as np
from numpy.typing import ArrayLike

from pylm.rng.stream import Floats, current


def runif(n: float, min: ArrayLike = 0, max: ArrayLike = 1) -> Floats:
    """Uniform draws."""
    return np.asarray(min) + np.subtract(max, min) * current().uniforms(int(n))


def rnorm(n: float, mean: ArrayLike = 0, sd: ArrayLike = 1) -> Floats:
    """Normal draws."""
    return np.asarray(mean) + np.asarray(sd) * current().normals(int(n))
