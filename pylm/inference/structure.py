"""The stages between a formula and a fit: its terms, its model frame and its design matrix."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, cast

import numpy as np
import pandas as pd

from pylm.design.frames import Frame, ModelFrame, assemble, on_new_data, stored_variable
from pylm.design.subsets import Selection
from pylm.design.views import design_table, plain_names, variable_table
from pylm.errors import ArgumentError, DataError, needs_memory, warn
from pylm.fits.dispatch import dispatch, has_own, refuse
from pylm.fits.fit import Fit
from pylm.fits.front_end import make_request
from pylm.fits.request import Request
from pylm.printing.labels import label_text
from pylm.rlang.python_data.tables import MODEL_FRAME, Table, as_data, as_table
from pylm.rlang.values.coercion import as_factor, recode
from pylm.rlang.values.kinds import Factor, Text
from pylm.syntax.formulas import Formula, as_formula
from pylm.syntax.terms import Terms, all_terms, sides, terms_of
from pylm.syntax.tree import Name


def formula(x: Fit | Terms | Formula | str) -> Formula:
    """The formula of a fit, or the formula that some text spells.

    Parameters
    ----------
    x : fitted model, Terms, Formula or str
        For a fit, ``.`` is written out as the columns that it stood for.

    Returns
    -------
    Formula
        Its field `text` has it as a string. Wherever it is fitted, names that are not in the data
        refer to the variables of the function that wrote it.

    Examples
    --------
    >>> formula(lm("Volume ~ .", data=trees))
    Volume ~ Girth + Height
    """
    if isinstance(x, Fit):
        return Formula(x.formula.expr, x.origin.bindings)
    found = as_formula(x)
    sides(found.expr)
    return found


def terms(x: Fit | Terms | Formula | str, data: object = None, keep_order: bool = False) -> Terms:
    """Expand a formula into its terms.

    Parameters
    ----------
    x : fitted model, Terms, Formula or str
        The formula, or a fit whose terms are wanted.
    data : DataFrame, optional
        The data whose columns ``.`` stands for.
    keep_order : bool, default False
        For a formula, whether the terms stay in the order written. Otherwise main effects come
        first, then interactions of two variables, and so on. A fit of these terms keeps the order.

    Returns
    -------
    Terms
        The fields are `term_labels`, `order` (the number of variables in each term), `factors`
        (which variables each term has) and `intercept`. The terms of a fit keep the bases of
        ``poly``, ``ns``, ``bs`` and ``scale``, for use on new rows.

    References
    ----------
    Chambers, J. M. (1992). Data for models. In Statistical Models in S, edited by J. M. Chambers
        and T. J. Hastie. Wadsworth & Brooks/Cole.

    Examples
    --------
    >>> list(terms("y ~ a * b").term_labels)
    ['a', 'b', 'a:b']
    """
    if isinstance(x, Fit):
        return x.terms
    if isinstance(x, Terms):
        return x
    found, columns = as_formula(x), None if data is None else as_data(data).header.names
    expanded = all_terms(found.expr, columns, keep_order=keep_order)
    return expanded.carrying(found.bindings, None)


def delete_response(termobj: Terms) -> Terms:
    """The terms without their response, for use on new rows that have none.

    Parameters
    ----------
    termobj : Terms
        The result of `terms`.

    Returns
    -------
    Terms
        Those of a fit still keep the bases of ``poly`` and its like.

    Examples
    --------
    >>> formula(delete_response(terms("y ~ a * b")))
    ~a * b
    """
    if not isinstance(termobj, Terms):
        raise ArgumentError("delete_response() takes the result of terms()")
    return termobj.without_response()


def model_frame(
    formula: Fit | Terms | Formula | str,
    data: object = None,
    subset: object = None,
    na_action: object = None,
    drop_unused_levels: bool = False,
    xlev: Mapping[str, Sequence[object]] | None = None,
    *,
    weights: object = None,
    offset: object = None,
    scope: Mapping[str, object] | None = None,
) -> pd.DataFrame:
    """The variables of a formula or a fit, evaluated on the rows in use.

    Parameters
    ----------
    formula : fitted model, Terms, Formula or str
        The formula. A fit alone gives the frame that was fitted.
    data : DataFrame, optional
        The data. With a fit they are new rows, on which terms such as ``poly`` keep their fitted
        bases.
    subset : str or array_like, optional
        The rows to use, as a quoted R expression such as "x > 0" or a boolean mask.
    na_action : callable or str, optional
        What to do with incomplete rows: `na_omit`, `na_exclude`, `na_fail` or `na_pass`. The
        default is set by `options`.
    drop_unused_levels : bool, default False
        Whether a factor that is not in `xlev` keeps only the levels that its rows have.
    xlev : dict, optional
        The levels that some factors are to have, such as a fit's `xlevels`. Any other level in the
        data is an error.
    weights, offset : str or array_like, optional
        Quoted R expressions or arrays, which become the columns "(weights)" and "(offset)".
    scope : dict, optional
        Where to find the variables that are not in `data`, in place of the caller's variables.

    Returns
    -------
    pandas.DataFrame
        A column for each variable, with the response first. A matrix variable becomes one column of
        the frame for each of its columns.

    References
    ----------
    Chambers, J. M. (1992). Data for models. In Statistical Models in S, edited by J. M. Chambers
        and T. J. Hastie. Wadsworth & Brooks/Cole.

    Examples
    --------
    >>> rprint(model_frame("log(dist) ~ speed", cars).head(2))
      log(dist) speed
    1 0.6931472     4
    2 2.3025851     4
    """
    if isinstance(formula, Fit) and all(
        given is None for given in (data, subset, na_action, weights, offset)
    ):
        frame = formula.frame
    else:
        request = make_request(model_frame, locals())
        if isinstance(formula, Fit) and data is not None:
            frame = _replayed(formula.frame, request)
        else:
            frame = request.any_frame()
    return _with_levels(frame, xlev, drop_unused_levels).lazily(variable_table)


def _with_levels(frame: Frame, xlev: object, drop_unused: bool = False) -> Frame:
    """The frame in which each factor that `xlev` names has those levels."""
    if xlev is None and not drop_unused:
        return frame
    if not isinstance(xlev := {} if xlev is None else xlev, Mapping):
        raise ArgumentError('\'xlev\' must be a dict of levels, such as {"group": ["a", "b"]}')
    frame = frame.in_memory()
    variables = dict(frame.variables)
    for label, name in plain_names(frame).items():
        value = variables[label].value
        if name in xlev and not isinstance(value, Factor | Text):
            warn(f"variable '{name}' is not a factor")
        elif name in xlev or (drop_unused and isinstance(value, Factor)):
            factor, present = as_factor(value), frame.occurring(label).levels
            levels = tuple(map(label_text, np.ravel(xlev.get(name, present)).tolist()))
            if len(set(levels)) < len(levels):
                raise ArgumentError(f"'xlev' has a level of '{name}' twice")
            if new := [level for level in present if level not in levels]:
                raise DataError(f"factor {name} has new levels {', '.join(new)}")
            if levels != factor.levels:
                factor = Factor(recode(factor.codes, factor.levels, levels), levels, factor.ordered)
            variables[label] = variables[label]._replace(value=factor)
    return replace(frame, variables=variables)


def _replayed(fitted: Frame, request: Request) -> Frame:
    """Evaluate the variables of `fitted` on the request's data, subset, weights and offset."""
    terms, table = fitted.terms, request.data
    labels = [label for label in terms.labels if label in fitted.variables]
    assert table is not None
    if not isinstance(table, Table):
        if any(request[name] is not None for name in ("subset", "weights", "offset")):
            raise needs_memory()
        return on_new_data(table, fitted, labels)
    rows = request.any_frame("~ 1").in_memory()
    variables = {**fitted.on_new_rows(table, labels).variables, **rows.variables}
    selected = np.arange(len(table)) if rows.selected is None else rows.selected
    selection = Selection(selected, None if rows.complete is None else ~rows.complete)
    return assemble(terms, variables, rows.data_index, selection, rows.na_action)


