"""Tests that a regression's errors have one variance and no serial correlation, as in lmtest."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from pylm.design.designs import learn_design
from pylm.distributions import pchisq
from pylm.errors import ArgumentError, DataError, LimitError, match_choice
from pylm.inference.diagnostics.htest import HypothesisTest, written_name
from pylm.inference.dispatch import refuse
from pylm.inference.side_variables import side_frame, side_values
from pylm.linalg.blocks import Array, Block
from pylm.linalg.durbin_watson import MOST_EXACT_ROWS, exact_tails, normal_tails
from pylm.linalg.least_squares import least_squares
from pylm.linalg.panels import linear_predictor
from pylm.linalg.triangle import Triangle
from pylm.models.fit import LeastSquaresFit
from pylm.models.glm.model import GeneralisedModel
from pylm.models.lm import LinearModel, lm
from pylm.printing.labels import named_vector
from pylm.rlang.values.coercion import as_factor, as_numbers
from pylm.rlang.values.kinds import Factor, Text
from pylm.syntax.formulas import Formula

_TOL = 1e-7
_EXACT_BELOW = 100
_ALTERNATIVES = {"greater": "greater than 0", "two.sided": "not 0", "less": "less than 0"}


def bptest(
    formula: LeastSquaresFit | str | Formula,
    varformula: str | Formula | None = None,
    studentize: bool = True,
    data: object = None,
) -> HypothesisTest:
    """The Breusch-Pagan test of constant variance, for a fit or for a formula and `data`.

    The variance may depend on the predictors, or on the terms of `varformula`. `studentize` gives
    Koenker's version, which does not assume normal errors.

    >>> fit = lm("dist ~ speed", data=cars)
    >>> bptest(fit)
    <BLANKLINE>
        studentized Breusch-Pagan test
    <BLANKLINE>
    data:  fit
    BP = 3.2149, df = 1, p-value = 0.07297
    <BLANKLINE>
    """
    fit = _fitted("bptest", formula, data)
    _, errors, weights = _regression(fit)
    design, frame = fit.design, fit.frame
    if varformula is not None:
        frame = side_frame(fit, "varformula", varformula, data)
        design = learn_design(frame.terms, frame, {})
    counted = None if weights is None else (weights > 0).astype(float)
    squares = _at_most_one(errors) ** 2
    excess = squares * (fit.nobs / squares.sum()) - (1.0 if counted is None else counted)
    block = replace(design.block(frame, [excess]), weights=counted, offset=None)
    auxiliary = least_squares(design.layout, block, _TOL).triangle
    if auxiliary.rank < 2:
        raise ArgumentError("the variance regression needs at least an intercept and a regressor")
    explained = np.square(auxiliary.effects).sum()
    statistic = float(explained / (excess @ excess / fit.nobs if studentize else 2))
    return HypothesisTest(
        f"{'studentized ' if studentize else ''}Breusch-Pagan test",
        written_name(formula, "fit"),
        named_vector([statistic], ["BP"]),
        float(pchisq(statistic, auxiliary.rank - 1, lower_tail=False)),
        named_vector([auxiliary.rank - 1.0], ["df"]),
    )


def dwtest(
    formula: LeastSquaresFit | str | Formula,
    order_by: object = None,
    alternative: str = "greater",
    *,
    exact: bool | None = None,
    data: object = None,
) -> HypothesisTest:
    """The Durbin-Watson test of no autocorrelation, for a fit or for a formula and `data`.

    `order_by` is a formula or an array that puts the rows in time order. The p-value is `exact`
    for under 100 rows, and otherwise comes from a normal approximation.

    >>> fit = lm("dist ~ speed", data=cars)
    >>> dwtest(fit)
    <BLANKLINE>
        Durbin-Watson test
    <BLANKLINE>
    data:  fit
    DW = 1.6762, p-value = 0.09522
    alternative hypothesis: true autocorrelation is greater than 0
    <BLANKLINE>
    """
    side = match_choice("alternative", alternative, tuple(_ALTERNATIVES))
    fit = _fitted("dwtest", formula, data)
    triangle, errors, weights = _regression(fit)
    if weights is not None and (weights != 1).any():
        raise ArgumentError("dwtest(): weighted regressions are not supported")
    frame = fit.frame
    if order_by is not None:
        time = side_values(fit, "order_by", order_by, data)[-1]
        ranks = as_factor(time).codes if isinstance(time, Factor | Text) else as_numbers(time)
        order = np.argsort(ranks, kind="stable")
        errors = errors[order]
        frame = replace(
            frame, positions=order if frame.positions is None else frame.positions[order]
        )
    errors = _at_most_one(errors)
    statistic = float(np.square(np.diff(errors)).sum() / (errors @ errors))
    exact = frame.size < _EXACT_BELOW if exact is None else exact
    if exact and frame.size > MOST_EXACT_ROWS:
        raise LimitError(f"an exact p-value takes at most {MOST_EXACT_ROWS} rows; omit exact=True")
    tails = exact_tails if exact else normal_tails
    below, above = tails(fit.design.layout, fit.design.block(frame), triangle, statistic)
    return HypothesisTest(
        "Durbin-Watson test",
        written_name(formula, "fit"),
        named_vector([statistic], ["DW"]),
        {"greater": below, "less": above, "two.sided": min(1.0, 2 * min(below, above))}[side],
        alternative=f"true autocorrelation is {_ALTERNATIVES[side]}",
    )


def _fitted(verb: str, subject: object, data: object) -> LinearModel | GeneralisedModel:
    fit = lm(subject, data) if isinstance(subject, str | Formula) else subject
    if not isinstance(fit, LinearModel | GeneralisedModel):
        refuse(verb, fit)
    return fit


def _regression(fit: LinearModel | GeneralisedModel) -> tuple[Triangle, Array, Array | None]:
    """The factor, weighted residuals and weights of the least-squares fit that is tested."""
    if isinstance(fit, LinearModel):
        return fit.triangle, fit.weighted_errors, fit.frame.weights
    rows: Block = replace(fit.rows, responses=fit.rows.responses[:1])
    if fit.family.link != "identity":
        rows = replace(rows, offset=None)
    solution = least_squares(fit.design.layout, rows, _TOL)
    errors = rows.responses[0] - linear_predictor(
        fit.design.layout, rows, solution.coefficients[:, 0]
    )
    roots = 1.0 if rows.weights is None else np.sqrt(rows.weights)
    return solution.triangle, errors * roots, rows.weights


def _at_most_one(errors: Array) -> Array:
    """The tests do not depend on the scale, and at this one no power overflows."""
    if not 0 < (largest := float(np.abs(errors).max())) < math.inf:
        raise DataError("the fit is exact, so it has no residuals to test")
    return errors / largest
