"""Making factors and changing their levels. Levels are learned, then matched by label."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from pylm.errors import ArgumentError, DataError, LimitError, did_you_mean
from pylm.floats import Floats
from pylm.rlang.registry import Step, learned, rowwise, summary
from pylm.rlang.values.coercion import (
    as_factor,
    as_numbers,
    as_text,
    as_vector,
    drop_unused_levels,
    respelled,
    strings_of,
)
from pylm.rlang.values.collation import sort_text
from pylm.rlang.values.kinds import (
    Codes,
    Factor,
    Logical,
    Matrix,
    Text,
    Times,
    Value,
    is_missing,
    kind_of,
)
from pylm.rlang.values.recycling import LONGEST_VECTOR
from pylm.rlang.values.whole import Column
from pylm.settings import current

MAX_MADE_LEVELS = 1_000_000
NO_CODES: Codes = np.empty(0, np.int8)
NA: Floats = np.array([np.nan])
_SHOWN_LEVELS = 5
_WRITTEN_IN_FULL = 100_000
_WIDEST_RANGE = 3000

#: A level's label, or None for NA.
Label = str | None


def labels_of(value: Value) -> list[Label]:
    """Each element of a short vector as the label that it would have in a factor."""
    return strings_of(as_text(value))


def learn_levels(x: Column, *, drop: bool) -> Factor:
    """``as.factor(x)`` without its rows; `drop` leaves out a factor's unused levels too."""
    if isinstance(x.example, Matrix) and x.example.values.shape[1] != 1:
        raise DataError("a matrix cannot be made a factor")
    example = as_vector(x.example)
    if isinstance(example, np.ndarray | Times):
        distinct = np.concatenate(x.gather(lambda part: _distinct(as_numbers(part))))
        typed = replace(example, values=distinct) if isinstance(example, Times) else distinct
        return Factor(NO_CODES, drop_unused_levels(_labelled(typed)).levels)
    drop = drop or not isinstance(example, Factor)
    parts = x.gather(lambda part: _levels_in(part, drop))
    used = {level for _, some in parts for level in some}
    known = dict.fromkeys(level for every, _ in parts for level in every if level in used)
    if isinstance(example, Factor):
        return Factor(NO_CODES, tuple(known), example.ordered, None if drop else example.contrasts)
    return Factor(NO_CODES, sort_text(known))


def _distinct(x: Floats) -> Floats:
    quick = _of_small_integers(x)
    return pd.unique(x) if quick is None else np.array(drop_unused_levels(quick).levels, float)


def _levels_in(part: Value, drop: bool) -> tuple[tuple[str, ...], tuple[str, ...]]:
    factor = _labelled(part)
    return factor.levels, (drop_unused_levels(factor) if drop else factor).levels


def _labelled(value: Value) -> Factor:
    """The value as a factor whose levels may be unsorted or unused, which is quick to make."""
    if isinstance(value, Text):
        return Factor(value.codes, value.labels)
    quick = _of_small_integers(value) if isinstance(value, np.ndarray) else None
    return as_factor(as_vector(value)) if quick is None else quick


def _of_small_integers(x: Floats) -> Factor | None:
    """Small whole numbers are their own codes, which spares hashing and formatting them."""
    low, high = float(np.fmin.reduce(x, initial=np.inf)), float(np.fmax.reduce(x, initial=-np.inf))
    in_full = -_WRITTEN_IN_FULL < low <= high < _WRITTEN_IN_FULL and current().scipen >= 0
    if not (in_full and low.is_integer() and high - low < min(2 * len(x) + 20, _WIDEST_RANGE)):
        return None
    codes = x.astype(np.int32)
    unequal = codes != x
    if unequal.any():
        if not np.isnan(x[unequal]).all():
            return None
        codes[unequal] = low - 1
    codes -= int(low)
    return Factor(codes, tuple(map(str, range(int(low), int(high) + 1))))


def kept_as(like: Factor) -> Step:
    """The step that gives rows the levels of `like`, and refuses any other."""
    return Step("<factor>", like=like)


@rowwise("<factor>")
def coded(
    x: Value, /, like: Factor, codes: Mapping[Label, int] | None = None, closed: bool = True
) -> Factor:
    """Give rows the levels of `like`.

    `codes` maps labels to levels, if they are not the same. An unknown label is an error if the
    factor is `closed`, and NA if not.
    """
    source = _labelled(x)
    if codes is None:
        codes = {level: code for code, level in enumerate(like.levels)}
    if not all(level in codes for level in source.levels):
        source = drop_unused_levels(source)
        source = replace(source, levels=tuple(respelled(level, codes) for level in source.levels))
        if closed and (new := [level for level in source.levels if level not in codes]):
            listed = ", ".join(new[:_SHOWN_LEVELS]) + ", ..." * (len(new) > _SHOWN_LEVELS)
            raise DataError(f"factor has new level{'s' * (len(new) > 1)} {listed}")
    table = [codes.get(level, -1) for level in (*source.levels, None)]
    if table == [*range(len(source.levels)), -1]:
        return replace(like, codes=source.codes)
    return replace(like, codes=np.array(table, code_type(len(like.levels)))[source.codes])


def code_type(levels: int) -> np.dtype[np.signedinteger]:
    """The smallest integers that hold the codes of so many levels."""
    return np.min_scalar_type(-levels - 1)


def _has_missing(x: Column) -> bool:
    return any(x.gather(lambda part: bool(is_missing(part).any())))


def _names(levels: Sequence[Label]) -> list[str]:
    if None in levels and "NA" in levels:
        raise DataError("NA cannot be made a level beside the level 'NA'")
    return ["NA" if level is None else level for level in levels]


