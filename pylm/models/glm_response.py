"""The response of a `glm`: classes, proportions, counts or ``cbind(successes, failures)``."""

from dataclasses import replace

import numpy as np

from pylm.design.designs import Design
from pylm.design.frames import ModelFrame
from pylm.errors import DataError, warn
from pylm.linalg.blocks import Array, Block
from pylm.models.exponential import BINOMIAL
from pylm.models.families import Family
from pylm.models.request import numeric_response, numeric_responses
from pylm.rlang.coercion import sort_text
from pylm.rlang.values import Factor, Text

_NOT_WHOLE = 1e-3


def failure_level(frame: ModelFrame, family: Family) -> str | None:
    """The first level of a binomial response that is a factor; every other is a success."""
    value = frame.variables[frame.response_label].value
    if family.distribution is not BINOMIAL or not isinstance(value, Factor | Text):
        return None
    levels = frame.occurring(frame.response_label).levels
    if isinstance(value, Factor):
        return levels[0]
    if len(levels) != 2:
        raise DataError(
            f"the response '{frame.response_label}' is text with {len(levels)} distinct values,"
            ' not two; say what a success is, as in I(y == "yes")'
        )
    return sort_text(levels)[0]


def glm_block(design: Design, frame: ModelFrame, family: Family, failure: str | None) -> Block:
    """The rows, with the response as a mean and with R's prior weights."""
    if failure is not None:
        classes = frame.occurring(frame.response_label)
        successes = np.array([level != failure for level in classes.levels], dtype=float)
        return design.block(frame, [successes[classes.codes]])
    if family.distribution is BINOMIAL and len(counts := numeric_responses(frame)) == 2:
        trials = counts[0] + counts[1]
        if min(counts[0].min(), counts[1].min()) < 0:
            raise DataError(f"the counts in '{frame.response_label}' must not be negative")
        shares = np.divide(counts[0], trials, out=np.zeros_like(trials), where=trials > 0)
        block = design.block(frame, [shares, trials])
        return replace(block, weights=trials if block.weights is None else trials * block.weights)
    return design.block(frame, [numeric_response(frame)])


def check_response(block: Block, family: Family, label: str) -> None:
    y, distribution = block.responses[0], family.distribution
    if not distribution.in_range(y):
        raise DataError(
            f"the response '{label}' must be {distribution.range_text} for the {family.family}"
            f" family, but runs from {y.min():g} to {y.max():g}"
        )
    if family.family == "binomial" and len(block.responses) == 2:
        if _fractional(block.responses[1]) or _fractional(y * block.responses[1]):
            warn("non-integer counts in a binomial glm!")
    elif family.family == "binomial":
        if _fractional(y if block.weights is None else y * block.weights):
            warn("non-integer #successes in a binomial glm!")
    elif family.family == "poisson" and _fractional(y):
        warn(f"non-integer counts in '{label}' in a poisson glm")


def _fractional(counts: Array) -> bool:
    distance = np.rint(counts)
    distance -= counts
    return bool(max(distance.max(), -distance.min()) > _NOT_WHOLE)
