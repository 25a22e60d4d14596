"""Quadratic forms in the rows of a design: leverages, and the variances of predictions.

References
----------
Belsley, D. A., Kuh, E. and Welsch, R. E. (1980). Regression Diagnostics. Wiley.
"""

from functools import partial
from itertools import combinations

import numpy as np

from pylm.floats import Floats
from pylm.linalg.blocks import Block
from pylm.linalg.estimability import null_space
from pylm.linalg.layout import Layout
from pylm.linalg.panels import Expansion, Panel, map_panels, multiply
from pylm.linalg.products import matmul
from pylm.linalg.triangle import Triangle, column_norms

# A panel's product with this many columns stays small, however many levels a factor has.
_COLUMNS_AT_ONCE = 64
# Up to this many columns, multiplying out is quicker than tables.
_WORTH_TABLES = 16
# A row whose terms cancel by more than this factor has lost too many digits, and is multiplied out.
_MOST_CANCELLATION = 200.0


def squared_norms(
    layout: Layout, block: Block, matrix: Floats, centre: Floats | None = None
) -> Floats:
    """‖(x − centre)ᵀ matrix‖² for each row x of the design."""
    origin = None if centre is None else centre @ matrix
    # Tables for the levels pay only if many rows share them.
    if matrix.shape[1] > _WORTH_TABLES and block.size > 2 * layout.width:
        expansion = Expansion(layout)
        if expansion.coded:
            return map_panels(layout, block, _LevelTables(expansion, matrix, origin).squared_norms)
    return map_panels(layout, block, partial(_multiplied_out, matrix, origin))


def _multiplied_out(matrix: Floats, origin: Floats | None, panel: Panel) -> Floats:
    """‖xᵀ matrix − origin‖² for each row x of the panel."""
    total = np.zeros(panel.buffer.shape[1])
    for start in range(0, matrix.shape[1], _COLUMNS_AT_ONCE):
        columns = slice(start, start + _COLUMNS_AT_ONCE)
        product = panel.times(matrix[:, columns])
        if origin is not None:
            product -= origin[columns, None]
        total += np.einsum("ij,ij->j", product, product)
    return total


class _LevelTables:
    """Finds ‖xᵀ matrix − origin‖² in a time for each row that does not grow with the levels.

    xᵀ matrix is a sum of vectors: one for each dense column, and one for the row's cell in each
    coded group. Its part in the span of the dense columns' vectors has few coordinates, which are
    multiplied out. The length of the rest follows from the lengths of the cells' vectors and the
    cosines between them.
    """

    def __init__(self, expansion: Expansion, matrix: Floats, origin: Floats | None) -> None:
        self.matrix, self.origin = matrix, origin
        spanning = matrix[expansion.dense]
        basis = np.linalg.qr((spanning if origin is None else np.vstack([spanning, origin])).T).Q
        self.in_span = matmul(matrix, basis), None if origin is None else origin @ basis
        rest = matrix - matmul(self.in_span[0], basis.T)
        vectors = [coding.to_cells(rest[group.columns]) for group, coding in expansion.coded]
        factors = [group.factors for group, _ in expansion.coded]
        # A level's intercept and slope nearly cancel if the covariate is far from zero, so the
        # vectors of one cell are made orthonormal. `r` is the R of that QR, for each cell.
        self.r: dict[tuple[int, int], Floats] = {}
        for later, vector in enumerate(vectors):
            for earlier in range(later):
                if factors[earlier] == factors[later]:
                    self.r[earlier, later] = np.vecdot(vectors[earlier], vector)
                    vector -= self.r[earlier, later][:, None] * vectors[earlier]
            self.r[later, later] = lengths = column_norms(vector.T)
            vector /= np.where(lengths, lengths, 1.0)[:, None]
        self.cosines = {
            (a, b): matmul(vectors[a], vectors[b].T)
            for a, b in combinations(range(len(vectors)), 2)
            if factors[a] != factors[b]
        }

    def squared_norms(self, panel: Panel) -> Floats:
        coded = panel.coded
        coordinates = np.zeros((len(coded), panel.block.size))
        for (earlier, later), by_cell in self.r.items():
            coordinates[earlier] += multiply(by_cell[coded[later].cells], coded[later].multiplier)
        squares = _multiplied_out(*self.in_span, panel) + np.square(coordinates).sum(axis=0)
        total: Floats = squares.copy()
        for (a, b), cosines in self.cosines.items():
            total += 2 * cosines[coded[a].cells, coded[b].cells] * coordinates[a] * coordinates[b]
        if (cancelled := np.flatnonzero(~(squares <= _MOST_CANCELLATION * total))).size:
            total[cancelled] = _multiplied_out(self.matrix, self.origin, panel.take(cancelled))
        return total


def outside_row_space(layout: Layout, block: Block, triangle: Triangle) -> Floats:
    """Each row's distance from the row space of the fitted design, relative to its length.

    The prediction for a row is estimable only if this is zero.
    """
    bases = null_space(triangle), np.eye(triangle.width)
    outside, whole = (squared_norms(layout, block, basis) for basis in bases)
    return np.sqrt(outside / np.where(whole > 0, whole, 1.0))
