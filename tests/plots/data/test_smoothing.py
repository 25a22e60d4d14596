import numpy as np
import pytest

from pylm.plots.data.smoothing import smooth


@pytest.mark.parametrize("power", [0, 1, 3])
def test_the_drawn_curve_is_within_a_thousandth_of_the_scatter_of_the_exact_one(power):
    random = np.random.default_rng(power)
    x = random.exponential(size=20_000) ** power + random.integers(0, 4, 20_000)
    y = np.sin(x) + random.normal(size=20_000)
    np.testing.assert_allclose(smooth(x, y)[1], smooth(x, y, exact=True)[1], atol=1e-3)
