"""Artists whose shape depends on the final size of the panel. This module imports matplotlib."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.lines import Line2D
from matplotlib.transforms import Bbox, IdentityTransform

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


class ArrowHeads(Line2D):
    """Heads at the `tips` of segments. `length` is in inches, and `angle` in degrees."""

    def __init__(self, tails: Floats, tips: Floats, length: float, angle: float, **style: Any):
        super().__init__([], [], transform=IdentityTransform(), **style)
        self._ends, self._barb = (tails, tips), length * np.exp(1j * np.radians(angle))

    def draw(self, renderer: Any) -> None:
        ax: Any = self.axes
        tails, tips = (ax.transData.transform(ends) @ [1, 1j] for ends in self._ends)
        with np.errstate(invalid="ignore"):
            back = ax.figure.dpi * (tails - tips) / np.abs(tails - tips)
        corners = [tips + back * self._barb, tips, tips + back * self._barb.conjugate()]
        path = np.column_stack([*corners, tips * np.nan]).ravel()
        self.set_data(path.real, path.imag)
        super().draw(renderer)
