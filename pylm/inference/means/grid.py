"""The reference grid: every combination of the factors, with each covariate at chosen values."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pylm.arguments import one_number
from pylm.design.designs import Design
from pylm.design.encodings import Categorical
from pylm.design.frames import OFFSET, ModelFrame, assemble
from pylm.errors import ArgumentError, DataError, did_you_mean
from pylm.fits.dispatch import refuse
from pylm.fits.fit import Fit
from pylm.fits.grid_basis import GridBasis, linear_basis
from pylm.fits.linear import LinearFit, ScoredFit
from pylm.fits.parametric import ParametricFit
from pylm.fits.several import SeveralFits
from pylm.floats import Floats, as_floats
from pylm.inference.means.estimates import Estimates, check_size
from pylm.inference.means.nesting import chosen_nesting, rows_that_exist
from pylm.inference.means.scales import link_scale, named_scale, response_scale
from pylm.inference.means.variables import Variable, crossed, known_names, row_count
from pylm.inference.side_variables import on_rows_in_use
from pylm.inference.uncertainty.covariance import chosen_covariance
from pylm.matching import call_matched
from pylm.rlang.environment import Environment
from pylm.rlang.evaluator import Evaluated, evaluate_as_learned, replay
from pylm.rlang.plans import Lookup, flatten, variables_read
from pylm.rlang.python_data.columns import to_value
from pylm.rlang.python_data.tables import Table
from pylm.rlang.values.coercion import (
    as_factor,
    as_numbers,
    as_text,
    conform,
    drop_unused_levels,
    respelled,
    strings_of,
)
from pylm.rlang.values.kinds import Codes, Factor, Logical, Matrix, Text, Times, Value, take_rows


class GridOptions(NamedTuple):
    """The arguments of `emmeans` that shape the grid. ``...`` has the nesting detected."""

    at: Any = None
    cov_reduce: Any = True
    cov_keep: Any = 2
    nesting: Any = ...
    offset: Any = None
    tran: str | None = None
    regrid: str = "none"
    vcov: Any = None


class ReferenceGrid:
    """The points at which a fit is evaluated. `model_options` go to the fit's own basis."""

    def __init__(self, fit: Any, options: GridOptions, model_options: Mapping[str, Any]) -> None:
        self.fit, self.options, self.model_options = fit, options, model_options
        self.design = _design(fit)
        self.frame = fit.frame.in_memory()
        self.sources: dict[str, str] = {}
        self.data = self._read_data()
        self.at = _by_name("at", {} if options.at is None else options.at, self.data)
        self.is_factor = self._factors()
        self.constants: dict[str, Value] = {}
        self.variables: Mapping[str, Variable] = {}
        levels, observed = self._levels()
        shape = [len(each) for each in levels.values()]
        largest = max(levels, key=lambda name: len(levels[name]), default="")
        advice = f"; use at= to choose fewer levels of '{largest}'"
        check_size("the reference grid", math.prod(shape), self._width + len(shape), advice)
        places = np.indices(shape[::-1]).reshape(len(shape), math.prod(shape))[::-1]
        self.variables = {name: Variable(places[k], levels[name]) for k, name in enumerate(levels)}
        self.counts = self._counts(observed)
        self.terms = [frozenset().union(*map(self._inputs, t)) for t in self.design.terms.terms]
        self.nesting = chosen_nesting(options.nesting, observed, self.terms, levels)

    def estimates(self, changed: Mapping[str, Value] | None = None) -> Estimates:
        """The predictions at the points, where some variables may be given `changed` values."""
        basis, options = self._basis(changed or {}), self.options
        variables = self._shown_variables()
        for name, labels in basis.factors.items():
            variables = crossed(variables, {name: Variable.of_labels(labels)})
        size = row_count(variables)
        offsets = np.zeros(size) if basis.offset is None else np.resize(basis.offset, size)
        if not np.isfinite(basis.functions).all() or not np.isfinite(offsets).all():
            raise _undefined()
        link, transformation = link_scale(basis.link), response_scale(self.fit)
        if options.tran is not None:
            named = named_scale(options.tran)
            if link is None:
                transformation = named
            elif named is None or named.name != link.name:
                raise ArgumentError(
                    f"'tran' would take the place of the fit's {link.name} link; for a transformed"
                    " response under a link, write the transformation in the formula"
                )
        grid = Estimates(
            basis._replace(functions=np.empty(0), offset=None),
            variables,
            basis.functions,
            offsets,
            np.resize(self.counts, size),
            basis.estimate_name,
            link,
            None if basis.factors and not isinstance(self.fit, SeveralFits) else transformation,
            basis.response_name,
            self.nesting,
            self.terms,
        )
        if self.nesting:
            grid = grid.on_rows(rows_that_exist(grid.variables, grid.counts, self.nesting))
        return grid.regridded(options.regrid)

    def _shown_variables(self) -> Mapping[str, Variable]:
        """As in R, numbers that `at` picks for a factor become text, if other variables vary."""
        size = row_count(self.variables)
        return {
            name: Variable.of_labels(variable.labels)
            if name in self.at and name in self.is_factor and 1 < len(variable.levels) < size
            else variable
            for name, variable in self.variables.items()
        }

    @property
    def _width(self) -> int:
        return max(len(self.design.column_names), len(getattr(self.fit, "estimates", ())))

    def _read_data(self) -> dict[str, Value]:
        """The variables from which the predictors are computed, on the fitted rows."""
        frame, origin = self.frame, self.fit.origin
        plans = [frame.variables[label].plan for label in self._labels()]
        lookups = {s.name: s for plan in plans for s in flatten(plan) if isinstance(s, Lookup)}
        short = [source.rpartition("$")[2] for source in lookups]
        environment, data = Environment(origin.table, {}, origin.captured), {}
        for name, (source, lookup) in zip(short, lookups.items(), strict=True):
            name = name if short.count(name) == 1 else source
            whole = frame.variables.get(source) or evaluate_as_learned(lookup, environment)
            self.sources[source], data[name] = name, on_rows_in_use(name, whole.value, frame)
        return data

    def _labels(self) -> list[str]:
        """The model's variables, less an offset that is an argument, which is held at its mean."""
        labels = self.design.labels(self.frame)
        return [label for label in self.design.terms.labels if label in labels]

    def _inputs(self, position: int) -> list[str]:
        plan = self.frame.variables[self.design.terms.labels[position]].plan
        return [self.sources[source] for source in variables_read(plan)]

    def _factors(self) -> set[str]:
        """The variables that keep all their values: the factors, and those made into factors."""
        names = {n for n, value in self.data.items() if isinstance(value, Factor | Text | Logical)}
        for position, encoding in zip(
            self.design.terms.predictors, self.design.encodings, strict=True
        ):
            is_test = isinstance(self.frame.variables[encoding.label].value, Logical)
            if isinstance(encoding, Categorical) and not is_test:
                names.update(self._inputs(position))
        return names

    def _levels(self) -> tuple[dict[str, Value], dict[str, Variable]]:
        """Each variable's levels, and for the factors each fitted row's place, or -1."""
        reduce, levels, observed = self.options.cov_reduce, {}, {}
        reducers = dict.fromkeys(self.data, reduce)
        if isinstance(reduce, Mapping):
            reducers = _by_name("cov_reduce", reduce, self.data)
        keep = np.ravel(np.array([] if (k := self.options.cov_keep) is None else k, object))
        most = max((int(each) for each in keep if str(each).isdigit()), default=0)
        kept = known_names("cov_keep", [e for e in keep if not str(e).isdigit()], self.data)
        for name, value in self.data.items():
            reducer = reducers.get(name, True)
            if isinstance(value, Matrix) and value.values.shape[1] > 1:
                if name in self.at:
                    raise ArgumentError(f"'at' cannot set '{name}', which is a matrix")
                self.constants[name] = replace(value, values=value.values.mean(0, keepdims=True))
            elif name in self.is_factor:
                observed[name] = _factor(name, value, self.at.get(name))
            elif name in self.at:
                levels[name] = _covariate_at(name, value, self.at[name])
            elif name in kept or reducer is False or _has_at_most(most, as_numbers(value)):
                observed[name] = _factor(name, value, None)
            else:
                levels[name] = _reduced(value, reducer)
            if name in observed:
                levels[name] = observed[name].levels
        return levels, observed

    def _counts(self, observed: Mapping[str, Variable]) -> Floats:
        """The weight of the fitted rows at each point. Only the factors tell points apart."""
        cells, points = np.zeros(self.frame.size, np.intp), np.zeros(row_count(self.variables), int)
        # The prior weights of a binomial fit include its numbers of trials.
        weights = self.fit.row_weights if isinstance(self.fit, ScoredFit) else self.frame.weights
        size = 1
        for name, (codes, levels) in observed.items():
            cells += np.maximum(codes, 0, dtype=np.intp) * size
            points += self.variables[name].codes * size
            size *= len(levels)
            if name in self.at:
                weights = (codes >= 0) * (1.0 if weights is None else weights)
        return np.bincount(cells, weights, size)[points].astype(float)

    def _basis(self, changed: Mapping[str, Value]) -> GridBasis:
        fit, vcov, points = self.fit, self.options.vcov, self._points(changed)
        if vcov is not None and not isinstance(fit, ParametricFit):
            raise ArgumentError(f"'vcov' does not apply to {fit.description}")
        covariance = None if vcov is None else chosen_covariance(fit, vcov)
        general = _stacked_basis if isinstance(fit, SeveralFits) else linear_basis
        method: Any = getattr(type(fit), "own_grid_basis", general)
        called = f"emmeans() for {fit.description}"
        basis: GridBasis = call_matched(
            method, (fit, points, covariance), self.model_options, called
        )
        if self.options.offset is not None and not self.design.offset_labels(self.frame):
            shift = one_number("offset", self.options.offset)
            return basis._replace(
                offset=np.add(0 if basis.offset is None else basis.offset, [shift])
            )
        return basis

    def _points(self, changed: Mapping[str, Value]) -> ModelFrame:
        """The model frame of the grid."""
        frame, size = self.frame, row_count(self.variables)
        values = {name: variable.value for name, variable in self.variables.items()}
        values |= {n: take_rows(v, np.zeros(size, int)) for n, v in self.constants.items()}
        values |= changed
        table = _Values({source: values[name] for source, name in self.sources.items()})
        variables = {}
        for label in self._labels():
            plan = frame.variables[label].plan
            variables[label] = Evaluated(replay(plan, table), plan)
        for k, label in enumerate(self.design.offset_labels(frame)):
            if self.options.offset is not None:
                offset = 0.0 if k else one_number("offset", self.options.offset)
            elif label == OFFSET:
                offset = float(frame.numbers(OFFSET).mean())
            else:
                continue
            variables[label] = frame.variables[label]._replace(value=np.full(size, offset))
        points = assemble(frame.terms, variables, pd.RangeIndex(size), None, "na.omit")
        if points.omitted or points.infinite:
            raise _undefined()
        return points


