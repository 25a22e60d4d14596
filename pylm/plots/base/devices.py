"""The state of drawing: the open devices, and the settings and the page of each."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.gridspec import GridSpec

# The settings of `par` that take effect, with R's defaults.
# fmt: off
DEFAULTS: Mapping[str, Any] = {
    "adj": 0.5, "ann": True, "bg": "white", "bty": "o",
    "cex": 1.0, "cex_axis": 1.0, "cex_lab": 1.0, "cex_main": 1.2, "cex_sub": 1.0,
    "col": "black", "col_axis": "black", "col_lab": "black", "col_main": "black",
    "col_sub": "black", "family": "", "fg": "black", "fig": (0.0, 1.0, 0.0, 1.0),
    "font": 1, "font_axis": 1, "font_lab": 1, "font_main": 2, "font_sub": 1,
    "las": 0, "lend": "round", "lty": "solid", "lwd": 1.0,
    "mar": (5.1, 4.1, 4.1, 2.1), "mgp": (3.0, 1.0, 0.0), "new": False,
    "oma": (0.0, 0.0, 0.0, 0.0), "pch": 1, "ps": 12, "pty": "m", "srt": 0.0,
    "tck": float("nan"), "tcl": -0.5,
    "xaxs": "r", "xaxt": "s", "xpd": False, "yaxs": "r", "yaxt": "s",
}
# These change only the look of R's pictures, and have no counterpart here.
WITHOUT_EFFECT = (
    "ask", "crt", "err", "fin", "lab", "lheight", "ljoin", "lmitre", "mex", "mkh", "omd", "pin",
    "plt", "smo", "xaxp", "yaxp", "ylbias",
)
# fmt: on
# In points: the size of text, and the height of one of the lines in which margins are measured.
FONT, _LINE = 11.0, 13.2
# No size is drawn at more than this multiple of the usual, since matplotlib would fail on saving.
MOST_TIMES = 100.0


class Layout(NamedTuple):
    """The division of a page. Each cell is a span of rows and a span of columns."""

    cells: tuple[tuple[slice, slice], ...] = ((slice(0, 1), slice(0, 1)),)
    heights: tuple[float, ...] = (1.0,)
    widths: tuple[float, ...] = (1.0,)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.heights), len(self.widths)

    @property
    def cex(self) -> float:
        """How much R shrinks text and symbols on such a page."""
        return 0.66 if max(self.shape) > 2 else 0.83 if self.shape == (2, 2) else 1.0


class PageFile(Protocol):
    """Where the pages of a device go, in place of the screen. `size` is in inches."""

    size: tuple[float, float]
    dpi: float

    def write(self, page: Figure) -> None: ...
    def close(self) -> None: ...


@dataclass
class Device:
    """The screen, or a file.

    `grid` divides the page while it can take more pictures, and `filled` counts the cells that are
    used. `usr` holds coordinates that `par` has set, until something is drawn in them.
    """

    file: PageFile | None = None
    settings: dict[str, Any] = field(default_factory=lambda: dict(DEFAULTS))
    background: tuple[float, ...] = (1.0, 1.0, 1.0, 1.0)
    layout: Layout = field(default_factory=Layout)
    pages: tuple[Figure, ...] = ()
    grid: GridSpec | None = None
    filled: int = 0
    panel: Axes | None = None
    usr: tuple[float, ...] | None = None


# The screen comes first, and the current device last.
DEVICES = [Device()]


def device() -> Device:
    return DEVICES[-1]


def setting(name: str, options: Mapping[str, Any]) -> Any:
    """A graphical argument, or what `par` has set in its absence."""
    return options.get(name, device().settings[name])


def magnification() -> float:
    """The factor by which `par` has scaled all text and symbols."""
    settings = device().settings
    return float(min(settings["cex"] * settings["ps"] / 12, MOST_TIMES))


def line_height() -> float:
    """The height of a line of the margins, in points."""
    return _LINE * magnification()


def shares_page() -> bool:
    """Whether `par` or `layout` has divided the page."""
    return device().layout.shape != (1, 1)
