"""Text for a standard output that may lack some characters, as in the C locale."""

import sys

_PLAIN_SIGNS = {"‘": "'", "’": "'", "×": "x"}


def with_printable_signs(text: str) -> str:
    """`text` with plain quotes, as R prints them, if standard output has no curly ones."""
    for sign, plain in _PLAIN_SIGNS.items():
        if sign in text and _escaped(sign) != sign:
            text = text.replace(sign, plain)
    return text


def printable(text: str) -> str:
    """As `with_printable_signs`, with an escape for any other character that is lacking."""
    return text if text.isascii() else _escaped(with_printable_signs(text))


def _escaped(text: str) -> str:
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)
