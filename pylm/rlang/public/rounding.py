"""R's rounding, and its text for p-values, for use from Python."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pylm.arguments import checked_number, one_number
from pylm.floats import as_floats
from pylm.printing.numbers import format_pvalues
from pylm.rlang.functions import maths
from pylm.rlang.python_data.columns import to_python, to_value
from pylm.settings import whole_number


def rround(x: ArrayLike, digits: int = 0) -> Any:
    """R's ``round``, which differs from ``np.round`` at numbers such as 0.15.

    Parameters
    ----------
    x : array_like
        A number, a vector, a matrix or a frame of numbers.
    digits : int
        The number of decimals. A negative one rounds to tens, hundreds and so on.

    Returns
    -------
    float, ndarray, Series or DataFrame
        The rounded numbers, with the shape and the labels of `x`.

    Examples
    --------
    >>> rprint(rround(c(0.15, 0.25, 0.35), 1))
    [1] 0.1 0.2 0.3
    """
    return _rounded("round", x, one_number("digits", digits))


def signif(x: ArrayLike, digits: int = 6) -> Any:
    """Round to a number of significant digits.

    Parameters
    ----------
    x : array_like
        A number, a vector, a matrix or a frame of numbers.
    digits : int
        The number of significant digits.

    Returns
    -------
    float, ndarray, Series or DataFrame
        The rounded numbers, with the shape and the labels of `x`.

    Examples
    --------
    >>> signif(coef(lm("dist ~ speed", cars)), 3).to_dict()
    {'(Intercept)': -17.6, 'speed': 3.93}
    """
    return _rounded("signif", x, one_number("digits", digits))


def _rounded(function: str, x: Any, digits: float) -> Any:
    if isinstance(x, pd.DataFrame):
        frame = x.copy()
        for place, (name, column) in enumerate(x.items()):
            frame.isetitem(place, _rounded_array(function, column, str(name), digits))
        return frame
    numbers = _rounded_array(function, x, "x", digits)
    if isinstance(x, pd.Series):
        series = x.astype(numbers.dtype).copy()
        series.iloc[:] = numbers
        return series
    is_number = numbers.dtype.kind == "f" and not isinstance(x, list | tuple) and not np.ndim(x)
    return numbers.item() if is_number else numbers


def _rounded_array(function: str, x: object, name: str, digits: float) -> Any:
    value = maths.rounded(maths.ROUNDINGS[function], to_value(x, name), np.array([digits]))
    return to_python(value)


def format_pval(
    pv: ArrayLike,
    digits: int | None = None,
    eps: float = sys.float_info.epsilon,
    na_form: str = "NA",
) -> Any:
    """P-values as text, in which those too small to trust are a bound.

    Parameters
    ----------
    pv : array_like
        The p-values.
    digits : int, optional
        Significant digits. The default is two fewer than ``options(digits=)``.
    eps : float
        Smaller values are written as "<" and this.
    na_form : str
        The text for a missing value.

    Returns
    -------
    str or ndarray
        The text of one number, or an array of texts.

    Examples
    --------
    >>> rprint(format_pval(c(0.1, 0.0001, 1e-27), eps=0.001))
    [1] "0.1"    "<0.001" "<0.001"
    """
    pvalues = as_floats("pv", pv)
    digits = None if digits is None else whole_number("digits", digits)
    texts = np.array(format_pvalues(pvalues, digits, checked_number("eps", eps)), object)
    texts[np.isnan(pvalues)] = str(na_form)
    return texts if np.ndim(pv) else texts[0]
