"""`png`, `jpeg`, `svg` and `pdf`, which send pictures to files until `dev_off`."""

from __future__ import annotations

import atexit
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from pylm.arguments import checked_positive
from pylm.errors import ArgumentError, DataError, LimitError, match_choice
from pylm.plots.base.colours import colours_of
from pylm.plots.base.devices import DEFAULTS, DEVICES, Device
from pylm.plots.base.options import checked_options, is_absent, number_of
from pylm.plots.base.pages import Figure, close_device

FileName: TypeAlias = str | os.PathLike[str]

_PER_INCH, _POINTS_PER_INCH = {"in": 1, "cm": 2.54, "mm": 25.4}, 72
_MOST_PIXELS, _MOST_DEVICES = 2**15, 63
_PAGE_NUMBER = re.compile(r"%%|%0?\d?d")
# fmt: off
_WITHOUT_EFFECT = (
    "type", "antialias", "quality", "title", "fonts", "version", "paper", "encoding", "pagecentre",
    "colormodel", "useDingbats", "useKerning", "compress",
)
# fmt: on


@dataclass
class _File:
    """Pages on their way to a file. Only a PDF with `onefile` holds more than one."""

    name: str | None
    format: str
    size: tuple[float, float]
    dpi: float
    onefile: bool = False
    count: int = 0
    book: Any = None

    def path(self, page: int) -> Path:
        """The file for a page, whose number takes the place of a ``%d`` in the name."""
        name = _PAGE_NUMBER.sub(lambda k: "%" if k[0] == "%%" else k[0] % page, str(self.name))
        return Path(name)

    def write(self, page: Figure) -> None:
        from matplotlib.backends.backend_pdf import PdfPages

        if self.name is None:
            return
        self.count += 1
        # The user's settings for savefig would change the size that was asked for.
        style: dict[str, Any] = {"facecolor": page.get_facecolor(), "bbox_inches": page.bbox_inches}
        with self._reporting():
            if self.onefile:
                self.book = self.book or PdfPages(self.path(1))
                self.book.savefig(page, dpi=self.dpi, **style)
            else:
                page.savefig(self.path(self.count), format=self.format, dpi=self.dpi, **style)

    def close(self) -> None:
        if self.book is not None:
            with self._reporting():
                self.book.close()

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise DataError(f"cannot write '{self.name}': {error.strerror}") from None


def png(
    filename: FileName = "Rplot%03d.png",
    width: float = 480,
    height: float = 480,
    units: str = "px",
    pointsize: float = 12,
    bg: object = "white",
    res: float | None = None,
    **options: Any,
) -> None:
    """Send the next pictures to a PNG file, until `dev_off`. The file has its own `par` settings.

    Parameters
    ----------
    filename : str or path, default "Rplot%03d.png"
        The file. A ``%d`` in its name stands for the number of the page; without one, as in R, each
        page replaces the one before it.
    width, height : float, default 480
        The size of a page.
    units : {"px", "in", "cm", "mm"}, default "px"
        The units of that size.
    pointsize : float, default 12
        The size of text.
    bg : colour, default "white"
        The colour of the page.
    res : float, optional
        The pixels to the inch, by default 72. Units other than pixels need it.
    **options
        The font `family`. R's `type`, `antialias` and their like have no effect.

    Returns
    -------
    None

    Examples
    --------
    >>> png("cars.png", width=6, height=4, units="in", res=150)  # doctest: +SKIP
    >>> plot(cars)  # doctest: +SKIP
    >>> dev_off()  # doctest: +SKIP
    """
    _open(_bitmap("png", filename, width, height, units, res), pointsize, bg, options)


def jpeg(
    filename: FileName = "Rplot%03d.jpeg",
    width: float = 480,
    height: float = 480,
    units: str = "px",
    pointsize: float = 12,
    quality: float = 75,
    bg: object = "white",
    res: float | None = None,
    **options: Any,
) -> None:
    """Send the next pictures to a JPEG file, until `dev_off`.

    Parameters
    ----------
    filename, width, height, units, pointsize, bg, res, **options
        As for `png`.
    quality : float, default 75
        Has no effect.

    Returns
    -------
    None

    Examples
    --------
    >>> jpeg("cars.jpg", width=800, height=600)  # doctest: +SKIP
    """
    _open(_bitmap("jpeg", filename, width, height, units, res), pointsize, bg, options)


