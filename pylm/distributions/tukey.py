"""The public functions of the studentised range."""

import numpy as np

from pylm.distributions.elementwise import elementwise
from pylm.distributions.masks import Reals, nan_unless, override, recompute
from pylm.distributions.studentised_range import range_cutoff, range_tail
from pylm.distributions.tails import both_tails

# The integral is accurate to about 1e-15, so smaller tails than this do not fix a quantile.
_SMALLEST_TAIL = 1e-10
# The largest of more normals than this has too narrow a peak for the integral's grid.
_MOST_MEANS = 1e9


@elementwise
def ptukey(
    q: Reals,
    nmeans: Reals,
    df: Reals,
    nranges: Reals = 1,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Reals:
    """The distribution function of the studentised range.

    >>> round(ptukey(3.5, nmeans=3, df=12), 7)
    0.9300045
    """

    def tails(q: Reals, *parameters: Reals) -> Reals:
        # Quantiles with the same parameters share most of the work.
        distinct, group = np.unique(np.column_stack(parameters), axis=0, return_inverse=True)
        found = np.empty(len(q))
        for i, each in enumerate(distinct.tolist()):
            at = group.ravel() == i  # NumPy 2.0.0 gives a column.
            found[at] = range_tail(q[at], *each)
        return found

    upper = recompute(q * np.nan, _is_range(nmeans, df, nranges), tails, q, nmeans, df, nranges)
    if lower_tail:
        return np.log1p(-upper) if log_p else 1 - upper
    return np.log(upper) if log_p else upper


@elementwise
def qtukey(
    p: Reals,
    nmeans: Reals,
    df: Reals,
    nranges: Reals = 1,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Reals:
    """The quantile function of the studentised range.

    >>> round(qtukey(0.95, nmeans=4, df=20), 6)
    3.958294
    """
    lower, upper = both_tails(p, lower_tail, log_p)
    valid = _is_range(nmeans, df, nranges)
    solvable = valid & (np.minimum(lower, upper) >= _SMALLEST_TAIL)
    q = recompute(np.nan, solvable, np.vectorize(range_cutoff), upper, nmeans, df, nranges)
    return nan_unless(valid, override(override(q, lower == 0, 0.0), upper == 0, np.inf))


def _is_range(nmeans: Reals, df: Reals, nranges: Reals) -> Reals:
    return (nmeans >= 2) & (df >= 2) & (nranges >= 1) & (nmeans * nranges <= _MOST_MEANS)
