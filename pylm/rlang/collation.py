"""The order of text on an R user's desktop, whatever the machine's locale."""

import unicodedata
from collections.abc import Iterable


def sort_text(labels: Iterable[str]) -> tuple[str, ...]:
    """Sort as on an R user's desktop: ``a A b B``, accents beside their letters."""

    def key(label: str) -> tuple[str, str, str]:
        decomposed = unicodedata.normalize("NFD", label)
        letters = "".join(c for c in decomposed if not unicodedata.combining(c))
        return letters.casefold(), decomposed.casefold(), decomposed.swapcase()

    return tuple(sorted(labels, key=key))
