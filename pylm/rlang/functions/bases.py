"""Polynomial bases and scaling: ``poly``, ``polym`` and ``scale``."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd

from pylm.errors import ArgumentError, DataError, LimitError
from pylm.floats import Floats
from pylm.rlang.functions.orthogonal import (
    MAX_ORTHOGONAL_DEGREE,
    Recurrence,
    condense,
    evaluate,
    learn,
)
from pylm.rlang.registry import Step, learned, rowwise
from pylm.rlang.values.coercion import as_matrix, as_numbers
from pylm.rlang.values.kinds import Logical, Matrix, Value, logical
from pylm.rlang.values.whole import Column, derived

MAX_DEGREE = 100
MAX_PRODUCTS = 20_000
_TRUE = logical(np.array([True]))


def checked_degree(degree: float) -> int:
    if not degree >= 1:
        raise ArgumentError("'degree' must be at least 1")
    if degree > MAX_DEGREE:
        raise LimitError(f"a 'degree' of {degree:,.0f} passes the limit of {MAX_DEGREE}")
    return int(degree)


def _columns(value: Value) -> Floats:
    """A vector's or a matrix's columns, one in each row."""
    return as_matrix(value).values.T


def _column(place: int, value: Value) -> Floats:
    return as_matrix(value).values[:, place]


@learned("poly")
def poly(
    x: Column, /, *more: Column, degree: float = 1, raw: bool = False, simple: bool = False
) -> Step:
    if not more or len(more[-1].example) != 1 or sum(more[-1].gather(len)) != 1:
        return _polynomials([x, *more], degree, raw)
    if len(more) > 1:
        raise ArgumentError("arguments must have the same length; name the degree: degree = 2")
    return _polynomials([x], as_numbers(more[0].example)[0], raw)


@learned("polym")
def polym(x: Column, /, *more: Column, degree: float = 1, raw: bool = False) -> Step:
    return _polynomials([x, *more], degree, raw)


def _polynomials(inputs: Sequence[Column], asked: float, raw: bool) -> Step:
    degree = checked_degree(asked)
    variables = sum(len(_columns(x.example)) for x in inputs)
    if not variables:
        raise DataError("a matrix has no columns")
    if (count := math.comb(variables + degree, degree) - 1) > MAX_PRODUCTS:
        raise LimitError(f"{count:,} polynomial columns pass the limit of {MAX_PRODUCTS:,}")
    recurrences = None if raw else [each for x in inputs for each in _recurrences(x, degree)]
    return Step("<poly>", inputs=len(inputs), degree=degree, recurrences=recurrences)


def _recurrences(x: Column, degree: int) -> Iterator[Recurrence]:
    def summarise(part: Value) -> list[tuple[float, Floats, Floats]]:
        columns = _columns(part)
        if not np.isfinite(columns).all():
            raise DataError("missing values are not allowed in 'poly', nor are infinite ones")
        return [condense(column, degree) for column in columns]

    if degree > MAX_ORTHOGONAL_DEGREE:
        raise LimitError(
            f"the 'degree' of orthogonal polynomials is at most {MAX_ORTHOGONAL_DEGREE}"
        )
    for parts in zip(*x.gather(summarise), strict=True):
        if (recurrence := learn(parts, degree)) is None:
            raise DataError("'degree' must be less than number of unique points")
        yield recurrence


@rowwise("<poly>")
def _basis(
    *values: Value, inputs: int, degree: int, recurrences: list[Recurrence] | None
) -> Matrix:
    # A degree given by position follows the variables among `values`.
    variables = [column for value in values[:inputs] for column in _columns(value)]
    if len({len(x) for x in variables}) > 1:
        raise DataError("arguments must have the same length")
    if recurrences is None:
        bases = [_powers(x, degree) for x in variables]
    else:
        bases = [evaluate(*pair) for pair in zip(recurrences, variables, strict=True)]
    if len(bases) == 1:
        return Matrix(bases[0].T, tuple(str(power + 1) for power in range(degree)))
    exponents = _exponents(len(bases), degree)[1:]
    products = np.ones((len(exponents), len(variables[0])))
    for product, powers in zip(products, exponents, strict=True):
        for basis, power in zip(bases, powers, strict=True):
            if power:
                product *= basis[power - 1]
    return Matrix(products.T, tuple(".".join(map(str, powers)) for powers in exponents))


def _powers(x: Floats, degree: int) -> Floats:
    """Each is rounded once: the errors of repeated products would cost a raw fit its digits."""
    powers = np.empty((degree, len(x)))
    powers[0] = x
    np.multiply(x, x, out=powers[1:2])
    if degree > 2:
        # NumPy's vectorised power is many times slower on negative numbers.
        np.power(np.abs(x), np.arange(3.0, degree + 1)[:, None], out=powers[2:])
        np.copysign(powers[2::2], x, out=powers[2::2])
    return powers


def _exponents(variables: int, degree: int) -> list[tuple[int, ...]]:
    """All that sum to at most `degree`, the first varying fastest."""
    found: list[tuple[int, ...]] = [()]
    for _ in range(variables):
        found = [(first, *rest) for rest in found for first in range(degree - sum(rest) + 1)]
    return found


@learned("scale")
def scale(x: Column, /, center: Value = _TRUE, scale: Value = _TRUE) -> Step:
    width = len(_columns(x.example))
    shift, spread = _given(center, "center", width, 0), _given(scale, "scale", width, 1)
    if shift is None or spread is None:
        moments = [derived(partial(_column, place), x).moments() for place in range(width)]
        counts, _, means, squares = np.array(moments, np.float64).reshape(width, 4).T
        shift = means if shift is None else shift
        if spread is None:
            spread = np.sqrt((squares + counts * (means - shift) ** 2) / np.maximum(counts - 1, 1))
    return Step("<scale>", shift=shift, spread=spread)


def _given(setting: Value, name: str, width: int, neutral: float) -> Floats | None:
    """A number for each column, or None where they are to be learned."""
    if setting is _TRUE:
        return None
    if isinstance(setting, Logical) and len(setting) == 1 and (wanted := setting[0]) is not pd.NA:
        return None if wanted else np.full(width, float(neutral))
    if len(numbers := as_numbers(setting)) != width:
        raise ArgumentError(f"length of '{name}' must equal the number of columns of 'x'")
    return numbers


@rowwise("<scale>")
def _scaled(x: Value, /, shift: Floats, spread: Floats) -> Matrix:
    columns = np.subtract(_columns(x), shift[:, None], order="C")
    columns /= spread[:, None]
    return Matrix(columns.T, x.column_names if isinstance(x, Matrix) else None)
