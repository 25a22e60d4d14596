import numpy as np
import pytest
from scipy import stats

from pylm.distributions.studentised_range import range_quantile, range_tail


@pytest.mark.parametrize("df", [1, 2, 7, 500, 1e7], ids="df={}".format)
def test_the_range_of_two_is_students_t(df):
    q = np.array([0, 1e-3, 1, 3, 8, np.inf, np.nan])
    expected = 2 * stats.t.sf(q / np.sqrt(2), df)
    np.testing.assert_allclose(range_tail(q, 2, df), expected, rtol=1e-9, atol=1e-15)


@pytest.mark.parametrize(("means", "df"), [(3, 2), (5, 27), (20, 300), (200, 10)])
@pytest.mark.parametrize("level", [0.1, 0.95, 0.999], ids="level={}".format)
def test_quantiles_agree_with_adaptive_integration(level, means, df):
    q = range_quantile(level, means, df)
    assert stats.studentized_range.cdf(q, means, df) == pytest.approx(level, abs=1e-10)
