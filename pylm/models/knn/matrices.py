"""``knn(train, test, cl)``: nearest neighbours without a formula, as R's package class has them."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, cast

import numpy as np
import pandas as pd

from pylm.arguments import checked_flag, checked_whole
from pylm.errors import ArgumentError, DataError, warn
from pylm.floats import Floats
from pylm.linalg.neighbours import class_votes
from pylm.printing.report import Report
from pylm.printing.vectors import format_vector
from pylm.results.named import check_paired
from pylm.rlang.python_data.arrays import is_data, to_array
from pylm.rlang.python_data.columns import to_value
from pylm.rlang.python_data.levels import to_categorical
from pylm.rlang.values.coercion import as_factor, as_matrix, as_vector
from pylm.rlang.values.kinds import Codes, Factor, Matrix, Text
from pylm.rng.stream import current

# In R, a squared distance within 1e-4 of the k-th ties with it, except when k is 1.
_TIE = math.sqrt(1 + 1e-4) - 1


def has_training_set(arguments: Sequence[object], keywords: Mapping[str, object]) -> bool:
    """Whether a call of `knn` starts from numbers rather than from a formula."""
    if not arguments or "formula" in keywords:
        return "train" in keywords
    return is_data(arguments[0]) and not any(isinstance(each, str) for each in arguments[:2])


def classify(
    train: object,
    test: object,
    cl: object,
    k: int = 1,
    l: int = 0,  # noqa: E741
    prob: bool = False,
    use_all: bool = True,
) -> pd.Categorical:
    """The class of each row of `test`. `knn` describes the arguments."""
    points, queries = _coordinates(train, test)
    check_paired(train=train, cl=cl)
    classes = as_factor(as_vector(to_value(cl, "cl")))
    if len(classes) != len(points):
        raise DataError(f"'train' has {len(points)} rows, but 'cl' has length {len(classes)}")
    if (classes.codes < 0).any():
        raise DataError("no missing values are allowed in 'cl'")
    if (k := checked_whole("k", k, 1)) > len(points):
        warn(f"k = {k} exceeds number {len(points)} of patterns")
        k = len(points)
    votes = class_votes(points, queries, classes.codes, len(classes.levels), k, _TIE * (k > 1))
    voters = votes.sum(axis=1)
    if not checked_flag("use_all", use_all) and (voters > k).any():
        raise ArgumentError("pylm has no use_all=False for tied neighbours, as these data have")
    # Doubt stands as a class with one vote too few. It gains one for each extra voter.
    least = checked_whole("l", l)
    doubt = least - 1 + voters - k if least else np.zeros(len(votes))
    winners = _winners(votes, doubt, least)
    result: Any
    dtype = getattr(to_array(cl, "cl"), "dtype", None)
    if not (isinstance(dtype, pd.CategoricalDtype) and len(dtype.categories) == votes.shape[1]):
        result = to_categorical(Factor(winners, classes.levels))
    else:
        # pandas compares two factors only if they have the very same type.
        result = pd.Categorical.from_codes(winners, dtype=dtype)
    if checked_flag("prob", prob):
        result = ClassesWithShares(result)
        result.attrs = {"prob": np.maximum(votes.max(axis=1), doubt) / voters}
    return cast(pd.Categorical, result)


class ClassesWithShares(Report, pd.Categorical):
    """A factor whose ``attrs["prob"]`` prints under it. As in R, a part of it has none."""

    attrs: Mapping[str, Any] = {}

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        text = format_vector(self, digits)
        if not self.attrs:
            return text
        shares = f'attr(,"prob")\n{format_vector(self.attrs["prob"], digits)}'
        return re.sub(r"(?m)^(?=(\d+ )?Levels:)", shares, text, count=1)


def _coordinates(train: object, test: object) -> tuple[Floats, Floats]:
    known, new = _numbers(train, "train"), _numbers(test, "test")
    # A vector is one row to classify, unless there is only one variable.
    is_vector = not isinstance(test, pd.DataFrame) and to_array(test, "test").ndim == 1
    queries = new.values.T if is_vector and known.values.shape[1] > 1 else new.values
    if not known.values.size:
        raise DataError("'train' is empty")
    if queries.shape[1] != known.values.shape[1]:
        raise DataError(
            f"dims of 'test' and 'train' differ: {queries.shape[1]} and"
            f" {known.values.shape[1]} columns"
        )
    ours, theirs = known.column_names or (), new.column_names or ()
    if ours != theirs and sorted(ours) == sorted(theirs):
        raise DataError("'train' and 'test' have the same columns in different orders")
    return known.values, queries


def _numbers(given: object, name: str) -> Matrix:
    if isinstance(value := to_value(given, name), Factor | Text):
        raise DataError(f"'{name}' must be numeric")
    if not np.isfinite((matrix := as_matrix(value)).values).all():
        raise DataError(f"no missing values are allowed in '{name}', nor infinite ones")
    return matrix


def _winners(votes: Floats, doubt: Floats, least: int) -> Codes:
    """The class with the most votes in each row, or -1 where `doubt` wins.

    R's draws show this rule. In the order of the classes, each that equals the best so far, with
    `least` votes or more, takes a uniform, and the t-th of the leaders takes the lead with a
    chance of 1 / t.
    """
    best = np.maximum.accumulate(np.column_stack([doubt, votes]), axis=1)
    uniforms, equals = np.zeros(votes.shape), (votes == best[:, :-1]) & (votes >= least)
    with (stream := current()).lock:
        uniforms[equals] = stream.uniforms(int(equals.sum()))
    leaders = (votes == best[:, -1:]) & (votes >= least)
    places = leaders.cumsum(axis=1) + (doubt == best[:, -1])[:, None]
    takes_lead = leaders & (uniforms * places < 1)
    return np.asarray((takes_lead * np.arange(1, votes.shape[1] + 1)).max(axis=1) - 1)
