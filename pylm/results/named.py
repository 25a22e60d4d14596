"""The Series and DataFrames that pylm returns, whose operators follow the rule in `pairing`.

pandas always pairs by label, so that ``coef(fit) * c(1, wt=3)`` would lose the intercept. Methods
such as ``.sub`` and ``.reindex`` still do. What pandas joins, groups or pickles is plain again.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
import pandas as pd
from pandas.core.internals import SingleBlockManager  # type: ignore[import-not-found]

from pylm.errors import DataError
from pylm.results.pairing import (
    Origin,
    Unlabelled,
    called_from,
    fills_by_position,
    pairs_by_position,
)
from pylm.results.row_numbers import PassesForPlain
from pylm.results.small_numbers import (
    KeepsDigits,
    KeepsDigitsInHtml,
    from_manager,
    plain,
    plain_class,
)
from pylm.tracebacks import short_tracebacks

_ARITHMETIC = ["add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "and", "or", "xor"]
_COMPARISONS = ["eq", "ne", "lt", "le", "gt", "ge"]
_LABELLED = (pd.Series, pd.DataFrame)

Result = TypeVar("Result", bound="_Result")


class _Result(KeepsDigits):
    """What vectors and matrices share."""

    _first_axes: tuple[pd.Index[Any], ...] = ()
    """The labels that pylm gave the result that this one comes from."""

    def __finalize__(self, other: Any, method: str | None = None, **kwargs: Any) -> Any:
        base = plain_class(self)
        if method in ("concat", "merge"):
            object.__setattr__(self, "__class__", base)
        elif isinstance(other, _Result) and not self._first_axes:
            self.__dict__["_first_axes"] = other._first_axes
        return base.__finalize__(self, other, method, **kwargs)

    @short_tracebacks
    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **kwargs: Any) -> Any:
        if len(inputs) == 2 and method == "__call__" and ufunc is not np.matmul:
            if isinstance(inputs[0], _LABELLED):
                inputs = tuple(map(_as_result, _paired(*inputs)))
                self = inputs[0]
            else:
                self, other = _paired(self, inputs[0])
                inputs = other, self
        return plain_class(self).__array_ufunc__(self, ufunc, method, *inputs, **kwargs)

    @short_tracebacks
    def dot(self: Any, other: Any) -> Any:
        if isinstance(other, _LABELLED):
            inner = self.ndim - 1
            if self.shape[inner] != len(other):
                raise DataError(f"non-conformable arguments: {self.shape} and {other.shape}")
            _by_position(self, other, inner, 0)
            # pandas cannot multiply along labels that repeat, so both get numbers.
            places = pd.RangeIndex(len(other))
            self, other = self.set_axis(places, axis=inner), other.set_axis(places)
        return plain_class(self).dot(self, other)


class NamedVector(_Result, pd.Series, metaclass=PassesForPlain):  # type: ignore[misc]
    """R's named vector. One of a single value serves as a number."""

    def __float__(self) -> float:  # type: ignore[override]
        return float(self.item())

    def __int__(self) -> int:  # type: ignore[override]
        return int(self.item())

    def __index__(self) -> int:  # type: ignore[override]
        if len(self) != 1 or self.dtype.kind not in "iu":
            raise TypeError("only a vector of one integer can be a position")
        return int(self)

    def __bool__(self) -> bool:  # type: ignore[override, misc]
        return bool(self.item() if len(self) == 1 and not self.hasnans else plain(self))

    def __format__(self, spec: str) -> str:
        return format(self.item() if len(self) == 1 else plain(self), spec)

    @short_tracebacks
    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, Places) and key.dtype.kind == "i":
            raise DataError(
                "these are places, but [] goes by label; for R's x[which(...)], write"
                " x.iloc[which(...) - 1]"
            )
        return super().__getitem__(key)

    def corr(self, other: Any, *args: Any, **kwargs: Any) -> Any:
        return super().corr(in_step(other, self), *args, **kwargs)

    def cov(self, other: Any, *args: Any, **kwargs: Any) -> Any:
        return super().cov(in_step(other, self), *args, **kwargs)

    def reindex(self, index: Any = None, *args: Any, **kwargs: Any) -> Any:
        if called_from("_reindex_for_setitem", "_align_series"):
            rows, labels = pd.Index(index), self.index
            in_order = any(
                first.equals(labels) or first[first.isin(labels)].equals(labels)
                for first in self._first_axes
            )
            if fills_by_position(labels, rows, in_order):
                return _on_rows(self, rows)
        return super().reindex(index, *args, **kwargs)

    def _reindex_indexer(self, rows: Any, *args: Any, **kwargs: Any) -> Any:
        # pandas comes here for ``y[mask] = v``, with all the rows of `y`.
        is_unlabelled = isinstance(self.index, Unlabelled) and rows is not None
        if is_unlabelled and called_from("_where") and fills_by_position(self.index, rows, False):
            return _on_rows(self, rows)
        return plain_class(self)._reindex_indexer(self, rows, *args, **kwargs)


