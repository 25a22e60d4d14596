"""What `model_table` reads from each fit, and the choice of the coefficients that it shows."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pylm.errors import ArgumentError, did_you_mean
from pylm.fits.linear import LinearFit
from pylm.fits.parametric import ParametricFit
from pylm.fits.summaries import covariance_table
from pylm.inference.comparison.coefficient_terms import column_terms, term_label
from pylm.inference.tables.glance import glance
from pylm.inference.uncertainty.confint import wald_intervals
from pylm.inference.uncertainty.covariance import CovarianceChoice, chosen_covariance
from pylm.syntax.deparse import deparse
from pylm.syntax.terms import sides
from pylm.syntax.tree import Chain

Choice = str | re.Pattern[str]
_QUOTED = re.compile(r"`((?:[^`\\]|\\.)+)`")
# A single colon joins the parts of an interaction, unless it is in backticks or in a call: I(1:3).
INTERACTION_PART = re.compile(r"(?:`[^`]*`|::|:(?=[^(`]*\))|[^:])+")


class Coefficient(NamedTuple):
    """`term` is the label of the formula's term that it belongs to, where that is known.

    Where a column of the design has a coefficient for each class, `prefix` has the class, as "b:".
    `alias` is the fit's own name for it, where a table shows a plainer one.
    """

    name: str
    term: str
    prefix: str
    alias: str
    estimate: float
    standard_error: float
    statistic: float
    p_value: float
    low: float
    high: float

    def exponentiated(self) -> Coefficient:
        """The standard error follows by the delta method; the test stays that of the logarithm."""
        with np.errstate(over="ignore"):
            ratio, low, high = np.exp([self.estimate, self.low, self.high]).tolist()
        standard_error = ratio * self.standard_error
        return self._replace(estimate=ratio, standard_error=standard_error, low=low, high=high)

    def answers_to(self, choice: Choice) -> bool:
        if isinstance(choice, re.Pattern):
            return any(map(choice.search, (self.prefix + self.name, self.alias)))
        names = (
            self.name,
            self.prefix + self.name,
            self.alias,
            self.term,
            without_factor(self.term),
        )
        return without_backticks(choice) in map(without_backticks, names)


class Column(NamedTuple):
    """One fit. `effects` are its sets of fixed effects; `ratios` names exponentiated estimates."""

    response: str
    coefficients: Sequence[Coefficient]
    effects: Sequence[str]
    covariance_label: str
    ratios: str
    overall: dict[Any, Any]

    @classmethod
    def of(
        cls, fit: ParametricFit, vcov: CovarianceChoice, level: float, exponentiate: bool
    ) -> Column:
        if vcov is None:
            table, df, label = fit.coefficient_table(), fit.test_df, fit.covariance_label
        else:
            covariance = chosen_covariance(fit, vcov)
            table, df, label = covariance_table(fit, covariance), covariance.df, covariance.label
        numbers = np.hstack([table, wald_intervals(table, df, None, level)]).tolist()
        pairs = zip(_names_and_terms(fit), numbers, strict=True)
        coefficients = [Coefficient(*names, *row) for names, row in pairs]
        ratios = ""
        if exponentiate:
            coefficients = [each.exponentiated() for each in coefficients]
            is_logit = isinstance(fit, LinearFit) and fit.link and fit.link.name == "logit"
            ratios = "odds ratios" if is_logit else "exponentiated"
        overall: dict[Any, Any] = {"nobs": fit.nobs} if fit.has_formula else {}
        overall |= glance(fit).iloc[0].dropna().to_dict()
        return cls(_response(fit), coefficients, list(fit.absorbed_effects), label, ratios, overall)

    def folded(self, factors: Collection[str], keep: Sequence[Choice]) -> Column:
        """With some terms listed among the effects, and their dummies gone, but for `keep`."""
        effects, others = dict.fromkeys(map(without_factor, self.effects)), []
        for each in self.coefficients:
            is_dummy = each.name != each.term and without_factor(each.term) in factors
            if is_dummy:
                effects[without_factor(each.term)] = None
            if not is_dummy or any(map(each.answers_to, keep)):
                others.append(each)
        return self._replace(coefficients=others, effects=list(effects))


def without_backticks(name: str) -> str:
    """A name as the data have it, also where it is part of a label such as ``log(`a b`)``."""
    return _QUOTED.sub(lambda quoted: re.sub(r"\\([`\\])", r"\1", quoted[1]), name)


def without_factor(term: str) -> str:
    """The term ``factor(firm)`` as ``firm``, so that dummies and absorbed effects share a row."""
    bare = re.sub(r"(?<![\w.])(?:as\.)?factor\(([^(),]+)\)", r"\1", without_backticks(term))
    return bare if "(" in bare else bare.replace("^", ":")  # Absorbed, a:b is written a^b.


def read_choices(argument: str, given: Any, columns: Sequence[Column]) -> list[Choice]:
    """The names and patterns in `keep` or `omit`. Each must match something in some model."""
    choices: list[Any] = (
        list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    )
    coefficients = [each for column in columns for each in column.coefficients]
    for choice in choices:
        if not isinstance(choice, str | re.Pattern):
            raise ArgumentError(f"'{argument}' must be names or compiled patterns, not {choice!r}")
        if not any(each.answers_to(choice) for each in coefficients):
            text = choice if isinstance(choice, str) else choice.pattern
            known = [name for each in coefficients for name in (each.name, each.term)]
            hint = did_you_mean(text, known)
            raise ArgumentError(f"'{argument}': no model has a coefficient or term '{text}'{hint}")
    return choices


def side_by_side(
    columns: Sequence[Column],
    keep: Sequence[Choice] | None,
    omit: Sequence[Choice],
    label_of: Callable[[Coefficient], str],
) -> list[tuple[str, list[Coefficient | None]]]:
    """A row for each label, in the order of `keep`, with each model's coefficient under it."""
    # Two columns of one design may share a name, so a row's key is a name and its occurrence.
    rows: dict[tuple[str, int], list[Coefficient | None]] = {}
    places: dict[tuple[str, int], int] = {}
    for number, column in enumerate(columns):
        seen: Counter[str] = Counter()
        for each in column.coefficients:
            chosen = [0] if keep is None else [k for k, c in enumerate(keep) if each.answers_to(c)]
            if chosen and not any(map(each.answers_to, omit)):
                seen[label := each.prefix + label_of(each)] += 1
                key = label, seen[label]
                rows.setdefault(key, [None] * len(columns))[number] = each
                places.setdefault(key, chosen[0])
    return [(key[0], rows[key]) for key in sorted(rows, key=places.__getitem__)]


def _names_and_terms(fit: ParametricFit) -> list[tuple[str, str, str, str]]:
    """The name, the term, the prefix and the alias of each coefficient."""
    columns = [(name, term_label(term)) for name, term in column_terms(fit)]
    terms, names = dict(columns), fit.coefficient_names
    if columns and isinstance(fit.coefficients, pd.DataFrame):
        pairs = zip(names, cycle(columns))
        return [(column, term, name.removesuffix(column), name) for name, (column, term) in pairs]
    plain = fit.plain_name
    return [(plain(name), plain(terms.get(name, name)), "", name) for name in names]


def _response(fit: ParametricFit) -> str:
    if not fit.has_formula:
        return ""
    # For one of several responses, the formula has them all, and only the call names this one.
    written = fit.origin.call.arguments[0].value
    is_formula = isinstance(written, Chain) and "~" in written.operators
    response = sides(written if written and is_formula else fit.formula.expr)[0]
    return "" if response is None else deparse(response)
