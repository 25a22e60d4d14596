"""Each row's contribution to a fit's estimating equations, and the sandwiches made from them.

Write the bread as LLᵀ. The meat is the cross-products of the scores times L, not of the scores, so
that an ill-conditioned design loses no more digits here than it did in the fit.

References
----------
Zeileis, A. (2006). Object-oriented computation of sandwich estimators. Journal of Statistical
    Software 16(9).
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

import numpy as np

from pylm.floats import Floats
from pylm.linalg.blocks import Block, Integers
from pylm.linalg.layout import Layout
from pylm.linalg.panels import Expansion
from pylm.linalg.products import gram, matmul


class Scores(NamedTuple):
    """The scores and the bread of a fit, without the n × p matrix.

    A row's score is its row of the design (`layout` and `block`) times its entry of `multipliers`.
    A model with several coefficients for each column has several rows of `multipliers`, and its
    coefficients are all those of the first, then all those of the second, and so on.

    `root` is a matrix L for which LLᵀ, the bread, is the inverse of the derivative of the summed
    scores. It has a row for each coefficient, of zeros for an aliased one. Rows whose `weights`
    are zero do not count as observations.
    """

    layout: Layout
    block: Block
    multipliers: Floats
    root: Floats
    weights: Floats | None = None

    @classmethod
    def of_columns(cls, columns: Floats, root: Floats, weights: Floats | None = None) -> Scores:
        """From the scores written out: `columns` has a row of n values for each coefficient."""
        width, size = columns.shape
        block = Block(size, list(columns))
        return cls(Layout.of_columns(width), block, np.ones((1, size)), root, weights)

    @property
    def observations(self) -> int:
        return self.block.size if self.weights is None else int(np.count_nonzero(self.weights))

    def times(self, matrix: Floats) -> Iterator[tuple[slice, Floats]]:
        """The transpose of the scores times `matrix`, for one panel of rows after another."""
        if not Expansion(self.layout).coded:
            yield from ((rows, matmul(matrix.T, part)) for rows, part in self._written_out())
            return
        parts = np.split(matrix, len(self.multipliers))
        for panel in Expansion(self.layout).panels(self.block):
            pairs = zip(parts, self.multipliers[:, panel.rows], strict=True)
            yield panel.rows, reduce(np.add, (panel.times(part) * each for part, each in pairs))

    def sums(self, matrix: Floats, clusters: Integers | None = None) -> Floats:
        """As `times`, with a column for each cluster's sum; by default, for each row."""
        if clusters is None:
            return np.hstack([product for _, product in self.times(matrix)])
        # Without large factors it is quicker, and as accurate, to sum first and multiply after.
        sums_first = not Expansion(self.layout).coded
        sums = np.zeros((matrix.shape[0 if sums_first else 1], clusters.max() + 1))
        for rows, product in self._written_out() if sums_first else self.times(matrix):
            codes = clusters[rows]
            for total, values in zip(sums, product, strict=True):
                np.add.at(total, codes, values)
        return matmul(matrix.T, sums) if sums_first else sums

    def _written_out(self) -> Iterator[tuple[slice, Floats]]:
        for panel in Expansion(self.layout).panels(self.block):
            scratch = panel.dense[None] if len(self.multipliers) == 1 else None
            product = np.multiply(self.multipliers[:, None, panel.rows], panel.dense, out=scratch)
            yield panel.rows, product.reshape(len(self.root), panel.block.size)

    def between_bread(self, meat: Floats) -> Floats:
        """The covariance, from the meat of the scores times `root`."""
        return matmul(matmul(self.root, meat), self.root.T)

    def covariance(self, clusters: Integers | None = None) -> Floats:
        """The sandwich whose meat is the cross-products of the clusters' sums, or of the rows."""
        if clusters is None:
            grams = (gram(product) for _, product in self.times(self.root))
            return self.between_bread(reduce(np.add, grams))
        return self.between_bread(gram(self.sums(self.root, clusters)))


def semidefinite(covariance: Floats) -> Floats:
    """`covariance`, with any negative eigenvalues set to zero."""
    if not np.isfinite(covariance).all():
        return covariance
    values, vectors = np.linalg.eigh(covariance)
    return vectors * np.maximum(values, 0) @ vectors.T if (values < 0).any() else covariance
