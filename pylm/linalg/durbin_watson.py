"""The null distribution of the Durbin-Watson statistic, as its lower and upper tails.

The statistic is e'Ae / e'e, where A = D'D and D takes first differences.
"""

from __future__ import annotations

import math

import numpy as np
from scipy import special

from pylm.linalg.blocks import Array, Block
from pylm.linalg.layout import Layout
from pylm.linalg.leverage import covariance_root
from pylm.linalg.panels import map_panels
from pylm.linalg.triangle import Triangle

_NODES = 15
_MOST_EXACT_ROWS = 1000
_ALWAYS_ACCURATE_BELOW = 100
_ROWS_AT_ONCE = 4096


def exact_tails(
    layout: Layout, block: Block, triangle: Triangle, statistic: float
) -> tuple[float, float] | None:
    """By Pan's (1968) method; None where its alternating sum has lost its accuracy."""
    if block.size > _MOST_EXACT_ROWS:
        return None
    basis = _orthonormal_columns(layout, block, triangle).T
    steps = np.diff(np.linalg.qr(basis, mode="complete").Q[:, triangle.rank :], axis=0)
    weights = np.linalg.eigvalsh(steps.T @ steps) - statistic
    flipped = np.count_nonzero(weights < 0) > np.count_nonzero(weights > 0)
    weights = -weights[::-1] if flipped else weights
    tail = _negative_chance(weights, _NODES)
    if block.size >= _ALWAYS_ACCURATE_BELOW:
        tail, rough = (_negative_chance(weights, nodes * _NODES) for nodes in (16, 8))
        if not math.isclose(tail, rough, rel_tol=1e-5):
            return None
    if not 0 <= tail <= 1:
        return None
    return (1 - tail, tail) if flipped else (tail, 1 - tail)


def _negative_chance(weights: Array, nodes: int) -> float:
    """P(Σ wᵢ zᵢ² < 0) for standard normal z and ascending weights.

    It is an alternating sum of integrals between pairs of negative weights. Each integrand has
    inverse square roots at both ends, which is the form for Gauss-Chebyshev quadrature.
    """
    count = np.count_nonzero(weights < 0)
    cosines = np.cos((np.arange(nodes) + 0.5) * np.pi / nodes)
    total = 0.0
    for first in range(0, count, 2):
        ends = [first, first + 1] if first + 1 < count else [first]
        low, high = weights[first], weights[first + 1] if len(ends) == 2 else 0.0
        y = (low + high) / 2 + (high - low) / 2 * cosines
        with np.errstate(all="ignore"):
            ratios = np.abs(y / (y - np.delete(weights, ends)[:, None]))
            total += (-1) ** (first // 2) * float(np.exp(np.log(ratios).sum(axis=0) / 2).mean())
    return total


def normal_tails(
    layout: Layout, block: Block, triangle: Triangle, statistic: float
) -> tuple[float, float]:
    """From the exact mean and variance of Durbin and Watson (1950), in one pass over the rows."""
    n, df = block.size, block.size - triangle.rank
    projected, curvature = np.zeros((triangle.rank, triangle.rank)), 0.0  # Q'AQ and ‖AQ‖²
    for start in range(0, n - 1, _ROWS_AT_ONCE):
        part = block[start : start + _ROWS_AT_ONCE + 2]
        steps = np.diff(_orthonormal_columns(layout, part, triangle))
        own, bends = steps[:, :_ROWS_AT_ONCE], np.diff(steps)
        projected += own @ own.T
        curvature += np.vdot(bends, bends)
        if start == 0:
            curvature += steps[:, 0] @ steps[:, 0]
    curvature += steps[:, -1] @ steps[:, -1]
    trace = 2 * (n - 1) - np.trace(projected)
    trace_of_square = 2 * (3 * n - 4) - 2 * curvature + np.vdot(projected, projected)
    with np.errstate(all="ignore"):
        z = (statistic - trace / df) / np.sqrt(
            2 * (trace_of_square - trace**2 / df) / (df * (df + 2))
        )
    return float(special.ndtr(z)), float(special.ndtr(-z))


def _orthonormal_columns(layout: Layout, block: Block, triangle: Triangle) -> Array:
    """Q' of X = QR, on the rows of `block`."""
    root = covariance_root(triangle)
    return map_panels(layout, block, lambda panel: panel.times(root))
