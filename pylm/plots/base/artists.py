"""Artists that do their work when the panel has its final size. This module imports matplotlib."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist, allow_rasterization
from matplotlib.collections import PathCollection
from matplotlib.lines import Line2D
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Bbox, IdentityTransform

from pylm.floats import Floats
from pylm.rlang.values.kinds import Codes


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

    def corners(self) -> Any:
        """A row for each head, of an end, the tip and the other end, in pixels as x + iy."""
        ax: Any = self.axes
        tails, tips = (ax.transData.transform(ends) @ [1, 1j] for ends in self._ends)
        with np.errstate(invalid="ignore"):
            back = ax.figure.dpi * (tails - tips) / np.abs(tails - tips)
        return np.transpose([tips + back * self._barb, tips, tips + back * self._barb.conjugate()])

    def keep(self, rows: Codes) -> None:
        self._ends = self._ends[0][rows], self._ends[1][rows]

    def draw(self, renderer: Any) -> None:
        corners = self.corners()
        path = np.column_stack([corners, corners[:, 0] * np.nan]).ravel()
        self.set_data(path.real, path.imag)
        super().draw(renderer)


class StampedPoints(PathCollection):
    """Points drawn in `batches`, each of which has the look of its first point.

    matplotlib renders one look once and stamps it, which is ten times faster than point by point.
    """

    batches: list[Codes]

    @allow_rasterization  # type: ignore[untyped-decorator]
    def draw(self, renderer: Any) -> None:
        if not self.get_visible():
            return
        looks: Any = (self.get_paths(), self.get_sizes(), self.get_linewidth())
        looks += (self.get_edgecolor(), self.get_facecolor())
        pixels = self.get_offset_transform().transform(np.asarray(self.get_offsets()))
        pen, point = renderer.new_gc(), renderer.points_to_pixels(1)
        pen.set_clip_rectangle(self.get_clip_box() if self.get_clip_on() else None)
        for rows in self.batches:
            symbol, area, width, edge, face = (each[rows[0] % len(each)] for each in looks)
            pen.set_linewidth(width)
            pen.set_foreground(tuple(edge))
            scale, places = Affine2D().scale(point * np.sqrt(area)), Path(pixels[rows])
            fill = tuple(face) if face[3] else None
            renderer.draw_markers(pen, symbol, scale, places, IdentityTransform(), fill)
        pen.restore()
