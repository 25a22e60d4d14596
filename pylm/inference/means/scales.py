"""The scales on which a model is linear, and the way back to the scale of the response."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from numbers import Real
from typing import NamedTuple

import numpy as np

from pylm.errors import match_choice
from pylm.fits.fit import Fit
from pylm.fits.links import EPSILON, LINKS, Link
from pylm.floats import Floats
from pylm.printing.numbers import format_number, number_text
from pylm.rlang.environment import Environment
from pylm.rlang.evaluator import evaluate
from pylm.rlang.values.coercion import as_numbers
from pylm.syntax.deparse import deparse
from pylm.syntax.terms import variable_names
from pylm.syntax.tree import Argument, Call, Chain, Expr, Number, Paren, Unary, walk

Curve = Callable[[Floats], Floats]


class Scale(NamedTuple):
    """`inverse` undoes a transformation, and `slope` is its derivative."""

    name: str
    inverse: Curve
    slope: Curve
    is_known: bool = True

    def then(self, outer: Scale) -> Scale:
        """Undo this scale, and after it `outer`."""
        return Scale(
            f"{outer.name}[{self.name}]" if outer.is_known else outer.name,
            lambda eta: outer.inverse(self.inverse(eta)),
            lambda eta: outer.slope(self.inverse(eta)) * self.slope(eta),
            outer.is_known,
        )


def _line(name: str, slope: float = 1.0, intercept: float = 0.0) -> Scale:
    return Scale(name, lambda eta: intercept + slope * eta, lambda eta: np.full_like(eta, slope))


def _logarithm(name: str, base: float) -> Scale:
    return Scale(name, lambda eta: base**eta, lambda eta: base**eta * math.log(base))


def _arcsine(eta: Floats) -> Floats:
    return np.sin(np.clip(eta, 0, math.pi / 2)) ** 2


_SCALES = (
    _line("identity"),
    # As in R, an interval with no lower end starts at the machine epsilon.
    Scale("log", lambda eta: np.where(eta == -np.inf, EPSILON, np.exp(eta)), np.exp),
    _logarithm("log2", 2),
    _logarithm("log10", 10),
    Scale("log1p", np.expm1, np.exp),
    Scale("exp", lambda eta: np.log(np.maximum(eta, 0)), np.reciprocal),
    Scale("sqrt", lambda eta: np.maximum(eta, 0) ** 2, lambda eta: 2 * np.maximum(eta, 0)),
    Scale("asin(sqrt(mu))", _arcsine, lambda eta: np.sin(2 * np.clip(eta, 0, math.pi / 2))),
)
SCALES = {scale.name: scale for scale in _SCALES}


def is_logarithm(scale: Scale) -> bool:
    """Whether it is a plain logarithm to some base, so that its differences go back to ratios."""
    return re.fullmatch(r"log[\d.]*", scale.name) is not None


def link_scale(link: Link | None) -> Scale | None:
    if link is None or link.name == "identity":
        return None
    return SCALES.get(link.name) or Scale(
        link.name, link.mean, lambda eta: link.slope(eta, link.mean(eta))
    )


def named_scale(name: str) -> Scale | None:
    name = match_choice("tran", name, list({**SCALES, **LINKS}))
    return SCALES.get(name) or link_scale(LINKS[name])


def response_scale(fit: Fit) -> Scale | None:
    """The transformation that the formula applies to the response, if any."""
    response = fit.frame.terms.variables[0]
    calls = [node for node in walk(response) if isinstance(node, Call)]
    if not calls or calls[0].function == "cbind":
        return None
    # To call 1 / log(y) the log scale would say that it cannot undo a plain logarithm.
    name = deparse(response) if calls[0].function in SCALES else calls[0].function
    if _is_nested(response):
        name = ".".join(call.function for call in calls)
    return _read(response, fit) or _line(name)._replace(is_known=False)


def _read(expr: Expr, fit: Fit) -> Scale | None:
    match expr:
        case Paren(inner):
            return _read(inner, fit)
        case Chain((Number(multiple), inner), ("*",)) | Chain((inner, Number(multiple)), ("*",)):
            return _multiple(multiple, _read(inner, fit))
        case Chain((inner, Number(divisor)), ("/",)) if divisor:
            return _multiple(1 / divisor, _read(inner, fit))
        case Chain(operands, ("+" | "-", *_)) if all(map(_is_natural_logarithm, operands)):
            return SCALES["log"]  # That of a product or a ratio, as in log(count) - log(time).
        case Unary("-", inner):
            return _multiple(-1, _read(inner, fit))
        case Call(function, arguments) if not _is_nested(expr):
            return _read_call(function, [each.value for each in arguments], fit)
    return None


def _read_call(function: str, arguments: list[Expr | None], fit: Fit) -> Scale | None:
    match arguments:
        case [Call("sqrt")] if function == "asin":
            return SCALES["asin(sqrt(mu))"]
        case [inner, Number(base)] if function == "log":
            return _shifted(_logarithm(f"log{number_text(base)}", base), inner, fit)
        case [inner, *_] if function == "scale" and inner is not None:
            return _standardisation(inner, fit)
        case [_] if function == "I":
            return SCALES["identity"]
        case [inner] if function in SCALES:
            return _shifted(SCALES[function], inner, fit)
    return None


def _is_natural_logarithm(expr: Expr) -> bool:
    return isinstance(expr, Call) and expr.function == "log" and len(expr.arguments) == 1


def _is_nested(expr: Expr) -> bool:
    """Whether it is like ``sqrt(log(y))``, of which undoing one function would not give y."""
    match expr:
        case Call(outer, (Argument(Call(inner)), *_)):
            return outer in SCALES and inner in SCALES
    return False


def _shifted(scale: Scale, argument: Expr | None, fit: Fit) -> Scale:
    """`scale`, and then any constants that `argument` adds, as in ``y + 1/2`` or ``k - y``."""
    if not (isinstance(argument, Chain) and argument.operators[0] in ("+", "-")):
        return scale
    shift, signs = 0.0, []
    for operator, operand in zip(("+", *argument.operators), argument.operands, strict=True):
        sign = 1 if operator == "+" else -1
        if (constant := _constant(operand, fit)) is None:
            signs.append(sign)
        else:
            shift += sign * constant
    if not shift:
        return scale
    sign = -1 if set(signs) == {-1} else 1
    inside = f"mu {'+' if shift > 0 else '-'} {number_text(abs(shift))}"
    inside = inside if sign > 0 else f"{number_text(shift)} - mu"
    return scale.then(_line("", sign, -sign * shift))._replace(name=f"{scale.name}({inside})")


def _constant(expr: Expr, fit: Fit) -> float | None:
    """The value of `expr`, if it is one number that owes nothing to the data."""
    captured = fit.origin.captured
    if not all(isinstance(captured.get(name), Real) for name in variable_names(expr)):
        return None
    numbers = as_numbers(evaluate(expr, Environment(None, {}, captured)).value)
    return float(numbers[0]) if len(numbers) == 1 else None


def _multiple(multiple: float, scale: Scale | None) -> Scale | None:
    if scale is None or not multiple:
        return None
    name = f"{number_text(multiple)}*{scale.name}"
    return _line("", 1 / multiple).then(scale)._replace(name=name)


def _standardisation(inner: Expr, fit: Fit) -> Scale:
    frame, origin = fit.frame.in_memory(), fit.origin
    raw = as_numbers(evaluate(inner, Environment(origin.table, {}, origin.captured)).value)
    scaled = as_numbers(frame.variables[frame.response_label].value)
    spread = float(np.nanstd(raw) / np.nanstd(scaled))
    centre = float(np.nanmean(raw) - spread * np.nanmean(scaled))
    return _line(f"scale({format_number(centre, 3)}, {format_number(spread, 3)})", spread, centre)
