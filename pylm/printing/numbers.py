"""R's rules for writing and rounding numbers. NaN stands for R's NA."""

import math
import sys
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pylm.settings import current

_FEW = 64  # so few numbers that NumPy costs more than it saves
_DOUBLE_DIGITS = 15
_EPSILON = sys.float_info.epsilon
_LARGEST_EXACT_POWER = 27  # in the extended precision with which R counts digits
_LARGEST_POWER = 308
_POWERS_OF_TEN = np.array([float(10**power) for power in range(_LARGEST_POWER + 1)])


def format_numbers(
    values: ArrayLike, digits: int | None = None, *, nsmall: int = 0, na: str = "NA"
) -> list[str]:
    """R's ``format`` of a double vector: one notation, one count of decimals, one width."""
    # Adding zero drops the sign of -0.0, which R never shows.
    numbers: list[float] = (np.asarray(values, dtype=float).ravel() + 0.0).tolist()
    finite = list(filter(math.isfinite, numbers))
    width, notation = _notation(finite, digits, nsmall) if finite else (0, "f")
    if len(finite) < len(numbers):
        width = max(width, *(len(_non_finite(x, na)) for x in numbers if not math.isfinite(x)))
    template = f"%{width}{notation}"
    return [template % x if math.isfinite(x) else _non_finite(x, na).rjust(width) for x in numbers]


def format_number(value: float, digits: int | None = None) -> str:
    """One number, as R's ``format`` writes it."""
    value = float(value) + 0.0
    if not math.isfinite(value):
        return _non_finite(value)
    return format(value, _notation([value], digits)[1])


def number_text(value: float) -> str:
    """One number, as R's ``as.character`` and ``deparse`` write it."""
    return format_number(value, _DOUBLE_DIGITS)


def format_c(value: float, digits: int, *, width: int = 0, na: str = "NA") -> str:
    """R's ``formatC(value, digits=digits)``: C's ``%g``, by default `digits` + 1 wide."""
    text = f"{value:.{digits}g}" if math.isfinite(value) else _non_finite(value, na)
    return text.rjust(width or digits + 1)


def format_pvalues(values: ArrayLike, digits: int | None = None) -> list[str]:
    """R's ``format.pval``: small and large values are formatted apart, and the tiniest as "<"."""
    digits = digits or max(1, current().digits - 2)
    pvalues: list[float] = np.asarray(values, dtype=float).ravel().tolist()
    smallest_fixed_power = -4 if digits > 1 else -3
    groups: dict[bool, list[float]] = {}
    for p in pvalues:
        if p >= _EPSILON:
            groups.setdefault(p > 0 and math.log10(p) >= smallest_fixed_power, []).append(p)
    texts: dict[float, str] = {}
    for group in groups.values():
        texts.update(zip(group, format_numbers(group, digits), strict=True))
    bound = _below_epsilon(digits, max(map(len, texts.values()), default=0))
    return [bound if p < _EPSILON else texts.get(p, "NA") for p in pvalues]


def _below_epsilon(digits: int, room: int) -> str:
    """The text for the tiniest p-values, kept short if the others take only `room` characters."""
    digits = max(1, digits - 2)
    if room and digits + 6 > room:
        digits = max(1, room - 7)
    return ("<" if digits == 1 and room <= 6 else "< ") + format_number(_EPSILON, digits)


def _non_finite(value: float, na: str = "NA") -> str:
    return na if math.isnan(value) else "Inf" if value > 0 else "-Inf"


def _notation(finite: Sequence[float], digits: int | None, nsmall: int = 0) -> tuple[int, str]:
    """The width and the ``printf`` conversion that show each number to `digits` digits.

    Trailing zeros need no showing, and fixed notation wins unless it is the wider.
    """
    settings = current()
    digits = digits or settings.digits
    shapes = _shapes(finite, digits)
    mantissa_decimals = max(shapes)[0] - 2
    decimals = max(0, *(length - 2 - int(power) for length, power in shapes))
    low, high = min(finite), max(finite)
    whole = max(_whole_width(low, digits), _whole_width(high, digits))
    exponent_width = 1 + max(len(power) for _, power in shapes)
    scientific = (low < 0) + 1 + _fraction_width(mantissa_decimals) + exponent_width
    if whole + _fraction_width(decimals) > scientific + settings.scipen:
        return scientific, f".{mantissa_decimals}e"
    decimals = max(decimals, nsmall)
    return whole + _fraction_width(decimals), f".{decimals}f"


