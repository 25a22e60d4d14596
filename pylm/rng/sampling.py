"""R's `sample`: what it draws from, and what it gives back."""

from __future__ import annotations

from collections.abc import Mapping, Sequence, Set
from typing import Any, Literal, overload

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from pylm.errors import ArgumentError, LimitError
from pylm.floats import Floats, as_floats
from pylm.rng import indices, weighted
from pylm.rng.stream import Integers, current
from pylm.rng.vectors import as_count

_LARGEST_POPULATION = 4.5e15
_VECTOR_KINDS = {"integer", "floating", "mixed-integer-float", "boolean", "string", "empty"}


@overload
def sample(
    x: float, size: Literal[1], replace: bool = False, prob: ArrayLike | None = None
) -> int: ...
@overload
def sample(
    x: float, size: float | None = None, replace: bool = False, prob: ArrayLike | None = None
) -> Integers: ...
@overload
def sample(
    x: NDArray[Any], size: None = None, replace: bool = False, prob: ArrayLike | None = None
) -> NDArray[Any]: ...
@overload
def sample(
    x: ArrayLike | Sequence[Any],
    size: float | None = None,
    replace: bool = False,
    prob: ArrayLike | None = None,
) -> Any: ...
def sample(
    x: Any, size: float | None = None, replace: bool = False, prob: ArrayLike | None = None
) -> Any:
    """A random sample or permutation: the one that R gives for the same seed.

    Parameters
    ----------
    x : int or array_like
        The elements to draw from. One number stands for the integers from 1 to `x`.
    size : int, optional
        How many to draw. By default, as many as there are.
    replace : bool, default False
        Whether an element may be drawn more than once.
    prob : array_like, optional
        A weight for each element. The weights need not sum to 1.

    Returns
    -------
    ndarray, Categorical, list or scalar
        The elements drawn. A factor gives a factor, and ``size=1`` gives the element itself. A
        Series gives its values without its index, by which pandas would put them back in order.

    References
    ----------
    Ripley, B. D. (1987). Stochastic Simulation. Wiley.

    Examples
    --------
    >>> set_seed(1)
    >>> sample(10)
    array([ 9,  4,  7,  1,  2,  5,  3, 10,  6,  8])
    >>> sample(["heads", "tails"], 1, prob=[0.9, 0.1])
    'heads'
    """
    population = _as_vector(x)
    last = _last_number(population)
    n = len(population) if last is None else last
    count = n if size is None else as_count("size", size)
    positions = _positions(n, count, replace, prob)
    if isinstance(population, list):
        drawn: Any = [population[at] for at in positions]
    elif isinstance(population, range):
        drawn = population.start + population.step * positions
    else:
        drawn = population[positions] if last is None else positions + 1
    if size is None or count != 1:
        return drawn
    return (
        drawn.item() if isinstance(drawn, np.ndarray) and drawn.dtype.kind not in "mM" else drawn[0]
    )


def _as_vector(x: Any) -> Any:
    if isinstance(x, pd.DataFrame):
        raise ArgumentError(
            "'x' is a data frame; sample its rows with x.iloc[sample(len(x)) - 1], "
            "or its columns with x[sample(x.columns)]"
        )
    if isinstance(x, Mapping | Set):
        raise ArgumentError(f"'x' must be a vector, not a {type(x).__name__}")
    if isinstance(getattr(x, "dtype", None), pd.CategoricalDtype):
        return pd.Categorical(x)
    if isinstance(x, range):
        if max(abs(x.start), abs(x.stop)) > _LARGEST_POPULATION:
            raise LimitError(f"cannot sample from a range that passes {_LARGEST_POPULATION:g}")
        return x if len(x) > 1 else np.array(x, np.int64)
    if isinstance(x, list | tuple):
        is_vector = pd.api.types.infer_dtype(x, skipna=False) in _VECTOR_KINDS
        return np.array(x) if is_vector else list(x)
    vector = np.asarray(x)
    if vector.dtype.kind == "O" and not vector.ndim:
        raise ArgumentError(f"'x' must be a vector or a number, not {x!r}")
    return vector.ravel(order="F")


def _last_number(population: Any) -> int | None:
    """The n of 1:n, if `population` is the one number that R reads so."""
    if (
        isinstance(population, np.ndarray)
        and population.size == 1
        and population.dtype.kind in "iuf"
    ):
        number = float(population[0])
        if 1 <= number < np.inf:
            return int(number)
    return None


def _positions(n: int, size: int, replace: bool, prob: ArrayLike | None) -> Integers:
    if n > _LARGEST_POPULATION:
        raise LimitError(f"cannot sample from more than {_LARGEST_POPULATION:g} items, as {n:g} is")
    if size and not n:
        raise ArgumentError("cannot take a sample from an empty 'x'")
    if size > n and not replace:
        raise ArgumentError(
            f"cannot take a sample larger than the population when 'replace=False': {size} from {n}"
        )
    stream = current()
    with stream.lock:
        if prob is None:
            draw = indices.with_replacement if replace else indices.without_replacement
            return draw(stream, n, size)
        shares = _as_probabilities(prob, n, 1 if replace else max(size, 1))
        draw_weighted = weighted.with_replacement if replace else weighted.without_replacement
        return draw_weighted(stream, shares, size)


def _as_probabilities(prob: ArrayLike, n: int, positive: int) -> Floats:
    weights = as_floats("prob", prob)
    if len(weights) != n:
        raise ArgumentError(f"incorrect number of probabilities: {len(weights)} for {n} items")
    if not np.isfinite(weights).all():
        raise ArgumentError("NA in probability vector 'prob'")
    if (weights < 0).any():
        raise ArgumentError("negative probability in 'prob'")
    if np.count_nonzero(weights) < positive:
        raise ArgumentError("too few positive probabilities in 'prob'")
    # Added in order, as R adds them: the last bit can decide the layout of the alias table.
    with np.errstate(over="ignore"):
        total = weights.cumsum()[-1]
    if total == np.inf:
        raise LimitError("the sum of 'prob' overflows; divide it by its largest value")
    shares: Floats = weights / total
    return shares
