"""Formulas as scikit-learn estimators. What a term learns, it learns from the rows given to `fit`.

>>> from sklearn.model_selection import GridSearchCV
>>> from pylm.sklearn import FormulaRegressor
>>> model = FormulaRegressor("mpg ~ poly(hp, degree)")
>>> degrees = {"scope": [{"degree": degree} for degree in (1, 2, 3)]}
>>> search = GridSearchCV(model, degrees, scoring="neg_mean_squared_error", cv=4)
>>> search.fit(mtcars, mtcars["mpg"]).best_params_
{'scope': {'degree': 2}}
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from pylm.api import coef, glm, lm, model_frame, model_matrix, multinom, polr, predict
from pylm.arguments import checked_flag
from pylm.errors import ArgumentError, DataError, MissingLibrary
from pylm.fits.fit import Fit
from pylm.floats import Floats
from pylm.syntax.formulas import Formula, formula_text
from pylm.syntax.parser import parse
from pylm.syntax.terms import Terms, from_sides, sides, variable_names
from pylm.syntax.tree import Name

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, TransformerMixin
    from sklearn.utils import check_array, column_or_1d
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise MissingLibrary("this needs scikit-learn; run: pip install scikit-learn") from error

__all__ = ["FormulaClassifier", "FormulaRegressor", "FormulaTransformer"]

# The column that holds y where the formula gives it no name.
_RESPONSE = "(y)"


def _names_read(terms: Terms) -> set[str]:
    """The names in the terms and offsets, less those that a formula mentions only to remove."""
    variables = [terms.variables[place] for place in (*terms.predictors, *terms.offsets)]
    names = {name for each in variables for name in variable_names(each)}
    return names.union(*(_names_read(part) for _, part in terms.parts))


def _column_of(y: Any, data: pd.DataFrame) -> Any:
    """The name of `y`, if it was taken from `data` and is still there."""
    is_column = isinstance(y, pd.Series) and y.name in data and y.equals(data[y.name])
    return y.name if is_column else None


class _FormulaEstimator(BaseEstimator):
    """What the three share: the way from scikit-learn's X and y to a formula and its data."""

    formula: str | Formula
    scope: Mapping[str, object] | None

    def _rows(self, X: Any, *, is_training: bool = False) -> pd.DataFrame:
        """X as a frame. Columns without names are x0, x1 and so on."""
        if not is_training:
            check_is_fitted(self)
        if hasattr(X, "to_pandas"):
            X = X.to_pandas()
        has_names = isinstance(X, pd.DataFrame) and all(isinstance(name, str) for name in X)
        if not isinstance(X, pd.DataFrame):
            X = pd.DataFrame(check_array(X, ensure_all_finite="allow-nan"))
        # A formula finds columns by name, so a new frame may have others, in any order.
        if is_training or not has_names:
            validate_data(self, X, reset=is_training, skip_check_array=True)
        if not has_names:
            numbered = [f"x{place}" for place in range(X.shape[1])]
            X = X.set_axis(getattr(self, "feature_names_in_", numbered), axis=1)
        return pd.DataFrame(X)

    def _response_name(self) -> str:
        left = sides(parse(formula_text(self.formula)))[0]
        if left is not None and not isinstance(left, Name):
            raise ArgumentError(
                "the left side must be a plain name or empty, since predictions are scored against"
                " y itself; to transform y, use scikit-learn's TransformedTargetRegressor"
            )
        return _RESPONSE if left is None else left.name

    def _fit(
        self,
        model: Callable[..., Fit],
        data: pd.DataFrame,
        response: Any,
        y: Any,
        options: Mapping[str, object],
    ) -> Fit:
        """Fit `response`, which is the user's `y` in the form that `model` needs."""
        if len(response) != len(data):
            raise DataError(f"X has {len(data)} rows, but y has {len(response)}")
        name, right = self._response_name(), sides(parse(formula_text(self.formula)))[1]
        formula = Formula(from_sides(Name(name), right))
        # The caller is scikit-learn, whose variables must not stand in for missing columns.
        fit = model(
            formula, data=data.assign(**{name: response}), scope=self.scope or {}, **options
        )
        # The formula of nls() is arithmetic, so it has no terms.
        read = variable_names(right) if fit.function == "nls" else _names_read(fit.terms)
        if leaks := set(read) & {name, _column_of(y, data)}:
            leak = min(leaks)
            raise DataError(
                f"the terms use '{leak}', which is y itself; to leave it out of '.', name it on the"
                f' left, as in "{leak} ~ ."'
            )
        return fit

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class _FormulaModel(_FormulaEstimator):
    def __init__(
        self,
        formula: str | Formula = "~ .",
        model: Callable[..., Fit] | None = None,
        options: Mapping[str, object] | None = None,
        scope: Mapping[str, object] | None = None,
    ) -> None:
        self.formula, self.model, self.options, self.scope = formula, model, options, scope

    def _response(self, data: pd.DataFrame, y: Any) -> Any:
        if y is None and self._response_name() not in data:
            raise ArgumentError("fit() needs y, or a formula whose response is a column of X")
        return data[self._response_name()] if y is None else y

    def _options(self, sample_weight: ArrayLike | None) -> dict[str, Any]:
        if self.model is not None and not callable(self.model):
            raise ArgumentError(f"'model' must be a function such as glm, not {self.model!r}")
        if not isinstance(self.options, Mapping | None):
            raise ArgumentError(f"'options' must be a dict, not {type(self.options).__name__}")
        options = dict(self.options or {})
        if taken := options.keys() & {"formula", "data", "scope"}:
            raise ArgumentError(f"'options' cannot hold '{min(taken)}', which the estimator passes")
        if sample_weight is not None:
            if "weights" in options:
                raise ArgumentError("give 'sample_weight' or the option 'weights', not both")
            options["weights"] = np.asarray(sample_weight)
        return options


