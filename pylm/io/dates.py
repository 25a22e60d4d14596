"""Dates and times in their usual spellings."""

from functools import reduce

import pandas as pd

from pylm.io.options import ReadError, Remedy, keep_as_text

_MONTH = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-zA-Z]*"
_YEAR = "(?:[0-9]{4}|[0-9]{2})"
_DAY = "|".join(
    [
        "[0-9]{4}[-/.][0-9]{1,2}[-/.][0-9]{1,2}",
        f"[0-9]{{1,2}}/[0-9]{{1,2}}/{_YEAR}",
        "[0-9]{1,2}[-.][0-9]{1,2}[-.][0-9]{4}",
        "[0-9]{2}[-.][0-9]{2}[-.][0-9]{2}",
        f"[0-9]{{1,2}}[-/. ]*{_MONTH}[-/., ]*{_YEAR}",
        f"{_MONTH}[-/. ]+[0-9]{{1,2}}[-/, ]+{_YEAR}",
    ]
)
_TIME = r"[0-9]{1,2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]+)?)?(?: ?[AaPp][Mm])?"
_ZONE = "Z|UTC|[-+][0-9]{2}(?::?[0-9]{2})?"
DATE = f"(?P<day>{_DAY})(?:(?:T|,? +)(?P<time>{_TIME} ?(?:{_ZONE})?))?"

_CLEAR_FORMATS = ["%Y %m %d"] + [
    f"{order} {year}" for order in ("%d %b", "%b %d") for year in ("%Y", "%y")
]
_DAY_FIRST = (
    Remedy("dayfirst", True, "if the day is first"),
    Remedy("dayfirst", False, "if the month is"),
)


def parse_dates(
    texts: "pd.Series[str]", name: str, dayfirst: bool | None, known_orders: dict[str, int]
) -> "pd.Series[pd.Timestamp]":
    """Read texts that all match `DATE`. Times with a zone come back in UTC.

    A column that shows its order of day and month is noted in `known_orders`, which then settles
    the doubtful dates of a sister file.
    """
    if texts.str.match("[0-9]{4}-").all() and not texts.str.contains(f":.*(?:{_ZONE})$").any():
        iso = pd.to_datetime(texts, format="ISO8601", errors="coerce")
        if iso.notna().all():
            return iso.dt.as_unit("us")
    parts = texts.str.extract(f"^{DATE}$")
    codes, distinct = pd.factorize(parts["day"])
    days = _parse_days(pd.Series(distinct), name, dayfirst, known_orders)
    days = days.take(codes).set_axis(texts.index)
    clock = "1970-01-01 " + parts["time"].fillna("00:00")
    times = pd.to_datetime(clock, format="mixed", utc=True, errors="coerce")
    _refuse_impossible(texts, times, name)
    return (days + (times - pd.Timestamp(0, tz="UTC"))).dt.as_unit("us")


def _parse_days(
    texts: "pd.Series[str]", name: str, dayfirst: bool | None, known_orders: dict[str, int]
) -> "pd.Series[pd.Timestamp]":
    spaced = texts.str.replace("([a-zA-Z]{3})[a-zA-Z]*", r" \1 ", regex=True)
    spaced = spaced.str.replace("[-/., ]+", " ", regex=True).str.strip()
    orders = ["%d %m", "%m %d"] if dayfirst is None else ["%d %m" if dayfirst else "%m %d"]
    readings = [_in_order(spaced, order) for order in orders]
    best = max(readings, key=lambda reading: reading.count())
    _refuse_impossible(texts, best, name)
    if dayfirst is None:
        doubtful = texts.str.fullmatch("[0-9]{2}-[0-9]{2}-[0-9]{2}")  # The year may be first too.
        fitting = [order for order, reading in enumerate(readings) if reading.notna().all()]
        if len(fitting) == 1:
            known_orders[name] = fitting[0]
        elif name in known_orders:
            best = readings[known_orders[name]]
        else:
            doubtful |= readings[0] != readings[1]
        if doubtful.any():
            cause = f"in column '{name}', the date {texts[doubtful].iloc[0]} is ambiguous"
            raise ReadError(cause, *_DAY_FIRST)
    return best


def _in_order(spaced: "pd.Series[str]", order: str) -> "pd.Series[pd.Timestamp]":
    formats = [f"{order} %Y", f"{order} %y", *_CLEAR_FORMATS]
    readings = (
        pd.to_datetime(spaced, format=each, errors="coerce").dt.as_unit("us") for each in formats
    )
    return reduce(lambda found, more: found.fillna(more), readings)


def _refuse_impossible(texts: "pd.Series[str]", read: "pd.Series[pd.Timestamp]", name: str) -> None:
    if read.isna().any():
        raise ReadError(
            f"in column '{name}', {texts[read.isna()].iloc[0]} is no date if read like the rest",
            keep_as_text(name),
        )
