"""The printed analysis of variance of one stratum, and its summary."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import product
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pylm.arguments import positions_of
from pylm.design.encodings import Numeric
from pylm.errors import ArgumentError, did_you_mean
from pylm.floats import Floats
from pylm.inference.tables.tidy import TidyOptions, tidy_anova
from pylm.linalg.blocks import Integers
from pylm.models.lm.anova import sequential_squares, variance_table
from pylm.models.lm.model import LinearModel
from pylm.printing.anova_table import AnovaTable
from pylm.printing.matrices import layout_matrix
from pylm.printing.numbers import format_number, format_numbers, zapsmall
from pylm.printing.report import Report, report_digits
from pylm.printing.text import join_lines, pad_all

if TYPE_CHECKING:
    from pylm.models.aov.strata import Stratum

Analysis: TypeAlias = "LinearModel | Stratum"
Split: TypeAlias = Mapping[str, Mapping[str, ArrayLike]]

_ORTHOGONAL = np.finfo(float).eps ** 0.5


def terms_text(fit: Analysis, digits: int | None) -> str:
    """The sum of squares of each term, with notes on the residuals and on balance."""
    labels, df, squares = sequential_squares(fit)
    notes = [f"Residual standard error: {format_number(fit.residual_scale, digits)}"]
    if not fit.df_residual:
        labels, df, squares, notes = labels[:-1], df[:-1], squares[:-1], []
    if not labels:
        labels, df, squares = ["<empty>"], np.zeros(1), np.zeros(1)
    cells = [format_numbers(zapsmall(squares), digits), [f"{n:.0f}" for n in df]]
    table = layout_matrix(cells, ("Sum of Squares", "Deg. of Freedom"), labels, right=True)
    notes += design_notes(fit)
    return f"\nTerms:\n{table}" + (f"\n{join_lines(notes)}" if notes else "")


def design_notes(fit: Analysis) -> list[str]:
    """The lines on aliased effects, balance and missing values."""
    notes, width = [], len(fit.estimates)
    if fit.assign[fit.triangle.kept].any():
        if fit.rank < width:
            notes.append(f"{width - fit.rank} out of {width} effects not estimable")
        # Where the columns are orthogonal, the R of their QR decomposition is diagonal.
        sizes = np.abs(fit.triangle.square)
        balanced = np.triu(sizes, 1).sum() <= _ORTHOGONAL * sizes.trace()
        notes.append(f"Estimated effects {'are balanced' if balanced else 'may be unbalanced'}")
    return [*notes, omission] if (omission := fit.omission_text()) else notes


def summarise_aov(
    fit: Analysis, intercept: bool = False, split: Split | None = None, expand_split: bool = True
) -> VarianceSummary:
    return VarianceSummary(fit, intercept, split, expand_split)


class VarianceSummary(Report, list[AnovaTable]):
    """As in R, a list that holds the one table: ``summary(fit)[0]["Pr(>F)"]``.

    `split` adds rows for some of a term's contrasts, numbered from 1, and for their interactions:
    ``{"dose": {"linear": 1, "rest": [2, 3]}}``.
    """

    def __init__(
        self,
        fit: Analysis,
        intercept: bool = False,
        split: Split | None = None,
        expand_split: bool = True,
    ) -> None:
        rows = sequential_squares(fit, intercept)
        if split is not None:
            rows = _split(fit, split, expand_split, *rows)
        table = variance_table(fit, (), *rows)
        super().__init__([table if fit.df_residual else AnovaTable(table.iloc[:-1, :3])])
        self._margin = len("(Intercept)") * ("(Intercept)" in fit.kept_names)
        self._omission = fit.omission_text()

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        # R leaves room for the intercept's label, even when it does not show that row.
        table = AnovaTable(self[0].set_axis(pad_all(self[0].index, width=self._margin)))
        note = f"{self._omission}\n" if self._omission else ""
        return table.render(report_digits(digits), signif_stars) + note

    def own_tidy(self, common: TidyOptions) -> pd.DataFrame:
        return tidy_anova(self[0], common)


def _split(
    fit: Analysis, split: Split, expand: bool, labels: list[str], df: Floats, squares: Floats
) -> tuple[list[str], Floats, Floats]:
    if not (isinstance(split, Mapping) and all(isinstance(v, Mapping) for v in split.values())):
        raise ArgumentError("""'split' must be a dict of dicts, as in {"dose": {"linear": 1}}""")
    known = fit.terms.term_labels
    for name in map(str, split.keys() - set(known)):
        raise ArgumentError(f"'split' names '{name}', which is no term{did_you_mean(name, known)}")
    effects = fit.triangle.padded(fit.triangle.effects[:, 0])
    divided, rows = known if expand else split, []
    for label, *whole in zip(labels, df, squares, strict=True):
        rows.append((label, *whole))
        for name, columns in _parts(fit, split, known.index(label)) if label in divided else ():
            estimable = effects[columns][~np.isnan(effects[columns])]
            rows.append((f"  {label}: {name}", len(estimable), estimable @ estimable))
    names, counts, sums = zip(*rows, strict=True)
    return list(names), np.array(counts, dtype=float), np.array(sums)


def _parts(fit: Analysis, split: Split, term: int) -> Iterator[tuple[str, Integers]]:
    """The name of each row that `split` adds under a term, and its columns of the design."""
    design, terms = fit.design, fit.terms
    widths = {terms.term_labels[term]: len(design.columns_of(term + 1))}
    if terms.term_labels[term] not in split:
        encodings = {encoding.label: encoding for encoding in design.encodings}
        used = (encodings[terms.labels[variable]] for variable in terms.terms[term])
        widths = {
            each.label: len(each.suffixes if isinstance(each, Numeric) else each.coding(full)[1])
            for each, full in zip(used, design.full_dummies[term], strict=True)
        }
    if split.keys().isdisjoint(widths):
        return
    # The first variable varies fastest, in the columns and in the parts.
    grid = np.reshape(design.columns_of(term + 1), list(widths.values())[::-1])
    choices = [
        [(name, positions_of("split", at, [""] * width)) for name, at in split[label].items()]
        if label in split
        else [("", list(range(width)))]
        for label, width in reversed(widths.items())
    ]
    for chosen in product(*choices):
        names, places = zip(*chosen, strict=True)
        yield ".".join(filter(None, names[::-1])), grid[np.ix_(*places)].ravel()
