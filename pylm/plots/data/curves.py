"""`curve`: the graph of a Python function, or of an R expression."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pylm.arguments import checked_whole, one_number
from pylm.errors import ArgumentError, DataError, user_frame
from pylm.fits.front_end import checked_scope
from pylm.floats import Floats, as_floats
from pylm.htests.data_names import written
from pylm.plots.base.devices import setting
from pylm.plots.base.marks import draw
from pylm.plots.base.options import PLOT, checked_options
from pylm.plots.base.pages import Axes, current_panel, new_panels
from pylm.plots.base.panels import EXTENSION, set_up
from pylm.plots.base.results import Chart
from pylm.plots.data.expressions import value_at
from pylm.printing.lists import format_list
from pylm.rlang.scopes import Scope
from pylm.syntax.deparse import deparse
from pylm.syntax.parser import parse
from pylm.syntax.tree import Argument, Call, Name, walk

_MOST_POINTS = 10_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Curve(Chart):
    """The points that `curve` drew."""

    field_names = "x y"
    x: Floats
    y: Floats
    ax: Axes | None = None

    def _outline(self) -> str:
        return f"curve of {len(self.x)} points"

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return format_list({"x": self.x, "y": self.y}, digits)


def curve(
    expr: Callable[[Floats], Any] | str,
    from_: float | None = None,
    to: float | None = None,
    n: int = 101,
    add: bool | float = False,
    type: str = "l",
    xname: str = "x",
    xlab: str | None = None,
    ylab: str | None = None,
    log: str | None = None,
    xlim: ArrayLike | None = None,
    *,
    scope: Mapping[str, object] | None = None,
    **options: Any,
) -> Curve:
    """Draw the graph of a function.

    Parameters
    ----------
    expr : callable or str
        A function that takes an array and gives a value for each element, or a quoted R expression
        in `x`. The expression sees your variables and functions, as a formula does. In it, they may
        be given ``data.frame(...)`` or ``list(...)``, so R's calls of `predict` need no change.
    from_, to : float, optional
        The ends of the curve. By default they are `xlim`; or else 0 and 1, or with `add` the limits
        of the current panel.
    n : int, default 101
        The number of points. They are evenly spaced along the axis, even if it is logarithmic.
    add : bool, default False
        Whether to add to the current panel. NaN starts a new one with the same x axis.
    type : str, default "l"
        What to draw, as for `plot`.
    xname : str, default "x"
        The name of the expression's variable.
    xlab, ylab : str, optional
        The axis labels. By default, `xname` and the expression.
    log : str, optional
        "x", "y" or "xy", for logarithmic axes.
    xlim : pair of floats, optional
        The ends of the x axis.
    scope : dict, optional
        The expression's variables, in place of the caller's.
    **options
        R's graphical arguments, as for `plot`.

    Returns
    -------
    Curve
        The points `x` and `y`, which `rprint` shows, and the `ax` and `figure` that were drawn on.

    Examples
    --------
    >>> curve(dnorm, -3, 3)
    <curve of 101 points>
    >>> fit = glm("am ~ wt", binomial, mtcars)
    >>> ax = plot("am ~ wt", data=mtcars)
    >>> drawn = curve('predict(fit, data.frame(wt = x), type = "response")', add=True, n=3)
    >>> rprint(drawn.x)
    [1] 1.5130 3.4685 5.4240
    >>> drawn = curve(lambda x: predict(fit, {"wt": x}, type="response"), add=True, col="red")
    """
    given = {"type": type, "xlab": xlab, "ylab": ylab, "log": log, "xlim": xlim, **options}
    keeps_axis = isinstance(add, float) and np.isnan(add)
    style = checked_options("curve", given | {"add": not keeps_axis and add}, *PLOT, "type")
    function, label = _function_of(expr, str(xname), scope)
    ends = np.array([0.0, 1.0])
    if add or keeps_axis:
        ends, is_log = _current_limits(style.get("ax"))
        style = {"log": "x" * is_log} | style
    is_log = "x" in str(style.get("log", ""))
    x = _spaced(from_, to, ends if xlim is None else as_floats("xlim", xlim), n, is_log)
    y = as_floats("expr", function(x.copy()))
    if len(y) != len(x):
        hint = "; in quotes, indices count from 1" * ("[0]" in label)
        raise DataError(f"'expr' must give a value for each of {len(x)} points, not {len(y)}{hint}")
    with new_panels(1, style.get("ax")) as (ax,):
        draw(ax, *set_up(ax, x, y, {"xlab": xname, "ylab": label} | style), style)
    return Curve(x, y, ax)


def plot_function(
    x: Callable[[Floats], Any], y: float | None = None, to: float | None = None, **given: Any
) -> Curve:
    """R's ``plot(f, from, to)``."""
    name = getattr(x, "__name__", "")
    label = {"ylab": name} if name.isidentifier() else {}
    arguments: dict[str, Any] = {"from_": y, "to": to, **label, **given}
    return curve(x, **arguments)


def _function_of(expr: object, xname: str, scope: object) -> tuple[Callable[[Floats], Any], str]:
    """The function to draw, and its label."""
    if callable(expr):
        if (name := getattr(expr, "__name__", "")).isidentifier():
            return expr, f"{name}({xname})"
        (text,) = written("curve", expr=expr)
        return expr, text.partition(":")[2].strip() if text.startswith("lambda") else f"f({xname})"
    if not isinstance(expr, str):
        raise ArgumentError(
            f"'expr' must be a function, or an expression in quotes such as \"{xname}^2\","
            f" not {type(expr).__name__}"
        )
    tree, variable = parse(expr), Name(xname)
    if isinstance(tree, Name) and tree != variable:
        tree = Call(tree.name, (Argument(variable),))
    if variable not in walk(tree):
        raise ArgumentError(f"'expr' must be a function, or an expression containing '{xname}'")
    caller = Scope(checked_scope(scope, user_frame()[0]), [expr])
    return lambda x: value_at(tree, {xname: x}, caller), deparse(tree)


def _current_limits(ax: object) -> tuple[Floats, bool]:
    """The x limits that the current panel was given, and whether that axis is logarithmic."""
    with current_panel("curve", ax) as panel:
        scale = panel.xaxis.get_transform()
        ends = np.sort(scale.transform(np.array(panel.get_xlim())))
        if setting("xaxs", {}) == "r":
            ends += EXTENSION / (1 + 2 * EXTENSION) * np.ptp(ends) * np.array([1, -1])
        return scale.inverted().transform(ends), panel.get_xscale() == "log"


def _spaced(from_: object, to: object, defaults: Floats, n: object, is_log: bool) -> Floats:
    if len(defaults) != 2:
        raise ArgumentError(f"'xlim' must be two numbers, but has length {len(defaults)}")
    first = defaults[0] if from_ is None else one_number("from_", from_)
    last = defaults[1] if to is None else one_number("to", to)
    if not np.isfinite(last - first):
        raise ArgumentError("'from_' and 'to' must be finite")
    if is_log and min(first, last) <= 0:
        raise ArgumentError("'from_' and 'to' must be above zero on a log axis")
    spaced = np.geomspace if is_log else np.linspace
    return np.asarray(spaced(first, last, checked_whole("n", n, 1, _MOST_POINTS)))