def _shapes(finite: Sequence[float], digits: int) -> set[tuple[int, str]]:
    """The lengths of mantissa, with their exponents, that decide how numbers are written."""
    template, end = f"%#.{digits - 1}e", digits + 1
    sizes = np.unique(np.abs(finite)).tolist() if len(finite) > _FEW else sorted(map(abs, finite))
    shapes = set()
    for size in (sizes[-1], *sizes):
        text = template % size
        length = len(text[:end].rstrip("0"))
        shapes.add((length, text[end + 1 :]))
        # Once a number needs every digit, no larger one can need more decimals.
        if length == end and 0 < size < sizes[-1]:
            break
    return shapes


def _whole_width(value: float, digits: int) -> int:
    """The room left of the point, allowing for a carry such as 99.99 to 100."""
    power = int(f"{value:.{digits - 1}e}".partition("e")[2])
    # Fixed notation shows every whole digit, so there 9996 does not carry as 1e+04 does.
    if digits <= power <= _LARGEST_EXACT_POWER:
        return len(f"{value:.0f}")
    return (value < 0) + max(1, power + 1)


def _fraction_width(decimals: int) -> int:
    return decimals + (decimals > 0)


def r_round(values: ArrayLike, digits: ArrayLike = 0) -> NDArray[np.float64]:
    """R's ``round``: the nearer of the two candidates as doubles, the even one in a tie."""
    numbers = np.asarray(values, dtype=float)
    places = np.floor(np.asarray(digits, dtype=float) + 0.5)
    if places.ndim == 0 and places == 0:
        return np.asarray(np.rint(numbers))
    size = np.abs(numbers)
    with np.errstate(all="ignore"):
        scale = _power_of_ten(places)
        scale = np.where(places < 0, 1 / scale, scale)
        scaled = size * scale
        floor = np.floor(scaled)
        down, up = floor / scale, np.ceil(scaled) / scale
        below, above = size - down, up - size
        nearer = np.where((below < above) | ((below == above) & (floor % 2 == 0)), down, up)
        magnitude = (np.frexp(size)[1] - 0.5) * math.log10(2)
        untouched = (places + magnitude > _DOUBLE_DIGITS) | (places > _LARGEST_POWER)
    return np.where(untouched & (places != 0), numbers, np.copysign(nearer, numbers))


def signif(values: ArrayLike, digits: ArrayLike = 6) -> NDArray[np.float64]:
    """R's ``signif``: round to `digits` significant digits."""
    numbers = np.asarray(values, dtype=float)
    kept = np.maximum(np.floor(np.asarray(digits, dtype=float) + 0.5), 1)
    with np.errstate(all="ignore"):
        places = kept - 1 - np.floor(np.log10(np.abs(numbers)))
        # The tiniest numbers need a scale past the largest double, so it comes in two parts.
        scale = _power_of_ten(places)
        rest = _power_of_ten(np.maximum(places - _LARGEST_POWER, 0))
        rounded = np.where(
            places > 0,
            np.rint(numbers * scale * rest) / scale / rest,
            np.rint(numbers / scale) * scale,
        )
    return np.where((kept > 22) | np.isinf(places) | np.isinf(rounded), numbers, rounded)


def _power_of_ten(powers: NDArray[np.float64]) -> NDArray[np.float64]:
    """10 to the size of `powers`, correctly rounded, up to the largest that a double holds."""
    exact = _POWERS_OF_TEN[np.fmin(np.abs(powers), _LARGEST_POWER).astype(np.intp)]
    return np.where(np.isnan(powers), np.nan, exact)


def zapsmall(values: ArrayLike, digits: int | None = None) -> NDArray[np.float64]:
    """R's ``zapsmall``: round away what is negligible beside the largest value."""
    numbers = np.asarray(values, dtype=float)
    digits = digits or current().digits
    largest = np.fmax.reduce(np.abs(numbers), axis=None, initial=0.0)
    return r_round(numbers, max(0.0, digits - math.log10(largest)) if largest > 0 else digits)