class _Values(Table):
    """Columns that are R's values already, for `replay` to read."""

    def __init__(self, values: Mapping[str, Value]) -> None:
        self._name_columns(values)
        self._by_name = values

    def column(self, name: str) -> Value:
        return self._by_name[name]


def _design(fit: Any) -> Design:
    if hasattr(type(fit), "own_grid_design"):
        design: Design = fit.own_grid_design()
    elif isinstance(fit, SeveralFits) and isinstance(fit, ParametricFit):
        design = fit.fits[0].design
    elif isinstance(fit, LinearFit) or (isinstance(fit, Fit) and hasattr(fit, "own_grid_basis")):
        design = fit.design  # type: ignore[attr-defined]
    else:
        refuse("emmeans", fit)
    return design


def _stacked_basis(fit: Any, points: ModelFrame, covariance: Any) -> GridBasis:
    """Several responses are the levels of one more factor."""
    bases = [linear_basis(member, points, None) for member in fit.fits]
    first, identity = bases[0], np.eye(len(bases))
    null = first.null_space
    return first._replace(
        functions=np.kron(identity, first.functions).astype(float),
        coefficients=np.concatenate([basis.coefficients for basis in bases]),
        covariance=np.nan_to_num(fit.covariance() if covariance is None else covariance.matrix),
        null_space=None if null is None else np.kron(identity, null).astype(float),
        column_lengths=np.resize(first.column_lengths, len(bases) * len(first.coefficients)),
        factors={"rep.meas": [name or str(k) for k, name in enumerate(fit.names, 1)]},
    )


