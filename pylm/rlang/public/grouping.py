"""Factors that lay out a design: ``gl`` and ``interaction``. Formulas call the same code."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
from numpy.typing import ArrayLike

from pylm.arguments import checked_whole
from pylm.rlang.functions.factors import generate_levels
from pylm.rlang.public.calling import apply, learn, settings_of
from pylm.rlang.public.factors import factor
from pylm.rlang.public.names import check_same_order
from pylm.rlang.python_data.columns import to_value
from pylm.rlang.python_data.levels import to_categorical
from pylm.rlang.values.kinds import Factor, Value


def gl(
    n: int,
    k: int,
    length: int | None = None,
    labels: ArrayLike | Sequence[object] | None = None,
    ordered: bool = False,
) -> pd.Categorical:
    """A factor whose levels come in runs.

    Parameters
    ----------
    n : int
        The number of levels.
    k : int
        The length of each run.
    length : int, optional
        The length of the result, to which the pattern repeats. By default, ``n * k``.
    labels : array_like, optional
        The names of the levels. By default, 1 to `n`.
    ordered : bool
        Whether the levels have an order.

    Returns
    -------
    Categorical
        The factor.

    Examples
    --------
    >>> rprint(gl(2, 2, 6, labels=["control", "treated"]))
    [1] control control treated treated control control
    Levels: control treated
    """
    sizes = checked_whole("n", n, 1), checked_whole("k", k, 1)
    settings = settings_of("gl", length=length, labels=labels, ordered=ordered)
    return to_categorical(generate_levels(*sizes, **settings))


def interaction(
    *factors: Any, drop: bool = False, sep: str = ".", lex_order: bool = False
) -> pd.Categorical:
    """A factor with a level for each combination of the levels of others.

    Parameters
    ----------
    *factors : array_like, DataFrame or dict
        Vectors of one length. A frame or a dict gives all its columns.
    drop : bool
        Whether to leave out the combinations that do not occur.
    sep : str
        What stands between the parts of a label.
    lex_order : bool
        Whether the last factor varies fastest among the levels. By default the first does.

    Returns
    -------
    Categorical
        The combination in each row, which is missing if any of its parts is.

    Examples
    --------
    >>> levels(interaction(warpbreaks["wool"], warpbreaks["tension"]))
    ['A.L', 'B.L', 'A.M', 'B.M', 'A.H', 'B.H']
    """
    columns: list[tuple[str, Any]] = []
    for place, each in enumerate(factors, 1):
        if isinstance(each, pd.DataFrame | Mapping):
            columns += [(str(name), column) for name, column in each.items()]
        else:
            columns.append((f"factor {place}", each))
    check_same_order(columns)
    values = [_as_factor(name, column) for name, column in columns]
    settings = settings_of("interaction", drop=drop, sep=sep, lex_order=lex_order)
    return to_categorical(apply(learn("interaction", values, settings), values))


def _as_factor(name: str, column: Any) -> Value:
    value = to_value(column, name)
    return value if isinstance(value, Factor) else to_value(factor(column), name)
