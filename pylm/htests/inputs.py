"""The data of a test, from vectors or from a formula."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import is_scalar

from pylm.arguments import one_number
from pylm.design.frames import ModelFrame, build_frame
from pylm.design.missing import action_name
from pylm.errors import ArgumentError, DataError, FormulaError, user_frame, warn
from pylm.fits.dispatch import refuse
from pylm.fits.front_end import checked_scope
from pylm.floats import Floats
from pylm.htests.data_names import list_name, written
from pylm.printing.report import Report
from pylm.results.named import check_paired
from pylm.rlang.environment import Environment
from pylm.rlang.python_data.columns import to_value
from pylm.rlang.python_data.tables import as_data
from pylm.rlang.scopes import Scope
from pylm.rlang.values.coercion import as_factor, as_numbers, as_vector, drop_unused_levels
from pylm.rlang.values.kinds import Codes, Factor, Matrix, Text, Value, is_date, kind_of
from pylm.syntax.formulas import Formula, formula_text
from pylm.syntax.terms import Terms, terms_of
from pylm.syntax.tree import Call, Expr

#: The ``locals()`` of a test on entry.
Arguments = Mapping[str, Any]

_FOR_FORMULAS = ("data", "subset", "na_action", "scope")
_SMALLEST_SQUARES = np.finfo(float).tiny / np.finfo(float).eps ** 2


class Samples(NamedTuple):
    """One sample or two, which may hold NaN. A formula's two groups have their `levels`."""

    x: Floats
    y: Floats | None
    name: str
    paired: bool = False
    levels: tuple[str, ...] = ()


class Groups(NamedTuple):
    """Numbers without NaN, and the group of each. Every group has some."""

    values: Floats
    codes: Codes
    levels: tuple[str, ...]
    name: str

    def split(self) -> list[Floats]:
        # NumPy sorts small integers by radix, in linear time.
        order = self.codes.astype(np.min_scalar_type(len(self.levels))).argsort(kind="stable")
        return np.split(self.values[order], np.bincount(self.codes).cumsum()[:-1])

    def moments(self) -> tuple[Floats, Floats, Floats]:
        """Each group's size, its mean, and its sum of squares about that mean."""
        check_squares(self.values)
        sizes = np.bincount(self.codes).astype(float)
        # Measuring from one of the values keeps the digits of data that lie far from zero.
        shifted = self.values - self.values[0]
        means = np.bincount(self.codes, shifted) / sizes
        shifted -= means.take(self.codes)
        shifted *= shifted
        return sizes, means + self.values[0], np.bincount(self.codes, shifted).view(float)


def read_value(function: str, given: object, name: str) -> Value:
    if given is None:
        raise ArgumentError(f"{function}() needs the argument '{name}'")
    if isinstance(given, Report) and not hasattr(given, "__array__"):
        refuse(function, given)
    if isinstance(given, str | Formula):
        raise ArgumentError(f"'{name}' of {function}() must be a vector, not a name or a formula")
    if isinstance(given, pd.DataFrame) and given.shape[1] > 1:
        raise DataError(
            f"'{name}' must be one column, but is a frame of {given.shape[1]}; to pool them all,"
            " use .to_numpy()"
        )
    return to_value(given, name)


def read_numbers(function: str, given: object, name: str) -> Floats:
    return numbers_of(read_value(function, given, name), name)


def numbers_of(value: Value, name: str) -> Floats:
    if isinstance(value, np.ndarray):
        return value
    if isinstance(value, Factor | Text) or is_date(value):
        raise DataError(f"'{name}' must be numeric, not a {kind_of(value)}")
    return as_numbers(as_vector(value))


def is_finite(values: Floats) -> bool:
    """Whether there is no NaN or Inf, nor any number so large that its square is Inf."""
    return math.isfinite(np.vdot(values, values))


def without_missing(values: Floats) -> Floats:
    return values if is_finite(values) else values[~np.isnan(values)]


