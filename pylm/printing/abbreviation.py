"""R's ``abbreviate``."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence


def abbreviate(names: Sequence[str], length: int = 4) -> list[str]:
    """Each name cut to `length` characters, or to as many more as keep the names apart."""
    short = dict.fromkeys(names, "")
    pending = list(short)
    while pending and length <= max(4, *map(len, names)):
        short.update((name, _shorten(name, length)) for name in pending)
        counts = Counter(short.values())
        pending = [name for name in short if counts[short[name]] > 1]
        length += 1
    return [short[name] for name in names]


def _is_vowel(letter: str) -> bool:
    return unicodedata.normalize("NFD", letter)[0] in "aeiouø"


# Which characters go, and whether only at the end of a word, in the order in which they go.
_PASSES: tuple[tuple[Callable[[str], bool], bool], ...] = (
    (_is_vowel, True),
    (_is_vowel, False),
    (str.islower, True),
    (str.islower, False),
    (bool, False),
)


def _shorten(name: str, length: int) -> str:
    """Drop characters from the right, but never the first of a word."""
    words = [list(word) for word in name.strip().split(" ")]
    excess = sum(map(len, words)) - length
    for goes, only_last in _PASSES:
        for word in reversed(words):
            for place in range(len(word) - 1, 0, -1):
                if excess > 0 and goes(word[place]) and (not only_last or place == len(word) - 1):
                    del word[place]
                    excess -= 1
    return ("" if len(name.strip()) > length else " ").join(map("".join, words))
