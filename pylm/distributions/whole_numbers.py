"""What the distributions of counts share: rounding, and the search for a quantile."""

from collections.abc import Callable

import numpy as np
from scipy import special

from pylm.distributions.elementwise import complain
from pylm.distributions.masks import Reals, least, override, recompute
from pylm.distributions.tails import smaller_tail

_WHOLE_TOLERANCE = 1e-9
# A tail includes a count that `q` falls short of by no more than this.
_SHORTFALL = 1e-7
_EPSILON = np.finfo(float).eps
_LARGEST_COUNT = 1e300


def is_fractional(x: Reals) -> Reals:
    if isinstance(x, float) and x.is_integer():
        return np.False_
    return np.abs(x - np.rint(x)) > _WHOLE_TOLERANCE * np.maximum(1, np.abs(x))


def as_counts(x: Reals) -> tuple[Reals, Reals]:
    """`x` rounded, and where it cannot be a count. The count is 0 there, and a fraction warns."""
    counts = np.rint(x)
    # The difference is NaN for an infinite x, and NaN is not zero.
    if least(x) >= 0 and not np.count_nonzero(x - counts):
        return counts, np.False_
    fractional = is_fractional(x)
    if np.count_nonzero(fractional):
        complain(f"non-integer x = {np.extract(fractional, x)[0]:f}")
    impossible = fractional | (x < 0) | (x == np.inf)
    return np.where(impossible, 0.0, counts), impossible


def count_tail(
    inside: Callable[..., Reals], q: Reals, lowest: Reals, highest: Reals, lower: bool, log: bool
) -> Reals:
    """A tail probability, given a function for it at a count from `lowest` to below `highest`."""
    counts = np.floor(q + _SHORTFALL)
    is_below = (counts < lowest) | (q < 0)
    outside = is_below | (counts >= highest)
    p = override(inside(override(counts, outside, np.nan)), np.isnan(q), np.nan)
    certain = is_below != lower
    return override(p, outside, np.log(certain * 1.0) if log else certain)


def count_quantile(
    probability: Callable[..., Reals],
    p: Reals,
    parameters: tuple[Reals, ...],
    support: tuple[Reals, Reals],
    moments: tuple[Reals, Reals],
    lower: bool,
    log: bool,
) -> Reals:
    """The least count at which the lower tail reaches `p`, or the upper tail falls to it.

    The search starts from the normal distribution with the same mean and variance, the `moments`.
    It takes doubling steps until it has passed the answer, and then bisects. A NaN mean gives NaN.
    """
    tail, logged, in_lower = smaller_tail(p, lower, log)
    # Rounding in a probability must not move its quantile to the next count.
    slack = _EPSILON * (64 * np.abs(p) if log else 64 * tail + p)
    target = p - slack if lower else p + slack
    deviate = np.where(in_lower, 1, -1) * special.ndtri_exp(logged)
    guess = np.rint(moments[0] + deviate * np.sqrt(moments[1]))
    answer = np.where(logged == -np.inf, np.where(in_lower, *support), guess)
    answer = override(answer, np.isnan(moments[0]), np.nan)

    def search(target: Reals, guess: Reals, low: Reals, high: Reals, *given: Reals) -> Reals:
        low, high = low - 1.0, np.minimum(high, _LARGEST_COUNT)
        trial, step = np.clip(np.nan_to_num(guess), low + 1, high), 1.0
        at = np.arange(len(trial))
        while len(at):
            found = probability(trial, *(each[at] for each in given), lower, log)
            enough = found >= target[at] if lower else found <= target[at]
            low[at], high[at] = np.where(enough, (low[at], trial), (trial, high[at]))
            middle = np.floor((low[at] + high[at]) / 2)
            reach = step * np.maximum(1, np.spacing(trial))
            trial = np.clip(middle, trial - reach, trial + reach)
            is_open = (middle > low[at]) & (middle < high[at])
            at, trial, step = at[is_open], trial[is_open], 2 * step
        return np.where(high == _LARGEST_COUNT, np.inf, high)

    unsolved = np.isfinite(logged) & (moments[1] > 0) & ~np.isnan(moments[0])
    return recompute(answer, unsolved, search, target, guess, *support, *parameters)
