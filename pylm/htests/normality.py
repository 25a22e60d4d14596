"""The Shapiro-Wilk test of normality."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike

from pylm.errors import DataError
from pylm.htests.data_names import written
from pylm.htests.inputs import read_numbers, without_missing
from pylm.htests.result import HypothesisTest

_SIZES = range(3, 5001)


def shapiro_test(x: ArrayLike) -> HypothesisTest:
    """Test whether some numbers are a sample from a normal distribution.

    Parameters
    ----------
    x : array_like
        The sample. Missing values are dropped, and 3 to 5,000 numbers must remain.

    Returns
    -------
    HypothesisTest
        It has Shapiro and Wilk's `statistic` W, its `p_value`, `method` and `data_name`. A small
        p-value is evidence that the distribution is not normal.

    References
    ----------
    Shapiro, S. S. and Wilk, M. B. (1965). An analysis of variance test for normality (complete
    samples). Biometrika 52, 591-611.

    Royston, P. (1995). Remark AS R94: a remark on algorithm AS 181. Applied Statistics 44, 547-551.

    Examples
    --------
    >>> r = residuals(lm("dist ~ speed", data=cars))
    >>> shapiro_test(r)
    <BLANKLINE>
        Shapiro-Wilk normality test
    <BLANKLINE>
    data:  r
    W = 0.94509, p-value = 0.02152
    <BLANKLINE>
    """
    from scipy.stats import shapiro

    sample = without_missing(read_numbers("shapiro_test", x, "x"))
    if len(sample) not in _SIZES:
        raise DataError(f"sample size must be between 3 and 5000, not {len(sample)}")
    if not math.isfinite(width := float(sample.max()) - float(sample.min())):
        raise DataError("'x' has infinite values (Inf), or an infinite range")
    if not width:
        raise DataError("all 'x' values are identical")
    # SciPy takes a range under 1e-19 for none at all.
    statistic, p_value = shapiro((sample - np.median(sample)) / width)
    (name,) = written("shapiro_test", x=x)
    return HypothesisTest(
        "Shapiro-Wilk normality test", name, {"W": float(statistic)}, float(p_value)
    )
