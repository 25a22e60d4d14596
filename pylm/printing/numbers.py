"""R's rules for writing and rounding numbers. NaN stands for R's NA.

Mächler, M. (2020). Rounding to decimal digits in binary. Vignette of the R package round.
"""

import math
import sys
from collections.abc import Sequence
from itertools import accumulate

import numpy as np
from numpy.typing import ArrayLike

from pylm.floats import Floats
from pylm.settings import current

_FEW = 64  # Up to this many numbers, Python sorts faster than NumPy.
_DOUBLE_DIGITS = 15
_EPSILON = sys.float_info.epsilon
_LARGEST_EXACT_POWER = 27  # R counts digits in extended precision, which holds 1e27 exactly.
_LARGEST_POWER = 308
_MOST_DIGITS = 22
# Rounding gives R's last bit only if the powers past 1e22 are products of repeated squares.
_SQUARES = list(accumulate(range(8), lambda square, _: square * square, initial=10.0))
_POWERS_OF_TEN = np.array(
    [
        math.prod(square for bit, square in enumerate(_SQUARES) if power >> bit & 1)
        for power in range(_LARGEST_POWER + 1)
    ]
)


def format_numbers(
    values: ArrayLike, digits: int | None = None, *, nsmall: int = 0, na: str = "NA"
) -> list[str]:
    """R's ``format`` of a numeric vector: all share one notation, decimals and width.

    Each number shows at least `digits` significant digits, less any trailing zeros that all share.
    In fixed notation there are at least `nsmall` decimals. `na` is the text for NaN.
    """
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


def format_pvalues(
    values: ArrayLike, digits: int | None = None, eps: float | None = None
) -> list[str]:
    """P-values as R's ``format.pval`` writes them.

    Those from 0.0001 up share one format (from 0.001 up, if `digits` is 1), and the smaller ones
    share another. Any below `eps`, by default the machine's, are written as a bound: "<2e-16".
    """
    eps = _EPSILON if eps is None else eps
    digits = digits or max(1, current().digits - 2)
    pvalues: list[float] = np.asarray(values, dtype=float).ravel().tolist()
    cutoff = 1e-3 if digits == 1 else 1e-4
    texts: dict[float, str] = {}
    for group in (
        [p for p in pvalues if p >= max(cutoff, eps)],
        [p for p in pvalues if eps <= p < cutoff],
    ):
        texts.update(zip(group, format_numbers(group, digits), strict=True))
    if negligible := [p for p in pvalues if p < eps]:
        width = max(map(len, texts.values()), default=None)
        texts |= dict.fromkeys(negligible, _epsilon_bound(eps, digits, width))
    return [texts.get(p, "NA") for p in pvalues]


def _epsilon_bound(eps: float, digits: int, width: int | None) -> str:
    """The text "< 2.2e-16", to suit the `width` of the other p-values if there are any.

    The bound has two digits fewer than they do. If that would make it stick out by more than one
    character, it loses digits until it fits, and at last the space.
    """
    shown = max(1, digits - 2)
    if width is None:
        spaced = shown > 1
    else:
        spaced, room = width >= len("< 2e-16"), width - len("< .e-16")
        if shown > room + 1:
            shown = max(1, room)
    return ("< " if spaced else "<") + format_number(eps, shown)


def _non_finite(value: float, na: str = "NA") -> str:
    return na if math.isnan(value) else "Inf" if value > 0 else "-Inf"


def _notation(finite: Sequence[float], digits: int | None, nsmall: int = 0) -> tuple[int, str]:
    """The width and the ``printf`` conversion that show each number to `digits` digits.

    Trailing zeros are dropped. Fixed notation is used unless it is wider than scientific notation
    by more than the option ``scipen``.
    """
    settings = current()
    digits = digits or settings.digits
    mantissas = _mantissas(finite, digits)
    mantissa_decimals = max(mantissas)[0] - 2
    decimals = max(0, *(length - 2 - int(power) for length, power in mantissas))
    low, high = min(finite), max(finite)
    whole = max(_whole_width(low, digits), _whole_width(high, digits))
    exponent_width = 1 + max(len(power) for _, power in mantissas)
    scientific = (low < 0) + 1 + _fraction_width(mantissa_decimals) + exponent_width
    if whole + _fraction_width(decimals) > scientific + settings.scipen:
        return scientific, f".{mantissa_decimals}e"
    decimals = max(decimals, nsmall)
    return whole + _fraction_width(decimals), f".{decimals}f"


