"""How often each level of each term of a design occurs."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from pylm.errors import DataError, warn
from pylm.fits.front_end import make_request
from pylm.models.aov.tables import Table, cell_means, equal_or_tabled
from pylm.printing.named_list import NamedList
from pylm.rlang.values.coercion import as_factor
from pylm.rlang.values.kinds import Factor, Text, is_missing
from pylm.syntax.formulas import Formula
from pylm.syntax.terms import terms_of


def replications(
    formula: str | Formula | pd.DataFrame,
    data: object = None,
    na_action: object = None,
    *,
    scope: Mapping[str, object] | None = None,
) -> pd.Series[int] | NamedList[Any] | None:
    """Count the rows at each level of each term of a design.

    Parameters
    ----------
    formula : str, Formula or DataFrame
        The terms, such as "~ block + N * P". One that is not made of factors is passed over, with a
        warning. A frame stands for all its columns.
    data, na_action, scope : optional
        As for `lm`. A row with a missing value in any column of `data` is not counted.

    Returns
    -------
    pandas.Series or dict
        For a balanced design, a Series with the replication of each term. Otherwise a dict, with
        that number for a balanced term and a table of counts for any other. With no factors, None.

    Examples
    --------
    >>> rprint(replications("~ block + N * P", npk))
    block     N     P   N:P
        4    12    12     6
    """
    if isinstance(formula, pd.DataFrame) and data is None:
        formula, data = "~ .", formula
    request = make_request(replications, locals())
    names = None if request.data is None else request.data.in_memory().names
    terms = terms_of(request["formula"], names)
    # As in R, a missing value in any column of the data takes its row out of the design.
    everything = " + ".join(["1", *terms.labels, *["."] * bool(names)])
    frame = request.any_frame(f"~ {everything}").in_memory()
    if not frame.size:
        raise DataError("there are no rows to count")
    counts: dict[str, Table | None] = {}
    for label, term in zip(terms.term_labels, terms.terms, strict=True):
        values = {terms.labels[k]: frame.value(terms.labels[k]) for k in term}
        if others := [k for k, value in values.items() if not isinstance(value, Factor | Text)]:
            warn(f"non-factors ignored: {', '.join(others)}")
            counts[label] = None
        else:
            if missing := [name for name, value in values.items() if is_missing(value).any()]:
                raise DataError(f"'{missing[0]}' has missing values, which belong to no level")
            factors = {name: as_factor(value) for name, value in values.items()}
            counts[label] = cell_means(factors, np.zeros(frame.size))[1]
    tables = {label: table for label, table in counts.items() if table is not None}
    if not tables:
        return None
    found = equal_or_tabled(tables)
    return found if isinstance(found, pd.Series) else NamedList(counts | found)
