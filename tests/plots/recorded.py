"""Reads from a panel what recorded.R reads from R's display list."""

import numpy as np
from matplotlib.colors import to_hex


def cell_colours(ax):
    cells = ax.collections[0].get_array().reshape(-1, 4)
    print(",".join(to_hex(cell) if cell[3] else "" for cell in np.asarray(cells)))


def segments(line):
    """A row of x0, y0, x1 and y1 for each of the segments that make up a broken line."""
    return line.get_xydata().reshape(-1, 6)[:, :4]
