"""What a part of an expression comes to, and how a function is applied to such parts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from pylm.errors import ArgumentError, DataError, FormulaError, LimitError, PylmError
from pylm.rlang.environment import Environment
from pylm.rlang.plans import Apply, Known, Lookup, Plan, Refused
from pylm.rlang.registry import FUNCTIONS, ArgumentNames, Parameter, RFunction
from pylm.rlang.values.coercion import WrongKind
from pylm.rlang.values.kinds import Matrix, Named, Text, Value, kind_of, take_rows
from pylm.rlang.values.whole import Column
from pylm.syntax import tree
from pylm.syntax.deparse import deparse

_NO_ROWS = np.empty(0, np.intp)
_NO_NUMBERS = np.empty(0)
_LONGEST_QUOTE = 200


class Operand(NamedTuple):
    """A value (None is NULL), its plan, and the names of its elements if they have any."""

    value: Value | None
    plan: Plan
    names: tuple[str, ...] | None = None


def constant(value: Value | None, names: tuple[str, ...] | None = None) -> Operand:
    return Operand(value, Known(value), names)


def without_rows(value: Value) -> Value:
    if isinstance(value, np.ndarray):
        return _NO_NUMBERS
    empty = take_rows(value, _NO_ROWS)
    return replace(empty, labels=()) if isinstance(empty, Text) else empty


def looked_up(name: str, value: Value) -> Operand:
    return Operand(value, Lookup(name, without_rows(value)))


@lru_cache(maxsize=256)
def quote(expr: tree.Expr) -> str:
    """An expression as a message shows it."""
    text = deparse(expr)
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]} ..."


def within(text: str, error: PylmError) -> PylmError:
    """The error again, saying where it arose."""
    kind = DataError if isinstance(error, WrongKind) else type(error)
    return kind(f"in {text}: {error}")


class Site:
    """A place in an expression where a function is applied. It is deparsed only if need be."""

    def __init__(self, expr: tree.Expr, environment: Environment) -> None:
        self.expr, self.environment = expr, environment

    @cached_property
    def text(self) -> str:
        return quote(self.expr)

    def column(self, operand: Operand) -> Column:
        assert operand.value is not None
        if isinstance(operand.plan, Known | Refused):
            return Column(operand.value)
        return self.environment.whole(operand.value, operand.plan)

    def all_rows(self, operand: Operand) -> Any:
        """An operand's value in full, to be frozen or used in order."""
        return None if operand.value is None else self.column(operand).collect()

    def frozen(self, value: Value | None, parts: Sequence[Operand]) -> Operand:
        """A result that took all the rows of `parts` to find, and so cannot be replayed."""
        plans = [part.plan for part in parts if not isinstance(part.plan, Known)]
        if not plans or value is None:
            return constant(value)
        return Operand(
            value, next((p for p in plans if isinstance(p, Refused)), Refused(self.text))
        )

    def call(
        self,
        function: RFunction,
        parameters: Sequence[Parameter],
        operands: Sequence[Operand],
        arguments: Sequence[tree.Argument],
    ) -> Operand:
        """Apply an R function, each operand going to the parameter in the same place."""
        try:
            inputs, settings = self._bind(function, parameters, operands, arguments)
            if function.kind == "rowwise":
                return self.rowwise(function, inputs, settings)
            if function.kind == "whole":
                result = function.apply([self.all_rows(part) for part in inputs], settings)
                value, names = _unwrap(result)
                return self.frozen(value, inputs)._replace(names=names)
            columns = [None if part.value is None else self.column(part) for part in inputs]
            outcome = function.apply(columns, settings)
            if function.kind == "summary":
                return constant(*_unwrap(outcome))
            return self.rowwise(FUNCTIONS[outcome.function], inputs, outcome.learned)
        except WrongKind as error:
            raise within(self.text, _naming(error, operands, arguments)) from None
        except PylmError as error:
            raise within(self.text, error) from None
        except MemoryError:
            raise LimitError(f"in {self.text}: there is not enough memory") from None

    def rowwise(
        self, function: RFunction, inputs: Sequence[Operand], settings: dict[str, Any]
    ) -> Operand:
        values = [part.value for part in inputs]
        value = function.apply(values, settings)
        if replays(inputs, len(value)):
            # Operators cannot fail on new rows, and to deparse each of them would be slow.
            text = self.text if settings else ""
            return Operand(
                value, Apply(function.name, tuple(p.plan for p in inputs), settings, text)
            )
        in_full = [self.all_rows(part) for part in inputs]
        if any(full is not seen for full, seen in zip(in_full, values, strict=True)):
            value = function.apply(in_full, settings)
        return self.frozen(value, inputs)

    def _bind(
        self,
        function: RFunction,
        parameters: Sequence[Parameter],
        operands: Sequence[Operand],
        arguments: Sequence[tree.Argument],
    ) -> tuple[list[Operand], dict[str, Any]]:
        settings: dict[str, Any] = {}
        given: dict[int, list[Operand]] = {}
        for parameter, operand in zip(parameters, operands, strict=True):
            if operand.value is None and not parameter.takes_null:
                raise FormulaError(f"'{parameter.r_name}' cannot be NULL")
            if isinstance(operand.value, Matrix) and not operand.value.values.shape[1]:
                raise DataError("a matrix has no columns")
            if parameter.is_input:
                given.setdefault(parameter.place, []).append(operand)
            else:
                settings[parameter.name] = self._setting(parameter, operand)
        inputs: list[Operand] = []
        for parameter in function.inputs[: max(given, default=-1) + 1]:
            inputs += given.get(parameter.place) or [_default(parameter)]
        if function.names_setting:
            dots = [a for a, p in zip(arguments, parameters, strict=True) if p.r_name == "..."]
            implied = (
                a.name or (a.value.name if isinstance(a.value, tree.Name) else None) for a in dots
            )
            settings[function.names_setting] = ArgumentNames(
                tuple(a.name for a in dots), tuple(implied)
            )
        return inputs, settings

    def _setting(self, parameter: Parameter, operand: Operand) -> object:
        try:
            return None if operand.value is None else parameter.convert(self.all_rows(operand))
        except PylmError as error:
            raise ArgumentError(f"invalid '{parameter.r_name}': {error}") from None


def replays(inputs: Sequence[Operand], rows: int) -> bool:
    """Whether a row-wise result of so many rows came from those rows and single constants."""
    varies = False
    for value, plan, _ in inputs:
        is_known = isinstance(plan, Known)
        if isinstance(plan, Refused) or (
            value is not None and len(value) != (1 if is_known else rows)
        ):
            return False
        varies = varies or not is_known
    return varies


def _default(parameter: Parameter) -> Operand:
    default: Any = parameter.default
    return constant(None if default is None else np.array([default], np.float64))


def _unwrap(result: Value | Named | None) -> tuple[Value | None, tuple[str, ...] | None]:
    return (result.value, result.names) if isinstance(result, Named) else (result, None)


def _naming(
    error: WrongKind, operands: Sequence[Operand], arguments: Sequence[tree.Argument]
) -> PylmError:
    for operand, argument in zip(operands, arguments, strict=True):
        if operand.value is error.value and argument.value is not None:
            kind = kind_of(error.value)
            article = "" if kind in ("character", "numeric", "logical") else "a "
            what = f"'{quote(argument.value)}' is {article}{kind}"
            return DataError(f"{what}, where {error.needed} are needed")
    return error
