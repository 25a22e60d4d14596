"""`rgb`, `gray`, `rainbow` and `adjustcolor`, which make the hexadecimal codes of colours."""

from __future__ import annotations

import colorsys
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pylm.arguments import checked_positive, checked_whole, one_number
from pylm.errors import ArgumentError
from pylm.floats import Floats, as_floats, recycled
from pylm.plots.base.colours import colours_of
from pylm.plots.base.pages import pyplot

_MOST_COLOURS = 10**6


def rgb(
    red: ArrayLike,
    green: ArrayLike,
    blue: ArrayLike,
    alpha: ArrayLike | None = None,
    *,
    maxColorValue: float = 1,
) -> Any:
    """The colours that have the given intensities.

    Parameters
    ----------
    red, green, blue : float or array_like
        The intensities, which are recycled.
    alpha : float or array_like, optional
        The opacity.
    maxColorValue : float, default 1
        The value of full intensity, such as 255.

    Returns
    -------
    str or numpy.ndarray
        The code of the one colour, or of each.

    Examples
    --------
    >>> rgb(0, 0, 1, 0.25)
    '#0000FF40'
    """
    full = checked_positive("maxColorValue", maxColorValue)
    parts = _intensities(full, red=red, green=green, blue=blue, alpha=alpha)
    return _codes(np.floor(parts) / full if full == 255 else parts / full)


def gray(level: ArrayLike, alpha: ArrayLike | None = None) -> Any:
    """Shades of gray. `grey` is the same.

    Parameters
    ----------
    level : float or array_like
        From 0 for black to 1 for white.
    alpha : float or array_like, optional
        The opacity, from 0 to 1.

    Returns
    -------
    str or numpy.ndarray
        The code of the one colour, or of each.

    Examples
    --------
    >>> gray(0.5)
    '#808080'
    """
    parts = _intensities(1, level=level, alpha=alpha)
    return _codes(np.column_stack([parts[:, 0], parts[:, 0], parts]))


grey = gray


def rainbow(
    n: int,
    s: float = 1,
    v: float = 1,
    start: float = 0,
    end: float | None = None,
    alpha: ArrayLike | None = None,
    rev: bool = False,
) -> Any:
    """Colours whose hues are evenly spaced.

    Parameters
    ----------
    n : int
        The number of colours.
    s, v : float, default 1
        Their saturation and value, from 0 to 1.
    start, end : float, optional
        The first and the last hue, from 0 to 1. By default they go once round, from red.
    alpha : float or array_like, optional
        The opacity, from 0 to 1.
    rev : bool, default False
        Whether to reverse the order.

    Returns
    -------
    numpy.ndarray
        The codes of the colours.

    References
    ----------
    Smith, A. R. (1978). Color gamut transform pairs. Computer Graphics 12(3), 12-19.

    Examples
    --------
    >>> rprint(rainbow(3))
    [1] "#FF0000" "#00FF00" "#0000FF"
    """
    count = checked_whole("n", one_number("n", n), 1, _MOST_COLOURS)
    end = max(1, count - 1) / count if end is None else end
    given = {"s": s, "v": v, "start": start, "end": end}
    s, v, start, end = _intensities(1, **{k: one_number(k, each) for k, each in given.items()})[0]
    hues = np.linspace(start, end + (start > end), count) % 1
    red, green, blue = np.transpose([colorsys.hsv_to_rgb(hue, s, v) for hue in hues])
    codes = np.atleast_1d(rgb(red, green, blue, alpha))
    return codes[::-1] if rev else codes


def adjustcolor(
    col: object,
    alpha_f: float = 1,
    red_f: float = 1,
    green_f: float = 1,
    blue_f: float = 1,
    offset: ArrayLike = (0, 0, 0, 0),
) -> Any:
    """Make colours translucent, or scale their intensities.

    Parameters
    ----------
    col : colour or array_like
        The colours, in any form that `plot` takes.
    alpha_f, red_f, green_f, blue_f : float, default 1
        The factors for the opacity and for each intensity.
    offset : array_like, default (0, 0, 0, 0)
        What is then added to the red, green, blue and opacity, which run from 0 to 1.

    Returns
    -------
    str or numpy.ndarray
        The code of the one colour, or of each.

    Examples
    --------
    >>> adjustcolor("red", alpha_f=0.3)
    '#FF00004D'
    """
    pyplot()
    given = {"red_f": red_f, "green_f": green_f, "blue_f": blue_f, "alpha_f": alpha_f}
    factors = [one_number(name, factor) for name, factor in given.items()]
    parts = colours_of("col", col) * factors + recycled(as_floats("offset", offset), 4)
    if np.isnan(parts).any():
        raise ArgumentError("the factors and 'offset' must be finite numbers")
    return _codes(np.clip(parts, 0, 1))


def _intensities(full: float, **given: object) -> Floats:
    """The arguments that are not None, recycled to form the columns of a matrix."""
    columns = {name: as_floats(name, each) for name, each in given.items() if each is not None}
    for name, column in columns.items():
        if not (len(column) and ((column >= 0) & (column <= full)).all()):
            raise ArgumentError(f"'{name}' must be one or more numbers from 0 to {full:g}")
    if missing := [name for name in given if name not in (*columns, "alpha")]:
        raise ArgumentError(f"'{missing[0]}' must be numbers, not None")
    count = max(map(len, columns.values()))
    return np.column_stack([recycled(column, count) for column in columns.values()])


def _codes(parts: Floats) -> Any:
    codes = [f"#{row.tobytes().hex().upper()}" for row in (255 * parts + 0.5).astype(np.uint8)]
    return codes[0] if len(codes) == 1 else np.array(codes, dtype=object)
