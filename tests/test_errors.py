"""The hints in messages."""

import pytest

from pylm.errors import did_you_mean


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("wieght", "weight"),
        ("weigt", "weight"),
        ("weightt", "weight"),
        ("weoght", "weight"),
        ("ewight", "weight"),
        ("sepal_length", "Sepal.Length"),
        ("tw", "wt"),
        ("doze_a", "dose_a"),
    ],
)
def test_a_slip_of_typing_is_mended(typed, meant):
    assert did_you_mean(typed, ["age", meant]) == f"; did you mean '{meant}'?"


@pytest.mark.parametrize(
    ("typed", "other"),
    [
        ("lwage", "wage"),
        ("wagesq", "wage"),
        ("wage2", "wage"),
        ("x3", "x1"),
        ("x12", "x21"),
        ("dose_a", "dose_b"),
        ("groupA", "groupB"),
        ("female", "male"),
        ("height", "weight"),
        ("lag", "log"),
        ("s", "ns"),
        ("glmer", "glm"),
        ("vcovHAC", "vcovHC"),
        ("vcovPL", "vcovCL"),
    ],
)
def test_a_name_that_would_change_the_model_is_not_offered(typed, other):
    assert did_you_mean(typed, [other]) == ""


def test_neither_of_two_near_names_is_offered():
    assert did_you_mean("sales", ["sale", "scales"]) == ""