def _mantissas(finite: Sequence[float], digits: int) -> set[tuple[int, str]]:
    """The length of mantissa and the exponent of each number that could affect the format."""
    template, end = f"%#.{digits - 1}e", digits + 1
    sizes = np.unique(np.abs(finite)).tolist() if len(finite) > _FEW else sorted(map(abs, finite))
    mantissas = set()
    for size in (sizes[-1], *sizes):
        text = template % size
        length = len(text[:end].rstrip("0"))
        mantissas.add((length, text[end + 1 :]))
        # Once a number needs every digit, no larger one can need more decimals.
        if length == end and 0 < size < sizes[-1]:
            break
    return mantissas


def _whole_width(value: float, digits: int) -> int:
    """The number of characters before the point, allowing for a carry such as 99.99 to 100."""
    power = int(f"{value:.{digits - 1}e}".partition("e")[2])
    # Fixed notation shows every whole digit: 9996 stays four wide, though it rounds to 1e+04.
    if digits <= power <= _LARGEST_EXACT_POWER:
        return len(f"{value:.0f}")
    return (value < 0) + max(1, power + 1)


def _fraction_width(decimals: int) -> int:
    return decimals + (decimals > 0)


def r_round(values: ArrayLike, digits: ArrayLike = 0) -> Floats:
    """R's ``round``, to `digits` decimals.

    The answer is one of the two decimal numbers on either side of the value. Both are taken as
    doubles and the nearer wins, or in a tie the one that ends in an even digit (Mächler 2020).
    """
    numbers, decimals = np.asarray(values, dtype=float), _whole_digits(digits)
    sizes = np.abs(numbers)
    with np.errstate(all="ignore"):
        up, further, down = _scales(decimals)
        up = up / down
        scaled = sizes * up * further
        units = np.floor(scaled)
        below, above = units / up / further, np.ceil(scaled) / up / further
        lead = (above - sizes) - (sizes - below)
        rounded = np.where(
            (lead > 0) | ((lead == 0) & (np.rint(units / 2) == units / 2)), below, above
        )
    # A double has 15 digits to round. R judges how many precede the point by the power of two.
    asked = decimals + (np.frexp(sizes)[1] - 0.5) * math.log10(2)
    as_given = (asked > _DOUBLE_DIGITS) & (decimals != 0)
    return np.where(as_given, numbers, np.copysign(rounded, numbers))


def signif(values: ArrayLike, digits: ArrayLike = 6) -> Floats:
    """R's ``signif``, to `digits` significant digits.

    Unlike `r_round`, it shifts the point, rounds to a whole number and shifts back. The shift
    makes 0.15 an exact tie, so it goes to 0.2.
    """
    numbers, wanted = np.asarray(values, dtype=float), np.maximum(_whole_digits(digits), 1)
    with np.errstate(all="ignore"):
        up, further, down = _scales(wanted - 1 - np.floor(np.log10(np.abs(numbers))))
        rounded = np.rint(numbers * up * further / down) / up / further * down
    return np.where((wanted > _MOST_DIGITS) | np.isinf(rounded), numbers, rounded)


def _whole_digits(digits: ArrayLike) -> Floats:
    whole: Floats = np.floor(np.asarray(digits, dtype=float) + 0.5)
    return whole


def _scales(decimals: Floats) -> Floats:
    """Two multipliers and a divisor, which together move the point `decimals` places right.

    The second multiplier takes over where the first would overflow. All are NaN for NaN.
    """
    powers = np.array([decimals, decimals - _LARGEST_POWER, -decimals])
    rows = np.fmin(np.maximum(powers, 0), _LARGEST_POWER).astype(int)
    return np.where(np.isnan(powers), np.nan, _POWERS_OF_TEN[rows])


def zapsmall(values: ArrayLike, digits: int | None = None) -> Floats:
    """R's ``zapsmall``: round all values to the decimals that give the largest `digits` digits."""
    numbers = np.asarray(values, dtype=float)
    largest = np.fmax.reduce(np.abs(numbers), axis=None, initial=0)
    if largest == 0:
        return numbers
    digits = current().digits if digits is None else digits
    return r_round(numbers, max(0, digits - math.log10(largest)))
