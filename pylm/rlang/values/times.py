"""Dates and times, to and from pandas and text."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from pylm.errors import DataError
from pylm.rlang.values.kinds import SECONDS_IN, Text, Times, pick_rows

MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)
_DAY = SECONDS_IN["days"]
_STANDARD_FORMATS = tuple(
    day + clock
    for clock in (" %H:%M:%S.%f", " %H:%M:%S", " %H:%M", "")
    for day in ("%Y-%m-%d", "%Y/%m/%d")
)
# Years 1 to 9999, all that Python writes as text.
_FIRST_SECOND, _LAST_SECOND = -62135510400, 253402214400


def from_pandas(stamps: pd.DatetimeIndex | pd.TimedeltaIndex) -> Times:
    """Days where there is no time zone and no part of a day; otherwise seconds."""
    zone = getattr(stamps, "tz", None)
    ticks = (
        stamps.tz_convert(None) if isinstance(stamps, pd.DatetimeIndex) and zone else stamps
    ).to_numpy()
    ticks_a_second = int(np.timedelta64(1, "s") / np.timedelta64(1, stamps.unit))
    whole, part = np.divmod(ticks.view(np.int64), ticks_a_second)
    missing = np.isnat(ticks)
    seconds = np.where(missing, np.nan, whole + part / ticks_a_second)
    elapsed = isinstance(stamps, pd.TimedeltaIndex)
    if zone is None and not np.any((whole % _DAY | part)[~missing]):
        return Times(seconds / _DAY, "days", elapsed)
    return Times(seconds, "secs", elapsed, zone)


def to_pandas(times: Times) -> pd.DatetimeIndex | pd.TimedeltaIndex:
    if times.elapsed:
        return pd.TimedeltaIndex(_microseconds(times).astype("timedelta64[us]"))
    return on_the_clock(times)


def on_the_clock(times: Times) -> pd.DatetimeIndex:
    stamps = pd.DatetimeIndex(_microseconds(times).astype("datetime64[us]"))
    return stamps if times.zone is None else stamps.tz_localize("UTC").tz_convert(times.zone)


def _microseconds(times: Times) -> np.ndarray:
    seconds = times.counted_in("secs")
    if np.any((seconds < _FIRST_SECOND) | (seconds > _LAST_SECOND)):
        raise DataError("a date lies outside the years 1 to 9999")
    return np.rint(seconds * 1e6)


def time_texts(times: Times) -> tuple[str, ...]:
    """R's ``as.character`` of dates or times, none of which is NA."""
    stamps = on_the_clock(times)
    if times.unit == "days":
        return tuple(stamps.strftime("%Y-%m-%d"))
    texts = stamps.strftime("%Y-%m-%d %H:%M:%S.%f")
    return tuple(text.rstrip("0").rstrip(".").removesuffix(" 00:00:00") for text in texts)


def parse_times(strings: Text, like: Times, layout: str | None = None) -> Times:
    """Read text on the scale of `like`. Without a `layout`, the first string decides on one."""
    present = strings.codes[strings.codes >= 0]
    labels = pd.Index([label.strip() for label in strings.labels], dtype=object)
    if layout is None:
        first = next((label for label in labels[pd.unique(present)] if label), None)
        layout = _standard_format(first, like) if first else _STANDARD_FORMATS[-1]
    try:
        stamps = _parse(labels, layout)
        if stamps.tz is None and like.zone is not None:
            stamps = stamps.tz_localize(like.zone, ambiguous="NaT", nonexistent="NaT")
    except (ValueError, re.error) as error:
        raise DataError(f"cannot read dates with the format '{layout}': {error}") from None
    counts = from_pandas(stamps).counted_in(like.unit)
    counts = np.floor(counts) if like.unit == "days" else counts
    return replace(like, values=pick_rows(counts, strings.codes))


def _standard_format(label: str, like: Times) -> str:
    for layout in _STANDARD_FORMATS[-2:] if like.unit == "days" else _STANDARD_FORMATS:
        if not _parse(pd.Index([label]), layout).hasnans:
            return layout
    raise DataError(f"'{label}' is not a date in a standard unambiguous format")


def _parse(labels: "pd.Index[str]", layout: str) -> pd.DatetimeIndex:
    # As in R, whatever follows the format is ignored.
    layout = expand_format(layout)
    return pd.to_datetime(labels, format=layout, exact=False, errors="coerce", utc="%z" in layout)


def expand_format(layout: str) -> str:
    """Spell out the shorthands that Python lacks."""
    return layout.replace("%F", "%Y-%m-%d").replace("%T", "%H:%M:%S").replace("%OS", "%S")