class FormulaRegressor(RegressorMixin, _FormulaModel):
    """A scikit-learn regressor that fits a formula.

    Parameters
    ----------
    formula : str or Formula, default "~ ."
        The left side is empty or a plain name. It stands for `y`, and ``.`` leaves out a column of
        that name. The columns of an array are x0, x1 and so on.
    model : callable, default `lm`
        The model function, such as `glm`, `rlm`, `rq` or `knn`.
    options : dict, optional
        Its other arguments, such as ``{"family": "poisson"}``.
    scope : dict, optional
        The formula's variables and functions that are not columns. It sees no others.

    Attributes
    ----------
    fit_ : fitted model
        The fit, for `summary` and the other verbs.

    Examples
    --------
    >>> model = FormulaRegressor("breaks ~ tension", glm, {"family": "poisson"}).fit(warpbreaks)
    >>> rprint(model.predict(data_frame(tension=["L", "H"])))
    [1] 36.38889 21.66667
    """

    def fit(self, X: Any, y: Any = None, sample_weight: ArrayLike | None = None) -> Self:
        """Fit to the complete rows of `X`. `y` is by default the column on the formula's left."""
        data, options = self._rows(X, is_training=True), self._options(sample_weight)
        response = column_or_1d(self._response(data, y), dtype=np.float64, warn=True)
        fit = self._fit(self.model or lm, data, response, y, options)
        if len(fit.members) > 1:
            raise ArgumentError(f"a regressor needs one fit, but this gave {len(fit.members)}")
        self.fit_ = fit
        return self

    def predict(self, X: Any) -> Floats:
        """A prediction on the scale of `y` for each row of `X`, or NaN if the row is incomplete."""
        data = self._rows(X)
        scale = {"type": "response"} if getattr(self.fit_, "link", None) else {}
        return np.asarray(predict(self.fit_, data, **scale), np.float64)


