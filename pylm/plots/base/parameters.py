"""`par` and `layout`, which set the look of later pictures and their places on the page."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pylm.arguments import checked_flag
from pylm.errors import ArgumentError, FieldError, LimitError, did_you_mean, match_choice, warn
from pylm.floats import numeric_argument
from pylm.plots.base.colours import colours_of
from pylm.plots.base.devices import DEFAULTS, MOST_TIMES, WITHOUT_EFFECT, Device, Layout, device
from pylm.plots.base.marks import layer, line_end
from pylm.plots.base.options import is_absent, number_of, numbers_of
from pylm.plots.base.pages import last_panel, pyplot
from pylm.plots.base.symbols import dashes_of, symbols_of

_OF_THE_PAGE = ("mfcol", "mfg", "mfrow", "usr", "xlog", "ylog")
_IN_INCHES, _INCHES_PER_LINE = {"mai": "mar", "omi": "oma"}, 0.2
_LENGTHS = {"fig": 4, "mar": 4, "mgp": 3, "oma": 4, "usr": 4, "mai": 4, "omi": 4}
_CHOICES = {
    "bty": "ol7cu[]n",
    "pty": "ms",
    "xaxs": "ri",
    "yaxs": "ri",
    "xaxt": "sltn",
    "yaxt": "sltn",
}
_MOST_CELLS = 200


class Settings(dict[str, Any]):
    """Settings of `par` by name, as keys or as attributes."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise FieldError(f"there is no setting '{name}' here{did_you_mean(name, self)}")
        return self[name]


class Unprinted(Settings):
    """A result that a notebook does not show, as R returns it invisibly."""

    def _ipython_display_(self) -> None:
        pass


def par(*given: object, no_readonly: bool = False, **settings: Any) -> Any:
    """Set or read the graphical settings, which hold for all later pictures on the same device.

    Parameters
    ----------
    *given : str or dict
        The names of settings to read, or a dict of settings to restore.
    no_readonly : bool, default False
        Has no effect: ``par()`` returns only settings that can be restored.
    **settings
        The settings to change.

        - `mfrow`, `mfcol`: the numbers of rows and columns of panels on a page, which the next
          pictures fill by row or by column. Either resets `cex`. `mfg` is the row and column of
          the next panel.
        - `new`: True draws the next picture over the current one.
        - `mar`, `oma`: the least margins of a panel and of the page, in lines of text, in the order
          bottom, left, top, right. `mai` and `omi` are the same in inches.
        - `fig`: the left, right, bottom and top of the next panel, as fractions of the page.
        - `usr`: the left, right, bottom and top of the current panel, in its coordinates, or in
          their logarithms on a log axis. `xlog` and `ylog` tell which.
        - `cex`, `ps`: the magnification and the point size of all text and symbols.
        - `bg`, `fg`: the colours of the page, and of axes and marks.
        - `pty`: "s" for square panels.
        - The defaults of `plot`'s graphical arguments, such as `col`, `pch`, `lwd` and `las`.

        R's other settings, such as `ask` and `lheight`, are accepted and have no effect.

    Returns
    -------
    dict or the value of one setting
        The earlier values of the settings that were changed, or the values that were asked for.

    Examples
    --------
    >>> old = par(mfrow=c(1, 2), pch=19)
    >>> left, right = plot(cars), qqnorm(cars["dist"])
    >>> left.figure is right.figure
    True
    >>> rprint(par("usr"))
    [1]  -2.512456   2.512456  -2.720000 124.720000
    >>> _ = par(old)
    """
    pyplot()
    asked: list[str] = []
    changes: dict[str, Any] = {}
    for each in (*given, settings):
        if isinstance(each, Mapping):
            changes |= {_known(name): value for name, value in each.items()}
        elif each is not None:
            asked += map(_known, np.ravel(np.array(each, dtype=object)))
    if not (asked or changes):
        return Settings({name: _read(name) for name in sorted((*DEFAULTS, *_OF_THE_PAGE))})
    if not changes:
        return _read(asked[0]) if len(asked) == 1 else Settings({k: _read(k) for k in asked})
    replaced = Unprinted({name: _read(name) for name in changes if name not in WITHOUT_EFFECT})
    # Changes go to a copy, so that a bad one leaves every setting as it was.
    changed = copy.copy(device())
    changed.settings = dict(changed.settings)
    for name, value in changes.items():
        if name not in (*WITHOUT_EFFECT, "xlog", "ylog") and value is not None:
            _write(changed, name, _checked(name, value))
    vars(device()).update(vars(changed))
    return replaced


