import numpy as np
import pytest

import pylm


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("rpois", (10,)),
        ("rgamma", (0.3,)),
        ("rgamma", (1,)),
        ("rgamma", (20,)),
        ("rchisq", (0, 25)),
        ("rt", (0.01,)),
        ("rf", (1, np.inf)),
        ("rbeta", (3, 1.2)),
        ("rbeta", (0.002, 0.005)),
        ("rgeom", (0.1,)),
        ("rnbinom", (0.5, 0.05)),
    ],
    ids=str,
)
def test_a_constant_parameter_draws_as_a_vector_of_it_does(name, parameters):
    def draws(first):
        pylm.set_seed(5)
        return np.append(getattr(pylm, name)(4000, first, *parameters[1:]), pylm.runif(1))

    np.testing.assert_allclose(draws(parameters[0]), draws([parameters[0]] * 2), rtol=1e-11)


def test_a_negative_normal_costs_a_poisson_draw_no_uniform():
    # At a mean of 10 about one normal in 1,300 is negative. The values are R's.
    pylm.set_seed(5)
    assert (pylm.rpois(20_000, 10).sum(), pylm.rpois(20_000, [10, 11]).sum()) == (200443, 210081)
