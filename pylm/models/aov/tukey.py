"""All pairwise differences of means, with a family-wise confidence level (Miller 1981)."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from itertools import product

import numpy as np
import pandas as pd

from pylm.arguments import checked_level
from pylm.design.encodings import Categorical
from pylm.design.views import plain_names
from pylm.distributions.studentised_range import range_quantile, range_tail
from pylm.errors import ArgumentError, FitError, LimitError, did_you_mean, warn
from pylm.fits.dispatch import refuse
from pylm.fits.fit import Fit
from pylm.fits.linear import LeastSquaresFit
from pylm.floats import Floats
from pylm.inference.comparison.scopes import Term, term_sets
from pylm.inference.tables.tidy import TidyOptions, led_by, stacked
from pylm.linalg.panels import Panel, sum_panels
from pylm.models.aov.effects import effect_coefficients, estimable_terms
from pylm.printing.labels import label_texts, matrix_frame
from pylm.printing.lists import format_list
from pylm.printing.named_list import NamedList
from pylm.printing.numbers import format_number, r_round
from pylm.settings import current
from pylm.syntax.deparse import deparse_lines
from pylm.syntax.tree import Expr

_MOST_MEANS = 500


class TukeyComparisons(NamedList[pd.DataFrame]):
    """A table for each term, by its label: ``result["group"]``, or ``result.group``."""

    def __init__(
        self, tables: Mapping[str, pd.DataFrame], call: Expr, conf_level: float, ordered: bool
    ) -> None:
        super().__init__(tables)
        self._call, self.conf_level, self.ordered = call, conf_level, ordered

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        digits = digits or current().digits
        tables = {
            label: table.assign(**{"p adj": r_round(table["p adj"], digits)})
            for label, table in self.items()
        }
        return (
            "  Tukey multiple comparisons of means\n"
            f"    {format_number(100 * self.conf_level)}% family-wise confidence level\n"
            + "    factor levels have been ordered\n" * self.ordered
            + f"\nFit: {' '.join(deparse_lines(self._call, 500))}\n\n{format_list(tables, digits)}"
        )

    def own_tidy(self, common: TidyOptions) -> pd.DataFrame:
        return stacked(
            led_by(
                table.set_axis(["estimate", "conf.low", "conf.high", "adj.p.value"], axis=1),
                {"term": term, "contrast": label_texts(table.index), "null.value": 0.0},
            )
            for term, table in self.items()
        )


def TukeyHSD(
    fit: Fit,
    which: str | Iterable[str] | None = None,
    ordered: bool = False,
    conf_level: float = 0.95,
) -> TukeyComparisons:
    """Compare all pairs of means by Tukey's honest significant differences.

    Parameters
    ----------
    fit : fit
        A fit from `aov` or `lm`, without weights.
    which : str or list of str, optional
        The terms whose means are compared; by default, every term that is made only of factors.
        A term may have at most 500 means.
    ordered : bool, default False
        Whether to sort the levels by their means first, so that no difference is negative.
    conf_level : float, default 0.95
        The probability that all the intervals of a term cover their differences at once.

    Returns
    -------
    TukeyComparisons
        A dict with a table for each term. A table has a row for each pair of means, and these
        columns:

        diff
            The difference of the means.
        lwr, upr
            The ends of its interval.
        p adj
            The p-value, adjusted for the number of comparisons.

    References
    ----------
    Miller, R. G. (1981). Simultaneous Statistical Inference. Springer.

    Yandell, B. S. (1997). Practical Data Analysis for Designed Experiments. Chapman and Hall.

    Examples
    --------
    >>> rprint(TukeyHSD(aov("weight ~ group", data=PlantGrowth))["group"], digits=3)
                diff    lwr  upr p adj
    trt1-ctrl -0.371 -1.062 0.32 0.391
    trt2-ctrl  0.494 -0.197 1.19 0.198
    trt2-trt1  0.865  0.174 1.56 0.012
    """
    if not isinstance(fit, LeastSquaresFit) or fit.link is not None:
        refuse("TukeyHSD", fit)
    conf_level = checked_level(conf_level, "conf_level")
    if fit.frame.is_weighted:
        raise ArgumentError("TukeyHSD() does not apply to a fit with 'weights'")
    if not fit.df_residual:
        raise FitError("the model has no residual degrees of freedom, so its means have no tests")
    tables = {
        label: _differences(fit, term, label, ordered, conf_level)
        for label, term in _chosen_terms(fit, which).items()
    }
    return TukeyComparisons(tables, fit.origin.call, conf_level, bool(ordered))


def _factors(fit: LeastSquaresFit) -> list[Categorical]:
    """The factors of the model, in the order in which a `Block` holds their codes."""
    return [encoding for encoding in fit.design.encodings if isinstance(encoding, Categorical)]


def _chosen_terms(fit: LeastSquaresFit, which: str | Iterable[str] | None) -> dict[str, Term]:
    """The terms to compare, by label. One that is wholly aliased has no means, and is left out."""
    terms = {label: term for term, label in term_sets(fit.terms).items()}
    factors = {factor.label for factor in _factors(fit)}
    estimable = estimable_terms(fit.design, fit.triangle)
    usable = {label: term for label, term in estimable.items() if term <= factors}
    if not usable:
        raise ArgumentError("no factors in the fitted model; for a number x, write factor(x)")
    if ignored := [label for label, term in terms.items() if not term <= factors]:
        warn(f"non-factors ignored: {', '.join(ignored)}")
    if which is None:
        return usable
    # A name that needs backticks in a formula may come without them.
    spelled = {name: label for label, name in plain_names(fit.frame).items()}
    names = [which] if isinstance(which, str) or not isinstance(which, Iterable) else which
    labels = [spelled.get(name, name) for name in map(str, names)]
    for label in labels:
        if label not in usable:
            raise ArgumentError(
                f"'which' names {label!r}, which is not a term made of factors"
                + did_you_mean(label, usable)
            )
    return {label: usable[label] for label in labels}


def _differences(
    fit: LeastSquaresFit, term: Term, label: str, ordered: bool, conf_level: float
) -> pd.DataFrame:
    levels = [factor.levels for factor in _factors(fit) if factor.label in term]
    if (count := math.prod(map(len, levels))) > _MOST_MEANS:
        raise LimitError(f"'{label}' has {count:,} means to compare; the limit is {_MOST_MEANS}")
    names = [":".join(cell[::-1]) for cell in product(*levels[::-1])]
    sums, counts = _cell_sums(fit, term, count)
    counts[counts == 0] = np.nan
    means = sums / counts
    order = np.argsort(means, kind="stable") if ordered else np.arange(count)
    first, second = order[np.array(np.triu_indices(count, 1))]
    difference = means[second] - means[first]
    standard_error = fit.residual_scale * np.sqrt((1 / counts[first] + 1 / counts[second]) / 2)
    half_width = standard_error * range_quantile(conf_level, count, fit.df_residual)
    with np.errstate(all="ignore"):
        p = range_tail(np.abs(difference) / standard_error, count, fit.df_residual)
    return matrix_frame(
        np.column_stack([difference, difference - half_width, difference + half_width, p]),
        [f"{names[j]}-{names[i]}" for i, j in zip(first, second, strict=True)],
        ("diff", "lwr", "upr", "p adj"),
    )


def _cell_sums(fit: LeastSquaresFit, term: Term, count: int) -> Floats:
    """The sum of the fitted values in each cell of a term, and the number of rows in it.

    The fitted values are built from the sequential effects of the term and of its margins alone.
    """
    layout = fit.design.layout
    coefficients = effect_coefficients(fit.design, fit.triangle, lambda other: other <= term)
    places = [place for place, factor in enumerate(_factors(fit)) if factor.label in term]

    def sums_and_counts(panel: Panel) -> Floats:
        cells = panel.block.cells(places, layout.levels)
        sums = np.bincount(cells, panel.times(coefficients), count)
        return np.array([sums, np.bincount(cells, minlength=count)])

    return sum_panels(layout, fit.predictors(), sums_and_counts)
