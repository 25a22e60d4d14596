import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from pylm.rng.counts import rbinom, rpois
from pylm.rng.generators import rexp, rnorm, runif
from pylm.rng.sampling import sample
from pylm.rng.stream import current, next_normal, set_seed

GENERATORS = {
    "runif": runif,
    "rnorm": rnorm,
    "rexp": rexp,
    "rpois by inversion": lambda n: rpois(n, 4),
    "rpois by rejection": lambda n: rpois(n, 12),
    "rbinom by inversion": lambda n: rbinom(n, 10, 0.7),
    "rbinom by rejection": lambda n: rbinom(n, 200, 0.7),
    "sample": lambda n: sample(33, n, replace=True),
    "sample by alias": lambda n: sample(257, n, replace=True, prob=np.arange(257)),
}


@pytest.mark.parametrize("draw", GENERATORS.values(), ids=GENERATORS)
def test_drawing_in_pieces_gives_the_same_numbers_and_leaves_the_same_stream(draw):
    pieces = [1, 0, 7, 199, 200, 1, 1500, *[1] * 50]
    set_seed(8)
    at_once = [*draw(sum(pieces)), runif(1)]
    set_seed(8)
    assert [*np.hstack([draw(n) for n in pieces]), runif(1)] == at_once


@pytest.mark.parametrize("draw", GENERATORS.values(), ids=GENERATORS)
def test_threads_share_out_the_stream(draw):
    set_seed(8)
    in_turn = sorted(tuple(draw(250)) for _ in range(40))
    set_seed(8)
    with ThreadPoolExecutor(4) as pool:
        assert sorted(map(tuple, pool.map(draw, [250] * 40))) == in_turn


def test_single_steps_follow_the_vectors():
    set_seed(3)
    expected = [*runif(1023), *rnorm(600)]
    set_seed(3)
    with current().one_by_one(100) as uniform:
        steps = [uniform() for _ in range(1023)] + [next_normal(uniform) for _ in range(600)]
    assert steps == pytest.approx(expected, rel=1e-14)


def test_numpy_keeps_its_own_state():
    np.random.seed(1)
    expected = np.random.random()
    np.random.seed(1)
    set_seed(2)
    for draw in GENERATORS.values():
        draw(300)
    assert np.random.random() == expected


def test_without_a_seed_draws_differ():
    def unseeded():
        set_seed(1)
        set_seed(None)
        return list(runif(3))

    assert unseeded() != unseeded()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_forked_workers_draw_their_own_numbers():
    def in_a_child():
        reader, writer = os.pipe()
        if not (child := os.fork()):
            try:
                os.write(writer, runif(2).tobytes())
            finally:
                os._exit(0)
        os.close(writer)
        os.waitpid(child, 0)
        with os.fdopen(reader, "rb") as pipe:
            return pipe.read()

    set_seed(1)
    drawn = [in_a_child(), in_a_child(), runif(2).tobytes()]
    assert len(set(drawn)) == 3
    set_seed(1)
    assert drawn[2] == runif(2).tobytes()
