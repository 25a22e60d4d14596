"""The within transformation: columns less what the effects explain (Frisch and Waugh 1933)."""

from __future__ import annotations

import numpy as np

from pylm.floats import Floats
from pylm.linalg.absorption import Absorption
from pylm.linalg.triangle import regress
from pylm.linalg.two_stage import compressed

#: The tolerances of a first sweep, and of a second one, which starts from much smaller sums.
FINE, FINEST = 1e-10, 1e-12
# A column with less than this share left by the effects and the earlier columns is swept again.
_NEARLY_COLLINEAR = 1e-3


def within(absorption: Absorption, columns: Floats) -> tuple[Floats, Floats]:
    """Sweep the effects out of each row of `columns`, in place.

    The results are the `compressed` swept columns, and the length that each had before.
    """
    weights = absorption.weights
    if not absorption.totals:
        factor = compressed(columns, weights)
        return factor, np.hypot.reduce(factor, axis=0)
    if weights is None:
        lengths = np.sqrt(np.einsum("ij,ij->i", columns, columns))
    else:
        lengths = np.sqrt(np.einsum("ij,ij,j->i", columns, columns, weights))
    # Large means would swamp the sums within levels.
    columns -= columns[:, :: max(1, columns.shape[1] // 256)].mean(axis=1, keepdims=True)
    absorption.sweep(columns, FINE)
    factor = compressed(columns, weights)
    if len(absorption.totals) > 1 and _is_nearly_collinear(factor, lengths):
        absorption.sweep(columns, FINEST)
        factor = compressed(columns, weights)
    return factor, lengths


def _is_nearly_collinear(factor: Floats, lengths: Floats) -> bool:
    """Whether the error of the sweep might be all that is left of some column."""
    triangle = regress(factor, factor[:, :0], lengths)
    return bool(
        (abs(triangle.square.diagonal()) < _NEARLY_COLLINEAR * lengths[triangle.kept]).any()
    )
