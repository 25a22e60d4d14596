"""Tables in Markdown, LaTeX and HTML, and cells for spreadsheets.

Text from the user's data is escaped, so that it is never read as markup or run as a formula.
"""

import html
import re
import unicodedata
from collections.abc import Sequence

from pylm.printing.text import escape
from pylm.results.notebooks import NOT_TYPESET

MARKUPS = ("text", "markdown", "latex", "html")

_TABULATE_STYLES = {
    "text": "simple",
    "markdown": "pipe",
    "latex": "latex_raw",
    "html": "unsafehtml",
}
# The last three alternatives stop Markdown from turning an address into a link.
_MARKDOWN_SIGNS = re.compile(r"[\\`*_\[\]{}|~^$#!@]|:(?=//)|(?<=www)\.|(?<=mailto):", re.IGNORECASE)
_LATEX_SIGNS = str.maketrans(
    {sign: "\\" + sign for sign in "&%$#_{}"}
    # At the start of a row, LaTeX would read these two as arguments of the line break before.
    | {"[": "{[}", "*": "{*}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
    }
    # pdfLaTeX stops at these signs, and at Greek letters, unless they are set as mathematics.
    | {"≤": r"$\leq$", "≥": r"$\geq$", "≠": r"$\neq$", "≈": r"$\approx$", "∞": r"$\infty$"}
    | {"\N{MINUS SIGN}": "$-$", "√": r"$\surd$", "\N{INCREMENT}": r"$\Delta$"}
    | {chr(ord("₀") + digit): f"$_{digit}$" for digit in range(10)}
)
_GREEK = {
    letter: f"$\\{unicodedata.name(letter).split()[-1].lower().replace('lamda', 'lambda')}$"
    for letter in "αβγδεζηθικλμνξπρστυφχψω"
}
_GREEK |= {letter: _GREEK[letter.lower()].title() for letter in "ΓΔΘΛΞΠΣΦΨΩ"}
# A letter that stands alone is a symbol. A Greek word is left for a font that has it.
_GREEK_SYMBOL = re.compile(f"(?<![\u0370-\u03ff])[{''.join(_GREEK)}](?![\u0370-\u03ff])")
HTML_TABLE = f'<table class="{NOT_TYPESET}">'
_SPREADSHEET_FORMULA = re.compile(r"[\t\r\n]|\s*[-+=@＝＋－＠]")


def as_markup(text: str, markup: str) -> str:
    """`text`, escaped so that it shows literally in `markup`, which is one of `MARKUPS`."""
    if not text.isprintable():  # A line break, or another control character, becomes R's escape.
        text = "".join(each if each.isprintable() else escape(each) for each in text)
    if markup == "html":
        return html.escape(text)
    if markup == "markdown":
        return html.escape(_MARKDOWN_SIGNS.sub(r"\\\g<0>", text), quote=False)
    if markup == "latex":
        escaped = re.sub("-(?=-)", "-{}", text.translate(_LATEX_SIGNS))
        return _GREEK_SYMBOL.sub(lambda letter: _GREEK[letter[0]], escaped)
    return text


def html_source(text: str) -> str:
    """A block of HTML that shows `text` line for line, and selects all of it at a click."""
    return f'<pre class="{NOT_TYPESET}" style="user-select:all">{html.escape(text)}</pre>'


def as_spreadsheet_text(text: str) -> str:
    """`text`, with an apostrophe in front if a spreadsheet would run it as a formula."""
    return "'" + text if _SPREADSHEET_FORMULA.match(text) else text


def markup_table(
    header: Sequence[str], rows: Sequence[Sequence[str]], sides: Sequence[str], markup: str
) -> str:
    """A table of strings in `markup`. `sides` aligns each column "left", "center" or "right"."""
    from tabulate import tabulate

    table = tabulate(
        [[as_markup(cell, markup) for cell in row] for row in rows],
        [as_markup(name, markup) for name in header],
        tablefmt=_TABULATE_STYLES[markup],
        colalign=sides if rows else None,
        disable_numparse=True,
    )
    return table.replace("<table>", HTML_TABLE, 1) if markup == "html" else table
