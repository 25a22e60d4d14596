"""Reading, subtracting and writing dates and times."""

from dataclasses import replace
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from pylm.errors import DataError
from pylm.rlang.functions.conversions import time_unit
from pylm.rlang.registry import Step, learned, rowwise
from pylm.rlang.values.coercion import WrongKind, as_numbers, as_text, as_times
from pylm.rlang.values.kinds import (
    SECONDS_IN,
    Factor,
    Numbers,
    Text,
    Times,
    TimeUnit,
    Value,
    pick_rows,
    text,
)
from pylm.rlang.values.recycling import recycle
from pylm.rlang.values.times import MONTHS, expand_format, on_the_clock, parse_times
from pylm.rlang.values.whole import Column, derived

_DATE = Times(np.empty(0), "days")
_TIME = Times(np.empty(0), "secs")
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


@rowwise("as.Date")
def as_date(x: Value, /, format: str | None = None, origin: Value | None = None) -> Times:
    """As in R, a time falls on the date that it has in UTC."""
    if isinstance(x, Text | Factor):
        return parse_times(as_text(x), _DATE, format)
    if isinstance(x, Times):
        return replace(_DATE, values=np.floor(as_times(x, _DATE).values))
    start = 0 if origin is None else as_times(origin, _DATE).values[:1].sum()
    return replace(_DATE, values=as_numbers(x) + start)


@rowwise("as.POSIXct")
def as_time(x: Value, /, tz: str = "", format: str | None = None) -> Times:
    try:
        like = replace(_TIME, zone=ZoneInfo(tz) if tz else getattr(x, "zone", None))
    except (KeyError, ValueError, OSError):
        raise DataError(f"there is no time zone called '{tz}'") from None
    if isinstance(x, Text | Factor):
        return parse_times(as_text(x), like, format)
    return as_times(x, like)


@learned("difftime")
def difftime(time1: Column, time2: Column, /, tz: str = "", units: str = "auto") -> Step:
    if units != "auto":
        return Step("<elapsed>", unit=time_unit(units))
    spans = derived(lambda end, start: np.abs(_elapsed(end, start, "secs").values), time1, time2)
    return Step("<elapsed>", unit=fitting_unit(np.array([spans.extent().low])))


def fitting_unit(seconds: Numbers) -> TimeUnit:
    """The largest unit, up to days, that the shortest span fills."""
    shortest = np.fmin.reduce(np.abs(seconds), initial=np.inf)
    filled = [unit for unit, size in SECONDS_IN.items() if size <= shortest < np.inf]
    return filled[:4][-1] if filled else "secs"


@rowwise("<elapsed>")
def _elapsed(time1: Value, time2: Value, /, unit: TimeUnit) -> Times:
    like = replace(_TIME, zone=getattr(time1, "zone", None) or getattr(time2, "zone", None))
    end, start = recycle(as_times(time1, like).values, as_times(time2, like).values)
    return Times((end - start) / SECONDS_IN[unit], unit, elapsed=True)


@rowwise("format", "strftime")
def format_times(x: Value, /, format: str) -> Text:
    codes, stamps = _distinct(x)
    try:
        return pick_rows(text(stamps.strftime(expand_format(format))), codes)
    except ValueError as error:
        raise DataError(f"cannot write dates with the format '{format}': {error}") from None


@rowwise("months")
def months(x: Value, /, abbreviate: bool = False) -> Text:
    codes, stamps = _distinct(x)
    return pick_rows(text(MONTHS[m - 1][: 3 if abbreviate else None] for m in stamps.month), codes)


@rowwise("weekdays")
def weekdays(x: Value, /, abbreviate: bool = False) -> Text:
    codes, stamps = _distinct(x)
    names = (_WEEKDAYS[day][: 3 if abbreviate else None] for day in stamps.day_of_week)
    return pick_rows(text(names), codes)


@rowwise("quarters")
def quarters(x: Value, /) -> Text:
    codes, stamps = _distinct(x)
    return pick_rows(text(f"Q{quarter}" for quarter in stamps.quarter), codes)


def _distinct(x: Value) -> tuple[np.ndarray, pd.DatetimeIndex]:
    if not isinstance(x, Times) or x.elapsed:
        raise WrongKind(x, "dates")
    codes, values = pd.factorize(x.values)
    return codes, on_the_clock(replace(x, values=values))
