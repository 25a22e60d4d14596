import builtins
import re
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.colors import to_hex
from matplotlib.legend import Legend

import pylm
from pylm.datasets import cars

AWKWARD = "_$\\nope{$ \x01\x0b--"


def test_a_full_page_starts_another_and_a_script_keeps_both():
    before = dict(matplotlib.rcParams)
    pylm.par(mfrow=[1, 3], col="red", family="serif")
    pylm.plot(pylm.lm("dist ~ speed", cars))
    assert [len(pyplot.figure(number).axes) for number in pyplot.get_fignums()] == [3, 1]
    assert to_hex(pyplot.gca().collections[0].get_edgecolor()[0]) == "#ff0000"
    assert dict(matplotlib.rcParams) == before


def test_a_failure_takes_no_panel_and_changes_no_setting():
    pylm.par(mfrow=[1, 2])
    first = pylm.plot(cars)
    with pytest.raises(pylm.PylmError):
        pylm.plot(cars, col="bleu")
    with pytest.raises(pylm.PylmError):
        pylm.par(mfrow=[3, 3], las=7)
    with pytest.raises(pylm.PylmError):
        pylm.lines(cars, type="o", pch=999)
    assert not first.lines
    assert [first, pylm.plot(cars)] == first.figure.axes


def test_add_keeps_the_panel_and_its_limits():
    ax = pylm.plot(cars, axes=False, ann=False, lheight=2)
    limits = ax.axis()
    assert pylm.plot([100, 200], add=True) is ax
    assert (ax.axis(), ax.get_xlabel(), len(ax.collections)) == (limits, "", 2)


def test_text_stays_text_in_a_well_formed_svg(tmp_path):
    pylm.svg(tmp_path / "a.svg")
    ax = pylm.plot(cars, main=AWKWARD, sub=AWKWARD, xlab=AWKWARD)
    pylm.text(10, 50, AWKWARD), pylm.mtext(AWKWARD), pylm.axis(3, [10], [AWKWARD])
    pylm.legend("top", [AWKWARD], lty=1, title=AWKWARD), pylm.legend(5, 80, AWKWARD, fill=2)
    pylm.dev_off()
    ElementTree.parse(tmp_path / "a.svg")
    shown = [each.get_texts()[0].get_text() for each in ax.findobj(Legend)]
    assert shown == [r"_$\nope{$ \x01\x0b--"] * 2


def test_files_get_every_page_and_their_own_settings(tmp_path):
    pylm.par(mfrow=[2, 2])
    for start, name in ((pylm.pdf, "a.pdf"), (pylm.png, "a%02d.png")):
        start(tmp_path / name)
        pylm.plot(cars), pylm.plot(cars)
        pylm.dev_off()
    assert len(re.findall(rb"/Type /Page\b", (tmp_path / "a.pdf").read_bytes())) == 2
    assert pyplot.imread(tmp_path / "a02.png").shape[:2] == (480, 480)
    assert (list(pylm.par("mfrow")), pyplot.get_fignums()) == ([2, 2], [])


@pytest.mark.parametrize("lty", [1, 2])
def test_a_crowd_of_segments_looks_the_same_without_the_hidden_ones(lty):
    x, y = np.random.default_rng(1).uniform(size=(2, 60_000))
    images = []
    for parts in (1, 10):
        ax = pylm.plot([0, 1], [0, 1], type="n")
        for rows in np.array_split(np.arange(len(x)), parts):
            pylm.segments(x[rows], y[rows], x[rows] + 0.1, y[rows] + 0.1, lty=lty)
        ax.figure.canvas.draw()
        images.append(np.asarray(ax.figure.canvas.buffer_rgba())[..., 0].astype(int))
        assert (sum(len(line.get_xdata()) for line in ax.lines) < 3 * len(x)) == (parts == 1)
    assert np.mean(np.abs(images[0] - images[1]) > 128) < 0.002


def test_no_name_shadows_a_builtin():
    assert not set(pylm.__all__) & set(dir(builtins))


@pytest.mark.parametrize(
    "bad", [{"cex": 1e6}, {"lwd": 1e15}, {"adj": 9}, {"fig": [1, 0, 1, 0]}, {"mgp": [1e15] * 3}]
)
def test_a_setting_that_cannot_be_drawn_is_refused_when_it_is_given(bad):
    with pytest.raises(pylm.PylmError, match=next(iter(bad))):
        pylm.par(**bad)


@pytest.mark.filterwarnings("ignore:constrained_layout")
def test_a_picture_with_absurd_sizes_and_places_can_be_saved(tmp_path):
    ax = pylm.plot([1, 2], type="o", lwd=1e15, cex=1e15, cex_main=1e15, main="a", tcl=1e15)
    pylm.text([1, 1e15], 1, ["near", "far"])
    ax.figure.savefig(tmp_path / "a.png", dpi=20)
    assert [each.get_text() for each in ax.texts] == ["near"]


def test_asp_widens_an_axis_and_keeps_the_units_in_proportion():
    ax = pylm.plot([0, 1], [0, 50], asp=2)
    ax.figure.draw_without_rendering()
    across, up = np.diff(ax.transData.transform([[0, 0], [1, 1]]), axis=0)[0]
    assert up == pytest.approx(2 * across)
    assert ax.get_ylim() == (-2, 52)
    assert np.ptp(ax.get_xlim()) > 100


def test_panel_last_draws_over_the_points():
    ax = pylm.plot(cars, panel_last=lambda: pylm.abline(h=50))
    assert ax.lines[0].get_zorder() > ax.collections[0].get_zorder()
