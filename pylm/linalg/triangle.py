"""The triangular factor of a least-squares problem, and all that follows from it alone.

References
----------
Golub, G. H. (1965). Numerical methods for solving linear least squares problems. Numerische
    Mathematik 7, 206-216.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from pylm.floats import Floats
from pylm.linalg.blocks import Integers, Mask
from pylm.linalg.products import matmul

#: R's default: a column is aliased if the earlier ones leave less than this share of its norm.
RANK_TOLERANCE = 1e-7
# `inflating` looks for jumps of at least this size in this many variance inflation factors.
_LEAST_JUMP, _WORST_FEW = 1000.0, 8
# On this many numbers, the slow `hypot` takes less time than checking their squares.
_FEW_CELLS = 1000


@dataclass(frozen=True, eq=False)
class Triangle:
    """R and Q'y of the weighted problem X = QR.

    `kept` lists the columns of X that are not aliased. `factor` is R: it has a row for each of
    those, and all the columns of X. `effects` is Q'y, with a column for each response, and
    `residual_norms` is the root of each response's residual sum of squares.
    """

    factor: Floats
    effects: Floats
    residual_norms: Floats
    kept: Integers

    @property
    def rank(self) -> int:
        return len(self.kept)

    @property
    def width(self) -> int:
        return int(self.factor.shape[1])

    @property
    def aliased(self) -> Integers:
        return np.delete(np.arange(self.width), self.kept)

    @cached_property
    def square(self) -> Floats:
        """R without the aliased columns."""
        return self.factor if self.rank == self.width else self.factor[:, self.kept]

    @cached_property
    def norms(self) -> Floats:
        """The length of each kept column."""
        return column_norms(self.square)

    @cached_property
    def _unit_inverse(self) -> Floats:
        # With columns of length one, data near 1e200 or 1e-200 overflow nothing.
        unit = np.divide(self.square, self.norms, order="C")
        # LAPACK's inverse is accurate from the left. Leverages need RR⁻¹ = I, so it is given R'.
        return np.asarray(lapack.dtrtri(unit.T, 1, overwrite_c=True)[0]).T if self.rank else unit

    @property
    def inverse(self) -> Floats:
        """R⁻¹, so that R⁻¹R⁻ᵀ is the unscaled covariance of the kept coefficients."""
        return self._unit_inverse / self.norms[:, None]

    @cached_property
    def inflation(self) -> Floats:
        """The square root of each kept column's variance inflation factor, without centring.

        That is the column's length over its distance from the span of the others.
        """
        return np.asarray(np.sqrt(np.vecdot(self._unit_inverse, self._unit_inverse)))

    def inflating(self, inflated: Mask) -> Integers:
        """The columns that do most to raise the `inflation` of some kept columns.

        A column's variance inflation factor is a sum, with a term for each column from it on. The
        result has the column of the largest term for each `inflated` one. For the worst few, it
        also has each column whose term is large and over a quarter of the sum so far.
        """
        if not inflated.any():
            return self.kept[:0]
        largest = np.abs(self._unit_inverse[inflated]).argmax(axis=1)
        worst = np.argsort(self.inflation * inflated)[-min(_WORST_FEW, inflated.sum()) :]
        added = np.square(self._unit_inverse[worst])
        jumps = (added > _LEAST_JUMP) & (added > added.cumsum(axis=1) / 4)
        return self.kept.take(np.union1d(largest, jumps.nonzero()[1]))

    def standard_errors(self, sigma: float = 1.0) -> Floats:
        """The standard errors of the kept coefficients, for a residual standard deviation."""
        return self.inflation * (sigma / self.norms)

    def coefficients(self, fill: float = np.nan) -> Floats:
        """A column of coefficients for each response. Aliased ones are `fill`."""
        return self.padded(self.solve(self.effects), fill)

    def padded(self, by_kept_column: Floats, fill: float = np.nan) -> Floats:
        """Insert a row of `fill` for each aliased column."""
        if self.rank == self.width:
            return by_kept_column
        by_column = np.full((self.width, *by_kept_column.shape[1:]), fill)
        by_column[self.kept] = by_kept_column
        return by_column

    def solve(self, right: Floats) -> Floats:
        """R⁻¹ times a matrix."""
        return np.asarray(lapack.dtrtrs(self.square, right)[0]) if self.rank else right

    def solve_transposed(self, right: Floats) -> Floats:
        """R⁻ᵀ times a matrix."""
        return np.asarray(lapack.dtrtrs(self.square, right, trans=1)[0]) if self.rank else right

    def unshifted(self, shift: Floats, response_shift: Floats) -> Triangle:
        """Undo the subtraction of constants from the columns, the first being the intercept."""
        if not self.rank:
            return self
        factor, effects = self.factor.copy(order="K"), self.effects.copy()
        factor[0] += factor[0, 0] * shift
        effects[0] += factor[0, 0] * response_shift
        moved = Triangle(factor, effects, self.residual_norms, self.kept)
        if "inflation" in vars(self):
            # Only the first row of R⁻¹ changes, so it need not be found again.
            scaled_shift = shift[self.kept] * (self.norms[0] / self.norms)
            inflation = self.inflation * (moved.norms / self.norms)
            first_row = self._unit_inverse[0] - matmul(scaled_shift, self._unit_inverse)
            inflation[0] = math.hypot(*first_row)
            vars(moved)["inflation"] = inflation
        return moved

    def with_inverse_from(
        self, mixed: Triangle, columns: Sequence[int], mixing: Floats
    ) -> Triangle:
        """The same triangle, with R⁻¹ found cheaply from that of another.

        `mixed` is the triangle of X with its `columns` replaced by X @ `mixing`.
        """
        is_kept = np.isin(columns, self.kept)
        places = self.kept.searchsorted(columns)[is_kept]
        shares = mixing[self.kept][:, is_kept] * self.norms[:, None] / mixed.norms[places]
        inverse = mixed._unit_inverse.copy()
        rows, inverse[places] = inverse[places], 0.0
        inverse += matmul(shares, rows)
        same = replace(self)
        vars(same).update(vars(self), _unit_inverse=inverse)
        return same

    def with_response(self, effects: Floats, residual_norms: Floats) -> Triangle:
        """The same R, with its cached properties, and other effects and residual norms."""
        other = replace(self, effects=effects, residual_norms=residual_norms)
        vars(other).update(vars(self) | vars(other))
        return other

    def of_response(self, k: int) -> Triangle:
        if len(self.residual_norms) == 1:
            return self
        return self.with_response(self.effects[:, k : k + 1], self.residual_norms[k : k + 1])

    def select(self, columns: Sequence[int] | Integers, tol: float) -> Triangle:
        """The triangle of the model that has only these columns, in this order."""
        stacked = np.hstack([self.factor[:, columns], self.effects])
        norms = column_norms(stacked[:, : len(columns)])
        smaller = reveal_rank(upper_triangle(stacked), tol * norms)
        residual_norms = np.hypot(smaller.residual_norms, self.residual_norms)
        return replace(smaller, residual_norms=residual_norms)


def covariance_root(triangle: Triangle) -> Floats:
    """R⁻¹ with a row for each column of X, which is zero where the column is aliased."""
    return triangle.padded(triangle.inverse, fill=0.0)


def column_norms(matrix: Floats) -> Floats:
    """The length of each column, without overflow or underflow."""
    if matrix.size <= _FEW_CELLS:
        return np.asarray(np.hypot.reduce(matrix, axis=0, initial=0.0))
    squares = np.einsum("ij,ij->j", matrix, matrix)
    norms = np.sqrt(squares)
    if (unsafe := ~in_safe_range(squares)).any():
        norms[unsafe] = np.hypot.reduce(matrix[:, unsafe], axis=0)
    return np.asarray(norms)


def in_safe_range(squares: Floats) -> Mask:
    """Which sums of squares are far from both overflow and underflow."""
    return (squares > 1e-250) & (squares < 1e250)


def upper_triangle(matrix: Floats) -> Floats:
    """R of a Householder QR without pivoting. `matrix` may be overwritten."""
    if not matrix.size:
        return matrix[:0]
    width = matrix.shape[1]
    upper = np.array(lapack.dgeqrf(matrix, 64 * width, overwrite_a=True)[0][:width], order="F")
    for column in range(len(upper) - 1):
        upper[column + 1 :, column] = 0.0
    return upper


def reveal_rank(upper: Floats, negligible: Floats) -> Triangle:
    """Find the aliased columns, as R's ``lm`` does, in the triangle of [X y], which is overwritten.

    Columns keep their order. One is aliased when what is left of it, after the earlier ones that
    were kept, is no more than its entry in `negligible`.
    """
    width = len(negligible)
    diagonal = upper.diagonal()[:width]
    is_full_rank = np.count_nonzero(abs(diagonal) > negligible[: len(diagonal)]) == width
    kept = np.arange(width) if is_full_rank else _skip_aliased(upper, negligible)
    rank = len(kept)
    effects, rest = upper[:rank, width:], upper[rank:, width:]
    return Triangle(upper[:rank, :width], effects, column_norms(rest), kept)


def triangle_of(x: Floats) -> Triangle:
    """The triangle of a design matrix with no response. `x` may be overwritten."""
    upper = upper_triangle(x)
    return reveal_rank(upper, RANK_TOLERANCE * column_norms(upper))


def regress(x: Floats, y: Floats, lengths: Floats | None = None) -> Triangle:
    """The regression of `y`, or of each of its columns, on the columns of `x`.

    A column is aliased if little is left of its entry in `lengths`, by default its own length.
    """
    lengths = column_norms(x) if lengths is None else lengths
    return reveal_rank(upper_triangle(np.column_stack([x, y])), RANK_TOLERANCE * lengths)


def _skip_aliased(upper: Floats, negligible: Floats) -> Integers:
    kept: list[int] = []
    for column, limit in enumerate(negligible):
        # Each skipped column leaves one more entry under the diagonal of the later ones.
        band = upper[len(kept) : column + 1, column:]
        length = np.hypot.reduce(band[:, 0], initial=0.0)
        if length <= limit:
            band[:, 0] = 0.0
            continue
        if len(band) > 1:
            reflector = band[:, 0] / length
            reflector[0] += np.copysign(1.0, reflector[0])
            band -= np.outer(reflector / abs(reflector[0]), reflector @ band)
            band[1:, 0] = 0.0
        kept.append(column)
    return np.array(kept, np.intp)
