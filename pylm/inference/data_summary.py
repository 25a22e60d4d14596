"""R's ``summary`` of a vector, a factor or a data frame."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import DTypeLike, NDArray

from pylm.arguments import checked_whole
from pylm.errors import ArgumentError, needs_memory
from pylm.floats import QUARTILES, Floats
from pylm.printing.cells import Kind, Vector, as_vector
from pylm.printing.labels import label_texts, named_vector
from pylm.printing.matrices import layout_columns
from pylm.printing.numbers import format_numbers, signif, zapsmall
from pylm.printing.report import Report, report_digits
from pylm.printing.text import display_width, escape, pad_all, widest
from pylm.printing.vectors import layout_named_vector
from pylm.results.row_numbers import is_default_index
from pylm.rlang.python_data.arrays import is_partitioned
from pylm.settings import whole_number

_STATISTICS = ("Min.", "1st Qu.", "Median", "Mean", "3rd Qu.", "Max.")
_MISSING = "NA's"
# A statistic prints as zero if it is negligible beside the largest, even with these extra digits.
_NOISE_DIGITS = 4
# A frame's statistics are first rounded to this many digits, so that noise does not break ties.
_FRAME_DIGITS = 12


@dataclass(frozen=True, repr=False, eq=False)
class VectorSummary(Report):
    """The summary of one vector. Index it by the name of a statistic: ``s["Median"]``."""

    kind: Kind
    statistics: "pd.Series[Any]"
    missing: int = 0
    unit: str = ""

    def to_series(self) -> "pd.Series[Any]":
        """The statistics as a named vector, ending with the count of NAs if there are any."""
        if not self.missing:
            return self.statistics.copy()
        return pd.Series([*self.statistics, self.missing], [*self.statistics.index, _MISSING])

    def __getitem__(self, name: Any) -> Any:
        return self.to_series()[name]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.to_series())

    def __len__(self) -> int:
        return len(self.statistics) + bool(self.missing)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.to_series(), dtype=dtype)

    def entries(self, digits: int, *, in_frame: bool = False) -> tuple[list[str], list[str]]:
        """The name and the text of each statistic."""
        names = [*self.statistics.index, *[_MISSING] * bool(self.missing)]
        if self.kind == "factor":
            return names, pad_all(map(str, self), "right")
        if self.kind in ("logical", "character"):
            texts = [str(value) for value in self.statistics]
        elif self.kind in ("Date", "POSIXct"):
            times = Vector(self.kind, self.statistics).texts()
            texts = [text.replace("<NA>", "NA") for text in times]
        else:
            texts = _format_statistics(self.statistics.to_numpy(), self.missing, digits)
            if not (in_frame or self.missing):
                texts = ["" if text.strip() in ("NA", "NaN") else text for text in texts]
            if self.unit and in_frame:
                texts = [f"{text} {self.unit}" for text in texts]
        return names, texts + [str(self.missing)] * bool(self.missing)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        """R's text, with its last newline."""
        names, texts = self.entries(report_digits(digits))
        if not names:
            return "integer(0)\n"
        if self.kind in ("Date", "POSIXct"):
            texts = [text if text == "NA" else f'"{text}"' for text in texts]
        heading = f"Time differences in {self.unit}\n" if self.unit else ""
        return heading + layout_named_vector(texts, names)


def _format_statistics(statistics: Floats, missing: int, digits: int) -> list[str]:
    finite = np.isfinite(statistics)
    shown = statistics.copy()
    # R takes the count of NAs as one of the values beside which the others may be negligible.
    shown[finite] = zapsmall([*statistics[finite], missing], digits + _NOISE_DIGITS)[:-1]
    texts = format_numbers(shown, digits)
    # With no data the quantiles are NA but the mean is 0/0; with data, a NaN is Inf - Inf.
    undefined = (
        [_STATISTICS.index("Mean")] if np.isnan(shown[0]) else np.flatnonzero(np.isnan(shown))
    )
    for position in undefined:
        texts[position] = "NaN"
    return pad_all(texts, "right")


@dataclass(frozen=True, repr=False, eq=False)
class FrameSummary(Report):
    """The summary of each column of a frame; ``s["mpg"]`` is that of one column."""

    names: tuple[str, ...]
    columns: tuple[VectorSummary, ...]
    digits: int

    def __getitem__(self, name: str) -> VectorSummary:
        return dict(zip(self.names, self.columns, strict=True))[name]

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        """R's text, with its last newline. As in R, the digits were fixed by ``summary``."""
        if not self.columns:
            return "< table of extent 0 x 0 >\n"
        height = max(1, *map(len, self.columns))
        headers, cells = [], []
        for name, column in zip(self.names, self.columns, strict=True):
            labels, texts = column.entries(self.digits, in_frame=True)
            labels, texts = [escape(label) for label in labels] or ["NULL"], texts or [""]
            lines = [f"{a}:{b}  " for a, b in zip(pad_all(labels), pad_all(texts), strict=True)]
            cells.append(lines + [""] * (height - len(lines)))
            # The name is centred over the colons.
            headers.append(" " * math.floor(widest(labels) - display_width(name) / 2) + name)
        return layout_columns(cells, [""] * height, headers, right=False)


