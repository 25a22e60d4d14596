"""Printing where standard output lacks some characters."""

import io
import sys

import pytest

from pylm import anova, lm, model_table, rprint, step, summary
from pylm.datasets import mtcars

FIT = lm("mpg ~ wt * hp", mtcars)
PLAIN = "Signif. codes:  0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1"  # R's, in the C locale
CURLY = "Signif. codes:  0 ‘***’ 0.001 ‘**’ 0.01 ‘*’ 0.05 ‘.’ 0.1 ‘ ’ 1"


@pytest.fixture
def printed(monkeypatch):
    def by(show, encoding):
        stream = io.TextIOWrapper(io.BytesIO(), encoding, write_through=True)
        monkeypatch.setattr(sys, "stdout", stream)
        show()
        return stream.buffer.getvalue().decode(encoding)

    return by


@pytest.mark.parametrize(
    "show",
    [
        lambda: rprint(summary(FIT)),
        lambda: rprint({"table": anova(FIT)}),
        lambda: print(summary(FIT)),
        lambda: print(f"{anova(FIT)}"),
        lambda: sys.__displayhook__(summary(FIT)),
        lambda: step(FIT, test="F"),
    ],
)
@pytest.mark.parametrize(
    ("encoding", "legend"),
    [("ascii", PLAIN), ("latin-1", PLAIN), ("cp437", PLAIN), ("cp1252", CURLY), ("utf-8", CURLY)],
)
def test_quotes_are_plain_where_they_must_be(printed, show, encoding, legend):
    assert legend in printed(show, encoding).splitlines()


def test_the_sign_of_an_interaction_is_plain_too(printed):
    assert "Weight x hp" in printed(
        lambda: rprint(model_table(FIT, rename={"wt": "Weight"})), "ascii"
    )


def test_rprint_escapes_the_letters_that_are_lacking(printed):
    assert printed(lambda: rprint("Zoë 東"), "latin-1") == '[1] "Zoë \\u6771"\n'
