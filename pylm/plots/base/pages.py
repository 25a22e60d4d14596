"""Opening, showing and closing figures, and finding the panel to draw on."""

from __future__ import annotations

import math
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib import import_module
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from pylm.errors import ArgumentError, MissingLibrary
from pylm.floats import Floats
from pylm.plots.base.devices import DEFAULTS, DEVICES, Device, device, line_height, shares_page

# matplotlib is optional and slow to import, so the other modules take its types from here.
if TYPE_CHECKING:
    from matplotlib.axes import Axes as Axes
    from matplotlib.axis import Axis as Axis
    from matplotlib.figure import Figure as Figure
else:
    Axes = Axis = Figure = Any

_ONE_PANEL, _EACH_PANEL = (6.0, 5.5), (4.6, 4.2)
_LARGEST_PAGE, _MOST_PAGES, _MOST_MARGIN = (13.0, 9.5), 20, 0.7
_GAPS: dict[str, Any] = {"wspace": 0.06, "hspace": 0.06}


def pyplot() -> Any:
    """Import matplotlib's pyplot, or say how to install it. Call this before using it."""
    try:
        import matplotlib.pyplot
    except ImportError as error:
        raise MissingLibrary("plots need matplotlib; run: pip install matplotlib") from error
    return matplotlib.pyplot


@contextmanager
def new_figure(size: tuple[float, float], layout: str = "constrained") -> Iterator[Figure]:
    """Start a page for a picture that needs the whole of one. A file keeps its own size."""
    with _turning_pages() as current:
        figure = _start_page(size, layout)
        yield figure
        current.panel, current.filled = figure.axes[-1] if figure.axes else None, 0


@contextmanager
def page_of_panels(count: int, columns: int | None = None) -> Iterator[list[Axes]]:
    """Give `count` panels on a page of their own, however `par` has divided it."""
    columns = columns or (count if count <= 3 else math.ceil(math.sqrt(count)))
    rows = math.ceil(count / columns)
    with new_figure((columns * _EACH_PANEL[0], rows * _EACH_PANEL[1])) as figure:
        grid = figure.add_gridspec(rows, columns, **_GAPS)
        yield [_add_panel(figure, grid[place]) for place in range(count)]


@contextmanager
def new_panels(count: int, ax: Any) -> Iterator[list[Axes]]:
    """Give `count` panels: the user's axes `ax`, the next cells of the page, or a new page."""
    if ax is not None:
        panels = _users_axes(ax, count)
        with _undone_on_failure(panels):
            yield panels
        make_current(panels[-1])
        _refresh(panels[-1].figure.figure)
    elif count == 1 or shares_page():
        with _turning_pages():
            yield [_next_panel() for _ in range(count)]
    else:
        with page_of_panels(count) as panels:
            yield panels


@contextmanager
def current_panel(verb: str, ax: Any) -> Iterator[Axes]:
    """Give the axes that `verb` adds to, with their limits fixed."""
    with new_panels(1, panel_to_add_to(verb) if ax is None else ax) as (panel,):
        # Reading the limits settles them, if they were still to be fitted to the user's data.
        panel.get_xlim(), panel.get_ylim()
        panel.set_autoscale_on(False)
        yield panel


@contextmanager
def panel_over_current(verb: str) -> Iterator[Axes]:
    """Give a new panel in the place of the current one, whose marks stay where they are."""
    under = panel_to_add_to(verb)
    with _turning_pages() as current:
        current.panel = _overlay(under)
        yield current.panel


def panel_to_add_to(verb: str) -> Axes:
    """The current panel, which is shown again if a notebook has already shown it."""
    if (ax := last_panel()) is None:
        raise ArgumentError(f"{verb}() adds to a picture, and none is open; call plot() first")
    current = device()
    _reopen(ax.figure.figure)
    if current.usr is not None:
        # What is drawn stays where it is, so the new coordinates need a panel of their own.
        scales, ends = (ax.get_xscale(), ax.get_yscale()), np.reshape(current.usr, (2, 2))
        ax, current.usr = _overlay(ax), None
        for name, scale, limits in zip("xy", scales, ends, strict=True):
            ax.set(
                **{f"{name}scale": scale, f"{name}lim": 10**limits if scale == "log" else limits}
            )
        ax.set_axis_off()
        make_current(ax)
    return ax


