import numpy as np
import pytest

from pylm import avPlots, coef, glm, lm


@pytest.mark.parametrize("model", [lm, glm])
@pytest.mark.parametrize("seed", range(2))
def test_each_line_has_the_slope_of_its_coefficient(seed, model):
    rng = np.random.default_rng(seed)
    data = dict(zip("yabow", rng.uniform(size=(5, 30)), strict=True))
    fit = model("y ~ a + I(2 * a) + b + a:b + offset(o)", data=data, weights="w")
    plots = avPlots(fit)
    slopes = {name: np.polyfit(*each.ax.lines[0].get_data(), 1)[0] for name, each in plots.items()}
    assert slopes == pytest.approx(coef(fit).dropna().iloc[1:].to_dict())
