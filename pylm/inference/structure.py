"""The stages between a formula and a fit: its terms, its model frame and its design matrix."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Any

import pandas as pd

from pylm.design.designs import Design
from pylm.design.frames import ModelFrame
from pylm.inference.dispatch import refuse
from pylm.linalg.panels import design_matrix
from pylm.models.fit import Fit, LinearFit, make_request
from pylm.models.lm import MultipleResponses
from pylm.printing.labels import matrix_frame
from pylm.rlang.columns import to_python
from pylm.rlang.partitions import as_data
from pylm.rlang.values import Matrix
from pylm.syntax.deparse import variable_label
from pylm.syntax.formulas import Formula, formula_text
from pylm.syntax.parser import parse
from pylm.syntax.terms import Terms, sides, terms_of


def formula(x: Fit | Terms | Formula | str) -> Formula:
    """The formula of a fit, with ``.`` written out, or the formula that some text spells.

    >>> formula(lm("Volume ~ .", data=trees))
    Volume ~ Girth + Height
    """
    if isinstance(x, Fit):
        return x.formula
    expr = x.formula if isinstance(x, Terms) else parse(formula_text(x))
    sides(expr)
    return Formula(expr)


def terms(x: Fit | Formula | str, data: object = None) -> Terms:
    """The terms that a formula expands to; `data` says what ``.`` means.

    >>> list(terms("y ~ a * b").term_labels)
    ['a', 'b', 'a:b']
    """
    if isinstance(x, Fit):
        return x.terms
    return terms_of(formula_text(x), None if data is None else as_data(data).names)


def model_frame(
    formula: Fit | Formula | str,
    data: object = None,
    subset: object = None,
    na_action: object = None,
    *,
    weights: object = None,
    offset: object = None,
    scope: Mapping[str, object] | None = None,
) -> pd.DataFrame:
    """The variables of a formula or a fit, on the rows in use. A matrix has a column a column.

    >>> rprint(model_frame("log(dist) ~ speed", cars).head(2))
      log(dist) speed
    1 0.6931472     4
    2 2.3025851     4
    """
    if isinstance(formula, Fit):
        return formula.frame.lazily(_as_data_frame)
    return make_request(model_frame, locals()).any_frame().lazily(_as_data_frame)


def model_matrix(
    formula: Fit | Formula | str,
    data: object = None,
    contrasts_arg: Mapping[str, object] | None = None,
    *,
    scope: Mapping[str, object] | None = None,
) -> pd.DataFrame:
    """The design matrix of a formula or a fit. With a fit, `data` are new rows to encode.

    >>> rprint(model_matrix("~ supp * dose", ToothGrowth).head(2))
      (Intercept) suppVC dose suppVC:dose
    1           1      1  0.5         0.5
    2           1      1  0.5         0.5
    """
    fit = formula.fits[0] if isinstance(formula, MultipleResponses) else formula
    if isinstance(fit, LinearFit):
        frame, design = fit.new_frame(data), fit.design
    elif isinstance(fit, Fit):
        refuse("model_matrix", fit)
    else:
        request = make_request(model_matrix, locals())
        request.arguments["contrasts"] = contrasts_arg
        frame = request.any_frame()
        design = request.design(frame, keep_unused_levels=True)
    return frame.lazily(partial(_as_matrix, design))


def _as_matrix(design: Design, frame: ModelFrame) -> pd.DataFrame:
    matrix = design_matrix(design.layout, design.block(frame))
    return matrix_frame(matrix, frame.index, design.column_names)


def _as_data_frame(frame: ModelFrame) -> pd.DataFrame:
    names = dict(zip(frame.terms.labels, map(variable_label, frame.terms.variables), strict=True))
    columns: dict[str, Any] = {}
    for label in frame.variables:
        name, value = names.get(label, label), frame.value(label)
        if not isinstance(value, Matrix):
            columns[name] = to_python(value)
            continue
        width = value.values.shape[1]
        ends = value.column_names or range(1, width + 1)
        for end, column in zip(ends, value.values.T, strict=True):
            columns[name if width == 1 else f"{name}.{end}"] = column
    return pd.DataFrame(columns, index=frame.index)