def present(values: Floats, name: str) -> Floats:
    """The values that are not missing, of which there must be some."""
    if not len(values := without_missing(values)):
        raise DataError(f"not enough (non-missing) '{name}' observations")
    return values


def check_squares(values: Floats) -> None:
    """Refuse numbers whose squares would overflow, or lose their digits to underflow."""
    if not math.isfinite(squares := np.vdot(values, values)):
        raise DataError("the data have infinite values (Inf), or values too large to square")
    if squares < _SMALLEST_SQUARES and values.any():
        raise DataError("the data are too small to square; put them in other units")


def finite_mu(mu: object) -> float:
    if not math.isfinite(number := one_number("mu", mu)):
        raise ArgumentError("'mu' must be a finite number")
    return number


def check_lengths(**vectors: Any) -> None:
    (first, x), (second, y) = vectors.items()
    if len(x) != len(y):
        raise DataError(
            f"'{first}' and '{second}' must have the same length, not {len(x)} and {len(y)}"
        )


def differences(samples: Samples) -> Floats:
    """The differences within the complete pairs."""
    if samples.y is None:
        raise ArgumentError("'y' is missing for paired test")
    check_lengths(x=samples.x, y=samples.y)
    with np.errstate(invalid="ignore"):
        return without_missing(samples.x - samples.y)


def formula_frame(given: Arguments, first: str = "x", second: str = "y") -> ModelFrame | None:
    """The frame of a test that was given a formula, or None if it was given vectors.

    As in R, the formula and the data may stand in the places of the first two vectors.
    """
    formula, data = given.get("formula") if first != "formula" else None, given["data"]
    unnamed = [given[name] for name in (first, second) if given.get(name) is not None]
    if formula is None and isinstance(given[first], str | Formula | Terms):
        formula = unnamed.pop(0)
    if formula is None:
        for name in _FOR_FORMULAS:
            if given[name] is not None:
                raise ArgumentError(f"""'{name}' goes with a formula, such as "y ~ group\"""")
        return None
    if len(unnamed) + (data is not None) > 1:
        raise ArgumentError("give either a formula and its data or vectors, but not both")
    data = unnamed[0] if unnamed else data
    table = None if data is None else as_data(data).in_memory()
    terms = terms_of(formula_text(formula), None if table is None else table.names)
    if terms.offsets:
        raise FormulaError("the formula of a test takes no offset")
    if terms.has_response and _is_pair(response := terms.variables[0]):
        assert isinstance(response, Call)
        columns = replace(response, function="cbind")
        terms = replace(terms, variables=(columns, *terms.variables[1:]))
    subset = given["subset"]
    caller = Scope(checked_scope(given["scope"], user_frame()[0]), [formula, subset])
    environment, na_action = Environment(table, caller), action_name(given["na_action"])
    return build_frame(table, terms, environment, na_action, {"subset": subset}).in_memory()


def _is_pair(response: Expr) -> bool:
    return isinstance(response, Call) and response.function == "Pair"


def read_samples(function: str, given: Arguments) -> Samples:
    """`x` and perhaps `y`, or a formula: ``y ~ group``, ``y ~ 1`` or ``Pair(x, y) ~ 1``."""
    paired = given.get("paired", False)
    if (frame := formula_frame(given)) is None:
        vectors = {"x": given["x"]} if given["y"] is None else {"x": given["x"], "y": given["y"]}
        x, *others = (read_numbers(function, each, name) for name, each in vectors.items())
        if paired:
            check_paired(x=given["x"], y=given["y"])
        name = " and ".join(written(function, **vectors))
        return Samples(x, others[0] if others else None, name, paired)
    if paired:
        raise ArgumentError(
            "cannot use 'paired' in formula method; write \"Pair(x, y) ~ 1\", or give two vectors"
        )
    if frame.terms.has_response and len(frame.terms.labels) == 1:
        label = frame.response_label
        value = frame.value(label)
        if label.startswith("Pair(") and isinstance(value, Matrix) and value.values.shape[1] == 2:
            return Samples(value.values[:, 0], value.values[:, 1], label, paired=True)
        return Samples(_response(frame), None, label)
    groups = frame_groups(frame, least=0)
    if len(groups.levels) != 2:
        raise DataError(
            f"grouping factor must have exactly 2 levels, but '{frame.terms.labels[1]}' has"
            f" {len(groups.levels)} in the rows in use"
        )
    x, y = (groups.values.compress(groups.codes == code) for code in (0, 1))
    return Samples(x, y, groups.name, levels=groups.levels)


