import copy
import io
import pickle
import re
from importlib import import_module
from inspect import getmembers, isclass
from pkgutil import walk_packages

import numpy as np
import pandas as pd
import polars as pl
import pytest

import pylm
from pylm import (
    PylmError,
    datasets,
    fitted,
    lm,
    models,
    predict,
    residuals,
    rprint,
    summary,
    update,
)
from pylm.fits.fit import Fit
from pylm.fits.storage import FORMAT
from pylm.fits.storage.plain import from_plain, to_plain
from tests.fits.storage.store_fits import FITS, folder, fresh, reopened


class PlainUnpickler(pickle.Unpickler):
    """Refuses a pickle that leans on the name of any class of pylm's or of pandas'."""

    def find_class(self, module, name):
        allowed = module.partition(".")[0] in ("numpy", "builtins", "zoneinfo")
        assert allowed or (module, name) == ("pylm", "_restore_fit")
        return super().find_class(module, name)


def outcome(verb, *arguments, **options):
    """What a verb prints, or its refusal."""
    try:
        return str(verb(*arguments, **options))
    except PylmError as error:
        return f"refused: {error}"


def without_noise(text):
    """A coefficient of zero prints as its rounding error, which depends on the machine."""
    number = re.compile(r"-?\d+\.\d+(e[+-]\d+)?")
    return [round(float(word), 14) if number.fullmatch(word) else word for word in text.split()]


def assert_same_fit(stored, fit, data):
    assert type(stored) is type(fit)
    assert without_noise(repr(stored)) == without_noise(repr(fit))
    pd.testing.assert_frame_equal(pd.DataFrame(stored.anova), pd.DataFrame(fit.anova))
    for verb in (summary, pylm.terms, pylm.formula, pylm.logLik):
        assert outcome(verb, stored) == outcome(verb, fit)
    if not outcome(predict, fit, data).startswith("refused"):
        assert_close(predict(stored, data), predict(fit, data))
    else:
        assert outcome(predict, stored, data) == outcome(predict, fit, data)
    has_rows = isinstance(fitted(fit.members[0]), pd.Series)
    if has_rows:
        assert_close(fitted(stored), fitted(fit))
        for verb in (pylm.anova, pylm.drop1, pylm.vcovHC, pylm.model_frame):
            assert outcome(verb, stored) == outcome(verb, fit)
    again = {} if has_rows and not stored.origin.withheld else {"data": data}
    assert repr(update(stored, subset="-1", **again)) == repr(update(fit, subset="-1", **again))


def assert_close(found, expected):
    pd.testing.assert_frame_equal(pd.DataFrame(found), pd.DataFrame(expected), rtol=1e-6)


def opened(version, name):
    return PlainUnpickler(io.BytesIO((folder(version) / f"{name}.pickle").read_bytes())).load()


@pytest.mark.filterwarnings("ignore::pylm.PylmWarning")
@pytest.mark.parametrize("name", FITS)
def test_stored_fits_open_print_and_predict(name):
    fit, data = fresh(name)
    assert_same_fit(PlainUnpickler(io.BytesIO(pickle.dumps(fit))).load(), fit, data)
    versions = [v for v in range(1, FORMAT + 1) if (folder(v) / f"{name}.pickle").exists()]
    assert FORMAT in versions
    for version in versions:
        assert_same_fit(opened(version, name), fit, data)
        assert_same_fit(reopened(opened(version, name)), fit, data)


def test_a_fit_of_format_1_keeps_the_rows_outside_its_subset():
    everything = update(opened(1, "lm"), subset=None)
    assert everything.nobs == datasets.airquality["Ozone"].count()


def test_every_model_has_a_stored_fit():
    # A model's code loads on its first use, so the classes known so far need not be all.
    modules = [import_module(m.name) for m in walk_packages(models.__path__, "pylm.models.")]
    classes = {each for module in modules for _, each in getmembers(module, isclass)}
    fits = {each for each in classes if issubclass(each, Fit) and "function" in vars(each)}
    stored = {type(pickle.loads(path.read_bytes())) for path in folder(FORMAT).iterdir()}
    stored |= {type(opened(FORMAT, "manova").fits[0]), type(opened(FORMAT, "aovlist")["Within"])}
    # The last is a regression inside one of ivreg's tests, which no user sees.
    assert {each.__name__ for each in fits - stored} == {"_Auxiliary"}


