"""The null distribution of the Durbin-Watson statistic, as its lower and upper tails.

The statistic is e'Ae / e'e, where A = D'D and D takes first differences.

References
----------
Durbin, J. and Watson, G. S. (1950). Testing for serial correlation in least squares regression. I.
    Biometrika 37, 409-428.
Rice, S. O. (1980). Distribution of quadratic forms in normal random variables: evaluation by
    numerical integration. SIAM Journal on Scientific and Statistical Computing 1, 438-448.
"""

from __future__ import annotations

import math

import numpy as np
from scipy import special

from pylm.floats import Floats
from pylm.linalg.blocks import Block
from pylm.linalg.layout import Layout
from pylm.linalg.panels import map_panels
from pylm.linalg.triangle import Triangle, covariance_root

MOST_EXACT_ROWS = 2000
_ROWS_AT_ONCE = 4096
_SHARES = special.expit(np.arange(-9, 9, 0.2))
_STEP = 0.125
_NODES = np.arange(_STEP / 2, 32, _STEP)


def exact_tails(
    layout: Layout, block: Block, triangle: Triangle, statistic: float
) -> tuple[float, float]:
    """Both tails, from the eigenvalues of A on the residual space. It needs an n × n matrix."""
    if block.size - triangle.rank == 1:
        return 1.0, 1.0  # The statistic can take only one value.
    basis = _orthonormal_columns(layout, block, triangle).T
    steps = np.diff(np.linalg.qr(basis, mode="complete").Q[:, triangle.rank :], axis=0)
    weights = np.linalg.eigvalsh(steps.T @ steps) - statistic
    if weights.sum() > 0:
        return (below := negative_chance(weights)), 1 - below
    return 1 - (above := negative_chance(-weights)), above


def negative_chance(weights: Floats) -> float:
    """P(Σ wᵢ zᵢ² < 0) for independent standard normal z.

    This inverts the moment generating function M along a vertical line near the saddle point of
    M(s) / s. There nothing cancels, so even a tiny probability is accurate.
    """
    if weights.min() >= 0:
        return 0.0
    # On the real axis s = share / (2 min w), and M has a singularity at a share of one.
    scaled = np.outer(_SHARES, weights / weights.min())
    log_m = -np.log1p(-scaled).sum(axis=1) / 2
    best = np.argmin(log_m - np.log(_SHARES))
    rates = scaled[best] / (1 - scaled[best])
    width = 1 / math.sqrt(1 + rates @ rates / 2)
    heights = width * np.sinh(_NODES)
    angles = np.outer(heights, rates)
    size = np.exp(-np.log1p(angles**2).sum(axis=1) / 4) / np.hypot(1, heights)
    phase = np.arctan(angles).sum(axis=1) / 2 - np.arctan(heights)
    integral = (size * np.cos(phase)) @ np.cosh(_NODES) * width * _STEP
    return float(np.exp(log_m[best]) * integral / np.pi)


def normal_tails(
    layout: Layout, block: Block, triangle: Triangle, statistic: float
) -> tuple[float, float]:
    """Both tails of the normal distribution with the statistic's exact mean and variance."""
    n, df = block.size, block.size - triangle.rank
    projected, curvature = np.zeros((triangle.rank, triangle.rank)), 0.0  # Q'AQ and ‖AQ‖²
    for start in range(0, n - 1, _ROWS_AT_ONCE):
        part = block[start : start + _ROWS_AT_ONCE + 2]
        steps = np.diff(_orthonormal_columns(layout, part, triangle))
        own, second_steps = steps[:, :_ROWS_AT_ONCE], np.diff(steps)
        projected += own @ own.T
        curvature += float(np.vdot(second_steps, second_steps))
        if start == 0:
            curvature += float(steps[:, 0] @ steps[:, 0])
    curvature += float(steps[:, -1] @ steps[:, -1])
    trace = 2 * (n - 1) - np.trace(projected)
    trace_of_square = 2 * (3 * n - 4) - 2 * curvature + np.vdot(projected, projected)
    with np.errstate(all="ignore"):
        variance = 2 * (trace_of_square - trace**2 / df) / (df * (df + 2))
        z = (statistic - trace / df) / np.sqrt(variance)
    return float(special.ndtr(z)), float(special.ndtr(-z))


def _orthonormal_columns(layout: Layout, block: Block, triangle: Triangle) -> Floats:
    """Q' of X = QR, on the rows of `block`."""
    root = covariance_root(triangle)
    return map_panels(layout, block, lambda panel: panel.times(root))
