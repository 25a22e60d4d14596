"""Which column of a file a formula's name means, and what a frame's rows are called."""

import unicodedata
from collections.abc import Collection, Sequence
from typing import Any

import pandas as pd

from pylm.io.faults import ReadError
from pylm.results.row_numbers import rows_index
from pylm.rlang.environment import CONSTANTS
from pylm.syntax.names import column_names


def match_columns(header: Sequence[str], wanted: Collection[str]) -> dict[str, int]:
    """The position of each wanted name that means a column, in the file's order.

    An exact match comes first, then one apart from case and spaces, then R's repaired name. R's
    constants match only exactly, so that ``raw = T`` does not mean a column ``t``.
    """
    folded = [_fold(name) for name in header]
    repaired = [_fold(name) for name in column_names(header, check=True)]
    found = {}
    for name in sorted(wanted):
        loose = () if name in CONSTANTS else ((folded, _fold(name)), (repaired, _fold(name)))
        for candidates, key in ((header, name), *loose):
            matches = [at for at, candidate in enumerate(candidates) if candidate == key]
            if len(matches) > 1:
                listed = " and ".join(f"{at + 1} ('{header[at]}')" for at in matches)
                raise ReadError(f"'{name}' may mean columns {listed}; give them different names")
            if matches:
                found[name] = matches[0]
                break
    return dict(sorted(found.items(), key=lambda item: item[1]))


def choose_columns(
    header: Sequence[str], names: Sequence[str], wanted: Collection[str] | None, keep_others: bool
) -> dict[str, int]:
    """The columns to keep: each one's name in the result, and its position.

    A column that is not `wanted` goes by its entry in `names`.
    """
    chosen = match_columns(header, wanted or ())
    if wanted is None or keep_others:
        used = set(chosen.values())
        chosen = {name: at for at, name in enumerate(names) if at not in used} | chosen
    return dict(sorted(chosen.items(), key=lambda item: item[1]))


def keep_columns(
    frame: pd.DataFrame, wanted: Collection[str] | None, keep_others: bool
) -> pd.DataFrame:
    """What `read_table` would keep of a frame that is in memory already."""
    header = [str(name) for name in frame.columns]
    chosen = choose_columns(header, header, wanted, keep_others)
    kept = frame.iloc[:, list(chosen.values())].set_axis(list(chosen), axis="columns")
    kept.attrs = {"header": header}
    return kept


def _fold(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(name.split())).casefold()


def row_index(size: int, row_names: "pd.Index[str] | None" = None) -> "pd.Index[Any]":
    """A frame's index. Row names that only count the rows are as good as none."""
    if row_names is None or not size:
        return rows_index(pd.RangeIndex(size))
    counts = row_names[-1] == str(size) and row_names.equals(pd.RangeIndex(1, size + 1).astype(str))
    return row_index(size) if counts else row_names
