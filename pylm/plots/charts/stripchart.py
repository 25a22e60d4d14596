"""Strip charts: each sample as a row of points."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pylm.arguments import checked_number
from pylm.errors import match_choice
from pylm.floats import Floats
from pylm.plots.base.devices import line_height
from pylm.plots.base.marks import draw_points
from pylm.plots.base.options import PLOT, checked_options
from pylm.plots.base.pages import Axes, new_panels
from pylm.plots.base.panels import name_ticks, set_up
from pylm.plots.charts.samples import (
    data_after_formula,
    formula_samples,
    grouping_frame,
    listed_samples,
    of_group,
)
from pylm.plots.charts.shapes import points_at
from pylm.rng.generators import runif


@data_after_formula
def stripchart(
    x: object,
    method: str = "overplot",
    jitter: float = 0.1,
    offset: float = 1 / 3,
    vertical: bool = False,
    group_names: ArrayLike | None = None,
    add: bool = False,
    at: ArrayLike | None = None,
    *,
    dlab: str | None = None,
    glab: str | None = None,
    data: object = None,
    subset: object = None,
    na_action: object = None,
    scope: object = None,
    sub: str | None = None,
    **options: Any,
) -> Axes:
    """Draw each of several samples as a row of points.

    Parameters
    ----------
    x : array_like, list, dict, DataFrame or formula
        A sample; a list, dict or frame of them; or a formula such as "y ~ g", and then `data`.
    method : str, default "overplot"
        What to do with equal values: "overplot", "jitter" or "stack" them.
    jitter : float, default 0.1
        How far a point may be moved to either side. `set_seed` gives R's picture.
    offset : float, default 1/3
        The distance between stacked points, in letters.
    vertical : bool, default False
        Whether the samples are columns, and not rows.
    group_names : array_like, optional
        A label for each sample.
    add : bool, default False
        Whether to draw on the current picture.
    at : array_like, optional
        Where the samples go, by default at 1, 2, ...
    dlab, glab : str, optional
        The labels of the data's axis and of the groups'.
    data, subset, na_action, scope
        With a formula, as for `lm`.
    sub, **options
        The graphical arguments of `plot`. `pch`, `col` and `cex` are recycled over the samples.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> ax = stripchart("weight ~ group", data=PlantGrowth, vertical=True, method="jitter")
    >>> ax.get_ylabel()
    'weight'
    """
    frame = grouping_frame(locals())
    method = match_choice("method", method, ("overplot", "jitter", "stack"))
    jitter, offset = checked_number("jitter", jitter), checked_number("offset", offset)
    samples = listed_samples("stripchart", x) if frame is None else formula_samples(frame)
    samples, count = samples.renamed("group_names", group_names), len(samples.values)
    horizontal, places = not vertical, samples.positions(at)
    along, across = "xy" if horizontal else "yx"
    labels = {f"{along}lab": samples.data_label if dlab is None else dlab, f"{across}lab": glab}
    options = checked_options("stripchart", labels | {"add": add, "sub": sub} | options, *PLOT)
    room = {
        "overplot": (0, 0),
        "jitter": np.array([-1, 1]) * jitter * (5 if count == 1 else 2),
        "stack": (-1, 1) if count == 1 else (0, 0.5),
    }
    span = np.add([1.0, count], room[method])
    shown = samples.on_scale(np.concatenate(samples.values))
    with new_panels(1, options.get("ax")) as (ax,):
        set_up(ax, shown if horizontal else span, span if horizontal else shown, options)
        names = samples.names if count > 1 or group_names is not None else []
        name_ticks(ax, places[: len(names)], names, options, across)
        for number, values in enumerate(samples.values):
            shifts = np.zeros(len(values))
            if method == "jitter":
                shifts += runif(len(values), -jitter, jitter)
            elif method == "stack":
                values, shifts = _stacked(values, offset * _letter(ax, horizontal))
            points = points_at(places[number] + shifts, values, horizontal)
            draw_points(ax, points[:, 0], points[:, 1], of_group({"pch": 0, **options}, number))
    return ax


def _stacked(values: Floats, step: float) -> tuple[Floats, Floats]:
    """The values in order, each a `step` above the last equal one."""
    ordered = np.sort(values)
    return ordered, step * (np.arange(len(ordered)) - np.searchsorted(ordered, ordered))


def _letter(ax: Axes, is_height: bool) -> float:
    """The height or the width of a letter, in the units of the panel."""
    limits, pixels = (
        (ax.get_ylim(), ax.bbox.height) if is_height else (ax.get_xlim(), ax.bbox.width)
    )
    points = line_height() * (1 if is_height else 0.75)
    return float(points * ax.figure.dpi / 72 / pixels * np.ptp(limits))
