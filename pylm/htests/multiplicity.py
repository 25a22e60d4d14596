"""P-values adjusted for multiple comparisons."""

from __future__ import annotations

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import digamma

from pylm.arguments import checked_whole
from pylm.errors import DataError, match_choice
from pylm.floats import Floats, as_floats
from pylm.htests.ranks import sort_order
from pylm.printing.labels import named_vector
from pylm.results.row_numbers import is_default_index

METHODS = ("holm", "hochberg", "hommel", "bonferroni", "BH", "BY", "fdr", "none")


def p_adjust(p: ArrayLike, method: str = "holm", n: int | None = None) -> Floats | pd.Series[float]:
    """Adjust p-values for multiple comparisons.

    Parameters
    ----------
    p : array_like
        The p-values. Missing ones stay missing, and do not count as comparisons.
    method : str, default "holm"
        "holm", "hochberg", "hommel" and "bonferroni" control the family-wise error rate. "BH" (or
        "fdr") and "BY" control the false discovery rate. "none" changes nothing.
    n : int, optional
        The number of comparisons, if there were more than `p` holds.

    Returns
    -------
    ndarray or Series
        The adjusted p-values, with the names of `p` if it has any.

    References
    ----------
    Wright, S. P. (1992). Adjusted p-values for simultaneous inference. Biometrics 48, 1005-1013.

    Benjamini, Y. and Yekutieli, D. (2001). The control of the false discovery rate in multiple
    testing under dependency. Annals of Statistics 29, 1165-1188.

    Examples
    --------
    >>> rprint(p_adjust([0.01, 0.02, 0.03, 0.04, 0.2], "BH"))
    [1] 0.05 0.05 0.05 0.05 0.20
    """
    values = as_floats("p", p)
    if ((values < 0) | (values > 1)).any():
        raise DataError("'p' must hold p-values, which lie between 0 and 1")
    adjusted = adjusted_p_values(values, method, n)
    if isinstance(p, pd.Series) and not is_default_index(p.index):
        return named_vector(adjusted, p.index)
    return adjusted


def adjusted_p_values(p: Floats, method: str, n: int | None = None) -> Floats:
    """`p_adjust` on a bare vector."""
    method = match_choice("method", method, METHODS)
    known = np.flatnonzero(~np.isnan(p))
    n = len(known) if n is None else checked_whole("n", n, len(known))
    if method == "none" or n <= 1 or not len(known):
        return p.copy()
    if method == "bonferroni":
        return np.minimum(1, n * p)
    order, ascending = sort_order(p[known])
    adjusted = p.copy()
    adjusted[order if len(known) == len(p) else known[order]] = np.minimum(
        1, _stepwise(ascending, method, n)
    )
    return adjusted


def _stepwise(ascending: Floats, method: str, n: int) -> Floats:
    if method == "hommel":
        return _hommel(np.append(ascending, np.ones(n - len(ascending))))[: len(ascending)]
    ranks = np.arange(1.0, len(ascending) + 1)
    if method == "holm":
        return np.maximum.accumulate((n + 1 - ranks) * ascending)
    multipliers = n + 1 - ranks if method == "hochberg" else n / ranks
    if method == "BY":
        multipliers *= digamma(n + 1) + np.euler_gamma  # This is 1 + 1/2 + ... + 1/n.
    return np.minimum.accumulate((multipliers * ascending)[::-1])[::-1]


def _hommel(ascending: Floats) -> Floats:
    """The closure of Simes' test, in time that grows as n log n.

    Meijer, R. J., Krebs, T. J. P. and Goeman, J. J. (2019). Hommel's procedure in linear time.
    Biometrical Journal 61, 73-82.
    """
    sizes = np.arange(1.0, len(ascending) + 1)
    # At a level of levels[m] or more, every set of more than m hypotheses is rejected.
    levels = np.append(np.maximum.accumulate(_simes_of_tails(ascending))[::-1], 0.0)
    largest = np.searchsorted(-levels[:-1] / sizes, -ascending, side="right")
    return np.asarray(np.maximum(largest * ascending, levels[largest]))


def _simes_of_tails(ascending: Floats) -> Floats:
    """Simes' p-value for ``ascending[start:]``, for each start.

    It is the least slope from (start - 1, 0) to a later point (i, p[i]), times the number of
    those points. The point that gives it moves right with the start, so halving finds them all.
    """
    n = len(ascending)
    simes = np.empty(n)
    pending = [(0, n, 0, n)]
    while pending:
        first, stop, low, high = pending.pop()
        if high - low == 1:
            starts = np.arange(first, stop)
            simes[first:stop] = (n - starts) * ascending[low] / (low + 1 - starts)
        elif first < stop:
            start = (first + stop) // 2
            left = max(low, start)
            slopes = ascending[left:high] / np.arange(left + 1 - start, high + 1 - start)
            best = left + int(slopes.argmin())
            simes[start] = (n - start) * slopes[best - left]
            pending += [(first, start, low, best + 1), (start + 1, stop, best, high)]
    return simes
