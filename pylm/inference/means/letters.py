"""`cld`: letters that show which means could not be told apart.

References
----------
Piepho, H.-P. (2004). An algorithm for a letter-based representation of all-pairwise comparisons.
    Journal of Computational and Graphical Statistics 13, 456-466.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations, compress
from string import ascii_letters, ascii_lowercase, ascii_uppercase
from typing import Any

import numpy as np
import pandas as pd

from pylm.arguments import checked_flag, checked_level
from pylm.errors import ArgumentError, LimitError
from pylm.fits.dispatch import dispatch
from pylm.inference.means.contrasts import contrast
from pylm.inference.means.results import MeansList, MeansTable, source_of
from pylm.inference.means.simultaneous import HypothesisTable
from pylm.inference.means.variables import by_groups
from pylm.inference.tables.tidy import TidyOptions
from pylm.printing.labels import named_vector
from pylm.printing.lists import format_list
from pylm.printing.numbers import number_text
from pylm.printing.record import Record
from pylm.printing.vectors import format_vector

_MOST_GROUPS = 1000
_CAUTION = (
    "NOTE: If two or more means share the same grouping symbol,\n"
    "      then we cannot show them to be different.\n"
    "      But we also did not show them to be the same."
)


def cld(object: Any, *arguments: Any, **options: Any) -> Any:
    """A compact letter display: two means share a letter unless they differ significantly.

    Parameters
    ----------
    object : result of `glht` or `emmeans`
        A `glht` of "Tukey" comparisons of one factor, or its `summary` or `confint`; or means.
    *arguments, **options
        The options that depend on `object`, by name or in the order shown.

        - `glht`: ``level=0.05``; and ``decreasing=False``, whether to reverse the letters.
        - `emmeans`: ``details=False``, whether to add the comparisons; ``sort=True``; `by`;
          ``alpha=0.05``; `Letters`, the symbols, by default digits and then letters; `reversed` or
          `decreasing`; and the options of the summary, such as `adjust` and `type`.

    Returns
    -------
    LetterDisplay or MeansTable
        For a `glht`, the letters by level, in ``.mcletters.Letters``; `tidy` makes them a frame.
        For means, their table with the column ".group".

    References
    ----------
    Piepho, H.-P. (2004). An algorithm for a letter-based representation of all-pairwise
        comparisons. Journal of Computational and Graphical Statistics 13, 456-466.

    Examples
    --------
    >>> cld(glht(aov("weight ~ group", data=PlantGrowth), mcp(group="Tukey")))
    ctrl trt1 trt2
    "ab"  "a"  "b"
    """
    general: Any = _of_means if isinstance(object, MeansTable | MeansList) else None
    general = _of_hypotheses if isinstance(object, HypothesisTable) else general
    return dispatch("cld", general, object, *arguments, **options)


def letters(
    count: int, different: Iterable[tuple[int, int]], symbols: Sequence[str], reverse: bool
) -> list[str]:
    """For each of `count` means, the symbols of its groups, with spaces for the other groups."""
    groups = [frozenset(range(count))]
    for i, j in different:
        # Split each group that holds both, and drop a part that lies within another group.
        parts = {group - {k} for group in groups if {i, j} <= group for k in (i, j)}
        groups = [group for group in groups if not {i, j} <= group]
        groups += [part for part in parts if not any(part < other for other in (*groups, *parts))]
        if len(groups) > _MOST_GROUPS:
            raise LimitError(f"the display would need more than {_MOST_GROUPS:,} letters")
    groups.sort(key=sorted, reverse=reverse)
    marks = ["." * (k // len(symbols)) + symbols[k % len(symbols)] for k in range(len(groups))]
    return [
        "".join(
            mark if k in group else " " * len(mark)
            for mark, group in zip(marks, groups, strict=True)
        )
        for k in range(count)
    ]


@dataclass(frozen=True, eq=False, repr=False)
class Letters(Record):
    field_names = "Letters monospacedLetters"
    Letters: pd.Series[str]
    monospacedLetters: pd.Series[str]

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return format_list({"Letters": self.Letters, "monospacedLetters": self.monospacedLetters})


@dataclass(frozen=True, eq=False, repr=False)
class LetterDisplay(Record):
    field_names = "mcletters signif xname"
    mcletters: Letters
    signif: pd.Series[bool]
    xname: str

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return format_vector(self.mcletters.Letters)

    def own_tidy(self, common: TidyOptions) -> pd.DataFrame:
        marks = self.mcletters.Letters
        return pd.DataFrame({self.xname: marks.index.tolist(), "letters": marks.tolist()})


def _of_hypotheses(
    table: HypothesisTable, level: float = 0.05, decreasing: bool = False
) -> LetterDisplay:
    focus = table._estimated.hypotheses.focus
    if table.type != "Tukey" or len(focus) != 1:
        raise ArgumentError('cld() needs all the pairs of one factor, as in mcp(group="Tukey")')
    ((name, levels),) = focus.items()
    if table.calpha is None:
        differs = table.test.pvalues.to_numpy() < checked_level(level)
    else:
        _, lower, upper = table.confint.to_numpy().T
        differs = (lower > 0) | (upper < 0)
    different = compress(combinations(range(len(levels)), 2), differs)
    spaced = letters(len(levels), different, ascii_letters, checked_flag("decreasing", decreasing))
    plain = [marks.replace(" ", "") for marks in spaced]
    both = (named_vector(np.array(each, object), levels) for each in (plain, spaced))
    return LetterDisplay(Letters(*both), named_vector(differs, table.index), name)


def _of_means(
    means: MeansTable | MeansList,
    details: bool = False,
    sort: bool = True,
    by: Any = ...,
    alpha: float = 0.05,
    Letters: Any = "1234567890" + ascii_uppercase + ascii_lowercase,
    reversed: bool | None = None,
    decreasing: bool = False,
    **options: Any,
) -> MeansTable | MeansList:
    estimates, settings = source_of(means, "cld()")
    settings = settings.updated(options | ({} if by is ... else {"by": by}), estimates, "cld()")
    if settings.delta or settings.side:
        raise ArgumentError(
            "pylm's cld() takes two-sided tests of no difference, so no 'delta' or 'side'"
        )
    alpha, symbols = (
        checked_level(alpha, "alpha"),
        "".join(map(str, np.array(Letters, object).flat)),
    )
    if not symbols:
        raise ArgumentError("'Letters' needs at least one symbol")
    reverse = checked_flag("reversed", decreasing if reversed is None else reversed)
    # Means that are not estimable come last, and have no letter.
    keys = estimates.values if checked_flag("sort", sort) else np.zeros(len(estimates))
    groups = [
        rows[keys[rows].argsort(kind="stable")]
        for rows in by_groups(estimates.variables, settings.by)
    ]
    bare = settings._replace(infer=(False, False))
    ascending = MeansTable.of(estimates.on_rows(np.concatenate(groups)), bare)
    options.pop("infer", None)
    comparisons = contrast(ascending, "revpairwise", **options)
    p_values, marks = iter(comparisons["p.value"].tolist()), np.full(len(estimates), "", object)
    for rows in groups:
        known = rows[estimates.estimable[rows]].tolist()
        places = {row: place for place, row in enumerate(known)}
        pairs = [(j, i) for k, i in enumerate(rows) for j in rows[:k] if next(p_values) < alpha]
        different = [(places[j], places[i]) for j, i in pairs if i in places and j in places]
        marks[known] = [f" {each}" for each in letters(len(known), different, symbols, reverse)]
    order = np.concatenate([rows[::-1] if reverse and sort else rows for rows in groups])
    table = MeansTable.of(estimates.on_rows(order), settings, is_summary=True)
    table[".group"] = marks[order]
    table.notes = [
        *table.notes,
        *(note for note in comparisons.notes if note not in table.notes),
        f"significance level used: alpha = {number_text(alpha)}",
        _CAUTION,
    ]
    if checked_flag("details", details):
        return MeansList(emmeans=table, comparisons=comparisons)
    return table
