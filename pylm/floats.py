"""Arrays of float64: their one name, how a user's numbers become one, and R's recycling."""

import contextlib
from numbers import Number
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pylm.errors import ArgumentError, DataError

Floats: TypeAlias = NDArray[np.float64]
#: The probabilities of the minimum, the three quartiles and the maximum.
QUARTILES = np.linspace(0, 1, 5)


def numeric_argument(name: str, value: object) -> Floats:
    """The numbers in `value`, in its shape, with NaN for NA. A factor's codes do not count."""
    is_factor = isinstance(getattr(value, "dtype", None), pd.CategoricalDtype)
    with contextlib.suppress(TypeError, ValueError):
        array = np.asarray(value)
        if isinstance(value, np.ma.MaskedArray):
            array = np.where(value.mask, np.nan, array)
        if array.dtype.kind == "O":
            array = np.array(np.where(pd.isna(array), np.nan, array).tolist())
        if array.dtype.kind == "O" and all(isinstance(each, Number) for each in array.flat):
            try:
                array = array.astype(np.float64)  # Fractions, decimals and very large integers.
            except OverflowError:
                raise ArgumentError(f"'{name}' is too large for a float") from None
        if array.dtype.kind in "biuf" and value is not None and not is_factor:
            return array.astype(np.float64, copy=False)
    raise ArgumentError(f"non-numeric argument '{name}': numbers are needed")


def as_floats(name: str, value: object) -> Floats:
    """As `numeric_argument`, but flat: a matrix is read down its columns, as R stores it."""
    return numeric_argument(name, value).ravel(order="F")


def recycled(values: NDArray[Any], length: int) -> NDArray[Any]:
    """A vector repeated, or cut, to `length` values."""
    if len(values) >= length:
        return values[:length]
    if not len(values):
        raise DataError("a value of length zero cannot be repeated")
    return np.tile(values, length // len(values) + 1)[:length]
