"""Parameters that have names: as `fn` receives them, and as the result holds them."""

from typing import Any

import numpy as np
import pandas as pd

from pylm.errors import ArgumentError, did_you_mean
from pylm.floats import Floats
from pylm.results.named import NamedVector


class NamedArray(np.ndarray[Any, np.dtype[np.float64]]):
    """A vector that is indexed by name, ``p["mu"]``, as well as by position, ``p[0]``.

    As in R, the names follow subsets, copies and element-wise arithmetic. Anything else that
    NumPy derives from it has none, so that a name never points at the wrong element.
    """

    names: tuple[str, ...] = ()

    def __getitem__(self, key: Any) -> Any:
        key = self._positions(key)
        picked = np.asarray(self)[key]
        if self.names and picked.ndim == 1:
            return with_names(picked, tuple(np.array(self.names)[key].tolist()))
        return picked

    def __setitem__(self, key: Any, value: Any) -> None:
        np.asarray(self)[self._positions(key)] = value

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        elementwise = context is not None and context[0].signature is None
        if elementwise and array.shape == (len(self.names),):
            return with_names(array, self.names)
        return array[()] if return_scalar else np.asarray(array)

    def __repr__(self) -> str:
        return repr(np.asarray(self))

    def copy(self, order: Any = "C") -> "NamedArray":
        return with_names(np.array(self, order=order), self.names)

    def sort(self, *arguments: Any, **options: Any) -> None:
        self.names = ()
        super().sort(*arguments, **options)

    def partition(self, *arguments: Any, **options: Any) -> None:
        self.names = ()
        super().partition(*arguments, **options)

    def _positions(self, key: Any) -> Any:
        if isinstance(key, str):
            if key not in self.names:
                raise ArgumentError(f"no parameter is named '{key}'{did_you_mean(key, self.names)}")
            return self.names.index(key)
        if isinstance(key, list | pd.Index) or (isinstance(key, np.ndarray) and key.ndim == 1):
            return [self._positions(each) for each in key]
        return key


def with_names(values: Floats, names: tuple[str, ...]) -> NamedArray:
    named = values.view(NamedArray)
    named.names = names
    return named


class NamedSeries(NamedVector):
    """A named vector that also takes ``par[0]``, so that ``fn(result.par)`` works.

    pylm's other vectors refuse a number, since R's ``coef(fit)[2]`` would silently be off by one.
    """

    def __getitem__(self, key: Any) -> Any:
        return self.iloc[key] if self._is_position(key) else super().__getitem__(key)

    def __setitem__(self, key: Any, value: Any) -> None:
        if self._is_position(key):
            self.iloc[key] = value
        else:
            super().__setitem__(key, value)

    def _is_position(self, key: Any) -> bool:
        if self.index.inferred_type != "string" or isinstance(key, str):
            return False
        return np.asarray(key).dtype.kind in "iu"

    def reshape(self, *shape: Any, order: Any = "C") -> Any:
        return self.to_numpy(copy=True).reshape(*shape, order=order)
