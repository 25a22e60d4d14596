"""The terms inside ``Error()``, as the cells into which they divide the rows."""

import math
from functools import lru_cache, reduce
from itertools import product

import numpy as np
import pandas as pd

from pylm.design.frames import ModelFrame
from pylm.errors import FormulaError
from pylm.fits.request import Request
from pylm.linalg.strata import Cells
from pylm.rlang.values.coercion import as_factor
from pylm.rlang.values.kinds import Factor, Logical, Text
from pylm.syntax.formulas import formula_text
from pylm.syntax.parser import parse
from pylm.syntax.terms import Terms, all_terms
from pylm.syntax.tree import Call, Chain, Name, walk


def has_error_term(request: Request) -> bool:
    if "Error" not in (text := formula_text(request["formula"])):
        return False
    return _has_error_term(text, None if request.data is None else request.data.header.names)


@lru_cache(maxsize=64)
def _has_error_term(text: str, columns: tuple[str, ...] | None) -> bool:
    formula = parse(text)
    for node in walk(formula):
        is_product = isinstance(node, Chain) and node.operators[0] not in ("~", "+", "-")
        if isinstance(node, Call) and node.function == "Error" and len(node.arguments) != 1:
            raise FormulaError("Error() takes one argument, as in Error(block/plot)")
        if is_product and any(isinstance(e, Call) and e.function == "Error" for e in walk(node)):
            raise FormulaError("Error() must be a term of its own, as in y ~ a * b + Error(block)")
    return bool(all_terms(formula, columns, ("Error",)).parts)


def error_terms(frame: ModelFrame) -> Terms:
    if len(parts := frame.terms.parts) > 1:
        raise FormulaError(
            f"there are {len(parts)} Error terms: only 1 is allowed; join them, as in Error(a + b)"
        )
    return parts[0][1]


def check_units(frame: ModelFrame) -> None:
    """Refuse a numeric id as a unit. R takes it for a slope, so its tests are wrong.

    A number within earlier units, as in ``Error(subject/time)``, is meant as a slope.
    """
    terms, factors = error_terms(frame), _factors(frame)
    earlier: set[int] = set()
    for term in terms.terms:
        name, is_plain = terms.labels[term[0]], isinstance(terms.variables[term[0]], Name)
        if is_plain and name not in factors and earlier.isdisjoint(term):
            ids, counts = np.unique(frame.columns(name)[0][:], return_counts=True)
            if len(ids) > 2 and counts.max() > 1 and (ids == np.round(ids)).all():
                raise FormulaError(
                    f"'{name}' in Error() is a number; write factor({name}) if it names the units,"
                    f" or I({name}) for a slope, which is how R reads it"
                )
        earlier.update(term)


def error_cells(frame: ModelFrame) -> dict[str, list[Cells]]:
    """The columns of each error term, by its label. The first may be the intercept."""
    terms, factors = error_terms(frame), _factors(frame)
    whole = Cells(np.zeros(frame.size, dtype=np.intp), 1)
    found = {"(Intercept)": [whole]} if _has_mean_stratum(frame) else {}
    for name, term in zip(terms.term_labels, terms.terms, strict=True):
        labels = [terms.labels[variable] for variable in term]
        cells = reduce(_divided, (factors[label] for label in labels if label in factors), whole)
        numbers = [[x[:] for x in frame.columns(label)] for label in labels if label not in factors]
        found[name] = [
            cells._replace(multiplier=np.prod(chosen, axis=0)) if chosen else cells
            for chosen in product(*numbers)
        ]
    return found


def error_width(frame: ModelFrame) -> int:
    """The number of columns that the design matrix of the error terms would have."""
    terms, factors = error_terms(frame), _factors(frame)
    width = int(intercept := _has_mean_stratum(frame))
    for term, full_dummies in zip(terms.terms, terms.full_dummies, strict=True):
        counts = []
        for label, full in zip((terms.labels[k] for k in term), full_dummies, strict=True):
            if label in factors:
                counts.append(len(factors[label].levels) - (intercept and not full))
                intercept = True  # The first factor stands in for a missing intercept.
            else:
                counts.append(len(frame.columns(label)))
        width += math.prod(counts)
    return width


def _has_mean_stratum(frame: ModelFrame) -> bool:
    return frame.terms.intercept and error_terms(frame).intercept


def _factors(frame: ModelFrame) -> dict[str, Factor]:
    return {
        label: as_factor(frame.value(label)) if isinstance(value, Logical) else frame.levels(label)
        for label in error_terms(frame).labels
        if isinstance(value := frame.variables[label].value, Factor | Text | Logical)
    }


def _divided(cells: Cells, factor: Factor) -> Cells:
    """The cells, each divided by the levels that occur in it."""
    if cells.size == 1:
        return Cells(factor.codes.astype(np.intp), len(factor.levels))
    codes, distinct = pd.factorize(cells.codes * len(factor.levels) + factor.codes)
    return Cells(codes, len(distinct))
