"""Student's and Welch's t tests."""

from __future__ import annotations

import math
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from pylm.errors import DataError
from pylm.floats import Floats
from pylm.htests.docstrings import shared_text
from pylm.htests.inputs import (
    Samples,
    check_squares,
    differences,
    finite_mu,
    read_samples,
    without_missing,
)
from pylm.htests.result import HypothesisTest
from pylm.htests.tails import interval, read_alternative, t_p_value
from pylm.syntax.formulas import Formula

# A standard error this small beside the mean is rounding error.
_CONSTANT = 10 * np.finfo(float).eps
# Below this length, a mean is summed in extended precision, as in R.
LONG = 5000


@shared_text
def t_test(
    x: ArrayLike | Formula | None = None,
    y: object = None,
    alternative: str = "two.sided",
    mu: float = 0,
    paired: bool = False,
    var_equal: bool = False,
    conf_level: float = 0.95,
    *,
    formula: str | Formula | None = None,
    data: object = None,
    subset: object = None,
    na_action: object = None,
    scope: Mapping[str, object] | None = None,
) -> HypothesisTest:
    """Test a mean, or the difference of two means.

    Parameters
    ----------
    {samples}
    {alternative}
    mu : float, default 0
        The mean, or the difference of means, under the null hypothesis.
    paired : bool, default False
        Whether `x` and `y` pair by position. With a formula, write "Pair(x, y) ~ 1" instead.
    var_equal : bool, default False
        Whether to pool the two variances. Otherwise the test is Welch's.
    {conf_level}
    {formula}
    {frame}

    Returns
    -------
    HypothesisTest
        It has the `statistic` t, its degrees of freedom in `parameter`, `p_value`, `conf_int`, the
        means in `estimate`, `null_value`, `stderr`, `alternative`, `method` and `data_name`.

    References
    ----------
    Welch, B. L. (1947). The generalization of "Student's" problem when several different
    population variances are involved. Biometrika 34, 28-35.

    Examples
    --------
    >>> rprint(t_test("len ~ supp", data=ToothGrowth).p_value)
    [1] 0.06063451
    """
    samples = read_samples("t_test", locals())
    alternative, mu = read_alternative(alternative), finite_mu(mu)
    if samples.paired:
        method, subject, labels = "Paired t-test", "mean difference", ["mean difference"]
        means, stderr, df = mean_difference(samples)
    elif samples.y is None:
        method, subject, labels = "One Sample t-test", "mean", ["mean of x"]
        means, stderr, df = one_mean(without_missing(samples.x))
    else:
        method = " Two Sample t-test" if var_equal else "Welch Two Sample t-test"
        subject, labels = "difference in means", ["mean of x", "mean of y"]
        if samples.levels:
            subject += " between group {} and group {}".format(*samples.levels)
            labels = [f"mean in group {level}" for level in samples.levels]
        means, stderr, df = two_means(
            without_missing(samples.x), without_missing(samples.y), var_equal
        )
    effect = means[0] - sum(means[1:])
    t = (effect - mu) / stderr

    def margin(area: float) -> float:
        return -float(special.stdtrit(df, area)) * stderr

    return HypothesisTest(
        method,
        samples.name,
        {"t": t},
        t_p_value(alternative, t, df),
        {"df": df},
        alternative=alternative,
        conf_int=interval(
            alternative, conf_level, lambda a: effect - margin(a), lambda a: effect + margin(a)
        ),
        estimate=dict(zip(labels, means, strict=True)),
        null_value={subject: mu},
        stderr=stderr,
    )


def one_mean(x: Floats) -> tuple[list[float], float, float]:
    """The mean, its standard error and its degrees of freedom."""
    mean, squares = mean_and_squares(x, "x", 2)
    df = len(x) - 1.0
    return [mean], _standard_error(squares / df / len(x), mean), df


def mean_difference(pairs: Samples) -> tuple[list[float], float, float]:
    """`one_mean` of the differences within the complete pairs."""
    found = differences(pairs)
    # Inf less Inf is NaN, which must not pass for a missing value.
    if len(found) < len(pairs.x):
        check_squares(pairs.x[np.isinf(pairs.x) & (pairs.x == pairs.y)])
    return one_mean(found)


def two_means(x: Floats, y: Floats, pooled: bool) -> tuple[list[float], float, float]:
    """The means, the standard error of their difference and its degrees of freedom."""
    m, n, least = len(x), len(y), 1 if pooled else 2
    mean_x, squares_x = mean_and_squares(x, "x", least)
    mean_y, squares_y = mean_and_squares(y, "y", least)
    if pooled:
        if not (df := m + n - 2.0):
            raise DataError("not enough observations")
        stderr = _standard_error((squares_x + squares_y) / df * (1 / m + 1 / n), mean_x, mean_y)
    else:
        a, b = squares_x / (m - 1) / m, squares_y / (n - 1) / n
        stderr = _standard_error(a + b, mean_x, mean_y)
        df = 1 / ((a / (a + b)) ** 2 / (m - 1) + (b / (a + b)) ** 2 / (n - 1))
    return [mean_x, mean_y], stderr, df


def mean_and_squares(x: Floats, name: str, least: int) -> tuple[float, float]:
    """The mean of `least` numbers or more, and their sum of squares about it."""
    if len(x) < least:
        raise DataError(f"not enough '{name}' observations")
    check_squares(x)
    if len(x) < LONG:
        mean = float(np.add.reduce(x, dtype=np.longdouble) / len(x))
    else:
        mean, raw = float(x.mean()), float(x @ x)
        # One pass is enough where the subtraction loses no more than two digits.
        if (squares := raw - len(x) * mean * mean) > raw / 100:
            return mean, squares
    centred = x - mean
    return mean, float(centred @ centred)


def _standard_error(variance: float, *means: float) -> float:
    if (stderr := math.sqrt(variance)) <= _CONSTANT * max(map(abs, means)):
        raise DataError("data are essentially constant")
    return stderr
