"""`cv_glm`: the error of prediction on rows that were left out of the fit.

References
----------
Burman, P. (1989). A comparative study of ordinary cross-validation, v-fold cross-validation and the
    repeated learning-testing methods. Biometrika 76, 503-514.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from pylm.arguments import one_number
from pylm.errors import ArgumentError, DataError, warn
from pylm.fits.fit import Fit
from pylm.floats import Floats
from pylm.inference.calls import users_call
from pylm.inference.comparison.submodels import Selectable, selectable
from pylm.inference.predict import predict
from pylm.inference.resampling.fit_statistic import ResampledRequest, is_linear, reweighted_rows
from pylm.inference.resampling.fixed_span import has_fixed_span
from pylm.inference.resampling.resamples import Strata
from pylm.inference.resampling.statistic import check_takes
from pylm.inference.update import new_request
from pylm.linalg.resampled import ReweightedRows
from pylm.printing.lists import format_list
from pylm.printing.progress import with_progress
from pylm.printing.record import Record
from pylm.rlang.python_data.tables import Table, as_table
from pylm.rng.indices import without_replacement
from pylm.rng.stream import Integers, current
from pylm.syntax.formulas import Formula

Cost: TypeAlias = Callable[[Any, Any], Any]


@dataclass(frozen=True, eq=False, repr=False)
class CrossValidation(Record):
    field_names = "K call delta"
    call: Formula
    K: int
    delta: Floats

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return format_list({"call": self.call, "K": self.K, "delta": self.delta}, digits)


def cv_glm(
    data: object, glmfit: Fit, cost: Cost | None = None, K: float | None = None
) -> CrossValidation:
    """Estimate a model's error of prediction by cross-validation.

    Parameters
    ----------
    data : DataFrame
        The rows that the model was fitted to, with none missing or left out.
    glmfit : fitted model
        A fit from `glm`, `glm_nb`, `lm` or `aov`. It is fitted again without each fold, and a term
        such as ``ns(x, 3)`` then learns from the other folds alone.
    cost : function, optional
        ``cost(y, predicted)`` takes two arrays and returns the mean loss. The default is the mean
        squared error. Prior weights play no part in it.
    K : int, optional
        The number of random folds. As in R, it is changed, with a warning, to the nearest number
        that gives folds of about one size. By default each row is left out in turn.

    Returns
    -------
    CrossValidation
        delta
            The estimate of the error, and the same adjusted for fitting to fewer than all the rows.
        K, call
            The number of folds, and the call.

    References
    ----------
    Davison, A. C. and Hinkley, D. V. (1997). Bootstrap Methods and Their Application, section 6.4.
        Cambridge University Press.

    Examples
    --------
    >>> rprint(cv_glm(mtcars, glm("mpg ~ poly(hp, 2)", data=mtcars)).delta)
    [1] 10.56143 10.52423
    """
    call = users_call(cv_glm, locals())
    if isinstance(data, Fit):
        raise ArgumentError("cv_glm() takes the data first, as in cv_glm(data, fit)")
    fit, table = selectable("cv_glm", glmfit), as_table(data)
    if cost is not None:
        check_takes("cost", cost, "y, predicted", {})
    fit, size = _fitted_to(fit, table), len(table)
    count = _number_of_folds(K, size)
    labels = count * math.ceil(size / count)
    with current().lock:
        folds = without_replacement(current(), labels, size) % count
    validation = _Validation(fit, table, cost)
    error, optimism = validation.errors(folds, each_alone=count == size)
    return CrossValidation(call, count, np.array([error, error - optimism]))


def _fitted_to(fit: Selectable, table: Table) -> Selectable:
    """`fit`, with `table` for its data. That must hold just the rows that were fitted."""
    size, own = fit.frame.in_memory().size, fit.origin.table
    if len(table) != size:
        raise DataError(
            f"'data' has {len(table)} rows, but the model was fitted to {size}; pass just those,"
            " without any that are incomplete or outside the 'subset'"
        )
    if own is not None and not own.change_in(table, fit.origin.columns):
        return fit
    same = fit.refitted(new_request(fit, None, {}, {"data": table}))
    if same.frame.size != size or not np.allclose(_response(same), _response(fit), 1e-9, 0):
        raise DataError("'data' must hold the rows that the model was fitted to, in their order")
    return same


def _response(fit: Selectable) -> Floats:
    return fit.response_block().responses[0]


def _number_of_folds(asked: float | None, size: int) -> int:
    if not 1 < (wanted := size if asked is None else one_number("K", asked)) <= size:
        raise ArgumentError(f"'K' outside allowable range: it must be from 2 to the {size} rows")
    even = np.rint(size / np.arange(1, size // 2 + 1))
    count = int(even[np.abs(even - round(wanted)).argmin()])
    if count != wanted:
        warn(f"'K' has been set to {count:f}")
    return count


class _Validation:
    """Each fold has two costs: on its own rows, and the increase over the fit's on all the rows.

    If no term learns from the rows, the fit's design serves every fold, and a linear model need not
    be fitted again at all. Otherwise, or if a fold loses rank, the model is built from the data.
    """

    def __init__(self, fit: Selectable, table: Table, cost: Cost | None) -> None:
        self.fit, self.table, self.cost, self.y = fit, table, cost, _response(fit)
        self.fitted = self.y - fit.residual_values("response")
        is_fixed = has_fixed_span(fit)
        self.linear = reweighted_rows(fit) if is_fixed and is_linear(fit) else None
        self.request = ResampledRequest(fit) if is_fixed and not self.linear else None

    def errors(self, folds: Integers, each_alone: bool) -> Floats:
        """The two costs, as means over the folds weighted by their sizes."""
        groups = None if each_alone else [rows for rows in Strata(folds).members if len(rows)]
        shifts = self.linear.shifts_without_each(groups) if self.linear else None
        costs = np.full((len(self.y), 2), np.nan)
        if groups is not None:
            pending = list(enumerate(groups))
        else:
            if self.linear and shifts is not None and self.cost is None:
                costs = _squared_errors(self.linear, shifts)
            unknown = np.flatnonzero(np.isnan(costs[:, 0])).tolist()
            pending = [(row, np.array([row])) for row in unknown]
        apparent = self._cost(self.y, self.fitted)
        for fold, rows in with_progress("cv_glm", pending):
            predicted = self._predicted(rows, None if shifts is None else shifts[fold])
            own = self._cost(self.y[rows], predicted[rows])
            costs[rows] = own, self._cost(self.y, predicted) - apparent
        means: Floats = costs.mean(axis=0)
        return means

    def _predicted(self, left_out: Integers, shift: Floats | None) -> Floats:
        """The means of all the rows, from the model without some of them."""
        if self.linear and shift is not None and not np.isnan(shift[0]):
            return self.fitted + self.linear.basis @ shift
        fit, kept = self.fit, np.delete(np.arange(len(self.y)), left_out)
        if self.request:
            self.request.choose(kept)
            if (refit := fit.refitted(self.request)).rank == fit.rank:
                predictor = refit.linear_predictor(fit.frame.in_memory())
                return refit.link.mean(predictor) if refit.link else predictor
        try:
            return np.asarray(predict(self._rebuilt(kept), self.table, type="response"))
        except DataError as error:
            which = f"row {left_out[0] + 1}" if len(left_out) == 1 else "one of the folds"
            raise DataError(f"in the model without {which}: {error}") from None

    def _rebuilt(self, kept: Integers) -> Selectable:
        fit = self.fit
        changes: dict[str, object] = {"data": Table(self.table.frame.take(kept))}
        for name in ("weights", "offset"):
            if np.shape(given := fit.origin.arguments.get(name, ())) == self.y.shape:
                changes[name] = np.asarray(given)[kept]
        refit = fit.refitted(new_request(fit, None, {}, changes))
        if refit.frame.size != len(kept):
            raise DataError(
                "its variables must be columns of 'data', and its 'subset' all the rows"
            )
        return refit

    def _cost(self, y: Floats, predicted: Floats) -> float:
        if self.cost is None:
            errors = y - predicted
            return float(errors @ errors) / len(y)
        return one_number("cost", self.cost(y.copy(), predicted.copy()))


def _squared_errors(rows: ReweightedRows, shifts: Floats) -> Floats:
    """Both costs of leaving out each row, all at once, which the mean square allows."""
    basis, residuals = rows.basis, rows.residuals
    own = np.square(residuals - np.vecdot(basis, shifts))
    increase = np.vecdot(shifts @ (basis.T @ basis) - 2 * residuals @ basis, shifts)
    return np.column_stack([own, increase / len(own)])
