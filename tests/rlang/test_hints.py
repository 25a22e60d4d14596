import pandas as pd
import pytest

from pylm import coef, datasets, density, lm, load, predict, update  # noqa: F401
from pylm.errors import FormulaError, PylmError, PylmWarning

DATA = pd.DataFrame({name: [1.0, 3, 2, 5] for name in ("x1", "x2", "weight", "wage", "g")})
knots = [1, 2]


def hinge(x):
    return x


def message(formula, **options):
    with pytest.raises(FormulaError) as raised:
        lm(formula, DATA, **options)
    return str(raised.value)


@pytest.mark.parametrize(
    ("term", "hint"),
    [
        ("Weight", "did you mean 'weight'"),
        ("knot", "did you mean 'knots'"),
        ("hige(x1)", "did you mean 'hinge'"),
        ("sqtr(x1)", "did you mean 'sqrt'"),
        ("as_factor(g)", "did you mean 'as.factor'"),
        ("True", "write TRUE"),
        ("lag(x1)", "does nothing"),
        ("stats::lag(x1)", "does nothing"),
        ("lead(x1)", ".shift()"),
        ("get(1)", "name of one variable"),
        ("get('height')", "'height' not found"),
        ("np.log(x1)", "did you mean 'log'"),
        ("np.maximum(x1, 2)", "did you mean 'pmax'"),
        ("np.power(x1, 2)", "I(x^2)"),
        ("Q('a b')", "backticks"),
        ("C(g, Sum)", "C(g, sum)"),
        ("C(g, Treatment(2))", "relevel"),
        ("s(x1)", "pyGAM"),
        ("lo(x1)", "pyGAM"),
        ("mgcv::te(x1, x2)", "pyGAM"),
        ("Surv(x1, g)", "lifelines"),
        ("(1 | g)", "mixedlm"),
    ],
)
def test_an_unknown_name_gets_a_hint(term, hint):
    assert hint in message(f"wage ~ {term}")


@pytest.mark.parametrize(
    "right",
    [
        *("x3", "wages", "weight + weights"),
        *("log3(x1)", "coth(x1)", "i(g)", "pol(x1, 2)", "loads(x1)", "np.var(x1)"),
    ],
)
def test_no_hint_offers_another_model(right):
    assert "did you mean" not in message(f"wage ~ {right}")


def test_an_update_is_not_offered_its_response():
    with pytest.raises(FormulaError, match=r"'wages' not found$"):
        update(lm("wage ~ x1", DATA), ". ~ . + wages")


def test_a_subset_may_mean_a_variable_of_the_formula():
    assert "did you mean 'weight'" in message("wage ~ weight", subset="Weight > 1")


@pytest.mark.parametrize("name", ["density", "load", "text"])
def test_a_missing_column_is_never_one_of_pylms_functions(name):
    assert message(f"wage ~ log({name})") == f"object '{name}' not found"


def test_pythons_power_of_one_variable_warns():
    with pytest.warns(PylmWarning, match=r"x1\^2 is just x1; for a power, write I\(x1\^2\)"):
        assert list(coef(lm("wage ~ x1 + x1**2", DATA)).index) == ["(Intercept)", "x1"]
    assert len(coef(lm("wage ~ I(x1**2) + (x1 + x2)**2", DATA))) == 5


def test_new_data_with_an_underscore_for_a_dot():
    fit = lm("Ozone ~ Solar.R", datasets.airquality)
    with pytest.raises(PylmError, match="it has 'Solar_R', and a dict gives a name with a dot"):
        predict(fit, {"Solar_R": [200]})


def test_an_index_of_zero_is_explained():
    with pytest.warns(PylmWarning, match=r"mpg\[0\] selects nothing.*count from 1"):
        lm("mpg ~ I(wt + sum(mpg[0]))", datasets.mtcars)
