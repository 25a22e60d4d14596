"""Contrasts, for use from Python. Formulas call the same code."""

from __future__ import annotations

from collections.abc import Callable

import pandas as pd
from numpy.typing import ArrayLike

from pylm.errors import DataError
from pylm.printing.labels import matrix_frame
from pylm.rlang.functions.contrasts import contrast_matrix, default_contrasts, level_names
from pylm.rlang.public.calling import settings_of
from pylm.rlang.public.factors import Vector, factor, made_from
from pylm.rlang.python_data.arrays import holds_integers, to_array
from pylm.rlang.python_data.columns import contrast_spec, to_value
from pylm.rlang.python_data.levels import to_categorical
from pylm.rlang.registry import FUNCTIONS
from pylm.rlang.values.coercion import as_factor
from pylm.rlang.values.kinds import Factor, Logical, Matrix, Text, kind_of, text


def C(
    object: Vector,
    contr: ArrayLike | pd.DataFrame | Callable[..., pd.DataFrame] | str | None = None,
    how_many: int | None = None,
    base: int | None = None,
    scores: ArrayLike | None = None,
) -> pd.Categorical:
    """Give a factor the contrasts that every later model will use.

    ``d["g"] = C(d["g"], m)`` is R's ``contrasts(d$g) <- m``. A model's ``contrasts=`` overrides
    them. They last while rows are picked, sorted or grouped and while levels are renamed. They
    are dropped if levels are added, removed or reordered, or if frames are concatenated; and, with
    a warning, from a fit in which a level has no rows.

    Parameters
    ----------
    object : array_like
        A factor, or values to make one of.
    contr : array_like, DataFrame, function or str, optional
        A matrix or a vector with a row for each level, in their order; or a function such as
        `contr_sum`; or its name, as ``"contr.sum"`` or ``"sum"``. A frame's columns name the
        coefficients. By default, the contrasts that `options` gives such a factor.
    how_many : int, optional
        The number of contrasts; by default, one fewer than the levels. A matrix with more columns
        is cut, and one with fewer is completed by columns orthogonal to it and to a constant.
    base : int, optional
        For `contr_treatment`, the baseline's place among the levels, counted from 1.
    scores : array_like, optional
        For `contr_poly`, the levels' places on a scale.

    Returns
    -------
    Categorical
        The same values, carrying the contrasts, which `contrasts` shows.

    Examples
    --------
    >>> d = PlantGrowth.copy()
    >>> d["group"] = C(d["group"], data_frame(treated=c(-2, 1, 1), which=c(0, -1, 1)))
    >>> rprint(coef(lm("weight ~ group", data=d)))
     (Intercept) grouptreated   groupwhich
          5.0730       0.0205       0.4325
    """
    settings = settings_of("C", how_many=how_many, base=base, scores=scores)
    if contr is not None:
        spec = contrast_spec(contr, "contr")
        settings["contr"] = text([spec]) if isinstance(spec, str) else spec
    if holds_integers(to_array(object, "object")):
        object = factor(object)
    return to_categorical(made_from("C", object, settings))


def contrasts(x: Vector, contrasts: bool = True) -> pd.DataFrame:
    """The contrasts that a model gives a factor: those from `C`, or else the default ones.

    Parameters
    ----------
    x : array_like
        A factor, text or truth values.
    contrasts : bool
        False gives a column for each level instead.

    Returns
    -------
    DataFrame
        A row for each level and a column for each contrast.

    Examples
    --------
    >>> rprint(contrasts(iris["Species"]))
               versicolor virginica
    setosa              0         0
    versicolor          1         0
    virginica           0         1
    """
    value = to_value(x, "x")
    if not isinstance(value, Factor | Text | Logical):
        raise DataError(f"contrasts apply only to factors, but 'x' is {kind_of(value)}")
    known = as_factor(value)
    if not contrasts:
        return contr_treatment(known.levels, contrasts=False)
    spec = default_contrasts(known) if known.contrasts is None else known.contrasts
    return _frame(spec, contrast_matrix(spec, known.levels), known.levels)


