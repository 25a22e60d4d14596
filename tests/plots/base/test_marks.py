import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from matplotlib.text import Text

from pylm import abline, factor, lines, lm, optim, plot, segments, termplot
from pylm.datasets import airquality, cars, iris
from pylm.errors import PylmWarning

AWKWARD = r"$\nope{$ 5_%"


def edge_colours(ax):
    return [to_hex(colour) for colour in ax.collections[0].get_edgecolors()]


@pytest.mark.parametrize(
    "picture",
    [
        lambda d: plot(d[[AWKWARD, "y"]], main=AWKWARD, sub=AWKWARD, ylab=AWKWARD, pch="$"),
        lambda d: plot("y ~ g", d),
        lambda d: plot(d),
        lambda d: plot(lm(f"y ~ `{AWKWARD.replace(chr(92), 2 * chr(92))}`", d), 1),
        lambda d: plot(lm("y ~ g", d), 3, ylab=AWKWARD, main=AWKWARD, caption=[AWKWARD] * 6),
        lambda d: termplot(lm("y ~ g", d)),
        lambda d: plot(
            optim(pd.Series(1.0, [AWKWARD, "b", "c"]), np.linalg.norm, control={"path": True})
        ),
    ],
)
def test_users_text_stays_text(picture):
    data = pd.DataFrame({AWKWARD: [1, 2, 4, 8], "y": [1, 3, 2, 7], "g": [AWKWARD, "b"] * 2})
    figure = picture(data.set_axis([AWKWARD, "b", "c", "d"])).figure
    figure.draw_without_rendering()
    own = [text for text in figure.findobj(Text) if "nope" in text.get_text()]
    assert own
    assert not any(text.get_parse_math() for text in own)


def test_colours_follow_their_rows_through_a_subset():
    for col in ("Species", iris["Species"]):
        ax = plot("Sepal.Width ~ Sepal.Length", iris, subset="c(150, 1, 51)", col=col)
        assert edge_colours(ax) == ["#61d04f", "#000000", "#df536b"]


def test_colours_follow_their_rows_past_missing_values():
    fit = lm("Ozone ~ Wind", airquality)
    ax = plot(fit, 1, col=np.where(airquality["Month"] == 9, "red", "blue"))
    september = airquality.dropna(subset="Ozone")["Month"] == 9
    assert edge_colours(ax) == list(np.where(september, "#ff0000", "#0000ff"))


def test_symbols_are_filled_as_in_r():
    marks = plot([1, 2, 3, 4], pch=[1, 16, 21, np.nan], col="red", bg="blue").collections[0]
    assert marks.get_facecolors().tolist() == [[0, 0, 0, 0], [1, 0, 0, 1], [0, 0, 1, 1]]


def test_each_straight_line_takes_the_next_style():
    plot(cars)
    ax = abline(v=[5, 10, 15], col=["red", "blue"], lty=[1, 2], lwd=2)
    assert [(to_hex(line.get_color()), line.is_dashed()) for line in ax.lines] == [
        ("#ff0000", False),
        ("#0000ff", True),
        ("#ff0000", False),
    ]


def test_dates_land_in_place_on_an_axis_of_times():
    plot(pd.date_range("1970-01-01 06:00", periods=4, freq="D"), [1, 2, 3, 4])
    ax = lines(pd.to_datetime(["1970-01-02", "1970-01-03"]), [1, 2])
    assert ax.lines[0].get_xdata().tolist() == [86400, 172800]


def test_a_crowd_of_colours_keeps_the_uppermost_point_of_each_place():
    x = np.arange(60_000) % 3
    ax = plot(x, x, col=factor(np.arange(60_000) >= 59_999))
    assert edge_colours(ax) == ["#000000", "#000000", "#df536b"]


def test_a_crowd_of_spikes_keeps_the_longest():
    y = np.random.default_rng(1).normal(size=60_000)
    tips = np.array(plot(y, type="h").collections[0].get_segments())[:, 1, 1]
    assert len(tips) < 2000
    assert (tips.min(), tips.max()) == (y.min(), y.max())


def test_a_users_labels_are_not_taken_for_row_numbers():
    data = pd.DataFrame({"y": [0, 0, 0, 90, 0, 0]}, index=[5, 4, 3, 0, 1, 2])
    assert plot(lm("y ~ 1", data), 1, id_n=1).texts[-1].get_text() == "0"


@pytest.mark.parametrize("style", [{"pch": [1, 2]}, {"cex": [1, 3]}, {"lwd": [1, 3]}])
def test_a_crowd_keeps_its_outlier_and_each_shape_at_a_place(style):
    x = np.append(5, np.zeros(60_000))
    assert plot(x, x, **style).collections[0].get_offsets()[:, 0].tolist() == [5, 0, 0]


def test_a_crowd_of_coloured_spikes_keeps_those_that_show():
    y = np.append([9, 1, 4], np.full(60_000, 2))
    ax = plot(np.zeros(len(y)), y, type="h", col=[1, 2])
    assert [tip for _, (_, tip) in ax.collections[0].get_segments()] == [9, 4, 2]


def test_translucent_segments_darken_where_they_overlap():
    ax = plot([0, 1], [0, 1], type="n", axes=False, ann=False)
    segments(0, [0.5, 0.5], 1, 0.5, col="#00000080", lwd=9)
    ax.figure.canvas.draw()
    assert np.asarray(ax.figure.canvas.buffer_rgba())[..., 0].min() == pytest.approx(64, abs=2)


def test_numbers_of_symbols_are_read_as_in_r():
    numbered, plain = (
        plot([1, 2, 3], pch=pch).collections[0].get_paths()
        for pch in ([65.9, 183, -945], list("A·α"))
    )
    assert [k.vertices.tolist() for k in numbered] == [k.vertices.tolist() for k in plain]
    with pytest.warns(PylmWarning, match="unimplemented pch value '26'"):
        plot(cars, pch=26)