def read_groups(function: str, given: Arguments, ordinal: bool = False) -> Groups:
    """`x` by `g`, a list of samples, or ``y ~ group``. `ordinal` allows an ordered factor."""
    if (frame := formula_frame(given, second="g")) is not None:
        return frame_groups(frame, ordinal=ordinal)
    x, g = given["x"], given["g"]
    if (members := members_of(x)) is None:
        check_paired(x=x, g=g)
        values = _scores(read_value(function, x, "x"), "x", ordinal)
        name = " and ".join(written(function, x=x, g=g))
        return grouped(values, as_factor(read_value(function, g, "g")), name)
    if g is not None:
        warn("'x' is a list, so ignoring argument 'g'")
    samples = [read_numbers(function, member, "x") for member in members]
    codes = np.repeat(np.arange(len(samples)), [len(sample) for sample in samples])
    factor = Factor(codes, tuple(map(str, range(len(samples)))))
    groups = grouped(np.concatenate(samples), factor, list_name(function, x))
    if len(groups.levels) < len(samples):
        raise DataError("all groups must contain data")
    return groups


def members_of(x: object) -> Sequence[object] | None:
    """The members of what stands for an R list: a frame, a dict or a list of vectors."""
    if isinstance(x, pd.DataFrame | Mapping) and len(x):
        return [member for _, member in x.items()]
    return x if isinstance(x, list | tuple) and x and not is_scalar(x[0]) else None


def frame_groups(
    frame: ModelFrame, crossed: bool = False, ordinal: bool = False, least: int = 2
) -> Groups:
    """The response by its one grouping variable or, if `crossed`, by the cells of several."""
    labels = frame.terms.labels
    if not frame.terms.has_response or len(labels) < 2:
        raise FormulaError("'formula' should be of the form response ~ group")
    if len(labels) > 2 and not crossed:
        raise FormulaError(
            "'formula' should be of the form response ~ group; for the combinations, write"
            f" interaction({', '.join(labels[1:])})"
        )
    factor = reduce(_cells, (as_factor(as_vector(frame.value(label))) for label in labels[1:]))
    return grouped(_response(frame, ordinal), factor, " by ".join(labels), least)


def _cells(a: Factor, b: Factor) -> Factor:
    """The combinations of levels that occur."""
    pairs = a.codes * float(len(b.levels)) + b.codes
    return as_factor(np.where((a.codes < 0) | (b.codes < 0), np.nan, pairs))


def _response(frame: ModelFrame, ordinal: bool = False) -> Floats:
    label = frame.response_label
    if len(values := _scores(frame.value(label), label, ordinal)) != frame.size:
        raise DataError(f"the response '{label}' must be one column")
    return values


def _scores(value: Value, name: str, ordinal: bool) -> Floats:
    if ordinal and isinstance(value, Factor) and value.ordered:
        return np.where(value.codes < 0, np.nan, value.codes)
    return numbers_of(value, name)


def grouped(values: Floats, factor: Factor, name: str, least: int = 2) -> Groups:
    """The complete rows, which must fall in `least` groups or more."""
    check_lengths(x=values, g=factor)
    if np.count_nonzero(missing := np.isnan(values) | (factor.codes < 0)):
        values, factor = values[~missing], replace(factor, codes=factor.codes[~missing])
    factor = drop_unused_levels(factor)
    if not len(values):
        raise DataError("not enough observations: no row is complete")
    if len(factor.levels) < least:
        raise DataError("all observations are in the same group")
    return Groups(values, factor.codes.astype(np.intp, copy=False), factor.levels, name)