def level_labels(labels: Value) -> list[str]:
    """A short vector's elements as the names of levels."""
    return _names(labels_of(labels))


@learned("factor")
def factor(
    x: Column,
    /,
    levels: Value | None = None,
    labels: Value | None = None,
    exclude: Value | None = NA,
    ordered: bool | None = None,
) -> Step:
    excluded = [] if exclude is None else [None] if exclude is NA else labels_of(exclude)
    seen: list[Label]
    if levels is None:
        seen = list(learn_levels(x, drop=True).levels)
        seen += [None] * (None not in excluded and _has_missing(x))
    else:
        seen = labels_of(levels)
    # The level 1e+05 goes if "100000" is excluded.
    excluded += [respelled(label, seen) for label in excluded if label]
    kept = [level for level in seen if level not in excluded]
    if labels is None:
        names = _names(kept)
        if len(set(names)) < len(names):
            raise ArgumentError(f"the level '{Counter(names).most_common(1)[0][0]}' is duplicated")
    else:
        names = _given_names(labels, len(kept))
    position = {name: code for code, name in enumerate(dict.fromkeys(names))}
    codes = dict.fromkeys(excluded, -1)
    for level, name in zip(kept, names, strict=True):
        codes.setdefault(level, position[name])
    if isinstance(x.example, Logical) and isinstance(levels, np.ndarray):
        codes |= {"FALSE": codes.get("0", -1), "TRUE": codes.get("1", -1)}
    if ordered is None:
        ordered = isinstance(x.example, Factor) and x.example.ordered
    like = Factor(NO_CODES, tuple(position), ordered)
    return Step("<factor>", like=like, codes=codes, closed=levels is None)


def _given_names(labels: Value, count: int) -> list[str]:
    names = level_labels(labels)
    if len(names) == count:
        return names
    if len(names) == 1:
        return [f"{names[0]}{number}" for number in range(1, count + 1)]
    raise ArgumentError(f"invalid 'labels'; length {len(names)} should be 1 or {count}")


@learned("ordered")
def ordered_factor(
    x: Column,
    /,
    levels: Value | None = None,
    labels: Value | None = None,
    exclude: Value | None = NA,
) -> Step:
    return factor(x, levels, labels, exclude, ordered=True)


@learned("as.factor")
def to_factor(x: Column, /) -> Step:
    return kept_as(learn_levels(x, drop=False))


@learned("as.ordered")
def to_ordered(x: Column, /) -> Step:
    is_ordered = isinstance(x.example, Factor) and x.example.ordered
    return to_factor(x) if is_ordered else ordered_factor(x)


@learned("droplevels")
def droplevels(x: Column, /, exclude: Value | None = NA) -> Step:
    return factor(x, exclude=exclude)


@learned("addNA")
def add_na(x: Column, /, ifany: bool = False) -> Step:
    known = learn_levels(x, drop=False)
    if ifany and not _has_missing(x):
        return kept_as(known)
    levels = (*known.levels, None)
    like = Factor(NO_CODES, tuple(_names(levels)), known.ordered)
    return Step("<factor>", like=like, codes={level: i for i, level in enumerate(levels)})


@learned("relevel")
def relevel(x: Column, /, ref: Value) -> Step:
    """Text is taken too, as pandas keeps as text what R's ``read.csv`` could make a factor."""
    if not isinstance(x.example, Factor | Text):
        raise DataError(f"'relevel' needs a factor, not a {kind_of(x.example)} value")
    known = learn_levels(x, drop=False)
    if known.ordered:
        raise DataError("'relevel' is only for unordered factors")
    if len(ref) != 1:
        raise ArgumentError("'ref' must be one level, or its number")
    if isinstance(ref, Text | Factor):
        first = labels_of(ref)[0] or ""
        if first not in known.levels:
            raise ArgumentError(
                f"'ref' must be an existing level, not '{first}'{did_you_mean(first, known.levels)}"
            )
    else:
        number = as_numbers(ref)[0]
        if not 1 <= number < len(known.levels) + 1:
            raise ArgumentError(
                f"ref = {number:g} must be a level's number, from 1 to {len(known.levels)};"
                " quote a level's label"
            )
        first = known.levels[int(number) - 1]
    return kept_as(Factor(NO_CODES, tuple(dict.fromkeys((first, *known.levels)))))


@summary("levels")
def levels_of(x: Column, /) -> Text:
    levels = learn_levels(x, drop=False).levels if isinstance(x.example, Factor) else ()
    return Text(np.arange(len(levels)), levels)


@summary("nlevels")
def count_levels(x: Column, /) -> Floats:
    return np.array([float(len(levels_of(x)))])


@rowwise("gl")
def generate_levels(
    n: int, k: int, length: int | None = None, labels: Value | None = None, ordered: bool = False
) -> Factor:
    rows = n * k if length is None else length
    if min(n, k) < 1 or rows < 0:
        raise ArgumentError("'n', 'k' and 'length' must be positive")
    if n > MAX_MADE_LEVELS or max(k, rows) > LONGEST_VECTOR:
        raise LimitError(f"the limit is {MAX_MADE_LEVELS:,} levels and {LONGEST_VECTOR:,} rows")
    names = [str(i + 1) for i in range(n)] if labels is None else level_labels(labels)
    if len(set(names)) != len(names) or len(names) < n:
        raise ArgumentError(f"'labels' must be {n} different labels")
    return Factor(np.arange(rows) // k % n, tuple(names), ordered)
