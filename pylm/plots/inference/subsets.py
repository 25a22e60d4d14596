"""The picture of `regsubsets`: a row of cells for each model, with the best at the top."""

from __future__ import annotations

from typing import Any

import numpy as np

from pylm.errors import ArgumentError, DataError, match_choice
from pylm.inference.selection.subset_reports import Subsets
from pylm.plots.base.lettering import texts_of
from pylm.plots.base.options import PLOT, checked_options
from pylm.plots.base.pages import Axes
from pylm.plots.base.palettes import gray
from pylm.plots.base.panels import name_ticks
from pylm.plots.data.surfaces import image
from pylm.printing.numbers import number_text, signif

_FIELDS = {"bic": "bic", "Cp": "cp", "adjr2": "adjr2", "r2": "rsq"}
_GRAYS = gray(np.arange(10) / 10)


def plot_subsets(
    x: Subsets, labels: object = None, main: object = None, scale: str = "bic", **given: Any
) -> Axes:
    options = checked_options("plot", {"main": main, **given}, *PLOT)
    scale, summary = match_choice("scale", scale, tuple(_FIELDS)), x.own_summary(matrix=False)
    names = [name or "" for name in texts_of(x.xnames if labels is None else labels)]
    if len(names) != len(x.xnames):
        raise ArgumentError(f"'labels' has {len(names)} names for {len(x.xnames)} columns")
    loss = values = getattr(summary, _FIELDS[scale])
    if not np.isfinite(values).all():
        raise DataError(f"some models have no finite {scale}; choose another 'scale'")
    if scale in ("adjr2", "r2"):
        # R's shades of these follow their logarithms.
        loss = -np.log(values) if values.min() > 0 else -values
    order = np.argsort(-loss, kind="stable")
    cells = np.where(summary.which.to_numpy(), loss[:, None], np.nan)[order].T
    across, up = np.arange(1.0, len(names) + 1), np.arange(1.0, len(order) + 1)
    style: dict[str, Any] = {"col": _GRAYS, "xlab": "", "ylab": scale, "las": 2} | options
    ax = image(np.append(0, across) + 0.5, np.append(0, up) + 0.5, cells, **style)
    name_ticks(ax, across, names, style)
    name_ticks(ax, up, [number_text(each) for each in signif(values[order], 2)], style, "y")
    return ax
