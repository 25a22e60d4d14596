"""The cells of a histogram: where they break, and how many values each holds.

References
----------
Sturges, H. A. (1926). The choice of a class interval. JASA, 21, 65-66.
Scott, D. W. (1979). On optimal and data-based histograms. Biometrika, 66, 605-610.
Freedman, D. and Diaconis, P. (1981). On the histogram as a density estimator: L2 theory.
Zeitschrift für Wahrscheinlichkeitstheorie und verwandte Gebiete, 57, 453-476.
"""

import math
import sys

import numpy as np

from pylm.errors import ArgumentError, DataError, match_choice, warn
from pylm.floats import Floats, as_floats
from pylm.plots.base.pretty import round_step
from pylm.printing.numbers import signif
from pylm.rlang.values.kinds import Codes

_RULES = ("sturges", "scott", "fd", "freedman-diaconis")
_MOST_CELLS = 1_000_000
# A cell narrower than this, relative to the values, could not be told from rounding error.
_NARROWEST = 4.2 * sys.float_info.epsilon


def asked_breaks(values: Floats, breaks: object) -> Floats:
    """The argument `breaks` as numbers: the breaks in order, or one number of cells."""
    if isinstance(breaks, str):
        breaks = _cell_count(values, match_choice("breaks", breaks.lower(), _RULES))
    elif callable(breaks):
        breaks = breaks(values)
    numbers = np.sort(as_floats("breaks", breaks))
    is_count = len(numbers) == 1
    if not len(numbers) or np.isnan(numbers).any() or (is_count and not 1 <= numbers[0] < math.inf):
        raise ArgumentError(
            "invalid 'breaks': give a number of cells from 1, the breaks, or a rule such as \"FD\""
        )
    return numbers


def round_breaks(values: Floats, cells: float) -> Floats:
    """Round numbers that cover the values with about this many cells."""
    if not len(values):
        raise DataError("'x' has no finite values")
    if cells > _MOST_CELLS:
        warn(f"'breaks = {cells:g}' is too large and set to 1e6")
    cells, low, high = int(min(cells, _MOST_CELLS)), float(values.min()), float(values.max())
    if not math.isfinite(4 * (high - low)) or 0 < (size := max(-low, high)) < 1e-290:
        raise DataError("the values of 'x' are too large or too small for round breaks; rescale it")
    width = (high - low) / cells
    if width <= _NARROWEST * size:
        # Equal values get one cell, whose width follows their size.
        width = 0.75 * min(size, 9 + size / 10) or 1
    width = round_step(width)
    first, last = math.floor(low / width + 1e-10), math.ceil(high / width - 1e-10)
    if first == last:
        first, last = (first - 1, last) if first >= 0 else (first, last + 1)
    breaks: Floats = width * np.arange(first, last + 1.0)
    breaks[0], breaks[-1] = min(breaks[0], low), max(breaks[-1], high)
    return breaks


def count_cells(
    values: Floats, breaks: Floats, right: bool, include_lowest: bool, fuzz: float
) -> Codes:
    """How many values fall in each cell. One within `fuzz` cell widths of a break is on it."""
    widths = np.diff(breaks)
    if len(widths) > 4:
        unit = float(np.median(widths))
    elif len(widths) > 2:
        unit = widths[widths > 0].min(initial=math.inf)
    else:
        unit = np.ptp(values) if len(values) else 0
    shifts = np.full(len(breaks), (fuzz if right else -fuzz) * (unit if unit < math.inf else 0))
    ordered, outer = np.sort(values), 0 if right else -1
    if include_lowest:
        shifts[outer] *= -1
    edges = breaks + shifts
    below = np.searchsorted(ordered, edges, "right" if right else "left")
    if include_lowest:
        below[outer] = np.searchsorted(ordered, edges[outer], "left" if right else "right")
    if below[-1] - below[0] < len(values):
        raise DataError("some 'x' not counted; maybe 'breaks' do not span range of 'x'")
    return np.asarray(np.diff(below))


def _cell_count(values: Floats, rule: str) -> float:
    if len(values) < 2:
        return 1
    if rule == "sturges":
        return math.ceil(math.log2(len(values)) + 1)
    width = 0.0
    if rule != "scott":
        # Where the quartiles agree, the quantiles further out are tried in turn.
        tails = 0.5 ** np.arange(2, 10)
        lower, upper = np.quantile(signif(values, 5), [tails, 1 - tails])
        width = next(filter(None, (upper - lower) / (1 - 2 * tails)), 0.0)
    with np.errstate(all="ignore"):
        width = (width or 3.5 * values.std(ddof=1)) * len(values) ** (-1 / 3)
        return max(1.0, float(np.ceil(np.ptp(values) / width))) if width else 1
