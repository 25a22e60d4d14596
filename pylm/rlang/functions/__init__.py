"""The R functions that expressions may call. Importing a module here registers its functions."""

from pylm.rlang.functions import (  # noqa: F401
    arithmetic,
    contrasts,
    correlation,
    factors,
    logic,
    maths,
    sequences,
    summaries,
)
