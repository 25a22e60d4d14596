"""The numbers behind a box plot.

References
----------
Tukey, J. W. (1977). Exploratory Data Analysis, section 2C. Addison-Wesley.
McGill, R., Tukey, J. W. and Larsen, W. A. (1978). Variations of box plots. The American
Statistician, 32, 12-16.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pylm.arguments import checked_number
from pylm.floats import Floats
from pylm.htests.inputs import read_numbers
from pylm.printing.labels import named_vector, row_labels
from pylm.printing.named_list import NamedList
from pylm.results.named import NamedVector
from pylm.results.row_numbers import is_numbered
from pylm.rlang.values.kinds import Codes

_NOTCH = 1.58


class Box(NamedTuple):
    """The whiskers' ends, hinges and median; the count; the notch; and where the outliers are."""

    stats: Floats
    n: int
    conf: Floats
    outliers: Codes


def fivenum(x: ArrayLike, na_rm: bool = True) -> Floats:
    """Tukey's five-number summary of a sample.

    Parameters
    ----------
    x : array_like
        The sample.
    na_rm : bool, default True
        Whether to drop missing values, which otherwise make all five missing.

    Returns
    -------
    numpy.ndarray
        The minimum, the lower hinge, the median, the upper hinge and the maximum.

    Examples
    --------
    >>> rprint(fivenum(cars["dist"]))
    [1]   2  26  36  56 120
    """
    box = box_of(values := read_numbers("fivenum", x, "x"), 0)
    return box.stats if na_rm or box.n == len(values) else np.full(5, np.nan)


def boxplot_stats(
    x: ArrayLike, coef: float = 1.5, do_conf: bool = True, do_out: bool = True
) -> NamedList[Any]:
    """The numbers that a box plot shows of one sample.

    Parameters
    ----------
    x : array_like
        The sample. Missing values are dropped.
    coef : float, default 1.5
        The whiskers reach the furthest values within this many box lengths of the box. With 0 they
        reach the extremes.
    do_conf, do_out : bool, default True
        Whether to give `conf` and `out`.

    Returns
    -------
    NamedList
        `stats` has the lower whisker, the lower hinge, the median, the upper hinge and the upper
        whisker. `n` is the count, `conf` the ends of the notch, and `out` the outliers.

    Examples
    --------
    >>> rprint(boxplot_stats(cars["dist"]).out)
    [1] 120
    """
    box = box_of(values := read_numbers("boxplot_stats", x, "x"), checked_number("coef", coef))
    rows = box.outliers if do_out else box.outliers[:0]
    conf = box.conf if do_conf else None
    out = with_names(values[rows], names_at(x, rows))
    return NamedList(stats=box.stats, n=box.n, conf=conf, out=out)


def box_of(values: Floats, coef: float) -> Box:
    """The box of a sample, with whiskers of at most `coef` box lengths."""
    count, outliers = len(values) - int(np.isnan(values).sum()), np.empty(0, np.intp)
    if not count:
        return Box(np.full(5, np.nan), 0, np.full(2, np.nan), outliers)
    ordered, depth = np.sort(values), (count + 3) // 2 / 2 - 1
    ranks = np.array([0, depth, (count - 1) / 2, count - 1 - depth, count - 1])
    with np.errstate(all="ignore"):
        stats = ordered[ranks.astype(int)] / 2 + ordered[np.ceil(ranks).astype(int)] / 2
        length = stats[3] - stats[1]
        conf = stats[2] + np.array([-_NOTCH, _NOTCH]) * length / math.sqrt(count)
        low, high = stats[1] - coef * length, stats[3] + coef * length
    if coef:
        outside = np.isinf(values) if math.isnan(length) else (values < low) | (values > high)
        if len(outliers := np.flatnonzero(outside)):
            inside = values[~outside]
            stats[0] = np.fmin.reduce(inside, initial=math.inf)
            stats[4] = np.fmax.reduce(inside, initial=-math.inf)
    return Box(stats, count, conf, outliers)


def names_at(vector: object, rows: Codes) -> list[str]:
    """R's names of these elements. A column with numbered rows has none, but residuals have."""
    if not isinstance(vector, pd.Series):
        return [""] * len(rows)
    if not is_numbered(vector.index):
        return row_labels(vector.index[rows])
    is_named = type(vector) is NamedVector
    return [str(row + 1) if is_named else "" for row in vector.index[rows].tolist()]


def with_names(values: Floats, names: list[str]) -> Floats | pd.Series[float]:
    return named_vector(values, names) if any(names) else values
