"""Tables of the effects or the means of each term of an analysis of variance."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pylm.arguments import positions_of
from pylm.design.encodings import Categorical
from pylm.design.frames import ModelFrame
from pylm.errors import ArgumentError, FitError, LimitError, match_choice, warn
from pylm.fits.dispatch import refuse
from pylm.fits.fit import Fit
from pylm.fits.responses import numeric_arrays
from pylm.floats import Floats
from pylm.inference.comparison.scopes import Term
from pylm.models.aov.effects import effect_coefficients, estimable_terms
from pylm.models.aov.strata import MultistratumAnalysis, Stratum
from pylm.models.lm.model import LinearModel
from pylm.printing.arrays import Dimensions, layout_array
from pylm.printing.labels import named_vector
from pylm.printing.matrices import format_matrix, layout_matrix
from pylm.printing.named_list import NamedList
from pylm.printing.numbers import format_number, format_numbers, zapsmall
from pylm.printing.record import Record
from pylm.printing.report import Report
from pylm.printing.vectors import layout_named_vector
from pylm.rlang.values.coercion import as_factor, drop_unused_levels
from pylm.rlang.values.kinds import Factor, Matrix

_MOST_CELLS = 1_000_000
_GRAND_MEAN = "Grand mean"


def model_tables(
    x: Fit, type: str = "effects", se: bool = False, cterms: str | Iterable[str] | None = None
) -> ModelTables:
    """Tabulate the effects or the means of each term of an analysis of variance.

    The effects are sequential, so in an unbalanced design they depend on the order of the terms.
    `emmeans` gives means that do not.

    Parameters
    ----------
    x : fit
        A fit from `aov` or `lm`, without weights. With ``Error()``, each term must be estimated in
        one stratum only.
    type : {"effects", "means"}, default "effects"
        A term's means are the grand mean plus the effects of the term and of its margins.
    se : bool, default False
        Whether to add the standard errors of the effects, or of differences of the means. They need
        equal replication, and with ``Error()`` there are none for means.
    cterms : str or list of str, optional
        The terms to tabulate; by default, all that are not aliased.

    Returns
    -------
    ModelTables
        tables
            A table for each term, by its label: a Series for one factor, and otherwise a DataFrame
            whose rows are the levels of the first. Means start with "Grand mean".
        n
            The replication of each term: a Series if each is equally replicated, and otherwise a
            dict of numbers and tables.
        se
            The standard error for each term, or None.

    References
    ----------
    Chambers, J. M., Freeny, A. and Heiberger, R. M. (1992). Analysis of variance; designed
    experiments. Chapter 5 of Statistical Models in S. Wadsworth.

    Examples
    --------
    >>> model_tables(aov("weight ~ group", data=PlantGrowth), se=True)
    Tables of effects
    <BLANKLINE>
     group
    group
      ctrl   trt1   trt2
    -0.041 -0.412  0.453
    <BLANKLINE>
    Standard errors of effects
             group
            0.1971
    replic.     10
    """
    if not isinstance(x, LinearModel | MultistratumAnalysis):
        refuse("model_tables", x)
    kind = match_choice("type", type, ("effects", "means"))
    if x.frame.is_weighted:
        raise ArgumentError("model_tables() does not apply to a fit with 'weights'")
    frame, sources = x.frame.in_memory(), _sources(x)
    labels = list(sources)
    shown = [labels[place] for place in sorted(set(positions_of("cterms", cterms, labels)))]
    matrix, response = numeric_arrays(x.design, frame)
    effects = {source.term: source.effect(matrix) for source in sources.values()}
    has_mean = kind == "means" and x.terms.intercept
    grand_mean = float(response.mean()) if has_mean else 0.0
    tables: NamedList[Any] = NamedList({_GRAND_MEAN: grand_mean} if has_mean else {})
    counts: dict[str, Table] = {}
    factors = {each.label for each in x.design.encodings if isinstance(each, Categorical)}
    for label, (term, _) in sources.items():
        if not (is_factorial := term <= factors):
            warn(f"non-factors ignored: {', '.join(_in_order(frame, term))}")
        if label in shown:
            margins = [other for other in effects if other <= term] if kind == "means" else [term]
            values = grand_mean + sum(effects[margin] for margin in margins)
            tables[label], replication = cell_means(_factors(frame, term), np.asarray(values))
            counts |= {label: replication} if is_factorial else {}
    n = equal_or_tabled(counts)
    return ModelTables(kind, tables, n, _standard_errors(x, kind, n, sources) if se else None)


class _Source(NamedTuple):
    """A term, and the fit or the stratum that estimates it."""

    term: Term
    fit: LinearModel | Stratum

    def effect(self, x: Floats) -> Floats:
        """The projection of the response on what the term adds to those before it."""
        values = x @ effect_coefficients(self.fit.design, self.fit.triangle, self.term.__eq__)
        return self.fit.projected(values[None])[0] if isinstance(self.fit, Stratum) else values


def _sources(fit: LinearModel | MultistratumAnalysis) -> dict[str, _Source]:
    parts: Sequence[LinearModel | Stratum]
    parts = [fit] if isinstance(fit, LinearModel) else fit.error_strata
    found: dict[str, _Source] = {}
    for part in parts:
        for label, term in estimable_terms(part.design, part.triangle).items():
            if label in found:
                raise FitError(
                    f"'{label}' is estimated in more than one stratum, so it has no single table:"
                    " the design is unbalanced or partly confounded"
                )
            found[label] = _Source(term, part)
    return {label: found[label] for label in fit.terms.term_labels if label in found}


def _in_order(frame: ModelFrame, term: Term) -> list[str]:
    return [label for label in frame.terms.labels if label in term]


def _factors(frame: ModelFrame, term: Term) -> dict[str, Factor]:
    labels = _in_order(frame, term)
    for label in labels:
        if isinstance(value := frame.variables[label].value, Matrix) and value.values.shape[1] > 1:
            raise ArgumentError(f"'{label}' has several columns, so it has no levels to tabulate")
    return {label: drop_unused_levels(as_factor(frame.value(label))) for label in labels}


def cell_means(by: dict[str, Factor], values: Floats) -> tuple[Table, Table]:
    """The mean of `values` in each cell of some factors, and the number of rows there."""
    labels, factors = by.keys(), by.values()
    shape = [len(factor.levels) for factor in factors]
    if (size := math.prod(shape)) > _MOST_CELLS:
        raise LimitError(f"'{':'.join(labels)}' has {size:,} cells; the limit is {_MOST_CELLS:,}")
    cells = np.ravel_multi_index([factor.codes for factor in factors], shape)
    counts = np.bincount(cells, minlength=size)
    means = np.bincount(cells, values, size) / np.where(counts, counts, np.nan)
    dimensions = [(label, factor.levels) for label, factor in zip(labels, factors, strict=True)]
    return _table(means, dimensions), _table(counts, dimensions)


def equal_or_tabled(counts: dict[str, Table]) -> pd.Series[int] | NamedList[Any]:
    """One number for each term that is equally replicated, and the table of any other."""
    equal = {k: int(cells.max()) for k, v in counts.items() if not np.ptp(cells := v.cells())}
    if len(equal) == len(counts):
        return named_vector(np.array(list(equal.values()), dtype=int), list(equal))
    return NamedList({**counts, **equal})


def _standard_errors(
    fit: Fit, kind: str, n: pd.Series[int] | NamedList[Any], sources: dict[str, _Source]
) -> NamedList[float] | None:
    if kind == "means" and isinstance(fit, MultistratumAnalysis):
        warn("SEs for type 'means' are not yet implemented")
        return None
    if not isinstance(n, pd.Series):
        warn("the design is unbalanced, so the tables have no standard errors; use emmeans()")
        return None
    means = 2 if kind == "means" else 1
    return NamedList({k: sources[k].fit.residual_scale * math.sqrt(means / n[k]) for k in n.index})


class Table(Report):
    """The values of a term, which print under the names of its factors."""

    def dimensions(self) -> Dimensions:
        axes: list[pd.Index[Any]] = self.axes  # type: ignore[attr-defined]
        levels = (axis.unique(level) for axis in axes for level in range(axis.nlevels))
        return [(str(each.name), each.tolist()) for each in levels]

    def cells(self) -> Floats:
        return np.asarray(self).reshape([len(levels) for _, levels in self.dimensions()])

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return _format_cells(self.cells(), self.dimensions(), digits)

    def __deepcopy__(self, memo: object = None) -> Any:
        return _table(self.cells().copy(), self.dimensions())

    def _repr_html_(self) -> None:
        """Leave notebooks to show R's text."""


