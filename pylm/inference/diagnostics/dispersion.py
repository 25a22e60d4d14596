"""AER's test that the variance of a Poisson regression equals its mean."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from pylm.arguments import one_number
from pylm.errors import ArgumentError, DataError
from pylm.fits.dispatch import refuse
from pylm.fits.fit import Fit
from pylm.fits.linear import LeastSquaresFit
from pylm.floats import Floats, as_floats
from pylm.htests.data_names import written_name
from pylm.htests.result import HypothesisTest
from pylm.htests.tails import read_alternative, z_p_value

_TITLES = {"greater": "Overdispersion", "less": "Underdispersion", "two.sided": "Dispersion"}


def dispersiontest(
    object: Fit,
    trafo: float | Callable[[Floats], ArrayLike] | None = None,
    alternative: str = "greater",
) -> HypothesisTest:
    """Test that the variance of a Poisson regression is its mean μ, against μ + α trafo(μ).

    Parameters
    ----------
    object : fitted model
        A fit from `glm` with the family `poisson`. As in R's AER, the test ignores any weights.
    trafo : float or callable, optional
        A function of the means, or their power: 2 is the negative binomial's. By default the power
        is 1, and the test is put in terms of the dispersion, 1 + α.
    alternative : str, default "greater"
        "greater" for overdispersion, "less" for underdispersion, or "two.sided".

    Returns
    -------
    HypothesisTest
        It has the z `statistic`, `p_value`, the dispersion or α in `estimate`, `null_value`,
        `alternative`, `method` and `data_name`.

    References
    ----------
    Cameron, A. C. and Trivedi, P. K. (1990). Regression-based tests for overdispersion in the
        Poisson model. Journal of Econometrics 46, 347-364.

    Examples
    --------
    >>> fit = glm("carb ~ wt", poisson, mtcars)
    >>> rprint(dispersiontest(fit, trafo=2, alternative="two.sided").p_value, digits=4)
    [1] 0.3065
    """
    if not isinstance(object, LeastSquaresFit):
        refuse("dispersiontest", object)
    if getattr(getattr(object, "family", None), "family", None) != "poisson":
        raise ArgumentError("only Poisson GLMs can be tested")
    if not object.df_residual:
        raise DataError("the model has no residual degrees of freedom")
    alternative, counts = read_alternative(alternative), object.response_block().responses[0]
    residuals = object.residual_values("response")
    means = counts - residuals
    with np.errstate(all="ignore"):
        # The excess of each squared residual has a mean of α trafo(μ). Both are divided by μ.
        excess, regressor = (residuals**2 - counts) / means, _transformed(trafo, means) / means
        alpha = excess @ regressor / (squares := regressor @ regressor)
        z = alpha / np.sqrt(
            np.square(excess - alpha * regressor).sum() / (len(means) - 1) / squares
        )
    name, null = ("dispersion", 1.0) if trafo is None else ("alpha", 0.0)
    return HypothesisTest(
        f"{_TITLES[alternative]} test",
        written_name(object, "fit"),
        {"z": float(z)},
        z_p_value(alternative, z),
        alternative=alternative,
        estimate={name: null + float(alpha)},
        null_value={name: null},
    )


def _transformed(trafo: float | Callable[[Floats], ArrayLike] | None, means: Floats) -> Floats:
    if callable(trafo):
        values = as_floats("trafo", trafo(means.copy()))
    else:
        values = means ** (1 if trafo is None else one_number("trafo", trafo))
    if len(values) not in (1, len(means)) or not np.isfinite(values).all():
        raise ArgumentError("'trafo' must give a finite number for each fitted mean")
    return values
