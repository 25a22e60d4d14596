"""Sandwiches for designs with large factors, whose dummies are never multiplied by the bread.

The dense columns are first made orthonormal, and orthogonal to the dummies. What is left of the
scores is sparse and, as a rule, so well conditioned that its cross-products are accurate. Where
they prove not to be, the clusters' sums are multiplied out for the coefficients concerned.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from pylm.floats import Floats
from pylm.linalg.blocks import Integers
from pylm.linalg.panels import Expansion
from pylm.linalg.products import gram, matmul
from pylm.linalg.scores import Scores

# Up to this many multiplications, the plain product costs less than setting up sparse matrices.
_PLAIN_WORK = 2e7
# A variance may be this many times smaller than the terms that add up to it.
_MOST_CANCELLATION = 1e4
_CLUSTERS_AT_ONCE = 4096
# A matrix with fewer entries than this share of its size is quicker to multiply as a sparse one.
_SPARSE_SHARE = 0.02


def sandwich_covariance(scores: Scores, clusters: Integers | None = None) -> Floats:
    """`Scores.covariance`, by the quicker route. `clusters` are codes from 0, with no gaps."""
    size, width = scores.block.size, len(scores.root)
    expansion = Expansion(scores.layout)
    if 2 * len(expansion.dense) >= scores.layout.width or size * width**2 < _PLAIN_WORK:
        return scores.covariance(clusters)
    is_dense = np.isin(np.arange(width) % scores.layout.width, expansion.dense)
    spanning = scores.root[is_dense & scores.root.any(axis=1)]
    basis: Floats = np.linalg.qr(spanning.T).Q
    straight = matmul(scores.root, basis)
    # The bread is straight @ straight.T plus a rest that is zero outside the dummies.
    rest = gram(np.where(is_dense[:, None], 0.0, scores.root - matmul(straight, basis.T)))
    sparse, by_cell = _sparse_sums(scores, clusters, rest)
    dense, effects = scores.sums(straight, clusters).T, np.vstack([straight.T, *by_cell])
    if len(dense) <= 2 * width:
        return gram(_multiplied_out(dense, sparse, effects).T)
    mixed = sparse.T @ dense
    meat = np.block([[gram(dense.T), mixed.T], [mixed, (sparse.T @ sparse).toarray()]])
    covariance = matmul(effects.T, _times(meat, effects))
    terms = np.einsum("i,ij,ij->j", meat.diagonal(), effects, effects)
    if (is_inexact := terms > _MOST_CANCELLATION * covariance.diagonal()).any():
        chosen = effects[:, is_inexact]
        among, with_sums = np.zeros((chosen.shape[1],) * 2), np.zeros(chosen.shape)
        for start in range(0, len(dense), _CLUSTERS_AT_ONCE):
            part = slice(start, start + _CLUSTERS_AT_ONCE)
            changes = _multiplied_out(dense[part], sparse[part], chosen)
            among += gram(changes.T)
            with_sums += np.vstack([matmul(dense[part].T, changes), sparse[part].T @ changes])
        covariance[:, is_inexact] = matmul(effects.T, with_sums)
        covariance[is_inexact] = covariance[:, is_inexact].T
        covariance[np.ix_(is_inexact, is_inexact)] = among
    return covariance


def _multiplied_out(dense: Floats, sparse: Any, effects: Floats) -> Floats:
    """How far each cluster's scores move each coefficient."""
    count = dense.shape[1]
    return np.asarray(matmul(dense, effects[:count]) + sparse @ effects[count:])


def _times(meat: Floats, effects: Floats) -> Floats:
    """Their product. Where no cluster links two levels, the meat is nearly diagonal."""
    from scipy.sparse import csr_array

    is_sparse = np.count_nonzero(meat) < _SPARSE_SHARE * meat.size
    return np.asarray(csr_array(meat) @ effects) if is_sparse else matmul(meat, effects)


def _sparse_sums(
    scores: Scores, clusters: Integers | None, bread: Floats
) -> tuple[Any, list[Floats]]:
    """The dummies' scores summed by cluster and by cell, and the rows of `bread` for the cells."""
    from scipy.sparse import csr_array, hstack

    layout, block = scores.layout, scores.block
    rows = np.arange(block.size) if clusters is None else clusters
    sums, effects = [], []
    for multiplier, part in zip(
        scores.multipliers, np.split(bread, len(scores.multipliers)), strict=True
    ):
        by_factors: dict[tuple[int, ...], Floats] = {}
        variables = []
        for group, coding in Expansion(layout).coded:
            cells = block.cells(group.factors, layout.levels)
            effect = coding.to_cells(part[group.columns])
            if group.numeric:
                # A slope is centred in each cell, so that a variable such as a year loses nothing.
                values = block.product(group.numeric)
                counts = np.bincount(cells, minlength=coding.cells)
                means = np.bincount(cells, values, coding.cells) / np.maximum(counts, 1)
                variables.append((cells, multiplier * (values - means[cells]), effect))
                effect = effect * means[:, None]
            by_factors[group.factors] = by_factors.get(group.factors, 0.0) + effect
        for factors, effect in by_factors.items():
            variables.append((block.cells(factors, layout.levels), multiplier, effect))
        for cells, values, effect in variables:
            sums.append(csr_array((values, (rows, cells)), (rows.max() + 1, len(effect))))
            effects.append(effect)
    return hstack(sums, format="csr"), effects
