"""Factors of numbers in pandas: the levels are text, and ``g == 1`` finds the level "1", as in R.

pandas often builds a new Categorical but hands on its categories, so the rule lives in those.
"""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from pylm.rlang.python_data.contrasts import carried_contrasts, contrasts_mark
from pylm.rlang.values.coercion import NUMBER_LABEL, spellings
from pylm.rlang.values.kinds import Factor, Matrix

_NUMBERS = (int, float, np.integer, np.floating, np.bool_)


class Level(str):
    """A level's label, which also equals the number that it spells."""

    __slots__ = ()
    __hash__ = str.__hash__

    def __eq__(self, other: object) -> bool:
        if isinstance(other, _NUMBERS):
            return str(self) in spellings(other)
        return str.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        return not self == other


class _LevelArray(pd.arrays.StringArray):
    """The text that pandas makes of factors with different levels, in ``concat`` and ``merge``."""

    def isin(self, values: Any) -> Any:
        numbers = (value for value in values if isinstance(value, _NUMBERS))
        labels = [label for number in numbers for label in spellings(number)]
        return super().isin(np.array([*values, *labels], object))  # type: ignore[misc]


class _LevelDtype(pd.StringDtype):
    def construct_array_type(self) -> Any:
        return _LevelArray


class Levels(pd.Index):
    """Categories among which a number finds its level."""

    def _spelled(self, key: Any) -> Any:
        labels = spellings(key) if isinstance(key, _NUMBERS) else ()
        return next(filter(super().__contains__, labels), key)

    def __contains__(self, key: Any) -> bool:
        return super().__contains__(self._spelled(key))

    def get_loc(self, key: Any) -> Any:
        return super().get_loc(self._spelled(key))

    def get_indexer(self, target: Any, *args: Any, **kwargs: Any) -> Any:
        if pd.api.types.infer_dtype(target) != "string":
            target = pd.Index(list(map(self._spelled, target)), dtype=object)
        return super().get_indexer(target, *args, **kwargs)

    def append(self, other: Any) -> Any:
        return _categories(super().append(other))

    def __reduce__(self) -> tuple[Any, ...]:
        return _categories, (list(map(str, self)), self.name)


class _Categorical(pd.Categorical):
    """A Categorical that keeps the rule when the user gives it other categories.

    As in R, its contrasts outlast new names for the levels, but not ``droplevels`` or ``rbind``.
    """

    def set_categories(self, new_categories: Any, *args: Any, **kwargs: Any) -> Any:
        # To group by a factor, pandas takes its categories away and then gives them back.
        categories = _categories(new_categories, getattr(new_categories, "name", None))
        changed = super().set_categories(categories, *args, **kwargs)
        # The contrasts of other levels could name those, which a stored fit must not do.
        is_stale = categories.name is not None and carried_contrasts(changed) is None
        return _with_contrasts(changed, None) if is_stale else changed

    def rename_categories(self, new_categories: Any) -> Any:
        renamed = super().rename_categories(new_categories)
        return _with_contrasts(renamed, carried_contrasts(self))

    def remove_unused_categories(self) -> Any:
        return _with_contrasts(super().remove_unused_categories(), None)

    @classmethod
    def _concat_same_type(cls, to_concat: Any, axis: int = 0) -> Any:
        joined = super()._concat_same_type(to_concat, axis)  # type: ignore[misc]
        is_marked = carried_contrasts(joined) is not None
        return _with_contrasts(joined, None) if is_marked and len(to_concat) > 1 else joined

    def add_categories(self, new_categories: Any) -> Any:
        added = super().add_categories(new_categories)
        return added.set_categories(added.categories)


def _categories(labels: Iterable[Any], name: Hashable = None) -> Any:
    labels = list(labels)
    if not all(isinstance(label, str) for label in labels):
        return pd.Index(labels, name=name)
    if not any(label in ("TRUE", "FALSE") or NUMBER_LABEL.fullmatch(label) for label in labels):
        return pd.Index(labels, dtype=str, name=name)
    # Arrow's strings, which pandas prefers, cannot hold a `Level`.
    levels = pd.Index(list(map(Level, labels)), dtype=_LevelDtype("python", np.nan), name=name)
    levels.__class__ = Levels
    return levels


def _with_contrasts(factor: Any, contrasts: str | Matrix | None) -> pd.Categorical:
    return _from_codes(factor.codes, factor.categories, factor.ordered, contrasts)


def _from_codes(
    codes: Any, levels: Iterable[Any], ordered: bool, contrasts: str | Matrix | None
) -> pd.Categorical:
    mark = None if contrasts is None else contrasts_mark(contrasts, levels, ordered)
    categories = _categories(levels, mark)
    kind: Any = _Categorical if mark or isinstance(categories, Levels) else pd.Categorical
    made: pd.Categorical = kind.from_codes(codes.copy(), categories, ordered)
    return made


def to_categorical(factor: Factor) -> pd.Categorical:
    """A factor as a Categorical with codes of its own."""
    return _from_codes(factor.codes, factor.levels, factor.ordered, factor.contrasts)
