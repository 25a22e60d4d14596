"""Which column of a file a formula's name means."""

import unicodedata
from collections.abc import Collection, Sequence

from pylm.io.options import ReadError
from pylm.syntax.names import column_names


def match_columns(header: Sequence[str], wanted: Collection[str]) -> dict[str, int]:
    """The position of each wanted name that means a column, in the file's order.

    An exact match comes first, then one apart from case and spaces, then R's repaired name.
    """
    folded = [_fold(name) for name in header]
    repaired = [_fold(name) for name in column_names(header, check=True)]
    found = {}
    for name in sorted(wanted):
        for candidates, key in ((header, name), (folded, _fold(name)), (repaired, _fold(name))):
            matches = [at for at, candidate in enumerate(candidates) if candidate == key]
            if len(matches) > 1:
                listed = " and ".join(f"{at + 1} ('{header[at]}')" for at in matches)
                raise ReadError(f"'{name}' may mean columns {listed}; give them different names")
            if matches:
                found[name] = matches[0]
                break
    return dict(sorted(found.items(), key=lambda item: item[1]))


def _fold(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(name.split())).casefold()
