"""Saving work among very many marks: points that are drawn together, and segments that are not."""

from typing import Any

import numpy as np
import pandas as pd

from pylm.floats import Floats
from pylm.rlang.values.kinds import Codes

_FIRST_BATCH, _PIECES = 5000, 6
_TOP_LAYER, _LAYER_GROWTH, _POINTS_PER_BATCH = 100, 1.05, 20


def batches(count: int, looks: list[Any], is_layered: bool) -> list[Codes]:
    """Sets of points that agree in each of their `looks`, in the order in which to draw them.

    Colours must keep their order, or the last would cover the rest. So `is_layered` points trade
    places only within a layer, which is thin beside all that lies on top of it. There are no
    sets if they would be too small to save time.
    """
    depths = np.arange(count)[::-1] * (_LAYER_GROWTH - 1) / _TOP_LAYER
    layers = np.floor(is_layered * np.log1p(depths) / np.log(_LAYER_GROWTH))
    keys = pd.DataFrame(dict(enumerate([layers, *looks])))
    numbers = keys.groupby(list(keys), sort=False).ngroup().to_numpy()
    if numbers.max() * _POINTS_PER_BATCH > count:
        return []
    return np.split(np.argsort(numbers, kind="stable"), np.bincount(numbers).cumsum()[:-1])


def unhidden(starts: Floats, ends: Floats, pixels: int, pen: dict[str, Any]) -> Codes:
    """The segments to draw on a panel that runs from 0 to 1, and is `pixels` wide and high.

    `pen` paints them in growing batches. After each, those go that lie on painted pixels alone.
    """
    from matplotlib.backends.backend_agg import RendererAgg
    from matplotlib.lines import Line2D

    canvas, size = RendererAgg(pixels, pixels, 72), _FIRST_BATCH  # type: ignore[no-untyped-call]
    starts, ends = starts * pixels, ends * pixels
    waiting = np.flatnonzero(np.isfinite(starts + ends).all(axis=1))
    waiting, kept = np.random.default_rng(0).permutation(waiting), []
    while len(waiting) > size:
        batch, waiting, size = waiting[:size], waiting[size:], 2 * size
        kept.append(batch)
        for rows in np.array_split(batch, len(batch) // _FIRST_BATCH):
            path = np.stack([starts[rows], ends[rows], np.nan * ends[rows]], axis=1)
            x, y = path.reshape(-1, 2).T
            Line2D(x, y, color="k", snap=False, **pen).draw(canvas)
        is_bare = np.asarray(canvas.buffer_rgba())[::-1, :, 3].T < 250  # type: ignore[no-untyped-call]
        bare = np.pad(is_bare.cumsum(axis=0).cumsum(axis=1), (1, 0))
        waiting = waiting[_near_bare_pixels(starts[waiting], ends[waiting], bare)]
    return np.sort(np.concatenate([*kept, waiting]))


def _near_bare_pixels(starts: Floats, ends: Floats, bare: Codes) -> Codes:
    """The segments that may cross a bare pixel. `bare` is the summed-area table of those."""

    def touches(a: Floats, b: Floats) -> Floats:
        x0, y0 = np.clip(np.minimum(a, b), 0, len(bare) - 1).astype(int).T
        x1, y1 = np.clip(np.maximum(a, b) + 1, 0, len(bare) - 1).astype(int).T
        return np.asarray(bare[x1, y1] - bare[x0, y1] - bare[x1, y0] + bare[x0, y0])

    rows = np.flatnonzero(touches(starts, ends))
    first, step = starts[rows], (ends[rows] - starts[rows]) / _PIECES
    counts = sum(touches(first + k * step, first + (k + 1) * step) for k in range(_PIECES))
    return rows[np.flatnonzero(counts)]
