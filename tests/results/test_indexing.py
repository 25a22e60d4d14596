"""R's ways of indexing a result give R's value, or a message with pandas' way."""

import re

import pytest

from pylm import PylmError
from tests.cases import run_script

FIT = 'fit = lm("Ozone ~ Wind", na_omit(airquality)); cook = cooks_distance(fit)\n'


@pytest.mark.parametrize(
    ("written", "advice"),
    [
        ("coef(fit)[2]", "write .iloc[i - 1]"),
        ('coef(fit)["wind"]', "did you mean 'Wind'"),
        ("vcov(fit)[1, 1]", ".iloc[row, column]"),
        ('anova(fit)[1, "F value"]', ".loc[row, column]"),
        ('coeftest(fit)["Wind"]', "write .loc['Wind']"),
        ('tidy(fit)["p_value"]', "did you mean 'p.value'"),
    ],
)
def test_a_missing_key_is_still_a_key_error(written, advice):
    with pytest.raises(PylmError, match=re.escape(advice)) as caught:
        run_script(FIT + written)
    assert isinstance(caught.value, KeyError)


@pytest.mark.parametrize("places", ["which_max(cook)", "which_max(cook) - 1", "which(cook > 0.1)"])
def test_places_are_not_taken_for_labels(places):
    with pytest.raises(PylmError, match=re.escape("x.iloc[which(...) - 1]")):
        run_script(f"{FIT}cook[{places}]")


def test_the_advised_spelling_picks_the_greatest():
    scope = run_script(f"{FIT}picked = cook.iloc[which_max(cook) - 1]")[0]
    assert scope["picked"].item() == scope["cook"].max()


def test_a_field_can_be_taken_by_its_name_in_r():
    scope = run_script(
        FIT + 'p = predict(fit, se_fit=True); se, df = p["se.fit"], fit["df.residual"]'
    )[0]
    assert scope["se"].equals(scope["p"].se_fit)
    assert scope["df"] == 111 - 2
    with pytest.raises(PylmError, match="only fields"):
        scope["fit"][1]
