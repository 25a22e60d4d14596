import numpy as np
import pytest
from scipy.ndimage import uniform_filter

from pylm import arrows, hist, plot
from pylm.datasets import cars
from pylm.errors import PylmWarning

COUNT = 60_000
X, Y = np.random.default_rng(1).normal(size=(2, COUNT))
X[0] = Y[0] = 7
WINDOW = {"xlim": [-5, 8], "ylim": [-5, 8], "ann": False}


def pixels(ax):
    """The picture, blurred so that a shift by a part of a pixel does not count."""
    ax.figure.canvas.draw()
    return uniform_filter(np.asarray(ax.figure.canvas.buffer_rgba(), float), (9, 9, 1))


@pytest.mark.parametrize(
    "style",
    [
        {"col": ["#FF000040", "#0000FF40"], "pch": 19},
        {"col": np.repeat(["#FF000040", "#0000FF40"], COUNT // 2), "pch": [2, 16]},
        {"cex": np.linspace(2, 0, COUNT), "pch": 21, "bg": "#FFFF0080"},
    ],
)
def test_stamped_points_look_like_points_drawn_one_by_one(style, monkeypatch):
    ax = plot(X, Y, **WINDOW, **style)
    assert np.sort(np.concatenate(ax.collections[0].batches)).tolist() == list(range(COUNT))
    stamped = pixels(ax)
    monkeypatch.setattr("pylm.plots.base.marks._MANY_POINTS", COUNT)
    assert np.abs(stamped - pixels(plot(X, Y, **WINDOW, **style))).max() < 50


def test_a_crowd_of_arrows_keeps_the_heads_that_show(monkeypatch):
    def picture():
        plot(0, 0, type="n", **WINDOW)
        return pixels(arrows(X, Y, X + 0.1, Y + X / 9, length=0.1))

    thinned = picture()
    monkeypatch.setattr("pylm.plots.base.marks._MANY_POINTS", 10 * COUNT)
    assert np.abs(thinned - picture()).max() < 10


def test_a_histogram_of_a_million_cells_draws_few_bars():
    with pytest.warns(PylmWarning, match="too large"):
        bars = hist(cars["dist"], breaks=10**15).ax.collections[0].get_paths()
    heights = [bar.vertices[:, 1].max() for bar in bars]
    assert len(bars) < 100
    assert [k for k in heights if k] == cars["dist"].value_counts().sort_index().tolist()
