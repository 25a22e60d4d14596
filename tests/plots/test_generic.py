import io
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.text import Text

import pylm

# matplotlib would fail on these, if it read them as mathematics, and XML forbids \x01.
ODD = [f"$\\{letter}$\x01" for letter in "abcefg"]
DATA = pd.DataFrame({"y": [1.0, 2, 4, 3, 7, 5], ODD[0]: [2.0, 1, 5, 9, 3, 3]}, index=ODD)
DATA["g"] = ODD[:2] * 3
PICTURES = {
    "plot": lambda: pylm.plot(DATA[ODD[0]], DATA["y"], main=ODD, xlab=ODD[0]),
    "fit": lambda: pylm.plot(pylm.lm("y ~ g", DATA), [1, 5]),
    "termplot": lambda: pylm.termplot(pylm.lm("y ~ .", DATA)),
    "hist": lambda: pylm.hist(DATA["y"], labels=ODD),
    "boxplot": lambda: pylm.boxplot("y ~ g", DATA),
    "barplot": lambda: pylm.barplot(DATA[["y", ODD[0]]], legend_text=True),
    "stripchart": lambda: pylm.stripchart("y ~ g", DATA),
    "interaction_plot": lambda: pylm.interaction_plot(DATA["g"], DATA.index, DATA["y"]),
    "optim": lambda: pylm.plot(
        pylm.optim(DATA["y"], np.var, method="BFGS", control={"path": True})
    ),
    "pairs": lambda: pylm.pairs(DATA),
    "avPlots": lambda: pylm.avPlots(pylm.lm("y ~ .", DATA)),
    "qqPlot": lambda: pylm.qqPlot(pylm.lm("y ~ .", DATA)),
    "TukeyHSD": lambda: pylm.plot(pylm.TukeyHSD(pylm.aov("y ~ g", DATA))),
    "emmeans": lambda: pylm.plot(pylm.emmeans(pylm.aov("y ~ g", DATA), "g")),
    "glht": lambda: pylm.plot(pylm.glht(pylm.aov("y ~ g", DATA), pylm.mcp(g="Tukey"))),
    "regsubsets": lambda: pylm.plot(pylm.regsubsets("y ~ .", DATA)),
    "contour": lambda: pylm.contour(np.add.outer(range(9), range(9)), levels=8, labels=ODD[0]),
}


@pytest.mark.parametrize("name", PICTURES)
def test_text_from_the_data_stays_text(name):
    PICTURES[name]()
    pyplot.gcf().savefig(file := io.BytesIO(), format="svg")
    ElementTree.fromstring(file.getvalue())
    assert any("$\\" in text.get_text() for text in pyplot.gcf().findobj(Text))


@pytest.mark.parametrize(
    "draw",
    [
        lambda fit: pylm.avPlots(fit, ellipse=True),
        lambda fit: pylm.plot(pylm.emmeans(fit, "g"), comparisons=True),
        lambda fit: pylm.plot(pylm.boot(DATA, lambda d, i: i.mean(), 20), jack=True),
    ],
)
def test_a_part_that_is_not_drawn_stops_no_script(draw):
    with pytest.warns(pylm.errors.PylmWarning, match="pylm does not draw"):
        draw(pylm.lm("y ~ g", DATA))
    assert pyplot.gca().collections


def test_the_first_row_of_pairs_may_be_at_the_bottom():
    first, *_, last = pylm.pairs(DATA, row1attop=False).axes
    assert first.get_position().y0 < last.get_position().y0


def test_panel_smooth_asks_termplot_for_a_curve():
    fit = pylm.lm("y ~ seq_along(y)", DATA)
    ax = pylm.termplot(fit, partial_resid=True, transform_x=True, smooth=pylm.panel_smooth)
    assert len(ax.lines) == 2
