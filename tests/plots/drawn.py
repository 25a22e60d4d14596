"""Prints what a plot drew, read from its axes. drawn.R prints the same of R's."""

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.colors import to_hex

COLOURS = {"black": "#000000", "red": "#df536b", "gray": "#9e9e9e", "orange": "#ffa500"}


def points_of(ax):
    marks = ax.collections
    if marks and isinstance(marks[0], LineCollection):
        return np.array(marks[0].get_segments())[:, 1]
    return np.concatenate([np.empty((0, 2)), *(np.asarray(each.get_offsets()) for each in marks)])


def drawn(ax, parts):
    for part in parts.split():
        print(f"{part}: {', '.join(_read(ax, part))}")


def _read(ax, part):
    x, y = ax.xaxis.get_transform().transform, ax.yaxis.get_transform().transform
    match part:
        case "limits":
            return _numbers([*x(np.array(ax.get_xlim())), *y(np.array(ax.get_ylim()))])
        case "ticks":
            return _numbers([*ax.get_xticks(), *ax.get_yticks()])
        case "titles":
            return ax.get_xlabel(), ax.get_ylabel()
        case "points":
            return _digest(points_of(ax))
        case "names":
            return [text.get_text() for text in ax.texts if not text.get_in_layout()]
        case "straight":
            across, up = ax.lines[-1].get_xydata().T
            return _numbers(np.polyfit(x(across), y(up), 1)[::-1])
    traces = [line.get_xydata() for line in ax.lines if to_hex(line.get_color()) == COLOURS[part]]
    xy = np.concatenate([np.empty((0, 2)), *traces])
    return _digest(xy[np.lexsort(xy.T[::-1])])


def _digest(xy):
    kept = xy[np.isfinite(xy).all(axis=1)]
    return _numbers([len(kept), *np.sqrt(np.arange(1, len(kept) + 1)) @ kept])


def _numbers(values):
    return [f"{round(value, 9) + 0:.6g}" for value in values]