def last_panel() -> Axes | None:
    """The current panel, if there is one. On the screen it may be one that the user made."""
    plt, current = pyplot(), device()
    if current.file is None and plt.get_fignums():
        return plt.gca() if plt.gcf().axes else None
    return current.panel if current.file is not None or _is_inline() else None


def make_current(ax: Axes) -> None:
    device().panel = ax
    if _is_open(ax.figure.figure):
        pyplot().sca(ax)


def picture_of(panels: list[Axes]) -> Axes | Figure:
    """What a plot returns: the axes of one panel, or the figure that has the last of several."""
    return panels[0] if len(panels) == 1 else panels[-1].figure.figure


def close_device() -> None:
    """Finish the current file. The screen stays, but as new; a script keeps its pages."""
    current = DEVICES.pop()
    if current.file is not None:
        with closing(current.file):
            for page in current.pages:
                current.file.write(page)
        return
    DEVICES.append(Device(pages=current.pages))
    if _at_prompt() and not _is_inline():
        for page in current.pages:
            _close(page)


def inner_region(figure: Figure) -> tuple[float, float, float, float]:
    """The left, bottom, width and height of what the outer margins leave of a page."""
    bottom, left, top, right = _fractions(figure, "oma")
    if max(left + right, bottom + top) >= 1:
        raise ArgumentError("outer margins too large (figure region too small)")
    return left, bottom, 1 - left - right, 1 - bottom - top


@contextmanager
def _turning_pages() -> Iterator[Device]:
    """Put away the finished pages once drawing has succeeded. If it fails, undo it."""
    plt, current = pyplot(), device()
    if not (_is_inline() or _at_prompt()):
        # A script keeps its pages for ``pyplot.show()``, as many as matplotlib opens in silence.
        while len(current.pages) > 1 and len(plt.get_fignums()) >= _MOST_PAGES:
            _close(current.pages[0])
            current.pages = current.pages[1:]
    before, last = dict(vars(current)), last_panel()
    held = {each: each.axes for each in (*current.pages[-1:], *([last.figure] if last else []))}
    try:
        yield current
    except BaseException:
        for page in current.pages[len(before["pages"]) :]:
            _close(page)
        for figure, panels in held.items():
            for ax in set(figure.axes) - set(panels):
                ax.remove()
        vars(current).update(before)
        if last is not None:
            make_current(last)
        raise
    current.settings["new"], current.usr = False, None
    if current.file is not None or _is_inline() or _at_prompt():
        # At a prompt, all the pages of the latest picture stay.
        started = len(current.pages) - len(before["pages"])
        continued = any(page.axes != held[page] for page in before["pages"][-1:])
        kept = max(started + continued, 1) if current.file is None and not _is_inline() else 1
        finished, current.pages = current.pages[:-kept], current.pages[-kept:]
        for page in finished if started else ():
            _put_away(page)
    if current.panel is not None:
        make_current(current.panel)
    for page in current.pages:
        _refresh(page)


def _put_away(page: Figure) -> None:
    if (file := device().file) is not None:
        file.write(page)
    elif _is_inline() and _is_open(page):
        import_module("IPython.display").display(page)
    _close(page)


def _start_page(size: tuple[float, float], layout: str) -> Figure:
    plt, current = pyplot(), device()
    style = {"layout": layout, "facecolor": current.background}
    if current.file is not None:
        figure = plt.Figure(current.file.size, current.file.dpi, **style)
        import_module("matplotlib.backends.backend_agg").FigureCanvasAgg(figure)
    else:
        kind = import_module("pylm.plots.base.notebook").ShownOnce if _is_inline() else plt.Figure
        figure = plt.figure(figsize=size, FigureClass=kind, **style)
    current.pages, current.grid = (*current.pages, figure), None
    if layout == "constrained":
        figure.get_layout_engine().set(rect=inner_region(figure))
    return cast(Figure, figure)


