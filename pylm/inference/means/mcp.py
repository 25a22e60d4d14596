"""`mcp`: multiple comparisons among the levels of a factor, as functions of the coefficients.

References
----------
Bretz, F., Hothorn, T. and Westfall, P. (2010). Multiple Comparisons Using R. Chapman and Hall.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pylm.design.designs import Design
from pylm.design.encodings import Categorical
from pylm.design.views import plain_names
from pylm.errors import ArgumentError, did_you_mean, match_choice, warn
from pylm.fits.parametric import ParametricFit
from pylm.floats import Floats
from pylm.inference.hypotheses.equations import read_equation
from pylm.inference.hypotheses.expressions import listed
from pylm.inference.hypotheses.named_numbers import rows_in_order_of
from pylm.inference.means.estimates import check_size
from pylm.printing.labels import label_texts
from pylm.results.row_numbers import is_default_index
from pylm.rlang.functions.contrasts import contrast_matrix
from pylm.syntax.deparse import deparse

ALTERNATIVES = {"==": "two.sided", "<=": "greater", ">=": "less"}

# For k levels, the two sets of levels whose means each contrast compares.
_TYPES: dict[str, Callable[[int], Iterable[tuple[Sequence[int], Sequence[int]]]]] = {
    "Dunnett": lambda k: (([i], [0]) for i in range(1, k)),
    "Tukey": lambda k: (([j], [i]) for i, j in combinations(range(k), 2)),
    "Sequen": lambda k: (([i], [i - 1]) for i in range(1, k)),
    "AVE": lambda k: (([i], [*range(i), *range(i + 1, k)]) for i in range(k)),
    "Changepoint": lambda k: ((range(i, k), range(i)) for i in range(1, k)),
    "Williams": lambda k: ((range(i, k), [0]) for i in range(k - 1, 0, -1)),
    "Marcus": lambda k: ((range(i, k), range(j + 1)) for i in range(1, k) for j in range(i)),
    "McDermott": lambda k: (([i], range(i)) for i in range(1, k)),
    "UmbrellaWilliams": lambda k: (
        (range(i, end), [0]) for end in range(k, 1, -1) for i in range(end - 1, 0, -1)
    ),
    "GrandMean": lambda k: (([i], range(k)) for i in range(k)),
}


class Hypotheses(NamedTuple):
    """Named rows of `matrix`. Text also settles their right sides and the alternative."""

    names: Sequence[str]
    matrix: Floats
    rhs: Floats | None = None
    alternative: str | None = None
    type: str = ""
    """The kind of comparisons, such as "Tukey"."""
    focus: Mapping[str, Sequence[str]] = {}
    """The factors that are compared, with their levels."""


@dataclass(frozen=True)
class MultipleComparisons:
    """The comparisons that were asked for, by factor."""

    factors: Mapping[str, Any]
    interaction_average: bool


def mcp(
    *, interaction_average: bool = False, covariate_average: bool = False, **factors: Any
) -> MultipleComparisons:
    """Describe multiple comparisons of means, for `glht`.

    Parameters
    ----------
    interaction_average : bool, default False
        Whether to average over the factors with which a factor interacts. Otherwise the comparisons
        are those of its main effect, at their baseline.
    covariate_average : bool, default False
        Only False is taken; `emmeans` compares at the means of the covariates.
    **factors
        For each factor, the comparisons of its levels: "Tukey", "Dunnett", "Sequen", "AVE",
        "Changepoint", "Williams", "Marcus", "McDermott", "UmbrellaWilliams" or "GrandMean"; text
        such as ``["M - L = 0"]``; or coefficients, as the rows of a matrix or in a dict. Write
        ``**{"factor(cyl)": "Tukey"}`` for a factor that the formula makes.

    Returns
    -------
    MultipleComparisons
        The `linfct` of `glht`.

    Examples
    --------
    >>> rprint(coef(glht(aov("weight ~ group", data=PlantGrowth), mcp(group="Dunnett"))))
    trt1 - ctrl trt2 - ctrl
         -0.371       0.494
    """
    if covariate_average:
        raise ArgumentError("pylm's mcp() lacks 'covariate_average'; use pairs(emmeans(...))")
    if not factors:
        raise ArgumentError('mcp() needs a factor, as in mcp(group="Tukey")')
    return MultipleComparisons(factors, interaction_average)


def read_hypotheses(
    given: Any, names: Sequence[str], read_rows: Callable[[str, object], Floats]
) -> Hypotheses:
    """Hypotheses about `names`: text, or numbers in the rows of a matrix or in a dict."""
    texts = [given] if isinstance(given, str) else given
    is_list = isinstance(texts, list | tuple | pd.Series) or getattr(texts, "ndim", 0) == 1
    if is_list and len(texts) and all(isinstance(text, str) for text in texts):
        return _from_text(list(texts), names)
    matrix = read_rows("linfct", given)
    if matrix.shape[1:] != (len(names),) or not matrix.size:
        raise ArgumentError(
            f"each hypothesis needs {len(names)} numbers, one for each of {listed(names)}"
        )
    if not np.isfinite(matrix).all() or not matrix.any(axis=1).all():
        raise ArgumentError("each hypothesis needs finite numbers, which are not all zero")
    if isinstance(given, Mapping):
        return Hypotheses([*map(str, given)], matrix)
    if isinstance(given, pd.DataFrame) and not is_default_index(given.index):
        return Hypotheses(label_texts(given.index), matrix)
    return Hypotheses([str(k + 1) for k in range(len(matrix))], matrix)


def _from_text(texts: Sequence[str], names: Sequence[str]) -> Hypotheses:
    equations = [read_equation(text, names) for text in texts]
    labels = [deparse(each.left) for each in equations]
    return Hypotheses(
        [
            label if "`" in text else label.replace("`", "")
            for label, text in zip(labels, texts, strict=True)
        ],
        np.array([each.weights for each in equations]),
        np.array([each.constant for each in equations]),
        _one_alternative(ALTERNATIVES[each.relation or "=="] for each in equations),
    )


def _one_alternative(alternatives: Iterable[str | None]) -> str | None:
    if len(distinct := set(alternatives) - {None}) > 1:
        raise ArgumentError("the hypotheses must all have the same one of ==, <= and >=")
    return distinct.pop() if distinct else None


def comparisons_of(fit: ParametricFit, asked: MultipleComparisons) -> Hypotheses:
    if not isinstance(design := getattr(fit, "design", None), Design):
        raise ArgumentError(f"mcp() does not apply to {fit.description}")
    parts = {
        name: _of_factor(fit, design, name, given, asked.interaction_average)
        for name, given in asked.factors.items()
    }
    every = list(parts.values())
    rhs = [np.zeros(len(part.names)) if part.rhs is None else part.rhs for part in every]
    return Hypotheses(
        [f"{k}: " * (len(parts) > 1) + name for k, part in parts.items() for name in part.names],
        _on_coefficients(np.concatenate([part.matrix for part in every]), design, fit),
        None if all(part.rhs is None for part in every) else np.concatenate(rhs),
        _one_alternative(part.alternative for part in every),
        ", ".join(dict.fromkeys(part.type for part in every)),
        {name: levels for part in every for name, levels in part.focus.items()},
    )


def _on_coefficients(matrix: Floats, design: Design, fit: ParametricFit) -> Floats:
    """From a column for each of the design's to one for each coefficient, if those differ."""
    names = list(fit.coefficient_names)
    if names == list(design.column_names):
        return matrix
    moved = np.zeros((len(matrix), len(names)))
    for column in np.flatnonzero(matrix.any(axis=0)).tolist():
        if (name := design.column_names[column]) not in names:
            raise ArgumentError(
                f"mcp() needs one coefficient '{name}', which the fit lacks; use emmeans()"
            )
        moved[:, names.index(name)] = matrix[:, column]
    return moved