def summarise_data(
    x: Any, maxsum: int | None = None, digits: int | None = None
) -> VectorSummary | FrameSummary:
    """R's ``summary`` of data.

    `maxsum` limits the lines for a factor (100 alone, 7 in a frame). `digits` sets the digits that
    a frame's summary shows, or those to which a vector's statistics are rounded.
    """
    if digits is not None:
        digits = whole_number("digits", digits)
    if maxsum is not None:
        maxsum = checked_whole("maxsum", maxsum, 2)
    data = _as_pandas(x)
    if isinstance(data, pd.Series):
        return _summarise_vector(as_vector(data), maxsum or 100, digits)
    numbered = is_default_index(data.columns)
    names = [f"V{j + 1}" for j in range(data.shape[1])] if numbered else label_texts(data.columns)
    columns = [
        _summarise_vector(as_vector(column), maxsum or 7, _FRAME_DIGITS)
        for _, column in data.items()
    ]
    return FrameSummary(tuple(names), tuple(columns), report_digits(digits))


def _as_pandas(x: Any) -> "pd.Series[Any] | pd.DataFrame":
    if is_partitioned(x):
        raise needs_memory()
    if hasattr(x, "to_pandas"):
        x = x.to_pandas()
    if isinstance(x, pd.Series | pd.DataFrame):
        return x
    if pd.api.types.is_scalar(x) and x is not None:
        x = [x]
    if not (isinstance(x, Mapping | list | tuple | range) or hasattr(x, "__array__")):
        raise ArgumentError(
            f"summary() needs a fit, a data frame or a vector, not {type(x).__name__}"
        )
    try:
        if isinstance(x, Mapping) or np.ndim(x) > 1:
            return pd.DataFrame(x)
        return as_vector(x).values
    except ValueError as error:
        raise ArgumentError(f"summary() needs a vector or columns of one length: {error}") from None


def _summarise_vector(vector: Vector, maxsum: int, digits: int | None) -> VectorSummary:
    kind, values = vector.kind, vector.values
    if kind == "character":
        return VectorSummary(kind, pd.Series({"Length": len(values), "Class": kind, "Mode": kind}))
    if kind == "factor":
        return _count_levels(vector, maxsum)
    if kind == "logical":
        known = values.dropna().to_numpy(dtype=bool)
        counts = {"FALSE": int((~known).sum()), "TRUE": int(known.sum())}
        table = {"Mode": kind} | {name: count for name, count in counts.items() if count}
        return VectorSummary(kind, pd.Series(table), len(values) - len(known))
    if kind in ("Date", "POSIXct"):
        return _summarise_times(vector)
    numbers, unit = vector.durations() if kind == "difftime" else (vector.numbers(), "")
    statistics, missing = _statistics(numbers)
    if digits is not None:
        statistics = signif(statistics, digits)
    return VectorSummary(kind, named_vector(statistics, _STATISTICS), missing, unit)


def _statistics(numbers: Floats) -> tuple[Floats, int]:
    """The quartiles and the mean of the numbers that are known, and the count of the rest."""
    # Sorting is quicker than selecting five ranks, and it gathers the NaNs at the end.
    ordered = np.sort(numbers)
    known = ordered[: np.searchsorted(ordered, np.nan)]
    if not len(known):
        return np.full(len(_STATISTICS), np.nan), len(numbers)
    weight, rank = np.modf(QUARTILES * (len(known) - 1))
    low, high = known[rank.astype(int)], known[rank.astype(int) + (weight > 0)]
    # np.quantile gives NaN beside an infinite value, where R gives Inf.
    with np.errstate(invalid="ignore", over="ignore"):
        quartiles = np.where(low == high, low, (1 - weight) * low + weight * high)
        mean = float(known.mean(dtype=np.longdouble))
    return np.insert(quartiles, _STATISTICS.index("Mean"), mean), len(numbers) - len(known)


def _summarise_times(vector: Vector) -> VectorSummary:
    zone = vector.values.dt.tz
    elapsed = vector.values - pd.Timestamp(0, tz=zone)
    seconds, missing = _statistics(as_vector(elapsed.dt.total_seconds()).numbers())
    microseconds = np.rint(seconds * 1e6).astype("datetime64[us]")
    times = pd.Series(microseconds, index=_STATISTICS)
    if zone is not None:
        times = times.dt.tz_localize("UTC").dt.tz_convert(zone)
    return VectorSummary(
        vector.kind, times.dt.floor("D") if vector.kind == "Date" else times, missing
    )


def _count_levels(factor: Vector, maxsum: int) -> VectorSummary:
    levels = factor.levels()
    tally = np.bincount(factor.values.cat.codes.to_numpy(np.intp) + 1, minlength=len(levels) + 1)
    missing, counts = int(tally[0]), tally[1:]
    room = maxsum - bool(missing)
    if len(levels) > room:
        commonest = np.argsort(-counts, kind="stable")[: room - 1]
        levels = [*(levels[code] for code in commonest), "(Other)"]
        counts = np.append(counts[commonest], counts.sum() - counts[commonest].sum())
    return VectorSummary("factor", named_vector(counts, levels), missing)
