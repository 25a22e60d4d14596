"""What to do with incomplete rows: R's ``na.action`` functions."""

from typing import Any, TypeVar, cast

import numpy as np
import pandas as pd

from pylm.errors import ArgumentError, DataError, match_choice
from pylm.printing.text import counted
from pylm.settings import NA_ACTIONS, current

Data = TypeVar("Data", bound="pd.DataFrame | pd.Series[float]")


def na_omit(data: Data) -> Data:
    """Drop incomplete rows. As a model's `na_action`, results by row leave them out.

    Parameters
    ----------
    data : DataFrame, Series or ndarray
        The rows to check.

    Returns
    -------
    DataFrame, Series or ndarray
        The rows that have no missing value.

    Examples
    --------
    >>> len(na_omit(airquality))
    111
    """
    if hasattr(data, "dropna"):
        return cast(Data, data.dropna())
    incomplete = _gaps(data).to_numpy().any(axis=1)
    return cast(Data, np.asarray(data)[~incomplete])


def na_exclude(data: Data) -> Data:
    """Drop incomplete rows. As a model's `na_action`, results by row have NaN in their place.

    Parameters
    ----------
    data : DataFrame, Series or ndarray
        The rows to check.

    Returns
    -------
    DataFrame, Series or ndarray
        The rows that have no missing value.

    Examples
    --------
    >>> len(residuals(lm("Ozone ~ Wind", data=airquality, na_action=na_exclude)))
    153
    """
    return na_omit(data)


def na_fail(data: Data) -> Data:
    """Refuse data that have missing values.

    Parameters
    ----------
    data : DataFrame, Series or ndarray
        The rows to check.

    Returns
    -------
    DataFrame, Series or ndarray
        `data`, if it is complete. Otherwise a `DataError` names an incomplete column.

    Examples
    --------
    >>> len(na_fail(cars))
    50
    """
    gaps = _gaps(data).any()
    if gaps.any():
        raise missing_values_error(str(gaps.idxmax()))
    return data


def na_pass(data: Data) -> Data:
    """Keep incomplete rows, in a model frame or a design matrix. A fit refuses them.

    Parameters
    ----------
    data : DataFrame, Series or ndarray
        Any rows.

    Returns
    -------
    DataFrame, Series or ndarray
        `data`, unchanged.

    Examples
    --------
    >>> len(model_frame("Ozone ~ Wind", data=airquality, na_action=na_pass))
    153
    """
    return data


def _gaps(data: Any) -> pd.DataFrame:
    """Which cells are missing."""
    if not isinstance(data, pd.DataFrame | pd.Series | pd.Categorical | np.ndarray):
        raise ArgumentError(f"'data' must be a frame or an array, not {type(data).__name__}")
    if data.ndim not in (1, 2):
        raise ArgumentError(f"'data' must have one or two dimensions, not {data.ndim}")
    return pd.DataFrame(data).isna()


def missing_values_error(variable: str, na_action: str = "na.fail") -> DataError:
    name = na_action.replace(".", "_")
    return DataError(f"missing values in '{variable}', and the na_action is {name}")


def missingness_note(omitted: int) -> str:
    """R's note on incomplete rows, or nothing when there were none."""
    return f"{counted(omitted, 'observation')} deleted due to missingness" if omitted else ""


def action_name(na_action: object) -> str:
    """R's name for an `na_action` argument; None means the one that `options` holds."""
    if na_action is None:
        return current().na_action
    name = str(getattr(na_action, "__name__", na_action)).replace("_", ".")
    return match_choice("na_action", name, NA_ACTIONS)
