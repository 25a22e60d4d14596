"""Several samples to draw side by side, from vectors, a list, a frame, a matrix or a formula."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pylm.design.frames import ModelFrame
from pylm.errors import ArgumentError, DataError, FormulaError, LimitError
from pylm.floats import Floats
from pylm.htests.inputs import Arguments, formula_frame, members_of, numbers_of, read_value
from pylm.matching import F, call_matched, other_form
from pylm.plots.base.lettering import texts_of
from pylm.plots.base.options import BY_POINT, Options
from pylm.plots.base.options import numbers_of as numeric_option
from pylm.printing.labels import label_text
from pylm.rlang.python_data.columns import to_python, to_value
from pylm.rlang.python_data.tables import as_table, is_table
from pylm.rlang.values.coercion import as_factor, as_vector, codes_of, drop_unused_levels
from pylm.rlang.values.kinds import Factor, Matrix, Times, Value, take_rows
from pylm.syntax.formulas import Formula

_MOST_GROUPS = 10_000


class Samples(NamedTuple):
    """The samples, which may hold NaN, and their names. A formula gives the two labels.

    `vectors` are the user's own, which may name their elements. `times` is set for dates.
    """

    values: list[Floats]
    names: list[str]
    vectors: Sequence[object] = ()
    times: Times | None = None
    data_label: str = ""
    group_label: str = ""

    def on_scale(self, numbers: Floats) -> Value:
        """Numbers as the kind of value that the samples are."""
        return numbers if self.times is None else replace(self.times, values=numbers)

    def positions(self, at: object) -> Floats:
        """Where each sample goes: 1, 2, ... or the argument `at`."""
        count = len(self.values)
        places = np.arange(1.0, count + 1) if at is None else numeric_option("at", at)
        if len(places) != count or not np.isfinite(places).all():
            raise ArgumentError(f"'at' must have a finite number for each of the {count} groups")
        return places

    def renamed(self, argument: str, names: object) -> Samples:
        if names is None:
            return self
        if len(texts := names_of(names)) != len(self.values):
            raise ArgumentError(
                f"'{argument}' has {len(texts)} names for {len(self.values)} groups"
            )
        return self._replace(names=texts)


def names_of(labels: object) -> list[str]:
    """One label or several, as text. NA is blank."""
    return [text or "" for text in texts_of(labels)]


def data_after_formula(function: F) -> F:
    """Let the data follow a formula, in the place that otherwise belongs to another argument."""

    def by_formula(formula: object, data: object, **options: Any) -> Any:
        called = f"{function.__name__}()"
        return call_matched(function, [formula], {"data": data, **options}, called)

    def applies(arguments: Sequence[object], _: object) -> bool:
        return len(arguments) > 1 and isinstance(arguments[0], str | Formula)

    return other_form(by_formula, applies)(function)


def grouping_frame(given: Arguments, first: str = "x") -> ModelFrame | None:
    """The frame of a formula such as ``y ~ group``, or None if vectors were given."""
    frame = formula_frame(given, first)
    if frame is not None and not (frame.terms.has_response and len(frame.terms.labels) > 1):
        raise FormulaError("'formula' should be of the form response ~ group")
    return frame


def formula_samples(
    frame: ModelFrame, drop: bool = False, sep: str = ".", lex_order: bool = False
) -> Samples:
    """The response in each cell of the other variables, of which the first varies fastest."""
    response, *labels = frame.terms.labels
    cells = crossed([groups_of(frame.value(label)) for label in labels], sep, lex_order)
    samples = split(frame.value(response), drop_unused_levels(cells) if drop else cells, response)
    return samples._replace(
        data_label=response.strip("`"), group_label=" : ".join(each.strip("`") for each in labels)
    )


def groups_of(value: Value) -> Factor:
    """A variable as a factor. Only one that is a factor already keeps levels that have no rows."""
    return value if isinstance(value, Factor) else drop_unused_levels(as_factor(as_vector(value)))


def crossed(factors: Sequence[Factor], sep: str = ".", lex_order: bool = False) -> Factor:
    """The factor of every combination of levels."""
    sizes, way = [len(factor.levels) for factor in factors], 1 if lex_order else -1
    if not (count := math.prod(sizes)):
        raise DataError("there is nothing to plot: no row has a group")
    if count > _MOST_GROUPS:
        raise LimitError(f"a plot takes up to {_MOST_GROUPS:,} groups, not {count:,}")
    codes = [factor.codes for factor in factors]
    cells = np.ravel_multi_index(codes[::way], sizes[::way], mode="clip")
    levels = product(*(factor.levels for factor in factors[::way]))
    names = tuple(sep.join(parts[::way]) for parts in levels)
    return Factor(np.where(np.min(codes, axis=0) < 0, -1, cells), names)


def split(value: Value, groups: Factor, name: str) -> Samples:
    """The values at each level. The columns of a matrix are pooled."""
    numbers, count = _numbers(value, name), len(groups.levels)
    # NumPy sorts small integers by radix, in linear time.
    codes = np.resize(groups.codes + 1, len(numbers)).astype(np.min_scalar_type(count))
    ends = np.bincount(codes, minlength=count + 1).cumsum()
    parts = np.split(numbers[codes.argsort(kind="stable")], ends[:-1])[1:]
    return Samples(parts, list(groups.levels), times=value if isinstance(value, Times) else None)


def listed_samples(function: str, x: object, more: Sequence[object] = ()) -> Samples:
    """A sample for each vector, each member of a list, or each column."""
    names: Sequence[object] = ()
    if (members := members_of(x)) is not None:
        names = list(x) if isinstance(x, pd.DataFrame | Mapping) else ()
    elif is_table(x):
        table = as_table(x, "x")
        values = [_numbers(table.column(name), name) for name in table.names]
        members, names = values, table.names
    elif not more and isinstance(value := read_value(function, x, "x"), Matrix):
        members, names = list(value.values.T), value.column_names or ()
    if members is None:
        members = [x, *more]
    elif more:
        raise ArgumentError(f"{function}() takes one list or frame, or several vectors, not both")
    if not members:
        raise DataError("there is nothing to plot: the data have no columns")
    texts = [label_text(name) for name in names or range(1, len(members) + 1)]
    labels = texts if names else ["x"] * len(members)
    read = [read_value(function, *each) for each in zip(members, labels, strict=True)]
    times = read[0] if all(isinstance(each, Times) for each in read) else None
    numbers = list(map(_numbers, read, labels))
    return Samples(numbers, texts, members, times if isinstance(times, Times) else None)


def _numbers(value: Value, name: str) -> Floats:
    if isinstance(value, Times):
        return value.values
    return codes_of(value) if isinstance(value, Factor) else numbers_of(value, name)


def of_group(options: Options, number: int) -> dict[str, Any]:
    """The options of one group, where the styles are recycled over the groups."""
    styles = options.keys() & {"lty", "lwd", "border", "density", "angle", *BY_POINT}
    return {**options, **{name: in_order(name, options[name], [number]) for name in styles}}


def in_order(name: str, style: object, groups: ArrayLike) -> Any:
    """A style's value for each of these groups, over which it is recycled."""
    if len(value := as_vector(to_value(style, name))) < 2:
        return style
    return to_python(take_rows(value, np.asarray(groups) % len(value)))