def svg(
    filename: FileName = "Rplot%03d.svg",
    width: float = 7,
    height: float = 7,
    pointsize: float = 12,
    *,
    bg: object = "white",
    **options: Any,
) -> None:
    """Send the next pictures to an SVG file, until `dev_off`.

    Parameters
    ----------
    filename, pointsize, bg, **options
        As for `png`.
    width, height : float, default 7
        The size of a page, in inches.

    Returns
    -------
    None

    Examples
    --------
    >>> svg("cars.svg", width=6, height=4)  # doctest: +SKIP
    """
    _open(_File(_checked_name(filename), "svg", _size(width, height), 150), pointsize, bg, options)


def pdf(
    file: FileName | None = "Rplots.pdf",
    width: float = 7,
    height: float = 7,
    onefile: bool = True,
    *,
    bg: object = "white",
    pointsize: float = 12,
    **options: Any,
) -> None:
    """Send the next pictures to the pages of a PDF file, until `dev_off`.

    Parameters
    ----------
    file : str, path or None, default "Rplots.pdf"
        The file. With None, the pictures go nowhere.
    width, height : float, default 7
        The size of a page, in inches.
    onefile : bool, default True
        Whether one file has all the pages. If not, the name is read as for `png`.
    bg, pointsize, **options
        As for `png`.

    Returns
    -------
    None

    Examples
    --------
    >>> pdf(None)
    >>> ax = plot(cars)
    >>> dev_off()
    """
    name = None if file is None else _checked_name(file)
    _open(_File(name, "pdf", _size(width, height), 150, onefile), pointsize, bg, options)


def dev_off() -> None:
    """Finish the latest file, and go back to the one before it or to the screen.

    With no file open, this restores the defaults of `par`, and at a prompt closes the picture. A
    file that is still open when Python exits is finished then.

    Returns
    -------
    None

    Examples
    --------
    >>> old = par(mfrow=c(2, 2))
    >>> dev_off()
    >>> rprint(par("mfrow"))
    [1] 1 1
    """
    close_device()


def graphics_off() -> None:
    """Finish every open file, and restore the defaults of `par`.

    Returns
    -------
    None

    Examples
    --------
    >>> graphics_off()
    """
    _finish_files()
    close_device()


@atexit.register
def _finish_files() -> None:
    while len(DEVICES) > 1:
        close_device()


def _bitmap(kind: str, name: object, width: float, height: float, units: str, res: object) -> _File:
    unit = match_choice("units", units, ("px", *_PER_INCH))
    if is_absent(res) and unit != "px":
        raise ArgumentError("'res' must be specified unless 'units = \"px\"'")
    dpi = _POINTS_PER_INCH if is_absent(res) else checked_positive("res", number_of("res", res))
    per_inch = _PER_INCH.get(unit, dpi)
    pixels = [int(length * dpi / per_inch + 1e-9) for length in _size(width, height)]
    if not 1 <= min(pixels) <= max(pixels) <= _MOST_PIXELS:
        raise LimitError(f"a side of a page must have from 1 to {_MOST_PIXELS:,} pixels")
    # matplotlib rounds down, so rounding error must not take a pixel away.
    return _File(
        _checked_name(name), kind, ((pixels[0] + 1e-6) / dpi, (pixels[1] + 1e-6) / dpi), dpi
    )


def _size(width: object, height: object) -> tuple[float, float]:
    return (
        checked_positive("width", number_of("width", width)),
        checked_positive("height", number_of("height", height)),
    )


def _checked_name(name: object) -> str:
    if not isinstance(name, str | os.PathLike) or not os.fspath(name) or "\0" in str(name):
        raise ArgumentError(f"the file must be named by text or a path, not {name!r:.60}")
    # The working directory may change before a page is written.
    folder = os.getcwd().replace("%", "%%")
    return os.path.join(folder, os.path.expanduser(name))


def _open(file: _File, pointsize: object, bg: object, options: dict[str, Any]) -> None:
    family = checked_options(file.format, options, *_WITHOUT_EFFECT).get("family", "")
    size = checked_positive("pointsize", number_of("pointsize", pointsize))
    background = tuple(colours_of("bg", bg)[0])
    if len(DEVICES) > _MOST_DEVICES:
        raise LimitError("too many open devices; call dev_off() after each file")
    if file.name is not None:
        path = file.path(1)
        if os.path.isdir(path) or not os.path.isdir(path.parent):
            raise DataError(f"cannot write '{path}': it is a folder, or its folder does not exist")
        if not os.access(path if os.path.exists(path) else path.parent, os.W_OK):
            raise DataError(f"cannot write '{path}': permission denied")
    settings = {**DEFAULTS, "ps": size, "bg": bg, "family": family}
    DEVICES.append(Device(file, settings, background))