def contr_treatment(n: Vector, base: int = 1, contrasts: bool = True) -> pd.DataFrame:
    """Contrasts of each level with a baseline.

    Parameters
    ----------
    n : int or array_like
        The levels, or their count.
    base : int
        The baseline's place among the levels, counted from 1.
    contrasts : bool
        False gives a column for each level instead.

    Returns
    -------
    DataFrame
        A row for each level and a column for each contrast.

    Examples
    --------
    >>> rprint(contr_treatment(3, base=2))
      1 3
    1 1 0
    2 0 0
    3 0 1
    """
    return _made("contr.treatment", n, base=base, contrasts=contrasts)


def contr_SAS(n: Vector, contrasts: bool = True) -> pd.DataFrame:
    """Contrasts of each level with the last.

    Parameters
    ----------
    n : int or array_like
        The levels, or their count.
    contrasts : bool
        False gives a column for each level instead.

    Returns
    -------
    DataFrame
        A row for each level and a column for each contrast.

    Examples
    --------
    >>> rprint(contr_SAS(["a", "b"]))
      a
    a 1
    b 0
    """
    return _made("contr.SAS", n, contrasts=contrasts)


def contr_sum(n: Vector, contrasts: bool = True) -> pd.DataFrame:
    """Contrasts of each level but the last with the mean of all.

    Parameters
    ----------
    n : int or array_like
        The levels, or their count.
    contrasts : bool
        False gives a column for each level instead.

    Returns
    -------
    DataFrame
        A row for each level and a column for each contrast.

    Examples
    --------
    >>> rprint(contr_sum(3))
      [,1] [,2]
    1    1    0
    2    0    1
    3   -1   -1
    """
    return _made("contr.sum", n, contrasts=contrasts)


def contr_helmert(n: Vector, contrasts: bool = True) -> pd.DataFrame:
    """Contrasts of each level with the mean of those before it.

    Parameters
    ----------
    n : int or array_like
        The levels, or their count.
    contrasts : bool
        False gives a column for each level instead.

    Returns
    -------
    DataFrame
        A row for each level and a column for each contrast.

    Examples
    --------
    >>> rprint(contr_helmert(3))
      [,1] [,2]
    1   -1   -1
    2    1   -1
    3    0    2
    """
    return _made("contr.helmert", n, contrasts=contrasts)


def contr_sdif(n: Vector, contrasts: bool = True) -> pd.DataFrame:
    """Contrasts of each level with the one before it.

    Parameters
    ----------
    n : int or array_like
        The levels, or their count.
    contrasts : bool
        False gives a column for each level instead.

    Returns
    -------
    DataFrame
        A row for each level and a column for each contrast.

    References
    ----------
    Venables, W. N. and Ripley, B. D. (2002). *Modern Applied Statistics with S*, 4th ed. Springer.

    Examples
    --------
    >>> rprint(contr_sdif(2))
       2-1
    1 -0.5
    2  0.5
    """
    return _made("contr.sdif", n, contrasts=contrasts)


def contr_poly(n: Vector, scores: ArrayLike | None = None, contrasts: bool = True) -> pd.DataFrame:
    """Orthogonal polynomials over the levels of an ordered factor.

    Parameters
    ----------
    n : int or array_like
        The levels, or their count.
    scores : array_like, optional
        The levels' places on a scale. By default, they are equally spaced.
    contrasts : bool
        False gives a column for each level instead.

    Returns
    -------
    DataFrame
        A row for each level and a column for each contrast.

    Examples
    --------
    >>> rprint(contr_poly(2))
                 .L
    [1,] -0.7071068
    [2,]  0.7071068
    """
    return _made("contr.poly", n, scores=scores, contrasts=contrasts)


def _made(name: str, n: object, **given: object) -> pd.DataFrame:
    value = to_value(n, "n")
    matrix = FUNCTIONS[name].run(value, **settings_of(name, **given))
    return _frame(name, matrix, level_names(value))


def _frame(spec: str | Matrix, matrix: Matrix, rows: tuple[str, ...]) -> pd.DataFrame:
    return matrix_frame(matrix.values, None if spec == "contr.poly" else rows, matrix.column_names)
