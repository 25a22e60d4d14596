"""Fits can be compared only when they explain the same response on the same rows."""

from collections.abc import Sequence

import numpy as np

from pylm.design.frames import ModelFrame
from pylm.errors import ArgumentError, DataError
from pylm.inference.dispatch import refuse
from pylm.linalg.blocks import Array
from pylm.models.fit import Fit
from pylm.models.glm import GeneralisedModel
from pylm.models.request import numeric_response
from pylm.syntax.deparse import deparse
from pylm.syntax.terms import sides

SAME_ROWS_ADVICE = "drop the incomplete rows first, and fit each model to what is left"


def response_text(fit: Fit) -> str:
    response = sides(fit.formula.expr)[0]
    return "" if response is None else deparse(response)


def check_comparable(fits: Sequence[Fit], in_order: bool = False) -> None:
    """Refuse fits whose deviances cannot be subtracted. `in_order` also refuses shuffled rows."""
    first = fits[0]
    for number, fit in enumerate(fits[1:], 2):
        if not isinstance(fit, Fit):
            refuse("anova", fit)
        pair = f"models 1 and {number}"
        if response_text(fit) != response_text(first):
            raise ArgumentError(
                f"{pair} have different responses: {response_text(first)} and {response_text(fit)}"
            )
        if _errors_text(fit) != _errors_text(first):
            raise ArgumentError(
                f"{pair} have different families: {_errors_text(first)} and {_errors_text(fit)}"
            )
        if fit.nobs != first.nobs:
            raise DataError(
                f"models were not all fitted to the same size of dataset: {pair} have"
                f" {first.nobs} and {fit.nobs} rows; {SAME_ROWS_ADVICE}"
            )
        ours, theirs = _observations(first), _observations(fit)
        if _other_rows(first.frame, fit.frame) or not _same(ours[0], theirs[0], in_order):
            raise DataError(
                f"{pair} were fitted to different rows, though to as many; {SAME_ROWS_ADVICE}"
            )
        if not _same(ours[1], theirs[1], in_order):
            raise DataError(f"{pair} were fitted with different weights")


def _errors_text(fit: Fit) -> str:
    """The family whose deviance the fit has."""
    if isinstance(fit, GeneralisedModel):
        return fit.family.family.removeprefix("quasi")
    return "gaussian"


def _observations(fit: Fit) -> tuple[Array, Array]:
    """The response and the weights, of the rows that have some weight."""
    if isinstance(fit, GeneralisedModel):
        response, weights = fit.rows.responses[0], fit.rows.weights
    else:
        response, weights = numeric_response(fit.frame), fit.frame.weights
    if weights is None:
        return response, np.broadcast_to(1.0, len(response))
    return response[weights > 0], weights[weights > 0]


def _same(ours: Array, theirs: Array, in_order: bool) -> bool:
    if np.array_equal(ours, theirs):
        return True
    return not in_order and np.allclose(np.sort(ours), np.sort(theirs), rtol=1e-12, atol=0)


def _other_rows(ours: ModelFrame, theirs: ModelFrame) -> bool:
    """Whether they pick different rows of one table, which a response with ties would not show."""
    if ours.positions is None or theirs.positions is None or ours.size != theirs.size:
        return False
    return ours.data_index.equals(theirs.data_index) and not np.array_equal(
        np.sort(ours.positions), np.sort(theirs.positions)
    )
