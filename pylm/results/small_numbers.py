"""Series and DataFrames that are like pandas' own, but show the digits of small numbers.

pandas shows six decimals, so that a p-value of 1.7e-06 reads 0.000002.
"""

from __future__ import annotations

import copy
from typing import Any

import numpy as np
import pandas as pd
from pandas.io.formats import format as pandas_format

from pylm.results.indexing import ExplainsKeys
from pylm.results.notebooks import NOT_TYPESET
from pylm.results.row_numbers import PassesForPlain

_FORMAT: Any = pandas_format  # Its stubs lack the functions that give the settings of `repr`.


class KeepsDigits(ExplainsKeys):
    """What vectors and frames share. What pandas groups or pickles is plain again."""

    @property
    def _constructor(self) -> Any:
        return type(self)

    def _constructor_from_mgr(self: Any, mgr: Any, axes: Any) -> Any:
        return from_manager(type(self), mgr, axes)

    def _constructor_sliced_from_mgr(self: Any, mgr: Any, axes: Any) -> Any:
        return from_manager(self._constructor_sliced, mgr, axes)

    def __reduce_ex__(self, protocol: Any) -> Any:
        return copy.copy, (plain(self),)

    def groupby(self, *args: Any, **kwargs: Any) -> Any:
        return plain(self).groupby(*args, **kwargs)

    def __repr__(self: Any) -> str:
        if self.ndim == 1 and _has_small(self):
            text = self.to_string(float_format=_text, **_FORMAT.get_series_repr_params())
        elif self.ndim == 2 and (formatters := _formatters(self)):
            text = self.to_string(formatters=formatters, **_FORMAT.get_dataframe_repr_params())
        else:
            text = plain_class(self).__repr__(self)
        return str(text)


class KeepsDigitsInHtml(KeepsDigits):
    """The same for a frame, which a notebook shows as a table."""

    def _repr_html_(self: Any) -> str | None:
        table: str | None = plain_class(self)._repr_html_(self)
        if table and (formatters := _formatters(self)):
            settings = _FORMAT.get_dataframe_repr_params()
            most = settings["max_rows"] or len(self)
            shown = min(settings["min_rows"] or most, most) if len(self) > most else None
            table = self.to_html(
                formatters=formatters,
                max_rows=shown,
                max_cols=settings["max_cols"],
                show_dimensions=settings["show_dimensions"],
                notebook=True,
            )
        return table and table.replace('class="dataframe', f'class="{NOT_TYPESET} dataframe', 1)


class ResultColumn(KeepsDigits, pd.Series, metaclass=PassesForPlain):
    """A column or a row of a `ResultFrame`."""

    @property
    def _constructor_expanddim(self) -> Any:
        return ResultFrame


class ResultFrame(KeepsDigitsInHtml, pd.DataFrame):
    """A table of results, such as that of `tidy`."""

    _constructor_sliced = ResultColumn


def result_frame(made: pd.DataFrame) -> pd.DataFrame:
    """Turn a new frame into a `ResultFrame`, unless it has a class of its own."""
    if type(made) is pd.DataFrame:
        object.__setattr__(made, "__class__", ResultFrame)
    return made


def plain_class(labelled: object) -> Any:
    return pd.Series if isinstance(labelled, pd.Series) else pd.DataFrame


def plain(result: Any) -> Any:
    return plain_class(result)(result).__finalize__(result)


def from_manager(kind: Any, mgr: Any, axes: Any) -> Any:
    """A Series or frame around pandas' block manager. pandas would build a subclass twice."""
    made = kind._from_mgr(mgr, axes)
    if made.ndim == 1:
        made.__dict__["_name"] = None
    return made


def _formatters(frame: pd.DataFrame) -> list[Any]:
    """One for each column, with None for pandas' own; or none at all, if no number is small."""
    small = [_has_small(column) for _, column in frame.items()]
    return [_text if each else None for each in small] if any(small) else []


def _has_small(column: pd.Series[Any]) -> bool:
    """Only the rows that can show are read. A format that the user has chosen is left alone."""
    if column.dtype not in (float, object) or pd.get_option("display.float_format"):
        return False
    values, most = column.to_numpy(), pd.get_option("display.max_rows")
    if most and len(values) > most:
        values = np.concatenate([values[:most], values[-most:]])
    least = _least()
    return any(isinstance(each, float) and 0 < abs(each) < least for each in values.tolist())


def _least() -> float:
    """A number below this would spend half of pandas' decimals on zeros."""
    return float(10 ** (-pd.get_option("display.precision") / 2))


def _text(value: object) -> str:
    if not isinstance(value, float):
        return f" {value}"
    style = "f" if value == 0 or _least() <= abs(value) < 1e15 else "e"
    return f"{value: .{pd.get_option('display.precision')}{style}}"
