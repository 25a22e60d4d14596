"""A user's numbers, in whatever container, as float64."""

import contextlib

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pylm.errors import ArgumentError


def numeric_argument(name: str, value: object) -> NDArray[np.float64]:
    """The numbers in `value`, in its shape, with NaN for NA. A factor's codes do not count."""
    is_factor = isinstance(getattr(value, "dtype", None), pd.CategoricalDtype)
    with contextlib.suppress(TypeError, ValueError):
        array = np.asarray(value)
        if array.dtype.kind == "O":
            array = np.array(np.where(pd.isna(array), np.nan, array).tolist())
        if array.dtype.kind in "biuf" and value is not None and not is_factor:
            return array.astype(np.float64, copy=False)
    raise ArgumentError(f"non-numeric argument '{name}': numbers are needed")
