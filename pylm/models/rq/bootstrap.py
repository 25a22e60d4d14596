"""The bootstrap of regression quantiles, which draws from R's stream as quantreg does.

References
----------
Bose, A. and Chatterjee, S. (2003). Generalized bootstrap for estimators of minimizers of convex
    functions. Journal of Statistical Planning and Inference 117, 225-239.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from pylm.arguments import checked_whole
from pylm.errors import ArgumentError, FitError, match_choice, warn
from pylm.floats import Floats
from pylm.linalg.quantile import solve_quantiles
from pylm.models.rq.standard_errors import check_inference
from pylm.rng.generators import rexp
from pylm.rng.sampling import sample

if TYPE_CHECKING:
    from pylm.models.rq.model import QuantileModel

_BATCH_CELLS = 100_000


def bootstrap(
    fit: QuantileModel, R: int = 200, bsmethod: str = "xy", mofn: int | None = None
) -> Floats:
    """The coefficients in each replicate, as a row."""
    method = match_choice("bsmethod", bsmethod, ("xy", "wxy"))
    if mofn is not None and method != "xy":
        raise ArgumentError("""'mofn' applies only to bsmethod="xy\"""")
    check_inference(fit)
    data = np.column_stack(fit.weighted_arrays())
    n, count = len(data), checked_whole("R", R, 2)
    size = n if mofn is None else checked_whole("mofn", mofn, data.shape[1], n)
    batch, parts = max(1, _BATCH_CELLS // data.size), []
    for start in range(0, count, batch):
        samples = _replicates(data, method, min(batch, count - start), size)
        parts.append(solve_quantiles(samples, fit.tau))
    replicates = np.vstack(parts) * math.sqrt(size / n)
    singular = np.isnan(replicates).any(axis=1)
    if (lost := np.count_nonzero(singular)) > count - 2:
        raise FitError("""the bootstrap samples have singular designs; try bsmethod="wxy\"""")
    if lost:
        warn(f"{lost} of {count} bootstrap samples have a singular design, and are left out")
    return np.asarray(replicates[~singular])


def _replicates(data: Floats, method: str, count: int, size: int) -> Floats:
    """For each of `count` samples, the columns of x and then y."""
    if method == "wxy":
        return data.T * rexp(count * size).reshape(count, 1, size)
    rows = np.reshape(sample(len(data), count * size, replace=True), (count, size)) - 1
    return data.T[:, rows].swapaxes(0, 1)
