"""An empty panel in R's style: its limits, box, ticks and titles."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import cycle
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pylm.arguments import checked_flag
from pylm.errors import ArgumentError, DataError, match_choice, warn
from pylm.floats import Floats, recycled
from pylm.plots.base.colours import colours_of
from pylm.plots.base.devices import device, line_height, magnification, setting
from pylm.plots.base.lettering import alignment, legible, text_of, text_style
from pylm.plots.base.marks import LINE_WIDTH, draw_label, line_style
from pylm.plots.base.options import Options, number_of, numbers_of, sizes_of, within_reach
from pylm.plots.base.pages import Axes, Axis, inner_region, make_current
from pylm.printing.text import counted
from pylm.rlang.python_data.columns import to_value
from pylm.rlang.values.coercion import as_factor, as_times, as_vector, codes_of
from pylm.rlang.values.kinds import Factor, Matrix, Text, Times, Value

# The part of its range by which an axis is extended at each end.
EXTENSION = 0.04
_LARGEST, _NARROWEST = 1e300, 1e-280
_BOXES = {
    "o": ("left", "bottom", "right", "top"),
    "l": ("left", "bottom"),
    "7": ("right", "top"),
    "c": ("left", "bottom", "top"),
    "u": ("left", "bottom", "right"),
    "[": ("left", "bottom", "top"),
    "]": ("bottom", "right", "top"),
    "n": (),
}
_OF_A_SPINE = ("color", "linewidth", "linestyle")
_LETTERS_PER_INCH, _LABELS_PER_INCH = 12, 5


def set_up(ax: Axes, x: Value, y: Value, options: Options) -> tuple[Floats, Floats]:
    """Set the limits, ticks and titles for the points `x` and `y`, and return their coordinates.

    With the option `add`, the panel is already set up and stays as it is.
    """
    log = options.get("log", "")
    if not isinstance(log, str) or log not in ("", "x", "y", "xy", "yx"):
        raise ArgumentError(f'\'log\' should be "x", "y" or "xy", not {log!r:.60}')
    if options.get("add"):
        return coordinates(ax.xaxis, x), coordinates(ax.yaxis, y)
    x_values, y_values = _set_up_axis(ax, "x", x, options), _set_up_axis(ax, "y", y, options)
    if match_choice("pty", setting("pty", options), ("m", "s")) == "s":
        ax.set_box_aspect(1)
    if (aspect := sizes_of("asp", options, 0)[0]) and not log:
        _widen_to_aspect(ax, aspect)
    _style(ax, options)
    for name, zorder in (("panel_first", 2), ("panel_last", 2.1)):
        if name in options:
            _draw_for_user(ax, name, options[name], zorder)
    return x_values, y_values


def coordinates(axis: Axis, value: Value) -> Floats:
    """The positions of values along an axis. A value that a log axis cannot show is NaN."""
    name = "x" if axis is axis.axes.xaxis else "y"
    if isinstance(value, Text | Factor):
        numbers = codes_of(as_factor(value))
    elif isinstance(value, Times):
        # matplotlib's own date axes count days.
        unit = getattr(axis.get_major_locator(), "unit", value.unit if value.elapsed else "days")
        numbers = value.counted_in(unit)
    else:
        numbers = numbers_of(name, as_vector(value)) if len(value) else np.empty(0)
    if axis.get_scale() == "log" and (lost := int((numbers <= 0).sum())):
        warn(f"{counted(lost, f'{name} value')} <= 0 omitted from logarithmic plot")
        return np.where(numbers > 0, numbers, np.nan)
    return numbers


def positions(axis: Axis, name: str, given: object) -> Floats:
    """The argument `name` as positions along an axis. A matrix is read down its columns."""
    if isinstance(value := as_vector(to_value(given, name)), Text) and len(value.labels):
        raise ArgumentError(f"'{name}' must be numbers or dates, not text")
    return coordinates(axis, value)


def corners(ax: Axes, **given: object) -> Floats:
    """Arguments that are x, y, x, y, ... in turn, recycled to form the columns of a matrix."""
    columns = [
        positions(axis, name, value)
        for axis, (name, value) in zip(cycle((ax.xaxis, ax.yaxis)), given.items(), strict=False)
    ]
    lengths = [len(column) for column in columns]
    if max(lengths) and not min(lengths):
        raise DataError("cannot mix zero-length and non-zero-length coordinates")
    return np.column_stack([recycled(column, max(lengths)) for column in columns])


def finite_range(values: ArrayLike) -> Floats:
    """The least and greatest of the values that can be drawn; NaN when there are none."""
    numbers = np.ravel(values)
    shown = numbers[np.abs(numbers) < _LARGEST]
    return np.array([shown.min(), shown.max()]) if len(shown) else np.full(2, np.nan)


def name_ticks(
    ax: Axes, places: ArrayLike, names: Sequence[str], options: Options, on: str = "x"
) -> None:
    """Label the axis "x" or "y" with `names`. Crowded ones are turned across it, then thinned."""
    if options.get("add"):
        return
    axis, side = (ax.xaxis, "bottom") if on == "x" else (ax.yaxis, "left")
    inches = ax.bbox.size["xy".index(on)] / ax.figure.dpi / magnification()
    every = int(len(names) / (_LABELS_PER_INCH * inches)) + 1
    crowded = len(names) * max(map(len, names), default=0) > _LETTERS_PER_INCH * inches
    limits, shown = tuple(axis.get_view_interval()), [legible(name) for name in names[::every]]
    axis.set_ticks(np.asarray(places)[::every], shown, **text_style(options, "axis"))
    ax.set(**{f"{on}lim": limits})
    if ax.spines[side].get_bounds() is not None:
        span_ticks(ax, side)
    if crowded and "las" not in options and not setting("las", options):
        axis.set_tick_params(labelrotation=90 * (on == "x"))


def set_caption(ax: Axes, caption: str, options: Options, is_math: bool = False) -> None:
    """Set a diagnostic plot's caption. The user's `main` goes above it."""
    style = text_style({"cex": options.get("cex_caption", 1)})
    ax.set_title(legible(caption), pad=0.45 * line_height(), **style).set_parse_math(is_math)
    ax.title.set_gid("caption")
    if main := text_of(options.get("main")):
        draw_label(ax, main, (0.5, 1), "top", xycoords=ax.title, **text_style(options, "main"))


def set_heading(ax: Axes, heading: str) -> None:
    """Set a title above all the panels of the figure."""
    # In an outer margin it stands on the first line, as in R.
    _, bottom, _, height = inner_region(ax.figure.figure)
    place = {"y": bottom + height, "va": "bottom"} if device().settings["oma"][2] >= 1 else {}
    ax.figure.suptitle(legible(heading), **text_style({"cex": 1.2}) | place)


def set_titles(ax: Axes, options: Options) -> None:
    """Write those of `main`, `sub`, `xlab` and `ylab` that are given, where R puts them."""
    adj = min(max(number_of("adj", setting("adj", options)), 0), 1)
    place: dict[str, Any] = {"ha": alignment(adj, "left", "right")}
    if "main" in options:
        style = text_style(options, "main") | place
        ax.set_title(text_of(options["main"]), x=adj, pad=1.5 * line_height(), **style)
    if "xlab" in options:
        ax.set_xlabel(text_of(options["xlab"]), **text_style(options, "lab")).set(x=adj, **place)
    if "ylab" in options:
        ax.set_ylabel(text_of(options["ylab"]), **text_style(options, "lab")).set(y=adj, **place)
    if sub := text_of(options.get("sub")):
        style = text_style(options, "sub")
        draw_label(ax, sub, (0.5, 0), "bottom", xycoords=ax.xaxis.label, **style)


def style_ticks(axis: Axis, options: Options) -> None:
    """Give ticks and their labels the look that `las`, `tcl`, `mgp` and their like ask for."""
    ax, is_x = axis.axes, axis is axis.axes.xaxis
    if not isinstance(las := setting("las", options), Real) or las not in (0, 1, 2, 3):
        raise ArgumentError(f"'las' must be 0, 1, 2 or 3, not {las!r}")
    inwards = within_reach(np.nan_to_num(numbers_of("tcl", setting("tcl", options))[0]))
    inwards *= line_height()
    if np.isfinite(tck := numbers_of("tck", setting("tck", options))[0]):
        inwards = np.clip(tck, -1, 1) * max(min(ax.bbox.size), 1) * 72 / ax.figure.dpi
    style = text_style(options, "axis")
    turned = las in ((2, 3) if is_x else (0, 3))
    axis.set_tick_params(
        direction="in" if inwards > 0 else "out",
        length=abs(inwards),
        width=LINE_WIDTH,
        pad=margin_lines(options)[1] * line_height() + min(inwards, 0),
        color=tuple(colours_of("fg", setting("fg", options))[0]),
        labelsize=style["fontsize"],
        labelcolor=style["color"],
        labelrotation=90 * turned,
    )
    # Later ticks copy the first.
    for label in (axis.majorTicks[0].label1, axis.majorTicks[0].label2):
        label.set(**style | ({} if is_x else {"va": "center"}))


def draw_box(ax: Axes, options: Options) -> tuple[str, ...]:
    """Draw the sides of the box that `bty` names, and return them."""
    sides = _BOXES[match_choice("bty", str(setting("bty", options)).lower(), tuple(_BOXES))]
    style = line_style(options)
    for side in sides:
        ax.spines[side].set(visible=True, **{key: style[key] for key in _OF_A_SPINE})
        if ax.spines[side].get_bounds() is not None:
            ax.spines[side].set_bounds(*ax.get_xlim() if side == "bottom" else ax.get_ylim())
    return sides


def span_ticks(ax: Any, side: str, places: Floats | None = None) -> None:
    """Draw the line of an axis from its first tick to its last, as R does where no box hides it."""
    axis = ax.xaxis if side in ("bottom", "top") else ax.yaxis
    places = axis.get_majorticklocs() if places is None else places
    ticks = np.clip(places, *sorted(axis.get_view_interval()))
    ax.spines[side].set_visible(len(ticks) > 0)
    if len(ticks):
        ax.spines[side].set_bounds(ticks.min(), ticks.max())


def _set_up_axis(ax: Axes, name: str, value: Value, options: Options) -> Floats:
    """Set the scale, limits and ticks of the axis "x" or "y", and return the coordinates."""
    from pylm.plots.base.ticks import set_ticks

    axis, log = getattr(ax, f"{name}axis"), name in options.get("log", "")
    if log:
        ax.set(**{f"{name}scale": "log"})
    times = value if isinstance(value, Times) and not value.elapsed else None
    set_ticks(axis, times)
    numbers = coordinates(axis, value)
    if (given := options.get(f"{name}lim")) is not None:
        ends = _given_limits(f"{name}lim", given, times, log)
    elif np.isnan(ends := finite_range(numbers)).any():
        raise DataError(f"there is nothing to plot: no {name} value is finite")
    low, high = np.log10(ends) if log else ends
    if abs(high - low) <= max(1e-13 * abs(low), _NARROWEST):
        half_width = 1.0 if times is not None or abs(low) < 10 * _NARROWEST else 0.4 * abs(low)
        low, high = low - half_width, high + half_width
    extended = match_choice(f"{name}axs", setting(f"{name}axs", options), ("r", "i")) == "r"
    ends = np.array([low, high]) + extended * EXTENSION * (high - low) * np.array([-1, 1])
    ax.set(**{f"{name}lim": 10 ** np.clip(ends, -307, 307) if log else ends})
    return numbers


def _given_limits(name: str, given: object, times: Times | None, log: bool) -> Floats:
    if isinstance(given, range):
        raise ArgumentError(f"'{name}' must be two numbers, such as c(0, 10), not a Python range")
    value = to_value(given, name)
    if times is not None and not isinstance(value, Matrix):
        ends = as_times(value, times).values
    else:
        ends = numbers_of(name, given)
    if len(ends) != 2 or not np.isfinite(ends).all():
        raise ArgumentError(f"'{name}' must be two finite numbers, not {given!r:.60}")
    if np.abs(ends).max() > 2 * _LARGEST:
        raise ArgumentError(f"'{name}' is too large to draw; rescale the values")
    if log and ends.min() <= 0:
        raise ArgumentError(f"'{name}' must be above zero on a log axis")
    return ends


def _style(ax: Axes, options: Options) -> None:
    has_axes = checked_flag("axes", options.get("axes", True))
    colour = tuple(colours_of("fg", setting("fg", options))[0])
    ax.spines[:].set(visible=False, color=colour, linewidth=LINE_WIDTH)
    ax.grid(False)
    is_framed = checked_flag("frame_plot", options.get("frame_plot", has_axes))
    outline = {"bty": setting("bty", options), "col": setting("fg", options), "lty": 1}
    sides = draw_box(ax, outline) if is_framed else ()
    title_line, label_line, _ = margin_lines(options)
    for name, axis, side in (("xaxt", ax.xaxis, "bottom"), ("yaxt", ax.yaxis, "left")):
        style_ticks(axis, options)
        is_shown = match_choice(name, setting(name, options), ("s", "l", "t", "n")) != "n"
        if has_axes and is_shown:
            # matplotlib measures from the tick labels, so long ones push the title out.
            axis.labelpad = (title_line - label_line - 1) * line_height()
            if side not in sides:
                span_ticks(ax, side)
        else:
            axis.set_tick_params(tick1On=False, label1On=False)
            axis.labelpad = title_line * line_height()
    if checked_flag("ann", setting("ann", options)):
        set_titles(ax, {"main": "", "xlab": "", "ylab": "", **options})


def margin_lines(options: Options) -> Floats:
    lines = numbers_of("mgp", setting("mgp", options))
    if len(lines) != 3 or not np.isfinite(lines).all():
        raise ArgumentError("'mgp' must be three finite numbers")
    return np.asarray(within_reach(lines))


def _widen_to_aspect(ax: Axes, aspect: float) -> None:
    """As in R, an axis shows more than was asked, so that the panel keeps about its shape."""
    limits, (width, height) = np.reshape(ax.axis(), (2, 2)), ax.bbox.size
    with np.errstate(all="ignore"):
        per_pixel = np.abs(np.diff(limits).ravel()) * (1 / width, aspect / height)
        middles = limits.mean(axis=1, keepdims=True)
        limits = middles + (limits - middles) * (per_pixel.max() / per_pixel)[:, None]
    if not (np.abs(limits) < _LARGEST).all():
        raise ArgumentError(f"'asp' is out of scale with the limits of the axes: {aspect:g}")
    ax.set(xlim=limits[0], ylim=limits[1], aspect=aspect, adjustable="box")


def _draw_for_user(ax: Axes, name: str, drawing: object, zorder: float) -> None:
    """Call the user's function. What it adds lies under the data, or at a higher `zorder` over."""
    if not callable(drawing):
        raise ArgumentError(f"'{name}' must be a function, such as grid or lambda: grid(5)")
    make_current(ax)
    before = set(ax.get_children())
    drawing()
    for artist in set(ax.get_children()) - before:
        artist.set_zorder(zorder)
