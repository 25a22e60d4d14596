"""broom's `augment`: the data, with what a fit says of each row."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pylm.errors import DataError, match_choice, needs_memory
from pylm.inference.arguments import checked_level
from pylm.inference.diagnostics.influence import Influence
from pylm.inference.dispatch import Verb, refuse
from pylm.inference.predict import predict
from pylm.inference.structure import model_frame
from pylm.linalg.blocks import Array
from pylm.models.fit import Fit
from pylm.models.glm.model import GeneralisedModel
from pylm.models.lm import LinearModel, MultipleResponses
from pylm.models.rq import MultipleQuantiles, QuantileModel
from pylm.rlang.evaluator import replay
from pylm.rlang.python_data.tables import Table, as_table, check_aligned
from pylm.rlang.values.coercion import as_numbers
from pylm.syntax.terms import variable_names

Columns = dict[str, Array]

#: A method takes the fit and a `Rows`, and gives the new `Columns`.
augment_verb = Verb("augment")
augment_verb.register(MultipleResponses)(lambda fit, rows, **_: refuse("augment", fit))


class Rows(NamedTuple):
    """The rows to predict, None for those in use, and the options to pass on to `predict`."""

    newdata: Table | None
    options: dict[str, Any]


def augment(
    x: Fit,
    data: object = None,
    newdata: object = None,
    *,
    se_fit: bool = False,
    interval: str = "none",
    conf_level: float = 0.95,
    **options: Any,
) -> pd.DataFrame:
    """The model frame, or `data`, with fitted values, residuals and influence; or `newdata`.

    `data` is the frame that was fitted, for when its other columns are wanted. For `glm`,
    `type_predict` is "link" or "response", and `type_residuals` "deviance" or "pearson".

    >>> rprint(augment(lm("dist ~ speed", data=cars)).head(2), digits=3)
      dist speed .fitted .resid  .hat .sigma .cooksd .std.resid
    1    2     4   -1.85   3.85 0.115   15.5 0.00459      0.266
    2   10     4   -1.85  11.85 0.115   15.4 0.04351      0.819
    """
    if not isinstance(x, Fit):
        refuse("augment", x)
    if isinstance(x, MultipleQuantiles):
        shared = {"se_fit": se_fit, "interval": interval, "conf_level": conf_level, **options}
        return _interleaved([augment(each, data, newdata, **shared) for each in x.fits])
    asked: dict[str, Any] = {"se_fit": True} if se_fit else {}
    if match_choice("interval", interval, ("none", "confidence", "prediction")) != "none":
        asked |= {"interval": interval, "level": checked_level(conf_level)}
    if newdata is not None:
        table = as_table(newdata, "newdata")
        return table.frame.assign(**augment_verb(x, Rows(table, asked), **options))
    if not (frame := x.frame).in_memory:
        raise needs_memory()
    unpadded = replace(x, frame=replace(frame, na_action="na.omit")) if frame.omitted else x
    columns: Columns = augment_verb(unpadded, Rows(None, asked), **options)
    if data is None:
        return model_frame(x).assign(**columns)
    padded = {name: frame.by_row(values).to_numpy() for name, values in columns.items()}
    return _fitted_rows(x, as_table(data)).assign(**padded)


def _fitted_rows(fit: Fit, data: Table) -> pd.DataFrame:
    """The rows of `data` that the fit's values by row stand for."""
    frame = fit.frame
    picked = frame.selected if frame.na_action == "na.exclude" else frame.positions
    if len(data) == len(frame.data_index):
        if data.is_labelled:
            check_aligned(data.index, frame.data_index, "data")
        return data.frame if picked is None else data.frame.iloc[picked]
    if picked is not None and data.index.equals(frame.data_index[picked]):
        return data.frame
    raise DataError(
        f"'data' has {len(data)} rows, but the fit was made from {len(frame.data_index)};"
        " other rows go in newdata="
    )


def _interleaved(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """The first row of each table, then the second, with the quantile ahead of the results."""
    order = np.arange(len(tables) * len(tables[0])).reshape(len(tables), -1).T.ravel()
    table = pd.concat(tables).iloc[order]
    first = min(list(table).index(name) for name in (".resid", ".fitted", ".tau") if name in table)
    table.insert(first, ".tau", table.pop(".tau").to_numpy())
    return table


def _predictions(fit: Fit, rows: Rows, **options: Any) -> Columns:
    result = predict(fit, rows.newdata, **rows.options, **options)
    errors = {".se.fit": np.asarray(result.se_fit)} if "se_fit" in rows.options else {}
    values = np.atleast_2d(np.asarray(result.fit if errors else result).T)
    return dict(zip((".fitted", ".lower", ".upper"), values, strict=False)) | errors


def _influence(influence: Influence, standardised: Array) -> Columns:
    return {
        ".hat": influence.hat,
        ".sigma": influence.sigma,
        ".cooksd": influence.cooks_distance,
        ".std.resid": standardised,
    }


@augment_verb.register(Fit)
def _augment_fit(fit: Any, rows: Rows) -> Columns:
    if not hasattr(type(fit), "residuals"):
        refuse("augment", fit)
    columns = _predictions(fit, rows)
    return columns | ({".resid": fit.residuals.to_numpy()} if rows.newdata is None else {})


@augment_verb.register(LinearModel)
def _augment_lm(fit: LinearModel, rows: Rows) -> Columns:
    columns = _augment_fit(fit, rows)
    if rows.newdata is None:
        influence = Influence(fit, "augment")
        return columns | _influence(influence, influence.standard_deviance)
    needed = set(variable_names(fit.terms.variables[0])) & fit.origin.columns
    if needed and needed <= set(rows.newdata.names):
        response = replay(fit.frame.variables[fit.frame.response_label].plan, rows.newdata)
        columns[".resid"] = as_numbers(response) - columns[".fitted"]
    return columns


@augment_verb.register(GeneralisedModel)
def _augment_glm(
    fit: GeneralisedModel, rows: Rows, type_predict: str = "link", type_residuals: str = "deviance"
) -> Columns:
    scale = match_choice("type_predict", type_predict, ("link", "response"))
    kind = match_choice("type_residuals", type_residuals, ("deviance", "pearson"))
    columns = _predictions(fit, rows, type=scale)
    if rows.newdata is not None:
        return columns
    influence = Influence(fit, "augment")
    standardised = influence.standard_pearson if kind == "pearson" else influence.standard_deviance
    return columns | {".resid": fit.residual_values(kind)} | _influence(influence, standardised)


@augment_verb.register(QuantileModel)
def _augment_rq(fit: QuantileModel, rows: Rows) -> Columns:
    columns = _predictions(fit, rows)
    tau = {".tau": np.full(len(columns[".fitted"]), fit.tau)}
    residuals = {".resid": fit.errors} if rows.newdata is None else {}
    # These are broom's orders.
    return residuals | (tau | columns if ".lower" in columns else columns | tau)
