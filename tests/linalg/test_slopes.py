import tracemalloc

import numpy as np
import pytest

from pylm.errors import LimitError
from pylm.linalg.slopes import count_slopes, slopes_at

POINTS = {
    "continuous": lambda r, n: (r.normal(size=n), r.standard_cauchy(n)),
    "grid": lambda r, n: (r.integers(0, 5, n) * 1.0, r.integers(0, 3, n) * 1.0),
    "decimals": lambda r, n: (r.integers(0, 50, n) * 0.1, r.normal(size=n).round(1)),
    "line": lambda r, n: (np.arange(n) * 0.1, np.arange(n) / 3 + 1e6),
    "level": lambda r, n: (r.normal(size=n), np.zeros(n)),
    "timestamps": lambda r, n: (1.7e9 + r.integers(0, 1000, n) * 1e-3, r.normal(size=n)),
    "adjacent floats": lambda r, n: (0.3 + r.integers(0, 4, n) * 2.0**-54, r.poisson(1, n) / 10),
    "many magnitudes": lambda r, n: np.exp(20 * r.normal(size=(2, n))),
    "tiny": lambda r, n: r.normal(size=(2, n)) * 1e-200,
}


@pytest.mark.parametrize("kind", POINTS)
@pytest.mark.parametrize("n", [7, 700], ids="n={}".format)
def test_agrees_with_sorting_every_slope(kind, n):
    random = np.random.default_rng(n)
    x, y = POINTS[kind](random, n)
    left, right = np.nonzero(x[:, None] < x)
    slopes = np.sort((y[right] - y[left]) / (x[right] - x[left]))
    # The ends of a run of equal slopes are the hardest ranks.
    run_starts = random.choice(np.unique(slopes, return_index=True)[1], 4)
    ranks = [0, slopes.size // 2, slopes.size - 1, *run_starts, *np.maximum(run_starts - 1, 0)]
    assert count_slopes(x) == slopes.size
    np.testing.assert_allclose(slopes_at(x, y, ranks), slopes[ranks], rtol=1e-14)


def test_memory_is_linear():
    # On a parabola the slope of a pair is the sum of its x, so the median is known.
    x = np.arange(50_000.0)
    tracemalloc.start()
    median = slopes_at(x, x**2, [count_slopes(x) // 2])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert median == x[-1]
    assert peak < 800 * x.size


def test_refuses_a_range_too_wide_to_be_exact():
    with pytest.raises(LimitError, match="missing value"):
        slopes_at(np.arange(4.0), np.array([1, 2, 3, 1e300]), [0])