class OneWayTable(Table, pd.Series):
    """A Series. Anything derived from it is a plain pandas object."""


class CrossTable(Table, pd.DataFrame):
    """A DataFrame with a level of columns for each factor after the first."""


def _table(values: Any, dimensions: Dimensions) -> Table:
    rows, *others = (pd.Index(levels, name=name) for name, levels in dimensions)
    if not others:
        return OneWayTable(values, rows)
    columns = others[0] if len(others) == 1 else pd.MultiIndex.from_product(others)
    return CrossTable(values.reshape(len(rows), -1), rows, columns)


@dataclass(frozen=True, eq=False, repr=False)
class ModelTables(Record):
    """The result of `model_tables`."""

    field_names = "n se tables"
    kind: str
    tables: NamedList[Any]
    n: pd.Series[int] | NamedList[Any]
    se: NamedList[float] | None

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return f"Tables of {self.kind}\n" + "".join(self._sections(digits or 4))

    def _sections(self, digits: int) -> Iterator[str]:
        for label, table in self.tables.items():
            if not isinstance(table, Table):
                yield f"{label}\n{layout_named_vector([format_number(table)], [''])}"
            elif isinstance(self.n, pd.Series) or label not in self.n:
                cells = zapsmall(table.cells(), digits)
                yield f"\n {label} \n{_format_cells(cells, table.dimensions(), None)}"
            else:
                yield f"\n {label} \n{_with_replications(table, self.n[label], digits)}"
        if self.se:
            what = "of effects" if self.kind == "effects" else "for differences of means"
            rows = [
                format_numbers(list(self.se.values()), digits, na="NaN"),
                format_numbers(self.n),
            ]
            text = layout_matrix(rows, ["", "replic."], list(self.se), right=True)
            yield f"\nStandard errors {what}\n{text}"


def _format_cells(cells: Floats, dimensions: Dimensions, digits: int | None) -> str:
    texts = format_numbers(zapsmall(cells, digits), digits, na="")
    return layout_array(np.reshape(texts, cells.shape), dimensions)


def _with_replications(table: Table, n: Table | int, digits: int) -> str:
    """A table in which each row is followed by the numbers of observations in its cells."""
    cells, ((name, levels), *others) = table.cells(), table.dimensions()
    counts = n.cells() if isinstance(n, Table) else np.full(cells.shape, n)
    if not others:
        return format_matrix([cells, counts], ["", "rep"], levels, digits)
    rows = [label for level in levels for label in (level, "rep")]
    both = np.stack([cells, counts], axis=1).reshape(len(rows), *cells.shape[1:])
    return _format_cells(zapsmall(both, digits), [(name, rows), *others], None)
