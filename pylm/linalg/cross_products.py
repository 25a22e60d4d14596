"""The weighted cross-products of [X y]: BLAS for numbers, sums by code for factors."""

from collections.abc import Iterable
from itertools import accumulate, combinations_with_replacement, pairwise
from math import prod

import numpy as np

from pylm.linalg.blocks import Array, Integers
from pylm.linalg.layout import Indicators
from pylm.linalg.panels import Expansion, Panel, multiply, sums_by_cell
from pylm.linalg.products import lower_gram


def cross_products(expansion: Expansion, panels: Iterable[Panel]) -> Array:
    """[X y]'[X y] over loaded panels."""
    levels, coded = expansion.layout.levels, expansion.coded
    height = len(expansion.dense) + expansion.spare
    # Two groups meet in the table of all their factors, which is small when they share them.
    shared = {
        (a, b): sorted({*coded[a][0].factors, *coded[b][0].factors})
        for a, b in combinations_with_replacement(range(len(coded)), 2)
    }
    tables = {pair: np.zeros(prod(levels[f] for f in shared[pair])) for pair in shared}
    by_cell = [np.zeros((coding.cells, height)) for _, coding in coded]
    dense = np.zeros((height, height), order="F")
    for panel in panels:
        dense += lower_gram(panel.buffer)
        for sums, part in zip(by_cell, panel.coded, strict=True):
            sums += sums_by_cell(part, panel.buffer)
        for (a, b), factors in shared.items():
            first, second = panel.coded[a], panel.coded[b]
            same = list(first.group.factors) == factors
            cells = first.cells if same else panel.block.cells(factors, levels)
            _add_by_cell(tables[a, b], cells, multiply(first.multiplier, second.multiplier))
    dense += np.tril(dense, -1).T
    if not coded:
        return dense

    ends = list(accumulate((coding.width for _, coding in coded), initial=height))
    spans = [slice(start, end) for start, end in pairwise(ends)]
    gram = np.zeros((ends[-1], ends[-1]))
    gram[:height, :height] = dense
    for span, sums, (_, coding) in zip(spans, by_cell, coded, strict=True):
        gram[span, :height] = coding.to_columns(sums)
        gram[:height, span] = gram[span, :height].T
    for (a, b), factors in shared.items():
        (left, first_coding), (right, second_coding) = coded[a], coded[b]
        if first_coding is second_coding and isinstance(first_coding, Indicators):
            # No row is in two cells, so such dummies meet only on the diagonal.
            counts = first_coding.to_columns(tables[a, b])
            np.fill_diagonal(gram[spans[a], spans[b]], counts)
            np.fill_diagonal(gram[spans[b], spans[a]], counts)
            continue
        codes = np.unravel_index(np.arange(len(tables[a, b])), [levels[f] for f in factors], "F")
        first_cells, second_cells = (
            np.ravel_multi_index(
                [codes[factors.index(f)] for f in own], [levels[f] for f in own], order="F"
            )
            for own in (left.factors, right.factors)
        )
        table = np.zeros((first_coding.cells, second_coding.cells))
        table[first_cells, second_cells] = tables[a, b]
        products = second_coding.to_columns(first_coding.to_columns(table).T)
        gram[spans[b], spans[a]] = products
        if a != b:
            gram[spans[a], spans[b]] = products.T

    width = expansion.layout.width
    held = [*expansion.dense, *range(width, width + expansion.spare)]
    order = np.argsort([*held, *(column for group, _ in coded for column in group.columns)])
    return gram.take(order, axis=0).take(order, axis=1)


def _add_by_cell(table: Array, cells: Integers, values: Array | None) -> None:
    if len(table) <= len(cells):
        table += np.bincount(cells, values, len(table))
    else:
        np.add.at(table, cells, 1.0 if values is None else values)
