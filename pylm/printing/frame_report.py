"""The base of results that are DataFrames and yet print as R's text."""

from typing import TYPE_CHECKING, Any

import pandas as pd

from pylm.printing.report import Report
from pylm.results.indexing import ExplainsKeys
from pylm.results.small_numbers import ResultColumn, ResultFrame


class FrameReport(Report, ExplainsKeys, pd.DataFrame):
    """A column such as "p.value" is also the field `p_value`. A part of it prints as in pandas."""

    _constructor_sliced = ResultColumn

    @property
    def _constructor(self) -> Any:
        return ResultFrame

    def _field(self, name: str) -> Any:
        dotted = name.replace("_", ".")
        is_dotted = not name.startswith("_") and name not in self.columns and dotted in self.columns
        return pd.DataFrame.__getattr__(self, dotted if is_dotted else name)

    if not TYPE_CHECKING:
        __getattr__ = _field

    def _repr_html_(self) -> None:
        """Leave notebooks to show R's text."""

    def _repr_latex_(self) -> None:
        """Leave exported notebooks to show R's text."""
