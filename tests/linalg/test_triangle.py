import numpy as np
import pytest

from pylm.linalg.cholesky import factorise
from pylm.linalg.triangle import reveal_rank, upper_triangle


def with_aliased_columns(seed, rows):
    """A matrix, its response, and the columns that do not repeat earlier ones."""
    random = np.random.default_rng(seed)
    matrix = random.normal(size=(rows, 12))
    kept = []
    for column in range(12):
        if random.random() < 0.3:
            matrix[:, column] = matrix[:, :column] @ random.normal(size=column)
        else:
            kept.append(column)
    return matrix, random.normal(size=rows), kept[:rows]


def triangle_of(matrix, response):
    upper = upper_triangle(np.column_stack([matrix, response]))
    return reveal_rank(upper, 1e-7 * np.linalg.norm(matrix, axis=0))


@pytest.mark.parametrize("rows", [5, 40], ids="rows={}".format)
@pytest.mark.parametrize("seed", range(10))
def test_later_columns_are_the_aliased_ones(seed, rows):
    matrix, response, kept = with_aliased_columns(seed, rows)
    triangle = triangle_of(matrix, response)
    assert triangle.kept.tolist() == kept
    expected = np.linalg.lstsq(matrix[:, kept], response)[0]
    np.testing.assert_allclose(triangle.coefficients()[kept, 0], expected, rtol=1e-9)


@pytest.mark.parametrize("seed", range(10))
def test_cholesky_skips_the_same_columns(seed):
    matrix, response, kept = with_aliased_columns(seed, 40)
    joined = np.column_stack([matrix, response])
    triangle, _ = factorise(joined.T @ joined, np.zeros(12))
    assert triangle.kept.tolist() == kept
    np.testing.assert_allclose(triangle.factor.T @ triangle.factor, matrix.T @ matrix, atol=1e-8)


@pytest.mark.parametrize("seed", range(10))
def test_a_submodel_needs_no_rows(seed):
    matrix, response, _ = with_aliased_columns(seed, 40)
    columns = np.random.default_rng(seed).permutation(12)[:7]
    selected = triangle_of(matrix, response).select(columns, 1e-7)
    refitted = triangle_of(matrix[:, columns], response)
    np.testing.assert_allclose(selected.coefficients(), refitted.coefficients(), rtol=1e-8)
    np.testing.assert_allclose(selected.residual_norms, refitted.residual_norms)
