"""Factors and their contrasts, for use from Python. Formulas call the same code."""

from collections.abc import Sequence
from typing import Any, Literal, TypeAlias, overload

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from pandas.api.types import infer_dtype

from pylm.errors import DataError
from pylm.printing.labels import matrix_frame
from pylm.rlang.functions.contrasts import contrast_matrix, default_contrasts, level_names
from pylm.rlang.python_data.arrays import to_array
from pylm.rlang.python_data.columns import to_python, to_value
from pylm.rlang.registry import FUNCTIONS
from pylm.rlang.values.coercion import as_factor, integer_label
from pylm.rlang.values.kinds import Factor, Logical, Matrix, Text, kind_of
from pylm.rlang.values.whole import Column

_Vector: TypeAlias = ArrayLike | Sequence[object] | pd.Categorical


def factor(
    x: _Vector,
    levels: _Vector | None = None,
    labels: _Vector | None = None,
    exclude: _Vector | None = np.nan,
    ordered: bool | None = None,
) -> pd.Categorical:
    """A factor, whose levels are the sorted distinct values as text, unless `levels` lists them.

    `labels` renames the levels. ``exclude=None`` gives missing values the level "NA".

    >>> rprint(factor(c(8, 4, 4), labels=["four", "eight"]))
    [1] eight four  four
    Levels: four eight
    """
    settings = _settings("factor", levels=levels, labels=labels, exclude=exclude, ordered=ordered)
    made: pd.Categorical = _learn_and_apply("factor", x, {"exclude": None} | settings)
    if levels is None and labels is None and infer_dtype(to_array(x, "x")) == "integer":
        return made.rename_categories(integer_label)
    return made


def levels(x: _Vector) -> list[str] | None:
    """A factor's levels, or those that a model would give a text column; None for other values.

    >>> levels(iris["Species"])
    ['setosa', 'versicolor', 'virginica']
    """
    value = to_value(x, "x")
    return list(as_factor(value).levels) if isinstance(value, Factor | Text) else None


def relevel(x: _Vector, ref: str | int) -> pd.Categorical:
    """The factor with the level `ref` first, as the baseline. A number counts levels from 1.

    >>> levels(relevel(iris["Species"], "virginica"))
    ['virginica', 'setosa', 'versicolor']
    """
    made: pd.Categorical = _learn_and_apply("relevel", x, {"ref": to_value(ref, "ref")})
    return made


@overload
def cut(
    x: ArrayLike,
    breaks: ArrayLike,
    labels: Literal[False],
    include_lowest: bool = False,
    right: bool = True,
    dig_lab: int = 3,
    ordered_result: bool = False,
) -> NDArray[np.float64]: ...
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
    """The interval that each number falls in; `breaks` is the cut points or a count of intervals.

    ``labels=False`` gives the intervals' numbers, from 1.

    >>> rprint(cut(c(1, 5, 9), c(0, 5, 10)))
    [1] (0,5]  (0,5]  (5,10]
    Levels: (0,5] (5,10]
    """
    settings = _settings(
        "cut",
        breaks=np.nan if breaks is None else breaks,
        labels=labels,
        include_lowest=include_lowest,
        right=right,
        dig_lab=dig_lab,
        ordered__result=ordered_result,
    )
    return _learn_and_apply("cut", x, settings)


def contrasts(x: _Vector, contrasts: bool = True) -> pd.DataFrame:
    """The contrasts that a model gives a factor, a text column or a logical one by default.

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
    name = default_contrasts(known)
    return _frame(name, contrast_matrix(name, known.levels), known.levels)


def contr_treatment(n: _Vector, base: int = 1, contrasts: bool = True) -> pd.DataFrame:
    """Contrasts of each level with level number `base`. `n` is the levels, or their count.

    >>> rprint(contr_treatment(3, base=2))
      1 3
    1 1 0
    2 0 0
    3 0 1
    """
    return _made("contr.treatment", n, base=base, contrasts=contrasts)


def contr_SAS(n: _Vector, contrasts: bool = True) -> pd.DataFrame:
    """Contrasts of each level with the last.

    >>> rprint(contr_SAS(["a", "b"]))
      a
    a 1
    b 0
    """
    return _made("contr.SAS", n, contrasts=contrasts)


def contr_sum(n: _Vector, contrasts: bool = True) -> pd.DataFrame:
    """Contrasts of each level but the last with the mean of all.

    >>> rprint(contr_sum(3))
      [,1] [,2]
    1    1    0
    2    0    1
    3   -1   -1
    """
    return _made("contr.sum", n, contrasts=contrasts)


def contr_helmert(n: _Vector, contrasts: bool = True) -> pd.DataFrame:
    """Contrasts of each level with the mean of those before it.

    >>> rprint(contr_helmert(3))
      [,1] [,2]
    1   -1   -1
    2    1   -1
    3    0    2
    """
    return _made("contr.helmert", n, contrasts=contrasts)


def contr_poly(n: _Vector, scores: ArrayLike | None = None, contrasts: bool = True) -> pd.DataFrame:
    """Orthogonal polynomials over equally spaced levels, or over their `scores`.

    >>> rprint(contr_poly(2))
                 .L
    [1,] -0.7071068
    [2,]  0.7071068
    """
    return _made("contr.poly", n, scores=scores, contrasts=contrasts)


def _settings(function: str, /, **given: object) -> dict[str, Any]:
    """Convert the arguments that are not None as a formula's would be."""
    return {
        parameter.name: parameter.convert(to_value(given[parameter.name], parameter.name))
        for parameter in FUNCTIONS[function].parameters
        if given.get(parameter.name) is not None
    }


def _learn_and_apply(function: str, x: object, settings: dict[str, Any]) -> Any:
    value = to_value(x, "x")
    step = FUNCTIONS[function].apply([Column(value)], settings)
    return to_python(FUNCTIONS[step.function].apply([value], step.learned))


def _made(name: str, n: object, **given: object) -> pd.DataFrame:
    value = to_value(n, "n")
    return _frame(name, FUNCTIONS[name].run(value, **_settings(name, **given)), level_names(value))


def _frame(name: str, matrix: Matrix, rows: tuple[str, ...]) -> pd.DataFrame:
    return matrix_frame(matrix.values, None if name == "contr.poly" else rows, matrix.column_names)
