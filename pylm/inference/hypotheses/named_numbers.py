"""Coefficients and weights that come in a Series, whose labels may say what each is for."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pylm.errors import ArgumentError
from pylm.floats import as_floats
from pylm.inference.hypotheses.expressions import listed
from pylm.printing.labels import label_texts
from pylm.printing.row_numbers import is_numbered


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
