"""The term of the formula that each coefficient belongs to, and which of them `coef` shows."""

import numpy as np
import pandas as pd

from pylm.design.designs import Design
from pylm.fits.linear import LinearFit
from pylm.fits.parametric import ParametricFit
from pylm.linalg.blocks import Integers

#: The labels of a term's variables. The intercept has none.
TermVariables = tuple[str, ...]


def designs_of(fit: ParametricFit) -> list[Design]:
    """Most fits have one design. `feols` may have several, and `nls` has none."""
    if isinstance(design := getattr(fit, "design", None), Design):
        return [design]
    return list({id(design): design for design, _ in fit.design_columns}.values())


def column_terms(fit: ParametricFit) -> list[tuple[str, TermVariables]]:
    """The name and the term of each column. As a rule, each has one coefficient."""
    if isinstance(design := getattr(fit, "design", None), Design):
        return [(name, _term_of(design, k)) for k, name in enumerate(design.column_names)]
    pairs = zip(fit.coefficient_names, fit.design_columns, strict=False)
    return [(name, _term_of(*column)) for name, column in pairs]


def listed_places(fit: ParametricFit, with_aliased: bool = False) -> Integers:
    """The places of the estimates that `coef` shows. It leaves out the thresholds of `polr`."""
    places = np.flatnonzero(~np.isnan(fit.estimates) | with_aliased)
    if not isinstance(fit, LinearFit) and isinstance(listed := fit.coefficients, pd.Series):
        return places[places < len(listed)]
    return places


def term_label(term: TermVariables) -> str:
    return ":".join(term) or "(Intercept)"


def _term_of(design: Design, column: int) -> TermVariables:
    terms, number = design.terms, design.assign[column]
    return tuple(terms.labels[k] for k in terms.terms[number - 1]) if number else ()
