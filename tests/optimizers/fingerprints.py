"""Digest every bit of every point that each method tries, and of its answer, for paths.toml.

The objectives there use only operations that IEEE 754 rounds exactly, so R's bits are portable.
"""

import hashlib
from math import floor, inf, sqrt

import numpy as np

from pylm import optim

__all__ = ["fingerprints", "floor", "sq", "sqrt", "wall"]


def sq(x):
    return x * x


def wall(distance, value):
    return value if distance > 0 else inf


def fingerprints(par, fn, gr=None, **control):
    seen = []

    def logged(p):
        seen.append(p.copy())
        return fn(p)

    for method, formula in [("Nelder-Mead", 1), ("BFGS", 1), ("CG", 1), ("CG", 2), ("CG", 3)]:
        seen.clear()
        control |= {"type": formula, "warn_1d_NelderMead": False}
        fit = optim(par, logged, gr, method=method, control=control, hessian=True)
        numbers = np.concatenate([*seen, fit.par, [fit.value], np.ravel(fit.hessian)]) + 0
        digest = hashlib.md5(numbers.astype("<f8").tobytes()).hexdigest()
        print(method, formula, len(seen), *fit.counts.dropna(), fit.convergence, digest)
