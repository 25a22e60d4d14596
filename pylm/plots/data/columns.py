"""`matplot`, `matlines` and `matpoints`, which draw each column of a matrix."""

from __future__ import annotations

from string import ascii_lowercase, ascii_uppercase
from typing import Any

import numpy as np

from pylm.errors import ArgumentError, DataError
from pylm.floats import Floats
from pylm.htests.data_names import written
from pylm.plots.base.marks import draw
from pylm.plots.base.options import MARK, PLOT, Options, checked_options
from pylm.plots.base.pages import Axes, current_panel, new_panels
from pylm.plots.base.panels import coordinates, set_up
from pylm.rlang.python_data.columns import to_python, to_value
from pylm.rlang.values.coercion import as_vector
from pylm.rlang.values.kinds import Matrix, Text, Value, take_rows

_STYLE = {
    "lty": (1, 2, 3, 4, 5),
    "pch": f"1234567890{ascii_lowercase}{ascii_uppercase}",
    "col": (1, 2, 3, 4, 5, 6),
}
_BY_COLUMN = ("type", "lty", "lwd", "pch", "col", "cex", "bg")


def matplot(
    x: object = None, y: object = None, type: object = "p", *, add: bool = False, **options: Any
) -> Axes:
    """Plot the columns of one matrix against those of another.

    Parameters
    ----------
    x, y : array_like or DataFrame
        Vectors or matrices with the same number of rows. Their columns are paired in turn, and
        those of the narrower are used again. One alone is drawn against 1, 2, ...
    type : str or list of str, default "p"
        What to draw, as for `plot`, with a letter for each column.
    add : bool, default False
        Whether to add to the current panel.
    **options
        R's graphical arguments, as for `plot`. `lty` (1 to 5), `lwd`, `pch` (digits and then
        letters), `col` (1 to 6), `cex` and `bg` are recycled over the columns.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> band = predict(lm("dist ~ speed", data=cars), interval="confidence")
    >>> len(matplot(cars["speed"], band, type="l", lty=c(1, 2, 2)).lines)
    3
    """
    style = checked_options("matplot", {"type": type, "add": add, **options}, *PLOT, "type")
    across, up, rows = _stacked(x, y)
    given = {name: value for name, value in (("x", x), ("y", y)) if value is not None}
    labels = dict(zip(("ylab", "xlab"), written("matplot", **given)[::-1], strict=False))
    with new_panels(1, style.get("ax")) as (ax,):
        _draw_columns(ax, *set_up(ax, across, up, labels | style), rows, style)
    return ax


def matlines(x: object = None, y: object = None, type: object = "l", **options: Any) -> Axes:
    """Add a line for each column of a matrix to the current picture.

    Parameters
    ----------
    x, y : array_like or DataFrame
        Vectors or matrices, as for `matplot`.
    type : str or list of str, default "l"
        What to draw, with a letter for each column.
    **options
        `lty`, `lwd`, `pch`, `col`, `cex` and `bg`, as for `matplot`; and `ax`.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> ax = plot("dist ~ speed", data=cars)
    >>> band = predict(lm("dist ~ speed", data=cars), interval="confidence")
    >>> len(matlines(cars["speed"], band, lty=c(1, 2, 2), col="blue").lines)
    3
    """
    return _add("matlines", x, y, {"type": type, **options})


def matpoints(x: object = None, y: object = None, type: object = "p", **options: Any) -> Axes:
    """Add points for each column of a matrix to the current picture.

    Parameters
    ----------
    x, y : array_like or DataFrame
        Vectors or matrices, as for `matplot`.
    type : str or list of str, default "p"
        What to draw, with a letter for each column.
    **options
        `lty`, `lwd`, `pch`, `col`, `cex` and `bg`, as for `matplot`; and `ax`.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> ax = plot("Height ~ Girth", data=trees, type="n", ylim=c(0, 90))
    >>> len(matpoints(trees["Girth"], trees[["Height", "Volume"]]).collections)
    2
    """
    return _add("matpoints", x, y, {"type": type, **options})


def _add(verb: str, x: object, y: object, options: Options) -> Axes:
    style = checked_options(verb, options, *MARK, "type")
    across, up, rows = _stacked(x, y)
    with current_panel(verb, style.get("ax")) as ax:
        _draw_columns(ax, coordinates(ax.xaxis, across), coordinates(ax.yaxis, up), rows, style)
    return ax


def _stacked(x: object, y: object) -> tuple[Value, Value, int]:
    """The columns of each argument, end to end, and their length."""
    if x is None and y is None:
        raise ArgumentError("must specify at least one of 'x' and 'y'")
    up, rows = _end_to_end("y", y) if y is not None else _end_to_end("x", x)
    across, x_rows = (
        (np.arange(1.0, rows + 1), rows) if x is None or y is None else _end_to_end("x", x)
    )
    if x_rows != rows:
        raise DataError(f"'x' and 'y' must have the same number of rows, not {x_rows} and {rows}")
    return across, up, rows


def _end_to_end(name: str, given: object) -> tuple[Value, int]:
    value = to_value(given, name)
    vector = value.values.ravel("F") if isinstance(value, Matrix) else value
    if isinstance(vector, Text) or not len(vector):
        raise DataError(f"'{name}' must have some numbers to plot")
    return vector, len(value)


def _draw_columns(ax: Axes, x: Floats, y: Floats, rows: int, options: Options) -> None:
    across, up = x.reshape(-1, rows), y.reshape(-1, rows)
    style = _STYLE | dict(options)
    cycles = {name: _cycle(name, style[name]) for name in _BY_COLUMN if name in style}
    for k in range(max(len(across), len(up))):
        own = {name: _item(cycle, k) for name, cycle in cycles.items()}
        draw(ax, across[k % len(across)], up[k % len(up)], style | own)


def _cycle(name: str, given: object) -> Value:
    letters = name in ("type", "pch") and isinstance(given, str)
    value = as_vector(to_value(list(str(given)) if letters else given, name))
    if not len(value):
        raise ArgumentError(f"'{name}' must have one or more values")
    return value


def _item(cycle: Value, number: int) -> Any:
    one = to_python(take_rows(cycle, np.array([number % len(cycle)])))
    return one[0] if isinstance(cycle, Text) else one
