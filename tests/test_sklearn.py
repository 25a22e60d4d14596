"""The estimators for scikit-learn, against its own models and against arithmetic."""

import pickle

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.compose import TransformedTargetRegressor
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LinearRegression, LogisticRegression, PoissonRegressor
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from pylm import PylmError, PylmWarning, glm, glm_nb, ivreg, knn, nls, polr, rlm, rq
from pylm.datasets import airquality, iris, mtcars, warpbreaks
from pylm.sklearn import FormulaClassifier, FormulaRegressor, FormulaTransformer

FOLDS = KFold(4, shuffle=True, random_state=1)
X, Y = mtcars[["wt", "hp"]], mtcars["mpg"]
UNPENALISED = {"alpha": 0} if "alpha" in LogisticRegression().get_params() else {"C": 1e12}
EXACT = {"tol": 1e-12, "solver": "newton-cholesky"}


def test_cross_validation_scores_are_those_of_the_same_model_in_scikit_learn():
    theirs = make_pipeline(StandardScaler(), PolynomialFeatures(2), LinearRegression())
    expected = cross_val_score(theirs, X[["hp"]], Y, cv=FOLDS)
    ours = FormulaRegressor("mpg ~ poly(hp, 2)")
    assert_allclose(cross_val_score(ours, mtcars, Y, cv=FOLDS), expected)
    piped = make_pipeline(FormulaTransformer("~ poly(hp, 2)"), LinearRegression())
    assert_allclose(cross_val_score(piped, X, Y, cv=FOLDS), expected)


@pytest.mark.parametrize("seed", range(5))
def test_terms_learn_from_the_training_rows_alone(seed):
    rng = np.random.default_rng(seed)
    train, test = rng.normal(size=30), rng.normal(5, 3, size=7)
    design = FormulaTransformer("~ scale(x) + I(x - median(x)) + I(x / max(x))")
    found = design.fit(pd.DataFrame({"x": train})).transform(pd.DataFrame({"x": test}))
    expected = [(test - train.mean()) / train.std(ddof=1), test - np.median(train)]
    assert_allclose(found.T, [*expected, test / train.max()])


def test_a_held_out_row_does_not_move_the_knots():
    model, changed = FormulaRegressor("~ ns(hp, 3)"), X.copy()
    held_out = next(FOLDS.split(X))[1]
    changed.iloc[held_out[0], 1] = 5000
    before, after = (cross_val_predict(model, rows, Y, cv=FOLDS) for rows in (X, changed))
    assert_allclose(after[held_out[1:]], before[held_out[1:]])


def test_a_search_finds_the_true_degree():
    rng = np.random.default_rng(2)
    data = pd.DataFrame({"x": rng.uniform(-2, 2, 200)})
    y = data["x"] ** 3 + rng.normal(0, 0.1, 200)
    piped = make_pipeline(FormulaTransformer("~ poly(x, k)"), LinearRegression())
    grid = {"formulatransformer__scope": [{"k": k} for k in (1, 2, 3)]}
    assert GridSearchCV(piped, grid).fit(data, y).best_index_ == 2


def test_predictions_are_on_the_scale_of_the_response():
    ours = FormulaRegressor("carb ~ wt + hp", glm, {"family": "poisson"}).fit(mtcars)
    theirs = PoissonRegressor(alpha=0, **EXACT).fit(X, mtcars["carb"])
    assert_allclose(ours.predict(X), theirs.predict(X), rtol=1e-6)
    counts = FormulaRegressor("breaks ~ wool", glm_nb).fit(warpbreaks).predict(warpbreaks)
    assert_allclose(counts, warpbreaks.groupby("wool")["breaks"].transform("mean"))


@pytest.mark.parametrize(
    ("formula", "model", "options"),
    [
        ("y ~ x", rq, {"tau": 0.33}),
        ("y ~ x", rlm, {}),
        ("y ~ x", knn, {"k": 1}),
        ("y ~ a + b * x", nls, {"start": {"a": 0, "b": 1}}),
    ],
)
def test_other_models_recover_a_line(formula, model, options):
    data = pd.DataFrame({"x": np.arange(20.0)})
    y = 2 + 3 * data["x"] + 1e-3 * np.random.default_rng(0).normal(size=20)
    assert_allclose(
        FormulaRegressor(formula, model, options).fit(data, y).predict(data), y, atol=0.01
    )


def test_weights_and_arrays_are_read_as_scikit_learn_reads_them():
    array, weights = X.to_numpy(), mtcars["cyl"]
    expected = LinearRegression().fit(array, Y, weights).predict(array)
    for formula in ("~ .", "~ x0 + x1"):
        assert_allclose(FormulaRegressor(formula).fit(array, Y, weights).predict(array), expected)
    polars = pl.from_pandas(X)
    assert_allclose(FormulaRegressor("~ wt + hp").fit(polars, Y, weights).predict(polars), expected)


def test_y_pairs_by_position_and_replaces_the_column_of_its_name():
    logged = TransformedTargetRegressor(
        FormulaRegressor("mpg ~ ."), func=np.log, inverse_func=np.exp
    )
    expected = np.exp(LinearRegression().fit(X, np.log(Y)).predict(X))
    assert_allclose(logged.fit(X.assign(mpg=Y), Y).predict(X), expected)
    backwards = FormulaRegressor().fit(X, Y[::-1]).predict(X)
    assert_allclose(backwards, LinearRegression().fit(X, Y[::-1]).predict(X))


