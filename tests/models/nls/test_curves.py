import numpy as np
import pytest

from pylm.models.nls.curves import RULES, BlackBox, Constant, Curve, Parameter

X = np.linspace(0.1, 0.9, 5)


def parameter(*positions):
    return Parameter(np.array(positions))


def dual(curve, point):
    return next(curve.duals(np.array(point), [slice(None)]))


@pytest.mark.parametrize("name", RULES)
def test_each_rule_has_the_slopes_of_its_function(name):
    rule, point = RULES[name], np.array([0.7, 0.4])
    inputs = range(len(rule.partials))
    curve = Curve(
        [*(step for j in inputs for step in (parameter(j), Constant(X), RULES["*"])), rule]
    )
    value, slopes = dual(curve, point)
    np.testing.assert_array_equal(value, curve.at(point))
    for j in inputs:
        step = 1e-6 * np.eye(2)[j]
        difference = (curve.at(point + step) - curve.at(point - step)) / 2e-6
        np.testing.assert_allclose(slopes[j], difference, rtol=1e-7)


def test_a_power_of_zero_is_flat_in_its_exponent():
    curve = Curve([Constant(np.array([0.0, 2.0])), parameter(0), RULES["^"]])
    np.testing.assert_allclose(dual(curve, [3.0]).slopes[0], [0, 8 * np.log(2)])


def test_parts_of_the_rows_add_up_to_the_whole():
    curve = Curve([parameter(0, 1, 1, 0, 1), Constant(X), RULES["*"]])
    parts = list(curve.duals(np.array([2.0, 3.0]), [slice(2), slice(2, 5)]))
    np.testing.assert_allclose(np.hstack([part.value for part in parts]), X * [2, 3, 3, 2, 3])
    np.testing.assert_allclose(np.hstack([part.slopes[1] for part in parts]), X * [0, 1, 1, 0, 1])


@pytest.mark.parametrize("centre", [1e-14, 1.0, 1e7], ids="centre={}".format)
def test_a_numerical_slope_suits_the_curve_and_not_the_size_of_the_parameter(centre):
    x = centre + X
    slope = BlackBox(lambda point: np.tanh(x - point[0]), [0]).dual(np.array([centre])).slopes[0]
    np.testing.assert_allclose(slope, -(np.cosh(x - centre) ** -2), rtol=1e-6)
