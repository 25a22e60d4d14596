"""`regsubsets`: the best subsets of a linear model's columns, for each number of them."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from string import ascii_lowercase
from typing import Any

import numpy as np
import pandas as pd

from pylm.arguments import checked_whole, positions_of
from pylm.design.frames import Frame
from pylm.errors import ArgumentError, DataError, LimitError, match_choice, user_frame, warn
from pylm.fits.front_end import checked_scope
from pylm.fits.request import Request
from pylm.fits.responses import response_block
from pylm.floats import as_floats
from pylm.inference.calls import users_call
from pylm.inference.selection.subset_reports import Columns, Subsets
from pylm.linalg.branch_and_bound import BranchAndBound
from pylm.linalg.least_squares import least_squares
from pylm.linalg.subset_search import (
    BestSubsets,
    Ordering,
    backward,
    forward,
    sequential_replacement,
)
from pylm.linalg.triangle import RANK_TOLERANCE, column_norms
from pylm.printing.labels import label_texts
from pylm.printing.progress import progress
from pylm.rlang.scopes import Scope
from pylm.syntax.calls import argument_texts
from pylm.syntax.formulas import Formula, formula_text
from pylm.syntax.parser import parse
from pylm.syntax.terms import Terms
from pylm.syntax.tree import Argument, Call

_METHODS = ("exhaustive", "backward", "forward", "seqrep")
_REALLY_BIG = 50
# A search of up to this many columns is quick even if no branch is cut off.
_ALWAYS_QUICK = 22
_MOST_SECONDS = 3600


def regsubsets(
    x: Any,
    data: object = None,
    weights: object = None,
    nbest: int = 1,
    nvmax: int | None = 8,
    force_in: object = None,
    force_out: object = None,
    intercept: bool = True,
    method: str = "exhaustive",
    really_big: bool = False,
    nested: bool | None = None,
    *,
    y: object = None,
    subset: object = None,
    na_action: object = None,
    scope: Mapping[str, object] | None = None,
) -> Subsets:
    """Find the columns of a linear model that fit best, for each number of columns.

    Parameters
    ----------
    x : str, Formula or matrix
        The largest model, or a matrix of predictors. Each column of a factor is chosen by itself.
    data : DataFrame, dict or Dask DataFrame, optional
        The variables of a formula. After a matrix, the second argument is `y`.
    weights : str or array_like, optional
        The weights of least squares.
    nbest : int, default 1
        How many subsets of each size to keep.
    nvmax : int or None, default 8
        The most columns in a subset, apart from the intercept. None sets no limit.
    force_in, force_out : optional
        The names, or the numbers from 1, of the columns that are in every subset, or in none.
    intercept : bool, default True
        Whether every subset has an intercept.
    method : {"exhaustive", "backward", "forward", "seqrep"}
        The search. Only the first is sure to find the best subsets; it is refused if it would take
        more than about an hour. "seqrep" is sequential replacement.
    really_big : bool, default False
        As in R, an exhaustive search of more than 50 columns needs True.
    nested : bool, optional
        Whether a forward or backward search keeps only the models on its path. Otherwise the first
        columns of `x` are candidates too. The default is True if `nbest` is 1.
    y : array_like, optional
        The response, when `x` is a matrix.
    subset, na_action, scope : optional
        As for `lm`.

    Returns
    -------
    Subsets
        Its fields are `xnames`, `nbest`, `nvmax`, `intercept`, `nn`, `nullrss` and `call`.
        ``coef(search, id)`` and ``vcov(search, id)`` fit the models in rows `id`, from 1, of its
        `summary`; with `vcov=True`, `coef` puts the covariance in ``attrs["vcov"]``. The summary
        takes `all_best`, `matrix`, `matrix_logical` and `df`, and has these fields:

        which, outmat
            The columns of each model, as True or as "*".
        rss, rsq, adjr2, cp, bic
            Each model's residual sum of squares, R², adjusted R², Mallows' Cp, and BIC less a
            constant.
        obj
            The search.

    References
    ----------
    Furnival, G. M. and Wilson, R. W. (1974). Regressions by leaps and bounds. Technometrics 16,
        499-511.
    Miller, A. J. (2002). Subset Selection in Regression, 2nd edition. Chapman and Hall.

    Examples
    --------
    >>> search = regsubsets("mpg ~ .", data=mtcars)
    >>> rprint(coef(search, which_min(summary(search).bic)))
    (Intercept)          wt        qsec          am
       9.617781   -3.916504    1.225886    2.935837
    """
    call = users_call(regsubsets, locals(), as_written=True).expr
    assert isinstance(call, Call)
    method, nbest = match_choice("method", method, _METHODS), checked_whole("nbest", nbest, 1)
    given = {"weights": weights, "subset": subset, "na_action": na_action}
    caller = Scope(checked_scope(scope, user_frame()[0]), [x, weights, subset])
    if is_formula := isinstance(x, str | Formula | Terms):
        if y is not None:
            raise ArgumentError("'y' is for a matrix 'x'; a formula names its own response")
        request = Request(call, {"formula": x, "data": data, **given}, caller)
        columns = request.fit(partial(_design_columns, intercept))
        call = _as_leaps_shows(call, formula_text(x))
    else:
        if (y is None) == (data is None):
            raise ArgumentError("a matrix 'x' needs one response, as in regsubsets(x, y)")
        variables, names = _matrix_variables(x, data if y is None else y)
        request = Request(call, {"formula": "y ~ x", "data": variables, **given}, caller)
        columns = request.fit(partial(_design_columns, intercept))
        columns = replace(columns, names=[*columns.names[:intercept], *names])
    columns = _with_forced(columns, force_in, force_out)

    ordering = _free_columns(columns)
    count = len(columns.names) - intercept
    if method == "exhaustive" and len(ordering.order) > _REALLY_BIG and not really_big:
        raise LimitError(
            f"an exhaustive search of {len(ordering.order)} columns is slow; give really_big=True,"
            ' or method="forward"'
        )
    largest = count if nvmax is None else min(checked_whole("nvmax", nvmax, 1), count)
    if dependent := len(columns.names) - columns.triangle.rank:
        warn(f"{dependent}  linear dependencies found")
        largest = min(largest, count - dependent)
    if (free := min(largest + intercept - columns.forced_in, ordering.rank)) < 1:
        raise ArgumentError("no column is left to choose: see 'nvmax', 'force_in' and 'force_out'")
    best = BestSubsets(nbest, free)
    _search(method, ordering, best, nbest == 1 if nested is None else nested)
    forced = range(columns.forced_in)
    models = [[*forced, *(len(forced) + k for k in chosen)] for chosen in best.ranked()]
    shown = Formula(call) if is_formula else None
    return Subsets(columns, models, nbest, largest + intercept, method, shown)


def _as_leaps_shows(call: Call, formula: str) -> Call:
    """The formula has no name there, nor have the data if they were passed without one."""
    rest = list(call.arguments[1:])
    if argument_texts(user_frame()[0], 2)[1] and rest[0].name == "data":
        rest[0] = Argument(rest[0].value)
    return Call("regsubsets.formula", (Argument(parse(formula)), *rest))


def _matrix_variables(x: Any, y: object) -> tuple[dict[str, object], Sequence[str]]:
    if (
        len(shape := np.array(x, object).shape if isinstance(x, list) else np.shape(x)) != 2
        or 0 in shape
    ):
        raise ArgumentError("'x' must be a formula, or a matrix with a column for each predictor")
    frame = pd.DataFrame(x)
    values = np.column_stack([as_floats("x", column) for _, column in frame.items()])
    if isinstance(x, pd.DataFrame):
        names = label_texts(x.columns)
    elif (count := values.shape[1]) <= len(ascii_lowercase):
        names = list(ascii_lowercase[:count])
    else:
        names = [f"X{number}" for number in range(1, count + 1)]
    return {"x": values, "y": y}, names


def _design_columns(intercept: bool, request: Request, frame: Frame) -> Columns:
    design = request.design(frame)
    if not design.terms.intercept:
        raise ArgumentError("to leave out the intercept, give intercept=False and not 0 or - 1")
    if design.offset_labels(frame):
        raise ArgumentError("regsubsets() takes no offset; subtract it from the response")
    rows = frame.rows(partial(response_block, design))
    triangle = least_squares(design.layout, rows, RANK_TOLERANCE).triangle
    if triangle.rank == frame.observations:
        triangle = triangle.with_response(triangle.effects, np.zeros(1))
    if not intercept:
        triangle = triangle.select(range(1, triangle.width), RANK_TOLERANCE)
    names = design.column_names[not intercept :]
    return Columns(names, triangle, frame.size, intercept, int(intercept), 0)


def _with_forced(columns: Columns, force_in: object, force_out: object) -> Columns:
    """As in R, the columns that are forced in come first, and those forced out come last."""
    if force_in is None and force_out is None:
        return columns
    start = int(columns.intercept)
    inside, outside = (
        set() if given is None else set(positions_of(name, given, columns.names[start:]))
        for name, given in (("force_in", force_in), ("force_out", force_out))
    )
    if both := inside & outside:
        raise ArgumentError(f"'{columns.names[start + min(both)]}' is forced both in and out")
    places = range(len(columns.names) - start)
    moved = sorted(places, key=lambda place: (place in outside) - (place in inside))
    order = [*range(start), *(start + place for place in moved)]
    triangle = columns.triangle.select(order, RANK_TOLERANCE)
    if aliased := set(range(start + len(inside))).difference(triangle.kept.tolist()):
        raise DataError(f"'{columns.names[order[min(aliased)]]}' in 'force_in' is aliased")
    names = [columns.names[place] for place in order]
    return replace(
        columns,
        names=names,
        triangle=triangle,
        forced_in=start + len(inside),
        forced_out=len(outside),
    )


def _free_columns(columns: Columns) -> Ordering:
    """The columns to choose among, and the response, less their fit by those forced in."""
    triangle, first = columns.triangle, columns.forced_in
    free = triangle.factor[:, first : triangle.width - columns.forced_out]
    rest = np.zeros((1, free.shape[1] + 1))
    rest[0, -1] = triangle.residual_norms[0]
    stacked = np.vstack([np.hstack([free, triangle.effects])[first:], rest])
    return Ordering(stacked, RANK_TOLERANCE * column_norms(free))


def _search(method: str, columns: Ordering, best: BestSubsets, nested: bool) -> None:
    if not (nested and method in ("forward", "backward")):
        columns.offer_leading(best, range(1, best.largest + 1))
    if method == "forward":
        forward(columns, best)
    elif method == "backward":
        backward(columns, best, nested)
    elif method == "seqrep":
        sequential_replacement(columns, best)
    else:
        _exhaustive(columns, best)


def _exhaustive(columns: Ordering, best: BestSubsets) -> None:
    search, count = BranchAndBound(columns, best), len(columns.order)
    seconds = search.expected_seconds(_MOST_SECONDS) if count > _ALWAYS_QUICK else math.inf
    if _MOST_SECONDS < seconds < math.inf:
        raise LimitError(
            f"an exhaustive search of {count} columns for subsets of up to {best.largest} would"
            " take more than an hour; lower 'nvmax', or use a stepwise 'method'"
        )
    with progress("regsubsets", seconds) as advance:
        search.run(advance)
