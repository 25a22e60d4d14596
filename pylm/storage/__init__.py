"""Fits pickle as versioned plain data, which name one function of pylm's and no class."""

import copyreg
from typing import Any

from pylm.errors import DataError
from pylm.models.fit import Fit
from pylm.storage.plain import from_plain, to_plain
from pylm.storage.tags import TAGS

#: When a stored class changes its fields, raise this and convert older data in `_restore_fit`.
FORMAT = 1


def _restore_fit(version: int, plain: Any) -> Fit:
    if version > FORMAT:
        raise DataError(
            f"this fit was stored in format {version} by a later pylm; this one reads {FORMAT}"
        )
    fit: Fit = from_plain(plain)
    return fit


# Pickles find it as ``pylm._restore_fit``, wherever it is defined.
_restore_fit.__module__ = "pylm"

for _kind in TAGS:
    if isinstance(_kind, type) and issubclass(_kind, Fit):
        copyreg.pickle(_kind, lambda fit: (_restore_fit, (FORMAT, to_plain(fit))))
