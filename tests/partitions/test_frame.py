"""A Dask frame gives what the same rows give in memory, where other tests hold them to R."""

import inspect
import pickle

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from dask.callbacks import Callback

import pylm
from pylm import PylmError, coef, lm, predict, residuals, summary, update
from pylm.partitions import rehearsal
from tests.partitions.cuts import CUTS, ROWS, awkward, printed, run, split

FRAME = awkward()
RAGGED = split(FRAME, CUTS["ragged"])

pytestmark = pytest.mark.usefixtures("dask_on_one_thread")


class Passes(Callback):
    """Counts the computations, less those that read the first partition alone."""

    count = 0

    def _start(self, graph):
        self.count += any("_merged" in str(key) for key in graph)


@pytest.mark.parametrize("cuts", CUTS)
@pytest.mark.parametrize(
    "model",
    [
        'lm("y ~ x * g + f + flag + gappy", data, weights="w", subset="z > -2")',
        'glm("hit ~ poly(x, 2) + g", binomial, data)',
    ],
)
def test_any_partitioning_gives_the_same_summary(model, cuts):
    line = f"summary({model})"
    assert printed(line, split(FRAME, CUTS[cuts])) == printed(line, FRAME)


@pytest.mark.parametrize(
    "terms",
    [
        "1",
        "0 + g + drift",
        ". - time - day - k",
        "factor(k) + as.character(k == 2) + relevel(factor(g), 'b')",
        "poly(x, z, degree = 2) + scale(drift) + scale(cbind(w, gappy))",
        "ns(x, 3) + bs(gappy, df = 5)",
        "cut(x, 3) + cut(z, quantile(z), include.lowest = TRUE)",
        "I(x - mean(x)):I(z / sd(z)) + I(drift > median(drift)) + I(w / max(w) / length(w))",
        "I(x / mad(x) - mean(z, trim = 0.1)) + I(z - weighted.mean(z, w) * cor(x, z))",
        "interaction(f, flag, drop = TRUE) + as.numeric(f):x + reorder(g, z)",
        "C(factor(g), sum) + ordered(k)",
        "C(f, sum) + x",
        "day + I(prod(1 + z / 99) * x) + I(time - as.POSIXct('2019-12-31 23:00'))",
        "time + x + I(time - as.POSIXct(day))",
        "log(x + 2) + sqrt(z + 2)",
        "ifelse(x > 1, g, NA) + z",
        "x + I(2 * x) + offset(z) + cube(z) + I(w^power)",
    ],
)
def test_terms_are_learned_over_all_partitions(terms):
    line, scope = f"summary(lm({'y ~ ' + terms!r}, data))", {"cube": lambda x: x**3, "power": 2}
    assert printed(line, RAGGED, **scope) == printed(line, FRAME, **scope)


LINEAR = 'lm("y ~ x + g + z + w", data)'
LOGIT = 'glm("hit ~ x + f", binomial, data)'


@pytest.mark.parametrize(
    "line",
    [
        'summary(lm("y ~ x", data, subset="drift > 10392"))',
        'summary(lm("y ~ x", data, subset="drift > 10397"))',
        'summary(lm("cbind(y, z) ~ x", data))',
        'TukeyHSD(aov("y ~ g + f", data))',
        'summary(lm("y ~ g", data, contrasts={"g": "contr.helmert"}))',
        'summary(glm("count ~ z + offset(x / 9)", poisson, data, weights="w + 1"))',
        'summary(glm("cbind(hit, (drift > 10390) * count + 1 - hit) ~ x", binomial, data, "w"))',
        'summary(glm("f ~ x", quasibinomial, data))',
        'glm("exp(y / 9) ~ x", Gamma, data)',
        'glm("y^2 ~ x", poisson, data)',
        f"(anova(fit := {LINEAR}), drop1(fit), confint(fit), Anova(fit), vcov(fit).round(9))",
        f'anova(fit := {LINEAR}, update(fit, ". ~ . - z"))',
        f'add1({LINEAR}, "~ . + flag + x:z", test="F")',
        f'step({LINEAR}, "~ . + flag + f", trace=0)',
        'AIC(a := lm("y ~ x", data, weights="w"), b := lm("y ~ z", data, weights="w"))',
        'drop1(lm("y ~ x + I(2 * x) + z", data))',
        f'anova({LOGIT}, test="Rao")',
        f'anova(fit := {LOGIT}, update(fit, ". ~ x"))',
        f'Anova({LOGIT}, test_statistic="F")',
        f'step({LOGIT}, "~ . + z", trace=0)',
        f'confint({LOGIT}, "x").round(6)',
        f'predict({LINEAR}, few, interval="prediction").round(9)',
    ],
)
def test_reports_are_the_same(line):
    data, few = split(FRAME, [0, 20, ROWS]), FRAME.iloc[15:25]
    assert printed(line, data, few=few) == printed(line, FRAME, few=few)


