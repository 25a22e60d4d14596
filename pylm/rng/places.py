"""Where successive draws start in the stream, when they take different numbers of uniforms."""

import numpy as np

from pylm.rng.stream import Integers

# Python follows leaps of 2⁴ steps, and NumPy fills in the steps between them.
_DOUBLINGS = 4


def starting_places(lengths: Integers) -> Integers:
    """The places that are reached from 0, when a step from place i has the length `lengths[i]`."""
    end = len(lengths)
    step = leap = np.minimum(np.append(np.arange(end) + lengths, end), end)
    for _ in range(_DOUBLINGS):
        leap = leap.take(leap)
    landings = [0]
    while landings[-1] < end:
        landings.append(leap.item(landings[-1]))
    between = [np.array(landings)]
    for _ in range(2**_DOUBLINGS - 1):
        between.append(step.take(between[-1]))
    places: Integers = np.column_stack(between).ravel()
    return places[places < end]
