import numpy as np
import pytest

from pylm.linalg.inversions import count_inversions, inversions


@pytest.mark.parametrize("n", [1, 2, 3, 16, 17, 100], ids="n={}".format)
def test_lists_and_counts_every_inversion(n):
    values = np.random.default_rng(n).permutation(n)
    expected = [(a, b) for i, a in enumerate(values) for b in values[i:] if a > b]
    assert sorted(zip(*inversions(values), strict=True)) == sorted(expected)
    assert count_inversions(values) == len(expected)


def test_a_sample_is_even():
    larger, smaller = inversions(np.arange(1000)[::-1], every=50)
    assert np.all(larger > smaller)
    assert larger.size == pytest.approx(1000 * 999 / 2 / 50, abs=10)
    assert np.mean(larger - smaller) == pytest.approx(1001 / 3, rel=0.02)
