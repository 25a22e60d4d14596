"""`fixef`, and how its result prints."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pylm.arguments import checked_whole
from pylm.fits.dispatch import dispatch
from pylm.fits.fit import Fit
from pylm.printing.labels import named_vector
from pylm.printing.lists import Style, format_list, format_value
from pylm.printing.matrices import layout_columns
from pylm.printing.numbers import format_number, signif
from pylm.printing.report import Report
from pylm.printing.text import escape


def fixef(object: Fit, notes: bool = True, sorted: bool = True) -> FixedEffects:
    """The fixed effects that `feols` or `fepois` absorbed.

    Parameters
    ----------
    object : fitted model
        A fit with fixed effects.
    notes : bool, default True
        Whether to say so when the effects fall into groups that share no rows. Levels can then be
        compared only within a group.
    sorted : bool, default True
        Whether to sort the levels by their names. Otherwise they come in the order of the rows.

    Returns
    -------
    FixedEffects
        A dict with a Series for each effect. The first effect holds the intercept, and each later
        one is zero at the level of the first row. The field `references` counts those zeros. For
        `fepois` the effects are on the log scale. Its `summary` shows the spread of each effect,
        and the first `n` levels.

    Examples
    --------
    >>> rprint(fixef(feols("mpg ~ wt | cyl", data=mtcars))["cyl"])
           4        6        8
    33.99079 29.73521 27.91993
    """
    effects: FixedEffects = dispatch("fixef", None, object, notes, sorted)
    return effects


class FixedEffects(Report, dict[str, "pd.Series[float]"]):
    """The result of `fixef`."""

    references: dict[str, int]
    exponential: bool

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        attributes: dict[str, Any] = {"class": np.array(["fixest.fixef", "list"])}
        if len(self) > 1:
            attributes["references"] = named_vector([*self.references.values()], [*self])
        attributes["exponential"] = self.exponential
        return format_list(dict(self), digits) + "".join(
            f'attr(,"{name}")\n{format_value(value, Style())}' for name, value in attributes.items()
        )

    def own_summary(self, n: int = 5) -> FixedEffectsSummary:
        return FixedEffectsSummary(self, checked_whole("n", n, 1))


@dataclass(frozen=True, eq=False, repr=False)
class FixedEffectsSummary(Report):
    """The spread of each effect, and its first `shown` levels."""

    effects: FixedEffects
    shown: int

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        levels = "-----\n".join(map(self._levels_text, self.effects))
        return f"Fixed_effects coefficients\n{self._spread_text()}\nCOEFFICIENTS:\n{levels}"

    def _spread_text(self) -> str:
        effects = self.effects
        if len(effects) == 1:
            [(name, values)] = effects.items()
            return (
                f"Number of fixed-effects for variable {name} is {len(values)}.\n"
                f"\tMean = {_rounded(values.mean(), 3)}\tVariance = {_rounded(values.var(), 3)}\n"
            )
        cells = [
            [f"{len(v)}", f"{effects.references[k]}", _rounded(v.mean(), 3), _rounded(v.std(), 3)]
            for k, v in effects.items()
        ]
        rows = "Number of fixed-effects", "Number of references", "Mean", "Standard-deviation"
        return layout_columns(cells, rows, [*map(escape, effects)])

    def _levels_text(self, name: str) -> str:
        values = self.effects[name]
        first = values.head(self.shown)
        names, cells = [*map(escape, first.index)], [[_rounded(value, 4)] for value in first]
        if len(values) > self.shown:
            names.append("")
            cells.append([f"... {len(values) - self.shown:,} remaining"])
        return layout_columns([[""], *cells], [" "], [f"{escape(name)}:", *names])


def _rounded(value: Any, digits: int) -> str:
    return format_number(float(signif(value, digits)))
