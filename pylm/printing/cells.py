"""The R class of a Python column, and the printed text of its elements."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from pylm.floats import Floats
from pylm.printing.labels import label_text, label_texts
from pylm.printing.numbers import format_numbers
from pylm.printing.text import escape
from pylm.printing.times import SECONDS_IN, duration_unit, in_whole_days

Kind = Literal[
    "numeric", "integer", "logical", "character", "factor", "Date", "POSIXct", "difftime"
]

_KINDS: dict[str, Kind] = {
    "floating": "numeric",
    "mixed-integer-float": "numeric",
    "decimal": "numeric",
    "integer": "integer",
    "integer-na": "integer",
    "boolean": "logical",
    "empty": "logical",
    "categorical": "factor",
    "date": "Date",
    "datetime": "POSIXct",
    "datetime64": "POSIXct",
    "timedelta": "difftime",
    "timedelta64": "difftime",
}


@dataclass(frozen=True)
class Vector:
    """A column of values and the class that it would have in R."""

    kind: Kind
    values: "pd.Series[Any]"

    def numbers(self) -> Floats:
        return self.values.to_numpy(dtype=float, na_value=np.nan)

    def levels(self) -> list[str]:
        return label_texts(self.values.cat.categories)

    def durations(self) -> tuple[Floats, str]:
        """The time differences, counted in the unit that R would choose, and that unit."""
        seconds = self.values.dt.total_seconds().to_numpy(dtype=float, na_value=np.nan)
        # Whole days are most likely differences of dates, which R counts in days even when zero.
        unit = "days" if in_whole_days(pd.TimedeltaIndex(self.values)) else duration_unit(seconds)
        return seconds / SECONDS_IN[unit], unit

    def texts(self, digits: int | None = None, *, quote: bool = False) -> list[str]:
        """Each element as R prints it. Numbers are padded to a common width; the rest are not."""
        if self.kind == "numeric":
            return format_numbers(self.numbers(), digits)
        if self.kind == "difftime":
            amounts, unit = self.durations()
            return [f"{amount} {unit}" for amount in format_numbers(amounts, digits)]
        if self.kind == "factor":
            levels = [*map(escape, self.levels()), "<NA>"]
            return [levels[code] for code in self.values.cat.codes.tolist()]
        shown = self._times() if self.kind in ("Date", "POSIXct") else self.values
        elements = zip(shown.tolist(), shown.isna().tolist(), strict=True)
        if self.kind in ("integer", "logical"):
            spell = str if self.kind == "integer" else label_text
            return ["NA" if missing else spell(value) for value, missing in elements]
        mark, na = ('"', "NA") if quote else ("", "<NA>")
        return [
            na if missing else escape(value if type(value) is str else label_text(value), mark)
            for value, missing in elements
        ]

    def _times(self) -> Any:
        clock = "" if in_whole_days(pd.DatetimeIndex(self.values)) else " %H:%M:%S"
        return self.values.dt.strftime("%Y-%m-%d" + clock)


def as_vector(values: Any) -> Vector:
    """A one-dimensional container, with its R class.

    Times that have no time zone and are all at midnight are dates.
    """
    if isinstance(values, list | tuple) and any(value is None for value in values):
        values = np.array(values, dtype=object)
    series = values if isinstance(values, pd.Series) else pd.Series(values, copy=False)
    if isinstance(series.dtype, pd.ArrowDtype) and series.dtype.name.startswith("dictionary"):
        series = pd.Series(series.array.__arrow_array__().to_pandas())  # type: ignore[attr-defined]
    kind = _KINDS.get(
        infer_dtype(series.dropna() if series.dtype == object else series), "character"
    )
    if kind == "difftime":
        series = pd.to_timedelta(series)
    elif kind in ("Date", "POSIXct"):
        try:
            stamps = pd.DatetimeIndex(series)
        except (ValueError, TypeError):
            # Times in several zones can share none but UTC.
            stamps = pd.DatetimeIndex(pd.to_datetime(series, utc=True))
        series = pd.Series(stamps)
        kind = "Date" if stamps.tz is None and in_whole_days(stamps) else "POSIXct"
    return Vector(kind, series)
