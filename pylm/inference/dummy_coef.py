"""The coefficients of a fit, written out for every level of its factors."""

from __future__ import annotations

from functools import reduce
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from pylm.design.designs import Design
from pylm.design.encodings import Categorical, Encoding
from pylm.fits.dispatch import dispatch
from pylm.fits.fit import Fit
from pylm.fits.linear import LinearFit
from pylm.floats import Floats
from pylm.linalg.layout import Coding, Indicators, cross
from pylm.printing.labels import named_vector
from pylm.printing.matrices import layout_matrix
from pylm.printing.named_list import NamedList
from pylm.printing.numbers import format_numbers


def dummy_coef(fit: Fit, use_na: bool = False) -> Any:
    """The coefficients of each term for all the levels of its factors, whatever their contrasts.

    Parameters
    ----------
    fit : fitted model
        A fit that has a coefficient for each column of its design matrix, as from `lm`, `aov` or
        `glm`.
    use_na : bool, default False
        Whether a value that depends on an aliased coefficient is NaN. Otherwise that coefficient
        counts as zero.

    Returns
    -------
    FullCoefficients
        A dict with a Series for each term, by its label. A term with several numeric columns, such
        as ``poly(x, 2)``, has a value for each. With ``Error()``, a dict of these for each stratum.

    Examples
    --------
    >>> fit = lm("weight ~ group", data=PlantGrowth, contrasts={"group": contr_sum})
    >>> rprint(dummy_coef(fit)["group"])
      ctrl   trt1   trt2
    -0.041 -0.412  0.453
    """
    general = _of_linear_fit if isinstance(fit, LinearFit) else None
    return dispatch("dummy_coef", general, fit, use_na)


def _of_linear_fit(fit: LinearFit, use_na: bool) -> FullCoefficients:
    return full_coefficients(fit.design, fit.estimates, use_na)


def full_coefficients(design: Design, estimates: Floats, use_na: bool) -> FullCoefficients:
    terms, found = design.terms, FullCoefficients()
    if terms.intercept:
        found["(Intercept)"] = named_vector(np.nan_to_num(estimates[:1]), ["(Intercept)"])
    encodings = dict(zip(terms.predictors, design.encodings, strict=True))
    for place, label in enumerate(terms.term_labels):
        used = [encodings[variable] for variable in terms.terms[place]]
        coding = reduce(cross, map(_coding, used, design.full_dummies[place]))
        own = estimates[design.columns_of(place + 1)]
        values = coding.to_cells(np.nan_to_num(own))
        if use_na and len(aliased := np.flatnonzero(np.isnan(own))):
            values[coding.select(aliased.tolist()).matrix.any(axis=1)] = np.nan
        choices = [each.levels if isinstance(each, Categorical) else each.suffixes for each in used]
        names = (":".join(filter(None, cell[::-1])) for cell in product(*choices[::-1]))
        found[label] = named_vector(values, [name or label for name in names])
    return found


def _coding(encoding: Encoding, full: bool) -> Coding:
    """A numeric variable's columns stand for themselves."""
    if isinstance(encoding, Categorical):
        return encoding.coding(full)[0]
    return Indicators(len(encoding.suffixes), np.arange(len(encoding.suffixes)))


class FullCoefficients(NamedList[pd.Series]):
    """The result of `dummy_coef`."""

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return f"Full coefficients are \n{self.table_text(digits)}"

    def table_text(self, digits: int | None) -> str:
        """Each term's values under the names of its levels, if it has several."""
        labels: list[str] = []
        rows: list[list[str]] = []
        for label, values in self.items():
            lines = [list(values.index)] * (len(values) > 1) + [format_numbers(values, digits)]
            labels += [f"{label}:   ", ""][: len(lines)]
            rows += lines
        width = max(map(len, rows), default=0)
        cells = [row + [""] * (width - len(row)) for row in rows]
        return layout_matrix(cells, labels, [""] * width, right=True)
