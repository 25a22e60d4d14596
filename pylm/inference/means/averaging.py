"""Marginal means: the averages of a reference grid over the variables that were not asked for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pylm.errors import ArgumentError, match_choice, message
from pylm.floats import Floats, numeric_argument
from pylm.inference.hypotheses.named_numbers import in_order_of
from pylm.inference.means.estimates import Estimates
from pylm.inference.means.nesting import with_nests
from pylm.inference.means.variables import Variable, combinations_of, group_numbers, on_rows
from pylm.rlang.values.kinds import Codes

_WEIGHTS = ("equal", "proportional", "outer", "cells", "flat")


def averaged(
    grid: Estimates, names: Sequence[str], by: Sequence[str], weights: object
) -> Estimates:
    """A mean for each combination of `names` and `by`."""
    kept = with_nests([*(name for name in names if name not in by), *by], grid.nesting)
    groups = group_numbers(grid.variables, kept)
    order = groups.argsort(kind="stable")
    starts = np.flatnonzero(np.diff(groups[order], prepend=-1))
    firsts = order[starts]
    others = [
        name
        for name, (codes, _) in grid.variables.items()
        if name not in kept and (codes != codes[firsts][groups]).any()
    ]
    if kept and any(term > set(kept) for term in grid.terms):
        message("NOTE: Results may be misleading due to involvement in interactions")
    shares = _weights(grid, groups, others, "equal" if weights is None else weights)
    shares = shares if others else np.ones(len(grid))
    totals = np.bincount(groups, shares)
    shares = shares / np.where(totals == 0, 1.0, totals)[groups]
    offsets = np.bincount(groups, shares * np.where(shares == 0, 0.0, grid.offsets))
    nests = {outer for parents in grid.nesting.values() for outer in parents}
    return replace(
        grid,
        variables=on_rows(grid.variables, firsts, kept) or {"1": Variable.of_labels(["overall"])},
        functions=np.add.reduceat(grid.functions[order] * shares[order, None], starts),
        offsets=np.where(totals == 0, np.nan, offsets),
        counts=np.bincount(groups, grid.counts).astype(float),
        nesting={name: outer for name, outer in grid.nesting.items() if name in kept},
        averaged_over=(*grid.averaged_over, *sorted(others, key=nests.__contains__)),
        pairwise_by=None if others else grid.pairwise_by,
    )


def _weights(grid: Estimates, groups: Codes, others: Sequence[str], given: object) -> Floats:
    """The weight of each row in the mean of its group, up to a constant."""
    if not isinstance(given, str):
        given = in_order_of(combinations_of(grid.variables, others), "weights", given)
        return _given_weights(given, groups, group_numbers(grid.variables, others))

    def total(values: Floats, names: Sequence[str]) -> Floats:
        cells = group_numbers(grid.variables, names)
        return np.bincount(cells, values).astype(float)[cells]

    kind = match_choice("weights", given, _WEIGHTS)
    if kind in ("cells", "flat"):
        return grid.counts if kind == "cells" else (grid.counts > 0).astype(float)
    if kind == "proportional":
        return total(grid.counts, with_nests(others, grid.nesting))
    weights = np.ones(len(grid))
    for name in others:
        # A nested factor shares out the weight of its nest, however many levels it has there.
        nest = list(grid.nesting.get(name, ()))
        if kind == "outer":
            weights *= total(grid.counts, [name, *nest]) / total(grid.counts, nest)
        elif nest:
            weights /= total(1 / total(np.ones(len(grid)), [name, *nest]), nest)
    return weights


def _given_weights(given: object, groups: Codes, places: Codes) -> Floats:
    matrix, count = np.atleast_2d(numeric_argument("weights", given)), int(places.max()) + 1
    if matrix.ndim != 2 or matrix.shape[1] != count or not np.isfinite(matrix).all():
        raise ArgumentError(
            f"'weights' must be {count} numbers, one for each prediction in a mean, or one of"
            f" {', '.join(map(repr, _WEIGHTS))}"
        )
    return np.asarray(matrix[groups % len(matrix), places])
