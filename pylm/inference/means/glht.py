"""`glht`: a family of linear hypotheses, with simultaneous tests and intervals.

References
----------
Hothorn, T., Bretz, F. and Westfall, P. (2008). Simultaneous inference in general parametric models.
    Biometrical Journal 50, 346-363.
"""

from __future__ import annotations

import math
from functools import partial
from typing import Any

import numpy as np

from pylm.arguments import checked_positive, one_number
from pylm.errors import ArgumentError, match_choice
from pylm.fits.dispatch import refuse
from pylm.fits.parametric import ParametricFit
from pylm.floats import as_floats
from pylm.inference.comparison.coefficient_terms import listed_places
from pylm.inference.hypotheses.named_numbers import coefficient_rows
from pylm.inference.means.estimates import check_size
from pylm.inference.means.mcp import (
    ALTERNATIVES,
    Hypotheses,
    MultipleComparisons,
    comparisons_of,
    read_hypotheses,
)
from pylm.inference.means.simultaneous import Estimated, HypothesisTable
from pylm.inference.uncertainty.covariance import CovarianceChoice, chosen_covariance


def glht(
    model: ParametricFit,
    linfct: Any = None,
    alternative: str | None = None,
    rhs: Any = None,
    *,
    vcov: CovarianceChoice = None,
    df: float | None = None,
) -> HypothesisTable:
    """General linear hypotheses, for simultaneous tests and intervals, as in R's multcomp.

    Parameters
    ----------
    model : fitted model
        Any fit with coefficients and their covariance.
    linfct : result of `mcp`, str, list of str, matrix or dict, optional
        Comparisons of a factor's levels; text such as ``"a - 2 * b = 0"``; or a row of numbers for
        each hypothesis, with one for each coefficient. By default, each coefficient is tested.
    alternative : {"two.sided", "less", "greater"}, optional
        Text says this itself, by ``=``, ``>=`` or ``<=``.
    rhs : float or array_like, default 0
        The right sides, unless text gives them.
    vcov : matrix, function, str or formula, optional
        The covariance of the coefficients, a type such as "HC1" or a formula of clusters.
    df : float, optional
        The degrees of freedom, or 0 for z tests. Only `lm`, `aov` and `feols` default to t tests.

    Returns
    -------
    HypothesisTable
        A DataFrame of the estimates, with the fields `linfct`, `rhs`, `df`, `alternative` and
        `type`. It takes `coef`, `vcov`, `tidy` and `cld`, and these, which return frames too:

        - ``summary(x, test=adjusted())``, whose field `test` has `coefficients`, `sigma`, `tstat`
          and `pvalues`.
        - ``confint(x, level=0.95, calpha=None)``, whose field `confint` has the limits. `calpha` is
          a critical value to use in place of the simultaneous one.

    References
    ----------
    Hothorn, T., Bretz, F. and Westfall, P. (2008). Simultaneous inference in general parametric
        models. Biometrical Journal 50, 346-363.

    Examples
    --------
    >>> tests = glht(aov("weight ~ group", data=PlantGrowth), mcp(group="Tukey"))
    >>> rprint(confint(tests).confint, digits=3)
                Estimate    lwr  upr
    trt1 - ctrl   -0.371 -1.062 0.32
    trt2 - ctrl    0.494 -0.197 1.19
    trt2 - trt1    0.865  0.174 1.56
    """
    if not isinstance(model, ParametricFit):
        refuse("glht", model)
    hypotheses = _with_sides(_hypotheses(model, linfct), alternative, rhs)
    check_size("the covariance of the hypotheses", len(hypotheses.names), len(hypotheses.names))
    covariance, used = chosen_covariance(model, vcov), hypotheses.matrix.any(axis=0)
    if (aliased := used & np.isnan(model.estimates)).any():
        name = model.coefficient_names[int(aliased.argmax())]
        raise ArgumentError(f"a hypothesis involves '{name}', which is aliased")
    if df is None:
        df = covariance.df if model.has_simultaneous_t_tests else 0
    matrix = hypotheses.matrix[:, used]
    estimated = Estimated(
        hypotheses,
        tuple(model.coefficient_names),
        matrix @ model.estimates[used],
        matrix @ covariance.matrix[np.ix_(used, used)] @ matrix.T,
        checked_positive("df", one_number("df", df) or math.inf),
        model.call_text(),
    )
    return HypothesisTable.of(estimated, {})


def _hypotheses(fit: ParametricFit, linfct: Any) -> Hypotheses:
    if isinstance(linfct, MultipleComparisons):
        return comparisons_of(fit, linfct)
    names = fit.coefficient_names
    if linfct is None:
        places = listed_places(fit)
        return Hypotheses([names[place] for place in places], np.eye(len(names))[places])
    return read_hypotheses(linfct, names, partial(coefficient_rows, fit))


def _with_sides(hypotheses: Hypotheses, alternative: str | None, rhs: Any) -> Hypotheses:
    if alternative is not None:
        alternative = match_choice("alternative", alternative, list(ALTERNATIVES.values()))
    if hypotheses.rhs is not None:
        if rhs is not None or alternative not in (None, hypotheses.alternative):
            raise ArgumentError("hypotheses in text state their own 'rhs' and 'alternative'")
        return hypotheses
    values, count = as_floats("rhs", 0 if rhs is None else rhs), len(hypotheses.names)
    if len(values) not in (1, count):
        raise ArgumentError(f"'rhs' has {len(values)} values, for {count} hypotheses")
    return hypotheses._replace(rhs=np.resize(values, count), alternative=alternative or "two.sided")
