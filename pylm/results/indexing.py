"""What to say when a result is indexed as it would be in R."""

from typing import Any

import numpy as np

from pylm.errors import LabelError, did_you_mean
from pylm.tracebacks import short_tracebacks


class ExplainsKeys:
    """A Series or a frame whose ``[]`` says what to write where pandas would only name the key."""

    @short_tracebacks
    def __getitem__(self, key: Any) -> Any:
        try:
            return super().__getitem__(key)  # type: ignore[misc]
        except KeyError:
            if advice := _advice(self, key):
                raise LabelError(advice) from None
            raise


def _advice(result: Any, key: object) -> str:
    if result.ndim == 2 and isinstance(key, tuple):
        return "for a cell, write .loc[row, column] with names, or .iloc[row, column] from 0"
    if isinstance(key, int | np.integer):
        place = "i - 1" if result.ndim == 1 else ":, i - 1"
        return f"there is no label {key}; for R's position i, write .iloc[{place}]"
    if not isinstance(key, str):
        return ""
    if result.ndim == 2 and key in result.index:
        return f"'{key}' is a row, and no column; write .loc[{key!r}]"
    return f"there is no label '{key}'{did_you_mean(key, result.axes[-1])}"