def _of_factor(
    fit: ParametricFit, design: Design, name: str, given: Any, averages: bool
) -> Hypotheses:
    names = plain_names(fit.frame)
    encodings = dict(zip(design.terms.predictors, design.encodings, strict=True))
    factors = {
        names[each.label]: (place, each)
        for place, each in encodings.items()
        if isinstance(each, Categorical) and (place,) in design.terms.terms
    }
    if name not in factors:
        hint = did_you_mean(name, factors) or f"; it has {', '.join(factors) or 'none'}"
        raise ArgumentError(f"the fit has no main effect of a factor '{name}'{hint}")
    place, factor = factors[name]
    if isinstance(given, str) and "=" not in given:
        hypotheses = _of_type(match_choice(name, given, list(_TYPES)), factor, fit)
    else:
        read_rows = partial(rows_in_order_of, factor.levels)
        hypotheses = read_hypotheses(given, factor.levels, read_rows)._replace(type="User-defined")
    by_level, is_partial = np.zeros((len(factor.levels), len(design.column_names))), False
    for number, (term, full) in enumerate(
        zip(design.terms.terms, design.full_dummies, strict=True)
    ):
        parts = [each for k in term if isinstance(each := encodings[k], Categorical)]
        if place in term and len(parts) == len(term) and (averages or len(term) == 1):
            codings = [_coding(each, is_full) for each, is_full in zip(parts, full, strict=True)]
            means = [
                c if k == place else c.mean(0)[None] for k, c in zip(term, codings, strict=True)
            ]
            by_level[:, design.columns_of(number + 1)] = reduce(np.kron, means[::-1])
        elif place in term:
            is_partial = True
    if is_partial:
        warn("covariate interactions found -- default contrast might be inappropriate")
    return hypotheses._replace(matrix=hypotheses.matrix @ by_level, focus={name: factor.levels})


def _coding(factor: Categorical, is_full: bool) -> Floats:
    if is_full:
        return np.eye(len(factor.levels))
    return contrast_matrix(factor.contrasts, factor.levels).values


def _of_type(kind: str, factor: Categorical, fit: ParametricFit) -> Hypotheses:
    """A set of levels is averaged with their numbers of rows as weights."""
    levels = factor.levels
    sizes: Floats = np.ones(len(levels))
    is_pairs = kind in ("Dunnett", "Tukey", "Sequen")
    if not is_pairs:
        codes = factor.codes(fit.frame.in_memory())
        sizes = np.bincount(codes, minlength=len(levels)).astype(float)
    check_size(
        "the comparisons", len(levels) * (len(levels) if kind == "Tukey" else 1), len(levels)
    )
    sets = list(_TYPES[kind](len(levels)))
    matrix = np.zeros((len(sets), len(levels)))
    for row, (upper, lower) in zip(matrix, sets, strict=True):
        for sign, members in ((1, list(upper)), (-1, list(lower))):
            row[members] += sign * sizes[members] / sizes[members].sum()
    if is_pairs:
        names = [f"{levels[upper[0]]} - {levels[lower[0]]}" for upper, lower in sets]
    else:
        names = list(levels) if kind == "GrandMean" else [f"C {k + 1}" for k in range(len(sets))]
    return Hypotheses(names, matrix, type=kind)