class Places(NamedVector):
    """What `which` gives for a named vector. Taken for row labels, they would pick other rows."""


class NamedMatrix(_Result, KeepsDigitsInHtml, pd.DataFrame):
    """R's matrix."""

    _constructor_sliced = NamedVector


def new_result(made: Any, kind: type[Result], *axes: pd.Index[Any]) -> Result:
    """Turn a new pandas object with these `axes` into a result, faster than a constructor would."""
    object.__setattr__(made, "__class__", kind)
    made.__dict__["_first_axes"] = axes
    return cast(Result, made)


def new_vector(values: Any, index: pd.Index[Any]) -> NamedVector:
    """A result that holds the array `values` itself."""
    if type(values) is np.ndarray and values.dtype.kind in "fib" and values.shape == index.shape:
        # Numbers need none of the constructor's inference, which takes most of a small verb's time.
        made = from_manager(pd.Series, SingleBlockManager.from_array(values, index), [index])
    else:
        made = pd.Series(values, index=index, copy=False)
    return new_result(made, NamedVector, index)


def in_step(vector: Any, other: Any) -> Any:
    """`vector` with the labels of `other`, if both are results that operators pair by position.

    Anything else comes back as it is, to be paired by label.
    """
    if not (isinstance(vector, NamedVector) and isinstance(other, NamedVector)):
        return vector
    try:
        is_shifted = not vector.index.equals(other.index) and _by_position(other, vector)
    except DataError:
        return vector
    return vector.set_axis(other.index) if is_shifted else vector


def check_paired(**vectors: object) -> None:
    """Refuse two vectors that are to pair by position, if their labels pair them otherwise."""
    (first, x), (second, y) = vectors.items()
    if isinstance(x, _LABELLED) and isinstance(y, _LABELLED) and len(x) == len(y):
        try:
            _by_position(x, y)
        except DataError:
            raise DataError(
                f"'{first}' and '{second}' have the same label at different positions; reindex"
                f" '{second}' to pair them by label, or use .to_numpy() to pair them by position"
            ) from None


def _as_result(thing: Any) -> Any:
    if isinstance(thing, _Result) or not isinstance(thing, _LABELLED):
        return thing
    return NamedVector(thing) if thing.ndim == 1 else NamedMatrix(thing)


def _by_position(left: Any, right: Any, left_axis: int = 0, right_axis: int = 0) -> bool:
    ours, theirs = left.axes[left_axis], right.axes[right_axis]
    return ours.equals(theirs) or pairs_by_position(
        ours, theirs, [_origin(left, ours), _origin(right, theirs)]
    )


def _origin(operand: object, labels: pd.Index[Any]) -> Origin:
    if not isinstance(operand, _Result):
        return Origin.PANDAS
    return Origin.RESULT if any(map(labels.equals, operand._first_axes)) else Origin.SELECTION


