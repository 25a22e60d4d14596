"""R's graphical arguments, and the checks on their values."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pylm.arguments import checked_flag
from pylm.errors import ArgumentError, did_you_mean, warn
from pylm.floats import Floats
from pylm.plots.base.devices import DEFAULTS, MOST_TIMES, WITHOUT_EFFECT
from pylm.plots.base.pages import panel_to_add_to, pyplot
from pylm.rlang.python_data.columns import to_python, to_value
from pylm.rlang.values.coercion import as_numbers, as_vector, codes_of
from pylm.rlang.values.kinds import Codes, Factor, Text, take_rows

Options: TypeAlias = Mapping[str, Any]

# The options of the functions that add to a picture, and of those that start one.
MARK = ("col", "lty", "lwd", "ax", "pch", "bg", "cex")
_TITLES = ("main", "sub", "xlab", "ylab")
_AXES = ("xlim", "ylim", "log", "las", "asp", "bty", "xaxt", "yaxt", "axes", "frame_plot")
PLOT = (*MARK, *_TITLES, *_AXES, "ann", "add", "panel_first", "panel_last")
BY_POINT = ("col", "bg", "pch", "cex")
# Every function takes the settings of `par`, as R's do, and these, which change only the look.
_COSMETIC = (*DEFAULTS, *WITHOUT_EFFECT, "mfrow", "mfcol", "xgap_axis", "ygap_axis", "useRaster")
# As in R, these are passed over by a function that has no use for them.
_FOR_OTHERS = ("type", "border", "cex_names", "vfont", "verbose", "oldstyle", "zero_line")


def checked_options(verb: str, options: Options, *known: str) -> dict[str, Any]:
    """Refuse options that are neither `known` nor cosmetic. None, the default, is dropped.

    With ``add=True``, `ax` becomes the current panel, which `set_up` then leaves as it is.
    """
    pyplot()
    # As in R, a function that adds to a picture passes over the options that would start one.
    idle = {*_FOR_OTHERS, *(() if "main" in known else PLOT)} - {*known, *DEFAULTS}
    checked = {}
    for given, value in options.items():
        name = given.replace(".", "_")
        name = "frame_plot" if name == "frame" and name not in known else name
        if name not in (*known, *_COSMETIC, *idle):
            hint = did_you_mean(name, (*known, *DEFAULTS)) or f"; see help({verb})"
            raise ArgumentError(f"{verb}() has no argument '{given}'{hint}")
        if value is not None and name not in idle:
            checked[name] = value
    if checked_flag("add", checked.get("add", False)) and "ax" not in checked:
        checked["ax"] = panel_to_add_to(verb)
    return checked


def number_of(name: str, given: object) -> float:
    """The first number of an argument, which must be finite."""
    if not np.isfinite(number := numbers_of(name, given)[0]):
        raise ArgumentError(f"'{name}' must be a finite number, not {given!r:.60}")
    return float(number)


def present(**arguments: object) -> dict[str, Any]:
    """The arguments that are neither None nor NA."""
    return {name: value for name, value in arguments.items() if not is_absent(value)}


def sides_of(given: object) -> Codes:
    if not np.isin(sides := numbers_of("side", given), (1, 2, 3, 4)).all():
        raise ArgumentError("'side' must be 1 (bottom), 2 (left), 3 (top) or 4 (right)")
    return sides.astype(int)


def is_absent(given: object) -> bool:
    """Whether an argument is None or a single NA, with which R asks for the default."""
    return given is None or given is pd.NA or (isinstance(given, float) and np.isnan(given))


def numbers_of(name: str, given: object) -> Floats:
    """An argument as numbers. A factor gives its codes, counted from 1."""
    value = as_vector(to_value(given, name))
    if isinstance(value, Text) or not len(value):
        raise ArgumentError(f"'{name}' must be one or more numbers, not {given!r:.60}")
    return codes_of(value) if isinstance(value, Factor) else as_numbers(value)


def sizes_of(name: str, options: Options, default: ArrayLike = 1.0) -> Floats:
    """The option `name` as sizes, such as `cex` or `lwd`. NA is 0."""
    sizes = numbers_of(name, options.get(name, default))
    if (sizes < 0).any() or np.isinf(sizes).any():
        raise ArgumentError(f"'{name}' must be finite and not negative")
    return np.nan_to_num(sizes)


def within_reach(multiples: Any) -> Any:
    """Multiples of a usual size or distance, cut down to what can be drawn."""
    return np.clip(multiples, -MOST_TIMES, MOST_TIMES)


def leave_out(**parts: object) -> None:
    """Warn of each part that is asked for, which R would draw and pylm does not."""
    for name, asked in parts.items():
        if not is_absent(asked) and asked is not False:
            warn(f"pylm does not draw '{name}', so the picture is without it")


def for_rows(
    options: Options, total: int, rows: Codes | None, names: Sequence[str] = BY_POINT
) -> dict[str, Any]:
    """Keep only `rows` of each option that has a value for every one of the `total` rows."""
    kept = dict(options)
    for name in names:
        if rows is not None and name in kept and len(value := to_value(kept[name], name)) == total:
            kept[name] = to_python(take_rows(value, rows))
    return kept
