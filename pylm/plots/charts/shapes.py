"""What histograms, bar plots and box plots share: bars that may lie on their sides."""

from __future__ import annotations

from typing import Any

import numpy as np

from pylm.floats import Floats
from pylm.plots.adding.areas import draw_areas
from pylm.plots.base.options import Options
from pylm.plots.base.pages import Axes


def points_at(across: Any, along: Any, horizontal: bool) -> Floats:
    """The x and y of points, from their places across the groups and along the data."""
    pair = np.broadcast_arrays(across, along)
    return np.stack(pair[::-1] if horizontal else pair, axis=-1).astype(float)


def rectangles(left: Any, right: Any, low: Any, high: Any, horizontal: bool = False) -> Floats:
    """The four corners of each bar."""
    left, right, low, high = np.broadcast_arrays(left, right, low, high)
    across, along = np.transpose([left, right, right, left]), np.transpose([low, low, high, high])
    return points_at(across, along, horizontal)


def draw_shapes(ax: Axes, corners: Floats, options: Options) -> None:
    """Draw polygons. One with a corner that is not finite is left out, but uses up its style."""
    whole = np.isfinite(corners).all(axis=(1, 2), keepdims=True)
    draw_areas(ax, np.where(whole, corners, np.nan), options)
