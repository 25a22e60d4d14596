"""The contrasts that a pandas factor carries, as text in the name of its categories.

That name follows the factor through pandas, Dask and pickles. It may also outlive a change of
levels, so it holds a digest of the levels that it was made for, and means nothing for others.
Stored fits hold these names, so their form must stay readable.
"""

import hashlib
import json
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from pylm.printing.labels import CONTRASTS_MARK
from pylm.rlang.values.kinds import Matrix


def _digest(levels: Iterable[Any], ordered: bool | None) -> str:
    described = json.dumps([bool(ordered), *map(str, levels)])
    return hashlib.blake2b(described.encode(), digest_size=8).hexdigest()


def contrasts_mark(contrasts: str | Matrix, levels: Iterable[Any], ordered: bool | None) -> str:
    """The name for the categories of a factor that has these contrasts."""
    plain: object = contrasts
    if isinstance(contrasts, Matrix):
        plain = [contrasts.column_names, contrasts.values.tolist()]
    return f"{CONTRASTS_MARK}{_digest(levels, ordered)} {json.dumps(plain)}"


def carried_contrasts(factor: pd.Categorical) -> str | Matrix | None:
    """The contrasts that were given to the factor, if its levels are still the same."""
    mark = factor.categories.name
    if not isinstance(mark, str) or not mark.startswith(CONTRASTS_MARK):
        return None
    start = f"{CONTRASTS_MARK}{_digest(factor.categories, factor.ordered)} "
    if not mark.startswith(start):
        return None
    plain = json.loads(mark.removeprefix(start))
    if isinstance(plain, str):
        return plain
    names, rows = plain
    return Matrix(np.array(rows, np.float64), names and tuple(names))
