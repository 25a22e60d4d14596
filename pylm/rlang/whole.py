"""All rows of a variable, as a function that learns from them sees them."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from pylm.rlang.coercion import as_numbers
from pylm.rlang.values import Numbers, Value

T = TypeVar("T")


class Column:
    """A variable that may lie in many partitions, and so is read only through these methods.

    `example` is some of its rows, which tell its kind. In memory there is one partition.
    """

    def __init__(self, example: Value) -> None:
        self.example = example

    def gather(self, summarise: Callable[[Value], T]) -> list[T]:
        """One pass over the rows: a small summary of each partition, some of which may be empty."""
        return [summarise(self.example)]

    def order_statistics(self, ranks: Sequence[int]) -> Numbers:
        """The values at the given ranks, counted from 0, among those that are not NA."""
        return np.partition(as_numbers(self.example), ranks)[list(ranks)]
