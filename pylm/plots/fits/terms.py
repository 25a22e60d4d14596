"""`termplot`: each term's contribution to a fit, against its predictor."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from pylm.arguments import checked_flag, positions_of
from pylm.design.encodings import Categorical
from pylm.errors import ArgumentError, match_choice, warn
from pylm.fits.dispatch import refuse
from pylm.fits.fit import Fit
from pylm.fits.linear import LeastSquaresFit
from pylm.floats import Floats
from pylm.inference.predict import Terms
from pylm.inference.predictor import PredictionOptions, Predictor
from pylm.inference.side_variables import row_values
from pylm.plots.base.marks import draw_levels, draw_line, draw_points, draw_rug
from pylm.plots.base.options import PLOT, Options, checked_options, for_rows, sizes_of
from pylm.plots.base.pages import Axes, new_panels, picture_of
from pylm.plots.base.panels import finite_range, name_ticks, set_up
from pylm.plots.data.smoothing import smooth as smoothed
from pylm.rlang.python_data.tables import as_table
from pylm.rlang.values.kinds import Factor, Matrix, Value
from pylm.syntax.deparse import deparse
from pylm.syntax.tree import Dollar, Index, Name, walk

_STYLES: dict[str, dict[str, Any]] = {
    "term": {"col": 2, "lty": 1, "lwd": 1.5},
    "se": {"col": "orange", "lty": 2, "lwd": 1},
    "res": {"col": "gray"},
    "smth": {"col": "darkred", "lty": 2},
}
_STYLE_OPTIONS = tuple(f"{name}_{part}" for part, style in _STYLES.items() for name in style)
_HALF_WIDTH, _RUG_HEIGHT, _RUG_ROOM = 0.4, 0.03, 0.07


class _Term(NamedTuple):
    """A term on the fitted rows. `band` is its effect plus and minus two standard errors."""

    label: str
    predictor: str
    x: Value
    effect: Floats
    band: list[Floats]
    partial: Floats | None

    def extent(self) -> Floats:
        edges = [self.effect + 1.05 * (edge - self.effect) for edge in self.band]
        return finite_range(
            [self.effect, *edges, *([] if self.partial is None else [self.partial])]
        )


def termplot(
    model: Fit,
    data: object = None,
    *,
    partial_resid: bool = False,
    rug: bool = False,
    terms: Terms = None,
    se: bool = False,
    xlabs: str | Sequence[str] | None = None,
    ylabs: str | Sequence[str] | None = None,
    main: str | Sequence[str] | bool | None = None,
    smooth: bool | Callable[..., object] | None = False,
    ylim: object = "common",
    transform_x: bool = False,
    **options: Any,
) -> Any:
    """Plot each term's centred contribution to a fit against its predictor.

    Parameters
    ----------
    model : fitted model
        A fit from `lm`, `aov` or `glm`. Its interactions are not drawn.
    data : DataFrame, optional
        Where to find the predictor of a term such as ``log(x)``. By default, in the fit's own data.
    partial_resid : bool, default False
        Whether to add the partial residuals.
    rug : bool, default False
        Whether to mark the values of the predictor along the x axis.
    terms : str, int or a list of them, optional
        The terms to draw, by label or by number from 1. By default, all the main effects.
    se : bool, default False
        Whether to add lines two standard errors above and below.
    xlabs, ylabs : str or list of str, optional
        The axis labels of the panels.
    main : str, list of str or bool, optional
        The titles of the panels. True uses the fit's call.
    smooth : bool or function, default False
        Whether to add a `lowess` curve through the partial residuals. A function, such as R's
        `panel_smooth`, stands for True.
    ylim : {"common", "free"} or pair of floats, default "common"
        The y limits: the same for all panels, each panel's own, or the two ends.
    transform_x : bool, default False
        Whether to plot a term such as ``log(x)`` against log(x), and not against x.
    **options
        The graphical arguments of `plot`, and the styles of the parts: `col_term`, `lty_term` and
        `lwd_term` for the term; `col_se`, `lty_se` and `lwd_se` for its standard errors; `col_res`
        for the partial residuals; and `col_smth`, `lty_smth` and `span_smth` (2/3) for the curve.
        `ask` and `use_factor_levels` have no effect.

    Returns
    -------
    matplotlib.axes.Axes or matplotlib.figure.Figure
        The axes for one term, or the figure for several.

    Examples
    --------
    >>> figure = termplot(lm("mpg ~ log(wt) + factor(cyl)", data=mtcars), se=True)
    >>> [ax.get_ylabel() for ax in figure.axes]
    ['Partial for log(wt)', 'Partial for factor(cyl)']
    """
    if not isinstance(model, LeastSquaresFit):
        refuse("termplot", model)
    style = checked_options(
        "termplot", options, *PLOT, *_STYLE_OPTIONS, "span_smth", "use_factor_levels"
    )
    frame = model.frame.in_memory()
    style = for_rows(style, len(frame.data_index), frame.positions)
    shown = list(_read_terms(model, data, terms, se, partial_resid, transform_x))
    smooth = callable(smooth) or (smooth is not None and checked_flag("smooth", smooth))
    limits = [ylim] * len(shown)
    if isinstance(ylim, str):
        extents = np.array([term.extent() for term in shown])
        if match_choice("ylim", ylim, ("common", "free")) == "common":
            extents[:] = finite_range(extents)
        extents[:, 0] -= _RUG_ROOM * np.ptp(extents, axis=1) * rug
        limits = list(extents)
    titles = {
        "xlab": [term.predictor for term in shown] if xlabs is None else xlabs,
        "ylab": [f"Partial for {term.label}" for term in shown] if ylabs is None else ylabs,
        "main": model.call_text() if main is True else main or "",
    }
    with new_panels(len(shown), style.get("ax")) as panels:
        for k, (ax, term) in enumerate(zip(panels, shown, strict=True)):
            own = {name: np.resize(texts, len(shown))[k] for name, texts in titles.items()}
            _draw_term(ax, term, own | {"ylim": limits[k]} | style, rug, smooth)
    return picture_of(panels)


def _main_effects(model: Fit, terms: Terms) -> list[int]:
    chosen = positions_of("terms", terms, model.terms.term_labels)
    kept = [position for position in chosen if len(model.terms.terms[position]) == 1]
    if not kept:
        raise ArgumentError("termplot() needs a term that is not an interaction")
    if any(len(term) > 1 for term in model.terms.terms):
        warn("the model has interactions, which are not drawn; its main effects may mislead")
    return kept


def _read_terms(
    model: LeastSquaresFit, data: object, terms: Terms, se: bool, partial: bool, transform_x: bool
) -> Iterator[_Term]:
    frame, positions = model.frame.in_memory(), _main_effects(model, terms)
    table = model.origin.table if data is None else as_table(data)
    options = PredictionOptions("terms", se, terms=positions)
    effects, variances = Predictor(model, frame, options).terms(frame)
    residuals = model.residual_values("working")
    factors = {each.label: each for each in model.design.encodings if isinstance(each, Categorical)}
    for position, effect, variance in zip(positions, effects.T, variances.T, strict=True):
        label = model.terms.term_labels[position]
        expr = model.terms.variables[model.terms.terms[position][0]]
        inner = next((node for node in walk(expr) if isinstance(node, Name | Dollar | Index)), expr)
        name, x = inner.name if isinstance(inner, Name) else deparse(inner), frame.value(label)
        if label in factors:
            x = Factor(factors[label].codes(frame), factors[label].levels)
        elif transform_x and not isinstance(x, Matrix):
            name = label
        elif inner is not expr:
            x = row_values(name, deparse(inner, exact=True), frame, table, model.origin.captured)
        if isinstance(x, Matrix) and x.values.shape[1] > 1:
            raise ArgumentError(
                f"'{label}' is a matrix, so it has no one predictor to plot against"
            )
        band = [effect + side * np.sqrt(variance) * model.residual_scale for side in (2, -2) if se]
        yield _Term(label, name, x, effect, band, effect + residuals if partial else None)


def _draw_term(ax: Axes, term: _Term, options: Options, rug: bool, smooth: bool) -> None:
    styles = {
        part: {name: options.get(f"{name}_{part}", default) for name, default in style.items()}
        for part, style in _STYLES.items()
    }
    levels = term.x.levels if isinstance(term.x, Factor) else ()
    span = {"xlim": (0.5, len(levels) + 0.5)} if levels else {}
    if rug and isinstance(term.x, np.ndarray):
        low, high = finite_range(term.x)
        span = {"xlim": (low - _RUG_ROOM * (high - low), high)}
    x, _ = set_up(ax, term.x, term.effect, {**span, **options})
    if levels:
        name_ticks(ax, np.arange(1, len(levels) + 1), levels, options)
    if term.partial is not None:
        draw_points(ax, x, term.partial, {**options, **styles["res"]})
    order = np.unique(x, return_index=True)[1] if levels else np.argsort(x)
    for y, style in [(term.effect, styles["term"]), *((edge, styles["se"]) for edge in term.band)]:
        if levels:
            draw_levels(ax, x[order], y[order], _HALF_WIDTH, style)
        else:
            draw_line(ax, x[order], y[order], style)
    if smooth and term.partial is not None and not levels:
        fraction = sizes_of("span_smth", options, 2 / 3)[0]
        draw_line(ax, *smoothed(x, term.partial, fraction), styles["smth"])
    if rug:
        draw_rug(ax, x, 1, _RUG_HEIGHT, {"lwd": 0.5})