def model_matrix(
    formula: Fit | Terms | Formula | str,
    data: object = None,
    contrasts_arg: Mapping[str, object] | None = None,
    xlev: Mapping[str, Sequence[object]] | None = None,
    *,
    component: str | None = None,
    scope: Mapping[str, object] | None = None,
) -> pd.DataFrame:
    """The design matrix of a formula or a fit.

    Parameters
    ----------
    formula : fitted model, Terms, Formula or str
        The formula, or a fit from any model function but `nls` and `knn`.
    data : DataFrame, optional
        The data. With a fit they are new rows, which are coded with the fit's levels, contrasts and
        bases.
    contrasts_arg : dict, optional
        With a formula, the contrasts of some factors, as in ``{"dose": "contr.sum"}``.
    xlev : dict, optional
        The levels that some factors are to have, such as a fit's `xlevels`. Any other level in the
        data is an error.
    component : {"projected", "regressors", "instruments"}, optional
        For a fit from `ivreg`, which matrix; by default the fitted values of the first stage.
    scope : dict, optional
        Where to find the variables that are not in `data`, in place of the caller's variables.

    Returns
    -------
    pandas.DataFrame
        A column for each coefficient, with the index of the data.

    References
    ----------
    Chambers, J. M. (1992). Data for models. In Statistical Models in S, edited by J. M. Chambers
        and T. J. Hastie. Wadsworth & Brooks/Cole.

    Examples
    --------
    >>> rprint(model_matrix("~ supp * dose", ToothGrowth).head(2))
      (Intercept) suppVC dose suppVC:dose
    1           1      1  0.5         0.5
    2           1      1  0.5         0.5
    """
    fit: Any = formula.members[0] if isinstance(formula, Fit) else formula
    if isinstance(formula, Fit) and xlev is not None:
        raise ArgumentError("a fit has its own levels; to change them, pass terms(fit)")
    options = {} if component is None else {"component": component}
    if has_own("model_matrix", fit):
        return cast(pd.DataFrame, dispatch("model_matrix", None, fit, data, **options))
    if options:
        raise ArgumentError("'component' is for a fit from ivreg()")
    if hasattr(type(fit), "new_frame"):
        design = fit.design
        frame = _as_stored(fit.terms, design.labels(fit.frame), data) or fit.new_frame(data)
    elif isinstance(fit, Fit):
        refuse("model_matrix", fit)
    else:
        request = make_request(model_matrix, locals())
        request.arguments["contrasts"] = contrasts_arg
        frame = _with_levels(_whole_model_frame(request) or request.any_frame(), xlev)
        design = request.design(frame, keep_unused_levels=True)
    return frame.lazily(partial(design_table, design))


def _whole_model_frame(request: Request) -> ModelFrame | None:
    if not (isinstance(table := request.data, Table) and table.is_model_frame):
        return None
    if not isinstance(terms := request["formula"], Terms):
        terms = terms_of(terms, table.names)
    return _as_stored(terms, terms.labels, table.frame)


def _as_stored(terms: Terms, labels: Sequence[str], data: object) -> ModelFrame | None:
    """The variables read straight from `data`, if it is a model frame that has them; else None."""
    if not isinstance(data, pd.DataFrame) or MODEL_FRAME not in data.attrs:
        return None
    table, expressions = as_table(data), dict(zip(terms.labels, terms.variables, strict=True))
    variables = {}
    for label in labels:
        if not (stored := stored_variable(expressions.get(label, Name(label)), table)):
            return None
        variables[label] = stored
    return assemble(terms, variables, table.index, None, "na.pass")
