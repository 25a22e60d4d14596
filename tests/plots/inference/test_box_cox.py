import numpy as np
from matplotlib import pyplot
from numpy.testing import assert_allclose
from scipy import stats

from pylm import boxcox, lm, plot
from pylm.datasets import cars


def test_the_profile_is_drawn_with_its_maximum_and_its_limits():
    fit = lm("dist ~ speed", cars)
    profile = boxcox(fit)
    curve, level, marks = pyplot.gca().lines
    assert_allclose(curve.get_xydata(), np.column_stack([profile.x, profile.y]))
    assert len(profile.x) == 100
    top, *ends = boxcox(fit, marks.get_xdata()[::3], plotit=False).y
    assert_allclose([*ends, level.get_ydata()[0]], top - stats.chi2.ppf(0.95, 1) / 2, atol=0.02)
    assert len(ends) == 2


def test_nothing_is_drawn_unless_asked():
    assert len(boxcox(lm("dist ~ speed", cars), plotit=False).x) == 41
    assert pyplot.get_fignums() == []


def test_a_stored_profile_can_be_plotted():
    profile = boxcox(lm("dist ~ speed", cars), plotit=False)
    assert_allclose(plot(profile).lines[0].get_data(), [profile.x, profile.y])