def layout(
    mat: ArrayLike,
    widths: ArrayLike | None = None,
    heights: ArrayLike | None = None,
    respect: object = False,
) -> int:
    """Divide the page into panels of unequal sizes, which the next pictures fill.

    Parameters
    ----------
    mat : array_like
        A matrix with the number of the picture that covers each cell, or 0 for none. A vector is a
        column, and ``layout(1)`` goes back to one picture on a page.
    widths, heights : array_like, optional
        The relative widths of the columns and heights of the rows.
    respect : bool, default False
        Has no effect.

    Returns
    -------
    int
        The number of pictures on a page.

    Examples
    --------
    >>> layout([[1, 1], [2, 3]], heights=c(2, 1))
    3
    >>> layout(1)
    1
    """
    numbers = numeric_argument("mat", mat)
    numbers = numbers.reshape(-1, 1) if numbers.ndim < 2 else numbers
    used = np.unique(numbers[numbers != 0])
    if numbers.ndim > 2 or not len(used) or (used != np.arange(1, len(used) + 1)).any():
        raise ArgumentError("'mat' must be a matrix that has each number from 1 to its largest")
    _check_size(*numbers.shape)
    spans = [np.nonzero(numbers == number) for number in used]
    cells = tuple((slice(i.min(), i.max() + 1), slice(j.min(), j.max() + 1)) for i, j in spans)
    rows, columns = numbers.shape
    shares = _shares("heights", heights, rows), _shares("widths", widths, columns)
    _divide(device(), Layout(cells, *shares))
    return len(cells)


def _shares(name: str, given: ArrayLike | None, count: int) -> tuple[float, ...]:
    shares = numbers_of(name, 1 if given is None else given)
    if not (np.isfinite(shares) & (shares > 0)).all():
        raise ArgumentError(f"'{name}' must be finite numbers above zero")
    return tuple(np.append(shares, np.ones(count))[:count])


def _known(given: object) -> str:
    name, names = str(given).replace(".", "_"), (*DEFAULTS, *_OF_THE_PAGE, *_IN_INCHES)
    if name not in (*names, *WITHOUT_EFFECT):
        raise ArgumentError(f"'{given}' is not a graphical parameter{did_you_mean(name, names)}")
    return name


def _read(name: str) -> Any:
    current = device()
    if name in WITHOUT_EFFECT:
        raise ArgumentError(f"the graphical parameter '{name}' has no value in pylm")
    if name in _IN_INCHES:
        return _read(_IN_INCHES[name]) * _INCHES_PER_LINE * current.settings["cex"]
    if name in ("mfrow", "mfcol"):
        return np.array(current.layout.shape)
    if name == "mfg":
        rows, columns = current.layout.cells[current.filled - 1]
        return np.array([rows.start + 1, columns.start + 1, *current.layout.shape])
    if name == "usr":
        return np.array(current.usr or _coordinates())
    if name in ("xlog", "ylog"):
        return (ax := last_panel()) is not None and getattr(ax, f"get_{name[0]}scale")() == "log"
    value = current.settings[name]
    return np.array(value) if isinstance(value, tuple) else value


def _coordinates() -> tuple[float, ...]:
    if (ax := last_panel()) is None:
        return 0.0, 1.0, 0.0, 1.0
    axes = ax.xaxis, ax.yaxis
    return tuple(np.ravel([k.get_transform().transform(k.get_view_interval()) for k in axes]))


