"""The progress bar shows only where someone is watching."""

import io
import sys

import pytest

from pylm.printing import progress


class Terminal(io.StringIO):
    def isatty(self):
        return True


Cell = type("OutStream", (io.StringIO,), {"__module__": "ipykernel.iostream"})


def shown_on(stream, monkeypatch):
    monkeypatch.setattr(sys, "stderr", stream)
    assert list(progress.with_progress("work", range(3))) == [0, 1, 2]
    return stream.getvalue()


@pytest.mark.parametrize(("kind", "shows"), [(Terminal, True), (Cell, True), (io.StringIO, False)])
def test_slow_work_shows_a_bar_unless_redirected(kind, shows, monkeypatch):
    monkeypatch.setattr(progress, "_SECONDS_BEFORE_SHOWING", 0)
    assert ("work:" in shown_on(kind(), monkeypatch)) == shows


def test_work_that_ends_before_the_delay_shows_nothing(monkeypatch):
    monkeypatch.setattr(progress, "_SECONDS_BEFORE_SHOWING", 3600)
    assert shown_on(Terminal(), monkeypatch) == ""


def test_the_bar_is_wiped_after_an_error_and_may_overrun_an_estimate(monkeypatch):
    monkeypatch.setattr(progress, "_SECONDS_BEFORE_SHOWING", 0)
    monkeypatch.setattr(sys, "stderr", stream := Terminal())
    with pytest.raises(KeyboardInterrupt), progress.progress("work", 1.5) as advance:
        advance(1)
        advance(1)
        raise KeyboardInterrupt
    *_, last_bar, wiped, after = stream.getvalue().split("\r")
    assert last_bar.startswith("work:") and wiped.isspace() and not after
    assert "\n" not in stream.getvalue()
