import contextlib
import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pylm.errors import FormulaError, LimitError, PylmError
from pylm.syntax.deparse import deparse
from pylm.syntax.parser import parse
from pylm.syntax.terms import all_terms
from pylm.syntax.tree import Name, String
from tests.syntax.random_formulas import draw_expression

SEEDED = settings(derandomize=True, deadline=None, database=None, max_examples=100)
PIECES = [*"ab.01+-*/:^~!|()[],$='`\\# é", "%in%", "f(", "[[", "::", "|>", "1e999", "NULL"]


@SEEDED
@given(st.lists(st.sampled_from(PIECES), max_size=8))
def test_only_pylm_errors_escape(pieces):
    with contextlib.suppress(PylmError):
        assert all_terms(parse("y ~ " + "".join(pieces)), ("y", "a")).labels[0] == "y"


@SEEDED
@given(st.randoms(use_true_random=True))
def test_deparsing_then_parsing_gives_the_same_tree(rng):
    tree = parse(draw_expression(rng, 3))
    assert parse(deparse(tree, exact=True)) == tree


@SEEDED
@given(st.text(st.characters(min_codepoint=1, exclude_categories=["Cs"]), min_size=1))
def test_any_name_or_string_can_be_written(text):
    assert parse(deparse(Name(text))) == Name(text)
    assert parse(deparse(String(text))) == String(text)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("y ~ a + * b", "  y ~ a + * b\n          ^"),
        ("y ~ (a + b", "closing ')'"),
        ("y = a", "use ~"),
        ("y ~ I(a and b)", "'and' as &"),
        ("y ~ I(g == “a”)", "straight quotes"),
        ("y ~ my var", "backticks"),
        ("y ~ I(1 < a < 2)", "chain comparisons"),
        ("y ~ I(a<-1)", "cannot assign"),
        ("y ~ f('\\d')", "escape"),
        ("", "empty"),
    ],
)
def test_errors_name_the_cause(text, words):
    with pytest.raises(FormulaError) as caught:
        parse(text)
    assert words in str(caught.value)


@pytest.mark.parametrize(("opener", "closer"), ["()", ("p::f(a, k = ", ")"), ("-", ""), ("", "$a")])
def test_nesting_is_legal_up_to_the_limit(opener, closer):
    text = "y ~ " + opener * 200 + "a" + closer * 200
    tree = all_terms(parse(text)).formula
    assert deparse(tree) == text
    assert pickle.loads(pickle.dumps(tree)) in {tree}
    for depth in (201, 50_000):
        with pytest.raises(LimitError, match="nest"):
            parse("y ~ " + opener * depth + "a" + closer * depth)


def test_a_megabyte_is_refused():
    with pytest.raises(LimitError, match="1 MB"):
        parse("y ~ " + "a" * 1_000_000)