def _checked(name: str, value: Any) -> Any:
    """The value of a setting as it is kept, once it is known to be one that can be drawn."""
    kind = name.split("_")[0]
    if name in (*_LENGTHS, "mfrow", "mfcol", "mfg"):
        numbers = numbers_of(name, value)[: 2 if name == "mfg" else None]
        if len(numbers) != (length := _LENGTHS.get(name, 2)) or not np.isfinite(numbers).all():
            raise ArgumentError(f"'{name}' must be {length} finite numbers, not {value!r:.60}")
        if name not in ("usr", "mgp") and numbers.min() < (name[:2] == "mf"):
            raise ArgumentError(f"'{name}' cannot have a number below {int(name[:2] == 'mf')}")
        if name in ("usr", "fig") and (numbers[::2] == numbers[1::2]).any():
            raise ArgumentError(f"'{name}' must have a width and a height")
        if name == "fig" and (numbers.max() > 1 or (numbers[::2] > numbers[1::2]).any()):
            raise ArgumentError("'fig' must be the left, right, bottom and top, from 0 to 1")
        if np.abs(numbers).max() > (most := {"usr": 1e300}.get(name, _MOST_CELLS)):
            raise ArgumentError(f"'{name}' cannot have a number beyond {most}")
        return tuple(numbers.tolist())
    if np.size(np.array(value, dtype=object)) != 1:
        raise ArgumentError(f"graphical parameter '{name}' has the wrong length")
    value = np.array(value, dtype=object).item()
    if name in _CHOICES:
        return match_choice(name, str(value).lower(), tuple(_CHOICES[name]))
    if name in ("ann", "new"):
        return checked_flag(name, value)
    if kind in ("col", "bg", "fg"):
        colours_of(name, value)
    elif name in ("pch", "lty"):
        (symbols_of if name == "pch" else dashes_of)(value)
    elif name in ("xpd", "lend"):
        (layer if name == "xpd" else line_end)({name: value})
    elif name != "family" and not (name in ("tck", "tcl") and is_absent(value)):
        number = number_of(name, value)
        if (
            (kind in ("cex", "ps") and number <= 0)
            or (kind == "font" and number < 1)
            or (name == "lwd" and number < 0)
            or (name == "adj" and not 0 <= number <= 1)
            or (name != "srt" and abs(number) > MOST_TIMES * (12 if name == "ps" else 1))
            or (name == "las" and number not in range(4))
        ):
            raise ArgumentError(f"invalid value {value!r} for the graphical parameter '{name}'")
        return int(number) if kind in ("font", "las", "ps") and number >= 1 else number
    return value


def _write(changed: Device, name: str, value: Any) -> None:
    settings = changed.settings
    if name in ("mfrow", "mfcol"):
        _divide(changed, _even_layout(int(value[0]), int(value[1]), name == "mfrow"))
    elif name == "mfg":
        corners = [(rows.start + 1, columns.start + 1) for rows, columns in changed.layout.cells]
        if value not in corners:
            raise ArgumentError("'mfg' must be the row and the column of a panel of the page")
        changed.filled, settings["new"] = corners.index(value), False
    elif name == "usr":
        changed.usr = None if value == _coordinates() else value
    elif name in _IN_INCHES:
        settings[_IN_INCHES[name]] = tuple(np.divide(value, _INCHES_PER_LINE * settings["cex"]))
    elif name == "new" and value and last_panel() is None:
        warn("calling par(new=TRUE) with no plot")
    else:
        settings[name] = value
        if name == "bg":
            changed.background = tuple(colours_of(name, value)[0])
        elif name == "fg":
            settings["col"] = value
        elif name == "tcl" and not is_absent(value):
            settings["tck"] = DEFAULTS["tck"]
        elif name == "fig":
            changed.layout, changed.grid, changed.filled = Layout(), None, 0


def _even_layout(rows: int, columns: int, by_row: bool) -> Layout:
    _check_size(rows, columns)
    places = sorted(np.ndindex(rows, columns), key=lambda place: 0 if by_row else place[1])
    cells = tuple((slice(i, i + 1), slice(j, j + 1)) for i, j in places)
    return Layout(cells, (1.0,) * rows, (1.0,) * columns)


def _check_size(rows: int, columns: int) -> None:
    if rows * columns > _MOST_CELLS:
        raise LimitError(f"a page takes up to {_MOST_CELLS} panels, not {rows} by {columns}")


def _divide(changed: Device, division: Layout) -> None:
    changed.layout, changed.grid, changed.filled = division, None, 0
    changed.settings |= {"cex": division.cex, "fig": DEFAULTS["fig"]}
