"""What car's plots share: their layout, a grid behind the points, and labels on unusual ones."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pylm.arguments import checked_flag, checked_positive, checked_settings, checked_whole
from pylm.errors import ArgumentError
from pylm.floats import Floats
from pylm.plots.base.colours import colours_of
from pylm.plots.base.devices import shares_page
from pylm.plots.base.lettering import text_of
from pylm.plots.base.marks import LINE_WIDTH, draw_label
from pylm.plots.base.options import is_absent, numbers_of
from pylm.plots.base.pages import Axes, new_panels, page_of_panels
from pylm.plots.base.panels import set_heading
from pylm.printing.labels import label_texts
from pylm.results.row_numbers import as_row_numbers, is_numbered
from pylm.rlang.values.kinds import Codes

_MOST_ROWS, _MOST_IN_TWO_COLUMNS = 10, 6


class Labeller(NamedTuple):
    """How to label points, each of which has a name in `labels`."""

    labels: pd.Index[Any]
    n: int
    cex: float
    col: tuple[float, ...]

    @classmethod
    def of(cls, id: object, index: pd.Index[Any]) -> Labeller:
        """Read car's argument `id`, which is True, False or a dict."""
        if not isinstance(id, Mapping):
            id = {} if checked_flag("id", id) else {"n": 0}
        given = checked_settings("id", id, ("n", "labels", "cex", "col", "location"))
        if "labels" in given:
            if len(labels := np.ravel(given["labels"])) != len(index):
                raise ArgumentError(f"'id' has {len(labels)} labels for {len(index)} points")
            index = pd.Index(labels, name="labels")
        return cls(
            as_row_numbers(index) if is_numbered(index) else index,
            checked_whole("n", given.get("n", 2)),
            checked_positive("cex", given.get("cex", 1)),
            tuple(colours_of("col", given.get("col", 1))[0]),
        )

    def largest(self, values: Floats) -> Codes:
        """The places of the `n` values that are largest in size, from the largest down."""
        return pd.Series(np.abs(values)).dropna().nlargest(self.n).index.to_numpy()

    def names(self, rows: Codes) -> list[str]:
        picked = self.labels[rows]
        return label_texts(pd.Index(picked.to_numpy() + 1) if is_numbered(self.labels) else picked)

    def draw(self, ax: Axes, x: Floats, y: Floats, rows: Codes) -> None:
        middle = np.mean(ax.get_xlim())
        for row, name in zip(rows, self.names(rows), strict=True):
            side = "left" if x[row] > middle else "right"
            draw_label(ax, name, (x[row], y[row]), side, self.cex, color=self.col, in_layout=False)

    def draw_unusual(self, ax: Axes, x: Floats, y: Floats, residuals: Floats) -> None:
        """Label the points with the largest residuals, and those farthest along the x axis."""
        unusual = map(self.largest, (residuals, x - x.mean()))
        self.draw(ax, x, y, pd.unique(np.concatenate([*unusual])))


def set_title_above(panels: list[Axes], kind: str, main: object, layout: object) -> None:
    """Head the page with `main` or the `kind` of plot, unless other pictures share it."""
    has_own_page = len(panels) > 1 and (layout is None or not is_absent(layout))
    if main is not None:
        set_heading(panels[0], text_of(main))
    elif has_own_page or not shares_page():
        set_heading(panels[0], kind + "s" * (len(panels) > 1))


def draw_grid(ax: Axes) -> None:
    colour = tuple(colours_of("col", "lightgray")[0])
    ax.set_axisbelow(True)
    ax.grid(True, color=colour, linestyle="solid", linewidth=LINE_WIDTH)


def laid_out(layout: object, count: int, ax: object) -> AbstractContextManager[list[Axes]]:
    """Give `count` panels. As in car, several get a page of their own unless `layout` is NA."""
    if ax is not None or count == 1 or (layout is not None and is_absent(layout)):
        return new_panels(count, ax)
    if layout is None:
        return page_of_panels(count, 2 if count <= _MOST_IN_TWO_COLUMNS else None)
    if len(shape := numbers_of("layout", layout)) != 2:
        raise ArgumentError("'layout' must be two numbers, of rows and of columns")
    rows, columns = (checked_whole("layout", each, 1, _MOST_ROWS) for each in shape)
    return page_of_panels(count, columns if rows * columns >= count else None)
