"""What the tests with a simulated p-value share."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pylm.errors import DataError, LimitError
from pylm.floats import Floats
from pylm.printing.numbers import number_text

# A simulated statistic that equals the observed one may differ from it by rounding.
_ROUNDING = 64 * np.finfo(float).eps
_MOST_CASES = 2**31 - 1  # R's limit, since it counts them in integers.


def simulated_p_value(observed: float, simulated: Iterable[Floats]) -> float:
    """The share of statistics as large as the observed one, which counts among them (Hope 1968)."""
    statistics = np.concatenate(list(simulated))
    as_large = np.count_nonzero(statistics >= observed - _ROUNDING * abs(observed))
    return (1 + int(as_large)) / (1 + len(statistics))


def simulation_note(replicates: int) -> str:
    return f" with simulated p-value\n\t (based on {number_text(replicates)} replicates)"


def margins(cells: NDArray[Any]) -> tuple[list[int], list[int]]:
    """The totals of the rows and of the columns."""
    if (cells % 1).any():
        raise DataError("a simulated p-value needs whole counts")
    if cells.sum() > _MOST_CASES:
        raise LimitError(f"a simulated p-value takes at most {_MOST_CASES:,} cases")
    return cells.sum(axis=1).astype(int).tolist(), cells.sum(axis=0).astype(int).tolist()
