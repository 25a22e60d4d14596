"""Equally likely positions in range(n), with and without replacement.

Knuth, D. E. (1997). The Art of Computer Programming, volume 2, third edition. Addison-Wesley.
"""

import math

import numpy as np

from pylm.floats import Floats
from pylm.rng.places import draw_starts
from pylm.rng.stream import BLOCK, Integers, NextUniform, Stream

_DIGIT_BITS = 16
_DIGIT = 2**_DIGIT_BITS
_BULK_FROM = 800
_HASHED_ABOVE = 10_000_000
_ONE_UNIFORM_UP_TO = 2**31 - 1
_COARSE_STEPS = 2**25


def with_replacement(stream: Stream, n: int, size: int) -> Integers:
    """`size` independent positions: random bits, drawn again while they make `n` or more."""
    if stream.sample_kind == "Rounding":
        return _by_rounding(stream, np.full(size, n))
    positions, filled = np.empty(size, np.int64), 0
    while filled < size:
        bits, wanted = _bits_for(n), min(size - filled, BLOCK)
        candidates = _candidates(stream, bits, int(wanted * 2**bits / n * 1.1) + 8)
        kept = np.flatnonzero(candidates < n)[:wanted]
        _advance(stream, bits, candidates, kept, wanted)
        positions[filled : filled + len(kept)] = candidates[kept]
        filled += len(kept)
    return positions


def without_replacement(stream: Stream, n: int, size: int) -> Integers:
    """`size` distinct positions, in random order."""
    if n > _HASHED_ABOVE and size <= n / 2:
        return _without_repeats(stream, n, size)
    if size < 2:
        return with_replacement(stream, n, size)
    if stream.sample_kind == "Rounding":
        return _items_in_slots(_by_rounding(stream, n - np.arange(size)), n)
    if size >= _BULK_FROM:
        return _items_in_slots(_shrinking_slots(stream, n, size), n)
    with stream.one_by_one(2 * size) as uniform:
        return _shuffle(uniform, n, size)


def with_uniforms(stream: Stream, n: int, size: int) -> tuple[Integers, Floats]:
    """`size` independent positions, and the uniform that is drawn after each of them."""
    if stream.sample_kind == "Rounding":
        fractions, wholes = np.modf(stream.uniforms(size) * n)
        return wholes.astype(np.int64), fractions
    bits = _bits_for(n)
    digits = _digits_for(bits)
    positions, uniforms, filled = np.empty(size, np.int64), np.empty(size), 0
    while filled < size:
        places = min(size - filled, BLOCK) * (digits + 2)
        ahead = stream.peek(places + digits)
        candidates = _numbers(ahead[:-1], bits, stride=1)
        starts = draw_starts(digits + (candidates < n))
        kept = np.flatnonzero(candidates[starts] < n)[: size - filled]
        batch = slice(filled, filled + len(kept))
        positions[batch], uniforms[batch] = candidates[starts[kept]], ahead[starts[kept] + digits]
        stream.skip(int(starts[kept[-1]] + digits + 1 if len(kept) else starts[-1] + digits))
        filled = batch.stop
    return positions, uniforms


def _bits_for(n: int) -> int:
    return math.ceil(math.log2(n))


def _digits_for(bits: int) -> int:
    return bits // _DIGIT_BITS + 1


def _numbers(uniforms: Floats, bits: int, stride: int) -> Integers:
    """A number of `bits` bits from every `stride`-th place, each uniform giving 16 of them."""
    digits = (uniforms * _DIGIT).astype(np.int64)
    places = len(digits) - _digits_for(bits) + 1
    numbers: Integers = digits[:places:stride]
    for offset in range(1, _digits_for(bits)):
        numbers = numbers << _DIGIT_BITS | digits[offset : offset + places : stride]
    return numbers & ((1 << bits) - 1)


def _candidates(stream: Stream, bits: int, count: int) -> Integers:
    return _numbers(stream.peek(count * _digits_for(bits)), bits, stride=_digits_for(bits))


def _advance(stream: Stream, bits: int, candidates: Integers, kept: Integers, wanted: int) -> None:
    examined = int(kept[-1]) + 1 if len(kept) == wanted else len(candidates)
    stream.skip(examined * _digits_for(bits))


def _by_rounding(stream: Stream, limits: Integers) -> Integers:
    if limits.max(initial=0) > _ONE_UNIFORM_UP_TO:
        pairs = stream.uniforms(2 * len(limits))
        uniforms = (np.floor(pairs[::2] * _COARSE_STEPS) + pairs[1::2]) / _COARSE_STEPS
    else:
        uniforms = stream.uniforms(len(limits))
    positions: Integers = (limits * uniforms).astype(np.int64)
    return positions


def _without_repeats(stream: Stream, n: int, size: int) -> Integers:
    distinct: dict[int, None] = {}
    while missing := size - len(distinct):
        distinct |= dict.fromkeys(with_replacement(stream, n, missing).tolist())
    return np.fromiter(distinct, np.int64, size)


def _shuffle(uniform: NextUniform, n: int, size: int) -> Integers:
    """Take a random slot's item, and move the last item into the gap."""
    moved: dict[int, int] = {}
    taken = []
    for last in range(n - 1, n - 1 - size, -1):
        bits, slot = last.bit_length(), n
        while slot > last:
            slot = int(uniform() * _DIGIT)
            if bits >= _DIGIT_BITS:
                slot = slot * _DIGIT + int(uniform() * _DIGIT)
            slot &= (1 << bits) - 1
        taken.append(moved.get(slot, slot))
        moved[slot] = moved.get(last, last)
    return np.array(taken, np.int64)


def _shrinking_slots(stream: Stream, n: int, size: int) -> Integers:
    """The slots that `_shuffle` would pick: the first below n, the next below n − 1, and so on."""
    slots = np.empty(size, np.int64)
    while size:
        bits = _bits_for(n)
        wanted = min(size, n - 2**bits // 2, BLOCK // 2)
        candidates = _candidates(stream, bits, int(wanted * 2**bits / (n - wanted / 2)) + 8)
        # Whether one is kept depends on how many were kept before it. Each pass settles a longer
        # run of them from the start, and a few passes settle all.
        keep, guess = candidates < n, None
        while guess is None or np.count_nonzero(keep != guess):
            guess, keep = keep, candidates + keep.cumsum() - keep < n
        kept = np.flatnonzero(keep)[:wanted]
        _advance(stream, bits, candidates, kept, wanted)
        slots[-size:][: len(kept)] = candidates[kept]
        n, size = n - len(kept), size - len(kept)
    return slots


def _items_in_slots(slots: Integers, n: int) -> Integers:
    """The items that `_shuffle` would find in `slots`, without moving them one at a time."""
    size = len(slots)
    shift = size.bit_length()
    keys = np.sort(slots << shift | np.arange(size))
    slot, turn = keys >> shift, keys & (2**shift - 1)
    again = slot[1:] == slot[:-1]

    # Turn t moves the item in slot n − 1 − t, which the last turn to pick that slot put there.
    final = np.flatnonzero(np.append(~again, True) & (slot >= n - size))
    origin = np.arange(size)
    unsettled = n - 1 - slot[final]
    origin[unsettled] = turn[final]
    while len(unsettled):
        nearer = origin[unsettled]
        origin[unsettled] = further = origin[nearer]
        unsettled = unsettled[further != nearer]

    items, repeats = slots.copy(), np.flatnonzero(again)
    items[turn[repeats + 1]] = n - 1 - origin[turn[repeats]]
    return items
