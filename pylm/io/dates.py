"""Dates and times in their usual spellings."""

from collections.abc import Iterable
from functools import reduce
from typing import Any

import pandas as pd

from pylm.io.faults import ReadError, Remedy, keep_as_text
from pylm.rlang.values.strptime import MONTHS

_MONTH = "(?i:" + "|".join([*MONTHS, "Sept", *(month[:3] for month in MONTHS)]) + ")"
_YEAR = "(?:[0-9]{4}|[0-9]{2})"
_DAY = "|".join(
    [
        "[0-9]{4}[-/.][0-9]{1,2}[-/.][0-9]{1,2}",
        f"[0-9]{{1,2}}/[0-9]{{1,2}}/{_YEAR}",
        "[0-9]{1,2}[-.][0-9]{1,2}[-.][0-9]{4}",
        "[0-3][0-9][-.][0-3][0-9][-.][0-9]{2}",
        f"[0-9]{{1,2}}[-/. ]*{_MONTH}[-/., ]*{_YEAR}",
        f"{_MONTH}[-/. ]+[0-9]{{1,2}}[-/, ]+{_YEAR}",
    ]
)
_TIME = r"[0-9]{1,2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]+)?)?(?: ?[AaPp][Mm])?"
_ZONE = "Z|UTC|[-+][0-9]{2}(?::?[0-9]{2})?"
DATE = f"(?P<day>{_DAY})(?:(?:T|,? +)(?P<time>{_TIME} ?(?:{_ZONE})?))?"

# Python puts the years 00 to 68 in this century, but the later ones are as likely in the last.
_LAST_CLEAR_YEAR = 2039
_DAY_FIRST = (
    Remedy("dayfirst", True, "if the day is first"),
    Remedy("dayfirst", False, "if the month is"),
)


def parse_dates(
    texts: "pd.Series[str]", name: str, dayfirst: bool | None, known_orders: dict[str, bool]
) -> "pd.Series[pd.Timestamp]":
    """The dates that texts spell, with NaT for any other. Times with a zone come back in UTC.

    A column that shows whether its day is first is noted in `known_orders`, which then settles
    the doubtful dates of another file with the same columns.
    """
    if texts.str.fullmatch("[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[T ][0-9:.]{5,})?").all():
        return pd.to_datetime(texts, format="ISO8601", errors="coerce").dt.as_unit("us")
    parts = texts.str.extract(f"^{DATE}$")
    codes, distinct = pd.factorize(parts["day"].fillna(""))
    days = _parse_days(pd.Series(distinct), name, dayfirst, known_orders)
    clock = "1970-01-01 " + parts["time"].fillna("00:00")
    times = pd.to_datetime(clock, format="mixed", utc=True, errors="coerce").dt.as_unit("us")
    return days.take(codes).set_axis(texts.index) + (times - pd.Timestamp("1970", tz="UTC"))


def _parse_days(
    texts: "pd.Series[str]", name: str, dayfirst: bool | None, known_orders: dict[str, bool]
) -> "pd.Series[pd.Timestamp]":
    spaced = texts.str.replace("([a-zA-Z]{3})[a-zA-Z]*", r" \1 ", regex=True)
    spaced = spaced.str.replace("[-/., ]+", " ", regex=True).str.strip()
    readings = {True: _in_order(spaced, "%d %m"), False: _in_order(spaced, "%m %d")}
    if dayfirst is None:
        doubtful = _may_start_with_the_year(texts, spaced, readings.values())
        if readings[True].count() != readings[False].count():
            known_orders[name] = readings[True].count() > readings[False].count()
        elif name not in known_orders:
            doubtful |= readings[True] != readings[False]
        dayfirst = known_orders.get(name, True)
        if (doubtful := doubtful & readings[dayfirst].notna()).any():
            cause = f"in column '{name}', the date {texts[doubtful].iloc[0]} is ambiguous"
            raise ReadError(cause, *_DAY_FIRST, keep_as_text(name))
    days = readings[bool(dayfirst)]
    if (doubtful := (days.dt.year > _LAST_CLEAR_YEAR) & ~texts.str.contains("[0-9]{4}")).any():
        cause = f"in column '{name}', the century of {texts[doubtful].iloc[0]} is ambiguous"
        raise ReadError(f"{cause}, so its years need four digits", keep_as_text(name))
    return days


def _may_start_with_the_year(texts: Any, spaced: Any, readings: Iterable[Any]) -> Any:
    """24-01-31 always may. So may 24/01/31, if that puts the dates closer together."""
    days = pd.to_datetime(spaced, format="%y %m %d", errors="coerce")
    if days.count() < (texts != "").sum():
        return pd.Series(False, texts.index)
    whole = (each for each in readings if each.count() == days.count())
    is_closer = all(days.max() - days.min() < each.max() - each.min() for each in whole)
    return texts.str.fullmatch("[0-9]{2}-[0-9]{2}-[0-9]{2}") | is_closer


def _in_order(spaced: "pd.Series[str]", order: str) -> "pd.Series[pd.Timestamp]":
    formats = [f"{day} {year}" for day in (order, "%d %b", "%b %d") for year in ("%Y", "%y")]
    readings = (
        pd.to_datetime(spaced, format=each, errors="coerce").dt.as_unit("us")
        for each in ("%Y %m %d", *formats)
    )
    return reduce(lambda found, more: found.fillna(more), readings)
