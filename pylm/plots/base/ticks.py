"""R's axis ticks and labels, recomputed on zooming. Importing this module imports matplotlib."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

import matplotlib.dates
import numpy as np
from matplotlib.axis import Axis
from matplotlib.ticker import Formatter, Locator, NullLocator

from pylm.floats import Floats
from pylm.plots.base.pretty import axis_ticks, log_axis_ticks
from pylm.printing.numbers import format_number, format_numbers
from pylm.printing.times import SECONDS_IN
from pylm.rlang.values.kinds import Times

dates: Any = matplotlib.dates  # It has no type hints.
_LETTER_WIDTH = 0.62
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class NumberTicks(Locator):
    def __init__(self, log: bool) -> None:
        self.log = log

    def __call__(self) -> Any:
        assert self.axis is not None
        return self.tick_values(*sorted(self.axis.get_view_interval()))

    def tick_values(self, vmin: float, vmax: float) -> Any:
        return (log_axis_ticks if self.log else axis_ticks)(vmin, vmax)

    def labels(self, values: Sequence[float]) -> list[str]:
        return [text.strip() for text in format_numbers(values, 14)]


class TimeTicks(NumberTicks):
    """Calendar ticks. The axis counts days or seconds, as a model does, so `abline` is right."""

    def __init__(self, times: Times) -> None:
        super().__init__(log=False)
        self.unit, self._zone = times.unit, times.zone or UTC
        self._length = timedelta(seconds=SECONDS_IN[times.unit])
        self._calendar = dates.AutoDateLocator(self._zone, minticks=3, maxticks=8)

    def tick_values(self, vmin: float, vmax: float) -> Any:
        moments = dates.num2date(self._calendar.tick_values(self._moment(vmin), self._moment(vmax)))
        return [(moment - _EPOCH) / self._length for moment in moments]

    def labels(self, values: Sequence[float]) -> list[str]:
        days = dates.date2num([self._moment(value) for value in values])
        return list(dates.ConciseDateFormatter(self._calendar, self._zone).format_ticks(days))

    def _moment(self, count: float) -> datetime:
        return (_EPOCH + count * self._length).astimezone(self._zone)


class GivenTicks(NumberTicks):
    """Ticks at the ascending `places`, with a name for each."""

    def __init__(self, places: Floats, names: Sequence[str]) -> None:
        super().__init__(log=False)
        self._places, self._names = places, dict(zip(places, names, strict=True))

    def tick_values(self, vmin: float, vmax: float) -> Any:
        slack = 1e-10 * (vmax - vmin)
        return self._places[(vmin - slack <= self._places) & (self._places <= vmax + slack)]

    def labels(self, values: Sequence[float]) -> list[str]:
        return [self._names[value] for value in values]


class _Labels(Formatter):
    def __init__(self, ticks: NumberTicks) -> None:
        self._ticks = ticks

    def __call__(self, x: float, pos: int | None = None) -> str:
        return format_number(x)

    def format_ticks(self, values: list[float]) -> list[str]:
        """As in R, a label that would run into the one before it is left out."""
        labels = self._ticks.labels(values) if len(values) else []
        axis: Any = self.axis
        ax, text = axis.axes, axis.majorTicks[0].label1
        is_x = axis is ax.xaxis
        ends = axis.get_transform().transform(axis.get_view_interval())
        points = (ax.bbox.width if is_x else ax.bbox.height) * 72 / ax.figure.dpi
        positions = axis.get_transform().transform(np.array(values)) * points / np.ptp(ends)
        is_parallel, last_end = is_x == (text.get_rotation() == 0), -np.inf
        for k, position in enumerate(positions):
            if not labels[k]:
                continue
            lines = labels[k].split("\n")
            ems = _LETTER_WIDTH * (max(map(len, lines)) + 1) if is_parallel else len(lines)
            half = text.get_fontsize() * ems / 2
            if position - half < last_end:
                labels[k] = ""
            else:
                last_end = position + half
        return labels


def set_ticks(axis: Axis, times: Times | None) -> None:
    """Give an axis R's ticks, which are calendar ticks if it shows `times`."""
    use_ticks(axis, NumberTicks(axis.get_scale() == "log") if times is None else TimeTicks(times))


def ticks_of(axis: Axis) -> NumberTicks:
    """The rule by which R would place and label ticks on an axis, whatever it now shows."""
    ticks = axis.get_major_locator()
    return ticks if isinstance(ticks, TimeTicks) else NumberTicks(axis.get_scale() == "log")


def use_ticks(axis: Axis, ticks: NumberTicks) -> None:
    axis.set_major_locator(ticks)
    axis.set_major_formatter(_Labels(ticks))
    axis.set_minor_locator(NullLocator())
