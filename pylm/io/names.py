"""Column names: R's repairs, and which column a formula's name means."""

import re
import unicodedata
from collections.abc import Collection, Sequence

from pylm.io.options import ReadError
from pylm.syntax.literals import is_syntactic


def make_name(name: str) -> str:
    """The name as R's ``make.names`` repairs it."""
    prefix = "" if re.match(r"[^\W\d_]|\.(?!\d)", name) else "X"
    name = prefix + "".join(
        each if each.isalpha() or each in "0123456789._" else "." for each in name
    )
    return name if is_syntactic(name) or name.startswith("..") else name + "."


def column_names(header: Sequence[str], *, check: bool) -> list[str]:
    """Distinct names for a header: a repeat gets ".1", and an unrepaired name goes first."""
    names = [make_name(name) if check or not name else name for name in header]
    taken, seen = set(names), set()
    for at in sorted(range(len(names)), key=lambda at: names[at] != header[at]):
        name, number = names[at], 0
        if name in seen:
            while names[at] in taken:
                number += 1
                names[at] = f"{name}.{number}"
            taken.add(names[at])
        seen.add(name)
    return names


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
