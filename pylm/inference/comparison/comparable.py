"""Fits can be compared only when they explain the same response on the same rows."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pylm.design.frames import ModelFrame
from pylm.errors import ArgumentError, DataError
from pylm.fits.dispatch import refuse
from pylm.fits.fit import Fit
from pylm.floats import Floats
from pylm.syntax.deparse import deparse
from pylm.syntax.terms import sides

SAME_ROWS_ADVICE = "drop the incomplete rows first, and fit each model to what is left"


def response_text(fit: Fit) -> str:
    response = sides(fit.formula.expr)[0]
    return "" if response is None else deparse(response)


def check_comparable(fits: Sequence[Fit], in_order: bool = False, any_family: bool = False) -> None:
    """Refuse fits whose deviances cannot be subtracted. `in_order` also refuses shuffled rows.

    `any_family` is for comparing likelihoods, which unlike deviances share one scale.
    """
    first = fits[0]
    for number, fit in enumerate(fits[1:], 2):
        if not isinstance(fit, Fit):
            refuse("anova", fit)
        pair = f"models 1 and {number}"
        if response_text(fit) != response_text(first):
            raise ArgumentError(
                f"{pair} have different responses: {response_text(first)} and {response_text(fit)}"
            )
        if fit.deviance_family != first.deviance_family and not any_family:
            raise ArgumentError(
                f"{pair} have different families: {first.deviance_family} and {fit.deviance_family}"
                "; if one contains the other, lrtest() compares their likelihoods"
            )
        if fit.nobs != first.nobs and not _differ_only_in_weights(first, fit):
            raise DataError(
                f"models were not all fitted to the same size of dataset: {pair} have"
                f" {first.nobs} and {fit.nobs} rows; {SAME_ROWS_ADVICE}"
            )
        same_rows, same_weights = _agreement(first, fit, in_order)
        if not same_rows:
            raise DataError(
                f"{pair} were fitted to different rows, though to as many; {SAME_ROWS_ADVICE}"
            )
        if not same_weights:
            raise DataError(f"{pair} were fitted with different weights")


def _differ_only_in_weights(first: Fit, second: Fit) -> bool:
    """`polr` and `multinom` count cases, so other weights give the same rows another `nobs`."""
    same_rows, same_weights = _agreement(first, second, in_order=True)
    return same_rows and not same_weights


def _agreement(first: Fit, second: Fit, in_order: bool) -> tuple[bool, bool]:
    """Whether two fits have the same rows and response, and whether they have the same weights."""
    if not (isinstance(first.frame, ModelFrame) and isinstance(second.frame, ModelFrame)):
        table, rows, response, weights = _checksums(first) == _checksums(second)
        return bool(response and (rows or not table)), bool(weights)
    ours, theirs = _reader(first)(first.frame), _reader(second)(second.frame)
    same_rows = not _other_rows(first.frame, second.frame) and _same(ours[0], theirs[0], in_order)
    return same_rows, _same(ours[1], theirs[1], in_order)


def _checksums(fit: Fit) -> NDArray[np.uint64]:
    """Hashes of all row labels, the labels in use, the response and the weights.

    Each is a sum over the rows, so it does not depend on their order or on the partitions.
    """
    read = _reader(fit)

    def of_part(part: ModelFrame) -> NDArray[np.uint64]:
        columns: Any = [part.data_index, part.index, *(pd.Series(x + 0.0) for x in read(part))]
        hashes = (pd.util.hash_pandas_object(column, index=False) for column in columns)
        return np.array([each.to_numpy().sum() for each in hashes], np.uint64)

    return fit.frame.reduce(of_part, np.add)


def _reader(fit: Fit) -> Callable[[ModelFrame], tuple[Floats, Floats]]:
    """A function that reads the response and the weights of the rows of positive weight."""
    read = fit.response_and_weights()

    def weighted(part: ModelFrame) -> tuple[Floats, Floats]:
        response, weights = read(part)
        if weights is None:
            return response, np.broadcast_to(1.0, len(response))
        return response[weights > 0], weights[weights > 0]

    return weighted


def _same(ours: Floats, theirs: Floats, in_order: bool) -> bool:
    if np.array_equal(ours, theirs):
        return True
    if in_order or len(ours) != len(theirs):
        return False
    return np.allclose(np.sort(ours), np.sort(theirs), rtol=1e-12, atol=0)


def _other_rows(ours: ModelFrame, theirs: ModelFrame) -> bool:
    """Whether they use different rows of one table. A response with ties could hide that."""
    if ours.positions is None or theirs.positions is None or ours.size != theirs.size:
        return False
    return ours.data_index.equals(theirs.data_index) and not np.array_equal(
        np.sort(ours.positions), np.sort(theirs.positions)
    )
