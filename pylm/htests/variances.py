"""Tests of whether normal samples have the same variance."""

from __future__ import annotations

import math
from collections.abc import Mapping

import numpy as np
from scipy import special

from pylm.arguments import checked_positive
from pylm.errors import ArgumentError, DataError
from pylm.fits.dispatch import refuse
from pylm.fits.fit import Fit
from pylm.fits.linear import LinearFit
from pylm.floats import Floats
from pylm.htests.data_names import list_name, written
from pylm.htests.docstrings import shared_text
from pylm.htests.inputs import (
    formula_frame,
    is_finite,
    members_of,
    read_groups,
    read_samples,
)
from pylm.htests.oneway import chi_squared_test
from pylm.htests.result import HypothesisTest
from pylm.htests.student import mean_and_squares
from pylm.htests.tails import interval, p_value, read_alternative
from pylm.syntax.formulas import Formula


@shared_text
def var_test(
    x: object = None,
    y: object = None,
    ratio: float = 1,
    alternative: str = "two.sided",
    conf_level: float = 0.95,
    *,
    formula: str | Formula | None = None,
    data: object = None,
    subset: object = None,
    na_action: object = None,
    scope: Mapping[str, object] | None = None,
) -> HypothesisTest:
    """Compare the variances of two normal samples by an F test.

    Parameters
    ----------
    x, y : array_like or fit
        Two samples, whose missing and infinite values are dropped, or two fits from `lm`. The
        formula "y ~ group" and its data may stand in their places.
    ratio : float, default 1
        The ratio of the variances under the null hypothesis.
    {alternative}
    {conf_level}
    {formula}
    {frame}

    Returns
    -------
    HypothesisTest
        It has the `statistic` F, its degrees of freedom in `parameter`, `p_value`, `conf_int`, the
        ratio in `estimate`, `null_value`, `alternative`, `method` and `data_name`.

    Examples
    --------
    >>> rprint(var_test("len ~ supp", data=ToothGrowth).p_value)
    [1] 0.2331433
    """
    if isinstance(x, Fit) and formula_frame(locals()) is None:
        (top, m), (bottom, n) = (_residual_variance("var_test", fit) for fit in (x, y))
        name = " and ".join(written("var_test", x=x, y=y))
    else:
        first, second, name, paired, _ = read_samples("var_test", locals())
        if second is None or paired:
            raise ArgumentError("var_test() needs two independent samples")
        (top, m), (bottom, n) = _variance(first, "x"), _variance(second, "y")
    alternative, ratio = read_alternative(alternative), checked_positive("ratio", ratio)
    estimate = top / bottom if bottom else top * math.inf
    f = estimate / ratio
    return HypothesisTest(
        "F test to compare two variances",
        name,
        {"F": f},
        p_value(alternative, special.fdtr(m, n, f), special.fdtrc(m, n, f)),
        {"num df": m, "denom df": n},
        alternative=alternative,
        conf_int=interval(
            alternative,
            conf_level,
            lambda area: estimate * special.fdtri(n, m, area),
            lambda area: estimate / special.fdtri(m, n, area),
            (0, math.inf),
        ),
        estimate={"ratio of variances": estimate},
        null_value={"ratio of variances": ratio},
    )


def _variance(sample: Floats, name: str) -> tuple[float, int]:
    if not is_finite(sample):
        sample = sample[np.isfinite(sample)]
    return mean_and_squares(sample, name, 2)[1] / (len(sample) - 1), len(sample) - 1


def _residual_variance(function: str, fit: object) -> tuple[float, int]:
    if not (isinstance(fit, LinearFit) and fit.function in ("lm", "aov")):
        refuse(function, fit)
    if not fit.df_residual:
        raise DataError("not enough observations: a fit has no residual degrees of freedom")
    return fit.residual_scale**2, fit.df_residual


@shared_text
def bartlett_test(
    x: object = None,
    g: object = None,
    *,
    formula: str | Formula | None = None,
    data: object = None,
    subset: object = None,
    na_action: object = None,
    scope: Mapping[str, object] | None = None,
) -> HypothesisTest:
    """Test whether several normal samples have the same variance.

    Parameters
    ----------
    {groups}
        `x` may also be a list of fits from `lm`, whose residual variances are compared.
    {formula}
    {frame}

    Returns
    -------
    HypothesisTest
        It has the `statistic` K-squared, its degrees of freedom in `parameter`, `p_value`, `method`
        and `data_name`.

    References
    ----------
    Bartlett, M. S. (1937). Properties of sufficiency and statistical tests. Proceedings of the
    Royal Society of London A 160, 268-282.

    Examples
    --------
    >>> rprint(bartlett_test("weight ~ group", data=PlantGrowth).p_value)
    [1] 0.2370968
    """
    if isinstance(x, Fit):
        raise ArgumentError("bartlett_test() takes a list of fits; for one, give its formula")
    has_fits = len(fits := members_of(x) or ()) > 1 and isinstance(fits[0], Fit)
    if has_fits and formula_frame(locals(), second="g") is None:
        variances, df = np.array([_residual_variance("bartlett_test", fit) for fit in fits]).T
        name = list_name("bartlett_test", x)
    else:
        groups = read_groups("bartlett_test", locals())
        sizes, _, squares = groups.moments()
        if sizes.min() < 2:
            raise DataError("there must be at least 2 observations in each group")
        variances, df, name = squares / (sizes - 1), sizes - 1, groups.name
    with np.errstate(divide="ignore", invalid="ignore"):
        log_ratio = df @ np.log(df @ variances / df.sum() / variances)
    correction = 1 + ((1 / df).sum() - 1 / df.sum()) / (3 * (len(df) - 1))
    method = "Bartlett test of homogeneity of variances"
    statistic = float(log_ratio / correction)
    return chi_squared_test(method, name, "Bartlett's K-squared", statistic, len(df) - 1)
