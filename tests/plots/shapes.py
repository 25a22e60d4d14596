"""The user coordinates of a picture, and those of its bars or boxes. shapes.R gives the same."""

import numpy as np
from matplotlib.collections import PolyCollection


def shapes(picture):
    ax = getattr(picture, "ax", picture)
    limits = [
        axis.get_transform().transform(axis.get_view_interval()) for axis in (ax.xaxis, ax.yaxis)
    ]
    filled = [each for each in ax.collections if isinstance(each, PolyCollection)]
    corners = np.concatenate([path.vertices for each in filled for path in each.get_paths()])
    corners = corners[np.isfinite(corners).all(axis=1)]
    return np.concatenate([*limits, *map(np.unique, corners.round(9).T)])
