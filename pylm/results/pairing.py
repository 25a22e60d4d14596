"""Whether two sets of labels that differ are paired by position, as in R, or by label.

Where either could be meant and the answers differ, the operation is refused.
"""

from __future__ import annotations

import sys
from enum import Enum, auto
from typing import Any

import numpy as np
import pandas as pd

from pylm.errors import DataError
from pylm.results.row_numbers import RowNumbers, is_default_index

_BOTH_WAYS = (
    "say how to pair them: by label, with y.reindex(x.index) or a method such as x.sub(y), or by"
    " position, as R does, with y.to_numpy()"
)


class Origin(Enum):
    """Where an operand's labels come from."""

    PANDAS = auto()
    RESULT = auto()
    """A result of pylm, with the labels that it was made with."""
    SELECTION = auto()
    """A result that the user has since cut or rearranged."""


class Unlabelled(RowNumbers):
    """The numbers of rows that came without labels, and so may be any rows of a frame."""

    def reindex(self, target: Any, *args: Any, **kwargs: Any) -> Any:
        # ``d.loc[rows, "y"] = v`` makes a plain Series of `v` first, so only its index can step in.
        filling = called_from("_align_series", "_align_frame", "_homogenize", "fillna")
        if filling and fills_by_position(self, target, in_order=False):
            return target, np.arange(len(target)) % len(self)
        return super().reindex(target, *args, **kwargs)


def unlabelled(index: pd.Index[Any]) -> Any:
    """The index of new rows. A default one does not say which rows of another frame they are."""
    return Unlabelled(len(index)) if is_default_index(index) else index


def pairs_by_position(left: pd.Index[Any], right: pd.Index[Any], origins: list[Origin]) -> bool:
    """How an operator pairs two sets of labels that differ. `origins` has an entry for each."""
    left, right = left.to_flat_index(), right.to_flat_index()
    sides = list(zip((left, right), origins, strict=True))
    has_names = not any(_is_nameless(labels) for labels, kind in sides if kind != Origin.PANDAS)
    is_cut = Origin.SELECTION in origins
    if len(left) != len(right):
        short, long = sorted((left, right), key=len)
        shared = short.isin(long)
        if isinstance(short, Unlabelled) or not (
            shared.all() or (shared.any() and has_names and not is_cut)
        ):
            raise DataError(
                f"the lengths differ, {len(left)} and {len(right)}, and the labels do not show"
                " which values belong together"
            )
        return False
    shared = left.isin(right)
    if shared.all() and right.isin(left).all() and not left.equals(right):
        raise DataError(f"{_BOTH_WAYS}; the two sides have the same labels in a different order")
    # Two selections from results, as in ``r[1:] * r[:-1]``, were shifted on purpose.
    if has_names and (Origin.PANDAS in origins or not is_cut):
        shared = shared | right.isin(left)
        if not left[shared].equals(right[shared]):
            raise DataError(f"{_BOTH_WAYS}; the two sides share a label at different positions")
    return True


def fills_by_position(labels: pd.Index[Any], rows: pd.Index[Any], in_order: bool) -> bool:
    """How a result fills `rows` of a frame. `in_order` is whether its order is still pylm's."""
    labels, rows = labels.to_flat_index(), rows.to_flat_index()
    if len(labels) == 1 < len(rows):
        if labels.isin(rows).all() and not _is_nameless(labels):
            raise DataError(
                "the one value has the label of one of the rows; use .reindex(d.index) to put it"
                " on that row, or .item() to repeat it, as R does"
            )
        return True
    if len(labels) != len(rows):
        return pairs_by_position(rows, labels, [Origin.PANDAS, Origin.SELECTION])
    if labels.equals(rows) or not labels.is_unique:
        return True
    shared = rows.isin(labels)
    if shared.all() and in_order and not isinstance(labels, Unlabelled):
        return False
    if (shared.all() and rows.is_unique) or (shared.any() and not _is_nameless(labels)):
        raise DataError(f"{_BOTH_WAYS}; the values have labels of the rows, but not in their order")
    return True


_BETWEEN = ("pandas.", __package__, "pylm.tracebacks")


def called_from(*functions: str) -> bool:
    """Whether pandas is calling from one of its `functions`. It has no hook for assignment."""
    frame: Any = sys._getframe(2)
    while frame and frame.f_globals.get("__name__", "").startswith(_BETWEEN):
        if frame.f_code.co_name in functions:
            return True
        frame = frame.f_back
    return False


def _is_nameless(labels: pd.Index[Any]) -> bool:
    return is_default_index(labels) or (labels.dtype == object and "" in labels)