@pytest.mark.parametrize(
    "line",
    [
        f"residuals({LINEAR})",
        'fitted(lm("y ~ gappy", data, subset="z > 0", na_action=na_exclude))',
        'summary(lm("y ~ x", data, weights="w")).residuals',
        f'residuals({LOGIT}, "pearson")',
        'glm("y ~ x", gaussian, data, na_action=na_exclude).weights',
        f"predict({LINEAR}, data)",
        f'predict({LINEAR}, type="terms")',
        f'predict({LOGIT}, data, type="response", se_fit=True).se_fit',
        'predict(lm("y ~ x", data, weights="w + 1"), interval="prediction")',
        'predict(lm("y ~ poly(x, 2) + g", frame), data, interval="confidence")',
        'predict(lm("y ~ gappy", frame), data, na_action=na_omit)',
        'predict(lm("y ~ 1", frame), data)',
        'model_matrix("~ x * g", data)',
        f"model_frame({LINEAR})[['x', 'w']]",
    ],
)
def test_values_by_row_are_lazy_and_the_same(line):
    lazy, expected = run(line, RAGGED, frame=FRAME)[0], run(line, FRAME, frame=FRAME)[0]
    assert isinstance(lazy, dd.Series | dd.DataFrame)
    pd.testing.assert_frame_equal(pd.DataFrame(lazy.compute()), pd.DataFrame(expected), atol=1e-10)


def test_prediction_reads_nothing_until_it_is_computed():
    def unreadable(_):
        raise OSError("it was read")

    lazy = predict(lm("y ~ x + g", FRAME), dd.from_map(unreadable, [0], meta=FRAME.iloc[:0]))
    with pytest.raises(OSError, match="it was read"):
        lazy.compute()


def test_residuals_line_up_with_the_frame():
    data = dd.from_pandas(FRAME, npartitions=3)
    fit = lm("y ~ x", data)
    data["r"], data["x"] = residuals(fit), 0.0
    expected = residuals(lm("y ~ x", FRAME))
    pd.testing.assert_series_equal(data["r"].compute(), expected.reindex(FRAME.index).rename("r"))
    np.testing.assert_allclose(residuals(fit).compute(), expected)


def test_unknown_categories_have_the_order_that_they_have_once_computed(tmp_path):
    line = 'summary(lm("y ~ k + f + as.numeric(g)", data))'
    kinds = {"k": "category", "g": "category"}
    frame = FRAME.sort_values("k", ascending=False, ignore_index=True)
    dd.from_pandas(frame, npartitions=4).astype({"g": "category"}).to_parquet(tmp_path)
    files = dd.read_parquet(tmp_path)
    for source in (dd.from_pandas(frame, npartitions=4), files, files[["y", "k", "f", "g"]]):
        data = source.astype(kinds)
        assert printed(line, data) == printed(line, data.compute())


