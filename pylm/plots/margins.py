"""The room that ``par(mar=...)`` keeps around a panel. Importing this module imports matplotlib."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.transforms import Bbox

from pylm.floats import Floats


class Margins(Artist):
    """Draws nothing, but takes up `points` below, left of, above and right of its panel."""

    def __init__(self, points: Floats) -> None:
        super().__init__()
        self._points = points
        self.set_clip_on(False)

    def get_window_extent(self, renderer: Any = None) -> Bbox:
        ax: Any = self.axes
        bottom, left, top, right = self._points * ax.figure.dpi / 72
        return Bbox(ax.bbox.get_points() + np.array([[-left, -bottom], [right, top]]))
