"""car's `deltaMethod`: the standard error of a function of the coefficients."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from pylm.arguments import checked_level, one_number
from pylm.distributions.normal import qnorm
from pylm.distributions.student import two_sided_tail
from pylm.errors import ArgumentError, FitError, user_frame
from pylm.fits.estimates import Estimates
from pylm.fits.fit import Fit
from pylm.floats import as_floats, numeric_argument
from pylm.inference.hypotheses.expressions import FUNCTIONS, Differentiator, parse_with_names
from pylm.inference.hypotheses.wald import (
    check_not_aliased,
    estimates_of,
    names_as_written,
    parametric,
)
from pylm.inference.uncertainty.confint import percent_labels
from pylm.inference.uncertainty.covariance import CovarianceChoice, check_symmetric
from pylm.printing.anova_table import AnovaTable
from pylm.printing.coefficients import format_coefficients
from pylm.printing.labels import label_texts, matrix_frame
from pylm.printing.text import join_lines
from pylm.rlang.environment import Environment
from pylm.rlang.scopes import Scope
from pylm.syntax.deparse import deparse
from pylm.syntax.tree import Name, walk


def deltaMethod(
    object: Fit | pd.Series[float] | Mapping[str, float],
    g: str,
    vcov: CovarianceChoice = None,
    parameterNames: Sequence[str] | None = None,
    *,
    func: str | None = None,
    constants: Mapping[str, float] | pd.Series[float] | None = None,
    level: float = 0.95,
    rhs: float | None = None,
    singular_ok: bool = False,
) -> DeltaTable:
    """Estimate a function of the coefficients, with its first-order standard error.

    Parameters
    ----------
    object : fitted model, Series or dict
        Any fit that has coefficients and their covariance, or named estimates.
    g : str
        An R expression in the names that `coef` shows, such as ``"-wt / (2 * I(wt^2))"``. It may
        use arithmetic, and functions of one argument such as ``exp``, ``log``, ``sqrt``, ``pnorm``
        and ``plogis``. Other names are the caller's variables.
    vcov : array_like, callable or str, optional
        A matrix, a function of the fit, a type such as "HC1", or a formula of clusters. Named
        estimates need a matrix.
    parameterNames : list of str, optional
        Other names for all the coefficients, in their order.
    func : str, optional
        The label of the row, by default `g`.
    constants : dict, optional
        The values of other names in `g`.
    level : float, default 0.95
        The confidence level of the interval, which rests on the normal distribution.
    rhs : float, optional
        A value to test the function against, with a z test.
    singular_ok : bool, default False
        Whether the fit may have aliased coefficients, which `g` cannot use.

    Returns
    -------
    DeltaTable
        A DataFrame of one row: "Estimate", "SE", the ends of the interval, and any test.

    References
    ----------
    Fox, J. and Weisberg, S. (2019). An R Companion to Applied Regression, 3rd edition, section
        5.1.4. Sage.

    Examples
    --------
    >>> deltaMethod(lm("mpg ~ wt + hp", data=mtcars), "wt/hp")
          Estimate      SE   2.5 % 97.5 %
    wt/hp  122.048  50.097  23.860 220.24
    """
    level = checked_level(level)
    if not isinstance(g, str):
        raise ArgumentError(f"'g' must be one quoted expression, not {type(g).__name__}")
    if not isinstance(func, str | None):
        raise ArgumentError(f"'func' must be a label, not {type(func).__name__}")
    known: dict[str, float] = {}
    if isinstance(object, pd.Series | Mapping):
        names, estimates = _named_estimates(pd.Series(object), vcov)
    else:
        fit = parametric("deltaMethod", object)
        if not singular_ok:
            check_not_aliased(fit)
        names, estimates = names_as_written(fit, g), estimates_of(fit, vcov)
        known |= fit.fixed_values
    if parameterNames is not None:
        if np.array(parameterNames, "O").shape != (len(names),):
            raise ArgumentError(f"'parameterNames' must name all {len(names)} coefficients")
        names = list(map(str, parameterNames))
    if not isinstance(constants, Mapping | pd.Series | None):
        raise ArgumentError("'constants' must be a dict of numbers")
    if "(Intercept)" in names and "Intercept" not in names:
        # As in R, it is also called Intercept. The brackets of exp(Intercept) are the call's.
        names[names.index("(Intercept)")] = "Intercept"
        g = re.sub(r"(?<![\w.])\(Intercept\)", "Intercept", g)

    known |= {} if constants is None else {str(key): value for key, value in constants.items()}
    environment = Environment(None, Scope(user_frame()[0], [g]), known)
    # Where a fit has both x and log(x), the text log(x) is the logarithm of the first, as in R.
    expr = parse_with_names(g, [name for name in names if not _is_call_on_one_of(name, names)])
    used = {node.name for node in walk(expr) if isinstance(node, Name)}
    if aliased := used.intersection(compress(names, np.isnan(estimates.values))):
        raise FitError(f"'{min(aliased)}' is aliased or missing, so it has no estimate")
    value, gradient = Differentiator(names, estimates.values, environment)(expr)
    if not (np.isfinite(value) and np.isfinite(gradient).all()):
        raise FitError(f"'{g}' or its derivative is not finite at the estimates")
    variance = estimates.combined(gradient[None], np.zeros(1)).covariance.item()
    if not variance >= 0:
        raise FitError(f"the covariance gives '{g}' a negative or missing variance")

    error = np.sqrt(variance)
    half_width = float(qnorm((1 + level) / 2)) * error
    row = [value, error, value - half_width, value + half_width]
    columns = ["Estimate", "SE", *percent_labels(level)]
    if rhs is not None:
        with np.errstate(all="ignore"):
            z = (value - (hypothesis := one_number("rhs", rhs))) / error
        row += [hypothesis, z, two_sided_tail(np.array([z]), np.inf)[0]]
        columns += ["Hypothesis", "z value", "Pr(>|z|)"]
    return DeltaTable(matrix_frame([row], [func or deparse(expr)], columns), heading=estimates.note)


def _named_estimates(given: pd.Series[float], vcov: Any) -> tuple[list[str], Estimates]:
    names = label_texts(given.index)
    if isinstance(vcov, pd.DataFrame) and set(vcov.index) == set(vcov.columns) == set(names):
        vcov = vcov.loc[names, names]
    if np.array(vcov, object).shape != (len(names),) * 2:
        raise ArgumentError(f"'vcov' must be a matrix with {len(names)} rows and columns")
    check_symmetric(matrix := numeric_argument("vcov", vcov))
    return names, Estimates(as_floats("object", given), matrix)


def _is_call_on_one_of(name: str, names: Sequence[str]) -> bool:
    function, _, rest = name.partition("(")
    return function in FUNCTIONS and rest.endswith(")") and rest[:-1] in names


class DeltaTable(AnovaTable):
    """The result of `deltaMethod`, which prints as a table of coefficients."""

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return join_lines(self.heading) + format_coefficients(self, digits, signif_stars)