def test_objects_are_of_the_kind_that_any_partition_shows():
    frame = FRAME.astype({"g": object, "flag": object})
    frame["flag"], frame["day"] = frame["flag"].where(frame.index > 30), frame["day"].dt.date
    line = 'summary(lm("y ~ g + flag + day", data))'
    assert printed(line, split(frame, CUTS["ragged"])) == printed(line, frame)


LARGE = awkward(60_000)


@pytest.mark.parametrize(
    ("formula", "passes"),
    [
        ("y ~ x + z + drift + f", 2),
        ("y ~ x + g", 3),  # The first partition lacks a level.
        ("y ~ poly(x, 2) + scale(z) + factor(k)", 3),
    ],
)
def test_a_fit_and_its_summary_take_few_passes(formula, passes):
    line = f"summary(lm({formula!r}, data))"
    with Passes() as made:
        found = printed(line, split(LARGE, range(0, 60_001, 15_000)))
    assert (found, made.count) == (printed(line, LARGE), passes)


def test_only_the_columns_in_use_are_read():
    asked = set()

    def read(start, columns=None):
        asked.update(FRAME.columns if columns is None else columns)
        return FRAME.iloc[start : start + 200][columns or FRAME.columns]

    lm("y ~ log(drift)", dd.from_map(read, [0, 200], meta=FRAME.iloc[:0]), weights="w")
    assert asked == {"y", "drift", "w"}


def test_threads_give_the_same_bits():
    alone = coef(lm("y ~ x * g", RAGGED))
    with dask.config.set(scheduler="threads"):
        assert coef(lm("y ~ x * g", RAGGED)).equals(alone)


def late(column, value):
    frame = FRAME.astype({column: float})
    frame.loc[ROWS - 1, column] = value
    return split(frame, CUTS["even"])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('lm("y ~ rank(x)", data)', r"rank\(x\) depends on the rows as a whole"),
        ('lm("y ~ I(c(0, diff(x)))", data)', r"diff\(x\) depends on the rows as a whole"),
        ('lm("y ~ I(1:400)", data)', "1:400.* depends on the rows as a whole"),
        ('lm("y ~ centre(x)", data)', r"centre\(x\).*whole column"),
        ('lm("y ~ data$x", data)', "'data' is a Dask frame"),
        ('lm("y ~ v", data)', "'v' has many values"),
        ('lm("y ~ I(x * v)", data)', r"x \* v|'v'"),
        ('lm("y ~ x", data, subset="-3")', "'subset' picks rows by number"),
        ('lm("y ~ x", data, subset="1:50")', "1:50 depends on the rows as a whole"),
        ('lm("y ~ x", data, weights=v)', "'weights' is an array"),
        ('lm("y ~ x", data, weights=data["w"])', "'weights' is an array"),
        ('lm("y ~ drfit", data)', "did you mean 'drift'"),
        ('lm("y ~ poly(gappy, 2)", data)', r"in poly\(gappy, 2\): missing values"),
        ('lm("gappy ~ x", data, na_action=na_fail)', "missing values in 'gappy'"),
        ('lm("g ~ x", data)', "use glm"),
        ('lm("y ~ x", data, subset="x > 99")', "'subset' picks none"),
        ('lm("y ~ x", data, subset="drift < 10010")', "most often in 'y'"),
        ('lm("y ~ x", data[data.x > 99])', "the data are empty"),
        ('lm("y ~ x", late("x", np.inf))', "'x' has infinite values"),
        ('lm("y ~ x", late("w", -1), weights="w")', "must not be negative"),
        ('glm("hit ~ x", binomial, late("hit", 2))', "runs from 0 to 2"),
        ('anova(lm("hit ~ x", data), lm("hit ~ x", data, weights="w + 1"))', "different weights"),
        (
            'anova(lm("1 + 0 * x ~ z", data, "drift < 10200"),'
            ' lm("1 + 0 * x ~ z", data, "drift >= 10200"))',
            "different rows",
        ),
        ('rq("y ~ x", data=data)', r"rq\(\) needs the rows in memory"),
        ('theil_sen("y ~ x", data=data)', "needs the rows in memory"),
        ('knn("y ~ x", data=data)', "needs the rows in memory"),
        ('nls("y ~ a * x", data=data, start={"a": 1})', "needs the rows in memory"),
        ('update(rq("y ~ x", data=frame), data=data)', r"update\(\) needs the rows in memory"),
        ('update(knn("y ~ x", data=frame), data=data)', "needs the rows in memory"),
        ('update(nls("y ~ a * x", frame, {"a": 1}), data=data)', "needs the rows in memory"),
        ('predict(knn("y ~ x", data=frame), data)', "needs the rows in memory"),
        ('hatvalues(lm("y ~ x", data))', r"hatvalues\(\) needs the rows in memory"),
        ("summary(data)", "needs the rows in memory"),
    ],
)
def test_faults_are_refused_by_name(line, message):
    scope = {"v": np.ones(ROWS), "centre": lambda x: x - x.mean(), "late": late, "frame": FRAME}
    with pytest.raises(PylmError, match=message):
        run(line, split(FRAME, CUTS["even"]), **scope)


