"""R's mathematical functions, and its distribution functions."""

import inspect
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np
from scipy import special

from pylm.distributions.catalogue import BY_NAME
from pylm.errors import DataError, warn
from pylm.floats import Floats
from pylm.printing.numbers import r_round, signif
from pylm.rlang.registry import rowwise
from pylm.rlang.values.coercion import in_units_of, refuse_dates
from pylm.rlang.values.kinds import Value
from pylm.rlang.values.recycling import cell_by_cell


def _gamma(x: Floats) -> Floats:
    return np.where(x == 0, np.nan, special.gamma(x))


# These also apply to a duration, and keep its unit.
_KEEPING_UNITS = {"abs": np.abs, "floor": np.floor, "ceiling": np.ceil, "trunc": np.trunc}
_TRIGONOMETRIC = ("sin", "cos", "tan", "sinh", "cosh", "tanh")
_OF_ONE_NUMBER: dict[str, Callable[[Floats], Floats]] = {
    **_KEEPING_UNITS,
    **{name: getattr(np, name) for name in ("sqrt", "exp", "expm1", "log2", "log10", "log1p")},
    **{name: getattr(np, name) for name in ("sign", *_TRIGONOMETRIC)},
    **{f"a{name}": getattr(np, f"arc{name}") for name in _TRIGONOMETRIC},
    "sinpi": lambda x: special.sindg(180 * np.fmod(x, 2)),
    "cospi": lambda x: special.cosdg(180 * np.fmod(x, 2)),
    "gamma": _gamma,
    "lgamma": lambda x: special.gammaln(np.where(np.isinf(x), np.inf, x)),
    "digamma": lambda x: np.where(x == 0, np.nan, special.digamma(x)),
    "trigamma": lambda x: special.polygamma(1, x),
    "factorial": lambda x: _gamma(x + 1),
    "lfactorial": lambda x: special.gammaln(x + 1),
}


def _compute(function: Callable[..., Floats], *values: Value) -> Value:
    """Apply a function to each cell, and warn, as R does, if it makes a NaN from numbers."""

    def with_warning(*cells: Floats) -> Floats:
        result = function(*cells)
        undefined = np.isnan(result)
        if undefined.any() and (undefined & ~reduce(np.logical_or, map(np.isnan, cells))).any():
            warn("NaNs produced")
        return result

    refuse_dates(*values)
    return cell_by_cell(with_warning, *values)


def _of_one_number(name: str, x: Value, /) -> Value:
    result = _compute(_OF_ONE_NUMBER[name], x)
    return in_units_of(x, result) if name in _KEEPING_UNITS else result


for _name in _OF_ONE_NUMBER:
    rowwise(_name)(partial(_of_one_number, _name))


@rowwise("log", "logb")
def log(x: Value, base: Value | None = None, /) -> Value:
    return _compute(np.log, x) if base is None else _compute(_log_to_base, x, base)


def _log_to_base(x: Floats, base: Floats) -> Floats:
    # The bases 2 and 10 have their own functions, which are exact at whole powers.
    exact: dict[float, np.ufunc] = {2: np.log2, 10: np.log10}
    if base.size == 1 and base.item() in exact:
        return np.asarray(exact[base.item()](x))
    return np.select([base == 2, base == 10], [np.log2(x), np.log10(x)], np.log(x) / np.log(base))


def rounded(function: Callable[..., Floats], x: Value, digits: Value | None = None, /) -> Value:
    return in_units_of(x, _compute(function, x, *([] if digits is None else [digits])))


ROUNDINGS: dict[str, Callable[..., Floats]] = {"round": r_round, "signif": signif}
for _name, _rounding in ROUNDINGS.items():
    rowwise(_name)(partial(rounded, _rounding))


@rowwise("atan2")
def atan2(y: Value, x: Value, /) -> Value:
    return _compute(np.arctan2, y, x)


@rowwise("beta")
def beta(a: Value, b: Value, /) -> Value:
    return _compute(lambda a, b: np.exp(_log_beta(a, b)), a, b)


@rowwise("lbeta")
def lbeta(a: Value, b: Value, /) -> Value:
    return _compute(_log_beta, a, b)


def _log_beta(a: Floats, b: Floats) -> Floats:
    return np.where((a < 0) | (b < 0), np.nan, special.betaln(a, b))


@rowwise("choose")
def choose(n: Value, k: Value, /) -> Value:
    return _compute(_choose, n, k)


@rowwise("lchoose")
def lchoose(n: Value, k: Value, /) -> Value:
    return _compute(_log_choose, n, k)


def _choose(n: Floats, k: Floats) -> Floats:
    k = np.rint(k)
    ways = np.where(n < 0, (-1.0) ** k * special.binom(k - n - 1, k), special.binom(n, k))
    return np.where((k < 0) & ~np.isnan(n), 0, np.where(n == np.rint(n), np.rint(ways), ways))


def _log_choose(n: Floats, k: Floats) -> Floats:
    ways, k = np.abs(_choose(n, k)), np.rint(k)
    n = np.where(n < 0, k - n - 1, n)
    return np.where(np.isinf(ways), -np.log1p(n) - special.betaln(n - k + 1, k + 1), np.log(ways))


def _register_distribution(name: str, function: Callable[..., Any]) -> None:
    """Register a d, p or q function. Its numeric arguments may vary by row; its flags may not."""

    def run(*numbers: Value | None, **switches: bool) -> Value:
        def on_cells(*cells: Floats) -> Floats:
            given = iter(np.broadcast_arrays(*cells))
            arguments = [None if number is None else next(given) for number in numbers]
            return np.asarray(function(*arguments, **switches))

        return cell_by_cell(on_cells, *(number for number in numbers if number is not None))

    parameters = [
        parameter.replace(annotation=bool)
        if isinstance(parameter.default, bool)
        else parameter.replace(
            kind=parameter.POSITIONAL_ONLY,
            annotation=Value | None if parameter.default is None else Value,
        )
        for parameter in inspect.signature(function).parameters.values()
    ]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    rowwise(name)(run)


for _name, _distribution in BY_NAME.items():
    _register_distribution(_name, _distribution)


def box_cox(logs: Floats | float, power: float) -> Floats:
    """(x^power - 1) / power, from the logarithms of x (Box and Cox 1964)."""
    return np.asarray(np.expm1(power * logs) / power if power else logs)


@rowwise("bcPower")
def bc_power(U: Floats, /, lambda_: float) -> Floats:
    if (U <= 0).any():
        raise DataError("First argument must be strictly positive.")
    return box_cox(np.log(U), lambda_)
