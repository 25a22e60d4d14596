"""Histograms."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pylm.arguments import checked_flag, checked_number
from pylm.errors import ArgumentError, DataError, warn
from pylm.floats import Floats, as_floats
from pylm.htests.data_names import written
from pylm.htests.inputs import read_numbers
from pylm.plots.base.lettering import text_style
from pylm.plots.base.marks import draw_label
from pylm.plots.base.options import PLOT, Options, checked_options
from pylm.plots.base.pages import Axes, new_panels
from pylm.plots.base.panels import coordinates, set_up, span_ticks
from pylm.plots.base.results import Chart
from pylm.plots.charts.breaks import asked_breaks, count_cells, round_breaks
from pylm.plots.charts.samples import names_of
from pylm.plots.charts.shapes import draw_shapes, rectangles
from pylm.printing.lists import format_list
from pylm.printing.text import counted
from pylm.rlang.values.kinds import Codes

_BARS = ("density", "angle", "border", "labels")
_MANY_BARS = 10_000
_EVEN = 1e-7


def hist(
    x: ArrayLike,
    breaks: str | ArrayLike | Callable[[Floats], ArrayLike] | None = None,
    freq: bool | None = None,
    probability: bool | None = None,
    include_lowest: bool = True,
    right: bool = True,
    fuzz: float = 1e-7,
    *,
    plot: bool = True,
    nclass: int | str | None = None,
    warn_unused: bool = True,
    **options: Any,
) -> Histogram:
    """Count a sample in cells, and draw the histogram.

    Parameters
    ----------
    x : array_like
        The sample. Missing and infinite values are dropped.
    breaks, nclass : str, int, array_like or function, default "Sturges"
        The breaks between the cells; roughly how many cells, which then get round breaks; a rule
        for that number, "Sturges", "Scott" or "FD"; or a function of `x` that gives either.
    freq, probability : bool, optional
        Whether to draw the counts, or the densities. By default, counts if the cells are equal.
    include_lowest : bool, default True
        Whether a value on the outermost open break is counted.
    right : bool, default True
        Whether a cell holds its right end, and not its left.
    fuzz : float, default 1e-7
        A value within this many cell widths of a break is on it.
    plot : bool, default True
        Whether to draw.
    warn_unused : bool, default True
        Whether to warn of graphical arguments when nothing is drawn.
    **options
        The graphical arguments of `plot`, with ``add=True`` to draw on the current picture. `col`
        fills the bars and `border` outlines them, or `density` lines to the inch shade them at
        `angle`. ``labels=True``, or a text for each bar, writes above them. None leaves out
        `main`, `xlab`, `ylab` or `col`.

    Returns
    -------
    Histogram
        It has `breaks`, `counts`, `density`, `mids`, `xname` and `equidist`, and `plot` or `lines`
        draws it again, with `freq` and the `options`. `ax` and `figure` are matplotlib's. Once
        drawn, it shows as one line unless printed.

    Examples
    --------
    >>> h = hist(faithful["eruptions"], prob=True)
    >>> ax = lines(density(faithful["eruptions"]))
    >>> rprint(h.counts)
    [1] 55 37  5  9 34 75 54  3
    >>> h.ax.get_title()
    'Histogram of faithful$eruptions'
    """
    if probability is not None:
        if freq is not None and bool(freq) == probability:
            raise ArgumentError("'probability' is an alias for 'not freq', however they differ")
        freq = not probability
    if breaks is None:
        breaks = "Sturges" if nclass is None else nclass
    elif nclass is not None:
        warn("'nclass' not used when 'breaks' is specified")
    values = read_numbers("hist", x, "x")
    values = values[np.isfinite(values)]
    edges = asked_breaks(values, breaks)
    if len(edges) == 1:
        if not include_lowest:
            warn("'include.lowest' ignored as 'breaks' is not a vector")
        edges, include_lowest = round_breaks(values, edges[0]), True
    with np.errstate(all="ignore"):
        fuzz = checked_number("fuzz", fuzz)
        counts, widths = count_cells(values, edges, right, include_lowest, fuzz), np.diff(edges)
        densities, mids = counts / (len(values) * widths), edges[:-1] / 2 + edges[1:] / 2
        is_even = bool(np.ptp(widths) < _EVEN * np.median(widths))
    result = Histogram(edges, counts, densities, mids, written("hist", x=x)[0], is_even)
    if plot:
        result.ax = result.draw("hist", freq, options)
    elif warn_unused and (unused := [*["freq"] * (freq is not None), *options]):
        listed = ", ".join(f"‘{name}’" for name in unused)
        subject = f"arguments {listed} are" if len(unused) > 1 else f"argument {listed} is"
        warn(f"{subject} not made use of")
    return result


@dataclass(eq=False, repr=False)
class Histogram(Chart):
    """The result of `hist`. As in R, its fields may be changed before it is drawn again."""

    field_names = "breaks counts density mids xname equidist"
    breaks: Floats
    counts: Codes
    density: Floats
    mids: Floats
    xname: str
    equidist: bool

    def _outline(self) -> str:
        return f"histogram of {self.xname}: {counted(len(self.counts), 'cell')}"

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        names = ("breaks", "counts", "density", "mids", "xname", "equidist")
        members = format_list({name: getattr(self, name) for name in names}, digits)
        return f'{members}attr(,"class")\n[1] "histogram"\n'

    def own_plot(self, freq: bool | None = None, **options: Any) -> Axes:
        """Draw the counts if `freq`, or else the densities. The `options` are those of `hist`."""
        return self.draw("plot", freq, options)

    def own_lines(self, freq: bool | None = None, **options: Any) -> Axes:
        """Add the bars to the current picture."""
        return self.draw("lines", freq, options | {"add": True})

    def draw(self, verb: str, freq: bool | None, given: dict[str, Any]) -> Axes:
        freq = self.equidist if freq is None else checked_flag("freq", freq)
        if freq and not self.equidist:
            warn("the AREAS in the plot are wrong -- rather use 'freq = FALSE'")
        breaks = as_floats("breaks", self.breaks)
        heights = as_floats("counts", self.counts) if freq else as_floats("density", self.density)
        if (
            len(heights) != len(breaks) - 1
            or not np.isfinite([*breaks[[0, -1]], heights.sum()]).all()
        ):
            raise DataError("to be drawn, a histogram needs values, and finite, distinct breaks")
        defaults = {
            "main": f"Histogram of {self.xname}",
            "xlab": self.xname,
            "ylab": "Frequency" if freq else "Density",
            "col": "lightgray",
            "frame_plot": False,
        }
        options = checked_options(verb, defaults | given, *PLOT, *_BARS, "type")
        labels = _labels(options.get("labels", False), heights)
        with new_panels(1, options.get("ax")) as (ax,):
            is_log = "y" in str(options.get("log", ""))
            set_up(ax, breaks, heights[heights > 0] if is_log else np.append(heights, 0), options)
            if freq and not options.get("add"):
                _keep_whole_ticks(ax)
            x = coordinates(ax.xaxis, breaks)
            floor = min(ax.get_ylim()) if ax.get_yscale() == "log" else 0
            sides = _sides(heights, options)
            tops = np.maximum(heights[sides[:-1]], floor)
            draw_shapes(ax, rectangles(x[sides[:-1]], x[sides[1:]], floor, tops), options)
            for label, *at in zip(labels, (x[:-1] + x[1:]) / 2, heights, strict=False):
                draw_label(ax, label, at, "top", **text_style({}))
        return ax


def _sides(heights: Floats, options: Options) -> Codes:
    """The breaks at which bars meet. Among very many that look alike, empty ones are joined."""
    styles = ("col", "border", "lty", "lwd", "density", "angle")
    if len(heights) <= _MANY_BARS or any(np.size(options.get(name, 0)) > 1 for name in styles):
        return np.arange(len(heights) + 1)
    return np.flatnonzero(np.r_[True, (heights[:-1] != 0) | (heights[1:] != 0), True])


def _keep_whole_ticks(ax: Axes) -> None:
    ticks = ax.get_yticks()
    if 1 < len(whole := ticks[ticks % 1 == 0]) < len(ticks) and ax.spines["left"].get_visible():
        ax.set_yticks(whole)
        if ax.spines["left"].get_bounds() is not None:
            span_ticks(ax, "left")


def _labels(given: object, heights: Floats) -> list[str]:
    if isinstance(given, bool | np.bool_):
        return names_of(heights.round(3)) if given else []
    return (names_of(given) * len(heights))[: len(heights)]
