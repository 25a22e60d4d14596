"""Factors, for use from Python. Formulas call the same code."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, TypeAlias, overload

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from pylm.floats import Floats
from pylm.rlang.public.calling import apply, learn, settings_of
from pylm.rlang.python_data.arrays import holds_integers, to_array
from pylm.rlang.python_data.columns import to_python, to_value
from pylm.rlang.python_data.levels import to_categorical
from pylm.rlang.values.coercion import as_factor, integer_label
from pylm.rlang.values.kinds import Factor, Text

Vector: TypeAlias = ArrayLike | Sequence[object] | pd.Categorical


def factor(
    x: Vector,
    levels: Vector | None = None,
    labels: Vector | None = None,
    exclude: Vector | None = np.nan,
    ordered: bool | None = None,
) -> pd.Categorical:
    """Make a factor.

    Parameters
    ----------
    x : array_like
        The values.
    levels : array_like, optional
        The values that are levels, in order; others become missing. By default, the sorted distinct
        values.
    labels : array_like, optional
        New names for the levels, or one stem to number.
    exclude : array_like or None
        Values that are no level. None gives missing values the level "NA".
    ordered : bool, optional
        Whether the levels have an order. By default, whether those of `x` have.

    Returns
    -------
    Categorical
        Its levels are text. A level that spells a number equals both ``1`` and ``"1"``.

    Examples
    --------
    >>> rprint(factor(c(8, 4, 4), labels=["four", "eight"]))
    [1] eight four  four
    Levels: four eight
    """
    settings = settings_of("factor", levels=levels, labels=labels, exclude=exclude, ordered=ordered)
    made = made_from("factor", x, {"exclude": None} | settings)
    if labels is None and holds_integers(to_array(x if levels is None else levels, "x")):
        made = replace(made, levels=tuple(map(integer_label, made.levels)))
    return to_categorical(made)


def levels(x: Vector) -> list[str] | None:
    """A factor's levels, or those that a model would give a text column.

    Parameters
    ----------
    x : array_like
        A factor or a text column.

    Returns
    -------
    list of str or None
        The levels in order; None for other values.

    Examples
    --------
    >>> levels(iris["Species"])
    ['setosa', 'versicolor', 'virginica']
    """
    value = to_value(x, "x")
    if not isinstance(value, Factor | Text):
        return None
    return to_categorical(as_factor(value)).categories.tolist()


def relevel(x: Vector, ref: str | int) -> pd.Categorical:
    """Make one level of a factor the baseline.

    Parameters
    ----------
    x : array_like
        An unordered factor, or text.
    ref : str or int
        The baseline's label. A number is its place among the levels, counted from 1.

    Returns
    -------
    Categorical
        The same values, with `ref` as the first level.

    Examples
    --------
    >>> levels(relevel(iris["Species"], "virginica"))
    ['virginica', 'setosa', 'versicolor']
    """
    return to_categorical(made_from("relevel", x, {"ref": to_value(ref, "ref")}))


@overload
def cut(
    x: ArrayLike,
    breaks: ArrayLike,
    labels: Literal[False],
    include_lowest: bool = False,
    right: bool = True,
    dig_lab: int = 3,
    ordered_result: bool = False,
) -> Floats: ...
@overload
def cut(
    x: ArrayLike,
    breaks: ArrayLike,
    labels: Sequence[object] | NDArray[Any] | None = None,
    include_lowest: bool = False,
    right: bool = True,
    dig_lab: int = 3,
    ordered_result: bool = False,
) -> pd.Categorical: ...
def cut(
    x: ArrayLike,
    breaks: ArrayLike,
    labels: object = None,
    include_lowest: bool = False,
    right: bool = True,
    dig_lab: int = 3,
    ordered_result: bool = False,
) -> Any:
    """The interval that each number falls in.

    Parameters
    ----------
    x : array_like
        The numbers.
    breaks : array_like or int
        The cut points, or a count of intervals of equal length.
    labels : array_like or False, optional
        A name for each interval. False gives the intervals' numbers, from 1.
    include_lowest : bool
        Whether the outermost open end is closed too.
    right : bool
        Whether intervals are closed on the right, rather than on the left.
    dig_lab : int
        The least number of digits in the default names.
    ordered_result : bool
        Whether the factor is ordered.

    Returns
    -------
    Categorical or ndarray
        Each value's interval, which is missing for a value outside them all.

    Examples
    --------
    >>> rprint(cut(c(1, 5, 9), c(0, 5, 10)))
    [1] (0,5]  (0,5]  (5,10]
    Levels: (0,5] (5,10]
    """
    settings = settings_of(
        "cut",
        breaks=np.nan if breaks is None else breaks,
        labels=labels,
        include_lowest=include_lowest,
        right=right,
        dig_lab=dig_lab,
        ordered__result=ordered_result,
    )
    return to_python(made_from("cut", x, settings))


def made_from(function: str, x: object, settings: dict[str, Any]) -> Any:
    values = [to_value(x, "x")]
    return apply(learn(function, values, settings), values)
