import numpy as np
import pytest
from scipy import integrate, special

from pylm.linalg.durbin_watson import negative_chance


@pytest.mark.parametrize("counts", [(1, 1), (2, 5), (5, 2), (20, 30)], ids=str)
@pytest.mark.parametrize("ratio", [1e-6, 0.1, 0.9], ids="ratio={}".format)
def test_two_distinct_weights_give_the_f_distribution(counts, ratio):
    above, below = counts
    weights = np.repeat([1 / above, -ratio / below], counts)
    assert negative_chance(weights) == pytest.approx(special.fdtr(*counts, ratio), rel=1e-7, abs=0)


@pytest.mark.parametrize("rows", [6, 60, 99, 1000], ids="rows={}".format)
def test_agrees_with_imhofs_integral_near_the_centre(rows):
    weights = 2 - 2 * np.cos(np.pi * np.arange(1, rows) / rows) - 1.97

    def integrand(u):
        size = np.exp(-np.log1p((weights * u) ** 2).sum() / 4)
        return np.sin(np.arctan(weights * u).sum() / 2) * size / u

    expected = 0.5 - integrate.quad(integrand, 0, np.inf)[0] / np.pi
    assert negative_chance(weights) == pytest.approx(expected, abs=1e-8)