def test_a_column_is_collected_only_up_to_a_limit(monkeypatch):
    monkeypatch.setattr(rehearsal, "MOST_COLLECTED", 100)
    assert lm("y ~ I(x / mad(x) - weighted.mean(x, w))", RAGGED).rank == 2
    with pytest.raises(PylmError, match=r"x\[1\].*whole column in memory"):
        lm("y ~ I(x - x[1])", RAGGED)


VERBS = [
    name
    for name in pylm.__all__
    if inspect.isfunction(verb := getattr(pylm, name))
    and inspect.unwrap(verb).__module__.startswith(("pylm.inference", "pylm.plots"))
    and next(iter(inspect.signature(verb).parameters), "") in ("fit", "fits", "model", "x")
    and name
    not in ("step", "confint", "lines", "points", "abline", "legend", "text", "polygon", "rug")
]


@pytest.mark.parametrize(
    "model", ['lm("y ~ f + x", data, weights="w + 1")', 'lm("y ~ f + flag", data)', LOGIT]
)
def test_every_verb_and_field_gives_the_same_or_says_that_it_needs_memory(model):
    fit, twin = (run(model, data)[0] for data in (split(FRAME, [0, 99, ROWS]), FRAME))
    assert len(VERBS) > 30
    fields = [f"data.{name}" for name in dir(twin) if name[0] != "_"]
    fields += [f"summary(data).{name}" for name in dir(summary(twin)) if name[0] != "_"]
    for line in [*(f"{verb}(data)" for verb in VERBS), *fields]:
        try:
            found = run(line, fit)[0]
        except PylmError as error:
            if "needs the rows in memory" not in str(error):
                with pytest.raises(type(error)):
                    run(line, twin)
            continue
        found = found.compute() if dask.is_dask_collection(found) else found
        expected = run(line, twin)[0]
        if isinstance(expected, pd.Series | pd.DataFrame):
            pd.testing.assert_frame_equal(pd.DataFrame(found), pd.DataFrame(expected), obj=line)
        elif isinstance(expected, float | np.ndarray):
            assert found == pytest.approx(expected), line
        elif line not in fields:
            assert str(found) == str(expected), line


@pytest.mark.parametrize("model", [LINEAR, LOGIT, 'lm("cbind(y, z) ~ poly(x, 2)", data)'])
def test_a_pickled_fit_reports_and_predicts_without_its_rows(model):
    fit = run(model, RAGGED)[0]
    stored = pickle.dumps(fit)
    assert b"dask" not in stored
    assert b"gappy" not in stored
    opened = pickle.loads(pickle.dumps(pickle.loads(stored)))
    assert str(summary(opened)) == str(summary(fit))
    assert predict(opened, FRAME).equals(predict(fit, FRAME))
    with pytest.raises(PylmError, match="pickled without the rows"):
        residuals(opened)
    assert str(coef(update(opened, data=RAGGED))) == str(coef(fit))