def test_a_later_format_is_refused_by_name():
    with pytest.raises(PylmError, match="later pylm"):
        pylm._restore_fit(FORMAT + 1, None)


def test_unrelated_columns_and_variables_stay_out():
    data = datasets.mtcars.assign(salary=123456.789)
    other, password = data.assign(bonus=1.5), "open sesame"
    stored = pickle.dumps(lm("mpg ~ wt + other$hp", data))
    for secret in (
        b"salary",
        b"bonus",
        password.encode(),
        other["salary"].to_numpy()[:1].tobytes(),
    ):
        assert secret not in stored


def test_a_verb_that_needs_another_column_asks_for_the_data():
    data = datasets.mtcars
    fit = lm("mpg ~ wt", data)
    with pytest.raises(PylmError, match="data="):
        update(reopened(reopened(fit)), ". ~ . + hp")
    assert repr(update(reopened(fit), ". ~ . + hp", data=data)) == repr(update(fit, ". ~ . + hp"))
    assert repr(update(copy.deepcopy(fit), ". ~ . + hp")) == repr(update(fit, ". ~ . + hp"))


def test_a_column_is_stored_once():
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(5000, 10))).add_prefix("x")
    assert len(pickle.dumps(lm("x0 ~ .", data))) < 1.3 * data.size * 8


def hinge(x):
    return np.maximum(x - 3, 0)


def test_a_callers_function_goes_by_name():
    data = datasets.mtcars
    fit = lm("mpg ~ hinge(wt)", data)
    assert_same_fit(reopened(fit), fit, data)
    with pytest.raises((pickle.PicklingError, AttributeError), match="lambda"):
        pickle.dumps(lm("mpg ~ f(wt)", data, scope={"f": lambda x: x}))


def test_rows_keep_rs_numbers(capsys):
    rprint(residuals(reopened(lm("Ozone ~ Wind", datasets.airquality))).iloc[3:5])
    assert capsys.readouterr().out.split()[:2] == ["4", "6"]


@pytest.mark.parametrize(
    "convert", [pl.from_pandas, dict, lambda d: d.convert_dtypes(dtype_backend="pyarrow")]
)
def test_other_kinds_of_data(convert):
    data = datasets.penguins.astype({"island": str})
    fit = lm("body_mass ~ flipper_len + sex + island", convert(data))
    assert_same_fit(reopened(fit), fit, data)


def test_deep_and_long_formulas():
    for term in ("I(" + " + ".join(["wt"] * 3000) + ")", "abs(" * 150 + "wt" + ")" * 150):
        fit = lm(f"mpg ~ {term}", datasets.mtcars)
        assert repr(reopened(fit)) == repr(fit)


def test_pandas_columns_and_indexes_come_back_whole():
    days = pd.date_range("2020-03-28", periods=3)
    frame = pd.DataFrame({
        "text": ["a", None, ""],
        "objects": pd.Series(["a", "b", "c"], dtype=object),
        "nullable": pd.array([2**62 + 1, None, 3], "Int64"),
        "small": pd.array([1.5, None, 3], "Float32"),
        "flags": pd.array([True, None, False], "boolean"),
        "arrow": pd.array([1, None, 3], "int16[pyarrow]"),
        "bins": pd.cut([1, 5, 9], 2),
        "days": days,
        "zoned": days.tz_localize("Europe/Paris"),
        "months": days.to_period("M"),
    })  # fmt: skip
    for index in [*frame, ["text", "days"]]:
        indexed = frame.set_index(index)
        restored = from_plain(reopened(to_plain(indexed)))
        pd.testing.assert_frame_equal(restored, indexed, check_freq=False, check_exact=True)


def test_a_refit_keeps_the_bases_that_came_with_the_terms():
    cars = datasets.cars
    fit = lm(pylm.terms(lm("dist ~ poly(speed, 2)", cars)), cars.iloc[:20])
    assert repr(update(reopened(fit))) == repr(fit)


def test_an_old_fit_takes_arguments_that_came_later():
    opened = pickle.loads((folder(1) / "glm.pickle").read_bytes())
    updated = pylm.update(opened, mustart="0 * ncases + 0.3")
    np.testing.assert_allclose(pylm.coef(updated), pylm.coef(opened), 1e-4)