def _on_rows(vector: Any, rows: pd.Index[Any]) -> Any:
    """`vector` with the labels `rows`. A single value is repeated."""
    return (vector.repeat(len(rows)) if len(vector) == 1 else vector).set_axis(rows)


def _paired(left: Any, right: Any) -> tuple[Any, Any]:
    """The operands, under labels by which pandas pairs them rightly. `left` has labels."""
    if isinstance(right, pd.DataFrame):
        if left.ndim == 1:
            return _paired(right, left)[::-1]
        for axis in [axis for axis in (0, 1) if _by_position(left, right, axis, axis)]:
            if left.shape != right.shape and not left.axes[axis].equals(right.axes[axis]):
                raise DataError(f"non-conformable arrays: {left.shape} and {right.shape}")
            right = right.set_axis(left.axes[axis], axis=axis)
    elif left.ndim == 2:
        if isinstance(right, list | tuple) or getattr(right, "ndim", 0) == 1:
            return _spread(left, right)
    elif isinstance(right, pd.Series):
        # `clip` applies operators to what it has paired by label.
        if left.index.equals(right.index) or called_from("clip"):
            return left, right
        if len(left) == 1 != len(right):
            return _on_rows(left, right.index), right
        if len(right) == 1 or _by_position(left, right):
            return left, _on_rows(right, left.index)
    elif len(left) == 1 and isinstance(right, np.ndarray | list) and np.size(right) > 1:
        return left.repeat(len(right)).reset_index(drop=True), right
    return left, right


def _spread(matrix: Any, vector: Any) -> tuple[Any, Any]:
    """A matrix, and a vector as another. R lays it down the columns; pandas, along the rows."""
    height, width = matrix.shape
    is_series = isinstance(vector, pd.Series)
    by_row = is_series and vector.index.equals(matrix.index)
    by_column = is_series and (
        vector.index.equals(matrix.columns)
        or (len(vector) != height and vector.index.isin(matrix.columns).all())
        or (len(vector) != height and matrix.columns.isin(vector.index).all())
    )
    # If a whole number of copies fits a column, R's recycling may be what was meant.
    fits_columns_alone = not is_series and len(vector) == width > 0 and height % width != 0
    if len(vector) == 1 or fits_columns_alone:
        cells = np.asarray(vector)
    elif by_column and not by_row:
        matrix, vector = matrix.align(vector, axis=1)
        cells = np.asarray(vector)
    elif len(vector) == height and (height != width or (by_row and not by_column)):
        if is_series:
            _by_position(matrix, vector)
        cells = np.asarray(vector)[:, None]
    else:
        raise DataError(
            f"a vector of {len(vector)} values meets a {height} x {width} matrix, where R and"
            " pandas differ; use a method such as .sub(v, axis=1) to give each column a value, or"
            " axis=0 to give each row one, as R does"
        )
    return matrix, NamedMatrix(np.broadcast_to(cells, matrix.shape), matrix.index, matrix.columns)


def _operator(name: str, reflected: bool) -> Callable[[Any, Any], Any]:
    method, compares = f"__{name}__", name in _COMPARISONS

    @short_tracebacks
    def operator(self: Any, other: Any) -> Any:
        if not isinstance(other, _LABELLED):
            self, other = _paired(self, other)
            return getattr(plain_class(self), f"__r{name}__" if reflected else method)(self, other)
        left, right = _paired(other, self) if reflected else _paired(self, other)
        if compares and left.shape != right.shape:
            left, right = left.align(right)
        return getattr(plain_class(left), method)(_as_result(left), right)

    return operator


for _name in _ARITHMETIC + _COMPARISONS:
    setattr(_Result, f"__{_name}__", _operator(_name, reflected=False))
for _name in _ARITHMETIC:
    setattr(_Result, f"__r{_name}__", _operator(_name, reflected=True))