class FormulaClassifier(ClassifierMixin, _FormulaModel):
    """A scikit-learn classifier that fits a formula.

    Parameters
    ----------
    formula : str or Formula, default "~ ."
        As for `FormulaRegressor`.
    model : callable, optional
        `glm`, `multinom`, `polr` or `knn`. The default is a binomial `glm` for two classes, and
        `multinom` for more. `polr` needs a `y` with an order: categorical, or numbers.
    options : dict, optional
        Its other arguments, such as ``{"family": binomial(link="probit")}``.
    scope : dict, optional
        The formula's variables and functions that are not columns. It sees no others.

    Attributes
    ----------
    fit_ : fitted model
        The fit, for `summary` and the other verbs.
    classes_ : ndarray
        The sorted classes, in the order of the columns of `predict_proba`.

    Examples
    --------
    >>> model = FormulaClassifier("am ~ wt").fit(mtcars)
    >>> rprint(model.predict_proba(data_frame(wt=[3]))[:, 1])
    [1] 0.4921156
    """

    def fit(self, X: Any, y: Any = None, sample_weight: ArrayLike | None = None) -> Self:
        """Fit to the complete rows of `X`. `y` is by default the column on the formula's left."""
        data, options = self._rows(X, is_training=True), self._options(sample_weight)
        y = self._response(data, y)
        is_factor = isinstance(getattr(y, "dtype", None), pd.CategoricalDtype)
        classes = pd.Categorical(y if is_factor else column_or_1d(y, warn=True))
        classes = classes.remove_unused_categories()
        check_classification_targets(np.asarray(classes.dropna()))
        levels = np.asarray(classes.categories)
        model = self.model or (glm if len(levels) == 2 else multinom)
        if model is polr and not is_factor and levels.dtype.kind not in "biuf":
            raise DataError(
                "polr() needs the order of the classes; give y as pd.Categorical(y, [...])"
            )
        if model is glm:
            options.setdefault("family", "binomial")
        if len(levels) < 2 or (model is glm and len(levels) > 2):
            raise DataError(f"this model cannot be fitted to {len(levels)} class(es)")
        fit = self._fit(model, data, classes, y, options)
        rows = model_frame(fit)
        counted = rows[rows["(weights)"] > 0] if "(weights)" in rows else rows
        if counted.iloc[:, 0].nunique() < len(levels):
            raise DataError("a class of y has no complete row in X, or none with any weight")
        self.fit_, self._order = fit, np.argsort(levels)
        self.classes_ = levels[self._order]
        return self

    def predict_proba(self, X: Any) -> Floats:
        """The probability of each of `classes_` for each row of `X`; NaN if it is incomplete."""
        data = self._rows(X)
        kind = "response" if self.fit_.function == "glm" else "prob"
        chances = np.asarray(predict(self.fit_, data, type=kind), np.float64)
        if chances.size == len(data) and len(self.classes_) == 2:
            chances = np.column_stack([1 - chances, chances])
        return chances.reshape(len(data), len(self.classes_))[:, self._order]

    def predict(self, X: Any) -> NDArray[Any]:
        """The most probable class for each row of `X`. An incomplete row is refused."""
        chances = self.predict_proba(X)
        if np.isnan(chances).any():
            raise DataError("a row of X has a missing value, so it has no class; impute or drop it")
        return np.asarray(self.classes_[chances.argmax(axis=1)])


class FormulaTransformer(TransformerMixin, _FormulaEstimator):
    """A scikit-learn transformer that gives a formula's design matrix.

    It keeps every row, with NaN where a value is missing.

    Parameters
    ----------
    formula : str or Formula, default "~ ."
        The terms. A plain name on the left is not needed in X, and ``.`` leaves it out.
    include_intercept : bool, default False
        Whether to keep the column of ones, which most estimators add themselves. Factors are coded
        alike either way; ``- 1`` in the formula gives the first one a column for every level.
    contrasts : dict, optional
        The contrasts of some factors, as for `lm`.
    scope : dict, optional
        The formula's variables and functions that are not columns. It sees no others.

    Examples
    --------
    >>> design = FormulaTransformer("~ scale(wt) + factor(cyl)").fit(mtcars)
    >>> rprint(design.set_output(transform="pandas").transform(mtcars.head(2)))
                   scale(wt) factor(cyl)6 factor(cyl)8
    Mazda RX4     -0.6103996            1            0
    Mazda RX4 Wag -0.3497853            1            0
    """

    def __init__(
        self,
        formula: str | Formula = "~ .",
        include_intercept: bool = False,
        contrasts: Mapping[str, object] | None = None,
        scope: Mapping[str, object] | None = None,
    ) -> None:
        self.formula, self.include_intercept = formula, include_intercept
        self.contrasts, self.scope = contrasts, scope

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn levels, knots and the like from `X`. Nothing is learned from `y`."""
        data = self._rows(X, is_training=True)
        # A fit to zeros holds all that the terms have learned, and pickles in a lasting format.
        learned = self._fit(lm, data, np.zeros(len(data)), y, {"contrasts": self.contrasts})
        if learned.terms.offsets:
            raise ArgumentError(
                "a design matrix has no place for offset(), so the next step would not see it;"
                " use FormulaRegressor or FormulaClassifier"
            )
        self._learned = learned
        return self

    def transform(self, X: Any) -> Floats:
        """The design matrix of the rows of `X`."""
        data = self._rows(X).assign(**{self._response_name(): 0.0})
        frame = model_frame(self._learned, data, na_action="na.pass")
        return model_matrix(self._learned, frame)[self.get_feature_names_out()].to_numpy()

    def get_feature_names_out(self, input_features: object = None) -> NDArray[Any]:
        """The names of the design's columns, which do not depend on `input_features`."""
        check_is_fitted(self)
        names = coef(self._learned).index
        has_ones = checked_flag("include_intercept", self.include_intercept)
        return np.array([name for name in names if has_ones or name != "(Intercept)"], object)
