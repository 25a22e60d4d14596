"""The variables that label the rows of a grid, and the groups of rows that they form."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from pylm.errors import ArgumentError, did_you_mean
from pylm.rlang.python_data.columns import to_python
from pylm.rlang.values.coercion import as_text, strings_of
from pylm.rlang.values.kinds import Codes, Factor, Value, take_rows


class Variable(NamedTuple):
    """Each row's place among `levels`, which are a factor's or the chosen values of a covariate."""

    codes: Codes
    levels: Value

    @classmethod
    def of_labels(cls, labels: Sequence[str]) -> Variable:
        """A factor with a row for each label, and its levels in the order in which they come."""
        places = {label: k for k, label in enumerate(dict.fromkeys(labels))}
        codes = np.array([places[label] for label in labels], np.intp)
        return cls(codes, Factor(np.arange(len(places)), tuple(places)))

    @property
    def value(self) -> Value:
        return take_rows(self.levels, self.codes)

    @property
    def labels(self) -> list[str]:
        return [str(label) for label in strings_of(as_text(self.value))]

    def column(self) -> Any:
        return to_python(self.value)


Variables: TypeAlias = Mapping[str, Variable]


def on_rows(variables: Variables, rows: Codes, names: Iterable[str] | None = None) -> Variables:
    return {
        name: variables[name]._replace(codes=variables[name].codes[rows])
        for name in (variables if names is None else names)
    }


def crossed(fast: Variables, slow: Variables) -> Variables:
    """Every row of `fast` with every row of `slow`."""
    inner, outer = row_count(fast), row_count(slow)
    rows = np.arange(inner * outer)
    return {**on_rows(fast, rows % inner), **on_rows(slow, rows // inner)}


def row_count(variables: Variables) -> int:
    return len(next(iter(variables.values())).codes) if variables else 1


def group_numbers(variables: Variables, names: Sequence[str]) -> Codes:
    """The number of each row's combination of levels, among those that occur.

    The first variable varies fastest.
    """
    numbers = np.zeros(row_count(variables), np.intp)
    for name in reversed(names):
        numbers = numbers * len(variables[name].levels) + variables[name].codes
    return np.unique(numbers, return_inverse=True)[1] if names else numbers


def by_groups(variables: Variables, by: Sequence[str]) -> list[Codes]:
    """The rows of each combination of the `by` variables."""
    numbers = group_numbers(variables, by)
    return np.split(numbers.argsort(kind="stable"), np.bincount(numbers).cumsum()[:-1])


def known_names(argument: str, given: object, known: Iterable[str]) -> tuple[str, ...]:
    """One name, a list of them or None, checked against the variables of a grid."""
    names, known = () if given is None else np.ravel(np.array(given, object)).tolist(), list(known)
    for name in names:
        if not isinstance(name, str) or name not in known:
            hint = did_you_mean(str(name), known) or f"; it has {', '.join(known) or 'none'}"
            raise ArgumentError(
                f"'{argument}': no variable named {name} in the reference grid{hint}"
            )
    return tuple(dict.fromkeys(names))


def combinations_of(variables: Variables, names: Sequence[str]) -> list[str]:
    """A label for each combination of these variables' levels, in the order of the rows."""
    columns = (variables[name].labels for name in names)
    return list(dict.fromkeys(map(" ".join, zip(*columns, strict=True))))
