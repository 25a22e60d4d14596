import numpy as np
import pytest

from pylm import optim


@pytest.mark.parametrize("seed", range(20))
def test_every_call_stays_inside_the_bounds(seed):
    rng = np.random.default_rng(seed)
    lower = rng.normal(size=4)
    upper = lower + rng.choice([0, 1e-4, 1, 3], size=4)
    centre, seen = rng.normal(size=4) * 2, []

    def fn(p):
        seen.append(p)
        return np.sum((p - centre) ** 2)

    control = {"parscale": rng.uniform(0.3, 3, 4) * rng.choice([-1, 1], 4), "factr": 10}
    fit = optim(np.zeros(4), fn, method="L-BFGS-B", lower=lower, upper=upper, control=control)
    assert np.all((lower <= seen) & (seen <= upper))
    assert fit.par == pytest.approx(np.clip(centre, lower, upper), abs=2e-3)
