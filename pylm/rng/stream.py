"""R's default stream of random numbers: the Mersenne Twister, with normals by inversion."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

Floats: TypeAlias = NDArray[np.float64]

_WORDS = 2**32
_STATE_WORDS = 624
_DISCARDED_WORDS = 52
_SMALLEST_UNIFORM = 0.5 / (_WORDS - 1)
_COARSE_STEPS = 2.0**27
_READ_AHEAD = 1024


class Stream:
    """A sequence of uniforms on (0, 1) that can be read ahead without being used up.

    Reading ahead lets a rejection method work on whole arrays, and still leave the stream where
    drawing one number at a time would have left it. Use `peek` and `skip` inside `locked()`.
    """

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self._twister: np.random.MT19937 | None = None
        self._ahead: Floats = np.empty(0)
        self._used = 0

    def restart(self, seed: int | None) -> None:
        """Start again from R's state for `seed`, or from the system's entropy."""
        with self.lock:
            self._twister = None if seed is None else _seeded_twister(seed)
            self._ahead, self._used = np.empty(0), 0

    def peek(self, count: int) -> Floats:
        """The next `count` uniforms, which stay next. The array must not be changed."""
        missing = self._used + count - len(self._ahead)
        if missing > 0:
            fresh = self._generate(max(missing, _READ_AHEAD))
            self._ahead, self._used = np.concatenate([self._ahead[self._used :], fresh]), 0
        return self._ahead[self._used : self._used + count]

    def skip(self, count: int) -> None:
        """Use up `count` of the uniforms that `peek` showed."""
        self._used += count

    def uniforms(self, count: int) -> Floats:
        """The next `count` uniforms. The array must not be changed."""
        with self.lock:
            drawn = self.peek(count)
            self.skip(count)
            return drawn

    def normals(self, count: int) -> Floats:
        """The next `count` standard normals."""
        pairs = self.uniforms(2 * count)
        return to_normal(pairs[::2], pairs[1::2])

    def uniform(self) -> float:
        """The next uniform."""
        with self.lock:
            if self._used == len(self._ahead):
                self.peek(1)
            self._used += 1
            return self._ahead.item(self._used - 1)

    def normal(self) -> float:
        """The next standard normal: `to_normal` without the cost of arrays."""
        with self.lock:
            coarse, fine = self.uniform(), self.uniform()
        return float(ndtri((int(coarse * _COARSE_STEPS) + fine) / _COARSE_STEPS))

    def _generate(self, count: int) -> Floats:
        if self._twister is None:
            self._twister = np.random.MT19937()
        uniforms: Floats = self._twister.random_raw(count).view(np.int64) * (1 / _WORDS)
        return np.maximum(uniforms, _SMALLEST_UNIFORM, out=uniforms)


def to_normal(coarse: Floats, fine: Floats) -> Floats:
    """One normal from two uniforms, since the 32 bits of one would not reach the tails."""
    normals: Floats = ndtri((np.floor(coarse * _COARSE_STEPS) + fine) * (1 / _COARSE_STEPS))
    return normals


def _seeded_twister(seed: int) -> "np.random.MT19937":
    steps = range(_DISCARDED_WORDS + _STATE_WORDS - 1)
    words = list(accumulate(steps, lambda word, _: (69069 * word + 1) % _WORDS, initial=seed))
    twister = np.random.MT19937(0)
    key = np.array(words[_DISCARDED_WORDS:], dtype=np.uint32)
    twister.state = {"bit_generator": "MT19937", "state": {"key": key, "pos": _STATE_WORDS}}
    return twister


_stream = Stream()


def current() -> Stream:
    """The stream that `set_seed` seeds and every generator draws from."""
    return _stream


@contextmanager
def locked() -> Iterator[Stream]:
    """The stream, kept from other threads for a draw of several steps."""
    with _stream.lock:
        yield _stream


def set_seed(seed: float | None) -> None:
    """Seed the stream as R's ``set.seed`` does; `None` makes it unpredictable again.

    >>> set_seed(42)
    >>> runif(2).round(7)
    array([0.914806 , 0.9370754])
    """
    _stream.restart(None if seed is None else int(seed))


def _part_from_parent() -> None:
    # Forked workers that kept their parent's stream would all simulate the same numbers.
    _stream.lock = threading.RLock()
    _stream.restart(None)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_part_from_parent)
