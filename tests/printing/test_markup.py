import html
import re
import string

import pytest

from pylm.printing.markup import as_markup, as_spreadsheet_text, markup_table

SIGNS = string.punctuation


def test_html_and_markdown_read_back_as_the_text():
    assert html.unescape(as_markup(SIGNS, "html")) == SIGNS
    assert html.unescape(re.sub(r"\\(.)", r"\1", as_markup(SIGNS, "markdown"))) == SIGNS
    assert not set("<>") & set(as_markup(SIGNS, "html") + as_markup(SIGNS, "markdown"))


@pytest.mark.parametrize(
    ("text", "markup", "source"),
    [
        ("a|b*c_d", "markdown", r"a\|b\*c\_d"),
        ("http://www.a.b", "markdown", r"http\://www\.a.b"),
        ("wt:hp", "markdown", "wt:hp"),
        (r"\end{x} 5%", "latex", r"\textbackslash{}end\{x\} 5\%"),
        ("[1,2]--3", "latex", "{[}1,2]-{}-3"),
        ("Δx ≥ β₁, έτος", "latex", r"$\Delta$x $\geq$ $\beta$$_1$, έτος"),
        ("a\nb\x1b", "text", r"a\nb\033"),
    ],
)
def test_escapes(text, markup, source):
    assert as_markup(text, markup) == source


@pytest.mark.parametrize("text", ["=1", "+a", "-a", "@a", " =1", "\ta"])
def test_spreadsheet_formulas_are_defused(text):
    assert as_spreadsheet_text(text) == "'" + text


def test_table_leaves_digits_as_they_are():
    assert "007" in markup_table(["1e3"], [["007"]], ["left"], "text")
