"""What the recorded cases of histograms, box plots and bars cannot ask of R."""

import io
import pickle

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex

from pylm import PylmError, barplot, boxplot, hist, interaction_plot, lines, plot, stripchart
from pylm.datasets import InsectSprays, cars, warpbreaks


def test_a_drawn_result_echoes_one_line_and_prints_in_full():
    drawn, counted = hist(cars["dist"]), hist(cars["dist"], plot=False)
    assert repr(drawn) == "<histogram of cars$dist: 6 cells>"
    assert str(drawn) == repr(counted)
    assert repr(boxplot(cars)) == "<box plot of 2 samples>"
    assert drawn.figure is drawn.ax.figure
    with pytest.raises(PylmError, match="nothing was drawn"):
        counted.figure.savefig(io.BytesIO())
    assert str(pickle.loads(pickle.dumps(counted))) == str(counted)


def test_none_leaves_out_a_title():
    ax = hist(cars["dist"], main=None).ax
    assert (ax.get_title(), ax.get_xlabel()) == ("", "cars$dist")


def test_counts_get_whole_ticks():
    assert hist([2, 3, 3, 5, 5, 6, 6, 6, 7]).ax.get_yticks().tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize("seed", range(20))
def test_a_histogram_counts_every_value_and_has_area_one(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=rng.integers(1, 99)).round(seed % 3) * 10.0 ** rng.integers(-20, 20)
    h = hist(x, ["Sturges", "Scott", "FD", 17][seed % 4], right=seed % 2, plot=False)
    assert h.counts.sum() == len(x)
    assert h.density @ np.diff(h.breaks) == pytest.approx(1)


def test_whiskers_medians_and_outliers_are_drawn_where_the_numbers_say():
    b = boxplot("count ~ spray", InsectSprays, outcol=["red", "blue"], horizontal=True)
    (medians, below, _, above, _), outliers = b.ax.lines, b.ax.collections[1:]
    drawn = [each.get_xdata()[::3] for each in (below, medians, above)]
    np.testing.assert_array_equal(drawn, b.stats[::2])
    points = np.concatenate([each.get_offsets() for each in outliers])
    np.testing.assert_array_equal(points.T, [b.out, b.group])
    assert [to_hex(each.get_edgecolor()[0]) for each in outliers] == ["#ff0000", "#0000ff"]


def test_equal_values_are_stacked_evenly():
    x, y = stripchart([2, 1, 1, 1], "stack").collections[0].get_offsets().T
    assert x.tolist() == [1, 1, 1, 2]
    assert y[0] == y[3] == 1 < y[1] == pytest.approx((y[0] + y[2]) / 2)


def test_dates_get_a_calendar_axis():
    ax = boxplot(pd.date_range("2001-01-01", "2009-01-01")).ax
    assert "2004" in [label.get_text() for label in ax.get_yticklabels()]


def legend_of(ax):
    (box,) = (each for each in ax.get_children() if hasattr(each, "get_texts"))
    return [text.get_text() for text in box.get_texts()]


def test_legends_run_in_the_order_of_what_is_seen():
    counts = pd.crosstab(warpbreaks["wool"], warpbreaks["tension"])
    assert legend_of(barplot(counts, legend=True).ax) == ["B", "A"]
    assert legend_of(barplot(counts, legend=True, beside=True).ax) == ["A", "B"]
    columns = warpbreaks["wool"], warpbreaks["tension"], warpbreaks["breaks"]
    assert legend_of(interaction_plot(*columns)) == ["M", "L", "H"]
    assert legend_of(interaction_plot(*columns, fixed=True)) == ["L", "M", "H"]


def test_midpoints_are_plain_numbers_in_arithmetic():
    middles = barplot([3, 1])
    assert type(middles + 1) is np.ndarray
    assert isinstance(middles.mean(), float)
    assert middles.figure.axes == [middles.ax]


def test_lines_adds_a_histogram_to_the_picture():
    ax = hist(cars["dist"]).ax
    assert lines(hist(cars["speed"], plot=False), border="red") is ax
    assert to_hex(ax.collections[1].get_edgecolor()[0]) == "#ff0000"


def test_plot_of_a_factor_takes_the_looks_of_a_box_plot():
    looks = {"horizontal": True, "notch": False, "varwidth": True, "outline": False, "type": "n"}
    ours = plot("count ~ spray", InsectSprays, **looks)
    theirs = boxplot("count ~ spray", InsectSprays, **looks).ax
    assert (ours.axis(), ours.get_xlabel()) == (theirs.axis(), "count")
    assert len(ours.collections) == 1
