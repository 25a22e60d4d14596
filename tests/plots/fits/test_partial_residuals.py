import numpy as np
import pytest

from pylm import coef, crPlots, lm
from pylm.datasets import mtcars


@pytest.mark.parametrize("seed", range(2))
def test_each_line_has_the_slope_of_its_coefficient(seed):
    data = dict(zip("yabo", np.random.default_rng(seed).uniform(size=(4, 30)), strict=True))
    fit = lm("y ~ a + log(b) + offset(o)", data=data)
    plots = crPlots(fit)
    slopes = {name: np.polyfit(*each.ax.lines[0].get_data(), 1)[0] for name, each in plots.items()}
    assert slopes == pytest.approx(coef(fit).iloc[1:].to_dict())


def test_three_panels_take_two_rows_as_in_car():
    figure = crPlots(lm("mpg ~ wt + hp + qsec", mtcars)).figure
    assert figure.axes[0].get_gridspec().get_geometry() == (2, 2)