@pytest.mark.parametrize("rows", [slice(50, None), slice(None)])
def test_probabilities_are_those_of_unpenalised_logistic_regression(rows):
    data = iris.iloc[rows]
    # The levels are out of alphabetical order, which is the order of `classes_`.
    y = data["Species"].cat.reorder_categories(["virginica", "setosa", "versicolor"])
    ours = FormulaClassifier("~ Sepal.Width").fit(data, y)
    theirs = LogisticRegression(**UNPENALISED, tol=1e-12).fit(data[["Sepal.Width"]], y)
    assert list(ours.classes_) == list(theirs.classes_)
    assert_allclose(
        ours.predict_proba(data), theirs.predict_proba(data[["Sepal.Width"]]), atol=1e-5
    )
    assert list(ours.predict(data[:1])) == list(theirs.predict(data[["Sepal.Width"]][:1]))


@pytest.mark.parametrize("model", [polr, knn])
def test_other_classifiers_keep_the_labels(model):
    y = iris["Species"].cat.rename_categories(["small", "medium", "large"])
    # Guessing, or classes out of order, would get a third right.
    assert cross_val_score(FormulaClassifier("~ Sepal.Length", model), iris, y).mean() > 0.6


def test_incomplete_rows_keep_their_places():
    is_missing = airquality["Ozone"].isna()
    predicted = FormulaRegressor("Temp ~ Ozone").fit(airquality).predict(airquality)
    assert list(np.isnan(predicted)) == list(is_missing)
    columns = ["Ozone", "Wind"]
    assert_allclose(FormulaTransformer().fit_transform(airquality[columns]), airquality[columns])
    with pytest.raises(PylmError, match="has no class"):
        FormulaClassifier("~ Ozone").fit(airquality, airquality["Temp"] > 80).predict(airquality)


@pytest.mark.parametrize(
    ("estimator", "method"),
    [
        (FormulaRegressor, "predict"),
        (FormulaClassifier, "predict_proba"),
        (FormulaTransformer, "transform"),
    ],
)
def test_an_estimator_clones_and_pickles(estimator, method):
    model = estimator("am ~ ns(wt, k)", scope={"k": 2}).fit(mtcars)
    opened = pickle.loads(pickle.dumps(model))
    assert_allclose(getattr(opened, method)(X), getattr(model, method)(X))
    with pytest.raises(NotFittedError):
        getattr(clone(model), method)(X)


@pytest.mark.parametrize(
    ("model", "y", "message"),
    [
        (FormulaRegressor("log(mpg) ~ wt"), Y, "TransformedTargetRegressor"),
        (FormulaRegressor("~ wt"), None, "needs y"),
        (FormulaRegressor("~ wt"), Y[:5], "32 rows, but y has 5"),
        (FormulaRegressor("~ wt + Y"), Y, "'Y' not found"),
        (FormulaRegressor("~ wt", "glm"), Y, "must be a function"),
        (FormulaClassifier("~ wt", glm), mtcars["gear"], "3 class"),
        (
            FormulaClassifier("~ wt", polr),
            ["low", "mid", "high", "low"] * 8,
            "order of the classes",
        ),
        (FormulaRegressor("~ wt", rq, {"tau": [0.3, 0.7]}), Y, "needs one fit"),
        (FormulaRegressor("~ wt", options=3), Y, "must be a dict"),
        (FormulaRegressor("~ wt", options={"data": mtcars}), Y, "cannot hold 'data'"),
        (FormulaTransformer("~ wt + offset(hp)"), Y, "no place for offset"),
    ],
)
def test_what_would_mislead_is_refused(model, y, message):
    with pytest.raises(PylmError, match=message):
        model.fit(X, y)


@pytest.mark.parametrize(
    "model",
    [
        FormulaRegressor("~ ."),
        FormulaRegressor("mpg ~ wt + I(mpg > 20)"),
        FormulaRegressor("mpg ~ wt + offset(mpg)"),
        FormulaRegressor("~ wt | mpg", ivreg),
        FormulaRegressor("~ a + b * log(mpg)", nls, {"start": {"a": 0, "b": 1}}),
        FormulaRegressor("mpg ~ a + b * log(mpg) + wt", nls, {"start": {"a": 0, "b": 1}}),
        FormulaTransformer("~ ."),
        FormulaTransformer("mpg ~ wt + mpg:hp"),
    ],
)
def test_the_response_cannot_predict_itself(model):
    with pytest.raises(PylmError, match="'mpg', which is y itself"):
        model.fit(mtcars, Y)


def test_the_response_may_be_removed_from_the_dot():
    model = FormulaRegressor("~ . - mpg").fit(X.assign(mpg=Y), Y)
    assert_allclose(model.predict(mtcars), LinearRegression().fit(X, Y).predict(X))


def test_a_class_without_weight_is_refused():
    with pytest.warns(PylmWarning), pytest.raises(PylmError, match="none with any weight"):
        FormulaClassifier("gear ~ wt").fit(mtcars, sample_weight=(mtcars["gear"] != 4) * 1.0)


@pytest.mark.parametrize(("response", "classes"), [("am", 2), ("gear", 3)])
@pytest.mark.parametrize("rows", [0, 1, 2, 3])
def test_probabilities_have_a_row_for_each_row(response, classes, rows):
    model = FormulaClassifier(f"{response} ~ wt").fit(mtcars)
    assert model.predict_proba(X[:rows]).shape == (rows, classes)
    assert_allclose(model.predict_proba(X[:rows]), model.predict_proba(X)[:rows])


def test_a_fit_opens_from_a_memory_map(tmp_path):
    model = FormulaRegressor("~ wt + poly(hp, 2)").fit(X, Y)
    joblib.dump(model, tmp_path / "model")
    assert_allclose(joblib.load(tmp_path / "model", mmap_mode="r").predict(X), model.predict(X))
