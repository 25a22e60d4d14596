import io

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.text import Text

import pylm

# matplotlib would fail on these, if it read them as mathematics.
ODD = [f"$\\{letter}$" for letter in "abcefg"]
DATA = pd.DataFrame({"y": [1.0, 2, 4, 3, 7, 5], ODD[0]: [2.0, 1, 5, 9, 3, 3]}, index=ODD)
DATA["g"] = ODD[:2] * 3
PICTURES = {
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
    pyplot.gcf().savefig(io.BytesIO(), dpi=20)
    assert any("$\\" in text.get_text() for text in pyplot.gcf().findobj(Text))
