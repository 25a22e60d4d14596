"""Coefficients and weights that a user gives as numbers, whose labels may say what each is for."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from pylm.errors import ArgumentError
from pylm.fits.parametric import ParametricFit
from pylm.floats import Floats, as_floats, numeric_argument
from pylm.inference.comparison.coefficient_terms import listed_places
from pylm.inference.hypotheses.expressions import listed
from pylm.printing.labels import label_texts
from pylm.results.row_numbers import is_numbered


def in_order_of(names: Sequence[str], argument: str, given: object) -> object:
    """A Series that is labelled by some of `names`, as a number for each; those it lacks are zero.

    The labels of a Series can be in any order, as those of ``value_counts`` are. Anything else goes
    by position, as in R, and is returned as it is.
    """
    if not isinstance(given, pd.Series) or is_numbered(given.index):
        return given
    labels = label_texts(given.index)
    if isinstance(given.index, pd.MultiIndex):
        levels = (label_texts(given.index.get_level_values(k)) for k in range(given.index.nlevels))
        labels = [" ".join(parts) for parts in zip(*levels, strict=True)]
    elif set(labels).isdisjoint(names):
        return given
    if not set(labels) <= set(names) or len(set(labels)) < len(labels):
        raise ArgumentError(
            f"'{argument}' is labelled {listed(labels)}, but each label must be a different one of"
            f" {listed(names)}; use .to_numpy() to go by position"
        )
    by_name = dict(zip(labels, as_floats(argument, given), strict=True))
    return np.array([by_name.get(name, 0.0) for name in names])


def rows_in_order_of(names: Sequence[str], argument: str, given: object) -> Floats:
    """One row of numbers or several, as a new matrix. Each goes by its labels, if it has them."""
    rows = list(given.values()) if isinstance(given, Mapping) else given
    if isinstance(given, pd.DataFrame):
        rows = [row for _, row in given.iterrows()]
    if isinstance(rows, list | tuple):
        rows = [in_order_of(names, argument, row) for row in rows]
    return np.array(numeric_argument(argument, in_order_of(names, argument, rows)), ndmin=2)


def coefficient_rows(fit: ParametricFit, argument: str, given: object) -> Floats:
    """Rows with a number for each coefficient.

    They may lack those for the aliased coefficients, and for any that `coef` does not show.
    """
    names, places = fit.coefficient_names, listed_places(fit)
    matrix = rows_in_order_of(names, argument, given)
    if matrix.shape[1:] == (len(names),):
        return matrix
    if matrix.shape[1:] != places.shape:
        raise ArgumentError(
            f"'{argument}' has {matrix.shape[-1]} columns, for {len(places)} coefficients: each"
            f" hypothesis needs {len(places)} numbers, for {listed([names[k] for k in places])}"
        )
    whole = np.zeros((len(matrix), len(names)))
    whole[:, places] = matrix
    return whole
