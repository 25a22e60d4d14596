"""`alias`: how each aliased column of a design follows from the others."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pandas as pd

from pylm.errors import ArgumentError
from pylm.fits.dispatch import refuse
from pylm.fits.fit import Fit
from pylm.fits.linear import LeastSquaresFit
from pylm.inference.diagnostics.regression import regression_of
from pylm.linalg.triangle import column_norms
from pylm.printing.frame_report import FrameReport
from pylm.printing.frames import format_frame
from pylm.printing.labels import label_texts, matrix_frame
from pylm.printing.matrices import layout_matrix
from pylm.printing.record import Record
from pylm.printing.text import pad_all
from pylm.syntax.formulas import Formula

# A column that makes up less than this share of an aliased one is there by rounding.
_ROUNDING = 1e-9
# As in MASS's `fractions`, a continued fraction has at most this many terms, none above this.
_MOST_TERMS, _LARGEST_TERM = 11, 2000


def alias(
    object: Fit | str | Formula, data: object = None, complete: bool = True, partial: bool = False
) -> Aliases:
    """Show which columns of a design are linear combinations of the earlier ones.

    Parameters
    ----------
    object : fitted model, str or Formula
        A fit from `lm`, `aov` or `glm`, or a formula to fit to `data`.
    data : DataFrame, optional
        The data for a formula.
    complete, partial : bool
        Whether to give `Complete`, as by default, and whether to give `Partial`.

    Returns
    -------
    Aliases
        Model
            The formula.
        Complete
            A row for each aliased coefficient, with the multiples of the other columns that make up
            its column. It prints in fractions, and is None if no coefficient is aliased.
        Partial
            The correlations of the estimates, above the diagonal.

    References
    ----------
    Chambers, J. M., Freeny, A. and Heiberger, R. M. (1992). Analysis of variance; designed
    experiments. Chapter 5 of Statistical Models in S. Wadsworth.

    Examples
    --------
    >>> alias(lm("mpg ~ wt + hp + I(wt/2 - hp)", data=mtcars)).Complete
                 (Intercept) wt  hp
    I(wt/2 - hp)   0         1/2  -1
    """
    if isinstance(object, str | Formula):
        object = regression_of("alias", object, data)
    elif data is not None:
        raise ArgumentError("'data' is only for a formula; a fit has its own")
    if not (isinstance(object, Fit) and isinstance(fit := object.members[0], LeastSquaresFit)):
        refuse("alias", object)
    triangle, names, kept = fit.triangle, fit.coefficient_names, fit.kept_names
    combinations = correlations = None
    aliased = np.flatnonzero(np.isnan(fit.estimates))
    if complete and len(aliased):
        columns = triangle.factor[:, aliased]
        multiples = triangle.solve(columns).T
        multiples[
            np.abs(multiples) * triangle.norms < _ROUNDING * column_norms(columns)[:, None]
        ] = 0
        rows = [names[place] for place in aliased.tolist()]
        combinations = FractionTable(matrix_frame(multiples, rows, kept))
    if partial:
        unit = triangle.inverse / triangle.standard_errors()[:, None]
        upper = np.triu(unit @ unit.T, 1)
        correlations = matrix_frame(np.where(np.abs(upper) < _ROUNDING, 0.0, upper), kept, kept)
    return Aliases(object.formula, combinations, correlations)


@dataclass(frozen=True, eq=False, repr=False)
class Aliases(Record):
    """The result of `alias`."""

    field_names = "Complete Model Partial"
    Model: Formula
    Complete: FractionTable | None
    Partial: pd.DataFrame | None

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        text = f"Model :\n{self.Model!r}\n\n"
        if self.Complete is not None:
            text += f"Complete :\n{self.Complete.render()}\n"
        if self.Partial is not None:
            text += f"Partial :\n{format_frame(self.Partial, digits)}\n"
        return text


class FractionTable(FrameReport):
    """A DataFrame whose numbers print as fractions."""

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        cells = pad_all((str(_fraction(each)) for each in self.to_numpy().flat), "right")
        rows = np.array(cells, dtype=object).reshape(self.shape)
        return layout_matrix(rows, label_texts(self.index), label_texts(self.columns))


def _fraction(value: float) -> Fraction:
    """A convergent of the continued fraction. Only zero becomes zero."""
    terms: list[int] = []
    rest = abs(value)
    while len(terms) < _MOST_TERMS:
        terms.append(math.floor(rest))
        rest -= terms[-1]
        if not rest or (rest < 1 / _LARGEST_TERM and terms != [0]):
            break
        rest = 1 / rest
    fraction = Fraction(terms.pop())
    for term in reversed(terms):
        fraction = term + 1 / fraction
    return -fraction if value < 0 else fraction
