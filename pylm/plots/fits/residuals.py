"""What the diagnostic plots of a fit share: the values for each row, and the drawing of a panel."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from pylm.errors import ArgumentError, warn
from pylm.fits.linear import LeastSquaresFit
from pylm.floats import Floats
from pylm.inference.diagnostics.influence import Influence
from pylm.plots.base.marks import draw, draw_label, draw_line
from pylm.plots.base.options import Options, for_rows, sizes_of
from pylm.plots.base.pages import Axes
from pylm.plots.base.panels import finite_range, set_up
from pylm.plots.data.smoothing import smooth
from pylm.printing.labels import label_texts, row_labels
from pylm.rlang.values.kinds import Codes

_ROWS_NAMED_IN_WARNING = 10


class Residuals:
    """What the panels plot. Each array has a value for each fitted row of positive weight."""

    def __init__(self, fit: LeastSquaresFit, options: Options) -> None:
        self.fit, self.influence, self.is_glm = fit, Influence(fit, "plot"), fit.link is not None
        self.frame, weights = self.influence.frame, fit.row_weights
        self.rows = np.arange(self.frame.size) if weights is None else np.flatnonzero(weights)
        in_use = for_rows(options, len(self.frame.data_index), self.frame.positions)
        self.options = for_rows(in_use, self.frame.size, self.rows)
        self.label_count = int(sizes_of("id_n", options, 0)[0])
        self.standardised_name = "Std. Pearson resid." if self.is_glm else "Standardized residuals"
        self.predicted_name = "Predicted values" if self.is_glm else "Fitted values"

    @cached_property
    def predicted(self) -> Floats:
        return self.fit.linear_predictor(self.frame)[self.rows]

    @cached_property
    def hat(self) -> Floats:
        hat = self.influence.hat[self.rows]
        if len(exact := np.flatnonzero(hat == 1)):
            named = ", ".join(self._row_names(exact[:_ROWS_NAMED_IN_WARNING]))
            more = ", ..." if len(exact) > _ROWS_NAMED_IN_WARNING else ""
            warn(f"not plotting observations with leverage one: {named}{more}")
        return hat

    @property
    def leverage(self) -> Floats:
        return self._plottable(self.influence.hat)

    @property
    def cooks_distance(self) -> Floats:
        return self._plottable(self.influence.cooks_distance)

    def standardised(self, kind: str = "pearson") -> Floats:
        return self._plottable(self.influence.standardised(kind))

    def room_for_labels(self, values: Floats) -> Floats:
        """The range of `values`, widened if points are to be labelled."""
        low, high = finite_range(values)
        room = 0.08 * (high - low) * bool(self.label_count)
        return np.array([low - room, high + room])

    def draw(
        self, ax: Axes, x: Floats, y: Floats, ranked_by: Floats, smoothed: bool = True, **own: Any
    ) -> None:
        """Draw the points and their smoother, and label those where `ranked_by` is most extreme.

        `own` are the panel's default options, which the user's override.
        """
        options = {name: value for name, value in own.items() if not _has_nan(value)}
        options |= self.options
        x, y = set_up(ax, x, y, options)
        draw(ax, x, y, options)
        shown = np.isfinite(x) & np.isfinite(y)
        if smoothed and options["add_smooth"] and shown.any():
            refits = int(sizes_of("iter_smooth", options, 0 if self.is_glm else 3)[0])
            draw_line(ax, *smooth(x[shown], y[shown], refits=refits), {**options, "col": 2})
        extreme = pd.Series(np.abs(ranked_by))[shown].nlargest(self.label_count).index.to_numpy()
        middle, size = finite_range(x).mean(), sizes_of("cex_id", options, 0.75)[0]
        for row, name in zip(extreme, self._names(extreme), strict=True):
            side = "top" if own.get("type") == "h" else "left" if x[row] > middle else "right"
            draw_label(ax, name, (x[row], y[row]), side, size, in_layout=False)

    def _plottable(self, values: Floats) -> Floats:
        """The values of the plotted rows, with NaN where the leverage is one."""
        return np.where(self.hat < 1, values[self.rows], np.nan)

    def _names(self, picked: Codes) -> list[str]:
        if (given := self.options.get("labels_id")) is None:
            return self._row_names(picked)
        frame, labels, positions = self.frame, pd.Index(np.ravel(given)), self.rows[picked]
        if len(labels) == len(frame.data_index) and frame.positions is not None:
            positions = frame.positions[positions]
        elif len(labels) != frame.size:
            raise ArgumentError(f"'labels_id' has {len(labels)} labels for {frame.size} rows")
        return label_texts(labels[positions])

    def _row_names(self, picked: Codes) -> list[str]:
        # `row_labels` would renumber the labels 0, 1, 2 as a default index. Repeats prevent that.
        return row_labels(self.frame.index[np.tile(self.rows[picked], 2)], len(picked))


def _has_nan(value: object) -> bool:
    return isinstance(value, np.ndarray) and bool(np.isnan(value).any())
