import subprocess
import sys

import matplotlib
import pytest
from matplotlib import pyplot

from pylm import PylmError, abline, avPlots, lines, lm, par, plot, points
from pylm.datasets import cars


def test_at_a_prompt_a_new_picture_replaces_the_last_but_not_the_users_own(monkeypatch):
    monkeypatch.setattr(sys, "ps1", ">>> ", raising=False)
    own = pyplot.figure()
    first = plot(cars)
    for _ in range(3):
        last = plot([1, 2, 3])
    assert pyplot.get_fignums() == sorted([own.number, last.figure.number])
    assert len(first.collections[0].get_offsets()) == 50


def test_a_figure_that_took_over_a_closed_pictures_number_stays_open():
    pyplot.close(plot(cars).figure)
    own = pyplot.figure()
    plot(cars)
    assert pyplot.figure(own.number) is own


def test_a_failed_plot_leaves_the_last_picture_current():
    ax = plot(cars)
    with pytest.raises(PylmError):
        plot(cars, col="bleu")
    assert abline(h=1) is ax
    assert len(pyplot.get_fignums()) == 1


def test_adding_needs_a_picture():
    with pytest.raises(PylmError, match=r"call plot\(\) first"):
        abline(h=1)


def test_additions_keep_the_limits_of_the_users_own_axes():
    ax = pyplot.subplots()[1]
    ax.plot([0, 1], [0, 1])
    limits = ax.axis()
    lines([5, 9], [5, 9]), points([-7], [3]), abline(h=50, v=50)
    assert ax.axis() == limits


def test_given_axes_are_drawn_on_and_become_current():
    figure, (left, _) = pyplot.subplots(1, 2)
    assert plot(cars, ax=left) is abline(h=1) is left
    with pytest.raises(PylmError, match="4 panels, but 'ax' has 2"):
        plot(lm("dist ~ speed", cars), ax=figure.axes)


def test_settings_are_left_alone():
    before = dict(matplotlib.rcParams)
    plot(cars).figure.draw_without_rendering()
    assert dict(matplotlib.rcParams) == before


def test_without_matplotlib_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.pyplot", None)
    with pytest.raises(PylmError, match="pip install matplotlib"):
        plot(cars)


def test_matplotlib_loads_on_first_use():
    script = "import sys, pylm.plots; print('matplotlib' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


def test_at_a_prompt_every_page_of_the_latest_picture_stays(monkeypatch):
    monkeypatch.setattr(sys, "ps1", ">>> ", raising=False)
    par(mfrow=[2, 2])
    first = plot(cars).figure
    last = plot(lm("dist ~ speed", cars))
    assert pyplot.get_fignums() == [first.number, last.number]


def test_a_picture_with_its_own_page_leaves_the_next_to_start_afresh():
    par(mfrow=[1, 2])
    plot(cars)
    fit = lm("dist ~ poly(speed, 3)", cars)
    figure = avPlots(fit, layout=[1, 1], main="Mine").figure
    assert (len(figure.axes), figure.get_suptitle()) == (3, "Mine")
    assert plot(cars).get_subplotspec().colspan.start == 0
