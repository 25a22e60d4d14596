"""Classification and regression by nearest neighbours (Ripley 1996)."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.linalg import helmert

from pylm.arguments import checked_flag, checked_whole
from pylm.design.designs import Design, learn_design
from pylm.design.encodings import Categorical
from pylm.design.frames import ModelFrame
from pylm.design.views import plain_names
from pylm.errors import ArgumentError, DataError, FormulaError, match_choice
from pylm.fits.fit import Fit
from pylm.fits.front_end import fit_model
from pylm.fits.request import Request
from pylm.fits.responses import numeric_response
from pylm.floats import Floats
from pylm.linalg.neighbours import Neighbourhoods
from pylm.linalg.panels import design_matrix
from pylm.matching import other_form
from pylm.models.knn.matrices import classify, has_training_set
from pylm.models.reports import omission_line
from pylm.printing.labels import named_vector
from pylm.printing.text import counted, join_lines, strwrap
from pylm.rlang.python_data.columns import to_python
from pylm.rlang.python_data.tables import as_table
from pylm.rlang.values.coercion import as_factor, drop_unused_levels
from pylm.rlang.values.kinds import Factor, Logical, Matrix, Text
from pylm.syntax.formulas import Formula

# A standard deviation this small beside a column's size is rounding error.
_CONSTANT = 1e-14


@other_form(classify, has_training_set)
def knn(
    formula: str | Formula,
    data: object = None,
    k: int = 5,
    scale: bool = False,
    *,
    subset: object = None,
    na_action: object = None,
    scope: Mapping[str, object] | None = None,
) -> NearestNeighbours:
    """Predict from the `k` nearest rows: their commonest class, or the mean of a numeric response.

    Distance is Euclidean, and any two levels of a factor are 1 apart. Every row that is as near as
    the k-th counts too, and a tied vote goes to the earliest level.

    ``knn(train, test, cl, k=1, l=0, prob=False)`` is the form in R's package class. It takes the
    arguments under Other Parameters, and breaks a tied vote on the stream that `set_seed` seeds.

    Parameters
    ----------
    formula : str or Formula
        The response and the predictors. A factor, text or logical response is classified.
    data : DataFrame or dict, optional
        The variables. Those that are not here are taken from the caller.
    k : int, default 5
        The number of neighbours, from 1 to the number of rows.
    scale : bool, default False
        Whether to divide each predictor by its standard deviation first.
    subset : str or array_like, optional
        The rows to use, as for `lm`.
    na_action : function or str, optional
        What to do with incomplete rows, as for `lm`.
    scope : dict, optional
        Variables to use in place of the caller's.

    Other Parameters
    ----------------
    train, test : DataFrame or array_like
        The numbers of the known rows and of the rows to classify. Columns pair by position.
    cl : array_like
        The class of each row of `train`.
    l : int, default 0
        The fewest votes that decide. With fewer, the class is missing.
    prob : bool, default False
        Whether to put each winner's share of the vote in ``attrs["prob"]`` of the result.
    use_all : bool, default True
        Whether every row as near as the k-th votes. False is refused where there is such a tie.

    Returns
    -------
    Categorical
        For `train` and `test`: the class of each row of `test`.
    NearestNeighbours
        For a formula. Pass it to `predict`, where ``type="prob"`` gives each class's share.

        fitted_values
            The predictions for the fitted rows, each of which is among its own neighbours.
        residuals
            The response less those predictions, for a numeric response only.
        k
            The number of neighbours.
        call, formula, terms, na_action
            As for `lm`.

    References
    ----------
    Ripley, B. D. (1996). Pattern Recognition and Neural Networks. Cambridge University Press.

    Examples
    --------
    >>> fit = knn("Species ~ .", data=iris, k=3)
    >>> predict(fit, iris.iloc[[0, 60, 120]]).tolist()
    ['setosa', 'versicolor', 'virginica']
    >>> rprint(knn([[1], [2], [8], [9]], [[0], [7]], ["a", "a", "b", "b"], k=3))
    [1] a b
    Levels: a b
    """
    return fit_model(NearestNeighbours, knn, locals())


@dataclass(frozen=True, eq=False, repr=False)
class NearestNeighbours(Fit):
    """The result of `knn`. Under `scale`, each column is divided by its entry in `deviations`."""

    function = "knn"
    field_names = "fitted_values k residuals"
    stored = {"design": "design", "k": "k", "scale": "deviations"}
    frame: ModelFrame
    design: Design
    k: int
    deviations: Floats | None

    @classmethod
    def estimate(cls, request: Request) -> Self:
        k, scale = checked_whole("k", request["k"], 1), checked_flag("scale", request["scale"])
        frame = request.frame()
        if k > frame.size:
            raise ArgumentError(f"'k' is {k}, more than the {counted(frame.size, 'row')} in use")
        if not frame.terms.terms or frame.terms.offsets:
            raise FormulaError("knn() needs at least one predictor, and takes no offset")
        design = _equidistant_levels(frame)
        deviations = _standard_deviations(design, frame) if scale else None
        fit = cls(request.origin(), frame, design, k, deviations)
        if fit.classes is None:
            numeric_response(frame)
        return fit

    @cached_property
    def classes(self) -> Factor | None:
        """The response, or None for a regression."""
        response = self.frame.value(self.frame.response_label)
        if isinstance(response, Text):
            # Text has no levels of its own, so its classes are the labels of the fitted rows.
            return drop_unused_levels(as_factor(response))
        return as_factor(response) if isinstance(response, Factor | Logical) else None

    @property
    def fitted_values(self) -> pd.Series[Any]:
        """The predictions for the fitted rows, each of which is among its own neighbours."""
        return self.predictions(self.frame)

    @property
    def residuals(self) -> pd.Series[float]:
        if self.classes is not None:
            raise ArgumentError("residuals() does not apply to a classification from knn()")
        return self.frame.by_row(numeric_response(self.frame) - self._means(self.frame))

    def predictions(self, frame: ModelFrame) -> pd.Series[Any]:
        """The winning class, or the mean response, for each row of `frame`."""
        if self.classes is None:
            return frame.by_row(self._means(frame))
        codes, levels = self.classes.codes, self.classes.levels
        winners = self._neighbourhoods.winners(self._points(frame), codes, len(levels))
        padded = frame.by_row(winners.astype(float), fill=-1)
        # A logical response is predicted as True and False, so that the two can be compared.
        is_logical = isinstance(self.frame.variables[self.frame.response_label].value, Logical)
        classes = to_python(Factor(np.asarray(padded, np.intp), levels, self.classes.ordered))
        if is_logical:
            classes = classes.rename_categories(lambda level: level == "TRUE")
        return named_vector(classes, padded.index)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        task = "regression" if self.classes is None else "classification"
        scaled = "scaled " * (self.deviations is not None)
        predictors = counted(len(self.terms.terms), f"{scaled}predictor")
        text = f"{self.k}-nearest-neighbour {task}: {counted(self.nobs, 'row')}, {predictors}\n"
        text += omission_line(self)
        if self.classes is not None:
            text += join_lines(strwrap(f"Classes: {', '.join(self.classes.levels)}", exdent=2))
        return f"\nCall:\n{self.call_text()}\n\n{text}\n"

    def own_predict(self, newdata: object, type: str = "response") -> pd.Series[Any] | pd.DataFrame:
        kind, frame = match_choice("type", type, ("response", "class", "prob")), self.frame
        if self.classes is None and kind != "response":
            label = frame.response_label
            raise ArgumentError(f"'{label}' is numeric, so it has no classes; fit factor({label})")
        if newdata is not None:
            frame = frame.on_new_rows(as_table(newdata, "newdata"), self.design.labels(frame))
        if self.classes is None or kind != "prob":
            return self.predictions(frame)
        codes, levels = self.classes.codes, self.classes.levels
        shares = self._neighbourhoods.shares(self._points(frame), codes, len(levels))
        return frame.by_row(shares, levels)

    @cached_property
    def _neighbourhoods(self) -> Neighbourhoods:
        return Neighbourhoods(self._points(self.frame), self.k)

    def _means(self, frame: ModelFrame) -> Floats:
        return self._neighbourhoods.means(self._points(frame), numeric_response(self.frame))

    def _points(self, frame: ModelFrame) -> Floats:
        for label in set(frame.infinite).intersection(self.design.labels(frame)):
            raise DataError(f"'{label}' has infinite values (Inf), which have no nearest rows")
        points = _coordinates(self.design, frame)
        return points if self.deviations is None else points / self.deviations


def _equidistant_levels(frame: ModelFrame) -> Design:
    """Put any two levels 1 apart. Dummies would put the baseline nearer than the others."""
    # An intercept adds no distance, but without one the first factor would get dummies.
    terms, names = replace(frame.terms, intercept=True), plain_names(frame)
    design = learn_design(terms, frame, {})
    codings = {
        names[factor.label]: Matrix(helmert(len(factor.levels)).T / math.sqrt(2))
        for factor in design.encodings
        if isinstance(factor, Categorical)
    }
    return learn_design(terms, frame, codings) if codings else design


def _coordinates(design: Design, frame: ModelFrame) -> Floats:
    return design_matrix(design.layout, design.block(frame))[:, int(design.terms.intercept) :]


def _standard_deviations(design: Design, frame: ModelFrame) -> Floats:
    """Standard deviations: one for all of a factor's columns, and 1 for a constant column."""
    points = _coordinates(design, frame)
    deviations: Floats = (points - points[0]).std(axis=0, ddof=min(1, len(points) - 1))
    deviations[deviations <= _CONSTANT * np.abs(points[0])] = 0.0
    for group in design.layout.groups[design.terms.intercept :]:
        columns = np.subtract(group.columns, design.terms.intercept)
        deviations[columns] = math.hypot(*deviations[columns]) or 1.0
    return deviations