def _next_panel() -> Axes:
    """Add a panel in the next cell of the layout, on a new page if this one is full or closed."""
    current, layout = device(), device().layout
    if current.settings["new"] and (under := last_panel()) is not None:
        if current.grid is None or under is not current.panel or len(layout.cells) == 1:
            _reopen(under.figure.figure)
            current.panel = _overlay(under)
            _keep_margins(current.panel)
            return current.panel
        current.filled -= 1
    current.settings = current.settings | {"new": False}
    is_full = current.filled >= len(layout.cells)
    if current.grid is None or is_full or not _reopen(current.pages[-1]):
        # Only a cell that ``par(mfg=...)`` chose on a page yet to start is still to come.
        if current.grid is not None or is_full:
            current.filled = 0
        each = np.multiply(_EACH_PANEL, layout.shape[::-1]) * layout.cex
        size = np.minimum(each, _LARGEST_PAGE) if shares_page() else _ONE_PANEL
        page = _start_page((size[0], size[1]), "none" if _is_placed() else "constrained")
        current.grid = page.add_gridspec(
            *layout.shape, height_ratios=layout.heights, width_ratios=layout.widths
        )
    current.panel = _add_panel(current.pages[-1], current.grid[layout.cells[current.filled]])
    current.filled += 1
    _keep_margins(current.panel)
    return current.panel


def _overlay(under: Axes) -> Axes:
    return _add_panel(under.figure.figure, under.get_subplotspec() or under.get_position())


def _add_panel(figure: Figure, place: Any) -> Axes:
    """Add a panel in a cell of a grid or in a box, unless ``par(fig=...)`` has placed it."""
    settings = device().settings
    if _is_placed():
        bottom, left, top, right = _fractions(figure, "mar")
        x0, x1, y0, y1 = np.add(settings["fig"], [left, -right, bottom, -top])
        if x0 >= x1 or y0 >= y1:
            raise ArgumentError("figure margins too large")
        return figure.add_axes((x0, y0, x1 - x0, y1 - y0), facecolor="none")
    add: Any = figure.add_subplot if hasattr(place, "get_gridspec") else figure.add_axes
    ax: Axes = add(place, facecolor="none")
    return ax


def _keep_margins(ax: Axes) -> None:
    """Give a panel R's margins, unless they would leave it too little room."""
    bottom, left, top, right = _fractions(ax.figure.figure, "mar")
    rows, columns = device().layout.shape
    if max(rows * (bottom + top), columns * (left + right)) < _MOST_MARGIN and not _is_placed():
        points = np.multiply(device().settings["mar"], line_height())
        ax.add_artist(import_module("pylm.plots.base.artists").Margins(points))


def _is_placed() -> bool:
    return bool(device().settings["fig"] != DEFAULTS["fig"])


def _fractions(figure: Figure, margins: str) -> Floats:
    """The four margins of the setting "mar" or "oma", as fractions of the page."""
    inches = np.multiply(device().settings[margins], line_height() / 72)
    return np.asarray(inches / np.tile(figure.get_size_inches()[::-1], 2))


@contextmanager
def _undone_on_failure(panels: list[Axes]) -> Iterator[None]:
    before = [ax.get_children() for ax in panels]
    try:
        yield
    except BaseException:
        for ax, children in zip(panels, before, strict=True):
            for artist in set(ax.get_children()) - set(children):
                artist.remove()
        raise


def _users_axes(ax: Any, count: int) -> list[Axes]:
    panels = list(np.ravel(ax))
    if not all(isinstance(panel, pyplot().Axes) for panel in panels):
        raise ArgumentError(f"'ax' must be matplotlib axes, not {type(ax).__name__}")
    if len(panels) < count:
        raise ArgumentError(f"this plot has {count} panels, but 'ax' has {len(panels)}")
    return panels[:count]


def _is_inline() -> bool:
    return "inline" in pyplot().get_backend()


def _is_open(figure: Figure) -> bool:
    # A closed figure's number is given out again, so the number alone does not tell.
    from matplotlib._pylab_helpers import Gcf

    return figure.canvas.manager in Gcf.get_all_fig_managers()


def _reopen(figure: Figure) -> bool:
    """Whether a page can still be drawn on. A notebook closes it when its cell ends."""
    if device().file is None and _is_inline() and not _is_open(figure):
        pyplot().figure(figure)
        pyplot().draw_if_interactive()
    return device().file is not None or _is_open(figure)


def _close(figure: Figure) -> None:
    if _is_open(figure):
        pyplot().close(figure)


def _at_prompt() -> bool:
    return hasattr(sys, "ps1") or bool(sys.flags.interactive)


def _refresh(figure: Figure) -> None:
    """At a prompt, show the window without blocking; a script waits for ``pyplot.show()``."""
    if _at_prompt() and figure.canvas.required_interactive_framework and _is_open(figure):
        figure.show()
        figure.canvas.draw_idle()
        figure.canvas.flush_events()
