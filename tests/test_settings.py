import pytest

from pylm.errors import ArgumentError
from pylm.settings import Settings, current, options


def test_options_take_effect_at_once_and_can_be_handed_back():
    old = options(digits=3, na_action="na_exclude")
    changed = current()
    options(old)
    assert changed == Settings(digits=3, na_action="na.exclude")
    assert old == {"digits": 7, "na_action": "na.omit"}
    assert current() == Settings()


def test_a_with_block_restores_options_after_an_error():
    with pytest.raises(ZeroDivisionError), options(width=40):
        print(1 / (current().width - 40))
    assert options()["width"] == 80


def test_contrasts_may_be_functions_or_named():
    def contr_sum(): ...

    for pair in (contr_sum, "contr.poly"), {"ordered": "contr_poly", "unordered": "contr.sum"}:
        with options(contrasts=pair):
            assert current().contrasts == ("contr.sum", "contr.poly")


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({"digits": 23}, "from 1 to 22"),
        ({"width": "wide"}, "whole number"),
        ({"contrasts": "contr.sum"}, "pair"),
        ({"na_action": "drop"}, "na.omit"),
        ({"show_signif_stars": "no"}, "True or False"),
        ({"digit": 3}, "did you mean 'digits'"),
    ],
)
def test_a_bad_option_changes_nothing(bad, message):
    with pytest.raises(ArgumentError, match=message):
        options(scipen=5, **bad)
    assert current() == Settings()