def _undefined() -> DataError:
    return DataError("a predictor is missing or infinite at a point of the grid; check 'at'")


def _by_name(argument: str, given: object, known: Mapping[str, object]) -> dict[str, Any]:
    if not isinstance(given, Mapping):
        raise ArgumentError(f"'{argument}' must be a dict, by variable, not {type(given).__name__}")
    known_names(argument, list(given), known)
    return dict(given)


def _factor(name: str, value: Value, chosen: object) -> Variable:
    """The values that occur, or the `chosen` ones among them, and each row's place."""
    factor = drop_unused_levels(as_factor(value))
    codes: Codes = factor.codes
    example = np.empty(len(factor.levels), np.intp)
    example[codes] = np.arange(len(codes))
    labels = factor.levels
    if chosen is not None:
        asked = [respelled(str(s), labels) for s in strings_of(as_text(to_value(chosen, name)))]
        for label in asked or [""]:
            if label not in labels:
                hint = did_you_mean(label, labels)
                raise ArgumentError(f"'at': '{name}' has no fitted level '{label}'{hint}")
        picked = [labels.index(label) for label in dict.fromkeys(asked)]
        places = np.full(len(labels), -1)
        places[picked] = np.arange(len(picked))
        codes, example, labels = places[codes], example[picked], tuple(dict.fromkeys(asked))
    if isinstance(value, Factor | Text):
        return Variable(codes, Factor(np.arange(len(labels)), labels))
    return Variable(
        codes, take_rows(as_numbers(value) if isinstance(value, Matrix) else value, example)
    )


def _covariate_at(name: str, value: Value, chosen: object) -> Value:
    if isinstance(value, Times):
        return conform(to_value(chosen, name), value, name)
    if not len(numbers := as_floats(f"at: {name}", chosen)):
        raise ArgumentError(f"'at' gives '{name}' no value")
    return np.asarray(pd.unique(numbers))


def _has_at_most(count: int, numbers: Floats) -> bool:
    """Whether there are at most `count` distinct numbers. The first few rows usually settle it."""
    return len(set(numbers[:100].tolist())) <= count and len(pd.unique(numbers)) <= count


def _reduced(value: Value, reducer: Callable[[Floats], Sequence[float]] | bool) -> Value:
    numbers = as_numbers(value)
    if reducer is not True and not callable(reducer):
        raise ArgumentError(
            "'cov_reduce' must be a function, True, False or a dict of them; pylm takes no formula"
        )
    reduced = as_floats(
        "cov_reduce", reducer(numbers.copy()) if callable(reducer) else numbers.mean()
    )
    distinct = np.asarray(pd.unique(reduced))
    return replace(value, values=distinct) if isinstance(value, Times) else distinct
