"""Each route of the solver recovers residuals that are known by construction."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from pylm.design.groupings import numbered
from pylm.errors import FitError
from pylm.linalg.absorption import Absorption, Factors


def careers(reach, firms, seed=0):
    """Workers with two spells each, in firms no further apart than `reach`."""
    random = np.random.default_rng(seed)
    first = np.arange(3 * firms) % firms
    second = np.minimum(first + random.integers(1, reach + 1, len(first)), 10 * firms) % (firms + 1)
    return np.repeat(np.arange(len(first)), 2), np.column_stack([first, second]).ravel()


def known_problem(codes, seed=1):
    """Each row is doubled, with opposite residuals, which are then orthogonal to every dummy."""
    random = np.random.default_rng(seed)
    weights = np.tile(random.uniform(0.01, 1, len(codes[0])), 2)
    half = random.normal(size=(2, len(codes[0])))
    groupings = [numbered(np.tile(each, 2)) for each in codes]
    effects = sum(random.normal(size=g.levels).cumsum()[g.codes] for g in groupings)
    residuals = np.hstack([half, -half])
    return groupings, weights, residuals, residuals + effects


@pytest.mark.parametrize(("reach", "firms"), [(1, 5000), (3, 2000), (3000, 3000), (4, 8)])
@pytest.mark.parametrize("years", [0, 5], ids="years={}".format)
def test_the_residuals_are_found_however_weak_the_links(reach, firms, years):
    codes = [*careers(reach, firms)]
    if years:
        codes.append(np.random.default_rng(2).integers(years, size=len(codes[0])))
    groupings, weights, residuals, columns = known_problem(codes)
    Absorption(Factors(groupings, 10_000), weights).sweep(columns, 1e-12)
    assert_allclose(columns, residuals, atol=1e-6)


def test_too_few_steps_are_an_error():
    groupings, weights, _, columns = known_problem(careers(3000, 3000))
    with pytest.raises(FitError, match="did not converge in 3 iterations"):
        Absorption(Factors(groupings, 3), weights).sweep(columns, 1e-10)
