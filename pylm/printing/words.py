"""R's reserved words, and which names it can write without backticks."""

import re

from pylm.printing.text import escape

CONSTANTS = frozenset(
    {"TRUE", "FALSE", "NULL", "Inf", "NaN", "NA"}
    | {"NA_integer_", "NA_real_", "NA_character_", "NA_complex_"}
)
CONTROL_WORDS = frozenset(
    {"if", "else", "for", "in", "while", "repeat", "next", "break", "function"}
)

_PLAIN_NAME = re.compile(r"([^\W\d_]|\.(?![0-9]))[\w.\u0300-\u1fff]*")


def is_syntactic(name: str) -> bool:
    """Whether R can read `name` without backticks."""
    return bool(_PLAIN_NAME.fullmatch(name)) and name not in CONSTANTS and name not in CONTROL_WORDS


def name_text(name: str) -> str:
    """`name`, in backticks if it needs them."""
    return name if is_syntactic(name) else escape(name, "`")
